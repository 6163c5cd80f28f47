//! Arithmetic on constants, element by element: the helpers that the prelude's pattern classes name.

use super::{NoMatch, Outcome, Rewriter};
use crate::ir::{Attr, Op, OpDef, Type, Value, Values};
use crate::meaning::constant::{self, Purpose};
use crate::meaning::datum::Shapes;
use crate::meaning::unfold::Instance;
use smallvec::SmallVec;

/// One element of a constant, of at most 64 bits.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Lane {
    /// Its bits, zero-extended.
    pub bits: u64,
    /// Its scalar type.
    pub ty: Type,
}

impl Lane {
    /// The number of bits; 64 for `index`.
    pub fn width(self) -> u32 {
        self.ty.storage_width().unwrap_or(64).clamp(1, 64)
    }

    /// Its value as a signed integer.
    pub fn signed(self) -> i128 {
        ((self.bits as i64) << (64 - self.width()) >> (64 - self.width())).into()
    }

    /// Its value as an unsigned integer.
    pub fn unsigned(self) -> i128 {
        self.bits.into()
    }

    /// Whether it is the most negative integer of its width.
    pub fn is_minimum(self) -> bool {
        self.bits == 1 << (self.width() - 1)
    }

    /// Its value, if it is a float.
    pub fn float(self) -> Option<f64> {
        self.ty.float_kind()?.decode(self.bits)
    }
}

/// What a folding function gives for one element. It is fitted to the result's type.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Number {
    /// An integer, which wraps; or the bits of a float.
    Int(i128),
    /// A float, which is rounded.
    Float(f64),
}

impl From<i128> for Number {
    fn from(value: i128) -> Number {
        Number::Int(value)
    }
}

impl From<bool> for Number {
    fn from(value: bool) -> Number {
        Number::Int(value.into())
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Number {
        Number::Float(value)
    }
}

/// The constant of type `ty` whose every element is `f` of the same element of each of `inputs`. `None` if an input
/// is no number, or `f` gives nothing.
pub fn lanewise<const N: usize>(ty: Type, inputs: [Attr; N], f: impl Fn([Lane; N]) -> Option<Number>) -> Option<Attr> {
    let element = ty.element();
    element.storage_width().filter(|&width| width <= 64)?;
    let count = if inputs.iter().all(|input| input.splat_bits().is_some()) { 1 } else { ty.element_count()? };
    let mut bits = SmallVec::<[u64; 8]>::new();
    for index in 0..count {
        let mut lanes = [Lane { bits: 0, ty }; N];
        for (lane, input) in lanes.iter_mut().zip(inputs) {
            *lane = Lane { bits: input.bits_at(index)?, ty: input.ty()?.element() };
        }
        bits.push(match f(lanes)? {
            Number::Int(value) => value as u64,
            Number::Float(value) => element.float_kind()?.encode(value)?,
        });
    }
    Some(Attr::from_bits(ty, &bits))
}

/// [`lanewise`] of one constant, as a pattern's helper.
pub fn lanewise1<R: Into<Number>>(ty: Type, a: Attr, f: impl Fn(Lane) -> Option<R>, _: &Rewriter<'_>) -> Option<Attr> {
    lanewise(ty, [a], |[a]| f(a).map(Into::into))
}

/// [`lanewise`] of two constants, as a pattern's helper.
pub fn lanewise2<R: Into<Number>>(
    ty: Type,
    a: Attr,
    b: Attr,
    f: impl Fn(Lane, Lane) -> Option<R>,
    _: &Rewriter<'_>,
) -> Option<Attr> {
    lanewise(ty, [a, b], |[a, b]| f(a, b).map(Into::into))
}

/// Replaces `op` with what its meaning gives, if its operands are constants and the result is a value.
pub fn by_meaning(op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
    let constants = constant::of_op(op, rewriter, Purpose::Fold, 64).ok_or(NoMatch::SILENT)?;
    let values = constants.into_iter().zip(op.result_types(rewriter));
    let values = values.map(|(attr, ty)| rewriter.materialize(op, attr, Some(ty))).collect::<Outcome<Values>>()?;
    rewriter.replace(op, &values)
}

/// What the meaning of the op `def` gives for constant operands, if that is a value. The result has the type `ty`, and
/// so has an operand with no type of its own.
pub fn evaluate(def: &'static OpDef, operands: &[Attr], ty: Type) -> Option<Attr> {
    let operands: SmallVec<[_; 3]> = operands.iter().map(|&attr| (attr, attr.ty().unwrap_or(ty))).collect();
    Some(constant::of_instance(Instance::plain(def, ty), &operands, Shapes::of(def.dialect), Purpose::Fold)?[0])
}

/// The low bits of `value`, as an integer scalar or splat.
pub fn int_of(ty: Type, value: i128, _: &Rewriter<'_>) -> Option<Attr> {
    Attr::int(ty, 0).map(|_| Attr::int_wrapping(ty, value))
}

/// The number that `text` spells, as a float scalar or splat.
pub fn float_of(ty: Type, text: &str, _: &Rewriter<'_>) -> Option<Attr> {
    Attr::float(ty, text.parse().ok()?)
}

/// Whether two values have one type.
pub fn same_type(a: Value, b: Value, rewriter: &Rewriter<'_>) -> bool {
    a.ty(rewriter) == b.ty(rewriter)
}
