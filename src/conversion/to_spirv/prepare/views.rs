//! Folds views into the accesses through them, since a pointer of SPIR-V has no offset or strides of its own.

use crate::dialect::memref::mixed::{self, Mixed};
use crate::dialect::memref::{self, Strides, shape_of};
use crate::dialect::{arith, gpu, vector};
use crate::ir::{Attr, Body, Builder, DYNAMIC, Op, OpClass, Type, Value};

fn value(entry: Mixed, b: &mut Builder<'_>) -> Value {
    match entry {
        Mixed::Known(number) => arith::int(Type::INDEX, number.into(), b),
        Mixed::Value(value) => value,
    }
}

/// `start + index * stride`
fn advanced(start: Value, index: Value, stride: Mixed, b: &mut Builder<'_>) -> Value {
    arith::AddIOp::build(start, arith::MulIOp::build(index, value(stride, b), b).result(b), b).result(b)
}

fn is_view(op: Op, body: &Body) -> bool {
    let views = [
        memref::SubViewOp::def(),
        memref::ReinterpretCastOp::def(),
        memref::CollapseShapeOp::def(),
        memref::ExpandShapeOp::def(),
        memref::TransposeOp::def(),
    ];
    is_alias(op, body) || views.contains(&op.def(body))
}

/// Whether the result has the indices of the operand.
fn is_alias(op: Op, body: &Body) -> bool {
    op.is::<memref::AssumeAlignmentOp>(body)
        || op.is::<memref::CastOp>(body) && op.operands(body)[0].ty(body).shape().is_some()
}

/// The size of a dimension of `view`, by whatever defines it.
pub(crate) fn size(view: Value, axis: usize, b: &mut Builder<'_>) -> Value {
    match shape_of(view, b).get(axis) {
        Some(&known) if known != DYNAMIC => value(Mixed::Known(known), b),
        _ => stated_size(view, axis, b)
            .unwrap_or_else(|| memref::DimOp::build(view, value(Mixed::Known(axis as i64), b), b).result(b)),
    }
}

fn stated_size(view: Value, axis: usize, b: &mut Builder<'_>) -> Option<Value> {
    let op = view.defining_op(b).filter(|&op| is_view(op, b))?;
    let source = op.operands(b)[0];
    let sizes = if let Some(part) = memref::SubViewOp::cast(op, b) {
        let sizes = mixed::entries(part.sizes(b), part.static_sizes(b)).into_iter().zip(part.kept_dimensions(b)?);
        sizes.filter_map(|(size, is_kept)| is_kept.then_some(size)).collect()
    } else if let Some(cast) = memref::ReinterpretCastOp::cast(op, b) {
        mixed::entries(cast.sizes(b), cast.static_sizes(b))
    } else if let Some(expand) = memref::ExpandShapeOp::cast(op, b) {
        mixed::entries(expand.output_shape(b), expand.static_output_shape(b))
    } else if let Some(collapse) = memref::CollapseShapeOp::cast(op, b) {
        let factors: Vec<_> = axes(collapse.reassociation(b).get(axis)?).map(|axis| size(source, axis, b)).collect();
        return factors.into_iter().reduce(|all, factor| arith::MulIOp::build(all, factor, b).result(b));
    } else if let Some(transpose) = memref::TransposeOp::cast(op, b) {
        return Some(size(source, *transpose.order(b).get(axis)?, b));
    } else {
        return Some(size(source, axis, b));
    };
    Some(value(*sizes.get(axis)?, b))
}

fn axes(group: &[Attr]) -> impl DoubleEndedIterator<Item = usize> + '_ {
    group.iter().filter_map(|axis| Some(axis.as_uint()? as usize))
}

/// The memref that `view` looks into, and the indices there of the element at `indices`.
pub(crate) fn through(view: Value, indices: &[Value], b: &mut Builder<'_>) -> Option<(Value, Vec<Value>)> {
    let op = view.defining_op(b).filter(|&op| is_view(op, b))?;
    let mut source = op.operands(b)[0];
    if is_alias(op, b) {
        return Some((source, indices.to_vec()));
    }
    let zero = value(Mixed::Known(0), b);
    let mut outer = vec![zero; shape_of(source, b).len()];
    if let Some(part) = memref::SubViewOp::cast(op, b) {
        let (offsets, strides) = (
            mixed::entries(part.offsets(b), part.static_offsets(b)),
            mixed::entries(part.strides(b), part.static_strides(b)),
        );
        let mut own = indices.iter();
        for (axis, is_kept) in part.kept_dimensions(b)?.into_iter().enumerate() {
            outer[axis] =
                advanced(value(offsets[axis], b), if is_kept { *own.next()? } else { zero }, strides[axis], b);
        }
    } else if let Some(expand) = memref::ExpandShapeOp::cast(op, b) {
        for (axis, group) in expand.reassociation(b).into_iter().enumerate() {
            outer[axis] =
                axes(group).fold(zero, |high, own| advanced(indices[own], high, Mixed::Value(size(view, own, b)), b));
        }
    } else if let Some(collapse) = memref::CollapseShapeOp::cast(op, b) {
        for (group, &(mut rest)) in collapse.reassociation(b).into_iter().zip(indices) {
            for axis in axes(&group[1..]).rev() {
                let length = size(source, axis, b);
                (outer[axis], rest) = (
                    arith::RemUIOp::build(rest, length, b).result(b),
                    arith::DivUIOp::build(rest, length, b).result(b),
                );
            }
            outer[axes(group).next()?] = rest;
        }
    } else if let Some(transpose) = memref::TransposeOp::cast(op, b) {
        transpose.order(b).into_iter().zip(indices).for_each(|(axis, &index)| outer[axis] = index);
    } else {
        // The offset counts from the start of the allocation, whatever views lie between.
        let cast = memref::ReinterpretCastOp::cast(op, b)?;
        while let Some(inner) = source.defining_op(b).filter(|&inner| is_view(inner, b)) {
            source = inner.operands(b)[0];
        }
        let layout = Strides::of(source.ty(b)).filter(Strides::is_static)?;
        let start = value(mixed::entries(cast.offsets(b), cast.static_offsets(b))[0], b);
        let steps = indices.iter().zip(mixed::entries(cast.strides(b), cast.static_strides(b)));
        let linear = steps.fold(start, |linear, (&index, stride)| advanced(linear, index, stride, b));
        outer = vec![zero; layout.strides.len()];
        outer[layout.strides.iter().rposition(|&stride| stride == 1)?] =
            arith::SubIOp::build(linear, value(Mixed::Known(layout.offset), b), b).result(b);
    }
    Some((source, outer))
}

