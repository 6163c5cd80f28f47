//! Makes one kernel of ops of `linalg` that work along the same long rows, as those of a softmax or a layer norm do.
//!
//! A workgroup takes a row. Each invocation takes the same columns in every op, so it reads only what it has written
//! itself, and each keeps in a register what belongs to the whole row. Loops and dimensions of size 1 do not count.

use super::alias::Aliasing;
use super::fuse::{self, MOST_MEMBERS, MOST_MEMREFS};
use super::schedule::{Combiner, SHORTEST_PART, SHORTEST_SHARED, WIDTH, when_first};
use super::{distribute, index, linalg, loops};
use crate::dialect::gpu;
use crate::dialect::linalg::Structured;
use crate::dialect::memref::{self, shape_of};
use crate::ir::{Body, Builder, Op, Traits, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// With fewer rows than this, it is better to split one that is very long.
const FEW_ROWS: i64 = 16;

/// Which element of an operand a trip takes.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// The one of the whole row.
    Row,
    /// The one at the row and the column.
    Column,
    Other,
}

struct Step {
    nest: Structured,
    /// The loops that number the rows, and then perhaps that of the columns, with the sizes that are known.
    loops: Vec<(usize, Option<i64>)>,
    combiner: Option<Combiner>,
    /// For each operand: what it is a view of, and its place.
    operands: Vec<(Value, Place)>,
}

/// `view`, before dimensions of size 1 were added or dropped.
fn root(view: Value, body: &Body) -> Value {
    let is_reshape = |op: &Op| op.is::<memref::ExpandShapeOp>(body) || op.is::<memref::CollapseShapeOp>(body);
    let rank = |view| shape_of(view, body).iter().filter(|&&size| size != 1).count();
    let source = |&view: &Value| {
        Some(view.defining_op(body).filter(is_reshape)?.operand(0, body)).filter(|&source| rank(source) == rank(view))
    };
    std::iter::successors(Some(view), source).last().expect("there is a first")
}

impl Step {
    fn of(op: Op, body: &Body) -> Option<Step> {
        let nest = linalg::on_memrefs(op, body)?;
        let sizes = (0..nest.is_reduced.len()).map(|dim| (dim, nest.known_size(dim, body)));
        let loops: Vec<_> = sizes.filter(|each| each.1 != Some(1)).collect();
        let combiner = match loops.iter().position(|each| nest.is_reduced[each.0]) {
            Some(at) => Some(Combiner::of(&nest, body).filter(|_| at + 1 == loops.len())?),
            None => None,
        };
        let is_pure = nest.region.ops(body).all(|op| op.has_only(Traits::PURE, body));
        (is_pure && distribute::can_launch(op, body)).then_some(Step { nest, loops, combiner, operands: Vec::new() })
    }

    /// Finds the places of the operands where `rank` loops number the rows, and says whether the op fits that.
    fn fit(&mut self, rank: usize, body: &Body) -> bool {
        let operand = |(&operand, map): (&Value, &crate::ir::AffineMap)| {
            let dims = map.results.iter().zip(shape_of(operand, body)).filter(|each| *each.1 != 1);
            let are_first = |count| {
                dims.clone().map(|each| each.0.dim()).eq(self.loops.iter().take(count).map(|each| Some(each.0)))
            };
            let place = match () {
                () if !operand.ty(body).is_memref() => Place::Other,
                () if are_first(rank) => Place::Row,
                () if are_first(rank + 1) => Place::Column,
                () => Place::Other,
            };
            (root(operand, body), place)
        };
        self.operands = self.nest.operands.iter().zip(&self.nest.maps).map(operand).collect();
        let (inputs, outputs) = self.operands.split_at(self.nest.inputs);
        let written = match (self.loops.len().checked_sub(rank), self.combiner) {
            (Some(0), None) => Place::Row,
            (Some(1), None) => Place::Column,
            (Some(1), Some(_)) if inputs.iter().any(|input| input.1 == Place::Column) => Place::Row,
            _ => return false,
        };
        outputs.iter().all(|output| output.1 == written)
    }

    fn written(&self) -> &[(Value, Place)] {
        &self.operands[self.nest.inputs..]
    }

