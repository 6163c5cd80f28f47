//! Passes the scalar arguments that memory cannot hold on the target inside types that it can.
//!
//! The bytes that the host writes do not depend on the target: an `i1` is one byte, and a push constant is aligned to
//! its own size. A kernel that cannot read such a scalar reads the word around it.

use crate::dialect::spirv::layout::Extent;
use crate::dialect::spirv::{StorageClass, TargetEnv, is_spirv_type};
use crate::dialect::{arith, gpu, vector};
use crate::ir::{Attr, Body, Builder, Diagnostic, OpClass, Point, Type, Value};

/// The positions of the arguments that lie in the same word as the scalar argument before them.
pub(super) type Shared = Vec<usize>;

/// The bits of an argument that is one number.
fn bits(ty: Type) -> Option<u32> {
    let ty = if ty.is_vector() && ty.element_count() == Some(1) { ty.element() } else { ty };
    // Either width of `index` fills whole words.
    if ty == Type::INDEX { Some(32) } else { ty.width() }
}

pub(super) fn carry(
    kernel: gpu::FuncOp,
    env: &TargetEnv,
    is_pushed: bool,
    module: &mut Body,
) -> Result<Shared, Diagnostic> {
    let class = if is_pushed { StorageClass::PushConstant } else { StorageClass::StorageBuffer };
    let has = |ty: Type| is_spirv_type(ty) && env.check_type(ty, Some(class)).and(env.check_type(ty, None)).is_ok();
    let stored = |ty: Type| if ty.element() == Type::I1 { Type::I8 } else { ty.element() };
    let (inputs, results) = kernel.function_type(module).signature().expect("a function has a signature");
    let is_narrow = |ty: Type| bits(ty).is_some_and(|bits| bits < 32);
    let is_moved = |ty: Type| is_narrow(ty) && (is_pushed || ty.element() == Type::I1);
    let in_words = inputs.iter().any(|&ty| is_moved(ty) && !has(stored(ty)));

    let (mut block, mut carriers, mut shared) = (Extent::default(), inputs.to_vec(), Shared::new());
    let location = kernel.op().location(module);
    let body = kernel.op().nested_mut(module).expect("a function is isolated from above");
    let Some(entry) = body.entry() else { return Ok(shared) };
    for (index, &ty) in inputs.iter().enumerate() {
        let Some(width) = bits(ty) else { continue };
        let byte = if is_pushed { block.push(Extent::scalar(width), None) % 4 } else { 0 };
        if !is_moved(ty) || !in_words && stored(ty) == ty.element() {
            continue;
        }
        if !ty.element().is_float() && !ty.element().is_signless() {
            let message =
                format!("argument #{index} is a '{ty}', which this target can be passed only if it is signless");
            return Err(Diagnostic::new(location, message));
        }
        carriers[index] = if in_words { Type::I32 } else { stored(ty) };
        shared.extend((in_words && byte > 0).then_some(index));
        let (old, carrier) = (body.remove_argument(entry, index), body.insert_argument(entry, index, carriers[index]));
        let start = Point::start(entry, body);
        let b = &mut Builder::new(body, start, location);
        let value = unpack(carrier, if in_words { 8 * byte } else { 0 }, ty, b);
        b.replace_uses(old, value);
    }
    kernel.set_function_type(Type::function(&carriers, results), module);
    Ok(shared)
}

/// The `ty` that lies `shift` bits up in `carrier`.
fn unpack(mut value: Value, shift: i64, ty: Type, b: &mut Builder<'_>) -> Value {
    let (carrier, scalar) = (value.ty(b), ty.element());
    let constant = |number: i64, b: &mut Builder<'_>| {
        arith::ConstantOp::build(Attr::int_wrapping(carrier, number.into()), b).result(b)
    };
    if shift > 0 {
        value = arith::ShRUIOp::build(value, constant(shift, b), b).result(b);
    }
    if scalar == Type::I1 {
        let byte = arith::AndIOp::build(value, constant(0xFF, b), b).result(b);
        value = arith::CmpIOp::build(arith::CmpIPredicate::Ne, byte, constant(0, b), b).result(b);
    } else {
        value = arith::TruncIOp::build(Type::int(scalar.width().expect("it is a number")), value, b).out(b);
    }
    if scalar.is_float() {
        value = arith::BitcastOp::build(scalar, value, b).out(b);
    }
    if ty.is_vector() { b.emit::<vector::BroadcastOp>(ty, &[value]) } else { value }
}
