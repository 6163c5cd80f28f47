//! How the interpreter runs the ops of the host. Each is done before the next starts, so a token carries nothing.

use super::*;
use crate::dialect::memref::execute as memory;
use crate::ensure;
use crate::interpret::memory::Owner;
use crate::interpret::{Argument, Flow, Launch, Machine, Step};
use crate::ir::{Body, Diagnostic, Op, OpClass, Value};

pub(super) fn wait(_: WaitOp, _: &Body, _: &mut Machine<'_>) -> Step {
    Ok(Flow::Next)
}

/// Any kernel can reach any memory already.
pub(super) fn register(op: Op, body: &Body, machine: &mut Machine<'_>) -> Step {
    let id = machine.view(op.operands(body)[0])?.allocation;
    machine.memory.get(id).map(|_| Flow::Next)
}

pub(super) fn alloc(op: AllocOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    memory::allocate(op.op(), op.dynamic_sizes(body), Owner::Heap, body, machine)
}

pub(super) fn dealloc(op: DeallocOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    memory::free(op.op(), op.memref(body), body, machine)
}

pub(super) fn memcpy(op: MemcpyOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    memory::copy_between(op.src(body), op.dst(body), body, machine)
}

pub(super) fn memset(op: MemsetOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    memory::fill(op.dst(body), op.value(body), body, machine)
}

pub(super) fn launch(op: LaunchFuncOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    ensure!(op.cluster_size_x(body).is_none(), "has clusters, which no device here has");
    let sizes = |values: [Value; 3], what: &str, least: u32| {
        let sizes = machine.ints(&values, body)?;
        let fitted: Option<Vec<_>> =
            sizes.iter().map(|&size| u32::try_from(size).ok().filter(|&size| size >= least)).collect();
        let fitted =
            fitted.ok_or_else(|| format!("has {sizes:?} {what}, but each must be from {least} to {}", u32::MAX))?;
        Ok::<_, Diagnostic>([fitted[0], fitted[1], fitted[2]])
    };
    let groups = sizes([op.grid_size_x(body), op.grid_size_y(body), op.grid_size_z(body)], "blocks", 0)?;
    if groups.contains(&0) {
        return Ok(Flow::Next);
    }
    let workgroup = sizes([op.block_size_x(body), op.block_size_y(body), op.block_size_z(body)], "threads", 1)?;
    let (&[module, name], table) = (op.kernel(body), machine.table) else {
        return Err("names no '@module::@kernel'".into());
    };
    let holder = table.symbol(module).and_then(|module| module.nested(table));
    let kernel = holder.and_then(|holder| Some((FuncOp::cast(holder.symbol(name)?, holder)?.op(), holder)));
    let argument = |&value: &Value| {
        let (ty, cells) = (value.ty(body), machine.cells(value));
        machine.check_defined(cells, "passes")?;
        let scalars = || Argument::Scalars(cells.iter().map(|cell| cell.bits).collect());
        Ok((ty, if ty.is_memref() { Argument::Memory(machine.view(value)?) } else { scalars() }))
    };
    let arguments = op.kernel_operands(body).iter().map(argument).collect::<Result<_, Diagnostic>>()?;
    let kernel =
        kernel.ok_or("launches what is no 'gpu.func'; run the program as it was before its kernels were converted")?;
    machine.launch(&Launch { kernel, module, groups, workgroup, arguments }, op.op().location(body))
}
