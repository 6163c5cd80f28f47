//! Builders that take a closure for each region. A closure gives the values that its region yields.

use super::{ConditionOp, ForOp, IfOp, WhileOp, YieldOp};
use crate::ir::{Builder, OpClass, Value, Values};

impl ForOp {
    /// Builds one with its body. `build` gets the counter and the carried values, and gives those of the next trip.
    pub fn build_with<V: IntoIterator<Item = Value>>(
        [lower, upper, step]: [Value; 3],
        initial: &[Value],
        builder: &mut Builder<'_>,
        build: impl FnOnce(&mut Builder<'_>, Value, &[Value]) -> V,
    ) -> ForOp {
        let types = builder.types_of(&[&[step], initial].concat());
        let (region, _) = builder.region_ending::<YieldOp, _>(&types, |b, own| build(b, own[0], &own[1..]));
        let operands = [&[lower, upper, step], initial].concat();
        ForOp::wrap(builder.insert(ForOp::state().operands(&operands).results(&types[1..]).regions(&[region])))
    }
}

impl IfOp {
    /// Builds one with both regions. What the first gives decides the result types.
    pub fn build_with<V: IntoIterator<Item = Value>, W: IntoIterator<Item = Value>>(
        condition: Value,
        builder: &mut Builder<'_>,
        then: impl FnOnce(&mut Builder<'_>) -> V,
        otherwise: impl FnOnce(&mut Builder<'_>) -> W,
    ) -> IfOp {
        let (first, types) = builder.region_ending::<YieldOp, _>(&[], |b, _| then(b));
        let (second, _) = builder.region_ending::<YieldOp, _>(&[], |b, _| otherwise(b));
        IfOp::wrap(builder.insert(IfOp::state().operands(&[condition]).results(&types).regions(&[first, second])))
    }
}

impl WhileOp {
    /// Builds one with both regions. `before` gives the condition, and the values that go to `after` or become the
    /// results. `after` gives those of the next trip.
    pub fn build_with<V: IntoIterator<Item = Value>, W: IntoIterator<Item = Value>>(
        initial: &[Value],
        builder: &mut Builder<'_>,
        before: impl FnOnce(&mut Builder<'_>, &[Value]) -> (Value, V),
        after: impl FnOnce(&mut Builder<'_>, &[Value]) -> W,
    ) -> WhileOp {
        let carried = builder.types_of(initial);
        let (first, types) = builder.region_ending::<ConditionOp, Values>(&carried, |b, own| {
            let (condition, passed) = before(b, own);
            std::iter::once(condition).chain(passed).collect()
        });
        let (second, _) = builder.region_ending::<YieldOp, _>(&types[1..], after);
        WhileOp::wrap(builder.insert(WhileOp::state().operands(initial).results(&types[1..]).regions(&[first, second])))
    }
}
