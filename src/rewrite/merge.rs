//! Merges blocks that differ only in the values that they take from outside, which become their arguments.

use super::simplify::{branching_regions, has_role, incoming_edges, passed_along, retain_arguments};
use crate::ir::{Block, Body, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// Beyond this many kinds of block with one hash, further ones are left alone.
const MOST_CLUSTERS: usize = 16;

/// An operand: a value of the block by its place there, or one from outside.
#[derive(PartialEq, Clone, Copy)]
enum Operand {
    Inner(usize),
    Outer(Value),
}

struct Candidate {
    block: Block,
    ops: Vec<Op>,
    operands: Vec<Operand>,
}

impl Candidate {
    fn new(block: Block, body: &Body) -> Option<Candidate> {
        let ops: Vec<_> = block.ops(body).collect();
        let defined = block.arguments(body).iter().copied().chain(ops.iter().flat_map(|op| op.results(body)));
        let places: FxHashMap<Value, usize> = defined.zip(0..).collect();
        let escapes = places.keys().any(|value| value.uses(body).any(|each| each.op.block(body) != Some(block)));
        if escapes || ops.iter().any(|op| !op.regions(body).is_empty() || op.nested(body).is_some()) {
            return None;
        }
        let operands = ops.iter().flat_map(|op| op.operands(body));
        let operands =
            operands.map(|&value| places.get(&value).map_or(Operand::Outer(value), |&at| Operand::Inner(at)));
        Some(Candidate { block, operands: operands.collect(), ops })
    }

    fn is_like(&self, other: &Candidate, body: &Body) -> bool {
        let same_op = |(a, b): (&Op, &Op)| {
            a.is_like(*b, body)
                && a.successors(body) == b.successors(body)
                && a.operands(body).len() == b.operands(body).len()
        };
        let same_operand = |pair: (&Operand, &Operand)| match pair {
            (Operand::Outer(a), Operand::Outer(b)) => a.ty(body) == b.ty(body),
            (a, b) => a == b,
        };
        body.types_of(self.block.arguments(body)) == body.types_of(other.block.arguments(body))
            && self.ops.len() == other.ops.len()
            && self.ops.iter().zip(&other.ops).all(same_op)
            && self.operands.iter().zip(&other.operands).all(same_operand)
    }
}

pub(super) fn merge_blocks(body: &mut Body) -> bool {
    let mut changed = false;
    for region in branching_regions(body) {
        let edges = incoming_edges(&[region], body);
        let (mut clusters, mut by_hash) = (Vec::<Vec<Candidate>>::new(), FxHashMap::<u64, Vec<usize>>::default());
        let free = region.blocks(body).skip(1).filter(|&block| !has_role(block, region, body));
        for candidate in free.filter_map(|block| Candidate::new(block, body)) {
            let kinds: Vec<_> = candidate.ops.iter().map(|op| (op.def(body), op.raw_attrs(body))).collect();
            let known = by_hash.entry(FxBuildHasher.hash_one((kinds, candidate.block.successors(body)))).or_default();
            match known.iter().find(|&&index| clusters[index][0].is_like(&candidate, body)) {
                Some(&index) => clusters[index].push(candidate),
                None if known.len() < MOST_CLUSTERS => {
                    known.push(clusters.len());
                    clusters.push(vec![candidate]);
                }
                None => {}
            }
        }
        // A merge changes the branches into its blocks, so blocks that it has touched wait for the next round.
        let mut touched = vec![false; body.block_bound()];
        for cluster in clusters.iter().filter(|cluster| cluster.len() > 1) {
            let edges_in = || cluster.iter().filter_map(|each| edges.get(&each.block)).flatten();
            let sources: Option<Vec<_>> = edges_in().map(|edge| edge.0.block(body)).collect();
            let Some(sources) = sources.filter(|_| cluster.iter().all(|each| !touched[each.block.index()])) else {
                continue;
            };
            if sources.iter().all(|source| cluster.iter().all(|each| each.block != *source))
                && merge(cluster, &edges, body)
            {
                sources.iter().for_each(|source| touched[source.index()] = true);
                changed = true;
            }
        }
    }
    changed
}

fn merge(cluster: &[Candidate], edges: &FxHashMap<Block, Vec<(Op, usize)>>, body: &mut Body) -> bool {
    let leader = &cluster[0];
    let edges_to = |each: &Candidate| edges.get(&each.block).map_or(&[][..], Vec::as_slice);
    let column = |at: usize| -> Vec<Value> {
        cluster
            .iter()
            .filter_map(|each| if let Operand::Outer(value) = each.operands[at] { Some(value) } else { None })
            .collect()
    };
    let differing: Vec<_> =
        (0..leader.operands.len()).filter(|&at| column(at).windows(2).any(|two| two[0] != two[1])).collect();
    if !differing.is_empty() && cluster.iter().flat_map(edges_to).any(|&edge| passed_along(edge, body).is_none()) {
        return false;
    }
    let places: Vec<_> =
        leader.ops.iter().flat_map(|&op| (0..op.operands(body).len()).map(move |index| (op, index))).collect();
    let mut added: Vec<(Vec<Value>, Value)> = Vec::new();
    for at in differing {
        let values = column(at);
        let argument = added.iter().find(|known| known.0 == values).map(|known| known.1).unwrap_or_else(|| {
            let argument = body.add_argument(leader.block, values[0].ty(body));
            added.push((values, argument));
            argument
        });
        body.set_operand(places[at].0, places[at].1, argument);
    }
    for (position, each) in cluster.iter().enumerate() {
        for &edge in edges_to(each) {
            let mut passed = passed_along(edge, body).unwrap_or(&[]).to_vec();
            passed.extend(added.iter().map(|(values, _)| values[position]));
            body.set_successor_operands(edge.0, edge.1, &passed);
            body.set_successor(edge.0, edge.1, leader.block);
        }
    }
    cluster[1..].iter().for_each(|each| body.erase_block(each.block));
    true
}

/// Replaces each block argument that gets one value along every edge with that value.
pub(super) fn drop_redundant_arguments(body: &mut Body) -> bool {
    let regions = branching_regions(body);
    let (edges, mut changed) = (incoming_edges(&regions, body), false);
    for block in regions.iter().flat_map(|region| region.blocks(body)).collect::<Vec<_>>() {
        let Some(edges) = edges.get(&block) else { continue };
        let mut keep = Vec::new();
        for (position, argument) in block.arguments(body).to_vec().into_iter().enumerate() {
            let passed = |&edge: &(Op, usize)| passed_along(edge, body)?.get(position).copied();
            let common = passed(&edges[0])
                .filter(|&value| value != argument && edges.iter().all(|edge| passed(edge) == Some(value)));
            common.into_iter().for_each(|value| body.replace_uses(argument, value));
            keep.push(common.is_none());
        }
        if keep.contains(&false) {
            retain_arguments(block, &keep, edges, body);
            changed = true;
        }
    }
    changed
}
