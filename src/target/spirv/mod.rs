//! SPIR-V binaries.

pub mod interface;
#[allow(dead_code, unused_imports, reason = "the IR reader and writer use the rest")]
pub(crate) mod words;

pub use words::BinaryError;
