//! The whole way from a program on memrefs to host code that the interpreter runs, and kernels that SPIR-V can take.
//! A function or a kernel that needs none of this is left as it was.

use super::alias::Aliasing;
use super::describe::{self, Described};
use super::fuse::Member;
use super::{affine, bound, distribute, index, inside, linalg, loops, outline, produce, schedule, vector, views};
use crate::conversion::to_spirv::is_workgroup_reduction;
use crate::dialect::{self, func, gpu, memref, scf};
use crate::ir::{Attr, Block, Body, Builder, Diagnostic, Module, Name, Op, OpClass, Region, Traits, Verdict};
use crate::rewrite::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

/// Who launches the kernels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Caller {
    /// The program's own host code.
    Program,
    /// Someone who knows the arguments of the kernels that the program has, so these change only where they must.
    Outside,
}

fn needs_work(body: &Body) -> bool {
    let ops = [
        scf::ParallelOp::def(),
        scf::ForallOp::def(),
        gpu::LaunchOp::def(),
        memref::ExtractStridedMetadataOp::def(),
        &memref::PrefetchOp_DEF,
    ];
    body.unordered_ops().map(|op| op.def(body)).any(|def| {
        [&dialect::affine::DIALECT, &dialect::linalg::DIALECT].contains(&def.dialect)
            || *def.dialect == dialect::vector::DIALECT
                && crate::meaning::Meaning::of(def).is_none()
                && def.data::<crate::interpret::Executor>().is_none()
            || ops.contains(&def)
    })
}

/// Makes launches of what can run in parallel in a block of host code.
fn distribute_block(block: Block, aliasing: Aliasing, body: &mut Body) {
    let mut group = Vec::new();
    for op in block.ops(body).collect::<Vec<_>>() {
        let member = Member::of(op, body);
        let is_inert =
            op.regions(body).is_empty() && op.has(Traits::PURE.and(Traits::ALLOCATES), body) && op.next(body).is_some();
        if !group.is_empty()
            && !is_inert
            && !member.as_ref().is_some_and(|member| member.can_join(&group, aliasing, body))
        {
            schedule::launch(&std::mem::take(&mut group), body);
        }
        match member {
            Some(member) => group.push(member),
            None => distribute_op(op, aliasing, body),
        }
    }
    schedule::launch(&group, body);
}

fn distribute_op(op: Op, aliasing: Aliasing, body: &mut Body) {
    if let Some(nest) = linalg::on_memrefs(op, body) {
        let only_reads = nest.region.ops(body).all(|op| op.has_only(Traits::PURE.and(Traits::READS_MEMORY), body));
        if only_reads && distribute::can_launch(op, body) {
            let next = op.next(body).expect("it is no terminator");
            linalg::spread(&nest, body);
            next.prev(body).into_iter().for_each(|outer| _ = distribute::parallel(outer, body));
        }
    } else if !op.regions(body).is_empty() && !op.is::<gpu::LaunchOp>(body) && !distribute::parallel(op, body) {
        let blocks: Vec<_> = op.regions(body).iter().flat_map(|region| region.blocks(body)).collect();
        blocks.into_iter().for_each(|block| distribute_block(block, aliasing, body));
    }
}

/// Leaves only the ops that one thread runs one after another, and launches.
fn serialize(keep: impl Fn(Op, &Body) -> bool, body: &mut Body) {
    affine::lower(body);
    linalg::each(body.walk().into_iter().filter(|&op| !keep(op, body)).collect(), body, linalg::in_order);
    loops::serialize(body);
    vector::lower(body);
    for op in body.unordered_ops().filter(|op| op.def(body) == &memref::PrefetchOp_DEF).collect::<Vec<_>>() {
        body.erase(op);
    }
}

fn callees(ops: impl IntoIterator<Item = Op>, body: &Body) -> Vec<Name> {
    ops.into_iter().filter_map(|op| func::CallOp::cast(op, body)).map(|call| call.callee(body)).collect()
}

/// The functions that run inside a launch.
fn device_functions(functions: &[Op], table: &Body) -> FxHashSet<Name> {
    let in_launches =
        |body: &Body| callees(body.ops_of::<gpu::LaunchOp>().flat_map(|launch| inside(launch.op(), body)), body);
    let mut pending: Vec<_> =
        functions.iter().filter_map(|function| function.nested(table)).flat_map(in_launches).collect();
    let mut found = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if let Some(body) =
            table.symbol(name).and_then(|function| function.nested(table)).filter(|_| found.insert(name))
        {
            pending.extend(callees(body.unordered_ops(), body));
        }
    }
    found
}

