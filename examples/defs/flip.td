// A dialect with no Rust: one op, what it computes, and a rule.
include "opwright.td"

def Demo : Dialect<"demo", "An example."> { let constantMaterializer = "opwright::dialect::arith::materialize"; }

def Demo_FlipOp : Op<Demo, "flip", [Pure, SameOperandsAndResultType]> {
  let summary = "Flips every bit.";
  let arguments = (ins AnySignlessInteger:$input);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
  let meaning = (i_not $input);
}

def : Fold<(Demo_FlipOp (Demo_FlipOp $x)), (replaceWithValue $x)>;
