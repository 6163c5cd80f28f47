//! Compiles a compute shader for the CPU: to LLVM functions that run whole workgroups, with invocations as SIMD lanes.
//!
//! Each step is a pass, from module to module:
//!
//! 1. [`GRID_DECLARE`] fixes the ABI of each entry point.
//! 2. [`GRID_LOWER_VALUES`] applies the rules of [`spirv_to_llvm`](super::spirv_to_llvm) that compute values from values.
//! 3. [`GRID_FLATTEN`] writes one invocation as one function of scalars, with explicit addresses.
//! 4. [`GRID_PROMOTE`] makes SSA values of its variables.
//! 5. [`GRID_SIMPLIFY`], [`GRID_BET`], [`GRID_BUNDLE`] and [`GRID_GUESS`] make it faster, and may be left out.
//! 6. [`GRID_WIDEN`] finds how each value differs between lanes, and writes the function of the kernel ABI.
//!
//! [`pipeline::lower_for_cpu`](crate::pipeline::lower_for_cpu) runs them all. The ops between the steps are no stable
//! format.

mod bounds;
mod bundle;
mod call;
mod counted;
mod declare;
mod divergence;
mod export;
mod flatten;
mod flow;
mod integer;
mod invocation;
pub(crate) mod ops;
mod promote;
mod rebuild;
mod shape;
mod simplify;
mod speculate;
mod twin;
mod values;
mod widen;

pub(crate) use call::{Call, DEEPEST_CALL};
pub(crate) use declare::program;

/// The attribute with the number by which a running kernel names an op to its host. A `DebugPrintf` that has it prints,
/// and a loop whose back edge has it can be stopped.
pub(crate) const MARK: &str = "opwright.mark";

/// What the name of a function has in it if it is one of the parts of a large kernel.
pub(crate) const PART_INFIX: &str = ".part.";

/// The buffer of a kernel that has marks. Its fields are words of 64 bits, at these offsets.
pub(crate) mod console {
    /// Both its set and its binding.
    pub const BINDING: u32 = u32::MAX;
    /// Not zero when the host wants the kernel to stop.
    pub const STOP: i64 = 0;
    /// One more than the mark at which it first did.
    pub const STOPPED_AT: i64 = 8;
    /// How many words the records take, even if they do not fit.
    pub const USED: i64 = 16;
    pub const RECORDS: i64 = 32;
}

crate::generated!("conversion.grid");
