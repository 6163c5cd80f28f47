//! How the interpreter moves vectors to and from memory, and prints.

use super::*;
use crate::dialect::memref::execute::access;
use crate::ensure;
use crate::interpret::view::Element;
use crate::interpret::{Flow, Machine, Step, nested, spelled};
use crate::ir::{Body, Value};

/// The dimensions of the vector are the last ones of the memref.
fn transfer(
    base: Value,
    indices: &[Value],
    vector: Value,
    writes: bool,
    body: &Body,
    machine: &mut Machine<'_>,
) -> Step {
    let (view, element, start) = (machine.view(base)?, Element::of(base.ty(body))?, machine.ints(indices, body)?);
    let mut cells = machine.gather(&[vector]);
    ensure!(!cells.is_empty(), "cannot be interpreted on a '{}'", vector.ty(body));
    let shape = if base.ty(body).element().is_vector() { &[] } else { shape_of(vector, body) };
    for (number, cells) in cells.chunks_exact_mut(element.scalars).enumerate() {
        let (mut at, mut rest) = (start.clone(), number as i64);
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
    transfer(op.base(body), op.indices(body), op.result(body), false, body, machine)
}

pub(super) fn store(op: StoreOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    transfer(op.base(body), op.indices(body), op.value_to_store(body), true, body, machine)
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
