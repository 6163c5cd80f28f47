//! The built-in dialects: each is generated from its folder of defs, beside the hooks that those name.

#[cfg(feature = "gpu")]
pub mod affine;
#[cfg(feature = "gpu")]
pub mod arith;
#[cfg(feature = "gpu")]
pub mod cf;
#[cfg(feature = "gpu")]
pub mod func;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "gpu")]
pub mod index;
#[cfg(feature = "gpu")]
pub mod linalg;
#[cfg(feature = "llvm")]
pub mod llvm;
#[cfg(feature = "gpu")]
pub mod math;
#[cfg(feature = "gpu")]
pub mod memref;
#[cfg(any(feature = "gpu", all(feature = "spirv", feature = "llvm")))]
pub mod range;
#[cfg(feature = "gpu")]
pub mod scf;
#[cfg(feature = "spirv")]
pub mod spirv;
#[cfg(feature = "gpu")]
pub mod ub;
#[cfg(feature = "gpu")]
pub mod vector;
