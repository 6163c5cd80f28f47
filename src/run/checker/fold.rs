//! How atomics and reductions combine two scalars.

use super::scalar::Scalar;
use crate::dialect::spirv::grammar::Op as Core;
use crate::meaning::{Primitive, Sort};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fold {
    Apply(Primitive),
    /// By this test for less. A NaN gives way to a number.
    Least(Primitive),
    Greatest(Primitive),
}

impl Fold {
    pub fn of(core: Core) -> Option<Fold> {
        use {Core::*, Fold::*, Primitive as P};
        Some(match core {
            GroupNonUniformIAdd | GroupIAdd | AtomicIAdd | AtomicIIncrement => Apply(P::IAdd),
            AtomicISub | AtomicIDecrement => Apply(P::ISub),
            GroupNonUniformFAdd | GroupFAdd | AtomicFAddEXT => Apply(P::FAdd),
            GroupNonUniformIMul | GroupIMulKHR => Apply(P::IMul),
            GroupNonUniformFMul | GroupFMulKHR => Apply(P::FMul),
            GroupNonUniformSMin | GroupSMin | AtomicSMin => Least(P::SLt),
            GroupNonUniformSMax | GroupSMax | AtomicSMax => Greatest(P::SLt),
            GroupNonUniformUMin | GroupUMin | AtomicUMin => Least(P::ULt),
            GroupNonUniformUMax | GroupUMax | AtomicUMax => Greatest(P::ULt),
            GroupNonUniformFMin | GroupFMin | AtomicFMinEXT => Least(P::FLt),
            GroupNonUniformFMax | GroupFMax | AtomicFMaxEXT => Greatest(P::FLt),
            GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd | AtomicAnd => Apply(P::IAnd),
            GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr | AtomicOr => Apply(P::IOr),
            GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor | AtomicXor => Apply(P::IXor),
            _ => return None,
        })
    }

    pub fn takes(self, sort: Sort) -> bool {
        let (Fold::Apply(primitive) | Fold::Least(primitive) | Fold::Greatest(primitive)) = self;
        match primitive {
            Primitive::FAdd | Primitive::FMul | Primitive::FLt => sort.is_real(),
            _ => matches!(sort, Sort::Int(_)),
        }
    }

    /// The value that changes nothing.
    pub fn identity(self, sort: Sort) -> Scalar {
        use {Fold::*, Primitive::*};
        Scalar::of(match self {
            Apply(FAdd) => sort.encode(-0.0),
            Apply(FMul) => sort.encode(1.0),
            Apply(IMul) => 1,
            Apply(IAnd) | Least(ULt) => sort.mask(),
            Least(SLt) => sort.mask() >> 1,
            Greatest(SLt) => (sort.mask() >> 1) + 1,
            Least(FLt) => sort.encode(f64::INFINITY),
            Greatest(FLt) => sort.encode(f64::NEG_INFINITY),
            _ => 0,
        })
    }

    pub fn apply(self, sort: Sort, a: Scalar, b: Scalar) -> Scalar {
        let (test, order) = match self {
            Fold::Apply(primitive) => return Scalar::apply(primitive, sort, sort, [a, b, Scalar::of(0)]),
            Fold::Least(test) => (test, [b.bits, a.bits, 0]),
            Fold::Greatest(test) => (test, [a.bits, b.bits, 0]),
        };
        let takes_second =
            test.evaluate(sort, Sort::BOOL, order) != 0 || sort.is_float() && sort.decode(a.bits).is_nan();
        Scalar { bits: if takes_second { b.bits } else { a.bits }, taint: a.taint.or(b.taint) }
    }
}
