//! The custom directives of `affine`.

use super::{Bounds, ParallelOp, map_of, try_map};
use crate::dialect::arith::AtomicRMWKind;
use crate::dialect::memref::mixed;
use crate::dialect::scf::syntax::*;
use crate::ir::{AffineExpr, AffineMap, Attr, Enum, Name, OpClass, Region, Type, TypeKind, Types, Value, Values};
use crate::text::{AffineInputs, Parsed, Parser, Printer};

/// Reads `(%dims)[%symbols]`.
pub(super) fn parse_inputs(map: Attr, p: &mut Parser<'_>) -> Parsed<Vec<Value>> {
    let map = try_map(map).ok_or_else(|| p.error("expected an affine map or set before this"))?;
    let dims = p.list("(", ")", Parser::operand)?;
    if dims.len() != map.dims as usize {
        return Err(p.error(format!("there are {} operand(s) for {} dimension(s)", dims.len(), map.dims)));
    }
    Ok([dims, if p.at("[") { p.list("[", "]", Parser::operand)? } else { Vec::new() }].concat())
}

pub(super) fn print_inputs(map: Attr, operands: &[Value], p: &mut Printer<'_>) {
    let (dims, symbols) = operands.split_at(map_of(map).dims as usize);
    p.text("(").values(dims).text(")");
    if !symbols.is_empty() {
        p.text("[").values(symbols).text("]");
    }
}

pub(super) fn parse_subscripts(p: &mut Parser<'_>) -> Parsed<(Vec<Value>, Attr)> {
    let mut inputs = AffineInputs::of_values();
    let results = p.list("[", "]", |p| p.affine_sum(&mut inputs))?;
    Ok(inputs.finish(results))
}

fn print_exprs(exprs: &[AffineExpr], map: &AffineMap, operands: &[Value], p: &mut Printer<'_>) {
    p.list(exprs, |expr, p| p.affine_expr(expr, 0, Some(operands.split_at(map.dims as usize))));
}

pub(super) fn print_subscripts(operands: &[Value], map: Attr, p: &mut Printer<'_>) {
    print_exprs(&map_of(map).results, map_of(map), operands, p.text("["));
    p.text("]");
}

pub(super) fn parse_basis(p: &mut Parser<'_>) -> Parsed<(Values, Vec<i64>)> {
    mixed::parse_between("(", ")", p)
}

pub(super) fn print_basis(values: &[Value], numbers: &[i64], p: &mut Printer<'_>) {
    mixed::print_between("(", ")", values, numbers, p);
}

fn parse_bound(keyword: &str, p: &mut Parser<'_>) -> Parsed<(Vec<Value>, Attr)> {
    let (has_keyword, only) = (p.eat(keyword), |symbols, expr| AffineMap { dims: 0, symbols, results: vec![expr] });
    if p.at("%") {
        return Ok((vec![p.operand()?], only(1, AffineExpr::Symbol(0)).attr()));
    }
    let map = p.attr()?;
    if let Some(number) = map.as_int() {
        return Ok((Vec::new(), only(0, AffineExpr::Constant(number as i64)).attr()));
    }
    let operands = parse_inputs(map, p)?;
    if map_of(map).results.len() > 1 && !has_keyword {
        return Err(p.error(format!("a bound with several results needs '{keyword}' before it")));
    }
    Ok((operands, map))
}

fn print_bound(keyword: &str, operands: &[Value], map: Attr, p: &mut Printer<'_>) {
    match (&map_of(map).results[..], operands) {
        ([AffineExpr::Constant(number)], []) => _ = p.integer(*number),
        ([AffineExpr::Symbol(0)], [value]) => _ = p.value(*value),
        ([_], _) => print_inputs(map, operands, p.attr(map)),
        _ => print_inputs(map, operands, p.text(keyword).attr(map)),
    }
}

type Counted = (Vec<Value>, Attr, Vec<Value>, Attr, i64, Values, Types, Region);

pub(super) fn parse_counted(p: &mut Parser<'_>) -> Parsed<Counted> {
    let counter = p.argument_name()?;
    let lower = p.expect("=").and_then(|()| parse_bound("max", p))?;
    let upper = p.expect("to").and_then(|()| parse_bound("min", p))?;
    let step = if p.eat("step") { p.integer()? } else { 1 };
    let (assignments, results) =
        if p.eat("iter_args") { (parse_assignments(p)?, parse_arrow(p)?) } else { Default::default() };
    p.declare_argument(counter, Type::INDEX);
    Ok((lower.0, lower.1, upper.0, upper.1, step, declare(assignments, &results, p)?, results, p.region()?))
}

