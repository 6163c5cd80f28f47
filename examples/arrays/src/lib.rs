//! A small array language, from its source text to a kernel that runs. `docs/tutorial.md` walks through it.

mod lower;
mod parse;

pub use parse::parse;

use opwright::ir::{Attr, Builder, Context, Diagnostic, Module, Type, Value};
use opwright::meaning::Composites;
use opwright::pass::Pipeline;
use opwright::pipeline;
use opwright::run::{Buffer, Device, Dispatch, Kernel, Options, Slot};

include!(concat!(env!("OUT_DIR"), "/arr.rs"));

/// The number of invocations in a workgroup.
const WORKGROUP: u32 = 64;

/// How a meaning takes an array apart: its length, the type of an element, and an element of a splat.
static COMPOSITES: Composites = Composites::new(
    |ty| Some(ArrayType::cast(ty)?.length() as usize),
    |_, _| Some(Type::I32),
    |splat, _, _| Some(splat),
);

/// The op for a constant that a fold has computed, if all its elements are equal.
fn materialize(constant: Attr, ty: Type, builder: &mut Builder<'_>) -> Option<Value> {
    let elements = constant.as_array().unwrap_or(std::slice::from_ref(&constant));
    let value = elements[0].as_int().filter(|_| elements.iter().all(|&element| element == elements[0]))?;
    Some(SplatOp::build(ty, value as i32, builder).result(builder))
}

/// A context that knows `arr` besides all that is built in.
pub fn context() -> Context {
    let mut context = pipeline::context();
    EXTENSION.register(&mut context);
    context
}

/// Runs passes, which may be those of `arr`.
pub fn transform(passes: &str, module: &mut Module, context: &Context) -> Result<(), Diagnostic> {
    let mut registry = pipeline::registry();
    EXTENSION.add_to(&mut registry);
    Pipeline::parse(&format!("builtin.module({passes})"), &registry)?.run(module, context)
}

/// The `spirv.module` of a source text.
pub fn compile(context: &Context, name: &str, source: &str) -> Result<Module, Diagnostic> {
    let mut module = parse(context, name, source)?;
    transform("canonicalize, cse, convert-arr-to-gpu", &mut module, context)?;
    pipeline::compile(context, module, &Default::default())
}

/// Runs the kernel of a source text on `inputs`, which have its length, and returns its result.
pub fn run(
    name: &str,
    source: &str,
    inputs: &[Vec<i32>],
    device: Device,
) -> Result<Vec<i32>, Box<dyn std::error::Error>> {
    let context = context();
    let shader = compile(&context, name, source).map_err(|error| context.render(&error))?;
    let kernel = Kernel::from_module(&context, shader, &Options::new())?;

    let length = inputs.first().map_or(0, Vec::len);
    let mut dispatch = Dispatch::new([(length as u32).div_ceil(WORKGROUP), 1, 1]);
    let buffers = inputs.iter().map(|input| Buffer::from_slice(input)).chain([Buffer::zeroed(4 * length)]);
    dispatch.buffers.extend((0..).map(|binding| Slot::new(0, binding)).zip(buffers));
    kernel.load(device)?.run(&mut dispatch)?;
    Ok(dispatch.buffers[&Slot::new(0, inputs.len() as u32)].as_slice().to_vec())
}
