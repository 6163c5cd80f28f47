//! Finds the addresses of all lanes of an access with one test, which the lanewise functions stand behind.

use super::Widener;
use super::blocks::Blocks;
use super::frame::size_of;
use super::lanewise::{Effect, fits};
use super::transpose::Address;
use crate::conversion::grid::divergence::Divergence;
use crate::conversion::grid::integer::{IntOp, known};
use crate::conversion::grid::invocation::{Input, Memory};
use crate::conversion::grid::ops::{AccessOp, Action, GuessOp};
use crate::conversion::memory::FARTHEST;
use crate::dialect::llvm::*;
use crate::ir::{Body, Builder, Op, OpClass, Point, Type, Value, Values};

/// The shortest run of lanes that is worth a guess.
const SHORTEST_RUN: usize = 4;
/// Kernels divide a row of invocations themselves, as with `id / 8` and `id % 8`. These are the runs that are tried then.
pub(super) const SHORT_RUNS: [usize; 2] = [8, SHORTEST_RUN];

/// In a kernel with more, a second way for each would cost clang too much time.
const FEW_ACCESSES: usize = 12;

pub(super) enum Addresses {
    /// Constants tell the lanes apart, or at least those of each run.
    Known(Vec<Address>),
    /// `base` plus `start`, a vector of signed indices times `stride`, and a constant for each lane.
    Indexed { base: Value, start: Value, indices: Value, stride: i64, pattern: Vec<i64> },
}

/// If all the conditions hold, every lane's address is in bounds, and is right if the lane is active.
pub(super) struct Route {
    pub conditions: Vec<Value>,
    pub addresses: Addresses,
}

/// The bytes that a signed index stands for.
pub(super) fn scaled(mut index: Value, stride: Value, out: &mut Builder<'_>) -> Value {
    if index.ty(out).element() == Type::I64 {
        index = out.with::<SMinOp>(index, FARTHEST);
        index = out.with::<SMaxOp>(index, -FARTHEST);
    }
    let wide = out.resize::<SExtOp>(index, Type::I64);
    out.apply::<MulOp>(&[wide, stride])
}

pub(super) fn extent(pattern: &[i64]) -> (i64, i64) {
    pattern.iter().fold((0, 0), |(least, most), &offset| (offset.min(least), offset.max(most)))
}

/// Whether the kernel is like one on tensors of any strides. That divides its number into coordinates, or multiplies it
/// by reciprocals, and the index that it makes of them is mostly that number again.
fn takes_indices_apart(body: &Body) -> bool {
    let divides = |op: Op| match IntOp::of(op.def(body)) {
        Some(IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem) => op.operands(body)[1].constant(body).is_none(),
        Some(IntOp::Mul) => op.result(0, body).ty(body) == Type::I64,
        _ => false,
    };
    body.ops_of::<AccessOp>().nth(FEW_ACCESSES).is_none() && body.unordered_ops().any(divides)
}

