//! Checks what holds between ops: terminators, branches, dominance and symbols. Also runs the records' hooks.

use crate::ensure;
use crate::ir::{Attr, Block, Body, Diagnostic, Dominance, Location, Op, OpDef, Region, Scope, Traits, ValueOwner};
use crate::ir::{Value, Verdict, check};

pub(super) fn check_body(scope: &Scope<'_>) -> Verdict {
    let mut walk = Walk {
        scope,
        dominance: None,
        last_dominated: None,
        passed: vec![false; scope.op_bound()],
        visible: vec![false; scope.value_bound()],
        shown: Vec::with_capacity(scope.value_bound()),
        current: vec![None; scope.regions.len()],
        misuse: None,
    };
    scope.prefetch();
    let holder = scope.owner.map(|(op, outer)| (op.def(outer), op.location(outer)));
    walk.region(Region::ROOT, holder)?;
    walk.misuse.map_or(Ok(()), Err)
}

struct Walk<'a> {
    scope: &'a Scope<'a>,
    dominance: Option<Dominance>,
    /// The last two blocks of which the first was found to dominate the second.
    last_dominated: Option<(Block, Block)>,
    /// The ops that the walk has left behind.
    passed: Vec<bool>,
    /// The values that need no further thought: those that the walk has passed in the blocks that it is inside, and in
    /// the entries of their regions. `shown` has them in order.
    visible: Vec<bool>,
    shown: Vec<Value>,
    /// For each region that the walk is inside: the block, and whether order does not matter there.
    current: Vec<Option<(Block, bool)>>,
    /// The first use that its definition does not dominate. Errors of single ops say more, so they come first.
    misuse: Option<Diagnostic>,
}

