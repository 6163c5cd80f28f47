//! How a value differs from lane to lane, and what each op makes of that.
//!
//! A shape describes all lanes, active or not, since arithmetic is never masked.

use std::rc::Rc;

use super::integer::{IntOp, signed, unsigned};

#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    /// Lane 0's value plus known offsets, so one scalar computes it.
    Affine(Affine),
    /// It needs a vector. The number is a guess, to be tested at run time, at the step from a lane to the next in a run.
    Varying(Option<i64>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Affine {
    /// Each lane's value less lane 0's, wrapping; empty if all are zero.
    offsets: Rc<[i64]>,
    /// The low bits of lane 0's value that are known to be zero.
    zeros: u32,
    /// Lane 0's value, if it is a known integer.
    pub first: Option<i64>,
}

impl Affine {
    fn new(offsets: impl Iterator<Item = i64>, zeros: u32, first: Option<i64>) -> Affine {
        let offsets: Rc<[i64]> = offsets.collect();
        let offsets = if offsets.iter().all(|&offset| offset == 0) { Rc::default() } else { offsets };
        Affine { offsets, zeros: first.map_or(zeros.min(64), i64::trailing_zeros), first }
    }

    pub fn offset(&self, lane: usize) -> i64 {
        self.offsets.get(lane).copied().unwrap_or(0)
    }

    fn constant(&self) -> Option<i64> {
        self.first.filter(|_| self.offsets.is_empty())
    }

    /// How many low bits the offsets take, if lane 0 has none of them set: adding an offset then never carries.
    pub fn offset_bits(&self) -> Option<u32> {
        let all = self.offsets.iter().fold(0, |all, offset| all | offset);
        Some(64 - all.leading_zeros()).filter(|&bits| all >= 0 && bits <= self.zeros)
    }
}

impl Shape {
    pub fn uniform(value: Option<i64>) -> Shape {
        Shape::Affine(Affine::new(std::iter::empty(), 0, value))
    }

    /// These very values.
    pub fn known(lanes: &[i64], width: u32) -> Shape {
        let offsets = lanes.iter().map(|lane| signed(lane.wrapping_sub(lanes[0]), width));
        Shape::Affine(Affine::new(offsets, 0, Some(lanes[0])))
    }

    pub fn affine(&self) -> Option<&Affine> {
        if let Shape::Affine(affine) = self { Some(affine) } else { None }
    }

    pub fn is_uniform(&self) -> bool {
        self.affine().is_some_and(|affine| affine.offsets.is_empty())
    }

    pub fn constant(&self) -> Option<i64> {
        self.affine()?.constant()
    }

    /// Whether all lanes are less than `bound` if any is: they fill an aligned range, inside which `bound` cannot be.
    pub fn lies_on_one_side_of(&self, bound: &Shape) -> bool {
        let bits = self.affine().and_then(Affine::offset_bits).filter(|&bits| bits < 31);
        bound.is_uniform() && bits.zip(bound.affine()).is_some_and(|(bits, bound)| bits <= bound.zeros)
    }

    /// The step from a lane to the next within each run of this length: known, or guessed.
    pub fn step(&self, run: usize) -> Option<i64> {
        match self {
            Shape::Varying(guess) => *guess,
            Shape::Affine(Affine { offsets, .. }) => {
                let mut steps =
                    offsets.chunks(run).flat_map(|run| run.windows(2)).map(|pair| pair[1].wrapping_sub(pair[0]));
                let first = steps.next().unwrap_or(0);
                steps.all(|step| step == first).then_some(first)
            }
        }
    }

    /// The shape of a value that is this one in all lanes, or `other` in all lanes.
    pub fn either(&self, other: &Shape, run: usize) -> Shape {
        match (self, other) {
            (Shape::Affine(a), Shape::Affine(b)) if a.offsets == b.offsets => Shape::Affine(Affine {
                offsets: a.offsets.clone(),
                zeros: a.zeros.min(b.zeros),
                first: a.first.filter(|_| a.first == b.first),
            }),
            _ => Shape::Varying(likelier(self.step(run), other.step(run))),
        }
    }

    /// The shape of a value that has this one's in each lane, but from different times or places.
    pub fn mixed(&self, run: usize) -> Shape {
        Shape::Varying(self.step(run).filter(|&step| step != 0))
    }

    /// The result of an op about which nothing more is known.
    pub fn opaque<'a>(mut operands: impl Iterator<Item = &'a Shape> + Clone, run: usize) -> Shape {
        if operands.clone().all(Shape::is_uniform) {
            return Shape::uniform(None);
        }
        Shape::Varying(operands.all(|operand| operand.step(run) == Some(0)).then_some(0))
    }

    /// The result of an integer op on operands of `from` bits. A cast has its operand twice.
    pub fn of_integer(op: IntOp, a: &Shape, b: &Shape, (from, to): (u32, u32), run: usize) -> Shape {
        let commutes = matches!(op, IntOp::Mul | IntOp::And | IntOp::Or | IntOp::XOr);
        let (a, b) = if commutes && a.constant().is_some() { (b, a) } else { (a, b) };
        let exact = a
            .affine()
            .zip(b.affine())
            .and_then(|(a, b)| evaluated(op, a, b, from, to).or_else(|| affine(op, a, b, from, to)));
        exact.unwrap_or_else(|| Shape::Varying(guess(op, a, b, run)))
    }
}

