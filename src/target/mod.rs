//! The formats that modules are read from and written to, other than MLIR text.

pub mod abi;
pub mod llvm;
pub mod spirv;
