//! The TableGen language: `.td` text in, [`Records`] out.
//!
//! The stages are `preprocess` (includes, conditionals, comments), `parse` (the `pest` grammar, giving the `ast`)
//! and `eval`. They run on a thread of their own and within `limits`, so no input can overflow the caller's
//! stack, hang, or allocate without bound. Where the language's reference is silent, `llvm-tblgen` 22 decides.
//!
//! ```
//! use opwright_codegen::tablegen::{Loader, Value};
//!
//! let text = "class Square<int side> { int area = !mul(side, side); } def Tile : Square<3>;";
//! let records = Loader::new().load_text("shapes.td", text)?;
//! assert!(matches!(records.def("Tile").unwrap().get("area"), Some(Value::Int(9))));
//! # Ok::<(), opwright_codegen::Error>(())
//! ```

mod ast;
mod eval;
mod json;
mod limits;
mod loader;
mod name;
mod parse;
mod preprocess;
mod records;
mod search;
mod tree;

pub use loader::Loader;
pub use records::{Dag, Record, Records, Value};

type Result<T, E = crate::diagnostic::Error> = std::result::Result<T, E>;
