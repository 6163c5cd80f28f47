//! The passes of `defs/spirv/passes.td`. The short ones are here.

pub(super) mod abi;
pub(super) mod cooperative;
mod interface;
pub(super) mod layout;
pub(super) mod specialize;
pub(super) mod vce;

use super::*;
use crate::ir::{Body, Builder, OpClass, Value, Verdict};
use crate::rewrite::{Anchor, GreedyOptions, Patterns, apply_greedily};

/// The target of the module that `anchor` is.
fn stated_target(anchor: &Anchor<'_>) -> Result<TargetEnv, &'static str> {
    let stated = anchor.outer.inherited_attr(anchor.op, TARGET_ENV).and_then(TargetEnv::from_attr);
    stated.ok_or("needs a 'spirv.target_env' attribute, on itself or on a module around it")
}

pub(super) fn canonicalize_gl(anchor: &mut Anchor<'_>) -> Verdict {
    apply_greedily(anchor, &Patterns::new(anchor.context(), &[&SPIRV_TO_GL]), GreedyOptions::default())
}

pub(super) fn rewrite_inserts(anchor: &mut Anchor<'_>) -> Verdict {
    let body = &mut *anchor.body;
    for op in body.walk() {
        let Some(chain) = CompositeInsertOp::cast(op, body).and_then(|last| complete_chain(last, body)) else {
            continue;
        };
        let (parts, old): (Vec<Value>, _) =
            (chain.iter().rev().map(|insert| insert.object(body)).collect(), op.result(0, body));
        let whole = CompositeConstructOp::build(old.ty(body), &parts, &mut Builder::before(op, body)).result(body);
        body.replace_uses(old, whole);
        for insert in chain {
            if insert.op().is_dead(body) {
                body.erase(insert.op());
            }
        }
    }
    anchor.for_each_nested(rewrite_inserts)
}

/// The inserts that set each part in turn and end in `last`, the last one first.
fn complete_chain(last: CompositeInsertOp, body: &Body) -> Option<Vec<CompositeInsertOp>> {
    let mut earlier =
        std::iter::successors(Some(last), |insert| CompositeInsertOp::defining(insert.composite(body), body));
    let count = part_count(last.result(body).ty(body))? as i64;
    (0..count).rev().map(|index| earlier.next().filter(|insert| insert.indices(body) == [index])).collect()
}