/// For an op that accesses a memref: which operand that is. Its indices are the next.
pub(crate) fn accessed(op: Op, body: &Body) -> Option<usize> {
    let loads = [memref::LoadOp::def(), vector::LoadOp::def(), gpu::SubgroupMmaLoadMatrixOp::def()];
    let stores = [
        memref::StoreOp::def(),
        memref::AtomicRMWOp::def(),
        vector::StoreOp::def(),
        gpu::SubgroupMmaStoreMatrixOp::def(),
    ];
    let def = op.def(body);
    loads.contains(&def).then_some(0).or(stores.contains(&def).then_some(1))
}

/// Splits an access of a vector through a view into one for each element, each of which can then be folded.
fn split(op: Op, b: &mut Builder<'_>) -> Option<Vec<Op>> {
    let (group, stored) = (accessed(op, b)?, vector::StoreOp::cast(op, b).map(|store| store.value_to_store(b)));
    let (view, ty) = (op.operands(b)[group], stored.or_else(|| Some(vector::LoadOp::cast(op, b)?.result(b)))?.ty(b));
    ty.element_count().filter(|&count| count <= 4096 && view.ty(b).element() != ty)?;
    let (parts, mut accesses) = (stored.map(|stored| super::super::wide::scatter(stored, b)), Vec::new());
    for (index, position) in super::super::wide::positions(ty.shape()?).enumerate() {
        let mut indices = op.operand_group(group + 1, b).to_vec();
        for (index, &offset) in indices.iter_mut().rev().zip(position.iter().rev()) {
            *index = arith::AddIOp::build(*index, value(Mixed::Known(offset), b), b).result(b);
        }
        accesses.push(match &parts {
            Some(parts) => memref::StoreOp::build(parts[index], view, &indices, b).op(),
            None => memref::LoadOp::build(view, &indices, b).op(),
        });
    }
    if let Some(result) = op.results(b).next() {
        let whole =
            vector::FromElementsOp::build(ty, &accesses.iter().map(|load| load.result(0, b)).collect::<Vec<_>>(), b)
                .result(b);
        b.replace_uses(result, whole);
    }
    b.erase(op);
    Some(accesses)
}

fn fold_access(op: Op, group: usize, body: &mut Body) {
    let b = &mut Builder::before(op, body);
    while let Some((view, indices)) =
        through(op.operands(b)[group], &crate::ir::Values::from(op.operand_group(group + 1, b)), b)
    {
        b.set_operand_group(op, group + 1, &indices);
        b.set_operand(op, group, view);
    }
}

pub(crate) fn fold(body: &mut Body) {
    let views: Vec<_> = body.unordered_ops().filter(|&op| is_view(op, body)).collect();
    for user in views.iter().flat_map(|view| view.result(0, body).uses(body)).map(|each| each.op).collect::<Vec<_>>() {
        if user.block(body).is_none() {
            continue;
        }
        let b = &mut Builder::before(user, body);
        if let Some(parts) = split(user, b) {
            parts.into_iter().for_each(|part| fold_access(part, usize::from(part.results(body).len() == 0), body));
        } else if let Some(group) = accessed(user, b) {
            fold_access(user, group, body);
        } else if let Some(dim) = memref::DimOp::cast(user, b) {
            let Some(stated) = dim
                .index(b)
                .constant(b)
                .and_then(Attr::as_uint)
                .and_then(|axis| stated_size(dim.source(b), axis as usize, b))
            else {
                continue;
            };
            body.replace_uses(dim.result(body), stated);
            body.erase(user);
        }
    }
    let mut unused = views;
    while let Some(view) = unused.pop() {
        if view.block(body).is_some() && view.is_dead(body) {
            unused.extend(view.operands(body)[0].defining_op(body).filter(|&source| is_view(source, body)));
            body.erase(view);
        }
    }
}
