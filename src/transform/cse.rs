//! Common subexpression elimination, over the dominator tree. It also removes ops that are plainly dead.
//!
//! A read of memory is merged with an earlier one only within a block, and only if nothing between them writes.

use crate::ir::{Block, Body, Dominance, Op, Region, Traits, Value, Verdict};
use crate::rewrite::Anchor;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let known = HashTable::with_capacity(anchor.body.op_bound());
    let mut walk = Walk { known, entered: Vec::new(), dominance: None, epochs: 0, dead: Vec::new() };
    walk.region(Region::ROOT, anchor.body);
    walk.dead.into_iter().for_each(|op| anchor.body.erase(op));
    anchor.for_each_nested(run)
}

struct Walk {
    /// The ops that dominate the current one: hash, op, and for a read the stretch without writes that it is in.
    known: HashTable<(u64, Op, u32)>,
    entered: Vec<(u64, Op)>,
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
        let outer = self.entered.len();
        if entry.next(body).is_none() {
            self.block(entry, body);
        } else {
            let dominance = self.dominance.get_or_insert_with(|| Dominance::new(body));
            let order = dominance.preorder(region, body).into_iter();
            let order: Vec<_> = order.map(|block| (block, dominance.immediate_dominator(block))).collect();
            let mut open: Vec<(Block, usize)> = Vec::new();
            for (block, parent) in order {
                while let Some((_, start)) = open.pop_if(|top| Some(top.0) != parent) {
                    self.leave(start);
                }
                open.push((block, self.entered.len()));
                self.block(block, body);
            }
        }
        if region != Region::ROOT {
            self.leave(outer);
        }
    }

    fn leave(&mut self, start: usize) {
        for (hash, op) in self.entered.drain(start..) {
            if let Ok(entry) = self.known.find_entry(hash, |known| known.1 == op) {
                entry.remove();
            }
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
                let outer = op.has(Traits::UNREGISTERED, body).then(|| std::mem::take(&mut self.known));
                self.region(region, body);
                self.known = outer.unwrap_or_else(|| std::mem::take(&mut self.known));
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
        let same = |&(other_hash, other, when): &(u64, Op, u32)| {
            other_hash == hash && when == epoch && other.is_like(op, body) && operands(other, &mut theirs, body) == own
        };
        match self.known.find(hash, same) {
            Some(&(_, earlier, _)) => {
                op.results(body).zip(earlier.results(body)).for_each(|(old, new)| body.replace_uses(old, new));
                self.dead.push(op);
            }
            None => {
                self.known.insert_unique(hash, (hash, op, epoch), |known| known.0);
                self.entered.push((hash, op));
            }
        }
    }
}
