//! The storage of the IR: flat vectors, indexed by typed handles.
//!
//! A handle means something only in the body that made it, and in later copies of that body. Slots are never reused,
//! so ops made after some moment are exactly those with a higher index. [`stamp`](super::stamp) has the checks.

use super::stamp::{Mark, RegionStamp, Stamp, Stamper};
use super::verify::{Fits, Seal};
use super::{Attr, Location, Name, OpDef, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::num::NonZeroU32;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($stamp:ident);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32, pub(super) $stamp);

        impl $name {
            /// The handle with this index, which any body takes for its own.
            #[allow(dead_code, reason = "no block is found by its index")]
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                Self::stamped(index, $stamp::ANY)
            }

            #[inline]
            pub(super) const fn stamped(index: usize, stamp: $stamp) -> Self {
                Self(NonZeroU32::new(index as u32 + 1).expect("fewer than 2^32 entities in a body"), stamp)
            }

            /// A small number that is unique in the body, for dense side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0).finish()
            }
        }
    )*};
}

handles! {
    /// An operation.
    Op(Stamp);
    /// An op's result or a block's argument.
    Value(Stamp);
    /// A list of ops, with arguments.
    Block(Stamp);
    /// A list of blocks.
    Region(RegionStamp);
}

impl Region {
    /// The region that a body is the storage of.
    pub const ROOT: Region = Region::at(0);
}

impl Value {
    /// The result of the same op that stands `count` places later.
    #[inline]
    pub(crate) fn after(self, count: usize) -> Value {
        Value::stamped(self.index() + count, self.1)
    }
}

/// One operand of one op.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct UseId(NonZeroU32);

impl UseId {
    #[inline]
    pub(super) const fn at(index: usize) -> UseId {
        UseId(NonZeroU32::new(index as u32 + 1).expect("fewer than 2^32 operands in a body"))
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A body with more ops than this does not stay in a core's own cache.
const CACHED_OPS: usize = 4096;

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
    pub fits: Fits,
    pub mark: Mark,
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
    pub mark: Mark,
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
    pub mark: Mark,
}

#[derive(Clone, Default)]
pub(super) struct RegionData {
    pub op: Option<Op>,
    pub first: Option<Block>,
    pub last: Option<Block>,
    pub mark: Mark,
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
    /// Whether any op here has ever had a body of its own.
    pub(super) has_nested: bool,
    /// Its atomics lie apart, so that the compiler can take all that a `&Body` points at as unchanging.
    pub(super) seal: Box<Seal>,
    /// How many of the first ops had been erased when it was last sealed. Only speed depends on it.
    pub(super) erased: usize,
    pub(super) stamper: Stamper,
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
            has_nested: false,
            seal: Box::default(),
            erased: 0,
            stamper: Stamper::default(),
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
        self.slots.reserve_exact(ops);
    }

    /// Likewise, for ops that have about as many operands as those that are here.
    pub(crate) fn reserve_alike(&mut self, ops: usize) {
        let share = |have: usize| (have as u64 * ops as u64 / self.ops.len().max(1) as u64) as usize;
        let (operands, slots) = (share(self.operands.len()), share(self.slots.len()));
        self.ops.reserve_exact(ops);
        self.values.reserve_exact(ops);
        self.operands.reserve_exact(operands);
        self.uses.reserve_exact(operands);
        self.slots.reserve_exact(slots);
    }

    /// Likewise for blocks, and for the branches and regions that go with them.
    pub(crate) fn reserve_blocks(&mut self, blocks: usize) {
        self.blocks.reserve_exact(blocks);
        self.rare.reserve_exact(blocks);
        self.regions.reserve_exact(blocks / 4);
    }

    /// Brings a small body into the cache. These loads overlap, where those that follow handles wait for one another.
    pub(crate) fn prefetch(&self) {
        fn touch<T>(items: &[T], read: impl Fn(&T) -> usize) -> usize {
            items.iter().step_by((64 / size_of::<T>()).max(1)).map(read).fold(0, usize::wrapping_add)
        }
        if let live @ [first, ..] = &self.ops[self.erased..]
            && live.len() <= CACHED_OPS
        {
            std::hint::black_box([
                touch(live, |op| op.operand_count as usize),
                touch(&self.values[first.first_result as usize..], |value| value.owner as usize),
                touch(&self.operands[first.first_operand as usize..], |value| value.index()),
                touch(&self.blocks, |block| block.first.map_or(0, Op::index)),
                touch(&self.rare, |rare| rare.regions.len()),
            ]);
        }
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
        let mut ops = Vec::with_capacity(self.ops.len() - self.erased);
        self.walk_with(|op| ops.push(op));
        ops
    }

    /// Calls `visit` on each op of [`Body::walk`], and makes no list.
    #[inline]
    pub fn walk_with(&self, mut visit: impl FnMut(Op)) {
        Region::ROOT.visit(&mut visit, self);
    }

    /// Every region that was ever made here. Those of erased ops are empty.
    pub(crate) fn all_regions(&self) -> impl Iterator<Item = Region> + use<> {
        self.regions
            .iter()
            .enumerate()
            .map(|(index, data)| Region::stamped(index, data.mark.stamp().into()))
            .collect::<SmallVec<[_; 4]>>()
            .into_iter()
    }

    /// Every op, in the order in which they were made. That is cheaper than [`Body::walk`].
    pub fn unordered_ops(&self) -> impl Iterator<Item = Op> + '_ {
        (0..self.ops.len()).map(|index| self.op_at(index)).filter(|op| op.block(self).is_some())
    }

    /// Every `T`, in the order in which they were made.
    pub fn ops_of<T: super::OpClass>(&self) -> impl Iterator<Item = T> + '_ {
        let found = self.ops.iter().enumerate().filter(|(_, data)| data.def == T::def() && data.block.is_some());
        found.map(|(index, _)| T::wrap(self.op_at(index)))
    }

    /// The op with this [`Op::index`].
    #[inline]
    pub(crate) fn op_at(&self, index: usize) -> Op {
        Op::stamped(index, self.ops[index].mark.stamp())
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
        if !self.has_nested {
            return Vec::new();
        }
        let mut ops = Vec::new();
        self.walk_with(|op| ops.extend(op.nested(self).map(|_| op)));
        ops
    }

    /// Roughly the number of ops here and in nested bodies.
    pub(crate) fn weight(&self) -> usize {
        self.ops.len() + self.nested_bodies().map(Body::weight).sum::<usize>()
    }

    /// In no order.
    pub(super) fn nested_bodies(&self) -> impl Iterator<Item = &Body> {
        if self.has_nested { &self.rare[..] } else { &[] }.iter().filter_map(|rare| rare.nested.as_deref())
    }

    #[inline]
    pub(super) fn rare(&self, op: Op) -> Option<&Rare> {
        self.ops[op].rare.map(|index| &self.rare[index.get() as usize - 1])
    }

    pub(super) fn rare_mut(&mut self, op: Op) -> &mut Rare {
        let index = *self.ops[op].rare.get_or_insert_with(|| {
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
    fn a_binary_op_takes_100_bytes_without_its_stamps() {
        let (stamp, mark) = (size_of::<Stamp>(), size_of::<Mark>());
        let (op, value) = (size_of::<OpData>() - (3 * stamp + mark).next_multiple_of(8), size_of::<ValueData>() - mark);
        let operand = size_of::<Value>() + size_of::<UseData>() - 2 * stamp;
        assert_eq!((op, value, operand), (56, 12, 16));
    }
}
