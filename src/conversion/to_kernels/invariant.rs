//! Moves out of each loop what all its trips compute alike, where that is harmless if there is no trip.

use super::{inside, is_within};
use crate::dialect::{affine, arith, index, memref, scf};
use crate::ir::{Body, Op, OpClass, Point, Traits};

/// Whether `op` may have undefined behaviour: it divides by what may be 0 or -1, or asks for a dimension that may be none.
fn may_trap(op: Op, body: &Body) -> bool {
    let unsigned = [
        arith::DivUIOp::def(),
        arith::CeilDivUIOp::def(),
        arith::RemUIOp::def(),
        index::DivUOp::def(),
        index::CeilDivUOp::def(),
        index::RemUOp::def(),
    ];
    let signed = [
        arith::DivSIOp::def(),
        arith::CeilDivSIOp::def(),
        arith::FloorDivSIOp::def(),
        arith::RemSIOp::def(),
        index::DivSOp::def(),
        index::CeilDivSOp::def(),
        index::FloorDivSOp::def(),
        index::RemSOp::def(),
    ];
    let (def, second) = (op.def(body), op.operands(body).get(1).and_then(|value| value.constant(body)?.as_int()));
    let rank = || memref::shape_of(op.operand(0, body), body).len() as i128;
    unsigned.contains(&def) && second.is_none_or(|divisor| divisor == 0)
        || signed.contains(&def) && second.is_none_or(|divisor| divisor == 0 || divisor == -1)
        || def == memref::DimOp::def() && second.is_none_or(|axis| !(0..rank()).contains(&axis))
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
