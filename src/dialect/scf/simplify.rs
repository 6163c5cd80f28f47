//! The canonicalizations of `scf`. They move regions, which records cannot.

use super::*;
use crate::dialect::arith;
use crate::ir::{Attr, OpState, Point, Traits, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// Replaces `op` with the ops of `region`, whose one block gets `arguments`.
fn inline(op: Op, region: Region, arguments: &[Value], rw: &mut Rewriter<'_>) -> Outcome {
    let Some(block) = region.entry(rw) else { return rw.replace(op, &[]) };
    for (index, &argument) in arguments.iter().enumerate() {
        rw.replace_value(block.arguments(rw)[index], argument);
    }
    let values = Values::from_slice(yielded(region, rw));
    block.last_op(rw).into_iter().for_each(|terminator| rw.erase(terminator));
    rw.move_ops(block, Point::Before(op));
    rw.replace(op, &values)
}

fn known(value: Value, body: &Body) -> Outcome<Attr> {
    value.constant(body).ok_or(NoMatch::SILENT)
}

pub(super) fn take_known_branch(op: IfOp, rw: &mut Rewriter<'_>) -> Outcome {
    let is_true = known(op.condition(rw), rw)?.as_bool() == Some(true);
    inline(op.op(), if is_true { op.then_region(rw) } else { op.else_region(rw) }, &[], rw)
}

pub(super) fn take_known_case(op: IndexSwitchOp, rw: &mut Rewriter<'_>) -> Outcome {
    let value = known(op.arg(rw), rw)?.as_int();
    let case = op.cases(rw).iter().position(|&case| Some(case.into()) == value);
    inline(op.op(), case.map_or(op.default_region(rw), |case| op.case_regions(rw)[case]), &[], rw)
}

pub(super) fn inline_single_block(op: ExecuteRegionOp, rw: &mut Rewriter<'_>) -> Outcome {
    let region = op.region(rw);
    let is_plain =
        region.entry(rw) == region.last_block(rw) && region.terminator(rw).is_some_and(|last| last.is::<YieldOp>(rw));
    if is_plain && !op.no_inline(rw) { inline(op.op(), region, &[], rw) } else { Err(NoMatch::SILENT) }
}

pub(super) fn unroll_short_loop(op: ForOp, rw: &mut Rewriter<'_>) -> Outcome {
    let read = |value: Value| {
        let value = known(value, rw)?;
        if op.unsigned_cmp(rw) { value.as_uint().map(i128::from) } else { value.as_int() }.ok_or(NoMatch::SILENT)
    };
    let (lower, inits) = (op.lower_bound(rw), Values::from_slice(op.init_args(rw)));
    let distance = if lower == op.upper_bound(rw) { 0 } else { read(op.upper_bound(rw))?.saturating_sub(read(lower)?) };
    if distance <= 0 {
        rw.replace(op, &inits)
    } else if distance <= read(op.step(rw))? {
        inline(op.op(), op.region(rw), &[&[lower], &inits[..]].concat(), rw)
    } else {
        Err(NoMatch::SILENT)
    }
}

fn is_outside(value: Value, region: Region, body: &Body) -> bool {
    value.block(body) != region.entry(body)
}

/// Rebuilds `op` with only the results that have no replacement. `operands` are those of the new op.
fn keep_results(op: Op, operands: &[Value], replacements: Vec<Option<Value>>, rw: &mut Rewriter<'_>) -> Outcome {
    let kept = |values: &[Value]| -> Values {
        values.iter().zip(&replacements).filter(|each| each.1.is_none()).map(|each| *each.0).collect()
    };
    let mut state = OpState::new(op.def(rw));
    op.attrs(rw).fold(&mut state, |state, (name, attr)| state.attr(name, attr));
    state.operands(operands).results(&rw.types_of(&kept(&op.results(rw).collect::<Values>())));
    let new = rw.insert(&mut state);
    for index in 0..op.regions(rw).len() {
        let (from, to) = (op.regions(rw)[index], new.regions(rw)[index]);
        let values = kept(yielded(from, rw));
        from.terminator(rw).into_iter().for_each(|terminator| rw.set_operand_group(terminator, 0, &values));
        rw.move_blocks(from, to, None);
    }
    let mut results = new.results(rw);
    let values: Values = replacements.iter().filter_map(|replacement| replacement.or_else(|| results.next())).collect();
    rw.replace(op, &values)
}

/// Drops the results that nothing uses, and turns those that both regions take from outside into selects.
pub(super) fn drop_results(op: IfOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (condition, then, otherwise) = (op.condition(rw), op.then_region(rw), op.else_region(rw));
    if op.results(rw).is_empty() {
        let is_empty =
            |block: &crate::ir::Block| block.first_op(rw).is_some_and(|first| first.has(Traits::TERMINATOR, rw));
        let block = otherwise.entry(rw).filter(is_empty).ok_or(NoMatch::SILENT)?;
        rw.erase_block(block);
        return Ok(());
    }
    let results = op.op().results(rw);
    let replacement = |(index, result): (usize, Value)| {
        let (a, b) = (yielded(then, rw)[index], yielded(otherwise, rw)[index]);
        if !result.is_used(rw) {
            return Some(condition);
        }
        (is_outside(a, then, rw) && is_outside(b, otherwise, rw))
            .then(|| arith::SelectOp::build(condition, a, b, rw).result(rw))
    };
    let replacements: Vec<_> = results.enumerate().map(replacement).collect();
    if replacements.iter().all(Option::is_none) {
        Err(NoMatch::SILENT)
    } else {
        keep_results(op.op(), &[condition], replacements, rw)
    }
}

/// Drops the carried values that never change, or that nothing uses.
pub(super) fn drop_carried_values(op: ForOp, rw: &mut Rewriter<'_>) -> Outcome {
    let region = op.region(rw);
    let (block, inits) = (region.entry(rw).ok_or(NoMatch::SILENT)?, Values::from_slice(op.init_args(rw)));
    let replacement = |(index, &init): (usize, &Value)| {
        let (argument, next) = (block.arguments(rw)[index + 1], yielded(region, rw)[index]);
        (next == argument || next == init || !argument.is_used(rw) && !op.op().result(index, rw).is_used(rw))
            .then_some(init)
    };
    let replacements: Vec<_> = inits.iter().enumerate().map(replacement).collect();
    if replacements.iter().all(Option::is_none) {
        return Err(NoMatch::SILENT);
    }
    let mut operands = vec![op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
    operands.extend(inits.iter().zip(&replacements).filter(|each| each.1.is_none()).map(|each| *each.0));
    for index in (0..inits.len()).rev().filter(|&index| replacements[index].is_some()) {
        let argument = rw.remove_argument(block, index + 1);
        rw.replace_value(argument, inits[index]);
    }
    keep_results(op.op(), &operands, replacements, rw)
}
