//! The rules of extended arithmetic, dot products and matrices.

use super::*;
use crate::ensure;
use crate::ir::{self, Op, Type, Value, Verdict};

pub(super) fn half_of_pair(ty: Type) -> Option<Type> {
    if let &[low, high] = StructType::cast(ty)?.members() { (low == high).then_some(low) } else { None }
}

pub(super) fn integer_dot(
    vector: Value,
    format: Option<PackedVectorFormat>,
    result: Value,
    s: &ir::Scope<'_>,
) -> Verdict {
    let ty = vector.ty(s);
    ensure!(ty.is_vector() || format.is_some(), "needs a packed vector format for operands of type '{ty}'");
    ensure!(format.is_none() || ty.width() == Some(32), "has a packed format, which is for 32-bit scalars, not '{ty}'");
    let (needed, found) = (ty.element().width().unwrap_or(0), result.ty(s).width().unwrap_or(0));
    ensure!(found >= needed, "has a result of {found} bits, too few for operands of type '{ty}'");
    Ok(())
}

/// The scalar type in a matrix of either kind.
pub(super) fn component(ty: Type) -> Option<Type> {
    Some(MatrixType::cast(ty).map_or(ty, MatrixType::column_type).element())
}

pub(super) fn product(op: Op, s: &ir::Scope<'_>) -> Verdict {
    let [left, right, result] = [op.operands(s)[0], op.operands(s)[1], op.result(0, s)].map(|value| value.ty(s));
    let shape = |ty: Type, is_row: bool| match (MatrixType::cast(ty), ty.vector_length().unwrap_or(0) as u32) {
        (Some(matrix), _) => (matrix.rows(), matrix.columns()),
        (None, length) if is_row => (1, length),
        (None, length) => (length, 1),
    };
    let ((rows, inner), (other_inner, columns)) = (shape(left, true), shape(right, false));
    ensure!(inner == other_inner, "multiplies {inner} columns by {other_inner} rows");
    ensure!(shape(result, rows == 1) == (rows, columns), "gives {rows} rows and {columns} columns, not '{result}'");
    let same = component(left) == component(result) && component(right) == component(result);
    ensure!(same, "requires one element type for its operands and its result");
    Ok(())
}

pub(super) fn outer_product(column: Type, row: Type) -> Option<Type> {
    (column.element() == row.element()).then_some(MatrixType::get(column, row.vector_length()? as u32).ty())
}

pub(super) fn transposed(ty: Type) -> Option<Type> {
    let matrix = MatrixType::cast(ty)?;
    Some(MatrixType::get(Type::vector(matrix.columns() as usize, component(ty)?), matrix.rows()).ty())
}

pub(super) fn square(matrix: Value, s: &ir::Scope<'_>) -> Verdict {
    let ty = matrix.ty(s);
    ensure!(transposed(ty) == Some(ty), "needs a square matrix, but has '{ty}'");
    Ok(())
}

fn exponent_fits(float: Type, exponent: Option<Type>) -> Verdict {
    let fits = |ty: Type| ty.element().is_integer() && ty.element().width() == Some(32) && ty.shape() == float.shape();
    ensure!(exponent.is_some_and(fits), "needs an exponent of 32-bit integers in the shape of '{float}'");
    Ok(())
}

pub(super) fn stores_exponent(x: Value, pointer: Value, s: &ir::Scope<'_>) -> Verdict {
    exponent_fits(x.ty(s), pointee(pointer.ty(s)))
}

pub(super) fn splits_exponent(x: Value, result: Value, s: &ir::Scope<'_>) -> Verdict {
    match StructType::cast(result.ty(s)).map(StructType::members) {
        Some(&[significand, exponent]) if significand == x.ty(s) => exponent_fits(significand, Some(exponent)),
        _ => Err(format!("must give a struct of '{}' and an exponent", x.ty(s)).into()),
    }
}

pub(super) fn verify_cooperative_product(op: KHRCooperativeMatrixMulAddOp, s: &ir::Scope<'_>) -> Verdict {
    use CooperativeMatrixUseKHR as Use;
    let types = [op.a(s), op.b(s), op.c(s)].map(|value| CooperativeMatrixType::cast(value.ty(s)));
    let [Some(a), Some(b), Some(c)] = types else { return Ok(()) };
    let uses = [a.usage(), b.usage(), c.usage()];
    ensure!(
        uses == [Use::MatrixA, Use::MatrixB, Use::MatrixAcc],
        "needs operands of use MatrixA, MatrixB and MatrixAcc"
    );
    ensure!(a.scope() == b.scope() && a.scope() == c.scope(), "requires one scope for all its matrices");
    let pairs =
        [('M', a.shape()[0], c.shape()[0]), ('N', b.shape()[1], c.shape()[1]), ('K', a.shape()[1], b.shape()[0])];
    for (name, first, second) in pairs {
        ensure!(first == second, "has matrices that differ in the size {name}: {first} and {second}");
    }
    let integers = [a, b, c].iter().all(|matrix| matrix.element().is_integer());
    ensure!(integers || op.matrix_operands(s).is_none(), "has matrix operands, which are only for integers");
    Ok(())
}
