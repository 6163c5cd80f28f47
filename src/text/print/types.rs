//! Writes types.

use super::Printer;
use crate::ir::{DYNAMIC, Signedness, Type, TypeKind};

impl Printer<'_> {
    /// Writes a type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        match ty {
            Type::I32 => self.text("i32"),
            Type::F32 => self.text("f32"),
            _ => self.text(ty.text()),
        }
    }

    /// Writes types with commas between them.
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.list(types, |&ty, p| p.ty(ty))
    }

    /// Writes what follows an arrow: one type, or `(types)`.
    pub fn result_types(&mut self, types: &[Type]) -> &mut Self {
        match *types {
            [only] if !only.is_function() => self.ty(only),
            _ => self.text("(").types(types).text(")"),
        }
    }

    /// Writes `(inputs) -> results`.
    pub fn functional_type(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    /// Writes a size, or `?` for [`DYNAMIC`].
    pub fn size(&mut self, size: i64) -> &mut Self {
        if size == DYNAMIC { self.text("?") } else { self.integer(size) }
    }

    fn shape(&mut self, shape: Option<&[i64]>, scalable: u64) -> &mut Self {
        let Some(shape) = shape else { return self.text("*x") };
        for (index, &size) in shape.iter().enumerate() {
            let scaled = index < 64 && scalable >> index & 1 != 0;
            self.text(if scaled { "[" } else { "" }).size(size).text(if scaled { "]x" } else { "x" });
        }
        self
    }

    pub(super) fn new_type(&mut self, ty: Type) -> &mut Self {
        match *ty.kind() {
            TypeKind::Integer { width, sign: Signedness::Signless } => self.text("i").integer(width),
            TypeKind::Integer { width, sign: Signedness::Signed } => self.text("si").integer(width),
            TypeKind::Integer { width, sign: Signedness::Unsigned } => self.text("ui").integer(width),
            TypeKind::Index => self.text("index"),
            TypeKind::Float(kind) => self.text(kind.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Vector { shape, scalable, element } => {
                self.text("vector<").shape(Some(shape), scalable).ty(element).text(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape(shape, 0).ty(element);
                encoding.into_iter().fold(self, |p, encoding| p.text(", ").attr(encoding)).text(">")
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                self.text("memref<").shape(shape, 0).ty(element);
                layout.into_iter().chain(space).fold(self, |p, attr| p.text(", ").brief_attr(attr)).text(">")
            }
            TypeKind::Complex(element) => self.text("complex<").ty(element).text(">"),
            TypeKind::Tuple(types) => self.text("tuple<").types(types).text(">"),
            TypeKind::Function { inputs, results } => self.functional_type(inputs, results),
            TypeKind::Dialect { def, .. } => self.qualified("!", def, ty.into()),
            TypeKind::Opaque(text) => self.text("!").text(text.as_str()),
        }
    }
}
