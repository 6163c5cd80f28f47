//! MLIR's GPU path in pure Rust.

pub mod target;
