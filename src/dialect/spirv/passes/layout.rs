//! `--decorate-spirv-composite-type-layout`, and the change of a pointer's type that ABI lowering shares with it.

use super::*;
use crate::dialect::spirv::layout::{is_explicit, vulkan};
use crate::ir::Point;

pub(in super::super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    for op in anchor.body.walk() {
        let body = &mut *anchor.body;
        if let Some(variable) = GlobalVariableOp::cast(op, body) {
            let Some(pointer) = PointerType::cast(variable.r#type(body)) else { continue };
            if is_explicit(pointer.storage_class())
                && StructType::cast(pointer.pointee()).is_some_and(|ty| ty.offsets().is_none())
            {
                let layout =
                    vulkan(pointer.pointee()).ok_or_else(|| op.error("has a type that cannot be laid out", body))?;
                variable.set_type(PointerType::to(layout, pointer.storage_class()).ty(), body);
            }
        } else if let Some(address) = AddressOfOp::cast(op, body) {
            let (name, pointer) = (address.variable(body), address.pointer(body));
            let ty = anchor.scope().lookup(name).and_then(|(variable, table)| symbol_type(variable, table));
            if let Some(ty) = ty.filter(|&ty| ty != pointer.ty(anchor.body)) {
                anchor.body.set_type(pointer, ty);
                retype_users(pointer, anchor.body);
            }
        }
    }
    anchor.for_each_nested(run)
}

/// Follows a pointer whose pointee has gained a layout. Whole composites are copied from and to their old types.
pub(super) fn retype_users(pointer: Value, body: &mut Body) {
    let mut pending = vec![pointer];
    while let Some(pointer) = pending.pop() {
        let Some(ty) = PointerType::cast(pointer.ty(body)) else { continue };
        for op in pointer.uses(body).filter(|each| each.index == 0).map(|each| each.op).collect::<Vec<_>>() {
            if op.is::<AccessChainOp>(body) || op.is::<InBoundsAccessChainOp>(body) {
                let step = |ty, index: &Value| {
                    part_type(ty, index.constant(body).and_then(|index| index.as_uint()).unwrap_or(0) as usize)
                };
                let Some(part) = op.operands(body)[1..].iter().try_fold(ty.pointee(), step) else { continue };
                body.set_type(op.result(0, body), PointerType::to(part, ty.storage_class()).ty());
                pending.push(op.result(0, body));
            } else if let Some(load) = LoadOp::cast(op, body).filter(|load| load.value(body).ty(body) != ty.pointee()) {
                let (value, after, location) = (load.value(body), Point::after(op, body), op.location(body));
                let copy = CopyLogicalOp::build(value.ty(body), value, &mut Builder::new(body, after, location));
                body.replace_uses(value, copy.result(body));
                body.set_operand(copy.op(), 0, value);
                body.set_type(value, ty.pointee());
            } else if let Some(store) =
                StoreOp::cast(op, body).filter(|store| store.value(body).ty(body) != ty.pointee())
            {
                let copy = CopyLogicalOp::build(ty.pointee(), store.value(body), &mut Builder::before(op, body));
                body.set_operand(op, 1, copy.result(body));
            }
        }
    }
}
