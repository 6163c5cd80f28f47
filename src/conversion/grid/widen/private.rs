//! A private array with an index that differs between lanes. Lanes that run together most often have only a few indices
//! among them, as with a stack, and each index is one vector in memory.

use super::Widener;
use super::blocks::Blocks;
use super::frame::size_of;
use super::lanewise::{Effect, fits};
use super::route::{extent, scaled};
use crate::conversion::grid::invocation::Input;
use crate::conversion::grid::ops::{AccessOp, Action, GuessOp};
use crate::dialect::llvm::*;
use crate::ir::{Op, OpClass, Type, Value, Values};

/// With more, an access for each lane is as fast.
const MOST_INDICES: i64 = 4;

impl Widener<'_> {
    /// The input of the kernel that a value is.
    pub(super) fn input(&self, value: Value) -> Option<Input> {
        self.invocation.input(value, self.source)
    }

    /// The index and its stride, if the access is such a one.
    fn private_index(&self, op: AccessOp) -> Option<(Value, i64)> {
        let (source, effect) = (self.source, Effect::of(op, self.source));
        let terms: Vec<_> = op.terms(source).filter(|term| !self.is_uniform(term.0)).collect();
        let &[(index, stride), (lane, step)] = &terms[..] else { return None };
        let is_private = self.input(op.base(source)).is_some_and(|input| self.invocation.is_private(input));
        let is_row = self.input(lane) == Some(Input::Lane) && step == size_of(effect.element) && effect.count == 1;
        let is_guessed = index.defining_op(source).is_some_and(|op| op.is::<GuessOp>(source));
        let is_plain = [Action::Load, Action::Store].contains(&effect.action) && index.ty(source) == Type::I32;
        (is_private && is_row && is_plain && self.is_varying(index) && !is_guessed && self.is_uniform(op.size(source)))
            .then_some((index, stride))
    }

    /// Writes the first of `ops` if it is such an access, with those after it that differ only in their offsets.
    /// Returns their number.
    pub(super) fn private_accesses(&mut self, ops: &[Op]) -> usize {
        let source = self.source;
        let Some(first) = AccessOp::cast(ops[0], source) else { return 0 };
        let Some(index) = self.private_index(first) else { return 0 };
        let is_alike = |op: &AccessOp| {
            (op.base(source), op.size(source), Effect::of(*op, source))
                == (first.base(source), first.size(source), Effect::of(first, source))
                && op.terms(source).eq(first.terms(source))
                && op.offset(source).abs_diff(first.offset(source)) < 1 << 30
        };
        let accesses: Vec<_> = ops.iter().map_while(|&op| AccessOp::cast(op, source).filter(is_alike)).collect();
        let loaded = self.by_index(&accesses, index);
        accesses
            .iter()
            .flat_map(|op| op.loaded(source))
            .zip(loaded)
            .for_each(|(result, held)| self.define(result, held));
        accesses.len()
    }

    /// Takes the indices one by one. If they are too many, or one strays, it is all done again in the general way.
    fn by_index(&mut self, accesses: &[AccessOp], (index, stride): (Value, i64)) -> Values {
        let (source, first) = (self.source, accesses[0]);
        let (place, indices, active) = (self.place(first).0, self.vector(index), self.active());
        let stored: Values =
            accesses.iter().flat_map(|op| op.values(source)).map(|&value| self.vector(value)).collect();
        let shifts: Vec<_> = accesses.iter().map(|op| op.offset(source) - first.offset(source)).collect();
        let (ty, tray) =
            (Type::vector(self.lanes, first.scalars(source).0), self.frame.tray(self.lanes, &mut self.out));
        self.store(indices, tray);
        // No index that stays in the array is as low as that of the idle lanes.
        let idle = self.integer(indices.ty(&self.out), i32::MIN.into());
        let indices = if stored.is_empty() { indices } else { self.select(active, indices, idle) };
        let mut start = vec![self.bits(active), self.i32(MOST_INDICES)];
        start.extend(vec![self.null(ty); accesses.len() - stored.len()]);
        let types = self.out.types_of(&start);
        let [step, work, more, rest, end] =
            [&types[..], &[], &[], &[], &types[2..]].map(|types| self.fresh_block(types));
        self.jump(step, &start);

        let mut state = self.enter(step);
        let lane = self.trailing_zeros(state[0]);
        let address = self.element_at(tray, lane, 4);
        let own = self.load(Type::I32, address);
        let bytes = scaled(own, self.i64(stride), &mut self.out);
        let (offset, (least, most)) = (self.apply::<AddOp>(&[place.offset, bytes]), extent(&shifts));
        let lowest = self.with::<AddOp>(offset, least);
        let is_inside = fits(lowest, most - least + size_of(ty), place.size, &mut self.out);
        self.branch(is_inside, work, rest).set_branch_weights(Some(&[64, 1]), &mut self.out);

        self.enter(work);
        let (address, own) = (self.offset(place.base, offset), self.splat(own, self.lanes));
        let same = self.icmp(ICmpPredicate::Eq, indices, own);
        for (at, shift) in shifts.into_iter().enumerate() {
            let address = self.offset_by(address, shift);
            let row = self.load(ty, address);
            if let Some(&stored) = stored.get(at) {
                let blended = self.blend(same, stored, row);
                self.store(blended, address);
            } else {
                state[2 + at] = self.select(same, row, state[2 + at]);
            }
        }
        let served = self.bits(same);
        let others = self.not(served);
        (state[0], state[1]) = (self.apply::<AndOp>(&[state[0], others]), self.with::<SubOp>(state[1], 1));
        let is_done = self.icmp_with(ICmpPredicate::Eq, state[0], 0);
        CondBrOp::build(is_done, &state[2..], &[], end, more, &mut self.out);
        self.enter(more);
        let gives_up = self.icmp_with(ICmpPredicate::Eq, state[1], 0);
        CondBrOp::build(gives_up, &[], &state, rest, step, &mut self.out);

        self.enter(rest);
        let loaded: Values = accesses.iter().flat_map(|&op| self.access(op)).collect();
        self.jump(end, &loaded);
        self.enter(end)
    }
}
