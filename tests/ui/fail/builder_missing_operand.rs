opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
"#
);

use opwright::ir::{Builder, Value};

fn build(x: Value, builder: &mut Builder<'_>) {
    let _: fn(Value, &mut Builder<'_>) -> AddOp = AddOp::build;
    let _ = (x, builder);
}

fn main() {}
