//! Catches a handle that is given to another body than its own, or that is built on after it was erased.
//!
//! With debug assertions, each handle and each slot has the stamp of the body that made it. A copy of a body keeps the
//! stamps that are there, so the old handles serve both, and gives what is made later a new one. Without debug
//! assertions these types are empty, and the checks are no code.

use super::body::{BlockData, OpData, RegionData, ValueData};
use super::{Block, Body, Op, Region, Value, ValueOwner};
use std::cmp::Ordering;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{self, AtomicU32};

/// How many of each word there are.
const KEPT: usize = cfg!(debug_assertions) as usize;

/// Which body made a handle. It takes no part in comparisons, so that those give the same in every build.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp([Word; KEPT]);

/// Bytes, which unlike a `u32` align nothing when there are none.
type Word = [u8; 4];

/// Likewise for a region. It does take part, so that [`Region::ROOT`] can be a pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RegionStamp([Word; KEPT]);

impl Stamp {
    pub const ANY: Stamp = Stamp([[0; 4]; KEPT]);
}

impl RegionStamp {
    pub const ANY: RegionStamp = RegionStamp(Stamp::ANY.0);
}

impl From<Stamp> for RegionStamp {
    #[inline]
    fn from(stamp: Stamp) -> RegionStamp {
        RegionStamp(stamp.0)
    }
}

impl PartialEq for Stamp {
    #[inline(always)]
    fn eq(&self, _: &Stamp) -> bool {
        true
    }
}

impl Eq for Stamp {}

impl PartialOrd for Stamp {
    #[inline]
    fn partial_cmp(&self, other: &Stamp) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Stamp {
    #[inline]
    fn cmp(&self, _: &Stamp) -> Ordering {
        Ordering::Equal
    }
}

impl std::hash::Hash for Stamp {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// What a slot knows about itself: its stamp, and whether it has been erased.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark(Stamp, [u32; KEPT]);

impl Mark {
    #[inline(always)]
    pub fn stamp(self) -> Stamp {
        self.0
    }

    #[inline]
    pub fn erase(&mut self) {
        self.1 = [1; KEPT];
    }

    fn is_erased(self) -> bool {
        self.1.contains(&1)
    }
}

/// The stamp that a body gives out. A clone has another.
pub(super) struct Stamper(Stamp);

impl Stamper {
    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark(self.0, [0; KEPT])
    }
}

impl Default for Stamper {
    #[inline]
    fn default() -> Stamper {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Stamper(Stamp(std::array::from_fn(|_| NEXT.fetch_add(1, atomic::Ordering::Relaxed).to_ne_bytes())))
    }
}

impl Clone for Stamper {
    fn clone(&self) -> Stamper {
        Stamper::default()
    }
}

#[cold]
fn foreign(handle: &dyn std::fmt::Debug) -> ! {
    panic!(
        "{handle:?} belongs to another body. Each function and each module has a body of its own, and a handle means \
         nothing outside the one that made it: pass the value as an argument, or copy its op with a `Mapping`"
    )
}

macro_rules! slots {
    ($($handle:ident $data:ident),*) => {$(
        impl $handle {
            /// Its index among `slots`, if that is where it is from.
            #[inline(always)]
            fn index_in(self, slots: &[$data]) -> usize {
                let index = self.index();
                if let [stamp] = self.1.0[..] {
                    let stamp = u32::from_ne_bytes(stamp);
                    if index >= slots.len() || stamp != 0 && stamp != u32::from_ne_bytes(slots[index].mark.0.0[..][0]) {
                        foreign(&self);
                    }
                }
                index
            }
        }

        impl Index<$handle> for Vec<$data> {
            type Output = $data;

            #[inline(always)]
            fn index(&self, handle: $handle) -> &$data {
                let slots = self.as_slice();
                &slots[handle.index_in(slots)]
            }
        }

        impl IndexMut<$handle> for Vec<$data> {
            #[inline(always)]
            fn index_mut(&mut self, handle: $handle) -> &mut $data {
                let slots = self.as_mut_slice();
                &mut slots[handle.index_in(slots)]
            }
        }
    )*};
}

slots!(Op OpData, Value ValueData, Block BlockData, Region RegionData);

impl Body {
    /// `attempt` completes "cannot".
    #[inline]
    pub(super) fn check_op(&self, op: Op, attempt: &str) {
        debug_assert!(
            !self.ops[op].mark.is_erased(),
            "cannot {attempt} {op:?}, a '{}': it has been erased",
            op.name(self)
        );
    }

    #[inline]
    pub(super) fn check_block(&self, block: Block, attempt: &str) {
        debug_assert!(!self.blocks[block].mark.is_erased(), "cannot {attempt} {block:?}: it has been erased");
    }

    /// Checks that `values` are this body's, which equal handles need not be.
    #[inline]
    pub(super) fn check_own(&self, values: [Value; 2]) {
        if cfg!(debug_assertions) {
            values.into_iter().for_each(|value| _ = value.index_in(&self.values));
        }
    }

    /// Checks that `value` can become an operand.
    #[inline]
    pub(super) fn check_value(&self, value: Value) {
        if cfg!(debug_assertions) {
            match value.owner(self) {
                ValueOwner::Op(op) => self.check_op(op, "use a result of"),
                ValueOwner::Block(block) => self.check_block(block, "use an argument of"),
                ValueOwner::Nothing => {}
            }
        }
    }
}
