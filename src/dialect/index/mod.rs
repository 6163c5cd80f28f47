//! The `index` dialect.

use crate::ir::{Attr, Builder, Type, Value};

crate::generated!("dialect.index");

fn materialize(value: Attr, ty: Type, b: &mut Builder<'_>) -> Option<Value> {
    match ty {
        Type::INDEX => Some(ConstantOp::build(value.as_int()? as i64, b).result(b)),
        Type::I1 => Some(BoolConstantOp::build(value.as_bool()?, b).result(b)),
        _ => None,
    }
}
