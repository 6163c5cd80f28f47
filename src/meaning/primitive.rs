//! The primitives, and the one evaluator of each.
//!
//! Every primitive is total. Those on integers are SMT-LIB's, so a division by zero and a shift by too much have a
//! value here, and it is for a meaning to say that they are undefined. A NaN that is computed is the quiet, positive one.

use super::Unfolded;
use crate::ir::FloatKind;

/// The type of a scalar, whose bits are held zero-extended.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Sort {
    Int(u8),
    Float(FloatKind),
    /// A piece of a value that can be moved and chosen, but not computed with.
    Opaque,
}

impl Sort {
    pub const BOOL: Sort = Sort::Int(1);
    pub const I64: Sort = Sort::Int(64);

    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Sort::Int(width) => width.into(),
            Sort::Float(kind) => kind.width(),
            Sort::Opaque => 64,
        }
    }

    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    #[inline]
    pub fn signed(self, bits: u64) -> i64 {
        (bits as i64) << (64 - self.width()) >> (64 - self.width())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Sort::Float(_))
    }

    /// Whether it is a float that can be computed with.
    pub fn is_real(self) -> bool {
        matches!(self, Sort::Float(kind) if kind.decode(0).is_some())
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        let Sort::Float(kind) = self else { unreachable!("the sorts of a primitive are checked") };
        kind.decode(bits).expect("the sorts of a primitive are checked")
    }

    /// The nearest float, ties to even.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        let Sort::Float(kind) = self else { unreachable!("the sorts of a primitive are checked") };
        kind.encode(value).expect("the sorts of a primitive are checked")
    }
}

/// The kinds of a primitive's operands and result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// Integers of one type, to that type.
    Int,
    IntTest,
    /// Floats of one type, to that type.
    Float,
    FloatTest,
    /// A float and an `i64`, to that float.
    Scale,
    /// One operand, to a stated type: whether each is a float.
    Convert(bool, bool),
    /// One operand, to a stated type of its width.
    Bits,
    /// A condition, and two of any one type.
    Select,
}

macro_rules! primitives {
    ($($class:expr => $($name:ident)*;)*) => {
        /// An operation on scalars. `defs/prelude/meanings.td` documents each.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "only generated code names these")]
        pub enum Primitive { $($($name,)*)* }

        impl Primitive {
            pub(crate) const ALL: &[Primitive] = &[$($(Primitive::$name,)*)*];

            #[inline]
            pub(super) fn class(self) -> Class {
                match self { $($(Primitive::$name)|* => $class,)* }
            }
        }
    };
}

primitives! {
    Class::Int => IAdd ISub IMul UMulHigh SMulHigh UDiv SDiv URem SRem IPow IAnd IOr IXor INot IShl UShr SShr IOnes
        ILeadingZeros IReverse;
    Class::IntTest => IEq ULt SLt;
    Class::Select => Select;
    Class::Bits => BitsAs;
    Class::Convert(false, false) => UResize SResize;
    Class::Convert(false, true) => FFromSigned FFromUnsigned;
    Class::Convert(true, false) => FToSigned FToUnsigned FExponent;
    Class::Convert(true, true) => FConvert FConvertDown;
    Class::Scale => FScale;
    Class::FloatTest => FEq FLt FIsSubnormal;
    Class::Float => FAdd FSub FMul FDiv FRem FFma FSqrt FNeg FAbs FCopySign FFloor FCeil FTrunc FRound FRoundEven FNextUp
        FSin FCos FTan FAsin FAcos FAtan FAtan2 FSinh FCosh FTanh FAsinh FAcosh FAtanh FExp FExp2 FExpm1 FLog FLog2
        FLog10 FLog1p FPow FCbrt FRsqrt FErf FErfc FGamma FLogGamma;
}

impl Primitive {
    /// The number of operands, without the type that a conversion gives.
    pub(crate) fn arity(self) -> usize {
        use Primitive::*;
        match (self, self.class()) {
            (Select | FFma, _) => 3,
            (INot | IOnes | ILeadingZeros | IReverse | FIsSubnormal, _) => 1,
            (FAdd | FSub | FMul | FDiv | FRem | FCopySign | FAtan2 | FPow, _) => 2,
            (_, Class::Float | Class::Convert(..) | Class::Bits) => 1,
            _ => 2,
        }
    }

    /// Whether devices only approximate it.
    pub(crate) fn is_transcendental(self) -> bool {
        self >= Primitive::FSin
    }

