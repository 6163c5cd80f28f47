//! Turns an access through a memref that is chosen at run time into a choice between two accesses. A pointer of
//! SPIR-V has no offset or strides to choose, and many targets cannot choose a pointer at all.

use super::views;
use crate::dialect::scf::{self, yielded};
use crate::dialect::{arith, memref};
use crate::ir::{Body, Builder, Op, OpClass, OpState, Point, Traits, Type, Value};

/// Each choice behind another may double the accesses.
const MOST_ROUNDS: usize = 8;

/// Moves what computes `value` before `branch`, as far as that is inside it. Returns whether all of it is before then.
fn hoist(value: Value, branch: Op, depth: usize, body: &mut Body) -> bool {
    let is_inside = value.block(body).and_then(|block| block.parent(body)) == Some(branch);
    let Some(op) = value.defining_op(body).filter(|_| is_inside) else { return !is_inside };
    let operands = op.operands(body).to_vec();
    let can_move = op.has(Traits::PURE, body) && op.regions(body).is_empty() && depth < 64;
    let moves = can_move && operands.into_iter().all(|operand| hoist(operand, branch, depth + 1, body));
    moves.then(|| body.place(op, Point::Before(branch))).is_some()
}

/// Makes a select of each memref that `branch` gives. The result stays, unused, as a Boolean.
fn select_results(branch: scf::IfOp, body: &mut Body) {
    let (op, regions, condition) =
        (branch.op(), [branch.then_region(body), branch.else_region(body)], branch.condition(body));
    for (index, result) in op.results(body).enumerate() {
        if !result.ty(body).is_memref() {
            continue;
        }
        let [yes, no] = regions.map(|region| yielded(region, body)[index]);
        if hoist(yes, op, 0, body) && hoist(no, op, 0, body) {
            let b = &mut Builder::before(op, body);
            let chosen = arith::SelectOp::build(condition, yes, no, b).result(b);
            body.replace_uses(result, chosen);
            body.set_type(result, Type::I1);
            for end in regions.map(|region| region.terminator(body)).into_iter().flatten() {
                body.set_operand(end, index, condition);
            }
        }
    }
}

fn branch(user: Op, choice: arith::SelectOp, body: &mut Body) {
    let b = &mut Builder::before(user, body);
    let branch = scf::IfOp::build(&user.result_types(b), choice.condition(b), b);
    for (region, view) in
        [(branch.then_region(b), choice.true_value(b)), (branch.else_region(b), choice.false_value(b))]
    {
        let mut state = OpState::of(user, b);
        state
            .operands_mut()
            .iter_mut()
            .filter(|operand| **operand == choice.result(b))
            .for_each(|operand| *operand = view);
        b.point = Point::End(b.append_block(region, &[]));
        let results: Vec<_> = b.insert(&mut state).results(b).collect();
        scf::YieldOp::build(&results, b);
    }
    user.results(body).zip(branch.op().results(body)).for_each(|(old, new)| body.replace_uses(old, new));
    body.erase(user);
}

/// Views must have been folded, and are so afterwards.
pub(super) fn expand(body: &mut Body) {
    let gives_memref = |op: &Op| op.results(body).any(|result| result.ty(body).is_memref());
    let chooses = |op: &Op| op.is::<scf::IfOp>(body) || op.is::<arith::SelectOp>(body);
    if !body.unordered_ops().any(|op| chooses(&op) && gives_memref(&op)) {
        return;
    }
    for op in body.walk().into_iter().rev() {
        scf::IfOp::cast(op, body).into_iter().for_each(|branch| select_results(branch, body));
    }
    for _ in 0..MOST_ROUNDS {
        let choices: Vec<_> =
            body.ops_of::<arith::SelectOp>().filter(|op| op.result(body).ty(body).is_memref()).collect();
        for choice in choices {
            for user in choice.result(body).uses(body).map(|each| each.op).collect::<Vec<_>>() {
                if user.block(body).is_some()
                    && (views::accessed(user, body).is_some() || user.is::<memref::DimOp>(body))
                {
                    branch(user, choice, body);
                }
            }
            if choice.op().is_dead(body) {
                body.erase(choice.op());
            }
        }
        views::fold(body);
    }
}
