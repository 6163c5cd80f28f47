//! Writes the ops of `linalg` as loops.

use super::loops::{self, Range};
use super::{index, views};
use crate::dialect::linalg::{GenericOp, IndexOp, IteratorType, SoftmaxOp, Structured, YieldOp};
use crate::dialect::{arith, math, memref, scf};
use crate::ir::{AffineMap, Attr, Body, Builder, DYNAMIC, Mapping, Op, OpClass, Type, Value, lean};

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
    lean::sort_by_key(&mut order, |each| !each.1);
    lower(nest, order, body);
}

/// Writes a `linalg.softmax` on memrefs of one type of float as ops that have regions.
fn softmax(op: SoftmaxOp, b: &mut Builder<'_>) -> Option<()> {
    let (input, output, axis) = (op.input(b), op.output(b), op.dimension(b) as usize);
    let (ty, shape) = (input.ty(b).element(), memref::shape_of(input, b));
    (input.ty(b).is_memref() && output.ty(b).is_memref() && ty.is_float() && ty == output.ty(b).element())
        .then_some(())?;
    let kept: Vec<_> = (0..shape.len()).filter(|&dim| dim != axis).collect();
    let open: Vec<_> =
        kept.iter().filter(|&&dim| shape[dim] == DYNAMIC).map(|&dim| views::size(input, dim, b)).collect();
    let row = Type::memref(&kept.iter().map(|&dim| shape[dim]).collect::<Vec<_>>(), ty);
    let [peaks, sums] = [(); 2].map(|()| memref::AllocOp::build(row, &open, &[], b).memref(b));
    let each = |rank| AffineMap::picking(rank, 0..rank).attr();
    let (all, by_row) = (each(shape.len()), AffineMap::picking(shape.len(), kept).attr());
    // The last operand is the output.
    let mut generic = |operands: &[Value], maps: &[Attr], build: &dyn Fn(&[Value], &mut Builder<'_>) -> Value| {
        let (last, map) = (operands.len() - 1, AffineMap::of(maps[maps.len() - 1]).expect("it is a map"));
        let kind = |dim| if map.uses(dim) { IteratorType::Parallel } else { IteratorType::Reduction };
        let kinds: Vec<_> = (0..map.dims as usize).map(kind).collect();
        let region = GenericOp::build(&[], &operands[..last], &operands[last..], maps, &kinds, b).region(b);
        b.fill(region, &vec![ty; operands.len()], |b, arguments| _ = YieldOp::build(&[build(arguments, b)], b));
    };
    let (most, sum) = (arith::MaxNumFOp::def(), arith::AddFOp::def());
    for (totals, def) in [(peaks, most), (sums, sum)] {
        generic(&[totals], &[each(shape.len() - 1)], &|old, b| loops::neutral(def, ty, b).unwrap_or(old[0]));
    }
    generic(&[input, peaks], &[all, by_row], &|x, b| loops::combine(most, x[0], x[1], b));
    generic(&[input, peaks, output], &[all, by_row, all], &|x, b| {
        math::ExpOp::build(loops::combine(arith::SubFOp::def(), x[0], x[1], b), b).result(b)
    });
    generic(&[output, sums], &[all, by_row], &|x, b| loops::combine(sum, x[0], x[1], b));
    generic(&[sums, output], &[by_row, all], &|x, b| loops::combine(arith::DivFOp::def(), x[1], x[0], b));
    [peaks, sums].into_iter().for_each(|totals| _ = memref::DeallocOp::build(totals, b));
    b.erase(op.op());
    Some(())
}

/// Leaves only ops that are one nest of loops.
pub(super) fn decompose(body: &mut Body) {
    for op in body.ops_of::<SoftmaxOp>().collect::<Vec<_>>() {
        softmax(op, &mut Builder::before(op.op(), body));
    }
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
