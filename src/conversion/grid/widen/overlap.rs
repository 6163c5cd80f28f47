//! Puts the steps of polynomials side by side. Each step waits for the one before it, and a CPU looks too few
//! instructions ahead to find the next polynomial while it waits.

use rustc_hash::FxHashMap;
use std::collections::VecDeque;

use crate::dialect::llvm::FMulAddOp;
use crate::ir::{Body, Op, Traits, Type};

/// Fewer steps make no more than one polynomial.
const FEWEST_STEPS: usize = 10;
/// How many ops one may overtake. With more, the values would not fit in registers.
const WINDOW: usize = 16;

/// The ops of a block in the order to write them in. Only pure ops move, and only past each other.
pub(super) fn order(ops: &[Op], body: &Body) -> Vec<Op> {
    let is_pure = |op: &Op| op.has(Traits::PURE, body) && op.results(body).len() == 1;
    let is_step = |op: &&Op| op.is::<FMulAddOp>(body) && op.operands(body)[2].constant(body).is_some();
    let mut ordered = Vec::with_capacity(ops.len());
    for run in ops.chunk_by(|a, b| is_pure(a) && is_pure(b)) {
        if run.iter().filter(is_step).count() < FEWEST_STEPS {
            ordered.extend(run);
        } else {
            let (constants, others): (Vec<Op>, Vec<Op>) = run.iter().partition(|op| op.has(Traits::CONSTANT, body));
            ordered.extend(constants);
            soonest_first(others.into(), body, &mut ordered);
        }
    }
    ordered
}

/// Takes each time the op whose operands are ready soonest, and of those the first.
fn soonest_first(mut pending: VecDeque<Op>, body: &Body, ordered: &mut Vec<Op>) {
    let (mut ready, mut now): (FxHashMap<_, _>, _) = (pending.iter().map(|&op| (op, u64::MAX)).collect(), 0);
    loop {
        let start = |op: &Op| {
            let inputs = op.operands(body).iter().filter_map(|operand| ready.get(&operand.defining_op(body)?));
            inputs.copied().fold(now, u64::max)
        };
        let Some((start, at)) = pending.iter().take(WINDOW).map(start).zip(0..).min() else { return };
        let op = pending.remove(at).expect("it was just found");
        let (busy, latency) = cycles(op.result(0, body).ty(body));
        now = start + busy;
        ready.insert(op, start + latency);
        ordered.push(op);
    }
}

/// Roughly how long an op of a batch keeps the CPU busy, and how long its result takes.
fn cycles(result: Type) -> (u64, u64) {
    match result {
        Type::F64 => (4, 5),
        _ if result.is_float() => (2, 5),
        _ => (1, 1),
    }
}

#[cfg(test)]
mod tests {
    use crate::dialect::llvm::*;
    use crate::ir::{Body, Builder, Location, Point, Region, Type};

    #[test]
    fn two_polynomials_take_turns_and_stay_before_a_store() {
        let mut body = Body::default();
        let block = body.append_block(Region::ROOT, &[Type::F32, Type::F32, pointer()]);
        let [x, y, address] = block.arguments(&body).try_into().unwrap();
        let out = &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN);
        let [first, _] = [x, y].map(|input| out.polynomial(input, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]));
        out.store(first, address);
        let ops: Vec<_> = block.ops(&body).collect();

        let ordered = super::order(&ops, &body);
        let steps = ordered.iter().filter(|op| op.is::<FMulAddOp>(&body));
        let are_of_x: Vec<_> = steps.map(|op| op.operands(&body).contains(&x)).collect();
        assert_eq!(are_of_x, [true, false].repeat(6));
        assert_eq!((ordered.len(), ordered.last()), (ops.len(), ops.last()));
    }
}
