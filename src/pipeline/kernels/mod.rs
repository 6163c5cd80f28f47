//! From `gpu` kernels to one finished `spirv.module`, with no pass list to choose.

mod coherence;
mod entry;
mod modes;
mod narrow;
mod push;
mod source;
mod target_name;
mod vectors;

pub use target_name::TargetName;

use crate::conversion::to_kernels::{self, Caller};
use crate::conversion::to_spirv::{SpirvOptions, lower_module};
use crate::dialect::gpu;
use crate::dialect::spirv::{self, Capability, TARGET_ENV, TargetEnv};
use crate::ir::{Body, Context, Diagnostic, Location, Module, Name, Op, OpClass, OpState, Point, Scope, Verdict};
use crate::pass::Pipeline;
use crate::rewrite::Anchor;
use source::Source;

/// The options of [`compile`].
#[derive(Clone, Default, PartialEq, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The target of kernels that state no `spirv.target_env`.
    pub target: TargetName,
    /// The workgroup size of kernels that state none, and whose launches give none.
    pub workgroup_size: Option<[u32; 3]>,
    /// Passes the scalar arguments of each kernel in one block of push constants, and not each in a buffer.
    pub push_constants: bool,
    /// Makes `index` an `i64`. For OpenCL that also makes addresses 64 bits wide.
    pub use_64bit_index: bool,
    /// The only `gpu.module` to compile.
    pub module: Option<String>,
    /// Lets the device fuse and reorder floating-point ops, and assume that there is no NaN, infinity or signed zero.
    pub fast_math: bool,
}

impl CompileOptions {
    fn env_of(&self, source: &Source, context: &Context) -> Result<TargetEnv, Diagnostic> {
        source.env.clone().map_or_else(|| self.target.env(context), Ok)
    }
}

/// One source with the entry points of all.
fn merge(sources: Vec<Source>, options: &CompileOptions, context: &Context) -> Result<Source, Diagnostic> {
    let mut sources = sources.into_iter();
    let mut first = sources.next().ok_or("there is no gpu.module")?;
    let env = options.env_of(&first, context)?;
    let mut count = entry::mark_all(&mut first, &env, options.workgroup_size)?;
    for mut source in sources {
        if options.env_of(&source, context)?.attr() != env.attr() {
            let error = Diagnostic::new(
                source.location,
                "this module has another target environment; choose one with --module",
            );
            return Err(error.with_note(first.location, "the first module is here"));
        }
        count += entry::mark_all(&mut source, &env, options.workgroup_size)?;
        source.merge_into(&mut first.body);
    }
    if count == 0 {
        return Err(Diagnostic::new(first.location, "there is no kernel to compile; mark a gpu.func with 'kernel'"));
    }
    Ok(first)
}

/// The finished `spirv.module` of a source whose entry points are marked.
fn lower(mut first: Source, options: &CompileOptions, context: &Context) -> Result<Module, Diagnostic> {
    let env = options.env_of(&first, context)?;
    let spirv_options = SpirvOptions {
        use_64bit_index: options.use_64bit_index,
        standalone: true,
        fast_math: options.fast_math,
        wide_addresses: env.has(Capability::Kernel)
            && env.has(Capability::Int64)
            && options.target != TargetName::OpenCl32,
        ..SpirvOptions::default()
    };
    let mut shared = rustc_hash::FxHashMap::default();
    for kernel in first.body.ops_of::<gpu::FuncOp>().collect::<Vec<_>>() {
        if kernel.is_kernel(&first.body) && env.has(Capability::Shader) {
            let name = kernel.op().symbol_name(&first.body).expect("a function is a symbol");
            vectors::as_buffers(kernel, &mut first.body);
            shared.insert(name, narrow::carry(kernel, &env, options.push_constants, &mut first.body)?);
        }
    }
    let strict = if options.fast_math { Default::default() } else { modes::strict_kernels(&first.body) };
    let mut outer = Module::build(first.location, |b| {
        let (mut inner, block) = Body::with_block();
        let stub =
            gpu::ModuleOp::build(first.name, &mut crate::ir::Builder::new(&mut inner, Point::End(block), b.location));
        inner.set_attr(stub.op(), TARGET_ENV, env.attr().attr());
        b.insert(crate::builtin::ModuleOp::state().nested(inner))
    });
    let body = std::sync::Mutex::new(first.body);
    Anchor::on_root(&mut outer, context, |anchor| {
        let stub = anchor.body.ops_of::<gpu::ModuleOp>().next().ok_or("has lost its gpu.module")?;
        let body = std::mem::take(&mut *body.lock().unwrap_or_else(std::sync::PoisonError::into_inner));
        lower_module(stub, body, env.clone(), spirv_options, anchor).map(drop)
    })?;
    let inner = outer.body_mut().ok_or("the module has lost its body")?;
    let lowered = inner.ops_of::<spirv::ModuleOp>().next().ok_or("nothing was lowered")?.op();
    let mut module = detached(lowered, inner);
    if options.push_constants {
        crate::ensure!(env.has(Capability::Shader), "only Vulkan has push constants");
        module.body_mut().into_iter().for_each(|body| push::scalars_as_push_constants(&shared, body));
    }
    module.verify(context)?;
    run_pass("spirv-lower-abi-attrs", &mut module, context)?;
    module.body_mut().into_iter().for_each(push::unbind);
    module.body_mut().into_iter().for_each(|body| modes::add(body, &strict, &env));
    if env.has(Capability::Shader) {
        coherence::order_memory(&mut module, &env);
    }
    run_pass("spirv-update-vce", &mut module, context)?;
    Ok(module)
}

