//! The integer ops that addresses are made of, by kind. Their meanings evaluate them. Values are held sign-extended.

use crate::dialect::llvm::*;
use crate::dialect::range::{IntRange, RangeQuery, transfer};
use crate::ir::{Attr, Body, Op, OpClass, OpDef, Type, Value};
use crate::meaning::Sort;
use crate::meaning::constant::{self, Purpose};
use crate::meaning::datum::{Datum, Shapes};
use crate::meaning::unfold::Instance;

macro_rules! kinds {
    ($($case:ident $op:ident $range:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum IntOp { $($case),* }

        impl IntOp {
            const ALL: &[IntOp] = &[$(IntOp::$case),*];

            fn def(self) -> &'static OpDef {
                match self { $(IntOp::$case => $op::def()),* }
            }

            /// What bounds its result.
            pub fn transfer(self) -> fn(&Body, &RangeQuery<'_>) -> Option<IntRange> {
                match self { $(IntOp::$case => transfer::$range),* }
            }
        }
    };
}

kinds!(
    Add AddOp add, Sub SubOp sub, Mul MulOp mul, And AndOp and, Or OrOp or, XOr XOrOp xor,
    UDiv UDivOp div_unsigned, SDiv SDivOp div_signed, URem URemOp rem_unsigned, SRem SRemOp rem_signed,
    Shl ShlOp shl, LShr LShrOp shr_unsigned, AShr AShrOp shr_signed,
    SMin SMinOp min_signed, SMax SMaxOp max_signed, UMin UMinOp min_unsigned, UMax UMaxOp max_unsigned,
    ZExt ZExtOp cast_unsigned, SExt SExtOp cast_signed, Trunc TruncOp cast_signed,
);

/// The value, if it is an integer constant.
pub(super) fn known(value: Value, body: &Body) -> Option<i64> {
    value.constant(body)?.as_int().map(|integer| integer as i64)
}

/// What an op from integers to an integer gives for these operands, if that is a value.
pub(super) fn evaluate(op: Op, operands: &[Attr], body: &Body) -> Option<Attr> {
    let (def, types) = (op.def(body), body.types_of(op.operands(body)));
    let is_plain = |ty: &Type| ty.is_integer() && ty.width() <= Some(64);
    Form::of(def).filter(|_| types.iter().chain(&op.result_types(body)).all(is_plain))?;
    let operands: Vec<_> = operands.iter().copied().zip(types).collect();
    Some(constant::of_instance(Instance::of(op, body), &operands, Shapes::of(def.dialect), Purpose::Evaluate)?[0])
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
