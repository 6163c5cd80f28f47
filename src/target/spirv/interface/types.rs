//! Summarizes each type as it is declared: what it binds and how many bytes it spans.
//!
//! A summary is made from those of its parts, so nesting costs no recursion. Sizes saturate.

use std::collections::HashMap;

use rspirv::spirv::{Decoration, FPEncoding, Op};

use super::constants::{Constants, ResultType};
use super::decorations::Decorations;
use super::{BindingKind, ScalarType};
use crate::dialect::spirv::layout::{Extent, Matrices};
use crate::target::spirv::words::{BinaryError, Instruction};

#[derive(Clone, Copy, Default)]
pub(super) struct Type {
    /// Of a scalar, or of a vector's components.
    scalar: Option<ScalarType>,
    components: Option<u32>,
    /// The type that all of its scalars have, at any depth, if they have one.
    pub(super) element: Option<ScalarType>,
    /// A matrix counts as one of columns with no stated stride.
    extent: Extent,
    /// The bytes of its scalars, with no padding between them.
    pub(super) unpadded: u64,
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
    scalar: Extent,
    rows: u32,
    columns: u32,
}

impl Type {
    /// The bytes from the start to the end of the last member.
    pub(super) fn size(self) -> u64 {
        self.extent.span as u64
    }

    /// Its extent in a member that says this about matrices. Only the last matrix of an array bears on its end.
    fn extent_with(self, stated: Option<Matrices>) -> Extent {
        let Some(Matrix { scalar, rows, columns }) = self.matrix else { return self.extent };
        let (plain, own) = (scalar.matrix(rows, columns, None), scalar.matrix(rows, columns, stated));
        let span = self.extent.span - plain.span + own.span;
        if self.array.is_some() { Extent { span: span.max(0), size: self.extent.size.max(span), ..own } } else { own }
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
        let scalar = |ty: ScalarType| Type {
            scalar: Some(ty),
            element: Some(ty),
            extent: Extent::scalar(ty.bits()),
            unpadded: ty.bits().div_ceil(8).into(),
            ..none
        };
        let pointer = Type { extent: Extent::POINTER, unpadded: 8, ..none };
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
                let unpadded = element.unpadded.saturating_mul(count.into());
                Type { components: Some(count), extent: element.extent.vector(count), unpadded, ..element }
            }
            Op::TypeMatrix => {
                let (column, columns) = (self.get(word(1)?), word(2)?);
                let (Some(scalar), Some(rows)) = (column.scalar, column.components) else {
                    return Err(instruction.error("the columns of a matrix must be vectors"));
                };
                let (scalar, unpadded) =
                    (Extent::scalar(scalar.bits()), column.unpadded.saturating_mul(columns.into()));
                Type {
                    extent: scalar.matrix(rows, columns, None),
                    unpadded,
                    matrix: Some(Matrix { scalar, rows, columns }),
                    element: column.element,
                    ..none
                }
            }
            Op::TypeArray => {
                let (element, length_id) = (self.get(word(1)?), word(2)?);
                let length = constants.size(length_id).filter(|&length| length > 0);
                let bad_length = element.bad_length.or(length.is_none().then_some(length_id));
                let length = length.unwrap_or(1);
                let stride = decorations.get(word(0)?, Decoration::ArrayStride).map(i64::from);
                let (innermost, count) = element.array.unwrap_or((word(1)?, Some(1)));
                Type {
                    extent: element.extent.array(length.min(i64::MAX as u64) as i64, stride),
                    unpadded: element.unpadded.saturating_mul(length),
                    matrix: element.matrix,
                    element: element.element,
                    bad_length,
                    array: Some((innermost, count.map(|count| count.saturating_mul(length)))),
                    ..none
                }
            }
            Op::TypeRuntimeArray => {
                let element = self.get(word(1)?);
                let innermost = element.array.map_or(word(1)?, |(innermost, _)| innermost);
                Type {
                    extent: element.extent.array(0, None),
                    array: Some((innermost, None)),
                    element: element.element,
                    bad_length: element.bad_length,
                    ..none
                }
            }
            Op::TypeStruct => {
                let ([id], members) = instruction.split()?;
                self.summarize_struct(id, members, decorations)
            }
            Op::TypePointer => Type { pointee: Some(word(2)?), ..pointer },
            Op::TypeForwardPointer | Op::TypeUntypedPointerKHR => pointer,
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
            let decoration = |decoration| decorations.member(id, index, decoration).map(i64::from);
            let is_row_major = decoration(Decoration::RowMajor).is_some();
            let matrices = decoration(Decoration::MatrixStride).map(|stride| Matrices { stride, is_row_major });
            summary.extent.push(member.extent_with(matrices), decoration(Decoration::Offset));
            summary.unpadded = summary.unpadded.saturating_add(member.unpadded);
            summary.bad_length = summary.bad_length.or(member.bad_length);
            summary.element = member.element.filter(|_| index == 0 || summary.element == member.element);
        }
        Type { extent: summary.extent.closed(), ..summary }
    }
}
