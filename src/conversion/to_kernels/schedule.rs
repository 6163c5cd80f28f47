//! Builds the kernel of a group of fused ops of `linalg`.
//!
//! An invocation keeps the outputs at its points in registers, and stores them last. Where a reduction reads an element
//! for several points, as that of a matmul or a convolution does, an invocation takes a tile of points. Where it runs
//! along the rows of its input, a workgroup takes one point.

use super::distribute::{self, Deal};
use super::fuse::{self, Member};
use super::{index, linalg, loops};
use crate::conversion::to_spirv::{BY_SUBGROUPS, combiner};
use crate::dialect::arith::CmpIPredicate;
use crate::dialect::gpu::{self, AllReduceOperation as Operation};
use crate::dialect::linalg::Structured;
use crate::dialect::{memref, scf};
use crate::ir::{Attr, Body, Builder, Enum, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The rows and the columns of a tile.
const TILE: [i64; 2] = [8, 4];
/// The shortest row that a workgroup reduces.
pub(super) const SHORTEST_SHARED: i64 = 128;
/// The invocations of such a workgroup, how many workgroups keep a device busy, and the least that is worth one more.
pub(super) const WIDTH: i64 = 64;
const BUSY: i64 = 256;
pub(super) const SHORTEST_PART: i64 = 4096;

/// The points of one invocation, and what it has computed for them.
struct Registers<'a> {
    group: &'a [Member],
    points: Vec<Vec<Value>>,
    /// By memref and point.
    values: FxHashMap<(Value, usize), Value>,
    /// The memrefs whose content from before the kernel is read.
    loaded: FxHashSet<Value>,
}

/// The elements that have been loaded in one block, by operand and the counters that pick them.
type Loads = FxHashMap<(usize, Vec<Value>), Value>;

impl<'a> Registers<'a> {
    fn new(group: &'a [Member], points: Vec<Vec<Value>>) -> Self {
        Registers { group, points, values: Default::default(), loaded: Default::default() }
    }

    fn counters(&self, member: &Member, point: usize, reduced: &[Value]) -> Vec<Value> {
        let mut reduced = reduced.iter();
        let counter = |dim| match member.axes.iter().position(|&own| own == dim) {
            Some(axis) => self.points[point][axis],
            // An output is loaded before the loops of a reduction, and does not depend on them.
            None => reduced.next().copied().unwrap_or(member.nest.operands[0]),
        };
        (0..member.nest.is_reduced.len()).map(counter).collect()
    }

    fn element(
        &mut self,
        member: &Member,
        at: (usize, usize),
        counters: &[Value],
        loads: &mut Loads,
        b: &mut Builder<'_>,
    ) -> Value {
        let (nest, (operand, point)) = (&member.nest, at);
        if let Some(&value) = self.values.get(&(nest.operands[operand], point)).filter(|_| member.is_at_point(operand))
        {
            return value;
        }
        self.loaded.insert(nest.operands[operand]);
        let used = counters.iter().enumerate().filter(|each| nest.maps[operand].uses(each.0)).map(|each| *each.1);
        *loads.entry((operand, used.collect())).or_insert_with(|| linalg::load(nest, operand, counters, b))
    }

    /// Each output at each point, before `member` runs.
    fn outputs(&mut self, member: &Member, b: &mut Builder<'_>) -> Vec<Value> {
        let outputs = member.nest.inputs..member.nest.operands.len();
        let all = (0..self.points.len()).flat_map(|point| outputs.clone().map(move |operand| (operand, point)));
        all.map(|at| self.element(member, at, &self.counters(member, at.1, &[]), &mut Loads::default(), b)).collect()
    }

    /// One trip for each point. The outputs are those in `carried`, if there are any.
    fn trip(&mut self, member: &Member, reduced: &[Value], carried: &[Value], b: &mut Builder<'_>) -> Vec<Value> {
        let (nest, mut loads, mut next) = (&member.nest, Loads::default(), Vec::new());
        for point in 0..self.points.len() {
            let (counters, first) = (self.counters(member, point, reduced), next.len());
            next.extend(linalg::evaluate(nest, &counters, b, &mut |operand, b| {
                let own = operand.checked_sub(nest.inputs).and_then(|output| carried.get(first + output));
                own.copied().unwrap_or_else(|| self.element(member, (operand, point), &counters, &mut loads, b))
            }));
        }
        next
    }

    fn keep(&mut self, member: &Member, values: &[Value]) {
        for (point, values) in values.chunks(member.nest.outputs().len()).enumerate() {
            self.values.extend(member.nest.outputs().iter().map(|&output| (output, point)).zip(values.iter().copied()));
        }
    }

