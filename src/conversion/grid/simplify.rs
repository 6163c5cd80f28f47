//! `--grid-simplify`: unrolls short loops, from the inside outwards, and makes variables of the private arrays that
//! only constants then index. Everything that looks at addresses gains by that, so it cannot be left to LLVM.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::Counted;
use super::flow::Flow;
use super::invocation::{Input, Invocation, Memory};
use super::ops::{AccessOp, Action, BarrierOp, GetOp, KernelOp, SetOp, ShuffleOp, has_barrier};
use super::promote;
use super::rebuild::{Plan, rebuild};
use crate::dialect::llvm::{CondBrOp, FMAOp};
use crate::ir::{Attr, Block, Body, Builder, Op, OpClass, Traits, Type, Value, Verdict};
use crate::rewrite::Anchor;

/// The weight that unrolling may add to a loop, and to one that is outside a kernel's long loops. Clang's time grows
/// with it.
const MOST_GROWTH: usize = 400;
const MOST_COLD_GROWTH: usize = 60;
/// A trip of this weight hides the cost of its loop.
const HEAVY_TRIP: usize = 48;
/// A counted loop of more trips is long, like one that is not counted.
const FEW_TRIPS: usize = 16;
/// No loop is unrolled in a kernel of more ops.
const LARGEST_KERNEL: usize = 20_000;
const MOST_ROUNDS: usize = 10;
/// The most scalars of one array that become variables. Many more would only be spilled.
const MOST_VARIABLES: usize = 64;

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let mut invocation = Invocation::of(KernelOp::around(anchor), anchor.outer, anchor.body)?;
    let (mut flow, body) = (Flow::of(anchor.body)?, &mut *anchor.body);
    promote::check_done(body, &flow)?;
    for _ in 0..MOST_ROUNDS {
        let (plans, blocks) = (plans(body, &flow, &invocation), flow.blocks.len());
        *body = rebuild(body, &flow, &plans);
        let has_new_variables = make_variables(body, &mut invocation);
        flow = Flow::of(body)?;
        promote::promote(body, &flow);
        if plans.is_empty() && flow.blocks.len() == blocks && !has_new_variables {
            break;
        }
    }
    anchor.set_attr("memories", Attr::array(&invocation.memories.iter().map(Memory::attr).collect::<Vec<_>>()));
    Ok(())
}

fn plans(body: &Body, flow: &Flow, invocation: &Invocation) -> FxHashMap<usize, Plan> {
    // What would be a constant if every loop were unrolled, and what a private array needs to be indexed by one.
    let is_given = |input| matches!(input, Input::Lane) || invocation.is_private(input);
    let inputs = flow.blocks[0].arguments(body).iter().zip(&invocation.inputs);
    let given: FxHashSet<Value> = inputs.filter(|each| is_given(*each.1)).map(|each| *each.0).collect();
    let (mut counters, mut weights, mut trips) = (FxHashSet::default(), Vec::new(), Vec::new());
    let mut long = Vec::new();
    for (at, block) in flow.blocks.iter().enumerate() {
        let counted = Counted::of(at, flow, body);
        if counted.as_ref().is_none_or(|counted| counted.visits.len() > FEW_TRIPS + 1) {
            long.extend(flow.latches[at].map(|latch| at..=latch));
        }
        if let Some(counted) = counted {
            counters.extend(counted.visits.last().into_iter().flat_map(|known| known.keys().copied()));
            trips.push((at, counted.visits.len(), counted.visits.len() - usize::from(counted.tests_first)));
        }
        let weigh = |op: Op| {
            let is_known = |value: &Value| value.constant(body).is_some() || counters.contains(value);
            let operands = if op.is::<CondBrOp>(body) { &op.operands(body)[..1] } else { op.operands(body) };
            if (op.has(Traits::PURE, body) || op.is::<CondBrOp>(body)) && operands.iter().all(is_known) {
                counters.extend(op.results(body));
                return 0;
            }
            let Some(access) = AccessOp::cast(op, body) else { return weight(op, body) };
            let mut parts = access.indices(body).iter().copied().chain([access.base(body)]);
            if parts.all(|part| is_known(&part) || given.contains(&part)) { 0 } else { weight(op, body) }
        };
        weights.push(block.ops(body).map(weigh).sum::<usize>());
    }
    let mut room = LARGEST_KERNEL.saturating_sub(body.op_bound());
    let plan = |(header, visits, trips): (usize, usize, usize)| {
        let blocks = flow.innermost(header)?;
        // The trips of a loop with a barrier cost more than their ops, unless each knows which batches have work.
        let waits = flow.blocks[blocks.clone()].iter().any(|&block| has_barrier(block, body));
        let is_hot = long.is_empty() || long.iter().any(|blocks| blocks.contains(&header));
        let most = if is_hot {
            MOST_GROWTH
        } else if waits {
            MOST_GROWTH * 2 / 3
        } else {
            MOST_COLD_GROWTH
        };
        let weight = weights[blocks.clone()].iter().sum::<usize>();
        let is_idle =
            weight >= HEAVY_TRIP && trips > 1 && !waits && !may_gain(&flow.blocks[blocks.clone()], &given, body);
        (weight * trips.saturating_sub(1) <= most && !is_idle).then_some(())?;
        room = room.checked_sub(flow.blocks[blocks].iter().map(|block| block.ops(body).count() * trips).sum())?;
        Some((header, Plan::Unroll(visits as u32)))
    };
    trips.into_iter().filter_map(plan).collect()
}

