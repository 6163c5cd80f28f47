//! Makes launches of parallel loops. Workgroups and their invocations each lie along x alone, and a kernel works out its
//! counters from those two numbers, so that neighbouring invocations take neighbouring trips of the last loop.

use super::loops::{self, Parallel};
use super::{bound, index, inside, is_within, linalg, views};
use crate::dialect::arith::CmpIPredicate;
use crate::dialect::memref::mixed::Mixed;
use crate::dialect::{self, gpu, memref, scf, vector};
use crate::ir::{Attr, Block, Body, Builder, Enum, Op, OpClass, Traits, Type, Value};

/// How many workgroups every device has along an axis, and how many a row has where there are more.
const MOST_GROUPS: i64 = 65535;
const ROW: i64 = 1 << 15;
/// The invocations of a workgroup that every device has.
const WIDEST: i64 = 128;
/// The most elements of an allocation in a kernel.
const MOST_ALLOCATED: usize = 4096;

/// Builds a launch of `groups` workgroups of `width` invocations. `build` gets the numbers of both.
pub(super) fn launch(
    groups: Value,
    width: i64,
    b: &mut Builder<'_>,
    build: impl FnOnce(&mut Builder<'_>, Value, Value),
) {
    let (one, width) = (index::int(1, b), index::int(width, b));
    if index::known(groups, b).is_some_and(|count| count <= MOST_GROUPS) {
        gpu::LaunchOp::build_with([groups, one, one], [width, one, one], b, |b, ids| build(b, ids[0], ids[3]));
        return;
    }
    let row = index::int(ROW, b);
    let grid = [index::min(groups, row, b), index::pieces(groups, row, b), one];
    gpu::LaunchOp::build_with(grid, [width, one, one], b, |b, ids| {
        let group = index::add(index::mul(ids[1], row, b), ids[0], b);
        index::when(Some(index::is_below(group, groups, b)), b, |b| build(b, group, ids[3]));
    });
}

/// How the points of a box are dealt to invocations.
pub(super) struct Deal {
    sizes: Vec<Value>,
    /// The axes from here on lie along the invocations of a workgroup, as one.
    pub first_inner: usize,
    inner: Value,
    width: i64,
    /// How many points an invocation takes along the inner axes, each `width` further on.
    columns: i64,
}

impl Deal {
    pub(super) fn new(sizes: &[Value], most_columns: i64, widest: i64, b: &mut Builder<'_>) -> Deal {
        let (mut first_inner, mut inner) = (sizes.len(), index::int(1, b));
        while first_inner > 0 && index::known(inner, b).is_some_and(|count| count < 32) {
            first_inner -= 1;
            inner = index::mul(inner, sizes[first_inner], b);
        }
        let (width, columns) = match index::known(inner, b) {
            Some(count) => {
                let wastes_little = |&width: &i64| width <= widest && (-count).rem_euclid(width) <= count / 8;
                let width = [WIDEST, 64].into_iter().find(wastes_little).unwrap_or(32);
                let mut counts =
                    std::iter::successors(Some(most_columns), |columns| Some(columns / 2).filter(|&half| half > 0));
                (width, counts.find(|columns| count % (columns * width) == 0).unwrap_or(1))
            }
            None => (64, 1),
        };
        Deal { sizes: sizes.to_vec(), first_inner, inner, width, columns }
    }

    /// Builds the launch. `build` gets the points of one invocation, which all lie within the box.
    pub(super) fn launch(&self, b: &mut Builder<'_>, build: impl FnOnce(&mut Builder<'_>, Vec<Vec<Value>>)) {
        let (outer, inner) = self.sizes.split_at(self.first_inner);
        let span = index::int(self.width * self.columns, b);
        let grid = [outer, &[index::pieces(self.inner, span, b)]].concat();
        launch(index::product(&grid, b), self.width, b, |b, group, lane| {
            let mut high = index::digits(group, &grid, b);
            let first = index::add(index::mul(high.pop().expect("there is a last digit"), span, b), lane, b);
            let is_even = index::known(self.inner, b).is_some_and(|count| count % self.width == 0);
            index::when((!is_even).then(|| index::is_below(first, self.inner, b)), b, |b| {
                let point = |column| {
                    [high.clone(), index::digits(index::plus(first, column * self.width, b), inner, b)].concat()
                };
                let points = (0..self.columns).map(point).collect();
                build(b, points);
            });
        });
    }

    pub(super) fn each_point(sizes: &[Value], b: &mut Builder<'_>, build: impl FnOnce(&mut Builder<'_>, &[Value])) {
        Deal::new(sizes, 1, WIDEST, b).launch(b, |b, points| build(b, &points[0]));
    }
}

