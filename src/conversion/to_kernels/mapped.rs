//! MLIR's own way from `scf.parallel` to `gpu.launch`: each loop is mapped to one axis of the blocks or the threads.

use super::bound::most;
use super::loops::{self, Parallel};
use super::{GpuMapParallelLoopsOptions, around, index, inside, is_within};
use crate::dialect::gpu::{self, LoopDimMapAttr, Processor};
use crate::dialect::memref::mixed::Mixed;
use crate::dialect::{affine, scf};
use crate::ensure;
use crate::ir::{AffineMap, AffineOp, Attr, Body, Builder, Enum, Op, OpClass, Traits, Value, Verdict};
use crate::rewrite::Anchor;

const MAPPING: &str = "mapping";

fn map_nest(op: scf::ParallelOp, level: usize, is_reversed: bool, body: &mut Body) {
    if op.op().attr(MAPPING, body).is_some() {
        return;
    }
    let (count, same) = (op.step(body).len(), AffineMap::picking(1, [0]).attr());
    let mapping = |dim: usize| {
        let axis = if is_reversed { count - 1 - dim } else { dim };
        let processor = if level < 2 && axis < 3 {
            Processor::from_value((3 * level + axis) as u32)
        } else {
            Processor::Sequential
        };
        LoopDimMapAttr::get(processor, same, same).attr()
    };
    body.set_attr(op.op(), MAPPING, Attr::array(&(0..count).map(mapping).collect::<Vec<_>>()));
    for inner in op.region(body).ops(body).filter_map(|op| scf::ParallelOp::cast(op, body)).collect::<Vec<_>>() {
        map_nest(inner, level + 1, is_reversed, body);
    }
}

fn outermost(body: &Body) -> Vec<scf::ParallelOp> {
    let all = body.walk().into_iter().filter_map(|op| scf::ParallelOp::cast(op, body));
    all.filter(|op| !around(op.op(), body).any(|outer| outer.is::<scf::ParallelOp>(body))).collect()
}

pub(super) fn map(options: &GpuMapParallelLoopsOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let is_reversed = options.mapping_policy == "innermost-first";
    ensure!(
        is_reversed || options.mapping_policy == "outermost-first",
        "'mapping-policy' must be outermost-first or innermost-first"
    );
    outermost(anchor.body).into_iter().for_each(|op| map_nest(op, 0, is_reversed, anchor.body));
    anchor.for_each_nested(|inner| map(options, inner))
}

/// A mapped loop.
struct Level {
    loops: Parallel,
    mapping: Vec<LoopDimMapAttr>,
    /// Bounds that hold for the whole launch.
    bounds: Vec<[Mixed; 3]>,
}

/// The nest that starts at `root`, if each axis has at most one loop, and only the innermost has side effects.
fn levels(root: Op, body: &Body) -> Option<Vec<Level>> {
    let (mut levels, mut next, mut used) = (Vec::new(), Some(root), Vec::new());
    while let Some(op) = next {
        let loops = Parallel::plain(op, body)?;
        let mapping: Vec<_> = op
            .attr(MAPPING, body)?
            .as_array()?
            .iter()
            .map(|&each| LoopDimMapAttr::cast(each))
            .collect::<Option<_>>()?;
        let is_plain =
            |map| AffineMap::of(map).is_some_and(|map| (map.dims, map.symbols, map.results.len()) == (1, 0, 1));
        (mapping.len() == loops.bounds.len()
            && mapping.iter().all(|each| is_plain(each.map()) && is_plain(each.bound())))
        .then_some(())?;
        let mut bounds = loops.bounds.clone();
        for (bounds, each) in bounds.iter_mut().zip(&mapping).filter(|each| each.1.processor() != Processor::Sequential)
        {
            (!used.contains(&each.processor())).then(|| used.push(each.processor()))?;
            for (part, entry) in bounds.iter_mut().enumerate() {
                if let Mixed::Value(value) = *entry
                    && is_within(value, root, body)
                {
                    *entry = Mixed::Known(most(value, body).filter(|_| part == 1)?);
                }
            }
        }
        next = loops.block.ops(body).find(|op| op.is::<scf::ParallelOp>(body));
        let is_quiet = |op: Op| Some(op) == next || op.has_only(Traits::PURE, body);
        (next.is_none() || loops.block.ops(body).all(is_quiet)).then_some(())?;
        levels.push(Level { loops, mapping, bounds });
    }
    Some(levels)
}

impl Level {
    fn place(&self, ids: &[Value], counters: &[Value], b: &mut Builder<'_>) {
        let dim = counters.len();
        let Some(each) = self.mapping.get(dim) else {
            let point = b.point;
            return drop(b.inline_block(self.loops.block, counters, point));
        };
        // The bounds are read again, since they may have been counters of the levels around.
        let op = scf::ParallelOp::wrap(self.loops.op);
        let range = [op.lower_bound(b)[dim], op.upper_bound(b)[dim], op.step(b)[dim]];
        if each.processor() == Processor::Sequential {
            return drop(loops::nest(&[range], &[], b, &mut |b, own, _| {
                self.place(ids, &[counters, own].concat(), b);
                Vec::new()
            }));
        }
        let number = index::results(affine::map_of(each.map()), &[ids[each.processor().value() as usize]], b)[0];
        let counter = index::add(index::mul(number, range[2], b), range[0], b);
        let is_within = (self.bounds[dim] != self.loops.bounds[dim]).then(|| index::is_below(counter, range[1], b));
        index::when(is_within, b, |b| self.place(ids, &[counters, &[counter]].concat(), b));
    }
}

pub(super) fn convert(body: &mut Body) {
    for root in outermost(body) {
        let is_launched = around(root.op(), body).chain(inside(root.op(), body)).any(|op| op.is::<gpu::LaunchOp>(body));
        let Some(levels) = levels(root.op(), body).filter(|_| !is_launched) else { continue };
        let b = &mut Builder::before(root.op(), body);
        let mut sizes = [index::int(1, b); 6];
        for (bounds, each) in levels.iter().flat_map(|level| level.bounds.iter().zip(&level.mapping)) {
            if let Some(size) = sizes.get_mut(each.processor().value() as usize) {
                let [lower, upper, step] = bounds.map(|entry| index::value(entry, b));
                let count = index::apply(AffineOp::CeilDiv, index::sub(upper, lower, b), step, b);
                *size = index::results(affine::map_of(each.bound()), &[count], b)[0];
            }
        }
        gpu::LaunchOp::build_with([sizes[0], sizes[1], sizes[2]], [sizes[3], sizes[4], sizes[5]], b, |b, ids| {
            levels[0].place(ids, &[], b);
            for level in &levels[1..] {
                level.place(ids, &[], &mut Builder::before(level.loops.op, b));
                b.erase(level.loops.op);
            }
        });
        body.erase(root.op());
    }
}
