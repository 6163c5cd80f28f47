//! SPIR-V binaries through the library. `tests/spirv/control.spv` is `glslang -V --target-env vulkan1.2 control.comp`.

use opwright::dialect::spirv::{self, Availability, Instruction, Opcode};
use opwright::ir::{Context, OpClass, OpDef, Slot};
use opwright::pass::Pipeline;
use opwright::pipeline::{context, registry};
use opwright::target::spirv::{deserialize, serialize};
use opwright::text::{self, ParseOptions, PrintOptions};
use std::process::Command;

pub const CONTROL: &[u8] = include_bytes!("../spirv/control.spv");

fn text_of(context: &Context, binary: &[u8]) -> Result<String, String> {
    let module = deserialize(context, "in.spv", binary).map_err(|error| context.render(&error))?;
    Ok(text::print(context, &module, PrintOptions::default()))
}

fn binary_of(context: &Context, text: &str, passes: &str) -> Result<Vec<u8>, String> {
    let write = || {
        let mut module = text::parse(context, "in.mlir", text, ParseOptions::default())?;
        Pipeline::parse(&format!("builtin.module(spirv.module({passes}))"), &registry())?.run(&mut module, context)?;
        serialize(context, &module)
    };
    write().map_err(|error| context.render(&error))
}

fn round_trip(binary: &[u8]) -> Vec<u8> {
    let context = context();
    binary_of(&context, &text_of(&context, binary).unwrap(), "").unwrap()
}

fn words(binary: &[u8]) -> Vec<u32> {
    binary.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The offset of each instruction.
fn offsets(words: &[u32]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(5), |&at| Some(at + (words[at] >> 16) as usize).filter(|&next| next < words.len()))
}

#[test]
fn a_round_trip_keeps_every_instruction_that_computes() {
    // From OpFunction to OpKill, but for OpPhi, OpLabel and OpBranch, which may come and go.
    let computing = |binary: &[u8]| {
        let words = words(binary);
        let opcodes = offsets(&words).map(|at| words[at] as u16).skip_while(|&opcode| opcode != 54);
        let mut opcodes: Vec<_> = opcodes.filter(|opcode| ![245, 248, 249].contains(opcode)).collect();
        opcodes.sort_unstable();
        opcodes
    };
    assert_eq!(computing(&round_trip(CONTROL)), computing(CONTROL));
}

#[test]
fn either_byte_order_and_any_bound_read_alike() {
    let (context, mut words) = (context(), words(CONTROL));
    let expected = text_of(&context, CONTROL).unwrap();
    assert!(expected.contains("!spirv.spec_array<@") && expected.contains("continue = "), "{expected}");
    assert_eq!(
        text_of(&context, &bytes(&words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>())).unwrap(),
        expected
    );
    words[3] = u32::MAX;
    assert_eq!(text_of(&context, &bytes(&words)).unwrap(), expected);
}

#[test]
fn damage_is_reported_with_its_offset_and_instruction() {
    let (context, whole) = (context(), words(CONTROL));
    let store = offsets(&whole).find(|&at| whole[at] as u16 == 62).unwrap();
    let error = |change: &dyn Fn(&mut Vec<u32>)| {
        let mut words = whole.clone();
        change(&mut words);
        text_of(&context, &bytes(&words)).unwrap_err()
    };
    let place = format!("in.spv:0:0: error: at word {store}: OpStore: ");
    assert_eq!(error(&|words| words[store + 1] = 70_000), format!("{place}%70000 is never defined\n"));
    assert_eq!(error(&|words| words[store] = 62), format!("{place}the word count is zero\n"));
    assert_eq!(
        error(&|words| words.truncate(store + 2)),
        format!("{place}the word count is 3, but the file ends after 2\n")
    );
    assert!(error(&|words| words.truncate(store)).contains("OpFunction: the file ends inside this function"));
}

