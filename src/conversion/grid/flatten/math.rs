//! The transcendental functions of f32 and f16, as arithmetic without branches. LLVM would call the C library for each
//! lane. Each reduces its argument and sums a Taylor series; all but `pow` are within a few ulp.

use std::cell::RefCell;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, LOG10_2, SQRT_2};
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::Flattener;
use crate::dialect::llvm::*;
use crate::ir::{OpClass, OpDef, Type, Value};

/// Adding this to a small f32 rounds it to an integer, which the low bits then hold.
const ROUNDER: f64 = 12_582_912.0;
const DOUBLE_ROUNDER: f64 = 6_755_399_441_055_744.0;
/// The leading bits of ln 2, whose product with an exponent is exact.
const LN_2_HIGH: f64 = 0.693_359_375;
/// What an f64 lacks of half of pi.
const FRAC_PI_2_LOW: f64 = 6.123_233_995_736_766e-17;

/// A value with the means to compute from it, so that formulas read as formulas.
#[derive(Clone, Copy)]
struct Term<'t, 'a>(Value, &'t RefCell<&'t mut Flattener<'a>>);

/// A term, or a number that takes the type of the term beside it.
trait Operand {
    fn beside(self, other: Term<'_, '_>) -> Value;
}

impl Operand for Term<'_, '_> {
    fn beside(self, _: Term<'_, '_>) -> Value {
        self.0
    }
}

impl Operand for f64 {
    fn beside(self, other: Term<'_, '_>) -> Value {
        other
            .then(|out, like| {
                let ty = out.type_of(like);
                if ty.is_float() { out.float(ty, self) } else { out.integer(ty, self as i64) }
            })
            .0
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident)*) => {$(
        impl<T: Operand> $name<T> for Term<'_, '_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary::<$op>(other)
            }
        }
    )*};
}

operators!(Add add FAddOp Sub sub FSubOp Mul mul FMulOp Div div FDivOp);

impl Neg for Term<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary::<FNegOp>()
    }
}

