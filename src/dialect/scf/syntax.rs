//! The custom directives of `scf`.

use crate::ir::{Region, Type, Types, Value, Values};
use crate::text::{ArgumentName, Parsed, Parser, Printer};

pub(crate) fn parse_arrow(p: &mut Parser<'_>) -> Parsed<Types> {
    if p.eat("->") { p.result_types() } else { Ok(Types::new()) }
}

pub(crate) fn print_arrow(types: &[Type], p: &mut Printer<'_>) {
    if !types.is_empty() {
        p.text("-> (").types(types).text(")");
    }
}

pub(crate) fn parse_assignments(p: &mut Parser<'_>) -> Parsed<Vec<(ArgumentName, Value)>> {
    p.list("(", ")", |p| {
        let name = p.argument_name()?;
        p.expect("=")?;
        Ok((name, p.operand()?))
    })
}

pub(crate) fn print_assignments(region: Region, first: usize, values: &[Value], p: &mut Printer<'_>) {
    p.text("(")
        .list(values.iter().zip(first..), |(&value, index), p| p.argument(region, index).text(" = ").value(value))
        .text(")");
}

pub(crate) fn declare(assignments: Vec<(ArgumentName, Value)>, types: &[Type], p: &mut Parser<'_>) -> Parsed<Values> {
    if assignments.len() != types.len() {
        return Err(p.error(format!("there are {} carried value(s), but {} type(s)", assignments.len(), types.len())));
    }
    let each = assignments.into_iter().zip(types).map(|((name, value), &ty)| {
        p.declare_argument(name, ty);
        p.expect_type(value, ty).map(|()| value)
    });
    each.collect()
}

pub(super) fn parse_counted(p: &mut Parser<'_>) -> Parsed<(Value, Value, Value, Values, Types, Region)> {
    let counter = p.argument_name()?;
    let mut after = |token| p.expect(token).and_then(|()| p.operand());
    let (lower, upper, step) = (after("=")?, after("to")?, after("step")?);
    let (assignments, results) =
        if p.eat("iter_args") { (parse_assignments(p)?, parse_arrow(p)?) } else { Default::default() };
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    [lower, upper, step].into_iter().try_for_each(|bound| p.expect_type(bound, ty))?;
    p.declare_argument(counter, ty);
    Ok((lower, upper, step, declare(assignments, &results, p)?, results, p.region()?))
}

pub(super) fn print_counted(
    lower: Value,
    upper: Value,
    step: Value,
    inits: &[Value],
    results: &[Type],
    region: Region,
    p: &mut Printer<'_>,
) {
    p.argument(region, 0).text(" = ").value(lower).text(" to ").value(upper).text(" step ").value(step);
    if !inits.is_empty() {
        print_assignments(region, 1, inits, p.text(" iter_args"));
        print_arrow(results, p.text(" "));
    }
    let ty = step.ty(p.body());
    if ty != Type::INDEX {
        p.text(" : ").ty(ty);
    }
    p.text(" ").region(region);
}

pub(super) fn parse_carried(p: &mut Parser<'_>) -> Parsed<(Values, Types, Region)> {
    let assignments = if p.at("(") { parse_assignments(p)? } else { Vec::new() };
    p.expect(":")?;
    let (inputs, results) = p.functional_type()?;
    Ok((declare(assignments, &inputs, p)?, results, p.region()?))
}

pub(super) fn print_carried(inits: &[Value], results: &[Type], region: Region, p: &mut Printer<'_>) {
    if !inits.is_empty() {
        print_assignments(region, 0, inits, p);
    }
    let inputs = p.body().types_of(inits);
    p.text(" : ").functional_type(&inputs, results).text(" ").region(region);
}

pub(super) fn parse_cases(p: &mut Parser<'_>) -> Parsed<(Vec<i64>, Vec<Region>)> {
    let (mut cases, mut regions) = (Vec::new(), Vec::new());
    while p.eat("case") {
        cases.push(p.integer()?);
        regions.push(p.region()?);
    }
    Ok((cases, regions))
}

pub(super) fn print_cases(cases: &[i64], regions: &[Region], p: &mut Printer<'_>) {
    for (&case, &region) in cases.iter().zip(regions) {
        p.newline().text("case ").integer(case).text(" ").region(region);
    }
}

/// Reads `(%i, %j)`, and makes them the next region's arguments.
pub(crate) fn parse_counters(p: &mut Parser<'_>) -> Parsed<usize> {
    let names = p.list("(", ")", Parser::argument_name)?;
    Ok(names.into_iter().map(|name| p.declare_argument(name, Type::INDEX)).count())
}

pub(crate) fn print_counters(region: Region, count: usize, p: &mut Printer<'_>) {
    p.text("(").list(0..count, |index, p| p.argument(region, index)).text(")");
}

/// Reads `(%a: f32, %b: f32)`, makes them the next region's arguments, and counts them.
pub(crate) fn parse_typed_arguments(p: &mut Parser<'_>) -> Parsed<usize> {
    let argument = |p: &mut Parser<'_>| {
        let name = p.argument_name()?;
        p.expect(":").and_then(|()| p.ty()).map(|ty| p.declare_argument(name, ty))
    };
    Ok(p.list("(", ")", argument)?.len())
}

pub(crate) fn print_typed_arguments(region: Region, range: std::ops::Range<usize>, p: &mut Printer<'_>) {
    let body = p.body();
    p.text("(")
        .list(range, |at, p| p.argument(region, at).text(": ").ty(region.arguments(body)[at].ty(body)))
        .text(")");
}
