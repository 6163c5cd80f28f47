//! Writes a kernel again, block by block. On the way it folds constants, shares equal ops, joins blocks, turns short
//! branches into selects, and repeats the loops that it has a plan for.
//!
//! No value of the source may leave its loop. Those of the result may, until it is promoted again.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::divergence::is_cheap;
use super::flow::Flow;
use super::integer::{IntOp, evaluate, known};
use super::ops::{AccessOp, BallotOp, BarrierOp};
use crate::dialect::llvm::*;
use crate::ir::{Attr, Block, Body, Builder, Location, Op, OpClass, OpDef, OpState, Point, Region, Traits};
use crate::ir::{Type, Value, Values};

/// The most ops in one side of a branch that becomes a select.
const SELECTED_OPS: usize = 8;
/// An equal op is looked for in this many dominators.
const DOMINATORS: usize = 64;

pub(super) enum Plan {
    /// Copies of this many trips go before the loop, which is then seldom left.
    Unroll(u32),
    /// Another loop goes before it, which runs for as long as all the bets are won.
    Bet(Vec<Bet>),
}

/// That `branch` will act as if its condition were `condition`. All can be decided at the start of a trip.
pub(super) struct Bet {
    pub branch: Op,
    pub condition: Value,
    /// It is won if this holds in all active lanes.
    pub wins: Value,
    pub is_uniform: bool,
}

/// An edge of the result whose target is not yet written.
struct Edge {
    branch: Op,
    slot: usize,
    values: Values,
}

/// Where a block of the result stands.
#[derive(Clone, Copy)]
struct Place {
    dominator: Block,
    /// The header of the innermost loop around it.
    header: Option<Block>,
}

type Key = (&'static OpDef, Values, SmallVec<[Option<Attr>; 4]>, Type);

struct Rebuilder<'a> {
    out: Builder<'a>,
    source: &'a Body,
    flow: &'a Flow,
    /// By the position of each header.
    plans: &'a FxHashMap<usize, Plan>,
    copies: Vec<Option<Value>>,
    /// By block of the source, the edges that wait for its next copy.
    arriving: Vec<Vec<Edge>>,
    /// By block of the result. They are numbered in their order.
    places: Vec<Place>,
    block: Block,
    headers: Vec<Block>,
    constants: FxHashMap<Attr, Value>,
    shared: FxHashMap<Key, Value>,
    /// The conditions that are being taken for others.
    assumed: FxHashMap<Op, Value>,
}

impl<'a> Emit<'a> for Rebuilder<'a> {
    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.out
    }

    fn number(&mut self, value: Attr) -> Value {
        let (start, location) = (Point::start(self.places[0].dominator, &self.out), self.out.location);
        *self.constants.entry(value).or_insert_with(|| Builder::new(&mut self.out, start, location).number(value))
    }
}

pub(super) fn rebuild(source: &Body, flow: &Flow, plans: &FxHashMap<usize, Plan>) -> Body {
    let (mut body, inputs) = (Body::default(), flow.blocks[0].arguments(source));
    let entry = body.append_block(Region::ROOT, &source.types_of(inputs));
    let mut this = Rebuilder {
        out: Builder::new(&mut body, Point::End(entry), Location::UNKNOWN),
        source,
        flow,
        plans,
        copies: vec![None; source.value_bound()],
        arriving: flow.blocks.iter().map(|_| Vec::new()).collect(),
        places: vec![Place { dominator: entry, header: None }],
        block: entry,
        headers: Vec::new(),
        constants: FxHashMap::default(),
        shared: FxHashMap::default(),
        assumed: FxHashMap::default(),
    };
    this.bind(0, &Values::from_slice(entry.arguments(&this.out)));
    this.fill(0);
    this.blocks(1..flow.blocks.len());
    body
}

