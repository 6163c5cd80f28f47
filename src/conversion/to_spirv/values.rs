//! The helpers that build scalars and vectors: constants, casts, and the reading of emulated integers.

use super::SpirvConversion;
use crate::dialect::arith::{self, OverflowFlags, RoundingMode};
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Attr, Body, Builder, Enum, OpClass, Type, Value};
use crate::rewrite::{NoMatch, Outcome, Rewriter, Typed};

pub(super) fn constant(value: Attr, b: &mut Builder<'_>) -> Value {
    ConstantOp::build(value.ty().expect("a number has a type"), value, b).constant(b)
}

pub(super) fn int(like: impl Typed, value: i128, b: &mut Builder<'_>) -> Value {
    constant(Attr::int_wrapping(like.get(b), value), b)
}

pub(super) fn float(like: impl Typed, text: &str, b: &mut Builder<'_>) -> Option<Value> {
    Some(constant(Attr::float(like.get(b), text.parse().ok()?)?, b))
}

pub(super) fn source_width(ty: Type, of: Value, b: &mut Builder<'_>) -> Value {
    arith::int(ty, bits(of, b).into(), b)
}

pub(super) fn width(ty: Type, b: &mut Builder<'_>) -> Value {
    int(ty, bits(ty, b).into(), b)
}

/// The width of a scalar or of a vector's elements.
pub(super) fn bits(like: impl Typed, body: &Body) -> u32 {
    like.get(body).element().storage_width().unwrap_or(0)
}

pub(super) fn shaped(like: Value, element: Type, body: &Body) -> Type {
    like.ty(body).with_element(element)
}

pub(super) fn bits_of(like: Value, body: &Body) -> Type {
    shaped(like, Type::int(bits(like, body)), body)
}

pub(super) fn pair_of(like: Value, body: &Body) -> Type {
    StructType::new(&[like.ty(body); 2], &[]).ty()
}

/// `a op b`, with the type of `a`.
pub(super) fn binary<T: OpClass>(a: Value, b: Value, builder: &mut Builder<'_>) -> Value {
    builder.emit::<T>(a.ty(builder), &[a, b])
}

/// `a op number`, with the type of `a`.
pub(super) fn with_int<T: OpClass>(a: Value, number: i128, builder: &mut Builder<'_>) -> Value {
    binary::<T>(a, int(a, number, builder), builder)
}

pub(super) fn compare<T: OpClass>(a: Value, b: Value, builder: &mut Builder<'_>) -> Value {
    builder.emit::<T>(shaped(a, Type::I1, builder), &[a, b])
}

pub(super) fn target_has(capability: Capability, rw: &Rewriter<'_>) -> bool {
    SpirvConversion::of(rw).is_ok_and(|target| target.env.has(capability))
}

pub(super) fn target_lacks(capability: Capability, rw: &Rewriter<'_>) -> bool {
    !target_has(capability, rw)
}

pub(super) fn is_whole(rw: &Rewriter<'_>) -> bool {
    SpirvConversion::of(rw).is_ok_and(|target| target.whole)
}

/// Outside a conversion: whether no target is stated that leaves `SRem` undefined for negative operands, as Vulkan does.
pub(super) fn has_signed_remainder(rw: &Rewriter<'_>) -> bool {
    let stated = rw.scope().owner.and_then(|(function, outer)| outer.inherited_attr(function, TARGET_ENV));
    stated.and_then(TargetEnv::from_attr).is_none_or(|env| !env.has(Capability::Shader))
}

pub(super) fn is_standalone(rw: &Rewriter<'_>) -> bool {
    SpirvConversion::of(rw).is_ok_and(|target| target.options.standalone)
}

/// Whether a value of the source keeps its width.
pub(super) fn is_native(source: Value, rw: &Rewriter<'_>) -> bool {
    source.ty(rw).element() == Type::INDEX || rw.type_of(source).is_ok_and(|ty| bits(ty, rw) == bits(source, rw))
}

