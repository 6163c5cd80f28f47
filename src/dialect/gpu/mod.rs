//! The `gpu` dialect.

mod execute;
mod host;
mod kernel;
pub(crate) mod launch;
mod mma;

crate::generated!("dialect.gpu");
