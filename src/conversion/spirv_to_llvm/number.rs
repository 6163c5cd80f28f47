//! Constants, types and changes of width, for rules on scalars and vectors.

use crate::dialect::llvm::*;
use crate::ir::{Body, Builder, OpDef, OpState, Type, Value};

pub(super) fn shaped(like: Value, element: Type, body: &Body) -> Type {
    like.ty(body).with_element(element)
}

/// The type of `like`, with integers twice as wide.
pub(super) fn doubled(like: Value, body: &Body) -> Option<Type> {
    Some(shaped(like, Type::int(2 * like.ty(body).element().width()?), body))
}

pub(super) fn splat_like(scalar: Value, like: Value, b: &mut Builder<'_>) -> Value {
    like.ty(b).vector_length().map_or(scalar, |length| b.splat(scalar, length))
}

fn make(def: &'static OpDef, ty: Type, operands: &[Value], b: &mut Builder<'_>) -> Value {
    b.insert(OpState::new(def).operands(operands).results(&[ty])).result(0, b)
}

pub(super) fn reduce(value: Value, combine: &'static OpDef, b: &mut Builder<'_>) -> Value {
    let ty = value.ty(b);
    let parts: Vec<_> = (0..ty.vector_length().unwrap_or(0)).map(|index| b.part(value, index)).collect();
    parts.into_iter().reduce(|all, next| make(combine, ty.element(), &[all, next], b)).unwrap_or(value)
}

pub(super) fn factors(value: Value, element: Type, extend: &'static OpDef, b: &mut Builder<'_>) -> Value {
    let value = if value.ty(b).is_vector() { value } else { b.bitcast(value, Type::vector(4, Type::I8)) };
    if value.ty(b).element() == element { value } else { make(extend, shaped(value, element, b), &[value], b) }
}

/// The bits of `value` as a `ty`. Either may be a pointer.
pub(super) fn reinterpret(value: Value, ty: Type, b: &mut Builder<'_>) -> Option<Value> {
    let from = value.ty(b);
    let word = |ty: Type| Some(Type::int(ty.element().width()? * ty.vector_length().unwrap_or(1) as u32));
    Some(match (is_pointer_like(from), is_pointer_like(ty)) {
        (false, false) => b.emit::<BitcastOp>(ty, &[value]),
        (true, true) if from == ty => value,
        (true, true) => b.emit::<AddrSpaceCastOp>(ty, &[value]),
        (true, false) => {
            let address = b.emit::<PtrToIntOp>(word(ty)?, &[value]);
            b.bitcast(address, ty)
        }
        (false, true) => {
            let address = b.bitcast(value, word(from)?);
            b.emit::<IntToPtrOp>(ty, &[address])
        }
    })
}
