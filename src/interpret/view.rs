//! A memref at run time: which elements of which allocation it sees.

use super::Cell;
use super::memory::{Id, size_of_scalar};
use crate::ensure;
use crate::ir::{Diagnostic, Type};
use crate::meaning::Sort;
use crate::meaning::datum::{MOST_LANES, Shapes};
use smallvec::SmallVec;

/// The greatest rank of an unranked memref.
const MOST_RANK: usize = 16;
/// The cells before the sizes and strides.
const HEAD: usize = 4;

pub(crate) type Sizes = SmallVec<[i64; 4]>;

/// The counters of each trip of a nest of loops. A loop is its first value, its end, and its step, which is positive.
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) fn points(ranges: Vec<[i64; 3]>) -> impl Iterator<Item = Sizes> {
    let first: Option<Sizes> = ranges.iter().map(|range| (range[0] < range[1]).then_some(range[0])).collect();
    std::iter::successors(first, move |point| {
        let axis = (0..ranges.len()).rfind(|&axis| point[axis].saturating_add(ranges[axis][2]) < ranges[axis][1])?;
        let restarted = ranges[axis + 1..].iter().map(|range| range[0]);
        Some(point[..axis].iter().copied().chain([point[axis] + ranges[axis][2]]).chain(restarted).collect())
    })
}

/// Every position in a shape, in order.
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) fn positions(shape: &[i64]) -> impl Iterator<Item = Sizes> + use<> {
    points(shape.iter().map(|&size| [0, size, 1]).collect())
}

/// The element at some indices starts at the byte `base + (offset + Σ index * stride) * size of an element`.
#[derive(Clone)]
pub(crate) struct View {
    pub allocation: Id,
    pub base: i64,
    pub offset: i64,
    pub sizes: Sizes,
    pub strides: Sizes,
}

/// What one element of a memref consists of: scalars of one sort, with no gaps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Element {
    pub sort: Sort,
    pub scalars: usize,
}

impl Element {
    #[inline]
    pub fn of(memref: Type) -> Result<Element, Diagnostic> {
        let ty = memref.element();
        if ty.is_memref() {
            return Ok(Element { sort: Sort::Opaque, scalars: View::cells(ty) });
        }
        let sort = Shapes::of(&crate::builtin::DIALECT).sort_of_type(ty).ok().filter(|&sort| sort != Sort::Opaque);
        let scalars = if ty.is_scalar() { Some(1) } else { ty.element_count().filter(|&count| count <= MOST_LANES) };
        let element = sort.zip(scalars).map(|(sort, scalars)| Element { sort, scalars });
        element.ok_or_else(|| format!("cannot be interpreted: memory holds no '{ty}'").into())
    }

    #[inline]
    pub fn scalar_size(self) -> usize {
        size_of_scalar(self.sort.width())
    }

    #[inline]
    pub fn size(self) -> usize {
        self.scalar_size() * self.scalars
    }
}

impl View {
    /// How many cells hold a memref of this type.
    pub fn cells(ty: Type) -> usize {
        HEAD + 2 * ty.shape().map_or(MOST_RANK, <[i64]>::len)
    }

    /// The strides of these sizes in row-major order.
    pub fn dense_strides(sizes: &[i64]) -> Sizes {
        let step = |step: &mut i64, &size: &i64| Some(std::mem::replace(step, step.saturating_mul(size)));
        let mut strides: Sizes = sizes.iter().rev().scan(1, step).collect();
        strides.reverse();
        strides
    }

    #[inline]
    pub(super) fn read(cells: &[Cell]) -> View {
        let dimensions = cells[HEAD..].chunks_exact(2).take(cells[3].bits as usize);
        let (sizes, strides) = dimensions.map(|pair| (pair[0].bits as i64, pair[1].bits as i64)).unzip();
        View { allocation: Id(cells[0].bits), base: cells[1].bits as i64, offset: cells[2].bits as i64, sizes, strides }
    }

