//! SPIR-V binaries: [`serialize`] and [`deserialize`], and the interface that a kernel presents.

mod decoration;
pub mod interface;
mod read;
#[allow(dead_code, unused_imports, reason = "the IR reader and writer use the rest")]
pub(crate) mod words;
mod write;

pub use read::deserialize;
pub use words::BinaryError;
pub use write::{serialize, serialize_op};

/// On a symbol: its `OpName`, where that could not be the symbol's own name.
const DEBUG_NAME: &str = "debug_name";
/// On a loop: the words that follow its control.
const LOOP_CONTROL_OPERANDS: &str = "loop_control_operands";
/// On a terminator: a dictionary of decorations for each argument of its block.
const PHI_DECORATIONS: &str = "argument_decorations";
