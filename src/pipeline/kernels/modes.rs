//! What an entry point asks of the device besides its code: IEEE's special values, and a subgroup size.

use crate::conversion::to_spirv::has_flags;
use crate::dialect::arith::FastMathFlags as Flags;
use crate::dialect::spirv::*;
use crate::dialect::{gpu, memref, vector};
use crate::ir::{Attr, Body, Builder, Name, Op, OpClass, Point, Type};
use crate::target::spirv::subgroup;
use rustc_hash::FxHashSet;

/// Whether `op` computes with floats, and has not given up NaNs, infinities, signed zeros and unfused arithmetic.
fn is_strict(op: Op, body: &Body) -> bool {
    let def = op.def(body);
    let flagless =
        [vector::FMAOp::def(), gpu::AllReduceOp::def(), gpu::SubgroupReduceOp::def(), memref::AtomicRMWOp::def()];
    op.operands(body).first().is_some_and(|value| value.ty(body).element().is_float())
        && (flagless.contains(&def) || def.attr_index("fastmath").is_some())
        && !has_flags(op, Flags::Nnan | Flags::Ninf | Flags::Nsz, body)
}

/// The kernels of a source that keep to IEEE. What a function needs, every kernel is taken to need.
pub(super) fn strict_kernels(source: &Body) -> FxHashSet<Name> {
    let is_strict =
        |function: &Op| function.nested(source).is_some_and(|body| body.unordered_ops().any(|op| is_strict(op, body)));
    let (kernels, others): (Vec<_>, Vec<_>) =
        source.isolated_ops().into_iter().partition(|op| op.attr(ENTRY_POINT_ABI, source).is_some());
    let all = others.iter().any(is_strict);
    kernels
        .into_iter()
        .filter(|kernel| all || is_strict(kernel))
        .filter_map(|kernel| kernel.symbol_name(source))
        .collect()
}

/// Whether `function` has values of 16, 32 and 64 bits.
fn float_widths(function: Op, module: &Body) -> [bool; 3] {
    let mut found = [false; 3];
    let Some(body) = function.nested(module) else { return found };
    for result in body.unordered_ops().flat_map(|op| op.results(body)) {
        let position = [Type::F16, Type::F32, Type::F64].iter().position(|&ty| ty == result.ty(body).element());
        position.into_iter().for_each(|position| found[position] = true);
    }
    found
}

/// Adds the modes to a module whose entry points are declared.
pub(super) fn add(module: &mut Body, strict: &FxHashSet<Name>, env: &TargetEnv) {
    let Some(block) = module.entry() else { return };
    let entries: Vec<_> =
        module.ops_of::<EntryPointOp>().filter_map(|entry| module.symbol(entry.r#fn(module))).collect();
    let is_entry: FxHashSet<_> = entries.iter().collect();
    let called = module.isolated_ops().into_iter().filter(|function| !is_entry.contains(function));
    let called: Vec<_> = called.map(|function| float_widths(function, module)).collect();
    let called: [bool; 3] = std::array::from_fn(|index| called.iter().any(|widths| widths[index]));
    let preserving = module
        .ops_of::<ExecutionModeOp>()
        .filter(|mode| mode.execution_mode(module) == ExecutionMode::SignedZeroInfNanPreserve);
    let stated: FxHashSet<_> = preserving.map(|mode| (mode.r#fn(module), mode.values(module))).collect();
    for function in entries {
        let Some(name) = function.symbol_name(module) else { continue };
        let (abi, location) =
            (function.attr(ENTRY_POINT_ABI, module).and_then(EntryPointABIAttr::cast), function.location(module));
        let own = if strict.contains(&name) { float_widths(function, module) } else { [false; 3] };
        let b = &mut Builder::new(module, Point::End(block), location);
        if let Some(size) = abi.and_then(EntryPointABIAttr::subgroup_size) {
            SpecConstantOp::build(Name::new(&subgroup::constant_name(name.as_str())), Attr::i32(size), b);
        }
        if !strict.contains(&name) {
            continue;
        }
        if env.has(Capability::Kernel) {
            ExecutionModeOp::build(name, ExecutionMode::ContractionOff, &[], b);
        } else if env.has(Capability::SignedZeroInfNanPreserve) {
            let widths = (0..3).filter(|&index| own[index] || called[index]).map(|index| vec![16 << index]);
            for width in widths.filter(|width| !stated.contains(&(name, width.clone()))) {
                ExecutionModeOp::build(name, ExecutionMode::SignedZeroInfNanPreserve, &width, b);
            }
        }
    }
}