    fn run(&mut self, member: &Member, reduced: &[Value], b: &mut Builder<'_>) {
        let values = if member.reduces() {
            let (ranges, inits) =
                (reduced.iter().map(|&size| loops::up_to(size, b)).collect::<Vec<_>>(), self.outputs(member, b));
            loops::nest(&ranges, &inits, b, &mut |b, counters, carried| self.trip(member, counters, carried, b))
        } else {
            self.trip(member, &[], &[], b)
        };
        self.keep(member, &values);
    }

    /// Whether nothing outside the kernel would see what is stored to `output`.
    fn is_temporary(&self, output: Value, body: &Body) -> bool {
        let ops: Vec<_> = self.group.iter().map(|member| member.nest.op).collect();
        !self.loaded.contains(&output) && fuse::is_local(output, &ops, body)
    }

    /// `conditions` has for each point whether it lies within the outputs.
    fn store(&self, conditions: &[Option<Value>], b: &mut Builder<'_>) {
        let mut seen = FxHashSet::default();
        let outputs = self.group.iter().flat_map(|member| member.nest.outputs()).copied();
        let outputs: Vec<_> = outputs.filter(|&output| seen.insert(output) && !self.is_temporary(output, b)).collect();
        for (point, (indices, &condition)) in self.points.iter().zip(conditions).enumerate() {
            index::when(condition, b, |b| {
                outputs
                    .iter()
                    .for_each(|&output| _ = memref::StoreOp::build(self.values[&(output, point)], output, indices, b));
            });
        }
    }
}

/// The maps of the memrefs that `member` reads.
fn read_maps<'a>(member: &'a Member, body: &'a Body) -> impl Iterator<Item = &'a crate::ir::AffineMap> + 'a {
    let inputs = member.nest.region.arguments(body).iter().zip(&member.nest.maps).take(member.nest.inputs);
    inputs.filter(|(argument, map)| argument.is_used(body) && !map.results.is_empty()).map(|each| each.1)
}

/// The last axis below `end` along which an input stays the same that changes from one invocation to the next.
fn row_axis(member: &Member, end: usize, body: &Body) -> Option<usize> {
    let (lane, shape) = (*member.axes.last()?, memref::shape_of(member.nest.outputs()[0], body));
    (0..end).rfind(|&axis| {
        shape[axis] != 1 && read_maps(member, body).any(|map| map.uses(lane) && !map.uses(member.axes[axis]))
    })
}

/// How a reduction combines something into its one output, where the order of that is free.
#[derive(Clone, Copy)]
pub(super) struct Combiner(Operation);

impl Combiner {
    pub(super) fn of(nest: &Structured, body: &Body) -> Option<Combiner> {
        let (&[result], &output) = (scf::yielded(nest.region, body), nest.region.arguments(body).last()?) else {
            return None;
        };
        let (op, ty) = (result.defining_op(body)?, result.ty(body));
        let is_plain = output.has_one_use(body) && result.has_one_use(body) && op.operands(body).contains(&output);
        (is_plain && matches!(ty, Type::F32 | Type::I32)).then_some(())?;
        let mut all = Operation::def().cases().map(|case| Operation::from_value(case.1));
        all.find(|&each| combiner(each, ty.is_float()) == op.def(body)).map(Combiner)
    }

    /// Any other operation may take the initial value many times.
    fn counts_once(self) -> bool {
        matches!(self.0, Operation::Add | Operation::Mul | Operation::Xor)
    }

    /// What each invocation starts with, where the output holds `init`.
    pub(super) fn start(self, init: Value, b: &mut Builder<'_>) -> Value {
        let ty = init.ty(b);
        self.counts_once().then(|| loops::neutral(combiner(self.0, ty.is_float()), ty, b)).flatten().unwrap_or(init)
    }

    fn combine(self, x: Value, y: Value, b: &mut Builder<'_>) -> Value {
        loops::combine(combiner(self.0, x.ty(b).is_float()), x, y, b)
    }

    /// Combines the value of each invocation of the workgroup.
    pub(super) fn total(self, own: Value, b: &mut Builder<'_>) -> Value {
        let op = gpu::AllReduceOp::build(own, b).set_op(Some(self.0), b).set_uniform(true, b);
        b.set_attr(op.into(), BY_SUBGROUPS, Attr::unit());
        op.result(b)
    }