fn is_allocation(op: Op, body: &Body) -> bool {
    op.is::<memref::AllocOp>(body) || op.is::<memref::AllocaOp>(body)
}

/// Whether the host can bind a memref of this memory space. A number other than 0 stands for memory of some other kind.
fn is_global(space: Attr) -> bool {
    space.as_int().is_none_or(|number| number == 0)
        && gpu::AddressSpace::from_attr(space).is_none_or(|space| space == gpu::AddressSpace::Global)
}

/// Whether a kernel can do `op` and all that it holds.
pub(super) fn can_launch(op: Op, body: &Body) -> bool {
    let dialects = [
        &dialect::arith::DIALECT,
        &dialect::index::DIALECT,
        &dialect::linalg::DIALECT,
        &dialect::math::DIALECT,
        &memref::DIALECT,
        &scf::DIALECT,
        &dialect::ub::DIALECT,
        &vector::DIALECT,
    ];
    let on_host = [
        vector::PrintOp::def(),
        memref::ViewOp::def(),
        memref::ReshapeOp::def(),
        memref::ReallocOp::def(),
        memref::GenericAtomicRMWOp::def(),
        memref::ExtractAlignedPointerAsIndexOp::def(),
    ];
    let is_number = |ty: Type| ty.is_scalar() && ty.storage_width().is_some_and(|width| width <= 64);
    let is_held = |ty: Type| {
        is_number(ty.element().element()) && !ty.is_tensor() && (!ty.is_memref() || memref::Strides::of(ty).is_some())
    };
    let is_reachable =
        |value: Value| memref::memory_space(value.ty(body)).is_none_or(is_global) || is_within(value, op, body);
    inside(op, body).into_iter().chain([op]).all(|inner| {
        let is_small = || inner.result(0, body).ty(body).element_count().is_some_and(|count| count <= MOST_ALLOCATED);
        let frees_own = || is_within(inner.operand(0, body), op, body);
        let passes_view =
            inner.has(Traits::TERMINATOR, body) && inner.operands(body).iter().any(|value| value.ty(body).is_memref());
        dialects.contains(&inner.def(body).dialect)
            && !on_host.contains(&inner.def(body))
            && !passes_view
            && inner.operands(body).iter().all(|&value| is_held(value.ty(body)) && is_reachable(value))
            && (!is_allocation(inner, body) || is_small())
            && (!inner.is::<memref::DeallocOp>(body) || frees_own())
    })
}

fn only_reads(op: Op, body: &Body) -> bool {
    op.has_only(Traits::PURE.and(Traits::READS_MEMORY).and(Traits::ALLOCATES), body) || op.is::<memref::DeallocOp>(body)
}

fn make_private(op: Op, body: &mut Body) {
    for inner in inside(op, body) {
        if is_allocation(inner, body) {
            views::move_to_space(inner.result(0, body), None, body);
        }
    }
}

