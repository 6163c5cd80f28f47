//! What each op computes on constants. Where the result is undefined, there is none, and the op stays.

use super::{CmpFPredicate, CmpIPredicate};
use crate::ir::{Attr, Enum, Type};
use crate::rewrite::Rewriter;
use crate::rewrite::constant::{Lane, Number, lanewise};
use std::cmp::Ordering;

macro_rules! folds {
    ($result:ty: $($name:ident |$($lane:ident),*| $value:expr;)*) => {$(
        pub(crate) fn $name($($lane: Lane),*) -> Option<$result> {
            $value.into()
        }
    )*};
}

/// The operands of a signed division that is defined.
fn signed_division(a: Lane, b: Lane) -> Option<(i128, i128)> {
    (b.bits != 0 && !(a.is_minimum() && b.signed() == -1)).then(|| (a.signed(), b.signed()))
}

fn floor_quotient((a, b): (i128, i128)) -> i128 {
    (a * b.signum()).div_euclid(b.abs())
}

fn amount(lane: Lane) -> Option<u32> {
    u32::try_from(lane.bits).ok().filter(|&amount| amount < lane.width())
}

folds! { i128:
    add |a, b| a.signed() + b.signed();
    sub |a, b| a.signed() - b.signed();
    mul |a, b| a.signed() * b.signed();
    div_unsigned |a, b| a.unsigned().checked_div(b.unsigned());
    rem_unsigned |a, b| a.unsigned().checked_rem(b.unsigned());
    ceil_div_unsigned |a, b| (a.unsigned() + b.unsigned() - 1).checked_div(b.unsigned());
    div_signed |a, b| signed_division(a, b).map(|(a, b)| a / b);
    rem_signed |a, b| a.signed().checked_rem(b.signed());
    floor_div_signed |a, b| signed_division(a, b).map(floor_quotient);
    ceil_div_signed |a, b| signed_division(a, b).map(|(a, b)| -floor_quotient((-a, b)));
    and |a, b| a.unsigned() & b.unsigned();
    or |a, b| a.unsigned() | b.unsigned();
    xor |a, b| a.unsigned() ^ b.unsigned();
    shl |a, b| amount(b).map(|by| a.unsigned() << by);
    shr_unsigned |a, b| amount(b).map(|by| a.unsigned() >> by);
    shr_signed |a, b| amount(b).map(|by| a.signed() >> by);
    max_signed |a, b| a.signed().max(b.signed());
    min_signed |a, b| a.signed().min(b.signed());
    max_unsigned |a, b| a.unsigned().max(b.unsigned());
    min_unsigned |a, b| a.unsigned().min(b.unsigned());
    unsigned |a| a.unsigned();
    signed |a| a.signed();
    negate |a| a.float().map(|_| a.unsigned() ^ 1 << (a.width() - 1));
}

/// An integer that `f64` holds exactly, so that the result is rounded only once.
fn exactly(value: i128) -> Option<f64> {
    Some(value as f64).filter(|&float| float as i128 == value)
}

/// The NaN that an invalid operation makes has no sign, whatever the host's has.
fn arithmetic(a: Lane, b: Lane, f: fn(f64, f64) -> f64) -> Option<f64> {
    Some(f(a.float()?, b.float()?)).map(|result| if result.is_nan() { f64::NAN } else { result })
}

fn extreme(a: f64, b: f64, wanted: Ordering) -> f64 {
    if a.is_nan() || b.is_nan() {
        f64::NAN
    } else if a.total_cmp(&b) == wanted {
        a
    } else {
        b
    }
}

// Computing in f64 and then rounding gives the correctly rounded result for every narrower format.
folds! { f64:
    add_float |a, b| arithmetic(a, b, |a, b| a + b);
    sub_float |a, b| arithmetic(a, b, |a, b| a - b);
    mul_float |a, b| arithmetic(a, b, |a, b| a * b);
    div_float |a, b| arithmetic(a, b, |a, b| a / b);
    rem_float |a, b| arithmetic(a, b, |a, b| a % b);
    maximum |a, b| arithmetic(a, b, |a, b| extreme(a, b, Ordering::Greater));
    minimum |a, b| arithmetic(a, b, |a, b| extreme(a, b, Ordering::Less));
    max_number |a, b| arithmetic(a, b, f64::max);
    min_number |a, b| arithmetic(a, b, f64::min);
    float |a| a.float();
    unsigned_float |a| exactly(a.unsigned());
    signed_float |a| exactly(a.signed());
}

fn splat_lane(value: Attr) -> Option<Lane> {
    Some(Lane { bits: value.as_uint()?, ty: value.ty()?.element() })
}

pub(crate) fn is_least(value: Attr) -> bool {
    splat_lane(value).is_some_and(Lane::is_minimum)
}

pub(crate) fn is_greatest(value: Attr) -> bool {
    splat_lane(value).is_some_and(|lane| lane.signed() + 1 == 1 << (lane.width() - 1))
}

pub(crate) fn is_nan(value: Attr) -> bool {
    value.as_float().is_some_and(f64::is_nan)
}

/// Only a float that the narrower type holds exactly, so that no rounding mode matters.
pub(super) fn narrowed_exactly(ty: Type, value: Attr, _: &Rewriter<'_>) -> Option<Attr> {
    let kind = ty.element().float_kind()?;
    lanewise(ty, [value], |[lane]| {
        lane.float().filter(|&x| kind.encode(x).and_then(|bits| kind.decode(bits)) == Some(x)).map(Number::Float)
    })
}

pub(super) fn to_integer(ty: Type, value: Attr, is_signed: bool, _: &Rewriter<'_>) -> Option<Attr> {
    let size = 1i128 << ty.element().width().filter(|&width| width <= 64)?;
    let range = if is_signed { -size / 2..size / 2 } else { 0..size };
    let whole =
        |lane: Lane| lane.float().filter(|x| x.is_finite()).map(|x| x as i128).filter(|whole| range.contains(whole));
    lanewise(ty, [value], |[lane]| whole(lane).map(Number::Int))
}

pub(super) fn compare(ty: Type, predicate: CmpIPredicate, a: Attr, b: Attr, _: &Rewriter<'_>) -> Option<Attr> {
    let read = if predicate.is_signed() { Lane::signed } else { Lane::unsigned };
    lanewise(ty, [a, b], |[a, b]| Some(predicate.holds(read(a).cmp(&read(b))).into()))
}

pub(super) fn compare_floats(ty: Type, predicate: CmpFPredicate, a: Attr, b: Attr, _: &Rewriter<'_>) -> Option<Attr> {
    use CmpFPredicate as P;
    let holds = |order: Option<Ordering>| match (order, predicate) {
        (None, _) => predicate.value() >= P::Ueq.value(),
        (Some(order), P::Oeq | P::Ueq) => order.is_eq(),
        (Some(order), P::One | P::Une) => order.is_ne(),
        (Some(order), P::Ogt | P::Ugt) => order.is_gt(),
        (Some(order), P::Oge | P::Uge) => order.is_ge(),
        (Some(order), P::Olt | P::Ult) => order.is_lt(),
        (Some(order), P::Ole | P::Ule) => order.is_le(),
        (Some(_), _) => matches!(predicate, P::Ord | P::True),
    };
    lanewise(ty, [a, b], |[a, b]| Some(holds(a.float()?.partial_cmp(&b.float()?)).into()))
}
