//! Conversions between dialects.

pub mod spirv_to_llvm;
