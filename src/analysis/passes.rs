//! The passes that use the ranges of integers.

use super::Ranges;
use crate::dialect::arith::*;
use crate::dialect::range::IntRange;
use crate::ir::{Attr, Builder, Enum, Op, OpClass, OpDef, OpState, Traits, Verdict};
use crate::rewrite::{Anchor, GreedyOptions, Patterns, apply_greedily};

/// Calls `rewrite` on every op, with the ranges as they were before any change.
fn with_ranges(anchor: &mut Anchor<'_>, rewrite: fn(Op, &Ranges, &mut Builder<'_>)) -> Verdict {
    let ranges = Ranges::new(&anchor.scope());
    // Going backwards, an op is looked at before its operands are replaced by values that have no range.
    for op in anchor.body.walk().into_iter().rev() {
        rewrite(op, &ranges, &mut Builder::before(op, anchor.body));
    }
    anchor.for_each_nested(|inner| with_ranges(inner, rewrite))
}

pub(super) fn optimize(anchor: &mut Anchor<'_>) -> Verdict {
    with_ranges(anchor, |op, ranges, b| {
        let inner = op.regions(b).iter().flat_map(|region| region.arguments(b)).copied();
        for value in op
            .results(b)
            .chain(inner)
            .filter(|value| value.is_used(b) && !op.has(Traits::CONSTANT, b))
            .collect::<Vec<_>>()
        {
            let (known, ty) = (ranges.of(value, b).and_then(IntRange::constant), value.ty(b));
            let known = known.filter(|_| ty.shape().is_none() || ty.element_count().is_some());
            if let Some(constant) = known.and_then(|known| materialize(Attr::int_wrapping(ty, known), ty, b)) {
                b.replace_uses(value, constant);
            }
        }
        if let (true, &[dividend, divisor]) = (op.is::<RemSIOp>(b) || op.is::<RemUIOp>(b), op.operands(b)) {
            let (range, modulus) = (ranges.of(dividend, b), divisor.constant(b).and_then(Attr::as_int));
            if range.zip(modulus).is_some_and(|(range, modulus)| range.signed().0 >= 0 && range.signed().1 < modulus) {
                let result = op.result(0, b);
                b.replace_uses(result, dividend);
            }
        }
    })?;
    apply_greedily(anchor, &Patterns::new(anchor.context(), &[]), GreedyOptions::default())
}

pub(super) fn make_unsigned(anchor: &mut Anchor<'_>) -> Verdict {
    with_ranges(anchor, |op, ranges, b| {
        let twins: [(&OpDef, &OpDef); 7] = [
            (DivSIOp::def(), DivUIOp::def()),
            (CeilDivSIOp::def(), CeilDivUIOp::def()),
            (FloorDivSIOp::def(), DivUIOp::def()),
            (RemSIOp::def(), RemUIOp::def()),
            (MinSIOp::def(), MinUIOp::def()),
            (MaxSIOp::def(), MaxUIOp::def()),
            (ExtSIOp::def(), ExtUIOp::def()),
        ];
        if !op.operands(b).iter().all(|&value| ranges.of(value, b).is_some_and(|range| range.signed().0 >= 0)) {
            return;
        }
        if let Some(compare) = CmpIOp::cast(op, b).filter(|compare| compare.predicate(b).is_signed()) {
            let distance = CmpIPredicate::Ult.value() - CmpIPredicate::Slt.value();
            compare.set_predicate(CmpIPredicate::from_value(compare.predicate(b).value() + distance), b);
        } else if let Some((_, twin)) = twins.into_iter().find(|twin| twin.0 == op.def(b)) {
            let mut state = OpState::new(twin);
            state.operands(op.operands(b)).results(&op.result_types(b));
            op.attrs(b).fold(&mut state, |state, (name, attr)| state.attr(name, attr));
            let (old, new) = (op.result(0, b), b.insert(&mut state).result(0, b));
            b.replace_uses(old, new);
            b.erase(op);
        }
    })
}
