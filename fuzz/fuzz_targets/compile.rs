//! `opwright compile`: MLIR text or a SPIR-V binary, all the way to LLVM IR.
#![no_main]

use opwright::pipeline::{CompileOptions, CpuOptions, compile, compile_for_cpu};
use opwright::target::{llvm, spirv};
use opwright_fuzz::{accepted, context, parse};

fn run(bytes: &[u8]) -> Option<String> {
    let context = context();
    let binary = if bytes.starts_with(&0x0723_0203_u32.to_le_bytes()) {
        bytes.to_vec()
    } else {
        let lowered = compile(&context, parse(&context, bytes)?, &CompileOptions::default());
        accepted(&context, lowered.and_then(|module| spirv::serialize(&context, &module)))?
    };
    let lowered = compile_for_cpu(&context, "input", &binary, &CpuOptions::default());
    accepted(&context, lowered.and_then(|module| llvm::write(&context, &module)))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    run(bytes);
});
