//! The `vector` dialect.

mod contract;
pub(crate) mod execute;
mod fold;
mod masked;

use super::memref::{mixed, shape_of};
use crate::ensure;
use crate::ir::check::SomeValues;
use crate::ir::{DYNAMIC, Scope, Type, TypeKind, Types, Value, Verdict};
use crate::text::{Parsed, Parser, Printer};

pub(crate) use masked::{Lanes, Transfer};

crate::generated!("dialect.vector");

/// The position that stands for no element.
pub(crate) const POISON: i64 = -1;
/// The most results that `vector.to_elements` is given.
const MOST_ELEMENTS: usize = 1 << 16;

fn with_shape(vector: Type, shape: &[i64]) -> Type {
    let scalable = if let TypeKind::Vector { scalable, .. } = *vector.kind() { scalable } else { 0 };
    Type::get(TypeKind::Vector { shape, scalable, element: vector.element() })
}

fn doubled(vector: Type) -> Option<Type> {
    let (last, outer) = vector.shape()?.split_last().unwrap_or((&1, &[]));
    Some(with_shape(vector, &[outer, &[last.checked_mul(2)?]].concat()))
}

fn shuffled(first: Type, mask: &[i64]) -> Type {
    with_shape(first, &[&[mask.len() as i64], first.shape().and_then(|shape| shape.get(1..)).unwrap_or(&[])].concat())
}

fn parse_shuffled(first: Type, mask: &[i64], _: &mut Parser<'_>) -> Parsed<Type> {
    Ok(shuffled(first, mask))
}

fn print_shuffled(_: Type, _: &[i64], _: Type, _: &mut Printer<'_>) {}

fn parse_elements(p: &mut Parser<'_>) -> Parsed<(Type, Types)> {
    let ty = p.ty()?;
    let count = ty.element_count().filter(|&count| count <= MOST_ELEMENTS);
    Ok((
        ty,
        smallvec::smallvec![ty.element(); count.ok_or_else(|| p.error(format!("expected a vector of at most {MOST_ELEMENTS} elements")))?],
    ))
}

fn print_elements(ty: Type, _: &[Type], p: &mut Printer<'_>) {
    p.ty(ty);
}

fn verify_count(elements: impl SomeValues, vector: Value, scope: &Scope<'_>) -> Verdict {
    let (count, ty) = (elements.values().len(), vector.ty(scope));
    ensure!(ty.element_count() == Some(count), "has {count} element(s) for a '{ty}'");
    Ok(())
}

fn verify_same_bits(source: Value, result: Value, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (source.ty(scope), result.ty(scope));
    let bits = |ty: Type| ty.element_count()?.checked_mul(ty.element().storage_width()? as usize);
    ensure!(bits(from) == bits(to), "cannot cast '{from}' to '{to}', which has another size");
    Ok(())
}

fn verify_broadcast(op: BroadcastOp, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (op.source(scope).ty(scope), op.result(scope).ty(scope));
    let (small, large) = (shape_of(op.source(scope), scope), shape_of(op.result(scope), scope));
    let stretches =
        small.len() <= large.len() && small.iter().rev().zip(large.iter().rev()).all(|(a, b)| a == b || *a == 1);
    ensure!(stretches && (from.is_vector() || from == to.element()), "cannot broadcast '{from}' to '{to}'");
    Ok(())
}

fn verify_position(part: Value, whole: Value, dynamic: &[Value], position: &[i64], scope: &Scope<'_>) -> Verdict {
    mixed::verify(dynamic, position, scope)?;
    let (shape, part_type, whole_type) = (shape_of(whole, scope), part.ty(scope), whole.ty(scope));
    let rest =
        shape.get(position.len()..).ok_or_else(|| format!("has more positions than '{whole_type}' has dimensions"))?;
    let fits = part_type.element() == whole_type.element()
        && (shape_of(part, scope) == rest || rest.is_empty() && shape_of(part, scope) == [1]);
    ensure!(fits, "has no part of type '{part_type}' at this position of '{whole_type}'");
    for (&at, size) in position.iter().zip(shape) {
        ensure!(at == DYNAMIC || (POISON..*size).contains(&at), "has the position {at} in a dimension of size {size}");
    }
    Ok(())
}

fn verify_slice(part: Value, whole: Value, offsets: Vec<i64>, strides: Vec<i64>, scope: &Scope<'_>) -> Verdict {
    let (small, large) = (shape_of(part, scope), shape_of(whole, scope));
    ensure!(strides.iter().all(|&stride| stride == 1), "must have strides of 1");
    ensure!(
        small.len() <= large.len() && offsets.len() <= large.len(),
        "has more dimensions than '{}'",
        whole.ty(scope)
    );
    for (at, &size) in large.iter().enumerate() {
        let length = (at + small.len()).checked_sub(large.len()).map_or(1, |own| small[own]);
        ensure!((0..=size - length).contains(offsets.get(at).unwrap_or(&0)), "reaches outside '{}'", whole.ty(scope));
    }
    Ok(())
}

fn verify_sizes(result: Value, sizes: Vec<i64>, scope: &Scope<'_>) -> Verdict {
    ensure!(shape_of(result, scope).starts_with(&sizes), "has sizes that do not give '{}'", result.ty(scope));
    Ok(())
}

fn verify_shuffle(op: ShuffleOp, scope: &Scope<'_>) -> Verdict {
    let (first, second, mask) = (shape_of(op.v1(scope), scope), shape_of(op.v2(scope), scope), op.mask(scope));
    ensure!(first.get(1..) == second.get(1..), "needs operands that differ at most in their first dimension");
    ensure!(
        !mask.is_empty() && op.result(scope).ty(scope) == shuffled(op.v1(scope).ty(scope), mask),
        "must give one part for each entry of its mask"
    );
    let count = first.first().unwrap_or(&1).saturating_add(*second.first().unwrap_or(&1));
    ensure!(mask.iter().all(|at| (POISON..count).contains(at)), "has a mask entry outside 0 to {}", count - 1);
    Ok(())
}

fn verify_transpose(op: TransposeOp, scope: &Scope<'_>) -> Verdict {
    let (from, permutation) = (shape_of(op.vector(scope), scope), op.permutation(scope));
    let is_permutation =
        permutation.len() == from.len() && (0..from.len() as i64).all(|axis| permutation.contains(&axis));
    ensure!(is_permutation, "must name each dimension once");
    ensure!(
        permutation.iter().map(|&axis| &from[axis as usize]).eq(shape_of(op.result(scope), scope)),
        "has a result of the wrong shape"
    );
    Ok(())
}

/// Whether the reduction that both `vector` and `gpu` spell so applies to this type.
pub(crate) fn verify_kind(kind: &str, ty: Type) -> Verdict {
    ensure!(
        matches!(kind, "add" | "mul") || kind.ends_with('f') == ty.element().is_float(),
        "cannot reduce '{ty}' with '{kind}'"
    );
    Ok(())
}

fn verify_reduction(op: ReductionOp, scope: &Scope<'_>) -> Verdict {
    verify_kind(crate::ir::Enum::spelling(op.kind(scope)), op.result(scope).ty(scope))
}

fn verify_access(base: Value, vector: Value, scope: &Scope<'_>) -> Verdict {
    let (memref, ty) = (base.ty(scope), vector.ty(scope));
    let is_run = memref.element() == ty.element()
        && (shape_of(vector, scope).len() <= shape_of(base, scope).len() || ty.element_count() == Some(1));
    ensure!(is_run || memref.element() == ty, "cannot access a '{ty}' in '{memref}'");
    Ok(())
}
