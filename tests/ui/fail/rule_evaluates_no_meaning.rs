opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
def : Fold<(Toy_AddOp (constant $a), (constant $b)), (constant (Toy_AddOp $a, $b))>;
"#
);

fn main() {}