impl Walk<'_> {
    fn region(&mut self, region: Region, holder: Option<(&OpDef, Location)>) -> Verdict {
        let body = self.scope.body;
        let has = |traits: Traits| holder.is_none_or(|(def, _)| def.has(traits.and(Traits::UNREGISTERED)));
        let single = region.entry(body) == region.last_block(body);
        let (outside, mut in_entry) = (self.shown.len(), None);
        for block in region.blocks(body) {
            self.current[region.index()] = Some((block, single && has(Traits::GRAPH_REGION)));
            block.arguments(body).iter().for_each(|&argument| self.show(argument));
            for op in block.ops(body) {
                self.op(op, block).map_err(|error| error.or_at(op, body))?;
                for &inner in op.regions(body) {
                    self.region(inner, Some((op.def(body), op.location(body))))?;
                }
                self.passed[op.index()] = true;
                op.results(body).for_each(|result| self.show(result));
            }
            self.hide_from(*in_entry.get_or_insert(self.shown.len()));
            match (block.last_op(body), holder) {
                _ if single && has(Traits::NO_TERMINATOR) => {}
                (Some(last), _) if last.has(Traits::TERMINATOR.and(Traits::UNREGISTERED), body) => {}
                (Some(last), _) => return Err(last.error("ends a block, but is not a terminator", body)),
                (None, holder) => {
                    let (name, location) = holder.map_or(("", Location::UNKNOWN), |(def, at)| (def.name, at));
                    return Err(Diagnostic::new(
                        location,
                        format!("'{name}' op has an empty block; it needs a terminator"),
                    ));
                }
            }
        }
        self.current[region.index()] = None;
        self.hide_from(outside);
        Ok(())
    }

    #[inline]
    fn show(&mut self, value: Value) {
        self.visible[value.index()] = true;
        self.shown.push(value);
    }

    #[inline]
    fn hide_from(&mut self, first: usize) {
        self.shown[first..].iter().for_each(|value| self.visible[value.index()] = false);
        self.shown.truncate(first);
    }

    #[inline(never)]
    fn check_operand(&mut self, op: Op, index: usize, block: Block) {
        let body = self.scope.body;
        let (home, defined) = match op.operands(body)[index].owner(body) {
            ValueOwner::Op(definer) => (definer.block(body), self.passed[definer.index()]),
            ValueOwner::Block(home) => (Some(home), true),
            ValueOwner::Nothing => (None, false),
        };
        if !self.is_available(home, defined, block) && self.misuse.is_none() {
            self.misuse = Some(misuse(op, index, body));
        }
    }

    #[inline]
    fn op(&mut self, op: Op, block: Block) -> Verdict {
        let (scope, body) = (self.scope, self.scope.body);
        let def = op.def(body);
        for (index, value) in op.operands(body).iter().enumerate() {
            if !self.visible[value.index()] {
                self.check_operand(op, index, block);
            }
        }
        if body.rare(op).is_some() || def.has(Traits::TERMINATOR.and(Traits::SYMBOL).and(Traits::FUNCTION)) {
            self.special_op(op, block)?;
        }
        def.verify.map_or(Ok(()), |verify| verify(op, scope))
    }

    #[inline(never)]
    fn special_op(&mut self, op: Op, block: Block) -> Verdict {
        let (scope, body) = (self.scope, self.scope.body);
        let def = op.def(body);
        if def.has(Traits::TERMINATOR) || !op.successors(body).is_empty() {
            ensure!(op.next(body).is_none(), "must be the last op of its block");
            check_successors(op, block, scope)?;
        }
        if def.has(Traits::SYMBOL) {
            check_symbol(op, scope)?;
        }
        if def.has(Traits::FUNCTION) {
            check_function(op, scope)?;
        }
        for &(name, attr) in op.extra_attrs(body) {
            check_dialect_attribute(op, name, attr, scope)?;
        }
        Ok(())
    }

    /// Whether a value of the block `home` may be used in `user`, where the walk is now.
    fn is_available(&mut self, home: Option<Block>, defined: bool, user: Block) -> bool {
        let body = self.scope.body;
        let Some((home, region)) = home.and_then(|home| Some((home, home.region(body)?))) else { return false };
        let Some((around, unordered)) = self.current[region.index()] else { return false };
        if around == home && (defined || unordered) || around != home && region.entry(body) == Some(home) {
            return true;
        }
        let is_small = self.dominance.as_ref().is_none_or(|known| !known.is_reachable(around));
        let is_known = self.last_dominated == Some((home, around));
        if around != home && (is_known || is_small && dominates_nearby(home, around, body)) {
            self.last_dominated = Some((home, around));
            return true;
        }
        let dominance = self.dominance.get_or_insert_with(|| Dominance::without_trees(body));
        dominance.add(region, body);
        if around != home && dominance.dominates(home, around) {
            self.last_dominated = Some((home, around));
            return true;
        }
        user.region(body).into_iter().for_each(|own| dominance.add(own, body));
        !dominance.is_reachable(user) || !dominance.is_reachable(around)
    }
}

/// Whether a short search shows that every path to `second` passes `first`, which is not the entry of their region.
/// The region of a structured loop is so small that this is far cheaper than its tree.
fn dominates_nearby(first: Block, second: Block, body: &Body) -> bool {
    let region = first.region(body);
    let Some(entry) = region.and_then(|region| region.entry(body)) else { return false };
    let (mut reached, mut count, mut done) = ([entry; 8], 1, 0);
    while done < count {
        let successors = reached[done].successors(body);
        if reached[done] == second || successors.len() > reached.len() {
            return false;
        }
        for &next in successors {
            if next != first && next.region(body) == region && !reached[..count].contains(&next) {
                let Some(free) = reached.get_mut(count) else { return false };
                (*free, count) = (next, count + 1);
            }
        }
        done += 1;
    }
    true
}

#[cold]
fn misuse(op: Op, index: usize, body: &Body) -> Diagnostic {
    let value = op.operands(body)[index];
    let fault = match value.owner(body) {
        ValueOwner::Nothing => "is a placeholder or a removed argument, which nothing has replaced",
        ValueOwner::Op(_) if value.block(body).is_none() => "is the result of an op that has been erased or detached",
        _ => "does not dominate this use",
    };
    let error = op.error(format!("operand #{index} {fault}"), body);
    match value.defining_op(body) {
        Some(definer) => error.with_note(definer.location(body), "it is defined here"),
        None => error,
    }
}

