opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some"> {
  let arguments = (ins AnyType:$x, I32Attr:$x);
}
"#
);

fn main() {}
