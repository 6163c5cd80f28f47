//! Linear algebra. A matrix is an array of its columns.

use super::constant::part_count;
use super::number::splat_like;
use crate::dialect::llvm::*;
use crate::ir::{Builder, Type, Value};

/// The columns of a matrix, or the elements of a vector.
fn parts(value: Value, b: &mut Builder<'_>) -> Vec<Value> {
    (0..part_count(value.ty(b)).expect("a matrix and a vector have parts")).map(|index| b.part(value, index)).collect()
}

fn vector(elements: &[Value], b: &mut Builder<'_>) -> Value {
    b.compose(Type::vector(elements.len(), elements[0].ty(b)), elements)
}

fn matrix(columns: &[Value], b: &mut Builder<'_>) -> Value {
    b.compose(ArrayType::get(columns.len() as i64, columns[0].ty(b)).ty(), columns)
}

/// The matrix whose columns are `column` of each part of `value`.
fn map(value: Value, column: impl Fn(Value, &mut Builder<'_>) -> Value, b: &mut Builder<'_>) -> Value {
    let columns: Vec<_> = parts(value, b).into_iter().map(|part| column(part, b)).collect();
    matrix(&columns, b)
}

fn scaled(column: Value, factor: Value, b: &mut Builder<'_>) -> Value {
    let factor = splat_like(factor, column, b);
    b.apply::<FMulOp>(&[column, factor])
}

pub(super) fn times_vector(matrix: Value, vector: Value, b: &mut Builder<'_>) -> Value {
    let terms: Vec<_> =
        parts(matrix, b).into_iter().zip(parts(vector, b)).map(|(column, factor)| scaled(column, factor, b)).collect();
    terms[1..].iter().fold(terms[0], |sum, &term| b.apply::<FAddOp>(&[sum, term]))
}

pub(super) fn times_matrix(left: Value, right: Value, b: &mut Builder<'_>) -> Value {
    map(right, |column, b| times_vector(left, column, b), b)
}

pub(super) fn times_scalar(matrix: Value, scalar: Value, b: &mut Builder<'_>) -> Value {
    map(matrix, |column, b| scaled(column, scalar, b), b)
}

pub(super) fn outer_product(column: Value, row: Value, b: &mut Builder<'_>) -> Value {
    map(row, |factor, b| scaled(column, factor, b), b)
}

/// By column, and then by row.
fn entries(matrix: Value, b: &mut Builder<'_>) -> Vec<Vec<Value>> {
    parts(matrix, b).into_iter().map(|column| parts(column, b)).collect()
}

pub(super) fn transpose(value: Value, b: &mut Builder<'_>) -> Value {
    let columns = entries(value, b);
    let row = |row: usize| vector(&columns.iter().map(|column| column[row]).collect::<Vec<_>>(), b);
    let rows: Vec<_> = (0..columns[0].len()).map(row).collect();
    matrix(&rows, b)
}

pub(super) fn cross(x: Value, y: Value, b: &mut Builder<'_>) -> Option<Value> {
    (x.ty(b).vector_length() == Some(3)).then_some(())?;
    let products = [([1, 2, 0], [2, 0, 1]), ([2, 0, 1], [1, 2, 0])].map(|(first, second)| {
        let factors = [b.shuffle(x, x, first), b.shuffle(y, y, second)];
        b.apply::<FMulOp>(&factors)
    });
    Some(b.apply::<FSubOp>(&products))
}

fn without<T: Clone>(items: &[T], index: usize) -> Vec<T> {
    [&items[..index], &items[index + 1..]].concat()
}

fn cofactor(columns: &[Vec<Value>], column: usize, row: usize, b: &mut Builder<'_>) -> Value {
    let rest: Vec<_> = without(columns, column).iter().map(|column| without(column, row)).collect();
    let minor = expand(&rest, b);
    if (column + row).is_multiple_of(2) { minor } else { b.apply::<FNegOp>(&[minor]) }
}

/// The determinant, along the first column.
fn expand(columns: &[Vec<Value>], b: &mut Builder<'_>) -> Value {
    if let [only] = columns {
        return only[0];
    }
    let terms: Vec<_> =
        (0..columns.len()).map(|row| scaled(columns[0][row], cofactor(columns, 0, row, b), b)).collect();
    terms[1..].iter().fold(terms[0], |sum, &term| b.apply::<FAddOp>(&[sum, term]))
}

pub(super) fn determinant(matrix: Value, b: &mut Builder<'_>) -> Value {
    expand(&entries(matrix, b), b)
}

pub(super) fn inverse(value: Value, b: &mut Builder<'_>) -> Value {
    let columns = entries(value, b);
    let determinant = expand(&columns, b);
    let inverse_column = |row| {
        let entry = |column| {
            let cofactor = cofactor(&columns, column, row, b);
            b.apply::<FDivOp>(&[cofactor, determinant])
        };
        vector(&(0..columns.len()).map(entry).collect::<Vec<_>>(), b)
    };
    matrix(&(0..columns.len()).map(inverse_column).collect::<Vec<_>>(), b)
}
