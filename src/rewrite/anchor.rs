//! The op that a pass or a driver runs on.
//!
//! Only the op's own body can be changed in place. What reaches further, such as its attributes and new globals, is
//! collected and merged afterwards in source order, so that it never depends on scheduling.

use crate::ir::{Attr, Body, Context, Location, Module, Name, Op, OpState, Point, Scope, Traits, Verdict};
use rustc_hash::FxHashMap;

/// Stands between the prefix and the number of a name that is not final.
const PROVISIONAL: char = '\u{1}';

/// One use of a rule.
pub(crate) struct Firing {
    pub location: Location,
    pub text: String,
    /// The rule's address.
    pub rule: usize,
    pub is_lenient: bool,
}

#[derive(Default)]
pub(super) struct Requests {
    attrs: Vec<(Name, Option<Attr>)>,
    pub globals: Vec<(Name, OpState, Location)>,
    /// How many globals the anchors around this one are still waiting for.
    earlier: usize,
    /// Which rule fired where, if that is wanted.
    pub trace: Option<Vec<Firing>>,
}

impl Requests {
    pub fn add_global(&mut self, name: Name, mut state: OpState, location: Location) {
        // This only saves memory: a repeat that is missed here is dropped when the globals are inserted.
        let is_recent = self.globals.iter().rev().take(16).any(|global| global.0 == name);
        if name.as_str().contains(PROVISIONAL) || !is_recent {
            state.attr("sym_name", Attr::string(name.as_str()));
            self.globals.push((name, state, location));
        }
    }

    /// A name that no other request in the same symbol table has. It follows from where the request is made, so that
    /// a process which converts one module after another interns the same few again.
    pub fn provisional_name(&self, prefix: &str, owner: (Op, &Scope<'_>)) -> Name {
        let owners = std::iter::successors(Some(owner), |(_, outer)| outer.owner);
        let path: String = owners.map(|(op, _)| format!("{}.", op.index())).collect();
        Name::new(&format!("{prefix}{PROVISIONAL}{path}{}", self.earlier + self.globals.len()))
    }
}

/// An op that is isolated from above, with its body to change and its surroundings to read.
pub struct Anchor<'a> {
    /// The op's body.
    pub body: &'a mut Body,
    /// The op.
    pub op: Op,
    /// The scope that holds the op. The bodies of the op and of its siblings are not in it.
    pub outer: &'a Scope<'a>,
    pub(super) requests: Requests,
}

