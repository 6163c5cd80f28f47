//! Finds the accesses that stay in their region in every lane, active or not, and so need no check.
//!
//! The only block arguments that it bounds are the counters of loops that all lanes leave together.

use rustc_hash::FxHashSet;

use super::counted::Counted;
use super::divergence::Divergence;
use super::flow::Flow;
use super::integer::{IntOp, known};
use super::invocation::{Batching, Input, Invocation};
use super::ops::{AccessOp, GuessOp};
use crate::dialect::llvm::SelectOp;
use crate::dialect::range::{IntRange, RangeQuery, transfer};
use crate::ir::{Body, Op, OpClass, Scope, Value};

struct Bounds<'a> {
    scope: &'a Scope<'a>,
    ranges: Vec<Option<IntRange>>,
}

pub(super) fn safe_accesses(
    scope: &Scope<'_>,
    invocation: &Invocation,
    flow: &Flow,
    divergence: &Divergence<'_>,
    batching: Batching,
) -> FxHashSet<Op> {
    let body: &Body = scope;
    let (mut bounds, mut safe) = (Bounds { scope, ranges: vec![None; body.value_bound()] }, FxHashSet::default());
    for (argument, input) in flow.blocks[0].arguments(body).iter().zip(&invocation.inputs) {
        let count = [(Input::Lane, batching.lanes), (Input::Batch, batching.batches())];
        let count = count.into_iter().find(|row| row.0 == *input);
        bounds.ranges[argument.index()] = count.map(|(_, count)| IntRange::wrapping(32, 0, i128::from(count) - 1));
    }
    for (at, block) in flow.blocks.iter().enumerate() {
        let counted = Counted::of(at, flow, body).filter(|counted| divergence.shape(counted.condition).is_uniform());
        let counters = |bounds: &mut Bounds<'_>, skips_last: bool| {
            let Some(Counted { visits, tests_first, .. }) = &counted else { return };
            let visits = &visits[..visits.len() - usize::from(skips_last && *tests_first)];
            for &argument in block.arguments(body).iter().filter(|&&each| divergence.shape(each).is_uniform()) {
                let values: Option<Vec<_>> = visits.iter().map(|known| known.get(&argument)?.as_int()).collect();
                let range = |values: Vec<i128>| {
                    let width = IntRange::width_of(argument.ty(body))?;
                    Some(IntRange::wrapping(width, *values.iter().min()?, *values.iter().max()?))
                };
                bounds.ranges[argument.index()] = values.and_then(range);
            }
        };
        counters(&mut bounds, false);
        for op in block.ops(body) {
            match AccessOp::cast(op, body) {
                Some(access) => safe.extend(bounds.is_safe(access).then_some(op)),
                None => op.results(body).for_each(|result| bounds.ranges[result.index()] = bounds.result(op, result)),
            }
        }
        counters(&mut bounds, true);
    }
    safe
}

impl Bounds<'_> {
    fn of(&self, value: Value) -> Option<IntRange> {
        let width = IntRange::width_of(value.ty(self.scope))?;
        let constant = known(value, self.scope).map(|number| IntRange::wrapping(width, number.into(), number.into()));
        Some(constant.or(self.ranges[value.index()]).unwrap_or(IntRange::full(width)))
    }

    fn result(&self, op: Op, result: Value) -> Option<IntRange> {
        let (scope, width) = (self.scope, IntRange::width_of(result.ty(self.scope))?);
        if let Some(guess) = GuessOp::cast(op, scope) {
            return self.of(guess.value(scope));
        }
        let transfer = IntOp::of(op.def(scope)).map(IntOp::transfer);
        let transfer = transfer.or(op.is::<SelectOp>(scope).then_some(transfer::select))?;
        let operands: Vec<_> = op.operands(scope).iter().map(|&value| self.of(value)).collect::<Option<_>>()?;
        transfer(scope, &RangeQuery { operands: &operands, width, scope })
    }

    fn is_safe(&self, access: AccessOp) -> bool {
        let (body, offset) = (self.scope, i128::from(access.offset(self.scope)));
        let extent = access.terms(body).try_fold((offset, offset), |(least, most), (index, stride)| {
            let (low, high) = self.of(index)?.signed();
            let (a, b) = (low.checked_mul(stride.into())?, high.checked_mul(stride.into())?);
            Some((least.checked_add(a.min(b))?, most.checked_add(a.max(b))?))
        });
        let room = known(access.size(body), body).map(|size| i128::from(size) - i128::from(access.bytes(body)));
        extent.zip(room).is_some_and(|((least, most), room)| least >= 0 && most <= room)
    }
}
