//! Writes transfers, masks, products and reductions of `vector` element by element.

use super::index::{self, select, when};
use super::{loops, replace};
use crate::conversion::to_spirv::{combiner, flat, positions, scatter};
use crate::dialect::arith::{self, CmpIPredicate};
use crate::dialect::gpu::AllReduceOperation;
use crate::dialect::memref::{self, shape_of};
use crate::dialect::scf;
use crate::dialect::vector::*;
use crate::ir::{Attr, Body, Builder, DYNAMIC, Enum, Op, OpClass, OpDef, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};
use rustc_hash::FxHashMap;

/// The most elements that one op is taken apart into.
const MOST: i64 = 1 << 16;

/// The elements of each result.
type Parts = Option<Vec<Vec<Value>>>;

fn is_small(shape: &[i64]) -> bool {
    shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size)).is_some_and(|count| count <= MOST)
}

fn load(base: Value, indices: &[Value], condition: Option<Value>, other: Value, b: &mut Builder<'_>) -> Value {
    let read = |b: &mut Builder<'_>| [memref::LoadOp::build(base, indices, b).result(b)];
    let Some(condition) = condition else { return read(b)[0] };
    scf::IfOp::build_with(condition, b, read, |_| [other]).results(b)[0]
}

fn store(base: Value, indices: &[Value], condition: Option<Value>, value: Value, b: &mut Builder<'_>) {
    when(condition, b, |b| _ = memref::StoreOp::build(value, base, indices, b));
}

fn transfer(op: Op, access: &Transfer, outer_mask: Option<Values>, b: &mut Builder<'_>) -> Parts {
    let (base, shape, axes) = (access.base, shape_of(access.vector, b), access.mask_axes());
    (base.ty(b).is_memref() && base.ty(b).element() == access.vector.ty(b).element()).then_some(())?;
    let mask = outer_mask.or_else(|| access.mask.map(|mask| scatter(mask, b)));
    let (padding, mask_shape) =
        (TransferReadOp::cast(op, b).map(|op| op.padding(b)), axes.iter().map(|&axis| shape[axis]).collect::<Vec<_>>());
    // For each axis that is not broadcast: its dimension in memory, and each index there with whether it is in bounds.
    let steps = |&axis: &usize| {
        let dim = access.map.results[axis].dim().expect("it is not broadcast");
        let size = (!access.in_bounds[axis]).then(|| super::views::size(base, dim, b));
        let step = |step| {
            let at = index::plus(access.indices[dim], step, b);
            (at, size.map(|size| index::compare(CmpIPredicate::Ult, at, size, b)))
        };
        (dim, (0..shape[axis]).map(step).collect::<Vec<_>>())
    };
    let steps: Vec<_> = axes.iter().map(steps).collect();
    let stored = padding.is_none().then(|| scatter(access.vector, b));
    let (mut loaded, mut parts) = (FxHashMap::default(), Vec::new());
    for (number, position) in positions(shape).enumerate() {
        let (lane, mut indices) = (flat(axes.iter().map(|&axis| position[axis]), &mask_shape), access.indices.clone());
        if let Some(&known) = loaded.get(&lane) {
            parts.push(known);
            continue;
        }
        let mut tests: Vec<_> = mask.iter().map(|mask| mask[lane]).collect();
        for (&axis, (dim, steps)) in axes.iter().zip(&steps) {
            let (at, is_within) = steps[position[axis] as usize];
            indices[*dim] = at;
            tests.extend(is_within);
        }
        let condition = index::all(tests, b);
        match &stored {
            Some(stored) => store(base, &indices, condition, stored[number], b),
            None => parts.push(*loaded.entry(lane).or_insert(load(base, &indices, condition, padding?, b))),
        }
    }
    Some(padding.map(|_| parts).into_iter().collect())
}

