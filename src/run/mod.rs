//! Runs a compute kernel, given as a SPIR-V binary, on the CPU, on a Vulkan device, or on one that checks it.
//!
//! A [`Kernel`] is one entry point with its specialization fixed. Loading it on a [`Device`] gives a [`Program`], which
//! runs any number of [`Dispatch`]es. Whatever does not depend on the device is checked before one is touched, so all
//! give the same errors. For a whole program, `interpreter` runs the host code and launches its kernels.
//!
//! ```no_run
//! use opwright::run::{Buffer, Device, Dispatch, Kernel, Options, Slot};
//!
//! let kernel = Kernel::new(&std::fs::read("scale.spv")?, &Options::new().spec(0, 2.5))?;
//! let mut dispatch = Dispatch::new([4, 1, 1]);
//! dispatch.buffers.insert(Slot::new(0, 0), Buffer::from_slice(&[1.0f32; 256]));
//! kernel.load(Device::Vulkan)?.run(&mut dispatch)?;
//! assert_eq!(dispatch.buffers[&Slot::new(0, 0)].as_slice::<f32>()[0], 2.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod buffer;
#[cfg(feature = "cpu")]
mod checker;
#[cfg(feature = "cpu")]
mod cpu;
mod dispatch;
mod error;
mod finding;
#[cfg(feature = "gpu")]
pub(crate) mod host;
mod kernel;
#[cfg(feature = "cli")]
pub(crate) mod npy;
#[cfg(feature = "cpu")]
mod print;
mod program;
mod shared;
#[cfg(feature = "cpu")]
mod source;
#[cfg(feature = "cpu")]
mod threads;
#[cfg(feature = "vulkan")]
mod vulkan;

pub use address::Address;
pub use buffer::Buffer;
pub use dispatch::{Dispatch, Report, Slot, StrayAccess};
pub use error::Error;
pub use finding::{Finding, FindingKind};
#[cfg(feature = "gpu")]
pub use host::interpreter;
pub use kernel::{Kernel, Options};
pub use program::{Device, Program};
