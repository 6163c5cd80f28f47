//! Copying ops and regions, from one body into another.

use super::{Block, Body, Op, OpState, Point, Region, Value};
use rustc_hash::FxHashMap;

/// What the values and blocks of the original have become in the copy.
#[derive(Default)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    /// Stand-ins for values that were used before they were copied.
    pending: FxHashMap<Value, Value>,
}

impl Mapping {
    /// Says that `original` becomes `copy`, which is a value of `to`.
    pub fn set(&mut self, original: Value, copy: Value, to: &mut Body) {
        self.values.insert(original, copy);
        if let Some(stand_in) = self.pending.remove(&original) {
            to.replace_uses(stand_in, copy);
        }
    }

    /// The copy of a value.
    pub fn value(&self, original: Value) -> Option<Value> {
        self.values.get(&original).copied()
    }

    /// The copy of a block.
    pub fn block(&self, original: Block) -> Option<Block> {
        self.blocks.get(&original).copied()
    }

    /// Copies `op` of `from`, with all that it holds, to `point` in `to`. An operand with no mapping yet is a
    /// placeholder until it gets one.
    pub fn copy_op(&mut self, op: Op, from: &Body, to: &mut Body, point: Point) -> Op {
        let mut state = OpState::of(op, from);
        for operand in &mut state.operands {
            let original = *operand;
            *operand = self
                .value(original)
                .unwrap_or_else(|| *self.pending.entry(original).or_insert_with(|| to.placeholder(original.ty(from))));
        }
        for successor in &mut state.successors {
            *successor = *self.blocks.entry(*successor).or_insert_with(|| to.new_block(&[]));
        }
        state.regions = op.regions(from).iter().map(|_| to.new_region()).collect();
        state.nested = op.nested(from).cloned().map(Box::new);
        let copy = to.create(&mut state, op.location(from));
        to.place(copy, point);
        for (original, result) in op.results(from).zip(copy.results(to)) {
            self.set(original, result, to);
        }
        for (index, &region) in op.regions(from).iter().enumerate() {
            self.copy_blocks(region, from, to, copy.regions(to)[index], None);
        }
        copy
    }

    /// Copies the blocks of `region` of `from` into `target` of `to`, before the given block or at the end.
    /// Arguments that already have a mapping are left out of the copy.
    pub fn copy_blocks(&mut self, region: Region, from: &Body, to: &mut Body, target: Region, before: Option<Block>) {
        for block in region.blocks(from) {
            let copy = *self.blocks.entry(block).or_insert_with(|| to.new_block(&[]));
            to.place_block(copy, target, before);
            for &argument in block.arguments(from) {
                if self.value(argument).is_none() {
                    let new = to.add_argument(copy, argument.ty(from));
                    self.set(argument, new, to);
                }
            }
            for op in block.ops(from) {
                self.copy_op(op, from, to, Point::End(copy));
            }
        }
    }
}
