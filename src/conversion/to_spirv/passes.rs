//! The passes: each is some sets of rules, and what may not remain after them.

use super::*;
use crate::dialect::spirv::{Capability, TargetEnv};
use crate::dialect::{arith, gpu, index, linalg};
use crate::ir::{Traits, Verdict};
use crate::rewrite::{Anchor, GreedyOptions, PatternSet, Patterns, apply_greedily, convert};

fn target(options: SpirvOptions, anchor: &Anchor<'_>) -> SpirvConversion {
    SpirvConversion::new(TargetEnv::of(anchor.op, anchor.outer), options)
}

fn run(sets: &[&'static PatternSet], target: &SpirvConversion, anchor: &mut Anchor<'_>) -> Verdict {
    convert(anchor, target, &Patterns::new(anchor.context(), sets))
}

fn plainly(sets: &[&'static PatternSet], anchor: &mut Anchor<'_>) -> Verdict {
    run(sets, &target(SpirvOptions::default(), anchor), anchor)
}

fn emulating(emulate_narrow_scalars: bool, emulate_unsupported_floats: bool) -> SpirvOptions {
    SpirvOptions { emulate_narrow_scalars, emulate_unsupported_floats, ..SpirvOptions::default() }
}

pub(super) fn arith(options: &ConvertArithOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let options = emulating(options.emulate_lt_32_bit_scalar_types, options.emulate_unsupported_float_types);
    run(&[&ARITH_TO_SPIRV], &target(options, anchor).forbidding(&arith::DIALECT), anchor)
}

pub(super) fn cf(options: &ConvertCfOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let options = emulating(options.emulate_lt_32_bit_scalar_types, options.emulate_unsupported_float_types);
    run(&[&CF_TO_SPIRV], &target(options, anchor), anchor)
}

pub(super) fn func(options: &ConvertFuncOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let options = emulating(options.emulate_lt_32_bit_scalar_types, options.emulate_unsupported_float_types);
    run(&[&FUNC_TO_SPIRV], &target(options, anchor), anchor)
}

pub(super) fn index(options: &ConvertIndexOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let mut target =
        target(SpirvOptions { use_64bit_index: options.use_64bit_index, ..SpirvOptions::default() }, anchor);
    // An environment that names no kind of module says nothing about the instruction sets that it has.
    target.checked = target.env.has(Capability::Shader) || target.env.has(Capability::Kernel);
    run(&[&INDEX_TO_SPIRV], &target.forbidding(&index::DIALECT), anchor)
}

pub(super) fn math(anchor: &mut Anchor<'_>) -> Verdict {
    plainly(&[&MATH_TO_SPIRV], anchor)
}

pub(super) fn memref(options: &ConvertMemrefOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let options = SpirvOptions {
        use_64bit_index: options.use_64bit_index,
        bool_bits: options.bool_num_bits,
        ..SpirvOptions::default()
    };
    let target = target(options, anchor).helped_by(&arith::DIALECT);
    run(&[&MEM_REF_TO_SPIRV, &ARITH_TO_SPIRV], &target, anchor)
}

pub(super) fn ub(anchor: &mut Anchor<'_>) -> Verdict {
    plainly(&[&UB_TO_SPIRV], anchor)
}

pub(super) fn vector(anchor: &mut Anchor<'_>) -> Verdict {
    let target = target(SpirvOptions::default(), anchor).helped_by(&arith::DIALECT);
    run(&[&VECTOR_TO_SPIRV, &UB_TO_SPIRV, &ARITH_TO_SPIRV], &target, anchor)
}

pub(super) fn scf(anchor: &mut Anchor<'_>) -> Verdict {
    plainly(&[&SCF_TO_SPIRV, &ARITH_TO_SPIRV, &FUNC_TO_SPIRV, &INDEX_TO_SPIRV, &MEM_REF_TO_SPIRV], anchor)
}

pub(super) fn linalg(anchor: &mut Anchor<'_>) -> Verdict {
    let target = target(SpirvOptions::default(), anchor).forbidding(&linalg::DIALECT);
    // The kernels of a `gpu.module` keep their types for `--convert-gpu-to-spirv`, which lowers their reductions too.
    if anchor.body.top_ops().any(|op| op.is::<gpu::ModuleOp>(anchor.body))
        || anchor.op.is::<gpu::ModuleOp>(anchor.outer)
    {
        return kernel::expand_reductions(anchor);
    }
    storage::map(Client::of(&target.env).unwrap_or(Client::Vulkan), anchor)?;
    run(&kernel::ALL_SETS, &target, anchor)
}

pub(super) fn gpu(options: &ConvertGpuOptions, anchor: &mut Anchor<'_>) -> Verdict {
    kernel::lower_all(SpirvOptions { use_64bit_index: options.use_64bit_index, ..SpirvOptions::default() }, anchor)
}

pub(super) fn std(anchor: &mut Anchor<'_>) -> Verdict {
    let patterns = Patterns::new(anchor.context(), &[&STD_TO_SPIRV]);
    in_functions(&patterns, anchor)
}

fn in_functions(patterns: &Patterns, anchor: &mut Anchor<'_>) -> Verdict {
    match anchor.op.has(Traits::FUNCTION, anchor.outer) {
        true => apply_greedily(anchor, patterns, GreedyOptions::default()),
        false => anchor.for_each_nested(|inner| in_functions(patterns, inner)),
    }
}
