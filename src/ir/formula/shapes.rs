//! What MLIR's traits ask of shapes. A dynamic size agrees with any other, and an unranked type with any shape.

use crate::ir::{DYNAMIC, Type};

fn is_shaped(ty: &Type) -> bool {
    ty.element() != *ty
}

fn ranked(types: &[Type]) -> impl Iterator<Item = &'static [i64]> + Clone {
    types.iter().filter_map(|ty| ty.shape())
}

fn all_equal<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
    let first = items.next();
    items.all(|item| Some(item) == first)
}

pub(super) fn have_one_rank(types: &[Type]) -> bool {
    all_equal(ranked(types).map(<[i64]>::len))
}

/// Whether all are scalars, or all may have one shape.
pub(super) fn are_compatible(types: &[Type]) -> bool {
    let agree = |axis: usize| all_equal(ranked(types).map(|shape| shape[axis]).filter(|&size| size != DYNAMIC));
    all_equal(types.iter().map(is_shaped))
        && have_one_rank(types)
        && (0..ranked(types).next().map_or(0, <[i64]>::len)).all(agree)
}

/// Whether `operands` broadcast as in NumPy, to a shape that each of `results` may have.
pub(super) fn broadcast_to(operands: &[Type], results: &[Type]) -> bool {
    let rank = ranked(operands).map(<[i64]>::len).max().unwrap_or(0);
    // Axes are counted from the last.
    let size = |axis: usize| {
        let sizes =
            ranked(operands).filter_map(move |shape| shape.iter().rev().nth(axis).copied()).filter(|&size| size != 1);
        let known = sizes.clone().filter(|&size| size != DYNAMIC);
        all_equal(known.clone()).then(|| known.chain(sizes).next().unwrap_or(1))
    };
    let Some(sizes) = (0..rank).map(size).collect::<Option<Vec<_>>>() else { return false };
    let fits = |shape: &[i64]| {
        shape.len() >= rank
            && shape.iter().rev().zip(&sizes).all(|(&own, &size)| own == size || [own, size].contains(&DYNAMIC))
    };
    ranked(results).all(fits)
}

/// Whether an op from `operands` to `results` can work element by element: scalars stand for each element.
pub(super) fn map_to(operands: &[Type], results: &[Type]) -> bool {
    let is_mapped = |ty: &Type| ty.is_vector() || ty.is_tensor();
    let mapped: Vec<_> = operands.iter().chain(results).copied().filter(is_mapped).collect();
    let is_whole = operands.iter().any(is_mapped) && !results.is_empty() && results.iter().all(is_mapped);
    mapped.is_empty() || is_whole && all_equal(mapped.iter().map(|ty| ty.is_vector())) && are_compatible(&mapped)
}
