opwright::tablegen!(
    r#"include "prelude.td"
class Forever<int n> { int value = Forever<!add(n, 1)>.value; }
def : Forever<0>;
"#
);

fn main() {}
