//! The `spirv` dialect: the records of `defs/spirv`, the hooks that they name, and the passes that stay within it.
//!
//! Each file here holds the hooks of the `.td` file with its name. `docs/spirv.md` is the manual.

mod arithmetic;
mod attributes;
mod canonicalize;
mod cast;
mod composite;
mod constant;
mod control_flow;
pub(crate) mod derived;
mod group;
mod image;
mod instruction;
pub(crate) mod layout;
mod memory;
pub(crate) mod needs;
pub(crate) mod operation;
mod passes;
mod structs;
mod structure;
mod target_env;
mod types;
pub(crate) mod view;

pub(crate) use attributes::{ARGUMENT_DECORATION, ARGUMENT_DECORATIONS};
pub use attributes::{ENTRY_POINT_ABI, INTERFACE_VAR_ABI, TARGET_ENV};
pub(crate) use composite::{part_count, part_type};
pub(crate) use constant::{constant_part, symbol_type};
pub(crate) use control_flow::{CONTINUE, LABEL, MERGE};
pub use control_flow::{Construct, flat_constructs};
#[doc(hidden)]
pub use instruction::{AttrWords, Encodings};
pub use instruction::{Availability, Instruction, Narrow, Opcode};
pub(crate) use passes::cooperative::expand as expand_cooperative_matrices;
pub use passes::specialize::fix as specialize;
#[doc(hidden)]
pub use rspirv::spirv as grammar;
pub use structs::{StructDecoration, StructParts};
pub use target_env::TargetEnv;
pub use types::{is_composite, is_spirv_type, pointee};

crate::generated!("dialect.spirv");

/// On a module: for each constant that has decorations, a dictionary of them and of the `constant`.
pub(crate) const DECORATED_CONSTANTS: &str = "decorated_constants";
/// On a module: the types that have decorations, but that nothing uses.
pub(crate) const UNUSED_TYPES: &str = "unused_types";
