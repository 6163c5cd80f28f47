//! Finds the addresses of all lanes of an access with one test, which the lanewise functions stand behind.

use super::Widener;
use super::blocks::Blocks;
use super::lanewise::{Effect, fits};
use crate::conversion::grid::ops::AccessOp;
use crate::dialect::llvm::*;
use crate::ir::{Type, Value};

/// A 64-bit index is clamped to this, so that no offset wraps round into its region.
const FARTHEST: i64 = 1 << 40;
/// The shortest run of lanes that is worth a guess.
const SHORTEST_RUN: usize = 4;

pub(super) enum Addresses {
    /// Runs of lanes, each from one of `starts` with the same byte offsets.
    Runs { starts: Vec<Value>, pattern: Vec<i64> },
    /// `start` plus a vector of unsigned indices times `stride`.
    Indexed { start: Value, indices: Value, stride: i64 },
}

/// If all the conditions hold, every lane's address is in bounds, and is right if the lane is active.
pub(super) struct Route {
    pub conditions: Vec<Value>,
    pub addresses: Addresses,
}

impl Widener<'_> {
    fn terms(&self, op: AccessOp) -> Vec<(Value, i64)> {
        op.indices(self.source).iter().copied().zip(op.strides(self.source).iter().copied()).collect()
    }

    /// `start` plus each term, for one lane or else as a vector.
    fn sum(&mut self, start: i64, terms: &[(Value, i64)], lane: Option<usize>) -> Value {
        let start = self.integer(if lane.is_some() { Type::I64 } else { Type::vector(self.lanes, Type::I64) }, start);
        terms.iter().fold(start, |sum, &(index, stride)| {
            let mut wide = if let Some(lane) = lane { self.lane(index, lane) } else { self.vector(index) };
            if index.ty(self.source) == Type::I64 {
                wide = self.with::<SMinOp>(wide, FARTHEST);
                wide = self.with::<SMaxOp>(wide, -FARTHEST);
            }
            let wide = self.resize::<SExtOp>(wide, Type::I64);
            let bytes = self.with::<MulOp>(wide, stride);
            self.apply::<AddOp>(&[sum, bytes])
        })
    }

    /// The byte offset of one lane, or else of all.
    pub(super) fn offsets(&mut self, op: AccessOp, lane: Option<usize>) -> Value {
        self.sum(op.offset(self.source), &self.terms(op), lane)
    }

    /// The region must be uniform.
    pub(super) fn route(&mut self, op: AccessOp, effect: Effect) -> Route {
        let (base, size) = (self.held(op.base(self.source)), self.held(op.size(self.source)));
        let Some((pattern, mut conditions)) = self.pattern(&self.terms(op)) else {
            return self.indexed(op, effect, base, size);
        };
        let (least, most) = pattern.iter().fold((0, 0), |(least, most), &offset| (offset.min(least), offset.max(most)));
        let mut starts = Vec::new();
        for lane in (0..self.lanes).step_by(pattern.len()) {
            let offset = self.offsets(op, Some(lane));
            if effect.is_checked {
                let lowest = self.with::<AddOp>(offset, least);
                conditions.push(fits(lowest, most - least + effect.bytes(), size, &mut self.out));
            }
            starts.push(self.offset(base, offset));
        }
        Route { conditions, addresses: Addresses::Runs { starts, pattern } }
    }

    /// The byte offsets within a run from its first lane, and the tests of what had to be guessed.
    fn pattern(&mut self, terms: &[(Value, i64)]) -> Option<(Vec<i64>, Vec<Value>)> {
        let (divergence, run) = (self.divergence, self.batching.run());
        // A narrow index may wrap between lanes and still be in bounds, so it is tested like a guess.
        let is_exact = |index: Value| {
            divergence.shape(index).is_uniform() || !self.is_varying(index) && index.ty(self.source).width() >= Some(32)
        };
        let guessed: Vec<_> = terms.iter().map(|term| term.0).filter(|&index| !is_exact(index)).collect();
        let length = if guessed.is_empty() { self.lanes } else { Some(run).filter(|&run| run >= SHORTEST_RUN)? };
        let offset = |lane: usize| {
            terms.iter().try_fold(0i64, |sum, &(index, stride)| {
                let shape = divergence.shape(index);
                let own = if guessed.is_empty() {
                    shape.affine()?.offset(lane)
                } else {
                    shape.step(run)?.checked_mul(lane as i64)?
                };
                sum.checked_add(own.checked_mul(stride)?).filter(|sum| sum.unsigned_abs() < 1 << 30)
            })
        };
        let pattern = (0..length).map(offset).collect::<Option<Vec<_>>>()?;
        let mut tests = Vec::new();
        for index in guessed {
            let (actual, step, lanes, run) =
                (self.vector(index), divergence.shape(index).step(run)?, self.lanes as i64, run as i64);
            let ty = if index.ty(self.source) == Type::I64 { Type::I64 } else { Type::I32 };
            let actual = self.resize::<SExtOp>(actual, ty);
            let firsts = self.shuffle(actual, actual, (0..lanes).map(|lane| lane - lane % run));
            let steps = self.integers(ty, (0..lanes).map(|lane| (lane % run).wrapping_mul(step)));
            let expected = self.apply::<AddOp>(&[firsts, steps]);
            let differs = [self.icmp(ICmpPredicate::Ne, actual, expected), self.active()];
            let differs = self.apply::<AndOp>(&differs);
            let is_wrong = self.any(differs);
            tests.push(self.not(is_wrong));
        }
        Some((pattern, tests))
    }

    fn indexed(&mut self, op: AccessOp, effect: Effect, base: Value, size: Value) -> Route {
        let (uniform, varying): (Vec<_>, Vec<_>) = self.terms(op).into_iter().partition(|term| self.is_uniform(term.0));
        let start = self.sum(op.offset(self.source), &uniform, Some(0));
        let (indices, stride) = match varying[..] {
            [(index, stride @ 1..)] if index.ty(self.source) == Type::I32 && effect.is_checked => {
                (self.vector(index), stride)
            }
            _ => (self.sum(0, &varying, None), 1),
        };
        // An idle lane uses the first element, which is checked like any other.
        let (ty, active) = (self.type_of(indices), self.active());
        let zeros = self.null(ty);
        let indices = self.select(active, indices, zeros);
        let mut conditions = Vec::new();
        if effect.is_checked {
            let room = self.apply::<USubSatOp>(&[size, start]);
            let room = self.with::<USubSatOp>(room, effect.bytes() - 1);
            let room = self.with::<AddOp>(room, stride - 1);
            let mut count = self.with::<UDivOp>(room, stride);
            if ty.element() == Type::I32 {
                count = self.with::<UMinOp>(count, i32::MAX.into());
                count = self.convert::<TruncOp>(count, Type::I32);
            }
            let count = self.splat(count, self.lanes);
            let is_inside = self.icmp(ICmpPredicate::Ult, indices, count);
            conditions.push(self.all(is_inside));
        }
        Route { conditions, addresses: Addresses::Indexed { start: self.offset(base, start), indices, stride } }
    }

    /// The address of each lane.
    pub(super) fn each_address(&mut self, addresses: &Addresses) -> Vec<Value> {
        let address = |lane: usize| match *addresses {
            Addresses::Runs { ref starts, ref pattern } => {
                self.out.offset_by(starts[lane / pattern.len()], pattern[lane % pattern.len()])
            }
            Addresses::Indexed { start, indices, stride } => {
                let index = self.out.part(indices, lane);
                self.out.element_at(start, index, stride)
            }
        };
        (0..self.lanes).map(address).collect()
    }
}
