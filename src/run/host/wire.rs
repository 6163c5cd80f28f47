//! How a kernel takes numbers, where that is not how the host holds them: an `index` in 32 bits, integers of 2 and 4
//! bits packed, and a vector with the stride that the layout model gives it.

use crate::dialect::spirv::layout;
use crate::ensure;
use crate::interpret::memory::{read_scalar, size_of_scalar, write_scalar};
use crate::ir::{Diagnostic, Type};
use crate::meaning::Sort;

/// The form of one element.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Wire {
    scalars: usize,
    /// The bytes of a scalar on the host.
    host: usize,
    /// The bits of a scalar, and from one element to the next, for a kernel.
    bits: usize,
    stride: usize,
}

impl Wire {
    pub(super) fn of(ty: Type, in_memory: bool, use_64bit_index: bool) -> Result<Wire, Diagnostic> {
        let (scalar, scalars) = (ty.element(), if ty.is_vector() { ty.element_count() } else { Some(1) });
        let width =
            scalar.storage_width().filter(|width| (1..=64).contains(width) && (ty.is_scalar() || ty.is_vector()));
        let (width, scalars) = width.zip(scalars).ok_or_else(|| format!("cannot pass a '{ty}' to a kernel"))?;
        let host = size_of_scalar(width);
        let bits = match width {
            _ if scalar == Type::INDEX && !use_64bit_index => 32,
            2 | 4 if in_memory => width as usize,
            _ => host * 8,
        };
        let padded = ty.vector_length().filter(|length| (2..=4).contains(length) && bits >= 8);
        let padded = padded.and_then(|length| layout::stride(Type::vector(length, Type::int(bits as u32))));
        Ok(Wire { scalars, host, bits, stride: padded.map_or(bits * scalars, |bytes| bytes as usize * 8) })
    }

    pub(super) fn is_as_on_host(self) -> bool {
        self.bits == self.host * 8 && self.stride == self.bits * self.scalars
    }

    /// The bytes of this many elements, for a kernel.
    pub(super) fn size(self, count: usize) -> usize {
        (count * self.stride).div_ceil(8)
    }

    /// The first bit of the scalar with this number.
    fn place(self, scalar: usize) -> usize {
        scalar / self.scalars * self.stride + scalar % self.scalars * self.bits
    }

    fn read(self, bytes: &[u8], scalar: usize) -> u64 {
        let at = self.place(scalar);
        read_scalar(&bytes[at / 8..][..self.bits.div_ceil(8)]) >> (at % 8) & Sort::Int(self.bits as u8).mask()
    }

    fn encode_all(self, scalars: impl Iterator<Item = u64>, count: usize) -> Result<Vec<u8>, Diagnostic> {
        let (mut bytes, sort) = (vec![0; self.size(count)], Sort::Int(self.bits as u8));
        for (number, bits) in scalars.enumerate() {
            let fits = self.host < 8 || sort.signed(bits) == bits as i64;
            ensure!(fits, "passes the index {}, but a kernel's has 32 bits without --use-64bit-index", bits as i64);
            let at = self.place(number);
            let own = &mut bytes[at / 8..][..self.bits.div_ceil(8)];
            write_scalar(read_scalar(own) | (bits & sort.mask()) << (at % 8), own);
        }
        Ok(bytes)
    }

    /// One element, from its scalars.
    pub(super) fn encode(self, scalars: &[u64]) -> Result<Vec<u8>, Diagnostic> {
        self.encode_all(scalars.iter().copied(), 1)
    }

    /// The first `count` elements of the host's memory.
    pub(super) fn encode_memory(self, memory: &[u8], count: usize) -> Result<Vec<u8>, Diagnostic> {
        self.encode_all(memory.chunks_exact(self.host).take(count * self.scalars).map(read_scalar), count)
    }

    /// Writes to the host's memory each scalar of `count` elements that differs between `before` and `after`.
    pub(super) fn decode_changes(self, before: &[u8], after: &[u8], count: usize, memory: &mut [u8]) {
        for (number, own) in memory.chunks_exact_mut(self.host).take(count * self.scalars).enumerate() {
            let bits = self.read(after, number);
            if bits != self.read(before, number) {
                write_scalar(Sort::Int(self.bits as u8).signed(bits) as u64, own);
            }
        }
    }
}
