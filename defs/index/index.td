// The `index` dialect.
#ifndef OPWRIGHT_INDEX_INDEX
#define OPWRIGHT_INDEX_INDEX

include "arith/ops.td"

def IndexDialect : Dialect<"index", "Arithmetic on `index`, whose width the target decides."> {
  let rustModule = "opwright::dialect::index";
  let constantMaterializer = "materialize";
  let foldsConstants = false;
}

def Index_CmpPredicate : EnumAttr<IndexDialect, "cmp_predicate", Numbered<Arith_IntPredicates>.cases, "A comparison."> {
  let storage = "bare";
}

class Index_Op<string mnemonic, string text, dag operands, TypeConstraint type, string format, list<Trait> traits = []>
    : Op<IndexDialect, mnemonic, !listconcat([Pure], traits)> {
  let summary = text;
  let arguments = operands;
  let results = (outs type:$result);
  let assemblyFormat = format;
}

// `twin` is the op of `arith` with the same meaning. `fold` is free for a rule's own use.
class Index_BinaryOp<string mnemonic, Op arithOp, string function = "">
    : Index_Op<mnemonic, arithOp.summary, (ins Index:$lhs, Index:$rhs), Index, "$lhs `,` $rhs attr-dict",
               !filter(each, arithOp.traits, !eq(each, Commutative))> {
  Op twin = arithOp;
  string fold = function;
  let meaning = !if(!initialized(arithOp.meaning), (arithOp $lhs, $rhs), ?);
  // Only what comes out the same whether `index` has 32 bits or 64.
  let foldsIf = (i_eq (u_resize $result, I32), (arithOp (u_resize $lhs, I32), (u_resize $rhs, I32)));
}

defset list<Index_BinaryOp> Index_BinaryOps = {
  def Index_AddOp : Index_BinaryOp<"add", Arith_AddIOp>;
  def Index_SubOp : Index_BinaryOp<"sub", Arith_SubIOp>;
  def Index_MulOp : Index_BinaryOp<"mul", Arith_MulIOp>;
  def Index_DivSOp : Index_BinaryOp<"divs", Arith_DivSIOp>;
  def Index_DivUOp : Index_BinaryOp<"divu", Arith_DivUIOp>;
  def Index_CeilDivSOp : Index_BinaryOp<"ceildivs", Arith_CeilDivSIOp>;
  def Index_CeilDivUOp : Index_BinaryOp<"ceildivu", Arith_CeilDivUIOp>;
  def Index_FloorDivSOp : Index_BinaryOp<"floordivs", Arith_FloorDivSIOp>;
  def Index_RemSOp : Index_BinaryOp<"rems", Arith_RemSIOp>;
  def Index_RemUOp : Index_BinaryOp<"remu", Arith_RemUIOp>;
  def Index_MaxSOp : Index_BinaryOp<"maxs", Arith_MaxSIOp>;
  def Index_MaxUOp : Index_BinaryOp<"maxu", Arith_MaxUIOp>;
  def Index_MinSOp : Index_BinaryOp<"mins", Arith_MinSIOp>;
  def Index_MinUOp : Index_BinaryOp<"minu", Arith_MinUIOp>;
  def Index_ShlOp : Index_BinaryOp<"shl", Arith_ShLIOp>;
  def Index_ShrSOp : Index_BinaryOp<"shrs", Arith_ShRSIOp>;
  def Index_ShrUOp : Index_BinaryOp<"shru", Arith_ShRUIOp>;
  def Index_AndOp : Index_BinaryOp<"and", Arith_AndIOp>;
  def Index_OrOp : Index_BinaryOp<"or", Arith_OrIOp>;
  def Index_XOrOp : Index_BinaryOp<"xor", Arith_XOrIOp>;
}

class Index_CastOp<string mnemonic, string text>
    : Index_Op<mnemonic, text, (ins AnyTypeOf<[AnyInteger, Index]>:$input), AnyTypeOf<[AnyInteger, Index]>,
               "$input attr-dict `:` type($input) `to` type($result)",
               [Verify<"opwright::dialect::arith::verify_index_cast", (args $input, $result)>]>;
def Index_CastSOp : Index_CastOp<"casts",
    "Converts to or from `index`. It widens with the sign, and narrows to the low bits."> { let meaning = (s_resize $input, $result); }
def Index_CastUOp : Index_CastOp<"castu",
    "Converts to or from `index`. It widens with zeros, and narrows to the low bits."> { let meaning = (u_resize $input, $result); }

def Index_CmpOp : Index_Op<"cmp",
    "Compares two indices, as signed or unsigned by the predicate.", (ins Index_CmpPredicate:$pred, Index:$lhs, Index:$rhs), I1,
                           "$pred `(` $lhs `,` $rhs `)` attr-dict"> { let meaning = (i_compare $pred, $lhs, $rhs); }
def Index_SizeOfOp : Index_Op<"sizeof", "The number of bits of `index`.", (ins), Index, "attr-dict"> {
  let meaning = (width_of $result);
}
def Index_ConstantOp : Index_Op<"constant",
    "A constant index. A target with a narrower `index` keeps its low bits.", (ins IndexAttr:$value), Index, "attr-dict $value",
                                [ConstantLike]>;
def Index_BoolConstantOp : Index_Op<"bool.constant",
    "A constant `i1`, which is what a comparison of constants folds to.", (ins BoolAttr:$value), I1, "attr-dict $value",
                                    [ConstantLike]>;

foreach op = Index_BinaryOps in
  let benefit = 12 in def : FoldByMeaning<op>;
foreach op = [Index_AddOp, Index_SubOp] in
  def : Fold<(op $x, 0), (replaceWithValue $x)>;
def : Fold<(Index_MulOp $x, 1), (replaceWithValue $x)>;
def : Fold<(Index_MulOp $_, 0), (constant 0)>;

#endif
