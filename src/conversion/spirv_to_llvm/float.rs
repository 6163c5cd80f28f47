//! Float functions that LLVM lacks, or would turn into a call for each element.

use crate::dialect::llvm::*;
use crate::dialect::spirv::FPRoundingMode;
use crate::ensure;
use crate::ir::{Builder, Enum, Op, Type, Value};
use crate::rewrite::Outcome;

/// The fields of a float format.
struct Format {
    word: Type,
    fraction_bits: i64,
    bias: i64,
}

impl Format {
    fn of(value: Value, b: &Builder<'_>) -> Format {
        match value.ty(b).element() {
            Type::F16 => Format { word: Type::I16, fraction_bits: 10, bias: 15 },
            Type::F32 => Format { word: Type::I32, fraction_bits: 23, bias: 127 },
            _ => Format { word: Type::I64, fraction_bits: 52, bias: 1023 },
        }
    }

    /// The bits of `x` once it is scaled to be normal, and whether it had to be.
    fn normalized(&self, x: Value, b: &mut Builder<'_>) -> (Value, Value) {
        let size = b.apply::<FAbsOp>(&[x]);
        let is_tiny = b.fcmp_with(FCmpPredicate::Olt, size, 2f64.powi(1 - self.bias as i32));
        let scaled = b.with_float::<FMulOp>(x, 2f64.powi(self.fraction_bits as i32));
        let normal = b.select(is_tiny, scaled, x);
        (b.convert::<BitcastOp>(normal, self.word), is_tiny)
    }
}

/// Whether `x` is neither zero, infinite nor a NaN.
fn is_ordinary(x: Value, b: &mut Builder<'_>) -> Value {
    let twice = b.apply::<FAddOp>(&[x, x]);
    b.fcmp(FCmpPredicate::One, x, twice)
}

/// `x` scaled by a power of two to a magnitude from 0.5 up to 1.
pub(super) fn significand(x: Value, b: &mut Builder<'_>) -> Value {
    let format = Format::of(x, b);
    let (bits, _) = format.normalized(x, b);
    let bare = b.with::<AndOp>(bits, !((2 * format.bias + 1) << format.fraction_bits));
    let bits = b.with::<OrOp>(bare, (format.bias - 1) << format.fraction_bits);
    let (scaled, is_ordinary) = (b.bitcast(bits, x.ty(b)), is_ordinary(x, b));
    b.select(is_ordinary, scaled, x)
}

/// That power, as an i32.
pub(super) fn exponent(x: Value, b: &mut Builder<'_>) -> Value {
    let format = Format::of(x, b);
    let (bits, is_tiny) = format.normalized(x, b);
    let field = b.with::<LShrOp>(bits, format.fraction_bits);
    let field = b.with::<AndOp>(field, 2 * format.bias + 1);
    let field = b.resize::<ZExtOp>(field, Type::I32);
    let [of_tiny, of_normal] = [format.fraction_bits, 0].map(|scale| b.with::<SubOp>(field, format.bias - 1 + scale));
    let (power, is_ordinary, zero) = (b.select(is_tiny, of_tiny, of_normal), is_ordinary(x, b), b.null(field.ty(b)));
    b.select(is_ordinary, power, zero)
}

/// Three normal powers of two reach from the largest float to below the smallest. The one nearest to 1 comes first,
/// so that only the last product is rounded.
pub(super) fn ldexp(x: Value, power: Value, b: &mut Builder<'_>) -> Value {
    let format = Format::of(x, b);
    let wide = if power.ty(b).element() == Type::I64 { Type::I64 } else { Type::I32 };
    let mut rest = b.resize::<SExtOp>(power, wide);
    let factors = [(); 3].map(|()| {
        let step = b.with::<SMinOp>(rest, format.bias);
        let step = b.with::<SMaxOp>(step, 1 - format.bias);
        rest = b.apply::<SubOp>(&[rest, step]);
        let field = b.with::<AddOp>(step, format.bias);
        let field = b.resize::<ZExtOp>(field, format.word);
        let bits = b.with::<ShlOp>(field, format.fraction_bits);
        b.bitcast(bits, x.ty(b))
    });
    factors.into_iter().rev().fold(x, |product, factor| b.apply::<FMulOp>(&[product, factor]))
}

