//! Moves out of each loop what all its trips compute alike, where that is harmless if there is no trip.

use super::{index, inside, is_within};
use crate::dialect::{affine, memref, scf};
use crate::ir::{Body, Op, OpClass, Point, Traits};
use crate::meaning::constant::may_be_undefined;

/// Whether `op` may have undefined behaviour: by its meaning, or as it asks for a dimension that may be none.
fn may_trap(op: Op, body: &Body) -> bool {
    let is_beyond = |dim: memref::DimOp| {
        let rank = memref::shape_of(dim.source(body), body).len() as i64;
        index::known(dim.index(body), body).is_none_or(|axis| !(0..rank).contains(&axis))
    };
    may_be_undefined(op, body) || memref::DimOp::cast(op, body).is_some_and(is_beyond)
}

fn is_invariant(op: Op, outer: Op, body: &Body) -> bool {
    let is_outside = |&value| !is_within(value, outer, body) || is_within(value, op, body);
    let is_safe =
        |op: Op| !may_trap(op, body) && !op.is::<scf::WhileOp>(body) && op.operands(body).iter().all(is_outside);
    !op.has(Traits::TERMINATOR, body)
        && op.has_only(Traits::PURE, body)
        && is_safe(op)
        && inside(op, body).into_iter().all(is_safe)
}

pub(super) fn hoist(body: &mut Body) {
    let loops = [
        scf::ForOp::def(),
        scf::WhileOp::def(),
        scf::ParallelOp::def(),
        scf::ForallOp::def(),
        affine::ForOp::def(),
        affine::ParallelOp::def(),
    ];
    for outer in body.walk().into_iter().rev().filter(|op| loops.contains(&op.def(body))).collect::<Vec<_>>() {
        for op in outer.regions(body).iter().flat_map(|region| region.ops(body)).collect::<Vec<_>>() {
            if is_invariant(op, outer, body) {
                body.place(op, Point::Before(outer));
            }
        }
    }
}
