//! How the interpreter runs the ops that allocate and reach memory.

use super::*;
use crate::dialect::arith::{self, AtomicRMWKind};
use crate::ensure;
use crate::interpret::memory::{Owner, write_scalar};
use crate::interpret::view::{Element, Sizes, View};
use crate::interpret::{Cell, Flow, Machine, Step, computed};
use crate::ir::{Body, DYNAMIC, Diagnostic, Op, OpClass, OpDef, Value};

/// Any op whose first result is a new memref with these dynamic sizes.
pub(crate) fn allocate(op: Op, dynamic: &[Value], owner: Owner, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (memref, mut dynamic) = (op.result(0, body), machine.ints(dynamic, body)?.into_iter());
    let size = |&size: &i64| if size == DYNAMIC { dynamic.next() } else { Some(size) };
    let sizes: Option<Sizes> = memref.ty(body).shape().and_then(|shape| shape.iter().map(size).collect());
    let sizes = sizes.ok_or("needs an operand for each dynamic size")?;
    let view = machine.allocate_view(memref.ty(body), &sizes, owner, op.location(body))?;
    machine.set_view(memref, &view)
}

pub(super) fn alloc(op: AllocOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    allocate(op.op(), op.dynamic_sizes(body), Owner::Heap, body, machine)
}

pub(super) fn alloca(op: AllocaOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    allocate(op.op(), op.dynamic_sizes(body), Owner::Stack, body, machine)
}

pub(crate) fn free(op: Op, memref: Value, body: &Body, machine: &mut Machine<'_>) -> Step {
    let id = machine.view(memref)?.allocation;
    let allocation = machine.memory.get(id)?;
    if allocation.owner != Owner::Heap {
        let error = Diagnostic::from("frees memory that is a global or on the stack");
        return Err(error.with_note(allocation.location, "it is allocated here"));
    }
    machine.free(id, op.location(body)).map(|()| Flow::Next)
}

pub(super) fn dealloc(op: DeallocOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    free(op.op(), op.memref(body), body, machine)
}

/// Loads or stores `cells`, as the scalars from the element at `indices` on.
pub(crate) fn access(
    (view, element): (&View, Element),
    indices: &[i64],
    cells: &mut [Cell],
    writes: bool,
    machine: &mut Machine<'_>,
) -> Result<(), Diagnostic> {
    let (position, allocation) = (view.position(indices)?, machine.open(view.allocation, writes)?);
    let start = view.byte_at(position, element, cells.len() * element.scalar_size(), allocation.size)?;
    for (cell, at) in cells.iter_mut().zip((start..).step_by(element.scalar_size())) {
        if writes { allocation.store(at, element.sort, *cell) } else { *cell = allocation.load(at, element.sort) }
    }
    Ok(())
}

/// Moves `value` to or from one element.
pub(crate) fn transfer_at(
    memref: Value,
    indices: &[i64],
    value: Value,
    writes: bool,
    body: &Body,
    machine: &mut Machine<'_>,
) -> Step {
    let (view, element, mut cells) = (machine.view(memref)?, Element::of(memref.ty(body))?, machine.gather(&[value]));
    access((&view, element), indices, &mut cells, writes, machine)?;
    machine.scatter([value], &cells);
    Ok(Flow::Next)
}

fn transfer(
    memref: Value,
    indices: &[Value],
    value: Value,
    writes: bool,
    body: &Body,
    machine: &mut Machine<'_>,
) -> Step {
    transfer_at(memref, &machine.ints(indices, body)?, value, writes, body, machine)
}

pub(super) fn load(op: LoadOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    transfer(op.memref(body), op.indices(body), op.result(body), false, body, machine)
}

pub(super) fn store(op: StoreOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    transfer(op.memref(body), op.indices(body), op.value(body), true, body, machine)
}

/// The op that combines the old value with the new one. An assignment has none.
pub(crate) fn combiner(kind: AtomicRMWKind) -> Option<&'static OpDef> {
    use AtomicRMWKind as Kind;
    Some(match kind {
        Kind::Addf => arith::AddFOp::def(),
        Kind::Addi => arith::AddIOp::def(),
        Kind::Andi => arith::AndIOp::def(),
        Kind::Maximumf => arith::MaximumFOp::def(),
        Kind::Maxnumf => arith::MaxNumFOp::def(),
        Kind::Maxs => arith::MaxSIOp::def(),
        Kind::Maxu => arith::MaxUIOp::def(),
        Kind::Minimumf => arith::MinimumFOp::def(),
        Kind::Minnumf => arith::MinNumFOp::def(),
        Kind::Mins => arith::MinSIOp::def(),
        Kind::Minu => arith::MinUIOp::def(),
        Kind::Mulf => arith::MulFOp::def(),
        Kind::Muli => arith::MulIOp::def(),
        Kind::Ori => arith::OrIOp::def(),
        Kind::Xori => arith::XOrIOp::def(),
        _ => return None,
    })
}

