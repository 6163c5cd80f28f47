//! The `ub` dialect.

use crate::ir::{Attr, Builder, Type, Value};

crate::generated!("dialect.ub");

fn materialize(value: Attr, ty: Type, builder: &mut Builder<'_>) -> Option<Value> {
    PoisonAttr::cast(value).map(|_| PoisonOp::build(ty, builder).result(builder))
}
