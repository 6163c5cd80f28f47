//! Finds the rounds in which only the first batches have anything to do, as in each step of a tree of sums.

use super::Widener;
use crate::conversion::grid::integer::known;
use crate::conversion::grid::invocation::Input;
use crate::conversion::grid::ops::{BarrierOp, SyncOp};
use crate::dialect::llvm::*;
use crate::ir::{Block, Op, OpClass, Traits, Value};

impl Widener<'_> {
    /// How many batches have work from the block `at` on. The others would reach the next barrier or the end without an
    /// effect, and without a value that they need later.
    pub(super) fn working_batches(&self, at: usize) -> Option<u32> {
        let (source, flow) = (self.source, self.flow);
        let &[_, merge] = &flow.successors[at][..] else { return None };
        let branch = CondBrOp::cast(flow.blocks[at].last_op(source)?, source)?;
        let invocations = self.invocations_that_pass(branch.condition(source))?;

        let takes_nothing =
            |at: usize| flow.blocks[at].arguments(source).is_empty() && self.divergence.waiting[at].is_empty();
        let before_merge = flow.blocks.get(at..merge)?;
        let is_near = |block: Block| before_merge.contains(&block);
        let is_passing = |value: Value| {
            value.constant(source).is_some()
                || value.uses(source).all(|each| each.op.block(source).is_some_and(is_near))
        };
        let leaves_nothing =
            |op: Op| op == branch.op() || op.has(Traits::PURE, source) && op.results(source).all(is_passing);
        let counts = |op: &Op| !op.has(Traits::CONSTANT, source) && !op.is::<SyncOp>(source);
        let rest: Vec<_> = flow.blocks[merge].ops(source).filter(counts).collect();
        let only_waits = match (&rest[..], &flow.successors[merge][..]) {
            ([_], []) => true,
            ([barrier, _], &[next]) => barrier.is::<BarrierOp>(source) && takes_nothing(next),
            _ => false,
        };
        let is_idle =
            only_waits && takes_nothing(at) && takes_nothing(merge) && flow.blocks[at].ops(source).all(leaves_nothing);
        is_idle.then(|| invocations.div_ceil(self.batching.lanes))
    }

    /// A number of invocations, by their local index, after which none meets `condition`.
    fn invocations_that_pass(&self, condition: Value) -> Option<u32> {
        let source = self.source;
        let compare = ICmpOp::cast(condition.defining_op(source)?, source)?;
        let sum = AddOp::cast(compare.lhs(source).defining_op(source)?, source)?;
        let first = MulOp::cast(sum.lhs(source).defining_op(source)?, source)?;
        let is_local_index = self.input(first.lhs(source)) == Some(Input::Batch)
            && known(first.rhs(source), source) == Some(self.batching.lanes.into())
            && self.input(sum.rhs(source)) == Some(Input::Lane);
        let bound = u32::try_from(known(compare.rhs(source), source)?).ok().filter(|_| is_local_index)?;
        match compare.predicate(source) {
            ICmpPredicate::Ult | ICmpPredicate::Slt => Some(bound),
            ICmpPredicate::Eq => bound.checked_add(1),
            _ => None,
        }
    }
}
