//! SPIR-V's constants as LLVM's.

use crate::dialect::llvm::{self, ArrayType, Emit, StructType};
use crate::dialect::spirv::{ConstantAttr, NullAttr, UndefAttr};
use crate::ensure;
use crate::ir::{Attr, AttrKind, Builder, Type, TypeKind, Value};
use crate::rewrite::Outcome;

/// The most scalars that one constant may spell out.
const MOST_SCALARS: usize = 1 << 20;

/// The number of parts of a vector, an array or a struct of LLVM.
pub(in crate::conversion) fn part_count(ty: Type) -> Option<usize> {
    let members = || StructType::cast(ty).map(|record| record.members().len());
    ty.vector_length().or(ArrayType::cast(ty).map(|array| array.length() as usize)).or_else(members)
}

pub(in crate::conversion) fn part_type(ty: Type, index: usize) -> Type {
    llvm::part_type(ty, &[index as i64]).unwrap_or(ty.element())
}

/// The number of scalars and pointers in a value of an LLVM type. It saturates.
pub(in crate::conversion) fn scalar_count(ty: Type) -> usize {
    match (StructType::cast(ty), part_count(ty)) {
        (Some(record), _) => record.members().iter().fold(0, |sum, &member| scalar_count(member).saturating_add(sum)),
        (None, Some(count)) => {
            ArrayType::cast(ty).map_or(1, |array| scalar_count(array.element())).saturating_mul(count)
        }
        (None, None) => 1,
    }
}

/// Appends the bits of each scalar of `value`, which has the LLVM type `ty`. What is null or undefined is zero, and a
/// value that is only a part of `ty` is repeated.
pub(in crate::conversion) fn scalars(value: Attr, ty: Type, bits: &mut Vec<u64>) -> Option<()> {
    let count = Some(scalar_count(ty)).filter(|&count| count <= MOST_SCALARS)?;
    if let Some(typed) = ConstantAttr::cast(value) {
        return scalars(typed.value(), ty, bits);
    }
    match *value.kind() {
        _ if NullAttr::cast(value).is_some() || UndefAttr::cast(value).is_some() => bits.resize(bits.len() + count, 0),
        AttrKind::Array(parts) if part_count(ty) == Some(parts.len()) => {
            parts.iter().enumerate().try_for_each(|(index, &part)| scalars(part, part_type(ty, index), bits))?;
        }
        AttrKind::Array(_) => (0..part_count(ty)?).try_for_each(|index| scalars(value, part_type(ty, index), bits))?,
        _ => {
            let own = value.ty()?.element_count().unwrap_or(1).max(1);
            (0..count).try_for_each(|index| value.bits_at(index % own).map(|scalar| bits.push(scalar)))?;
        }
    }
    Some(())
}

/// The constant `value`, of the LLVM type `ty`.
pub(super) fn build(value: Attr, ty: Type, b: &mut Builder<'_>) -> Outcome<Value> {
    if let Some(name) = value.as_symbol_ref() {
        return Ok(llvm::AddressOfOp::build(ty, name, b).res(b));
    }
    if NullAttr::cast(value).is_some() {
        return Ok(b.null(ty));
    }
    if value.ty() == Some(ty) {
        return Ok(b.number(value));
    }
    let mut bits = Vec::new();
    ensure!(scalars(value, ty, &mut bits).is_some(), "its value is too large, or is not made of numbers");
    Ok(of_bits(ty, &bits, b))
}

fn of_bits(ty: Type, mut bits: &[u64], b: &mut Builder<'_>) -> Value {
    let innermost =
        std::iter::successors(Some(ty), |&ty| ArrayType::cast(ty).map(ArrayType::element)).last().unwrap_or(ty);
    let element = innermost.element();
    match part_count(ty) {
        _ if element.is_scalar() && innermost == ty => b.number(Attr::from_bits(ty, bits)),
        Some(_) if element.is_scalar() && !bits.is_empty() => {
            let mut shape: Vec<_> =
                std::iter::successors(ArrayType::cast(ty), |array| ArrayType::cast(array.element()))
                    .map(ArrayType::length)
                    .collect();
            shape.extend(innermost.shape().unwrap_or(&[]));
            let tensor = Type::get(TypeKind::Tensor { shape: Some(&shape), element, encoding: None });
            llvm::ConstantOp::build(ty, Attr::from_bits(tensor, bits), b).res(b)
        }
        Some(count) if !bits.is_empty() => {
            let part = |index| {
                let (ty, own) = (part_type(ty, index), bits.split_off(..scalar_count(part_type(ty, index))));
                of_bits(ty, own.expect("the parts have as many scalars as the whole"), b)
            };
            let parts: Vec<_> = (0..count).map(part).collect();
            b.compose(ty, &parts)
        }
        _ => b.null(ty),
    }
}
