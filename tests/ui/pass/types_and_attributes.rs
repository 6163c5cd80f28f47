opwright::tablegen!(
    r#"include "prelude.td"
def Toy : Dialect<"toy">;
def Toy_Access : BitEnumAttr<Toy, "access", [EnumCase<"none", 0>, EnumCase<"read", 1>, EnumCase<"write", 2>]>;
def Toy_SpanAttr : AttrDef<Toy, "span"> {
  let parameters = (ins I64Attr:$start, DefaultValuedAttr<I64Attr, "1">:$length);
  let assemblyFormat = "`<` struct(params) `>`";
}
def Toy_BoxType : TypeDef<Toy, "box"> {
  let parameters = (ins AnyFloat:$element, Toy_Access:$access, OptionalAttr<Toy_SpanAttr>:$span);
  let verifier = "verify_box";
}
"#
);
include!("../run.rs");

fn verify_box(ty: BoxType) -> Result<(), String> {
    if ty.access() == Access::None { Err("a box must be usable".into()) } else { Ok(()) }
}

fn main() {
    let ty = BoxType::get(opwright::ir::Type::F32, Access::Read | Access::Write, Some(SpanAttr::get(2, 1)));
    assert_eq!((ty.to_string().as_str(), ty.span().map(SpanAttr::length)), ("!toy.box<f32, read|write, <start = 2>>", Some(1)));
    assert!(run("", &format!("func.func private @f({ty})")).contains(&ty.to_string()));
    assert_eq!(run("", "func.func private @f(!toy.box<f32, none>)"), "a box must be usable");
    assert!(run("", "func.func private @f(!toy.box<i8, read>)").contains("must be a float"));
}
