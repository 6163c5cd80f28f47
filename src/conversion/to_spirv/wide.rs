//! The last resort for an op on vectors in a kernel: it is done element by element, among the source's ops.
//!
//! That serves the vectors that SPIR-V lacks, which are held as arrays, and the ops that have no rule for vectors.

use super::SpirvConversion;
use crate::dialect::memref::mixed::{self, Mixed};
use crate::dialect::memref::shape_of;
use crate::dialect::spirv::ArrayType;
use crate::dialect::vector::*;
use crate::dialect::{arith, gpu, math, ub};
use crate::ir::{Attr, Body, Builder, Op, OpClass, OpState, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// An element of a result: which operand it comes from, and where in that. `None` is poison.
type Pick = Option<(usize, usize)>;

/// Every position in `shape`, in the order of the elements.
pub(crate) fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> + '_ {
    (0..shape.iter().product()).map(move |mut rest: i64| {
        let mut position = vec![0; shape.len()];
        for (at, &size) in position.iter_mut().zip(shape).rev() {
            (*at, rest) = (rest % size, rest / size);
        }
        position
    })
}

pub(crate) fn flat(position: impl IntoIterator<Item = i64>, shape: &[i64]) -> usize {
    position.into_iter().zip(shape).fold(0, |flat, (at, size)| flat * size + at) as usize
}

/// For each result of an op that only moves elements, where each of its own comes from.
pub(super) fn picks(op: Op, body: &Body) -> Option<Vec<Vec<Pick>>> {
    let (source, result) = (shape_of(*op.operands(body).first()?, body), shape_of(op.results(body).next()?, body));
    let count = result.iter().product::<i64>() as usize;
    let by_index = |pick: &dyn Fn(usize) -> Pick| (0..count).map(pick).collect::<Vec<_>>();
    let by_position =
        |pick: &dyn Fn(&[i64]) -> Pick| positions(result).map(|position| pick(&position)).collect::<Vec<_>>();
    let only = if op.is::<DeinterleaveOp>(body) {
        return Some([0, 1].map(|parity| by_index(&|index| Some((0, 2 * index + parity)))).into());
    } else if op.is::<InterleaveOp>(body) {
        by_index(&|index| Some((index % 2, index / 2)))
    } else if op.is::<ShapeCastOp>(body) {
        by_index(&|index| Some((0, index)))
    } else if let Some(shuffle) = ShuffleOp::cast(op, body) {
        let (mask, split) = (shuffle.mask(body), *source.first().unwrap_or(&1));
        let row = count / mask.len();
        by_index(&|index| {
            let at = Some(mask[index / row]).filter(|&at| at != POISON)?;
            Some((usize::from(at >= split), if at >= split { at - split } else { at } as usize * row + index % row))
        })
    } else if op.is::<BroadcastOp>(body) {
        by_position(&|at| {
            Some((0, flat(at[at.len() - source.len()..].iter().zip(source).map(|(at, size)| at % size), source)))
        })
    } else if let Some(transpose) = TransposeOp::cast(op, body) {
        let axis_of = |axis: usize| {
            transpose
                .permutation(body)
                .iter()
                .position(|&own| own == axis as i64)
                .expect("a permutation has every axis")
        };
        by_position(&|at| Some((0, flat((0..at.len()).map(|axis| at[axis_of(axis)]), source))))
    } else if let Some(slice) = ExtractStridedSliceOp::cast(op, body) {
        let offsets = slice.offsets(body);
        by_position(&|at| {
            Some((0, flat(at.iter().enumerate().map(|(axis, at)| at + offsets.get(axis).unwrap_or(&0)), source)))
        })
    } else {
        let offsets = InsertStridedSliceOp::cast(op, body)?.offsets(body);
        let padded = [&vec![1; result.len() - source.len()], source].concat();
        by_position(&|at| {
            let inner: Vec<_> = at.iter().enumerate().map(|(axis, at)| at - offsets.get(axis).unwrap_or(&0)).collect();
            let is_inside = inner.iter().zip(&padded).all(|(at, &size)| (0..size).contains(at));
            Some(if is_inside { (0, flat(inner, &padded)) } else { (1, flat(at.iter().copied(), result)) })
        })
    };
    Some(vec![only])
}