fn run_pass(name: &str, module: &mut Module, context: &Context) -> Verdict {
    let mut pipeline = Pipeline::default();
    pipeline.add(crate::pipeline::registry().pass(name)?, "")?;
    pipeline.run(module, context)
}

/// `op` as the root of a module of its own.
fn detached(op: Op, body: &mut Body) -> Module {
    let mut state = OpState::of(op, body);
    state.nested = body.take_nested(op);
    Module::build(op.location(body), |b| b.insert(&mut state))
}

/// Verifies `module`, and makes kernels of its `linalg` ops, parallel loops and `gpu.launch`es. What is left is host code
/// that `run::interpreter` can run. `docs/kernels-from-loops.md` says how.
pub fn lower_program(context: &Context, module: &mut Module) -> Verdict {
    module.verify(context)?;
    to_kernels::lower(module, Caller::Program).map(drop)
}

/// Verifies `module`, and lowers every kernel of it into one `spirv.module`, ready to be serialized. Those that
/// [`lower_program`] would make are among them. Host code is left out.
///
/// A module of which no kernel comes is returned as it is, for the `spirv.module` that it may hold.
pub fn compile(context: &Context, mut module: Module, options: &CompileOptions) -> Result<Module, Diagnostic> {
    module.verify(context)?;
    to_kernels::lower(&mut module, Caller::Outside)?;
    compile_verified(context, module, options)
}

/// Like [`compile`], for a module that has been verified, and whose kernels have been made.
pub(crate) fn compile_verified(
    context: &Context,
    module: Module,
    options: &CompileOptions,
) -> Result<Module, Diagnostic> {
    let (mut names, start) = (Vec::new(), module.root.location(&module.holder));
    let sources = source::collect(&Scope::of(&module, context), &mut |name| {
        names.push(name.as_str());
        options.module.as_ref().is_none_or(|wanted| name.as_str() == wanted)
    });
    if sources.is_empty() {
        let Some(wanted) = &options.module else { return Ok(module) };
        let help = crate::ir::did_you_mean(wanted, names);
        return Err(Diagnostic::new(start, format!("there is no gpu.module '@{wanted}'{help}")));
    }
    drop(module);
    merge(sources, options, context).and_then(|all| lower(all, options, context)).map_err(|error| placed(error, start))
}

/// Like [`compile`], for the one kernel that a launch names and the workgroup size that it gives. The entry point has
/// the kernel's name.
#[allow(dead_code)]
pub(crate) fn compile_launched(
    context: &Context,
    module: &Module,
    gpu_module: Name,
    kernel: Name,
    workgroup: [u32; 3],
    options: &CompileOptions,
) -> Result<Module, Diagnostic> {
    let compile = || {
        let sources = source::collect(&Scope::of(module, context), &mut |name| name == gpu_module);
        let found = sources.into_iter().find_map(|source| {
            let function = gpu::FuncOp::cast(source.body.symbol(kernel)?, &source.body)?;
            function.is_kernel(&source.body).then_some((function, source))
        });
        let (function, mut source) = found.ok_or_else(|| format!("there is no kernel '@{gpu_module}::@{kernel}'"))?;
        let size = workgroup.map(i64::from);
        if let Some(stated) = entry::stated_size(function, &source.body).filter(|&stated| stated != size) {
            let (stated, size) = (entry::spelled(stated, ","), entry::spelled(&size, ","));
            let text = format!("has the workgroup size {stated}, but is launched with {size}");
            return Err(function.op().error(text, &source.body));
        }
        source.keep_only(function.op());
        entry::mark(function.op(), Some(&size), &options.env_of(&source, context)?, &mut source.body)?;
        lower(source, options, context)
    };
    compile().map_err(|error| placed(error, module.root.location(&module.holder)))
}

fn placed(error: Diagnostic, start: Location) -> Diagnostic {
    if error.location() == Location::UNKNOWN { Diagnostic::new(start, error.message()) } else { error }
}
