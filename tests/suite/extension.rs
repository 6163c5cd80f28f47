//! Ops that another crate adds: by records alone, and by the derive.

use opwright::SpirvOp;
use opwright::dialect::spirv::{self, GroupOperation, Scope};
use opwright::ir::{Builder, Context, Module, OpClass, Type, Value};
use opwright::pass::Pipeline;
use opwright::target::llvm;
use opwright::target::spirv::{deserialize, serialize};
use opwright::text::{ParseOptions, parse, print};

mod average {
    opwright::include_tablegen!("tests/suite/extension/average.td");
}

/// Rules for the ops that are derived below.
mod rules {
    use super::*;

    opwright::tablegen!(
        r#"include "opwright.td"
        def : Pat<(Derived_TwiceOp $x), (SPIRV_ShiftLeftLogicalOp $x, (constant 1))>;
        def : Pat<(SPIRV_IAddOp (SPIRV_SNegateOp $x), (SPIRV_SNegateOp $x)), (SPIRV_SNegateOp (Derived_TwiceOp $x))>;"#,
        derived = "tests/suite/extension.rs"
    );
}

/// A core instruction that no built-in record defines.
#[derive(SpirvOp)]
#[spirv(name = "Mine.SignBitSet", opcode = "OpSignBitSet")]
struct SignBitSet {
    #[operand("SPIRV_Floats")]
    x: Value,
    #[result("SPIRV_Bools")]
    result: Type,
}

/// An instruction that the grammar does not know.
#[derive(SpirvOp, PartialEq, Debug)]
#[spirv(name = "Mine.Vote", opcode = 64001, capabilities = ["GroupNonUniformVote"], extensions = ["SPV_KHR_subgroup_vote"])]
struct Vote {
    #[result]
    result: Type,
    #[attribute]
    scope: Scope,
    #[attribute]
    operation: GroupOperation,
    #[attribute]
    rounds: u32,
    #[operand]
    ballots: Vec<Value>,
}

/// Attributes whose words only their records can tell.
mod tagged {
    opwright::tablegen!(
        r#"include "opwright.td"
        def LiteralScope : WrappedAttr<SPIRV_Scope> { let spirvWords = "Enum"; }
        def Mine_TagOp : SPIRV_Op<"Mine.Tag", "", [SPIRV_Vendor<64002>]> {
          let arguments = (ins ConfinedAttr<I32Attr, [IntMinValue<2>]>:$count, LiteralScope:$scope, I32:$x);
          let results = (outs I32:$result);
        }
        def AtLeastTwo : ConfinedAttr<BuiltinAttr<"I64", "i64", "an i64">, [IntMinValue<2>]>;
        def Mine_FetchOp : SPIRV_Op<"Mine.Fetch", "", [SPIRV_Vendor<64003>]> {
          let arguments = (ins I32:$x, AtLeastTwo:$count, SymbolNameAttr:$label, SPIRV_MemoryAccess:$access,
                               OptionalAttr<SPIRV_Scope>:$memory_scope, OptionalAttr<I32Attr>:$alignment);
          let results = (outs I32:$result);
        }"#
    );
}

#[test]
fn the_class_of_an_attribute_implies_its_words() {
    let context = &mut context();
    tagged::EXTENSION.register(context);
    let attrs = r#"access = #spirv.memory_access<Aligned>, alignment = 4 : i32, count = 5 : i64, label = "a""#;
    let attrs = format!("<{{{attrs}}}>");
    let module = module(context, &format!("%r = \"spirv.Mine.Fetch\"(%n) {attrs} : (i32) -> i32")).unwrap();
    let text = through_binary(module, context);
    assert!(text.contains(&attrs), "{text}");
}

/// An instruction of an extended set.
#[derive(SpirvOp)]
#[spirv(name = "Mine.Twice", set = "Mine.std.1", opcode = 7, traits = ["Pure", "SameOperandsAndResultType"])]
#[spirv(format = "$x attr-dict `:` type($result)")]
struct Twice {
    #[operand]
    x: Value,
    #[result]
    result: Type,
}

