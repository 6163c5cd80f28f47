//! Moves the region of each `gpu.launch` into a kernel of its own `gpu.module`.

use super::{GpuKernelOutliningOptions, inside, replace};
use crate::builtin;
use crate::dialect::gpu::launch::{IDS, WORKGROUP_COUNT};
use crate::dialect::gpu::{self, Dimension, LaunchOp};
use crate::dialect::{arith, memref};
use crate::ir::{Attr, Body, Builder, Mapping, Name, Op, OpClass, Point, Region, Traits, Type, Value, Verdict};
use crate::rewrite::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const CONTAINER: &str = "gpu.container_module";

/// The values from outside that the region of `launch` uses. An op uses its own after the ops in it do.
fn captured(launch: LaunchOp, body: &Body) -> Vec<Value> {
    fn visit(region: Region, seen: &mut FxHashSet<Value>, found: &mut Vec<Value>, body: &Body) {
        for op in region.ops(body) {
            op.regions(body).iter().for_each(|&inner| visit(inner, seen, found, body));
            found.extend(op.operands(body).iter().filter(|&&value| seen.insert(value)));
        }
    }
    let mut found = Vec::new();
    visit(launch.region(body), &mut FxHashSet::default(), &mut found, body);
    found.retain(|&value| !super::is_within(value, launch.op(), body));
    found
}

/// Copies into `launch` each op that `is_cheap` and that needs no further value from outside.
fn sink(launch: LaunchOp, is_cheap: fn(Op, &Body) -> bool, body: &mut Body) {
    struct Search<'a> {
        captured: FxHashSet<Value>,
        verdicts: FxHashMap<Op, bool>,
        order: Vec<Op>,
        is_cheap: fn(Op, &Body) -> bool,
        body: &'a Body,
    }
    impl Search<'_> {
        fn can_sink(&mut self, value: Value, depth: usize) -> bool {
            let body = self.body;
            let Some(op) = value.defining_op(body).filter(|&op| depth < 64 && (self.is_cheap)(op, body)) else {
                return false;
            };
            if let Some(&verdict) = self.verdicts.get(&op) {
                return verdict;
            }
            let verdict = op
                .operands(body)
                .iter()
                .all(|&operand| self.captured.contains(&operand) || self.can_sink(operand, depth + 1));
            self.verdicts.insert(op, verdict);
            self.order.extend(verdict.then_some(op));
            verdict
        }
    }
    let values = captured(launch, body);
    let mut search = Search {
        captured: values.iter().copied().collect(),
        verdicts: Default::default(),
        order: Vec::new(),
        is_cheap,
        body,
    };
    values.iter().for_each(|&value| _ = search.can_sink(value, 0));
    let (order, users, mut mapping) = (search.order, inside(launch.op(), body), Mapping::default());
    let b = &mut Builder::before(users[0], body);
    order.into_iter().for_each(|op| _ = mapping.clone_op(op, b));
    for user in users {
        for index in 0..user.operands(body).len() {
            mapping.value(user.operand(index, body)).into_iter().for_each(|copy| body.set_operand(user, index, copy));
        }
    }
}

fn launches(body: &Body) -> Vec<LaunchOp> {
    if body.ops_of::<LaunchOp>().next().is_none() {
        return Vec::new();
    }
    body.walk().into_iter().filter_map(|op| LaunchOp::cast(op, body)).collect()
}

pub(super) fn sink_indices(body: &mut Body) {
    let is_cheap = |op: Op, body: &Body| {
        op.has(Traits::CONSTANT, body)
            || [memref::DimOp::def(), arith::SelectOp::def(), arith::CmpIOp::def()].contains(&op.def(body))
    };
    launches(body).into_iter().for_each(|launch| sink(launch, is_cheap, body));
}