/// Whether unrolling a loop may do more than spare its branch: give constants to a private array or a shuffle, or bring
/// narrow loads together for a bundle, which a store would part. `given` has the private memories.
fn may_gain(blocks: &[Block], given: &FxHashSet<Value>, body: &Body) -> bool {
    let (mut is_narrow, mut stores) = (false, false);
    for op in blocks.iter().flat_map(|block| block.ops(body)) {
        let is_fixed = |index: &Value| given.contains(index) || index.constant(body).is_some();
        match AccessOp::cast(op, body) {
            Some(access) if given.contains(&access.base(body)) && !access.indices(body).iter().all(is_fixed) => {
                return true;
            }
            Some(access) if given.contains(&access.base(body)) => {}
            Some(access) if access.action(body) != Action::Load => stores = true,
            Some(access) => is_narrow |= matches!(access.scalars(body), (ty, 1) if ty.width() < Some(32)),
            None if op.is::<ShuffleOp>(body) => return true,
            None => {}
        }
    }
    is_narrow && !stores
}

/// How much code an op becomes, where plain arithmetic is 1.
pub(super) fn weight(op: Op, body: &Body) -> usize {
    if op.is::<AccessOp>(body) || op.is::<CondBrOp>(body) {
        6
    } else if op.is::<BarrierOp>(body) || op.is::<FMAOp>(body) && op.result(0, body).ty(body) == Type::F16 {
        10
    } else {
        usize::from(!op.has(Traits::TERMINATOR, body))
    }
}

/// Returns whether there was such an array.
fn make_variables(body: &mut Body, invocation: &mut Invocation) -> bool {
    let inputs = crate::ir::Region::ROOT.arguments(body).iter().copied().zip(invocation.inputs.iter().copied());
    let (inputs, mut variables) = (inputs.collect::<Vec<_>>(), 0);
    let Some(&(lane, _)) = inputs.iter().find(|each| each.1 == Input::Lane) else { return false };
    for (base, input) in inputs {
        let Input::Memory(index) = input else { continue };
        let Memory::Private { bytes } = &mut invocation.memories[index] else { continue };
        let cell = |op: Op| {
            let access = AccessOp::cast(op, body).filter(|access| access.indices(body) == [lane])?;
            let (offset, values, loaded) = (access.offset(body), access.values(body), access.loaded(body));
            match (access.action(body), values, &loaded[..]) {
                (Action::Load, _, &[value]) | (Action::Store, &[value], _) if (0..*bytes).contains(&offset) => {
                    Some((access, value, (offset, value.ty(body))))
                }
                _ => None,
            }
        };
        let Some(accesses) = base.uses(body).map(|each| cell(each.op)).collect::<Option<Vec<_>>>() else { continue };
        let mut cells = FxHashMap::default();
        for &(_, _, cell) in &accesses {
            let next = variables + cells.len() as u32;
            cells.entry(cell).or_insert(next);
        }
        if cells.len() > MOST_VARIABLES {
            continue;
        }
        for (access, value, cell) in accesses {
            let out = &mut Builder::before(access.op(), body);
            if let Some(&stored) = access.values(out).first() {
                SetOp::build(cells[&cell], stored, out);
            } else {
                let held = GetOp::build(cell.1, cells[&cell], out).res(out);
                out.replace_uses(value, held);
            }
            body.erase(access.op());
        }
        (*bytes, variables) = (0, variables + cells.len() as u32);
    }
    variables > 0
}
