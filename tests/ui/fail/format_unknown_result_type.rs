opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some"> {
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict";
}
"#
);

fn main() {}
