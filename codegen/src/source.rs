//! Source files: decoding them, and finding the file and line of a position.
//!
//! The preprocessor joins pieces of the files into one text. A [`Position`] is an offset into that text.

use std::sync::OnceLock;

use crate::diagnostic::{Error, Place};

/// A byte offset into the preprocessed text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position(pub u32);

/// A decoded file: UTF-8 with `\n` line ends and no byte-order mark.
pub(crate) struct File {
    pub name: String,
    pub text: String,
    /// Whether undecodable bytes were replaced by U+FFFD, which only comments may then hold.
    pub lossy: bool,
    line_starts: OnceLock<Vec<usize>>,
}

impl File {
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        let (mut text, lossy) = opwright_source::utf16(bytes).unwrap_or_else(|| {
            let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
            str::from_utf8(bytes)
                .map_or_else(|_| (String::from_utf8_lossy(bytes).into(), true), |it| (it.into(), false))
        });
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { name: name.to_owned(), text, lossy, line_starts: OnceLock::new() }
    }

    /// The line at `offset`, counted from 1, and the offset where it starts.
    fn line(&self, offset: usize) -> (u32, usize) {
        let starts = self
            .line_starts
            .get_or_init(|| [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect());
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, starts[line - 1])
    }

    pub fn place(&self, offset: usize) -> Place {
        let (line, start) = self.line(offset);
        Place::new(&self.name, line, &self.text[start..offset], &self.text[offset..])
    }
}

/// A run of the preprocessed text that was copied from one file.
pub(crate) struct Piece {
    pub start: Position,
    pub file: u32,
    pub offset: u32,
}

/// The files of one load, and where the preprocessed text came from. The first piece starts at 0.
#[derive(Default)]
pub(crate) struct Sources {
    pub files: Vec<std::sync::Arc<File>>,
    pub pieces: Vec<Piece>,
}

impl Sources {
    fn locate(&self, position: Position) -> (&File, usize) {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start.0 <= position.0) - 1];
        let file = &self.files[piece.file as usize];
        (file, file.text.len().min((piece.offset + (position.0 - piece.start.0)) as usize))
    }

    pub fn place(&self, position: Position) -> Place {
        let (file, offset) = self.locate(position);
        file.place(offset)
    }

    pub fn file_and_line(&self, position: Position) -> (&str, u32) {
        let (file, offset) = self.locate(position);
        (&file.name, file.line(offset).0)
    }

    pub fn error(&self, position: Position, message: impl Into<String>) -> Error {
        Error::at(self.place(position), message)
    }
}
