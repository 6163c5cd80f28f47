//! Compiles a compute shader for the CPU: to LLVM functions that run whole workgroups, with invocations as SIMD lanes.
//!
//! Each step is a pass, from module to module:
//!
//! 1. [`GRID_DECLARE`] fixes the ABI of each entry point.
//! 2. [`GRID_LOWER_VALUES`] applies the rules of [`spirv_to_llvm`](super::spirv_to_llvm) that compute values from values.
//! 3. [`GRID_FLATTEN`] writes one invocation as one function of scalars, with explicit addresses.
//! 4. [`GRID_PROMOTE`] makes SSA values of its variables.
//! 5. [`GRID_WIDEN`] finds how each value differs between lanes, and writes the function of the kernel ABI.
//!
//! [`pipeline::lower_for_cpu`](crate::pipeline::lower_for_cpu) runs them all. The ops between the steps are no stable
//! format.

mod declare;
mod divergence;
mod export;
mod flatten;
mod flow;
mod integer;
mod invocation;
pub(crate) mod ops;
mod promote;
mod shape;
mod values;
mod widen;

pub(crate) use declare::program;

crate::generated!("conversion.grid");
