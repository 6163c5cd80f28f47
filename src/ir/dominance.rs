//! Dominance between the blocks of each region, by the semi-NCA algorithm, which stays near linear on any CFG.

use super::{Block, Body, Region};

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    parent: Option<Block>,
    /// The interval of its subtree in a preorder walk of the dominator tree.
    enter: u32,
    leave: u32,
}

/// The dominator trees of all regions of a body, as it was when they were computed.
pub struct Dominance {
    nodes: Vec<Node>,
}

impl Dominance {
    /// Computes the trees.
    pub fn new(body: &Body) -> Dominance {
        let mut dominance =
            Dominance { nodes: vec![Node { parent: None, enter: UNREACHED, leave: 0 }; body.block_bound()] };
        let mut numbers = vec![UNREACHED; body.block_bound()];
        for entry in body.all_regions().filter_map(|region| region.entry(body)) {
            if entry.next(body).is_none() {
                dominance.nodes[entry.index()] = Node { parent: None, enter: 0, leave: 1 };
            } else {
                dominance.add_tree(entry, &mut numbers, body);
            }
        }
        dominance
    }

    fn add_tree(&mut self, entry: Block, numbers: &mut [u32], body: &Body) {
        let (mut blocks, mut parents, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        let mut stack = vec![(entry, 0)];
        while let Some((block, from)) = stack.pop() {
            if numbers[block.index()] == UNREACHED {
                numbers[block.index()] = blocks.len() as u32;
                let inside = block.successors(body).iter().rev().filter(|next| next.region(body) == entry.region(body));
                stack.extend(inside.map(|&next| (next, blocks.len())));
                blocks.push(block);
                parents.push(from);
            }
            edges.push((numbers[block.index()] as usize, from));
        }
        edges.sort_unstable();
        let mut semi: Vec<usize> = (0..blocks.len()).collect();
        let (mut best, mut ancestors, mut path) = (semi.clone(), parents.clone(), Vec::new());
        for &(node, from) in edges.iter().rev().filter(|edge| edge.0 != 0) {
            // Nodes above `node` are linked into the forest; compress the path from `from` through them.
            let mut top = from;
            while top > node && ancestors[top] > node {
                path.push(top);
                top = ancestors[top];
            }
            while let Some(below) = path.pop() {
                if semi[best[top]] < semi[best[below]] {
                    best[below] = best[top];
                }
                ancestors[below] = ancestors[top];
                top = below;
            }
            semi[node] = semi[node].min(if from > node { semi[best[from]] } else { from });
        }
        for node in 1..blocks.len() {
            while parents[node] > semi[node] {
                parents[node] = parents[parents[node]];
            }
        }
        let mut sizes = vec![1u32; blocks.len()];
        for node in (1..blocks.len()).rev() {
            sizes[parents[node]] += sizes[node];
        }
        let mut free = vec![1u32; blocks.len()];
        self.nodes[entry.index()] = Node { parent: None, enter: 0, leave: sizes[0] };
        for node in 1..blocks.len() {
            let enter = free[parents[node]];
            free[parents[node]] += sizes[node];
            free[node] = enter + 1;
            self.nodes[blocks[node].index()] =
                Node { parent: Some(blocks[parents[node]]), enter, leave: enter + sizes[node] };
        }
    }

    /// Whether some path from its region's entry leads to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block.index()].enter != UNREACHED
    }

    /// Whether every path to `second` passes through `first`. They must be in one region.
    pub fn dominates(&self, first: Block, second: Block) -> bool {
        let (first, second) = (self.nodes[first.index()], self.nodes[second.index()]);
        second.enter == UNREACHED || (first.enter..first.leave).contains(&second.enter)
    }

    /// The nearest other block that dominates `block`.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent
    }

    /// The reachable blocks of `region` in a preorder of its tree, so each comes after all that dominate it.
    pub fn preorder(&self, region: Region, body: &Body) -> Vec<Block> {
        let mut blocks: Vec<_> = region.blocks(body).filter(|&block| self.is_reachable(block)).collect();
        blocks.sort_unstable_by_key(|block| self.nodes[block.index()].enter);
        blocks
    }
}
