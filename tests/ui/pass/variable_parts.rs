opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_ManyOp : Op<Toy, "many", [Terminator, NoTerminator]> {
  let arguments = (ins Optional<I32>:$seed, Variadic<AnyType>:$rest, DefaultValuedAttr<I64Attr, "4">:$size, UnitAttr:$fast);
  let results = (outs Optional<F32>:$first, Variadic<I1>:$others);
  let regions = (region VariadicRegion<AnyRegion>:$bodies);
  let successors = (successor OptionalSuccessor:$next);
  let assemblyFormat = [{oilist(`seed` $seed | `size` $size | `fast` $fast) `[` $rest `]` (`then` $next^)?
                         `:` `(` type($first) `)` `(` type($others) `)` $bodies attr-dict}];
}
"#
);
include!("../run.rs");

fn main() {
    let text = "func.func @f(%a: i32) { %r:3 = toy.many fast size 4 seed %a [%a, %a] then ^end : (f32) (i1, i1) {}, {}\n^end: return }";
    let printed = run("", text);
    assert!(printed.contains("%0:3 = toy.many seed %arg0 fast[%arg0, %arg0] then ^bb1 : (f32) (i1, i1) { }, { }"), "{printed}");
}
