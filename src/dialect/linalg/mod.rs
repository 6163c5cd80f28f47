//! The part of the `linalg` dialect that lowers to SPIR-V.

use crate::ensure;
use crate::ir::check::types_match;
use crate::ir::{Attr, AttrKind, Enum, Name, OpClass, Scope, Value, Values, Verdict};
use crate::text::{Parsed, Parser, Printer};

crate::generated!("dialect.linalg");

/// The custom form spells iterator types as strings. Replaces each of them by what `f` gives.
fn map_iterators(entries: &mut [(Name, Attr)], f: impl Fn(Attr) -> Option<Attr>) {
    for entry in entries.iter_mut().filter(|entry| entry.0.as_str() == "iterator_types") {
        let mapped =
            entry.1.as_array().map(|items| items.iter().map(|&item| f(item).unwrap_or(item)).collect::<Vec<_>>());
        entry.1 = mapped.map_or(entry.1, |items| Attr::array(&items));
    }
}

/// The inputs, the outputs and the attributes.
type Header = (Values, Values, Vec<(Name, Attr)>);

fn parse_header(p: &mut Parser<'_>) -> Parsed<Header> {
    let leading = p.attr()?.as_dictionary();
    let mut entries = leading
        .ok_or_else(|| p.error("expected a dictionary with 'indexing_maps' and 'iterator_types' before this"))?
        .to_vec();
    map_iterators(&mut entries, |item| IteratorType::from_spelling(item.as_str()?).map(Enum::attr));
    let mut list = |keyword| {
        if !p.eat(keyword) {
            return Ok(Values::new());
        }
        let values = p.expect("(").and_then(|()| p.typed_operands())?;
        p.expect(")").map(|()| values)
    };
    let (inputs, outputs) = (list("ins")?, list("outs")?);
    if p.eat("attrs") {
        let more = p.expect("=").and_then(|()| p.attr_dict())?;
        entries.retain(|entry| more.iter().all(|other| other.0 != entry.0));
        entries.extend(more);
    }
    Ok((inputs, outputs, entries))
}

fn print_header(inputs: &[Value], outputs: &[Value], entries: &[(Name, Attr)], p: &mut Printer<'_>) {
    let (mut own, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| GenericOp::def().attr_index(entry.0.as_str()).is_some());
    map_iterators(&mut own, |item| IteratorType::from_attr(item).map(|kind| Attr::string(kind.spelling())));
    p.attr_dict(&own);
    for (keyword, values) in [(" ins(", inputs), (" outs(", outputs)].into_iter().filter(|list| !list.1.is_empty()) {
        p.text(keyword).typed_values(values).text(")");
    }
    p.text(if others.is_empty() { "" } else { " attrs =" }).attr_dict(&others);
}

fn verify_generic(op: GenericOp, scope: &Scope<'_>) -> Verdict {
    let (operands, maps, loops) = (op.op().operands(scope), op.indexing_maps(scope), op.iterator_types(scope).len());
    ensure!(maps.len() == operands.len(), "has {} operand(s), but {} indexing map(s)", operands.len(), maps.len());
    for (map, operand) in maps.iter().zip(operands) {
        let rank = operand.ty(scope).shape().map_or(0, <[i64]>::len);
        let fits =
            matches!(map.kind(), AttrKind::AffineMap(map) if map.dims as usize == loops && map.results.len() == rank);
        ensure!(fits, "has the indexing map {map}, which does not take {loops} loop(s) to rank {rank}");
    }
    let (region, element) = (op.region(scope), |value: &Value| value.ty(scope).element());
    types_match(
        region.arguments(scope),
        operands.iter().map(element),
        "region argument",
        "its list of operands",
        scope,
    )?;
    let last = region
        .terminator(scope)
        .and_then(|last| YieldOp::cast(last, scope))
        .ok_or("must end its region with 'linalg.yield'")?;
    types_match(
        last.values(scope),
        op.outputs(scope).iter().map(element),
        "yielded value",
        "its list of outputs",
        scope,
    )
}
