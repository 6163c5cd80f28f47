opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialekt<"toy">;
"#
);

fn main() {}
