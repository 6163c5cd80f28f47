//! The names of the values that are in scope: a hash table whose entries form a stack, so that a region's names are
//! forgotten without a search.

use crate::ir::Value;

/// A name of at most this many characters is told from all others of such a length by its hash alone.
const EXACT: usize = 9;

/// A name after its `%`, and its hash.
#[derive(Clone, Copy)]
pub(super) struct Hashed<'a>(pub &'a [u8], pub u64);

impl Hashed<'_> {
    /// The name's digits in a base above any character. Names that count up land near one another in the table.
    #[inline(always)]
    pub fn step(hash: u64, byte: u8) -> u64 {
        hash.wrapping_mul(131).wrapping_add(byte.into())
    }

    pub fn of(name: &str) -> Hashed<'_> {
        Hashed(name.as_bytes(), name.bytes().fold(0, Hashed::step))
    }
}

/// The values that one name stands for: `count` of them from `first`.
#[derive(Clone, Copy)]
pub(super) struct Named {
    hash: u64,
    /// Where its `%` stands in the text.
    pub at: u32,
    length: u32,
    pub first: Value,
    pub count: u32,
    /// The entry that was first in its bucket before it, counted from one.
    next: u32,
}

#[derive(Default)]
pub(super) struct ValueNames {
    entries: Vec<Named>,
    /// The latest entry of each, counted from one. Their number is zero or a power of two.
    buckets: Vec<u32>,
}

impl ValueNames {
    #[inline(always)]
    fn bucket(&self, hash: u64) -> usize {
        (hash ^ hash >> 29) as usize & self.buckets.len().wrapping_sub(1)
    }

    /// `text` is the one that the names stand in.
    #[inline(always)]
    pub fn get(&self, Hashed(name, hash): Hashed<'_>, text: &str) -> Option<&Named> {
        let mut next = *self.buckets.get(self.bucket(hash))?;
        loop {
            let entry = self.entries.get((next as usize).wrapping_sub(1))?;
            if entry.hash == hash
                && entry.length as usize == name.len()
                && (name.len() <= EXACT || text.as_bytes()[entry.at as usize + 1..].starts_with(name))
            {
                return Some(entry);
            }
            next = entry.next;
        }
    }

    /// Adds a name, which hides any equal one.
    #[inline(always)]
    pub fn add(&mut self, Hashed(name, hash): Hashed<'_>, at: usize, first: Value, count: u32) {
        if self.entries.len() * 2 >= self.buckets.len() {
            self.reserve(self.entries.len().max(4));
        }
        let bucket = self.bucket(hash);
        let next = std::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32 + 1);
        self.entries.push(Named { hash, at: at as u32, length: name.len() as u32, first, count, next });
    }

    #[inline(never)]
    pub fn reserve(&mut self, more: usize) {
        self.entries.reserve(more);
        self.buckets = vec![0; ((self.entries.len() + more) * 2).next_power_of_two()];
        for index in 0..self.entries.len() {
            let bucket = self.bucket(self.entries[index].hash);
            self.entries[index].next = std::mem::replace(&mut self.buckets[bucket], index as u32 + 1);
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Forgets all but the first `length` names.
    pub fn truncate(&mut self, length: usize) {
        for index in (length..self.entries.len()).rev() {
            let bucket = self.bucket(self.entries[index].hash);
            self.buckets[bucket] = self.entries[index].next;
        }
        self.entries.truncate(length);
    }
}
