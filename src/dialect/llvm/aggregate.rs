//! Constants, and the types that the ops on vectors and aggregates leave out of their text.

use super::{ArrayType, ConstantOp, ShuffleVectorOp, StructType, is_value_type};
use crate::ensure;
use crate::ir::{Attr, Builder, Scope, Type, Value, Verdict};
use crate::meaning::Composites;
use crate::text::{Parsed, Parser, Printer};

pub(super) fn materialize(value: Attr, ty: Type, builder: &mut Builder<'_>) -> Option<Value> {
    (is_value_type(ty) && value_fits(value, ty)).then(|| ConstantOp::build(ty, value, builder).res(builder))
}

/// Whether `value` gives every number of a `ty`: a vector, or nested arrays of numbers or vectors.
pub(super) fn value_fits(value: Attr, mut ty: Type) -> bool {
    let Some(stated) = value.ty() else { return false };
    let mut count = Some(1usize);
    while let Some(array) = ArrayType::cast(ty) {
        (count, ty) = (count.and_then(|count| count.checked_mul(array.length() as usize)), array.element());
    }
    let count = count.and_then(|count| count.checked_mul(ty.vector_length().unwrap_or(1)));
    let (from, to) = (stated.element(), ty.element());
    let same_kind = from == to || to.is_integer() && (from == Type::INDEX || from.is_integer());
    same_kind && count == Some(stated.element_count().unwrap_or(1))
}

pub(super) fn verify_constant(op: ConstantOp, scope: &Scope<'_>) -> Verdict {
    let (value, ty) = (op.value(scope), op.res(scope).ty(scope));
    ensure!(value_fits(value, ty), "cannot give the type {ty} to {value}");
    Ok(())
}

pub(super) fn parse_shuffled(source: Type, mask: &[i64], parser: &mut Parser<'_>) -> Parsed<Type> {
    let ty = (!mask.is_empty() && source.is_vector()).then(|| Type::vector(mask.len(), source.element()));
    ty.ok_or_else(|| parser.error("a shuffle needs vectors and at least one position"))
}

pub(super) fn print_shuffled(_: Type, _: &[i64], _: Type, _: &mut Printer<'_>) {}

pub(super) fn verify_shuffle(op: ShuffleVectorOp, scope: &Scope<'_>) -> Verdict {
    let (source, mask) = (op.v1(scope).ty(scope), op.mask(scope));
    let end = 2 * source.vector_length().unwrap_or(0) as i64;
    ensure!(mask.iter().all(|index| (-1..end).contains(index)), "needs positions from -1 to {}", end - 1);
    let ty = Type::vector(mask.len(), source.element());
    ensure!(op.res(scope).ty(scope) == ty, "must give a {ty}");
    Ok(())
}

/// The type at `position` inside arrays and structs.
pub(crate) fn part_type(container: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(container, |ty, &index| match ArrayType::cast(ty) {
        Some(array) => (0..array.length()).contains(&index).then(|| array.element()),
        None => StructType::cast(ty)?.members().get(usize::try_from(index).ok()?).copied(),
    })
}

pub(super) static COMPOSITES: Composites =
    Composites::new(part_count, |ty, index| part_type(ty, &[index as i64]), constant_part)
        .with_addresses(|ty| super::PointerType::cast(ty).is_some());

fn part_count(ty: Type) -> Option<usize> {
    let length = ArrayType::cast(ty).map(|array| array.length() as usize);
    length.or_else(|| Some(StructType::cast(ty)?.members().len()))
}

/// A constant array is a dense one of all its scalars.
fn constant_part(value: Attr, ty: Type, index: usize) -> Option<Attr> {
    let (dense, part) = (value.ty()?, part_type(ty, &[index as i64])?);
    let count = dense.element_count()? / part_count(ty)?;
    let bits: Vec<_> = (index * count..(index + 1) * count).map(|at| value.bits_at(at)).collect::<Option<_>>()?;
    Some(Attr::from_bits(if part.is_scalar() { part } else { Type::vector(count, dense.element()) }, &bits))
}

pub(super) fn parse_part(container: Type, position: &[i64], parser: &mut Parser<'_>) -> Parsed<Type> {
    part_type(container, position).ok_or_else(|| parser.error(format!("{container} has no part at {position:?}")))
}

pub(super) fn print_part(_: Type, _: &[i64], _: Type, _: &mut Printer<'_>) {}

pub(super) fn part_is(container: Value, position: &[i64], part: Value, scope: &Scope<'_>) -> Verdict {
    let (container, part) = (container.ty(scope), part.ty(scope));
    let fits = !position.is_empty() && part_type(container, position) == Some(part);
    ensure!(fits, "needs a {part} at {position:?} of {container}");
    Ok(())
}
