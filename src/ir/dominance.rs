//! Dominance between the blocks of each region, by the semi-NCA algorithm, which stays near linear on any CFG.

use super::lean;
use super::{Block, Body, Region};

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node<B> {
    parent: Option<B>,
    /// The interval of its subtree in a preorder walk of the dominator tree.
    enter: u32,
    leave: u32,
}

impl<B> Node<B> {
    fn dominates(self, other: Node<B>) -> bool {
        other.enter == UNREACHED || (self.enter..self.leave).contains(&other.enter)
    }
}

/// The dominator trees of all regions of a body, as it was when they were computed.
pub struct Dominance {
    nodes: Vec<Node<Block>>,
    numbers: Vec<u32>,
}

impl Dominance {
    /// Computes the trees.
    pub fn new(body: &Body) -> Dominance {
        let mut dominance = Dominance::without_trees(body);
        body.all_regions().for_each(|region| dominance.add(region, body));
        Dominance { numbers: Vec::new(), ..dominance }
    }

    pub(super) fn without_trees(body: &Body) -> Dominance {
        let nodes = vec![Node { parent: None, enter: UNREACHED, leave: 0 }; body.block_bound()];
        Dominance { nodes, numbers: vec![UNREACHED; body.block_bound()] }
    }

    /// Computes the tree of `region`, unless it has that.
    pub(super) fn add(&mut self, region: Region, body: &Body) {
        let Some(entry) = region.entry(body).filter(|&entry| !self.is_reachable(entry)) else { return };
        if entry.next(body).is_none() {
            self.nodes[entry.index()] = Node { parent: None, enter: 0, leave: 1 };
        } else {
            let inside =
                |block: Block| block.successors(body).iter().copied().filter(|next| next.region(body) == Some(region));
            add_tree(&mut self.nodes, entry, &mut self.numbers, Block::index, inside);
        }
    }

    /// Whether some path from its region's entry leads to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block.index()].enter != UNREACHED
    }

    /// Whether every path to `second` passes through `first`. They must be in one region.
    pub fn dominates(&self, first: Block, second: Block) -> bool {
        self.nodes[first.index()].dominates(self.nodes[second.index()])
    }

    /// The nearest other block that dominates `block`.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent
    }

    /// The reachable blocks of `region` in a preorder of its tree, so each comes after all that dominate it.
    pub fn preorder(&self, region: Region, body: &Body) -> Vec<Block> {
        let mut blocks: Vec<_> = region.blocks(body).filter(|&block| self.is_reachable(block)).collect();
        lean::sort_by_key(&mut blocks, |block| self.nodes[block.index()].enter);
        blocks
    }
}

/// Fills in the `nodes` that `entry` reaches. `numbers` is scratch space, which is unreached for each of those.
fn add_tree<B: Copy, I: DoubleEndedIterator<Item = B>>(
    nodes: &mut [Node<B>],
    entry: B,
    numbers: &mut [u32],
    index: impl Fn(B) -> usize,
    successors: impl Fn(B) -> I,
) {
    let (mut blocks, mut parents, mut edges) = (Vec::new(), Vec::new(), Vec::new());
    let mut stack = vec![(entry, 0)];
    while let Some((block, from)) = stack.pop() {
        if numbers[index(block)] == UNREACHED {
            numbers[index(block)] = blocks.len() as u32;
            stack.extend(successors(block).rev().map(|next| (next, blocks.len())));
            blocks.push(block);
            parents.push(from);
        }
        edges.push((numbers[index(block)] as usize, from));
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
    nodes[index(entry)] = Node { parent: None, enter: 0, leave: sizes[0] };
    for node in 1..blocks.len() {
        let enter = free[parents[node]];
        free[parents[node]] += sizes[node];
        free[node] = enter + 1;
        nodes[index(blocks[node])] = Node { parent: Some(blocks[parents[node]]), enter, leave: enter + sizes[node] };
    }
}

/// The dominator tree of any graph whose nodes are numbered from its entry, 0.
#[cfg(feature = "spirv")]
pub(crate) struct Tree(Vec<Node<usize>>);

#[cfg(feature = "spirv")]
impl Tree {
    pub fn new<I: DoubleEndedIterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> I) -> Tree {
        let mut nodes = vec![Node { parent: None, enter: UNREACHED, leave: 0 }; count];
        if count > 0 {
            add_tree(&mut nodes, 0, &mut vec![UNREACHED; count], |node| node, successors);
        }
        Tree(nodes)
    }

    pub fn dominates(&self, first: usize, second: usize) -> bool {
        self.0[first].dominates(self.0[second])
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.0[node].parent
    }

    /// The reachable nodes, each after all that dominate it.
    pub fn preorder(&self) -> Vec<usize> {
        let mut nodes: Vec<_> = (0..self.0.len()).filter(|&node| self.0[node].enter != UNREACHED).collect();
        lean::sort_by_key(&mut nodes, |&node| self.0[node].enter);
        nodes
    }
}
