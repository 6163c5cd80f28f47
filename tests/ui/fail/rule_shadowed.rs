opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
def Any : Pat<(Toy_AddOp $a, $_), (replaceWithValue $a), [], 9>;
def Zero : Pat<(Toy_AddOp 0, $b), (replaceWithValue $b)>;
"#
);

fn main() {}
