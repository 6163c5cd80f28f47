//! The reductions that no one op of SPIR-V does. They are written with other ops of the source, and those lowered.

use super::{SpirvConversion, atomic, values};
use crate::dialect::arith::{self, CmpIPredicate};
use crate::dialect::gpu::{self, AllReduceOperation as Operation, Dimension};
use crate::dialect::spirv::{self, Capability, StorageClass};
use crate::dialect::{linalg, math, memref, scf};
use crate::ensure;
use crate::ir::{AffineExpr, Attr, AttrKind, Body, Builder, Enum, Mapping, Op, OpClass, OpDef, OpState, Point, Type};
use crate::ir::{TypeKind, Value};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// Marks a `gpu.all_reduce` that may ask the device for the arithmetic of subgroups, where the target has that.
pub(crate) const BY_SUBGROUPS: &str = "by_subgroups";

pub(crate) fn combiner(operation: Operation, is_float: bool) -> &'static OpDef {
    match operation {
        Operation::Add if is_float => arith::AddFOp::def(),
        Operation::Mul if is_float => arith::MulFOp::def(),
        Operation::Add => arith::AddIOp::def(),
        Operation::Mul => arith::MulIOp::def(),
        Operation::Minui => arith::MinUIOp::def(),
        Operation::Minsi => arith::MinSIOp::def(),
        Operation::Maxui => arith::MaxUIOp::def(),
        Operation::Maxsi => arith::MaxSIOp::def(),
        Operation::And => arith::AndIOp::def(),
        Operation::Or => arith::OrIOp::def(),
        Operation::Xor => arith::XOrIOp::def(),
        Operation::Minnumf => arith::MinNumFOp::def(),
        Operation::Maxnumf => arith::MaxNumFOp::def(),
        Operation::Minimumf => arith::MinimumFOp::def(),
        _ => arith::MaximumFOp::def(),
    }
}

/// The op of `arith` that does `operation`.
pub(super) fn combine(operation: Operation, x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    let ty = x.ty(b);
    b.insert(OpState::new(combiner(operation, ty.element().is_float())).operands(&[x, y]).results(&[ty])).result(0, b)
}

fn index(value: i64, b: &mut Builder<'_>) -> Value {
    arith::int(Type::INDEX, value.into(), b)
}

/// Builds an `scf.if` with no results, and goes on after it.
pub(super) fn when(condition: Value, b: &mut Builder<'_>, then: impl FnOnce(&mut Builder<'_>)) {
    let (region, after) = (scf::IfOp::build(&[], condition, b).then_region(b), b.point);
    b.point = Point::End(b.append_block(region, &[]));
    then(b);
    scf::YieldOp::build(&[], b);
    b.point = after;
}

fn when_below(value: Value, bound: i64, b: &mut Builder<'_>, then: impl FnOnce(&mut Builder<'_>)) {
    when(arith::CmpIOp::build(CmpIPredicate::Ult, value, index(bound, b), b).result(b), b, then);
}

/// `minimumf` or `maximumf` through `reduce`, which only has the kinds that pass over NaN and ignore the sign of zero.
fn strict_extreme(
    kind: Operation,
    value: Value,
    b: &mut Builder<'_>,
    reduce: impl Fn(Operation, Value, &mut Builder<'_>) -> Value,
) -> Option<Value> {
    use arith::CmpFPredicate as Predicate;
    let (ty, is_max) = (value.ty(b), kind == Operation::Maximumf);
    let float = |number: f64, b: &mut Builder<'_>| arith::materialize(Attr::float(ty, number)?, ty, b);
    let (zero, one, nan) = (float(0.0, b)?, float(1.0, b)?, float(f64::NAN, b)?);
    let plain = if is_max { Operation::Maxnumf } else { Operation::Minnumf };
    // The extreme of the signs, as 1 and -1, is the sign of the extreme. It also carries whether there is a NaN, as 2.
    let is_nan = arith::CmpFOp::build(Predicate::Uno, value, value, b).result(b);
    let mark = arith::SelectOp::build(
        is_nan,
        float(if is_max { 2.0 } else { -2.0 }, b)?,
        math::CopySignOp::build(one, value, b).result(b),
        b,
    )
    .result(b);
    let (extreme, mark) =
        (reduce(plain, arith::SelectOp::build(is_nan, zero, value, b).result(b), b), reduce(plain, mark, b));
    let has_nan = arith::CmpFOp::build(Predicate::Ogt, math::AbsFOp::build(mark, b).result(b), one, b).result(b);
    Some(arith::SelectOp::build(has_nan, nan, math::CopySignOp::build(extreme, mark, b).result(b), b).result(b))
}

fn is_strict(kind: Operation) -> bool {
    matches!(kind, Operation::Minimumf | Operation::Maximumf)
}

pub(super) fn in_subgroup(op: gpu::SubgroupReduceOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (kind, mut value, size, stride, uniform) =
        (op.op(rw), op.value(rw), op.cluster_size(rw), op.cluster_stride(rw), op.uniform(rw));
    if stride == 1 && is_strict(kind) {
        let reduce = |kind, value, b: &mut Builder<'_>| {
            gpu::SubgroupReduceOp::build(value, kind, b).set_cluster_size(size, b).set_uniform(uniform, b).result(b)
        };
        value = strict_extreme(kind, value, rw, reduce).ok_or(NoMatch::SILENT)?;
    } else {
        let size = size
            .filter(|_| values::target_has(Capability::GroupNonUniformShuffle, rw) || stride != 1)
            .ok_or(NoMatch::SILENT)?;
        let lanes = arith::int(Type::I32, SpirvConversion::of(rw)?.env.attr().limits().subgroup_size().into(), rw);
        for step in 0..size.ilog2() {
            let distance = arith::int(Type::I32, i128::from(stride) << step, rw);
            value = combine(
                kind,
                value,
                gpu::ShuffleOp::build(value, distance, lanes, gpu::ShuffleMode::Xor, rw).result(rw),
                rw,
            );
        }
    }
    rw.replace(op, &[value])
}

