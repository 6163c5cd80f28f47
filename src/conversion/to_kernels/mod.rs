//! From `linalg`, `affine`, parallel loops and `gpu.launch` to host code and `gpu.module`s.
//!
//! `program` is the whole way, which `compile` and `run` take. The passes that have MLIR's names are steps of MLIR's way.

mod affine;
mod alias;
mod bound;
mod describe;
mod distribute;
mod fuse;
mod index;
mod invariant;
mod linalg;
mod loops;
mod mapped;
mod memory;
mod outline;
mod produce;
mod program;
mod rows;
mod schedule;
mod vector;
mod views;

pub(crate) use describe::{Described, Field};
pub(crate) use program::{Caller, lower};

use crate::ir::{Body, Op, Value, Verdict};
use crate::rewrite::Anchor;

crate::generated!("conversion.to_kernels");

fn each_body(run: fn(&mut Body), anchor: &mut Anchor<'_>) -> Verdict {
    run(anchor.body);
    anchor.for_each_nested(|inner| each_body(run, inner))
}

fn replace(op: Op, values: &[Value], body: &mut Body) {
    op.results(body).zip(values).for_each(|(old, &new)| body.replace_uses(old, new));
    body.erase(op);
}

/// The ops in the regions of `op`, each before those in its own.
fn inside(op: Op, body: &Body) -> Vec<Op> {
    let mut ops = Vec::new();
    op.regions(body).iter().for_each(|region| region.walk_into(&mut ops, body));
    ops
}

/// The ops around `op`, from the inside out.
fn around(op: Op, body: &Body) -> impl Iterator<Item = Op> + '_ {
    std::iter::successors(op.parent(body), |op| op.parent(body))
}

/// Whether `value` is defined in a region of `op`.
fn is_within(value: Value, op: Op, body: &Body) -> bool {
    let owner = value.block(body).and_then(|block| block.parent(body));
    owner.is_some_and(|owner| owner == op || around(owner, body).any(|outer| outer == op))
}
