//! SPIR-V binaries: [`serialize`], [`deserialize`] and [`validate()`], and the interface that a kernel presents.

mod decoration;
mod encoding;
pub mod interface;
mod read;
pub(crate) mod subgroup;
mod validate;
pub(crate) mod words;
mod write;

pub use read::deserialize;
pub(crate) use validate::validate_in;
pub use validate::{Environment, validate};
pub use words::BinaryError;
#[cfg(feature = "cli")]
pub(crate) use write::modules;
pub use write::{serialize, serialize_op, serialize_valid};

/// The generator word of what we write: no registered tool in the upper half, and "OW" in the lower.
pub(crate) const GENERATOR: u32 = 0x4f57;
/// On a symbol: its `OpName`, where that could not be the symbol's own name.
pub(crate) const DEBUG_NAME: &str = "debug_name";
/// On a loop: the words that follow its control.
const LOOP_CONTROL_OPERANDS: &str = "loop_control_operands";
/// On a terminator: a dictionary of decorations for each argument of its block.
const PHI_DECORATIONS: &str = "argument_decorations";