#[test]
fn what_is_read_of_a_mutated_binary_has_a_text_that_parses() {
    let (context, whole, mut state) = (context(), words(CONTROL), 0x2545_f491_4f6c_dd1d_u64);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut accepted = 0;
    for _ in 0..400 {
        let (mut words, at) = (whole.clone(), 5 + below(whole.len() - 5));
        words[at] = [below(whole[3] as usize) as u32, words[at] ^ 1 << below(32)][below(2)];
        let Ok(text) = text_of(&context, &bytes(&words)) else { continue };
        let module = text::parse(&context, "in.mlir", text, ParseOptions::default());
        let module = module.unwrap_or_else(|error| panic!("word {at} as {}: {}", words[at], context.render(&error)));
        accepted += usize::from(serialize(&context, &module).is_ok());
    }
    assert!(accepted > 20, "only {accepted} were accepted");
}

#[test]
fn the_thread_count_never_shows() {
    let function = |n| {
        format!("spirv.func @f{n}(%x: i32) \"None\" {{\n{}spirv.Return }}\n", "spirv.IAdd %x, %x : i32\n".repeat(40))
    };
    let functions: String = (0..100).map(function).collect();
    let text = format!("spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {{ {functions} }}");
    let [one, four] = [1, 4].map(|threads| {
        let mut context = context();
        text_of(context.set_threads(threads), &binary_of(&self::context(), &text, "").unwrap()).unwrap()
    });
    assert!(one == four && one.matches("spirv.IAdd").count() == 4000);
}

#[test]
fn registered_ops_are_written_read_and_counted() {
    let like_not = |name, opcode, needs: &'static Availability| -> &'static OpDef {
        let data: [&'static (dyn std::any::Any + Sync); 2] = [Box::leak(Box::new(Instruction { opcode })), needs];
        let (not, data) = (spirv::NotOp::def(), Box::leak(Box::new(data)));
        let (operands, results, arguments) = (not.operands, not.results, &[Slot::Operand(0)]);
        Box::leak(Box::new(OpDef { name, dialect: not.dialect, operands, results, arguments, data, ..OpDef::BLANK }))
    };
    let needs = &Availability { minor_version: 2, capabilities: &["60000"], extensions: &["SPV_TEST_twirl"] };
    let mut context = context();
    context.register_op(like_not("spirv.TEST.Twirl", Opcode::vendor(60_001), needs));
    context.register_op(like_not("spirv.TEST.Swirl", Opcode::extended("TEST.std", 7), needs));
    let text = r#"spirv.module Logical GLSL450 attributes {spirv.target_env =
            #spirv.target_env<#spirv.vce<v1.5, [Shader, 60000], [SPV_TEST_twirl]>, #spirv.resource_limits<>>} {
        spirv.func @f(%x: i32) -> i32 "None" {
          %0 = "spirv.TEST.Twirl"(%x) : (i32) -> i32
          %1 = "spirv.TEST.Swirl"(%0) : (i32) -> i32
          spirv.ReturnValue %1 : i32
        }}"#;
    let binary = binary_of(&context, text, "spirv-update-vce").unwrap();
    let read = text_of(&context, &binary).unwrap();
    for part in
        ["<v1.2, [60000, Shader, Matrix], [SPV_TEST_twirl]>", "\"spirv.TEST.Twirl\"(%arg0)", "\"spirv.TEST.Swirl\"(%0)"]
    {
        assert!(read.contains(part), "{part} is not in {read}");
    }
    assert!(text_of(&self::context(), &binary).unwrap().contains("spirv.mlir.instruction 60001(%arg0) : (i32) -> i32"));
}

#[test]
#[ignore = "needs spirv-val and spirv-opt"]
fn the_validator_accepts_what_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shader.spv");
    let tool = |name: &str, binary: &[u8], arguments: &[&str]| {
        std::fs::write(&path, binary).unwrap();
        let output = Command::new(name).arg(&path).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let context = context();
    for binary in [CONTROL.to_vec(), tool("spirv-opt", CONTROL, &["-O", "-o", "-"])] {
        for passes in ["", "spirv-specialize{values=0=4},inline,canonicalize,cse"] {
            let written = binary_of(&context, &text_of(&context, &binary).unwrap(), passes).unwrap();
            tool("spirv-val", &written, &["--target-env", "vulkan1.2"]);
        }
    }
}
