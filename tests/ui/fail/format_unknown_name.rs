opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some"> {
  let arguments = (ins AnyType:$input);
  let assemblyFormat = "$inptu attr-dict";
}
"#
);

fn main() {}