/// Of two steps, that of the value which is not a mere bound or default.
fn likelier(a: Option<i64>, b: Option<i64>) -> Option<i64> {
    match (a?, b?) {
        (0, step) | (step, 0) => Some(step),
        (a, b) => (a == b).then_some(a),
    }
}

fn evaluated(op: IntOp, a: &Affine, b: &Affine, from: u32, to: u32) -> Option<Shape> {
    let value = |of: &Affine, lane| Some(signed(of.first?.wrapping_add(of.offset(lane)), from));
    let lanes = 0..a.offsets.len().max(b.offsets.len()).max(1);
    let lanes: Option<Vec<_>> = lanes.map(|lane| op.evaluate(value(a, lane)?, value(b, lane)?, from, to)).collect();
    Some(Shape::known(&lanes?, to))
}

fn affine(op: IntOp, a: &Affine, b: &Affine, from: u32, to: u32) -> Option<Shape> {
    let lanes = a.offsets.len().max(b.offsets.len());
    let each = |offset: &dyn Fn(i64, i64) -> i64, zeros: u32| {
        let offsets = (0..lanes).map(|lane| signed(offset(a.offset(lane), b.offset(lane)), to));
        Some(Shape::Affine(Affine::new(offsets, zeros, (zeros >= to).then_some(0))))
    };
    let constant = b.constant().map(|value| unsigned(value, from));
    match (op, constant) {
        (IntOp::Add, _) => each(&i64::wrapping_add, a.zeros.min(b.zeros)),
        (IntOp::Sub, _) => each(&i64::wrapping_sub, a.zeros.min(b.zeros)),
        (IntOp::Mul, _) if lanes == 0 || constant.is_some() => {
            each(&|a, _| a.wrapping_mul(constant.unwrap_or(0) as i64), a.zeros + b.zeros)
        }
        (IntOp::Shl, Some(amount)) if amount < from.into() => each(&|a, _| a << amount, a.zeros + amount as u32),
        (IntOp::Trunc, _) => each(&|a, _| a, a.zeros),
        (IntOp::ZExt | IntOp::SExt, _) if a.offset_bits()? < from => each(&|a, _| a, a.zeros),
        (IntOp::LShr | IntOp::AShr, Some(amount)) if amount < from.into() && a.offset_bits()? < from => {
            each(&|a, _| a >> amount, a.zeros.saturating_sub(amount as u32))
        }
        (IntOp::And, Some(mask)) if a.offset_bits().is_some() => {
            each(&|a, _| a & mask as i64, (mask & u64::MAX.checked_shl(a.zeros).unwrap_or(0)).trailing_zeros())
        }
        (IntOp::Or | IntOp::XOr, Some(bits)) if a.offset_bits().is_some() => {
            let combined = |offset| op.evaluate(offset, bits as i64, 64, 64).expect("any bits can be combined");
            each(&|a, _| combined(a).wrapping_sub(combined(0)), a.zeros.min(b.zeros))
        }
        (IntOp::UDiv | IntOp::URem, Some(divisor)) if divisor.is_power_of_two() => {
            let (op, operand) =
                if op == IntOp::UDiv { (IntOp::LShr, b.zeros.into()) } else { (IntOp::And, divisor - 1) };
            affine(op, a, Shape::uniform(Some(operand as i64)).affine()?, from, to)
        }
        (IntOp::UDiv, Some(1..)) if a.offset_bits()? <= b.zeros => each(&|_, _| 0, 0),
        (IntOp::URem, Some(1..)) if a.offset_bits()? <= b.zeros => each(&|a, _| a, a.zeros.min(b.zeros)),
        _ if lanes == 0 => Some(Shape::uniform(None)),
        _ => None,
    }
}

fn guess(op: IntOp, a: &Shape, b: &Shape, run: usize) -> Option<i64> {
    let (first, second, constant) = (a.step(run)?, b.step(run)?, b.constant());
    // A small constant divisor splits a run. Any other is taken to be the length of a row.
    let spans_run = second == 0 && constant.is_none_or(|divisor| divisor >= first.saturating_mul(run as i64));
    let divides_step = constant.is_some_and(|divisor| divisor > 0 && first % divisor == 0);
    match op {
        _ if first == 0 && second == 0 => Some(0),
        IntOp::Add | IntOp::Or => first.checked_add(second),
        IntOp::Sub => first.checked_sub(second),
        IntOp::Mul => first.checked_mul(constant?),
        IntOp::Shl => first.checked_mul(1 << constant.filter(|amount| (0..32).contains(amount))?),
        IntOp::ZExt | IntOp::SExt | IntOp::Trunc => Some(first),
        IntOp::SMin | IntOp::SMax | IntOp::UMin | IntOp::UMax => likelier(Some(first), Some(second)),
        IntOp::UDiv if divides_step => Some(first / constant?),
        IntOp::URem if divides_step => Some(0),
        IntOp::URem | IntOp::SRem if spans_run => Some(first),
        IntOp::UDiv | IntOp::SDiv if spans_run => Some(0),
        IntOp::And
            if second == 0
                && constant
                    .is_none_or(|mask| 1 << mask.trailing_ones().min(32) >= first.saturating_mul(run as i64)) =>
        {
            Some(first)
        }
        IntOp::LShr | IntOp::AShr => {
            let unit = 1i64 << constant.filter(|amount| (0..32).contains(amount))?;
            if first % unit == 0 { Some(first / unit) } else { (unit >= first.saturating_mul(run as i64)).then_some(0) }
        }
        _ => None,
    }
}
