//! Gives an allocation in a kernel the greatest size that it can have, as that of a tile at the edge has.

use super::views::{self, Layout};
use super::{index, replace};
use crate::dialect::memref::{self, memory_space, with_memory_space};
use crate::dialect::{affine, arith};
use crate::ir::{Body, Builder, DYNAMIC, Op, OpClass, OpState, Type, Value};

/// A number that `value` never exceeds.
pub(super) fn most(value: Value, body: &Body) -> Option<i64> {
    fn within(value: Value, depth: usize, body: &Body) -> Option<i64> {
        let op = value.defining_op(body).filter(|_| depth < 8)?;
        let sides = || op.operands(body).iter().map(|&side| within(side, depth + 1, body));
        if let Some(least) = affine::MinOp::cast(op, body) {
            affine::map_of(least.map(body)).results.iter().filter_map(|result| result.evaluate(&[])).min()
        } else if op.is::<arith::MinSIOp>(body) {
            sides().flatten().min()
        } else if op.is::<arith::MaxSIOp>(body) {
            sides().try_fold(i64::MIN, |all, side| Some(all.max(side?)))
        } else {
            index::known(value, body)
        }
    }
    within(value, 0, body)
}

/// The view that stands for `op`, if that allocates dynamic sizes which all have bounds.
fn bounded(op: Op, b: &mut Builder<'_>) -> Option<Layout> {
    let ty = op.result(0, b).ty(b);
    let (shape, mut open) = (ty.shape().filter(|_| views::is_dense(ty))?, op.operands(b).to_vec().into_iter());
    let sizes: Vec<_> = shape
        .iter()
        .map(|&size| if size == DYNAMIC { open.next() } else { Some(index::int(size, b)) })
        .collect::<Option<_>>()?;
    let count = sizes.iter().try_fold(1i64, |count, &size| count.checked_mul(most(size, b)?.max(1)))?;
    let row = with_memory_space(Type::memref(&[count], ty.element()), memory_space(ty));
    let root = b.insert(OpState::new(op.def(b)).operands(&[]).operands(&[]).results(&[row])).result(0, b);
    Some(Layout { root, offset: index::int(0, b), strides: views::dense_strides(&sizes, index::int(1, b), b), sizes })
}

pub(super) fn allocations(ops: Vec<Op>, body: &mut Body) {
    let is_allocation = |op: &Op| op.is::<memref::AllocOp>(body) || op.is::<memref::AllocaOp>(body);
    for op in ops.into_iter().filter(|op| is_allocation(op) && !op.operands(body).is_empty()).collect::<Vec<_>>() {
        let Some(layout) = bounded(op, &mut Builder::before(op, body)) else { continue };
        let (old, b) = (op.result(0, body), &mut Builder::before(op, body));
        let frees: Vec<_> = old.uses(b).map(|each| each.op).filter(|user| user.is::<memref::DeallocOp>(b)).collect();
        frees.into_iter().for_each(|free| b.set_operand(free, 0, layout.root));
        replace(op, &[layout.view(old.ty(b), b)], b);
    }
}
