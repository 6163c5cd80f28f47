//! The built-in dialects: each is generated from its folder of defs, beside the hooks that those name.

pub mod arith;
pub mod cf;
pub mod func;
pub mod gpu;
pub mod index;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod range;
pub mod scf;
pub mod spirv;
pub mod ub;
pub mod vector;
