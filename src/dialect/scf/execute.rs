//! How the interpreter runs loops and conditionals.

use super::*;
use crate::dialect::memref::mixed::Mixed;
use crate::ensure;
use crate::interpret::view::points;
use crate::interpret::{Flow, Machine, Step};
use crate::ir::{Body, Op, OpClass, Region, Value};

/// Runs a region, if it has a block, and gives `op` what that yields.
pub(crate) fn choose(op: Op, region: Region, body: &Body, machine: &mut Machine<'_>) -> Step {
    if region.entry(body).is_some() {
        let last = machine.run_region(region, body)?;
        machine.assign(op.results(body), last.operands(body));
    }
    Ok(Flow::Next)
}

pub(super) fn conditional(op: IfOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let holds = machine.int(op.condition(body), body)? != 0;
    choose(op.op(), if holds { op.then_region(body) } else { op.else_region(body) }, body, machine)
}

pub(super) fn switch(op: IndexSwitchOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let value = machine.int(op.arg(body), body)?;
    let case = op.cases(body).iter().position(|&case| case == value);
    choose(op.op(), case.map_or(op.default_region(body), |case| op.case_regions(body)[case]), body, machine)
}

pub(super) fn region(op: ExecuteRegionOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    choose(op.op(), op.region(body), body, machine)
}

pub(super) fn counted(op: ForOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let number = |value: Value| {
        let (number, width) = (i128::from(machine.int(value, body)?), value.ty(body).storage_width().unwrap_or(64));
        Ok::<_, crate::ir::Diagnostic>(if op.unsigned_cmp(body) { number & ((1 << width) - 1) } else { number })
    };
    let range = [number(op.lower_bound(body))?, number(op.upper_bound(body))?, number(op.step(body))?];
    count(op.op(), range, op.init_args(body), body, machine)
}

fn check_step([first, end, step]: [i128; 3]) -> Verdict {
    ensure!(step > 0 || first >= end, "has the step {step}, which is undefined behaviour: a step must be positive");
    Ok(())
}

/// Runs the region of a loop that carries `values` from trip to trip.
pub(crate) fn count<'a>(
    op: Op,
    range: [i128; 3],
    mut values: &'a [Value],
    body: &'a Body,
    machine: &mut Machine<'_>,
) -> Step {
    check_step(range)?;
    let ([mut index, end, step], region) = (range, op.regions(body)[0]);
    let (counter, carried) = region.arguments(body).split_first().expect("a loop has its counter");
    while index < end {
        machine.assign(carried.iter().copied(), values);
        machine.set_int(*counter, index as i64, body);
        values = machine.run_region(region, body)?.operands(body);
        index += step;
    }
    machine.assign(op.results(body), values);
    Ok(Flow::Next)
}

/// Runs the trips of a parallel loop in order. The results hold what has been reduced so far.
fn nest(op: Op, bounds: [Vec<Mixed>; 3], body: &Body, machine: &mut Machine<'_>) -> Step {
    let (region, mut ranges) = (op.regions(body)[0], vec![[0; 3]; bounds[0].len()]);
    for (dim, range) in ranges.iter_mut().enumerate() {
        for (number, list) in range.iter_mut().zip(&bounds) {
            *number = match list[dim] {
                Mixed::Known(number) => number,
                Mixed::Value(value) => machine.int(value, body)?,
            };
        }
        check_step(range.map(i128::from))?;
    }
    for point in points(ranges) {
        machine.set_ints(region.arguments(body), &point, body);
        let end = machine.run_region(region, body)?;
        for ((result, &next), &reduction) in op.results(body).zip(end.operands(body)).zip(end.regions(body)) {
            machine.assign(reduction.arguments(body).iter().copied(), &[result, next]);
            let last = machine.run_region(reduction, body)?;
            machine.assign([result], last.operands(body));
        }
    }
    Ok(Flow::Next)
}

pub(super) fn parallel(op: ParallelOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    machine.assign(op.op().results(body), op.init_vals(body));
    let bounds = [op.lower_bound(body), op.upper_bound(body), op.step(body)];
    nest(op.op(), bounds.map(|values| values.iter().copied().map(Mixed::Value).collect()), body, machine)
}

pub(super) fn forall(op: ForallOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    nest(op.op(), op.bounds(body), body, machine)
}

pub(super) fn repeated(op: WhileOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (before, after, mut values) = (op.before(body), op.after(body), op.inits(body));
    loop {
        machine.assign(before.arguments(body).iter().copied(), values);
        let test = ConditionOp::cast(machine.run_region(before, body)?, body).ok_or("ends in no 'scf.condition'")?;
        if machine.int(test.condition(body), body).map_err(|error| error.or_at(test.op(), body))? == 0 {
            machine.assign(op.op().results(body), test.args(body));
            return Ok(Flow::Next);
        }
        machine.assign(after.arguments(body).iter().copied(), test.args(body));
        values = machine.run_region(after, body)?.operands(body);
    }
}
