opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some"> {
  let verifier = "return Ok(());";
}
"#
);

fn main() {}
