//! The custom directives of `linalg`. Where the text leaves a region out, it is built as the op is read.

use super::named::{self, Named};
use super::*;
use crate::dialect::scf::syntax::{parse_arrow, parse_typed_arguments, print_arrow, print_typed_arguments};
use crate::ir::codec::{Codec, DenseArray};
use crate::ir::{Builder, Diagnostic, Enum, OpClass, OpState, Point, Region, Type, Types, Value, Values};
use crate::text::{Parsed, Parser, Printer};

type Entries = Vec<(Name, Attr)>;

fn parse_operands(p: &mut Parser<'_>) -> Parsed<(Values, Values)> {
    let mut list = |keyword| {
        if !p.eat(keyword) {
            return Ok(Values::new());
        }
        let values = p.expect("(").and_then(|()| p.typed_operands())?;
        p.expect(")").map(|()| values)
    };
    Ok((list("ins")?, list("outs")?))
}

fn print_operands(inputs: &[Value], outputs: &[Value], p: &mut Printer<'_>) {
    for (keyword, values) in [(" ins(", inputs), (" outs(", outputs)].into_iter().filter(|list| !list.1.is_empty()) {
        p.text(keyword).typed_values(values).text(")");
    }
}

/// The inputs, the outputs and the attributes.
type Header = (Values, Values, Vec<(Name, Attr)>);

pub(super) fn parse_header(p: &mut Parser<'_>) -> Parsed<Header> {
    let leading = p.attr()?.as_dictionary();
    let mut entries = leading
        .ok_or_else(|| p.error("expected a dictionary with 'indexing_maps' and 'iterator_types' before this"))?
        .to_vec();
    map_iterators(&mut entries, |item| IteratorType::from_spelling(item.as_str()?).map(Enum::attr));
    let (inputs, outputs) = parse_operands(p)?;
    if p.eat("attrs") {
        let more = p.expect("=").and_then(|()| p.attr_dict())?;
        entries.retain(|entry| more.iter().all(|other| other.0 != entry.0));
        entries.extend(more);
    }
    Ok((inputs, outputs, entries))
}

pub(super) fn print_header(inputs: &[Value], outputs: &[Value], entries: &[(Name, Attr)], p: &mut Printer<'_>) {
    let (mut own, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| GenericOp::def().attr_index(entry.0.as_str()).is_some());
    map_iterators(&mut own, |item| IteratorType::from_attr(item).map(|kind| Attr::string(kind.spelling())));
    p.attr_dict(&own);
    print_operands(inputs, outputs, p);
    p.text(if others.is_empty() { "" } else { " attrs =" }).attr_dict(&others);
}

