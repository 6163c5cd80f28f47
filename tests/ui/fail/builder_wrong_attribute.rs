opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_Color : EnumAttr<Toy, "color", Numbered<["red", "green"]>.cases>;
def Toy_PaintOp : Op<Toy, "paint", [SameOperandsAndResultType]> {
  let arguments = (ins AnyFloat:$input, Toy_Color:$color);
  let results = (outs AnyFloat:$result);
}
"#
);

use opwright::ir::{Builder, Value};

fn build(x: Value, builder: &mut Builder<'_>) {
    PaintOp::build(x, "red", builder);
}

fn main() {}
