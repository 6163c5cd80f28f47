//! Reads a command's input and writes its output. `-` is the standard stream.

use super::{Done, Failure};
use crate::ir::{Context, Module};
use crate::text::{self, ParseOptions};
use std::io::Read;
use std::path::Path;

/// What `--split-input-file` splits at.
pub(super) const SPLIT_MARKER: &str = "// -----";

pub(super) struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub(super) fn read(path: &Path) -> Done<Input> {
    let (mut bytes, is_stdin) = (Vec::new(), path == Path::new("-"));
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    let read = if is_stdin { std::io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { std::fs::read(path) };
    match read {
        Ok(bytes) => Ok(Input { name, bytes }),
        Err(error) => Err(Failure::Input(format!("{name}: error: cannot read it: {error}\n"))),
    }
}

/// Likewise for MLIR text, for whose ops the threads get ready meanwhile.
pub(super) fn read_mlir(path: &Path, context: &Context) -> Done<Input> {
    context.expect_ops(path.metadata().map_or(0, |file| file.len() as usize / text::BYTES_PER_OP));
    read(path)
}

impl Input {
    /// The name and the text.
    pub fn text(self) -> Done<(String, String)> {
        match text::decode(self.bytes) {
            Ok(text) => Ok((self.name, text)),
            Err(message) => Err(Failure::Input(format!("{}:1:1: error: {message}\n", self.name))),
        }
    }

    pub fn parse(self, context: &Context, no_implicit_module: bool) -> Done<Module> {
        let (name, text) = self.text()?;
        text::parse(context, &name, text, ParseOptions { no_implicit_module })
            .map_err(|error| Failure::of(&error, context))
    }
}

/// The parts of `text` between marker lines, each with the number of lines before it.
pub(super) fn split(text: &str) -> Vec<(String, usize)> {
    let mut parts = vec![(String::new(), 0)];
    for (number, line) in text.split_inclusive('\n').enumerate() {
        match parts.last_mut() {
            Some((part, _)) if line.trim() != SPLIT_MARKER => part.push_str(line),
            _ => parts.push((String::new(), number + 1)),
        }
    }
    parts
}

pub(super) fn write(path: &Path, parts: &[impl AsRef<[u8]>]) -> Done {
    let parts: Vec<&[u8]> = parts.iter().map(AsRef::as_ref).collect();
    crate::output::write(path, &parts).map_err(|error| unwritten(path, &error))
}

pub(super) fn write_with(path: &Path, content: &crate::output::Content<'_>) -> Done {
    crate::output::write_with(path, content).map_err(|error| unwritten(path, &error))
}

pub(super) fn unwritten(path: &Path, error: &std::io::Error) -> Failure {
    match error.kind() {
        // The reader has had enough, as `head` does.
        std::io::ErrorKind::BrokenPipe => Failure::Input(String::new()),
        _ => Failure::Input(format!("{}: error: cannot write it: {error}\n", path.display())),
    }
}
