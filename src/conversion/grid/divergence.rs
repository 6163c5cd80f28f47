//! Finds the shape of every value, and where lanes may be waiting while others run.
//!
//! A batch always runs the earliest block that has lanes, so lanes meet again at each merge block. A branch on a
//! uniform condition stays a branch, even in divergent code. The two facts depend on each other, so both start
//! optimistic and only get weaker until nothing changes.

use std::collections::BTreeSet;

use super::flow::Flow;
use super::integer::{IntOp, signed};
use super::invocation::{Batching, Input, Invocation};
use super::ops::{AccessOp, Action, ActiveOp, BallotOp, FirstOp, GuessOp, LanesOp, ShuffleOp, has_barrier};
use super::shape::Shape;
use crate::dialect::llvm::{CondBrOp, FRemOp, Form, ICmpOp, ICmpPredicateCase, SelectOp};
use crate::ir::{Block, Body, Op, OpClass, Traits, Type, Value};

/// The most ops in a block that is cheaper to run for no lanes than to test for.
const CHEAP_OPS: usize = 16;

/// Blocks by position.
pub(super) type Blocks = BTreeSet<usize>;

/// The invocations that an analysis compares.
enum Span {
    /// Those of a batch, with guesses for runs of this length.
    Run(usize),
    Workgroup,
}

pub(super) struct Divergence<'a> {
    body: &'a Body,
    flow: &'a Flow,
    run: usize,
    /// Whether the runs are shorter than the rows of the workgroup.
    is_fine: bool,
    lanes: usize,
    shapes: Vec<Shape>,
    /// Whether anything has been passed to this block argument yet.
    reached: Vec<bool>,
    /// By block, the later blocks at which lanes may be waiting when it runs.
    pub waiting: Vec<Blocks>,
    may_be_empty: Vec<bool>,
    /// Whether uniform is to mean the same in a whole workgroup.
    spans_batches: bool,
    changed: bool,
}

impl<'a> Divergence<'a> {
    pub fn of(body: &'a Body, invocation: &Invocation, flow: &'a Flow, batching: Batching) -> Self {
        Self::among(Span::Run(batching.run()), body, invocation, flow, batching)
    }

    /// The same, but that its guesses are for shorter runs.
    pub fn in_runs(&self, run: usize, invocation: &Invocation, batching: Batching) -> Self {
        Self::among(Span::Run(run), self.body, invocation, self.flow, batching)
    }

    /// Whether all invocations of a workgroup are sure to reach each barrier together.
    pub fn has_uniform_barriers(body: &'a Body, invocation: &Invocation, flow: &'a Flow, batching: Batching) -> bool {
        let whole = Self::among(Span::Workgroup, body, invocation, flow, batching);
        flow.blocks.iter().zip(&whole.waiting).all(|(&block, waiting)| waiting.is_empty() || !has_barrier(block, body))
    }

    fn among(span: Span, body: &'a Body, invocation: &Invocation, flow: &'a Flow, batching: Batching) -> Self {
        let (count, spans_batches) = (flow.blocks.len(), matches!(span, Span::Workgroup));
        let run = if let Span::Run(run) = span { run } else { batching.run() };
        let mut this = Divergence {
            body,
            flow,
            run,
            is_fine: run < batching.run(),
            lanes: batching.lanes as usize,
            shapes: vec![Shape::uniform(None); body.value_bound()],
            reached: vec![false; body.value_bound()],
            waiting: vec![Blocks::new(); count],
            may_be_empty: vec![false; count],
            spans_batches,
            changed: true,
        };
        for (argument, input) in flow.blocks[0].arguments(body).iter().zip(&invocation.inputs) {
            this.shapes[argument.index()] = match input {
                Input::Lane | Input::Batch | Input::Memory(_) if spans_batches => Shape::Varying(None),
                Input::Lane => Shape::known(&(0..batching.lanes.into()).collect::<Vec<_>>(), 32),
                _ => Shape::uniform(None),
            };
        }
        let mut ops = body.walk();
        ops.retain(|&op| op.has(Traits::CONSTANT, body));
        for value in ops.into_iter().map(|op| op.result(0, body)) {
            let integer = value.constant(body).and_then(|attr| attr.as_int()).map(|integer| integer as i64);
            this.shapes[value.index()] = Shape::uniform(integer);
        }
        while std::mem::take(&mut this.changed) {
            (0..count).for_each(|at| this.visit(at));
        }
        this
    }

    pub fn shape(&self, value: Value) -> &Shape {
        &self.shapes[value.index()]
    }