pub(super) fn is_word(source: Value, rw: &Rewriter<'_>) -> bool {
    is_native(source, rw) && rw.type_of(source).is_ok_and(|ty| bits(ty, rw) == 32)
}

pub(super) fn low_bits(value: Value, count: u32, b: &mut Builder<'_>) -> Value {
    if count >= bits(value, b) { value } else { with_int::<BitwiseAndOp>(value, (1 << count) - 1, b) }
}

pub(super) fn sign_extended(value: Value, count: u32, b: &mut Builder<'_>) -> Value {
    let Some(spare @ 1..) = bits(value, b).checked_sub(count) else { return value };
    let amount = int(value, spare.into(), b);
    binary::<ShiftRightArithmeticOp>(binary::<ShiftLeftLogicalOp>(value, amount, b), amount, b)
}

pub(super) fn resize(value: Value, ty: Type, is_signed: bool, b: &mut Builder<'_>) -> Value {
    match is_signed {
        _ if value.ty(b) == ty => value,
        true => b.emit::<SConvertOp>(ty, &[value]),
        false => b.emit::<UConvertOp>(ty, &[value]),
    }
}

pub(super) fn truncate(value: Value, result: Value, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let ty = rw.type_of(result)?;
    Ok(if value.ty(rw) == ty { low_bits(value, bits(result, rw), rw) } else { resize(value, ty, true, rw) })
}

pub(super) fn convert_float(
    value: Value,
    result: Value,
    mode: Option<RoundingMode>,
    rw: &mut Rewriter<'_>,
) -> Outcome<Value> {
    let ty = rw.type_of(result)?;
    ensure!(ty.element().is_float() && value.ty(rw).element().is_float(), "SPIR-V cannot compute with 8-bit floats");
    let (wanted, is_nearest) = (result.ty(rw).element(), mode.is_none_or(|mode| mode == RoundingMode::ToNearestEven));
    ensure!(is_nearest || ty.element() == wanted, "the target lacks '{wanted}', so the rounding mode would be lost");
    if value.ty(rw) == ty {
        return Ok(value);
    }
    let mode = mode.map(|mode| match mode {
        RoundingMode::ToNearestEven => Ok(FPRoundingMode::RTE),
        RoundingMode::Downward => Ok(FPRoundingMode::RTN),
        RoundingMode::Upward => Ok(FPRoundingMode::RTP),
        RoundingMode::TowardZero => Ok(FPRoundingMode::RTZ),
        _ => Err(format!("SPIR-V has no rounding mode '{mode}'")),
    });
    let (mode, op) = (mode.transpose()?, FConvertOp::build(ty, value, rw));
    rw.set_attr(op.op(), "fp_rounding_mode", mode.map(Enum::attr));
    Ok(op.result(rw))
}

/// The 16 bits of an emulated `f16` or `bf16`, in the low half of an `i32`.
pub(super) fn half_to_bits(value: Value, kind: Type, b: &mut Builder<'_>) -> Value {
    if kind == Type::F16 {
        let pair = b.emit::<CompositeConstructOp>(Type::vector(2, Type::F32), &[value, value]);
        return b.emit::<GLPackHalf2x16Op>(Type::I32, &[pair]);
    }
    // Rounds to the nearest, ties to even; a NaN keeps its top bits.
    let all = b.emit::<BitcastOp>(Type::I32, &[value]);
    let odd = with_int::<BitwiseAndOp>(with_int::<ShiftRightLogicalOp>(all, 16, b), 1, b);
    let (rounded, quiet) =
        (binary::<IAddOp>(with_int::<IAddOp>(all, 0x7FFF, b), odd, b), with_int::<BitwiseOrOp>(all, 0x40_0000, b));
    let is_nan = b.emit::<IsNanOp>(Type::I1, &[value]);
    with_int::<ShiftRightLogicalOp>(b.emit::<SelectOp>(Type::I32, &[is_nan, quiet, rounded]), 16, b)
}

