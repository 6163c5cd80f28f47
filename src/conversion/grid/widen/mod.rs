//! Turns one invocation into the function that runs whole workgroups, a batch of invocations at a time.
//!
//! An affine value is computed once, for lane 0, and a varying one as a vector. Only memory accesses and the values
//! that lanes bring to a block are masked. Whatever outlives its block is kept in a variable: one that also outlives a
//! barrier lies in the batch's frame, and LLVM turns the others back into registers.

mod access;
mod atomic;
mod blocks;
mod control;
mod dispatch;
mod frame;
mod half;
mod idle;
mod lanewise;
mod lazy;
mod overlap;
mod parts;
mod pending;
mod prefetch;
mod private;
mod rounds;
mod route;
mod table;
mod transpose;

use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;

use super::divergence::Divergence;
use super::flow::Flow;
use super::integer::IntOp;
use super::invocation::{Batching, Invocation};
use super::ops::{AccessOp, ActiveOp, BallotOp, BarrierOp, FirstOp, GuessOp, LanesOp, ShuffleOp, SyncOp};
use crate::dialect::llvm::*;
use crate::ir::{Block, Body, Builder, Location, Name, Op, OpClass, OpState, Point, Scope, Traits, Type, Value};
use blocks::Blocks;
use dispatch::Order;
pub(super) use dispatch::{UNALIASED, Widened, signature};
pub(super) use parts::split_long_blocks;

/// The most ops that are repeated at each use of a value, to spare it a variable and show LLVM its range.
const REPEATED_OPS: u32 = 8;

struct Widener<'a> {
    out: Builder<'a>,
    source: &'a Body,
    flow: &'a Flow,
    divergence: &'a Divergence<'a>,
    finer: &'a [OnceCell<Divergence<'a>>; route::SHORT_RUNS.len()],
    invocation: &'a Invocation,
    /// The accesses that need no bounds check.
    safe: FxHashSet<Op>,
    lazy: lazy::Lazy,
    batching: Batching,
    lanes: usize,
    /// By value of the source, what stands for it in its own block.
    local: Vec<Option<Value>>,
    /// By value of the source, the ops that compute it from inputs alone, if they are few.
    costs: Vec<Option<u32>>,
    /// The variables of the source's values, and those of the lanes that wait at each block.
    homes: FxHashMap<Value, Value>,
    masks: FxHashMap<usize, Value>,
    has_halves: bool,
    /// By f16 value of the result, the same as an f32, where that is at hand.
    extensions: FxHashMap<Value, Value>,
    /// The block that is being widened, and its active lanes unless all are.
    at: usize,
    mask: Option<Value>,
    /// The active lanes as i32s, all ones or all zeros.
    words: Value,
    /// Where each block of the source starts.
    starts: Vec<Block>,
    skeleton: dispatch::Skeleton,
    frame: frame::Frame,
    helpers: lanewise::Helpers,
}

impl<'a> Emit<'a> for Widener<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.out
    }
}

/// `name` is that of the function, and starts those of the symbols that it needs.
pub(super) fn widen(
    scope: &Scope<'_>,
    invocation: &Invocation,
    flow: &Flow,
    batching: Batching,
    name: Name,
    location: Location,
) -> Widened {
    let (source, mut body) = (&**scope, Body::default());
    let divergence = &Divergence::of(source, invocation, flow, batching);
    let finer = &Default::default();
    let entry = body.append_block(crate::ir::Region::ROOT, signature().inputs());
    let mut out = Builder::new(&mut body, Point::End(entry), location);
    let order = if batching.batches() > 1 && source.top_ops().any(|op| op.is::<BarrierOp>(source)) {
        Order::Rounds { are_uniform: Divergence::has_uniform_barriers(source, invocation, flow, batching) }
    } else if dispatch::suits_rows(source, invocation, flow, divergence, batching) {
        Order::Rows
    } else {
        Order::Groups
    };
    let mut frame = frame::Frame::new(entry, &mut out);
    let (skeleton, inputs) = dispatch::Skeleton::begin(source, invocation, batching, order, name, &mut frame, &mut out);
    let mut widener = Widener {
        starts: flow.blocks.iter().map(|_| out.fresh_block(&[])).collect(),
        out,
        source,
        flow,
        divergence,
        finer,
        invocation,
        safe: super::bounds::safe_accesses(scope, invocation, flow, divergence, batching),
        lazy: lazy::Lazy::of(source),
        has_halves: half::has_halves(source),
        extensions: FxHashMap::default(),
        batching,
        lanes: batching.lanes as usize,
        local: vec![None; source.value_bound()],
        costs: vec![None; source.value_bound()],
        homes: FxHashMap::default(),
        masks: FxHashMap::default(),
        at: 0,
        mask: None,
        words: skeleton.everyone,
        skeleton,
        frame,
        helpers: lanewise::Helpers::new(name),
    };
    for (argument, input) in flow.blocks[0].arguments(source).iter().zip(inputs) {
        (widener.local[argument.index()], widener.costs[argument.index()]) = (Some(input), Some(0));
    }
    let write = |at| {
        let first = widener.out.block_bound();
        widener.block(at);
        first..widener.out.block_bound()
    };
    let made: Vec<_> = (0..flow.blocks.len()).map(write).collect();
    let Widener { mut out, skeleton, mut frame, helpers, starts, .. } = widener;
    let mut division = parts::Division::of(source, flow, &starts, &made, &out);
    skeleton.end(starts[0], &mut frame, &mut division, &mut out);
    blocks::sweep(&mut out);
    let parts = division.outline(name, &frame.locals, &mut out);
    Widened { body, parts, helpers: helpers.finish(), scratch_size: frame.scratch_size() }
}

