//! The `gpu` dialect.

mod execute;
mod host;
mod kernel;
mod mma;

crate::generated!("dialect.gpu");