    /// The sort of the result, for operands of the sort `from` and, for a conversion, this target.
    #[inline]
    pub(super) fn result(self, from: Sort, target: Sort) -> Unfolded<Sort> {
        let is = |sort: Sort, float: bool| if float { sort.is_real() } else { matches!(sort, Sort::Int(_)) };
        let (fits, to) = match self.class() {
            Class::Int => (is(from, false), from),
            Class::IntTest => (is(from, false), Sort::BOOL),
            Class::Float | Class::Scale => (is(from, true), from),
            Class::FloatTest => (is(from, true), Sort::BOOL),
            Class::Convert(source, result) => (is(from, source) && is(target, result), target),
            Class::Bits => (from.width() == target.width() && ![from, target].contains(&Sort::Opaque), target),
            Class::Select => (true, from),
        };
        if fits { Ok(to) } else { Err("its meaning does not cover these types") }
    }

    /// The bits of the result. `from` is the sort of the operands, apart from a condition and an exponent.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn evaluate(self, from: Sort, to: Sort, [a, b, c]: [u64; 3]) -> u64 {
        use Primitive::*;
        let (width, signed) = (from.width(), |bits| from.signed(bits));
        let shifts = b < width.into();
        let bits = match self {
            IAdd => a.wrapping_add(b),
            ISub => a.wrapping_sub(b),
            IMul => a.wrapping_mul(b),
            UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
            SMulHigh => ((i128::from(signed(a)) * i128::from(signed(b))) >> width) as u64,
            UDiv => a.checked_div(b).unwrap_or(u64::MAX),
            SDiv if b == 0 => (if signed(a) < 0 { 1 } else { -1i64 }) as u64,
            SDiv => signed(a).wrapping_div(signed(b)) as u64,
            URem => a.checked_rem(b).unwrap_or(a),
            SRem if b == 0 => a,
            SRem => signed(a).wrapping_rem(signed(b)) as u64,
            IPow => (0..width)
                .rev()
                .fold(1u64, |power, bit| power.wrapping_mul(power).wrapping_mul(if b >> bit & 1 == 1 { a } else { 1 })),
            IAnd => a & b,
            IOr => a | b,
            IXor => a ^ b,
            INot => !a,
            IShl | UShr if !shifts => 0,
            IShl => a << b,
            UShr => a >> b,
            SShr => (signed(a) >> b.min(63)) as u64,
            IOnes => a.count_ones().into(),
            ILeadingZeros => (a.leading_zeros() - (64 - width)).into(),
            IReverse => a.reverse_bits() >> (64 - width),
            IEq => (a == b).into(),
            ULt => (a < b).into(),
            SLt => (signed(a) < signed(b)).into(),
            Select if a != 0 => b,
            Select => c,
            BitsAs | UResize => a,
            SResize => signed(a) as u64,
            FFromUnsigned => to.encode(from_integer(a, to)),
            FFromSigned => to.encode(from_integer(signed(a).unsigned_abs(), to).copysign(signed(a) as f64)),
            // Some formats of fewer bits have no minus zero.
            FNeg if width >= 16 => a ^ 1 << (width - 1),
            FAbs if width >= 16 => a & from.mask() >> 1,
            FCopySign if width >= 16 => a & from.mask() >> 1 | b & 1 << (width - 1),
            _ => self.on_floats(from, to, [a, b, c]),
        };
        bits & to.mask()
    }

    /// Computing in `f64` and then rounding gives the correctly rounded sum, product, quotient and root in every
    /// narrower format.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_floats(self, from: Sort, to: Sort, [a, b, c]: [u64; 3]) -> u64 {
        use Primitive::*;
        let (x, y) = (from.decode(a), || from.decode(b));
        let value = match self {
            FEq => return (x == y()).into(),
            FLt => return (x < y()).into(),
            FIsSubnormal => {
                return matches!(from, Sort::Float(kind) if x != 0.0 && x.abs() < kind.least_normal()).into();
            }
            FToSigned => return x as i64 as u64,
            FToUnsigned => return x as u64,
            FExponent => return if x.is_finite() { libm::frexp(x).1 as u64 } else { 0 },
            FConvert => return to.encode(x),
            FConvertDown => return rounded_down(x, to),
            FNeg => return to.encode(-x),
            FCopySign => return to.encode(x.copysign(y())),
            FNextUp if x == 0.0 => return 1,
            FNextUp if x < f64::INFINITY => return if x < 0.0 { a - 1 } else { a + 1 },
            FNextUp => x,
            FAbs => x.abs(),
            FScale => libm::scalbn(x, (b as i64).clamp(-4000, 4000) as i32),
            FAdd => x + y(),
            FSub => x - y(),
            FMul => x * y(),
            FDiv => x / y(),
            FRem => x % y(),
            FFma if from == Sort::Float(FloatKind::F64) => x.mul_add(y(), from.decode(c)),
            FFma => sum_to_odd(x * y(), from.decode(c)),
            FSqrt => x.sqrt(),
            FFloor => x.floor(),
            FCeil => x.ceil(),
            FTrunc => x.trunc(),
            FRound => x.round(),
            FRoundEven => x.round_ties_even(),
            FSin => x.sin(),
            FCos => x.cos(),
            FTan => x.tan(),
            FAsin => x.asin(),
            FAcos => x.acos(),
            FAtan => x.atan(),
            FAtan2 => x.atan2(y()),
            FSinh => x.sinh(),
            FCosh => x.cosh(),
            FTanh => x.tanh(),
            // The standard library's formulas overflow before the functions do.
            FAsinh if x.abs() > 1e300 => libm::asinh(x),
            FAcosh if x > 1e300 => libm::acosh(x),
            FAsinh => x.asinh(),
            FAcosh => x.acosh(),
            FAtanh => x.atanh(),
            FExp => x.exp(),
            FExp2 => x.exp2(),
            FExpm1 => x.exp_m1(),
            FLog => x.ln(),
            FLog2 => x.log2(),
            FLog10 => x.log10(),
            FLog1p => x.ln_1p(),
            // The C library tells a signalling NaN from a quiet one here, which no dialect does.
            FPow if x == 1.0 || y() == 0.0 => 1.0,
            FPow => x.powf(y()),
            FCbrt => x.cbrt(),
            FRsqrt => x.sqrt().recip(),
            FErf => libm::erf(x),
            FErfc => libm::erfc(x),
            FGamma => libm::tgamma(x),
            FLogGamma => libm::lgamma(x),
            _ => unreachable!("{self:?} takes integers"),
        };
        to.encode(if value.is_nan() { f64::NAN } else { value })
    }
}

