//! The whole way from a program on memrefs to host code that the interpreter runs, and kernels that SPIR-V can take.
//! A function or a kernel that needs none of this is left as it was.

use super::alias::Aliasing;
use super::describe::{self, Described};
use super::fuse::{self, Member};
use super::rows::Rows;
use super::{
    affine, bound, distribute, index, inside, linalg, loops, memory, outline, produce, schedule, vector, views,
};
use crate::conversion::to_spirv::is_workgroup_reduction;
use crate::dialect::{self, func, gpu, memref, scf};
use crate::ir::{
    Attr, Block, Body, Builder, Diagnostic, Mapping, Module, Name, Op, OpClass, Point, Region, Traits, Verdict,
};
use crate::rewrite::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most ops of a function that is written out in a loop.
const MOST_INLINED: usize = 256;

/// Who launches the kernels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Caller {
    /// The program's own host code.
    Program,
    /// Someone who knows the arguments of the kernels that the program has, so these change only where they must.
    Outside,
}

fn is_work(op: Op, body: &Body) -> bool {
    let ops =
        [scf::ParallelOp::def(), scf::ForallOp::def(), gpu::LaunchOp::def(), memref::ExtractStridedMetadataOp::def()];
    let def = op.def(body);
    [&dialect::affine::DIALECT, &dialect::linalg::DIALECT].contains(&def.dialect)
        || ops.contains(&def)
        || vector::is_lowered(op, body)
        || memory::is_lowered(op, body)
}

fn needs_work(body: &Body) -> bool {
    body.unordered_ops().any(|op| is_work(op, body))
}

/// Whether `holds` for an op of `table`, or of a `builtin.module` in it.
fn has_symbol(table: &Body, holds: &dyn Fn(Op, &Body) -> bool) -> bool {
    table.isolated_ops().into_iter().any(|op| match op.nested(table) {
        Some(inner) if op.is::<crate::builtin::ModuleOp>(table) => has_symbol(inner, holds),
        _ => holds(op, table),
    })
}

/// What becomes of the host code of a file.
#[derive(Clone, Copy, PartialEq)]
enum Host {
    /// The file has kernels, and beside them at most `linalg.generic`. Its entry points are those kernels alone.
    Ignored,
    Lowered,
    /// The file has no kernels. If none comes of a module, its loops become some.
    Launched,
}

impl Host {
    fn of(table: &Body, caller: Caller) -> Host {
        let is_plain = |op: Op, body: &Body| {
            !is_work(op, body) || op.is::<dialect::linalg::GenericOp>(body) || op.is::<dialect::linalg::YieldOp>(body)
        };
        let asks_for_more = |op: Op, table: &Body| {
            let body = op.nested(table).filter(|_| op.is::<func::FuncOp>(table));
            body.is_some_and(|body| !body.unordered_ops().all(|op| is_plain(op, body)))
        };
        let has_kernels = || {
            has_symbol(table, &|op, table| op.is::<gpu::ModuleOp>(table) || op.is::<dialect::spirv::ModuleOp>(table))
        };
        match caller {
            Caller::Outside if !has_kernels() => Host::Launched,
            Caller::Outside if !has_symbol(table, &asks_for_more) => Host::Ignored,
            _ => Host::Lowered,
        }
    }
}

