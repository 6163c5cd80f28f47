//! The constants that the folds of `arith` look for.

use crate::ir::Attr;
use crate::rewrite::constant::Lane;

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
