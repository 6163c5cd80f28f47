//! Writes the rarer ops on memory with allocations, loads and stores.

use super::{index, loops, replace, views};
use crate::dialect::gpu;
use crate::dialect::memref::{self, Dma, memory_space, shape_of};
use crate::ir::{Body, Builder, Op, OpClass, Point, Value, lean};

/// Whether this module has work for `op`.
pub(super) fn is_lowered(op: Op, body: &Body) -> bool {
    let ops = [memref::AllocaScopeOp::def(), memref::DmaStartOp::def(), gpu::DynamicSharedMemoryOp::def()];
    ops.contains(&op.def(body)) || is_hint(op, body)
}

fn is_hint(op: Op, body: &Body) -> bool {
    [&memref::PrefetchOp_DEF, &memref::DmaWaitOp_DEF].contains(&op.def(body))
}

/// The indices of the element that comes `distance` after that of `place`, in row-major order.
fn advanced(place: &[Value], distance: Value, b: &mut Builder<'_>) -> Vec<Value> {
    let sizes: Vec<_> = (0..place.len() - 1).map(|axis| views::size(place[0], axis, b)).collect();
    let start = place[1..]
        .iter()
        .zip(&sizes)
        .fold(index::int(0, b), |high, (&low, &size)| index::add(index::mul(high, size, b), low, b));
    index::digits(index::add(start, distance, b), &sizes, b)
}

/// A stride is that of the side with no memory space, which is the slower.
fn copy(op: memref::DmaStartOp, b: &mut Builder<'_>) -> Option<()> {
    let operands = op.operands(b).to_vec();
    let Dma { source, target, count, strided, .. } = Dma::of(&operands, b)?;
    let is_slow = [source, target].map(|place| memory_space(place[0].ty(b)).is_none());
    (source[0].ty(b).element() == target[0].ty(b).element() && (strided.is_empty() || is_slow[0] != is_slow[1]))
        .then_some(())?;
    loops::nest(&[loops::up_to(count, b)], &[], b, &mut |b, at, _| {
        let far = if let &[stride, each] = strided {
            let digits = index::digits(at[0], &[count, each], b);
            index::add(index::mul(digits[0], stride, b), digits[1], b)
        } else {
            at[0]
        };
        let [from, to] =
            [0, 1].map(|side| advanced([source, target][side], if is_slow[side] { far } else { at[0] }, b));
        memref::StoreOp::build(memref::LoadOp::build(source[0], &from, b).result(b), target[0], &to, b);
        Vec::new()
    });
    b.erase(op.op());
    Some(())
}

/// Makes loops of copies, and drops what only hints or waits.
pub(super) fn lower(body: &mut Body) {
    for op in body.unordered_ops().filter(|&op| is_lowered(op, body)).collect::<Vec<_>>() {
        if let Some(dma) = memref::DmaStartOp::cast(op, body) {
            copy(dma, &mut Builder::before(op, body));
        } else if is_hint(op, body) {
            body.erase(op);
        }
    }
}

/// Gives each view of the dynamic workgroup memory an allocation, if all have known places, and none overlaps another.
fn allocate_shared(kernel: &mut Body) -> Option<()> {
    let bases: Vec<_> = kernel.ops_of::<gpu::DynamicSharedMemoryOp>().collect();
    let mut parts = Vec::new();
    for each in bases.iter().flat_map(|base| base.result(kernel).uses(kernel)) {
        let view = memref::ViewOp::cast(each.op, kernel)?;
        let (start, ty) = (index::known(view.byte_shift(kernel), kernel)?, view.result(kernel).ty(kernel));
        let bytes = i64::from(ty.element().element().storage_width()?.div_ceil(8));
        let mut sizes = shape_of(view.result(kernel), kernel).iter().chain(ty.element().shape().unwrap_or(&[]));
        let length = sizes.try_fold(bytes, |length, &size| length.checked_mul(size).filter(|_| size > 0))?;
        parts.push((start, start.checked_add(length)?, ty, each.op));
    }
    lean::sort_by_key(&mut parts, |part| part.0);
    let groups: Vec<_> = parts.chunk_by(|a, b| (a.0, a.2) == (b.0, b.2)).collect();
    groups.windows(2).all(|pair| pair[0][0].1 <= pair[1][0].0).then_some(())?;
    for views in groups {
        let (start, location) = (Point::start(kernel.entry()?, kernel), views[0].3.location(kernel));
        let own =
            memref::AllocOp::build(views[0].2, &[], &[], &mut Builder::new(kernel, start, location)).memref(kernel);
        views.iter().for_each(|view| replace(view.3, &[own], kernel));
    }
    bases.into_iter().for_each(|base| kernel.erase(base.op()));
    Some(())
}

/// For a kernel, where every allocation has its own place for good.
pub(super) fn settle(kernel: &mut Body) {
    allocate_shared(kernel);
    for scope in kernel.ops_of::<memref::AllocaScopeOp>().collect::<Vec<_>>() {
        let block = scope.body_region(kernel).entry(kernel).expect("it has been verified");
        let results = kernel.inline_block(block, &[], Point::Before(scope.op()));
        replace(scope.op(), &results, kernel);
    }
}