fn context() -> Context {
    let mut context = opwright::pipeline::context();
    average::EXTENSION.register(&mut context);
    context.register_op(SignBitSet::def()).register_op(Vote::def()).register_op(Twice::def());
    context
}

fn module(context: &Context, body: &str) -> Result<Module, String> {
    let text = format!(
        "spirv.module Logical GLSL450 attributes {{spirv.target_env = #spirv.target_env<
           #spirv.vce<v1.5, [Shader, Kernel, Linkage, GroupNonUniformVote, DotProduct], [SPV_KHR_subgroup_vote, SPV_KHR_integer_dot_product]>, #spirv.resource_limits<>>}} {{
         spirv.func @f(%n: i32, %x: f32) -> i32 \"None\" {{\n{body}\nspirv.ReturnValue %r : i32 }} }}"
    );
    parse(context, "test.mlir", text, ParseOptions::default()).map_err(|error| context.render(&error))
}

fn run(passes: &str, module: &mut Module, context: &Context) {
    Pipeline::parse(passes, &opwright::pipeline::registry()).unwrap().run(module, context).unwrap();
}

/// The text of `module` after deduction and a trip through a binary.
fn through_binary(mut module: Module, context: &Context) -> String {
    run("builtin.module(spirv.module(spirv-update-vce))", &mut module, context);
    print(
        context,
        &deserialize(context, "test.spv", &serialize(context, &module).unwrap()).unwrap(),
        Default::default(),
    )
}

#[test]
fn an_op_from_records_alone_goes_all_the_way() {
    let context = &context();
    let refusal = module(context, "%f = spirv.Mine.Average %x, %x : f32\n%r = spirv.Undef : i32").err().unwrap();
    assert!(refusal.contains("operand 'operand1' must be an integer"), "{refusal}");
    let mut module = module(context, "%k = spirv.Constant 6 : i32\n%r = spirv.Mine.Average %n, %k : i32").unwrap();
    let text = through_binary(module.clone(), context);
    assert!(text.contains("%1 = spirv.Mine.Average %arg0, %0 : i32") && text.contains("DotProduct"), "{text}");
    run("builtin.module(convert-spirv-to-llvm)", &mut module, context);
    let ir = llvm::write(context, &module).unwrap();
    assert!(["and i32", "xor i32", "lshr i32", "add i32"].iter().all(|op| ir.contains(op)), "{ir}");
}

#[test]
fn a_fold_joins_a_built_in_dialect() {
    let context = &context();
    let mut module = module(context, "%r = spirv.Mine.Average %n, %n : i32").unwrap();
    run("builtin.module(canonicalize)", &mut module, context);
    assert!(print(context, &module, Default::default()).contains("spirv.ReturnValue %arg0"));
}

#[test]
fn derived_ops_survive_a_binary_and_count_in_deduction() {
    let lines = [
        "%0 = spirv.Mine.SignBitSet %arg1 : (f32) -> i1",
        "%1 = spirv.Mine.Twice %arg0 : i32",
        "%2 = spirv.Mine.Vote %0, %0 {operation = #spirv.group_operation<Reduce>, rounds = 3 : i32, scope = #spirv.scope<Subgroup>} : (i1, i1) -> i32",
    ];
    let context = &context();
    let body = lines.join("\n").replace("%arg0", "%n").replace("%arg1", "%x").replace("%2", "%r");
    let text = through_binary(module(context, &body).unwrap(), context);
    lines
        .iter()
        .chain(&["GroupNonUniformVote", "Kernel"])
        .for_each(|part| assert!(text.contains(part), "{part} is not in\n{text}"));
    assert!(module(context, "%s = spirv.Mine.SignBitSet %n : (i32) -> i1\n%r = spirv.Undef : i32").is_err());
}