/// Makes launches of what can run in parallel in a block of host code.
fn distribute_block(block: Block, aliasing: Aliasing, body: &mut Body) {
    let (mut group, mut next) = (Vec::new(), block.first_op(body));
    while let Some(op) = next {
        next = op.next(body);
        let member = Member::of(op, body);
        let joins = !group.is_empty() && member.as_ref().is_some_and(|member| member.can_join(&group, aliasing, body));
        if !joins && !fuse::is_inert(op, body) {
            schedule::launch(&std::mem::take(&mut group), body);
            if let Some(rows) = Rows::starting_at(op, aliasing, body) {
                next = rows.launch(body).next(body);
                continue;
            }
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
    linalg::decompose(body);
    linalg::each(body.walk().into_iter().filter(|&op| !keep(op, body)).collect(), body, linalg::in_order);
    loops::serialize(body);
    vector::lower(body);
    memory::lower(body);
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

/// Writes out the calls within loops of short functions that only compute, so that the loops can become kernels.
fn inline_formulas(function: Op, table: &mut Body) {
    let mut body = table.take_nested(function).expect("it has a body");
    for call in body.ops_of::<func::CallOp>().filter(|call| call.op().parent(&body).is_some()).collect::<Vec<_>>() {
        let is_formula = |own: &&Body| {
            let is_plain =
                |op: Op| op.has(Traits::TERMINATOR, own) || op.has_only(Traits::PURE, own) && !is_work(op, own);
            own.op_bound() <= MOST_INLINED && Region::ROOT.blocks(own).count() == 1 && own.unordered_ops().all(is_plain)
        };
        let Some(own) = table.symbol(call.callee(&body)).and_then(|callee| callee.nested(table)).filter(is_formula)
        else {
            continue;
        };
        let (mut mapping, end) = (Mapping::default(), Region::ROOT.terminator(own).expect("it has been verified"));
        for (&parameter, argument) in Region::ROOT.arguments(own).iter().zip(call.op().operands(&body).to_vec()) {
            mapping.set(parameter, argument, &mut body);
        }
        for op in own.top_ops().filter(|&op| op != end) {
            mapping.copy_op(op, own, &mut body, Point::Before(call.op()));
        }
        let results: Vec<_> =
            end.operands(own).iter().map(|&value| mapping.value(value).expect("it has been copied")).collect();
        super::replace(call.op(), &results, &mut body);
    }
    table.set_nested(function, body);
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
        inline_formulas(function, table);
        let name = function.symbol_name(table).expect("a function is a symbol");
        let (aliasing, body) =
            (Aliasing { is_called: called.contains(&name) }, function.nested_mut(table).expect("it has a body"));
        if !on_device.contains(&name) {
            affine::lower_with(&affine::parallel_loops(aliasing, body), body);
            linalg::decompose(body);
            // Which side of a DMA is strided follows from the memory spaces, and a launch changes those.
            memory::lower(body);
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

/// For a program with nothing parallel: makes each outer loop a kernel of one invocation, and each copy a kernel.
fn launch_in_order(body: &mut Body) {
    for op in body.top_ops().collect::<Vec<_>>() {
        if let Some(copy) = memref::CopyOp::cast(op, body).filter(|_| distribute::can_launch(op, body)) {
            distribute::copy(copy, body);
        } else if op.is::<scf::ForOp>(body) && op.results(body).len() == 0 && distribute::can_launch(op, body) {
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
            memory::settle(body);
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
fn lower_table(table: &mut Body, caller: Caller, host: Host, all: &mut Vec<Described>) -> Result<bool, Diagnostic> {
    for module in table.ops_of::<crate::builtin::ModuleOp>().collect::<Vec<_>>() {
        if module.op().nested_mut(table).map(|inner| lower_table(inner, caller, host, all)).transpose()? == Some(true) {
            table.set_attr(module.op(), outline::CONTAINER, Attr::unit());
        }
    }
    let functions: Vec<_> = table.ops_of::<func::FuncOp>().map(OpClass::op).collect();
    let mut new = FxHashSet::from_iter(if host == Host::Ignored { Vec::new() } else { lower_host(&functions, table)? });
    if host == Host::Launched && table.isolated_ops().len() == functions.len() {
        functions.iter().for_each(|function| function.nested_mut(table).into_iter().for_each(launch_in_order));
        new.extend(outline::functions(table)?);
    }
    let first = all.len();
    for module in table.ops_of::<gpu::ModuleOp>().collect::<Vec<_>>() {
        all.extend(lower_kernels(module, new.contains(&module.sym_name(table)), caller, table));
    }
    let kernels = all[first..].chunk_by(|a, b| (a.module, a.kernel) == (b.module, b.kernel));
    let added: FxHashMap<_, _> = kernels.map(|added| (vec![added[0].module, added[0].kernel], added)).collect();
    let has_kernels = host != Host::Launched || table.ops_of::<gpu::ModuleOp>().next().is_some();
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
        let host = Host::of(&module.holder, caller);
        lower_table(&mut module.holder, caller, host, &mut all)?;
    }
    Ok(all)
}

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let host = Host::of(anchor.body, Caller::Outside);
    if lower_table(anchor.body, Caller::Outside, host, &mut Vec::new())? {
        anchor.set_attr(outline::CONTAINER, Attr::unit());
    }
    Ok(())
}
