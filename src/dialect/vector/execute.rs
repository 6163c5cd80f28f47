//! How the interpreter moves vectors to and from memory, and prints.

use super::*;
use crate::dialect::memref::execute::access;
use crate::ensure;
use crate::interpret::view::{Element, Sizes, View, positions};
use crate::interpret::{Flow, Machine, Step, nested, spelled};
use crate::ir::{Body, Diagnostic, Op, OpClass, Value};

/// The dimensions of the vector are the last ones of the memref.
pub(crate) fn transfer_at(
    base: Value,
    start: &[i64],
    vector: Value,
    writes: bool,
    body: &Body,
    machine: &mut Machine<'_>,
) -> Step {
    let (view, element) = (machine.view(base)?, Element::of(base.ty(body))?);
    let mut cells = machine.gather(&[vector]);
    ensure!(!cells.is_empty(), "cannot be interpreted on a '{}'", vector.ty(body));
    let shape = if base.ty(body).element().is_vector() { &[] } else { shape_of(vector, body) };
    for (number, cells) in cells.chunks_exact_mut(element.scalars).enumerate() {
        let (mut at, mut rest) = (Sizes::from(start), number as i64);
        for (index, &size) in at.iter_mut().rev().zip(shape.iter().rev()) {
            (*index, rest) = (index.saturating_add(rest % size), rest / size);
        }
        ensure!(rest == 0, "is out of bounds: the vector has more dimensions than the memref");
        access((&view, element), &at, cells, writes, machine)?;
    }
    machine.scatter([vector], &cells);
    Ok(Flow::Next)
}

pub(super) fn load(op: LoadOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    transfer_at(op.base(body), &machine.ints(op.indices(body), body)?, op.result(body), false, body, machine)
}

pub(super) fn store(op: StoreOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    transfer_at(op.base(body), &machine.ints(op.indices(body), body)?, op.value_to_store(body), true, body, machine)
}

/// Which lanes of a mask are set.
fn flags(mask: Value, machine: &Machine<'_>) -> Result<Vec<bool>, Diagnostic> {
    machine.check_defined(machine.cells(mask), "depends on")?;
    Ok(machine.cells(mask).iter().map(|cell| cell.bits != 0).collect())
}

/// The indices of each element that a transfer moves, unless it is masked off or out of bounds.
fn box_places(access: &Transfer, mask: Option<&[bool]>, view: &View, start: &Sizes, body: &Body) -> Vec<Option<Sizes>> {
    let (shape, axes) = (shape_of(access.vector, body), access.mask_axes());
    let place = |position: Sizes| {
        let (mut at, mut lane) = (start.clone(), 0);
        for &axis in &axes {
            let dim = access.map.results[axis].dim().expect("it is not broadcast");
            (at[dim], lane) = (at[dim].saturating_add(position[axis]), lane * shape[axis] + position[axis]);
            (access.in_bounds[axis] || (0..view.sizes[dim]).contains(&at[dim])).then_some(())?;
        }
        mask.is_none_or(|mask| mask[lane as usize]).then_some(at)
    };
    positions(&shape[..access.in_bounds.len()]).map(place).collect()
}

/// Likewise for an access of single lanes.
fn lane_places(
    access: &Lanes,
    mask: &[bool],
    start: &Sizes,
    body: &Body,
    machine: &Machine<'_>,
) -> Result<Vec<Option<Sizes>>, Diagnostic> {
    let (mut places, mut packed) = (Vec::new(), 0..);
    for (lane, mut steps) in positions(shape_of(access.vector, body)).enumerate() {
        if let Some(offsets) = access.offsets.filter(|_| mask[lane]) {
            let (cell, sort) = (machine.cells(offsets)[lane], Element::of(offsets.ty(body))?.sort);
            machine.check_defined(&[cell], "depends on")?;
            steps = Sizes::from_slice(&[sort.signed(cell.bits)]);
        } else if access.is_packed && mask[lane] {
            steps = packed.next().into_iter().collect();
        }
        let mut at = start.clone();
        at.iter_mut().rev().zip(steps.iter().rev()).for_each(|(at, &step)| *at = at.saturating_add(step));
        places.push(mask[lane].then_some(at));
    }
    Ok(places)
}

