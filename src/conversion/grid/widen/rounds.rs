//! Barriers. A workgroup runs in rounds: in each, every batch runs from where it stopped to its next barrier, so the
//! stack never grows.
//!
//! A switch resumes each batch. Where that would cost as much as the work, the stretch to the next barriers is copied
//! into a loop over batches of its own.

use rustc_hash::FxHashSet;

use super::blocks::{Blocks, length};
use super::frame::Frame;
use super::parts::Division;
use crate::dialect::llvm::*;
use crate::ir::{Block, Body, Builder, Mapping, Region, Type, Value};

/// The state of a batch that has returned. One that has not started has 0, and one at a barrier its number from 1.
const FINISHED: i64 = -1;
/// The most ops in a stretch that is copied, and in all the copies whose originals are still needed.
const LONGEST_STRETCH: usize = 400;
const MOST_COPIED: usize = 600;

pub(super) struct Rounds {
    batches: u32,
    /// Whether all batches are sure to have one state. Then `states` has just that, and that of the next round.
    are_uniform: bool,
    states: Value,
    /// The address of whether any batch has stopped at a barrier in this round.
    unfinished: Value,
    pub resumptions: Vec<Block>,
    /// For each state, how many batches need to run.
    working: Vec<u32>,
}

impl Rounds {
    /// The builder is in the entry block.
    pub fn new(batches: u32, are_uniform: bool, frame: &mut Frame, out: &mut Builder<'_>) -> Rounds {
        let states = frame.memory(4 * i64::from(if are_uniform { 2 } else { batches }), out);
        Rounds {
            batches,
            are_uniform,
            states,
            unfinished: out.alloca(Type::I1, 1),
            resumptions: Vec::new(),
            working: vec![batches],
        }
    }

    /// Starts a workgroup. Returns the block at which each round ends.
    pub fn open(&self, launch: Block, done: Block, out: &mut Builder<'_>) -> Block {
        out.clear(self.states, 4 * i64::from(if self.are_uniform { 2 } else { self.batches }));
        let [round, end] = [(); 2].map(|()| out.fresh_block(&[]));
        out.jump(round, &[]);
        out.enter(round);
        if self.are_uniform {
            let state = out.load_at(Type::I32, self.states, 4);
            out.store(state, self.states);
        }
        let (no, zero) = (out.null(Type::I1), out.i32(0));
        out.store(no, self.unfinished);
        out.jump(launch, &[zero]);
        out.enter(end);
        let again = out.load(Type::I1, self.unfinished);
        out.branch(again, round, done);
        end
    }

    fn state(&self, batch: Value, out: &mut Builder<'_>) -> Value {
        let address = if self.are_uniform { self.states } else { out.element_at(self.states, batch, 4) };
        out.load(Type::I32, address)
    }

    fn set_state(&self, batch: Value, state: i64, out: &mut Builder<'_>) {
        let address =
            if self.are_uniform { out.offset_by(self.states, 4) } else { out.element_at(self.states, batch, 4) };
        let state = out.i32(state);
        out.store(state, address);
    }

    /// Notes that the batch is at a new barrier, and returns the block at which it will go on.
    pub fn stop(&mut self, batch: Value, working: Option<u32>, out: &mut Builder<'_>) -> Block {
        // The first batch always runs, and sets the state for all.
        self.working.push(working.filter(|_| self.are_uniform).map_or(self.batches, |count| count.min(self.batches)));
        let (resumption, yes) = (out.fresh_block(&[]), out.integer(Type::I1, 1));
        self.resumptions.push(resumption);
        self.set_state(batch, self.resumptions.len() as i64, out);
        out.store(yes, self.unfinished);
        resumption
    }

    pub fn finish(&self, batch: Value, out: &mut Builder<'_>) {
        self.set_state(batch, FINISHED, out);
    }

