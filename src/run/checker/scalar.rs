//! Scalars whose bits may be undefined.
//!
//! That is followed bit by bit, so a word can be filled a field at a time, and `false && x` is false for any `x`.

use crate::meaning::{Primitive, Sort};

/// Which bits of a scalar are undefined, and why.
#[derive(Clone, Copy, Default)]
pub(super) struct Taint {
    pub mask: u64,
    /// A number from `Log::origin`, or [`Taint::UNREAD`].
    pub origin: u32,
}

impl Taint {
    /// The origin of memory that was never written, until a load gives it its own.
    pub const UNREAD: u32 = u32::MAX;

    pub fn all(origin: u32) -> Taint {
        Taint { mask: u64::MAX, origin }
    }

    pub fn is_clean(self) -> bool {
        self.mask == 0
    }

    /// That of something which any bit of either can change wholly.
    pub fn or(self, other: Taint) -> Taint {
        [self, other].into_iter().find(|taint| !taint.is_clean()).map_or(self, |taint| Taint::all(taint.origin))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Scalar {
    pub bits: u64,
    pub taint: Taint,
}

impl Scalar {
    pub fn of(bits: u64) -> Scalar {
        Scalar { bits, taint: Taint::default() }
    }

    pub fn apply(primitive: Primitive, from: Sort, to: Sort, operands: [Scalar; 3]) -> Scalar {
        let bits = primitive.evaluate(from, to, operands.map(|operand| operand.bits));
        Scalar { bits, taint: taint_of(primitive, from, to, operands) }
    }
}

pub(super) fn taint_of(primitive: Primitive, from: Sort, to: Sort, [a, b, c]: [Scalar; 3]) -> Taint {
    use Primitive::*;
    let any = a.taint.or(b.taint).or(c.taint);
    if any.is_clean() {
        return any;
    }
    let (x, y) = (a.taint.mask & from.mask(), b.taint.mask & from.mask());
    let upwards = |mask: u64| mask | mask.wrapping_neg();
    let mask = match primitive {
        Select if a.taint.is_clean() => return if a.bits != 0 { b.taint } else { c.taint },
        Select => (b.bits ^ c.bits) | b.taint.mask | c.taint.mask,
        IAnd => (x | y) & (a.bits | x) & (b.bits | y),
        IOr => (x | y) & (!a.bits | x) & (!b.bits | y),
        IXor | INot | BitsAs | UResize => x | y,
        SResize | IReverse => primitive.evaluate(from, to, [x, 0, 0]),
        IShl | UShr | SShr if y == 0 => primitive.evaluate(from, to, [x, b.bits, 0]),
        IMul if a.bits | x == 0 || b.bits | y == 0 => 0,
        IAdd | ISub | IMul => upwards(x | y),
        IEq if (a.bits ^ b.bits) & !(x | y) != 0 => 0,
        _ => u64::MAX,
    };
    Taint { mask: mask & to.mask(), ..any }
}
