//! Summarizes each type as it is declared: what it binds and how many bytes it spans.
//!
//! A summary is made from those of its parts, so nesting costs no recursion. Sizes saturate.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, FPEncoding, Op};

use super::constants::{Constants, ResultType};
use super::decorations::Decorations;
use super::{BindingKind, ScalarType};
use crate::target::spirv::words::{BinaryError, Instruction};

#[derive(Clone, Copy, Default)]
pub(super) struct Type {
    /// Of a scalar, or of a vector's components.
    scalar: Option<ScalarType>,
    components: Option<u32>,
    /// The bytes from the start to the end of the last member. A matrix counts as tightly packed.
    pub(super) size: u64,
    /// The matrix that this is, or is an array of. Its layout is given by the struct that holds it.
    matrix: Option<Matrix>,
    /// An array length that this depends on and that has no usable value.
    pub(super) bad_length: Option<u32>,
    pub(super) pointee: Option<u32>,
    /// For an array of any rank: the innermost element type, and the number of them if it is fixed.
    pub(super) array: Option<(u32, Option<u64>)>,
    pub(super) opaque_kind: Option<BindingKind>,
}

#[derive(Clone, Copy)]
struct Matrix {
    columns: u64,
    rows: u64,
    scalar_size: u64,
}

impl Matrix {
    /// The bytes that a stride adds to the packed size.
    fn padding(self, stride: u64, row_major: bool) -> u64 {
        let (vectors, length) = if row_major { (self.rows, self.columns) } else { (self.columns, self.rows) };
        vectors.saturating_sub(1).saturating_mul(stride.saturating_sub(length.saturating_mul(self.scalar_size)))
    }
}

#[derive(Default)]
pub(super) struct Types(HashMap<u32, Type>);

impl Types {
    /// A type that was not summarized takes no space and binds nothing that we know.
    pub(super) fn get(&self, id: u32) -> Type {
        self.0.get(&id).copied().unwrap_or_default()
    }

    pub(super) fn result_type(&self, id: u32) -> ResultType {
        let Type { scalar, components, .. } = self.get(id);
        ResultType { scalar, components }
    }

    /// Records `instruction` if it declares a type.
    pub(super) fn add(
        &mut self,
        op: Op,
        instruction: Instruction,
        decorations: &Decorations,
        constants: &Constants,
    ) -> Result<(), BinaryError> {
        let none = Type::default();
        let scalar = |ty: ScalarType| Type { scalar: Some(ty), size: ty.bits().div_ceil(8).into(), ..none };
        let opaque = |kind| Type { opaque_kind: Some(kind), ..none };
        let word = |index| instruction.word(index);
        let ty = match op {
            Op::TypeBool => scalar(ScalarType::Bool),
            Op::TypeInt if word(2)? == 0 => scalar(ScalarType::Unsigned(word(1)?)),
            Op::TypeInt => scalar(ScalarType::Signed(word(1)?)),
            Op::TypeFloat if instruction.words.get(2) == Some(&(FPEncoding::BFloat16KHR as u32)) => {
                scalar(ScalarType::BFloat16)
            }
            Op::TypeFloat => scalar(ScalarType::Float(word(1)?)),
            Op::TypeVector => {
                let (element, count) = (self.get(word(1)?), word(2)?);
                Type { components: Some(count), size: element.size.saturating_mul(count.into()), ..element }
            }
            Op::TypeMatrix => {
                let (column, columns) = (self.get(word(1)?), u64::from(word(2)?));
                let rows = u64::from(column.components.unwrap_or(1).max(1));
                let matrix = Matrix { columns, rows, scalar_size: column.size / rows };
                Type { size: column.size.saturating_mul(columns), matrix: Some(matrix), ..none }
            }
            Op::TypeArray => {
                let (element, length_id) = (self.get(word(1)?), word(2)?);
                let length = constants.size(length_id).filter(|&length| length > 0);
                let bad_length = element.bad_length.or(length.is_none().then_some(length_id));
                let length = length.unwrap_or(1);
                let stride = decorations.get(word(0)?, Decoration::ArrayStride).map_or(element.size, u64::from);
                let (innermost, count) = element.array.unwrap_or((word(1)?, Some(1)));
                Type {
                    size: stride.saturating_mul(length - 1).saturating_add(element.size),
                    matrix: element.matrix,
                    bad_length,
                    array: Some((innermost, count.map(|count| count.saturating_mul(length)))),
                    ..none
                }
            }
            Op::TypeRuntimeArray => {
                let element = self.get(word(1)?);
                let innermost = element.array.map_or(word(1)?, |(innermost, _)| innermost);
                Type { array: Some((innermost, None)), bad_length: element.bad_length, ..none }
            }
            Op::TypeStruct => {
                let ([id], members) = instruction.split()?;
                self.summarize_struct(id, members, decorations)
            }
            Op::TypePointer => Type { size: 8, pointee: Some(word(2)?), ..none },
            Op::TypeForwardPointer | Op::TypeUntypedPointerKHR => Type { size: 8, ..none },
            Op::TypeImage => opaque(BindingKind::Image),
            Op::TypeSampler => opaque(BindingKind::Sampler),
            Op::TypeSampledImage => opaque(BindingKind::SampledImage),
            _ => return Ok(()),
        };
        self.0.insert(word(0)?, ty);
        Ok(())
    }

    fn summarize_struct(&self, id: u32, members: &[u32], decorations: &Decorations) -> Type {
        let mut summary = Type::default();
        for (index, member) in (0..).zip(members.iter().map(|&member| self.get(member))) {
            let decoration = |decoration| decorations.member(id, index, decoration).map(u64::from);
            let matrix = member.matrix.zip(decoration(Decoration::MatrixStride));
            let padding = matrix.map_or(0, |(m, stride)| m.padding(stride, decoration(Decoration::RowMajor).is_some()));
            let offset = decoration(Decoration::Offset).unwrap_or(summary.size);
            summary.size = summary.size.max(offset.saturating_add(member.size).saturating_add(padding));
            summary.bad_length = summary.bad_length.or(member.bad_length);
        }
        summary
    }
}