impl Widener<'_> {
    fn is_varying(&self, value: Value) -> bool {
        self.divergence.shape(value).affine().is_none()
    }

    fn is_uniform(&self, value: Value) -> bool {
        self.divergence.shape(value).is_uniform()
    }

    /// The type of what stands for `value`.
    fn held_type(&self, value: Value) -> Type {
        let ty = value.ty(self.source);
        if self.is_varying(value) { Type::vector(self.lanes, ty) } else { ty }
    }

    fn home(&mut self, value: Value) -> Value {
        let ty = self.held_type(value);
        *self.homes.entry(value).or_insert_with(|| self.frame.variable(ty, &mut self.out))
    }

    /// A vector if `value` is varying, and else lane 0.
    fn held(&mut self, value: Value) -> Value {
        let source = self.source;
        if let Some(constant) = value.constant(source) {
            return self.number(constant);
        }
        let is_local = value.block(source) == Some(self.flow.blocks[self.at]);
        match (self.local[value.index()], self.costs[value.index()], value.defining_op(source)) {
            (Some(local), Some(0), None) => local,
            (.., Some(op)) if self.lazy.has(op) => self.elementwise(op),
            (Some(local), ..) if is_local => local,
            (_, Some(_), Some(op)) => self.elementwise(op),
            _ => {
                let (ty, home) = (self.held_type(value), self.home(value));
                self.load(ty, home)
            }
        }
    }

    /// All lanes of `value`.
    fn vector(&mut self, value: Value) -> Value {
        let held = self.held(value);
        let shape = self.divergence.shape(value);
        let Some(affine) = shape.affine() else { return held };
        let first = self.splat(held, self.lanes);
        if shape.is_uniform() {
            return first;
        }
        let offsets = self.integers(value.ty(self.source), (0..self.lanes).map(|lane| affine.offset(lane)));
        self.apply::<AddOp>(&[first, offsets])
    }

    /// One lane of `value`.
    fn lane(&mut self, value: Value, lane: usize) -> Value {
        let held = self.held(value);
        match self.divergence.shape(value).affine().map(|affine| affine.offset(lane)) {
            None => self.part(held, lane),
            Some(0) => held,
            Some(offset) => self.with::<AddOp>(held, offset),
        }
    }

    /// The active lanes.
    fn active(&mut self) -> Value {
        let ty = Type::vector(self.lanes, Type::I1);
        self.mask.unwrap_or_else(|| self.integer(ty, 1))
    }

    fn define(&mut self, value: Value, held: Value) {
        self.local[value.index()] = Some(held);
        if self.costs[value.index()].is_none() && self.lazy.outlives_its_block(value, self.source) {
            let home = self.home(value);
            self.store(held, home);
        }
    }

    /// Any op but a terminator.
    fn op(&mut self, op: Op) {
        let source = self.source;
        if op.has(Traits::CONSTANT, source)
            || op.is::<BarrierOp>(source)
            || op.is::<SyncOp>(source)
            || self.lazy.has(op)
        {
            return;
        }
        if let Some(fence) = FenceOp::cast(op, source) {
            FenceOp::build(fence.ordering(source), &mut self.out);
            return;
        }
        if let Some(access) = AccessOp::cast(op, source) {
            let loaded = self.access(access);
            return op.results(source).zip(loaded).for_each(|(result, held)| self.define(result, held));
        }
        let result = op.result(0, source);
        let held = if op.is::<ActiveOp>(source) {
            self.active()
        } else if let Some(ballot) = BallotOp::cast(op, source) {
            let votes = [self.vector(ballot.condition(source)), self.active()];
            let votes = self.apply::<AndOp>(&votes);
            let bits = self.bits(votes);
            self.resize::<ZExtOp>(bits, result.ty(source))
        } else if let Some(shuffle) = ShuffleOp::cast(op, source) {
            self.exchange(shuffle.value(source), shuffle.lane(source))
        } else {
            let cost =
                |value: &Value| if value.constant(source).is_some() { Some(0) } else { self.costs[value.index()] };
            let cost = op.operands(source).iter().map(cost).sum::<Option<u32>>().map(|cost| cost + 1);
            self.costs[result.index()] = cost.filter(|&cost| cost <= REPEATED_OPS && !self.is_varying(result));
            self.elementwise(op)
        };
        self.define(result, held);
    }

    fn elementwise(&mut self, op: Op) -> Value {
        let source = self.source;
        if let Some(first) = FirstOp::cast(op, source) {
            return self.lane(first.value(source), 0);
        } else if let Some(lanes) = LanesOp::cast(op, source) {
            return self.i32(lanes.values(source)[0]);
        } else if let Some(guess) = GuessOp::cast(op, source) {
            return self.vector(guess.value(source));
        }
        let (result, mut state) = (op.result(0, source), OpState::of(op, source));
        let is_varying = self.is_varying(result);
        for (index, &operand) in op.operands(source).iter().enumerate() {
            let stays_scalar = !is_varying || index == 0 && op.is::<SelectOp>(source) && self.is_uniform(operand);
            state.operands_mut()[index] = if stays_scalar { self.held(operand) } else { self.vector(operand) };
        }
        let division =
            IntOp::of(op.def(source)).filter(|op| op.is_division() && is_varying && result.ty(source) == Type::I32);
        if let Some(division) = division.filter(|_| self.divergence.shape(op.operands(source)[1]).constant().is_none())
        {
            return self.divide(division, state.operands_mut()[0], state.operands_mut()[1]);
        }
        state.results_mut()[0] = self.held_type(result);
        self.half_precision(&mut state).unwrap_or_else(|| self.out.insert(&mut state).result(0, &self.out))
    }

    /// CPUs divide vectors of doubles but not of integers, and a double's quotient of 32-bit integers truncates rightly.
    fn divide(&mut self, op: IntOp, dividend: Value, divisor: Value) -> Value {
        let is_signed = matches!(op, IntOp::SDiv | IntOp::SRem);
        let wide = [dividend, divisor].map(|value| {
            if is_signed {
                self.convert::<SIToFPOp>(value, Type::F64)
            } else {
                self.convert::<UIToFPOp>(value, Type::F64)
            }
        });
        let exact = self.apply::<FDivOp>(&wide);
        let quotient = if is_signed {
            self.convert::<FPToSIOp>(exact, Type::I32)
        } else {
            self.convert::<FPToUIOp>(exact, Type::I32)
        };
        if matches!(op, IntOp::SDiv | IntOp::UDiv) {
            return quotient;
        }
        let whole = self.apply::<MulOp>(&[quotient, divisor]);
        self.apply::<SubOp>(&[dividend, whole])
    }

    /// What each lane gets from the lane of `value` that it names.
    fn exchange(&mut self, value: Value, from: Value) -> Value {
        if self.is_uniform(value) {
            return self.held(value);
        }
        let (all, ty, last) = (self.vector(value), value.ty(self.source), self.lanes as i64 - 1);
        let pick = |this: &mut Self, lane| {
            let position = this.lane(from, lane);
            let position = this.with::<AndOp>(position, last);
            this.out.emit::<ExtractElementOp>(ty, &[all, position])
        };
        if self.is_uniform(from) {
            return pick(self, 0);
        }
        if let Some(positions) = self.divergence.known(from, self.lanes) {
            return self.shuffle(all, all, positions.into_iter().map(|position| position & last));
        }
        let parts: Vec<_> = (0..self.lanes).map(|lane| pick(self, lane)).collect();
        self.compose(Type::vector(self.lanes, ty), &parts)
    }
}