/// The reverse of [`half_to_bits`].
pub(super) fn half_from_bits(value: Value, kind: Type, b: &mut Builder<'_>) -> Value {
    if kind == Type::F16 {
        let pair = b.emit::<GLUnpackHalf2x16Op>(Type::vector(2, Type::F32), &[value]);
        return CompositeExtractOp::build(Type::F32, pair, &[0], b).component(b);
    }
    let high = with_int::<ShiftLeftLogicalOp>(value, 16, b);
    b.emit::<BitcastOp>(Type::F32, &[high])
}

pub(super) fn bitcast(source: Value, result: Value, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let (value, ty) = (rw.converted(source)?, rw.type_of(result)?);
    let (from, to) = (source.ty(rw), result.ty(rw));
    if is_native(source, rw) && is_native(result, rw) {
        let size = |ty: Type| ty.element_count().unwrap_or(1) as u32 * bits(ty, rw);
        ensure!(
            size(value.ty(rw)) == size(ty),
            "the target's 'index' has 32 bits, so '{from}' and '{to}' differ in size"
        );
        return Ok(if value.ty(rw) == ty { value } else { rw.emit::<BitcastOp>(ty, &[value]) });
    }
    ensure!(
        from.width() == Some(16) && to.width() == Some(16),
        "the target lacks '{from}' or '{to}', whose bits are needed"
    );
    let half = match value.ty(rw) {
        Type::F32 => half_to_bits(value, from, rw),
        own if own.is_float() => rw.emit::<BitcastOp>(Type::I16, &[value]),
        _ => value,
    };
    Ok(match ty {
        Type::F32 => half_from_bits(resize(half, Type::I32, false, rw), to, rw),
        _ if ty.is_float() => {
            let half = resize(half, Type::I16, false, rw);
            rw.emit::<BitcastOp>(ty, &[half])
        }
        _ => resize(half, ty, false, rw),
    })
}

/// Before SPIR-V 1.4, a select of vectors needs a vector of conditions.
pub(super) fn select(mut condition: Value, a: Value, b: Value, rw: &mut Rewriter<'_>) -> Value {
    if let Some(length) = a.ty(rw).vector_length().filter(|_| condition.ty(rw) == Type::I1 && is_whole(rw)) {
        condition = rw.emit::<CompositeConstructOp>(Type::vector(length, Type::I1), &vec![condition; length]);
    }
    let ty = a.ty(rw);
    rw.emit::<SelectOp>(ty, &[condition, a, b])
}

/// A finished binary promises nothing: where `arith` gives poison, the decoration makes the behaviour undefined.
pub(super) fn can_promise_no_wrap(flags: OverflowFlags, operand: Value, rw: &Rewriter<'_>) -> bool {
    let allows = |target: &SpirvConversion| {
        !target.options.standalone && target.env.has_extension("SPV_KHR_no_integer_wrap_decoration")
    };
    flags != OverflowFlags::None && is_native(operand, rw) && SpirvConversion::of(rw).is_ok_and(allows)
}

pub(super) fn promise_no_wrap(result: Value, flags: OverflowFlags, b: &mut Builder<'_>) -> Option<Value> {
    let op = result.defining_op(b)?;
    b.set_attr(op, "no_signed_wrap", flags.contains(OverflowFlags::Nsw).then(Attr::unit));
    b.set_attr(op, "no_unsigned_wrap", flags.contains(OverflowFlags::Nuw).then(Attr::unit));
    Some(result)
}

/// The sign bit of each element, or every other bit.
pub(super) fn sign_mask(ty: Type, inverted: bool, b: &mut Builder<'_>) -> Value {
    let mask = int(ty.element(), (1 << (bits(ty, b).max(1) - 1)) - i128::from(inverted), b);
    ty.vector_length().map_or(mask, |length| b.emit::<CompositeConstructOp>(ty, &vec![mask; length]))
}