/// Constants become part of each kernel, and globals of the host become arguments.
pub(super) fn settle_captures(body: &mut Body) {
    for launch in launches(body) {
        for op in inside(launch.op(), body) {
            if memref::GetGlobalOp::cast(op, body)
                .is_some_and(|get| memref::memory_space(get.result(body).ty(body)).is_none())
            {
                body.place(op, Point::Before(launch.op()));
            }
        }
        sink(launch, |op, body| op.has(Traits::CONSTANT, body) || op.is::<crate::dialect::ub::PoisonOp>(body), body);
    }
}

/// The body of the kernel, whose parameters stand for `arguments`.
fn kernel_body(launch: LaunchOp, arguments: &[Value], from: &Body) -> Body {
    let (mut body, mut mapping, region) = (Body::default(), Mapping::default(), launch.region(from));
    let entry = body.new_block(&from.types_of(arguments));
    let b = &mut Builder::new(&mut body, Point::End(entry), launch.op().location(from));
    let defs = [gpu::BlockIdOp::def(), gpu::ThreadIdOp::def(), gpu::GridDimOp::def(), gpu::BlockDimOp::def()];
    let ids = defs.into_iter().flat_map(|def| [Dimension::X, Dimension::Y, Dimension::Z].map(|axis| (def, axis)));
    for ((def, axis), &argument) in ids.zip(&region.arguments(from)[..IDS]) {
        let mut state = crate::ir::OpState::new(def);
        let id = b.insert(state.attr("dimension", crate::ir::Enum::attr(axis)).results(&[Type::INDEX]));
        mapping.set(argument, id.result(0, b), b);
    }
    arguments
        .iter()
        .zip(entry.arguments(b).to_vec())
        .for_each(|(&argument, parameter)| mapping.set(argument, parameter, b));
    mapping.set_block(region.entry(from).expect("it has arguments"), entry);
    mapping.copy_blocks(region, from, &mut body, Region::ROOT, None);
    for end in body.ops_of::<gpu::TerminatorOp>().filter(|end| end.op().parent(&body).is_none()).collect::<Vec<_>>() {
        gpu::ReturnOp::build(&[], &mut Builder::before(end.op(), &mut body));
        body.erase(end.op());
    }
    body
}

/// Builds the module of the kernel at the end of `modules`, and launches that in place of `launch`.
fn outline(launch: LaunchOp, [module, kernel]: [Name; 2], modules: &mut Body, body: &mut Body) -> Op {
    let (arguments, [grid, block]) = (captured(launch, body), launch.sizes(body));
    let known = |sizes: [Value; 3]| {
        let size = |size| super::index::known(size, body).filter(|&size| u32::try_from(size).is_ok());
        sizes.into_iter().map(size).collect::<Option<Vec<_>>>()
    };
    let end = Point::End(modules.entry().expect("it has a block"));
    let b = &mut Builder::new(modules, end, launch.op().location(body));
    let holder = gpu::ModuleOp::build(module, b);
    b.fill_nested(holder, &[], |b, _| {
        let function = gpu::FuncOp::build(Type::function(&body.types_of(&arguments), &[]), b);
        function.set_known_block_size(known(block).as_deref(), b).set_known_grid_size(known(grid).as_deref(), b);
        let count = launch.op().attr(WORKGROUP_COUNT, body).unwrap_or(Attr::i64(0));
        for (name, attr) in
            [("sym_name", Attr::string(kernel.as_str())), ("gpu.kernel", Attr::unit()), (WORKGROUP_COUNT, count)]
        {
            b.set_attr(function.op(), name, attr);
        }
        b.set_nested(function.op(), Box::new(kernel_body(launch, &arguments, body)));
    });
    let b = &mut Builder::before(launch.op(), body);
    let mut state = gpu::LaunchFuncOp::state();
    // The two ops start with the same operands.
    (0..LaunchOp::def().operands.len()).for_each(|group| _ = state.operands(launch.op().operand_group(group, b)));
    state.operands(&arguments).operands(&[]).results(&launch.op().result_types(b));
    let new = gpu::LaunchFuncOp::wrap(b.insert(&mut state)).set_kernel(&[module, kernel], b).op();
    replace(launch.op(), &Vec::from_iter(new.results(b)), body);
    holder.op()
}