    /// By the index of each value.
    pub fn into_shapes(self) -> Vec<Shape> {
        self.shapes
    }

    /// Whether the block's lanes may go different ways.
    pub fn splits(&self, at: usize) -> bool {
        let branch = self.flow.blocks[at].last_op(self.body).and_then(|op| CondBrOp::cast(op, self.body));
        branch.is_some_and(|branch| !self.shape(branch.condition(self.body)).is_uniform())
    }

    /// For a block that lanes reach only if `value` is less than `bound`, or equal to it, where the value is affine and
    /// lane 0 has the least: the comparison, and how far the lanes reach.
    pub fn entry_test(&self, at: usize) -> Option<(ICmpOp, i64)> {
        let &[from] = &self.flow.predecessors[at][..] else { return None };
        let branch = CondBrOp::cast(self.flow.blocks[from].last_op(self.body)?, self.body)?;
        let compare = ICmpOp::cast(branch.condition(self.body).defining_op(self.body)?, self.body)?;
        let (value, bound) = (compare.lhs(self.body), compare.rhs(self.body));
        let is_plain = self.flow.successors[from][0] == at && value.ty(self.body) == Type::I32;
        let bits = self.shape(value).affine()?.offset_bits().filter(|&bits| bits < 31)?;
        (is_plain && self.shape(bound).is_uniform()).then_some((compare, 1 << bits))
    }

    /// Whether the block is skipped when it has no lanes.
    pub fn is_guarded(&self, at: usize) -> bool {
        self.may_be_empty[at] && !self.waiting[at].is_empty() && !self.is_speculated(at)
    }

    fn is_speculated(&self, at: usize) -> bool {
        let (flow, body) = (self.flow, self.body);
        let enters_loop = flow.successors[at].iter().any(|&to| to > at && flow.latches[to].is_some());
        (flow.successors[at].len() == 1 || self.splits(at))
            && flow.latches[at].is_none()
            && !enters_loop
            && is_cheap(flow.blocks[at], CHEAP_OPS, body)
    }

    fn visit(&mut self, at: usize) {
        let (body, targets) = (self.body, &self.flow.successors[at]);
        let block = self.flow.blocks[at];
        for op in block.ops(body).filter(|op| !op.has(Traits::CONSTANT, body) && op.results(body).len() > 0) {
            let shape = self.result_shape(op);
            op.results(body).for_each(|result| self.shapes[result.index()] = shape.clone());
        }

        let (waiting, splits) = (self.waiting[at].clone(), self.splits(at));
        let is_guarded = self.is_guarded(at);
        let runs_empty = self.may_be_empty[at] && !waiting.is_empty() && !is_guarded;
        if is_guarded {
            self.go_on(waiting.clone(), None);
        }
        if splits {
            self.go_on(waiting.iter().chain(targets).copied().collect(), None);
        }
        let Some(branch) = block.last_op(body) else { return };
        for (edge, (&to, range)) in targets.iter().zip(branch.successor_ranges(body).unwrap_or_default()).enumerate() {
            if !splits {
                self.go_on(waiting.iter().copied().chain([to]).collect(), (!runs_empty).then_some(to));
            }
            let joins = waiting.contains(&to) || splits && targets[..edge].contains(&to);
            for (&argument, &passed) in self.flow.blocks[to].arguments(body).iter().zip(&branch.operands(body)[range]) {
                self.pass(argument, passed, joins);
            }
        }
    }

    /// Records that the batch goes on with the first of `pending`, of which only `occupied` is sure to have lanes.
    fn go_on(&mut self, mut pending: Blocks, occupied: Option<usize>) {
        let Some(next) = pending.pop_first() else { return };
        let (before, may_be_empty) = (self.waiting[next].len(), occupied != Some(next));
        self.waiting[next].extend(pending);
        self.changed |= self.waiting[next].len() != before || may_be_empty && !self.may_be_empty[next];
        self.may_be_empty[next] |= may_be_empty;
    }

    fn pass(&mut self, argument: Value, passed: Value, joins: bool) {
        let is_first = !std::mem::replace(&mut self.reached[argument.index()], true);
        let (old, passed) = (self.shape(argument), self.shape(passed));
        let new = if is_first { passed.clone() } else { old.either(passed, self.run) };
        let new = if joins { new.mixed(self.run) } else { new };
        self.changed |= is_first || new != *old;
        self.shapes[argument.index()] = new;
    }