    /// Ends `launch`, whose argument is the batch. The invocation begins at `start`, and stops by going to `next`.
    pub fn close(&self, [launch, start, next, round_end]: [Block; 4], division: &mut Division, out: &mut Builder<'_>) {
        let mut entries: Vec<_> = [start].iter().chain(&self.resumptions).copied().collect();
        let stretches: Vec<_> = entries.iter().map(|&entry| stretch(entry, next, out)).collect();
        let mut users = vec![0; out.block_bound()];
        stretches.iter().flatten().for_each(|block| users[block.index()] += 1);
        let (batch, mut room) = (launch.arguments(out)[0], MOST_COPIED);
        for ((entry, blocks), state) in entries.iter_mut().zip(&stretches).zip(0..) {
            let shared = blocks.iter().filter(|block| users[block.index()] > 1);
            let left = room.checked_sub(shared.map(|&block| length(block, out)).sum());
            let is_short = blocks.iter().map(|&block| length(block, out)).sum::<usize>() <= LONGEST_STRETCH;
            if let (true, Some(left)) = (is_short, left) {
                let first = out.block_bound();
                (*entry, room) = (self.own_loop(state, blocks, [launch, next, round_end], out), left);
                division.follow(first..out.block_bound(), blocks[0]);
            }
        }
        out.enter(launch);
        let state = self.state(batch, out);
        let targets: Vec<_> = [next].iter().chain(&entries).map(|&block| (block, &[][..])).collect();
        out.switch(state, &(0..entries.len() as u64).collect::<Vec<_>>(), &targets);
        let reached: FxHashSet<_> =
            Region::ROOT.entry(out).map(|entry| reachable(entry, |_| true, out)).into_iter().flatten().collect();
        for block in stretches.into_iter().flatten().filter(|block| !reached.contains(block)).collect::<FxHashSet<_>>()
        {
            out.erase_block(block);
        }
    }

    /// A copy of `blocks` that goes on with the next batch for as long as that has the same state. Returns its entry.
    fn own_loop(
        &self,
        state: i64,
        blocks: &[Block],
        [launch, next, round_end]: [Block; 3],
        out: &mut Builder<'_>,
    ) -> Block {
        let (entry, header, latch) = (out.fresh_block(&[]), out.fresh_block(&[Type::I32]), out.fresh_block(&[]));
        let (mut mapping, first) = (Mapping::default(), launch.arguments(out)[0]);
        out.enter(entry);
        let first_of_round = if self.are_uniform { out.i32(0) } else { first };
        out.jump(header, &[first_of_round]);
        let batch = out.enter(header)[0];
        mapping.set(first, batch, out);
        mapping.set_block(next, latch);
        launch.ops(out).collect::<Vec<_>>().into_iter().for_each(|op| _ = mapping.clone_op(op, out));
        let copies: Vec<_> = blocks.iter().map(|block| out.fresh_block(&out.types_of(block.arguments(out)))).collect();
        out.jump(copies[0], &[]);
        blocks.iter().zip(&copies).for_each(|(&block, &copy)| mapping.set_block(block, copy));
        for (&block, copy) in blocks.iter().zip(copies) {
            for (argument, own) in block.arguments(out).to_vec().into_iter().zip(out.enter(copy)) {
                mapping.set(argument, own, out);
            }
            block.ops(out).collect::<Vec<_>>().into_iter().for_each(|op| _ = mapping.clone_op(op, out));
        }
        out.enter(latch);
        let (following, test) = (out.with::<AddOp>(batch, 1), out.fresh_block(&[]));
        let more = out.icmp_with(ICmpPredicate::Ult, following, self.working[state as usize].into());
        out.branch(more, test, round_end);
        out.enter(test);
        if self.are_uniform {
            out.jump(header, &[following]);
        } else {
            let own = self.state(following, out);
            let is_same = out.icmp_with(ICmpPredicate::Eq, own, state);
            CondBrOp::build(is_same, &[following], &[following], header, launch, out);
        }
        entry
    }
}

fn stretch(entry: Block, end: Block, body: &Body) -> Vec<Block> {
    reachable(entry, |block| block != end, body)
}

/// Each block comes after those that dominate it.
fn reachable(entry: Block, may_enter: impl Fn(Block) -> bool, body: &Body) -> Vec<Block> {
    let (mut blocks, mut seen, mut done) = (vec![entry], FxHashSet::from_iter([entry]), 0);
    while let Some(&block) = blocks.get(done) {
        blocks.extend(block.successors(body).iter().filter(|&&target| may_enter(target) && seen.insert(target)));
        done += 1;
    }
    blocks
}
