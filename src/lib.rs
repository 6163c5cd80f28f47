//! MLIR's GPU path in pure Rust: `gpu` kernels to SPIR-V, SPIR-V binaries both ways, and SPIR-V to LLVM IR.
//!
//! - To compile: [`pipeline::context`], [`text::parse`], [`pipeline::compile`] and [`target::spirv::serialize`].
//! - To run a binary on the CPU or on Vulkan, or to check it: [`run`].
//! - To run a function: [`interpret`], and `run::interpreter` for one that launches kernels.
//! - To transform: [`ir`], the handles in [`dialect`], the drivers in [`rewrite`], and [`pass::Pipeline`].
//! - To prove or test rules: [`check`].
//! - To add ops, dialects and rules: `tablegen!`, `include_tablegen!` and `#[derive(SpirvOp)]`; at run time,
//!   [`defs`].
//!
//! The manual is the `docs` folder of the package.
//!
//! What this documentation shows keeps working in later releases. Hidden items serve generated code alone, and only
//! generated code may construct a descriptor such as [`ir::OpDef`]: both change together with the generator.

#![warn(missing_docs)]
#![cfg_attr(
    not(all(feature = "cli", feature = "cpu", feature = "vulkan")),
    allow(unused, reason = "what serves only a feature that is off is left to the linker")
)]

extern crate self as opwright;

#[cfg(feature = "gpu")]
pub mod analysis;
pub mod builtin;
#[cfg(feature = "check")]
pub mod check;
#[cfg(feature = "cli")]
pub mod cli;
pub mod conversion;
#[cfg(feature = "defs")]
pub mod defs;
pub mod dialect;
mod handles;
pub mod interpret;
pub mod ir;
pub mod meaning;
#[cfg(feature = "cli")]
mod output;
pub mod pass;
pub mod pipeline;
pub mod rewrite;
#[cfg(feature = "spirv")]
pub mod run;
pub mod target;
pub mod text;
pub mod transform;

use handles::generated;
#[cfg(feature = "macros")]
pub use opwright_macros::{SpirvOp, include_tablegen, tablegen};

/// Runs the examples of the manual.
#[cfg(all(doctest, feature = "cli", feature = "macros"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/adding-an-op.md")]
#[doc = include_str!("../docs/building-a-compiler.md")]
#[doc = include_str!("../docs/checking-kernels.md")]
#[doc = include_str!("../docs/your-own-dialect.md")]
struct Manual;
