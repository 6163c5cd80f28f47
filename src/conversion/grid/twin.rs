//! Scalar twins of integers that are likely to be affine, such as a clamped index or the quotient by a row's length.
//!
//! A twin is one scalar and an offset for each lane. If its condition holds, it equals its value in every lane. The
//! ops of every twin are written beside its value's; those that nobody then uses are dead.

use super::divergence::Divergence;
use super::flow::Flow;
use super::integer::{IntOp, known, signed};
use super::ops::{FirstOp, LanesOp};
use super::shape::Shape;
use crate::dialect::llvm::{ICmpPredicate as Is, *};
use crate::ir::{Body, Builder, Op, OpClass, OpState, Point, Type, Value};

/// No offset is larger, so that arithmetic on offsets does not wrap.
const FARTHEST: i64 = 1 << 20;
const SMALL: i64 = 256;

#[derive(Clone)]
pub(super) struct Twin {
    pub base: Value,
    offsets: Vec<i64>,
    /// `None` if it always holds.
    pub holds: Option<Value>,
}

impl Twin {
    fn extent(&self) -> (i64, i64) {
        self.offsets.iter().fold((i64::MAX, i64::MIN), |(least, most), &own| (least.min(own), most.max(own)))
    }

    fn is_flat(&self) -> bool {
        self.offsets.iter().all(|&offset| offset == self.offsets[0])
    }

    /// The value in a lane with this offset.
    fn at(&self, offset: i64, out: &mut Builder<'_>) -> Value {
        if offset == 0 { self.base } else { out.with::<AddOp>(self.base, offset) }
    }

    fn require(&mut self, condition: Value, out: &mut Builder<'_>) {
        self.holds = Some(self.holds.map_or(condition, |holds| out.apply::<AndOp>(&[holds, condition])));
    }

    /// All lanes, as an affine value.
    pub fn value(&self, out: &mut Builder<'_>) -> Value {
        let lanes = LanesOp::build(&self.offsets, out).res(out);
        out.apply::<AddOp>(&[self.base, lanes])
    }

    /// Its least and its greatest lane, on the condition that those between do not wrap round.
    fn ends(&mut self, is_signed: bool, out: &mut Builder<'_>) -> [Value; 2] {
        let (least, most) = self.extent();
        let ends = [self.at(least, out), self.at(most, out)];
        let is_ordered = out.icmp(if is_signed { Is::Sle } else { Is::Ule }, ends[0], ends[1]);
        self.require(is_ordered, out);
        ends
    }
}

/// The twins of a kernel's i32 and i1 values. Those of a condition are flat.
pub(super) struct Twins {
    shapes: Vec<Shape>,
    twins: Vec<Option<Twin>>,
    lanes: usize,
}

impl Twins {
    pub fn shapes(divergence: Divergence<'_>, lanes: usize) -> Twins {
        let shapes = divergence.into_shapes();
        Twins { twins: vec![None; shapes.len()], shapes, lanes }
    }

