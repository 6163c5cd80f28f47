//! The integration tests, as one binary so that they link once.

mod run;
#[cfg(all(feature = "cli", feature = "vulkan"))]
mod run_command;
mod spirv;