/// A float in the format of `like`.
pub(super) fn resized(x: Value, like: Value, b: &mut Builder<'_>) -> Value {
    let ty = like.ty(b).element();
    match x.ty(b).element().width().cmp(&ty.width()) {
        std::cmp::Ordering::Less => b.convert::<FPExtOp>(x, ty),
        std::cmp::Ordering::Equal => x,
        std::cmp::Ordering::Greater => b.convert::<FPTruncOp>(x, ty),
    }
}

/// `x` as a narrower `ty`, if `op` has a rounding mode other than to nearest: the nearest value, or its neighbour if
/// that lies on the wrong side.
pub(super) fn narrow_directed(op: Op, x: Value, ty: Type, b: &mut Builder<'_>) -> Option<Value> {
    let mode =
        FPRoundingMode::from_attr(op.attr("fp_rounding_mode", b)?).filter(|&mode| mode != FPRoundingMode::RTE)?;
    let word = Type::int(ty.element().width().filter(|&width| Some(width) <= x.ty(b).element().width())?);
    // f16 and bf16 have one width, and f32 holds both.
    let x = if x.ty(b).element().width() == Some(16) { b.convert::<FPExtOp>(x, Type::F32) } else { x };
    let nearest = b.convert::<FPTruncOp>(x, ty.element());
    let back = b.convert::<FPExtOp>(nearest, x.ty(b).element());
    let sizes = [back, x].map(|value| b.apply::<FAbsOp>(&[value]));
    let is_too_large = b.fcmp(FCmpPredicate::Ogt, sizes[0], sizes[1]);
    let is_wrong = match mode {
        FPRoundingMode::RTP => b.fcmp(FCmpPredicate::Olt, back, x),
        FPRoundingMode::RTN => b.fcmp(FCmpPredicate::Ogt, back, x),
        _ => is_too_large,
    };
    let bits = b.convert::<BitcastOp>(nearest, word);
    let [smaller, larger] = [-1, 1].map(|step| b.with::<AddOp>(bits, step));
    let neighbour = b.select(is_too_large, smaller, larger);
    let bits = b.select(is_wrong, neighbour, bits);
    Some(b.bitcast(bits, ty))
}

/// The logarithm of the rounded sum, corrected by how much of `x` that sum holds.
pub(super) fn log1p(x: Value, b: &mut Builder<'_>) -> Value {
    let sum = b.with_float::<FAddOp>(x, 1.0);
    let (log, held) = (b.apply::<LogOp>(&[sum]), b.with_float::<FSubOp>(sum, 1.0));
    let ratio = b.apply::<FDivOp>(&[x, held]);
    let (corrected, is_ordinary) = (b.apply::<FMulOp>(&[log, ratio]), is_ordinary(held, b));
    // What is left is a sum of 1, where `x` is its own answer, and the infinities and NaNs.
    let one = b.apply::<FDivOp>(&[sum, sum]);
    let is_tiny = b.fcmp(FCmpPredicate::Oeq, sum, one);
    let rest = b.select(is_tiny, x, log);
    b.select(is_ordinary, corrected, rest)
}

/// The Taylor series near zero, and elsewhere formula 7.1.26 of Abramowitz and Stegun. Both suffice for an f32.
pub(super) fn erf(x: Value, b: &mut Builder<'_>) -> Outcome<Value> {
    ensure!(x.ty(b).element() != Type::F64, "there is no error function for f64");
    let (size, square) = (b.apply::<FAbsOp>(&[x]), b.apply::<FMulOp>(&[x, x]));
    let terms =
        [1.0, -3.0, 10.0, -42.0, 216.0, -1320.0, 9360.0].map(|divisor| std::f64::consts::FRAC_2_SQRT_PI / divisor);
    let series = b.polynomial(square, &terms);
    let near = b.apply::<FMulOp>(&[series, x]);

    let reciprocal = [b.float(x.ty(b), 1.0), b.polynomial(size, &[1.0, 0.327_591_1])];
    let t = b.apply::<FDivOp>(&reciprocal);
    let weight = b.polynomial(t, &[0.0, 0.254_829_592, -0.284_496_736, 1.421_413_741, -1.453_152_027, 1.061_405_429]);
    let exponent = b.apply::<FNegOp>(&[square]);
    let bell = b.apply::<ExpOp>(&[exponent]);
    let tail = b.apply::<FMulOp>(&[weight, bell]);
    let far = b.apply::<FSubOp>(&[reciprocal[0], tail]);
    let (far, is_near) = (b.apply::<CopySignOp>(&[far, x]), b.fcmp_with(FCmpPredicate::Olt, size, 0.625));
    Ok(b.select(is_near, near, far))
}
