opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some"> {
  let arguments = (ins Optional<I32>:$x);
  let assemblyFormat = "(`of` $x)? attr-dict";
}
"#
);

fn main() {}
