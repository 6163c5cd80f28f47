//! Reading values, blocks and regions.

use super::body::{BLOCK_OWNER, NO_OWNER};
use super::{Attr, Block, Body, Op, Region, Traits, Type, Types, Value};
use std::iter::successors;

/// What defines a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ValueOwner {
    /// It is a result of this op.
    Op(Op),
    /// It is an argument of this block.
    Block(Block),
    /// Nothing does: it is a placeholder, or an argument that was removed.
    Nothing,
}

/// An operand of an op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Use {
    /// The op.
    pub op: Op,
    /// The position among all its operands.
    pub index: usize,
}

impl Value {
    /// Its type.
    #[inline]
    pub fn ty(self, body: &Body) -> Type {
        body.values[self].ty
    }

    /// What defines it.
    #[inline]
    pub fn owner(self, body: &Body) -> ValueOwner {
        match body.values[self].owner {
            owner if owner & BLOCK_OWNER == 0 => ValueOwner::Op(body.op_at(owner as usize)),
            NO_OWNER => ValueOwner::Nothing,
            owner => {
                let index = (owner & !BLOCK_OWNER) as usize;
                ValueOwner::Block(Block::stamped(index, body.blocks[index].mark.stamp()))
            }
        }
    }

    /// The op that it is a result of.
    #[inline]
    pub fn defining_op(self, body: &Body) -> Option<Op> {
        if let ValueOwner::Op(op) = self.owner(body) { Some(op) } else { None }
    }

    /// The block in which it is defined.
    #[inline]
    pub fn block(self, body: &Body) -> Option<Block> {
        match self.owner(body) {
            ValueOwner::Op(op) => op.block(body),
            ValueOwner::Block(block) => Some(block),
            ValueOwner::Nothing => None,
        }
    }

    /// Its position among its op's results or its block's arguments.
    pub fn position(self, body: &Body) -> usize {
        match self.owner(body) {
            ValueOwner::Op(op) => self.index() - body.ops[op].first_result as usize,
            ValueOwner::Block(block) => block
                .arguments(body)
                .iter()
                .position(|&own| own == self)
                .expect("an argument is among those of its block"),
            ValueOwner::Nothing => 0,
        }
    }

    /// Its value, if a constant op defines it.
    #[inline]
    pub fn constant(self, body: &Body) -> Option<Attr> {
        let op = self.defining_op(body)?;
        if op.has(Traits::CONSTANT, body) && !op.def(body).attrs.is_empty() { op.attr_at(0, body) } else { None }
    }

    /// Its uses, the latest first.
    #[inline]
    pub fn uses(self, body: &Body) -> impl Iterator<Item = Use> + '_ {
        successors(body.values[self].first_use, |id| body.uses[id.index()].next).map(|id| {
            let op = body.uses[id.index()].op;
            Use { op, index: id.index() - body.ops[op].first_operand as usize }
        })
    }

    /// Whether anything uses it.
    #[inline]
    pub fn is_used(self, body: &Body) -> bool {
        body.values[self].first_use.is_some()
    }

    /// Whether exactly one operand is this value.
    #[inline]
    pub fn has_one_use(self, body: &Body) -> bool {
        body.values[self].first_use.is_some_and(|id| body.uses[id.index()].next.is_none())
    }
}

impl Block {
    /// Its arguments.
    #[inline]
    pub fn arguments(self, body: &Body) -> &[Value] {
        &body.blocks[self].arguments
    }

    /// Its ops, in order.
    #[inline]
    pub fn ops(self, body: &Body) -> impl Iterator<Item = Op> + '_ {
        successors(self.first_op(body), |op| op.next(body))
    }

    /// Its first op.
    #[inline]
    pub fn first_op(self, body: &Body) -> Option<Op> {
        body.blocks[self].first
    }

    /// Its last op: the terminator, where it needs one.
    #[inline]
    pub fn last_op(self, body: &Body) -> Option<Op> {
        body.blocks[self].last
    }

    /// The blocks that its last op may branch to.
    #[inline]
    pub fn successors(self, body: &Body) -> &[Block] {
        self.last_op(body).map_or(&[], |op| op.successors(body))
    }

    /// The region that holds it.
    #[inline]
    pub fn region(self, body: &Body) -> Option<Region> {
        body.blocks[self].region
    }

    /// The op that holds it, unless it is in the root region.
    #[inline]
    pub fn parent(self, body: &Body) -> Option<Op> {
        self.region(body)?.parent(body)
    }

    /// The block after it.
    #[inline]
    pub fn next(self, body: &Body) -> Option<Block> {
        body.blocks[self].next
    }

    /// The block before it.
    #[inline]
    pub fn prev(self, body: &Body) -> Option<Block> {
        body.blocks[self].prev
    }
}

impl Region {
    /// Its blocks, in order.
    #[inline]
    pub fn blocks(self, body: &Body) -> impl Iterator<Item = Block> + '_ {
        successors(self.entry(body), |block| block.next(body))
    }

    /// Its first block.
    #[inline]
    pub fn entry(self, body: &Body) -> Option<Block> {
        body.regions[self].first
    }

    /// Its last block.
    #[inline]
    pub fn last_block(self, body: &Body) -> Option<Block> {
        body.regions[self].last
    }

    /// The arguments of its first block.
    #[inline]
    pub fn arguments(self, body: &Body) -> &[Value] {
        self.entry(body).map_or(&[], |entry| entry.arguments(body))
    }

    /// The last op of its last block.
    #[inline]
    pub fn terminator(self, body: &Body) -> Option<Op> {
        self.last_block(body)?.last_op(body)
    }

    /// The ops directly in its blocks.
    pub fn ops(self, body: &Body) -> impl Iterator<Item = Op> + '_ {
        self.blocks(body).flat_map(|block| block.ops(body))
    }

    /// The op that holds it, unless it is the root region.
    #[inline]
    pub fn parent(self, body: &Body) -> Option<Op> {
        body.regions[self].op
    }

    /// Appends every op in it, each before those in its regions. Nested bodies are not entered.
    pub fn walk_into(self, ops: &mut Vec<Op>, body: &Body) {
        self.visit(&mut |op| ops.push(op), body);
    }

    pub(crate) fn visit(self, visit: &mut impl FnMut(Op), body: &Body) {
        for block in self.blocks(body) {
            let mut next = block.first_op(body);
            while let Some(first) = next.map(Op::index) {
                // An op is mostly followed by the one that was made after it. Counting on that lets the loads overlap.
                for (data, index) in body.ops[first..].iter().zip(first..) {
                    let op = Op::stamped(index, data.mark.stamp());
                    visit(op);
                    if data.rare.is_some() {
                        op.regions(body).iter().for_each(|region| region.visit(visit, body));
                    }
                    next = data.next;
                    if next.map(Op::index) != Some(index + 1) {
                        break;
                    }
                }
            }
        }
    }
}

impl Body {
    /// The types of `values`.
    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|value| value.ty(self)).collect()
    }
}