/// The elements of a vector of the source. A scalar is its own.
pub(crate) fn scatter(value: Value, b: &mut Builder<'_>) -> Values {
    let ty = value.ty(b);
    match (FromElementsOp::defining(value, b), ty.element_count()) {
        (Some(built), _) if built.op().block(b).is_some() => built.elements(b).into(),
        (_, Some(count)) => ToElementsOp::build(&vec![ty.element(); count], value, b).elements(b),
        _ => Values::from_slice(&[value]),
    }
}

fn assemble(parts: &[Value], ty: Type, b: &mut Builder<'_>) -> Value {
    if ty.is_vector() { FromElementsOp::build(ty, parts, b).result(b) } else { parts[0] }
}

fn is_elementwise(op: Op, body: &Body) -> bool {
    let (def, dialect) = (op.def(body), op.def(body).dialect);
    let exchanges = [gpu::SubgroupReduceOp::def(), gpu::ShuffleOp::def(), gpu::RotateOp::def()].contains(&def);
    *dialect == arith::DIALECT && def != arith::ConstantOp::def()
        || *dialect == math::DIALECT
        || def == FMAOp::def()
        || exchanges
}

/// Whether `op` computes with the elements of vectors that are held as arrays, which no rule for numbers can take.
pub(super) fn is_on_arrays(op: Op, target: &SpirvConversion, body: &Body) -> bool {
    let is_array = |value: &Value| {
        value.ty(body).is_vector() && target.value_type(value.ty(body)).is_ok_and(|ty| ArrayType::cast(ty).is_some())
    };
    op.operands(body).iter().any(is_array) && is_elementwise(op, body)
}

fn elementwise(op: Op, b: &mut Builder<'_>) -> Vec<Values> {
    let operands: Vec<_> = Values::from_slice(op.operands(b)).into_iter().map(|operand| scatter(operand, b)).collect();
    let mut results = vec![Values::new(); op.results(b).len()];
    for index in 0..operands.iter().map(Values::len).max().unwrap_or(0) {
        let mut state = if op.is::<FMAOp>(b) { math::FmaOp::state() } else { OpState::new(op.def(b)) };
        op.attrs(b).fold(&mut state, |state, (name, attr)| state.attr(name, attr));
        state.operands(&operands.iter().map(|parts| parts[index % parts.len()]).collect::<Values>());
        let scalar = b.insert(state.results(&op.result_types(b).iter().map(|ty| ty.element()).collect::<Vec<_>>()));
        results.iter_mut().zip(scalar.results(b)).for_each(|(parts, part)| parts.push(part));
    }
    results
}

/// For each part that `position` could name in `shape`: whether it does, unless that is certain.
fn candidates(position: Vec<Mixed>, shape: &[i64], b: &mut Builder<'_>) -> Vec<(usize, Option<Value>)> {
    let possible = |at: &Vec<i64>| {
        position.iter().zip(at).all(|(entry, &at)| !matches!(*entry, Mixed::Known(known) if known != at))
    };
    let each = positions(&shape[..position.len()]).enumerate().filter(|each| possible(&each.1)).map(|(part, at)| {
        let dynamic = position
            .iter()
            .zip(at)
            .filter_map(|(entry, at)| if let Mixed::Value(index) = *entry { Some((index, at)) } else { None });
        let tests: Vec<_> = dynamic
            .map(|(index, at)| {
                arith::CmpIOp::build(arith::CmpIPredicate::Eq, index, arith::int(Type::INDEX, at.into(), b), b)
                    .result(b)
            })
            .collect();
        (part, tests.into_iter().reduce(|all, test| arith::AndIOp::build(all, test, b).result(b)))
    });
    each.collect()
}

fn overwrite(old: &mut [Value], new: &[Value], condition: Option<Value>, b: &mut Builder<'_>) {
    for (old, &new) in old.iter_mut().zip(new) {
        *old = condition.map_or(new, |condition| arith::SelectOp::build(condition, new, *old, b).result(b));
    }
}