impl Rebuilder<'_> {
    fn copy_of(&mut self, value: Value) -> Value {
        match value.constant(self.source) {
            Some(constant) => self.number(constant),
            None => self.copies[value.index()].expect("a value is computed before its uses"),
        }
    }

    fn bind(&mut self, at: usize, values: &[Value]) {
        for (argument, &value) in self.flow.blocks[at].arguments(self.source).iter().zip(values) {
            self.copies[argument.index()] = Some(value);
        }
    }

    fn blocks(&mut self, Range { start: mut at, end }: Range<usize>) {
        while at < end {
            match self.flow.latches[at] {
                Some(latch) => self.repeat(at, latch),
                None if self.open(at) => self.fill(at),
                None => {}
            }
            at = self.flow.latches[at].unwrap_or(at) + 1;
        }
    }

    fn repeat(&mut self, header: usize, latch: usize) {
        match self.plans.get(&header) {
            Some(&Plan::Unroll(trips)) => {
                for _ in 0..trips {
                    if self.open(header) {
                        self.fill(header);
                        self.blocks(header + 1..latch + 1);
                    }
                }
            }
            Some(Plan::Bet(bets)) => self.keep_loop(header, latch, bets),
            None => {}
        }
        self.keep_loop(header, latch, &[]);
    }

    /// If a bet is lost, an edge is left to arrive at the header's next copy.
    fn keep_loop(&mut self, header: usize, latch: usize, bets: &[Bet]) {
        let entering = std::mem::take(&mut self.arriving[header]);
        if entering.is_empty() {
            return;
        }
        let types = self.source.types_of(self.flow.blocks[header].arguments(self.source));
        let copy = self.start(&types, entering);
        self.headers.push(copy);
        self.places[copy.index()].header = Some(copy);
        let values = Values::from_slice(copy.arguments(&self.out));
        self.bind(header, &values);
        let lost = (!bets.is_empty()).then(|| {
            let won = self.decide(bets, header);
            let branch = self.branch(won, copy, copy).op();
            self.start(&[], vec![Edge { branch, slot: 0, values: Values::new() }]);
            Edge { branch, slot: 1, values }
        });
        self.fill(header);
        self.blocks(header + 1..latch + 1);
        self.headers.pop();
        self.assumed.clear();
        std::mem::replace(&mut self.arriving[header], lost.into_iter().collect())
            .into_iter()
            .for_each(|edge| self.connect(edge, copy));
    }

    /// Whether all the bets are won in this trip.
    fn decide(&mut self, bets: &[Bet], header: usize) -> Value {
        let (mut won, mut done) = (self.integer(Type::I1, 1), Vec::new());
        for bet in bets {
            let [condition, mut wins] = [bet.condition, bet.wins].map(|value| self.early(value, header, &mut done));
            self.assumed.insert(bet.branch, condition);
            if !bet.is_uniform {
                let loses = self.not(wins);
                let losers = BallotOp::build(Type::I64, loses, &mut self.out).res(&self.out);
                wins = self.icmp_with(ICmpPredicate::Eq, losers, 0);
            }
            won = self.apply::<AndOp>(&[won, wins]);
        }
        won
    }

    /// Computes a value of the loop now, with whatever it needs.
    fn early(&mut self, value: Value, header: usize, done: &mut Vec<Op>) -> Value {
        let (source, flow) = (self.source, self.flow);
        let is_inside = |op: &Op| op.block(source).is_some_and(|block| flow.position(block) >= header);
        if let Some(op) = value.defining_op(source).filter(|op| is_inside(op) && !done.contains(op)) {
            done.push(op);
            op.operands(source).iter().for_each(|&operand| _ = self.early(operand, header, done));
            self.op(op);
        }
        self.copy_of(value)
    }

    fn connect(&mut self, edge: Edge, target: Block) {
        self.out.set_successor(edge.branch, edge.slot, target);
        self.out.set_successor_operands(edge.branch, edge.slot, &edge.values);
    }

    /// Goes on in a new block, to which `edges` lead.
    fn start(&mut self, types: &[Type], edges: Vec<Edge>) -> Block {
        let origins = edges.iter().rev().filter_map(|edge| edge.branch.block(&self.out));
        let dominator = origins.reduce(|mut a, mut b| {
            while a != b {
                let later = if a.index() > b.index() { &mut a } else { &mut b };
                *later = self.places[later.index()].dominator;
            }
            a
        });
        let dominator = dominator.expect("a block is written only if an edge leads to it");
        self.places.push(Place { dominator, header: self.headers.last().copied() });
        self.block = self.out.append_block(Region::ROOT, types);
        self.out.point = Point::End(self.block);
        edges.into_iter().for_each(|edge| self.connect(edge, self.block));
        self.block
    }

    /// Prepares to write a copy of the block, unless nothing leads there.
    fn open(&mut self, at: usize) -> bool {
        let mut edges = std::mem::take(&mut self.arriving[at]);
        let Some(&Edge { branch, ref values, .. }) = edges.first() else { return false };
        let (mut values, out) = (values.clone(), &self.out);
        let waits = branch.prev(out).is_some_and(|op| op.is::<BarrierOp>(out));
        if edges.len() == 1 && branch.is::<BrOp>(out) && branch.block(out) == Some(self.block) && !waits {
            self.out.erase(branch);
        } else {
            let differs = |&index: &usize| edges.iter().any(|edge| edge.values[index] != values[index]);
            let kept: Vec<_> = (0..values.len()).filter(differs).collect();
            edges.iter_mut().for_each(|edge| edge.values = kept.iter().map(|&index| edge.values[index]).collect());
            let block = self.start(&self.out.types_of(&edges[0].values), edges);
            kept.iter().zip(block.arguments(&self.out)).for_each(|(&index, &argument)| values[index] = argument);
        }
        self.bind(at, &values);
        true
    }

    fn fill(&mut self, at: usize) {
        let (source, flow) = (self.source, self.flow);
        let terminator = self.work_of(at);
        let Some(branch) = CondBrOp::cast(terminator, source) else {
            if flow.successors[at].is_empty() {
                ReturnOp::build(None, &mut self.out);
                return;
            }
            let (target, values) = self.follow(at, 0);
            return self.go(target, values);
        };
        let condition = self.assumed.get(&terminator).copied();
        let condition = condition.unwrap_or_else(|| self.copy_of(branch.condition(source)));
        if let Some(holds) = known(condition, &self.out) {
            let (target, values) = self.follow(at, usize::from(holds == 0));
            return self.go(target, values);
        }
        let side = |slot: usize| Some(flow.successors[at][slot]).filter(|&to| self.is_side(at, to));
        let sides = [side(0), side(1)];
        let ends = [0, 1].map(|slot| sides[slot].map_or(flow.successors[at][slot], |side| flow.successors[side][0]));
        if ends[0] == ends[1] {
            let [yes, no] = [0, 1].map(|slot| {
                let values = self.passed(at, slot);
                let Some(side) = sides[slot] else { return values };
                self.bind(side, &values);
                self.work_of(side);
                self.passed(side, 0)
            });
            let values = yes.iter().zip(no).map(|(&yes, no)| self.either(condition, yes, no)).collect();
            return self.go(ends[0], values);
        }
        let (edges, here) = ([0, 1].map(|slot| self.follow(at, slot)), self.block);
        let branch = self.branch(condition, here, here).op();
        for (slot, (target, values)) in edges.into_iter().enumerate() {
            self.arriving[target].push(Edge { branch, slot, values });
        }
    }

    /// Writes all ops of the block but its terminator, and returns that.
    fn work_of(&mut self, at: usize) -> Op {
        let (source, block) = (self.source, self.flow.blocks[at]);
        let terminator = block.last_op(source).expect("a block has a terminator");
        block.ops(source).filter(|&op| op != terminator).for_each(|op| self.op(op));
        self.out.location = terminator.location(source);
        terminator
    }

    /// Whether the block only goes on to a later one.
    fn only_jumps(&self, at: usize) -> bool {
        self.flow.latches[at].is_none() && matches!(self.flow.successors[at][..], [next] if next > at)
    }

    /// Whether `to` is one side of the branch of `from`, and may as well always run.
    fn is_side(&self, from: usize, to: usize) -> bool {
        self.flow.predecessors[to] == [from]
            && self.only_jumps(to)
            && is_cheap(self.flow.blocks[to], SELECTED_OPS, self.source)
    }

    fn passed(&mut self, at: usize, slot: usize) -> Values {
        self.flow.passed(at, slot, self.source).iter().map(|&value| self.copy_of(value)).collect()
    }

    /// Where an edge leads, past any empty blocks, and what it brings.
    fn follow(&mut self, at: usize, slot: usize) -> (usize, Values) {
        let source = self.source;
        let (mut target, mut values) = (self.flow.successors[at][slot], self.passed(at, slot));
        while self.only_jumps(target) {
            let block = self.flow.blocks[target];
            let is_local = |value: &Value| value.uses(source).all(|each| each.op.block(source) == Some(block));
            if block.first_op(source) != block.last_op(source) || !block.arguments(source).iter().all(is_local) {
                break;
            }
            self.bind(target, &values);
            (target, values) = (self.flow.successors[target][0], self.passed(target, 0));
        }
        (target, values)
    }

    fn go(&mut self, target: usize, values: Values) {
        let branch = BrOp::build(&[], self.block, &mut self.out).op();
        self.arriving[target].push(Edge { branch, slot: 0, values });
    }

    fn op(&mut self, op: Op) {
        let source = self.source;
        if op.results(source).next().is_some_and(|result| result.constant(source).is_some()) {
            return;
        }
        let mut state = OpState::of(op, source);
        state.operands_mut().iter_mut().for_each(|operand| *operand = self.copy_of(*operand));
        self.out.location = op.location(source);
        if op.has(Traits::PURE, source) {
            let constants: Option<SmallVec<[_; 3]>> =
                state.operands.iter().map(|operand| operand.constant(&self.out)).collect();
            let result = constants.and_then(|constants| evaluate(op, &constants, source));
            let result = result.map(|result| self.number(result)).unwrap_or_else(|| self.pure(state));
            return self.copies[op.result(0, source).index()] = Some(result);
        }
        let copy = self.out.insert(&mut state);
        AccessOp::cast(copy, &self.out).into_iter().for_each(|access| access.fold_indices(&mut self.out));
        op.results(source).zip(copy.results(&self.out)).for_each(|(old, new)| self.copies[old.index()] = Some(new));
    }

    fn either(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let mut state = OpState::new(SelectOp::def());
        state.operands(&[condition, yes, no]).results(&[yes.ty(&self.out)]);
        self.pure(state)
    }

    fn pure(&mut self, mut state: OpState) -> Value {
        if let Some(operand) = same_as(&state, &self.out) {
            return operand;
        }
        let key = (state.def, state.operands.clone(), state.attrs.clone(), state.results[0]);
        if let Some(&earlier) = self.shared.get(&key).filter(|&&earlier| self.may_use(earlier)) {
            return earlier;
        }
        let result = self.out.insert(&mut state).result(0, &self.out);
        self.shared.insert(key, result);
        result
    }

    /// Whether the value is always computed before this point, and would not have to leave a loop.
    fn may_use(&self, value: Value) -> bool {
        let home = value.block(&self.out).expect("it was placed");
        let dominators = std::iter::successors(Some(self.block), |block| Some(self.places[block.index()].dominator));
        dominators.take(DOMINATORS).find(|block| block.index() <= home.index()) == Some(home)
            && self.places[home.index()].header.is_none_or(|header| self.headers.contains(&header))
    }
}

/// The operand that an op gives back, if there is one.
fn same_as(state: &OpState, body: &Body) -> Option<Value> {
    use IntOp::*;
    match state.operands[..] {
        [condition, yes, no] if state.def == SelectOp::def() => match known(condition, body) {
            Some(0) => Some(no),
            Some(_) => Some(yes),
            None => (yes == no).then_some(yes),
        },
        [a, b] => match (IntOp::of(state.def)?, known(a, body), known(b, body)) {
            (Add | Or | XOr, Some(0), _) | (Mul, Some(1), _) | (And, Some(-1), _) | (Mul | And, _, Some(0)) => Some(b),
            (Add | Sub | Or | XOr | Shl | LShr | AShr, _, Some(0)) | (Mul | UDiv, _, Some(1)) => Some(a),
            (And, _, Some(-1)) | (Mul | And, Some(0), _) => Some(a),
            _ => None,
        },
        _ => None,
    }
}
