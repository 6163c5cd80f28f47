//! How the interpreter runs loops and conditionals.

use super::*;
use crate::ensure;
use crate::interpret::{Flow, Machine, Step};
use crate::ir::{Body, Op, OpClass, Region, Value};

/// Runs a region, if it has a block, and gives `op` what that yields.
fn choose(op: Op, region: Region, body: &Body, machine: &mut Machine<'_>) -> Step {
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
    let (mut index, end, step) = (number(op.lower_bound(body))?, number(op.upper_bound(body))?, number(op.step(body))?);
    ensure!(step > 0 || index >= end, "has the step {step}, which is undefined behaviour: a step must be positive");
    let (counter, carried) = op.region(body).arguments(body).split_first().expect("a loop has its counter");
    let mut values = op.init_args(body);
    while index < end {
        machine.assign(carried.iter().copied(), values);
        machine.set_int(*counter, index as i64, body);
        values = machine.run_region(op.region(body), body)?.operands(body);
        index += step;
    }
    machine.assign(op.op().results(body), values);
    Ok(Flow::Next)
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
