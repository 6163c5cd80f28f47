//! Writes each rule as a function: loops over the orders of swappable operands, tests that give up on one, then the
//! rewrite. Every variable of the model is one `let`.

use super::expr::as_slice;
use super::sketch::sketch;
use super::{Emitter, constant, documentation, number, origin};
use crate::model::attr::{AttrType, Presence};
use crate::model::hook::{Hook, label};
use crate::model::op::{Arity, Field, Op};
use crate::model::rewrite::{ResultTypes, Step, Term};
use crate::model::rule::{Action, Bound, Condition, Home, Pattern, Variable};
use crate::model::source::{Node, OpMatch, Shape};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

impl<'r> Emitter<'_, 'r> {
    pub(super) fn pattern_sets(&self) -> TokenStream {
        let sets: Vec<_> = self.model.sets.iter().copied().filter(|&set| self.is_here(set)).collect();
        let items = sets.iter().map(|&set| {
            let (constant, name, docs, rules) = (constant(set), set.name(), documentation("", set), self.rules(Home::Set(set)));
            quote!(#docs pub static #constant: rewrite::PatternSet = rewrite::PatternSet { name: #name, rules: &[#(#rules),*] };)
        });
        let names = sets.iter().map(|&set| constant(set));
        let all = (!sets.is_empty()).then(|| {
            quote! {
                /// The pattern sets of this module.
                pub static PATTERN_SETS: &[&rewrite::PatternSet] = &[#(&#names),*];
            }
        });
        quote!(#(#items)* #all)
    }

    fn rule_function(&self, body: TokenStream) -> proc_macro2::Ident {
        self.shared(
            "rule",
            &body,
            |name| quote!(fn #name(v0: ir::Op, rw: &mut rewrite::Rewriter<'_>) -> rewrite::Outcome { #body }),
        )
    }

    /// The user's rules for built-in sets and dialects, as sets with the names that the runtime knows those by.
    pub(super) fn additions(&self) -> Vec<TokenStream> {
        let mut homes = Vec::new();
        for rule in self.model.rules.iter().filter(|rule| rule.is_addition && self.module.is_empty()) {
            if !homes.contains(&rule.home) {
                homes.push(rule.home);
            }
        }
        let named = homes.into_iter().map(|home| match home {
            Home::Set(set) => (set.name(), self.rules_where(home, true)),
            Home::Folds(_) => ("fold", self.rules_where(home, true)),
            Home::Canonicalizations(_) => ("canonicalize", self.rules_where(home, true)),
        });
        let folders = self.added_ops().filter_map(|op| Some(("fold", vec![self.folder(op, op.folder.as_ref()?)])));
        named
            .chain(folders)
            .map(|(name, rules)| quote!(rewrite::PatternSet { name: #name, rules: &[#(#rules),*] }))
            .collect()
    }

    pub(super) fn rules(&self, home: Home<'r>) -> Vec<TokenStream> {
        self.rules_where(home, false)
    }

    fn rules_where(&self, home: Home<'r>, is_addition: bool) -> Vec<TokenStream> {
        let rules =
            self.model.rules.iter().filter(|rule| rule.home == home && rule.is_addition == is_addition).map(|rule| {
                let root = &self.model.ops[rule.root];
                let body = match &rule.action {
                    Action::Pattern(pattern) => Writer { emitter: self, pattern }.function(),
                    Action::Native(call) => {
                        let arguments =
                            std::iter::once(self.handle(root, &quote!(v0))).chain(self.arguments(call, None));
                        self.invoke(&call.hook, arguments.chain([quote!(rw)]))
                    }
                };
                let (name, root, origin, function) =
                    (label(rule.record), self.descriptor(&root.path()), origin(rule.record), self.rule_function(body));
                let (benefit, declarative, converts) =
                    (rule.benefit, matches!(rule.action, Action::Pattern(_)), rule.converts);
                let source = if let Action::Pattern(pattern) = &rule.action { Some(&pattern.source) } else { rule.example.as_ref() };
                let sketch = source.filter(|_| self.model.ops[rule.root].meaning.is_some()).map(|source| sketch(source, self.model));
                let sketch = sketch.or_else(|| rule.record.is_a("FoldByMeaning").then(|| "k".to_owned()));
                let sketched = (sketch.is_some() || rule.is_lenient).then(|| {
                    let (sketch, is_lenient) = (sketch.unwrap_or_default(), rule.is_lenient);
                    quote!(.sketched(#sketch, #is_lenient))
                });
                quote!(rewrite::Rule::new(#name, #root, #benefit, (#declarative, #converts), #origin, #function) #sketched)
            });
        rules.collect()
    }

    pub(super) fn folder(&self, op: &Op<'_>, hook: &Hook) -> TokenStream {
        let call = self.invoke(hook, [self.handle(op, &quote!(v0)), quote!(rw)]);
        let function = self.rule_function(quote!(let folded = #call; rw.replace_folded(v0, folded)));
        let (name, root, origin) = (op.record.name(), self.descriptor(&op.path()), origin(op.record));
        quote!(rewrite::Rule::new(#name, #root, 0, (false, false), #origin, #function))
    }
}

fn name(variable: Variable) -> TokenStream {
    let name = format_ident!("v{variable}");
    quote!(#name)
}

/// One step of matching: statements, a `let` that may fail, or the head of a loop that the rest runs in.
enum Test {
    Statements(TokenStream),
    Refutable(TokenStream),
    Loop(TokenStream),
}

struct Writer<'a, 'm, 'r> {
    emitter: &'a Emitter<'m, 'r>,
    pattern: &'a Pattern<'r>,
}

impl<'r> Writer<'_, '_, 'r> {
    fn op(&self, index: usize) -> &Op<'r> {
        &self.emitter.model.ops[index]
    }

    fn function(&self) -> TokenStream {
        let mut tests = Vec::new();
        self.match_op(&self.pattern.source, &mut tests);
        tests.extend(self.pattern.conditions.iter().map(|condition| require(self.condition(condition))));
        let steps = self.pattern.rewrite.steps.iter().map(|(variable, step)| self.step(*variable, step));
        let replacement = &self.pattern.rewrite.replacement;
        let finish = match self.single_values(replacement) {
            Some(values) => quote!(return rw.replace_alike(v0, &[#(#values),*]);),
            None => {
                let values = self.values(replacement.iter());
                quote!(let values = #values; return rw.replace_alike(v0, &values);)
            }
        };
        let rewrite = quote!(#(#steps)* #finish);
        let first_loop = tests.iter().position(|test| matches!(test, Test::Loop(_)));
        let body = tests.into_iter().enumerate().rev().fold(rewrite, |rest, (position, test)| match test {
            Test::Statements(statements) => quote!(#statements #rest),
            Test::Refutable(binding) if first_loop.is_some_and(|first| first < position) => {
                quote!(#binding else { continue }; #rest)
            }
            Test::Refutable(binding) => quote!(#binding else { return NO_MATCH }; #rest),
            Test::Loop(head) => quote!(#head { #rest }),
        });
        let after_loops = first_loop.map(|_| quote!(NO_MATCH));
        quote!(#body #after_loops)
    }

    fn match_op(&self, matched: &OpMatch, tests: &mut Vec<Test>) {
        let (op, variable) = (self.op(matched.op), name(matched.variable));
        let mut swapped = Vec::new();
        for &(first, second) in &matched.swaps {
            let [(a, first), (b, second)] = [&matched.parts[first], &matched.parts[second]];
            if !first.is_free()
                || !second.is_free()
                || !self.pattern.conditions.is_empty()
                || self.has_equalities(&self.pattern.source)
            {
                let [a, b] = [a, b].map(|&field| self.emitter.read(op, field, &variable, &quote!(rw)));
                let (x, y) = (name(first.variable), name(second.variable));
                tests.push(Test::Statements(quote!(let (a, b) = (#a, #b);)));
                tests.push(Test::Loop(quote!(for (#x, #y) in [(a, b), (b, a)])));
                swapped.extend([first.variable, second.variable]);
            }
        }
        for (field, node) in &matched.parts {
            let (own, read) = (name(node.variable), || self.emitter.read(op, *field, &variable, &quote!(rw)));
            let value = match *field {
                _ if swapped.contains(&node.variable) => None,
                Field::Attr(index) => {
                    let index = number(index);
                    Some(quote!(#variable.attr_or_default(#index, rw)))
                }
                Field::Operand(_) if op.arity(*field) == Arity::Variadic => {
                    Some(read()).map(|values| quote!(ir::Values::from_slice(#values)))
                }
                _ if op.arity(*field) == Arity::Variadic => Some(read()).map(|blocks| quote!(#blocks.to_vec())),
                _ => Some(read()),
            };
            tests.extend(value.map(|value| Test::Statements(quote!(let #own = #value;))));
            self.match_node(node, tests);
        }
    }

    fn has_equalities(&self, matched: &OpMatch) -> bool {
        let in_node = |node: &Node| match &node.shape {
            Shape::Op(inner) => self.has_equalities(inner),
            Shape::Constant(inner) => inner.same_as.is_some(),
            Shape::List(_) => true,
            _ => false,
        };
        matched.parts.iter().any(|(_, node)| node.same_as.is_some() || in_node(node))
    }

    fn match_node(&self, node: &Node, tests: &mut Vec<Test>) {
        let (own, bound) = (name(node.variable), &self.pattern.variables[node.variable]);
        if let Some(earlier) = node.same_as {
            let other = name(earlier);
            tests.push(require(match (&self.pattern.variables[earlier], bound) {
                (Bound::Matched(_), _) => quote!(#own.defining_op(rw) == Some(#other)),
                (Bound::Attr(_) | Bound::Constant, _) => {
                    let (own, other) = (self.stored_attr(node.variable), self.stored_attr(earlier));
                    quote!(#own == #other)
                }
                _ => quote!(#own == #other),
            }));
        }
        tests.extend(node.test.as_ref().map(|test| require(self.passes(node.variable, self.emitter.pred(test)))));
        match (&node.shape, bound) {
            (Shape::Op(inner), _) => {
                let (op, def) = (name(inner.variable), self.emitter.descriptor(&self.op(inner.op).path()));
                tests.push(Test::Refutable(
                    quote!(let Some(#op) = #own.defining_op(rw).filter(|op| op.def(rw) == #def)),
                ));
                self.match_op(inner, tests);
            }
            (Shape::Constant(inner), _) => {
                let attr = name(inner.variable);
                tests.push(Test::Refutable(quote!(let Some(#attr) = #own.constant(rw))));
                self.match_node(inner, tests);
            }
            (Shape::Int(value), _) => {
                let value = Literal::i64_unsuffixed(*value);
                tests.push(require(self.passes(node.variable, quote!(ir::predicate::is_int(it, #value)))));
            }
            (Shape::Equals(value), Bound::Attr(ty)) => {
                let expected = self.emitter.encode(ty, false, self.emitter.expr(value));
                tests.push(require(quote!(#own == #expected)));
            }
            (Shape::List(items), _) => {
                let names = items.iter().map(|item| name(item.variable));
                tests.push(Test::Refutable(quote!(let &[#(#names),*] = #own.values())));
                items.iter().for_each(|item| self.match_node(item, tests));
            }
            _ => {}
        }
    }

    /// Whether an attribute, or the type of each value, passes a test of `it`.
    fn passes(&self, variable: Variable, test: TokenStream) -> TokenStream {
        let own = name(variable);
        let bound = &self.pattern.variables[variable];
        let subject =
            if matches!(bound, Bound::Attr(_) | Bound::Constant) { quote!(ir::Attr) } else { quote!(ir::Type) };
        let test = self.emitter.shared_test(subject, test);
        match bound {
            Bound::Attr(_) => quote!(#own.is_some_and(#test)),
            Bound::Constant => quote!(#test(#own)),
            Bound::Matched(_) => quote!(#own.results(rw).all(|it| #test(it.ty(rw)))),
            Bound::Values(Arity::One, _) => quote!(#test(#own.ty(rw))),
            _ => quote!(#own.values().iter().all(|it| #test(it.ty(rw)))),
        }
    }

    fn condition(&self, condition: &Condition) -> TokenStream {
        match condition {
            Condition::Type(pred, variable) | Condition::Attr(pred, variable) => {
                self.passes(*variable, self.emitter.pred(pred))
            }
            Condition::Where(call, terms) => {
                let arguments = terms.iter().map(|term| self.argument(term)).chain(self.emitter.arguments(call, None));
                self.emitter.invoke(&call.hook, arguments.chain([quote!(rw)]))
            }
        }
    }

    /// A bound attribute, as an `Option`.
    fn stored_attr(&self, variable: Variable) -> TokenStream {
        let own = name(variable);
        if matches!(self.pattern.variables[variable], Bound::Attr(_)) { own } else { quote!(Some(#own)) }
    }

    /// The values of `term` as they stand in the IR, how many they are, and whether they are still to be converted.
    fn raw_values(&self, term: &Term) -> (TokenStream, Arity, bool) {
        let (variable, result, converts) = match *term {
            Term::Variable(variable) => (variable, None, true),
            Term::Source(variable) => (variable, None, false),
            Term::Result(variable, index, converts) => (variable, Some(index), converts),
            Term::List(ref items) => return (self.values(items.iter()), Arity::Variadic, false),
            _ => return (quote!(None::<ir::Value>), Arity::Optional, false),
        };
        let (own, bound) = (name(variable), &self.pattern.variables[variable]);
        match *bound {
            Bound::Values(Arity::Variadic, _) => (quote!(#own.clone()), Arity::Variadic, converts),
            Bound::Values(arity, _) => (own, arity, converts),
            Bound::Matched(op) | Bound::Built(op) => {
                let op = self.op(op);
                let field = result.or((op.results.len() == 1).then_some(0)).map_or(Field::AllResults, Field::Result);
                (
                    self.emitter.read(op, field, &own, &quote!(rw)),
                    op.arity(field),
                    converts && matches!(bound, Bound::Matched(_)),
                )
            }
            _ => (own, Arity::One, false),
        }
    }

    fn value(&self, term: &Term) -> (TokenStream, Arity) {
        match self.raw_values(term) {
            (values, arity, false) => (values, arity),
            (value, Arity::One, true) => (quote!(rw.converted(#value)?), Arity::One),
            (value, Arity::Optional, true) => (quote!(#value.map(|it| rw.converted(it)).transpose()?), Arity::Optional),
            (values, Arity::Variadic, true) => (quote!(rw.converted_all(#values)?), Arity::Variadic),
        }
    }

    fn is_given(&self, term: &Term) -> bool {
        matches!(*term, Term::Variable(variable) if matches!(self.pattern.variables[variable], Bound::Given))
    }

    /// The value of each of `terms`, if each is exactly one that needs no conversion.
    fn single_values(&self, terms: &[Term]) -> Option<Vec<TokenStream>> {
        let single = |term| match self.raw_values(term) {
            (value, Arity::One, false) if !self.is_given(term) => Some(value),
            _ => None,
        };
        terms.iter().map(single).collect()
    }

    /// All the values of `terms`, as one list.
    fn values<'t>(&self, terms: impl Iterator<Item = &'t Term>) -> TokenStream {
        let parts: Vec<_> = terms.map(|term| (self.value(term), self.is_given(term))).collect();
        let values = parts.iter().map(|part| &part.0.0);
        match parts.iter().all(|((_, arity), given)| *arity == Arity::One && !given) {
            true => quote!(ir::Values::from_slice(&[#(#values),*])),
            false => quote!(ir::Values::from_vec([#(#values.values()),*].concat())),
        }
    }

    /// What a hook is given for `term`.
    fn argument(&self, term: &Term) -> TokenStream {
        match term {
            Term::Literal(expr) => self.emitter.expr(expr),
            Term::Absent => quote!(None),
            Term::IntOfRoot(value) => {
                let value = Literal::i64_unsuffixed(*value);
                quote!(rewrite::constant::int_of(rw.type_of(v0.result(0, rw))?, #value, rw).outcome()?)
            }
            Term::TypeOf(inner) => match self.raw_values(inner) {
                (value, Arity::One, true) => quote!(rw.type_of(#value)?),
                (value, Arity::One, false) => quote!(#value.ty(rw)),
                (values, _, true) => quote!(rw.convert_types(&rw.types_of(#values.values()))?),
                (values, _, false) => quote!(rw.types_of(#values.values())),
            },
            &Term::Variable(variable) | &Term::Source(variable) => match &self.pattern.variables[variable] {
                Bound::Attr(ty) => self.emitter.decode(ty, name(variable)),
                &Bound::Matched(op) => self.emitter.handle(self.op(op), &name(variable)),
                Bound::Constant | Bound::Blocks(_) | Bound::Given => name(variable),
                _ => self.value(term).0,
            },
            _ => self.value(term).0,
        }
    }

    fn attribute(&self, term: &Term, ty: &AttrType<'_>) -> TokenStream {
        match *term {
            Term::Absent => quote!(None),
            Term::Variable(variable) if !self.is_given(term) => self.stored_attr(variable),
            _ if ty.presence == Presence::Optional && self.is_given(term) && !ty.input.starts_with('&') => {
                let (input, value) = (self.emitter.rust(&ty.input), self.argument(term));
                self.emitter.encode(ty, true, quote!(Option::<#input>::from(#value)))
            }
            _ => self.emitter.encode(ty, false, self.argument(term)),
        }
    }

    fn step(&self, variable: Variable, step: &Step) -> TokenStream {
        let own = name(variable);
        match step {
            Step::Helper(call, terms) => {
                let arguments = terms.iter().map(|term| self.argument(term)).chain(self.emitter.arguments(call, None));
                let call = self.emitter.invoke(&call.hook, arguments.chain([quote!(rw)]));
                quote!(let #own = #call.outcome()?;)
            }
            Step::Constant(attr, ty) => {
                let is_bound = matches!(attr, Term::Variable(_));
                let attr = match *attr {
                    Term::Variable(bound) if matches!(self.pattern.variables[bound], Bound::Attr(_)) => {
                        Some(name(bound)).map(|attr| quote!(#attr.outcome()?))
                    }
                    _ => Some(self.argument(attr)),
                };
                match ty.as_ref().map(|ty| self.argument(ty)) {
                    None if is_bound => quote!(let #own = rw.materialize(v0, #attr, None)?;),
                    ty => {
                        let ty = super::op::optional(ty);
                        quote!(let (attr, ty) = (#attr, #ty); let #own = rw.materialize(v0, attr, ty)?;)
                    }
                }
            }
            Step::Build(index, parts, types) => self.build(&own, self.op(*index), parts, types),
        }
    }

    fn build(&self, own: &TokenStream, op: &Op<'_>, parts: &[(Field, Term)], types: &ResultTypes) -> TokenStream {
        // Where no sizes are kept, neighbouring single operands are added at once.
        let is_single = |field: Field| matches!(field, Field::Operand(_)) && op.arity(field) == Arity::One;
        let joins = op.operands.iter().all(|each| each.arity == Arity::One);
        let runs = parts.chunk_by(|a, b| joins && is_single(a.0) && is_single(b.0));
        let parts = runs.map(|run| (run, run[0].0, &run[0].1)).map(|(run, field, term)| match field {
            Field::Attr(index) => {
                let (attr, index) = (self.attribute(term, &op.attrs[index].ty), number(index));
                quote!(.attr_at(#index, #attr))
            }
            _ if is_single(field) => {
                let values = run.iter().map(|part| self.value(&part.1).0);
                quote!(.operands(&[#(#values),*]))
            }
            Field::Operand(_) => {
                let values = self.value(term).0;
                quote!(.operands(#values.values()))
            }
            _ => {
                let blocks = as_slice(op.arity(field), self.argument(term));
                quote!(.successors(&rw.converted_blocks(&(#blocks)[..])?))
            }
        });
        let types = match types {
            ResultTypes::Derived if op.results.is_empty() => quote!(),
            ResultTypes::Derived => quote!(.infer_results(rw)),
            ResultTypes::OfRoot => quote!(.results(&rw.convert_types(&v0.result_types(rw))?)),
            ResultTypes::Given(terms) => {
                let is_list =
                    |term: &Term| matches!(term, Term::TypeOf(inner) if self.raw_values(inner).1 != Arity::One);
                let lists = terms
                    .iter()
                    .map(|term| (self.argument(term), is_list(term)))
                    .map(|(ty, list)| if list { quote!(&#ty) } else { quote!(&[#ty]) });
                quote!(#(.results(#lists))*)
            }
        };
        let def = self.emitter.descriptor(&op.path());
        quote! {
            let state = &mut ir::OpState::new(#def);
            let state = state #(#parts)* #types;
            let #own = rw.insert(state);
        }
    }
}

fn require(condition: TokenStream) -> Test {
    Test::Refutable(quote!(let true = #condition))
}
