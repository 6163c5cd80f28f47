//! The `gpu` dialect.

mod host;
mod kernel;
mod mma;

crate::generated!("dialect.gpu");
