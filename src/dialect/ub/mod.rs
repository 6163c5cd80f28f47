//! The `ub` dialect.

use crate::interpret::{Machine, Step};
use crate::ir::{Attr, Body, Builder, Type, Value};

crate::generated!("dialect.ub");

fn materialize(value: Attr, ty: Type, builder: &mut Builder<'_>) -> Option<Value> {
    PoisonAttr::cast(value).map(|_| PoisonOp::build(ty, builder).result(builder))
}

fn execute_unreachable(_: UnreachableOp, _: &Body, _: &mut Machine<'_>) -> Step {
    Err("is reached, which is undefined behaviour".into())
}