impl<'a> Anchor<'a> {
    /// Runs `work` on the root op of `module`.
    pub fn on_root(
        module: &mut Module,
        context: &Context,
        work: impl Fn(&mut Anchor<'_>) -> Verdict + Sync,
    ) -> Verdict {
        Anchor::traced(module, context, None, &work)
    }

    /// Like [`Anchor::on_root`]. `trace` is told which rule fired where.
    pub(crate) fn traced(
        module: &mut Module,
        context: &Context,
        trace: Option<&mut Vec<Firing>>,
        work: &(dyn Fn(&mut Anchor<'_>) -> Verdict + Sync),
    ) -> Verdict {
        let (root, holder) = (module.root, &mut module.holder);
        if root.nested(holder).is_none() {
            return Err(root.error("is not isolated from above, so no pass can run on it", holder));
        }
        let mut requests = Requests { trace: trace.as_ref().map(|_| Vec::new()), ..Requests::default() };
        let verdict = run_nested(holder, context, None, &[root], &mut requests, work);
        if let Some(trace) = trace {
            trace.extend(requests.trace.into_iter().flatten());
        }
        if verdict.is_ok() && !requests.globals.is_empty() {
            return Err(root.error("needs a module around it, to hold new globals", holder));
        }
        verdict
    }

    /// The context.
    pub fn context(&self) -> &'a Context {
        self.outer.context
    }

    /// The body, with its surroundings.
    pub fn scope(&self) -> Scope<'_> {
        Scope { context: self.outer.context, body: self.body, owner: Some((self.op, self.outer)) }
    }

    /// Sets or removes an attribute of the op, once the work on it has ended.
    pub fn set_attr(&mut self, name: &str, attr: impl Into<Option<Attr>>) {
        self.requests.attrs.push((Name::new(name), attr.into()));
    }

    /// Asks for a symbol at the start of the nearest symbol table, unless one of this name is there by then.
    pub fn add_global(&mut self, name: Name, state: OpState, location: Location) {
        self.requests.add_global(name, state, location);
    }

    /// Runs `work` on each of `ops`, which are in the body and isolated from above, in parallel. Of several errors,
    /// that of the first op is returned.
    pub fn for_each(&mut self, ops: &[Op], work: impl Fn(&mut Anchor<'_>) -> Verdict + Sync) -> Verdict {
        run_nested(self.body, self.outer.context, Some((self.op, self.outer)), ops, &mut self.requests, &work)
    }

    /// Runs `work` on every op in the body that is isolated from above, in parallel.
    pub fn for_each_nested(&mut self, work: impl Fn(&mut Anchor<'_>) -> Verdict + Sync) -> Verdict {
        self.for_each(&self.body.isolated_ops(), work)
    }
}

fn run_nested(
    body: &mut Body,
    context: &Context,
    owner: Option<(Op, &Scope<'_>)>,
    ops: &[Op],
    requests: &mut Requests,
    work: &(dyn Fn(&mut Anchor<'_>) -> Verdict + Sync),
) -> Verdict {
    let (tracing, earlier) = (requests.trace.is_some(), requests.earlier + requests.globals.len());
    let outcomes = body.update_nested(context, owner, ops, |body, op, outer| {
        let requests = Requests { trace: tracing.then(Vec::new), earlier, ..Requests::default() };
        let mut anchor = Anchor { body, op, outer, requests };
        let verdict = work(&mut anchor).map_err(|error| error.or_at(op, outer));
        if op.has(Traits::SYMBOL_TABLE, outer) {
            insert_globals(anchor.body, std::mem::take(&mut anchor.requests.globals));
        }
        (op, anchor.requests, verdict)
    });
    for (op, inner, verdict) in outcomes {
        requests.trace.iter_mut().zip(inner.trace).for_each(|(trace, more)| trace.extend(more));
        verdict?;
        inner.attrs.into_iter().for_each(|(name, attr)| body.set_attr(op, name.as_str(), attr));
        requests.globals.extend(inner.globals);
    }
    Ok(())
}

fn insert_globals(table: &mut Body, globals: Vec<(Name, OpState, Location)>) {
    let Some(block) = table.entry() else { return };
    let (mut renamed, mut counts) = (FxHashMap::default(), FxHashMap::default());
    for (mut name, mut state, location) in globals {
        if let Some((prefix, _)) = name.as_str().rsplit_once(PROVISIONAL) {
            let (provisional, def) = (name, state.def);
            let count = counts.entry(def).or_insert_with(|| table.top_ops().filter(|op| op.def(table) == def).count());
            let mut candidates = (*count..).map(|number| Name::new(&format!("{prefix}{number}")));
            name = candidates.find(|&name| table.symbol(name).is_none()).expect("the numbers never end");
            state.attr("sym_name", Attr::string(name.as_str()));
            renamed.insert(Attr::symbol_ref(provisional), Attr::symbol_ref(name));
        }
        if table.symbol(name).is_none() {
            counts.entry(state.def).and_modify(|count| *count += 1);
            let op = table.create(&mut state, location);
            table.place(op, Point::start(block, table));
        }
    }
    if !renamed.is_empty() {
        rename(table, &renamed);
    }
}

fn rename(body: &mut Body, renamed: &FxHashMap<Attr, Attr>) {
    for op in body.walk() {
        for index in 0..op.def(body).attrs.len() {
            if let Some(&new) = op.attr_at(index, body).and_then(|old| renamed.get(&old)) {
                body.set_attr_at(op, index, Some(new));
            }
        }
        if let Some(nested) = op.nested_mut(body) {
            rename(nested, renamed);
        }
    }
}
