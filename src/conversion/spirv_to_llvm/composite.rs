//! Building composites and reaching into them. LLVM has separate instructions for vectors and for aggregates.

use super::constant::{part_count, part_type, scalar_count};
use crate::dialect::llvm::{self, Emit, ExtractValueOp, InsertValueOp, SExtOp};
use crate::ir::{Builder, Type, Value, Values};

/// The most scalars that are copied one by one.
const MOST_COPIED: usize = 1 << 16;

pub(super) fn pair(ty: Type, first: Value, mut second: Value, b: &mut Builder<'_>) -> Value {
    if second.ty(b) != part_type(ty, 1) {
        second = b.resize::<SExtOp>(second, part_type(ty, 1).element());
    }
    b.compose(ty, &[first, second])
}

pub(super) fn construct(ty: Type, mut parts: Values, b: &mut Builder<'_>) -> Value {
    if ty.is_vector() {
        let elements = |part: Value| match part.ty(b).vector_length() {
            Some(length) => (0..length).map(|index| b.part(part, index)).collect(),
            None => vec![part],
        };
        parts = parts.into_iter().flat_map(elements).collect();
    }
    b.compose(ty, &parts)
}

/// The indices that go through aggregates, and the last one if it goes into a vector.
fn split(ty: Type, indices: &[i64]) -> (&[i64], Option<usize>) {
    match indices.split_last() {
        Some((&last, path)) if llvm::part_type(ty, path).is_some_and(Type::is_vector) => (path, Some(last as usize)),
        _ => (indices, None),
    }
}

fn at(composite: Value, path: &[i64], b: &mut Builder<'_>) -> Option<Value> {
    let ty = llvm::part_type(composite.ty(b), path)?;
    Some(if path.is_empty() { composite } else { ExtractValueOp::build(ty, composite, path, b).res(b) })
}

pub(super) fn extract(composite: Value, indices: Vec<i64>, b: &mut Builder<'_>) -> Option<Value> {
    let (path, lane) = split(composite.ty(b), &indices);
    let part = at(composite, path, b)?;
    Some(lane.map_or(part, |lane| b.part(part, lane)))
}

pub(super) fn insert(mut object: Value, composite: Value, indices: Vec<i64>, b: &mut Builder<'_>) -> Option<Value> {
    let (path, lane) = split(composite.ty(b), &indices);
    if let Some(lane) = lane {
        let vector = at(composite, path, b)?;
        object = b.with_part(vector, lane, object);
    }
    Some(if path.is_empty() { object } else { InsertValueOp::build(composite, object, path, b).res(b) })
}

pub(super) fn shuffle(first: Value, second: Value, components: Vec<i64>, b: &mut Builder<'_>) -> Option<Value> {
    let ty = first.ty(b);
    if ty == second.ty(b) {
        return Some(b.shuffle(first, second, components));
    }
    let (length, empty) = (ty.vector_length()?, b.poison(Type::vector(components.len(), ty.element())));
    let chosen =
        components.iter().enumerate().filter_map(|(index, &component)| Some((index, usize::try_from(component).ok()?)));
    Some(chosen.fold(empty, |whole, (index, component)| {
        let part = if component < length { b.part(first, component) } else { b.part(second, component - length) };
        b.with_part(whole, index, part)
    }))
}

/// The same parts in a type that is padded differently.
pub(super) fn retype(value: Value, ty: Type, b: &mut Builder<'_>) -> Option<Value> {
    if value.ty(b) == ty {
        return Some(value);
    }
    let count = part_count(ty).filter(|_| scalar_count(ty) <= MOST_COPIED)?;
    let parts: Option<Vec<_>> = (0..count).map(|index| retype(b.part(value, index), part_type(ty, index), b)).collect();
    Some(b.compose(ty, &parts?))
}
