//! The word level of SPIR-V binaries: framing, the grammar, operands and writing. It knows nothing of the IR.
//!
//! [`Binary::parse`] checks the header and every word count, so iterating over instructions cannot fail. Nothing
//! here allocates in proportion to a number that the file declares. Opcodes and enumerants that are newer than
//! `rspirv`'s grammar pass through as opaque words.

mod binary;
mod error;
pub(crate) mod grammar;
mod ids;
mod operands;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use binary::{Binary, Header, Instruction, Instructions, is_spirv};
pub use error::BinaryError;
pub(crate) use grammar::ExtSet;
pub(crate) use ids::{OperandContext, check_ids};
pub(crate) use operands::Operands;
pub(crate) use writer::Writer;
