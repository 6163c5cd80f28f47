//! Process-wide interning. Entries are never freed, so reads take no lock and return `'static` data.
//!
//! Ids depend on thread scheduling. No interned handle is `Ord`, and no output may follow the iteration order of a
//! hash map that is keyed by one.

use super::lean;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::LocalKey;

/// The entries with the lowest ids, which are all that most programs have, stand in the table itself.
const FIRST: usize = 2048;
const SHARDS: usize = 16;
const RECENT: usize = 1024;

/// A thread's direct-mapped cache of ids, which spares most lookups the lock.
pub(super) type Recent = [Cell<u32>; RECENT];

pub(super) const fn no_recent() -> Recent {
    [const { Cell::new(0) }; RECENT]
}

/// An append-only table whose chunks double in size and never move.
pub(super) struct Interner<T> {
    first: [OnceLock<T>; FIRST],
    /// Each holds the ids that have one number of bits.
    chunks: [OnceLock<Box<[OnceLock<T>]>>; 32],
    next: AtomicU32,
    shards: [Mutex<HashTable<(u32, NonZeroU32)>>; SHARDS],
}

impl<T> Interner<T> {
    /// Ids below `first` are left to the caller.
    pub(super) const fn new(first: u32) -> Self {
        Self {
            first: [const { OnceLock::new() }; FIRST],
            chunks: [const { OnceLock::new() }; 32],
            next: AtomicU32::new(first),
            shards: [const { Mutex::new(HashTable::new()) }; SHARDS],
        }
    }

    #[inline(never)]
    fn later_cell(&self, id: NonZeroU32) -> &OnceLock<T> {
        let length = 1usize << id.ilog2();
        let chunk = self.chunks[id.ilog2() as usize].get_or_init(|| (0..length).map(|_| OnceLock::new()).collect());
        &chunk[id.get() as usize - length]
    }

    #[inline]
    fn cell(&self, id: NonZeroU32) -> &OnceLock<T> {
        match self.first.get(id.get() as usize) {
            Some(cell) => cell,
            None => self.later_cell(id),
        }
    }

    #[inline]
    pub(super) fn get(&self, id: NonZeroU32) -> &T {
        self.cell(id).get().expect("an id is made after its entry")
    }

    /// `make` runs under a lock, so it must not intern into this table.
    #[inline]
    pub(super) fn intern(
        &self,
        recent: &'static LocalKey<Recent>,
        key: &(impl Hash + ?Sized),
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> NonZeroU32 {
        let hash = FxBuildHasher.hash_one(key);
        let short = (hash ^ (hash >> 32)) as u32;
        let slot = short as usize % RECENT;
        if let Some(id) = NonZeroU32::new(recent.with(|recent| recent[slot].get()))
            && matches(self.get(id))
        {
            return id;
        }
        let spread = |short: u32| u64::from(short).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut shard = self.shards[(short >> 28) as usize].lock().unwrap_or_else(PoisonError::into_inner);
        let id = match shard.find(spread(short), |&(other, id)| other == short && matches(self.get(id))) {
            Some(&(_, id)) => id,
            None => {
                let id = self.push(make());
                shard.insert_unique(spread(short), (short, id), |&(short, _)| spread(short));
                id
            }
        };
        recent.with(|recent| recent[slot].set(id.get()));
        id
    }

    fn push(&self, entry: T) -> NonZeroU32 {
        let id = NonZeroU32::new(self.next.fetch_add(1, Ordering::Relaxed)).expect("fewer than 2^32 entries");
        self.cell(id).get_or_init(|| entry);
        id
    }
}

pub(super) fn leak<T: Copy>(items: &[T]) -> &'static [T] {
    Box::leak(items.into())
}

/// How large a type or attribute is when written out. Aliases can make that exponential in the input.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) nodes: u32,
    pub(crate) depth: u32,
}

impl Extent {
    pub(super) const LEAF: Extent = Extent { nodes: 1, depth: 1 };

    pub(crate) fn flat(nodes: usize) -> Extent {
        Extent { nodes: u32::try_from(nodes).unwrap_or(u32::MAX).max(1), depth: 1 }
    }

    pub(super) fn around(children: impl IntoIterator<Item = Extent>) -> Extent {
        children.into_iter().fold(Extent::LEAF, |sum, child| Extent {
            nodes: sum.nodes.saturating_add(child.nodes),
            depth: sum.depth.max(child.depth + 1),
        })
    }
}

/// An interned string: a symbol, an attribute's name, or the text of a string attribute.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(NonZeroU32);

static NAMES: Interner<Box<str>> = Interner::new(1);
thread_local!(static RECENT_NAMES: Recent = const { no_recent() });

impl Name {
    /// Interns `text`.
    pub fn new(text: &str) -> Name {
        lean::apart(|| Name(NAMES.intern(&RECENT_NAMES, text, |entry| **entry == *text, || text.into())))
    }

    /// The text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        NAMES.get(self.0)
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        Name::new(text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