    /// Whether all that it writes is reached by `other` at the same place, or not at all.
    fn suits(&self, other: &Step, aliasing: Aliasing, body: &Body) -> bool {
        let mut memrefs = other.operands.iter().filter(|operand| operand.0.ty(body).is_memref());
        memrefs.all(|operand| {
            self.written().iter().all(|own| own == operand || !aliasing.may_overlap(own.0, operand.0, body))
        })
    }

    /// Whether its loops are known to have the sizes of those of `other`.
    fn has_sizes_of(&self, other: &Step, rank: usize) -> bool {
        let shares = |place| self.operands.iter().any(|own| own.1 == place && other.operands.contains(own));
        let is_same = |at: usize| {
            self.loops[at].1.is_some_and(|size| other.loops.get(at).is_some_and(|each| each.1 == Some(size)))
        };
        shares(Place::Column) || (if shares(Place::Row) { rank } else { 0 }..self.loops.len()).all(is_same)
    }

    /// `numbers` are those of [`Step::loops`].
    fn counters(&self, numbers: &[Value], b: &mut Builder<'_>) -> Vec<Value> {
        let mut counters = vec![index::int(0, b); self.nest.is_reduced.len()];
        self.loops.iter().zip(numbers).for_each(|(each, &number)| counters[each.0] = number);
        counters
    }

    /// One trip. `values` has the elements at its places that are in registers, and `loaded` gets those that were not.
    fn run(
        &self,
        numbers: &[Value],
        values: &mut FxHashMap<Value, Value>,
        loaded: &mut FxHashSet<Value>,
        b: &mut Builder<'_>,
    ) {
        let counters = self.counters(numbers, b);
        let results = linalg::evaluate(&self.nest, &counters, b, &mut |operand, b| match self.operands[operand] {
            (_, Place::Other) => linalg::load(&self.nest, operand, &counters, b),
            (root, _) => *values.entry(root).or_insert_with(|| {
                loaded.insert(root);
                linalg::load(&self.nest, operand, &counters, b)
            }),
        });
        values.extend(self.written().iter().map(|output| output.0).zip(results));
    }
}

/// Stores once each output of `steps` at `place` for which `value` gives something.
fn store(
    steps: &[Step],
    place: Place,
    numbers: &[Value],
    b: &mut Builder<'_>,
    value: &dyn Fn(Value, &Body) -> Option<Value>,
) {
    let mut seen = FxHashSet::default();
    for step in steps {
        for (operand, &(root, _)) in (step.nest.inputs..).zip(step.written()).filter(|each| each.1.1 == place) {
            let Some(value) = value(root, b).filter(|_| seen.insert(root)) else { continue };
            let indices = index::results(&step.nest.maps[operand], &step.counters(numbers, b), b);
            memref::StoreOp::build(value, step.nest.operands[operand], &indices, b);
        }
    }
}

/// The ops of one kernel.
pub(super) struct Rows {
    steps: Vec<Step>,
    /// The position of the first that reduces.
    leader: usize,
}

impl Rows {
    /// The most that start with `first`, if they are better off together.
    pub(super) fn starting_at(first: Op, aliasing: Aliasing, body: &Body) -> Option<Rows> {
        let ops = std::iter::successors(Some(first), |op| op.next(body)).take(8 * MOST_MEMBERS);
        let ops = ops.filter(|&op| !fuse::is_inert(op, body)).take(MOST_MEMBERS);
        let mut steps: Vec<_> = ops.map_while(|op| Step::of(op, body)).collect();
        let leader = steps.iter().position(|step| step.combiner.is_some())?;
        let (&(_, length), rows) = steps[leader].loops.split_last()?;
        let (rank, count) = (rows.len(), rows.iter().try_fold(1i64, |count, each| count.checked_mul(each.1?)));
        let is_long = length.is_none_or(|length| length >= 2 * SHORTEST_PART);
        if length.is_some_and(|length| length < SHORTEST_SHARED)
            || count.is_some_and(|count| count == 0 || count < FEW_ROWS && is_long)
        {
            return None;
        }
        let (mut fitting, mut memrefs) = (0, FxHashSet::default());
        while fitting < steps.len() && steps[fitting].fit(rank, body) {
            let step = &steps[fitting];
            memrefs.extend(step.nest.operands.iter().filter(|operand| operand.ty(body).is_memref()).copied());
            let suits = |other: &Step| step.suits(other, aliasing, body) && other.suits(step, aliasing, body);
            if memrefs.len() > MOST_MEMREFS || !steps[..=fitting].iter().all(suits) {
                break;
            }
            fitting += 1;
        }
        let is_whole = |steps: &[Step]| {
            let (last, earlier) = steps.split_last().expect("the leader is among them");
            let mut inputs =
                last.operands.iter().zip(last.nest.region.arguments(body)).filter(|each| each.1.is_used(body));
            let mut sized = vec![leader];
            while let Some(next) = (0..steps.len()).find(|at| {
                !sized.contains(at) && sized.iter().any(|&other| steps[*at].has_sizes_of(&steps[other], rank))
            }) {
                sized.push(next);
            }
            // An op that needs nothing of the others may suit the next kernel better.
            sized.len() == steps.len()
                && inputs.any(|input| earlier.iter().any(|step| step.written().contains(input.0)))
        };
        steps.truncate((leader + 1..=fitting).rfind(|&count| is_whole(&steps[..count]))?);
        (steps.iter().filter(|step| step.loops.len() > rank).count() > 1).then_some(Rows { steps, leader })
    }