/// The invocation's place in its workgroup, counted along x first, and the number of invocations.
fn invocation(rw: &mut Rewriter<'_>) -> Outcome<(Value, i64)> {
    let Some(&[x, y, z]) = super::gpu::workgroup_size(rw) else {
        return Err("it needs an entry point with a workgroup size".into());
    };
    let mut linear = index(0, rw);
    for (axis, size) in [(Dimension::Z, z), (Dimension::Y, y), (Dimension::X, x)].into_iter().filter(|each| each.1 > 1)
    {
        let outer = combine(Operation::Mul, linear, index(size, rw), rw);
        linear = combine(Operation::Add, outer, gpu::ThreadIdOp::build(axis, rw).result(rw), rw);
    }
    let count = x.checked_mul(y).and_then(|xy| xy.checked_mul(z)).filter(|count| (1..=1 << 20).contains(count));
    Ok((linear, count.ok_or("its workgroup size is out of range")?))
}

/// Builds the ops of a reduction's region on `x` and `y`.
fn apply_region(region: &Body, x: Value, y: Value, b: &mut Builder<'_>) -> Value {
    let (ty, mut mapping) = (x.ty(b), Mapping::default());
    let Some(entry) = region.entry() else { return x };
    entry.arguments(region).iter().zip([x, y]).for_each(|(&argument, value)| mapping.set(argument, value, b));
    let (point, last) = (b.point, entry.last_op(region));
    for op in entry.ops(region).filter(|&op| Some(op) != last) {
        mapping.copy_op(op, region, b, point);
    }
    last.and_then(|last| mapping.value(*last.operands(region).first()?))
        .filter(|result| result.ty(b) == ty)
        .unwrap_or(x)
}

/// A tree over workgroup memory: Vulkan's group ops reach only as far as the subgroup.
pub(super) fn in_workgroup(op: gpu::AllReduceOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (kind, value, region, uniform) = (op.op(rw), op.value(rw), op.body(rw).clone(), op.uniform(rw));
    if let Some(kind) = kind.filter(|&kind| is_strict(kind) && values::target_lacks(Capability::Shader, rw)) {
        let reduce = |kind, value, b: &mut Builder<'_>| {
            gpu::AllReduceOp::build(value, b).set_op(Some(kind), b).set_uniform(uniform, b).result(b)
        };
        let result = strict_extreme(kind, value, rw, reduce).ok_or(NoMatch::SILENT)?;
        return rw.replace(op, &[result]);
    }
    ensure!(region.entry().is_none_or(|entry| entry.next(&region).is_none()), "its region has more than one block");
    let (own, count) = invocation(rw)?;
    let ty = TypeKind::MemRef {
        shape: Some(&[count]),
        element: value.ty(rw),
        layout: None,
        space: Some(StorageClass::Workgroup.attr()),
    };
    let shared = memref::AllocOp::build(Type::get(ty), &[], &[], rw).memref(rw);
    let load = |at: Value, b: &mut Builder<'_>| memref::LoadOp::build(shared, &[at], b).result(b);
    let by_subgroups =
        Op::from(op).attr(BY_SUBGROUPS, rw).is_some() && values::target_has(Capability::GroupNonUniformArithmetic, rw);
    if let Some(kind) = kind.filter(|_| by_subgroups && uniform) {
        let part = gpu::SubgroupReduceOp::build(value, kind, rw).set_uniform(true, rw).result(rw);
        let (subgroup, count) = (gpu::SubgroupIdOp::build(rw).result(rw), gpu::NumSubgroupsOp::build(rw).result(rw));
        when(spirv::GroupNonUniformElectOp::build(spirv::Scope::Subgroup, rw).result(rw), rw, |b| {
            memref::StoreOp::build(part, shared, &[subgroup], b);
        });
        gpu::BarrierOp::build(rw);
        let (first, one) = (load(index(0, rw), rw), index(1, rw));
        // The driver wants a loop to be built before what it holds.
        let all = scf::ForOp::build(&[first.ty(rw)], one, count, one, &[first], rw);
        let (region, types) = (all.region(rw), [Type::INDEX, first.ty(rw)]);
        rw.fill(region, &types, |b, own| _ = scf::YieldOp::build(&[combine(kind, own[1], load(own[0], b), b)], b));
        gpu::BarrierOp::build(rw);
        let total = all.results(rw)[0];
        return rw.replace(op, &[total]);
    }
    memref::StoreOp::build(value, shared, &[own], rw);
    let mut live = count;
    while live > 1 {
        let half = (live + 1) / 2;
        gpu::BarrierOp::build(rw);
        when_below(own, live - half, rw, |b| {
            let (x, y) = (load(own, b), load(combine(Operation::Add, own, index(half, b), b), b));
            let both = if let Some(kind) = kind { combine(kind, x, y, b) } else { apply_region(&region, x, y, b) };
            memref::StoreOp::build(both, shared, &[own], b);
        });
        live = half;
    }
    gpu::BarrierOp::build(rw);
    let result = load(index(0, rw), rw);
    // In a loop, no invocation may start the next reduction before all have read this one.
    gpu::BarrierOp::build(rw);
    rw.replace(op, &[result])
}

