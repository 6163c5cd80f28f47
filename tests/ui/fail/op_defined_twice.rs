opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_OneOp : Op<Toy, "same">;
def Toy_TwoOp : Op<Toy, "same">;
"#
);

fn main() {}
