//! Host memory that is aligned well enough for any kernel to use in place.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

/// A cache line, which is also the widest vector.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

// SAFETY: `Line` is an array of bytes with no padding, so every bit pattern is a value.
unsafe impl Zeroable for Line {}
// SAFETY: as above.
unsafe impl Pod for Line {}

/// A kernel that streams through small pages waits for their translation. If Linux declines, only that gain is lost.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages(memory: &mut [std::mem::MaybeUninit<Line>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (memory.as_mut_ptr().cast::<u8>(), size_of_val(memory));
    let skipped = start.align_offset(HUGE_PAGE);
    let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the range lies in `memory`, and this advice changes neither its content nor its access.
        let _ = unsafe { rustix::mm::madvise(start.add(skipped).cast(), whole, rustix::mm::Advice::LinuxHugepage) };
    }
}

/// The bytes of a buffer, aligned to 64. It dereferences to `[u8]`.
#[derive(Clone, Default)]
pub struct Buffer {
    lines: Vec<Line>,
    len: usize,
}

impl Buffer {
    /// A buffer of `len` zero bytes.
    pub fn zeroed(len: usize) -> Self {
        let count = len.div_ceil(size_of::<Line>());
        let mut lines = Vec::with_capacity(count);
        #[cfg(target_os = "linux")]
        ask_for_huge_pages(lines.spare_capacity_mut());
        lines.resize(count, Line::zeroed());
        Self { lines, len }
    }

    /// A buffer with a copy of `values`.
    pub fn from_slice<T: Pod>(values: &[T]) -> Self {
        let mut buffer = Self::zeroed(size_of_val(values));
        buffer.copy_from_slice(bytemuck::cast_slice(values));
        buffer
    }

    /// The content as values of `T`, without any bytes after the last whole one.
    ///
    /// # Panics
    /// If `T` has no size or is aligned to more than 64 bytes.
    pub fn as_slice<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self[..self.len - self.len % size_of::<T>()])
    }

    /// The content, padded with zeros to a multiple of `unit` bytes, which divides 64.
    pub(super) fn padded(&mut self, unit: usize) -> &mut [u8] {
        let bytes = &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len.next_multiple_of(unit)];
        bytes[self.len..].fill(0);
        bytes
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.padded(1)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} bytes)", self.len)
    }
}