/// `outer`, and each loop that is all that the one before does.
fn perfect_nest(outer: Parallel, body: &Body) -> Vec<Parallel> {
    let mut nest = vec![outer];
    loop {
        let ops = nest[nest.len() - 1].block.ops(body);
        let mut busy = ops.filter(|op| op.next(body).is_some() && !op.has(Traits::PURE, body));
        let only = busy.next().filter(|_| busy.next().is_none()).and_then(|op| Parallel::plain(op, body));
        let varies = |entry: &Mixed| matches!(*entry, Mixed::Value(value) if is_within(value, nest[0].op, body));
        let Some(inner) = only.filter(|inner| !inner.bounds.as_flattened().iter().any(varies)) else { return nest };
        nest.push(inner);
    }
}

/// Gives each trip an invocation.
fn by_invocation(outer: Parallel, body: &mut Body) {
    make_private(outer.op, body);
    let nest = perfect_nest(outer, body);
    let b = &mut Builder::before(nest[0].op, body);
    let counts: Vec<_> = nest.iter().flat_map(|level| level.counts(b)).collect();
    Deal::each_point(&counts, b, |b, mut point| {
        nest[0].place_trip(point.split_off(..nest[0].bounds.len()).expect("each loop has its number"), b);
        for level in &nest[1..] {
            let numbers = point.split_off(..level.bounds.len()).expect("each loop has its number");
            level.place_trip(numbers, &mut Builder::before(level.op, b));
            b.erase(level.op);
        }
    });
    body.erase(nest[0].op);
}

fn holds_parallel(op: Op, body: &Body) -> bool {
    let is_steered = op.is::<scf::ForOp>(body) || op.is::<scf::IfOp>(body);
    is_steered && inside(op, body).into_iter().any(|inner| Parallel::plain(inner, body).is_some())
}

/// The ops of a workgroup's trip, with those in the loops and conditionals that it runs together.
fn steps(block: Block, body: &Body) -> Vec<Op> {
    let step = |op: Op| match holds_parallel(op, body) {
        true => op
            .regions(body)
            .iter()
            .flat_map(|region| region.blocks(body))
            .flat_map(|block| steps(block, body))
            .collect(),
        false => vec![op],
    };
    block.ops(body).filter(|op| op.next(body).is_some()).flat_map(step).collect()
}

/// What the invocations of a workgroup have done to memory since their last barrier.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Touch {
    Nothing,
    Read,
    Written,
}

/// Makes the invocations run `block` together. They share the trips of each parallel loop, and leave any other write to
/// the first.
fn share(block: Block, lane: Value, width: i64, body: &mut Body) -> Touch {
    let mut touched = Touch::Nothing;
    for op in block.ops(body).filter(|op| op.next(body).is_some()).collect::<Vec<_>>() {
        let b = &mut Builder::before(op, body);
        if is_allocation(op, b) {
            views::move_to_space(op.result(0, b), Some(gpu::AddressSpace::Workgroup.attr()), b);
        }
        if op.has_only(Traits::PURE.and(Traits::ALLOCATES), b) || op.is::<memref::DeallocOp>(b) {
            continue;
        }
        let own = if only_reads(op, b) { Touch::Read } else { Touch::Written };
        if touched == Touch::Written || touched == Touch::Read && own == Touch::Written {
            gpu::BarrierOp::build(b);
        }
        touched = own;
        if let Some(inner) = Parallel::plain(op, b) {
            make_private(op, b);
            let counts = inner.counts(b);
            let (count, step) = (index::product(&counts, b), index::int(width, b));
            let trip = |b: &mut Builder<'_>, number| inner.place_trip(&index::digits(number, &counts, b), b);
            match index::known(count, b).filter(|&count| count <= width) {
                Some(known) => {
                    index::when((known < width).then(|| index::is_below(lane, count, b)), b, |b| trip(b, lane))
                }
                None => drop(loops::nest(&[[lane, count, step]], &[], b, &mut |b, number, _| {
                    trip(b, number[0]);
                    Vec::new()
                })),
            }
            b.erase(op);
        } else if holds_parallel(op, b) {
            for inner in op.regions(b).iter().filter_map(|region| region.entry(b)).collect::<Vec<_>>() {
                if share(inner, lane, width, b) != Touch::Nothing {
                    gpu::BarrierOp::build(&mut Builder::before(inner.last_op(b).expect("it has a terminator"), b));
                }
            }
            touched = if own == Touch::Written { Touch::Nothing } else { own };
        } else if own == Touch::Written {
            make_private(op, b);
            index::when(Some(index::compare(CmpIPredicate::Eq, lane, index::int(0, b), b)), b, |b| {
                let point = b.point;
                b.place(op, point);
            });
        }
    }
    touched
}

