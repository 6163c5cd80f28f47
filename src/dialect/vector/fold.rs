//! The helpers of the folds of `vector`.

use super::*;
use crate::dialect::memref::mixed::Mixed;
use crate::dialect::ub;
use crate::ir::codec::{Codec, DenseArray};
use crate::ir::{Attr, Op};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

pub(super) fn splat(ty: Type, value: Attr, _: &Rewriter<'_>) -> Option<Attr> {
    Some(Attr::from_bits(ty, &[value.splat_bits()?]))
}

/// Where the element at a full position stands among all.
fn flat_index(shape: &[i64], position: &[i64]) -> Option<usize> {
    let step = |flat: usize, (&at, &size): (&i64, &i64)| {
        flat.checked_mul(size as usize)?.checked_add(usize::try_from(at).ok()?)
    };
    position.iter().zip(shape).try_fold(0, step).filter(|_| position.len() == shape.len())
}

pub(super) fn element(ty: Type, whole: Attr, position: &[i64], _: &Rewriter<'_>) -> Option<Attr> {
    Some(Attr::from_bits(
        ty,
        &[whole.splat_bits().or_else(|| whole.bits_at(flat_index(whole.ty()?.shape()?, position)?))?],
    ))
}

pub(super) fn given_element(whole: FromElementsOp, position: &[i64], rw: &Rewriter<'_>) -> Option<Value> {
    whole.elements(rw).get(flat_index(shape_of(whole.result(rw), rw), position)?).copied()
}

/// Writes constant positions into an extract or an insert, and makes it poison if one is.
pub(super) fn position(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let group = op.def(rw).operands.len() - 1;
    let (dynamic, shape) = (op.operand_group(group, rw), shape_of(op.operands(rw)[group - 1], rw));
    let (mut values, mut numbers) = (Vec::new(), Vec::new());
    for (entry, &size) in mixed::entries(dynamic, DenseArray::<64>::read(op.attr_at(0, rw))).into_iter().zip(shape) {
        let known =
            |value: Value| value.constant(rw)?.as_int().map(|at| at as i64).filter(|at| (POISON..size).contains(at));
        numbers.push(match entry {
            Mixed::Known(at) => at,
            Mixed::Value(value) => known(value).unwrap_or_else(|| {
                values.push(value);
                DYNAMIC
            }),
        });
    }
    if numbers.contains(&POISON) {
        let poison = ub::PoisonOp::build(op.result(0, rw).ty(rw), rw);
        return rw.replace_with(op, poison);
    }
    if values.len() == dynamic.len() {
        return Err(NoMatch::SILENT);
    }
    rw.set_operand_group(op, group, &values);
    rw.set_attr_at(op, 0, Some(DenseArray::<64>::encode(&numbers)));
    Ok(())
}
