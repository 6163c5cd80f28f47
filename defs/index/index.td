// The `index` dialect.
#ifndef OPWRIGHT_INDEX_INDEX
#define OPWRIGHT_INDEX_INDEX

include "arith/ops.td"

def IndexDialect : Dialect<"index", "Arithmetic on `index`, whose width the target decides."> {
  let rustModule = "opwright::dialect::index";
  let constantMaterializer = "materialize";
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

// `twin` is the op of `arith` with the same meaning, and `fold` its function.
class Index_BinaryOp<string mnemonic, Op arithOp, string function>
    : Index_Op<mnemonic, arithOp.summary, (ins Index:$lhs, Index:$rhs), Index, "$lhs `,` $rhs attr-dict",
               !filter(each, arithOp.traits, !eq(each, Commutative))> {
  Op twin = arithOp;
  string fold = function;
}

defset list<Index_BinaryOp> Index_BinaryOps = {
  def Index_AddOp : Index_BinaryOp<"add", Arith_AddIOp, "add">;
  def Index_SubOp : Index_BinaryOp<"sub", Arith_SubIOp, "sub">;
  def Index_MulOp : Index_BinaryOp<"mul", Arith_MulIOp, "mul">;
  def Index_DivSOp : Index_BinaryOp<"divs", Arith_DivSIOp, "div_signed">;
  def Index_DivUOp : Index_BinaryOp<"divu", Arith_DivUIOp, "div_unsigned">;
  def Index_CeilDivSOp : Index_BinaryOp<"ceildivs", Arith_CeilDivSIOp, "ceil_div_signed">;
  def Index_CeilDivUOp : Index_BinaryOp<"ceildivu", Arith_CeilDivUIOp, "ceil_div_unsigned">;
  def Index_FloorDivSOp : Index_BinaryOp<"floordivs", Arith_FloorDivSIOp, "floor_div_signed">;
  def Index_RemSOp : Index_BinaryOp<"rems", Arith_RemSIOp, "rem_signed">;
  def Index_RemUOp : Index_BinaryOp<"remu", Arith_RemUIOp, "rem_unsigned">;
  def Index_MaxSOp : Index_BinaryOp<"maxs", Arith_MaxSIOp, "max_signed">;
  def Index_MaxUOp : Index_BinaryOp<"maxu", Arith_MaxUIOp, "max_unsigned">;
  def Index_MinSOp : Index_BinaryOp<"mins", Arith_MinSIOp, "min_signed">;
  def Index_MinUOp : Index_BinaryOp<"minu", Arith_MinUIOp, "min_unsigned">;
  def Index_ShlOp : Index_BinaryOp<"shl", Arith_ShLIOp, "shl">;
  def Index_ShrSOp : Index_BinaryOp<"shrs", Arith_ShRSIOp, "shr_signed">;
  def Index_ShrUOp : Index_BinaryOp<"shru", Arith_ShRUIOp, "shr_unsigned">;
  def Index_AndOp : Index_BinaryOp<"and", Arith_AndIOp, "and">;
  def Index_OrOp : Index_BinaryOp<"or", Arith_OrIOp, "or">;
  def Index_XOrOp : Index_BinaryOp<"xor", Arith_XOrIOp, "xor">;
}

class Index_CastOp<string mnemonic, string text>
    : Index_Op<mnemonic, text, (ins AnyTypeOf<[AnyInteger, Index]>:$input), AnyTypeOf<[AnyInteger, Index]>,
               "$input attr-dict `:` type($input) `to` type($result)",
               [Verify<"opwright::dialect::arith::verify_index_cast", (args $input, $result)>]>;
def Index_CastSOp : Index_CastOp<"casts", "To or from `index`, signed.">;
def Index_CastUOp : Index_CastOp<"castu", "To or from `index`, unsigned.">;

def Index_CmpOp : Index_Op<"cmp", "Compares.", (ins Index_CmpPredicate:$pred, Index:$lhs, Index:$rhs), I1,
                           "$pred `(` $lhs `,` $rhs `)` attr-dict">;
def Index_SizeOfOp : Index_Op<"sizeof", "The number of bits of `index`.", (ins), Index, "attr-dict">;
def Index_ConstantOp : Index_Op<"constant", "A number.", (ins IndexAttr:$value), Index, "attr-dict $value",
                                [ConstantLike]>;
def Index_BoolConstantOp : Index_Op<"bool.constant", "True or false.", (ins BoolAttr:$value), I1, "attr-dict $value",
                                    [ConstantLike]>;

foreach op = Index_BinaryOps in
  def : Fold<(op (constant $a), (constant $b)),
             (constant (Helper<"evaluate", (args RustPath<"opwright::dialect::arith::fold::" # op.fold>)> $a, $b)), [], 10>;
foreach op = [Index_AddOp, Index_SubOp] in
  def : Fold<(op $x, 0), (replaceWithValue $x)>;
def : Fold<(Index_MulOp $x, 1), (replaceWithValue $x)>;
def : Fold<(Index_MulOp $_, 0), (constant 0)>;

#endif
