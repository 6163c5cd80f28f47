//! What a rule works with, under either driver.

use super::anchor::Requests;
use super::convert::Converted;
use super::{Anchor, Conversion, Folded, Legality, NoMatch, Outcome, Patterns, Rule};
use crate::ir::{
    Attr, Block, Builder, Diagnostic, Location, Name, Op, OpState, Point, Scope, Traits, Type, Types, lean,
};
use crate::ir::{Value, Values};
use std::any::Any;
use std::ops::{Deref, DerefMut};

/// A builder at the op that a rule has matched, and the means to replace it. It dereferences to the builder.
pub struct Rewriter<'a> {
    builder: Builder<'a>,
    owner: (Op, &'a Scope<'a>),
    pub(super) patterns: &'a Patterns,
    requests: &'a mut Requests,
    pub(super) converted: Option<Converted<'a>>,
    /// Whether the current rule sees converted values and types.
    pub(super) converting: bool,
    root: Option<Op>,
    /// What the current rule replaces its root with. The driver does so once it has accepted the rule's ops.
    replacement: Option<Values>,
    /// Ops that are worth another look after a change. Only the greedy driver wants them.
    pub(super) disturbed: Vec<Op>,
    /// A rule gave up after it had moved things, which leaves the IR unfit for any other rule.
    pub(super) damage: Option<Diagnostic>,
}

impl<'a> Rewriter<'a> {
    /// `None` if the body has no block.
    pub(super) fn new(
        anchor: &'a mut Anchor<'_>,
        patterns: &'a Patterns,
        conversion: Option<&'a dyn Conversion>,
    ) -> Option<Self> {
        let point = Point::End(anchor.body.entry()?);
        Some(Rewriter {
            builder: Builder::new(anchor.body, point, anchor.op.location(anchor.outer)),
            owner: (anchor.op, anchor.outer),
            patterns,
            requests: &mut anchor.requests,
            converted: conversion.map(Converted::new),
            converting: false,
            root: None,
            replacement: None,
            disturbed: Vec::new(),
            damage: None,
        })
    }

