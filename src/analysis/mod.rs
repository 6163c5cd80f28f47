//! The ranges of a body's integers, and the passes that use them. Ops take part through [`crate::dialect::range`].

mod passes;
mod ranges;

pub use ranges::Ranges;

crate::generated!("analysis");