fn lanes(op: Op, access: &Lanes, outer_mask: Option<Values>, b: &mut Builder<'_>) -> Parts {
    let (shape, is_load) = (shape_of(access.vector, b), op.results(b).len() > 0);
    let (mask, values) = (scatter(access.mask, b), scatter(access.vector, b));
    let offsets = access.offsets.map(|offsets| scatter(offsets, b));
    let (mut parts, mut next) = (Vec::new(), access.indices.last().copied());
    for (lane, position) in positions(shape).enumerate() {
        let mut indices = access.indices.clone();
        if let Some((offsets, last)) = offsets.as_ref().zip(indices.last_mut()) {
            *last = index::add(*last, arith::convert(offsets[lane], Type::INDEX, false, b)?, b);
        } else if let Some((at, last)) = next.zip(indices.last_mut()).filter(|_| access.is_packed) {
            (*last, next) = (at, Some(select(mask[lane], index::plus(at, 1, b), at, b)));
        } else {
            indices.iter_mut().rev().zip(position.iter().rev()).for_each(|(at, &step)| *at = index::plus(*at, step, b));
        }
        let condition = index::all(outer_mask.iter().map(|mask| mask[lane]).chain([mask[lane]]), b);
        match is_load {
            true => parts.push(load(access.base, &indices, condition, values[lane], b)),
            false => store(access.base, &indices, condition, values[lane], b),
        }
    }
    Some(is_load.then_some(parts).into_iter().collect())
}

fn bounded(bounds: &[Value], shape: &[i64], b: &mut Builder<'_>) -> Parts {
    let shape = if shape.is_empty() { &[1] } else { shape };
    let tests =
        |(&bound, &size): (&Value, &i64)| (0..size).map(|at| index::is_below(index::int(at, b), bound, b)).collect();
    let tests: Vec<Vec<_>> = bounds.iter().zip(shape).map(tests).collect();
    let lane = |position: Vec<i64>| index::all(tests.iter().zip(position).map(|(tests, at)| tests[at as usize]), b);
    Some(vec![positions(shape).map(lane).collect::<Option<_>>()?])
}

fn operation(kind: CombiningKind, ty: Type) -> &'static OpDef {
    combiner(
        AllReduceOperation::from_spelling(kind.spelling()).expect("both have the same kinds"),
        ty.element().is_float(),
    )
}

/// Combines `value` into `total`, unless the mask is false.
fn accumulate(kind: CombiningKind, total: &mut Value, value: Value, mask: Option<Value>, b: &mut Builder<'_>) {
    let both = loops::combine(operation(kind, value.ty(b)), *total, value, b);
    *total = mask.map_or(both, |mask| select(mask, both, *total, b));
}

fn multiply(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    loops::combine(operation(CombiningKind::Mul, x.ty(b)), x, y, b)
}

fn contract(op: ContractionOp, mask: Option<Values>, b: &mut Builder<'_>) -> Parts {
    let ((sizes, picked), ty) = (op.space(b).filter(|space| is_small(&space.0))?, op.acc(b).ty(b).element());
    let [lhs, rhs] = [op.lhs(b), op.rhs(b)].map(|factor| {
        scatter(factor, b).into_iter().map(|part| arith::convert(part, ty, false, b)).collect::<Option<Vec<_>>>()
    });
    let (lhs, rhs, mut totals) = (lhs?, rhs?, scatter(op.acc(b), b).to_vec());
    let shapes: Vec<Vec<_>> = picked.iter().map(|loops| loops.iter().map(|&dim| sizes[dim]).collect()).collect();
    for (lane, position) in positions(&sizes).enumerate() {
        let at = |operand: usize| flat(picked[operand].iter().map(|&dim| position[dim]), &shapes[operand]);
        let product = multiply(lhs[at(0)], rhs[at(1)], b);
        accumulate(op.kind(b), &mut totals[at(2)], product, mask.as_ref().map(|mask| mask[lane]), b);
    }
    Some(vec![totals])
}

fn outer_product(op: OuterProductOp, mask: Option<Values>, b: &mut Builder<'_>) -> Parts {
    let (lhs, rhs) = (scatter(op.lhs(b), b), scatter(op.rhs(b), b));
    let pairs = lhs.iter().flat_map(|&x| rhs.iter().map(move |&y| (x, y)));
    let products: Vec<_> = pairs.map(|(x, y)| multiply(x, y, b)).collect();
    let Some(acc) = op.acc(b) else { return Some(vec![products]) };
    let mut totals = scatter(acc, b).to_vec();
    for (lane, product) in products.into_iter().enumerate() {
        accumulate(op.kind(b), &mut totals[lane], product, mask.as_ref().map(|mask| mask[lane]), b);
    }
    Some(vec![totals])
}