impl Widener<'_> {
    /// `start` plus each term, for one lane or else as a vector.
    pub(super) fn sum(&mut self, start: i64, terms: &[(Value, i64)], lane: Option<usize>) -> Value {
        let ty = if lane.is_some() { Type::I64 } else { Type::vector(self.lanes, Type::I64) };
        let (mut fixed, mut parts) = (start, Values::new());
        for &(index, stride) in terms {
            let index = if let Some(lane) = lane { self.lane(index, lane) } else { self.vector(index) };
            match known(index, &self.out).filter(|index| index.unsigned_abs() <= FARTHEST as u64) {
                Some(index) => fixed = fixed.wrapping_add(index.wrapping_mul(stride)),
                None => parts.push(scaled(index, self.integer(ty, stride), &mut self.out)),
            }
        }
        if fixed != 0 || parts.is_empty() {
            parts.insert(0, self.integer(ty, fixed));
        }
        parts[1..].iter().fold(parts[0], |sum, &bytes| self.apply::<AddOp>(&[sum, bytes]))
    }

    /// Whether constants tell the lanes of an index apart. A narrow one may wrap between lanes and still be in bounds.
    fn is_exact(&self, index: Value) -> bool {
        self.is_uniform(index) || !self.is_varying(index) && index.ty(self.source).width() >= Some(32)
    }

    /// The region must be uniform.
    pub(super) fn route(&mut self, op: AccessOp, effect: Effect) -> Route {
        let source = self.source;
        let (base, size, mut conditions) = (self.held(op.base(source)), self.held(op.size(source)), Vec::new());
        let mut terms: Vec<_> = op.terms(source).collect();
        for (index, _) in &mut terms {
            let guess = index.defining_op(source).and_then(|op| GuessOp::cast(op, source));
            if let Some(guess) = guess.filter(|guess| self.is_uniform(guess.holds(source))) {
                *index = guess.twin(source);
                conditions.push(self.held(guess.holds(source)));
            }
        }
        let Widener { divergence, finer, invocation, batching, .. } = *self;
        let run = batching.run();
        // Only an index for each lane can send the idle lanes of a store elsewhere.
        let may_divide = effect.action == Action::Load || effect.action == Action::Store && self.mask.is_none();
        let shorter = SHORT_RUNS.into_iter().zip(finer).filter(|each| may_divide && each.0 < run);
        let shorter =
            shorter.map(|(run, own)| (run, own.get_or_init(|| divergence.in_runs(run, invocation, batching))));
        let Some((pattern, tests)) =
            [(run, divergence)].into_iter().chain(shorter).find_map(|by| self.pattern(&terms, by))
        else {
            return self.indexed(op, effect, base, size);
        };
        let ((least, most), mut lanes) = (extent(&pattern), Vec::new());
        // A test leaves out the idle lanes, which may then lie anywhere.
        let needs_check = effect.is_checked && !(self.is_safe(op) && tests.is_empty());
        for lane in (0..self.lanes).step_by(pattern.len()) {
            let offset = self.sum(op.offset(source), &terms, Some(lane));
            if needs_check {
                let lowest = self.with::<AddOp>(offset, least);
                conditions.push(fits(lowest, most - least + effect.bytes(), size, &mut self.out));
            }
            let start = self.offset(base, offset);
            lanes.extend(pattern.iter().map(|&own| (start, own)));
        }
        conditions.extend(tests);
        Route { conditions, addresses: Addresses::Known(lanes) }
    }

    /// The byte offsets within a run from its first lane, and the tests of what had to be guessed.
    fn pattern(
        &mut self,
        terms: &[(Value, i64)],
        (run, divergence): (usize, &Divergence<'_>),
    ) -> Option<(Vec<i64>, Vec<Value>)> {
        let guessed: Vec<_> = terms.iter().map(|term| term.0).filter(|&index| !self.is_exact(index)).collect();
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
        let (source, is_safe) = (self.source, self.is_safe(op));
        let (mut exact, mut varying): (Vec<_>, Vec<_>) = op.terms(source).partition(|term| self.is_exact(term.0));
        let pattern = self.pattern(&exact, (self.batching.run(), self.divergence));
        let pattern = pattern.map(|(pattern, _)| pattern).filter(|pattern| extent(pattern).0 == 0);
        let pattern = pattern.unwrap_or_else(|| {
            varying.extend(exact.extract_if(.., |term| !self.is_uniform(term.0)));
            vec![0; self.lanes]
        });
        let start = self.sum(op.offset(source), &exact, Some(0));
        let (mut indices, stride) = match varying[..] {
            [(index, stride @ 1..)] if index.ty(source) == Type::I32 && effect.is_checked => {
                (self.vector(index), stride)
            }
            _ => (self.sum(0, &varying, None), 1),
        };
        let (ty, mut conditions) = (self.type_of(indices), Vec::new());
        if let Some(mask) = self.mask.filter(|_| !is_safe) {
            // An idle lane uses the first element, which is checked like any other.
            let zeros = self.null(ty);
            indices = self.select(mask, indices, zeros);
        }
        if effect.is_checked && !is_safe {
            let room = self.apply::<USubSatOp>(&[size, start]);
            let room = self.with::<USubSatOp>(room, extent(&pattern).1 + effect.bytes() - 1);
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
        Route { conditions, addresses: Addresses::Indexed { base, start, indices, stride, pattern } }
    }

    /// Whether the lanes turn out to be neighbours, and their addresses if so.
    pub(super) fn as_row(&mut self, effect: Effect, addresses: &Addresses) -> Option<(Value, Vec<Address>)> {
        let &Addresses::Indexed { base, start, indices, stride, ref pattern } = addresses else { return None };
        let suits = (effect.action == Action::Load || effect.action == Action::Store)
            && !effect.is_exclusive
            && (stride, self.type_of(indices).element()) == (effect.bytes(), Type::I32)
            && pattern.iter().all(|&offset| offset == 0)
            && takes_indices_apart(self.source);
        suits.then_some(())?;
        let (lanes, first) = (self.lanes as i64, self.part(indices, 0));
        let expected = [self.splat(first, self.lanes), self.integers(Type::I32, 0..lanes)];
        let expected = self.apply::<AddOp>(&expected);
        let agree = self.icmp(ICmpPredicate::Eq, indices, expected);
        let (start, first) = (self.offset(base, start), self.convert::<SExtOp>(first, Type::I64));
        let start = self.element_at(start, first, stride);
        Some((self.all(agree), (0..lanes).map(|lane| (start, lane * stride)).collect()))
    }

    /// Sends the idle lanes to the spare bytes after the kernel's own memory, if that is where the access is.
    pub(super) fn divert(&mut self, op: AccessOp, mask: Value, addresses: &mut Addresses) -> bool {
        let Addresses::Indexed { start, indices, stride, pattern, .. } = addresses else { return false };
        let Some(Input::Memory(index)) = self.input(op.base(self.source)) else { return false };
        let (Memory::Shared { bytes, .. } | Memory::Private { bytes }) = self.invocation.memories[index] else {
            return false;
        };
        if bytes >= 1 << 30 {
            return false;
        }
        let (narrow, first) = (self.resize::<ZExtOp>(*indices, Type::I32), self.convert::<TruncOp>(*start, Type::I32));
        let parts = [
            self.with::<MulOp>(narrow, *stride),
            self.splat(first, self.lanes),
            self.integers(Type::I32, pattern.iter().copied()),
        ];
        let offsets = parts[1..].iter().fold(parts[0], |sum, &part| self.apply::<AddOp>(&[sum, part]));
        let spare = self.integer(Type::vector(self.lanes, Type::I32), (bytes + 15) & -16);
        (*start, *indices, *stride) = (self.i64(0), self.select(mask, offsets, spare), 1);
        pattern.fill(0);
        true
    }

    /// Has `access` use the address of each lane.
    pub(super) fn with_addresses<R>(
        &mut self,
        addresses: Addresses,
        access: impl FnOnce(&[Address], &mut Builder<'_>) -> R,
    ) -> R {
        let (base, start, indices, stride, pattern) = match addresses {
            Addresses::Known(lanes) => return access(&lanes, &mut self.out),
            Addresses::Indexed { base, start, indices, stride, pattern } => (base, start, indices, stride, pattern),
        };
        // Loading a lane is cheaper than extracting it. Only `volatile` keeps LLVM from undoing that.
        let (ty, start, out) = (self.type_of(indices).element(), self.offset(base, start), &mut self.out);
        let (tray, mut steps) = (self.frame.tray(self.lanes, out), Vec::new());
        out.store(indices, tray);
        let block = out.point.block(out).expect("the builder is in a block");
        let address = |(own, lane): (i64, i64)| {
            let before = block.last_op(out);
            let index = LoadOp::build(ty, out.offset_by(tray, lane * size_of(ty)), out);
            index.set_volatile_(true, out);
            let index = out.resize::<SExtOp>(index.res(out), Type::I64);
            let address = out.element_at(start, index, stride);
            steps.push(std::iter::successors(before, |op| op.next(out)).skip(1).collect::<Vec<_>>());
            (address, own)
        };
        let lanes: Vec<_> = pattern.into_iter().zip(0..).map(address).collect();
        let result = access(&lanes, out);
        // Each is computed as late as it can be, or they would not all fit in registers.
        for (&(address, _), ops) in lanes.iter().zip(steps) {
            let first_use = address.uses(out).map(|each| each.op).min_by_key(|op| op.index());
            first_use.into_iter().for_each(|user| ops.iter().for_each(|&op| out.place(op, Point::Before(user))));
        }
        result
    }
}
