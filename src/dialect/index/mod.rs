//! The `index` dialect.

use crate::ir::{Attr, Builder, Type, Value};
use crate::rewrite::Rewriter;
use crate::rewrite::constant::Lane;

crate::generated!("dialect.index");

fn materialize(value: Attr, ty: Type, b: &mut Builder<'_>) -> Option<Value> {
    match ty {
        Type::INDEX => Some(ConstantOp::build(value.as_int()? as i64, b).result(b)),
        Type::I1 => Some(BoolConstantOp::build(value.as_bool()?, b).result(b)),
        _ => None,
    }
}

/// Folds only what comes out the same whether `index` has 32 bits or 64.
fn evaluate(a: Attr, b: Attr, function: fn(Lane, Lane) -> Option<i128>, _: &Rewriter<'_>) -> Option<Attr> {
    let in_type =
        |ty: Type, mask: u64| function(Lane { bits: a.as_uint()? & mask, ty }, Lane { bits: b.as_uint()? & mask, ty });
    let (wide, narrow) = (in_type(Type::I64, u64::MAX)?, in_type(Type::I32, u32::MAX.into())?);
    (wide as u32 == narrow as u32).then(|| Attr::int_wrapping(Type::INDEX, wide))
}