#[test]
fn a_derived_struct_builds_its_op_and_reads_it_back() {
    let (mut body, block) = opwright::ir::Body::with_block();
    let builder = &mut Builder::new(&mut body, opwright::ir::Point::End(block), opwright::ir::Location::UNKNOWN);
    let ballot = builder.zero(&spirv::DIALECT, Type::I1).unwrap();
    let vote = Vote {
        result: Type::I32,
        scope: Scope::Subgroup,
        operation: GroupOperation::Reduce,
        rounds: 2,
        ballots: vec![ballot; 2],
    };
    let op = vote.build(builder);
    assert_eq!((op.op().name(builder), op.rounds(builder)), ("spirv.Mine.Vote", 2));
    assert_eq!(Vote::read(op, builder), vote);
}

#[test]
#[ignore = "needs clang"]
fn an_op_of_another_crate_runs_on_the_cpu_or_is_refused_at_its_line() {
    use opwright::run::{Buffer, Device, Dispatch, Kernel, Options, Slot};

    let context = &context();
    let kernel = |op: &str| {
        let work = format!(
            "%bits = spirv.Bitcast %old : f32 to i32\n%mean = {op} : i32\n%new = spirv.Bitcast %mean : i32 to f32"
        );
        let text = include_str!("../../examples/c/scale.mlir").replace("%new = spirv.FMul %old, %factor : f32", &work);
        parse(context, "scale.mlir", text, ParseOptions::default()).unwrap()
    };
    let (mean, options) = (kernel("spirv.Mine.Average %bits, %x"), &Options::new());
    let binary = serialize(context, &mean).unwrap();
    for kernel in
        [Kernel::from_module(context, mean, options), Kernel::from_binary(context, "mean.spv", &binary, options)]
    {
        let mut dispatch = Dispatch::new([1; 3]);
        dispatch.buffers.insert(Slot::new(0, 0), Buffer::from_slice(&[100u32; 64]));
        dispatch.push_constants = vec![0; 4];
        kernel.unwrap().load(Device::Cpu).unwrap().run(&mut dispatch).unwrap();
        assert_eq!(dispatch.buffers[&Slot::new(0, 0)].as_slice::<u32>()[..5], [50, 50, 51, 51, 52]);
    }
    let without_rule = Kernel::from_module(context, kernel("spirv.Mine.Twice %bits"), options).unwrap();
    let refusal = without_rule.load(Device::Cpu).unwrap_err().to_string();
    assert!(refusal.starts_with("scale.mlir:24:9: error: 'spirv.Mine.Twice' op cannot run on the CPU"), "{refusal}");
}

#[test]
fn a_derived_op_stands_on_both_sides_of_a_pattern() {
    let mut context = opwright::pipeline::context();
    rules::EXTENSION.register(&mut context);
    let mut module = module(&context, "%m = spirv.SNegate %n : i32\n%r = spirv.IAdd %m, %m : i32").unwrap();
    run("builtin.module(canonicalize)", &mut module, &context);
    let text = print(&context, &module, Default::default());
    assert!(text.contains("%1 = spirv.ShiftLeftLogical %arg0, %0") && text.contains("spirv.SNegate %1"), "{text}");
}

#[test]
fn an_attribute_is_encoded_as_its_record_says() {
    let mut context = context();
    tagged::EXTENSION.register(&mut context);
    let attributes = "count = 77 : i32, scope = #spirv.scope<Subgroup>";
    let module = module(&context, &format!("%r = \"spirv.Mine.Tag\"(%n) <{{{attributes}}}> : (i32) -> i32")).unwrap();
    let text = through_binary(module, &context);
    assert!(text.contains(attributes) && !text.contains("spirv.Constant"), "{text}");
    let binary = serialize(&context, &parse(&context, "again.mlir", text, ParseOptions::default()).unwrap()).unwrap();
    assert!(binary.windows(8).any(|words| words == [77, 0, 0, 0, 3, 0, 0, 0]));
}
