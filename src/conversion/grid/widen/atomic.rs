//! Atomic accesses. Memory that no other thread sees needs no locked instruction, and lanes that update one address
//! share one.

use super::Widener;
use super::blocks::Blocks;
use super::half::extreme;
use super::lanewise::{Effect, Place};
use crate::conversion::grid::ops::Action;
use crate::dialect::llvm::*;
use crate::ir::{Builder, Type, Value};

/// What `update` leaves in memory that held `old`.
pub(super) fn updated(update: AtomicBinOp, old: Value, value: Value, out: &mut Builder<'_>) -> Value {
    let operands = &[old, value];
    match update {
        AtomicBinOp::Add => out.apply::<AddOp>(operands),
        AtomicBinOp::Sub => out.apply::<SubOp>(operands),
        AtomicBinOp::And => out.apply::<AndOp>(operands),
        AtomicBinOp::Or => out.apply::<OrOp>(operands),
        AtomicBinOp::Xor => out.apply::<XOrOp>(operands),
        AtomicBinOp::Max => out.apply::<SMaxOp>(operands),
        AtomicBinOp::Min => out.apply::<SMinOp>(operands),
        AtomicBinOp::Umax => out.apply::<UMaxOp>(operands),
        AtomicBinOp::Umin => out.apply::<UMinOp>(operands),
        AtomicBinOp::Fadd => out.apply::<FAddOp>(operands),
        AtomicBinOp::Fmax => extreme(true, operands, out),
        AtomicBinOp::Fmin => extreme(false, operands, out),
        _ => value,
    }
}

/// Returns what the memory held. A compare-exchange has the expected value and then the new one.
pub(super) fn perform(effect: Effect, address: Value, values: &[Value], out: &mut Builder<'_>) -> Value {
    if let (true, &[value, table]) = (effect.is_deferred, values) {
        super::pending::defer(effect, address, value, table, out);
        return out.null(effect.element);
    }
    if effect.is_exclusive {
        let old = out.load(effect.element, address);
        let new = match *values {
            [expected, new] => {
                let is_expected = out.icmp(ICmpPredicate::Eq, old, expected);
                out.select(is_expected, new, old)
            }
            [value] => updated(effect.update, old, value, out),
            _ => return old,
        };
        out.store(new, address);
        return old;
    }
    let ordering = AtomicOrdering::SeqCst;
    match *values {
        [expected, new] => {
            let outcome = CmpXchgOp::build(address, expected, new, ordering, ordering, out).res(out);
            out.part(outcome, 0)
        }
        [value] if effect.element == Type::F16 && matches!(effect.update, AtomicBinOp::Fmin | AtomicBinOp::Fmax) => {
            update_half(effect.update, address, value, out)
        }
        [value] => AtomicRMWOp::build(effect.update, address, value, ordering, out).res(out),
        _ => {
            let load = LoadOp::build(effect.element, address, out);
            load.set_ordering(ordering, out);
            load.res(out)
        }
    }
}

/// A loop of compare-exchanges. The one that LLVM would write calls the C library.
fn update_half(update: AtomicBinOp, address: Value, value: Value, out: &mut Builder<'_>) -> Value {
    let (attempt, done, first) = (out.fresh_block(&[Type::I16]), out.fresh_block(&[]), out.null(Type::I16));
    out.jump(attempt, &[first]);
    let expected = out.enter(attempt)[0];
    let old = out.bitcast(expected, Type::F16);
    let new = updated(update, old, value, out);
    let (new, ordering) = (out.bitcast(new, Type::I16), AtomicOrdering::SeqCst);
    let outcome = CmpXchgOp::build(address, expected, new, ordering, ordering, out).res(out);
    let [found, is_done] = [0, 1].map(|index| out.part(outcome, index));
    CondBrOp::build(is_done, &[], &[found], done, attempt, out);
    out.enter(done);
    old
}

/// The value that changes nothing, for the updates that can be combined in any order.
pub(super) fn identity(effect: Effect) -> Option<i64> {
    let sign = 1i64 << (effect.element.width()? - 1);
    match effect.update {
        _ if effect.action != Action::Update => None,
        AtomicBinOp::Add | AtomicBinOp::Sub | AtomicBinOp::Or | AtomicBinOp::Xor | AtomicBinOp::Umax => Some(0),
        AtomicBinOp::And | AtomicBinOp::Umin => Some(-1),
        AtomicBinOp::Max => Some(sign),
        AtomicBinOp::Min => Some(!sign),
        _ => None,
    }
}

/// What turns the values of two updates into that of one.
pub(super) fn combining(update: AtomicBinOp) -> AtomicBinOp {
    if update == AtomicBinOp::Sub { AtomicBinOp::Add } else { update }
}

impl Widener<'_> {
    /// One update for all active lanes. Each gets what it would have seen after the lanes below it.
    pub(super) fn update_together(
        &mut self,
        effect: Effect,
        identity: i64,
        place: Place,
        values: Value,
        table: Option<Value>,
    ) -> Value {
        let (lanes, active) = (self.lanes as i64, self.active());
        let neutral = self.integer(Type::vector(self.lanes, effect.element), identity);
        let mut scan = self.select(active, values, neutral);
        for distance in (0..lanes.ilog2()).map(|step| 1 << step) {
            let below = self.shuffle(neutral, scan, lanes - distance..2 * lanes - distance);
            scan = updated(combining(effect.update), below, scan, &mut self.out);
        }
        let total = self.part(scan, self.lanes - 1);
        let old = effect.checked(place, &[total].into_iter().chain(table).collect::<Vec<_>>(), &mut self.out)[0];
        let (old, below) = (self.splat(old, self.lanes), self.shuffle(neutral, scan, lanes - 1..2 * lanes - 1));
        let seen = updated(effect.update, old, below, &mut self.out);
        if !effect.is_checked {
            return seen;
        }
        let (is_inside, zeros) = (
            super::lanewise::fits(place.offset, effect.bytes(), place.size, &mut self.out),
            self.null(Type::vector(self.lanes, effect.element)),
        );
        self.select(is_inside, seen, zeros)
    }
}
