opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
def : Fold<(Toy_AddOp 1, $b), (Toy_AddOp $b, $b)>;
"#
);

fn main() {}