    /// The new value of the output.
    pub(super) fn end(self, init: Value, total: Value, b: &mut Builder<'_>) -> Value {
        if self.counts_once() { self.combine(init, total, b) } else { total }
    }
}

/// Builds what only the first invocation of a workgroup does.
pub(super) fn when_first(lane: Value, b: &mut Builder<'_>, then: impl FnOnce(&mut Builder<'_>)) {
    index::when(Some(index::compare(CmpIPredicate::Eq, lane, index::int(0, b), b)), b, then);
}

/// Whether neighbouring trips of the last loop of the reduction read neighbouring elements, and there are many.
fn is_along_rows(member: &Member, body: &Body) -> bool {
    let last = member.nest.is_reduced.iter().rposition(|&is| is).expect("it reduces");
    let is_long = |dim| member.nest.known_size(dim, body).is_none_or(|size| size >= SHORTEST_SHARED);
    let trips = (0..=last).try_fold(1i64, |trips, dim| trips.checked_mul(member.nest.known_size(dim, body)?));
    let widest = read_maps(member, body).max_by_key(|map| map.results.len());
    widest.and_then(|map| map.results.last()?.dim()) == Some(last)
        && (is_long(last) || member.axes.is_empty() && trips.is_none_or(|trips| trips >= 2 * SHORTEST_PART))
        && row_axis(member, member.axes.len().saturating_sub(1), body).is_none()
}

/// A reduction that the invocations of a workgroup share.
struct Shared<'a> {
    group: &'a [Member],
    /// That of the member that reduces.
    position: usize,
    combiner: Combiner,
    sizes: &'a [Value],
    reduced: &'a [Value],
}

impl<'a> Shared<'a> {
    /// Runs what comes before the reduction at the point with this number. Also gives the initial value of the output,
    /// and that of each invocation.
    fn begin(&self, number: Value, b: &mut Builder<'_>) -> (Registers<'a>, Value, Value) {
        let mut registers = Registers::new(self.group, vec![index::digits(number, self.sizes, b)]);
        self.group[..self.position].iter().for_each(|member| registers.run(member, &[], b));
        let init = registers.outputs(&self.group[self.position], b)[0];
        (registers, init, self.combiner.start(init, b))
    }

    /// Combines the value of each invocation, and builds what the first does with that.
    fn finish(&self, own: Value, lane: Value, b: &mut Builder<'_>, then: impl FnOnce(&mut Builder<'_>, Value)) {
        let total = self.combiner.total(own, b);
        when_first(lane, b, |b| then(b, total));
    }

    /// Builds a kernel in which `parts` workgroups each reduce a part for each point. Gives the memref of their results,
    /// and those that they read.
    fn split(&self, parts: i64, points: i64, b: &mut Builder<'_>) -> (Value, FxHashSet<Value>) {
        let (member, mut loaded) = (&self.group[self.position], FxHashSet::default());
        let ty = Type::memref(&[points, parts], member.nest.outputs()[0].ty(b).element());
        let (results, trips) = (memref::AllocOp::build(ty, &[], &[], b).memref(b), index::product(self.reduced, b));
        distribute::launch(index::int(points * parts, b), WIDTH, b, |b, number, lane| {
            let place = index::digits(number, &[index::int(points, b), index::int(parts, b)], b);
            let (mut registers, _, start) = self.begin(place[0], b);
            let first = index::add(index::mul(place[1], index::int(WIDTH, b), b), lane, b);
            let own =
                loops::nest(&[[first, trips, index::int(parts * WIDTH, b)]], &[start], b, &mut |b, trip, carried| {
                    registers.trip(member, &index::digits(trip[0], self.reduced, b), carried, b)
                });
            self.finish(own[0], lane, b, |b, total| _ = memref::StoreOp::build(total, results, &place, b));
            loaded = registers.loaded;
        });
        (results, loaded)
    }

    /// Gives each point a workgroup. Where that would leave a device idle, the work is split first.
    fn launch(&self, b: &mut Builder<'_>) {
        let (member, points) = (&self.group[self.position], index::product(self.sizes, b));
        let trips = index::known(index::product(self.reduced, b), b).unwrap_or(i64::MAX);
        let parts = index::known(points, b).map(|points| ((BUSY / points).min(trips / SHORTEST_PART), points));
        let split = parts.filter(|each| each.0 > 1).map(|(parts, points)| (parts, self.split(parts, points, b)));
        distribute::launch(points, WIDTH, b, |b, number, lane| {
            let ((mut registers, init, start), width) = (self.begin(number, b), index::int(WIDTH, b));
            let own = if let Some((parts, (results, loaded))) = &split {
                registers.loaded.extend(loaded);
                loops::nest(&[[lane, index::int(*parts, b), width]], &[start], b, &mut |b, part, carried| {
                    vec![self.combiner.combine(
                        carried[0],
                        memref::LoadOp::build(*results, &[number, part[0]], b).result(b),
                        b,
                    )]
                })
            } else {
                let (&last, outer) = self.reduced.split_last().expect("it reduces");
                let ranges: Vec<_> =
                    outer.iter().map(|&size| loops::up_to(size, b)).chain([[lane, last, width]]).collect();
                loops::nest(&ranges, &[start], b, &mut |b, counters, carried| {
                    registers.trip(member, counters, carried, b)
                })
            };
            self.finish(own[0], lane, b, |b, total| {
                registers.keep(member, &[self.combiner.end(init, total, b)]);
                self.group[self.position + 1..].iter().for_each(|member| registers.run(member, &[], b));
                registers.store(&[None], b);
            });
        });
        split.into_iter().for_each(|(_, (results, _))| _ = memref::DeallocOp::build(results, b));
    }
}

