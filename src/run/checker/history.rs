//! The accesses to each piece of memory that a later one could race with.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::order::{Access, Class, Clock, Link, Reach};

/// For each kind of access, the last one and the last at each distance from it. If any access of a kind is not
/// separated from a new one by a barrier, one of those is not either, so the order of execution does not matter.
#[derive(Clone, Default)]
pub(super) struct History {
    /// The last plain read and write.
    last: [Access; 2],
    others: Option<Box<Others>>,
}

/// Each with its distance from the last of its kind.
type Others = SmallVec<[(Access, Reach); 3]>;

/// The histories of some granules, and what has been released to the atomics there, by offset.
#[derive(Default)]
pub(super) struct Page {
    pub histories: Vec<History>,
    pub releases: FxHashMap<i64, Link>,
}

impl History {
    pub fn clear(&mut self) {
        self.last = Default::default();
        self.others.iter_mut().for_each(|others| others.clear());
    }

    /// Puts `access` in the place for its kind and this distance, and returns what was there.
    fn keep(&mut self, access: Access, distance: Reach) -> Access {
        let kind = |access: &Access| (access.writes, access.reach == Reach::Invocation);
        let others = self.others.get_or_insert_default();
        match others.iter_mut().find(|other| other.1 == distance && kind(&other.0) == kind(&access)) {
            Some(other) => std::mem::replace(&mut other.0, access),
            None => {
                others.push((access, distance));
                Access::default()
            }
        }
    }

    /// Records `new`, and adds the accesses that no barrier separates from it to `conflicts`.
    #[inline]
    pub fn record(&mut self, new: Access, class: Class, clock: &Clock<'_>, conflicts: &mut Vec<Access>) {
        let mut is_ordered = true;
        let mut test = |old: &Access| {
            if (old.writes || new.writes) && old.time != 0 && !clock.separates(old, &new, class) {
                is_ordered = false;
                if conflicts.iter().all(|known| (known.site, known.group) != (old.site, old.group)) {
                    conflicts.push(*old);
                }
            }
        };
        self.last.iter().for_each(&mut test);
        if let Some(others) = &self.others {
            others.iter().for_each(|other| test(&other.0));
        }
        let old = if new.reach == Reach::Invocation {
            if new.writes && is_ordered {
                self.clear();
            }
            std::mem::replace(&mut self.last[usize::from(new.writes)], new)
        } else {
            self.keep(new, Reach::Invocation)
        };
        let distance = clock.distance(&old, new.group, new.lane);
        if old.time != 0 && distance != Reach::Invocation {
            self.keep(old, distance);
        }
    }
}