/// An `f64` that rounds to `to` as `value` does. Bits that `f64` would drop leave a trace in its lowest one.
fn from_integer(value: u64, to: Sort) -> f64 {
    let excess = (64 - value.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
    if to == Sort::Float(FloatKind::F64) || value.trailing_zeros() >= excess {
        return value as f64;
    }
    ((value >> excess | 1) << excess) as f64
}

/// The sum, with an odd significand if it is inexact, so that a second rounding is as good as a single one.
fn sum_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let part = sum - a;
    let error = (a - (sum - part)) + (b - part);
    match sum.is_finite() && sum.to_bits() & 1 == 0 {
        true if error > 0.0 => sum.next_up(),
        true if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

fn rounded_down(value: f64, to: Sort) -> u64 {
    let nearest = to.encode(value);
    match to.decode(nearest) > value {
        false => nearest,
        true if value < 0.0 => (nearest | 1 << (to.width() - 1)) + 1,
        true => nearest - 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const F32: Sort = Sort::Float(FloatKind::F32);

    #[test]
    fn results_are_rounded_once() {
        let just_above_a_tie = (1u64 << 60) + (1 << 36) + 1;
        let converted = Primitive::FFromUnsigned.evaluate(Sort::I64, F32, [just_above_a_tie, 0, 0]);
        assert_eq!(converted, u64::from((just_above_a_tie as f32).to_bits()));
        let [a, b, c] = [1.0 + 2f32.powi(-12), 1.0 + 2f32.powi(-12), 1e-30];
        let fused = Primitive::FFma.evaluate(F32, F32, [a, b, c].map(|x| x.to_bits().into()));
        assert_eq!(fused, u64::from(a.mul_add(b, c).to_bits()));
    }

    #[test]
    fn rounding_down_passes_zero_and_stops_before_infinity() {
        let down = |value: f64| F32.decode(rounded_down(value, F32)) as f32;
        assert_eq!([down(1e300), down(-1e300), down(-1e-300)], [f32::MAX, f32::NEG_INFINITY, -f32::from_bits(1)]);
        assert_eq!([down(0.1), down(-0.5), down(1e-300)], [0.1f32.next_down(), -0.5, 0.0]);
    }
}