/// Gives each invocation a point, or a tile of them.
fn by_invocation(group: &[Member], [sizes, reduced]: [&[Value]; 2], b: &mut Builder<'_>) {
    let reducer = group.iter().find(|member| member.reduces());
    let lane = reducer.and_then(|member| Some((member, *member.axes.last()?)));
    let shares_columns = lane.is_some_and(|(member, lane)| read_maps(member, b).any(|map| !map.uses(lane)));
    let (most_columns, widest) =
        (if shares_columns { TILE[1] } else { 1 }, if reducer.is_some() { 64 } else { i64::MAX });
    let first_inner = Deal::new(sizes, most_columns, widest, b).first_inner;
    let rows = reducer.and_then(|member| row_axis(member, first_inner, b));
    let rows = rows.map(|axis| (axis, index::known(sizes[axis], b).map_or(TILE[0], |size| size.clamp(1, TILE[0]))));
    let mut tiles = sizes.to_vec();
    rows.into_iter().for_each(|(axis, count)| tiles[axis] = index::pieces(sizes[axis], index::int(count, b), b));
    Deal::new(&tiles, most_columns, widest, b).launch(b, |b, columns| {
        let (mut points, mut conditions) = (Vec::new(), Vec::new());
        match rows {
            None => (conditions, points) = (vec![None; columns.len()], columns),
            Some((axis, count)) => {
                let first = index::mul(columns[0][axis], index::int(count, b), b);
                for row in 0..count {
                    // A row beyond the end computes the last one again, and stores nothing.
                    let is_sure =
                        row == 0 || index::known(sizes[axis], b).is_some_and(|size| row <= (size - 1) % count);
                    let at = index::plus(first, row, b);
                    let condition = (!is_sure).then(|| index::is_below(at, sizes[axis], b));
                    let at = if is_sure { at } else { index::min(at, index::plus(sizes[axis], -1, b), b) };
                    points.extend(columns.iter().map(|point| [&point[..axis], &[at], &point[axis + 1..]].concat()));
                    conditions.resize(points.len(), condition);
                }
            }
        }
        let mut registers = Registers::new(group, points);
        group.iter().for_each(|member| registers.run(member, reduced, b));
        registers.store(&conditions, b);
    });
}

/// Replaces the ops of `group` by one launch, where the last of them stands.
pub(super) fn launch(group: &[Member], body: &mut Body) {
    let Some(last) = group.last() else { return };
    let position = group.iter().position(Member::reduces);
    let (main, b) = (&group[position.unwrap_or(group.len() - 1)], &mut Builder::before(last.nest.op, body));
    b.location = main.nest.op.location(b);
    let all = linalg::sizes(&main.nest, b);
    let sizes: Vec<_> = main.axes.iter().map(|&dim| all[dim]).collect();
    let reduced: Vec<_> = all.iter().zip(&main.nest.is_reduced).filter(|each| *each.1).map(|each| *each.0).collect();
    let is_empty = sizes.iter().any(|&size| index::known(size, b) == Some(0));
    match position.filter(|_| is_along_rows(main, b)).zip(Combiner::of(&main.nest, b)) {
        _ if is_empty => {}
        Some((position, combiner)) => Shared { group, position, combiner, sizes: &sizes, reduced: &reduced }.launch(b),
        None => by_invocation(group, [&sizes, &reduced], b),
    }
    group.iter().for_each(|member| body.erase(member.nest.op));
}
