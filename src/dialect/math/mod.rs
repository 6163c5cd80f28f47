//! The `math` dialect.

use crate::ir::Attr;
use crate::rewrite::Rewriter;
use crate::rewrite::constant::{Lane, Number, lanewise};

crate::generated!("dialect.math");

/// Outside its domain a function is left to the device.
fn evaluate(value: Attr, function: fn(f64) -> f64, _: &Rewriter<'_>) -> Option<Attr> {
    lanewise(value.ty()?, [value], |[lane]| {
        Some(function(lane.float()?)).filter(|result| !result.is_nan()).map(Number::Float)
    })
}

fn magnitude(lane: Lane) -> Option<i128> {
    Some(lane.signed().abs())
}

fn leading_zeros(lane: Lane) -> Option<i128> {
    Some((lane.bits.leading_zeros() - (64 - lane.width())).into())
}

fn trailing_zeros(lane: Lane) -> Option<i128> {
    Some(lane.bits.trailing_zeros().min(lane.width()).into())
}

fn ones(lane: Lane) -> Option<i128> {
    Some(lane.bits.count_ones().into())
}

fn copy_sign(magnitude: Lane, sign: Lane) -> Option<f64> {
    Some(magnitude.float()?.copysign(sign.float()?))
}

fn power(base: Lane, exponent: Lane) -> Option<f64> {
    Some(base.float()?.powf(exponent.float()?)).filter(|result| !result.is_nan())
}
