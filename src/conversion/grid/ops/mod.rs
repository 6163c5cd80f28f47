//! The `grid` dialect, from `defs/conversion/grid`.
#![allow(dead_code, reason = "the generator writes every accessor, and this dialect is private")]

mod access;
mod verify;

crate::generated!("conversion.grid.ops");

pub(super) fn has_barrier(block: crate::ir::Block, body: &crate::ir::Body) -> bool {
    block.ops(body).any(|op| op.is::<BarrierOp>(body))
}