    pub fn write(&mut self, flow: &Flow, body: &mut Body) {
        for op in flow.blocks.iter().flat_map(|block| block.ops(body)).collect::<Vec<_>>() {
            let Some(result) = op.results(body).next().filter(|&result| !self.is_uniform(result)) else { continue };
            if Form::of(op.def(body)).is_some() && [Type::I1, Type::I32].contains(&result.ty(body)) {
                let (point, location) = (Point::after(op, body), op.location(body));
                let twin = self.result(op, &mut Builder::new(body, point, location));
                let is_near = |twin: &Twin| twin.offsets.iter().all(|offset| offset.abs() < FARTHEST);
                // The shape is better than a guess.
                self.twins[result.index()] =
                    twin.filter(|twin| is_near(twin) && (twin.holds.is_none() || self.is_varying(result)));
            }
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.shapes[value.index()].is_uniform()
    }

    pub fn is_varying(&self, value: Value) -> bool {
        self.shapes[value.index()].affine().is_none()
    }

    /// The twin of a value that is not affine.
    pub fn guess(&self, value: Value) -> Option<&Twin> {
        self.twins[value.index()].as_ref().filter(|_| self.is_varying(value))
    }

    fn flat(&self, base: Value) -> Twin {
        Twin { base, offsets: vec![0; self.lanes], holds: None }
    }

    fn of(&self, value: Value, out: &mut Builder<'_>) -> Option<Twin> {
        if let Some(twin) = &self.twins[value.index()] {
            return Some(twin.clone());
        }
        let (affine, ty) = (self.shapes[value.index()].affine()?, value.ty(out));
        let is_near = |number: &i64| number.unsigned_abs() < FARTHEST as u64;
        let first = affine.first.filter(|_| ty == Type::I32).map(|first| signed(first, 32)).filter(is_near);
        let base = match first {
            Some(_) => out.i32(0),
            None if self.is_uniform(value) => return Some(self.flat(value)),
            None if ty == Type::I32 => FirstOp::build(value, out).res(out),
            None => return None,
        };
        let offsets = (0..self.lanes).map(|lane| Some(affine.offset(lane) + first.unwrap_or(0)).filter(is_near));
        Some(Twin { base, offsets: offsets.collect::<Option<_>>()?, holds: None })
    }

    fn result(&self, op: Op, out: &mut Builder<'_>) -> Option<Twin> {
        let operands = op.operands(out).to_vec();
        operands.iter().all(|&value| !self.is_varying(value) || self.guess(value).is_some()).then_some(())?;
        let mut twins = operands.iter().map(|&value| self.of(value, out)).collect::<Option<Vec<_>>>()?;
        let constants: Vec<_> = operands.iter().map(|&value| known(value, out)).collect();
        let kind = IntOp::of(op.def(out)).filter(|_| operands[0].ty(out) == Type::I32);
        // If its condition fails, a twin has a value that no lane has, such as a divisor of zero.
        let is_total = IntOp::of(op.def(out)).is_none_or(|kind| match kind {
            IntOp::Shl | IntOp::LShr | IntOp::AShr | IntOp::UDiv | IntOp::URem => self.is_uniform(operands[1]),
            IntOp::SDiv | IntOp::SRem => constants[1].is_some(),
            _ => true,
        });
        let mut twin = match (kind, &mut twins[..], &constants[..]) {
            (Some(IntOp::Add), [a, b], _) => linear::<AddOp>(a, b, |a, b| a + b, out),
            (Some(IntOp::Sub), [a, b], _) => linear::<SubOp>(a, b, |a, b| a - b, out),
            (Some(IntOp::Mul), [a, _], &[_, Some(factor)]) | (Some(IntOp::Mul), [_, a], &[Some(factor), _]) => {
                scaled(a, factor, out)
            }
            (Some(IntOp::Shl), [a, _], &[_, Some(amount @ 0..31)]) => scaled(a, 1 << amount, out),
            (_, all, _) if is_total && all.iter().all(Twin::is_flat) => {
                let mut state = OpState::of(op, out);
                state.operands_mut().iter_mut().zip(all).for_each(|(own, twin)| *own = twin.at(twin.offsets[0], out));
                self.flat(out.insert(&mut state).result(0, out))
            }
            (Some(kind @ (IntOp::SMin | IntOp::SMax | IntOp::UMin | IntOp::UMax)), [a, b], _) => {
                let (inner, bound) = if b.is_flat() { (a, b) } else { (b, Some(a).filter(|a| a.is_flat())?) };
                let is_signed = matches!(kind, IntOp::SMin | IntOp::SMax);
                let is_above = matches!(kind, IntOp::SMax | IntOp::UMax);
                beyond(inner, bound, is_above, false, is_signed, out);
                Twin { holds: None, ..inner.clone() }
            }
            (Some(kind), [a, b], &[_, constant]) if b.is_flat() => divided(kind, a, b, constant, out)?,
            (None, [a, b], _) => {
                let compare = ICmpOp::cast(op, out)?;
                let likely = compared(compare.predicate(out), a, b, &constants, out)?;
                self.flat(out.integer(Type::I1, likely.into()))
            }
            (None, [condition, yes, no], _) if op.is::<SelectOp>(out) && yes.is_flat() != no.is_flat() => {
                let (likely, is_taken) =
                    if no.is_flat() { (yes, condition.base) } else { (no, out.not(condition.base)) };
                likely.require(is_taken, out);
                Twin { holds: None, ..likely.clone() }
            }
            _ => return None,
        };
        twins.iter().filter_map(|operand| operand.holds).for_each(|holds| twin.require(holds, out));
        Some(twin)
    }
}

fn linear<T: OpClass>(a: &Twin, b: &Twin, combine: fn(i64, i64) -> i64, out: &mut Builder<'_>) -> Twin {
    let base = if known(b.base, out) == Some(0) { a.base } else { out.apply::<T>(&[a.base, b.base]) };
    Twin { base, offsets: a.offsets.iter().zip(&b.offsets).map(|(&a, &b)| combine(a, b)).collect(), holds: None }
}

fn scaled(a: &Twin, factor: i64, out: &mut Builder<'_>) -> Twin {
    let base = if known(a.base, out) == Some(0) { a.base } else { out.with::<MulOp>(a.base, factor) };
    Twin { base, offsets: a.offsets.iter().map(|offset| offset * factor).collect(), holds: None }
}

/// Requires that all lanes of `inner` lie above the flat `bound`, or else below.
fn beyond(inner: &mut Twin, bound: &Twin, is_above: bool, is_strict: bool, is_signed: bool, out: &mut Builder<'_>) {
    let ([least, most], bound) = (inner.ends(is_signed, out), bound.at(bound.offsets[0], out));
    let less = [[Is::Ule, Is::Ult], [Is::Sle, Is::Slt]][usize::from(is_signed)][usize::from(is_strict)];
    let holds = if is_above { out.icmp(less, bound, least) } else { out.icmp(less, most, bound) };
    inner.require(holds, out);
}

/// The likely result of comparing lanes with a bound: they differ from it, are above one of zero or less, and below
/// any other.
fn compared(is: Is, a: &mut Twin, b: &mut Twin, constants: &[Option<i64>], out: &mut Builder<'_>) -> Option<bool> {
    // A small constant picks some lanes, and is no bound.
    let picks = |constant: i64| constant.abs() <= SMALL && (constant > 0 || is == Is::Eq || is == Is::Ne);
    if constants.iter().flatten().copied().any(picks) {
        return None;
    }
    let (is_less, is_strict, is_signed) = match is {
        Is::Eq | Is::Ne => {
            let apart = linear::<SubOp>(a, b, |a, b| a - b, out);
            let (least, most) = apart.extent();
            let last = apart.at(most, out);
            let holds = out.icmp_with(Is::Ugt, last, most - least);
            a.require(holds, out);
            return Some(is == Is::Ne);
        }
        _ => (
            [Is::Slt, Is::Sle, Is::Ult, Is::Ule].contains(&is),
            [Is::Slt, Is::Sgt, Is::Ult, Is::Ugt].contains(&is),
            [Is::Slt, Is::Sle, Is::Sgt, Is::Sge].contains(&is),
        ),
    };
    let (inner, bound, constant, is_less) = match b.is_flat() {
        true => (a, b, constants[1], is_less),
        false => (b, Some(a).filter(|a| a.is_flat())?, constants[0], !is_less),
    };
    let is_above = constant.is_some_and(|constant| constant <= 0 && (is_signed || constant == 0));
    let likely = is_less != is_above;
    beyond(inner, bound, is_above, is_strict == likely, is_signed, out);
    Some(likely)
}

/// A quotient or a remainder, or a shift or a mask that is one. The guess is that the base is a multiple of a constant
/// divisor, and that all lanes have one quotient by any other.
fn divided(kind: IntOp, a: &mut Twin, b: &Twin, constant: Option<i64>, out: &mut Builder<'_>) -> Option<Twin> {
    let (is_quotient, is_signed, constant) = match (kind, constant) {
        (IntOp::UDiv | IntOp::URem, _) => (kind == IntOp::UDiv, false, constant),
        (IntOp::SDiv | IntOp::SRem, _) => (kind == IntOp::SDiv, true, constant),
        (IntOp::LShr | IntOp::AShr, Some(amount @ 0..31)) => (true, kind == IntOp::AShr, Some(1 << amount)),
        (IntOp::And, Some(mask @ 1..)) if (mask + 1).count_ones() == 1 => (false, false, Some(mask + 1)),
        _ => return None,
    };
    let (least, most) = a.extent();
    // Whether the lanes are split in the same way wherever they start, or most often not at all.
    let is_aligned =
        constant.is_some_and(|divisor| divisor > 0 && divisor.count_ones() == 1 && 0 <= least && least < most);
    (is_aligned || constant.is_none_or(|divisor| divisor > 2 * (most - least))).then_some(())?;
    if !is_aligned {
        *a = Twin { base: a.at(least, out), offsets: a.offsets.iter().map(|own| own - least).collect(), ..*a };
    }
    let (divisor, span) = (constant.filter(|_| is_aligned), a.extent().1);
    let given = constant.map(|divisor| out.i32(divisor)).unwrap_or_else(|| b.at(b.offsets[0], out));
    // A signed op is the unsigned one on numbers that are not negative.
    let limit = if is_signed { i32::MAX.into() } else { i64::from(u32::MAX) };
    let fits = out.icmp_with(Is::Ule, a.base, limit - span);
    a.require(fits, out);
    let given = if constant.is_some() {
        given
    } else {
        let is_positive = out.icmp_with(Is::Sgt, given, 0);
        a.require(is_positive, out);
        out.with::<UMaxOp>(given, 1)
    };
    let rest = out.apply::<URemOp>(&[a.base, given]);
    let rests: Vec<_> = a.offsets.iter().map(|&own| divisor.map_or(own, |divisor| own % divisor)).collect();
    let last = out.with::<AddOp>(rest, *rests.iter().max()?);
    let stays = out.icmp(Is::Ult, last, given);
    a.require(stays, out);
    if !is_quotient {
        return Some(Twin { base: rest, offsets: rests, holds: None });
    }
    let offsets = a.offsets.iter().map(|&own| divisor.map_or(0, |divisor| own / divisor)).collect();
    Some(Twin { base: out.apply::<UDivOp>(&[a.base, given]), offsets, holds: None })
}
