//! The loops over workgroups and batches, and the inputs that they give an invocation.
//!
//! With barriers a workgroup runs in rounds. In each, every batch runs from where it stopped to its next barrier, so
//! the stack never grows and no code is copied.

use super::blocks::Blocks;
use super::frame::Frame;
use super::pending::Pending;
use crate::conversion::grid::export::table_name;
use crate::conversion::grid::invocation::{Batching, Input, Invocation, Memory};
use crate::dialect::llvm::*;
use crate::ir::{Block, Body, Builder, Name, Point, Type, Value};

/// The state of a batch that has returned. One that has not started has 0, and one at a barrier its number from 1.
const FINISHED: i64 = -1;

/// The `run` function of the kernel ABI.
pub(in crate::conversion::grid) struct Widened {
    pub body: Body,
    /// The functions that it calls.
    pub helpers: Vec<(Name, FuncType, Body)>,
    pub scratch_size: i64,
}

pub(in crate::conversion::grid) fn signature() -> FuncType {
    FuncType::of(&[pointer(), Type::I64, Type::I64, pointer(), pointer()], None)
}

pub(super) struct Skeleton {
    /// The lanes that have an invocation, unless all do.
    pub present: Option<Value>,
    /// The caller's out-of-bounds words.
    pub flags: Value,
    pub pending: Option<Pending>,
    batches: u32,
    batch: Value,
    /// The block that starts or resumes a batch. It has no terminator yet.
    launch: Block,
    /// The block that goes on with the next batch.
    next: Block,
    rounds: Option<Rounds>,
}

struct Rounds {
    /// The address of this batch's state, and of whether any batch has stopped at a barrier in this round.
    state: Value,
    unfinished: Value,
    resumptions: Vec<Block>,
}

impl Skeleton {
    /// Writes all around the invocation's own blocks, and returns the value of each input for lane 0.
    pub fn begin(
        source: &Body,
        invocation: &Invocation,
        batching: Batching,
        has_barriers: bool,
        name: Name,
        frame: &mut Frame,
        out: &mut Builder<'_>,
    ) -> (Skeleton, Vec<Value>) {
        let entry = out.entry().expect("the function has its entry block");
        let [dispatch, first, end, _, flags] = entry.arguments(out).try_into().expect("the ABI's five parameters");
        let counts = [16, 20, 24].map(|offset| out.load_at(Type::I32, dispatch, offset));
        let fixed: Vec<_> = invocation.inputs.iter().map(|&input| of_dispatch(input, dispatch, &counts, out)).collect();
        let batches = batching.batches();
        let (unfinished, states) = (out.alloca(Type::I1, 1), frame.memory(4 * i64::from(batches), out));

        let (pending, done) = (Pending::of(source, invocation, frame, out), out.fresh_block(&[]));
        out.enter(done);
        pending.iter().for_each(|pending| pending.flush(out));
        ReturnOp::build(None, out);
        out.enter(entry);

        let (next_group, ids) = loop_over_groups(first, end, counts, done, out);
        let mut memories = Vec::new();
        for memory in &invocation.memories {
            let &Memory::Shared { bytes, cleared } = memory else {
                memories.push(None);
                continue;
            };
            let address = frame.memory(bytes, out);
            memories.push(Some(address));
            if cleared {
                out.clear(address, bytes);
            }
        }
        if has_barriers {
            out.clear(states, 4 * i64::from(batches));
        }

        let [round, next, round_end] = [(); 3].map(|()| out.fresh_block(&[]));
        let launch = out.fresh_block(&[Type::I32]);
        out.jump(round, &[]);
        out.enter(round);
        let (no, zero) = (out.null(Type::I1), out.i32(0));
        out.store(no, unfinished);
        out.jump(launch, &[zero]);
        out.enter(round_end);
        let again = out.load(Type::I1, unfinished);
        out.branch(again, round, next_group);

        let batch = out.enter(launch)[0];
        let copies = if has_barriers { batches } else { 1 };
        let inputs = invocation.inputs.iter().zip(fixed).map(|(&input, fixed)| match input {
            Input::Batch if batches > 1 => batch,
            Input::GroupId(axis) => ids[axis as usize],
            Input::Memory(index) => match invocation.memories[index] {
                Memory::Private { bytes } => frame.batch_memory(bytes, copies, batch, out),
                _ => memories[index]
                    .unwrap_or_else(|| AddressOfOp::build(pointer(), table_name(name, index), out).res(out)),
            },
            _ => fixed.unwrap_or(zero),
        });
        let inputs = inputs.collect();
        let present =
            (!batching.invocations().is_multiple_of(batching.lanes)).then(|| present_lanes(batching, batch, out));
        let rounds = has_barriers.then(|| Rounds {
            state: out.element_at(states, batch, 4),
            unfinished,
            resumptions: Vec::new(),
        });

        out.enter(next);
        let following = out.with::<AddOp>(batch, 1);
        let more = out.icmp_with(ICmpPredicate::Ult, following, batches.into());
        CondBrOp::build(more, &[following], &[], launch, round_end, out);
        (Skeleton { present, flags, pending, batches, batch, launch, next, rounds }, inputs)
    }