/// A region with an argument for the element of each operand, which yields what `build` gives.
fn implied_region(
    operands: &[Value],
    location: crate::ir::Location,
    p: &mut Parser<'_>,
    build: impl FnOnce(&[Value], &mut Builder<'_>) -> Result<Value, String>,
) -> Parsed<Region> {
    let (name, body) = (p.current_op().name, p.body());
    let (types, region) = (operands.iter().map(|value| value.ty(body).element()).collect::<Types>(), body.new_region());
    let block = body.append_block(region, &types);
    let (arguments, b) = (block.arguments(body).to_vec(), &mut Builder::new(body, Point::End(block), location));
    let value = build(&arguments, b).map_err(|text| Diagnostic::new(location, format!("'{name}' op {text}")))?;
    YieldOp::build(&[value], b);
    Ok(region)
}

/// The attributes that stand before the operands as `name = value`.
const LEADING: [&str; 2] = ["kind", "indexing_maps"];

pub(super) fn parse_named(p: &mut Parser<'_>) -> Parsed<(Values, Values, Types, Region, Entries)> {
    let (def, location, mut entries) = (p.current_op(), p.location(), Entries::new());
    for name in LEADING {
        if def.attr_index(name).is_some() && p.eat(name) {
            entries.push((Name::new(name), p.expect("=").and_then(|()| p.attr())?));
        }
    }
    if p.eat("<") {
        entries.extend(p.attr_dict()?);
        p.expect(">")?;
    }
    entries.extend(p.attr_dict()?);
    let (inputs, outputs) = parse_operands(p)?;
    entries.extend(p.attr_dict()?);
    let find = |name: &str| entries.iter().find(|entry| entry.0.as_str() == name).map(|entry| entry.1);
    let is_unsigned = find("cast").and_then(TypeFn::from_attr) == Some(TypeFn::CastUnsigned);
    let region = implied_region(&[&inputs[..], &outputs].concat(), location, p, |arguments, b| {
        let row = Named::of(def, find("kind")).ok_or("needs a 'kind'")?;
        row.check_counts(inputs.len(), outputs.len())?;
        (row.body)(&named::Scalars { row, arguments, is_unsigned: is_unsigned || row.is_unsigned }, b)
    })?;
    if def == &ElementwiseOp_DEF && find("indexing_maps").is_none() {
        let rank = p.type_of(outputs[0]).shape().map_or(0, <[_]>::len);
        let maps = vec![crate::ir::AffineMap::picking(rank, 0..rank).attr(); inputs.len() + 1];
        entries.push((Name::new("indexing_maps"), Attr::array(&maps)));
    }
    Ok((inputs, outputs, parse_arrow(p)?, region, entries))
}

pub(super) fn print_named(
    inputs: &[Value],
    outputs: &[Value],
    results: &[Type],
    _: Region,
    entries: &[(Name, Attr)],
    p: &mut Printer<'_>,
) {
    let (op, body) = (p.current_op(), p.body());
    let is_leading = |name: &str| LEADING.contains(&name) && op.def(body).attr_index(name).is_some();
    for (name, attr) in
        LEADING.into_iter().filter(|name| is_leading(name)).filter_map(|name| Some((name, op.attr(name, body)?)))
    {
        p.text(" ").text(name).text(" = ").attr(attr);
    }
    let is_shown =
        |entry: &(Name, Attr)| !is_leading(entry.0.as_str()) && entry.0.as_str() != "linalg.memoized_indexing_maps";
    print_operands(inputs, outputs, p.attr_dict(&entries.iter().copied().filter(is_shown).collect::<Vec<_>>()));
    print_arrow(results, p.text(if results.is_empty() { "" } else { " " }));
}

fn has_own_region(def: &crate::ir::OpDef) -> bool {
    def == MapOp::def() || def == ReduceOp::def()
}

/// Reads `{ arith.addf {attributes} }`, if it is there.
fn parse_payload(p: &mut Parser<'_>) -> Parsed<Option<OpState>> {
    if !has_own_region(p.current_op()) || !p.eat("{") {
        return Ok(None);
    }
    let name = p.keyword()?;
    let mut state = OpState::new(p.context().op(name).ok_or_else(|| p.error(format!("unknown op '{name}'")))?);
    p.attr_dict()?.into_iter().fold(&mut state, |state, (name, attr)| state.attr(name.as_str(), attr));
    p.expect("}").map(|()| Some(state))
}

pub(super) fn parse_destination(p: &mut Parser<'_>) -> Parsed<(Values, Types, Region, Entries)> {
    let (def, location, payload, mut entries) = (p.current_op(), p.location(), parse_payload(p)?, p.attr_dict()?);
    let (inputs, outputs) = parse_operands(p)?;
    for spec in def.attrs {
        let numbers =
            p.expect(spec.name).and_then(|()| p.expect("=")).and_then(|()| p.list("[", "]", Parser::integer))?;
        entries.push((Name::new(spec.name), DenseArray::<64>::encode(&numbers)));
    }
    entries.extend(p.attr_dict()?);
    let operands: Values = inputs.iter().chain(&outputs).copied().collect();
    let count = structured::output_count(def, operands.len());
    if outputs.len() != count || count == 0 {
        return Err(Diagnostic::new(
            location,
            format!("'{}' op cannot have {} output(s) here", def.name, outputs.len()),
        ));
    }
    let region = match payload {
        None if has_own_region(def) => parse_typed_arguments(p).and_then(|_| p.region())?,
        None => implied_region(&operands, location, p, |arguments, _| Ok(arguments[0]))?,
        Some(mut state) => implied_region(&operands, location, p, |arguments, b| {
            let (&output, inputs) = arguments.split_last().expect("there is an output");
            let operands = if def == ReduceOp::def() { [&[output], inputs].concat() } else { inputs.to_vec() };
            if state.def.sized_operands || state.def.sized_results {
                return Err(format!("cannot have '{}' in its short form", state.def.name));
            }
            Ok(b.insert(state.operands(&operands).results(&[output.ty(b)])).result(0, b))
        })?,
    };
    let results = outputs.iter().map(|&output| p.type_of(output)).filter(|ty| ty.is_tensor()).collect();
    Ok((operands, results, region, entries))
}

pub(super) fn print_destination(values: &[Value], _: &[Type], region: Region, _: &[(Name, Attr)], p: &mut Printer<'_>) {
    let (op, body) = (p.current_op(), p.body());
    let (inputs, outputs) = values.split_at(values.len() - structured::output_count(op.def(body), values.len()));
    print_operands(inputs, outputs, p);
    for (index, spec) in op.def(body).attrs.iter().enumerate() {
        let numbers = DenseArray::<64>::read(op.attr_at(index, body));
        p.text(" ").text(spec.name).text(" = [").list(numbers, |&number, p| p.integer(number)).text("]");
    }
    p.attr_dict(op.extra_attrs(body));
    if has_own_region(op.def(body)) {
        print_typed_arguments(region, 0..values.len(), p.text(" "));
        p.text(" ").region(region);
    }
}