impl<'a> Term<'_, 'a> {
    fn then(self, build: impl FnOnce(&mut Flattener<'a>, Value) -> Value) -> Self {
        Term(build(&mut self.1.borrow_mut(), self.0), self.1)
    }

    fn like(self, other: impl Operand) -> Self {
        Term(other.beside(self), self.1)
    }

    fn unary<T: OpClass>(self) -> Self {
        self.then(|out, x| out.apply::<T>(&[x]))
    }

    fn binary<T: OpClass>(self, other: impl Operand) -> Self {
        let other = other.beside(self);
        self.then(|out, x| out.apply::<T>(&[x, other]))
    }

    fn to<T: OpClass>(self, ty: Type) -> Self {
        self.then(|out, x| out.convert::<T>(x, ty))
    }

    fn mul_add(self, factor: impl Operand, addend: impl Operand) -> Self {
        let (factor, addend) = (factor.beside(self), addend.beside(self));
        self.then(|out, x| out.apply::<FMulAddOp>(&[x, factor, addend]))
    }

    fn is(self, predicate: FCmpPredicate, other: impl Operand) -> Self {
        let other = other.beside(self);
        self.then(|out, x| out.fcmp(predicate, x, other))
    }

    fn equals(self, other: impl Operand) -> Self {
        self.is(FCmpPredicate::Oeq, other)
    }

    fn above(self, other: impl Operand) -> Self {
        self.is(FCmpPredicate::Ogt, other)
    }

    fn below(self, other: impl Operand) -> Self {
        self.is(FCmpPredicate::Olt, other)
    }

    fn differs_from(self, other: impl Operand) -> Self {
        self.is(FCmpPredicate::One, other)
    }

    /// This term, or `instead` where the condition holds.
    fn but(self, condition: Self, instead: impl Operand) -> Self {
        let instead = instead.beside(self);
        self.then(|out, x| out.select(condition.0, instead, x))
    }

    fn abs(self) -> Self {
        self.unary::<FAbsOp>()
    }

    fn signed_like(self, other: Self) -> Self {
        self.binary::<CopySignOp>(other)
    }

    /// A NaN stays one.
    fn within(self, least: f64, most: f64) -> Self {
        let raised = self.but(self.below(least), least);
        raised.but(raised.above(most), most)
    }

    fn series(self, terms: usize, coefficient: impl Fn(i32) -> f64) -> Self {
        self.then(|out, x| out.polynomial(x, &(0..terms as i32).map(coefficient).collect::<Vec<_>>()))
    }

    /// The nearest integer, as a float and as an i32.
    fn rounded(self) -> (Self, Self) {
        let shifted = self + ROUNDER;
        (shifted - ROUNDER, shifted.to::<BitcastOp>(Type::I32).binary::<SubOp>(f64::from((ROUNDER as f32).to_bits())))
    }

    /// Two to the power of this i32, which must give a normal float.
    fn power_of_two(self) -> Self {
        self.binary::<AddOp>(127.0).binary::<ShlOp>(23.0).to::<BitcastOp>(Type::F32)
    }

    /// `e` to the power of a small number, less one.
    fn small_expm1(self) -> Self {
        self * self.series(7, |n| 1.0 / factorial(n + 1))
    }

    /// `e` to the power of a small number, times two to the power of an i32. Two steps reach subnormals and infinity.
    fn scaled_exp(self, power: Self) -> Self {
        let half = power.binary::<AShrOp>(1.0);
        self.series(8, |n| 1.0 / factorial(n)) * half.power_of_two() * power.binary::<SubOp>(half).power_of_two()
    }

    /// The rest after taking out a multiple of ln 2, and that multiple.
    fn modulo_ln2(self) -> (Self, Self) {
        let (whole, power) = (self * LOG2_E).rounded();
        (whole.mul_add(LN_2_HIGH - LN_2, whole.mul_add(-LN_2_HIGH, self)), power)
    }

    fn exp(self) -> Self {
        let (rest, power) = self.within(-105.0, 89.0).modulo_ln2();
        rest.scaled_exp(power)
    }

    fn exp2(self) -> Self {
        let x = self.within(-151.0, 129.0);
        let (whole, power) = x.rounded();
        ((x - whole) * LN_2).scaled_exp(power)
    }

    /// For a number from 0 to 80.
    fn expm1(self) -> Self {
        let (rest, power) = self.modulo_ln2();
        let scale = power.power_of_two();
        rest.small_expm1().mul_add(scale, scale - 1.0)
    }

    /// For a positive number `m * 2^e` with `m` near 1: `ln m` and `e`.
    fn log_parts(self) -> (Self, Self) {
        let is_tiny = self.below(f64::from(f32::MIN_POSITIVE));
        let bits = self.but(is_tiny, self * 16_777_216.0).to::<BitcastOp>(Type::I32);
        let power = bits.binary::<SubOp>(f64::from(((SQRT_2 / 2.0) as f32).to_bits())).binary::<AShrOp>(23.0);
        let near_one = bits.binary::<SubOp>(power.binary::<ShlOp>(23.0)).to::<BitcastOp>(Type::F32);
        let (ratio, power) = ((near_one - 1.0) / (near_one + 1.0), power.to::<SIToFPOp>(Type::F32));
        (ratio * (ratio * ratio).series(5, |n| 2.0 / f64::from(2 * n + 1)), power.but(is_tiny, power - 24.0))
    }

    /// `ordinary`, unless this is a number whose logarithm is not finite.
    fn log_or(self, ordinary: Self) -> Self {
        let special = self.but(self.below(0.0), f64::NAN).but(self.equals(0.0), f64::NEG_INFINITY);
        special.but(self.below(self + self), ordinary)
    }

    /// The logarithm to the base in which that of two is `of_two`.
    fn log(self, of_two: f64) -> Self {
        let (fraction, power) = self.log_parts();
        self.log_or(power.mul_add(of_two, fraction * (of_two / LN_2)))
    }

    fn pow(self, exponent: Self) -> Self {
        let (fraction, power) = self.abs().log_parts();
        let product = exponent * self.abs().log_or(fraction.mul_add(LOG2_E, power));
        let bounded = product.within(-151.0, 129.0);
        let (whole, scale) = bounded.rounded();
        // Taking the whole part out before the small one is added keeps the bits that `product` has lost.
        let precise = exponent.mul_add(fraction, exponent.mul_add(power, -whole) * LN_2);
        let size = (bounded - whole).but(product.equals(bounded), precise).scaled_exp(scale);
        let has_fraction = |x: Self| x.differs_from(x.unary::<FTruncOp>());
        let is_odd = has_fraction(exponent * 0.5).but(has_fraction(exponent), 0.0);
        let is_complex =
            self.below(0.0).binary::<AndOp>(self.above(f64::NEG_INFINITY)).binary::<AndOp>(has_fraction(exponent));
        size.but(is_odd, size.signed_like(self))
            .but(is_complex, f64::NAN)
            .but(exponent.equals(0.0), 1.0)
            .but(self.equals(1.0), 1.0)
    }

    /// The sine and the cosine of the rest after taking out quarter turns, and their number.
    fn quarter_turns(self) -> (Self, Self, Self) {
        let x = self.to::<FPExtOp>(Type::F64);
        let shifted = x.mul_add(FRAC_2_PI, DOUBLE_ROUNDER);
        let turns = shifted - DOUBLE_ROUNDER;
        let rest =
            turns.mul_add(-FRAC_PI_2_LOW, turns.mul_add(-FRAC_PI_2, x)).to::<FPTruncOp>(Type::F32).within(-0.8, 0.8);
        let term = |n: i32, degree| (-1f64).powi(n) / factorial(degree);
        let (sine, cosine) =
            (rest * (rest * rest).series(5, |n| term(n, 2 * n + 1)), (rest * rest).series(6, |n| term(n, 2 * n)));
        (sine, cosine, shifted.to::<BitcastOp>(Type::I64).to::<TruncOp>(Type::I32))
    }

    fn has_bit(self, bit: f64) -> Self {
        self.binary::<AndOp>(bit).then(|out, bit| out.icmp_with(ICmpPredicate::Ne, bit, 0))
    }

    /// The sine of this angle and `ahead` more quarter turns.
    fn sin(self, ahead: f64) -> Self {
        let (sine, cosine, turns) = self.quarter_turns();
        let turns = turns.binary::<AddOp>(ahead);
        let is_odd = turns.binary::<ShlOp>(31.0).then(|out, bit| out.icmp_with(ICmpPredicate::Slt, bit, 0));
        let sign = turns.binary::<ShlOp>(30.0).binary::<AndOp>(f64::from(i32::MIN));
        sine.but(is_odd, cosine).to::<BitcastOp>(Type::I32).binary::<XOrOp>(sign).to::<BitcastOp>(Type::F32)
    }

    fn tan(self) -> Self {
        let (sine, cosine, turns) = self.quarter_turns();
        sine.but(turns.has_bit(1.0), -cosine) / cosine.but(turns.has_bit(1.0), sine)
    }

    fn atan(self) -> Self {
        let x = self.abs();
        let (is_middle, is_steep) = (x.above(SQRT_2 - 1.0), x.above(SQRT_2 + 1.0));
        let rest = x.but(is_middle, x - 1.0).but(is_steep, -1.0) / x.like(1.0).but(is_middle, x + 1.0).but(is_steep, x);
        let start = x.like(0.0).but(is_middle, FRAC_PI_4).but(is_steep, FRAC_PI_2);
        rest.mul_add((rest * rest).series(9, |n| (-1f64).powi(n) / f64::from(2 * n + 1)), start).signed_like(self)
    }

    fn cosh(self) -> Self {
        let root = (self.abs() * 0.5).exp();
        (root * 0.5).mul_add(root, root.like(0.5) / (root * root))
    }

    fn sinh(self) -> Self {
        let grown = self.abs().within(0.0, 10.0).expm1();
        ((grown + grown / (grown + 1.0)) * 0.5).but(self.abs().above(10.0), self.cosh()).signed_like(self)
    }

    fn tanh(self) -> Self {
        let grown = (self.abs().within(0.0, 10.0) * 2.0).expm1();
        (grown / (grown + 2.0)).signed_like(self)
    }
}

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

