//! Removes the blocks that nothing reaches, and the values that only feed one another.

use crate::ir::{Block, Body, Op, Region, Traits, Value, ValueOwner};
use rustc_hash::FxHashMap;

/// The regions that have more than one block, outer ones first.
pub(super) fn branching_regions(body: &Body) -> Vec<Region> {
    body.all_regions().filter(|region| region.entry(body) != region.last_block(body)).collect()
}

/// For each block of `regions`, the branches to it: the op, and the successor's position.
pub(super) fn incoming_edges(regions: &[Region], body: &Body) -> FxHashMap<Block, Vec<(Op, usize)>> {
    let mut edges = FxHashMap::<_, Vec<_>>::default();
    for op in regions.iter().flat_map(|region| region.blocks(body)).filter_map(|block| block.last_op(body)) {
        op.successors(body).iter().enumerate().for_each(|(index, &to)| edges.entry(to).or_default().push((op, index)));
    }
    edges
}

/// The values that a branch passes along one edge, if its record says.
pub(super) fn passed_along((op, index): (Op, usize), body: &Body) -> Option<&[Value]> {
    Some(&op.operands(body)[op.successor_ranges(body)?[index].clone()])
}

/// Removes the arguments of `block` for which `keep` is false, and what `edges` pass to them.
pub(super) fn retain_arguments(block: Block, keep: &[bool], edges: &[(Op, usize)], body: &mut Body) {
    for &edge in edges {
        let passed = passed_along(edge, body).unwrap_or(&[]).iter().zip(keep);
        let kept: Vec<_> = passed.filter_map(|(&value, &keep)| keep.then_some(value)).collect();
        body.set_successor_operands(edge.0, edge.1, &kept);
    }
    for index in (0..keep.len()).rev().filter(|&index| !keep[index]) {
        body.remove_argument(block, index);
    }
}

/// Whether the op that holds `region` needs this very block: see [`Traits::FIXED_BLOCKS`].
pub(super) fn has_role(block: Block, region: Region, body: &Body) -> bool {
    region.parent(body).is_some_and(|op| op.has(Traits::FIXED_BLOCKS, body))
        && (block.next(body).is_none() || block.successors(body).iter().any(|to| to.prev(body) == region.entry(body)))
}

pub(super) fn erase_unreachable_blocks(body: &mut Body) -> bool {
    let (mut reached, mut changed) = (vec![false; body.block_bound()], false);
    for region in branching_regions(body) {
        let mut stack: Vec<_> = region.entry(body).into_iter().collect();
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut reached[block.index()], true) {
                stack.extend(block.successors(body));
            }
        }
        let unreached: Vec<_> = region.blocks(body).filter(|block| !reached[block.index()]).collect();
        // A block that has to stay may use the values of any other.
        if !unreached.iter().any(|&block| has_role(block, region, body)) {
            changed |= !unreached.is_empty();
            unreached.into_iter().for_each(|block| body.erase_block(block));
        }
    }
    changed
}

/// Marks what the ops with effects need, and removes the rest: this finds dead cycles through block arguments.
pub(super) fn erase_dead_values(body: &mut Body) -> bool {
    let regions = branching_regions(body);
    let inner_blocks = regions.iter().flat_map(|region| region.blocks(body).skip(1));
    let blocks: Vec<_> = inner_blocks.filter(|block| !block.arguments(body).is_empty()).collect();
    if blocks.is_empty() {
        return false;
    }
    let (edges, ops) = (incoming_edges(&regions, body), body.walk());
    let edges_to = |block: Block| edges.get(&block).map_or(&[][..], Vec::as_slice);
    let (mut live, mut needed) = (vec![false; body.value_bound()], Vec::new());
    for &op in ops.iter().filter(|op| !op.is_removable(body) || !op.regions(body).is_empty()) {
        let passed = op.successor_ranges(body).unwrap_or_default();
        let operands = op.operands(body).iter().enumerate();
        needed.extend(operands.filter(|(index, _)| !passed.iter().any(|range| range.contains(index))).map(|(_, &v)| v));
    }
    for &block in blocks.iter().filter(|&&block| edges_to(block).iter().any(|&edge| passed_along(edge, body).is_none()))
    {
        needed.extend(block.arguments(body));
    }
    while let Some(value) = needed.pop() {
        match value.owner(body) {
            _ if std::mem::replace(&mut live[value.index()], true) => {}
            ValueOwner::Op(op) => needed.extend(op.operands(body)),
            ValueOwner::Block(block) => {
                let position = value.position(body);
                needed.extend(edges_to(block).iter().filter_map(|&edge| passed_along(edge, body)?.get(position)));
            }
            ValueOwner::Nothing => {}
        }
    }
    let mut changed = false;
    for block in blocks {
        let keep: Vec<_> = block.arguments(body).iter().map(|argument| live[argument.index()]).collect();
        if keep.contains(&false) {
            retain_arguments(block, &keep, edges_to(block), body);
            changed = true;
        }
    }
    for op in ops {
        if op.regions(body).is_empty() && op.is_removable(body) && op.results(body).all(|result| !live[result.index()])
        {
            body.erase(op);
            changed = true;
        }
    }
    changed
}
