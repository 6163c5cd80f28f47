//! The loops over workgroups and batches, and the inputs that they give an invocation.

use super::blocks::Blocks;
use super::frame::{Frame, SPARE_BYTES};
use super::parts::{Division, Part};
use super::pending::Pending;
use super::rounds::Rounds;
use crate::conversion::grid::divergence::Divergence;
use crate::conversion::grid::export::table_name;
use crate::conversion::grid::flow::Flow;
use crate::conversion::grid::invocation::{Batching, Input, Invocation, Memory};
use crate::conversion::grid::ops::{AccessOp, Action};
use crate::dialect::llvm::*;
use crate::ir::{Block, Body, Builder, Name, Point, Type, Value};

/// The `run` function of the kernel ABI.
pub(in crate::conversion::grid) struct Widened {
    pub body: Body,
    /// The functions that it calls.
    pub parts: Vec<Part>,
    pub helpers: Vec<(Name, FuncType, Body)>,
    pub scratch_size: i64,
}

pub(in crate::conversion::grid) fn signature() -> FuncType {
    FuncType::of(&[pointer(), Type::I64, Type::I64, pointer(), pointer()], None)
}

/// Its parameters whose memory nothing else reaches: the scratch and the flags.
pub(in crate::conversion::grid) const UNALIASED: std::ops::Range<usize> = 3..5;

/// In which order batches run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Workgroup after workgroup.
    Groups,
    /// Likewise, but each in rounds from barrier to barrier.
    Rounds { are_uniform: bool },
    /// The first batch of each workgroup along x, then the second of each, and so on.
    Rows,
}

/// Whether the kernel is one like a stencil, whose workgroups are tiles that would have it jump from row to row.
pub(super) fn suits_rows(
    source: &Body,
    invocation: &Invocation,
    flow: &Flow,
    divergence: &Divergence<'_>,
    batching: Batching,
) -> bool {
    let follows_rows = |access: AccessOp| {
        [Action::Load, Action::Store].contains(&access.action(source))
            && access.indices(source).iter().all(|&index| divergence.shape(index).step(batching.run()).is_some())
    };
    batching.batches() > 1
        && batching.invocations() > batching.workgroup[0]
        && flow.latches.iter().all(Option::is_none)
        && !invocation.memories.iter().any(|memory| matches!(memory, Memory::Shared { .. }))
        && source.ops_of::<AccessOp>().all(follows_rows)
}

pub(super) struct Skeleton {
    /// The lanes that have an invocation, unless all do.
    pub present: Option<Value>,
    /// Those lanes as i32s, in a way that hides from LLVM that each is all ones or all zeros. It would make bytes of
    /// such masks, and widen them again at each use.
    pub everyone: Value,
    /// The caller's out-of-bounds words.
    pub flags: Value,
    pub pending: Option<Pending>,
    batches: u32,
    batch: Value,
    /// The block that starts or resumes a batch. It has no terminator yet.
    launch: Block,
    /// The block that goes on with the next batch.
    next: Block,
    round_end: Block,
    rounds: Option<Rounds>,
}

impl Skeleton {
    /// Writes all around the invocation's own blocks, and returns the value of each input for lane 0.
    pub fn begin(
        source: &Body,
        invocation: &Invocation,
        batching: Batching,
        order: Order,
        name: Name,
        frame: &mut Frame,
        out: &mut Builder<'_>,
    ) -> (Skeleton, Vec<Value>) {
        let entry = out.entry().expect("the function has its entry block");
        let [dispatch, first, end, _, flags] = entry.arguments(out).try_into().expect("the ABI's five parameters");
        let counts = [16, 20, 24].map(|offset| out.load_at(Type::I32, dispatch, offset));
        let fixed: Vec<_> = invocation.inputs.iter().map(|&input| of_dispatch(input, dispatch, &counts, out)).collect();
        let (batches, has_barriers) = (batching.batches(), matches!(order, Order::Rounds { .. }));
        let rounds = if let Order::Rounds { are_uniform } = order {
            Some(Rounds::new(batches, are_uniform, frame, out))
        } else {
            None
        };

        let (cell, ones) = (out.alloca(Type::I32, 4), out.i32(-1));
        out.store(ones, cell);
        let hidden = LoadOp::build(Type::I32, cell, out);
        hidden.set_volatile_(true, out);
        let ones = out.splat(hidden.res(out), batching.lanes as usize);
        let (pending, done) = (Pending::of(source, invocation, frame, out), out.fresh_block(&[]));
        out.enter(done);
        pending.iter().for_each(|pending| pending.flush(out));
        ReturnOp::build(None, out);
        out.enter(entry);

        let (next_group, mut ids, row) = loop_over_groups([first, end], counts, order, done, out);
        let mut memories = Vec::new();
        for memory in &invocation.memories {
            let &Memory::Shared { bytes, cleared } = memory else {
                memories.push(None);
                continue;
            };
            let address = frame.memory(bytes.saturating_add(SPARE_BYTES), out);
            memories.push(Some(address));
            if cleared {
                out.clear(address, bytes);
            }
        }
        let (next, launch, zero) = (out.fresh_block(&[]), out.fresh_block(&[Type::I32]), out.i32(0));
        let round_end = match &rounds {
            Some(rounds) => rounds.open(launch, next_group, out),
            None => {
                out.jump(launch, &[zero]);
                next_group
            }
        };

        let batch = out.enter(launch)[0];
        let (first_of_batch, after_batch) = (launch, next);
        let (launch, next) = if order == Order::Rows {
            let (member, next) = (out.fresh_block(&[Type::I32]), out.fresh_block(&[]));
            let end = out.apply::<AddOp>(&[ids[0], row]);
            out.jump(member, &[ids[0]]);
            ids[0] = member.arguments(out)[0];
            out.enter(next);
            let following = out.with::<AddOp>(ids[0], 1);
            let more = out.icmp(ICmpPredicate::Ult, following, end);
            CondBrOp::build(more, &[following], &[], member, after_batch, out);
            out.enter(member);
            (member, next)
        } else {
            (launch, next)
        };
        let copies = if has_barriers { batches } else { 1 };
        let inputs = invocation.inputs.iter().zip(fixed).map(|(&input, fixed)| match input {
            Input::Batch if batches > 1 => batch,
            Input::GroupId(axis) => ids[axis as usize],
            Input::Memory(index) => match invocation.memories[index] {
                Memory::Private { bytes } => frame.batch_memory(bytes.saturating_add(SPARE_BYTES), copies, batch, out),
                _ => memories[index]
                    .unwrap_or_else(|| AddressOfOp::build(pointer(), table_name(name, index), out).res(out)),
            },
            _ => fixed.unwrap_or(zero),
        });
        let inputs = inputs.collect();
        let present =
            (!batching.invocations().is_multiple_of(batching.lanes)).then(|| present_lanes(batching, batch, out));
        let everyone = present.map_or(ones, |present| {
            let words = out.convert::<SExtOp>(present, Type::I32);
            out.apply::<AndOp>(&[ones, words])
        });

        out.enter(after_batch);
        let following = out.with::<AddOp>(batch, 1);
        let more = out.icmp_with(ICmpPredicate::Ult, following, batches.into());
        CondBrOp::build(more, &[following], &[], first_of_batch, round_end, out);
        (Skeleton { present, everyone, flags, pending, batches, batch, launch, next, round_end, rounds }, inputs)
    }

