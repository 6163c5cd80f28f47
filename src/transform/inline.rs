//! `--inline`: calls are replaced with the bodies of the functions that they call, callees first.
//!
//! A dialect takes part by giving its call op the static data [`Call`]. Recursive calls stay, and so do those that
//! no longer fit the `budget`.

use crate::ir::{Attr, AttrKind, Block, Body, Builder, Mapping, Name, Op, OpDef, OpState, Point, Region, Traits};
use crate::ir::{Values, Verdict};
use crate::rewrite::{Anchor, GreedyOptions, Patterns, apply_greedily};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many ops inlining may add to `module`. Each level of calls can double a function.
pub(crate) fn budget(module: &Body) -> usize {
    (1 << 19) + 16 * module.weight()
}

/// Static data: the op calls the symbol in its `callee` attribute, with its operands as the arguments.
pub struct Call {
    /// The ops that return their operands from the callee.
    pub returns: &'static [&'static OpDef],
    /// An op that jumps to its one successor with all its operands. Without one, only single blocks are inlined.
    pub branch: &'static [&'static OpDef],
    /// Whether this callee may take the place of this call, which is in the last body.
    pub allows: fn(&Body, Op, &Body) -> bool,
}

/// For a [`Call`] that has no conditions of its own.
pub fn always(_callee: &Body, _call: Op, _caller: &Body) -> bool {
    true
}

pub(super) fn run(options: &super::InlineOptions, anchor: &mut Anchor<'_>) -> Verdict {
    anchor.for_each_nested(|inner| {
        if inner.op.has(Traits::SYMBOL_TABLE, inner.outer) { run(options, inner) } else { Ok(()) }
    })?;
    let table = &mut *anchor.body;
    let functions: Vec<_> = table.top_ops().filter(|op| op.has(Traits::FUNCTION, table)).collect();
    let (mut done, mut left) = (FxHashSet::default(), budget(table));
    for function in callees_first(&functions, table) {
        let Some(mut body) = table.take_nested(function) else { continue };
        for (call, callee) in calls(&body, table).into_iter().filter(|call| done.contains(&call.1)) {
            let (Some(callee), size) = (callee.nested(table), body.op_bound()) else { continue };
            if callee.op_bound() <= left {
                inline(call, callee, &mut body);
                left = left.saturating_sub(body.op_bound() - size);
            }
        }
        table.set_nested(function, body);
        done.insert(function);
    }
    if !options.default_pipeline.is_empty() {
        let patterns = Patterns::canonicalizations(anchor.context());
        anchor.for_each(&functions, |function| apply_greedily(function, &patterns, GreedyOptions::default()))?;
    }
    erase_unused(anchor.body);
    Ok(())
}

/// Each call in `body`, with the function that it calls.
fn calls(body: &Body, table: &Body) -> Vec<(Op, Op)> {
    let callee = |op: Op| table.symbol(op.def(body).data::<Call>().and(op.attr("callee", body))?.as_symbol_ref()?);
    body.walk().into_iter().filter_map(|op| Some((op, callee(op)?))).collect()
}

fn callees_first(functions: &[Op], table: &Body) -> Vec<Op> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut stack: Vec<_> = functions.iter().rev().map(|&function| (function, false)).collect();
    while let Some((function, is_ready)) = stack.pop() {
        if is_ready {
            order.push(function);
        } else if seen.insert(function) {
            stack.push((function, true));
            stack.extend(
                function.nested(table).into_iter().flat_map(|body| calls(body, table)).map(|call| (call.1, false)),
            );
        }
    }
    order
}

fn inline(call: Op, callee: &Body, body: &mut Body) {
    let (Some(rules), Some(entry), Some(block)) = (call.def(body).data::<Call>(), callee.entry(), call.block(body))
    else {
        return;
    };
    let is_return = |op: Op, body: &Body| rules.returns.contains(&op.def(body));
    let single = entry.last_op(callee).filter(|&last| entry.next(callee).is_none() && is_return(last, callee));
    let holds_one_block = call.parent(body).is_some_and(|parent| {
        parent.def(body).dialect != call.def(body).dialect || parent.has(Traits::SINGLE_BLOCK, body)
    });
    let fits = single.is_some() || !holds_one_block && !rules.branch.is_empty();
    let stays = |op: Op| {
        op.parent(callee).is_some() && is_return(op, callee) || op.attr("callee", callee) == call.attr("callee", body)
    };
    if !fits || callee.walk().into_iter().any(stays) || !(rules.allows)(callee, call, body) {
        return;
    }
    let mut mapping = Mapping::default();
    for (&parameter, argument) in entry.arguments(callee).iter().zip(Values::from_slice(call.operands(body))) {
        mapping.set(parameter, argument, body);
    }
    let results: Values = if let Some(last) = single {
        for op in entry.ops(callee).filter(|&op| op != last) {
            mapping.copy_op(op, callee, body, Point::Before(call));
        }
        last.operands(callee).iter().filter_map(|&value| mapping.value(value)).collect()
    } else {
        let (Some(region), rest) = (block.region(body), body.split_block(call)) else { return };
        mapping.copy_blocks(Region::ROOT, callee, body, region, Some(rest));
        let copies: Vec<Block> = Region::ROOT.blocks(callee).filter_map(|block| mapping.block(block)).collect();
        for exit in
            copies.iter().filter_map(|copy| copy.last_op(body)).filter(|&op| is_return(op, body)).collect::<Vec<_>>()
        {
            let mut jump = OpState::new(rules.branch[0]);
            jump.operands(exit.operands(body)).successors(&[rest]);
            Builder::before(exit, body).insert(&mut jump);
            body.erase(exit);
        }
        body.move_ops(copies[0], Point::End(block));
        body.erase_block(copies[0]);
        call.result_types(body).into_iter().map(|ty| body.add_argument(rest, ty)).collect()
    };
    call.results(body).zip(results).for_each(|(old, new)| body.replace_uses(old, new));
    body.erase(call);
}

/// Removes the private functions that nothing else needs.
fn erase_unused(table: &mut Body) {
    fn in_attr(attr: Attr, names: &mut Vec<Name>) {
        match *attr.kind() {
            AttrKind::SymbolRef(path) => names.extend(path.first()),
            AttrKind::Array(items) => items.iter().for_each(|&item| in_attr(item, names)),
            AttrKind::Dictionary(entries) => entries.iter().for_each(|entry| in_attr(entry.1, names)),
            _ => {}
        }
    }
    fn in_op(op: Op, body: &Body, names: &mut Vec<Name>) {
        op.attrs(body).for_each(|(_, attr)| in_attr(attr, names));
        op.regions(body).iter().flat_map(|region| region.ops(body)).for_each(|inner| in_op(inner, body, names));
        op.nested(body).into_iter().for_each(|nested| nested.top_ops().for_each(|inner| in_op(inner, nested, names)));
    }
    let (mut unused, mut needed) = (FxHashMap::default(), Vec::new());
    for op in table.top_ops() {
        let is_private = op.attr("sym_visibility", table).and_then(Attr::as_str) == Some("private");
        let is_defined = op.has(Traits::FUNCTION, table) && op.nested(table).is_some_and(|body| body.entry().is_some());
        match op.symbol_name(table).filter(|_| is_private && is_defined) {
            Some(name) => drop(unused.insert(name, op)),
            None => in_op(op, table, &mut needed),
        }
    }
    while let Some(name) = needed.pop() {
        unused.remove(&name).into_iter().for_each(|op| in_op(op, table, &mut needed));
    }
    unused.into_values().for_each(|op| table.erase(op));
}
