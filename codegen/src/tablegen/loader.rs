//! The entry point: options, and the stages run in order.

use std::path::{Path, PathBuf};

use bumpalo::Bump;

use super::name::Names;
use super::preprocess::Input;
use super::records::Tables;
use super::search::{self, SearchPath};
use super::tree::{Parts, Tree};
use super::{Records, Result, eval, limits, parse, preprocess};
use crate::diagnostic::Error;

/// Reads and evaluates `.td` files.
///
/// An `include` is looked for in the working directory, the include directories, the embedded files and
/// beside the including file, in that order.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    search: SearchPath,
    defines: Vec<String>,
    preambles: Vec<(PathBuf, String)>,
}

impl Loader {
    /// A loader with no include directories, macros or embedded files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a directory in which to look for included files.
    #[must_use]
    pub fn include_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.search.directories.push(directory.into());
        self
    }

    /// Defines a preprocessor macro, as `#define` does.
    #[must_use]
    pub fn define(mut self, name: &str) -> Self {
        self.defines.push(name.to_owned());
        self
    }

    /// Adds `(path, text)` pairs that can be included without being on disk.
    #[must_use]
    pub fn embedded(mut self, files: &'static [(&'static str, &'static str)]) -> Self {
        self.search.embedded.extend(files);
        self
    }

    /// A loader with the same embedded files, and nothing else.
    pub(crate) fn of_embedded(&self) -> Loader {
        Loader {
            search: SearchPath { embedded: self.search.embedded.clone(), directories: Vec::new() },
            ..Loader::default()
        }
    }

    pub(crate) fn embeds(&self, file: &str) -> bool {
        self.search.embedded.iter().any(|embedded| embedded.0 == file)
    }

    /// Adds a text that is read before the input, and that stands for `file`.
    pub(crate) fn preamble(mut self, file: &Path, text: String) -> Self {
        self.preambles.push((file.to_owned(), text));
        self
    }

    /// Evaluates the file at `path`.
    pub fn load_file(&self, path: &Path) -> Result<Records> {
        let mut records = self.load_bytes(&path.to_string_lossy(), &search::read(path).map_err(Error::new)?)?;
        records.files.retain(|file| file != path);
        records.files.insert(0, path.to_owned());
        Ok(records)
    }

    /// Evaluates `text`, which diagnostics call `name`.
    pub fn load_text(&self, name: &str, text: &str) -> Result<Records> {
        self.load_bytes(name, text.as_bytes())
    }

    /// Evaluates UTF-8 or UTF-16 text, which diagnostics call `name`.
    pub fn load_bytes(&self, name: &str, bytes: &[u8]) -> Result<Records> {
        std::thread::scope(|scope| {
            std::thread::Builder::new()
                .stack_size(limits::STACK)
                .spawn_scoped(scope, || self.run_stages(name, bytes))
                .map_err(|error| Error::new(format!("cannot start a thread to evaluate `{name}`: {error}")))?
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn run_stages(&self, name: &str, bytes: &[u8]) -> Result<Records> {
        let input = preprocess::run(&self.search, &self.defines, &self.preambles, name, bytes)?;
        let parts = Parts::of(&input);
        let tables = match parts.during(|| evaluate(&mut parts.trees(), &input)) {
            Some(tables) => tables?,
            // An error is found again in the whole, where it has its right place and cause.
            None => evaluate(&mut [&parse::whole(&input)?].into_iter(), &input)?,
        };
        drop(parts);
        Ok(Records { tables, sources: input.sources, files: input.files, original: None })
    }
}

fn evaluate(trees: &mut dyn Iterator<Item = &Tree>, input: &Input) -> Result<Tables> {
    let arena = Bump::new();
    eval::run(&mut |names| Some(parse::run(trees.next()?, input, names)), &input.sources, Names::new(&arena))
}