    /// Stops the batch at a barrier, and goes on writing where it resumes. Only the first `working` batches have work there.
    pub fn suspend(&mut self, working: Option<u32>, out: &mut Builder<'_>) {
        let Some(rounds) = &mut self.rounds else { return };
        let resumption = rounds.stop(self.batch, working, out);
        out.jump(self.next, &[]);
        out.enter(resumption);
    }

    pub fn finish_batch(&self, out: &mut Builder<'_>) {
        self.rounds.iter().for_each(|rounds| rounds.finish(self.batch, out));
        out.jump(self.next, &[]);
    }

    /// Connects the launch block to `start`, the invocation's first block, and to the blocks after its barriers.
    pub fn end(self, start: Block, frame: &mut Frame, division: &mut Division, out: &mut Builder<'_>) {
        let resumptions = self.rounds.as_ref().map_or(&[][..], |rounds| &rounds.resumptions);
        // These only lead on.
        resumptions.iter().for_each(|it| division.follow(it.index()..it.index() + 1, it.successors(out)[0]));
        let copies = if resumptions.is_empty() { 1 } else { self.batches };
        out.point = Point::End(self.launch);
        frame.place_variables(&[resumptions, &division.crossings(out)].concat(), copies, self.batch, out);
        match &self.rounds {
            Some(rounds) => rounds.close([self.launch, start, self.next, self.round_end], division, out),
            None => out.jump(start, &[]),
        }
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

/// Opens the loop. Returns the block that goes on with the next workgroups, the id of this trip's first, and their number.
fn loop_over_groups(
    [first, end]: [Value; 2],
    counts: [Value; 3],
    order: Order,
    done: Block,
    out: &mut Builder<'_>,
) -> (Block, [Value; 3], Value) {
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
    let taken = if order == Order::Rows {
        let in_row = out.apply::<SubOp>(&[counts[0], current[1]]);
        let left = [out.convert::<ZExtOp>(in_row, Type::I64), out.apply::<SubOp>(&[end, current[0]])];
        out.apply::<UMinOp>(&left)
    } else {
        out.i64(1)
    };
    let row = out.convert::<TruncOp>(taken, Type::I32);
    out.enter(next);
    let (mut following, mut carry, zero) = (vec![out.apply::<AddOp>(&[current[0], taken])], row, out.i32(0));
    for (&id, count) in current[1..].iter().zip(counts) {
        let id = out.apply::<AddOp>(&[id, carry]);
        let wraps = out.icmp(ICmpPredicate::Eq, id, count);
        following.push(out.select(wraps, zero, id));
        carry = out.convert::<ZExtOp>(wraps, Type::I32);
    }
    let more = out.icmp(ICmpPredicate::Ult, following[0], end);
    CondBrOp::build(more, &following, &[], group, done, out);
    out.enter(group);
    (next, [current[1], current[2], current[3]], row)
}

fn present_lanes(batching: Batching, batch: Value, out: &mut Builder<'_>) -> Value {
    let first = out.with::<MulOp>(batch, batching.lanes.into());
    let indices = [out.splat(first, batching.lanes as usize), out.integers(Type::I32, 0..batching.lanes.into())];
    let indices = out.apply::<AddOp>(&indices);
    out.icmp_with(ICmpPredicate::Slt, indices, batching.invocations().into())
}
