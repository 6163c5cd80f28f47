//! The conversions to SPIR-V. Each file holds the hooks of the `.td` file with its name, or those of one job.
//!
//! An integer that the target lacks is held in 32 bits whose upper ones mean nothing; whatever looks at them clears
//! or extends them first. A memref becomes a pointer to its elements, which an access indexes linearly.

mod atomic;
mod constant;
mod float;
mod function;
mod gpu;
mod kernel;
pub mod lowering;
mod memory;
mod narrow;
mod passes;
mod prepare;
mod reduce;
mod scf;
mod storage;
mod target;
mod types;
mod values;
mod vector;
mod wide;

pub(crate) use float::has_flags;
pub(crate) use kernel::{ALL_SETS, lower_module, target_of};
pub(crate) use prepare::{copies, views};
pub(crate) use reduce::{BY_SUBGROUPS, combiner, is_workgroup_reduction};
pub use storage::Client;
pub use target::{SpirvConversion, SpirvOptions};
pub(crate) use wide::{flat, positions, scatter};

crate::generated!("conversion.to_spirv");