/// Replaces `copy` by what `each_point` builds, for its sizes and the copy of one element.
fn copy_by(
    copy: memref::CopyOp,
    body: &mut Body,
    each_point: impl FnOnce(&[Value], &mut Builder<'_>, &dyn Fn(&mut Builder<'_>, &[Value])),
) {
    let (source, target, b) = (copy.source(body), copy.target(body), &mut Builder::before(copy.op(), body));
    let sizes: Vec<_> = (0..memref::shape_of(source, b).len()).map(|axis| views::size(source, axis, b)).collect();
    each_point(&sizes, b, &|b, at| {
        _ = memref::StoreOp::build(memref::LoadOp::build(source, at, b).result(b), target, at, b)
    });
    body.erase(copy.op());
}

fn spread_copy(copy: memref::CopyOp, body: &mut Body) {
    copy_by(copy, body, |sizes, b, build| {
        let ranges: Vec<_> = sizes.iter().map(|&size| loops::up_to(size, b)).collect();
        loops::parallel(&ranges, b, build);
    });
}

/// Replaces `copy` by a launch.
pub(super) fn copy(copy: memref::CopyOp, body: &mut Body) {
    copy_by(copy, body, |sizes, b, build| Deal::each_point(sizes, b, build));
}

/// Gives each trip a workgroup, if its invocations can share what the trip does.
fn by_workgroup(outer: &Parallel, body: &mut Body) -> bool {
    let own = steps(outer.block, body);
    if own.iter().any(|&op| op.results(body).len() > 0 && !only_reads(op, body)) {
        return false;
    }
    let trips = |inner: Parallel| {
        let count = |bounds: &[Mixed; 3]| match *bounds {
            [Mixed::Known(lower), Mixed::Known(upper), Mixed::Known(step @ 1..)] => {
                upper.saturating_sub(lower).saturating_add(step - 1) / step
            }
            _ => 8,
        };
        inner.bounds.iter().map(count).fold(1, i64::saturating_mul)
    };
    let width = own.iter().filter_map(|&op| Parallel::plain(op, body)).map(trips).max().unwrap_or(64).clamp(1, WIDEST);
    own.iter()
        .filter_map(|&op| memref::CopyOp::cast(op, body))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|copy| spread_copy(copy, body));
    linalg::each(steps(outer.block, body), body, linalg::spread);
    let b = &mut Builder::before(outer.op, body);
    let counts = outer.counts(b);
    launch(index::product(&counts, b), width, b, |b, group, lane| {
        share(outer.block, lane, width, b);
        outer.place_trip(&index::digits(group, &counts, b), b);
    });
    body.erase(outer.op);
    true
}

/// Replaces `op` by a launch, if it is a parallel loop that a kernel can run.
pub(super) fn parallel(op: Op, body: &mut Body) -> bool {
    let Some(outer) = Parallel::plain(op, body) else { return false };
    bound::allocations(inside(op, body), body);
    if !can_launch(op, body) {
        return false;
    }
    let mapping = scf::ForallOp::cast(op, body).and_then(|op| op.mapping(body)).unwrap_or(&[]);
    let is_on_blocks = mapping.iter().any(|&axis| gpu::BlockMapping::from_attr(axis).is_some());
    if !(is_on_blocks && by_workgroup(&outer, body)) {
        by_invocation(outer, body);
    }
    true
}
