//! Errors about the IR. [`Context::render`](super::Context::render) shows one with its source line.

use super::{Body, Location, Op};
use std::fmt;

/// What a verifier returns. An error with no place is put at the op that was being verified.
pub type Verdict = Result<(), Diagnostic>;

/// Returns an error, made from a format string, unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+).into());
        }
    };
}

/// An error, its place, and notes at other places.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    location: Option<Location>,
    message: String,
    notes: Vec<(Location, String)>,
}

impl Diagnostic {
    /// An error at `location`.
    #[cold]
    pub fn new(location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Parts { location: Some(location), message: message.into(), notes: Vec::new() }))
    }

    /// Adds a note.
    pub fn with_note(mut self, location: Location, note: impl Into<String>) -> Diagnostic {
        self.0.notes.push((location, note.into()));
        self
    }

    pub(crate) fn followed_by(mut self, text: &str) -> Diagnostic {
        self.0.message += text;
        self
    }

    /// Puts an error that has no place yet at `op`, and starts it with the op's name.
    pub fn or_at(mut self, op: Op, body: &Body) -> Diagnostic {
        if self.0.location.is_none() {
            self.0.location = Some(op.location(body));
            self.0.message = format!("'{}' op {}", op.name(body), self.0.message);
        }
        self
    }

    /// The message.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place.
    pub fn location(&self) -> Location {
        self.0.location.unwrap_or(Location::UNKNOWN)
    }

    /// The notes.
    pub fn notes(&self) -> &[(Location, String)] {
        &self.0.notes
    }
}

impl From<String> for Diagnostic {
    #[cold]
    fn from(message: String) -> Diagnostic {
        Diagnostic(Box::new(Parts { location: None, message, notes: Vec::new() }))
    }
}

impl From<&str> for Diagnostic {
    fn from(message: &str) -> Diagnostic {
        message.to_owned().into()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Diagnostic {}

/// `; did you mean 'x'?` for the candidate nearest to `word`, or nothing if none is near.
pub(crate) fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    if word.len() > 100 {
        return String::new();
    }
    let lower = word.to_lowercase();
    let scored = candidates.into_iter().map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other));
    match scored.filter(|&(distance, _)| distance <= word.len().div_ceil(3).min(4)).min() {
        Some((_, nearest)) => format!("; did you mean '{nearest}'?"),
        None => String::new(),
    }
}
