//! Makes a `spirv.module` of a `gpu.module`: prepares its functions, and then converts all of them.

use super::storage::{self, Mapper};
use super::*;
use crate::dialect::spirv::{self, AddressingModel, Capability, MemoryModel, TARGET_ENV, TargetEnv};
use crate::dialect::{func, gpu, memref};
use crate::ir::{Attr, Body, Builder, Diagnostic, Name, OpClass, Point, Region, Scope, Type, Verdict};
use crate::rewrite::{Anchor, GreedyOptions, PatternSet, Patterns, RegionSimplify, apply_greedily, convert};

pub(crate) static ALL_SETS: [&PatternSet; 11] = [
    &GPU_TO_SPIRV,
    &ARITH_TO_SPIRV,
    &CF_TO_SPIRV,
    &FUNC_TO_SPIRV,
    &INDEX_TO_SPIRV,
    &LINALG_TO_SPIRV,
    &MATH_TO_SPIRV,
    &MEM_REF_TO_SPIRV,
    &SCF_TO_SPIRV,
    &UB_TO_SPIRV,
    &VECTOR_TO_SPIRV,
];

/// The environment that a `gpu.module` states itself.
fn own_target(module: gpu::ModuleOp, body: &Body) -> Option<Attr> {
    let listed = module
        .targets(body)
        .unwrap_or(&[])
        .iter()
        .copied()
        .find(|&target| spirv::TargetEnvAttr::cast(target).is_some());
    listed.or_else(|| module.op().attr(TARGET_ENV, body))
}

/// The environment that a `gpu.module` states or inherits.
pub(crate) fn target_of(module: gpu::ModuleOp, scope: &Scope<'_>) -> Option<TargetEnv> {
    own_target(module, scope).or_else(|| scope.inherited_attr(module.op(), TARGET_ENV)).and_then(TargetEnv::from_attr)
}

/// Builds the `spirv.module` for `module` just before it, with `body` as its own, and lowers all that is in it.
pub(crate) fn lower_module(
    module: gpu::ModuleOp,
    body: Body,
    env: TargetEnv,
    options: SpirvOptions,
    anchor: &mut Anchor<'_>,
) -> Result<spirv::ModuleOp, Diagnostic> {
    let (addressing, memory) = match () {
        () if env.has(Capability::Kernel) && (options.use_64bit_index || options.wide_addresses) => {
            (AddressingModel::Physical64, MemoryModel::OpenCL)
        }
        () if env.has(Capability::Kernel) => (AddressingModel::Physical32, MemoryModel::OpenCL),
        () if env.has(Capability::PhysicalStorageBufferAddresses) => {
            (AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450)
        }
        () if env.has(Capability::Shader) => (AddressingModel::Logical, MemoryModel::GLSL450),
        () => {
            return Err(module
                .op()
                .error("needs a target environment with the capability Shader or Kernel", anchor.body));
        }
    };
    let b = &mut Builder::before(module.op(), anchor.body);
    let name = Name::new(&format!("__spv__{}", module.sym_name(b)));
    let lowered = spirv::ModuleOp::build(addressing, memory, b).set_sym_name(Some(name), b);
    let own = own_target(module, b);
    b.set_attr(lowered.op(), TARGET_ENV, own);
    b.set_nested(lowered.op(), Box::new(body));
    anchor.for_each(&[lowered.op()], |inner| {
        let mut target = SpirvConversion::new(env.clone(), options);
        let client = Client::of(&env).unwrap_or(Client::Vulkan);
        prepare::run(&target, inner)?;
        storage::map(client, inner)?;
        if client == Client::OpenCl {
            declare_formats(inner.body);
        }
        target.whole = true;
        target.held_as_bits = held_as_bits(&env, client, inner.body);
        convert(inner, &target, &Patterns::new(inner.context(), &ALL_SETS))?;
        inner.for_each_nested(crate::transform::reconcile_casts)
    })?;
    Ok(lowered)
}

fn functions(module: &Body) -> impl Iterator<Item = &Body> {
    module.top_ops().filter_map(|function| function.nested(module))
}

fn held_as_bits(env: &TargetEnv, client: Client, module: &Body) -> Vec<Type> {
    let (mut types, mut mapper) = (Vec::new(), Mapper::new(client));
    for body in functions(module) {
        let updates = body.ops_of::<memref::AtomicRMWOp>().filter(|&op| atomic::needs_bits(op, env, body));
        types.extend(updates.filter_map(|op| mapper.ty(op.memref(body).ty(body)).ok()));
    }
    types
}

