opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_AddOp : Op<Toy, "add", [SameOperandsAndResultType]> {
  let arguments = (ins AnyInteger:$lhs, AnyInteger:$rhs);
  let results = (outs AnyInteger:$result);
}
def Again : PatternFragment<["x"], (replaceWithValue $x)> { let body = (Again $x); }
def : Pat<(Toy_AddOp $a, $b), (Again $a)>;
"#
);

fn main() {}