    /// Stops the batch at a barrier, and goes on writing where it resumes.
    pub fn suspend(&mut self, out: &mut Builder<'_>) {
        let Some(rounds) = &mut self.rounds else { return };
        let resumption = out.fresh_block(&[]);
        rounds.resumptions.push(resumption);
        let (state, yes) = (out.i32(rounds.resumptions.len() as i64), out.integer(Type::I1, 1));
        out.store(state, rounds.state);
        out.store(yes, rounds.unfinished);
        out.jump(self.next, &[]);
        out.enter(resumption);
    }

    pub fn finish_batch(&self, out: &mut Builder<'_>) {
        if let Some(rounds) = &self.rounds {
            let state = out.i32(FINISHED);
            out.store(state, rounds.state);
        }
        out.jump(self.next, &[]);
    }

    /// Connects the launch block to `start`, the invocation's first block, and to the blocks after its barriers.
    pub fn end(self, start: Block, frame: &mut Frame, out: &mut Builder<'_>) {
        let resumptions = self.rounds.as_ref().map_or(&[][..], |rounds| &rounds.resumptions);
        out.point = Point::End(self.launch);
        frame.place_variables(resumptions, self.batches, self.batch, out);
        let Some(rounds) = &self.rounds else { return out.jump(start, &[]) };
        let state = out.load(Type::I32, rounds.state);
        let targets: Vec<_> = [self.next, start].iter().chain(resumptions).map(|&block| (block, &[][..])).collect();
        out.switch(state, &(0..=resumptions.len() as u64).collect::<Vec<_>>(), &targets);
    }
}

/// An input that is the same throughout the dispatch.
fn of_dispatch(input: Input, dispatch: Value, counts: &[Value], out: &mut Builder<'_>) -> Option<Value> {
    let mut follow = |path: &[i64], ty| {
        let (&last, pointers) = path.split_last()?;
        let holder = pointers.iter().fold(dispatch, |holder, &offset| out.load_at(pointer(), holder, offset));
        Some(out.load_at(ty, holder, last))
    };
    let binding = |slot: u32| 16 * i64::from(slot);
    match input {
        Input::GroupCount(axis) => Some(counts[axis as usize]),
        Input::Buffers(slot) => follow(&[0, binding(slot)], pointer()),
        Input::BufferCount(slot) => follow(&[0, binding(slot) + 8], Type::I64),
        Input::Data(slot) => follow(&[0, binding(slot), 0], pointer()),
        Input::Size(slot) => follow(&[0, binding(slot), 8], Type::I64),
        Input::PushConstants => follow(&[8], pointer()),
        Input::Pushed(offset, ty) => follow(&[8, offset], ty),
        Input::Lane | Input::Batch | Input::GroupId(_) | Input::Memory(_) => None,
    }
}

/// Opens the loop. Returns the block that goes on with the next workgroup, and this one's id.
fn loop_over_groups(
    first: Value,
    end: Value,
    counts: [Value; 3],
    done: Block,
    out: &mut Builder<'_>,
) -> (Block, [Value; 3]) {
    let [locate, next] = [(); 2].map(|()| out.fresh_block(&[]));
    let group = out.fresh_block(&[Type::I64, Type::I32, Type::I32, Type::I32]);
    let any = out.icmp(ICmpPredicate::Ult, first, end);
    out.branch(any, locate, done);

    out.enter(locate);
    let (mut start, mut rest) = (vec![first], first);
    for count in counts {
        let count = out.convert::<ZExtOp>(count, Type::I64);
        let id = out.apply::<URemOp>(&[rest, count]);
        start.push(out.convert::<TruncOp>(id, Type::I32));
        rest = out.apply::<UDivOp>(&[rest, count]);
    }
    out.jump(group, &start);

    let current = out.enter(group);
    out.enter(next);
    let (mut following, mut carry, zero) = (vec![out.with::<AddOp>(current[0], 1)], out.i32(1), out.i32(0));
    for (&id, count) in current[1..].iter().zip(counts) {
        let id = out.apply::<AddOp>(&[id, carry]);
        let wraps = out.icmp(ICmpPredicate::Eq, id, count);
        following.push(out.select(wraps, zero, id));
        carry = out.convert::<ZExtOp>(wraps, Type::I32);
    }
    let more = out.icmp(ICmpPredicate::Ult, following[0], end);
    CondBrOp::build(more, &following, &[], group, done, out);
    out.enter(group);
    (next, [current[1], current[2], current[3]])
}

fn present_lanes(batching: Batching, batch: Value, out: &mut Builder<'_>) -> Value {
    let first = out.with::<MulOp>(batch, batching.lanes.into());
    let indices = [out.splat(first, batching.lanes as usize), out.integers(Type::I32, 0..batching.lanes.into())];
    let indices = out.apply::<AddOp>(&indices);
    out.icmp_with(ICmpPredicate::Slt, indices, batching.invocations().into())
}
