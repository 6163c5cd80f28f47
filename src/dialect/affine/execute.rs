//! How the interpreter runs the loops, the conditions and the accesses of `affine`.

use super::*;
use crate::dialect::memref::execute::{combiner, transfer_at};
use crate::dialect::scf::execute::{choose, count};
use crate::dialect::{arith, vector};
use crate::interpret::view::points;
use crate::interpret::{Cell, Flow, Machine, Step, computed};
use crate::ir::Diagnostic;

fn results(map: &AffineMap, operands: &[Value], body: &Body, machine: &Machine<'_>) -> Result<Vec<i64>, Diagnostic> {
    Ok(map.evaluate(&machine.ints(operands, body)?)?)
}

pub(super) fn run_for(op: ForOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let lower = results(map_of(op.lower_bound_map(body)), op.lower_bound_operands(body), body, machine)?;
    let upper = results(map_of(op.upper_bound_map(body)), op.upper_bound_operands(body), body, machine)?;
    let range = [lower.into_iter().fold(i64::MIN, i64::max), upper.into_iter().fold(i64::MAX, i64::min), op.step(body)];
    count(op.op(), range.map(i128::from), op.inits(body), body, machine)
}

pub(super) fn run_if(op: IfOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let AttrKind::IntegerSet { constraints, is_equality } = op.condition(body).kind() else {
        unreachable!("the op has been verified")
    };
    let values = results(constraints, op.set_operands(body), body, machine)?;
    let holds =
        values.into_iter().zip(*is_equality).all(|(value, is_equality)| value == 0 || value > 0 && !is_equality);
    choose(op.op(), if holds { op.then_region(body) } else { op.else_region(body) }, body, machine)
}

pub(super) fn run_parallel(op: ParallelOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let mut ranges: Vec<_> = op.steps(body).into_iter().map(|step| [i64::MIN, i64::MAX, step]).collect();
    for (side, Bounds { map, operands, groups }) in op.bounds(body).into_iter().enumerate() {
        let (mut values, pick) = (results(map, operands, body, machine)?.into_iter(), [i64::max, i64::min][side]);
        for (range, size) in ranges.iter_mut().zip(groups) {
            range[side] = values.by_ref().take(size).fold(range[side], pick);
        }
    }
    let mut totals = Vec::new();
    for (kind, &result) in op.reductions(body).into_iter().zip(op.results(body).iter()) {
        let ty = result.ty(body).element();
        let neutral = combiner(kind).and_then(|def| Some((def, arith::neutral(def, ty)?.bits_at(0)?)));
        let (def, bits) = neutral.ok_or_else(|| format!("cannot be interpreted: it reduces a '{ty}' by '{kind}'"))?;
        totals.extend(machine.cells(result).iter().map(|_| (def, ty, Cell::of(bits))));
    }
    for point in points(ranges) {
        machine.set_ints(op.region(body).arguments(body), &point, body);
        let last = machine.run_region(op.region(body), body)?;
        for ((def, ty, total), next) in totals.iter_mut().zip(machine.gather(last.operands(body))) {
            *total = computed(def, *ty, &[*total, next])?;
        }
    }
    machine.scatter(op.op().results(body), &totals.iter().map(|total| total.2).collect::<Vec<_>>());
    Ok(Flow::Next)
}

pub(super) fn access(op: Op, body: &Body, machine: &mut Machine<'_>) -> Step {
    let Access { stored, memref, map, operands } = Access::of(op, body).expect("it is an access");
    let Some(value) = stored.or(op.results(body).next()) else { return Ok(Flow::Next) };
    let is_element = value.ty(body) == memref.ty(body).element();
    let transfer = if is_element { transfer_at } else { vector::execute::transfer_at };
    transfer(memref, &results(map, &operands, body, machine)?, value, stored.is_some(), body, machine)
}
