//! Divides a large function into parts, which LLVM can compile side by side, and each in less time for its size.
//!
//! A part is a function with the code of consecutive blocks of the invocation. It is called with the number of the block
//! to start at, and returns the number of the one to go on with. The loops over workgroups and batches stay behind and
//! make these calls. No value passes from part to part but in the batch's frame.

use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::blocks::{Blocks, length};
use super::frame::size_of;
use crate::conversion::grid::PART_INFIX;
use crate::conversion::grid::flow::Flow;
use crate::conversion::grid::ops::has_barrier;
use crate::dialect::llvm::*;
use crate::ir::{Attr, Block, Body, Builder, Location, Mapping, Name, OpClass, Point, Region, Traits, Type, Value};

/// With fewer ops, a second clang would gain little more than its start takes. Four times the ops give twice the parts.
const TWO_PARTS: usize = 2000;
const MOST_PARTS: usize = 8;
/// Beside a block with this many ops of the invocation, a call costs next to nothing.
const LONG_BLOCK: usize = 200;

/// The function of a part.
pub(in crate::conversion::grid) struct Part {
    pub name: Name,
    pub ty: FuncType,
    /// A dictionary for each parameter.
    pub promises: Vec<Attr>,
    pub body: Body,
    /// What it is called with, after the number of a block; and the numbers that it may return.
    arguments: Vec<Value>,
    exits: Vec<u64>,
}

/// By block, the part that it will go to, if any.
pub(super) struct Division(FxHashMap<usize, usize>);

impl Division {
    /// For each block of `flow`, its code is the block of `starts` and those with the indices in `made`.
    pub fn of(source: &Body, flow: &Flow, starts: &[Block], made: &[Range<usize>], body: &Body) -> Division {
        let mut lengths = vec![0; body.block_bound()];
        Region::ROOT.blocks(body).for_each(|block| lengths[block.index()] = length(block, body));
        let blocks = |at: usize| made[at].clone().chain([starts[at].index()]);
        let sizes: Vec<usize> = (0..starts.len()).map(|at| blocks(at).map(|index| lengths[index]).sum()).collect();
        let cuts = cuts(&sizes, &may_start_parts(source, flow));
        let owned = |at: usize| blocks(at).zip(std::iter::repeat(cuts.partition_point(|&cut| cut <= at)));
        Division((0..starts.len()).filter(|_| !cuts.is_empty()).flat_map(owned).collect())
    }

    fn owner(&self, block: Block) -> Option<usize> {
        self.0.get(&block.index()).copied()
    }

    /// Has the blocks with these indices go where `leader` does.
    pub fn follow(&mut self, blocks: Range<usize>, leader: Block) {
        self.owner(leader).into_iter().for_each(|part| self.0.extend(blocks.clone().map(|index| (index, part))));
    }

    /// The blocks to which one part goes on in another.
    pub fn crossings(&self, body: &Body) -> Vec<Block> {
        let leaving = |from: Block| {
            let is_other = move |to: &Block| self.owner(from).zip(self.owner(*to)).is_some_and(|(a, b)| a != b);
            from.successors(body).iter().copied().filter(is_other)
        };
        Region::ROOT.blocks(body).flat_map(leaving).collect()
    }

