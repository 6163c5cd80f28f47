//! From `gpu` kernels to one finished `spirv.module`, with no pass list to choose.

mod push;
mod target_name;

pub use target_name::TargetName;

use crate::conversion::to_spirv::{SpirvOptions, lower_module, target_of};
use crate::dialect::spirv::{self, Capability, ENTRY_POINT_ABI, EntryPointABIAttr, TARGET_ENV, TargetEnv};
use crate::dialect::{func, gpu};
use crate::ir::{Attr, Body, Context, Diagnostic, Location, Mapping, Module, Name, Op, OpClass, OpState, Point, Scope};
use crate::pass::Pipeline;
use crate::rewrite::Anchor;
use rustc_hash::FxHashMap;

/// The options of [`compile`].
#[derive(Clone, Default, PartialEq, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The target of kernels that state no `spirv.target_env`.
    pub target: TargetName,
    /// The workgroup size of kernels that state none.
    pub workgroup_size: Option<[u32; 3]>,
    /// Passes the scalar arguments of each kernel in one block of push constants, and not each in a buffer.
    pub push_constants: bool,
    /// Makes `index` an `i64`. For OpenCL that also makes addresses 64 bits wide.
    pub use_64bit_index: bool,
    /// The only `gpu.module` to compile.
    pub module: Option<String>,
}

struct Source {
    name: Name,
    location: Location,
    env: Option<TargetEnv>,
    body: Body,
}

fn collect(scope: &Scope<'_>, found: &mut Vec<Source>) {
    for op in scope.isolated_ops() {
        if let Some(module) = gpu::ModuleOp::cast(op, scope) {
            let (name, location) = (module.sym_name(scope), op.location(scope));
            found.push(Source {
                name,
                location,
                env: target_of(module, scope),
                body: module.body_region(scope).clone(),
            });
        } else if let Some(inner) = scope.enter(op).filter(|_| op.is::<crate::builtin::ModuleOp>(scope)) {
            collect(&inner, found);
        }
    }
}

/// Adds the functions of `source` to `all`. One whose name is taken gets its module's name in front.
fn merge(mut source: Source, all: &mut Body) {
    let mut renamed = FxHashMap::default();
    for op in source.body.top_ops().collect::<Vec<_>>() {
        let Some(old) = op.symbol_name(&source.body).filter(|&name| all.symbol(name).is_some()) else { continue };
        let mut candidates =
            std::iter::successors(Some(format!("{}_{old}", source.name)), |name| Some(format!("{name}_")));
        let is_free = |name: &String| [&*all, &source.body].iter().all(|body| body.symbol(Name::new(name)).is_none());
        let new = candidates.find(is_free).unwrap_or_default();
        source.body.set_attr(op, "sym_name", Attr::string(&new));
        renamed.insert(old, Name::new(&new));
    }
    let Some(end) = all.entry().map(Point::End) else { return };
    for op in source.body.top_ops() {
        let copy = Mapping::default().copy_op(op, &source.body, all, end);
        let Some(body) = copy.nested_mut(all) else { continue };
        for call in body.ops_of::<func::CallOp>().collect::<Vec<_>>() {
            call.set_callee(renamed.get(&call.callee(body)).copied().unwrap_or(call.callee(body)), body);
        }
    }
}

/// Gives each kernel its `spirv.entry_point_abi`, and returns how many there are.
fn mark_entry_points(body: &mut Body, env: &TargetEnv, default: Option<[u32; 3]>) -> Result<usize, Diagnostic> {
    let kernels: Vec<_> = body.ops_of::<gpu::FuncOp>().filter(|function| function.is_kernel(body)).collect();
    for kernel in &kernels {
        let stated = kernel.op().attr(ENTRY_POINT_ABI, body).and_then(EntryPointABIAttr::cast);
        let default = default.map(|sizes| sizes.map(i64::from));
        let size = stated.and_then(EntryPointABIAttr::workgroup_size).or(kernel.known_block_size(body));
        let size = size.or(default.as_ref().map(|sizes| &sizes[..]));
        if size.map_or(!env.has(Capability::Kernel), |size| size.len() != 3 || size.iter().any(|&each| each < 1)) {
            let advice = format!(
                "needs a workgroup size of three positive numbers; state it in '{ENTRY_POINT_ABI}', or pass --workgroup-size"
            );
            return Err(kernel.op().error(advice, body));
        }
        let abi = EntryPointABIAttr::get(
            size,
            stated.and_then(EntryPointABIAttr::subgroup_size),
            stated.and_then(EntryPointABIAttr::target_width),
        );
        body.set_attr(kernel.op(), ENTRY_POINT_ABI, abi.attr());
    }
    Ok(kernels.len())
}

fn lower(sources: Vec<Source>, options: &CompileOptions, context: &Context) -> Result<Module, Diagnostic> {
    let env_of = |source: &Source| source.env.clone().map_or_else(|| options.target.env(context), Ok);
    let mut sources = sources.into_iter();
    let mut first = sources.next().ok_or("there is no gpu.module")?;
    let env = env_of(&first)?;
    for source in sources {
        if env_of(&source)?.attr() != env.attr() {
            let error = Diagnostic::new(
                source.location,
                "this module has another target environment; choose one with --module",
            );
            return Err(error.with_note(first.location, "the first module is here"));
        }
        merge(source, &mut first.body);
    }
    if mark_entry_points(&mut first.body, &env, options.workgroup_size)? == 0 {
        return Err(Diagnostic::new(first.location, "there is no kernel to compile; mark a gpu.func with 'kernel'"));
    }
    let spirv_options = SpirvOptions { use_64bit_index: options.use_64bit_index, ..SpirvOptions::default() };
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
        module.body_mut().into_iter().for_each(push::scalars_as_push_constants);
    }
    Ok(module)
}

/// `op` as the root of a module of its own.
fn detached(op: Op, body: &mut Body) -> Module {
    let mut state = OpState::of(op, body);
    state.nested = body.take_nested(op);
    Module::build(op.location(body), |b| b.insert(&mut state))
}

/// Lowers every kernel of `module` into one `spirv.module`, ready to be serialized. Host code is left out.
///
/// A module with no `gpu.module` is returned as it is, for the `spirv.module` that it may hold.
pub fn compile(context: &Context, module: Module, options: &CompileOptions) -> Result<Module, Diagnostic> {
    let (mut sources, start) = (Vec::new(), module.root.location(&module.holder));
    collect(&Scope::of(&module, context), &mut sources);
    if let Some(wanted) = &options.module {
        let help = crate::ir::did_you_mean(wanted, sources.iter().map(|source| source.name.as_str()));
        sources.retain(|source| source.name.as_str() == wanted);
        sources.first().ok_or_else(|| Diagnostic::new(start, format!("there is no gpu.module '@{wanted}'{help}")))?;
    }
    if sources.is_empty() {
        return Ok(module);
    }
    drop(module);
    let at_start = |error: Diagnostic| {
        if error.location() == Location::UNKNOWN { Diagnostic::new(start, error.message()) } else { error }
    };
    let mut lowered = lower(sources, options, context).map_err(at_start)?;
    lowered.verify(context)?;
    let (mut pipeline, registry) = (Pipeline::default(), crate::pipeline::registry());
    ["spirv-lower-abi-attrs", "spirv-update-vce"]
        .into_iter()
        .try_for_each(|name| pipeline.add(registry.pass(name)?, ""))?;
    pipeline.run(&mut lowered, context)?;
    Ok(lowered)
}
