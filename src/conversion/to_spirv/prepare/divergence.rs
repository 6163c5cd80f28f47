//! Brings each `gpu.all_reduce` to where the whole workgroup reaches it, since it is lowered with barriers.
//!
//! A value is *varying* if the invocations of a workgroup may disagree on it, and an op *diverges* if it may run its
//! regions for only some of them. Functions are structured by now.

use crate::dialect::gpu::{self, AllReduceOperation as Operation};
use crate::dialect::scf::{self, yielded};
use crate::dialect::{arith, func, memref, ub};
use crate::ir::{Attr, Body, Builder, Op, OpClass, Point, Region, Traits, Type, Value, Verdict};
use rustc_hash::FxHashSet;

fn ancestors(op: Op, body: &Body) -> impl Iterator<Item = Op> + '_ {
    std::iter::successors(op.parent(body), |op| op.parent(body))
}

/// The varying values. An invocation's own memory counts as one once it may hold any.
struct Varying(FxHashSet<Value>);

impl Varying {
    fn of(body: &Body) -> Varying {
        let (mut varying, ops) = (Varying(FxHashSet::default()), body.walk());
        loop {
            let known = varying.0.len();
            ops.iter().for_each(|&op| varying.visit(op, body));
            if varying.0.len() == known {
                return varying;
            }
        }
    }

    fn diverges(&self, op: Op, body: &Body) -> bool {
        let deciding = match scf::WhileOp::cast(op, body) {
            Some(cycle) => &yielded(cycle.before(body), body)[..1],
            None if op.is::<scf::ForOp>(body) => &op.operands(body)[..3],
            None => op.operands(body),
        };
        deciding.iter().any(|value| self.0.contains(value))
    }

    /// Passes on whether each of `from` varies, to its counterpart among the last of `to`.
    fn pass(&mut self, from: &[Value], to: &[Value]) {
        let pairs = from.iter().rev().zip(to.iter().rev());
        let reached: Vec<_> = pairs.filter(|pair| self.0.contains(pair.0)).map(|pair| *pair.1).collect();
        self.0.extend(reached);
    }

    fn visit(&mut self, op: Op, body: &Body) {
        let (def, results) = (op.def(body), op.results(body).collect::<Vec<_>>());
        let reads_varying = op.operands(body).iter().any(|value| self.0.contains(value));
        if let (Some(&first), Some(&last)) = (op.regions(body).first(), op.regions(body).last()) {
            if self.diverges(op, body) {
                self.0.extend(op.regions(body).iter().flat_map(|region| region.arguments(body)).chain(&results));
            }
            self.pass(op.operands(body), first.arguments(body));
            self.pass(yielded(last, body), first.arguments(body));
            if op.is::<scf::WhileOp>(body) {
                self.pass(yielded(first, body), last.arguments(body));
                self.pass(yielded(first, body), &results);
            } else {
                op.regions(body).iter().for_each(|&region| self.pass(yielded(region, body), &results));
                self.pass(first.arguments(body), &results);
            }
            return;
        }
        let shared = [
            gpu::BlockIdOp::def(),
            gpu::BlockDimOp::def(),
            gpu::GridDimOp::def(),
            gpu::NumSubgroupsOp::def(),
            gpu::SubgroupSizeOp::def(),
        ];
        let differs = *def.dialect == gpu::DIALECT && !shared.contains(&def)
            || def == memref::AtomicRMWOp::def()
            || def == func::CallOp::def();
        if (differs || reads_varying) && def != gpu::AllReduceOp::def() {
            self.0.extend(&results);
        }
        let writes = def == memref::AtomicRMWOp::def() || results.is_empty() && !op.has(Traits::TERMINATOR, body);
        let own = op.operands(body).iter().filter(|&&view| super::is_private(view, body));
        if writes && (reads_varying || ancestors(op, body).any(|outer| self.diverges(outer, body))) {
            self.0.extend(own);
        }
    }
}

/// What leaves any value as it is, under `operation`.
fn identity(operation: Operation, ty: Type) -> Option<Attr> {
    let least = 1i128 << (ty.width()? - 1);
    let (int, float) = match operation {
        Operation::Add | Operation::Or | Operation::Xor | Operation::Maxui => (0, -0.0),
        Operation::Mul => (1, 1.0),
        Operation::And | Operation::Minui => (-1, 0.0),
        Operation::Minsi | Operation::Minimumf => (least - 1, f64::INFINITY),
        Operation::Maxsi | Operation::Maximumf => (least, f64::NEG_INFINITY),
        _ => (0, f64::NAN),
    };
    if ty.is_float() { Attr::float(ty, float) } else { Some(Attr::int_wrapping(ty, int)) }
}

