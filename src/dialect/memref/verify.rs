//! The verifiers of the ops that reshape, describe and reallocate.

use super::*;
use crate::ir::check::types_match;
use crate::ir::{AffineMap, Traits};

impl TransposeOp {
    /// For each dimension of the result, that of the source. It is empty if the map is no permutation.
    pub(crate) fn order(self, body: &Body) -> Vec<usize> {
        let map = AffineMap::of(self.permutation(body)).filter(|map| map.dims as usize == map.results.len());
        map.and_then(AffineMap::picked).unwrap_or_default()
    }
}

pub(super) fn transpose(op: TransposeOp, scope: &Scope<'_>) -> Verdict {
    let (order, from, to) = (op.order(scope), shape_of(op.source(scope), scope), op.result(scope).ty(scope));
    ensure!(order.len() == from.len(), "must name each of the {} dimension(s) once", from.len());
    let shape: Vec<_> = order.iter().map(|&axis| from[axis]).collect();
    ensure!(to.shape() == Some(&shape), "has a permutation that does not give '{to}'");
    Ok(())
}

fn verify_dense(source: Value, result: Value, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (source.ty(scope), result.ty(scope));
    ensure!(from.element() == to.element(), "cannot make a '{to}' of a '{from}'");
    for ty in [from, to] {
        ensure!(matches!(ty.kind(), TypeKind::MemRef { layout: None, .. }), "cannot take the layout of '{ty}'");
    }
    Ok(())
}

pub(super) fn reshape(op: ReshapeOp, scope: &Scope<'_>) -> Verdict {
    let (length, to) = (shape_of(op.shape(scope), scope)[0], op.result(scope).ty(scope));
    ensure!(to.shape().is_none_or(|shape| shape.len() as i64 == length), "needs one size for each dimension of '{to}'");
    verify_dense(op.source(scope), op.result(scope), scope)
}

pub(super) fn realloc(op: ReallocOp, scope: &Scope<'_>) -> Verdict {
    let (source, result) = (op.source(scope), op.result(scope));
    ensure!(memory_space(source.ty(scope)) == memory_space(result.ty(scope)), "cannot change the memory space");
    verify_allocation(result, op.dynamic_result_size(scope).as_slice(), scope)?;
    verify_dense(source, result, scope)
}

/// The type of the memref of one element at which the allocation of a `view` starts.
pub(crate) fn base_type(view: Type) -> Type {
    with_memory_space(Type::memref(&[], view.element()), memory_space(view))
}

pub(super) fn metadata(op: ExtractStridedMetadataOp, scope: &Scope<'_>) -> Verdict {
    let ty = op.source(scope).ty(scope);
    let rank = Strides::of(ty).ok_or_else(|| format!("needs strides, which '{ty}' lacks"))?.strides.len();
    ensure!(op.dimensions(scope).len() == 2 * rank, "must give {rank} size(s) and {rank} stride(s)");
    types_match(&[op.base_buffer(scope)], [base_type(ty)], "result", "its source", scope)
}

pub(super) fn generic_atomic(op: GenericAtomicRMWOp, scope: &Scope<'_>) -> Verdict {
    let region = op.atomic_body(scope);
    types_match(region.arguments(scope), [op.result(scope).ty(scope)], "region argument", "its memref", scope)?;
    let is_ended = region.terminator(scope).is_some_and(|end| end.def(scope) == &AtomicYieldOp_DEF);
    ensure!(is_ended, "must end its region with 'memref.atomic_yield'");
    let impure = region.ops(scope).find(|op| !op.has_only(Traits::PURE, scope));
    impure.map_or(Ok(()), |op| Err(op.error("has side effects, so it cannot be part of an atomic update", scope)))
}

pub(super) fn yielded(op: Op, scope: &Scope<'_>) -> Verdict {
    let parent = op.parent(scope).expect("its parent has been checked");
    types_match(op.operands(scope), parent.result_types(scope), "operand", parent.name(scope), scope)
}