/// Gives the names of the modules that it has made.
fn lower_host(functions: &[Op], table: &mut Body) -> Result<Vec<Name>, Diagnostic> {
    let busy: Vec<_> =
        functions.iter().copied().filter(|function| function.nested(table).is_some_and(needs_work)).collect();
    if busy.is_empty() {
        return Ok(Vec::new());
    }
    let mut named = Vec::new();
    outline::symbols_named(table, &mut named);
    let (called, on_device) = (FxHashSet::from_iter(named), device_functions(functions, table));
    for function in busy {
        let name = function.symbol_name(table).expect("a function is a symbol");
        let (aliasing, body) =
            (Aliasing { is_called: called.contains(&name) }, function.nested_mut(table).expect("it has a body"));
        if !on_device.contains(&name) {
            affine::lower_with(&affine::parallel_loops(aliasing, body), body);
            produce::fuse(aliasing, body);
            Region::ROOT
                .blocks(body)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|block| distribute_block(block, aliasing, body));
        }
        serialize(|_, _| false, body);
        views::sweep(body);
        outline::settle_captures(body);
    }
    outline::functions(table)
}

/// For a program with nothing parallel: makes each outer loop a kernel of one invocation.
fn launch_in_order(body: &mut Body) {
    for op in body.top_ops().filter(|op| op.is::<scf::ForOp>(body)).collect::<Vec<_>>() {
        if op.results(body).len() == 0 && distribute::can_launch(op, body) {
            let b = &mut Builder::before(op, body);
            distribute::launch(index::int(1, b), 1, b, |b, _, _| {
                let point = b.point;
                b.place(op, point);
            });
        }
    }
    outline::settle_captures(body);
}

fn lower_kernels(module: gpu::ModuleOp, is_new: bool, caller: Caller, table: &mut Body) -> Vec<Described> {
    let (name, mut added) = (module.sym_name(table), Vec::new());
    let Some(inner) = module.op().nested_mut(table) else { return added };
    for function in inner.isolated_ops() {
        let is_busy = function.nested(inner).is_some_and(needs_work);
        function
            .nested_mut(inner)
            .into_iter()
            .filter(|_| is_busy)
            .for_each(|body| serialize(is_workgroup_reduction, body));
        if let Some(body) = function.nested_mut(inner) {
            bound::allocations(body.unordered_ops().collect(), body);
        }
        if let Some(kernel) = gpu::FuncOp::cast(function, inner).filter(|function| function.is_kernel(inner)) {
            added.extend(describe::kernel(kernel, name, caller == Caller::Outside && !is_new, inner));
        }
        if let Some(body) = function.nested_mut(inner).filter(|_| is_busy || is_new) {
            views::resolve_metadata(body);
            views::sweep(body);
        }
    }
    added
}

/// Lowers the inside of a `builtin.module`, and says whether that has got its first kernels.
fn lower_table(table: &mut Body, caller: Caller, all: &mut Vec<Described>) -> Result<bool, Diagnostic> {
    for module in table.ops_of::<crate::builtin::ModuleOp>().collect::<Vec<_>>() {
        if module.op().nested_mut(table).map(|inner| lower_table(inner, caller, all)).transpose()? == Some(true) {
            table.set_attr(module.op(), outline::CONTAINER, Attr::unit());
        }
    }
    let functions: Vec<_> = table.ops_of::<func::FuncOp>().map(OpClass::op).collect();
    let mut new = FxHashSet::from_iter(lower_host(&functions, table)?);
    if caller == Caller::Outside && table.isolated_ops().len() == functions.len() {
        functions.iter().for_each(|function| function.nested_mut(table).into_iter().for_each(launch_in_order));
        new.extend(outline::functions(table)?);
    }
    let first = all.len();
    for module in table.ops_of::<gpu::ModuleOp>().collect::<Vec<_>>() {
        all.extend(lower_kernels(module, new.contains(&module.sym_name(table)), caller, table));
    }
    let kernels = all[first..].chunk_by(|a, b| (a.module, a.kernel) == (b.module, b.kernel));
    let added: FxHashMap<_, _> = kernels.map(|added| (vec![added[0].module, added[0].kernel], added)).collect();
    let has_kernels = table.ops_of::<gpu::ModuleOp>().next().is_some();
    for function in functions {
        let Some(body) = function.nested_mut(table) else { continue };
        for launch in body.ops_of::<gpu::LaunchFuncOp>().filter(|_| !added.is_empty()).collect::<Vec<_>>() {
            added.get(launch.kernel(body)).into_iter().for_each(|added| describe::launch(launch, added, body));
        }
        let is_on_tensors = |op: &Op| {
            *op.def(body).dialect == dialect::linalg::DIALECT
                && op.operands(body).iter().any(|value| value.ty(body).is_tensor())
        };
        if let Some(op) = body.unordered_ops().find(is_on_tensors).filter(|_| caller == Caller::Program || !has_kernels)
        {
            return Err(op.error(format!("is on tensors; {}", crate::text::BUFFERIZE), body));
        }
    }
    Ok(!new.is_empty())
}

/// `module` has been verified. Gives the arguments that its kernels have gained.
pub(crate) fn lower(module: &mut Module, caller: Caller) -> Result<Vec<Described>, Diagnostic> {
    let mut all = Vec::new();
    if module.root.is::<crate::builtin::ModuleOp>(&module.holder) || module.root.is::<gpu::ModuleOp>(&module.holder) {
        lower_table(&mut module.holder, caller, &mut all)?;
    }
    Ok(all)
}

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    if lower_table(anchor.body, Caller::Outside, &mut Vec::new())? {
        anchor.set_attr(outline::CONTAINER, Attr::unit());
    }
    Ok(())
}
