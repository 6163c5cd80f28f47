//! Writes the ops of `linalg` as loops.

use super::loops::{self, Range};
use super::{index, views};
use crate::dialect::linalg::{IndexOp, Structured};
use crate::dialect::{memref, scf};
use crate::ir::{Body, Builder, Mapping, Op, OpClass, Value};

/// `op`, if it can be written as loops: it is on memrefs, and each loop has the size of a dimension.
pub(super) fn on_memrefs(op: Op, body: &Body) -> Option<Structured> {
    let nest = Structured::of(op, body)?;
    let is_ranked = |value: &Value| value.ty(body).is_memref() && value.ty(body).shape().is_some();
    let is_scalar = |value: &Value| value.ty(body).element() == value.ty(body);
    let fits = nest.outputs().iter().all(is_ranked)
        && nest.operands.iter().all(|value| is_ranked(value) || is_scalar(value))
        && nest.maps.iter().all(|map| map.symbols == 0)
        && (0..nest.is_reduced.len()).all(|dim| nest.extents(dim).next().is_some());
    (fits && op.results(body).len() == 0).then_some(nest)
}

/// The size of each loop.
pub(super) fn sizes(nest: &Structured, b: &mut Builder<'_>) -> Vec<Value> {
    let size = |dim| match nest.known_size(dim, b) {
        Some(size) => index::int(size, b),
        None => {
            nest.extents(dim).next().map(|(operand, axis)| views::size(operand, axis, b)).expect("it is on memrefs")
        }
    };
    (0..nest.is_reduced.len()).map(size).collect()
}

/// The element of an operand at these counters.
pub(super) fn load(nest: &Structured, operand: usize, counters: &[Value], b: &mut Builder<'_>) -> Value {
    let value = nest.operands[operand];
    if !value.ty(b).is_memref() {
        return value;
    }
    memref::LoadOp::build(value, &index::results(&nest.maps[operand], counters, b), b).result(b)
}

/// Copies the ops of the region, and gives what it yields. `element` is asked only for the operands that it uses.
pub(super) fn evaluate(
    nest: &Structured,
    counters: &[Value],
    b: &mut Builder<'_>,
    element: &mut dyn FnMut(usize, &mut Builder<'_>) -> Value,
) -> Vec<Value> {
    let mut mapping = Mapping::default();
    for (operand, argument) in nest.region.arguments(b).to_vec().into_iter().enumerate() {
        if argument.is_used(b) {
            mapping.set(argument, element(operand, b), b);
        }
    }
    for op in nest.region.ops(b).filter(|op| op.next(b).is_some()).collect::<Vec<_>>() {
        match IndexOp::cast(op, b) {
            Some(index) => mapping.set(index.result(b), counters[index.dim(b) as usize], b),
            None => _ = mapping.clone_op(op, b),
        }
    }
    scf::yielded(nest.region, b).iter().map(|&value| mapping.value(value).unwrap_or(value)).collect()
}

/// Builds the loops in `order`, from the outside in. Neighbours that are parallel share one op.
fn build(nest: &Structured, order: &[(usize, bool)], ranges: &[Range], counters: &mut [Value], b: &mut Builder<'_>) {
    let Some(&(first, is_parallel)) = order.first() else {
        let values = evaluate(nest, counters, b, &mut |operand, b| load(nest, operand, counters, b));
        for (operand, value) in (nest.inputs..).zip(values) {
            memref::StoreOp::build(value, nest.operands[operand], &index::results(&nest.maps[operand], counters, b), b);
        }
        return;
    };
    let (own, rest) = order.split_at(if is_parallel { order.iter().take_while(|each| each.1).count() } else { 1 });
    let mut trip = |b: &mut Builder<'_>, values: &[Value]| {
        own.iter().zip(values).for_each(|(each, &value)| counters[each.0] = value);
        build(nest, rest, ranges, counters, b);
    };
    if is_parallel {
        loops::parallel(&own.iter().map(|each| ranges[each.0]).collect::<Vec<_>>(), b, trip);
    } else {
        scf::ForOp::build_with(ranges[first], &[], b, |b, counter, _| {
            trip(b, &[counter]);
            []
        });
    }
}

/// Replaces `nest` by its loops in `order`, each with whether it is parallel.
fn lower(nest: &Structured, order: impl IntoIterator<Item = (usize, bool)>, body: &mut Body) {
    let b = &mut Builder::before(nest.op, body);
    let mut counters = sizes(nest, b);
    let ranges: Vec<_> = counters.iter().map(|&size| loops::up_to(size, b)).collect();
    build(nest, &Vec::from_iter(order), &ranges, &mut counters, b);
    body.erase(nest.op);
}

pub(super) fn in_order(nest: &Structured, body: &mut Body) {
    lower(nest, (0..nest.is_reduced.len()).map(|dim| (dim, false)), body);
}

/// Makes one outer `scf.parallel` of the loops whose trips write different elements.
pub(super) fn spread(nest: &Structured, body: &mut Body) {
    let separates = |dim: usize| {
        let is_index = |map: &crate::ir::AffineMap| map.results.iter().any(|result| result.dim() == Some(dim));
        !nest.is_reduced[dim] && nest.maps[nest.inputs..].iter().all(is_index)
    };
    let mut order: Vec<_> = (0..nest.is_reduced.len()).map(|dim| (dim, separates(dim))).collect();
    order.sort_by_key(|each| !each.1);
    lower(nest, order, body);
}

/// Calls `lower` on each of `ops` that can be written as loops, from the inside out.
pub(super) fn each(ops: Vec<Op>, body: &mut Body, lower: impl Fn(&Structured, &mut Body)) {
    for op in ops.into_iter().rev() {
        on_memrefs(op, body).into_iter().for_each(|nest| lower(&nest, body));
    }
}

pub(super) fn to_loops(body: &mut Body) {
    each(body.walk(), body, in_order);
}

pub(super) fn to_parallel_loops(body: &mut Body) {
    each(body.walk(), body, |nest, body| lower(nest, nest.is_reduced.iter().map(|is| !is).enumerate(), body));
}
