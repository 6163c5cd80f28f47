opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">
"#
);

fn main() {}
