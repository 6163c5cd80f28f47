//! The blocks of an invocation by position, with their edges and loops.

use std::ops::RangeInclusive;

use crate::ir::{Block, Body, Diagnostic, Region, Value};

pub(super) struct Flow {
    pub blocks: Vec<Block>,
    positions: Vec<usize>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// For a loop's header, its last block.
    pub latches: Vec<Option<usize>>,
    /// The header of the innermost loop around each block.
    headers: Vec<Option<usize>>,
}

impl Flow {
    /// Fails unless loops nest, and each has one entry and one back edge.
    pub fn of(body: &Body) -> Result<Flow, Diagnostic> {
        let blocks: Vec<_> = Region::ROOT.blocks(body).collect();
        let mut positions = vec![0; body.block_bound()];
        blocks.iter().enumerate().for_each(|(position, block)| positions[block.index()] = position);
        let targets = |block: &Block| block.successors(body).iter().map(|target| positions[target.index()]).collect();
        let successors: Vec<Vec<usize>> = blocks.iter().map(targets).collect();
        let unstructured = |at: usize| {
            let location = blocks[at].last_op(body).map_or(crate::ir::Location::UNKNOWN, |op| op.location(body));
            Diagnostic::new(location, "control flow is not structured: a loop needs one entry and one back edge")
        };

        let (mut predecessors, mut latches) = (vec![Vec::new(); blocks.len()], vec![None; blocks.len()]);
        for (from, targets) in successors.iter().enumerate() {
            for &to in targets {
                predecessors[to].push(from);
                if to <= from && latches[to].replace(from).is_some_and(|other| other != from) {
                    return Err(unstructured(from));
                }
            }
        }
        let (mut headers, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
        for at in 0..blocks.len() {
            open.retain(|&(_, latch)| latch >= at);
            let (header, end) = open.last().copied().unwrap_or((0, usize::MAX));
            if predecessors[at].iter().any(|&from| from < header) || latches[at].is_some_and(|latch| latch > end) {
                return Err(unstructured(at));
            }
            open.extend(latches[at].map(|latch| (at, latch)));
            headers.push(open.last().map(|&(header, _)| header));
        }
        Ok(Flow { blocks, positions, successors, predecessors, latches, headers })
    }

    pub fn position(&self, block: Block) -> usize {
        self.positions[block.index()]
    }

    /// What an edge of a block passes.
    pub fn passed<'a>(&self, at: usize, slot: usize, body: &'a Body) -> &'a [Value] {
        let branch = self.blocks[at].last_op(body).expect("a block has a terminator");
        &branch.operands(body)[branch.successor_ranges(body).expect("a branch says what it passes")[slot].clone()]
    }

    pub fn is_in_loop(&self, at: usize) -> bool {
        self.headers[at].is_some()
    }

    /// The blocks of the loop that starts at `header`, if there is one and it holds no other.
    pub fn innermost(&self, header: usize) -> Option<RangeInclusive<usize>> {
        let latch = self.latches[header]?;
        (header + 1..=latch).all(|at| self.latches[at].is_none()).then_some(header..=latch)
    }

    /// The blocks that may use `value` as it is: those of the innermost loop that computes it.
    pub fn reach(&self, value: Value, body: &Body) -> RangeInclusive<usize> {
        let home = value.block(body).filter(|_| value.constant(body).is_none());
        let header = home.and_then(|block| self.headers[self.position(block)]);
        header.and_then(|header| Some(header..=self.latches[header]?)).unwrap_or(0..=usize::MAX)
    }
}
