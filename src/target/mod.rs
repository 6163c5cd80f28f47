//! The formats that modules are read from and written to, other than MLIR text.

#[cfg(feature = "spirv")]
pub mod abi;
#[cfg(feature = "llvm")]
pub mod llvm;
#[cfg(feature = "spirv")]
pub mod spirv;
