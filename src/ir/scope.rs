//! A body together with the ops around it, and the parallel walk over nested bodies.

use super::threads::PARALLEL_WORK;
use super::{Attr, Body, Context, Module, Name, Op, Traits};
use std::ops::Deref;

/// A body, seen with everything that encloses it. It dereferences to the body.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// The context.
    pub context: &'a Context,
    /// The body.
    pub body: &'a Body,
    /// The op that owns the body, and the scope that holds that op. A module's holder has none.
    pub owner: Option<(Op, &'a Scope<'a>)>,
}

impl Deref for Scope<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl<'a> Scope<'a> {
    /// The scope that holds the root op of `module`.
    pub fn of(module: &'a Module, context: &'a Context) -> Scope<'a> {
        Scope { context, body: &module.holder, owner: None }
    }

    /// The scope inside `op`, if it is isolated from above.
    pub fn enter(&self, op: Op) -> Option<Scope<'_>> {
        Some(Scope { context: self.context, body: op.nested(self.body)?, owner: Some((op, self)) })
    }

    /// The op that holds `op`, with the scope that it is in.
    #[inline]
    pub fn parent_of(&self, op: Op) -> Option<(Op, &Scope<'a>)> {
        op.parent(self.body).map(|parent| (parent, self)).or(self.owner)
    }

    /// The ops around `op`, from the inside out.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = (Op, &Scope<'a>)> {
        std::iter::successors(self.parent_of(op), |&(op, scope)| scope.parent_of(op))
    }

    /// The attribute `name` of `op`, or of the nearest op around it that has one.
    pub fn inherited_attr(&self, op: Op, name: &str) -> Option<Attr> {
        op.attr(name, self).or_else(|| self.ancestors(op).find_map(|(op, scope)| op.attr(name, scope)))
    }

    /// The nearest scope, this one included, that is the inside of a symbol table.
    pub fn symbol_table(&self) -> Option<&Scope<'a>> {
        let (owner, outer) = self.owner?;
        if owner.has(Traits::SYMBOL_TABLE, outer) { Some(self) } else { outer.symbol_table() }
    }

    /// The symbol `name` in the nearest symbol table, with the scope that it is in.
    pub fn lookup(&self, name: Name) -> Option<(Op, &Scope<'a>)> {
        let table = self.symbol_table()?;
        Some((table.body.symbol(name)?, table))
    }

    /// The symbol `@outer::@inner` from the nearest symbol table, with the body that it is in.
    pub fn lookup_path(&self, path: &[Name]) -> Option<(Op, &'a Body)> {
        let (first, rest) = path.split_first()?;
        let (op, table) = self.lookup(*first)?;
        rest.iter().try_fold((op, table.body), |(op, body), &name| {
            let nested = op.nested(body)?;
            Some((nested.symbol(name)?, nested))
        })
    }

    /// Calls `f` on the scope inside each of `ops`, in parallel, and returns the results in order.
    pub fn map_nested<R: Send>(&self, ops: &[Op], f: impl Fn(&Scope<'_>) -> R + Sync) -> Vec<R> {
        let scopes: Vec<_> = ops.iter().filter_map(|&op| self.enter(op)).collect();
        let (wide, work) = divide(&mut scopes.iter().map(|scope| scope.body), self.context);
        map_bodies(scopes, (wide, work), self.context, |scope| f(&scope))
    }
}

/// Which of `bodies` are better worked on in turn, since the threads can share what is inside; and the weight of the rest.
fn divide(bodies: &mut dyn ExactSizeIterator<Item = &Body>, context: &Context) -> (Vec<bool>, usize) {
    let (count, mut work) = (bodies.len(), 0);
    let is_wide = |body: &Body| {
        let weight = if count > 1 { body.weight() } else { 0 };
        let is_wide =
            weight >= PARALLEL_WORK && body.nested_bodies().count() >= count.min(2 * context.threads_for(weight));
        work += if is_wide { 0 } else { weight };
        is_wide
    };
    (bodies.map(is_wide).collect(), work)
}

fn map_bodies<T: Send, R: Send>(
    items: Vec<T>,
    (wide, work): (Vec<bool>, usize),
    context: &Context,
    f: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let (mut in_turn, mut together) = (Vec::new(), Vec::new());
    items
        .into_iter()
        .zip(&wide)
        .for_each(|(item, &is_wide)| if is_wide { &mut in_turn } else { &mut together }.push(item));
    let (mut in_turn, mut together) = (in_turn.into_iter(), context.map(together, work, &f).into_iter());
    wide.into_iter().filter_map(|is_wide| if is_wide { in_turn.next().map(&f) } else { together.next() }).collect()
}

impl Body {
    /// A copy, for which the nested bodies are copied in parallel.
    pub(crate) fn copy_in_parallel(&mut self, context: &Context) -> Body {
        let (ops, work) = (self.isolated_ops(), self.weight());
        let taken: Vec<_> = ops.iter().filter_map(|&op| self.take_nested(op)).collect();
        let (mut copy, copies) = (self.clone(), context.map(taken.iter().collect(), work, Box::clone));
        for ((op, original), nested) in ops.into_iter().zip(taken).zip(copies) {
            self.set_nested(op, original);
            copy.set_nested(op, nested);
        }
        copy
    }

    /// Calls `f` on the body of each of `ops`, in parallel, and returns the results in order. `f` also gets the op
    /// and the scope that holds it, in which the bodies of `ops` are absent. `owner` is this body's own.
    pub(crate) fn update_nested<R: Send>(
        &mut self,
        context: &Context,
        owner: Option<(Op, &Scope<'_>)>,
        ops: &[Op],
        f: impl Fn(&mut Body, Op, &Scope<'_>) -> R + Sync,
    ) -> Vec<R> {
        let mut taken: Vec<_> = ops.iter().filter_map(|&op| Some((op, self.take_nested(op)?))).collect();
        let (scope, division) =
            (Scope { context, body: self, owner }, divide(&mut taken.iter().map(|it| &*it.1), context));
        let results = map_bodies(taken.iter_mut().collect(), division, context, |(op, body)| {
            let result = f(body, *op, &scope);
            body.reseal();
            result
        });
        taken.into_iter().for_each(|(op, body)| self.set_nested(op, body));
        results
    }
}
