//! Conversions between dialects.

pub(crate) mod grid;
pub mod spirv_to_llvm;
pub mod to_spirv;