    /// Moves the parts out of the function `name`. Each gets its own copy of the `locals`, which are allocations.
    pub fn outline(&self, name: Name, locals: &FxHashSet<Value>, out: &mut Builder<'_>) -> Vec<Part> {
        let all: Vec<_> = Region::ROOT.blocks(out).collect();
        // The blocks that are entered from outside their part. Their positions are their numbers.
        let (mut targets, mut seen) = (Vec::new(), FxHashSet::default());
        for &from in &all {
            let is_new = |to: &&Block| self.owner(**to) != self.owner(from) && seen.insert(**to);
            targets.extend(from.successors(out).iter().filter(is_new).copied());
        }
        // Each block of a part that is entered from outside will jump to that part's call.
        let entered: BTreeSet<_> = targets.iter().filter_map(|&target| self.owner(target)).collect();
        let calls: BTreeMap<_, _> = entered.into_iter().map(|part| (part, out.fresh_block(&[Type::I32]))).collect();
        let own =
            |part: usize| all.iter().copied().filter(|&block| self.owner(block) == Some(part)).collect::<Vec<_>>();
        let extract =
            |&part| extract(Name::new(&format!("{name}{PART_INFIX}{part}")), &own(part), &targets, locals, out);
        let parts: Vec<_> = calls.keys().map(extract).collect();
        for (block, part) in all.iter().filter_map(|&block| Some((block, self.owner(block)?))) {
            let Some(number) = targets.iter().position(|&target| target == block) else {
                out.erase_block(block);
                continue;
            };
            block.ops(out).collect::<Vec<_>>().into_iter().for_each(|op| out.erase(op));
            out.enter(block);
            let number = out.i32(number as i64);
            out.jump(calls[&part], &[number]);
        }
        for (part, call) in parts.iter().zip(calls.into_values()) {
            let arguments = [&out.enter(call)[..], &part.arguments].concat();
            let told = CallOp::build(Some(exit_type()), part.name, &arguments, &[], &[], out).res(out);
            let [number, batch] = [0, 1].map(|index| [out.part(told.expect("it has a type"), index)]);
            let edge = |&exit: &u64| (targets[exit as usize], &batch[..targets[exit as usize].arguments(out).len()]);
            let edges: Vec<_> = part.exits.iter().map(edge).collect();
            match part.exits.split_first() {
                Some((_, others)) => out.switch(number[0], others, &edges),
                None => _ = UnreachableOp::build(out),
            }
        }
        parts
    }
}

/// Splits the invocation's longest blocks into ones that are still long, since a part starts only where a block does.
pub(in crate::conversion::grid) fn split_long_blocks(source: &mut Body) {
    for block in Region::ROOT.blocks(source).collect::<Vec<_>>() {
        let ops: Vec<_> = block.ops(source).filter(|op| !op.has(Traits::CONSTANT, source)).collect();
        for piece in ops.chunks_exact(LONG_BLOCK).skip(1).rev() {
            let (rest, location) = (source.split_block(piece[0]), piece[0].location(source));
            Builder::new(source, Point::End(block), location).jump(rest, &[]);
        }
    }
}

/// Whether a part may start at each block. Calls would slow a loop, except after a barrier or a long block.
fn may_start_parts(source: &Body, flow: &Flow) -> Vec<bool> {
    let is_slow = |&block: &Block| length(block, source) >= LONG_BLOCK || has_barrier(block, source);
    let mut allowed = vec![true; flow.blocks.len()];
    for (header, latch) in flow.latches.iter().enumerate().filter_map(|(header, latch)| Some((header, (*latch)?))) {
        for (allowed, before) in allowed[header + 1..=latch].iter_mut().zip(&flow.blocks[header..]) {
            *allowed &= is_slow(before);
        }
    }
    allowed
}

/// The blocks, of these sizes, at which the parts after the first start. None, unless the largest is much less than all.
fn cuts(sizes: &[usize], allowed: &[bool]) -> Vec<usize> {
    let before: Vec<_> = sizes.iter().scan(0, |sum, size| Some(std::mem::replace(sum, *sum + size))).collect();
    let total: usize = sizes.iter().sum();
    let count = (total / TWO_PARTS).checked_ilog(4).map_or(1, |steps| 2 << steps).min(MOST_PARTS);
    let nearest = |goal: usize| (0..sizes.len()).filter(|&at| allowed[at]).min_by_key(|&at| before[at].abs_diff(goal));
    let (mut cuts, mut taken, mut largest) = (Vec::new(), 0, 0);
    for at in (1..count).filter_map(|part| nearest(total * part / count)) {
        if (before[at] - taken).min(total - before[at]) >= TWO_PARTS / 4 {
            cuts.push(at);
            (taken, largest) = (before[at], largest.max(before[at] - taken));
        }
    }
    if 4 * largest.max(total - taken) <= 3 * total { cuts } else { Vec::new() }
}

/// The number of the block to go on with, and the batch if that block takes one.
fn exit_type() -> Type {
    ArrayType::get(2, Type::I32).ty()
}

