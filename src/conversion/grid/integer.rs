//! The integer ops that addresses are made of, evaluated at compile time. Values are held sign-extended.

use crate::dialect::llvm::*;
use crate::ir::{OpClass, OpDef};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    XOr,
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    ZExt,
    SExt,
    Trunc,
}

/// The low `width` bits, sign-extended.
pub(super) fn signed(value: i64, width: u32) -> i64 {
    value << (64 - width) >> (64 - width)
}

/// The low `width` bits, zero-extended.
pub(super) fn unsigned(value: i64, width: u32) -> u64 {
    (value as u64) << (64 - width) >> (64 - width)
}

impl IntOp {
    pub fn of(def: &'static OpDef) -> Option<IntOp> {
        macro_rules! table {
            ($($case:ident $op:ident)*) => { [$(($op::def(), IntOp::$case)),*] };
        }
        let table = table!(
            Add AddOp Sub SubOp Mul MulOp UDiv UDivOp SDiv SDivOp URem URemOp SRem SRemOp And AndOp Or OrOp XOr XOrOp
            Shl ShlOp LShr LShrOp AShr AShrOp SMin SMinOp SMax SMaxOp UMin UMinOp UMax UMaxOp
            ZExt ZExtOp SExt SExtOp Trunc TruncOp
        );
        table.into_iter().find(|row| row.0 == def).map(|row| row.1)
    }

    pub fn is_division(self) -> bool {
        matches!(self, IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem)
    }

    /// The result, of `to` bits, for operands of `from` bits; a cast ignores `b`. `None` where LLVM has no value.
    pub fn evaluate(self, a: i64, b: i64, from: u32, to: u32) -> Option<i64> {
        let (ua, ub) = (unsigned(a, from), unsigned(b, from));
        let amount = (ub < from.into()).then_some(ub);
        let result = match self {
            IntOp::Add => a.wrapping_add(b),
            IntOp::Sub => a.wrapping_sub(b),
            IntOp::Mul => a.wrapping_mul(b),
            IntOp::UDiv => ua.checked_div(ub)? as i64,
            IntOp::SDiv => a.checked_div(b)?,
            IntOp::URem => ua.checked_rem(ub)? as i64,
            IntOp::SRem => a.checked_rem(b)?,
            IntOp::And => a & b,
            IntOp::Or => a | b,
            IntOp::XOr => a ^ b,
            IntOp::Shl => a << amount?,
            IntOp::LShr => (ua >> amount?) as i64,
            IntOp::AShr => a >> amount?,
            IntOp::SMin => a.min(b),
            IntOp::SMax => a.max(b),
            IntOp::UMin => ua.min(ub) as i64,
            IntOp::UMax => ua.max(ub) as i64,
            IntOp::ZExt => ua as i64,
            IntOp::SExt | IntOp::Trunc => a,
        };
        Some(signed(result, to))
    }
}