    pub(super) fn write(&self, cells: &mut [Cell]) -> Result<(), Diagnostic> {
        let rank = self.sizes.len();
        ensure!(
            HEAD + 2 * rank <= cells.len(),
            "gives an unranked memref of rank {rank}, but the limit is {MOST_RANK}"
        );
        let head = [self.allocation.0 as i64, self.base, self.offset, rank as i64];
        let words =
            head.into_iter().chain(self.sizes.iter().zip(&self.strides).flat_map(|(&size, &stride)| [size, stride]));
        cells.iter_mut().zip(words.chain(std::iter::repeat(0))).for_each(|(cell, word)| *cell = Cell::of(word as u64));
        Ok(())
    }

    /// The position of the element at these indices, in elements.
    #[inline]
    pub fn position(&self, indices: &[i64]) -> Result<i128, Diagnostic> {
        let mut position = i128::from(self.offset);
        for (axis, ((&index, &size), &stride)) in indices.iter().zip(&self.sizes).zip(&self.strides).enumerate() {
            ensure!((0..size).contains(&index), "is out of bounds: index {index} in dimension {axis}, of size {size}");
            position = position.saturating_add(i128::from(index) * i128::from(stride));
        }
        Ok(position)
    }

    /// The first byte of `length` bytes at a position, if they lie within an allocation of `size` bytes.
    #[inline]
    pub fn byte_at(&self, position: i128, element: Element, length: usize, size: usize) -> Result<usize, Diagnostic> {
        let at = position.saturating_mul(element.size() as i128).saturating_add(self.base.into());
        let is_within = at >= 0 && at.saturating_add(length as i128) <= size as i128;
        ensure!(is_within, "is out of bounds: it reaches byte {at} of an allocation of {size} bytes");
        Ok(at as usize)
    }

    /// The least and the greatest position. `None` if it has no elements.
    pub fn span(&self) -> Option<(i128, i128)> {
        let widen = |(least, most): (i128, i128), (&size, &stride): (&i64, &i64)| {
            let reach = i128::from(size - 1) * i128::from(stride);
            (least.saturating_add(reach.min(0)), most.saturating_add(reach.max(0)))
        };
        let start = (self.offset.into(), self.offset.into());
        self.sizes.iter().all(|&size| size > 0).then(|| self.sizes.iter().zip(&self.strides).fold(start, widen))
    }

    /// Checks that every element lies within an allocation of `size` bytes.
    pub fn check_within(&self, element: Element, size: usize) -> Result<(), Diagnostic> {
        let ends = self.span().into_iter().flat_map(<[i128; 2]>::from);
        ends.into_iter().try_for_each(|position| self.byte_at(position, element, element.size(), size).map(drop))
    }

    /// How many elements it has, if that does not overflow.
    pub fn count(&self) -> Option<usize> {
        self.sizes.iter().try_fold(1usize, |count, &size| count.checked_mul(size.try_into().ok()?))
    }

    /// Calls `visit` with the first byte and the length of each run of neighbouring elements, in row-major order. The
    /// view has passed [`View::check_within`].
    pub fn for_each_run(&self, element: Element, visit: &mut dyn FnMut(usize, usize)) {
        let (mut outer, mut run) = (self.sizes.len(), 1);
        while outer > 0 && (self.strides[outer - 1] == run || self.sizes[outer - 1] == 1) {
            (outer, run) = (outer - 1, run.saturating_mul(self.sizes[outer - 1]));
        }
        let (mut indices, mut position) = (vec![0; outer], self.offset);
        while self.span().is_some() {
            visit((self.base + position * element.size() as i64) as usize, run as usize * element.size());
            let Some(axis) = (0..outer).rfind(|&axis| indices[axis] + 1 < self.sizes[axis]) else { return };
            for (index, stride) in indices.iter_mut().zip(&self.strides).skip(axis + 1) {
                position -= std::mem::take(index) * stride;
            }
            indices[axis] += 1;
            position += self.strides[axis];
        }
    }
}
