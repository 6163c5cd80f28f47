//! The `index` dialect.

use crate::ir::{Attr, Builder, Op, Type, Value};
use crate::meaning::constant::{self, Purpose};
use crate::rewrite::{Folded, Outcome, Rewriter};

crate::generated!("dialect.index");

fn materialize(value: Attr, ty: Type, b: &mut Builder<'_>) -> Option<Value> {
    match ty {
        Type::INDEX => Some(ConstantOp::build(value.as_int()? as i64, b).result(b)),
        Type::I1 => Some(BoolConstantOp::build(value.as_bool()?, b).result(b)),
        _ => None,
    }
}

/// Folds only what comes out the same whether `index` has 32 bits or 64.
fn fold_at_both_widths(op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
    let at = |width| constant::of_op(op, rewriter, Purpose::Fold, width).map(|results| results[0]);
    let low_half = |value: Attr| value.as_int().map(|value| value as u32);
    let wide = at(64).filter(|&wide| at(32).map(low_half) == Some(low_half(wide)));
    rewriter.replace_folded(op, wide.map(Folded::Constant))
}