/// For each element of `shape`, which one it becomes when `dims` are reduced.
fn targets(shape: &[i64], dims: &[i64]) -> Vec<usize> {
    let kept =
        |all: &[i64]| (0..).zip(all).filter(|(dim, _)| !dims.contains(dim)).map(|each| *each.1).collect::<Vec<_>>();
    positions(shape).map(|position| flat(kept(&position), &kept(shape))).collect()
}

fn reduce(
    kind: CombiningKind,
    [source, acc]: [Value; 2],
    dims: &[i64],
    mask: Option<Values>,
    b: &mut Builder<'_>,
) -> Parts {
    let (parts, mut totals) = (scatter(source, b), scatter(acc, b).to_vec());
    for (lane, target) in targets(shape_of(source, b), dims).into_iter().enumerate() {
        accumulate(kind, &mut totals[target], parts[lane], mask.as_ref().map(|mask| mask[lane]), b);
    }
    Some(vec![totals])
}

fn scan(op: ScanOp, b: &mut Builder<'_>) -> Parts {
    let (parts, mut totals) = (scatter(op.source(b), b), scatter(op.initial_value(b), b).to_vec());
    let (mut previous, mut running) = (vec![None; totals.len()], Vec::new());
    for (lane, target) in targets(shape_of(op.source(b), b), &[op.reduction_dim(b)]).into_iter().enumerate() {
        match (previous[target].replace(parts[lane]), op.inclusive(b)) {
            (None, true) => totals[target] = parts[lane],
            (None, false) => {}
            (Some(last), is_inclusive) => {
                accumulate(op.kind(b), &mut totals[target], if is_inclusive { parts[lane] } else { last }, None, b);
            }
        }
        running.push(totals[target]);
    }
    Some(vec![running, totals])
}

/// `None` for an op that stays as it is.
fn parts(op: Op, mask: Option<Value>, b: &mut Builder<'_>) -> Parts {
    let types = op.operands(b).iter().copied().chain(op.results(b)).map(|value| value.ty(b));
    types
        .filter(|ty| ty.is_vector())
        .all(|ty| ty.element_count().is_some_and(|count| count as i64 <= MOST))
        .then_some(())?;
    let mask = mask.map(|mask| scatter(mask, b));
    if let Some(access) = Transfer::of(op, b) {
        transfer(op, &access, mask, b)
    } else if let Some(access) = Lanes::of(op, b) {
        lanes(op, &access, mask, b)
    } else if let Some(op) = CreateMaskOp::cast(op, b) {
        bounded(&Values::from(op.bounds(b)), shape_of(op.result(b), b), b)
    } else if let Some(op) = ConstantMaskOp::cast(op, b) {
        let (bounds, shape) = (op.mask_dim_sizes(b), shape_of(op.result(b), b));
        let is_set = |at: Vec<i64>| !bounds.contains(&0) && at.iter().zip(bounds).all(|(at, bound)| at < bound);
        Some(vec![positions(shape).map(|at| arith::ConstantOp::build(Attr::bool(is_set(at)), b).result(b)).collect()])
    } else if let Some(op) = ContractionOp::cast(op, b) {
        contract(op, mask, b)
    } else if let Some(op) = OuterProductOp::cast(op, b) {
        outer_product(op, mask, b)
    } else if let Some(op) = MultiDimReductionOp::cast(op, b) {
        reduce(op.kind(b), [op.source(b), op.acc(b)], op.reduction_dims(b), mask, b)
    } else if let Some(op) = ReductionOp::cast(op, b).filter(|_| mask.is_some()) {
        let (kind, ty) = (op.kind(b), op.result(b).ty(b));
        let acc = op.acc(b).or_else(|| loops::neutral(operation(kind, ty), ty, b))?;
        reduce(kind, [op.vector(b), acc], &[0], mask, b)
    } else {
        scan(ScanOp::cast(op, b)?, b)
    }
}

fn whole(ty: Type, parts: &[Value], b: &mut Builder<'_>) -> Value {
    if ty.is_vector() { FromElementsOp::build(ty, parts, b).result(b) } else { parts[0] }
}

