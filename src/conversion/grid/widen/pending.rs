//! Atomic updates that nothing in the dispatch can observe, such as those of a histogram. Each thread combines them in
//! a small cache, and makes them when an entry is evicted or its call ends, so threads seldom fight over a cache line.

use rustc_hash::FxHashSet;

use super::atomic::{combining, identity, updated};
use super::blocks::Blocks;
use super::frame::{Frame, size_of};
use super::lanewise::Effect;
use crate::conversion::grid::invocation::Invocation;
use crate::conversion::grid::ops::{AccessOp, Action};
use crate::dialect::llvm::*;
use crate::ir::{Body, Builder, Op, OpClass, Type, Value, Values};

const ENTRIES: i64 = 4096;
/// An entry is an address, or null, and then what is to be applied there.
const ENTRY_BYTES: i64 = 16;

pub(super) struct Pending {
    pub table: Value,
    /// The updates that go through the table. All have one effect.
    pub ops: FxHashSet<Op>,
    effect: Effect,
}

impl Pending {
    /// An update is hidden if its binding sees no other kind of access, and nothing orders it before another workgroup.
    pub fn of(body: &Body, invocation: &Invocation, frame: &mut Frame, out: &mut Builder<'_>) -> Option<Pending> {
        let accesses: Vec<_> =
            body.top_ops().filter_map(|op| AccessOp::cast(op, body)).filter(|op| !op.exclusive(body)).collect();
        let is_blind = |op: AccessOp| op.action(body) == Action::Update && !op.loaded(body)[0].is_used(body);
        let is_harmless = |&op: &AccessOp| {
            let is_plain = op.action(body) == Action::Load || op.action(body) == Action::Store;
            op.flag(body).constant(body).is_some() && Effect::of(op, body).is_checked && (is_plain || is_blind(op))
        };
        if invocation.has_aliases
            || !accesses.iter().all(is_harmless)
            || body.top_ops().any(|op| op.is::<FenceOp>(body))
        {
            return None;
        }
        let effect = accesses.iter().map(|&op| Effect::of(op, body)).find(|&effect| identity(effect).is_some())?;
        let (alike, others): (Vec<_>, Vec<_>) = accesses.into_iter().partition(|&op| Effect::of(op, body) == effect);
        let seen: FxHashSet<_> = others.into_iter().map(|op| op.flag(body).constant(body)).collect();
        let ops: FxHashSet<_> =
            alike.into_iter().filter(|op| !seen.contains(&op.flag(body).constant(body))).map(OpClass::op).collect();
        (!ops.is_empty()).then(|| {
            let table = frame.memory(ENTRIES * ENTRY_BYTES, out);
            out.clear(table, ENTRIES * ENTRY_BYTES);
            Pending { table, ops, effect }
        })
    }

    /// Makes every update that is left.
    pub fn flush(&self, out: &mut Builder<'_>) {
        let (first, end) = (out.i64(0), out.i64(ENTRIES));
        out.for_each_in(first, end, |out, index| {
            let entry = out.element_at(self.table, index, ENTRY_BYTES);
            evict(self.effect, entry, out);
        });
    }
}

fn evict(effect: Effect, entry: Value, out: &mut Builder<'_>) {
    let (address, null) = (out.load(pointer(), entry), out.null(pointer()));
    let (is_used, apply, end) =
        (out.icmp(ICmpPredicate::Ne, address, null), out.fresh_block(&[]), out.fresh_block(&[]));
    out.branch(is_used, apply, end);
    out.enter(apply);
    let value = out.load_at(effect.element, entry, 8);
    AtomicRMWOp::build(effect.update, address, value, AtomicOrdering::Monotonic, out);
    out.jump(end, &[]);
    out.enter(end);
}

/// Notes an update in `table`.
pub(super) fn defer(effect: Effect, address: Value, value: Value, table: Value, out: &mut Builder<'_>) {
    let number = out.convert::<PtrToIntOp>(address, Type::I64);
    let index = out.with::<UDivOp>(number, size_of(effect.element));
    let index = out.with::<AndOp>(index, ENTRIES - 1);
    let entry = out.element_at(table, index, ENTRY_BYTES);
    let (held, place) = (out.load(pointer(), entry), out.offset_by(entry, 8));
    let is_held = out.icmp(ICmpPredicate::Eq, held, address);
    let combined = |out: &mut Builder<'_>| {
        let earlier = out.load(effect.element, place);
        Values::from_slice(&[updated(combining(effect.update), earlier, value, out)])
    };
    let total = out.mostly(is_held, combined, |out| {
        evict(effect, entry, out);
        out.store(address, entry);
        Values::from_slice(&[value])
    });
    out.store(total[0], place);
}
