//! MLIR's GPU path in pure Rust.

extern crate self as opwright;

pub mod builtin;
#[cfg(feature = "cli")]
pub mod cli;
pub mod conversion;
pub mod dialect;
mod handles;
pub mod ir;
#[cfg(feature = "cli")]
mod output;
pub mod pass;
pub mod pipeline;
pub mod rewrite;
#[cfg_attr(not(any(feature = "cpu", feature = "vulkan")), allow(unused, reason = "there is no device to run on"))]
pub mod run;
pub mod target;
pub mod text;
pub mod transform;

use handles::generated;
#[cfg(feature = "macros")]
pub use opwright_macros::{SpirvOp, include_tablegen, tablegen};