type Formula = for<'t, 'a> fn(Term<'t, 'a>, Term<'t, 'a>) -> Term<'t, 'a>;

fn formula(def: &'static OpDef) -> Option<Formula> {
    let table: [(_, Formula); 15] = [
        (ExpOp::def(), |x, _| x.exp()),
        (Exp2Op::def(), |x, _| x.exp2()),
        (LogOp::def(), |x, _| x.log(LN_2)),
        (Log2Op::def(), |x, _| x.log(1.0)),
        (Log10Op::def(), |x, _| x.log(LOG10_2)),
        (PowOp::def(), |x, y| x.pow(y)),
        (SinOp::def(), |x, _| x.sin(0.0)),
        (CosOp::def(), |x, _| x.sin(1.0)),
        (TanOp::def(), |x, _| x.tan()),
        (ATanOp::def(), |x, _| x.atan()),
        (ASinOp::def(), |x, _| (x / ((x.like(1.0) - x) * (x + 1.0)).unary::<SqrtOp>()).atan()),
        (ACosOp::def(), |x, _| ((x.like(1.0) - x) / (x + 1.0)).unary::<SqrtOp>().atan() * 2.0),
        (SinhOp::def(), |x, _| x.sinh()),
        (CoshOp::def(), |x, _| x.cosh()),
        (TanhOp::def(), |x, _| x.tanh()),
    ];
    table.into_iter().find(|row| row.0 == def).map(|row| row.1)
}

/// The result of the op, if it is one of these functions and its type is not f64.
pub(super) fn expand(def: &'static OpDef, operands: &[Value], out: &mut Flattener<'_>) -> Option<Value> {
    let ty = Some(out.type_of(operands[0])).filter(|&ty| ty == Type::F32 || ty == Type::F16)?;
    let (formula, out) = (formula(def)?, RefCell::new(out));
    let [x, y] = [operands[0], operands[operands.len() - 1]].map(|value| Term(value, &out));
    let result = match ty {
        Type::F32 => formula(x, y),
        _ => formula(x.to::<FPExtOp>(Type::F32), y.to::<FPExtOp>(Type::F32)).to::<FPTruncOp>(ty),
    };
    Some(result.0)
}
