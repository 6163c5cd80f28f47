opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
def : Pat<(Toy_AddOp $a, $b), (Toy_AddOp $a)>;
"#
);

fn main() {}
