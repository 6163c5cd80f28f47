//! The dialect's types: their syntax, in which a nested one drops its `!llvm.`, and their natural layout.

use super::{ArrayType, FuncType, PointerType, StructType, VoidType};
use crate::ir::{FloatKind, ParametricDef, Type, TypeKind};
use crate::text::{Parsed, Parser, Printer};

/// Whether a value in LLVM can have this type.
pub fn is_value_type(ty: Type) -> bool {
    let is_scalar = |ty: Type| match *ty.kind() {
        TypeKind::Integer { width, .. } => ty.is_signless() && width > 0,
        TypeKind::Float(kind) => matches!(kind, FloatKind::F16 | FloatKind::BF16 | FloatKind::F32 | FloatKind::F64),
        _ => PointerType::cast(ty).is_some(),
    };
    is_scalar(ty)
        || ty.vector_length().is_some() && is_scalar(ty.element())
        || ArrayType::cast(ty).is_some_and(|array| is_value_type(array.element()))
        || StructType::cast(ty).is_some_and(|record| record.members().iter().all(|&member| is_value_type(member)))
}

/// Whether it is a pointer, or a vector of pointers.
pub fn is_pointer_like(ty: Type) -> bool {
    PointerType::cast(if ty.vector_length().is_some() { ty.element() } else { ty }).is_some()
}

/// `!llvm.ptr`
pub(crate) fn pointer() -> Type {
    PointerType::get(0).ty()
}

/// The bytes from one value to the next in an array, and their alignment, on a 64-bit target. Sizes saturate.
pub(crate) fn size_and_alignment(ty: Type) -> (u64, u64) {
    if let Some(array) = ArrayType::cast(ty) {
        let (size, alignment) = size_and_alignment(array.element());
        return (size.saturating_mul(array.length() as u64), alignment);
    }
    if let Some(record) = StructType::cast(ty) {
        let align = |size: u64, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
        let (size, alignment) = record.members().iter().fold((0, 1), |(end, most), &member| {
            let (size, alignment) = size_and_alignment(member);
            let alignment = if record.packed() { 1 } else { alignment };
            (align(end, alignment).saturating_add(size), alignment.max(most))
        });
        return (align(size, alignment), alignment);
    }
    let bits = u64::from(ty.element().width().unwrap_or(64)).saturating_mul(ty.vector_length().unwrap_or(1) as u64);
    let size = bits.div_ceil(8).next_power_of_two();
    (size, size)
}

fn mnemonic(def: &ParametricDef) -> &'static str {
    def.name.trim_start_matches("llvm.")
}

fn parse_nested(parser: &mut Parser<'_>) -> Parsed<Type> {
    match super::DIALECT.types.iter().copied().find(|def| parser.eat(mnemonic(def))) {
        Some(def) => parser.parametric_type(def),
        None => parser.ty(),
    }
}

fn parse_member(parser: &mut Parser<'_>) -> Parsed<Type> {
    let location = parser.location();
    let ty = parse_nested(parser)?;
    let refusal = || crate::ir::Diagnostic::new(location, format!("no LLVM value has the type {ty}"));
    is_value_type(ty).then_some(ty).ok_or_else(refusal)
}

fn print_nested<'p, 'a>(ty: Type, printer: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
    match super::DIALECT.types.iter().copied().find(|def| ty.params_of(def).is_some()) {
        Some(def) => printer.text(mnemonic(def)).parameters(ty.into()),
        None => printer.ty(ty),
    }
}

pub(super) fn parse_array(parser: &mut Parser<'_>) -> Parsed<(i64, Type)> {
    match parser.dimensions()?[..] {
        [length] => Ok((length, parse_member(parser)?)),
        _ => Err(parser.expected("one length, as in '4 x f32'")),
    }
}

pub(super) fn print_array(length: i64, element: Type, printer: &mut Printer<'_>) {
    print_nested(element, printer.integer(length).text(" x "));
}

pub(super) fn parse_struct(parser: &mut Parser<'_>) -> Parsed<(bool, Vec<Type>)> {
    Ok((parser.eat("packed"), parser.list("(", ")", parse_member)?))
}

pub(super) fn print_struct(packed: bool, members: &[Type], printer: &mut Printer<'_>) {
    printer.text(if packed { "packed (" } else { "(" }).list(members, |&ty, p| print_nested(ty, p)).text(")");
}

pub(super) fn parse_func(parser: &mut Parser<'_>) -> Parsed<(Type, Vec<Type>)> {
    Ok((parse_nested(parser)?, parser.list("(", ")", parse_member)?))
}

pub(super) fn print_func(result: Type, inputs: &[Type], printer: &mut Printer<'_>) {
    print_nested(result, printer).text(" (").list(inputs, |&ty, p| print_nested(ty, p)).text(")");
}

impl FuncType {
    /// The signature of a function with at most one result.
    pub fn of(inputs: &[Type], result: Option<Type>) -> FuncType {
        FuncType::get(result.unwrap_or_else(|| VoidType::get().ty()), inputs)
    }

    /// The result, unless it is `void`.
    pub fn returned(self) -> Option<Type> {
        Some(self.result()).filter(|&ty| VoidType::cast(ty).is_none())
    }
}
