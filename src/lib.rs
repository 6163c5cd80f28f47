//! MLIR's GPU path in pure Rust.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
mod output;
#[cfg_attr(not(any(feature = "cpu", feature = "vulkan")), allow(unused, reason = "there is no device to run on"))]
pub mod run;
pub mod target;
