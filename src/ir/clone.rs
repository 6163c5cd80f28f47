//! Copying ops and regions, within a body or from one into another.

use super::{Block, Body, Builder, Op, OpState, Point, Region, Traits, Value, Values};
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

    /// Says that branches to `original` become branches to `copy`.
    pub fn set_block(&mut self, original: Block, copy: Block) {
        self.blocks.insert(original, copy);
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

/// Within one body. A value or a block that has no mapping stays as it is, so the copy uses what the original did.
impl Mapping {
    /// Clones `op`, with all that it holds, at the builder's point.
    pub fn clone_op(&mut self, op: impl Into<Op>, builder: &mut Builder<'_>) -> Op {
        let mut made = Vec::new();
        let copy = self.duplicate(op.into(), &mut made, builder);
        builder.put(copy);
        self.redirect(&made, builder);
        copy
    }

    /// Clones the blocks of `region` into `target`, before the given block or at the end. Arguments that already have a
    /// mapping are left out of the copy.
    pub fn clone_blocks(&mut self, region: Region, target: Region, before: Option<Block>, body: &mut Body) {
        let mut made = Vec::new();
        let copies = self.duplicate_blocks(region, true, &mut made, body);
        copies.into_iter().for_each(|copy| body.place_block(copy, target, before));
        self.redirect(&made, body);
    }

    /// Clones the ops of `region`, which has one block, at the builder's point, with `arguments` in place of its own.
    /// Its terminator is left out, and the copies of that op's operands are returned.
    pub fn inline_region(&mut self, region: Region, arguments: &[Value], builder: &mut Builder<'_>) -> Values {
        let block = region.entry(builder).filter(|entry| entry.next(builder).is_none());
        let block = block.expect("a region that is inlined has one block");
        assert_eq!(
            block.arguments(builder).len(),
            arguments.len(),
            "a region is inlined with one value for each argument"
        );
        self.values.extend(block.arguments(builder).iter().copied().zip(arguments.iter().copied()));
        let (mut ops, mut made) = (block.ops(builder).collect::<Vec<_>>(), Vec::new());
        let end = ops.pop_if(|last| last.has(Traits::TERMINATOR, builder));
        let copies: Vec<_> = ops.into_iter().map(|op| self.duplicate(op, &mut made, builder)).collect();
        copies.into_iter().for_each(|copy| builder.put(copy));
        self.redirect(&made, builder);
        end.iter().flat_map(|end| end.operands(builder)).map(|&value| self.value(value).unwrap_or(value)).collect()
    }

    /// A copy that stands nowhere, and still uses what the original does. It and the ops in it are added to `made`.
    fn duplicate(&mut self, op: Op, made: &mut Vec<Op>, body: &mut Body) -> Op {
        let mut state = OpState::of(op, body);
        state.nested = op.nested(body).cloned().map(Box::new);
        for region in op.regions(body).to_vec() {
            let (copies, target) = (self.duplicate_blocks(region, false, made, body), body.new_region());
            copies.into_iter().for_each(|copy| body.place_block(copy, target, None));
            state.regions.push(target);
        }
        let copy = body.create(&mut state, op.location(body));
        self.values.extend(op.results(body).zip(copy.results(body)));
        made.push(copy);
        copy
    }

    fn duplicate_blocks(
        &mut self,
        region: Region,
        skips_mapped: bool,
        made: &mut Vec<Op>,
        body: &mut Body,
    ) -> Vec<Block> {
        let blocks: Vec<_> = region.blocks(body).collect();
        let duplicate = |block: Block| {
            // Only the caller's mappings count, not those of an earlier clone.
            let earlier = self.block(block);
            let copy = body.new_block(&[]);
            self.blocks.insert(block, copy);
            for argument in Values::from_slice(block.arguments(body)) {
                let given = self.value(argument).filter(|given| earlier.is_none() || given.block(body) != earlier);
                if !skips_mapped || given.is_none() {
                    self.values.insert(argument, body.add_argument(copy, argument.ty(body)));
                }
            }
            for op in block.ops(body).collect::<Vec<_>>() {
                let new = self.duplicate(op, made, body);
                body.place(new, Point::End(copy));
            }
            copy
        };
        blocks.into_iter().map(duplicate).collect()
    }

    /// Maps the operands and successors of `made`. That comes last, since a use may stand before its definition.
    fn redirect(&self, made: &[Op], body: &mut Body) {
        for &op in made {
            for index in 0..op.operands(body).len() {
                self.value(op.operand(index, body)).into_iter().for_each(|copy| body.set_operand(op, index, copy));
            }
            for index in 0..op.successors(body).len() {
                self.block(op.successors(body)[index]).into_iter().for_each(|copy| body.set_successor(op, index, copy));
            }
        }
    }
}
