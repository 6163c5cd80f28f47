//! Writes a pattern as a function: loops over the orders of swappable operands, tests that give up on one, then the
//! rewrite. Every variable of the model is one `let`.

use super::expr::{as_slice, is_direct};
use super::{Emitter, number};
use crate::model::attr::{AttrType, Presence};
use crate::model::field::{Arity, Field};
use crate::model::op::Op;
use crate::model::pattern::{
    Bound, Choice, Condition, Node, Number, OpMatch, Pattern, ResultTypes, Rewrite, Shape, Step, Term, Variable,
};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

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
    variables: &'a [Bound<'r>],
    /// Whether the order of two free operands can decide a match.
    order_matters: bool,
}

pub(super) fn rule_body<'r>(emitter: &Emitter<'_, 'r>, pattern: &Pattern<'r>) -> TokenStream {
    let order_matters = !pattern.conditions.is_empty() || has_equalities(&pattern.source);
    let (writer, mut tests) = (Writer { emitter, variables: &pattern.variables, order_matters }, Vec::new());
    writer.match_op(&pattern.source, &mut tests);
    let replacement = &pattern.rewrite.replacement;
    let finish = match writer.single_values(replacement) {
        Some(values) => quote!(return rw.replace_alike(v0, &[#(#values),*]);),
        None => {
            let values = writer.values(replacement.iter());
            quote!(let values = #values; return rw.replace_alike(v0, &values);)
        }
    };
    let has_loops = tests.iter().any(|test| matches!(test, Test::Loop(_)));
    let body = writer.guarded(tests, &pattern.conditions, &pattern.rewrite, finish, quote!(return NO_MATCH));
    let after_loops = has_loops.then(|| quote!(NO_MATCH));
    quote!(#body #after_loops)
}

pub(super) fn choice_body<'r>(emitter: &Emitter<'_, 'r>, choice: &Choice<'r>) -> TokenStream {
    let cases = choice.cases.iter().map(|case| {
        let (writer, mut tests) = (Writer { emitter, variables: &case.variables, order_matters: true }, Vec::new());
        case.parameters.iter().for_each(|node| writer.match_node(node, &mut tests));
        let (names, value) =
            (case.parameters.iter().map(|node| name(node.variable)), writer.value(&case.rewrite.replacement[0]).0);
        let body =
            writer.guarded(tests, &case.conditions, &case.rewrite, quote!(return Ok(#value);), quote!(break 'case));
        quote!('case: { let [#(#names),*] = values; #body };)
    });
    quote!(#(#cases)* Err(rewrite::NoMatch::SILENT))
}

impl<'r> Writer<'_, '_, 'r> {
    fn op(&self, index: usize) -> &Op<'r> {
        &self.emitter.model.ops[index]
    }

    /// What the accessor of `field` returns for the op in `variable`.
    fn read(&self, op: &Op<'_>, field: Field, variable: &TokenStream) -> TokenStream {
        let (step, index) = match field {
            Field::Operand(index) if is_direct(op, field) => (quote!(operand_of), number(index)),
            Field::Result(index) if is_direct(op, field) => (quote!(result_of), number(index)),
            _ => return self.emitter.read(op, field, variable, &quote!(rw)),
        };
        quote!(rw.#step(#variable, #index))
    }

    /// The steps and then `finish`, where the tests and conditions hold. Outside a loop, a failed one does `give_up`.
    fn guarded(
        &self,
        mut tests: Vec<Test>,
        conditions: &[Condition],
        rewrite: &Rewrite,
        finish: TokenStream,
        give_up: TokenStream,
    ) -> TokenStream {
        tests.extend(conditions.iter().map(|condition| require(self.condition(condition))));
        let steps = rewrite.steps.iter().map(|(variable, step)| self.step(*variable, step));
        let first_loop = tests.iter().position(|test| matches!(test, Test::Loop(_)));
        tests.into_iter().enumerate().rev().fold(quote!(#(#steps)* #finish), |rest, (position, test)| match test {
            Test::Statements(statements) => quote!(#statements #rest),
            Test::Refutable(binding) if first_loop.is_some_and(|first| first < position) => {
                quote!(#binding else { continue }; #rest)
            }
            Test::Refutable(binding) => quote!(#binding else { #give_up }; #rest),
            Test::Loop(head) => quote!(#head { #rest }),
        })
    }

    fn match_op(&self, matched: &OpMatch, tests: &mut Vec<Test>) {
        let (op, variable) = (self.op(matched.op), name(matched.variable));
        let mut swapped = Vec::new();
        for &(first, second) in &matched.swaps {
            let [(a, first), (b, second)] = [&matched.parts[first], &matched.parts[second]];
            if !first.is_free() || !second.is_free() || self.order_matters {
                let [a, b] = [a, b].map(|&field| self.read(op, field, &variable));
                let (x, y) = (name(first.variable), name(second.variable));
                tests.push(Test::Statements(quote!(let (a, b) = (#a, #b);)));
                tests.push(Test::Loop(quote!(for (#x, #y) in [(a, b), (b, a)])));
                swapped.extend([first.variable, second.variable]);
            }
        }
        for (field, node) in &matched.parts {
            let (own, read) = (name(node.variable), || self.read(op, *field, &variable));
            let value = match *field {
                _ if swapped.contains(&node.variable) => None,
                Field::Attr(index) => {
                    let index = number(index);
                    Some(quote!(rw.attr_of(#variable, #index)))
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

    fn match_node(&self, node: &Node, tests: &mut Vec<Test>) {
        let (own, bound) = (name(node.variable), &self.variables[node.variable]);
        if let Some(earlier) = node.same_as {
            let other = name(earlier);
            tests.push(require(match (&self.variables[earlier], bound) {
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
                tests.push(Test::Refutable(quote!(let Some(#op) = rw.definer_of(#own, #def))));
                self.match_op(inner, tests);
            }
            (Shape::Constant(inner), _) => {
                let attr = name(inner.variable);
                tests.push(Test::Refutable(quote!(let Some(#attr) = rw.constant_of(#own))));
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
        let bound = &self.variables[variable];
        let subject =
            if matches!(bound, Bound::Attr(_) | Bound::Constant) { quote!(ir::Attr) } else { quote!(ir::Type) };
        let test = self.emitter.shared_test(subject, test);
        match bound {
            Bound::Attr(_) => quote!(#own.is_some_and(#test)),
            Bound::Constant => quote!(#test(#own)),
            Bound::Matched(_) => quote!(#own.results(rw).all(|it| #test(it.ty(rw)))),
            Bound::Values(Arity::One, _) => quote!(#test(rw.own_type_of(#own))),
            _ => quote!(#own.values().iter().all(|it| #test(it.ty(rw)))),
        }
    }

    fn condition(&self, condition: &Condition) -> TokenStream {
        match condition {
            Condition::Type(pred, variable) | Condition::Attr(pred, variable) => {
                self.passes(*variable, self.emitter.pred(pred))
            }
            Condition::SameType(first, second) => {
                let (first, second) = (self.argument(first), self.argument(second));
                quote!(#first == #second)
            }
            Condition::Narrower(first, second) => {
                let (first, second) = (self.width(first), self.width(second));
                quote!(#first < #second)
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
        if matches!(self.variables[variable], Bound::Attr(_)) { own } else { quote!(Some(#own)) }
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
        let (own, bound) = (name(variable), &self.variables[variable]);
        match *bound {
            Bound::Values(Arity::Variadic, _) => (quote!(#own.clone()), Arity::Variadic, converts),
            Bound::Values(arity, _) => (own, arity, converts),
            Bound::Matched(op) | Bound::Built(op) => {
                let op = self.op(op);
                let field = result.or((op.results.len() == 1).then_some(0)).map_or(Field::AllResults, Field::Result);
                (self.read(op, field, &own), op.arity(field), converts && matches!(bound, Bound::Matched(_)))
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
        matches!(*term, Term::Variable(variable) if matches!(self.variables[variable], Bound::Given))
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
            Term::WidthOf(ty) => self.width(ty),
            Term::TypeOf(inner) if matches!(**inner, Term::Variable(v) if matches!(self.variables[v], Bound::Attr(_) | Bound::Constant)) =>
            {
                let attr = self.whole_attr(inner);
                quote!(#attr.ty().outcome()?)
            }
            Term::TypeOf(inner) => match self.raw_values(inner) {
                (value, Arity::One, true) => quote!(rw.type_of(#value)?),
                (value, Arity::One, false) => quote!(rw.own_type_of(#value)),
                (values, _, true) => quote!(rw.convert_types(&rw.types_of(#values.values()))?),
                (values, _, false) => quote!(rw.types_of(#values.values())),
            },
            &Term::Variable(variable) | &Term::Source(variable) => match &self.variables[variable] {
                Bound::Attr(ty) => self.emitter.decode(ty, name(variable)),
                &Bound::Matched(op) => self.emitter.handle(self.op(op), &name(variable)),
                Bound::Constant | Bound::Type | Bound::Blocks(_) | Bound::Given => name(variable),
                _ => self.value(term).0,
            },
            _ => self.value(term).0,
        }
    }

    fn width(&self, ty: &Term) -> TokenStream {
        let ty = self.one_type(ty);
        quote!(#ty.element().storage_width().outcome()?)
    }

    /// A helper may give a type, or a value that stands for its own.
    fn one_type(&self, term: &Term) -> TokenStream {
        let ty = self.argument(term);
        if self.is_given(term) { quote!(rewrite::Typed::get(#ty, rw)) } else { ty }
    }

    /// An attribute as it is stored, and not as its accessor gives it.
    fn whole_attr(&self, term: &Term) -> TokenStream {
        match *term {
            Term::Variable(variable) if matches!(self.variables[variable], Bound::Attr(_)) => {
                let attr = name(variable);
                quote!(#attr.outcome()?)
            }
            _ => self.argument(term),
        }
    }

    fn attribute(&self, term: &Term, ty: &AttrType<'_>) -> TokenStream {
        match *term {
            Term::Absent => quote!(None),
            Term::Variable(variable) if !matches!(self.variables[variable], Bound::Given | Bound::Type) => {
                self.stored_attr(variable)
            }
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
            Step::Constant(attr, None) => {
                let attr = self.whole_attr(attr);
                quote!(let #own = rw.materialize(v0, #attr, None)?;)
            }
            Step::Constant(attr, Some(ty)) => {
                let (attr, ty) = (self.whole_attr(attr), self.one_type(ty));
                quote!(let (attr, ty) = (#attr, #ty); let #own = rw.materialize(v0, attr, Some(ty))?;)
            }
            Step::Choose(index, values) => {
                let (function, values) =
                    (self.emitter.choice_function(*index), values.iter().map(|value| self.raw_values(value).0));
                quote!(let #own = #function([#(#values),*], rw)?;)
            }
            Step::Number(Number::Width(of), ty) => {
                let (width, ty) = (self.width(of), self.one_type(ty));
                quote!(let #own = rewrite::constant::int_of(#ty, i128::from(#width), rw).outcome()?;)
            }
            Step::Number(Number::Int(value), ty) => {
                let (value, ty) = (Literal::i64_unsuffixed(*value), self.one_type(ty));
                quote!(let #own = rewrite::constant::int_of(#ty, #value, rw).outcome()?;)
            }
            Step::Number(Number::Float(value), ty) => {
                let (bits, ty) = (Literal::u64_unsuffixed(value.to_bits()), self.one_type(ty));
                quote!(let #own = ir::Attr::float(#ty, f64::from_bits(#bits)).outcome()?;)
            }
            Step::Evaluate(op, operands, ty) => {
                let (def, ty) = (self.emitter.descriptor(&self.op(*op).path()), self.one_type(ty));
                let operands = operands.iter().map(|operand| self.whole_attr(operand));
                quote!(let #own = rewrite::constant::evaluate(#def, &[#(#operands),*], #ty).outcome()?;)
            }
            Step::WithElement(shape, element) => {
                let (shape, element) = (self.one_type(shape), self.one_type(element));
                quote!(let #own = #shape.with_element(#element.element());)
            }
            Step::VectorOf(length, element) => {
                let element = self.one_type(element);
                quote!(let #own = ir::Type::vector(#length, #element);)
            }
            Step::Build(index, parts, types) => self.build(&own, self.op(*index), parts, types),
        }
    }

    fn is_list_of_types(&self, term: &Term) -> bool {
        matches!(term, Term::TypeOf(inner) if self.raw_values(inner).1 != Arity::One)
    }

    /// Builds an op that needs no `OpState`. Its parts are still worked out in their order.
    fn build_plain(&self, own: &TokenStream, op: &Op<'_>, parts: &[(Field, Term)], types: &ResultTypes) -> TokenStream {
        let (mut lets, mut operands, mut attrs) = (TokenStream::new(), Vec::new(), Vec::new());
        let mut bind = |position: usize, value: TokenStream| {
            if value.clone().into_iter().count() == 1 {
                return value;
            }
            let name = format_ident!("p{position}");
            lets.extend(quote!(let #name = #value;));
            quote!(#name)
        };
        for (position, (field, term)) in parts.iter().enumerate() {
            if let Field::Attr(index) = *field {
                attrs.resize(attrs.len().max(index + 1), quote!(None));
                attrs[index] = bind(position, self.attribute(term, &op.attrs[index].ty));
            } else {
                operands.push(bind(position, self.value(term).0));
            }
        }
        let (def, position) = (self.emitter.descriptor(&op.path()), parts.len());
        let arguments = quote!(#def, &[#(#operands),*], &[#(#attrs),*]);
        let types = match types {
            ResultTypes::Derived if op.results.is_empty() => quote!([]),
            ResultTypes::Derived => return quote!(#lets let #own = rw.plain_inferred(#arguments);),
            ResultTypes::OfRoot => return quote!(#lets let #own = rw.plain_like(#arguments, v0)?;),
            ResultTypes::Given(terms) => {
                let types = terms.iter().zip(position..).map(|(term, position)| bind(position, self.argument(term)));
                quote!([#(#types),*])
            }
        };
        quote!(#lets let #own = rw.plain(#arguments, &#types);)
    }

    fn build(&self, own: &TokenStream, op: &Op<'_>, parts: &[(Field, Term)], types: &ResultTypes) -> TokenStream {
        let has_lists = matches!(types, ResultTypes::Given(terms) if terms.iter().any(|it| self.is_list_of_types(it)));
        if super::op::is_plain(op) && !has_lists {
            return self.build_plain(own, op, parts, types);
        }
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
            ResultTypes::OfRoot => quote!(.results(&rw.result_types_of(v0)?)),
            ResultTypes::Given(terms) => {
                let lists = terms
                    .iter()
                    .map(|term| (self.argument(term), self.is_list_of_types(term)))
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

fn has_equalities(matched: &OpMatch) -> bool {
    let in_node = |node: &Node| match &node.shape {
        Shape::Op(inner) => has_equalities(inner),
        Shape::Constant(inner) => inner.same_as.is_some(),
        Shape::List(_) => true,
        _ => false,
    };
    matched.parts.iter().any(|(_, node)| node.same_as.is_some() || in_node(node))
}
