//! Nests of loops: building them, and running the parallel ones in order.

use super::{index, replace};
use crate::dialect::arith;
use crate::dialect::memref::mixed::Mixed;
use crate::dialect::scf::{self, yielded};
use crate::ir::{Block, Body, Builder, Mapping, Op, OpClass, OpDef, OpState, Point, Type, Value};

/// The lower bound, the upper bound and the step of a loop.
pub(super) type Range = [Value; 3];
/// Builds a trip from the counters and the carried values, and gives those of the next.
pub(super) type Trip<'a> = dyn FnMut(&mut Builder<'_>, &[Value], &[Value]) -> Vec<Value> + 'a;

pub(super) fn up_to(size: Value, b: &mut Builder<'_>) -> Range {
    [index::int(0, b), size, index::int(1, b)]
}

/// Builds a `scf.for` for each range, and gives the values that the last trip has left.
pub(super) fn nest(ranges: &[Range], inits: &[Value], b: &mut Builder<'_>, trip: &mut Trip<'_>) -> Vec<Value> {
    let Some((&range, inner)) = ranges.split_first() else { return trip(b, &[], inits) };
    let op = scf::ForOp::build_with(range, inits, b, |b, counter, carried| {
        nest(inner, carried, b, &mut |b, rest, carried| trip(b, &[&[counter], rest].concat(), carried))
    });
    op.results(b).to_vec()
}

/// Builds one `scf.parallel`, unless there is no range.
pub(super) fn parallel(ranges: &[Range], b: &mut Builder<'_>, trip: impl FnOnce(&mut Builder<'_>, &[Value])) {
    if ranges.is_empty() {
        return trip(b, &[]);
    }
    let [lower, upper, steps] = [0, 1, 2].map(|part| ranges.iter().map(|range| range[part]).collect::<Vec<_>>());
    let region = scf::ParallelOp::build(&[], &lower, &upper, &steps, &[], b).region(b);
    b.fill(region, &vec![Type::INDEX; ranges.len()], |b, counters| {
        trip(b, counters);
        scf::ReduceOp::build(&[], b);
    });
}

/// A `scf.parallel` or a `scf.forall`.
pub(super) struct Parallel {
    pub op: Op,
    /// Like a [`Range`] for each loop.
    pub bounds: Vec<[Mixed; 3]>,
    pub block: Block,
}

impl Parallel {
    pub(super) fn of(op: Op, body: &Body) -> Option<Parallel> {
        let lists = match scf::ParallelOp::cast(op, body) {
            Some(op) => [op.lower_bound(body), op.upper_bound(body), op.step(body)]
                .map(|values| values.iter().map(|&value| Mixed::Value(value)).collect()),
            None => scf::ForallOp::cast(op, body)?.bounds(body),
        };
        let settled = |entry| match entry {
            Mixed::Value(value) => index::known(value, body).map_or(entry, Mixed::Known),
            known => known,
        };
        let bounds = (0..lists[0].len()).map(|dim| [0, 1, 2].map(|part| settled(lists[part][dim]))).collect();
        Some(Parallel { op, bounds, block: op.regions(body)[0].entry(body)? })
    }

    /// One that reduces nothing.
    pub(super) fn plain(op: Op, body: &Body) -> Option<Parallel> {
        Parallel::of(op, body).filter(|_| op.results(body).len() == 0)
    }

    pub(super) fn ranges(&self, b: &mut Builder<'_>) -> Vec<Range> {
        self.bounds.iter().map(|bounds| bounds.map(|entry| index::value(entry, b))).collect()
    }

    /// How many trips each loop makes.
    pub(super) fn counts(&self, b: &mut Builder<'_>) -> Vec<Value> {
        let ranges = self.ranges(b);
        let count = |[lower, upper, step]: Range| {
            index::pieces(index::max(index::sub(upper, lower, b), index::int(0, b), b), step, b)
        };
        ranges.into_iter().map(count).collect()
    }

    /// Moves the ops of the body to the builder's point, as the trip with these numbers.
    pub(super) fn place_trip(&self, numbers: &[Value], b: &mut Builder<'_>) {
        let ranges = self.ranges(b);
        let counter = |([lower, _, step], &number): (Range, &Value)| index::add(index::mul(number, step, b), lower, b);
        let (counters, point) = (ranges.into_iter().zip(numbers).map(counter).collect::<Vec<_>>(), b.point);
        b.inline_block(self.block, &counters, point);
    }
}

/// Makes `scf.for` loops of each parallel loop.
pub(super) fn serialize(body: &mut Body) {
    for op in body.walk() {
        let Some(loops) = op.block(body).and_then(|_| Parallel::of(op, body)) else { continue };
        let b = &mut Builder::before(op, body);
        let inits = scf::ParallelOp::cast(op, b).map_or(Vec::new(), |op| op.init_vals(b).to_vec());
        let results = nest(&loops.ranges(b), &inits, b, &mut |b, counters, carried| {
            let end = loops.block.last_op(b).expect("a loop has its terminator");
            let reduce = |(at, &so_far): (usize, &Value)| {
                let (region, value) = (end.regions(b)[at], yielded(op.regions(b)[0], b)[at]);
                Mapping::default().inline_region(region, &[so_far, value], &mut Builder::before(end, b))[0]
            };
            let (next, point): (Vec<_>, Point) = (carried.iter().enumerate().map(reduce).collect(), b.point);
            // A reduction may give a counter, which is about to be replaced.
            next.iter().enumerate().for_each(|(at, &value)| b.set_operand(end, at, value));
            b.inline_block(loops.block, counters, point).to_vec()
        });
        replace(op, &results, body);
    }
}

/// `def` is an op of `arith` with two operands of one type.
pub(super) fn combine(def: &'static OpDef, x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    let ty = x.ty(b);
    b.insert(OpState::new(def).operands(&[x, y]).results(&[ty])).result(0, b)
}

/// A constant for [`arith::neutral`].
pub(super) fn neutral(def: &'static OpDef, ty: Type, b: &mut Builder<'_>) -> Option<Value> {
    arith::materialize(arith::neutral(def, ty)?, ty, b)
}
