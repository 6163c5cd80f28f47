//! The instructions that build composites, take them apart, and multiply matrices.

use super::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub scalar: u32,
    pub rows: u32,
    pub columns: u32,
}

pub(super) fn matrix(module: &Module<'_>, ty: u32) -> Option<Shape> {
    let Ty::Matrix { column, count } = module.ty(ty) else { return None };
    module.number(column).map(|column| Shape { scalar: column.scalar, rows: column.count, columns: count })
}

/// A vector of floats, as a matrix of one column.
fn column(module: &Module<'_>, ty: u32) -> Option<Shape> {
    let vector = module.number(ty).filter(|number| number.class == Class::Float && number.count > 1)?;
    Some(Shape { scalar: vector.scalar, rows: vector.count, columns: 1 })
}

fn transposed(shape: Shape) -> Shape {
    Shape { rows: shape.columns, columns: shape.rows, ..shape }
}

fn is_product(module: &Module<'_>, op: Op, [result, left, right]: [u32; 3]) -> Option<bool> {
    let (matrix, column, row) =
        (|ty| matrix(module, ty), |ty| column(module, ty), |ty| column(module, ty).map(transposed));
    let (result, left, right) = match op {
        Op::Transpose => return Some(matrix(result)? == transposed(matrix(left)?)),
        Op::MatrixTimesScalar => return Some(left == result && matrix(result)?.scalar == right),
        Op::VectorTimesMatrix => (row(result)?, row(left)?, matrix(right)?),
        Op::MatrixTimesVector => (column(result)?, matrix(left)?, column(right)?),
        Op::OuterProduct => (matrix(result)?, column(left)?, row(right)?),
        _ => (matrix(result)?, matrix(left)?, matrix(right)?),
    };
    Some(
        left.scalar == right.scalar && left.columns == right.rows && result == Shape { columns: right.columns, ..left },
    )
}

/// Checks that `parts` are one for each part of the composite `ty`.
pub(super) fn check_parts(module: &Module<'_>, ty: u32, parts: &[u32], at: Instruction<'_>) -> Checked {
    let is_composite = module.part_count(ty).is_some() || matches!(module.ty(ty), Ty::Array { length: Some(_), .. });
    require!(at, is_composite, "its result must be a composite of a fixed size");
    require!(
        at,
        module.part_count(ty).is_none_or(|count| count == parts.len() as u64),
        "it needs one constituent for each part"
    );
    let misfit =
        parts.iter().enumerate().position(|(index, &part)| module.part_type(ty, index) != Some(module.type_of(part)));
    misfit.map_or(Ok(()), |index| Err(at.error(format_args!("constituent {index} does not have the type of its part"))))
}

fn part_at(module: &Module<'_>, ty: u32, indices: &[u32], at: Instruction<'_>) -> Checked<u32> {
    require!(at, (1..=255).contains(&indices.len()), "it needs 1 to 255 indices");
    indices.iter().try_fold(ty, |ty, &index| {
        let is_inside = module.part_count(ty).is_none_or(|count| u64::from(index) < count);
        module
            .part_type(ty, index as usize)
            .filter(|_| is_inside)
            .ok_or_else(|| at.error(format_args!("there is no part {index}")))
    })
}

/// Whether two types differ only in their decorations.
fn match_logically(module: &Module<'_>, left: u32, right: u32) -> bool {
    let (mut pending, mut seen) = (vec![(left, right)], rustc_hash::FxHashSet::default());
    while let Some((left, right)) = pending.pop() {
        match (module.ty(left), module.ty(right)) {
            _ if left == right || !seen.insert((left, right)) => {}
            (Ty::Array { element: a, length: Some(n) }, Ty::Array { element: b, length: Some(m) }) if n == m => {
                pending.push((a, b))
            }
            (Ty::Struct(a), Ty::Struct(b)) if a.len() == b.len() => {
                pending.extend(a.iter().copied().zip(b.iter().copied()))
            }
            _ => return false,
        }
    }
    true
}

/// Returns whether `op` is one of this file's.
#[inline]
pub(super) fn check(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked<bool> {
    let [result, _, ref operands @ ..] = *at.words else { return Ok(false) };
    let ty = |index: usize| operands.get(index).map_or(0, |&operand| module.type_of(operand));
    let after = |count: usize| operands.get(count..).unwrap_or_default();
    match op {
        Op::CompositeExtract => {
            require!(at, part_at(module, ty(0), after(1), at)? == result, "its result must have the type of the part")
        }
        Op::CompositeInsert => {
            require!(at, ty(1) == result, "its result must have the type of the composite");
            require!(at, part_at(module, result, after(2), at)? == ty(0), "its object must have the type of the part");
        }
        Op::CompositeConstruct => match module.number(result) {
            Some(vector) => {
                let counts = operands.iter().map(|&part| {
                    module.number_of(part).filter(|part| part.scalar == vector.scalar).map(|part| part.count)
                });
                require!(
                    at,
                    operands.len() > 1 && counts.sum::<Option<u32>>() == Some(vector.count),
                    "its constituents must add up to the vector"
                );
            }
            None => check_parts(module, result, operands, at)?,
        },
        Op::VectorShuffle => {
            let vectors = [result, ty(0), ty(1)].map(|ty| module.number(ty).filter(|number| number.count > 1));
            let [Some(own), Some(first), Some(second)] = vectors else {
                return Err(at.error("it takes and gives vectors"));
            };
            require!(
                at,
                own.scalar == first.scalar && own.scalar == second.scalar,
                "its vectors must have one component type"
            );
            require!(at, after(2).len() == own.count as usize, "it needs an index for each component of its result");
            require!(
                at,
                after(2).iter().all(|&index| index < first.count + second.count || index == u32::MAX),
                "an index is beyond both vectors"
            );
        }
        Op::CopyObject => require!(at, ty(0) == result && module.ty(result) != Ty::Void, "it must keep the type"),
        Op::CopyLogical => require!(
            at,
            ty(0) != result && match_logically(module, ty(0), result),
            "its two types must differ, and only in their decorations"
        ),
        Op::Transpose
        | Op::MatrixTimesScalar
        | Op::VectorTimesMatrix
        | Op::MatrixTimesVector
        | Op::MatrixTimesMatrix
        | Op::OuterProduct => {
            require!(
                at,
                is_product(module, op, [result, ty(0), ty(1)]) == Some(true),
                "the shapes of its operands and its result do not fit"
            );
        }
        _ => return Ok(false),
    }
    Ok(true)
}
