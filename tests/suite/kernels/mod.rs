//! Compiles `gpu` kernels and runs them.

mod behaviour;
mod corners;
mod floats;
mod generator;
mod meant;
mod outlined;
mod peers;
mod random;

use opwright::pipeline::{CompileOptions, compile, context};
use opwright::run::{Buffer, Device, Dispatch, Kernel, Options, Slot};
use opwright::target::spirv::{Environment, serialize_valid};
use opwright::text::{ParseOptions, parse};

/// The rendered error, if there is one.
fn try_compile(text: &str, options: &CompileOptions) -> Result<Vec<u8>, String> {
    let context = context();
    let lowered = parse(&context, "kernel.mlir", text, ParseOptions::default())
        .and_then(|module| compile(&context, module, options));
    lowered
        .and_then(|module| serialize_valid(&context, &module, Environment::Portable))
        .map_err(|error| context.render(&error))
}

fn binary(text: &str) -> Vec<u8> {
    try_compile(text, &CompileOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// A kernel `@main` of one workgroup size, for a Vulkan target with these further capabilities.
fn kernel(capabilities: &str, size: u32, parameters: &str, body: &str, functions: &str) -> String {
    format!(
        "gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader{capabilities}], [SPV_KHR_8bit_storage]>, #spirv.resource_limits<>>] {{
         gpu.func @main({parameters}) kernel attributes {{known_block_size = array<i32: {size}, 1, 1>}} {{
         %i = gpu.global_id x\n{body}\ngpu.return }}\n{functions} }}"
    )
}

fn dispatch(groups: [u32; 3], buffers: impl IntoIterator<Item = Buffer>) -> Dispatch {
    let mut dispatch = Dispatch::new(groups);
    dispatch.buffers.extend(buffers.into_iter().zip(0..).map(|(buffer, binding)| (Slot::new(0, binding), buffer)));
    dispatch
}

/// The buffer at the binding `output`, after the dispatch.
fn run<T: bytemuck::Pod>(binary: &[u8], device: Device, mut dispatch: Dispatch, output: u32) -> Vec<T> {
    Kernel::new(binary, &Options::new()).unwrap().load(device).unwrap().run(&mut dispatch).unwrap();
    dispatch.buffers[&Slot::new(0, output)].as_slice().to_vec()
}
