//! Vulkan's standard layout of buffers (`std430`): offsets for structs and strides for arrays.

use super::*;
use crate::ir::{Attr, Type};

/// A type with its layout written into it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Layout {
    /// The type, with offsets and strides.
    pub ty: Type,
    /// Its bytes. A runtime array has none.
    pub size: u32,
    /// What its address must be a multiple of.
    pub alignment: u32,
}

/// Whether memory of this storage class must have its layout stated.
pub fn is_explicit(class: StorageClass) -> bool {
    use StorageClass as Class;
    matches!(class, Class::Uniform | Class::StorageBuffer | Class::PushConstant | Class::PhysicalStorageBuffer)
}

/// Lays `ty` out. Offsets and strides that it states already are kept. `None` for a type that cannot be in a buffer,
/// or that takes 4 GiB or more.
pub fn vulkan(ty: Type) -> Option<Layout> {
    let stride = |element: Layout, stated: u32| {
        if stated == 0 { element.size.checked_next_multiple_of(element.alignment) } else { Some(stated) }
    };
    if let Some(width) = ty.width() {
        Some(Layout { ty, size: width.div_ceil(8), alignment: width.div_ceil(8).max(1) })
    } else if let Some(length) = ty.vector_length() {
        let (element, length) = (vulkan(ty.element())?, u32::try_from(length).ok()?);
        Some(Layout {
            ty,
            size: element.size.checked_mul(length)?,
            alignment: element.alignment * if length == 2 { 2 } else { 4 },
        })
    } else if let Some(matrix) = MatrixType::cast(ty) {
        let column = vulkan(matrix.column_type())?;
        Some(Layout { ty, size: stride(column, 0)? * matrix.columns(), ..column })
    } else if let Some(array) = ArrayType::cast(ty) {
        let element = vulkan(array.element())?;
        let stride = stride(element, array.stride())?;
        Some(Layout {
            ty: ArrayType::get(element.ty, array.length(), stride).ty(),
            size: stride.checked_mul(array.length())?,
            ..element
        })
    } else if let Some(array) = RuntimeArrayType::cast(ty) {
        let element = vulkan(array.element())?;
        Some(Layout {
            ty: RuntimeArrayType::get(element.ty, stride(element, array.stride())?).ty(),
            size: 0,
            ..element
        })
    } else if let Some(pointer) = PointerType::cast(ty) {
        (pointer.storage_class() == StorageClass::PhysicalStorageBuffer).then_some(Layout { ty, size: 8, alignment: 8 })
    } else {
        of_struct(StructType::cast(ty)?)
    }
}

fn of_struct(ty: StructType) -> Option<Layout> {
    let mut parts = ty.parts();
    let (mut end, mut alignment) = (0u32, 1);
    for (index, member) in parts.members.iter_mut().enumerate() {
        let layout = vulkan(*member)?;
        if parts.offsets.len() == index {
            parts.offsets.push(end.checked_next_multiple_of(layout.alignment)?.into());
        }
        let mut inner =
            std::iter::successors(Some(*member), |&ty| part_type(ty, 0).filter(|_| StructType::cast(ty).is_none()));
        let position = Some(index as u32);
        if let Some(matrix) =
            inner.find_map(MatrixType::cast).filter(|_| ty.decoration(position, Decoration::MatrixStride).is_none())
        {
            let stride = Some(Attr::i64((vulkan(matrix.ty())?.size / matrix.columns()).into()));
            let stated = [(Decoration::ColMajor, None), (Decoration::MatrixStride, stride)];
            parts.decorations.extend(stated.map(|(decoration, value)| StructDecoration {
                member: position,
                decoration,
                value,
            }));
        }
        end = end.max(u32::try_from(parts.offsets[index]).ok()?.checked_add(layout.size)?);
        (*member, alignment) = (layout.ty, alignment.max(layout.alignment));
    }
    // Changing a recursive struct would part it from the copies of itself that it points to.
    let ty = if ty.is_recursive() { ty.offsets().map(|_| ty)? } else { parts.build() };
    Some(Layout { ty: ty.ty(), size: end.checked_next_multiple_of(alignment)?, alignment })
}
