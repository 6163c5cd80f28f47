//! Removes the private symbols that nothing needs.

use crate::ir::{Attr, AttrKind, Body, Name, Op, Traits, Verdict};
use crate::rewrite::Anchor;
use rustc_hash::FxHashSet;

fn in_attr(attr: Attr, found: &mut Vec<Name>) {
    match attr.kind() {
        AttrKind::SymbolRef(path) => found.extend(*path),
        AttrKind::Array(items) => items.iter().for_each(|&item| in_attr(item, found)),
        AttrKind::Dictionary(entries) => entries.iter().for_each(|entry| in_attr(entry.1, found)),
        AttrKind::Dialect { params, .. } => params.iter().flatten().for_each(|&param| in_attr(param, found)),
        _ => {}
    }
}

/// Each name in a reference that `op` makes, or an op in it.
fn named_by(op: Op, body: &Body, found: &mut Vec<Name>) {
    op.attrs(body).for_each(|(_, attr)| in_attr(attr, found));
    op.regions(body).iter().flat_map(|region| region.ops(body)).for_each(|inner| named_by(inner, body, found));
    op.nested(body)
        .into_iter()
        .for_each(|inner| crate::ir::Region::ROOT.ops(inner).for_each(|op| named_by(op, inner, found)));
}

/// `outer` has the names that the tables around this one refer to.
fn sweep(table: &mut Body, outer: &FxHashSet<Name>) {
    let is_optional = |op: Op, table: &Body| {
        let visibility = op.attr("sym_visibility", table).and_then(Attr::as_str);
        op.has(Traits::SYMBOL, table)
            && visibility == Some("private")
            && op.symbol_name(table).is_some_and(|name| !outer.contains(&name))
    };
    let (mut pending, mut needed) = (Vec::new(), FxHashSet::default());
    table.top_ops().filter(|&op| !is_optional(op, table)).for_each(|op| named_by(op, table, &mut pending));
    while let Some(name) = pending.pop() {
        if needed.insert(name) {
            table
                .symbol(name)
                .into_iter()
                .filter(|&op| is_optional(op, table))
                .for_each(|op| named_by(op, table, &mut pending));
        }
    }
    for op in table.top_ops().collect::<Vec<_>>() {
        if is_optional(op, table) && op.symbol_name(table).is_some_and(|name| !needed.contains(&name)) {
            table.erase(op);
        } else if op.has(Traits::SYMBOL_TABLE, table) {
            op.nested_mut(table).into_iter().for_each(|inner| sweep(inner, &outer.union(&needed).copied().collect()));
        }
    }
}

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    crate::ensure!(anchor.op.has(Traits::SYMBOL_TABLE, anchor.outer), "is no symbol table, which 'symbol-dce' needs");
    sweep(anchor.body, &FxHashSet::default());
    Ok(())
}