#[allow(clippy::too_many_arguments, reason = "a directive gets each field that it spells")]
pub(super) fn print_counted(
    lower: &[Value],
    lower_map: Attr,
    upper: &[Value],
    upper_map: Attr,
    step: i64,
    inits: &[Value],
    results: &[Type],
    region: Region,
    p: &mut Printer<'_>,
) {
    print_bound("max ", lower, lower_map, p.argument(region, 0).text(" = "));
    print_bound("min ", upper, upper_map, p.text(" to "));
    if step != 1 {
        p.text(" step ").integer(step);
    }
    if !inits.is_empty() {
        print_assignments(region, 1, inits, p.text(" iter_args"));
        print_arrow(results, p.text(" "));
    }
    p.text(" ").region(region);
}

/// The operands, the map, and how many of its results each loop has.
fn parse_bounds(keyword: &str, p: &mut Parser<'_>) -> Parsed<(Vec<Value>, Attr, Attr)> {
    let mut inputs = AffineInputs::of_values();
    let groups = p.list("(", ")", |p| match p.eat(keyword) {
        true => p.list("(", ")", |p| p.affine_sum(&mut inputs)),
        false => Ok(vec![p.affine_sum(&mut inputs)?]),
    })?;
    let sizes: Vec<_> = groups.iter().map(|group| group.len() as u64).collect();
    let ty = Type::get(TypeKind::Tensor { shape: Some(&[sizes.len() as i64]), element: Type::I32, encoding: None });
    let (operands, map) = inputs.finish(groups.concat());
    Ok((operands, map, Attr::from_bits(ty, &sizes)))
}

fn print_bounds(keyword: &str, Bounds { map, operands, groups }: &Bounds<'_>, p: &mut Printer<'_>) {
    let mut rest = &map.results[..];
    p.text("(").list(groups, |&size, p| {
        let own = rest.split_off(..size).expect("the op has been verified");
        print_exprs(own, map, operands, if size > 1 { p.text(keyword) } else { &mut *p });
        p.text(if size > 1 { ")" } else { "" })
    });
    p.text(")");
}

type Nest = (Vec<Value>, Types, Region, Vec<(Name, Attr)>);

pub(super) fn parse_nest(p: &mut Parser<'_>) -> Parsed<Nest> {
    let count = parse_counters(p)?;
    let lower = p.expect("=").and_then(|()| parse_bounds("max", p))?;
    let upper = p.expect("to").and_then(|()| parse_bounds("min", p))?;
    let steps = if p.eat("step") { p.list("(", ")", Parser::integer)? } else { vec![1; count] };
    let kind = |p: &mut Parser<'_>| {
        let name = p.string()?;
        AtomicRMWKind::from_spelling(&name).map(Enum::attr).ok_or_else(|| p.error(format!("'{name}' is no reduction")))
    };
    let kinds = if p.eat("reduce") { p.list("(", ")", kind)? } else { Vec::new() };
    let (results, region, mut entries) = (parse_arrow(p)?, p.region()?, p.attr_dict()?);
    let steps = Attr::array(&steps.into_iter().map(Attr::i64).collect::<Vec<_>>());
    let own = [Attr::array(&kinds), lower.1, lower.2, upper.1, upper.2, steps];
    entries.extend(ParallelOp::def().attrs.iter().map(|spec| Name::new(spec.name)).zip(own));
    Ok(([lower.0, upper.0].concat(), results, region, entries))
}

pub(super) fn print_nest(_: &[Value], results: &[Type], region: Region, _: &[(Name, Attr)], p: &mut Printer<'_>) {
    let (op, body) = (ParallelOp::wrap(p.current_op()), p.body());
    let ([lower, upper], steps) = (op.bounds(body), op.steps(body));
    print_counters(region, steps.len(), p);
    print_bounds("max(", &lower, p.text(" = "));
    print_bounds("min(", &upper, p.text(" to "));
    if steps.iter().any(|&step| step != 1) {
        p.text(" step (").list(steps, |step, p| p.integer(step)).text(")");
    }
    if !results.is_empty() {
        p.text(" reduce (").list(op.reductions(body), |kind, p| p.string(kind.spelling()));
        print_arrow(results, p.text(") "));
    }
    p.text(" ").region(region).attr_dict(op.op().extra_attrs(body));
}
