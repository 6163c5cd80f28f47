//! The layout and the memory space of a memref.

pub use crate::ir::strides::Strides;
pub(crate) use crate::ir::strides::product;
use crate::ir::{Attr, Type, TypeKind};

/// The memory space of a memref.
pub fn memory_space(memref: Type) -> Option<Attr> {
    if let TypeKind::MemRef { space, .. } = *memref.kind() { space } else { None }
}

/// The same memref in another memory space. Any other type stays as it is.
pub fn with_memory_space(memref: Type, space: Option<Attr>) -> Type {
    match *memref.kind() {
        TypeKind::MemRef { shape, element, layout, .. } => {
            Type::get(TypeKind::MemRef { shape, element, layout, space })
        }
        _ => memref,
    }
}
