//! Loads a `.td` file at run time, ours or MLIR's. `docs/porting.md` is the manual.
//!
//! The generator checks the records as it does for a build. From its model this module makes the descriptors that
//! generated code would hold, so the same interpreters parse, print, verify, fold and encode the ops. Rules are the one
//! thing that generated code does not hold as a table, so they have an interpreter here.
//!
//! What is loaded stays in memory until the process ends.
//!
//! ```
//! use opwright::{pipeline, text};
//!
//! let mut context = pipeline::context();
//! let extension = context.load_defs("examples/defs/flip.td", &[])?;
//! let source = "func.func @f(%x: i32) { %y = demo.flip %x : i32  return }";
//! assert!(text::parse(&context, "f.mlir", source, Default::default()).is_ok());
//! // Its passes are for a registry.
//! extension.add_to(&mut pipeline::registry());
//! # Ok::<(), opwright::defs::Error>(())
//! ```

mod codec;
mod data;
mod extension;
mod format;
mod hooks;
mod matching;
mod meaning;
mod op;
mod rewriting;
mod tables;

pub use opwright_codegen::Error;

use crate::ir::Context;
use crate::pass::Extension;
use opwright_codegen::model::Model;
use opwright_codegen::ods;
use opwright_codegen::tablegen::Loader;
use std::path::Path;

type Result<T> = std::result::Result<T, Error>;

/// A loader that finds the built-in defs, and the files in `include_dirs`.
pub(crate) fn loader(include_dirs: &[&Path]) -> Loader {
    include_dirs.iter().fold(Loader::new().embedded(opwright_defs::FILES), Loader::include_dir)
}

impl Context {
    /// Registers all that `file` defines, and returns it. An `include` is looked for in the working directory, in
    /// `include_dirs`, among the built-in defs and beside the file. After an error the context is as it was.
    pub fn load_defs(&mut self, file: impl AsRef<Path>, include_dirs: &[&Path]) -> Result<&'static Extension> {
        let loader = loader(include_dirs);
        let records = ods::translate(loader.load_file(file.as_ref())?, &loader)?;
        let extension = extension::build(&Model::without_built_in_rules(&records)?, self)?;
        extension.register(self);
        Ok(extension)
    }
}
