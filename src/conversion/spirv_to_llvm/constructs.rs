//! Replaces the ops that hold regions with their blocks.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::dialect::spirv::{BranchOp, LoopOp, MergeOp, SelectionOp, SpecConstantOperationOp, flat_constructs};
use crate::ir::{Block, Body, Builder, Op, OpClass, Point, Region, Values};

/// By the terminator of a construct's header: its merge block, and then a loop's continue block.
pub(crate) type Merges = FxHashMap<Op, SmallVec<[Block; 2]>>;

pub(in crate::conversion) fn flatten(body: &mut Body) -> Merges {
    let mut constructs = body.walk();
    constructs
        .retain(|op| op.is::<SelectionOp>(body) || op.is::<LoopOp>(body) || op.is::<SpecConstantOperationOp>(body));
    let merges = constructs.iter().filter_map(|&op| merges_of(op, body)).collect();
    // Backwards, a split moves only the ops up to the last one.
    constructs.into_iter().rev().for_each(|op| inline(op, body));
    merges
}

/// Flattens each function of `module`, and gives the merges of each.
pub(crate) fn flatten_functions(module: &mut Body) -> FxHashMap<Op, Merges> {
    module.isolated_ops().into_iter().filter_map(|op| Some((op, flatten_all(op.nested_mut(module)?)))).collect()
}

/// Like [`flatten`], and with the constructs that a flat function declares.
fn flatten_all(function: &mut Body) -> Merges {
    let declared = flat_constructs(Region::ROOT, function).into_iter().filter_map(|construct| {
        Some((
            construct.header.last_op(function)?,
            construct.merge.into_iter().chain(construct.continue_target).collect(),
        ))
    });
    let mut merges: Merges = declared.collect();
    merges.extend(flatten(function));
    merges
}

/// Reverse postorder, in which a construct's own blocks come before its continue block, and that before its merge.
pub(crate) fn structured_order(entry: Block, merges: &Merges, body: &Body) -> Vec<Block> {
    let pending = |block: Block| {
        let declared = block.last_op(body).and_then(|op| merges.get(&op)).into_iter().flatten();
        (block, declared.chain(block.successors(body).iter().rev()).copied())
    };
    let (mut order, mut stack, mut seen) = (Vec::new(), vec![pending(entry)], vec![false; body.block_bound()]);
    seen[entry.index()] = true;
    while let Some((block, rest)) = stack.last_mut() {
        match rest.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
            Some(next) => stack.push(pending(next)),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Only those that wrap an op on constants.
pub(in crate::conversion) fn unwrap_constants(body: &mut Body) {
    body.ops_of::<SpecConstantOperationOp>().collect::<Vec<_>>().into_iter().for_each(|op| inline(op.op(), body));
}

fn merges_of(op: Op, body: &Body) -> Option<(Op, SmallVec<[Block; 2]>)> {
    let region = op.regions(body)[0];
    let (entry, merge) = (region.entry(body)?, region.last_block(body)?);
    match op.is::<LoopOp>(body) {
        true => Some((entry.next(body)?.last_op(body)?, smallvec![merge, merge.prev(body)?])),
        false => Some((entry.last_op(body)?, smallvec![merge])),
    }
}

/// Whether the region only goes from its header to its merge block.
fn is_idle(region: Region, body: &Body) -> bool {
    let mut ops = region.ops(body);
    match (ops.next(), ops.next(), ops.next()) {
        (Some(_), Some(merge), None) => MergeOp::cast(merge, body).is_some_and(|merge| merge.values(body).is_empty()),
        (first, ..) => first.is_none(),
    }
}

fn inline(op: Op, body: &mut Body) {
    let region = op.regions(body)[0];
    let parts = region.entry(body).zip(region.terminator(body)).filter(|_| !is_idle(region, body));
    if let Some(((entry, end), outer)) = parts.zip(op.block(body).and_then(|block| block.region(body))) {
        let results = Values::from_slice(end.operands(body));
        op.results(body).zip(results).for_each(|(old, new)| body.replace_uses(old, new));
        let rest = entry.next(body).and(op.next(body)).map(|next| body.split_block(next));
        if let Some(rest) = rest {
            BranchOp::build(&[], rest, &mut Builder::before(end, body));
        }
        body.erase(end);
        body.move_ops(entry, Point::Before(op));
        body.erase_block(entry);
        body.move_blocks(region, outer, rest);
    }
    body.erase(op);
}
