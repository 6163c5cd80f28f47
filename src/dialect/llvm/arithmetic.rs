//! Checks of casts and selects.

use super::{SelectOp, is_pointer_like};
use crate::ensure;
use crate::ir::{Scope, Type, Value, Verdict};

pub(super) fn same_length(first: Value, second: Value, scope: &Scope<'_>) -> Verdict {
    let (first, second) = (first.ty(scope), second.ty(scope));
    ensure!(first.vector_length() == second.vector_length(), "needs one shape, but has {first} and {second}");
    Ok(())
}

pub(super) fn narrower(narrow: Value, wide: Value, scope: &Scope<'_>) -> Verdict {
    let (first, second) = (narrow.ty(scope), wide.ty(scope));
    ensure!(first.element().width() < second.element().width(), "needs {first} to be narrower than {second}");
    same_length(narrow, wide, scope)
}

pub(super) fn same_size(from: Value, to: Value, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (from.ty(scope), to.ty(scope));
    let bits = |ty: Type| Some(ty.element().width()? as usize * ty.vector_length().unwrap_or(1));
    let fits = if is_pointer_like(from) { from == to } else { bits(from).is_some() && bits(from) == bits(to) };
    ensure!(fits, "needs numbers or vectors of one size, but has {from} and {to}");
    Ok(())
}

pub(super) fn verify_select(op: SelectOp, scope: &Scope<'_>) -> Verdict {
    let condition = op.condition(scope);
    if condition.ty(scope).is_vector() { same_length(condition, op.res(scope), scope) } else { Ok(()) }
}
