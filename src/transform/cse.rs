//! Common subexpression elimination, over the dominator tree. It also removes ops that are plainly dead.
//!
//! A read of memory is merged with an earlier one only within a block, and only if nothing between them writes.

use crate::ir::{Block, Body, Dominance, Op, Region, Traits, Value, Verdict};
use crate::rewrite::Anchor;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let known = Known { latest: vec![0; anchor.body.value_bound()], ..Known::default() };
    let mut walk = Walk { known, dominance: None, epochs: 0, dead: Vec::new() };
    walk.region(Region::ROOT, anchor.body);
    walk.dead.into_iter().for_each(|op| anchor.body.erase(op));
    anchor.for_each_nested(run)
}

/// How many ops are found through one value. Any further ones are found by their hash.
const MOST_CHAINED: u32 = 4;

#[derive(Clone, Copy)]
struct Entry {
    op: Op,
    hash: u64,
    /// For a read, the stretch without writes that it is in.
    epoch: u32,
    /// The operand through which it is found, if not by its hash.
    chain: Option<Value>,
    /// The entry before it in that chain, counted from one.
    previous: u32,
}

/// The ops that dominate the current one. Most are found through their newest operand, which in a large function is
/// near in memory where a hash is not.
#[derive(Default)]
struct Known {
    entries: Vec<Entry>,
    /// By value index: the last entry of its chain, counted from one.
    latest: Vec<u32>,
    by_hash: HashTable<u32>,
    /// How many entries lie outside an op that may be isolated from above.
    hidden: usize,
}

impl Known {
    /// The op that `is_same` accepts among those like `new`. Failing that, `new` is added.
    fn find_or_add(&mut self, mut new: Entry, mut is_same: impl FnMut(Op) -> bool) -> Option<Op> {
        let (entries, hash, epoch) = (&self.entries, new.hash, new.epoch);
        let mut matches = |index: usize| {
            let entry = &entries[index];
            entry.hash == hash && entry.epoch == epoch && index >= self.hidden && is_same(entry.op)
        };
        new.previous = new.chain.map_or(0, |value| self.latest[value.index()]);
        let (mut next, mut length) = (new.previous as usize, 0);
        while let Some(index) = next.checked_sub(1) {
            if matches(index) {
                return Some(entries[index].op);
            }
            (next, length) = (entries[index].previous as usize, length + 1);
        }
        new.chain = new.chain.filter(|_| length < MOST_CHAINED);
        if let Some(value) = new.chain {
            self.latest[value.index()] = entries.len() as u32 + 1;
        } else if let Some(&index) = self.by_hash.find(hash, |&index| matches(index as usize)) {
            return Some(entries[index as usize].op);
        } else {
            self.by_hash.insert_unique(hash, entries.len() as u32, |&index| entries[index as usize].hash);
        }
        self.entries.push(new);
        None
    }

    /// Forgets all but the first `length` entries.
    fn truncate(&mut self, length: usize) {
        for (index, entry) in self.entries.iter().enumerate().skip(length).rev() {
            match entry.chain {
                Some(value) => self.latest[value.index()] = entry.previous,
                None => _ = self.by_hash.find_entry(entry.hash, |&own| own as usize == index).map(|own| own.remove()),
            }
        }
        self.entries.truncate(length);
    }
}

struct Walk {
    known: Known,
    dominance: Option<Dominance>,
    epochs: u32,
    dead: Vec<Op>,
}

/// The operands, in one order for a commutative op.
fn operands<'a>(op: Op, swapped: &'a mut [Value; 2], body: &'a Body) -> &'a [Value] {
    match *op.operands(body) {
        [left, right] if right < left && op.has(Traits::COMMUTATIVE, body) => {
            *swapped = [right, left];
            swapped
        }
        ref all => all,
    }
}

impl Walk {
    fn region(&mut self, region: Region, body: &mut Body) {
        let Some(entry) = region.entry(body) else { return };
        let outer = self.known.entries.len();
        if entry.next(body).is_none() {
            self.block(entry, body);
        } else {
            let dominance = self.dominance.get_or_insert_with(|| Dominance::new(body));
            let order = dominance.preorder(region, body).into_iter();
            let order: Vec<_> = order.map(|block| (block, dominance.immediate_dominator(block))).collect();
            let mut open: Vec<(Block, usize)> = Vec::new();
            for (block, parent) in order {
                while let Some((_, start)) = open.pop_if(|top| Some(top.0) != parent) {
                    self.known.truncate(start);
                }
                open.push((block, self.known.entries.len()));
                self.block(block, body);
            }
        }
        if region != Region::ROOT {
            self.known.truncate(outer);
        }
    }

    fn new_epoch(&mut self) -> u32 {
        self.epochs += 1;
        self.epochs
    }

    fn block(&mut self, block: Block, body: &mut Body) {
        let (mut next, mut epoch) = (block.first_op(body), self.new_epoch());
        while let Some(op) = next {
            next = op.next(body);
            if op.is_dead(body) {
                self.dead.push(op);
                continue;
            }
            let open_regions = if op.has(Traits::FIXED_OPS, body) { 0 } else { op.regions(body).len() };
            for index in 0..open_regions {
                let region = op.regions(body)[index];
                // An unknown op may be isolated from above.
                let outer = self.known.hidden;
                if op.has(Traits::UNREGISTERED, body) {
                    self.known.hidden = self.known.entries.len();
                }
                self.region(region, body);
                self.known.hidden = outer;
            }
            if !op.is_removable(body) {
                epoch = self.new_epoch();
            } else if op.regions(body).is_empty() && op.has(Traits::PURE.and(Traits::READS_MEMORY), body) {
                self.merge(op, if op.has(Traits::PURE, body) { 0 } else { epoch }, body);
            }
        }
    }

    fn merge(&mut self, op: Op, epoch: u32, body: &mut Body) {
        let (mut mine, mut theirs) = ([Value::at(0); 2], [Value::at(0); 2]);
        let own = operands(op, &mut mine, body);
        let ty = op.results(body).next().map(|result| result.ty(body));
        let hash = FxBuildHasher.hash_one((op.def(body), own, op.raw_attrs(body), ty, epoch));
        let new = Entry { op, hash, epoch, chain: own.iter().max().copied(), previous: 0 };
        let is_same = |other: Op| other.is_like(op, body) && operands(other, &mut theirs, body) == own;
        if let Some(earlier) = self.known.find_or_add(new, is_same) {
            op.results(body).zip(earlier.results(body)).for_each(|(old, new)| body.replace_uses(old, new));
            self.dead.push(op);
        }
    }
}
