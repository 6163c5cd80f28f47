//! The syntax and the rules of the types other than structs.

use super::*;
use crate::ensure;
use crate::ir::{DYNAMIC, Type, TypeKind};
use crate::text::{Parsed, Parser, Printer};

pub(super) fn is_scalar(ty: Type) -> bool {
    match *ty.kind() {
        TypeKind::Integer { width, .. } => matches!(width, 1 | 8 | 16 | 32 | 64),
        _ => matches!(ty, Type::F32 | Type::F16 | Type::F64 | Type::BF16),
    }
}

/// Whether SPIR-V has this type.
pub fn is_spirv_type(ty: Type) -> bool {
    match *ty.kind() {
        TypeKind::Dialect { def, .. } => def.name.starts_with("spirv."),
        TypeKind::Vector { element, .. } => {
            matches!(ty.vector_length(), Some(2 | 3 | 4 | 8 | 16)) && is_scalar(element)
        }
        _ => is_scalar(ty),
    }
}

/// Whether it is a SPIR-V vector, matrix, array, struct or tensor.
pub fn is_composite(ty: Type) -> bool {
    is_spirv_type(ty) && (StructType::cast(ty).is_some() || part_type(ty, 0).is_some())
}

/// What a pointer type points to.
#[inline]
pub fn pointee(ty: Type) -> Option<Type> {
    PointerType::cast(ty).map(PointerType::pointee)
}

impl PointerType {
    /// The pointer to `pointee`, with no stride.
    pub fn to(pointee: Type, storage_class: StorageClass) -> PointerType {
        PointerType::get(pointee, storage_class, None)
    }
}

impl MatrixType {
    /// The length of a column.
    pub fn rows(self) -> u32 {
        self.column_type().vector_length().unwrap_or(0) as u32
    }
}

pub(super) fn parse_length(p: &mut Parser<'_>) -> Parsed<u32> {
    let error = p.location();
    match *p.dimensions()? {
        [length @ 1..=0xffff_ffff] => Ok(length as u32),
        _ => Err(crate::ir::Diagnostic::new(error, "expected one length between 1 and 2^32 - 1, as in '4 x f32'")),
    }
}

pub(super) fn print_length(length: u32, p: &mut Printer<'_>) {
    p.integer(length).text(" x");
}

pub(super) fn parse_stride(p: &mut Parser<'_>) -> Parsed<Option<u32>> {
    if !p.eat(",") {
        return Ok(None);
    }
    p.expect("stride")?;
    p.expect("=")?;
    Some(p.integer()?)
        .filter(|&stride| stride != 0)
        .map(Some)
        .ok_or_else(|| p.error("an array's stride must be above zero"))
}

pub(super) fn print_stride(stride: u32, p: &mut Printer<'_>) {
    if stride != 0 {
        p.text(", stride=").integer(stride);
    }
}

pub(super) fn parse_shape(p: &mut Parser<'_>) -> Parsed<Vec<i64>> {
    if p.eat("*") {
        return p.times().map(|()| Vec::new());
    }
    Some(p.dimensions()?).filter(|shape| !shape.is_empty()).ok_or_else(|| p.expected("sizes, as in '2x3xf32'"))
}

pub(super) fn print_shape(shape: &[i64], p: &mut Printer<'_>) {
    p.text(if shape.is_empty() { "*x" } else { "" });
    for &size in shape {
        p.size(size).text("x");
    }
}

pub(super) fn verify_array(ty: ArrayType) -> Result<(), String> {
    ensure!(ty.length() > 0, "an array must have at least one element");
    Ok(())
}

pub(super) fn verify_matrix(ty: MatrixType) -> Result<(), String> {
    let column = ty.column_type();
    ensure!((2..=4).contains(&ty.columns()), "a matrix has 2, 3 or 4 columns, not {}", ty.columns());
    let fits = (2..=4).contains(&ty.rows()) && column.element().is_float() && is_spirv_type(column);
    ensure!(fits, "a matrix's column must be a vector of 2, 3 or 4 floats, but is '{column}'");
    Ok(())
}

pub(super) fn verify_cooperative_matrix(ty: CooperativeMatrixType) -> Result<(), String> {
    let fits = matches!(ty.shape(), [1..=0xffff_ffff, 1..=0xffff_ffff]) && is_scalar(ty.element());
    ensure!(fits, "a cooperative matrix has rows, columns and a scalar type, as in '8x16xf32'");
    Ok(())
}

pub(super) fn verify_tensor(ty: TensorArmType) -> Result<(), String> {
    let all = |test: fn(i64) -> bool| ty.shape().iter().all(|&size| test(size));
    let fits = all(|size| size == DYNAMIC) || all(|size| (1..=0xffff_ffff).contains(&size));
    ensure!(fits, "a tensor's sizes must be all '?' or all between 1 and 2^32 - 1");
    ensure!(is_scalar(ty.element()), "a tensor's element must be a scalar, but is '{}'", ty.element());
    Ok(())
}

pub(super) fn verify_sampled_image(ty: SampledImageType) -> Result<(), String> {
    let dim = ImageType::cast(ty.image()).map(ImageType::dim);
    ensure!(!matches!(dim, Some(Dim::Buffer | Dim::SubpassData)), "a Buffer or SubpassData image cannot be sampled");
    Ok(())
}
