opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_SomeOp : Op<Toy, "some"> {
  let arguments = (ins DefaultValuedAttr<I32Attr, "many">:$count);
}
"#
);

fn main() {}
