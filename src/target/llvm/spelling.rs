//! How LLVM IR spells types, names and strings.

use std::fmt::{Display, Formatter, Result, Write};

use crate::dialect::llvm::{ArrayType, CConv, PointerType, StructType, Visibility};
use crate::ir::{Enum, Name, Type};

/// A type, as in `<4 x float>`.
pub(super) struct Ty(pub Type);

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let ty = self.0;
        match ty {
            Type::F16 => return f.write_str("half"),
            Type::BF16 => return f.write_str("bfloat"),
            Type::F32 => return f.write_str("float"),
            Type::F64 => return f.write_str("double"),
            _ => {}
        }
        if let Some(width) = ty.width() {
            write!(f, "i{width}")
        } else if let Some(length) = ty.vector_length() {
            write!(f, "<{length} x {}>", Ty(ty.element()))
        } else if let Some(pointer) = PointerType::cast(ty) {
            match pointer.address_space() {
                0 => f.write_str("ptr"),
                space => write!(f, "ptr addrspace({space})"),
            }
        } else if let Some(array) = ArrayType::cast(ty) {
            write!(f, "[{} x {}]", array.length(), Ty(array.element()))
        } else if let Some(record) = StructType::cast(ty) {
            let (open, close) = brackets(ty);
            write!(f, "{open}{}{close}", List(record.members().iter().map(|&member| Ty(member))))
        } else {
            f.write_str("void")
        }
    }
}

/// What stands around the parts of a constant of this type.
pub(super) fn brackets(ty: Type) -> (&'static str, &'static str) {
    match StructType::cast(ty).map(StructType::packed) {
        Some(true) => ("<{ ", " }>"),
        Some(false) => ("{ ", " }"),
        None if ty.is_vector() => ("<", ">"),
        None => ("[", "]"),
    }
}

/// A type in the name of an intrinsic, as in `v4f32`.
pub(super) struct Mangled(pub Type);

impl Display for Mangled {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match (self.0.vector_length(), PointerType::cast(self.0)) {
            (Some(length), _) => write!(f, "v{length}{}", Mangled(self.0.element())),
            (_, Some(pointer)) => write!(f, "p{}", pointer.address_space()),
            _ => self.0.fmt(f),
        }
    }
}

/// Items with commas between them.
pub(super) struct List<I>(pub I);

impl<I: Iterator<Item: Display> + Clone> Display for List<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.0
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    }
}

pub(super) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_char('"')?;
        for byte in self.0.bytes() {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

/// `@name`, in quotes where it needs them.
pub(super) struct Symbol(pub Name);

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let name = self.0.as_str();
        let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
        if is_plain { write!(f, "@{name}") } else { write!(f, "@{}", Quoted(name)) }
    }
}

/// A case of one of the dialect's enums. MLIR puts `_` before those that C++ reserves.
pub(super) fn case<E: Enum>(value: E) -> &'static str {
    E::def().spelling_of(value.value()).unwrap_or("").trim_start_matches('_')
}

/// A calling convention and the space after it, or nothing for C's.
pub(super) fn convention(convention: CConv) -> &'static str {
    match convention {
        CConv::Fastcc => "fastcc ",
        CConv::Coldcc => "coldcc ",
        CConv::SpirFunccc => "spir_func ",
        CConv::SpirKernelcc => "spir_kernel ",
        _ => "",
    }
}

/// With a space after it, unless it is the default.
pub(super) fn visibility(visibility: Visibility) -> &'static str {
    match visibility {
        Visibility::Hidden => "hidden ",
        Visibility::Protected => "protected ",
        _ => "",
    }
}
