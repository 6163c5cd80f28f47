//! Where the blocks of a function go: into selection and loop regions, shaped as MLIR shapes them, or into one list.
//!
//! A construct's op starts the block that holds the code of its merge block. The region has a merge block of its own,
//! whose arguments are the phis; they and every other value that is used later become the op's results.

use super::cfg::{Cfg, Merge, Nesting};
use super::function::FunctionReader;
use super::*;
use crate::dialect::spirv::{CONTINUE, LABEL, MERGE};
use crate::ir::{Block, Builder, Point, Region, Value, Values, lean};
use crate::target::spirv::LOOP_CONTROL_OPERANDS;

/// The blocks that one block of the binary becomes.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    /// What a branch to it from outside its own construct reaches.
    pub target: Block,
    /// The block whose arguments are its phis.
    pub phis: Block,
    pub code: Block,
    pub terminator: Block,
}

struct Built {
    region: Region,
    holder: Block,
    merge: Block,
}

pub(super) struct Layout {
    pub placements: Vec<Placement>,
    nesting: Option<Nesting>,
    built: Vec<Built>,
    /// For each block of the binary, the construct that its terminator is in.
    inside: Vec<Option<usize>>,
    /// The branches that join the parts of one block of the binary: from, to, and whose arguments are passed.
    links: Vec<(Block, Block, Option<Block>)>,
    /// The blocks of the function's own region, with their order.
    top: Vec<((usize, usize), Block)>,
}

impl Layout {
    /// Makes the blocks. `phis` has the types of each one's phis, and `is_bare` says if a header holds nothing else.
    pub fn new(cfg: &Cfg<'_>, phis: &[ir::Types], is_bare: impl Fn(usize) -> bool, body: &mut Body) -> Layout {
        let nesting = cfg.nesting();
        let count = cfg.nodes.len();
        let mut layout = Layout {
            placements: Vec::with_capacity(count),
            nesting: None,
            built: Vec::new(),
            inside: vec![None; count],
            links: Vec::with_capacity(count),
            top: Vec::with_capacity(count),
        };
        let Some(nesting) = nesting else {
            let blocks = phis.iter().map(|types| body.append_block(Region::ROOT, types));
            layout.placements =
                blocks.map(|block| Placement { target: block, phis: block, code: block, terminator: block }).collect();
            return layout;
        };
        layout.built.reserve(nesting.constructs.len());
        let (mut heads, mut closes) = (vec![None; count], vec![None; count]);
        for (construct, &(header, outer)) in nesting.constructs.iter().enumerate() {
            let Some(merge) = cfg.nodes[header].merge else { continue };
            (heads[header], closes[merge.block]) = (Some(construct), Some(construct));
            let holder = layout.add(
                outer,
                cfg.nodes[merge.block].first_mention,
                merge.continue_target.map_or(&[][..], |_| &phis[header]),
                body,
            );
            let region = body.new_region();
            body.append_block(region, &[]);
            layout.built.push(Built { region, holder, merge: body.new_block(&phis[merge.block]) });
        }
        for (number, node) in cfg.nodes.iter().enumerate() {
            let (owner, is_loop) =
                (nesting.owner[number], node.merge.is_some_and(|merge| merge.continue_target.is_some()));
            let closed =
                closes[number].map(|construct: usize| (layout.built[construct].holder, layout.built[construct].merge));
            let own = heads[number].and_then(|construct: usize| {
                Some((layout.built[construct].holder, layout.built[construct].region.entry(body)?))
            });
            let placement = match own {
                Some((holder, entry)) if is_loop => {
                    let header = layout.add(heads[number], node.first_mention, &phis[number], body);
                    layout.links.push((entry, header, Some(holder)));
                    layout.links.extend(closed.map(|(before, merge)| (before, holder, Some(merge))));
                    Placement { target: holder, phis: header, code: header, terminator: header }
                }
                Some((holder, entry)) if closed.is_none() && number != 0 && is_bare(number) => {
                    Placement { target: holder, phis: entry, code: entry, terminator: entry }
                }
                _ => {
                    let (code, phis) = closed
                        .unwrap_or_else(|| [layout.add(owner, node.first_mention, &phis[number], body); 2].into());
                    layout.links.extend(own.map(|(holder, _)| (code, holder, None)));
                    Placement { target: code, phis, code, terminator: own.map_or(code, |(_, entry)| entry) }
                }
            };
            layout.inside[number] = heads[number].or(owner);
            layout.placements.push(placement);
        }
        lean::sort_by_key(&mut layout.top, |entry| entry.0);
        layout.top.iter().for_each(|&(_, block)| body.place_block(block, Region::ROOT, None));
        layout.built.iter().for_each(|built| body.place_block(built.merge, built.region, None));
        Layout { nesting: Some(nesting), ..layout }
    }

