//! The bytes of buffers and of workgroup memory, and the addresses that lead to them.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::code::Usage;
use super::history::{History, Page};
use super::scalar::{Scalar, Taint};

/// The granules that one lock guards.
pub(super) const PAGE: usize = 256;

/// What an offset counts from: a variable by its number, or from here on a [`View`].
pub(super) const FIRST_VIEW: u32 = 1 << 22;

/// A place in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub target: u32,
    pub offset: i64,
}

impl Spot {
    /// Targets lie so far apart that no arithmetic on an address strays from one into another.
    pub fn address(self) -> u64 {
        (u64::from(self.target.wrapping_add(1)) << 40).wrapping_add(self.offset.clamp(-1 << 39, (1 << 39) - 1) as u64)
    }

    pub fn at(address: u64) -> Spot {
        let number = address.wrapping_add(1 << 39) >> 40;
        Spot { target: (number as u32).wrapping_sub(1), offset: address.wrapping_sub(number << 40) as i64 }
    }
}

/// The start of a buffer, as a binding or an address reaches it.
pub(super) struct View {
    pub buffer: usize,
    pub length: usize,
    /// Such as `binding 0:1`.
    pub name: String,
}

/// A buffer that all threads work on.
pub(super) struct Storage<'a> {
    bytes: &'a [AtomicU8],
    /// None if the kernel only reads it. A page has no histories until it is touched.
    pub pages: Vec<Mutex<Page>>,
    /// The logarithm of the bytes that have one history.
    pub shift: u32,
}

impl<'a> Storage<'a> {
    pub fn new(bytes: &'a mut [u8], usage: Usage) -> Storage<'a> {
        let pages = if usage.is_written { bytes.len().div_ceil(PAGE * usize::from(usage.granule)) } else { 0 };
        // SAFETY: `AtomicU8` has the size and the alignment of `u8`, and nothing else can reach the bytes meanwhile.
        let bytes = unsafe { &*(std::ptr::from_mut(bytes) as *const [AtomicU8]) };
        Storage { bytes, pages: (0..pages).map(|_| Mutex::default()).collect(), shift: usage.granule.ilog2() }
    }

    #[inline]
    pub fn read(&self, range: Range<usize>) -> u64 {
        self.bytes[range].iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(byte.load(Relaxed)))
    }

    #[inline]
    pub fn write(&self, range: Range<usize>, bits: u64) {
        self.bytes[range].iter().zip(bits.to_le_bytes()).for_each(|(byte, new)| byte.store(new, Relaxed));
    }
}

/// One piece of workgroup memory.
pub(super) struct Shared {
    /// The value, the undefined bits and their origin.
    bytes: Vec<(u8, u8, u32)>,
    starts_as_zeros: bool,
    pub page: Page,
    pub shift: u32,
}

impl Shared {
    pub fn new(size: usize, starts_as_zeros: bool, usage: Usage) -> Shared {
        let histories = vec![History::default(); size.div_ceil(usage.granule.into())];
        let (bytes, page) = (vec![(0, 0, 0); size], Page { histories, ..Page::default() });
        Shared { bytes, starts_as_zeros, page, shift: usage.granule.ilog2() }
    }

    pub fn clear(&mut self) {
        self.bytes.fill((0, if self.starts_as_zeros { 0 } else { u8::MAX }, Taint::UNREAD));
        self.page.histories.iter_mut().for_each(History::clear);
        self.page.releases.clear();
    }

    #[inline]
    pub fn read(&self, range: Range<usize>) -> Scalar {
        self.bytes[range].iter().rev().fold(Scalar::default(), |Scalar { bits, taint }, &(byte, mask, origin)| {
            let origin = if mask == 0 { taint.origin } else { origin };
            Scalar {
                bits: bits << 8 | u64::from(byte),
                taint: Taint { mask: taint.mask << 8 | u64::from(mask), origin },
            }
        })
    }

    #[inline]
    pub fn write(&mut self, range: Range<usize>, Scalar { bits, taint }: Scalar) {
        let new = bits.to_le_bytes().into_iter().zip(taint.mask.to_le_bytes());
        self.bytes[range].iter_mut().zip(new).for_each(|(old, (byte, mask))| *old = (byte, mask, taint.origin));
    }
}
