//! Where the parts of a SPIR-V type lie in memory: as its decorations say, and else as in C.

use crate::dialect::spirv::{ArrayType, Decoration, MatrixType, PointerType, RuntimeArrayType, StructType};
use crate::ir::Type;

/// No size or offset exceeds this, so that a few can be added without overflow.
const LARGEST: i64 = 1 << 56;

/// A type, with what the struct member that it lies in says about matrices.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::conversion) struct Laid {
    pub ty: Type,
    matrices: Option<Matrices>,
}

#[derive(Clone, Copy, PartialEq)]
struct Matrices {
    stride: i64,
    is_row_major: bool,
}

fn aligned(offset: i64, alignment: i64) -> i64 {
    ((offset + alignment - 1) / alignment * alignment).min(LARGEST)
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
            None => self.members().nth(index),
        }
    }

    fn of_member(record: StructType, index: usize) -> Option<Laid> {
        let ty = *record.members().get(index)?;
        let innermost = std::iter::successors(Some(ty), |&ty| Some(Laid::new(ty).array()?.0)).last()?;
        let stride = MatrixType::cast(innermost)
            .and_then(|_| record.decoration(Some(index as u32), Decoration::MatrixStride)?.as_uint());
        let is_row_major = || record.decoration(Some(index as u32), Decoration::RowMajor).is_some();
        Some(Laid {
            ty,
            matrices: stride.map(|stride| Matrices { stride: stride as u32 as i64, is_row_major: is_row_major() }),
        })
    }

    fn members(self) -> impl Iterator<Item = (i64, Laid)> {
        let record = StructType::cast(self.ty);
        (0..).scan(0, move |end, index| {
            let part = Laid::of_member(record?, index)?;
            let (size, alignment) = part.extent();
            let stated = record?.offsets().and_then(|offsets| offsets.get(index));
            let offset = stated.map_or(aligned(*end, alignment), |&offset| offset.clamp(0, LARGEST));
            *end = offset + size;
            Some((offset, part))
        })
    }

    /// The offset and the type of each part.
    pub fn parts(self) -> impl Iterator<Item = (i64, Laid)> {
        let elements = self.element().into_iter().flat_map(move |(stride, part)| {
            (0..self.count() as i64).map(move |index| (index.saturating_mul(stride).min(LARGEST), part))
        });
        elements.chain(self.members())
    }

    /// The bytes that it takes. A runtime array takes none.
    pub fn size(self) -> i64 {
        self.extent().0
    }

    fn extent(self) -> (i64, i64) {
        let scalar = |ty: Type| ty.width().map_or(8, |width| if width == 1 { 4 } else { i64::from(width.div_ceil(8)) });
        let count = self.count() as i64;
        if let Some(record) = StructType::cast(self.ty) {
            let (end, alignment) = (0..record.members().len()).fold((0, 1), |(end, most), index| {
                let (size, alignment) = Laid::of_member(record, index).map_or((0, 1), Laid::extent);
                let stated = record.offsets().and_then(|offsets| offsets.get(index));
                let offset = stated.map_or(aligned(end, alignment), |&offset| offset.clamp(0, LARGEST));
                (end.max(offset + size), alignment.max(most))
            });
            return (aligned(end, alignment), alignment);
        }
        if let Some((ty, stride)) = self.array() {
            let (size, alignment) = Laid { ty, ..self }.extent();
            return (count.saturating_mul(if stride == 0 { size } else { stride.into() }).min(LARGEST), alignment);
        }
        let column = MatrixType::cast(self.ty).map_or(self.ty, MatrixType::column_type);
        let (rows, bytes) = (column.vector_length().unwrap_or(1), scalar(column.element()));
        let columns = if column == self.ty { 1 } else { count };
        let size = match self.matrices {
            Some(Matrices { stride, is_row_major }) => stride * if is_row_major { rows as i64 } else { columns },
            None => bytes * rows.next_power_of_two() as i64 * columns,
        };
        (size, bytes)
    }
}
