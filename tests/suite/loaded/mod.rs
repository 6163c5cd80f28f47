//! Definitions that are loaded at run time, and MLIR's ODS.

mod ported;

use opwright::ir::Context;
use opwright::pass::{Extension, Pipeline};
use opwright::target::spirv::{deserialize, serialize};
use opwright::{pipeline, text};

mod tour {
    opwright::include_tablegen!("tests/suite/loaded/tour.td");
}

/// The module after the passes, in both forms, or the error.
fn outcome(context: &Context, extension: &Extension, source: &str, passes: &str) -> Result<String, String> {
    let mut registry = pipeline::registry();
    extension.add_to(&mut registry);
    let mut module =
        text::parse(context, "in.mlir", source, Default::default()).map_err(|error| context.render(&error))?;
    let passes = Pipeline::parse(&format!("builtin.module({passes})"), &registry).unwrap();
    passes.run(&mut module, context).map_err(|error| context.render(&error))?;
    let mut generic = text::PrintOptions::default();
    generic.generic = true;
    Ok(text::print(context, &module, Default::default()) + &text::print(context, &module, generic))
}

/// A context with the tour as it is generated, and one with it as it is loaded.
fn both() -> [(Context, &'static Extension); 2] {
    let (mut generated, mut loaded) = (pipeline::context(), pipeline::context());
    tour::EXTENSION.register(&mut generated);
    let extension = loaded.load_defs("tests/suite/loaded/tour.td", &[]).unwrap_or_else(|error| panic!("{error}"));
    [(generated, &tour::EXTENSION), (loaded, extension)]
}

#[test]
fn loaded_rules_give_what_generated_ones_do() {
    let contexts = both();
    for (passes, shown) in [
        ("cse", "tour.scope %arg1 : !tour.box<f32, left>[%arg2, %arg2] <{level = 3 : i32}> {"),
        ("canonicalize", "arith.constant 6 : i64"),
        ("canonicalize", "arith.constant 2147483647 : i32"),
        ("canonicalize", "cf.br ^bb1"),
        ("lower-tour", "arith.extui %arg0 : i32 to i64"),
        ("lower-tour", "dense<0> : vector<2xi32>"),
        ("convert-arith-to-spirv", "spirv."),
    ] {
        let [generated, loaded] = contexts
            .each_ref()
            .map(|(context, extension)| outcome(context, extension, include_str!("tour.mlir"), passes).unwrap());
        assert!(generated == loaded && loaded.contains(shown), "{passes}:\n{generated}\n{loaded}");
    }
}

#[test]
fn loaded_ops_are_refused_as_generated_ones_are() {
    let contexts = both();
    for (line, cause) in [
        ("%r = tour.mean %x, %x : f32", "must be"),
        ("%r = tour.pick middle %x : f32", "not a case"),
        ("%r:2 = tour.first %v over <from = -1> : vector<2xf32>", "at least 0"),
        ("%r:2 = \"tour.first\"(%v) : (vector<2xf32>) -> (i32, !tour.token)", "element type"),
        ("%r = ub.poison : !tour.box<i32, left>", "must be a float"),
        ("tour.scope [] {}", "requires the attribute 'level'"),
        ("tour.end", "must stand directly in"),
    ] {
        let source = format!(
            "func.func @f(%x: f32, %v: vector<2xf32>) {{\n{line}\n{}}}",
            if line == "tour.end" { "" } else { "return" }
        );
        let [generated, loaded] =
            contexts.each_ref().map(|(context, extension)| outcome(context, extension, &source, "cse").unwrap_err());
        assert!(generated == loaded && loaded.contains(cause), "{generated}\n{loaded}");
    }
}

#[test]
fn a_loaded_instruction_has_its_encoding() {
    let source = r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
        spirv.func @f(%x: i32) -> i32 "None" { %y = spirv.Tour.Half %x {times = 3 : i32} : i32  spirv.ReturnValue %y : i32 } }"#;
    let [generated, loaded] = both().map(|(context, _)| {
        let binary =
            serialize(&context, &text::parse(&context, "in.mlir", source, Default::default()).unwrap()).unwrap();
        (text::print(&context, &deserialize(&context, "in.spv", &binary).unwrap(), Default::default()), binary)
    });
    assert!(generated == loaded && loaded.0.contains("spirv.Tour.Half %arg0 {times = 3 : i32}"), "{}", loaded.0);
}

/// Loads a file with this text after the prelude.
fn load(context: &mut Context, folder: &std::path::Path, name: &str, defs: &str) -> Result<&'static Extension, String> {
    std::fs::write(folder.join(name), format!("include \"prelude.td\"\n{defs}")).unwrap();
    context.load_defs(folder.join(name), &[]).map_err(|error| error.to_string())
}

#[test]
fn a_function_that_is_not_built_in_is_an_error_that_names_the_way() {
    let (folder, mut context) = (tempfile::tempdir().unwrap(), pipeline::context());
    for body in [
        "let verifier = \"mine\";",
        "let folder = \"mine\";",
        "let arguments = (ins TypeConstraint<Test<\"mine\">, \"odd\">:$x);",
        "let assemblyFormat = \"custom<Mine>() attr-dict\";",
    ] {
        let error = load(
            &mut context,
            folder.path(),
            "d.td",
            &format!("def D : Dialect<\"d\">;\ndef D_AnOp : Op<D, \"an\"> {{ {body} }}"),
        )
        .err()
        .unwrap();
        assert!(
            error.contains("d.td:3:5: error: '") && error.contains("mine'") && error.contains("use a crate"),
            "{error}"
        );
        assert!(context.dialect("d").is_none());
    }
}

#[test]
fn two_files_share_the_dialect_that_both_include() {
    let (folder, mut context) = (tempfile::tempdir().unwrap(), pipeline::context());
    std::fs::write(folder.path().join("base.td"), "def D : Dialect<\"d\">; def D_TokenType : TypeDef<D, \"token\">;")
        .unwrap();
    let op = |name: &str, part: &str| {
        format!("include \"base.td\"\ndef D_AnOp : Op<D, \"{name}\"> {{ let {part} D_TokenType:$token); }}")
    };
    load(&mut context, folder.path(), "one.td", &op("give", "results = (outs")).unwrap();
    let second = load(&mut context, folder.path(), "other.td", &op("take", "arguments = (ins")).unwrap();
    let source = "%t = \"d.give\"() : () -> !d.token  \"d.take\"(%t) : (!d.token) -> ()";
    assert!(outcome(&context, second, source, "cse").unwrap().contains("d.take"));
}
