//! `--grid-promote`: turns `grid.get` and `grid.set` into SSA values, in one pass over the blocks in their structured order.
//!
//! Afterwards a value leaves its loop only as a block argument, because lanes leave a loop at different times.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::ops::{AccessOp, Action, GetOp, SetOp};
use crate::dialect::llvm::Emit;
use crate::ir::{Attr, Block, Body, Builder, Op, OpClass, Point, Type, Use, Value, Verdict};
use crate::rewrite::Anchor;

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let flow = Flow::of(anchor.body)?;
    promote(anchor.body, &flow);
    Ok(())
}

/// Fails unless `body` is as this pass leaves it.
pub(super) fn check_done(body: &Body, flow: &Flow) -> Verdict {
    let is_done = body.top_ops().all(|op| variable_of(op, body).is_none())
        && values(body, flow).into_iter().all(|value| escapes(value, flow, body).is_empty());
    crate::ensure!(is_done, "has variables, or values that leave their loops; run --grid-promote first");
    Ok(())
}

fn variable_of(op: Op, body: &Body) -> Option<u32> {
    GetOp::cast(op, body).map(|get| get.variable(body)).or(SetOp::cast(op, body).map(|set| set.variable(body)))
}

/// Numbers the variables from zero, in their order, and returns how many there are.
fn renumber(body: &mut Body) -> u32 {
    let uses: Vec<_> = body.top_ops().filter_map(|op| Some((op, variable_of(op, body)?))).collect();
    let mut numbers: Vec<_> = uses.iter().map(|each| each.1).collect();
    numbers.sort_unstable();
    numbers.dedup();
    for (op, old) in uses {
        let new = numbers.partition_point(|&number| number < old) as u32;
        body.set_attr(op, "variable", Attr::i32(new as i32));
    }
    numbers.len() as u32
}

fn values(body: &Body, flow: &Flow) -> Vec<Value> {
    let of =
        |block: &Block| block.arguments(body).iter().copied().chain(block.ops(body).flat_map(|op| op.results(body)));
    flow.blocks.iter().flat_map(of).collect()
}

/// The uses of `value` outside the loop that computes it.
fn escapes(value: Value, flow: &Flow, body: &Body) -> Vec<Use> {
    let reach = flow.reach(value, body);
    value
        .uses(body)
        .filter(|each| each.op.block(body).is_some_and(|block| !reach.contains(&flow.position(block))))
        .collect()
}

pub(super) fn promote(body: &mut Body, flow: &Flow) {
    remove_dead_ops(body);
    let variables = renumber(body);
    let variables = route_escapes_through_variables(body, flow, variables);
    let Liveness { live_in, assigned, types } = Liveness::of(body, flow, variables);
    let mut exits: Vec<FxHashMap<u32, Value>> = Vec::new();
    let mut phis = vec![Vec::new(); flow.blocks.len()];
    for (at, &block) in flow.blocks.iter().enumerate() {
        let mut current = FxHashMap::default();
        for &variable in &live_in[at] {
            let (ty, sets) = (types[variable as usize], &assigned[variable as usize]);
            let next_set = sets.get(sets.partition_point(|&set| set < at));
            let is_carried = flow.latches[at].zip(next_set).is_some_and(|(latch, &set)| set <= latch);
            let mut incoming =
                flow.predecessors[at].iter().filter(|&&from| from < at).map(|&from| exits[from][&variable]);
            let value = match incoming.next() {
                None => Builder::before(block.first_op(body).expect("a block has a terminator"), body).null(ty),
                Some(first)
                    if !is_carried && incoming.all(|other| other == first) && flow.reach(first, body).contains(&at) =>
                {
                    first
                }
                Some(_) => {
                    phis[at].push(variable);
                    body.add_argument(block, ty)
                }
            };
            current.insert(variable, value);
        }
        for op in block.ops(body).collect::<Vec<_>>() {
            if let Some(get) = GetOp::cast(op, body) {
                body.replace_uses(get.res(body), current[&get.variable(body)]);
                body.erase(op);
            } else if let Some(set) = SetOp::cast(op, body) {
                current.insert(set.variable(body), set.value(body));
                body.erase(op);
            }
        }
        exits.push(current);
    }
    for (at, block) in flow.blocks.iter().enumerate() {
        let Some(branch) = block.last_op(body) else { continue };
        for (edge, &target) in flow.successors[at].iter().enumerate() {
            let ranges = branch.successor_ranges(body).expect("a branch passes operands");
            let mut passed = branch.operands(body)[ranges[edge].clone()].to_vec();
            passed.extend(phis[target].iter().map(|variable| exits[at][variable]));
            body.set_successor_operands(branch, edge, &passed);
        }
    }
    remove_dead_ops(body);
}

pub(super) fn remove_dead_ops(body: &mut Body) {
    for op in body.walk().into_iter().rev() {
        let is_load = AccessOp::cast(op, body).is_some_and(|access| access.action(body) == Action::Load);
        if op.is_dead(body) || is_load && op.results(body).all(|result| !result.is_used(body)) {
            body.erase(op);
        }
    }
}

/// Returns the new number of variables.
fn route_escapes_through_variables(body: &mut Body, flow: &Flow, mut variables: u32) -> u32 {
    for value in values(body, flow) {
        let escapes = escapes(value, flow, body);
        let Some(point) = Point::after_value(value, body).filter(|_| !escapes.is_empty()) else { continue };
        let (ty, location) = (value.ty(body), escapes[0].op.location(body));
        SetOp::build(variables, value, &mut Builder::new(body, point, location));
        for escape in escapes {
            let get = GetOp::build(ty, variables, &mut Builder::before(escape.op, body));
            body.set_operand(escape.op, escape.index, get.res(body));
        }
        variables += 1;
    }
    variables
}

struct Liveness {
    /// By block, the variables whose value on entry may be read.
    live_in: Vec<Vec<u32>>,
    /// By variable, the blocks that set it, in order.
    assigned: Vec<Vec<usize>>,
    types: Vec<Type>,
}

impl Liveness {
    fn of(body: &Body, flow: &Flow, variables: u32) -> Liveness {
        let count = variables as usize;
        let (mut assigned, mut exposed, mut types) =
            (vec![Vec::new(); count], vec![Vec::new(); count], vec![Type::NONE; count]);
        for (at, block) in flow.blocks.iter().enumerate() {
            for op in block.ops(body) {
                if let Some(set) = SetOp::cast(op, body) {
                    assigned[set.variable(body) as usize].push(at);
                } else if let Some(get) = GetOp::cast(op, body) {
                    let variable = get.variable(body) as usize;
                    types[variable] = get.res(body).ty(body);
                    exposed[variable].extend((assigned[variable].last() != Some(&at)).then_some(at));
                }
            }
        }
        let mut live_in = vec![Vec::new(); flow.blocks.len()];
        for ((mut pending, sets), variable) in exposed.into_iter().zip(&assigned).zip(0..) {
            while let Some(at) = pending.pop() {
                if live_in[at].last() != Some(&variable) {
                    live_in[at].push(variable);
                    pending.extend(flow.predecessors[at].iter().filter(|from| sets.binary_search(from).is_err()));
                }
            }
        }
        Liveness { live_in, assigned, types }
    }
}
