//! Which of MLIR's C++ classes a type or an attribute belongs to. `None` is not knowing.

use crate::ir::{Attr, AttrKind, Type, TypeKind};

/// The most derived class of a builtin type, or the name of a dialect's.
pub(super) fn of_type(ty: Type) -> Option<&'static str> {
    Some(match *ty.kind() {
        TypeKind::Integer { .. } => "IntegerType",
        TypeKind::Index => "IndexType",
        TypeKind::Float(kind) => kind.name(),
        TypeKind::None => "NoneType",
        TypeKind::Vector { .. } => "VectorType",
        TypeKind::Tensor { shape, .. } => shape.map_or("UnrankedTensorType", |_| "RankedTensorType"),
        TypeKind::MemRef { shape, .. } => shape.map_or("UnrankedMemRefType", |_| "MemRefType"),
        TypeKind::Complex(_) => "ComplexType",
        TypeKind::Tuple(_) => "TupleType",
        TypeKind::Function { .. } => "FunctionType",
        TypeKind::Dialect { def, .. } => def.name,
        TypeKind::Opaque(_) => return None,
    })
}

/// Whether `text`, which has no sigil, spells a type or an attribute with this name.
fn spells(text: &str, name: &str) -> bool {
    let rest = text.strip_prefix(name).or_else(|| text.strip_prefix(&name.replacen('.', "<", 1)));
    rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || "_.".contains(c)))
}

pub(super) fn is_type(ty: Type, class: &str) -> Option<bool> {
    Some(match (class, *ty.kind()) {
        ("Type", _) => true,
        (_, TypeKind::Opaque(text)) if class.starts_with('!') => spells(text.as_str(), &class[1..]),
        // A dialect's type may implement these in C++.
        ("ShapedType" | "ValueSemantics", TypeKind::Dialect { .. } | TypeKind::Opaque(_)) => return None,
        ("ShapedType", _) => ty.element() != ty,
        ("ValueSemantics", _) => ty.is_vector() || ty.is_tensor(),
        ("Signless", _) => ty.is_signless(),
        ("Signed", _) => ty.is_signed(),
        ("Unsigned", _) => ty.is_unsigned(),
        ("FloatType", _) => ty.is_float(),
        ("TensorType", _) => ty.is_tensor(),
        ("BaseMemRefType", _) => ty.is_memref(),
        ("FixedVectorType" | "ScalableVectorType", TypeKind::Vector { scalable, .. }) => {
            (scalable == 0) == (class == "FixedVectorType")
        }
        _ => of_type(ty) == Some(class.trim_start_matches('!')),
    })
}

pub(super) fn is_attr(attr: Attr, class: &str) -> Option<bool> {
    use AttrKind as K;
    let is_elements = class.ends_with("ElementsAttr");
    Some(match (class, *attr.kind()) {
        ("Attribute", _) => true,
        (_, K::Opaque { text, .. }) => match text.as_str().strip_prefix('#') {
            Some(text) if class.starts_with('#') => spells(text, &class[1..]),
            Some(_) if class != "TypedAttr" && !is_elements && class != "LocationAttr" => false,
            _ => return None,
        },
        ("TypedAttr" | "ElementsAttr" | "LocationAttr", K::Dialect { .. }) => return None,
        (_, K::Dialect { def, .. }) => class.strip_prefix('#') == Some(def.name),
        (_, K::Enum { def, .. }) => class.strip_prefix('#') == Some(def.name),
        ("TypedAttr", kind) => attr.ty().is_some() || matches!(kind, K::String(_) | K::Bytes(_)),
        ("DenseIntElementsAttr" | "DenseFPElementsAttr", K::Dense { ty, .. }) => {
            ty.element().is_float() == (class == "DenseFPElementsAttr")
        }
        (_, K::Dense { .. }) => is_elements,
        ("BoolAttr", K::Integer { ty, .. }) => ty == Type::I1,
        ("FlatSymbolRefAttr", K::SymbolRef(path)) => path.len() == 1,
        ("UnitAttr", K::Unit)
        | ("IntegerAttr", K::Integer { .. })
        | ("FloatAttr", K::Float { .. })
        | ("StringAttr", K::String(_) | K::Bytes(_))
        | ("TypeAttr", K::Type(_))
        | ("ArrayAttr", K::Array(_))
        | ("DictionaryAttr", K::Dictionary(_))
        | ("SymbolRefAttr", K::SymbolRef(_))
        | ("DenseArrayAttr", K::DenseArray { .. })
        | ("StridedLayoutAttr", K::Strided { .. })
        | ("AffineMapAttr", K::AffineMap(_))
        | ("LocationAttr", K::FileLocation { .. }) => true,
        _ => false,
    })
}