    /// Builds one loop over the columns for `steps`, of which only the last may reduce.
    fn pass(
        steps: &[Step],
        row: &[Value],
        columns: loops::Range,
        held: &mut FxHashMap<Value, Value>,
        b: &mut Builder<'_>,
    ) {
        for step in steps {
            let counters = step.counters(row, b);
            for (operand, &(root, _)) in step.operands.iter().enumerate().filter(|each| each.1.1 == Place::Row) {
                held.entry(root).or_insert_with(|| linalg::load(&step.nest, operand, &counters, b));
            }
        }
        let (last, earlier) = steps.split_last().expect("a pass has a step");
        let (output, ops) = (last.written()[0].0, steps.iter().map(|step| step.nest.op).collect::<Vec<_>>());
        let start = last.combiner.map(|combiner| combiner.start(held[&output], b));
        let own = loops::nest(&[columns], start.as_slice(), b, &mut |b, column, carried| {
            let (numbers, mut values, mut loaded) = ([row, column].concat(), held.clone(), FxHashSet::default());
            earlier.iter().for_each(|step| step.run(&numbers, &mut values, &mut loaded, b));
            values.extend(carried.iter().map(|&so_far| (output, so_far)));
            last.run(&numbers, &mut values, &mut loaded, b);
            store(steps, Place::Column, &numbers, b, &|root, body| {
                (loaded.contains(&root) || !fuse::is_local(root, &ops, body)).then(|| values[&root])
            });
            carried.iter().map(|_| values[&output]).collect()
        });
        if let Some(combiner) = last.combiner {
            let total = combiner.total(own[0], b);
            held.insert(output, combiner.end(held[&output], total, b));
        }
    }

    /// Replaces the ops by one launch, where the last of them stands, and gives that.
    pub(super) fn launch(&self, body: &mut Body) -> Op {
        let (leader, last) = (&self.steps[self.leader], self.steps[self.steps.len() - 1].nest.op);
        let b = &mut Builder::before(last, body);
        b.location = leader.nest.op.location(b);
        let all = linalg::sizes(&leader.nest, b);
        let mut sizes: Vec<_> = leader.loops.iter().map(|each| all[each.0]).collect();
        let length = sizes.pop().expect("it reduces");
        distribute::launch(index::product(&sizes, b), WIDTH, b, |b, number, lane| {
            let (row, columns) = (index::digits(number, &sizes, b), [lane, length, index::int(WIDTH, b)]);
            let (mut held, is_wide) = (FxHashMap::default(), |step: &Step| step.loops.len() > row.len());
            for steps in self.steps.chunk_by(|one, next| is_wide(one) && is_wide(next) && one.combiner.is_none()) {
                match is_wide(&steps[0]) {
                    true => Rows::pass(steps, &row, columns, &mut held, b),
                    false => steps[0].run(&row, &mut held, &mut FxHashSet::default(), b),
                }
            }
            // The others may not have read yet what the first is to overwrite.
            gpu::BarrierOp::build(b);
            when_first(lane, b, |b| store(&self.steps, Place::Row, &row, b, &|root, _| Some(held[&root])));
        });
        let launch = last.prev(body).expect("it has been built");
        self.steps.iter().for_each(|step| body.erase(step.nest.op));
        launch
    }
}
