//! SPIR-V binaries: [`serialize`] and [`deserialize`], and the interface that a kernel presents.

mod decoration;
pub mod interface;
mod read;
pub(crate) mod words;
mod write;

pub use read::deserialize;
pub use words::BinaryError;
pub use write::{serialize, serialize_op};

/// The generator word of what we write: no registered tool in the upper half, and "OW" in the lower.
const GENERATOR: u32 = 0x4f57;
/// Vulkan has no execution mode for a required subgroup size. It is the value of a specialization constant with no id,
/// whose name is this and then the entry point's.
pub(crate) const REQUIRED_SUBGROUP_SIZE: &str = "__subgroup_size__";
/// On a symbol: its `OpName`, where that could not be the symbol's own name.
const DEBUG_NAME: &str = "debug_name";
/// On a loop: the words that follow its control.
const LOOP_CONTROL_OPERANDS: &str = "loop_control_operands";
/// On a terminator: a dictionary of decorations for each argument of its block.
const PHI_DECORATIONS: &str = "argument_decorations";
