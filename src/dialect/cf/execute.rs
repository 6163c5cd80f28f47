//! How the interpreter runs branches.

use super::*;
use crate::ensure;
use crate::interpret::{Flow, Machine, Step};
use crate::ir::Body;

pub(super) fn branch(_: BranchOp, _: &Body, _: &mut Machine<'_>) -> Step {
    Ok(Flow::Branch(0))
}

pub(super) fn conditional(op: CondBranchOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    Ok(Flow::Branch(usize::from(machine.int(op.condition(body), body)? == 0)))
}

pub(super) fn switch(op: SwitchOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    machine.int(op.flag(body), body)?;
    let (flag, cases) = (machine.cells(op.flag(body))[0].bits, 0..op.case_destinations(body).len());
    let case =
        op.case_values(body).and_then(|values| cases.into_iter().find(|&case| values.bits_at(case) == Some(flag)));
    Ok(Flow::Branch(case.map_or(0, |case| case + 1)))
}

pub(super) fn assert(op: AssertOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    ensure!(machine.int(op.arg(body), body)? != 0, "failed: {}", op.msg(body));
    Ok(Flow::Next)
}
