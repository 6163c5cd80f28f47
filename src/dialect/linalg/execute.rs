//! How the interpreter runs the ops of `linalg`: one point after another.

use super::*;
use crate::dialect::memref::execute::{access, transfer_at};
use crate::dialect::{arith, math};
use crate::interpret::view::{Element, positions};
use crate::interpret::{Cell, Flow, Machine, Step, computed};
use crate::ir::{Body, Op, OpClass};

fn check_bufferized(op: Op, body: &Body) -> Verdict {
    ensure!(
        !op.operands(body).iter().any(|value| value.ty(body).is_tensor()),
        "is on tensors; {}",
        crate::text::BUFFERIZE
    );
    Ok(())
}

pub(super) fn nest(op: Op, body: &Body, machine: &mut Machine<'_>) -> Step {
    check_bufferized(op, body)?;
    let (nest, mut sizes) = (Structured::of(op, body).expect("the op has been verified"), Vec::new());
    for dim in 0..nest.is_reduced.len() {
        let extent = nest.extents(dim).find(|extent| extent.0.ty(body).is_memref());
        let (operand, axis) =
            extent.ok_or_else(|| format!("cannot be interpreted: no memref gives the size of loop {dim}"))?;
        sizes.push(machine.view(operand)?.sizes[axis]);
    }
    let counters: Vec<_> = nest.region.ops(body).filter_map(|op| IndexOp::cast(op, body)).collect();
    for point in positions(&sizes) {
        for ((&operand, map), &argument) in nest.operands.iter().zip(&nest.maps).zip(nest.region.arguments(body)) {
            if operand.ty(body) == argument.ty(body) {
                machine.assign([argument], &[operand]);
            } else if argument.is_used(body) {
                transfer_at(operand, &map.evaluate(&point)?, argument, false, body, machine)?;
            }
        }
        counters
            .iter()
            .for_each(|counter| machine.set_int(counter.result(body), point[counter.dim(body) as usize], body));
        for (operand, &value) in (nest.inputs..).zip(machine.run_region(nest.region, body)?.operands(body)) {
            transfer_at(nest.operands[operand], &nest.maps[operand].evaluate(&point)?, value, true, body, machine)?;
        }
    }
    Ok(Flow::Next)
}

/// The op around it has set the result.
pub(super) fn index(_: Op, _: &Body, _: &mut Machine<'_>) -> Step {
    Ok(Flow::Next)
}

pub(super) fn softmax(op: SoftmaxOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    check_bufferized(op.op(), body)?;
    let (input, output, axis) = (op.input(body), op.output(body), op.dimension(body) as usize);
    let (from, to, element, ty) =
        (machine.view(input)?, machine.view(output)?, Element::of(input.ty(body))?, input.ty(body).element());
    ensure!(ty.is_float() && ty == output.ty(body).element(), "cannot be interpreted: it needs one type of float");
    let mut rows = from.sizes.clone();
    rows[axis] = rows[axis].min(1);
    for mut point in positions(&rows) {
        let mut row = Vec::new();
        for index in 0..from.sizes[axis] {
            let mut cell = [Cell::default()];
            point[axis] = index;
            access((&from, element), &point, &mut cell, false, machine)?;
            row.extend(cell);
        }
        let total =
            |def, row: &[Cell]| row[1..].iter().try_fold(row[0], |total, &next| computed(def, ty, &[total, next]));
        let peak = total(arith::MaxNumFOp::def(), &row)?;
        for cell in &mut row {
            *cell = computed(math::ExpOp::def(), ty, &[computed(arith::SubFOp::def(), ty, &[*cell, peak])?])?;
        }
        let sum = total(arith::AddFOp::def(), &row)?;
        for (index, cell) in (0..).zip(row) {
            point[axis] = index;
            access((&to, element), &point, &mut [computed(arith::DivFOp::def(), ty, &[cell, sum])?], true, machine)?;
        }
    }
    Ok(Flow::Next)
}
