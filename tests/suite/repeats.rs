//! What is remembered of one op serves another only if the two are alike, and no result shows that it was.

use opwright::ir::{Context, Module, Value};
use opwright::pipeline::context;
use opwright::target::spirv::{deserialize, serialize};
use opwright::text::{Parsed, Parser, Printer, parse, print};

opwright::tablegen!(
    r#"include "prelude.td"
    def Own : Dialect<"own">;
    def Own_ShowOp : Op<Own, "show"> {
      let arguments = (ins I32:$input);
      let assemblyFormat = "custom<Origin>($input) attr-dict";
    }"#
);

fn parse_origin(parser: &mut Parser<'_>) -> Parsed<Value> {
    parser.operand()
}

fn print_origin(input: Value, printer: &mut Printer<'_>) {
    printer.value(input).text(" // at ").integer(input.index() as u32);
}

fn parsed(context: &Context, text: &str) -> Module {
    parse(context, "in", text, Default::default()).unwrap_or_else(|error| panic!("{}", context.render(&error)))
}

fn lines(context: &Context, module: &Module) -> Vec<String> {
    print(context, module, Default::default()).lines().map(|line| line.trim().to_owned()).collect()
}

#[test]
fn each_like_op_is_printed_with_its_own_names() {
    let body = [
        "%0 = arith.subi %arg0, %arg0 : i32",
        "%1 = arith.subi %arg1, %0 : i32",
        "%2 = arith.subi %1, %1 : i32",
        "%3 = arith.subi %2, %arg1 overflow<nsw> : i32",
        "%4 = arith.subi %3, %2 {note = \"\\C3\\BF\"} : i32",
        "%5 = arith.subi %2, %4 {note = \"other\"} : i32",
        "%6 = call @f(%5, %4, %arg2) : (i32, i32, i1) -> i32",
        "scf.if %arg2 {",
        "%7 = func.call @f(%4, %6, %arg2) : (i32, i32, i1) -> i32",
        "}",
        "cf.cond_br %arg2, ^bb1(%5 : i32), ^bb1(%6 : i32)",
        "^bb1(%8: i32):",
        "cf.cond_br %arg2, ^bb2(%8 : i32), ^bb1(%0 : i32)",
        "^bb2(%9: i32):",
        "cf.cond_br %arg2, ^bb1(%9 : i32), ^bb2(%8 : i32)",
    ];
    let text = format!("func.func @f(%arg0: i32, %arg1: i32, %arg2: i1) -> i32 {{\n{}\n}}", body.join("\n"));
    assert_eq!(lines(&context(), &parsed(&context(), &text))[2..][..body.len()], body);
}

#[test]
fn a_directive_of_another_crate_runs_for_each_op() {
    let mut context = context();
    let text = "func.func @f(%a: i32, %b: i32) {\nown.show %a\nown.show %b\nreturn }";
    let module = parsed(context.register(&DIALECT), text);
    assert_eq!(lines(&context, &module)[2..4], ["own.show %arg0 // at 0", "own.show %arg1 // at 1"]);
}

#[test]
fn like_instructions_keep_their_own_operands_and_decorations() {
    let body = [
        "%0 = spirv.Variable : !spirv.ptr<f32, Function>",
        "%1 = spirv.Variable : !spirv.ptr<f32, Function>",
        "%2 = spirv.FSub %arg0, %arg1 {no_contraction} : f32",
        "%3 = spirv.FSub %2, %arg0 {no_contraction} : f32",
        "%4 = spirv.FSub %3, %2 {relaxed_precision} : f32",
        "%5 = spirv.FSub %2, %4 {no_contraction, relaxed_precision} : f32",
        "%6 = spirv.FSub %5, %5 : f32",
        "%7 = spirv.GL.FMax %6, %3 : f32",
        "%8 = spirv.GL.FMax %4, %7 : f32",
        "spirv.Store \"Function\" %0, %8 [\"Volatile\"] : f32",
        "spirv.Store \"Function\" %1, %7 [\"Volatile\"] : f32",
        "spirv.Store \"Function\" %0, %6 : f32",
        "spirv.Return",
    ];
    let (context, head) = (context(), "spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []>");
    let text = format!("{head} {{ spirv.func @f(%arg0: f32, %arg1: f32) \"None\" {{\n{}\n}} }}", body.join("\n"));
    let binary = serialize(&context, &parsed(&context, &text)).unwrap();
    assert_eq!(lines(&context, &deserialize(&context, "in", &binary).unwrap())[2..][..body.len()], body);
}