fn check_dialect_attribute(op: Op, name: crate::ir::Name, attr: Attr, scope: &Scope<'_>) -> Verdict {
    // Most ops of a compiled kernel come here, and `split_once` is slow to start.
    let text = name.as_str();
    let dialect = memchr::memchr(b'.', text.as_bytes()).and_then(|dot| scope.context.dialect(&text[..dot]));
    dialect.and_then(|dialect| dialect.verify_attribute).map_or(Ok(()), |verify| verify(op, name, attr, scope))
}

fn check_successors(op: Op, block: Block, scope: &Scope<'_>) -> Verdict {
    let successors = op.successors(scope);
    for successor in successors {
        ensure!(successor.region(scope) == block.region(scope), "branches to a block of another region");
        ensure!(successor.prev(scope).is_some(), "branches to the entry block of its region");
    }
    if op.def(scope).data::<crate::ir::BranchOperands>().is_some() {
        let ranges = op.successor_ranges(scope).ok_or("has operand sizes that do not match its successors")?;
        for (successor, range) in successors.iter().zip(ranges) {
            let expected = successor.arguments(scope).iter().map(|argument| argument.ty(scope));
            check::types_match(&op.operands(scope)[range], expected, "branch operand", "the successor", scope)?;
        }
    }
    Ok(())
}

fn check_symbol(op: Op, scope: &Scope<'_>) -> Verdict {
    let Some(name) = op.symbol_name(scope) else { return Ok(()) };
    if let Some(visibility) = op.attr("sym_visibility", scope) {
        let known = matches!(visibility.as_str(), Some("public" | "private" | "nested"));
        ensure!(known, "visibility must be \"public\", \"private\" or \"nested\", but is {visibility}");
    }
    let Some((parent, outer)) = scope.parent_of(op) else { return Ok(()) };
    let in_table = parent.has(Traits::SYMBOL_TABLE, outer);
    ensure!(
        in_table || parent.has(Traits::UNREGISTERED, outer),
        "is a symbol, but '{}' is no symbol table",
        parent.name(outer)
    );
    if in_table && scope.symbol(name) != Some(op) {
        let mut namesakes = scope.top_ops().filter(|other| other.symbol_name(scope) == Some(name));
        if let (Some(first), Some(second)) = (namesakes.next(), namesakes.next()) {
            let error = Diagnostic::new(second.location(scope), format!("redefinition of the symbol '@{name}'"));
            return Err(error.with_note(first.location(scope), "it is first defined here"));
        }
    }
    Ok(())
}

fn check_function(op: Op, scope: &Scope<'_>) -> Verdict {
    let signature = op.attr("function_type", scope).and_then(Attr::as_type).and_then(|ty| ty.signature());
    let Some((inputs, results)) = signature else { return Ok(()) };
    for (name, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        let Some(lists) = op.attr(name, scope).and_then(Attr::as_array) else { continue };
        ensure!(lists.len() == count, "'{name}' must have {count} entries, but has {}", lists.len());
        for &(key, attr) in lists.iter().filter_map(|list| list.as_dictionary()).flatten() {
            ensure!(key.as_str().contains('.'), "may only have dialect attributes in '{name}', but has '{key}'");
            check_dialect_attribute(op, key, attr, scope)?;
        }
    }
    let Some((inner, entry)) = op.nested(scope).and_then(|inner| Some((inner, inner.entry()?))) else { return Ok(()) };
    let arguments = entry.arguments(inner);
    let arguments = if op.has(Traits::EXTRA_ARGUMENTS, scope) {
        &arguments[..inputs.len().min(arguments.len())]
    } else {
        arguments
    };
    check::types_match(arguments, inputs.iter().copied(), "entry argument", "the signature", inner)
}
