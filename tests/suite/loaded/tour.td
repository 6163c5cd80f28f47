// Every part of a def and every word of the pattern language. It is both generated and loaded.
include "opwright.td"

def Tour : Dialect<"tour"> { let constantMaterializer = "opwright::dialect::arith::materialize"; }
def Tour_Side : EnumAttr<Tour, "side", Numbered<["left", "right"]>.cases>;
def Tour_Marks : BitEnumAttr<Tour, "marks", [EnumCase<"none", 0>, EnumCase<"red", 1>, EnumCase<"blue", 2>]> { let storage = "i32"; }
def Tour_TokenType : TypeDef<Tour, "token">;
def Tour_BoxType : TypeDef<Tour, "box"> {
  let parameters = (ins TypeAttrOf<AnyFloat>:$element, Tour_Side:$side, DefaultValuedAttr<I32Attr, "1">:$depth);
  let assemblyFormat = "`<` $element `,` $side (`,` $depth^)? `>`";
}
def Tour_SpanAttr : AttrDef<Tour, "span"> {
  let parameters = (ins ConfinedAttr<I64Attr, [IntMinValue<0>]>:$from, OptionalAttr<ArrayOfAttr<StrAttr>>:$names);
  let assemblyFormat = "`<` struct(params) `>`";
}

class Tour_Op<string mnemonic, list<Trait> traits = []> : Op<Tour, mnemonic, traits>;
def Tour_MeanOp : Tour_Op<"mean", [Pure, Commutative, SameOperandsAndResultType]> {
  let arguments = (ins SignlessIntegerLike:$a, SignlessIntegerLike:$b);
  let results = (outs SignlessIntegerLike:$result);
  let assemblyFormat = "operands attr-dict `:` type($result)";
  let meaning = (i_add (i_and $a, $b), (u_shr (i_xor $a, $b), 1));
}
def Tour_PickOp : Tour_Op<"pick", [Pure, AllTypesMatch<["first", "result"]>]> {
  let arguments = (ins Tour_Side:$side, AnyType:$first, Variadic<AnyType>:$rest, DefaultValuedAttr<Tour_Marks, "none">:$marks);
  let results = (outs AnyType:$result);
  let assemblyFormat = "keyword($side) $first (`or` $rest^ `:` type($rest))? (`marked` quoted($marks)^)? attr-dict `:` type($first)";
}
def Tour_FirstOp : Tour_Op<"first", [Pure, ElementTypeOf<"whole", "part">]> {
  let arguments = (ins VectorOfLengthAndType<[2, 4], [I32, F32]>:$whole, OptionalAttr<Tour_SpanAttr>:$span, UnitAttr:$loud);
  let results = (outs AnyType:$part, Tour_TokenType:$token);
  let assemblyFormat = "$whole oilist(`over` $span | `loud` $loud) prop-dict attr-dict `:` type($whole)";
}
def Tour_EndOp : Tour_Op<"end", [Terminator, HasParent<"tour.scope">]> { let assemblyFormat = "attr-dict"; }
def Tour_ScopeOp : Tour_Op<"scope", [SingleBlockImplicitTerminator<Tour_EndOp>]> {
  let arguments = (ins Optional<Tour_BoxType>:$box, Variadic<Index>:$sizes, I32Attr:$level);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "($box^ `:` type($box))? `[` $sizes `]` prop-dict $body attr-dict";
}
def Tour_JumpOp : Tour_Op<"jump", [Terminator, BranchOperands<["values"]>]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let successors = (successor AnySuccessor:$target);
  let assemblyFormat = "$target (`with` $values^ `:` type($values))? attr-dict";
}
def Tour_HalfOp : SPIRV_Op<"Tour.Half", "Halves a number.", [SPIRV_Elementwise, SPIRV_Vendor<64010>, SPIRV_Needs<0, ["Shader"]>]> {
  let arguments = (ins SPIRV_Integers:$x, DefaultValuedAttr<I32Attr, "1">:$times);
  let results = (outs SPIRV_Integers:$result);
  let assemblyFormat = "$x attr-dict `:` type($result)";
  let meaning = (u_shr $x, $times);
}

def : Fold<(Tour_MeanOp $x, $x), (replaceWithValue $x)>;
def : Pat<(Tour_MeanOp 0, $x), (Arith_ShRUIOp $x, (constant 1))>;
def : Fold<(Tour_PickOp "left", $first, $_), (replaceWithValue $first)>;
def : Fold<(Tour_PickOp:$r "right", $_, (variadic $_, $last), HasEnumFlags<Tour_Marks, "red">), (replaceWithValue $last), [(sameType $r, $last)]>;
def : Pat<(Tour_PickOp "right", $first, (variadic), $marks), (Tour_PickOp "left", $first, (variadic), $marks)>;
def : Pat<(Tour_JumpOp $values, $target), (CF_BranchOp $values, $target)>;
def : Pat<(Arith_ShRUIOp (Arith_ShRUIOp I64:$x, (constant $a)), (constant IntValue<3>:$b)), (Arith_ShRUIOp $x, (constant (Arith_AddIOp $a, $b)))>;

def Widened : PatternChoice<[
  ChoiceCase<(args I64:$x), (replaceWithValue $x)>,
  ChoiceCase<(args $x), (Arith_ExtUIOp $x, (returnType (withElement $x, I64)))>]>;
def Halved : PatternFragment<["x"], (Arith_ShRUIOp $x, (Arith_ConstantOp (IntOf<1> (typeOf $x))))>;
def TourToArith : PatternSet<"Lowers `tour`.">;
let set = TourToArith in {
  def : Pat<(Tour_MeanOp:$r $a, $b), (Arith_TruncIOp (Halved (Arith_AddIOp (Widened $a), (Widened $b))), "none", (returnType $r)),
            [(narrower $a, I64)]>;
  def : Pattern<(Tour_FirstOp:$op (Vector_BroadcastOp $x)), [(Tour_FirstOp:$new (Arith_ConstantOp (typedAs 0, (vectorOf 2, I32)))),
                                                             (variadic $x, (result $new, "token"))], [(I32 $x)]>;
}
def LowerTour : GreedyRewritePass<"lower-tour", "Lowers `tour` to `arith`.", TourToArith>;

let set = ArithToSpirv in
  def : Pat<(Tour_MeanOp (either $a, (Arith_XOrIOp $b, -1))), (Tour_HalfOp (SPIRV_ISubOp $a, $b))>;