/// The function that has a copy of `blocks`.
fn extract(name: Name, blocks: &[Block], targets: &[Block], locals: &FxHashSet<Value>, from: &Body) -> Part {
    let mut body = Body::default();
    let entry = body.append_block(Region::ROOT, &[Type::I32]);
    let out = Builder::new(&mut body, Point::End(entry), Location::UNKNOWN);
    let mut copy = Copier { from, locals, entry, out, mapping: Mapping::default(), arguments: Vec::new() };
    let own: FxHashSet<_> = blocks.iter().copied().collect();
    for &operand in blocks.iter().flat_map(|block| block.ops(from)).flat_map(|op| op.operands(from)) {
        if !own.contains(&operand.block(from).expect("each variable has been placed")) {
            copy.import(operand);
        }
    }
    let Copier { mut out, mut mapping, arguments, .. } = copy;
    for &block in blocks {
        let new = out.fresh_block(&from.types_of(block.arguments(from)));
        mapping.set_block(block, new);
        block.arguments(from).iter().zip(out.enter(new)).for_each(|(&old, new)| mapping.set(old, new, &mut out));
    }
    let (mut numbers, mut entries, mut exits) = (Vec::new(), Vec::new(), Vec::new());
    let reached: FxHashSet<_> = blocks.iter().flat_map(|block| block.successors(from)).collect();
    for (&target, number) in targets.iter().zip(0..) {
        if let Some(new) = mapping.block(target) {
            numbers.push(number as u64);
            entries.push((new, &[][..]));
        } else if reached.contains(&target) {
            let exit = out.fresh_block(&from.types_of(target.arguments(from)));
            mapping.set_block(target, exit);
            exits.push(number as u64);
            let (batch, number) = (out.enter(exit).first().copied(), out.i32(number));
            let told = out.compose(exit_type(), &Vec::from_iter([number].into_iter().chain(batch)));
            ReturnOp::build(Some(told), &mut out);
        }
    }
    for &block in blocks {
        let end = Point::End(mapping.block(block).expect("each has its copy"));
        block.ops(from).for_each(|op| _ = mapping.copy_op(op, from, &mut out, end));
    }
    let parameters = out.enter(entry);
    out.switch(parameters[0], &numbers[1..], &entries);
    let ty = FuncType::of(&out.types_of(&parameters), Some(exit_type()));
    let promises = [Attr::dictionary(&[])].into_iter().chain(arguments.iter().map(|&it| promises(it, from))).collect();
    Part { name, ty, promises, body, arguments, exits }
}

struct Copier<'a> {
    from: &'a Body,
    locals: &'a FxHashSet<Value>,
    entry: Block,
    out: Builder<'a>,
    mapping: Mapping,
    /// The values that have become parameters.
    arguments: Vec<Value>,
}

impl Copier<'_> {
    /// Makes a value from outside the part available at its start: it is computed again if it can be.
    fn import(&mut self, value: Value) {
        let from = self.from;
        if self.mapping.value(value).is_some() {
            return;
        }
        if let Some(op) =
            value.defining_op(from).filter(|op| op.has(Traits::PURE, from) || self.locals.contains(&value))
        {
            op.operands(from).iter().for_each(|&operand| self.import(operand));
            self.mapping.copy_op(op, from, &mut self.out, Point::End(self.entry));
        } else {
            let parameter = self.out.add_argument(self.entry, value.ty(from));
            self.mapping.set(value, parameter, &mut self.out);
            self.arguments.push(value);
        }
    }
}

/// What LLVM would have known of an argument without the call.
fn promises(argument: Value, body: &Body) -> Attr {
    let alloca = argument.defining_op(body).and_then(|op| AllocaOp::cast(op, body));
    let is_own = alloca.is_some() || Region::ROOT.arguments(body)[super::UNALIASED].contains(&argument);
    let mut promises = Vec::from_iter((is_own && !escapes(argument, body)).then(|| ("llvm.noalias", Attr::unit())));
    if let Some(alloca) = alloca {
        promises.extend(alloca.alignment(body).map(|bytes| ("llvm.align", Attr::i64(bytes))));
        promises.push(("llvm.dereferenceable", Attr::i64(size_of(alloca.elem_type(body)).max(1))));
    }
    Attr::dictionary(&promises.into_iter().map(|(name, value)| (Name::new(name), value)).collect::<Vec<_>>())
}

/// Whether an address may be kept, so that another call reaches its memory in another way than by its parameter.
fn escapes(address: Value, body: &Body) -> bool {
    address.uses(body).any(|each| match each.op {
        op if op.is::<GEPOp>(body) => escapes(op.result(0, body), body),
        op if op.is::<StoreOp>(body) || op.is::<MaskedStoreOp>(body) => each.index == 0,
        op => !(op.is::<LoadOp>(body) || op.is::<MemsetOp>(body) || op.is::<CallOp>(body)),
    })
}
