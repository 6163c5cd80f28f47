//! The helpers of the rules for `vector`, on converted values: scalars, vectors, and the arrays of wide vectors.

use super::memory::{self, Access};
use super::{lowering, reduce, values, wide};
use crate::dialect::arith::FastMathFlags;
use crate::dialect::gpu::AllReduceOperation;
use crate::dialect::spirv::{self, *};
use crate::dialect::vector::{self, POISON};
use crate::ensure;
use crate::ir::{Builder, Enum, Op, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

pub(super) fn stays_vector(source: Value, rw: &Rewriter<'_>) -> bool {
    rw.type_of(source).is_ok_and(|ty| ty.is_vector())
}

pub(super) fn is_plain(source: Value, rw: &Rewriter<'_>) -> bool {
    rw.type_of(source).is_ok_and(|ty| ty.element().is_scalar())
}

fn element(whole: Value, index: usize, b: &mut Builder<'_>) -> Value {
    match spirv::part_type(whole.ty(b), index) {
        Some(ty) => CompositeExtractOp::build(ty, whole, &[index as i64], b).component(b),
        None => whole,
    }
}

pub(super) fn elements(whole: Value, b: &mut Builder<'_>) -> Values {
    (0..spirv::part_count(whole.ty(b)).unwrap_or(1)).map(|index| element(whole, index, b)).collect()
}

pub(super) fn gather(parts: Values, ty: Type, b: &mut Builder<'_>) -> Value {
    match parts[..] {
        [only] if ty.is_scalar() => only,
        _ => b.emit::<CompositeConstructOp>(ty, &parts),
    }
}

pub(super) fn splat(part: Value, ty: Type, b: &mut Builder<'_>) -> Value {
    gather(smallvec::smallvec![part; spirv::part_count(ty).unwrap_or(1)], ty, b)
}

pub(super) fn step(ty: Type, b: &mut Builder<'_>) -> Value {
    let each = spirv::part_type(ty, 0).unwrap_or(ty);
    gather((0..spirv::part_count(ty).unwrap_or(1)).map(|index| values::int(each, index as i128, b)).collect(), ty, b)
}

pub(super) fn position(at: &[i64], _: &Rewriter<'_>) -> Option<Vec<i64>> {
    matches!(at, [(0..)]).then(|| at.to_vec())
}

/// The element at a known position of a vector of any rank.
pub(super) fn known_element(source: Value, at: &[i64], rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let shape =
        source.ty(rw).shape().filter(|shape| shape.len() == at.len() && values::is_whole(rw)).ok_or(NoMatch::SILENT)?;
    let (whole, ty) = (rw.converted(source)?, rw.convert_type(source.ty(rw).element())?);
    Ok(if at.contains(&POISON) {
        rw.emit::<UndefOp>(ty, &[])
    } else {
        element(whole, wide::flat(at.iter().copied(), shape), rw)
    })
}

/// Whether a sum may be taken in any order, as a dot product does.
pub(super) fn may_reorder(flags: FastMathFlags, rw: &Rewriter<'_>) -> bool {
    flags.contains(FastMathFlags::Reassoc | FastMathFlags::Contract) || !values::is_standalone(rw)
}

/// A poison index must give poison, and not reach outside the vector.
pub(super) fn bounded(index: Value, whole: Value, rw: &mut Rewriter<'_>) -> Option<Value> {
    let length = whole.ty(rw).vector_length()?;
    if length.is_power_of_two() {
        return Some(values::with_int::<BitwiseAndOp>(index, length as i128 - 1, rw));
    }
    let is_poison = values::compare::<IEqualOp>(index, values::int(index, POISON.into(), rw), rw);
    Some(values::select(is_poison, values::int(index, 0, rw), index, rw))
}

pub(super) fn accumulate(start: Option<Value>, sum: Value, b: &mut Builder<'_>) -> Value {
    start.map_or(sum, |start| values::binary::<FAddOp>(start, sum, b))
}

pub(super) fn to_elements(op: vector::ToElementsOp, rw: &mut Rewriter<'_>) -> Outcome {
    let whole = op.adaptor(rw)?.source;
    let results = op.elements(rw).into_iter().enumerate();
    let parts: Values =
        results.map(|(index, old)| if old.is_used(rw) { element(whole, index, rw) } else { whole }).collect();
    rw.replace(op, &parts)
}

/// Lowers an op that only moves the elements of vectors of rank 1.
pub(super) fn rearrange(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let mut sources = Values::from_slice(op.operands(rw));
    if !sources.iter().copied().chain(op.results(rw)).all(|value| is_plain(value, rw)) {
        return Err(NoMatch::SILENT);
    }
    let mut picks = wide::picks(op, rw).ok_or(NoMatch::SILENT)?;
    if op.is::<vector::InsertStridedSliceOp>(rw) {
        sources.reverse();
        picks.iter_mut().flatten().flatten().for_each(|pick| pick.0 = 1 - pick.0);
    }
    let sources = rw.converted_all(sources)?;
    let (first, second) = (sources[0], sources[sources.len() - 1]);
    let (split, mut results) = (first.ty(rw).vector_length().unwrap_or(1), Values::new());
    for (result, picks) in op.results(rw).zip(picks) {
        let ty = rw.type_of(result)?;
        let inserted =
            picks.iter().position(|&pick| pick == Some((1, 0))).filter(|_| op.is::<vector::InsertStridedSliceOp>(rw));
        results.push(if [first.ty(rw), second.ty(rw), ty].iter().all(|ty| ty.is_vector()) {
            let mask: Vec<_> = picks
                .iter()
                .map(|pick| pick.map_or(POISON, |(source, index)| (source * split + index) as i64))
                .collect();
            VectorShuffleOp::build(ty, first, second, &mask, rw).result(rw)
        } else if let Some(at) = inserted.filter(|_| ty.is_vector()) {
            CompositeInsertOp::build(second, first, &[at as i64], rw).result(rw)
        } else {
            let part = |pick: Option<(usize, usize)>| match pick {
                Some((source, index)) => element(sources[source], index, rw),
                None => rw.emit::<UndefOp>(ty.element(), &[]),
            };
            gather(picks.into_iter().map(part).collect(), ty, rw)
        });
    }
    rw.replace(op, &results)
}

/// Combines the elements in order, by the rules for `arith`.
pub(super) fn reduce(op: vector::ReductionOp, rw: &mut Rewriter<'_>) -> Outcome {
    let operation = AllReduceOperation::from_spelling(op.kind(rw).spelling()).ok_or(NoMatch::SILENT)?;
    super::SpirvConversion::of(rw)?.value_type(op.vector(rw).ty(rw))?;
    if op.result(rw).ty(rw).is_integer() && !op.result(rw).ty(rw).is_signless() {
        return Err("its integers must be signless".into());
    }
    let (mut parts, flags) = (wide::scatter(op.vector(rw), rw), op.fastmath(rw));
    let is_float_sum = operation == AllReduceOperation::Add && op.result(rw).ty(rw).is_float();
    parts.insert_many(if is_float_sum { 0 } else { parts.len() }, op.acc(rw));
    let result = parts.into_iter().reduce(|sum, part| {
        let both = reduce::combine(operation, sum, part, rw);
        both.defining_op(rw)
            .filter(|_| both.ty(rw).is_float())
            .into_iter()
            .for_each(|op| rw.set_attr(op, "fastmath", flags.attr()));
        both
    });
    let result = result.ok_or(NoMatch::SILENT)?;
    rw.replace(op, &[result])
}

/// The indices of each element of a vector of this shape, from those of its first.
fn element_indices(start: &[Value], shape: &[i64], rw: &mut Rewriter<'_>) -> Vec<Values> {
    let offsets = wide::positions(shape).map(|position| {
        let mut indices = Values::from_slice(start);
        for (index, &offset) in indices.iter_mut().rev().zip(position.iter().rev()).filter(|each| *each.1 != 0) {
            *index = lowering::folded::<IAddOp>(*index, values::int(*index, offset.into(), rw), rw);
        }
        indices
    });
    offsets.collect()
}

/// Where pointers have addresses, a pointer to the whole vector. A logical pointer cannot be cast.
fn whole_pointer(view: Value, indices: &[Value], ty: Type, rw: &mut Rewriter<'_>) -> Outcome<Option<Value>> {
    let storage = memory::storage_of(view, rw)?;
    let has_addresses = storage.class == StorageClass::PhysicalStorageBuffer
        || !values::is_whole(rw) && values::target_has(Capability::Kernel, rw);
    if !has_addresses || !ty.is_vector() || storage.word != ty.element() {
        return Ok(None);
    }
    let first = lowering::element_pointer(view, indices, rw)?;
    Ok(Some(rw.emit::<BitcastOp>(PointerType::to(ty, storage.class).ty(), &[first])))
}

pub(super) fn load(op: vector::LoadOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (view, source, start) = (op.base(rw), op.result(rw).ty(rw), rw.converted_all(op.indices(rw).into())?);
    let (ty, nontemporal, alignment) = (rw.convert_type(source)?, op.nontemporal(rw), op.alignment(rw));
    let value = if view.ty(rw).element() == source || ty.is_scalar() {
        memory::load(view, start, nontemporal, alignment, rw)?
    } else if let Some(pointer) = whole_pointer(view, &start, ty, rw)? {
        Access::new(memory::storage_of(view, rw)?.class, ty, nontemporal, alignment).load(pointer, rw)
    } else {
        let each = element_indices(&start, source.shape().expect("a vector has a shape"), rw).into_iter();
        gather(each.map(|indices| memory::load(view, indices, nontemporal, None, rw)).collect::<Outcome<_>>()?, ty, rw)
    };
    rw.replace(op, &[value])
}

pub(super) fn store(op: vector::StoreOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (view, source, adaptor) = (op.base(rw), op.value_to_store(rw).ty(rw), op.adaptor(rw)?);
    let (value, nontemporal, alignment) = (adaptor.value_to_store, op.nontemporal(rw), op.alignment(rw));
    let ty = value.ty(rw);
    ensure!(spirv::is_spirv_type(ty), "SPIR-V has no type for '{source}'");
    if view.ty(rw).element() == source || ty.is_scalar() {
        memory::store(value, view, adaptor.indices, nontemporal, alignment, rw)?;
    } else if let Some(pointer) = whole_pointer(view, &adaptor.indices, ty, rw)? {
        Access::new(memory::storage_of(view, rw)?.class, ty, nontemporal, alignment).store(pointer, value, rw);
    } else {
        let each = element_indices(&adaptor.indices, source.shape().expect("a vector has a shape"), rw)
            .into_iter()
            .zip(elements(value, rw));
        each.into_iter().try_for_each(|(indices, part)| memory::store(part, view, indices, nontemporal, None, rw))?;
    }
    rw.replace(op, &[])
}
