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
pub(crate) use parse::{AllowUnknownOps, BYTES_PER_OP, parse_part};
pub use parse::{ArgumentName, ParseOptions, Parsed, Parser, parse, parse_attr, parse_type};
pub use print::{Locations, PrintOptions, Printer, print};
#[cfg(feature = "cli")]
pub(crate) use print::{dot::control_flow_graph, write};
pub use spelling::{Angled, Keyword, Quoted, Spelling};

#[cfg(feature = "gpu")]
pub(crate) use parse::affine::Inputs as AffineInputs;

/// What to do with a program on tensors.
pub(crate) const BUFFERIZE: &str = "bufferize the program first: mlir-opt --pass-pipeline='builtin.module(func.func(\
    tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale=true},tosa-to-tensor),\
    convert-elementwise-to-linalg,canonicalize,one-shot-bufferize{bufferize-function-boundaries \
    function-boundary-type-conversion=identity-layout-map},canonicalize)'";

/// Whether a text shows which of an op's few operands or successors stands where.
fn are_distinct<T: PartialEq>(items: &[T]) -> bool {
    (1..items.len()).all(|index| items[..index].iter().all(|item| *item != items[index]))
}
