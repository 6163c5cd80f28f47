opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some"> {
  let verifier = "verify_some";
}
"#
);

fn verify_some(_: SomeOp, _: &opwright::ir::Scope<'_>) -> bool {
    true
}

fn main() {}
