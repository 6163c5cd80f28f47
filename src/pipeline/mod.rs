//! Everything that is built in, put together.

#[cfg(all(feature = "spirv", feature = "llvm"))]
mod cpu;
#[cfg(all(feature = "gpu", feature = "spirv"))]
mod kernels;

#[cfg(all(feature = "spirv", feature = "llvm"))]
pub(crate) use cpu::Choices;
#[cfg(all(feature = "spirv", feature = "llvm"))]
pub use cpu::{CpuOptions, carry_target, compile_for_cpu, cpu_header, lower_for_cpu};
#[cfg(all(feature = "gpu", feature = "spirv"))]
#[allow(unused_imports)]
pub(crate) use kernels::compile_launched;
#[cfg(feature = "cli")]
pub(crate) use kernels::compile_verified;
#[cfg(all(feature = "gpu", feature = "spirv"))]
pub use kernels::{CompileOptions, TargetName, compile, lower_program};

use crate::ir::Context;
use crate::pass::Registry;
use crate::{conversion, dialect};

/// A context that knows every built-in dialect.
pub fn context() -> Context {
    let mut context = Context::default();
    context.register(&crate::builtin::DIALECT);
    #[cfg(feature = "gpu")]
    context
        .register(&dialect::affine::DIALECT)
        .register(&dialect::arith::DIALECT)
        .register(&dialect::cf::DIALECT)
        .register(&dialect::func::DIALECT)
        .register(&dialect::gpu::DIALECT)
        .register(&dialect::index::DIALECT)
        .register(&dialect::linalg::DIALECT)
        .register(&dialect::math::DIALECT)
        .register(&dialect::memref::DIALECT)
        .register(&dialect::scf::DIALECT)
        .register(&dialect::ub::DIALECT)
        .register(&dialect::vector::DIALECT);
    #[cfg(feature = "spirv")]
    context.register(&dialect::spirv::DIALECT);
    #[cfg(feature = "llvm")]
    context.register(&dialect::llvm::DIALECT).register(&dialect::llvm::dlti::DIALECT);
    #[cfg(all(feature = "spirv", feature = "llvm"))]
    context.register(&conversion::grid::ops::DIALECT);
    context
}

/// A registry of every built-in pass and pattern set.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    registry.add_passes(crate::transform::PASSES);
    #[cfg(feature = "gpu")]
    registry.add_passes(crate::analysis::PASSES);
    #[cfg(all(feature = "gpu", feature = "spirv"))]
    registry.add_passes(conversion::to_spirv::PASSES).add_pattern_sets(conversion::to_spirv::PATTERN_SETS);
    #[cfg(all(feature = "gpu", feature = "spirv"))]
    registry.add_passes(conversion::to_kernels::PASSES).add_pattern_sets(conversion::to_kernels::PATTERN_SETS);
    #[cfg(feature = "spirv")]
    registry.add_passes(dialect::spirv::PASSES).add_pattern_sets(dialect::spirv::PATTERN_SETS);
    #[cfg(all(feature = "spirv", feature = "llvm"))]
    registry.add_passes(conversion::spirv_to_llvm::PASSES).add_pattern_sets(conversion::spirv_to_llvm::PATTERN_SETS);
    #[cfg(all(feature = "spirv", feature = "llvm"))]
    registry.add_passes(conversion::grid::PASSES);
    registry
}
