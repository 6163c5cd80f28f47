//! The values that go into an interpreted function and come out of it.

use super::memory::size_of_scalar;
use crate::ensure;
use crate::ir::{Diagnostic, Type};
use bytemuck::Pod;

/// The elements of a scalar, a vector, a tensor or a memref, in row-major order. A scalar has no dimensions, and a
/// memref of vectors has theirs after its own.
///
/// An element takes the least power of two bytes that holds it, in the host's byte order: 1 for `i1`, 8 for `index`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Array {
    element: Type,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Array {
    /// An array with the bytes of `values`, which must be as many as its elements take.
    pub fn new<T: Pod>(element: Type, shape: &[usize], values: &[T]) -> Result<Array, Diagnostic> {
        let size = Array::element_size(element).ok_or_else(|| format!("an array cannot hold '{element}'"))?;
        let (wanted, bytes) =
            (shape.iter().try_fold(size, |size, &n| size.checked_mul(n)), bytemuck::cast_slice(values));
        ensure!(
            wanted == Some(bytes.len()),
            "{} bytes are not an array of '{element}' of shape {shape:?}",
            bytes.len()
        );
        Ok(Array { element, shape: shape.to_vec(), bytes: bytes.to_vec() })
    }

    /// The bytes that one element takes, if it is a number of at most 64 bits.
    pub(crate) fn element_size(element: Type) -> Option<usize> {
        element.storage_width().filter(|width| (1..=64).contains(width)).map(size_of_scalar)
    }

    /// `bytes` are as many as the elements take.
    pub(super) fn of_bytes(element: Type, shape: Vec<usize>, bytes: Vec<u8>) -> Array {
        Array { element, shape, bytes }
    }

    /// The type of its elements.
    pub fn element(&self) -> Type {
        self.element
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// All the elements.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The same bytes as values of `T`, without any after the last whole one.
    pub fn to_vec<T: Pod>(&self) -> Vec<T> {
        self.bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}
