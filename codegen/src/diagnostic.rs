//! Errors for the authors of definitions: a message, its place with an excerpt, notes and a likely fix.

use opwright_source::{Excerpt, Message};
use std::fmt;

/// A position in a file, with the text around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    file: String,
    line: u32,
    column: u32,
    excerpt: Excerpt,
}

impl Place {
    /// The place after `before`, which is the start of line `line` of `file`.
    pub(crate) fn new(file: &str, line: u32, before: &str, after: &str) -> Self {
        let (column, excerpt) = (before.chars().count() as u32 + 1, Excerpt::new(before, after));
        Self { file: file.to_owned(), line, column, excerpt }
    }

    /// The file's name, as it was given or found.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> u32 {
        self.column
    }
}

fn message<'a>(at: Option<&'a Place>, severity: &'a str, text: &'a str) -> Message<'a> {
    let place = at.map(|at| (&*at.file, at.line as usize, at.column as usize));
    Message { place, severity, text, excerpt: at.map(|at| &at.excerpt) }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A mistake in the definitions. It displays as `FILE:LINE:COL: error: message`, an excerpt, notes and help.
#[derive(Clone, Debug)]
pub struct Error(Box<Report>);

#[derive(Clone, Debug)]
struct Report {
    message: String,
    place: Option<Place>,
    notes: Vec<(Place, String)>,
    help: Vec<String>,
}

impl Error {
    /// An error that has no place.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Report { message: message.into(), place: None, notes: Vec::new(), help: Vec::new() }))
    }

    /// An error at `place`.
    pub fn at(place: Place, message: impl Into<String>) -> Self {
        let mut error = Self::new(message);
        error.0.place = Some(place);
        error
    }

    /// What is wrong, without the place, notes or help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong, if that is known.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// Adds a likely fix.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help.push(help.into());
        self
    }

    /// Adds a remark about another place.
    #[must_use]
    pub fn with_note(mut self, place: Place, note: impl Into<String>) -> Self {
        self.0.notes.push((place, note.into()));
        self
    }

    /// Adds "did you mean", if one of `candidates` is close to `word`.
    #[must_use]
    pub(crate) fn suggesting<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, candidates) {
            Some(candidate) => self.with_help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }
}

impl Error {
    fn report(&self, f: &mut fmt::Formatter<'_>, severity: &str) -> fmt::Result {
        write!(f, "{}", message(self.place(), severity, &self.0.message))?;
        self.0.notes.iter().try_for_each(|(place, note)| write!(f, "\n{}", message(Some(place), "note", note)))?;
        self.0.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report(f, "error")
    }
}

impl std::error::Error for Error {}

/// A likely mistake in definitions that still build. It displays like an [`Error`], with `warning:`.
#[derive(Clone, Debug)]
pub struct Warning(pub(crate) Error);

impl Warning {
    /// What is likely wrong, without the place, notes or help.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    /// Where it is, if that is known.
    pub fn place(&self) -> Option<&Place> {
        self.0.place()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.report(f, "warning")
    }
}

/// The candidate that `word` is most likely a misspelling of, whatever the order of the candidates.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody types a longer name.
    if word.len() > 200 {
        return None;
    }
    let reach = (word.len() / 3).max(1);
    let folded = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= reach)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= reach && distance < word.len())
        .min()
        .map(|(_, candidate)| candidate)
}
