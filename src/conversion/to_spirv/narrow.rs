//! Narrows floats in a finished binary. Vulkan lets a conversion round either way, and takes a rounding mode only at a
//! store, so the value is rounded first and then converted exactly.

use super::values::{self, binary, compare, float, int, select, with_int};
use super::{SpirvConversion, float::has_flags};
use crate::dialect::arith::{FastMathFlags, RoundingMode as Mode, TruncFOp};
use crate::dialect::math;
use crate::dialect::spirv::*;
use crate::ir::{Builder, OpClass, Type, Value};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// An op of one operand whose result has its shape and this element.
fn cast<T: OpClass>(value: Value, element: Type, b: &mut Builder<'_>) -> Value {
    let ty = values::shaped(value, element, b);
    b.emit::<T>(ty, &[value])
}

fn magnitude(value: Value, b: &mut Builder<'_>) -> Value {
    math::AbsFOp::build(value, b).result(b)
}

/// For a directed mode, whether it rounds `x` away from zero.
fn rounds_outward(x: Value, mode: Mode, rw: &mut Rewriter<'_>) -> Option<Value> {
    let zero = float(x, "0", rw)?;
    Some(match mode {
        Mode::Upward => compare::<FOrdGreaterThanOp>(x, zero, rw),
        Mode::Downward => compare::<FOrdLessThanOp>(x, zero, rw),
        _ => int(values::shaped(x, Type::I1, rw), 0, rw),
    })
}

/// From `f64` to `f32`. With no mode, an inexact result is odd, so that rounding it further is like rounding `x`.
fn to_single(x: Value, mode: Option<Mode>, rw: &mut Rewriter<'_>) -> Option<Value> {
    let near = cast::<FConvertOp>(x, Type::F32, rw);
    if mode == Some(Mode::ToNearestEven) {
        return Some(near);
    }
    let (bits, back) = (cast::<BitcastOp>(near, Type::I32, rw), cast::<FConvertOp>(near, Type::F64, rw));
    let (is_inexact, is_beyond) = (
        compare::<FOrdNotEqualOp>(back, x, rw),
        compare::<FOrdGreaterThanOp>(magnitude(back, rw), magnitude(x, rw), rw),
    );
    let inner = select(is_beyond, with_int::<ISubOp>(bits, 1, rw), bits, rw);
    let outer = with_int::<IAddOp>(inner, 1, rw);
    let rounded = match mode {
        None => with_int::<BitwiseOrOp>(inner, 1, rw),
        Some(Mode::ToNearestAway) => {
            let [low, high] =
                [inner, outer].map(|bits| cast::<FConvertOp>(cast::<BitcastOp>(bits, Type::F32, rw), Type::F64, rw));
            let is_tie = compare::<FOrdEqualOp>(binary::<FSubOp>(x, low, rw), binary::<FSubOp>(high, x, rw), rw);
            select(is_tie, outer, bits, rw)
        }
        Some(mode) => select(rounds_outward(x, mode, rw)?, outer, inner, rw),
    };
    Some(cast::<BitcastOp>(select(is_inexact, rounded, bits, rw), Type::F32, rw))
}

/// An `f32` whose low 16 bits are zero.
fn round_to_brain(x: Value, mode: Mode, rw: &mut Rewriter<'_>) -> Option<Value> {
    let bits = cast::<BitcastOp>(x, Type::I32, rw);
    let bias = match mode {
        Mode::ToNearestEven => with_int::<IAddOp>(
            with_int::<BitwiseAndOp>(with_int::<ShiftRightLogicalOp>(bits, 16, rw), 1, rw),
            0x7FFF,
            rw,
        ),
        Mode::ToNearestAway => int(bits, 0x8000, rw),
        _ => select(rounds_outward(x, mode, rw)?, int(bits, 0xFFFF, rw), int(bits, 0, rw), rw),
    };
    let (is_nan, quiet) = (cast::<IsNanOp>(x, Type::I1, rw), with_int::<BitwiseOrOp>(bits, 0x40_0000, rw));
    let rounded = select(is_nan, quiet, binary::<IAddOp>(bits, bias, rw), rw);
    Some(cast::<BitcastOp>(with_int::<BitwiseAndOp>(rounded, !0xFFFF, rw), Type::F32, rw))
}

