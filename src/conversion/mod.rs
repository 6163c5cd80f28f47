//! Conversions between dialects.

#[cfg(all(feature = "spirv", any(feature = "gpu", feature = "llvm")))]
mod by_meaning;
#[cfg(all(feature = "spirv", feature = "llvm"))]
pub mod grid;
#[cfg(all(feature = "spirv", feature = "llvm"))]
pub(crate) mod memory;
#[cfg(all(feature = "spirv", feature = "llvm"))]
pub mod spirv_to_llvm;
#[cfg(all(feature = "gpu", feature = "spirv"))]
pub(crate) mod to_kernels;
#[cfg(all(feature = "gpu", feature = "spirv"))]
pub mod to_spirv;
