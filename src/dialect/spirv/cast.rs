//! The rules of conversions.

use super::*;
use crate::ensure;
use crate::ir::{self, Op, OpClass, Type, Value, Verdict};

pub(super) fn numbers(operand: Value, result: Value, resizes: bool, s: &ir::Scope<'_>) -> Verdict {
    let (from, to) = (operand.ty(s), result.ty(s));
    let same_shape = from.shape() == to.shape() && from.is_vector() == to.is_vector();
    ensure!(same_shape, "requires one shape for '{from}' and '{to}'");
    let differ =
        from.element().width() != to.element().width() || from.element().float_kind() != to.element().float_kind();
    ensure!(differ || !resizes, "must change the width, but casts '{from}' to '{to}'");
    Ok(())
}

pub(super) fn verify_bitcast(op: BitcastOp, s: &ir::Scope<'_>) -> Verdict {
    let (from, to) = (op.operand(s).ty(s), op.result(s).ty(s));
    ensure!(from != to || op.op().attr("same_type", s).is_some(), "must change the type, but both are '{from}'");
    let bits = |ty: Type| ty.element().width().unwrap_or(0) as usize * ty.vector_length().unwrap_or(1);
    match (PointerType::cast(from), PointerType::cast(to)) {
        (None, None) => {
            ensure!(bits(from) == bits(to), "casts {} bits to {}", bits(from), bits(to));
        }
        (Some(pointer), None) | (None, Some(pointer)) => {
            let fits = pointer.storage_class() == StorageClass::PhysicalStorageBuffer && bits(from) + bits(to) == 64;
            ensure!(fits, "can only cast between a pointer and numbers for PhysicalStorageBuffer and 64 bits");
        }
        (Some(_), Some(_)) => {}
    }
    Ok(())
}

pub(super) fn physical(op: Op, pointer: Value, s: &ir::Scope<'_>) -> Verdict {
    let model = s.ancestors(op).find_map(|(op, s)| Some(ModuleOp::cast(op, s)?.addressing_model(s)));
    let is_physical = match model {
        Some(AddressingModel::Logical) => false,
        Some(AddressingModel::PhysicalStorageBuffer64) => {
            memory::storage_class(pointer, s) == Some(StorageClass::PhysicalStorageBuffer)
        }
        _ => true,
    };
    ensure!(is_physical, "needs a physical pointer, which '{}' is not in this addressing model", pointer.ty(s));
    Ok(())
}

pub(super) fn generic(specific: Value, generic: Value, s: &ir::Scope<'_>) -> Verdict {
    use StorageClass as Class;
    let fits =
        matches!(memory::storage_class(specific, s), Some(Class::Workgroup | Class::CrossWorkgroup | Class::Function));
    let (from, to) = (specific.ty(s), generic.ty(s));
    ensure!(fits, "needs '{from}' to point to Workgroup, CrossWorkgroup or Function memory");
    ensure!(memory::storage_class(generic, s) == Some(Class::Generic), "needs '{to}' to point to Generic memory");
    ensure!(pointee(from) == pointee(to), "requires one pointee for '{from}' and '{to}'");
    Ok(())
}
