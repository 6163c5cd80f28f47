//! What one thread has found. Only the first case at each place is put into words.

use crate::ir::lean;
use rustc_hash::FxHashMap;

use super::code::Code;
use super::memory::Spot;
use crate::run::source::Source;
use crate::run::{Finding, FindingKind};

/// A kind, and the sites of an error and of its note.
pub(super) type Key = (FindingKind, u32, u32);

pub(super) struct Entry {
    /// The workgroup of the first case, and how many entries came before it.
    pub order: (u32, usize),
    pub count: u64,
    pub message: String,
    pub note: Option<String>,
}

#[derive(Default)]
pub(super) struct Log {
    pub entries: FxHashMap<Key, Entry>,
    /// The op that made an undefined value, and the unwritten memory that it read, if it did.
    pub origins: Vec<(u32, Option<Spot>)>,
    numbers: FxHashMap<(u32, Option<Spot>), u32>,
    /// The workgroup, the invocation and the site at which time ran out.
    pub stopped: Option<(u32, u32, u32)>,
}

impl Log {
    pub fn origin(&mut self, site: u32, spot: Option<Spot>) -> u32 {
        *self.numbers.entry((site, spot)).or_insert_with(|| {
            self.origins.push((site, spot));
            self.origins.len() as u32 - 1
        })
    }

    /// Counts one more case, if there has been one.
    pub fn repeats(&mut self, key: Key) -> bool {
        self.entries.get_mut(&key).map(|entry| entry.count += 1).is_some()
    }

    pub fn add(&mut self, key: Key, group: u32, message: String, note: Option<String>) {
        self.entries.insert(key, Entry { order: (group, self.entries.len()), count: 1, message, note });
    }
}

/// One finding for each kind and pair of places in the source, in the order in which they happened.
pub(super) fn findings(logs: Vec<Log>, code: &Code, source: &Source) -> Vec<Finding> {
    let mut all: Vec<_> = logs.into_iter().flat_map(|log| log.entries).collect();
    lean::sort_by_key(&mut all, |(_, entry)| entry.order);
    let mut merged = Vec::<(_, _, _, Entry)>::new();
    for ((kind, site, other), entry) in all {
        let (here, there) = (code.sites[site as usize].location, code.sites[other as usize].location);
        let is_same = |known: &&mut (_, _, _, Entry)| {
            known.0 == kind && [(here, there), (there, here)].contains(&(known.1, known.2))
        };
        match merged.iter_mut().find(is_same) {
            Some(known) => known.3.count += entry.count,
            None => merged.push((kind, here, there, entry)),
        }
    }
    let finding = |(kind, here, there, Entry { count, message, note, .. })| {
        let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
        let note = note.map(|note| source.render(there, "note", &note)).unwrap_or_default();
        Finding::new(kind, count, source.render(here, "error", &format!("{kind}: {message}{times}")) + &note)
    };
    merged.into_iter().map(finding).collect()
}
