opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
multiclass Pair<string name> {
  def Op : Op<Toy, name> { let results = (outs I32Attr:$x); }
}
defm Toy_Bad : Pair<"bad">;
"#
);

fn main() {}
