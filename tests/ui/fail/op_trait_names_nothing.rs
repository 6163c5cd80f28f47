opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some", [AllTypesMatch<["input", "reslt"]>]> {
  let arguments = (ins AnyType:$input);
  let results = (outs AnyType:$result);
}
"#
);

fn main() {}