fn extract(op: ExtractOp, b: &mut Builder<'_>) -> Values {
    let (whole, size) = (scatter(op.source(b), b), op.result(b).ty(b).element_count().unwrap_or(1));
    let mut parts = Values::from_slice(&whole[..size]);
    for (part, condition) in
        candidates(mixed::entries(op.dynamic_position(b), op.static_position(b)), shape_of(op.source(b), b), b)
    {
        overwrite(&mut parts, &whole[part * size..], condition, b);
    }
    parts
}

fn insert(op: InsertOp, b: &mut Builder<'_>) -> Values {
    let (mut whole, new) = (scatter(op.dest(b), b), scatter(op.value_to_store(b), b));
    for (part, condition) in
        candidates(mixed::entries(op.dynamic_position(b), op.static_position(b)), shape_of(op.dest(b), b), b)
    {
        overwrite(&mut whole[part * new.len()..], &new, condition, b);
    }
    whole
}

/// The first element has the lowest bits.
fn bitcast(op: BitCastOp, b: &mut Builder<'_>) -> Option<Values> {
    let (from, to) = (op.source(b).ty(b).element(), op.result(b).ty(b).element());
    let (old, new) = (from.width()?, to.width()?);
    old.max(new).is_multiple_of(old.min(new)).then_some(())?;
    let as_type = |value: Value, ty: Type, b: &mut Builder<'_>| match value.ty(b).width().cmp(&ty.width()) {
        _ if value.ty(b) == ty => value,
        std::cmp::Ordering::Less => arith::ExtUIOp::build(ty, value, b).out(b),
        std::cmp::Ordering::Equal => arith::BitcastOp::build(ty, value, b).out(b),
        std::cmp::Ordering::Greater => arith::TruncIOp::build(ty, value, b).out(b),
    };
    let (mut parts, large) = (Values::new(), Type::int(old.max(new)));
    for group in scatter(op.source(b), b).chunks((new / old).max(1) as usize) {
        let mut all = arith::ConstantOp::build(Attr::zero(large)?, b).result(b);
        for (&part, shift) in group.iter().zip((0..).step_by(old as usize)) {
            let bits = as_type(as_type(part, Type::int(old), b), large, b);
            all = arith::OrIOp::build(all, arith::ShLIOp::build(bits, arith::int(large, shift, b), b).result(b), b)
                .result(b);
        }
        for shift in (0..old.max(new)).step_by(new as usize) {
            let bits = arith::ShRUIOp::build(all, arith::int(large, shift.into(), b), b).result(b);
            parts.push(as_type(as_type(bits, Type::int(new), b), to, b));
        }
    }
    Some(parts)
}

pub(super) fn expand(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let vectors: Vec<_> = op
        .operands(rw)
        .iter()
        .copied()
        .chain(op.results(rw))
        .map(|value| value.ty(rw))
        .filter(|ty| ty.is_vector())
        .collect();
    // This also keeps out the vectors that are scalable, or too long to take apart.
    vectors.first().ok_or(NoMatch::SILENT)?;
    vectors.iter().try_for_each(|&ty| SpirvConversion::of(rw)?.value_type(ty).map(drop))?;
    let results = if is_elementwise(op, rw) {
        elementwise(op, rw)
    } else if let Some(op) = ExtractOp::cast(op, rw) {
        vec![extract(op, rw)]
    } else if let Some(op) = InsertOp::cast(op, rw) {
        vec![insert(op, rw)]
    } else if let Some(op) = BitCastOp::cast(op, rw) {
        vec![bitcast(op, rw).ok_or(NoMatch::SILENT)?]
    } else {
        let picks = picks(op, rw).ok_or(NoMatch::SILENT)?;
        let operands: Vec<_> =
            Values::from_slice(op.operands(rw)).into_iter().map(|operand| scatter(operand, rw)).collect();
        let mut part = |pick: Pick| {
            pick.map_or_else(
                || ub::PoisonOp::build(vectors[0].element(), rw).result(rw),
                |(source, index)| operands[source][index],
            )
        };
        picks.into_iter().map(|picks| picks.into_iter().map(&mut part).collect()).collect()
    };
    let values: Values =
        op.result_types(rw).into_iter().zip(results).map(|(ty, parts)| assemble(&parts, ty, rw)).collect();
    rw.replace(op, &values)
}
