//! The rules of structured control flow: constructs nest, and are entered and left only where they may be.
//!
//! Dominance here is structural: a header also leads to its merge block and to its continue target.

use super::flow::Graph;
use super::*;
use crate::ir::dominance::Tree;

/// How deep constructs may nest on every client.
const MOST_DEPTH: u32 = 1023;

/// A selection or a loop, or the part of a loop from its continue target on.
#[derive(Clone, Copy, PartialEq)]
struct Construct {
    header: usize,
    is_continue: bool,
}

/// Where a block stands, apart from the construct that it may head itself.
#[derive(Clone, Copy, Default)]
struct Place {
    innermost: Option<Construct>,
    /// The innermost loop, and the innermost switch within that.
    cycle: Option<Construct>,
    switch: Option<usize>,
    depth: u32,
}

impl Place {
    /// The place of what follows `block`, which stands here.
    fn inside(self, block: usize, is_continue: bool, graph: &Graph<'_>) -> Place {
        let (own, construct) = (&graph.blocks[block], Some(Construct { header: block, is_continue }));
        let inner = Place { innermost: construct, depth: self.depth + 1, ..self };
        match own.merge {
            None => self,
            Some(_) if own.next.is_some() => Place { cycle: construct, switch: None, ..inner },
            Some(_) if own.end.op() == Some(Op::Switch) => Place { switch: Some(block), ..inner },
            Some(_) => inner,
        }
    }
}

fn places(graph: &Graph<'_>, tree: &Tree) -> Checked<Vec<Place>> {
    let mut places = vec![Place::default(); graph.blocks.len()];
    for block in tree.preorder() {
        let own = &graph.blocks[block];
        let is_child = |other: usize| tree.parent(other) == Some(block);
        require!(
            own.end,
            own.merge.is_none_or(is_child),
            "its header does not dominate its merge block, or shares that with another"
        );
        require!(
            own.end,
            own.next.is_none_or(|next| next == block || is_child(next)),
            "its header does not dominate its continue target"
        );
        require!(own.end, own.merge.is_none() || own.merge != own.next, "its merge block is its continue target too");
        let Some(parent) = tree.parent(block) else { continue };
        let header = &graph.blocks[parent];
        places[block] = match header.merge == Some(block) {
            true => places[parent],
            false => places[parent].inside(parent, header.next == Some(block), graph),
        };
        require!(own.end, places[block].depth <= MOST_DEPTH, "constructs nest more than {MOST_DEPTH} deep");
        let is_case = header.merge == Some(block) || header.successors.contains(&block);
        require!(
            own.end,
            is_case || header.end.op() != Some(Op::Switch),
            "its block is reached from several cases of a switch"
        );
    }
    Ok(places)
}

pub(super) fn check(graph: &Graph<'_>) -> Checked {
    let blocks = &graph.blocks;
    let tree = Tree::new(blocks.len(), |block| {
        blocks[block].successors.iter().copied().chain(blocks[block].merge).chain(blocks[block].next)
    });
    let places = places(graph, &tree)?;
    let mut back_edges = vec![0; blocks.len()];
    for from in tree.preorder() {
        let (block, place) = (&blocks[from], places[from].inside(from, blocks[from].next == Some(from), graph));
        let at = block.end;
        let cycle = place.cycle.map(|cycle| (cycle, &blocks[cycle.header]));
        let is_latch = cycle.is_some_and(|(cycle, _)| block.successors.contains(&cycle.header));
        let mut onward = None;
        for (position, &to) in block.successors.iter().enumerate() {
            if tree.dominates(to, from) {
                let is_own = cycle.is_some_and(|(cycle, header)| {
                    cycle.header == to && (cycle.is_continue || header.next == Some(to))
                });
                require!(at, is_own, "only a loop's continue construct may branch back, and only to its header");
                back_edges[to] += u32::from(!block.successors[..position].contains(&to));
                continue;
            }
            let leaves_loop = cycle.is_some_and(|(cycle, header)| match cycle.is_continue {
                true => header.merge == Some(to) && is_latch,
                false => header.merge == Some(to) || header.next == Some(to),
            });
            let merges = |header: Option<usize>| header.is_some_and(|header| blocks[header].merge == Some(to));
            let selection =
                place.innermost.filter(|_| place.innermost != place.cycle).map(|construct| construct.header);
            if leaves_loop || merges(place.switch) || merges(selection) {
                continue;
            }
            require!(
                at,
                places[to].innermost == place.innermost || block.next == Some(from),
                "it enters or leaves a construct where it may not"
            );
            let is_header = block.merge.is_some() && block.next.is_none();
            require!(
                at,
                is_header || onward.replace(to).is_none_or(|other| other == to),
                "it needs an OpSelectionMerge before it"
            );
        }
        require!(at, at.op() != Some(Op::Switch) || block.merge.is_some(), "it needs an OpSelectionMerge before it");
        let ends_continue = block.successors.is_empty()
            && cycle.is_some_and(|(cycle, _)| cycle.is_continue)
            && place.innermost == place.cycle;
        require!(at, !ends_continue, "a continue construct must lead back to its header");
    }
    let lacking = tree.preorder().into_iter().find(|&block| blocks[block].next.is_some() && back_edges[block] != 1);
    lacking.map_or(Ok(()), |block| Err(blocks[block].end.error("a loop must have exactly one back edge")))
}
