//! MLIR's text format, custom and generic, in both directions. It knows no dialect but `builtin`.
//!
//! Custom forms are tables that the generator writes and [`format`] describes; one interpreter reads them all and
//! another prints them. Function bodies are parsed and printed in parallel.

mod encoding;
#[doc(hidden)]
pub mod format;
pub mod function;
mod parse;
mod print;
mod spelling;

pub use encoding::decode;
#[cfg(feature = "cli")]
pub(crate) use parse::{AllowUnknownOps, parse_part};
pub use parse::{ArgumentName, ParseOptions, Parsed, Parser, parse, parse_attr, parse_type};
pub use print::{Locations, PrintOptions, Printer, print};
#[cfg(feature = "cli")]
pub(crate) use print::{dot::control_flow_graph, print_pieces};
pub use spelling::{Angled, Keyword, Quoted, Spelling};