/// The operation of a `linalg.generic` that folds a 1-D memref of integers into one element.
fn reduction_of(op: linalg::GenericOp, body: &Body) -> Option<Operation> {
    let results = |map: &Attr| if let AttrKind::AffineMap(map) = map.kind() { Some(&map.results[..]) } else { None };
    let maps: Vec<_> = op.indexing_maps(body).iter().map(results).collect::<Option<_>>()?;
    let is_fold =
        matches!(maps[..], [[AffineExpr::Dim(0)], [] | [AffineExpr::Constant(0)]]) && op.inputs(body).len() == 1;
    let (region, ops) = (op.region(body), op.region(body).ops(body).collect::<Vec<Op>>());
    let (true, &[combiner_op, last], &[x, y]) =
        (is_fold && op.iterator_types(body) == [linalg::IteratorType::Reduction], &ops[..], region.arguments(body))
    else {
        return None;
    };
    let is_plain = [[x, y], [y, x]].iter().any(|order| combiner_op.operands(body) == order)
        && combiner_op.results(body).eq(last.operands(body).iter().copied());
    let mut operations = Operation::def().cases().map(|case| Operation::from_value(case.1));
    operations.find(|&operation| is_plain && combiner(operation, false) == combiner_op.def(body))
}

/// Whether `op`, in a kernel, is one reduction for the whole workgroup, and not one that each invocation does.
pub(crate) fn is_workgroup_reduction(op: Op, body: &Body) -> bool {
    let is_shared = |view: &Value| view.defining_op(body).is_none_or(|op| op.operands(body).len() <= 1);
    linalg::GenericOp::cast(op, body).is_some_and(|op| reduction_of(op, body).is_some())
        && op.operands(body).iter().all(is_shared)
}

/// Each subgroup reduces its elements, and one of its invocations adds that to the output atomically.
pub(super) fn generic(op: linalg::GenericOp, rw: &mut Rewriter<'_>) -> Outcome {
    let operation = reduction_of(op, rw).filter(|_| op.op().operands(rw).iter().all(|view| view.ty(rw).is_memref()));
    let kinds = operation.zip(operation.and_then(atomic::integer_kind));
    let (operation, kind) =
        kinds.ok_or("only an integer add, min, max, and, or or xor over a 1-D memref is lowered")?;
    let (input, output, (own, count)) = (op.inputs(rw)[0], op.outputs(rw)[0], invocation(rw)?);
    let length = input.ty(rw).element_count().map(|length| length as i64).filter(|&length| length <= count);
    let length = length.ok_or_else(|| format!("'{}' does not fit one workgroup of {count}", input.ty(rw)))?;
    when_below(own, length, rw, |b| {
        let total =
            gpu::SubgroupReduceOp::build(memref::LoadOp::build(input, &[own], b).result(b), operation, b).result(b);
        when(spirv::GroupNonUniformElectOp::build(spirv::Scope::Subgroup, b).result(b), b, |b| {
            let origin = vec![index(0, b); memref::shape_of(output, b).len()];
            memref::AtomicRMWOp::build(kind, total, output, &origin, b);
        });
    });
    rw.replace(op, &[])
}
