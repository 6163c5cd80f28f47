//! `--grid-declare`: states the ABI of each compute entry point, which is that of the module's interface.

use super::GridDeclareOptions;
use super::invocation::Batching;
use super::ops::{EntryOp, ProgramOp};
use crate::dialect::llvm::TARGET_ATTRIBUTES;
use crate::dialect::spirv::{
    EntryPointOp, ExecutionMode, ExecutionModeOp, ExecutionModel, ModuleOp, SpecConstantOp, TARGET_ENV, TargetEnv,
};
use crate::ir::{Body, Builder, Diagnostic, Name, OpClass, OpState, Verdict};
use crate::rewrite::Anchor;
use crate::target::abi;
use crate::target::spirv::interface::{EntryPoint, Interface};
use crate::target::spirv::serialize_op;

pub(super) fn run(options: &GridDeclareOptions, anchor: &mut Anchor<'_>) -> Verdict {
    for shader in anchor.body.ops_of::<ModuleOp>().collect::<Vec<_>>() {
        let (op, body) = (shader.op(), &mut *anchor.body);
        let mut interface = Interface::reflect(&serialize_op(shader, body)?)
            .map_err(|error| op.error(format!("has no interface: {}", error.without_offset()), body))?;
        interface.entry_points.retain(|entry| entry.model == "GLCompute");
        let mut state = program(shader, &interface.entry_points, options.subgroup_size, &options.prefix, body)?;
        Builder::before(op, body).insert(&mut state);
        let target: Vec<_> =
            TARGET_ATTRIBUTES.into_iter().filter_map(|name| Some((name, op.attr(name, body)?))).collect();
        body.erase(op);
        target.into_iter().for_each(|(name, attr)| anchor.set_attr(name, attr));
    }
    Ok(())
}

/// The `grid.program` that runs `entries` of `shader`, which gives up its body.
pub(crate) fn program(
    shader: ModuleOp,
    entries: &[EntryPoint],
    subgroup_size: u32,
    prefix: &str,
    outer: &mut Body,
) -> Result<OpState, Diagnostic> {
    let mut body = *outer.take_nested(shader.op()).expect("a module is isolated from above");
    if let Some(constant) = body.ops_of::<SpecConstantOp>().next() {
        return Err(constant.op().error("has no value yet; run --spirv-specialize first", &body));
    }
    for entry in entries {
        let is_wanted = |op: &EntryPointOp| {
            op.execution_model(&body) == ExecutionModel::GLCompute && op.exported_name(&body) == entry.name
        };
        let exported = body.ops_of::<EntryPointOp>().find(is_wanted);
        let exported =
            exported.ok_or_else(|| shader.op().error(format!("has no entry point named {:?}", entry.name), outer))?;
        declare(exported, entry, subgroup_size, prefix, &mut body)
            .map_err(|error| error.or_at(exported.op(), &body))?;
    }
    let mut state = ProgramOp::state();
    // Some ops are verified against the version of the module around them.
    state.attr(TARGET_ENV, shader.vce_triple(outer).map(|triple| TargetEnv::from_triple(triple).attr().attr()));
    state.nested(body);
    Ok(state)
}

fn declare(exported: EntryPointOp, entry: &EntryPoint, subgroup_size: u32, prefix: &str, body: &mut Body) -> Verdict {
    let function = exported.r#fn(body);
    check_modes(function, body)?;
    let workgroup = entry.workgroup_size.ok_or("has no workgroup size")?.map(i64::from);
    Batching::new(&workgroup, subgroup_size)?;
    let pushed = entry.push_constant_size.try_into().map_err(|_| "has 4 GiB of push constants or more")?;
    let bindings: Vec<_> = entry.bindings.iter().flat_map(|each| [each.set, each.binding].map(i64::from)).collect();
    let symbol = Name::new(&abi::symbol(prefix, &entry.name));
    EntryOp::build(
        symbol,
        function,
        &bindings,
        &workgroup,
        subgroup_size,
        pushed,
        &mut Builder::before(exported.op(), body),
    );
    Ok(())
}

/// The CPU rounds to nearest and keeps subnormals.
fn check_modes(function: Name, module: &Body) -> Verdict {
    for op in module.ops_of::<ExecutionModeOp>().filter(|op| op.r#fn(module) == function) {
        let mode = op.execution_mode(module);
        if mode == ExecutionMode::RoundingModeRTZ || mode == ExecutionMode::DenormFlushToZero {
            return Err(op.op().error(format!("asks for {mode:?}, which the CPU does not have"), module));
        }
    }
    Ok(())
}
