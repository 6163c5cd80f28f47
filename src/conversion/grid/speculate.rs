//! `--grid-bet` and `--grid-guess`, which put [twins](super::twin) to use. Neither changes a result: each leaves a
//! test, and the general code behind it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::divergence::Divergence;
use super::flow::Flow;
use super::invocation::Invocation;
use super::ops::{AccessOp, BarrierOp, GuessOp, KernelOp};
use super::promote;
use super::rebuild::{Bet, Plan, rebuild};
use super::simplify::weight;
use super::twin::Twins;
use crate::dialect::llvm::{AndOp, CondBrOp, Emit};
use crate::ir::{Body, Builder, Op, OpClass, Traits, Type, Value, Verdict};
use crate::rewrite::Anchor;

/// In a heavier loop the masks cost too little to be worth a copy.
const HEAVIEST_LOOP: usize = 160;

fn twins(anchor: &Anchor<'_>, flow: &Flow) -> Result<Twins, crate::ir::Diagnostic> {
    let kernel = KernelOp::around(anchor);
    let (invocation, batching) = (Invocation::of(kernel, anchor.outer, anchor.body)?, kernel.batching(anchor.outer)?);
    promote::check_done(anchor.body, flow)?;
    Ok(Twins::shapes(Divergence::of(anchor.body, &invocation, flow, batching), batching.lanes as usize))
}

fn finish(body: &mut Body, flow: &Flow, plans: &FxHashMap<usize, Plan>) -> Verdict {
    *body = rebuild(body, flow, plans);
    promote::promote(body, &Flow::of(body)?);
    Ok(())
}

/// Gives each small inner loop a copy for the trips in which no lane leaves, and all pass its tests of bounds.
pub(super) fn bet(anchor: &mut Anchor<'_>) -> Verdict {
    let flow = Flow::of(anchor.body)?;
    let (mut twins, body) = (twins(anchor, &flow)?, &mut *anchor.body);
    let is_small = |&header: &usize| {
        let Some(blocks) = flow.innermost(header) else { return false };
        let ops = || flow.blocks[blocks.clone()].iter().flat_map(|block| block.ops(body));
        ops().map(|op| weight(op, body)).sum::<usize>() <= HEAVIEST_LOOP && !ops().any(|op| op.is::<BarrierOp>(body))
    };
    let headers: Vec<_> = (0..flow.blocks.len()).filter(is_small).collect();
    twins.write(&flow, body);
    let plans = headers.into_iter().filter_map(|header| Some((header, bets(header, &twins, &flow, body)?))).collect();
    finish(body, &flow, &plans)
}

fn bets(header: usize, twins: &Twins, flow: &Flow, body: &mut Body) -> Option<Plan> {
    let blocks = flow.innermost(header)?;
    // What is not known at the start of a trip.
    let mut late = FxHashSet::<Value>::default();
    for at in blocks.clone() {
        late.extend(flow.blocks[at].arguments(body).iter().filter(|_| at != header));
        for op in flow.blocks[at].ops(body) {
            if !op.has(Traits::PURE, body) || op.operands(body).iter().any(|operand| late.contains(operand)) {
                late.extend(op.results(body));
            }
        }
    }
    let bet = |at: usize| {
        let branch = flow.blocks[at].last_op(body)?;
        let actual = CondBrOp::cast(branch, body)?.condition(body);
        (!twins.is_uniform(actual) && !late.contains(&actual)).then_some(())?;
        let stays = [0, 1].map(|slot| blocks.contains(&flow.successors[at][slot]));
        let (twin, out) = (twins.guess(actual), &mut Builder::before(branch, body));
        let yes = out.integer(Type::I1, 1);
        if stays[0] == stays[1] {
            return twin.map(|twin| Bet {
                branch,
                condition: twin.base,
                wins: twin.holds.unwrap_or(yes),
                is_uniform: true,
            });
        }
        // Any guess at the bound could be wrong in every trip.
        let is_direct = |op: Op| !op.operands(out).iter().any(|&operand| twins.is_varying(operand));
        let twin = twin.filter(|_| actual.defining_op(out).is_some_and(is_direct));
        let given = twin.map_or(actual, |twin| twin.base);
        let goes_on = if stays[0] { given } else { out.not(given) };
        let wins = out.apply::<AndOp>(&[goes_on, twin.and_then(|twin| twin.holds).unwrap_or(yes)]);
        Some(Bet { branch, condition: out.integer(Type::I1, stays[0].into()), wins, is_uniform: twin.is_some() })
    };
    let bets: Vec<_> = blocks.clone().filter_map(bet).collect();
    // A split that is left keeps the masks anyway.
    let splits = |&at: &usize| {
        let branch = flow.blocks[at].last_op(body).and_then(|op| CondBrOp::cast(op, body));
        branch.is_some_and(|branch| !twins.is_uniform(branch.condition(body)))
    };
    (!bets.is_empty() && 2 * bets.len() > blocks.filter(splits).count()).then_some(Plan::Bet(bets))
}

/// Gives each access whose indices are all affine, or have twins, those twins.
pub(super) fn guess(anchor: &mut Anchor<'_>) -> Verdict {
    let flow = Flow::of(anchor.body)?;
    let (mut twins, body) = (twins(anchor, &flow)?, &mut *anchor.body);
    twins.write(&flow, body);
    let accesses: Vec<Op> = body.ops_of::<AccessOp>().map(OpClass::op).collect();
    for op in accesses {
        let Some(access) = AccessOp::cast(op, body) else { continue };
        let indices = access.indices(body).iter().copied().zip(op.operand_range(AccessOp::INDICES, body));
        let varying = indices.filter(|&(index, _)| twins.is_varying(index));
        let guesses =
            varying.map(|(index, at)| Some((index, at, twins.guess(index).filter(|_| index.ty(body) == Type::I32)?)));
        for (index, at, twin) in guesses.collect::<Option<Vec<_>>>().into_iter().flatten() {
            let out = &mut Builder::before(op, body);
            let (affine, yes) = (twin.value(out), out.integer(Type::I1, 1));
            let guess = GuessOp::build(index, affine, twin.holds.unwrap_or(yes), out).res(out);
            body.set_operand(op, at, guess);
        }
    }
    promote::remove_dead_ops(body);
    finish(body, &flow, &FxHashMap::default())
}
