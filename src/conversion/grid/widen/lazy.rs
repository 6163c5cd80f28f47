//! The arithmetic that only a failed guess needs. It is written where it is used, so the usual path has none of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::conversion::grid::ops::GuessOp;
use crate::ir::{Body, Op, Traits, Value};

/// The most ops that are repeated for one use.
const MOST_OPS: usize = 24;

pub(super) struct Lazy {
    /// With the number of ops that each takes.
    ops: FxHashMap<Op, usize>,
    /// Those that are written in another block than their own.
    travelling: FxHashSet<Op>,
}

impl Lazy {
    pub fn of(body: &Body) -> Lazy {
        let (all, mut idle) = (body.walk(), FxHashSet::default());
        for &op in all.iter().rev().filter(|op| op.has(Traits::PURE, body) && op.results(body).len() == 1) {
            let mut uses = op.result(0, body).uses(body);
            if op.is::<GuessOp>(body)
                || uses.all(|each| idle.contains(&each.op) && (each.index == 0 || !each.op.is::<GuessOp>(body)))
            {
                idle.insert(op);
            }
        }
        let mut lazy = Lazy { ops: FxHashMap::default(), travelling: FxHashSet::default() };
        for &op in all.iter().filter(|op| idle.contains(op) && !op.has(Traits::CONSTANT, body)) {
            let costs = op.operands(body).iter().filter_map(|operand| lazy.ops.get(&operand.defining_op(body)?));
            let cost = 1 + costs.sum::<usize>();
            lazy.ops.extend((cost <= MOST_OPS || op.is::<GuessOp>(body)).then_some((op, cost)));
        }
        for &op in all.iter().rev() {
            if lazy.has(op) && lazy.outlives_its_block(op.result(0, body), body) {
                lazy.travelling.insert(op);
            }
        }
        lazy
    }

    pub fn has(&self, op: Op) -> bool {
        self.ops.contains_key(&op)
    }

    pub fn outlives_its_block(&self, value: Value, body: &Body) -> bool {
        value.uses(body).any(|each| each.op.block(body) != value.block(body) || self.travelling.contains(&each.op))
    }
}