/// The symbols that the ops of `body`, and of the bodies in it, name.
pub(super) fn symbols_named(body: &Body, found: &mut Vec<Name>) {
    for op in body.unordered_ops() {
        found.extend((0..op.def(body).attrs.len()).filter_map(|index| op.attr_at(index, body)?.as_symbol_ref()));
        op.nested(body).into_iter().for_each(|inner| symbols_named(inner, found));
    }
}

/// Copies into a kernel's module the symbols of `table` that it needs.
fn import(module: &mut Body, table: &Body) {
    let (mut wanted, end) = (Vec::new(), Point::End(module.entry().expect("it holds a kernel")));
    symbols_named(module, &mut wanted);
    while let Some(name) = wanted.pop() {
        if let Some(symbol) = table.symbol(name).filter(|_| module.symbol(name).is_none()) {
            Mapping::default().copy_op(symbol, table, module, end);
            symbol.nested(table).into_iter().for_each(|inner| symbols_named(inner, &mut wanted));
        }
    }
}

/// Outlines the launches in the functions of a module, and gives the names of the new modules.
pub(super) fn functions(table: &mut Body) -> Result<Vec<Name>, crate::ir::Diagnostic> {
    let (mut names, mut taken, mut number) = (Vec::new(), FxHashSet::default(), 0..);
    for function in table.isolated_ops().into_iter().filter(|op| op.has(Traits::FUNCTION, table)).collect::<Vec<_>>() {
        let (Some(own), Some(body)) = (function.symbol_name(table), function.nested(table)) else { continue };
        let (all, mut modules, point) = (launches(body), Body::with_block().0, Point::after(function, table));
        for launch in all {
            let body = function.nested(table).expect("it had a body");
            if launch.cluster_size_x(body).is_some() {
                return Err(launch.op().error("has clusters, which no device here has", body));
            } else if let Some(inner) = inside(launch.op(), body).into_iter().find(|op| op.is::<LaunchOp>(body)) {
                return Err(inner.error("stands in another launch, but a kernel can launch none", body));
            }
            let kernel = launch.function(body).unwrap_or_else(|| Name::new(&format!("{own}_kernel")));
            let wanted = launch.module(body).unwrap_or(kernel);
            let mut candidates = std::iter::once(wanted)
                .chain(number.by_ref().map(|number: u64| Name::new(&format!("{wanted}_{number}"))));
            let module = candidates
                .find(|&name| table.symbol(name).is_none() && taken.insert(name))
                .expect("the numbers never end");
            outline(launch, [module, kernel], &mut modules, function.nested_mut(table).expect("it had a body"));
            names.push(module);
        }
        for module in modules.top_ops().collect::<Vec<_>>() {
            module.nested_mut(&mut modules).into_iter().for_each(|inner| import(inner, table));
            Mapping::default().copy_op(module, &modules, table, point);
        }
    }
    Ok(names)
}

pub(super) fn run(options: &GpuKernelOutliningOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let text = Some(&options.data_layout_str).filter(|text| !text.is_empty());
    let layout = text.map(|text| {
        let is_spec = |attr: &Attr| attr.to_string().starts_with("#dlti.dl_spec");
        let attr = crate::text::parse_attr(anchor.context(), text).ok().filter(is_spec);
        attr.ok_or_else(|| format!("'data-layout-str' must be a #dlti.dl_spec, but is '{text}'"))
    });
    let (layout, names) = (layout.transpose()?, functions(anchor.body)?);
    for &name in &names {
        let module = anchor.body.symbol(name).expect("it has been made");
        anchor.body.set_attr(module, "dlti.dl_spec", layout);
    }
    if !names.is_empty() {
        anchor.set_attr(CONTAINER, Attr::unit());
    }
    let modules: Vec<_> = anchor.body.ops_of::<builtin::ModuleOp>().map(OpClass::op).collect();
    anchor.for_each(&modules, |inner| run(options, inner))
}
