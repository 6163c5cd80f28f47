//! The hooks of the loops whose trips are independent.

use super::syntax::{parse_arrow, parse_counters, print_arrow, print_counters};
use super::{ForallOp, InParallelOp, ParallelOp, ReduceOp, ReduceReturnOp};
use crate::dialect::memref::mixed::{self, Mixed};
use crate::ensure;
use crate::ir::check::types_match;
use crate::ir::{Body, OpClass, Region, Scope, Type, Types, Value, Values, Verdict};
use crate::text::{Parsed, Parser, Printer};

impl ForallOp {
    /// The lower bounds, the upper bounds and the steps.
    pub(crate) fn bounds(self, body: &Body) -> [Vec<Mixed>; 3] {
        self.lists(body).map(|(values, numbers)| mixed::entries(values, numbers))
    }

    fn lists(self, body: &Body) -> [(&[Value], &[i64]); 3] {
        [
            (self.dynamic_lower_bound(body), self.static_lower_bound(body)),
            (self.dynamic_upper_bound(body), self.static_upper_bound(body)),
            (self.dynamic_step(body), self.static_step(body)),
        ]
    }
}

type Nest = (Vec<Value>, Vec<Value>, Vec<Value>, Vec<Value>, Types, Region);

pub(super) fn parse_nest(p: &mut Parser<'_>) -> Parsed<Nest> {
    parse_counters(p)?;
    let mut after = |token| p.expect(token).and_then(|()| p.list("(", ")", Parser::operand));
    let (lower, upper, steps) = (after("=")?, after("to")?, after("step")?);
    let inits = if p.eat("init") { p.list("(", ")", Parser::operand)? } else { Vec::new() };
    Ok((lower, upper, steps, inits, parse_arrow(p)?, p.region()?))
}

pub(super) fn print_nest(
    lower: &[Value],
    upper: &[Value],
    steps: &[Value],
    inits: &[Value],
    results: &[Type],
    region: Region,
    p: &mut Printer<'_>,
) {
    print_counters(region, steps.len(), p);
    p.text(" = (").values(lower).text(") to (").values(upper).text(") step (").values(steps).text(")");
    if !inits.is_empty() {
        print_arrow(results, p.text(" init (").values(inits).text(") "));
    }
    p.text(" ").region(region);
}

type Space = (Values, Vec<i64>, Values, Vec<i64>, Values, Vec<i64>, Values, Types, Region);

pub(super) fn parse_space(p: &mut Parser<'_>) -> Parsed<Space> {
    let count = parse_counters(p)?;
    let is_plain = p.at("in");
    let mut after = |token| p.expect(token).and_then(|()| mixed::parse_between("(", ")", p));
    let (lower, upper, steps) = match is_plain {
        true => ((Values::new(), vec![0; count]), after("in")?, (Values::new(), vec![1; count])),
        false => (after("=")?, after("to")?, after("step")?),
    };
    if p.at("shared_outs") {
        return Err(p.error(format!("this loop is on tensors; {}", crate::text::BUFFERIZE)));
    }
    let (region, body) = (p.region()?, p.body());
    let end = region.terminator(body).and_then(|end| InParallelOp::cast(end, body)).map(|end| end.region(body));
    if let Some(empty) = end.filter(|end| end.entry(body).is_none()) {
        body.append_block(empty, &[]);
    }
    Ok((lower.0, lower.1, upper.0, upper.1, steps.0, steps.1, Values::new(), Types::new(), region))
}

#[allow(clippy::too_many_arguments, reason = "a directive gets each field that it spells")]
pub(super) fn print_space(
    lower: &[Value],
    known_lower: &[i64],
    upper: &[Value],
    known_upper: &[i64],
    steps: &[Value],
    known_steps: &[i64],
    _: &[Value],
    _: &[Type],
    region: Region,
    p: &mut Printer<'_>,
) {
    print_counters(region, known_upper.len(), p);
    if known_lower.iter().all(|&bound| bound == 0) && known_steps.iter().all(|&step| step == 1) {
        mixed::print_between(" in (", ")", upper, known_upper, p);
    } else {
        mixed::print_between(" = (", ")", lower, known_lower, p);
        mixed::print_between(" to (", ")", upper, known_upper, p);
        mixed::print_between(" step (", ")", steps, known_steps, p);
    }
    p.text(" ").region(region);
}

fn verify_counters(region: Region, counts: [usize; 3], scope: &Scope<'_>) -> Verdict {
    ensure!(counts == [counts[0]; 3], "needs as many lower bounds as upper bounds and steps");
    types_match(region.arguments(scope), vec![Type::INDEX; counts[0]], "counter", "the nest", scope)
}

pub(super) fn verify_parallel(op: ParallelOp, scope: &Scope<'_>) -> Verdict {
    let (steps, types) = (op.step(scope), op.op().result_types(scope));
    ensure!(!steps.is_empty(), "needs at least one loop");
    verify_counters(op.region(scope), [op.lower_bound(scope), op.upper_bound(scope), steps].map(<[_]>::len), scope)?;
    let mut known = steps.iter().filter_map(|step| step.constant(scope)?.as_int());
    ensure!(known.all(|step| step > 0), "must have positive steps");
    let end = op.region(scope).terminator(scope).and_then(|end| ReduceOp::cast(end, scope));
    let count = end.ok_or("must end its region with 'scf.reduce'")?.operands(scope).len();
    ensure!(count == types.len(), "has {} result(s), but {count} reduction(s)", types.len());
    types_match(op.init_vals(scope), types, "initial value", "its list of results", scope)
}

pub(super) fn verify_reduce(op: ReduceOp, scope: &Scope<'_>) -> Verdict {
    let (operands, parent) = (op.operands(scope), op.op().parent(scope).expect("its parent has been checked"));
    types_match(operands, parent.result_types(scope), "operand", "scf.parallel", scope)?;
    ensure!(operands.len() == op.reductions(scope).len(), "needs a region for each operand");
    operands.iter().zip(op.reductions(scope)).try_for_each(|(operand, region)| {
        let is_ended = region.terminator(scope).is_some_and(|end| end.is::<ReduceReturnOp>(scope));
        ensure!(is_ended, "must end each region with 'scf.reduce.return'");
        types_match(region.arguments(scope), [operand.ty(scope); 2], "region argument", "the reduction", scope)
    })
}

pub(super) fn verify_reduce_return(op: ReduceReturnOp, scope: &Scope<'_>) -> Verdict {
    let inputs = op.op().block(scope).map_or(&[][..], |block| block.arguments(scope));
    types_match(&[op.result(scope)], inputs.first().map(|input| input.ty(scope)), "operand", "the reduction", scope)
}

pub(super) fn verify_forall(op: ForallOp, scope: &Scope<'_>) -> Verdict {
    ensure!(op.outputs(scope).is_empty() && op.results(scope).is_empty(), "is on tensors; {}", crate::text::BUFFERIZE);
    op.lists(scope).into_iter().try_for_each(|(values, numbers)| mixed::verify(values, numbers, scope))?;
    let counts = op.lists(scope).map(|list| list.1.len());
    verify_counters(op.region(scope), counts, scope)?;
    let mapping = op.mapping(scope).unwrap_or(&[]);
    ensure!(mapping.is_empty() || mapping.len() == counts[0], "needs a mapping for each of its {} loop(s)", counts[0]);
    let end = op.region(scope).terminator(scope).and_then(|end| InParallelOp::cast(end, scope));
    let is_empty = end.is_some_and(|end| end.region(scope).ops(scope).next().is_none());
    ensure!(is_empty, "must end its region with an empty 'scf.forall.in_parallel'");
    Ok(())
}
