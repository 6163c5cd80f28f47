//! The LLVM type of each SPIR-V type.

use crate::dialect::llvm;
use crate::dialect::spirv::layout::Laid;
use crate::dialect::spirv::{self, ArrayType, MatrixType, PointerType, RuntimeArrayType, StorageClass, StructType};
use crate::ir::{Type, TypeKind};

/// `handle` is what an image, a sampler or another opaque type becomes, if anything.
pub(in crate::conversion) fn convert(
    ty: Type,
    handle: Option<Type>,
    space: &dyn Fn(StorageClass) -> u32,
) -> Result<Type, String> {
    let array = |length: u32, element| Ok(llvm::ArrayType::get(length.into(), convert(element, handle, space)?).ty());
    if let Some(pointer) = PointerType::cast(ty) {
        Ok(llvm::PointerType::get(space(pointer.storage_class())).ty())
    } else if let Some(fixed) = ArrayType::cast(ty) {
        array(fixed.length(), fixed.element())
    } else if let Some(open) = RuntimeArrayType::cast(ty) {
        array(0, open.element())
    } else if let Some(matrix) = MatrixType::cast(ty) {
        array(matrix.columns(), matrix.column_type())
    } else if let Some(record) = StructType::cast(ty) {
        let members =
            record.members().iter().map(|&member| convert(member, handle, space)).collect::<Result<Vec<_>, _>>()?;
        let is_padded = record
            .offsets()
            .is_some_and(|offsets| !offsets.is_empty() && offsets_in(&members, false).eq(offsets.iter().copied()));
        Ok(llvm::StructType::get(!is_padded, &members).ty())
    } else if let Some(handle) = handle.filter(|_| is_handle(ty)) {
        Ok(handle)
    } else {
        let signless = ty
            .element()
            .width()
            .filter(|_| ty.element().is_integer())
            .map_or(ty, |width| ty.with_element(Type::int(width)));
        llvm::is_value_type(signless).then_some(signless).ok_or_else(|| format!("LLVM has no type for {ty}"))
    }
}

fn is_handle(ty: Type) -> bool {
    spirv::is_spirv_type(ty) && matches!(ty.kind(), TypeKind::Dialect { .. }) && !spirv::is_composite(ty)
}

/// Where LLVM puts the members of a struct.
fn offsets_in(members: &[Type], packed: bool) -> impl Iterator<Item = i64> {
    members.iter().scan(0u64, move |end, &member| {
        let (size, alignment) = llvm::size_and_alignment(member);
        let offset = end.checked_next_multiple_of(if packed { 1 } else { alignment })?;
        *end = offset.saturating_add(size);
        Some(offset as i64)
    })
}

/// Whether LLVM lays `converted` out as `laid` demands, so that its own loads, stores and addresses are right.
pub(super) fn is_natural(laid: Laid, converted: Type) -> bool {
    if let Some(record) = llvm::StructType::cast(converted) {
        let mut members = record.members().iter().zip(offsets_in(record.members(), record.packed())).enumerate();
        return members.all(|(index, (&member, offset))| {
            laid.member(index)
                .is_some_and(|(own, part)| (own == offset || !laid.is_explicit()) && is_natural(part, member))
        });
    }
    let element = llvm::ArrayType::cast(converted).map_or(converted.element(), llvm::ArrayType::element);
    laid.element().is_none_or(|(stride, part)| {
        (stride as u64 == llvm::size_and_alignment(element).0 || !laid.is_explicit()) && is_natural(part, element)
    })
}
