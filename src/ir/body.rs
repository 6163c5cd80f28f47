//! The storage of the IR: flat vectors, indexed by typed handles.
//!
//! A handle means something only in the body that made it. Slots are never reused, so a stale handle is harmless
//! and ops made after some moment are exactly those with a higher index.

use super::{Attr, Location, Name, OpDef, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::num::NonZeroU32;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self(NonZeroU32::new(index as u32 + 1).expect("fewer than 2^32 entities in a body"))
            }

            /// A small number that is unique in the body, for dense side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}

handles! {
    /// An operation.
    Op;
    /// An op's result or a block's argument.
    Value;
    /// A list of ops, with arguments.
    Block;
    /// A list of blocks.
    Region;
    /// One operand of one op.
    UseId;
}

impl Region {
    /// The region that a body is the storage of.
    pub const ROOT: Region = Region::at(0);
}

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;
/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

#[derive(Clone)]
pub(super) struct OpData {
    pub def: &'static OpDef,
    pub location: Location,
    pub block: Option<Block>,
    pub prev: Option<Op>,
    pub next: Option<Op>,
    pub first_operand: u32,
    pub operand_count: u32,
    pub first_result: u32,
    pub result_count: u32,
    /// Where its declared attributes start in `Body::slots`. The sizes of its variable groups follow them.
    pub first_slot: u32,
    pub rare: Option<NonZeroU32>,
}

/// What few ops have.
#[derive(Clone, Default)]
pub(super) struct Rare {
    pub regions: SmallVec<[Region; 4]>,
    pub successors: SmallVec<[Block; 4]>,
    pub dictionary: Option<Attr>,
    pub nested: Option<Box<Body>>,
}

/// Set in `ValueData::owner` when the rest is a block's index.
pub(super) const BLOCK_OWNER: u32 = 1 << 31;
pub(super) const NO_OWNER: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct ValueData {
    pub ty: Type,
    pub owner: u32,
    pub first_use: Option<UseId>,
}

#[derive(Clone)]
pub(super) struct UseData {
    pub op: Op,
    pub prev: Option<UseId>,
    pub next: Option<UseId>,
}

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub region: Option<Region>,
    pub prev: Option<Block>,
    pub next: Option<Block>,
    pub first: Option<Op>,
    pub last: Option<Op>,
    pub arguments: Values,
}

#[derive(Clone, Default)]
pub(super) struct RegionData {
    pub op: Option<Op>,
    pub first: Option<Block>,
    pub last: Option<Block>,
}

/// The region of one op that is isolated from above, with everything in it up to the next such op.
#[derive(Clone)]
pub struct Body {
    pub(super) ops: Vec<OpData>,
    pub(super) rare: Vec<Rare>,
    pub(super) slots: Vec<u32>,
    pub(super) values: Vec<ValueData>,
    /// Parallel to `uses`, so that an op's operands are a slice.
    pub(super) operands: Vec<Value>,
    pub(super) uses: Vec<UseData>,
    pub(super) blocks: Vec<BlockData>,
    pub(super) regions: Vec<RegionData>,
    /// The symbols directly in the root region. Of two with one name, the one placed last.
    pub(super) symbols: FxHashMap<Name, Op>,
    /// Counts the times that an op, a block or a nested body was taken from its place.
    pub(crate) moves: u32,
}

impl Default for Body {
    fn default() -> Body {
        Body {
            ops: Vec::new(),
            rare: Vec::new(),
            slots: Vec::new(),
            values: Vec::new(),
            operands: Vec::new(),
            uses: Vec::new(),
            blocks: Vec::new(),
            regions: vec![RegionData::default()],
            symbols: FxHashMap::default(),
            moves: 0,
        }
    }
}

impl Body {
    /// A body whose root region has one empty block.
    pub fn with_block() -> (Body, Block) {
        let mut body = Body::default();
        let block = body.append_block(Region::ROOT, &[]);
        (body, block)
    }