pub(super) fn least_normal(source: Value, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let text = match source.ty(rw).element() {
        Type::F16 => "6.103515625e-5",
        Type::F64 => "2.2250738585072014e-308",
        _ => "1.1754943508222875e-38",
    };
    float(rw.type_of(source)?, text, rw).ok_or(NoMatch::SILENT)
}

pub(super) fn polynomial(x: Value, coefficients: &[&str], b: &mut Builder<'_>) -> Option<Value> {
    let (highest, rest) = coefficients.split_last()?;
    rest.iter().rev().try_fold(float(x, highest, b)?, |sum, text| {
        Some(binary::<FAddOp>(binary::<FMulOp>(sum, x, b), float(x, text, b)?, b))
    })
}

/// In a kernel, gives the powers that GLSL leaves undefined their values: of zero, of one, and to zero.
pub(super) fn settle_power(power: Value, x: Value, y: Value, rw: &mut Rewriter<'_>) -> Option<Value> {
    if !is_whole(rw) {
        return Some(power);
    }
    let (zero, one) = (float(x, "0", rw)?, float(x, "1", rw)?);
    let is_pole =
        binary::<LogicalAndOp>(compare::<FOrdEqualOp>(x, zero, rw), compare::<FOrdLessThanOp>(y, zero, rw), rw);
    let is_one = binary::<LogicalOrOp>(compare::<FOrdEqualOp>(y, zero, rw), compare::<FOrdEqualOp>(x, one, rw), rw);
    Some(select(is_one, one, select(is_pole, float(x, "inf", rw)?, power, rw), rw))
}

/// By squaring, for every bit of the exponent. A negative one leaves something only of 1 and -1.
pub(super) fn integer_power(x: Value, n: Value, rw: &mut Rewriter<'_>) -> Value {
    let (zero, one) = (int(x, 0, rw), int(x, 1, rw));
    let (mut power, mut square) = (one, x);
    for bit in 0..bits(x, rw) - 1 {
        let is_set = compare::<INotEqualOp>(with_int::<BitwiseAndOp>(n, 1 << bit, rw), zero, rw);
        power = select(is_set, binary::<IMulOp>(power, square, rw), power, rw);
        square = binary::<IMulOp>(square, square, rw);
    }
    let is_unit =
        binary::<LogicalOrOp>(compare::<IEqualOp>(x, one, rw), compare::<IEqualOp>(x, int(x, -1, rw), rw), rw);
    select(binary::<LogicalOrOp>(compare::<SGreaterThanEqualOp>(n, zero, rw), is_unit, rw), power, zero, rw)
}

/// Of any width, though Vulkan counts only in 32 bits.
pub(super) fn count_ones(value: Value, b: &mut Builder<'_>) -> Value {
    let word = shaped(value, Type::I32, b);
    let count = |part: Value, b: &mut Builder<'_>| {
        let part = resize(part, word, false, b);
        b.emit::<BitCountOp>(word, &[part])
    };
    let mut total = count(value, b);
    if bits(value, b) > 32 {
        total = binary::<IAddOp>(total, count(with_int::<ShiftRightLogicalOp>(value, 32, b), b), b);
    }
    resize(total, value.ty(b), false, b)
}

pub(super) fn count_leading_zeros(source: Value, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let mut smeared = super::unsigned([source], rw)?;
    let count = bits(source, rw).min(bits(smeared, rw));
    for shift in (0..count.ilog2()).map(|step| 1 << step) {
        smeared = binary::<BitwiseOrOp>(smeared, with_int::<ShiftRightLogicalOp>(smeared, shift, rw), rw);
    }
    Ok(binary::<ISubOp>(int(smeared, count.into(), rw), count_ones(smeared, rw), rw))
}

pub(super) fn count_trailing_zeros(source: Value, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let value = rw.converted(source)?;
    let below = binary::<BitwiseAndOp>(with_int::<BitwiseXorOp>(value, -1, rw), with_int::<ISubOp>(value, 1, rw), rw);
    Ok(count_ones(low_bits(below, bits(source, rw), rw), rw))
}