/// Runs an access under the mask of the `vector.mask` around it, if there is one.
fn masked(op: Op, mut mask: Option<Vec<bool>>, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (base, places, mut cells);
    if let Some(access) = Transfer::of(op, body).filter(|access| access.base.ty(body).is_memref()) {
        mask = access.mask.map(|own| flags(own, machine)).transpose()?.or(mask);
        let start = machine.ints(&access.indices, body)?;
        (base, places) = (access.base, box_places(&access, mask.as_deref(), &machine.view(access.base)?, &start, body));
        cells = match TransferReadOp::cast(op, body) {
            Some(read) => machine.cells(read.padding(body)).repeat(places.len()),
            None => machine.cells(access.vector).to_vec(),
        };
        ensure!(cells.len() == machine.cells(access.vector).len(), "cannot be interpreted on these types");
    } else if let Some(access) = Lanes::of(op, body) {
        let mut own = flags(access.mask, machine)?;
        own.iter_mut().zip(mask.into_iter().flatten()).for_each(|(own, outer)| *own &= outer);
        (base, places) =
            (access.base, lane_places(&access, &own, &machine.ints(&access.indices, body)?, body, machine)?);
        cells = machine.cells(access.vector).to_vec();
    } else {
        return Err(
            "cannot be interpreted: it is no access of a memref; `pipeline::lower_program` writes it out".into()
        );
    }
    let (view, element) = (machine.view(base)?, Element::of(base.ty(body))?);
    ensure!(cells.len() == places.len() * element.scalars, "cannot be interpreted on these types");
    for (at, cells) in places.iter().zip(cells.chunks_exact_mut(element.scalars)) {
        at.iter().try_for_each(|at| access((&view, element), at, cells, op.results(body).len() == 0, machine))?;
    }
    machine.scatter(op.results(body), &cells);
    Ok(Flow::Next)
}

pub(super) fn lanes(op: Op, body: &Body, machine: &mut Machine<'_>) -> Step {
    masked(op, None, body, machine)
}

pub(super) fn mask(op: MaskOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let mask = flags(op.mask(body), machine)?;
    if let Some(inner) = op.masked(body) {
        masked(inner, Some(mask.clone()), body, machine).map_err(|error| error.or_at(inner, body))?;
    }
    let mut cells = machine.gather(crate::dialect::scf::yielded(op.mask_region(body), body));
    if let Some(passthru) = op.passthru(body) {
        ensure!(shape_of(passthru, body) == shape_of(op.mask(body), body), "cannot be interpreted with this passthru");
        let lanes = cells.iter_mut().zip(machine.cells(passthru)).zip(mask);
        lanes.filter(|lane| !lane.1).for_each(|((cell, &other), _)| *cell = other);
    }
    machine.scatter(op.op().results(body), &cells);
    Ok(Flow::Next)
}

pub(super) fn type_cast(op: TypeCastOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let sizes = Sizes::from(shape_of(op.result(body), body));
    machine.set_view(
        op.result(body),
        &View { strides: View::dense_strides(&sizes), sizes, ..machine.view(op.source(body))? },
    )
}

pub(super) fn print(op: PrintOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let mut text = op.string_literal(body).unwrap_or("").to_owned();
    if let Some(source) = op.source(body) {
        let (ty, cells) = (source.ty(body), machine.cells(source));
        ensure!(ty.element().is_scalar() && !ty.is_memref() && !cells.is_empty(), "cannot be interpreted on a '{ty}'");
        machine.check_defined(cells, "prints")?;
        let shape: Vec<_> = ty
            .shape()
            .map_or(&[][..], |shape| if shape.is_empty() { &[1] } else { shape })
            .iter()
            .map(|&size| size as usize)
            .collect();
        text = nested(&shape, &mut cells.iter().map(|cell| spelled(cell.bits, ty.element())), ["( ", " )"]);
    }
    text += match op.punctuation(body) {
        _ if op.string_literal(body).is_some() => "",
        Punctuation::Newline => "\n",
        Punctuation::Comma => ", ",
        Punctuation::Open => "( ",
        Punctuation::Close => " )",
        _ => "",
    };
    machine.output.write_all(text.as_bytes()).map_err(|error| format!("cannot print: {error}"))?;
    Ok(Flow::Next)
}
