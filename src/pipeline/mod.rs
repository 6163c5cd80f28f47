//! Everything that is built in, put together.

mod cpu;

pub use cpu::{CpuOptions, carry_target, compile_for_cpu, cpu_header};

mod kernels;
mod push;
mod target_name;

pub use kernels::{CompileOptions, compile};
pub use target_name::TargetName;

use crate::ir::Context;
use crate::pass::Registry;

/// A context that knows every built-in dialect.
pub fn context() -> Context {
    let mut context = Context::default();
    context.register(&crate::builtin::DIALECT);
    // The dialects that kernels are written in.
    context.register(&crate::dialect::arith::DIALECT);
    context.register(&crate::dialect::cf::DIALECT);
    context.register(&crate::dialect::func::DIALECT);
    context.register(&crate::dialect::gpu::DIALECT);
    context.register(&crate::dialect::index::DIALECT);
    context.register(&crate::dialect::linalg::DIALECT);
    context.register(&crate::dialect::math::DIALECT);
    context.register(&crate::dialect::memref::DIALECT);
    context.register(&crate::dialect::scf::DIALECT);
    context.register(&crate::dialect::ub::DIALECT);
    context.register(&crate::dialect::vector::DIALECT);

    // The SPIR-V dialect.
    context.register(&crate::dialect::spirv::DIALECT);

    // The LLVM dialect.
    context.register(&crate::dialect::llvm::DIALECT).register(&crate::dialect::llvm::dlti::DIALECT);

    context
}

/// A registry of every built-in pass and pattern set.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    registry.add_passes(crate::transform::PASSES);
    registry.add_passes(crate::dialect::arith::PASSES);
    // To SPIR-V.
    registry
        .add_passes(crate::conversion::to_spirv::PASSES)
        .add_pattern_sets(crate::conversion::to_spirv::PATTERN_SETS);

    // Within SPIR-V.
    registry.add_passes(crate::dialect::spirv::PASSES).add_pattern_sets(crate::dialect::spirv::PATTERN_SETS);

    // To LLVM.
    registry.add_passes(crate::conversion::spirv_to_llvm::PASSES);
    registry.add_pattern_sets(crate::conversion::spirv_to_llvm::PATTERN_SETS);

    registry
}
