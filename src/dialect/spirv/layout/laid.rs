//! A type as it lies in memory.

use super::extent::{Extent, LARGEST, Matrices};
use crate::dialect::spirv::{ArrayType, Decoration, MatrixType, PointerType, RuntimeArrayType, StructType};
use crate::ir::Type;

/// A type, with what the struct member that it lies in says about matrices.
#[derive(Clone, Copy, PartialEq)]
pub struct Laid {
    pub ty: Type,
    matrices: Option<Matrices>,
}

/// How one index of an access chain moves an address.
#[derive(Clone, Copy)]
pub enum Step {
    /// By this many bytes.
    Member(i64),
    /// By the index times this many bytes.
    Element(i64),
}

impl Laid {
    pub fn new(ty: Type) -> Laid {
        Laid { ty, matrices: None }
    }

    /// What a pointer of this type points to, if it says all about it.
    pub fn pointee(pointer: Type) -> Option<Laid> {
        PointerType::cast(pointer).map(|pointer| Laid::new(pointer.pointee()))
    }

    /// Whether its parts lie where those of `other`, which has its type, do.
    pub fn has_layout_of(self, other: Laid) -> bool {
        self.element().zip(other.element()).is_none_or(|(own, other)| own.0 == other.0 && own.1.has_layout_of(other.1))
    }

    /// Whether a decoration places its own parts.
    pub fn is_explicit(self) -> bool {
        match (StructType::cast(self.ty), self.array()) {
            (Some(record), _) => record.offsets().is_some_and(|offsets| !offsets.is_empty()),
            (_, Some((_, stride))) => stride != 0,
            _ => self.matrices.is_some(),
        }
    }

    fn array(self) -> Option<(Type, u32)> {
        let open = || RuntimeArrayType::cast(self.ty).map(|array| (array.element(), array.stride()));
        ArrayType::cast(self.ty).map(|array| (array.element(), array.stride())).or_else(open)
    }

    /// The number of parts: none for a scalar, a pointer or a runtime array.
    pub fn count(self) -> usize {
        let length =
            ArrayType::cast(self.ty).map(ArrayType::length).or(MatrixType::cast(self.ty).map(MatrixType::columns));
        let members = || StructType::cast(self.ty).map(|record| record.members().len());
        length.map(|length| length as usize).or(self.ty.vector_length()).or_else(members).unwrap_or(0)
    }

    /// The stride and the element of an array, a matrix or a vector.
    pub fn element(self) -> Option<(i64, Laid)> {
        let (part, stride) = if let Some((ty, stride)) = self.array() {
            (Laid { ty, ..self }, (stride != 0).then_some(stride.into()))
        } else if let Some(matrix) = MatrixType::cast(self.ty) {
            let ty = matrix.column_type();
            match self.matrices {
                Some(Matrices { is_row_major: true, .. }) => {
                    (Laid { ty, ..self }, Some(Laid::new(ty.element()).size()))
                }
                by_column => (Laid::new(ty), by_column.map(|matrices| matrices.stride)),
            }
        } else {
            (self.ty.is_vector().then(|| Laid::new(self.ty.element()))?, self.matrices.map(|matrices| matrices.stride))
        };
        Some((stride.unwrap_or_else(|| part.size()), part))
    }

    /// The offset and the type of a struct's member.
    pub fn member(self, index: usize) -> Option<(i64, Laid)> {
        let record = StructType::cast(self.ty)?;
        match record.offsets().and_then(|offsets| offsets.get(index)) {
            Some(&offset) => Some((offset.clamp(0, LARGEST), Laid::of_member(record, index)?)),
            None => self.members(&mut Extent::default()).nth(index),
        }
    }

    /// Where an index of an access chain leads. That of a struct's member must be `known`.
    pub fn step(self, known: Option<i64>) -> Result<(Step, Laid), &'static str> {
        let member = || self.member(known?.try_into().ok()?).map(|(offset, part)| (Step::Member(offset), part));
        let element = self.element().map(|(stride, part)| (Step::Element(stride), part));
        element.or_else(member).ok_or("must choose a struct's member by a constant")
    }

    /// The bytes by which a pointer of the type `pointer` to this steps.
    pub fn pointer_stride(self, pointer: Type) -> i64 {
        PointerType::cast(pointer).and_then(PointerType::stride).map_or_else(|| self.size(), i64::from)
    }

    /// The matrix that it is, or is an array of.
    pub fn matrix(self) -> Option<MatrixType> {
        MatrixType::cast(std::iter::successors(Some(self.ty), |&ty| Some(Laid::new(ty).array()?.0)).last()?)
    }

    fn of_member(record: StructType, index: usize) -> Option<Laid> {
        let (part, member) = (Laid::new(*record.members().get(index)?), Some(index as u32));
        let stride = part.matrix().and_then(|_| record.decoration(member, Decoration::MatrixStride)?.as_uint());
        let is_row_major = || record.decoration(member, Decoration::RowMajor).is_some();
        let matrices = stride.map(|stride| Matrices { stride: (stride as u32).into(), is_row_major: is_row_major() });
        Some(Laid { matrices, ..part })
    }

    /// Adds each member of a struct to `whole`, and gives its offset and its type.
    fn members(self, whole: &mut Extent) -> impl Iterator<Item = (i64, Laid)> {
        let record = StructType::cast(self.ty);
        (0..).map_while(move |index| {
            let (part, stated) = (Laid::of_member(record?, index)?, record?.offsets().and_then(|all| all.get(index)));
            Some((whole.push(part.extent(), stated.copied()), part))
        })
    }

    /// The offset and the type of each part.
    pub fn parts(self) -> impl Iterator<Item = (i64, Laid)> {
        let elements = self.element().into_iter().flat_map(move |(stride, part)| {
            (0..self.count() as i64).map(move |index| (index.saturating_mul(stride).min(LARGEST), part))
        });
        elements.chain(self.members(&mut Extent::default()).collect::<Vec<_>>())
    }

    /// The offset and the type of each number and pointer in it.
    pub fn scalars(self) -> Vec<(i64, Type)> {
        if self.ty.is_scalar() || PointerType::cast(self.ty).is_some() {
            return vec![(0, self.ty)];
        }
        let within = |(start, part): (i64, Laid)| {
            part.scalars().into_iter().map(move |(at, ty)| ((start + at).min(LARGEST), ty))
        };
        self.parts().flat_map(within).collect()
    }

    /// The bytes that it takes by itself or in an array, padding included. A runtime array takes none.
    pub fn size(self) -> i64 {
        self.extent().stride()
    }

    /// The room that it takes.
    pub fn extent(self) -> Extent {
        let scalar = |ty: Type| ty.element().width().map_or(Extent::POINTER, Extent::scalar);
        let count = self.count() as u32;
        if StructType::cast(self.ty).is_some() {
            let mut whole = Extent::default();
            self.members(&mut whole).for_each(drop);
            whole.closed()
        } else if let Some((ty, stride)) = self.array() {
            Laid { ty, ..self }.extent().array(count.into(), (stride != 0).then_some(stride.into()))
        } else if let Some(column) = MatrixType::cast(self.ty).map(MatrixType::column_type) {
            scalar(column).matrix(Laid::new(column).count() as u32, count, self.matrices)
        } else if let Some(rows) = self.matrices {
            // A column of a row-major matrix.
            scalar(self.ty).array(count.into(), Some(rows.stride))
        } else if self.ty.is_vector() {
            scalar(self.ty).vector(count)
        } else {
            scalar(self.ty)
        }
    }
}