    fn add(&mut self, construct: Option<usize>, order: (usize, usize), arguments: &[Type], body: &mut Body) -> Block {
        let Some(construct) = construct else {
            let block = body.new_block(arguments);
            self.top.push((order, block));
            return block;
        };
        body.append_block(self.built[construct].region, arguments)
    }

    /// The block that the edge from `from` to `to` reaches.
    pub fn target(&self, cfg: &Cfg<'_>, from: usize, to: usize) -> Block {
        if let (Some(nesting), Some(construct)) = (&self.nesting, self.inside[from]) {
            let header = nesting.constructs[construct].0;
            if cfg.nodes[header].merge.is_some_and(|merge| merge.block == to) {
                return self.built[construct].merge;
            } else if header == to {
                return self.placements[to].phis;
            }
        }
        self.placements[to].target
    }

    /// Once the blocks are filled: makes the selections and the loops, or else notes the merges on the terminators.
    pub fn finish(&self, cfg: &Cfg<'_>, reader: &mut FunctionReader<'_>) {
        let (source, body) = (reader.declarations.source, &mut reader.body);
        let Some(nesting) = &self.nesting else {
            let mut note = |block: usize, name: &str, attr: Option<Attr>| {
                self.placements[block]
                    .terminator
                    .last_op(body)
                    .into_iter()
                    .for_each(|op| body.set_attr(op, name, attr));
            };
            for (header, merge) in cfg.nodes.iter().enumerate().filter_map(|(header, node)| Some((header, node.merge?)))
            {
                for (name, block) in [(MERGE, Some(merge.block)), (CONTINUE, merge.continue_target)] {
                    let label = block.map(|block| Attr::i64(block as i64));
                    block.into_iter().for_each(|block| note(block, LABEL, label));
                    note(header, name, label);
                }
                let (name, control, operands) = control(merge);
                note(
                    header,
                    name,
                    Some(control)
                        .filter(|_| merge.instruction.words[1 + usize::from(merge.continue_target.is_some())] != 0),
                );
                note(header, LOOP_CONTROL_OPERANDS, operands);
            }
            return;
        };
        for &(from, to, passed) in &self.links {
            let passed = passed.map_or(Values::new(), |block| block.arguments(body).into());
            BranchOp::build(&passed, to, &mut Builder::new(body, Point::End(from), source));
        }
        let (mut construct_of, mut seen) = (vec![None; body.block_bound()], vec![false; body.block_bound()]);
        let mut blocks = Vec::new();
        for (construct, built) in self.built.iter().enumerate() {
            built.region.blocks(body).for_each(|block| construct_of[block.index()] = Some(construct));
        }
        for (construct, (built, &(header, _))) in self.built.iter().zip(&nesting.constructs).enumerate().rev() {
            let Some(merge) = cfg.nodes[header].merge else { continue };
            let latch = nesting.latches[construct].map(|latch| self.placements[latch].terminator);
            order(built, latch, (&mut blocks, &mut seen), body);
            blocks.iter().for_each(|&block| body.place_block(block, built.region, None));
            let is_outside = |user: Op, body: &Body| {
                if user.block(body).and_then(|block| construct_of.get(block.index())) == Some(&Some(construct)) {
                    return false;
                }
                // The op inside a `SpecConstantOperation` is in a block that was made later.
                let holder =
                    user.parent(body).filter(|parent| parent.is::<SpecConstantOperationOp>(body)).unwrap_or(user);
                let home = holder.block(body).and_then(|block| construct_of[block.index()]);
                !std::iter::successors(home, |&inner| nesting.constructs[inner].1).any(|around| around == construct)
            };
            let mut values = Values::from_slice(built.merge.arguments(body));
            let mut offer = |value: Value| {
                if value.uses(body).any(|each| is_outside(each.op, body)) {
                    values.push(value);
                }
            };
            for block in &blocks[..blocks.len() - 1] {
                block.arguments(body).iter().copied().for_each(&mut offer);
                block.ops(body).for_each(|op| op.results(body).for_each(&mut offer));
            }

            let (name, control, operands) = control(merge);
            let mut state =
                OpState::new(if merge.continue_target.is_some() { LoopOp::def() } else { SelectionOp::def() });
            state
                .attr(name, control)
                .attr(LOOP_CONTROL_OPERANDS, operands)
                .results(&body.types_of(&values))
                .regions(&[built.region]);
            let (start, location) = (Point::start(built.holder, body), source.at_offset(merge.instruction.offset));
            let op = Builder::new(body, start, location).insert(&mut state);
            for (&value, result) in values.iter().zip(op.results(body)) {
                let outside: Vec<_> = value.uses(body).filter(|each| is_outside(each.op, body)).collect();
                outside.into_iter().for_each(|each| body.set_operand(each.op, each.index, result));
            }
            MergeOp::build(&values, &mut Builder::new(body, Point::End(built.merge), location));
        }
    }

