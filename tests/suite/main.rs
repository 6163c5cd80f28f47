//! The integration tests, as one binary so that they link once.

#[cfg(feature = "cli")]
mod completions;
#[cfg(feature = "cpu")]
mod cpu;
#[cfg(feature = "cli")]
mod defs;
#[cfg(feature = "macros")]
mod extension;
#[cfg(all(feature = "cli", feature = "cpu", feature = "vulkan"))]
mod kernels;
#[cfg(feature = "cli")]
mod manual;
mod properties;
mod run;
#[cfg(all(feature = "cli", feature = "vulkan"))]
mod run_command;
mod spirv;
#[cfg(feature = "macros")]
mod ui;
