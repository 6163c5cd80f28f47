//! opwright's generator: TableGen records in, Rust out.
//!
//! The stages are separate: [`tablegen`] parses and evaluates, [`ods`] translates MLIR's records, the model checks,
//! and the emitter writes.

#![warn(missing_docs)]

#[cfg(feature = "build")]
mod build;
#[doc(hidden)]
pub mod derive;
pub mod diagnostic;
mod emit;
mod generator;
mod lint;
#[doc(hidden)]
pub mod model;
pub mod ods;
mod reference;
mod source;
pub mod tablegen;

#[cfg(feature = "build")]
pub use build::Build;
pub use diagnostic::{Error, Warning};
pub use generator::Generator;