    /// Takes out the branch that the writer puts before each construct, so that round trips do not pile them up.
    pub fn rejoin(&self, body: &mut Body) {
        if self.built.is_empty() {
            return;
        }
        let mut edges = vec![(0, None); body.block_bound()];
        for op in body.all_regions().flat_map(|region| region.blocks(body)).filter_map(|block| block.last_op(body)) {
            op.successors(body).iter().for_each(|to| edges[to.index()] = (edges[to.index()].0 + 1, Some(op)));
        }
        for &Built { holder, .. } in &self.built {
            let (1, Some(branch)) = edges[holder.index()] else { continue };
            let (Some(before), Some(region)) = (branch.block(body), holder.region(body)) else { continue };
            let in_loop = holder.parent(body).is_some_and(|op| op.is::<LoopOp>(body));
            let is_fixed = in_loop && region.blocks(body).take(2).any(|block| block == before || block == holder);
            if is_fixed || before == holder || !branch.is::<BranchOp>(body) {
                continue;
            }
            let passed = Values::from(branch.operands(body));
            body.erase(branch);
            for (argument, value) in Values::from(holder.arguments(body)).into_iter().zip(passed) {
                body.replace_uses(argument, value);
            }
            body.move_ops(holder, Point::End(before));
            // The block that continues a loop is known by its place.
            if in_loop && holder.next(body) == region.last_block(body) {
                body.place_block(before, region, Some(holder));
            }
            body.erase_block(holder);
        }
    }
}

/// The name and the value of a construct's control, and the words after it.
fn control(merge: Merge<'_>) -> (&'static str, Attr, Option<Attr>) {
    let words = merge.instruction.words;
    match merge.continue_target {
        Some(_) => {
            ("loop_control", LoopControl(words[2]).attr(), (words.len() > 3).then(|| decoration::words(&words[3..])))
        }
        None => ("selection_control", SelectionControl(words[1]).attr(), None),
    }
}

/// Gives `blocks` those of a construct, breadth first, with its continue block and its merge block last. `seen` has a
/// place for each block.
fn order(built: &Built, next: Option<Block>, (blocks, seen): (&mut Vec<Block>, &mut [bool]), body: &Body) {
    blocks.clear();
    blocks.extend(built.region.entry(body));
    blocks.iter().chain(&next).chain([&built.merge]).for_each(|block| seen[block.index()] = true);
    let (mut is_new, mut done) = (|block: &Block| !std::mem::replace(&mut seen[block.index()], true), 0);
    while let Some(&block) = blocks.get(done) {
        blocks.extend(block.successors(body).iter().copied().filter(&mut is_new));
        done += 1;
    }
    blocks.extend(built.region.blocks(body).filter(is_new));
    blocks.extend(next.into_iter().chain([built.merge]));
}
