//! The built-in dialects: each is generated from its folder of defs, beside the hooks that those name.

pub mod llvm;
pub mod spirv;
