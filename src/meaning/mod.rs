//! What ops compute. A record states it once, and folding, specialization, reflection, the interpreter and the check of
//! rules all ask here. `docs/meanings.md` is the manual.
//!
//! A [`Meaning`] is a tree over primitives. To *unfold* it is to walk that tree for one op, whose types and attributes
//! are known. On constants that gives constants. On unknown operands it gives a circuit of scalar primitives, which can
//! be run many times, or handed to a solver.

pub(crate) mod circuit;
pub(crate) mod constant;
pub(crate) mod datum;
mod primitive;
mod shape;
mod table;
pub(crate) mod tape;
pub(crate) mod unfold;

pub use constant::evaluate;
pub use datum::Composites;
#[doc(hidden)]
pub use primitive::Primitive;
pub(crate) use primitive::Sort;
pub use table::Meaning;
#[doc(hidden)]
pub use table::{Expr, Form};

/// Why a meaning says nothing about an op with these types. It completes "cannot be evaluated: ...".
pub(crate) type Unfolded<T> = Result<T, &'static str>;