    /// The body, with its surroundings.
    pub fn scope(&self) -> Scope<'_> {
        Scope { context: self.owner.1.context, body: self, owner: Some(self.owner) }
    }

    /// The conversion that is running, if it is a `T`.
    pub fn conversion<T: Conversion>(&self) -> Option<&'a T> {
        (self.converted.as_ref()?.conversion as &dyn Any).downcast_ref()
    }

    /// Lets a rule that started on the source's values and types see the converted ones from here on.
    pub(crate) fn see_converted(&mut self) {
        self.converting = true;
    }

    /// What `ty` becomes. Outside a conversion, itself.
    #[inline(never)]
    pub fn convert_type(&self, ty: Type) -> Outcome<Type> {
        lean::apart(|| match &self.converted {
            Some(converted) if self.converting => converted.ty(ty),
            _ => Ok(ty),
        })
    }

    /// What the type of `value` becomes.
    #[inline(never)]
    pub fn type_of(&self, value: Value) -> Outcome<Type> {
        self.convert_type(value.ty(self))
    }

    /// What each of `types` becomes.
    pub fn convert_types(&self, types: &[Type]) -> Outcome<Types> {
        types.iter().map(|&ty| self.convert_type(ty)).collect()
    }

    /// What the result types of `op` become.
    #[doc(hidden)]
    pub fn result_types_of(&self, op: Op) -> Outcome<Types> {
        let mut types = Types::new();
        for result in op.results(self) {
            types.push(self.type_of(result)?);
        }
        Ok(types)
    }

    /// What `find` gives, which must depend only on `ty` and the running conversion. It is asked once in each body.
    pub(crate) fn remembered<T: Any + Copy + Send>(&self, ty: Type, find: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
        let Some(Converted { notes, .. }) = &self.converted else { return find() };
        if let Some(&known) = notes.borrow().get(&ty).and_then(|note| note.downcast_ref()) {
            return Ok(known);
        }
        find().inspect(|&found| drop(notes.borrow_mut().insert(ty, Box::new(found))))
    }

    /// What stands for `value` in the converted code, cast if need be. Outside a conversion, itself.
    #[inline(never)]
    pub fn converted(&mut self, value: Value) -> Outcome<Value> {
        lean::apart(|| match &mut self.converted {
            Some(converted) if self.converting => converted.value(value, &mut self.builder),
            _ => Ok(value),
        })
    }

    /// Likewise for each of `values`.
    pub fn converted_all(&mut self, values: Values) -> Outcome<Values> {
        let mut values = values;
        for value in &mut values {
            *value = self.converted(*value)?;
        }
        Ok(values)
    }

    /// The next declared operand of `op`, converted.
    #[doc(hidden)]
    pub fn adapt<T: super::Adapted>(&mut self, op: Op, group: &mut usize) -> Outcome<T> {
        *group += 1;
        self.converted_group(op, *group - 1).map(T::adapted)
    }

    #[inline(never)]
    fn converted_group(&mut self, op: Op, group: usize) -> Outcome<Values> {
        self.converted_all(op.operand_group(group, self).into())
    }

    /// Converts the types of the arguments of `block`, and returns it.
    pub fn converted_block(&mut self, block: Block) -> Outcome<Block> {
        if self.converting {
            self.split_arguments(block);
        }
        let types = self.convert_types(&self.types_of(block.arguments(self)))?;
        self.retype_arguments(block, &types);
        Ok(block)
    }

    /// Likewise for each of `blocks`.
    pub fn converted_blocks(&mut self, blocks: &[Block]) -> Outcome<Vec<Block>> {
        blocks.iter().map(|&block| self.converted_block(block)).collect()
    }

    /// Gives the first arguments of `block` these types. Their uses are converted like those of a replaced result.
    pub fn retype_arguments(&mut self, block: Block, types: &[Type]) {
        for (index, &ty) in types.iter().enumerate().take(block.arguments(self).len()) {
            if block.arguments(self)[index].ty(self) != ty {
                let old = self.remove_argument(block, index);
                let new = self.insert_argument(block, index, ty);
                self.replace_value(old, new);
            }
        }
    }

    /// Moves the body of `from` into `to`; both are isolated from above. Under a conversion, a function's blocks
    /// then get their converted arguments: the entry's from its new type.
    pub fn move_body(&mut self, from: impl Into<Op>, to: impl Into<Op>) {
        let to = to.into();
        if let Some(body) = self.take_nested(from.into()) {
            self.set_nested(to, body);
            self.converted.iter_mut().for_each(|converted| converted.moved.push(to));
        }
    }

    /// Makes `new` stand for `old` from now on.
    pub fn replace_value(&mut self, old: Value, new: Value) {
        match &mut self.converted {
            Some(converted) => converted.record(old, new),
            None => {
                self.disturbed.extend(old.uses(&self.builder).map(|each| each.op));
                self.builder.replace_uses(old, new);
            }
        }
    }

    /// Replaces `op` with one value for each result, or with none if no result is used. The op that the rule has
    /// matched stays until the rule returns.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) -> Outcome {
        let op = op.into();
        let count = op.results(self).len();
        crate::ensure!(
            values.is_empty() || values.len() == count,
            "a rule gave {} values for {count} results",
            values.len()
        );
        if self.root == Some(op) {
            self.replacement = Some(Values::from_slice(values));
        } else {
            self.retire(op, values);
        }
        Ok(())
    }

    /// Like [`Rewriter::replace`], but outside a conversion the rule does not apply if a type would change.
    #[doc(hidden)]
    pub fn replace_alike(&mut self, op: Op, values: &[Value]) -> Outcome {
        let is_converted = self.converting && self.converted.is_some();
        let changes = |(old, &new): (Value, &Value)| old == new || !is_converted && old.ty(self) != new.ty(self);
        let loses_uses = values.is_empty() && !is_converted && op.results(self).any(|result| result.is_used(self));
        if loses_uses || op.results(self).zip(values).any(changes) {
            Err(NoMatch::SILENT)
        } else {
            self.replace(op, values)
        }
    }

    /// Replaces `op` with the results of `new`.
    pub fn replace_with(&mut self, op: impl Into<Op>, new: impl Into<Op>) -> Outcome {
        let values: Values = new.into().results(self).collect();
        self.replace(op, &values)
    }

    /// Replaces `op` with what its folder gave.
    #[doc(hidden)]
    pub fn replace_folded(&mut self, op: Op, folded: Option<Folded>) -> Outcome {
        let each = match folded.ok_or(NoMatch::SILENT)? {
            Folded::Each(each) => each,
            one => vec![one],
        };
        let values = each.into_iter().zip(op.result_types(self)).map(|(folded, ty)| match folded {
            Folded::Value(value) => Ok(value),
            Folded::Constant(attr) => self.materialize(op, attr, Some(ty)),
            Folded::Each(_) => Err(NoMatch::SILENT),
        });
        let values = values.collect::<Outcome<Values>>()?;
        self.replace(op, &values)
    }

    /// The constant that the dialect of `op` makes of `attr`: of the type `ty`, or else of the attribute's own.
    pub fn materialize(&mut self, op: impl Into<Op>, attr: Attr, ty: Option<Type>) -> Outcome<Value> {
        let dialect = op.into().def(self).dialect;
        ty.or(attr.ty()).and_then(|ty| self.constant(dialect, attr, ty)).ok_or(NoMatch::SILENT)
    }

    pub(super) fn retire(&mut self, op: Op, values: &[Value]) {
        lean::apart(|| {
            op.results(self).zip(values).for_each(|(old, &new)| self.replace_value(old, new));
            if self.builder.point == Point::Before(op) {
                self.builder.point = Point::after(op, self);
            }
            if let Some(converted) = &mut self.converted {
                return converted.retire(op, &mut self.builder);
            }
            let (body, disturbed) = (&self.builder, &mut self.disturbed);
            let mut release = |user: Op| {
                for operand in user.operands(body) {
                    operand.defining_op(body).into_iter().for_each(|definer| disturbed.push(definer));
                    // A value that is down to one use may now match a rule that asks for that.
                    let mut uses = operand.uses(body);
                    if let (Some(first), Some(second), None) = (uses.next(), uses.next(), uses.next()) {
                        disturbed.extend([first.op, second.op]);
                    }
                }
            };
            op.regions(body).iter().for_each(|region| region.visit(&mut release, body));
            release(op);
            self.builder.erase(op);
        })
    }

    /// The result of `op`, which the rule has just built, or what that folds to.
    pub fn fold(&mut self, op: impl Into<Op>) -> Value {
        let op = op.into();
        self.order_operands(op);
        let has_constant = self.has_constant(op);
        for rule in self.patterns.of(op.def(self)).0.iter().filter(|rule| has_constant || !rule.needs_constant) {
            let (point, moves, outer) = (self.point, self.moves, self.replacement.take());
            let outcome = self.attempt(rule, op);
            let replacement = std::mem::replace(&mut self.replacement, outer);
            self.point = point;
            if let (Ok(()), Some(&[value])) = (outcome, replacement.as_deref()) {
                self.builder.erase(op);
                self.builder.moves = moves;
                return value;
            }
        }
        op.result(0, self)
    }

    /// Puts the constant operand of a commutative op on the right. Returns whether that changed anything.
    #[inline]
    pub(super) fn order_operands(&mut self, op: Op) -> bool {
        let (true, &[left, right]) = (op.has(Traits::COMMUTATIVE, self), op.operands(self)) else { return false };
        let swap = left.constant(self).is_some() && right.constant(self).is_none();
        if swap {
            self.set_operand(op, 0, right);
            self.set_operand(op, 1, left);
        }
        swap
    }

    /// Whether the rules that need a constant are worth a try.
    #[inline]
    fn has_constant(&self, op: Op) -> bool {
        let is_constant = |value: &Value| value.defining_op(self).is_some_and(|op| op.has(Traits::CONSTANT, self));
        op.operands(self).is_empty() || op.operands(self).iter().any(is_constant)
    }

    /// Asks for a symbol at the start of the nearest symbol table, unless one of this name is there by then.
    pub fn add_global(&mut self, name: Name, state: OpState) {
        self.requests.add_global(name, state, self.builder.location);
    }

    /// Asks for a new symbol, to be named `prefix` and a number. Until then, the declared attributes of ops can refer
    /// to it by the name that is returned.
    pub fn add_fresh_global(&mut self, prefix: &str, state: OpState) -> Name {
        let name = self.requests.provisional_name(prefix, self.owner);
        self.add_global(name, state);
        name
    }

    /// Runs one rule. Unless that has failed, or changed `op` in place, it leaves a `replacement`.
    #[inline(always)]
    fn attempt(&mut self, rule: &Rule, op: Op) -> Outcome {
        let op = self.op_at(op.index());
        let (first_new, moves, globals) = (self.op_bound(), self.moves, self.requests.globals.len());
        let outer = (self.root.replace(op), self.converting, self.location);
        (self.builder.point, self.builder.location, self.converting) =
            (Point::Before(op), op.location(self), rule.converts);
        let mut outcome = match rule.closure {
            None => (rule.apply)(op, self),
            Some(closure) => closure(op, self),
        };
        if outcome.is_ok() {
            outcome = self.check_available(first_new);
        }
        (self.root, self.converting, self.builder.location) = outer;
        match &outcome {
            Ok(()) if self.requests.trace.is_some() => self.trace(rule, op),
            Ok(()) => {}
            Err(refusal) => {
                if self.moves != moves {
                    self.give_up(op.location(self), rule, refusal);
                } else if self.op_bound() != first_new {
                    self.remove_built(first_new);
                }
                if self.replacement.is_some() {
                    self.replacement = None;
                }
                if self.requests.globals.len() > globals {
                    self.requests.globals.truncate(globals);
                }
            }
        }
        outcome
    }

    #[cold]
    fn trace(&mut self, rule: &Rule, op: Op) {
        let text = format!("'{}' rewritten by {} ({})", rule.root.name, rule.name, rule.origin);
        let (location, is_lenient) = (op.location(self), rule.is_lenient());
        let firing = super::Firing { location, text, rule: std::ptr::from_ref(rule) as usize, is_lenient };
        self.requests.trace.as_mut().expect("a trace is wanted").push(firing);
    }

    #[cold]
    fn give_up(&mut self, location: Location, rule: &Rule, refusal: &NoMatch) {
        let reason = refusal.0.as_deref().unwrap_or("a rule gave up halfway");
        self.damage
            .get_or_insert(Diagnostic::new(location, format!("'{}' op cannot be converted: {reason}", rule.root.name)));
    }

    #[inline(never)]
    fn check_available(&self, first_new: usize) -> Outcome {
        let Some(converted) = &self.converted else { return Ok(()) };
        for op in (first_new..self.op_bound()).map(Op::at).filter(|op| op.block(self).is_some()) {
            if converted.conversion.legality_of_built(op, self) == Legality::Legal {
                converted.conversion.check_available(op, self)?;
            } else if op.has(Traits::CONSTANT, self) && !self.has_rules_for(op.def(self)) {
                // A fold would only trade the op for a constant that this conversion cannot lower.
                return Err(NoMatch::SILENT);
            }
        }
        Ok(())
    }

    #[cold]
    fn remove_built(&mut self, first_new: usize) {
        let moves = self.moves;
        for op in (first_new..self.op_bound()).rev().map(Op::at) {
            self.builder.erase(op);
        }
        self.builder.moves = moves;
    }

    /// Applies the first of `rules` that matches `op`. Failing that, it gives the first reason that any had.
    #[inline]
    pub(super) fn apply_first(&mut self, rules: &[&Rule], op: Op) -> Outcome {
        if rules.is_empty() { Err(NoMatch::SILENT) } else { self.try_each(rules, op) }
    }

    fn try_each(&mut self, rules: &[&Rule], op: Op) -> Outcome {
        let (mut reason, mut has_constant) = (NoMatch::SILENT, None);
        for rule in rules {
            if rule.needs_constant && !*has_constant.get_or_insert_with(|| self.has_constant(op)) {
                continue;
            }
            match self.attempt(rule, op) {
                Ok(()) => {
                    if let Some(values) = self.replacement.take() {
                        self.retire(op, &values);
                    }
                    return Ok(());
                }
                Err(_) if self.damage.is_some() => break,
                Err(refusal) if reason.0.is_none() => reason = refusal,
                Err(_) => {}
            }
        }
        Err(reason)
    }

    /// The builder, and the state of the conversion.
    pub(super) fn parts(&mut self) -> (&mut Builder<'a>, Option<&mut Converted<'a>>) {
        (&mut self.builder, self.converted.as_mut())
    }
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl<'a> DerefMut for Rewriter<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Builder<'a> {
        &mut self.builder
    }
}
