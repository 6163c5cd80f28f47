opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
def Toy_Color : EnumAttr<Toy, "color", Numbered<["red", "green"]>.cases>;
def Toy_PaintOp : Op<Toy, "paint", [SameOperandsAndResultType]> {
  let arguments = (ins AnyFloat:$input, Toy_Color:$color);
  let results = (outs AnyFloat:$result);
}
def : Pat<(Toy_AddOp $a, $b), (Toy_PaintOp $a, "red")>;
"#
);

fn main() {}
