//! The range of each kind of integer op, from those of its operands. `RangeIs` names these.

use super::{IntRange, RangeQuery};
use crate::ir::{Attr, Body};

type Bounds = (i128, i128);

/// For an op that is monotonic in each operand, whose extremes are therefore at the corners.
fn corners(width: u32, a: Bounds, b: Bounds, f: impl Fn(i128, i128) -> Option<i128>) -> IntRange {
    let all = || Some([f(a.0, b.0)?, f(a.0, b.1)?, f(a.1, b.0)?, f(a.1, b.1)?]);
    let bounded = all().and_then(|all| Some(IntRange::wrapping(width, *all.iter().min()?, *all.iter().max()?)));
    bounded.unwrap_or(IntRange::full(width))
}

fn unsigned(a: IntRange, b: IntRange, f: impl Fn(i128, i128) -> Option<i128>) -> IntRange {
    corners(a.width(), a.unsigned(), b.unsigned(), f)
}

fn signed(a: IntRange, b: IntRange, f: impl Fn(i128, i128) -> Option<i128>) -> IntRange {
    corners(a.width(), a.signed(), b.signed(), f)
}

fn either(a: IntRange, b: IntRange, f: fn(i128, i128) -> Option<i128>) -> IntRange {
    unsigned(a, b, f).intersection(signed(a, b, f))
}

/// Division by zero is undefined, so a divisor is taken to be at least one.
fn nonzero(divisor: IntRange) -> Bounds {
    (divisor.unsigned().0.max(1), divisor.unsigned().1.max(1))
}

fn signed_quotient(a: IntRange, b: IntRange, f: fn(i128, i128) -> i128) -> Option<IntRange> {
    (b.signed().0 > 0 || b.signed().1 < 0).then(|| signed(a, b, |a, b| Some(f(a, b))))
}

fn floor_quotient(a: i128, b: i128) -> i128 {
    if b < 0 { (-a).div_euclid(-b) } else { a.div_euclid(b) }
}

fn shifted(bounds: Bounds, amount: IntRange, f: impl Fn(i128, u32) -> Option<i128>) -> IntRange {
    let width = amount.width();
    corners(width, bounds, amount.unsigned(), |a, b| f(a, u32::try_from(b).ok().filter(|&b| b < width)?))
}

/// The bits that are one in every value, and those that are one in any.
fn known_bits(range: IntRange) -> Bounds {
    let (least, most) = range.unsigned();
    let varying = (1i128 << (128 - (least ^ most).leading_zeros())) - 1;
    (least & !varying, most | varying)
}

fn remainder(a: IntRange, dividend: Bounds, divisor: Bounds) -> IntRange {
    let same_lap = divisor.0 == divisor.1 && dividend.0 / divisor.0 == dividend.1 / divisor.0;
    let (least, most) = match same_lap {
        true => (dividend.0 % divisor.0, dividend.1 % divisor.0),
        false => (dividend.0.clamp(1 - divisor.1, 0), dividend.1.clamp(0, divisor.1 - 1)),
    };
    IntRange::wrapping(a.width(), least, most)
}

macro_rules! binary {
    ($($name:ident |$a:ident, $b:ident| $range:expr;)*) => {$(
        #[doc = concat!("The range of `", stringify!($name), "`.")]
        pub fn $name(_: &Body, query: &RangeQuery<'_>) -> Option<IntRange> {
            let &[$a, $b] = query.operands else { return None };
            $range.into()
        }
    )*};
}

binary! {
    add |a, b| either(a, b, i128::checked_add);
    sub |a, b| either(a, b, i128::checked_sub);
    mul |a, b| either(a, b, i128::checked_mul);
    div_unsigned |a, b| corners(a.width(), a.unsigned(), nonzero(b), i128::checked_div);
    ceil_div_unsigned |a, b| corners(a.width(), a.unsigned(), nonzero(b), |a, b| Some((a + b - 1) / b));
    div_signed |a, b| signed_quotient(a, b, |a, b| a / b);
    floor_div_signed |a, b| signed_quotient(a, b, floor_quotient);
    ceil_div_signed |a, b| signed_quotient(a, b, |a, b| -floor_quotient(-a, b));
    rem_unsigned |a, b| remainder(a, a.unsigned(), nonzero(b));
    rem_signed |a, b| (b.signed().0 > 0).then(|| remainder(a, a.signed(), b.signed()));
    max_signed |a, b| signed(a, b, |a, b| Some(a.max(b)));
    min_signed |a, b| signed(a, b, |a, b| Some(a.min(b)));
    max_unsigned |a, b| unsigned(a, b, |a, b| Some(a.max(b)));
    min_unsigned |a, b| unsigned(a, b, |a, b| Some(a.min(b)));
    shl |a, b| {
        let left = |a: i128, by: u32| a.checked_mul(1 << by);
        shifted(a.unsigned(), b, left).intersection(shifted(a.signed(), b, left))
    };
    shr_unsigned |a, b| shifted(a.unsigned(), b, i128::checked_shr);
    shr_signed |a, b| shifted(a.signed(), b, i128::checked_shr);
    and |a, b| corners(a.width(), known_bits(a), known_bits(b), |a, b| Some(a & b));
    or |a, b| corners(a.width(), known_bits(a), known_bits(b), |a, b| Some(a | b));
    xor |a, b| {
        let ((a_all, a_any), (b_all, b_any)) = (known_bits(a), known_bits(b));
        let varying = (a_all ^ a_any) | (b_all ^ b_any);
        IntRange::wrapping(a.width(), (a_all ^ b_all) & !varying, (a_all ^ b_all) | varying)
    };
}

fn cast(query: &RangeQuery<'_>, read: fn(IntRange) -> Bounds) -> Option<IntRange> {
    let (input, fit) = (*query.operands.first()?, |(least, most): Bounds| IntRange::wrapping(query.width, least, most));
    Some(if query.width <= input.width() {
        fit(input.unsigned()).intersection(fit(input.signed()))
    } else {
        fit(read(input))
    })
}

/// The range after truncation, or extension with zeros.
pub fn cast_unsigned(_: &Body, query: &RangeQuery<'_>) -> Option<IntRange> {
    cast(query, IntRange::unsigned)
}

/// The range after truncation, or extension with the sign.
pub fn cast_signed(_: &Body, query: &RangeQuery<'_>) -> Option<IntRange> {
    cast(query, IntRange::signed)
}

/// The range of the second or the third operand, as the first decides.
pub fn select(_: &Body, query: &RangeQuery<'_>) -> Option<IntRange> {
    let &[condition, a, b] = query.operands else { return None };
    Some(condition.constant().map_or(a.union(b), |known| if known == 0 { b } else { a }))
}

/// The range of a constant's elements.
pub fn constant(value: Attr, _: &Body, query: &RangeQuery<'_>) -> Option<IntRange> {
    let count = if value.splat_bits().is_some() { 1 } else { value.ty()?.element_count()? };
    let each = (0..count)
        .filter_map(|index| value.bits_at(index))
        .map(|bits| IntRange::wrapping(query.width, bits.into(), bits.into()));
    each.reduce(IntRange::union)
}