fn lowered(op: Op, b: &mut Builder<'_>) -> Option<Vec<Value>> {
    let results = match MaskOp::cast(op, b) {
        None => parts(op, None, b)?,
        Some(op) => match op.masked(b) {
            Some(masked) => parts(masked, Some(op.mask(b)), b)?,
            None => scf::yielded(op.mask_region(b), b)
                .to_vec()
                .into_iter()
                .map(|value| scatter(value, b).to_vec())
                .collect(),
        },
    };
    let types = op.result_types(b);
    let mut values: Vec<_> = types.into_iter().zip(results).map(|(ty, parts)| whole(ty, &parts, b)).collect();
    if let Some((op, passthru)) = MaskOp::cast(op, b).and_then(|op| Some((op, op.passthru(b)?))) {
        (shape_of(op.mask(b), b) == shape_of(passthru, b)).then_some(())?;
        values[0] = select(op.mask(b), values[0], passthru, b);
    }
    Some(values)
}

pub(super) fn rewrite(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let values = lowered(op, rw).ok_or(NoMatch::SILENT)?;
    rw.replace(op, &values)
}

/// Whether [`lower`] has work for `op`.
pub(super) fn is_lowered(op: Op, body: &Body) -> bool {
    let def = op.def(body);
    *def.dialect == DIALECT
        && (super::VECTOR_TO_ELEMENTS.rules.iter().any(|rule| rule.root == def)
            || [MaskOp::def(), TypeCastOp::def(), TransferReadOp::def(), TransferWriteOp::def()].contains(&def)
            || Lanes::of(op, body).is_some())
}

/// Makes a load or a store through `cast` go to its source.
fn fold_type_cast(cast: TypeCastOp, user: Op, b: &mut Builder<'_>) -> Option<()> {
    let (source, stored) = (cast.source(b), memref::StoreOp::cast(user, b).map(|store| store.value(b)));
    let indices = match memref::LoadOp::cast(user, b) {
        Some(load) => load.indices(b).to_vec(),
        None => memref::StoreOp::cast(user, b)?.indices(b).to_vec(),
    };
    let (ty, shape) = (cast.result(b).ty(b).element(), shape_of(source, b));
    let loaded = if let Some((outer, inner)) = indices.split_at_checked(shape.len()).filter(|parts| !parts.1.is_empty())
    {
        // It takes a part of one element of the source.
        let (whole, position) = (memref::LoadOp::build(source, outer, b).result(b), vec![DYNAMIC; inner.len()]);
        let changed = stored.map(|part| InsertOp::build(part, whole, inner, &position, b).result(b));
        changed.into_iter().for_each(|changed| store(source, outer, None, changed, b));
        stored.is_none().then(|| ExtractOp::build(ty, whole, inner, &position, b).result(b))
    } else {
        let (element, mut all) = (source.ty(b).element(), Vec::new());
        let parts = stored.map(|stored| scatter(stored, b));
        for (number, position) in positions(Some(&shape[indices.len()..]).filter(|shape| is_small(shape))?).enumerate()
        {
            let at: Vec<_> = indices.iter().copied().chain(position.into_iter().map(|at| index::int(at, b))).collect();
            match &parts {
                Some(parts) => {
                    let count = element.element_count().unwrap_or(1);
                    store(source, &at, None, whole(element, &parts[number * count..][..count], b), b);
                }
                None => all.extend(scatter(memref::LoadOp::build(source, &at, b).result(b), b)),
            }
        }
        stored.is_none().then(|| whole(ty, &all, b))
    };
    replace(user, loaded.as_slice(), b);
    Some(())
}

pub(super) fn lower(body: &mut Body) {
    for cast in body.walk().into_iter().rev().filter_map(|op| TypeCastOp::cast(op, body)).collect::<Vec<_>>() {
        for user in cast.result(body).uses(body).map(|each| each.op).collect::<Vec<_>>() {
            fold_type_cast(cast, user, &mut Builder::before(user, body));
        }
    }
    for op in body.walk() {
        let is_masked = || op.parent(body).is_some_and(|parent| parent.is::<MaskOp>(body));
        if *op.def(body).dialect == DIALECT && op.block(body).is_some() && !is_masked() {
            let values = lowered(op, &mut Builder::before(op, body));
            values.into_iter().for_each(|values| replace(op, &values, body));
        }
    }
}