pub(super) fn atomic_rmw(op: AtomicRMWOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (memref, indices) = (op.memref(body), op.indices(body));
    transfer(memref, indices, op.result(body), false, body, machine)?;
    let (element, old, mut new) =
        (Element::of(memref.ty(body))?, machine.cells(op.result(body))[0], machine.cells(op.value(body))[0]);
    if let Some(def) = combiner(op.kind(body)) {
        new = computed(def, op.value(body).ty(body), &[old, new])?;
    }
    access((&machine.view(memref)?, element), &machine.ints(indices, body)?, &mut [new], true, machine)
        .map(|()| Flow::Next)
}

/// The two may overlap: all is read before anything is written.
pub(crate) fn copy_between(source: Value, target: Value, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (from, to, element) = (machine.view(source)?, machine.view(target)?, Element::of(source.ty(body))?);
    ensure!(from.sizes == to.sizes, "copies the shape {:?} to the shape {:?}", from.sizes, to.sizes);
    ensure!(source.ty(body).element() == target.ty(body).element(), "copies between different types of element");
    let (bytes, poison) = machine.read_all(&from, element)?;
    machine.write_all(&to, element, &bytes, &poison).map(|()| Flow::Next)
}

pub(super) fn copy(op: CopyOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    copy_between(op.source(body), op.target(body), body, machine)
}

pub(crate) fn fill(target: Value, value: Value, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (view, element, cells) = (machine.view(target)?, Element::of(target.ty(body))?, machine.gather(&[value]));
    ensure!(value.ty(body) == target.ty(body).element(), "fills a '{}' with a '{}'", target.ty(body), value.ty(body));
    let allocation = machine.open(view.allocation, true)?;
    view.check_within(element, allocation.size)?;
    view.for_each_run(element, &mut |start, length| {
        let places = (start..start + length).step_by(element.scalar_size());
        places.zip(cells.iter().cycle()).for_each(|(at, &cell)| allocation.store(at, element.sort, cell));
    });
    Ok(Flow::Next)
}

pub(super) fn get_global(op: GetGlobalOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let name = op.name(body);
    if !machine.globals.contains_key(&name) {
        let table = machine.table;
        let global = table.symbol(name).and_then(|global| GlobalOp::cast(global, table)).ok_or("names no global")?;
        let view = define(global, table, machine).map_err(|error| error.or_at(global.op(), table))?;
        machine.globals.insert(name, view);
    }
    machine.set_view(op.result(body), &machine.globals[&name].clone())
}

fn define(global: GlobalOp, table: &Body, machine: &mut Machine<'_>) -> Result<View, Diagnostic> {
    let ty = global.r#type(table);
    let value = global.initial_value(table).ok_or("is only declared, and has no content here")?;
    let shape = ty.shape().expect("a global is ranked");
    let (view, element) =
        (machine.allocate_view(ty, shape, Owner::Global, global.op().location(table))?, Element::of(ty)?);
    // A unit attribute stands for `uninitialized`.
    if value.ty().is_some() {
        let (allocation, mut next, mut has_data) = (machine.open(view.allocation, true)?, 0.., true);
        view.check_within(element, allocation.size)?;
        view.for_each_run(element, &mut |start, length| {
            for (bytes, index) in
                allocation.bytes[start..start + length].chunks_exact_mut(element.scalar_size()).zip(&mut next)
            {
                value.bits_at(index).map_or_else(|| has_data = false, |bits| write_scalar(bits, bytes));
            }
        });
        ensure!(has_data, "has a value whose data is not in the file");
    }
    if global.constant(table) {
        machine.memory.get(view.allocation)?.owner = Owner::Constant;
    }
    Ok(view)
}

pub(super) fn prefetch(_: Op, _: &Body, _: &mut Machine<'_>) -> Step {
    Ok(Flow::Next)
}

pub(super) fn realloc(op: ReallocOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (mut old, element) = (machine.view(op.source(body))?, Element::of(op.source(body).ty(body))?);
    allocate(op.op(), op.dynamic_result_size(body).as_slice(), Owner::Heap, body, machine)?;
    let mut new = machine.view(op.result(body))?;
    let common = old.sizes[0].min(new.sizes[0]);
    (old.sizes[0], new.sizes[0]) = (common, common);
    let (bytes, poison) = machine.read_all(&old, element)?;
    machine.write_all(&new, element, &bytes, &poison)?;
    free(op.op(), op.source(body), body, machine)
}

pub(super) fn generic_atomic(op: GenericAtomicRMWOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (memref, indices, region) = (op.memref(body), op.indices(body), op.atomic_body(body));
    transfer(memref, indices, op.result(body), false, body, machine)?;
    machine.assign(region.arguments(body).iter().copied(), &[op.result(body)]);
    let new = machine.run_region(region, body)?.operand(0, body);
    transfer(memref, indices, new, true, body, machine)
}

pub(super) fn scope(op: AllocaScopeOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let last = machine.run_scope(op.body_region(body), body)?;
    machine.assign(op.op().results(body), last.operands(body));
    Ok(Flow::Next)
}
