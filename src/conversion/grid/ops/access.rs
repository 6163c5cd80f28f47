//! What the steps ask of a `grid.access`.

use super::{AccessOp, Action};
use crate::conversion::grid::integer::known;
use crate::dialect::llvm::size_and_alignment;
use crate::ir::{Body, OpClass, Type, Value};

/// A constant index that is larger stays an operand, to be clamped and checked like any other.
const LARGEST_FOLDED: u64 = 1 << 24;

impl AccessOp {
    /// The position of `indices` among the declared operands.
    pub const INDICES: usize = 3;

    /// Each index, with its stride.
    pub fn terms(self, body: &Body) -> impl Iterator<Item = (Value, i64)> {
        self.indices(body).iter().copied().zip(self.strides(body).iter().copied())
    }

    /// The type of the scalars that it moves, and their number.
    pub fn scalars(self, body: &Body) -> (Type, usize) {
        let results = self.loaded(body);
        let scalars = if self.action(body) == Action::Store { self.values(body) } else { &results[..] };
        (scalars[0].ty(body), scalars.len())
    }

    pub fn bytes(self, body: &Body) -> i64 {
        let (ty, count) = self.scalars(body);
        size_and_alignment(ty).0 as i64 * count as i64
    }

    /// Adds the indices that are constants to the offset.
    pub fn fold_indices(self, body: &mut Body) {
        let mut offset = self.offset(body);
        let stays = |&(index, stride): &(Value, i64)| {
            let index = known(index, body).filter(|index| index.unsigned_abs() < LARGEST_FOLDED);
            index.and_then(|index| offset.checked_add(index.checked_mul(stride)?)).map(|sum| offset = sum).is_none()
        };
        let (indices, strides): (Vec<_>, Vec<_>) = self.terms(body).filter(stays).unzip();
        if indices.len() < self.indices(body).len() {
            body.set_operand_group(self.op(), Self::INDICES, &indices);
            self.set_strides(&strides, body);
            self.set_offset(offset, body);
        }
    }
}
