//! The error for a damaged or unwritable binary.

use std::fmt;

use super::grammar;

/// A fault in a SPIR-V binary. It prints with its word offset and the name of its instruction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BinaryError(Box<Details>);

/// Boxed, so that a `Result` on the decoder's hot path stays small.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    offset: usize,
    opcode: Option<u16>,
    message: String,
}

impl BinaryError {
    #[cold]
    pub(crate) fn new(offset: usize, opcode: Option<u16>, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { offset, opcode, message: message.to_string() }))
    }

    /// The offset, in words from the start of the file, of the faulty instruction or header field.
    pub fn word_offset(&self) -> usize {
        self.0.offset
    }

    /// The name of the instruction, if there is one, and the message.
    pub(crate) fn without_offset(&self) -> String {
        match self.0.opcode.map(|opcode| (opcode, grammar::core(opcode))) {
            Some((_, Some(entry))) => format!("Op{}: {}", entry.opname, self.0.message),
            Some((opcode, None)) => format!("opcode {opcode}: {}", self.0.message),
            None => self.0.message.clone(),
        }
    }
}

impl fmt::Display for BinaryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "word {}{} {}", self.0.offset, if self.0.opcode.is_some() { ',' } else { ':' }, self.without_offset())
    }
}

impl std::error::Error for BinaryError {}
