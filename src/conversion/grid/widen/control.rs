//! Branches. Lanes that take an edge are added to the mask of its target, and the batch goes on at the earliest block
//! that may have any.
//!
//! The variables of a block hold something exactly while lanes may be waiting there, so none is read before it is
//! written, and none seems to live longer than it does.

use super::blocks::Blocks as _;
use super::{Widener, overlap};
use crate::conversion::grid::divergence::Blocks;
use crate::conversion::grid::ops::BarrierOp;
use crate::dialect::llvm::*;
use crate::ir::{Op, OpClass, Type, Value};

impl Widener<'_> {
    pub(super) fn block(&mut self, at: usize) {
        let (source, block, waiting) = (self.source, self.flow.blocks[at], &self.divergence.waiting[at]);
        self.at = at;
        self.enter(self.starts[at]);
        self.words = if waiting.is_empty() { self.skeleton.everyone } else { self.waiting_at(at) };
        self.mask = if waiting.is_empty() { self.skeleton.present } else { Some(self.mask_of(self.words)) };
        if self.divergence.is_guarded(at) {
            let (work, skip, mask) = (self.fresh_block(&[]), self.fresh_block(&[]), self.active());
            if let Some(may_have_lanes) = self.may_have_lanes(at) {
                let test = self.fresh_block(&[]);
                self.branch(may_have_lanes, test, skip);
                self.enter(test);
            }
            let any = self.any(mask);
            self.branch(any, work, skip);
            self.enter(skip);
            self.go_on(waiting.clone());
            self.enter(work);
        }
        // A copy, because a loop's next arguments may be stored while this round's are still needed.
        for &argument in block.arguments(source).iter().filter(|_| at > 0) {
            let (ty, home) = (self.held_type(argument), self.home(argument));
            self.local[argument.index()] = Some(self.load(ty, home));
        }
        let mut ops = &overlap::order(&block.ops(source).collect::<Vec<_>>(), source)[..];
        while let [op, rest @ ..] = ops {
            self.out.location = op.location(source);
            match self.private_accesses(ops) {
                0 if rest.is_empty() => self.leave(*op),
                0 => self.op(*op),
                count => ops = &ops[count - 1..],
            }
            ops = &ops[1..];
        }
    }

    /// A scalar test by which most batches skip a block that only the first few invocations run.
    fn may_have_lanes(&mut self, at: usize) -> Option<Value> {
        let (source, (compare, reach)) = (self.source, self.divergence.entry_test(at)?);
        let (value, bound, is) = (compare.lhs(source), compare.rhs(source), compare.predicate(source));
        let is_at_hand = |value: Value| value.constant(source).is_some() || self.costs[value.index()].is_some();
        let is_known = [ICmpPredicate::Ult, ICmpPredicate::Slt, ICmpPredicate::Eq].contains(&is);
        (is_known && self.batching.batches() > 1 && is_at_hand(value) && is_at_hand(bound)).then_some(())?;
        let (first, bound) = (self.held(value), self.held(bound));
        if is != ICmpPredicate::Eq {
            return Some(self.icmp(is, first, bound));
        }
        let lane = self.apply::<SubOp>(&[bound, first]);
        Some(self.icmp_with(ICmpPredicate::Ult, lane, reach))
    }

    fn mask_of(&mut self, words: Value) -> Value {
        self.icmp_with(ICmpPredicate::Slt, words, 0)
    }

    fn mask_home(&mut self, at: usize) -> Value {
        let ty = Type::vector(self.lanes, Type::I32);
        *self.masks.entry(at).or_insert_with(|| self.frame.variable(ty, &mut self.out))
    }

    fn waiting_at(&mut self, at: usize) -> Value {
        let home = self.mask_home(at);
        self.load(Type::vector(self.lanes, Type::I32), home)
    }

    fn leave(&mut self, terminator: Op) {
        let (source, targets, waiting) =
            (self.source, &self.flow.successors[self.at], &self.divergence.waiting[self.at]);
        let with = |targets: &[usize]| waiting.iter().chain(targets).copied().collect::<Blocks>();
        let active = self.words;
        match CondBrOp::cast(terminator, source).map(|branch| branch.condition(source)) {
            None if targets.is_empty() => self.skeleton.finish_batch(&mut self.out),
            None => {
                let passed = self.passed(terminator, 0);
                self.deliver(targets[0], &passed, active, waiting);
                let waits = terminator.prev(source).is_some_and(|op| op.is::<BarrierOp>(source));
                if waits {
                    let working = self.working_batches(targets[0]).filter(|_| waiting.is_empty());
                    self.skeleton.suspend(working, &mut self.out);
                }
                self.go_on(with(targets));
            }
            Some(condition) if self.divergence.splits(self.at) => {
                let (yes, passed) = (self.vector(condition), [0, 1].map(|edge| self.passed(terminator, edge)));
                let yes = self.convert::<SExtOp>(yes, Type::I32);
                let taken = self.apply::<AndOp>(&[active, yes]);
                for (edge, lanes) in [taken, self.apply::<XOrOp>(&[active, taken])].into_iter().enumerate() {
                    self.deliver(targets[edge], &passed[edge], lanes, &with(&targets[..edge]));
                }
                self.go_on(with(targets));
            }
            Some(condition) => {
                let (condition, edges) = (self.held(condition), [self.fresh_block(&[]), self.fresh_block(&[])]);
                self.branch(condition, edges[0], edges[1]);
                for (edge, block) in edges.into_iter().enumerate() {
                    self.enter(block);
                    let passed = self.passed(terminator, edge);
                    self.deliver(targets[edge], &passed, active, waiting);
                    self.go_on(with(&targets[edge..=edge]));
                }
            }
        }
    }

    /// What an edge passes, in the shapes of its target's arguments.
    fn passed(&mut self, branch: Op, edge: usize) -> Vec<Value> {
        let source = self.source;
        let pairs =
            branch.successors(source)[edge].arguments(source).iter().zip(self.flow.passed(self.at, edge, source));
        pairs
            .map(|(&argument, &value)| if self.is_varying(argument) { self.vector(value) } else { self.held(value) })
            .collect()
    }

    fn deliver(&mut self, target: usize, passed: &[Value], mut lanes: Value, waiting: &Blocks) {
        let joins = waiting.contains(&target);
        for (&argument, &(mut value)) in self.flow.blocks[target].arguments(self.source).iter().zip(passed) {
            let (ty, home) = (self.held_type(argument), self.home(argument));
            if joins {
                let (others, mask) = (self.load(ty, home), self.mask_of(lanes));
                value = self.select(mask, value, others);
            }
            self.store(value, home);
        }
        if joins {
            let others = self.waiting_at(target);
            lanes = self.apply::<OrOp>(&[lanes, others]);
        }
        let home = self.mask_home(target);
        self.store(lanes, home);
    }

    /// Goes to the first of `pending`, the blocks whose variables hold something.
    fn go_on(&mut self, pending: Blocks) {
        let Some(&next) = pending.first() else { return };
        for &later in self.divergence.waiting[next].difference(&pending) {
            let zeros: Vec<_> =
                self.flow.blocks[later].arguments(self.source).iter().map(|&own| self.held_type(own)).collect();
            let zeros: Vec<_> = zeros.into_iter().map(|ty| self.null(ty)).collect();
            let none = self.null(Type::vector(self.lanes, Type::I32));
            self.deliver(later, &zeros, none, &Blocks::new());
        }
        self.jump(self.starts[next], &[]);
    }
}