/// Gives each `gpu.printf` a global with its format. As in MLIR, every character is a specialization constant.
fn declare_formats(module: &mut Body) {
    let Some(block) = module.entry() else { return };
    let mut numbers = 0..;
    for function in module.isolated_ops() {
        let prints: Vec<_> = function
            .nested(module)
            .into_iter()
            .flat_map(|body| body.ops_of::<gpu::PrintfOp>().map(move |op| (op, op.format(body))))
            .collect();
        for (op, format) in prints {
            let name = numbers
                .by_ref()
                .map(|number| format!("printfMsg{number}"))
                .find(|name| module.symbol(Name::new(name)).is_none())
                .expect("the numbers never end");
            let (point, location) = (Point::start(block, module), function.location(module));
            let b = &mut Builder::new(module, point, location);
            let characters = format.bytes().chain([0]).enumerate().map(|(index, byte)| {
                let character = Name::new(&format!("{name}_sc{index}"));
                spirv::SpecConstantOp::build(character, Attr::int_wrapping(Type::I8, byte.into()), b);
                Attr::symbol_ref(character)
            });
            let characters: Vec<_> = characters.collect();
            let (array, text) =
                (spirv::ArrayType::get(Type::I8, characters.len() as u32, 0).ty(), Name::new(&format!("{name}_scc")));
            spirv::SpecConstantCompositeOp::build(array, text, &characters, b);
            let pointer = spirv::PointerType::to(array, spirv::StorageClass::UniformConstant).ty();
            let global = spirv::GlobalVariableOp::build(pointer, Name::new(&name), b).set_initializer(Some(text), b);
            b.set_attr(global.op(), "Constant", Attr::unit());
            function
                .nested_mut(module)
                .into_iter()
                .for_each(|body| body.set_attr(op.op(), super::gpu::FORMAT_SYMBOL, Attr::string(&name)));
        }
    }
}

/// Leaves of each kernel only a `func.func` with its signature, for launches to name.
fn leave_signatures(module: &mut Body) {
    for function in module.ops_of::<gpu::FuncOp>().collect::<Vec<_>>() {
        let (name, ty) = (function.op().symbol_name(module), function.function_type(module));
        if let Some(name) = name.filter(|_| function.is_kernel(module)) {
            let (mut body, location) = (Body::default(), function.op().location(module));
            let entry =
                body.append_block(Region::ROOT, ty.signature().expect("a verified function has a function type").0);
            func::ReturnOp::build(&[], &mut Builder::new(&mut body, Point::End(entry), location));
            let stub = func::FuncOp::build(name, ty, &mut Builder::before(function.op(), module)).op();
            module.set_nested(stub, Box::new(body));
            module.set_attr(stub, "gpu.kernel", Attr::unit());
        }
        module.erase(function.op());
    }
}

/// `--convert-gpu-to-spirv`. The `gpu.module` stays for its launches; for OpenCL, the new module goes inside it.
pub(super) fn lower_all(options: SpirvOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let mut others = anchor.body.isolated_ops();
    others.retain(|op| op.is::<crate::builtin::ModuleOp>(anchor.body));
    anchor.for_each(&others, |inner| lower_all(options, inner))?;
    for module in anchor.body.ops_of::<gpu::ModuleOp>().collect::<Vec<_>>() {
        let scope = anchor.scope();
        let env = target_of(module, &scope).unwrap_or_else(|| TargetEnv::of(module.op(), &scope));
        let (is_kernel, context) = (env.has(Capability::Kernel), anchor.context());
        let copy = module.op().nested_mut(anchor.body).map(|body| body.copy_in_parallel(context)).unwrap_or_default();
        let lowered = lower_module(module, copy, env, options, anchor)?.op();
        if is_kernel {
            let (mut state, location) = (crate::ir::OpState::of(lowered, anchor.body), lowered.location(anchor.body));
            state.nested = anchor.body.take_nested(lowered);
            anchor.body.erase(lowered);
            let Some((inner, entry)) =
                module.op().nested_mut(anchor.body).and_then(|inner| inner.entry().map(|entry| (inner, entry)))
            else {
                continue;
            };
            leave_signatures(inner);
            let point = Point::start(entry, inner);
            Builder::new(inner, point, location).insert(&mut state);
        }
    }
    Ok(())
}

/// Writes each `linalg.generic` reduction with the ops of a kernel, and converts nothing.
pub(super) fn expand_reductions(anchor: &mut Anchor<'_>) -> Verdict {
    let options = GreedyOptions { region_simplify: RegionSimplify::Disabled, ..GreedyOptions::default() };
    apply_greedily(anchor, &Patterns::new(anchor.context(), &[&LINALG_TO_SPIRV]), options)
}
