//! The integer ops that addresses are made of, by kind. Their meanings evaluate them. Values are held sign-extended.

use crate::dialect::llvm::*;
use crate::ir::{OpClass, OpDef, Type};
use crate::meaning::Sort;
use crate::meaning::constant::{self, Purpose};
use crate::meaning::datum::{Datum, Shapes};
use crate::meaning::unfold::Instance;

macro_rules! kinds {
    ($($case:ident $op:ident)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum IntOp { $($case),* }

        impl IntOp {
            const ALL: &[IntOp] = &[$(IntOp::$case),*];

            fn def(self) -> &'static OpDef {
                match self { $(IntOp::$case => $op::def()),* }
            }
        }
    };
}

kinds!(
    Add AddOp Sub SubOp Mul MulOp UDiv UDivOp SDiv SDivOp URem URemOp SRem SRemOp And AndOp Or OrOp XOr XOrOp
    Shl ShlOp LShr LShrOp AShr AShrOp SMin SMinOp SMax SMaxOp UMin UMinOp UMax UMaxOp ZExt ZExtOp SExt SExtOp Trunc TruncOp
);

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
        IntOp::ALL.iter().copied().find(|op| op.def() == def)
    }

    pub fn is_division(self) -> bool {
        matches!(self, IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem)
    }

    /// The result, of `to` bits, for operands of `from` bits; a cast ignores `b`. `None` where LLVM has no value.
    pub fn evaluate(self, a: i64, b: i64, from: u32, to: u32) -> Option<i64> {
        let (def, sort) = (self.def(), Sort::Int(from as u8));
        let operands = [a, b].map(|value| Datum::known(sort, value as u64));
        let (instance, shapes) = (Instance::plain(def, Type::int(to)), Shapes::of(def.dialect));
        let results = constant::results(&instance, &operands[..def.operands.len()], shapes, Purpose::Evaluate)?;
        Some(signed(constant::bits_of(&results[0], Purpose::Evaluate)? as i64, to))
    }
}
