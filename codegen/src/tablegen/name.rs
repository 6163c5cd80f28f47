//! Interned identifiers, which compare by address.

use std::fmt;
use std::hash::{Hash, Hasher};

use bumpalo::Bump;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Name<'a>(&'a (&'a str, u64));

impl<'a> Name<'a> {
    pub fn text(self) -> &'a str {
        self.0.0
    }

    /// One of the low 63 bits, which stands for this name in a lossy set of names.
    pub fn mask(self) -> u64 {
        self.0.1
    }
}

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name<'_> {}

impl Hash for Name<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

pub struct Names<'a> {
    pub arena: &'a Bump,
    interned: FxHashMap<&'a str, Name<'a>>,
    count: usize,
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, interned: FxHashMap::default(), count: 0 }
    }

    pub fn intern(&mut self, text: &str) -> Name<'a> {
        self.find(text).unwrap_or_else(|| {
            let name = self.fresh(self.arena.alloc_str(text));
            self.interned.insert(name.text(), name);
            name
        })
    }

    pub fn find(&self, text: &str) -> Option<Name<'a>> {
        self.interned.get(text).copied()
    }

    /// A name that equals no other, so that a variable which has it is never captured.
    pub fn fresh(&mut self, text: &'a str) -> Name<'a> {
        self.count += 1;
        Name(self.arena.alloc((text, 1 << (self.count % 63))))
    }
}
