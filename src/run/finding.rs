//! What is wrong with a kernel that has run.

use std::fmt;

/// A fault at one place in a kernel. It prints as an error with its source line, and a note at a second place.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What it is.
    pub kind: FindingKind,
    /// How often it happened there.
    pub count: u64,
    text: String,
}

/// What a [`Finding`] is. The checking device finds them all, and the others only a timeout.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// Nothing orders two accesses to one byte, of which one is a write.
    DataRace,
    /// A value that was never written decides a branch, an address or a result.
    Uninitialized,
    /// An access lies outside its buffer or its array.
    OutOfBounds,
    /// Only some invocations of a workgroup reach a barrier.
    DivergentBarrier,
    /// The result of an op that has none, such as a division by zero, decides a branch, an address or a result.
    Undefined,
    /// The dispatch took longer than [`Options::timeout`](super::Options::timeout).
    Timeout,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, count: u64, text: String) -> Finding {
        Finding { kind, count, text: text.trim_end().into() }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            FindingKind::DataRace => "data race",
            FindingKind::Uninitialized => "uninitialized",
            FindingKind::OutOfBounds => "out of bounds",
            FindingKind::DivergentBarrier => "divergent barrier",
            FindingKind::Undefined => "undefined",
            FindingKind::Timeout => "timeout",
        })
    }
}