/// Moves what precedes `reduce` in its arm of `branch` into an `scf.if` of its own, and `reduce` between the two. The
/// invocations that take the other arm contribute `neutral`.
fn lift(reduce: gpu::AllReduceOp, branch: scf::IfOp, neutral: Attr, body: &mut Body) -> Verdict {
    let region = Op::from(reduce).block(body).and_then(|block| block.region(body)).unwrap_or(Region::ROOT);
    let mut early: Vec<_> = region.ops(body).take_while(|&op| op != Op::from(reduce)).collect();
    for allocation in early
        .extract_if(.., |op| op.operands(body).is_empty() && op.results(body).any(|it| it.ty(body).is_memref()))
        .collect::<Vec<_>>()
    {
        body.place(allocation, Point::Before(branch.op()));
    }
    let is_early: FxHashSet<_> = early.iter().copied().collect();
    let is_late = |user: Op, body: &Body| !ancestors(user, body).chain([user]).any(|op| is_early.contains(&op));
    let crosses = |value: &Value| value.uses(body).any(|each| is_late(each.op, body));
    let crossing: Vec<_> = early.iter().flat_map(|op| op.results(body)).filter(crosses).collect();
    if crossing.iter().any(|value| value.ty(body).is_memref()) {
        return Err(refusal(reduce, branch.op(), body));
    }
    let (own, b) = (reduce.value(body), &mut Builder::before(branch.op(), body));
    let types = b.types_of(&[&crossing[..], &[own]].concat());
    let first = scf::IfOp::build(&types, branch.condition(b), b);
    let mut arms = [first.then_region(b), first.else_region(b)].map(|region| b.append_block(region, &[]));
    arms.rotate_left(usize::from(region != branch.then_region(b)));
    for (&old, new) in crossing.iter().zip(first.op().results(b)) {
        let late: Vec<_> = old.uses(b).filter(|each| is_late(each.op, b)).collect();
        late.into_iter().for_each(|each| b.set_operand(each.op, each.index, new));
    }
    early.into_iter().for_each(|op| b.place(op, Point::End(arms[0])));
    b.point = Point::End(arms[0]);
    scf::YieldOp::build(&[&crossing[..], &[own]].concat(), b);
    b.point = Point::End(arms[1]);
    let mut absent: Vec<_> = types[..crossing.len()].iter().map(|&ty| ub::PoisonOp::build(ty, b).result(b)).collect();
    absent.push(arith::ConstantOp::build(neutral, b).result(b));
    scf::YieldOp::build(&absent, b);
    body.set_operand(Op::from(reduce), 0, first.op().result(crossing.len(), body));
    body.place(Op::from(reduce), Point::Before(branch.op()));
    Ok(())
}

fn refusal(reduce: gpu::AllReduceOp, around: Op, body: &Body) -> crate::ir::Diagnostic {
    let text = "may be reached by only a part of the workgroup, which here is supported only for a named operation \
                inside 'scf.if'; if all invocations reach it together, mark it 'uniform'";
    Op::from(reduce).error(text, body).with_note(around.location(body), "the invocations may diverge here")
}

pub(super) fn converge(body: &mut Body) -> Verdict {
    let nested = body
        .ops_of::<gpu::AllReduceOp>()
        .filter(|&reduce| !reduce.uniform(body) && Op::from(reduce).parent(body).is_some());
    let nested: FxHashSet<_> = nested.map(Op::from).collect();
    if nested.is_empty() {
        return Ok(());
    }
    for op in body.walk().into_iter().filter(|op| nested.contains(op)) {
        let (Some(reduce), varying) = (gpu::AllReduceOp::cast(op, body), Varying::of(body)) else { continue };
        let mut around: Vec<_> = ancestors(op, body).collect();
        while around.pop_if(|outer| !varying.diverges(*outer, body)).is_some() {}
        for outer in around {
            let neutral = reduce.op(body).and_then(|operation| identity(operation, reduce.value(body).ty(body)));
            let (branch, neutral) =
                scf::IfOp::cast(outer, body).zip(neutral).ok_or_else(|| refusal(reduce, outer, body))?;
            lift(reduce, branch, neutral, body)?;
        }
    }
    Ok(())
}
