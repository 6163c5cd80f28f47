// RUN: tblgen --gen-docs
include "prelude.td"
def D : Dialect<"d">;
def D_PickOp : Op<D, "pick", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins I32:$lhs, I32:$rhs);
  let results = (outs I32:$result);
}
def First : Fold<(D_PickOp 1, $x), (replaceWithValue $x)>;
def Ties : Fold<(D_PickOp $x, 2), (replaceWithValue $x)>;
def AlsoTies : Fold<(D_PickOp 3, $x), (replaceWithValue $x)>;
def Apart : Fold<(D_PickOp 4, $x), (replaceWithValue $x), [], 1>;
def AlsoApart : Fold<(D_PickOp 5, $x), (replaceWithValue $x), [], 1>;
def D_LosesOp : Op<D, "loses"> {
  let arguments = (ins Optional<I32>:$hint, I32:$needed, UnitAttr:$fast);
  let assemblyFormat = "(`with` $hint^ `,` $needed $fast)? attr-dict";
}
def D_DefaultsOp : Op<D, "defaults"> {
  let arguments = (ins DefaultValuedAttr<ConfinedAttr<I32Attr, [IntMinValue<1>]>, "0">:$count,
                       DefaultValuedAttr<BoolAttr, "7">:$flag, DefaultValuedAttr<I32Attr, "0">:$fine);
}
def Unroll : Pass<"unroll", "Unrolls.", "run"> { let options = [Option<"factor", "u32", "many", "How far.">]; }
