opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
def Left : Pat<(Toy_AddOp $a, $_), (replaceWithValue $a)>;
def Right : Pat<(Toy_AddOp $_, $b), (replaceWithValue $b)>;
"#
);

fn main() {}
