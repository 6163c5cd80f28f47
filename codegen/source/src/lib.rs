//! What the readers of TableGen and of IR share: decoding a source file, and telling the user about a place in it.
//!
//! It serves `opwright` and `opwright-codegen` alone, and changes with them.

#![warn(missing_docs)]

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use std::fmt;

/// The most characters of a line that an excerpt shows on each side of the caret.
const REACH: usize = 240;

/// The text of a file in UTF-16, and whether it is damaged. `None` for any other file.
pub fn utf16(bytes: &[u8]) -> Option<(String, bool)> {
    let encoding = match bytes {
        [1..=0x7F, 0, ..] => UTF_16LE,
        [0, 1..=0x7F, ..] => UTF_16BE,
        _ => Encoding::for_bom(bytes).filter(|found| [UTF_16LE, UTF_16BE].contains(&found.0))?.0,
    };
    let (text, is_damaged) = encoding.decode_with_bom_removal(bytes);
    Some((text.into_owned(), is_damaged))
}

/// A line of a file, which displays with a caret under one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    before: String,
    after: String,
}

impl Excerpt {
    /// The place between two parts of a text.
    pub fn new(before: &str, after: &str) -> Excerpt {
        let is_in_line = |c: &char| !matches!(c, '\n' | '\r');
        let shown = |c: char| if c.is_control() && c != '\t' { ' ' } else { c };
        let before: Vec<_> = before.chars().rev().take_while(is_in_line).take(REACH).map(shown).collect();
        let after = after.chars().take_while(is_in_line).take(REACH).map(shown).collect();
        Excerpt { before: before.into_iter().rev().collect(), after }
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent: String = self.before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        write!(f, "{}{}\n{indent}^", self.before, self.after)
    }
}

/// An error, a warning or a note. It displays as `FILE:LINE:COL: severity: text`, and then its excerpt.
pub struct Message<'a> {
    /// The file, the line and the column.
    pub place: Option<(&'a str, usize, usize)>,
    /// Such as `error`.
    pub severity: &'a str,
    /// What is said.
    pub text: &'a str,
    /// The line of the place.
    pub excerpt: Option<&'a Excerpt>,
}

impl fmt::Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|(file, line, column)| write!(f, "{file}:{line}:{column}: "))?;
        write!(f, "{}: {}", self.severity, self.text)?;
        self.excerpt.iter().try_for_each(|excerpt| write!(f, "\n{excerpt}"))
    }
}