/// An `f32` that an `f16` can hold: `x` is scaled so that its last place is 1, and rounded to a whole number.
fn round_to_half(x: Value, mode: Mode, rw: &mut Rewriter<'_>) -> Option<Value> {
    let exponent = |power: i128| (127 + power) << 23;
    let own = with_int::<BitwiseAndOp>(cast::<BitcastOp>(x, Type::I32, rw), exponent(128), rw);
    let (least, most) = (int(own, exponent(-14), rw), int(own, exponent(16), rw));
    let own = select(compare::<ULessThanOp>(own, least, rw), least, own, rw);
    let own = select(compare::<UGreaterThanOp>(own, most, rw), most, own, rw);
    let place = with_int::<ISubOp>(own, 10 << 23, rw);
    let inverse = binary::<ISubOp>(int(own, 2 * exponent(0), rw), place, rw);
    let scaled = binary::<FMulOp>(x, cast::<BitcastOp>(inverse, Type::F32, rw), rw);
    let whole = match mode {
        Mode::ToNearestEven => math::RoundEvenOp::build(scaled, rw).result(rw),
        Mode::Upward => math::CeilOp::build(scaled, rw).result(rw),
        Mode::Downward => math::FloorOp::build(scaled, rw).result(rw),
        Mode::TowardZero => math::TruncOp::build(scaled, rw).result(rw),
        _ => math::RoundOp::build(scaled, rw).result(rw),
    };
    let rounded = binary::<FMulOp>(magnitude(whole, rw), cast::<BitcastOp>(place, Type::F32, rw), rw);
    let (greatest, mut overflow) = (float(x, "65504", rw)?, float(x, "inf", rw)?);
    if !matches!(mode, Mode::ToNearestEven | Mode::ToNearestAway) {
        let is_endless = binary::<LogicalOrOp>(rounds_outward(x, mode, rw)?, cast::<IsInfOp>(x, Type::I1, rw), rw);
        overflow = select(is_endless, overflow, greatest, rw);
    }
    let rounded = select(compare::<FOrdGreaterThanOp>(rounded, greatest, rw), overflow, rounded, rw);
    Some(math::CopySignOp::build(rounded, x, rw).result(rw))
}

pub(super) fn lower(op: TruncFOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (target, result, stated) = (SpirvConversion::of(rw)?, op.out(rw), op.roundingmode(rw));
    let (to, mode) = (result.ty(rw).element(), stated.unwrap_or(Mode::ToNearestEven));
    // OpenCL has every mode but one, and rounds to the nearest without one.
    let converts_well = match target.is_shader() {
        true => stated.is_none() && has_flags(op.op(), FastMathFlags::Fast, rw),
        false => mode != Mode::ToNearestAway,
    };
    if !target.options.standalone || converts_well && values::is_native(result, rw) {
        return Err(NoMatch::SILENT);
    }
    let (x, ty) = (op.adaptor(rw)?.r#in, rw.type_of(result)?);
    let single = match x.ty(rw).element() {
        Type::F32 => Some(x),
        Type::F64 => to_single(x, Some(mode).filter(|_| to == Type::F32), rw),
        _ => None,
    };
    let rounded = single.and_then(|single| match to {
        Type::F32 => Some(single),
        Type::F16 => round_to_half(single, mode, rw),
        Type::BF16 => round_to_brain(single, mode, rw),
        _ => None,
    });
    let rounded = rounded.ok_or(NoMatch::SILENT)?;
    let narrowed = if rounded.ty(rw) == ty { rounded } else { rw.emit::<FConvertOp>(ty, &[rounded]) };
    rw.replace(op, &[narrowed])
}
