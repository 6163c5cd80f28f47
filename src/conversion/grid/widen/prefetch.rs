//! Asks for the parts of a buffer that will soon be needed, where a kernel goes through it in an order that no CPU
//! foresees. Only speed depends on it.

use super::Widener;
use super::frame::CACHE_LINE;
use super::lanewise::Effect;
use super::transpose::Address;
use crate::conversion::grid::integer::{IntOp, known};
use crate::conversion::grid::invocation::Input;
use crate::conversion::grid::ops::{AccessOp, GuessOp};
use crate::dialect::llvm::*;
use crate::ir::{OpClass, Value};

/// How many bytes ahead a later batch reads, and the most that one batch may read.
const AHEAD: i64 = 512;
/// The most bytes of a workgroup's part that are worth holding in the cache beside the next one's.
const LONGEST_PART: i64 = 8 << 10;
/// How deep the ops behind an index are followed.
const DEEPEST: u32 = 6;

impl Widener<'_> {
    pub(super) fn prefetch(&mut self, op: AccessOp, lanes: &[Address], effect: Effect) {
        let ((base, first), (other, last)) = (lanes[0], lanes[lanes.len() - 1]);
        let bytes = last - first + effect.bytes();
        let is_dense = base == other && (CACHE_LINE / 2..=AHEAD).contains(&bytes) && !effect.is_exclusive;
        let Some(ahead) = is_dense.then(|| self.distance(op, bytes)).flatten() else { return };
        for offset in (first..first + bytes).step_by(CACHE_LINE as usize) {
            let address = self.offset_by(base, offset + ahead);
            PrefetchOp::build(address, 0, 3, 1, &mut self.out);
        }
    }

    /// How far ahead to ask, for an access of so many bytes in each batch.
    fn distance(&self, op: AccessOp, bytes: i64) -> Option<i64> {
        let is_grid_size =
            |&input: &Value| self.input(input) == Some(Input::GroupCount(0)) && input.is_used(self.source);
        // A loop that strides by the size of the grid takes each trip from another page.
        if self.flow.is_in_loop(self.at) && self.flow.blocks[0].arguments(self.source).iter().any(is_grid_size) {
            return Some(AHEAD);
        }
        // Where a workgroup's part takes several accesses, its batches take turns at places that lie close together.
        let steps = op.terms(self.source).map(|(index, stride)| self.group_step(index, DEEPEST).wrapping_mul(stride));
        let (part, batches) = (steps.fold(0, i64::wrapping_add), i64::from(self.batching.batches()));
        (batches > 1 && (2 * bytes * batches..=LONGEST_PART).contains(&part)).then_some(part)
    }

    /// How much greater `value` seems to be in the next workgroup.
    fn group_step(&self, value: Value, depth: u32) -> i64 {
        let source = self.source;
        let Some(op) = value.defining_op(source).filter(|_| depth > 0) else {
            return (self.input(value) == Some(Input::GroupId(0))).into();
        };
        let step = |value| self.group_step(value, depth - 1);
        let times = |value, factor: Option<i64>| Some(factor?.wrapping_mul(step(value)));
        match (IntOp::of(op.def(source)), op.operands(source)) {
            (Some(IntOp::Add), &[a, b]) => step(a).wrapping_add(step(b)),
            (Some(IntOp::Mul), &[a, b]) => {
                times(a, known(b, source)).or_else(|| times(b, known(a, source))).unwrap_or(0)
            }
            (Some(IntOp::Shl), &[a, b]) => known(b, source).map_or(0, |shift| step(a).wrapping_shl(shift as u32)),
            _ => GuessOp::cast(op, source).map_or(0, |guess| step(guess.value(source))),
        }
    }
}