    fn result_shape(&self, op: Op) -> Shape {
        let (body, run) = (self.body, self.run);
        let operands = op.operands(body);
        let shapes = operands.iter().map(|&operand| self.shape(operand));
        if self.spans_batches && Form::of(op.def(body)).is_none() {
            return Shape::Varying(None);
        } else if let Some(integer) = IntOp::of(op.def(body)) {
            let width = |value: Value| value.ty(body).width().unwrap_or(64);
            let (a, b) = (self.shape(operands[0]), self.shape(operands[operands.len() - 1]));
            if let widths @ (2..=64, 2..=64) = (width(operands[0]), width(op.result(0, body))) {
                // A short run is worth only a guess that is nearly sure, and most divisors would split one.
                let splits_runs = || a.step(run) != Some(0) && b.constant().is_none_or(|it| it.count_ones() != 1);
                return match Shape::of_integer(integer, a, b, widths, run) {
                    Shape::Varying(_) if self.is_fine && integer.is_division() && splits_runs() => Shape::Varying(None),
                    shape => shape,
                };
            }
        } else if let Some(select) = SelectOp::cast(op, body) {
            let condition = self.shape(select.condition(body));
            let either = self.shape(select.true_value(body)).either(self.shape(select.false_value(body)), run);
            return match condition.step(run) {
                _ if condition.is_uniform() => either,
                Some(0) => Shape::Varying(either.step(run)),
                _ => either.mixed(run),
            };
        } else if let Some(shuffle) = ShuffleOp::cast(op, body) {
            let is_uniform =
                self.shape(shuffle.value(body)).is_uniform() || self.shape(shuffle.lane(body)).is_uniform();
            return if is_uniform {
                Shape::uniform(None)
            } else {
                Shape::opaque([self.shape(shuffle.lane(body))].into_iter(), run)
            };
        } else if let Some(compare) = ICmpOp::cast(op, body) {
            use ICmpPredicateCase::*;
            let (a, b) = (self.shape(operands[0]), self.shape(operands[1]));
            let is_uniform = match compare.predicate(body).case() {
                Ult | Uge | Slt | Sge => a.lies_on_one_side_of(b),
                Ugt | Ule | Sgt | Sle => b.lies_on_one_side_of(a),
                Eq | Ne => false,
            };
            if is_uniform && operands[0].ty(body).width() >= Some(32) {
                return Shape::uniform(None);
            }
        } else if let Some(lanes) = LanesOp::cast(op, body) {
            let values = lanes.values(body).iter().map(|&value| signed(value, 32));
            return Shape::known(&values.cycle().take(self.lanes).collect::<Vec<_>>(), 32);
        } else if let Some(guess) = GuessOp::cast(op, body) {
            return Shape::Varying(self.shape(guess.value(body)).step(run));
        } else if op.is::<BallotOp>(body) || op.is::<FirstOp>(body) {
            return Shape::uniform(None);
        } else if op.is::<ActiveOp>(body) || AccessOp::cast(op, body).is_some_and(|op| !is_read(op.action(body))) {
            return Shape::Varying(None);
        }
        Shape::opaque(shapes, run)
    }

    /// The value in each of `lanes` lanes, if all are known.
    pub fn known(&self, value: Value, lanes: usize) -> Option<Vec<i64>> {
        let (affine, width) = (self.shape(value).affine()?, value.ty(self.body).width()?);
        (0..lanes).map(|lane| Some(signed(affine.first?.wrapping_add(affine.offset(lane)), width))).collect()
    }
}

/// Whether the block is arithmetic of at most `limit` ops, none of them slow.
pub(super) fn is_cheap(block: Block, limit: usize, body: &Body) -> bool {
    let mut work = block.ops(body).filter(|op| !op.has(Traits::CONSTANT.and(Traits::TERMINATOR), body)).enumerate();
    work.all(|(count, op)| count < limit && op.has(Traits::PURE, body) && !is_slow(op, body))
}

/// Whether the op is a division, or may be a library call for each lane.
fn is_slow(op: Op, body: &Body) -> bool {
    let is_double = op.operands(body).first().is_some_and(|operand| operand.ty(body) == Type::F64);
    op.is::<FRemOp>(body)
        || is_double && Form::of(op.def(body)) == Some(Form::Intrinsic)
        || IntOp::of(op.def(body)).is_some_and(IntOp::is_division) && op.operands(body)[1].constant(body).is_none()
}

pub(super) fn is_read(action: Action) -> bool {
    action == Action::Load || action == Action::AtomicLoad
}
