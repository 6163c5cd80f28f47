//! The generator: TableGen records in, Rust out.

pub mod diagnostic;
mod source;
pub mod tablegen;

pub use diagnostic::Error;
