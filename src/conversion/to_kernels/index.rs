//! Arithmetic on indices, which builds no op for what is known.

use crate::dialect::arith::{self, CmpIPredicate};
use crate::dialect::memref::mixed::Mixed;
use crate::dialect::scf;
use crate::ir::{AffineExpr, AffineMap, AffineOp, Body, Builder, OpClass, Type, Value};

pub(super) fn int(number: i64, b: &mut Builder<'_>) -> Value {
    arith::int(Type::INDEX, number.into(), b)
}

pub(super) fn known(value: Value, body: &Body) -> Option<i64> {
    Some(value.constant(body)?.as_int()? as i64)
}

pub(super) fn value(entry: Mixed, b: &mut Builder<'_>) -> Value {
    match entry {
        Mixed::Known(number) => int(number, b),
        Mixed::Value(value) => value,
    }
}

/// A `T` of `x` and `y`. It is `x` if `y` is `neutral`, and what `fold` gives if both are known.
fn binary<T: OpClass>(
    x: Value,
    y: Value,
    neutral: Option<i64>,
    fold: fn(i64, i64) -> Option<i64>,
    b: &mut Builder<'_>,
) -> Value {
    match (known(x, b), known(y, b)) {
        (_, right) if right.is_some() && right == neutral => x,
        (left, right) => match left.zip(right).and_then(|(left, right)| fold(left, right)) {
            Some(number) => int(number, b),
            None => b.emit::<T>(Type::INDEX, &[x, y]),
        },
    }
}

pub(super) fn add(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    if known(x, b) == Some(0) { y } else { binary::<arith::AddIOp>(x, y, Some(0), i64::checked_add, b) }
}

pub(super) fn sub(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    binary::<arith::SubIOp>(x, y, Some(0), i64::checked_sub, b)
}

pub(super) fn mul(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    if known(x, b) == Some(1) { y } else { binary::<arith::MulIOp>(x, y, Some(1), i64::checked_mul, b) }
}

pub(super) fn min(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    binary::<arith::MinSIOp>(x, y, None, |x, y| Some(x.min(y)), b)
}

pub(super) fn max(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    binary::<arith::MaxSIOp>(x, y, None, |x, y| Some(x.max(y)), b)
}

pub(super) fn plus(x: Value, number: i64, b: &mut Builder<'_>) -> Value {
    if number == 0 { x } else { add(x, int(number, b), b) }
}

pub(super) fn product(sizes: &[Value], b: &mut Builder<'_>) -> Value {
    sizes.iter().fold(int(1, b), |all, &size| mul(all, size, b))
}

/// How many pieces of size `piece` cover `size`, which is not negative.
pub(super) fn pieces(size: Value, piece: Value, b: &mut Builder<'_>) -> Value {
    let rounded = add(size, plus(piece, -1, b), b);
    binary::<arith::DivUIOp>(rounded, piece, Some(1), i64::checked_div, b)
}

/// The digits of `linear`, which is below the product of `sizes`. The last varies fastest.
pub(super) fn digits(mut linear: Value, sizes: &[Value], b: &mut Builder<'_>) -> Vec<Value> {
    let mut digits = vec![int(0, b); sizes.len()];
    let wide: Vec<_> = (0..sizes.len()).filter(|&axis| known(sizes[axis], b) != Some(1)).collect();
    for &axis in wide.iter().skip(1).rev() {
        digits[axis] = b.emit::<arith::RemUIOp>(Type::INDEX, &[linear, sizes[axis]]);
        linear = b.emit::<arith::DivUIOp>(Type::INDEX, &[linear, sizes[axis]]);
    }
    wide.first().into_iter().for_each(|&axis| digits[axis] = linear);
    digits
}

pub(super) fn compare(predicate: CmpIPredicate, x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    arith::CmpIOp::build(predicate, x, y, b).result(b)
}

pub(super) fn is_below(x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    compare(CmpIPredicate::Slt, x, y, b)
}

pub(super) fn select(condition: Value, yes: Value, no: Value, b: &mut Builder<'_>) -> Value {
    arith::SelectOp::build(condition, yes, no, b).result(b)
}

/// Whether all hold. `None` is true.
pub(super) fn all(conditions: impl IntoIterator<Item = Value>, b: &mut Builder<'_>) -> Option<Value> {
    conditions.into_iter().reduce(|all, next| arith::AndIOp::build(all, next, b).result(b))
}

/// Builds what runs only if the condition holds. `None` is true.
pub(super) fn when(condition: Option<Value>, b: &mut Builder<'_>, then: impl FnOnce(&mut Builder<'_>)) {
    let Some(condition) = condition else { return then(b) };
    let region = scf::IfOp::build(&[], condition, b).then_region(b);
    b.fill(region, &[], |b, _| {
        then(b);
        scf::YieldOp::build(&[], b);
    });
}

/// `x` and `y` by an operator of `affine`, whose divisors are positive.
pub(super) fn apply(op: AffineOp, x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    let numbers = known(x, b).zip(known(y, b)).map(|(x, y)| [x, y].map(AffineExpr::Constant));
    if let Some(number) = numbers.and_then(|[x, y]| AffineExpr::binary(op, x, y).evaluate(&[])) {
        return int(number, b);
    }
    let quotient = |x, b: &mut Builder<'_>| binary::<arith::DivSIOp>(x, y, Some(1), i64::checked_div, b);
    match op {
        AffineOp::Add => add(x, y, b),
        AffineOp::Mul => arith::MulIOp::build(x, y, b).set_overflow_flags(arith::OverflowFlags::Nsw, b).result(b),
        AffineOp::Mod => {
            let rest = b.emit::<arith::RemSIOp>(Type::INDEX, &[x, y]);
            select(is_below(rest, int(0, b), b), add(rest, y, b), rest, b)
        }
        AffineOp::FloorDiv => {
            let (is_negative, ones) = (is_below(x, int(0, b), b), int(-1, b));
            let whole = quotient(select(is_negative, sub(ones, x, b), x, b), b);
            select(is_negative, sub(ones, whole, b), whole, b)
        }
        AffineOp::CeilDiv => {
            let (zero, one) = (int(0, b), int(1, b));
            let is_low = compare(CmpIPredicate::Sle, x, zero, b);
            let whole = quotient(select(is_low, sub(zero, x, b), sub(x, one, b), b), b);
            select(is_low, sub(zero, whole, b), add(whole, one, b), b)
        }
    }
}

fn expression(expr: &AffineExpr, dims: &[Value], symbols: &[Value], b: &mut Builder<'_>) -> Value {
    match expr {
        AffineExpr::Dim(dim) => dims[*dim as usize],
        AffineExpr::Symbol(symbol) => symbols[*symbol as usize],
        AffineExpr::Constant(number) => int(*number, b),
        AffineExpr::Binary(op, x, y) => apply(*op, expression(x, dims, symbols, b), expression(y, dims, symbols, b), b),
    }
}

/// The results of `map`. The operands are its dimensions, and then its symbols.
pub(super) fn results(map: &AffineMap, operands: &[Value], b: &mut Builder<'_>) -> Vec<Value> {
    let (dims, symbols) = operands.split_at(map.dims as usize);
    map.results.iter().map(|expr| expression(expr, dims, symbols, b)).collect()
}
