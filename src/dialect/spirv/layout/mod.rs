//! Where the parts of a value lie in memory: as its decorations say, and else by Vulkan's standard layout (`std430`).
//!
//! [`Extent`] has the rules. [`Laid`] applies them to a type, and [`vulkan`] writes the result into it.

mod extent;
mod laid;

pub use extent::{Extent, Matrices};
pub use laid::{Laid, Step};

use super::*;
use crate::ir::{Attr, Type};

/// Whether memory of this storage class must have its layout stated.
pub fn is_explicit(class: StorageClass) -> bool {
    use StorageClass as Class;
    matches!(class, Class::Uniform | Class::StorageBuffer | Class::PushConstant | Class::PhysicalStorageBuffer)
}

/// The stride of an array of `element`, unless that is 4 GiB or more.
pub fn stride(element: Type) -> Option<u32> {
    Laid::new(element).size().try_into().ok()
}

/// `ty` with all its offsets and strides stated. `None` for a type that cannot be in a buffer, or that takes 4 GiB or
/// more.
pub fn vulkan(ty: Type) -> Option<Type> {
    u32::try_from(Laid::new(ty).size()).ok()?;
    stated(Laid::new(ty))
}

fn stated(laid: Laid) -> Option<Type> {
    let ty = laid.ty;
    let element = || laid.element().and_then(|(stride, part)| Some((stated(part)?, u32::try_from(stride).ok()?)));
    if ty.element().is_scalar() || MatrixType::cast(ty).is_some() {
        Some(ty)
    } else if let Some(array) = ArrayType::cast(ty) {
        element().map(|(element, stride)| ArrayType::get(element, array.length(), stride).ty())
    } else if RuntimeArrayType::cast(ty).is_some() {
        element().map(|(element, stride)| RuntimeArrayType::get(element, stride).ty())
    } else if let Some(pointer) = PointerType::cast(ty) {
        (pointer.storage_class() == StorageClass::PhysicalStorageBuffer).then_some(ty)
    } else {
        stated_struct(StructType::cast(ty)?)
    }
}

fn stated_struct(ty: StructType) -> Option<Type> {
    let mut parts = StructParts { members: Vec::new(), offsets: Vec::new(), ..ty.parts() };
    for ((offset, part), index) in Laid::new(ty.ty()).parts().zip(0..) {
        parts.members.push(stated(part)?);
        parts.offsets.push(offset);
        if let Some(matrix) = part.matrix().filter(|_| ty.decoration(Some(index), Decoration::MatrixStride).is_none()) {
            let stride = Some(Attr::i64(stride(matrix.column_type())?.into()));
            let decorate = |(decoration, value)| StructDecoration { member: Some(index), decoration, value };
            parts.decorations.extend([(Decoration::ColMajor, None), (Decoration::MatrixStride, stride)].map(decorate));
        }
    }
    // Changing a recursive struct would part it from the copies of itself that it points to.
    Some(if ty.is_recursive() { ty.offsets().map(|_| ty)? } else { parts.build() }.ty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_of_three_leaves_room_for_a_scalar_but_not_in_an_array() {
        let three = Type::vector(3, Type::F32);
        let array = ArrayType::get(three, 2, 0).ty();
        let record = StructType::new(&[Type::F32, three, Type::F32, array], &[]).ty();
        let written = vulkan(record).unwrap();
        assert_eq!(
            written.to_string(),
            "!spirv.struct<(f32 [0], vector<3xf32> [16], f32 [28], !spirv.array<2 x vector<3xf32>, stride=16> [32])>"
        );
        for ty in [record, written] {
            assert_eq!(Laid::new(ty).parts().map(|part| part.0).collect::<Vec<_>>(), [0, 16, 28, 32]);
            assert_eq!(Laid::new(ty).extent(), Extent { span: 60, size: 64, alignment: 16 });
        }
    }
}
