//! Turns `grid.get` and `grid.set` into SSA values, in one pass over the blocks in their structured order.
//!
//! Afterwards a value leaves its loop only as a block argument, because lanes leave a loop at different times.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::ops::{AccessOp, Action, GetOp, SetOp};
use crate::dialect::llvm::Emit;
use crate::ir::{Body, Builder, Location, OpClass, Point, Type, Value};

/// `variables` is more than the number of any variable.
pub(super) fn promote(body: &mut Body, flow: &Flow, variables: u32) {
    remove_dead_ops(body);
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
                None => Builder::new(body, Point::start(block, body), Location::UNKNOWN).null(ty),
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
            let passed: Vec<_> = phis[target].iter().map(|variable| exits[at][variable]).collect();
            body.set_successor_operands(branch, edge, &passed);
        }
    }
    remove_dead_ops(body);
}

fn remove_dead_ops(body: &mut Body) {
    for op in body.walk().into_iter().rev() {
        let is_load = AccessOp::cast(op, body).is_some_and(|access| access.action(body) == Action::Load);
        if op.is_dead(body) || is_load && op.results(body).all(|result| !result.is_used(body)) {
            body.erase(op);
        }
    }
}

/// Returns the new number of variables.
fn route_escapes_through_variables(body: &mut Body, flow: &Flow, mut variables: u32) -> u32 {
    for op in body.walk() {
        for value in op.results(body) {
            let reach = flow.reach(value, body);
            let is_outside =
                |user: crate::ir::Op| user.block(body).is_some_and(|block| !reach.contains(&flow.position(block)));
            let escapes: Vec<_> = value.uses(body).filter(|each| is_outside(each.op)).collect();
            if escapes.is_empty() {
                continue;
            }
            let (ty, point) = (value.ty(body), Point::after(op, body));
            SetOp::build(variables, value, &mut Builder::new(body, point, Location::UNKNOWN));
            for escape in escapes {
                let get = GetOp::build(ty, variables, &mut Builder::before(escape.op, body));
                body.set_operand(escape.op, escape.index, get.res(body));
            }
            variables += 1;
        }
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
