//! Keeps a finished binary to IEEE's results, wherever an op's `fastmath` flags do not give them up.

use super::values::{self, binary, compare, with_int};
use super::{SpirvConversion, wide};
use crate::dialect::arith::{self, CmpFPredicate as Predicate, FastMathFlags as Flags};
use crate::dialect::spirv::*;
use crate::dialect::{math, scf};
use crate::ir::{Attr, Body, Builder, Enum, Op, OpClass, Point, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// The attribute that holds the flags of an op, in any dialect.
pub(super) const FLAGS: &str = "fastmath";

/// Whether `op` has all of `wanted`.
pub(crate) fn has_flags(op: Op, wanted: Flags, body: &Body) -> bool {
    op.attr(FLAGS, body).and_then(Flags::from_attr).is_some_and(|flags| flags.contains(wanted))
}

pub(super) fn needs_edges(flags: Flags, rw: &Rewriter<'_>) -> bool {
    SpirvConversion::of(rw).is_ok_and(|target| target.options.standalone && target.is_shader())
        && !flags.contains(Flags::Afn | Flags::Nnan | Flags::Ninf | Flags::Nsz)
}

/// Forbids a driver to fuse or reorder `built`, which stands for `source`. One decoration forbids both.
pub(super) fn keep_apart(source: Op, built: Op, body: &mut Body) {
    let computes = || {
        let core = [
            FAddOp::def(),
            FSubOp::def(),
            FMulOp::def(),
            FDivOp::def(),
            FRemOp::def(),
            FConvertOp::def(),
            DotOp::def(),
        ];
        core.contains(&built.def(body)) || Opcode::of(built.def(body)).is_some_and(|opcode| opcode.set == Opcode::GLSL)
    };
    let is_float = built.results(body).next().is_some_and(|result| result.ty(body).element().is_float());
    if is_float && computes() && !has_flags(source, Flags::Contract | Flags::Reassoc, body) {
        body.set_attr(built, "no_contraction", Attr::unit());
    }
}

pub(super) fn small_power(x: Value, n: Value, rw: &mut Rewriter<'_>) -> Option<Value> {
    let ty = values::shaped(n, Type::I32, rw);
    let (n, zero) = (rw.emit::<ConvertFToUOp>(ty, &[n]), values::int(ty, 0, rw));
    let (mut power, mut square) = (values::float(x, "1", rw)?, x);
    for bit in 0..5 {
        square = if bit == 0 { x } else { binary::<FMulOp>(square, square, rw) };
        let is_set = compare::<INotEqualOp>(with_int::<BitwiseAndOp>(n, 1 << bit, rw), zero, rw);
        power = values::select(is_set, binary::<FMulOp>(power, square, rw), power, rw);
    }
    Some(power)
}

/// `c(0) + c(1) x + ...`, with enough terms for an `f64` if the series is that of a reduced argument.
fn series(x: Value, coefficient: &dyn Fn(i32) -> f64, b: &mut Builder<'_>) -> Option<Value> {
    let texts: Vec<_> = (0..15).map(|degree| coefficient(degree).to_string()).collect();
    values::polynomial(x, &texts.iter().map(String::as_str).collect::<Vec<_>>(), b)
}

pub(super) fn taylor(x: Value, first: i32, b: &mut Builder<'_>) -> Option<Value> {
    series(x, &|degree| (1..=degree + first).map(f64::from).product::<f64>().recip(), b)
}

/// `2 atanh(s) / s`, from the square of `s`.
pub(super) fn twice_atanh(square: Value, b: &mut Builder<'_>) -> Option<Value> {
    series(square, &|degree| 2.0 / f64::from(2 * degree + 1), b)
}

/// Whether the sign bit of each element is set, for floats of 16 or 64 bits, by integers of 32.
pub(super) fn has_sign(x: Value, b: &mut Builder<'_>) -> Option<Value> {
    let (ty, width) = (x.ty(b), values::bits(x, b));
    if let Some(length) = ty.vector_length() {
        let sign = |at| has_sign(CompositeExtractOp::build(ty.element(), x, &[at as i64], b).component(b), b);
        let signs: Vec<_> = (0..length).map(sign).collect::<Option<_>>()?;
        return Some(b.emit::<CompositeConstructOp>(ty.with_element(Type::I1), &signs));
    }
    let word = match width {
        16 => {
            let pair = b.emit::<CompositeConstructOp>(Type::vector(2, ty), &[x, x]);
            b.emit::<BitcastOp>(Type::I32, &[pair])
        }
        64 => {
            let words = b.emit::<BitcastOp>(Type::vector(2, Type::I32), &[x]);
            CompositeExtractOp::build(Type::I32, words, &[1], b).component(b)
        }
        _ => return None,
    };
    Some(compare::<SLessThanOp>(word, values::int(word, 0, b), b))
}

/// Whether the target cannot be left to round the `math.fma` of halves such as `x`.
pub(super) fn lacks_fma(x: Value, flags: Flags, rw: &Rewriter<'_>) -> bool {
    !values::is_native(x, rw) || x.ty(rw).element() == Type::BF16 || needs_edges(flags, rw)
}

/// `x * y + z` in `f32`, of halves. It is odd if it is inexact, so that to narrow it is to round once.
pub(super) fn fma_to_odd(x: Value, y: Value, z: Value, b: &mut Builder<'_>) -> Option<Value> {
    let (ty, int) = (x.ty(b), values::bits_of(x, b));
    let fma = |addend, b: &mut Builder<'_>| math::FmaOp::build(x, y, addend, b).result(b);
    let test = |predicate, x, y, b: &mut Builder<'_>| arith::CmpFOp::build(predicate, x, y, b).result(b);
    let select = |condition, x, y, b: &mut Builder<'_>| arith::SelectOp::build(condition, x, y, b).result(b);
    let (sum, zero) = (fma(z, b), arith::materialize(Attr::float(ty, 0.0)?, ty, b)?);
    // The product is exact, and so is the difference between the sum and its greater term.
    let sizes = [binary::<arith::MulFOp>(x, y, b), z].map(|term| math::AbsFOp::build(term, b).result(b));
    let past_product = binary::<arith::AddFOp>(fma(arith::NegFOp::build(sum, b).result(b), b), z, b);
    let past_addend = fma(binary::<arith::SubFOp>(z, sum, b), b);
    let error = select(test(Predicate::Ogt, sizes[0], sizes[1], b), past_product, past_addend, b);
    let is_above = binary::<arith::XOrIOp>(test(Predicate::Olt, error, zero, b), test(Predicate::Olt, sum, zero, b), b);
    let (bits, one) = (b.emit::<arith::BitcastOp>(int, &[sum]), arith::int(int, 1, b));
    let odd = binary::<arith::OrIOp>(select(is_above, binary::<arith::SubIOp>(bits, one, b), bits, b), one, b);
    let odd = b.emit::<arith::BitcastOp>(ty, &[odd]);
    Some(select(test(Predicate::One, error, zero, b), odd, sum, b))
}

/// An `scf.while` whose `step` gives the next values, and whether another step follows.
fn repeat<const N: usize>(
    start: [Value; N],
    b: &mut Builder<'_>,
    step: impl FnOnce([Value; N], &mut Builder<'_>) -> ([Value; N], Value),
) -> [Value; N] {
    let types = b.types_of(&start);
    let (cycle, after) = (scf::WhileOp::build(&types, &start, b), b.point);
    let [first, second] = [cycle.before(b), cycle.after(b)].map(|region| b.append_block(region, &types));
    b.point = Point::End(first);
    let (next, goes_on) = step(std::array::from_fn(|index| first.arguments(b)[index]), b);
    scf::ConditionOp::build(goes_on, &next, b);
    b.point = Point::End(second);
    scf::YieldOp::build(&Values::from_slice(second.arguments(b)), b);
    b.point = after;
    std::array::from_fn(|index| cycle.op().result(index, b))
}

/// Vulkan's `FRem` is `a - b * trunc(a / b)`, which a large quotient ruins. In long division every step is exact.
pub(super) fn remainder(op: arith::RemFOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (a, b, ty) = (op.lhs(rw), op.rhs(rw), op.result(rw).ty(rw));
    if !needs_edges(op.fastmath(rw), rw) {
        return Err(NoMatch::SILENT);
    }
    if !ty.is_scalar() {
        return wide::expand(op.op(), rw);
    }
    let mut number =
        |value: f64| Attr::float(ty, value).and_then(|it| arith::materialize(it, ty, rw)).ok_or(NoMatch::SILENT);
    let [zero, half, two, inf, nan] =
        [number(0.0)?, number(0.5)?, number(2.0)?, number(f64::INFINITY)?, number(f64::NAN)?];
    let test = |predicate, x, y, b: &mut Builder<'_>| arith::CmpFOp::build(predicate, x, y, b).result(b);
    let select = |condition, x, y, b: &mut Builder<'_>| arith::SelectOp::build(condition, x, y, b).result(b);
    let (dividend, divisor) = (math::AbsFOp::build(a, rw).result(rw), math::AbsFOp::build(b, rw).result(rw));
    let (is_finite, divides) = (test(Predicate::Olt, dividend, inf, rw), test(Predicate::Ogt, divisor, zero, rw));
    let is_valid = arith::AndIOp::build(is_finite, divides, rw).result(rw);
    let (dividend, divisor) = (select(is_valid, dividend, zero, rw), select(is_valid, divisor, two, rw));
    let [multiple] = repeat([divisor], rw, |[multiple], b| {
        let doubled = arith::MulFOp::build(multiple, two, b).result(b);
        let fits = test(Predicate::Ole, doubled, dividend, b);
        ([select(fits, doubled, multiple, b)], fits)
    });
    let [rest, _] = repeat([dividend, multiple], rw, |[rest, multiple], b| {
        let less = arith::SubFOp::build(rest, multiple, b).result(b);
        let rest = select(test(Predicate::Oge, rest, multiple, b), less, rest, b);
        ([rest, arith::MulFOp::build(multiple, half, b).result(b)], test(Predicate::Ogt, multiple, divisor, b))
    });
    let result = select(is_valid, math::CopySignOp::build(rest, a, rw).result(rw), nan, rw);
    rw.replace(op, &[result])
}
