//! MLIR's GPU path in pure Rust.
