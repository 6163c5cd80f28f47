//! Bounds on integer values, and the interface that ops implement to give them.

#[doc(hidden)]
pub mod transfer;

use crate::ir::{Scope, Type};

crate::generated!("dialect.range");

/// Bounds on an integer of at most 64 bits, read as unsigned and as signed. Both hold at once.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct IntRange {
    width: u32,
    unsigned: (i128, i128),
    signed: (i128, i128),
}

impl IntRange {
    /// The width in which integers of this type, or its elements, are bounded: 64 for `index`.
    pub fn width_of(ty: Type) -> Option<u32> {
        ty.element()
            .storage_width()
            .filter(|width| (1..=64).contains(width) && !ty.element().is_float() && !ty.is_memref())
    }

    /// Any value of this width.
    pub fn full(width: u32) -> IntRange {
        let half = 1i128 << (width - 1);
        IntRange { width, unsigned: (0, 2 * half - 1), signed: (-half, half - 1) }
    }

    /// What the whole numbers from `least` to `most` wrap to.
    pub fn wrapping(width: u32, least: i128, most: i128) -> IntRange {
        let (full, size) = (IntRange::full(width), 1i128 << width);
        let wrapped = |(low, high): (i128, i128)| {
            let start = (least.rem_euclid(size) - low).rem_euclid(size) + low;
            let end = most.checked_sub(least).and_then(|length| start.checked_add(length));
            end.filter(|end| (start..=high).contains(end)).map_or((low, high), |end| (start, end))
        };
        IntRange { width, unsigned: wrapped(full.unsigned), signed: wrapped(full.signed) }
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The least and the greatest value, read as unsigned.
    pub fn unsigned(self) -> (i128, i128) {
        self.unsigned
    }

    /// The least and the greatest value, read as signed.
    pub fn signed(self) -> (i128, i128) {
        self.signed
    }

    /// The only value, read as unsigned.
    pub fn constant(self) -> Option<i128> {
        let signed = (self.signed.0 == self.signed.1).then(|| self.signed.0.rem_euclid(1 << self.width));
        (self.unsigned.0 == self.unsigned.1).then_some(self.unsigned.0).or(signed)
    }

    /// The values of either.
    pub fn union(self, other: IntRange) -> IntRange {
        let join = |a: (i128, i128), b: (i128, i128)| (a.0.min(b.0), a.1.max(b.1));
        IntRange { unsigned: join(self.unsigned, other.unsigned), signed: join(self.signed, other.signed), ..self }
    }

    /// The values of both.
    pub fn intersection(self, other: IntRange) -> IntRange {
        let meet = |a: (i128, i128), b: (i128, i128)| {
            Some((a.0.max(b.0), a.1.min(b.1))).filter(|both| both.0 <= both.1).unwrap_or(a)
        };
        IntRange { unsigned: meet(self.unsigned, other.unsigned), signed: meet(self.signed, other.signed), ..self }
    }
}

/// What an op is told when it is asked for its range.
#[non_exhaustive]
pub struct RangeQuery<'a> {
    /// The range of each operand.
    pub operands: &'a [IntRange],
    /// The width of the result.
    pub width: u32,
    /// Where the op stands.
    pub scope: &'a Scope<'a>,
}
