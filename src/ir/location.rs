//! Where an op came from.

use super::Attr;
use std::num::NonZeroU32;

/// A place in a source that a [`Context`](super::Context) holds, or one that the input stated with `loc(...)`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Location {
    source: u32,
    position: u32,
}

pub(crate) enum Place {
    Unknown,
    Stated(Attr),
    /// A byte offset in a text, or a word offset in a binary.
    Source {
        source: u32,
        offset: u32,
    },
}

const STATED: u32 = u32::MAX;

impl Location {
    /// No place.
    pub const UNKNOWN: Location = Location { source: STATED, position: 0 };

    /// The place that a location attribute states.
    pub fn stated(attr: Attr) -> Location {
        Location { source: STATED, position: attr.0.get() }
    }

    /// The attribute of a stated place.
    pub fn as_stated(self) -> Option<Attr> {
        NonZeroU32::new(self.position).filter(|_| self.source == STATED).map(Attr)
    }

    /// The place at `offset` in the source that this location lies in: bytes in a text, words in a binary.
    #[inline]
    pub fn at_offset(self, offset: usize) -> Location {
        if self.source == STATED { self } else { Location { source: self.source, position: offset as u32 } }
    }

    pub(super) fn start_of(source: u32) -> Location {
        Location { source, position: 0 }
    }

    pub(crate) fn place(self) -> Place {
        match self.source {
            STATED => self.as_stated().map_or(Place::Unknown, Place::Stated),
            source => Place::Source { source, offset: self.position },
        }
    }
}
