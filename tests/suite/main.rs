//! The integration tests, as one binary so that they link once.

#[cfg(feature = "cli")]
mod completions;
#[cfg(feature = "cpu")]
mod cpu;
mod run;
#[cfg(all(feature = "cli", feature = "vulkan"))]
mod run_command;
mod spirv;