    /// Makes room for about this many more ops, and no more: call it once, not for each op.
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve_exact(ops);
        self.values.reserve_exact(ops);
        self.operands.reserve_exact(ops * 2);
        self.uses.reserve_exact(ops * 2);
    }

    /// The first block of the root region.
    #[inline]
    pub fn entry(&self) -> Option<Block> {
        Region::ROOT.entry(self)
    }

    /// The ops directly in the root region.
    pub fn top_ops(&self) -> impl Iterator<Item = Op> + '_ {
        Region::ROOT.ops(self)
    }

    /// Every op, each before those in its regions. Nested bodies are not entered.
    pub fn walk(&self) -> Vec<Op> {
        let mut ops = Vec::with_capacity(self.ops.len());
        Region::ROOT.walk_into(&mut ops, self);
        ops
    }

    /// Every region that was ever made here. Those of erased ops are empty.
    pub(crate) fn all_regions(&self) -> impl Iterator<Item = Region> + use<> {
        (0..self.regions.len()).map(Region::at)
    }

    /// Every op, in the order in which they were made. That is cheaper than [`Body::walk`].
    pub fn unordered_ops(&self) -> impl Iterator<Item = Op> + '_ {
        (0..self.ops.len()).map(Op::at).filter(|op| op.block(self).is_some())
    }

    /// Every `T`, in the order in which they were made.
    pub fn ops_of<T: super::OpClass>(&self) -> impl Iterator<Item = T> + '_ {
        let found = self.ops.iter().enumerate().filter(|(_, data)| data.def == T::def() && data.block.is_some());
        found.map(|(index, _)| T::wrap(Op::at(index)))
    }

    /// The symbol with this name, directly in the root region.
    #[inline]
    pub fn symbol(&self, name: Name) -> Option<Op> {
        self.symbols.get(&name).copied()
    }

    /// More than the [`Op::index`] of any op.
    #[inline]
    pub fn op_bound(&self) -> usize {
        self.ops.len()
    }

    /// More than the [`Value::index`] of any value.
    #[inline]
    pub fn value_bound(&self) -> usize {
        self.values.len()
    }

    /// More than the [`Block::index`] of any block.
    #[inline]
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// The ops that own a body, in order.
    pub fn isolated_ops(&self) -> Vec<Op> {
        if self.rare.iter().all(|rare| rare.nested.is_none()) {
            return Vec::new();
        }
        let mut ops = self.walk();
        ops.retain(|op| op.nested(self).is_some());
        ops
    }

    /// Roughly the number of ops here and in nested bodies.
    pub(crate) fn weight(&self) -> usize {
        self.ops.len() + self.rare.iter().filter_map(|rare| rare.nested.as_deref()).map(Body::weight).sum::<usize>()
    }

    #[inline]
    pub(super) fn rare(&self, op: Op) -> Option<&Rare> {
        self.ops[op.index()].rare.map(|index| &self.rare[index.get() as usize - 1])
    }

    pub(super) fn rare_mut(&mut self, op: Op) -> &mut Rare {
        let index = *self.ops[op.index()].rare.get_or_insert_with(|| {
            self.rare.push(Rare::default());
            NonZeroU32::new(self.rare.len() as u32).expect("one was just pushed")
        });
        &mut self.rare[index.get() as usize - 1]
    }
}

/// A whole program: one op, usually a `builtin.module`, and the body that holds it.
#[derive(Clone)]
pub struct Module {
    /// Holds the root op and nothing else.
    pub holder: Body,
    /// The root op.
    pub root: Op,
}

impl Module {
    /// The program whose root `build` makes.
    pub fn build<T: Into<Op>>(location: Location, build: impl FnOnce(&mut super::Builder<'_>) -> T) -> Module {
        let (mut holder, block) = Body::with_block();
        let root = build(&mut super::Builder::new(&mut holder, super::Point::End(block), location)).into();
        Module { holder, root }
    }

    /// What is in the root op, if that is isolated from above, as modules and functions are.
    pub fn body(&self) -> Option<&Body> {
        self.root.nested(&self.holder)
    }

    /// Likewise, to change it.
    pub fn body_mut(&mut self) -> Option<&mut Body> {
        self.root.nested_mut(&mut self.holder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binary_op_takes_100_bytes() {
        let operand = size_of::<Value>() + size_of::<UseData>();
        assert_eq!((size_of::<OpData>(), size_of::<ValueData>(), operand), (56, 12, 16));
    }
}
