//! The result side of a pattern: a list of steps, each of which binds a variable.

use super::attr::{AttrType, Presence};
use super::checker::{Checker, can_meet, is_directive};
use super::field::{Arity, Field};
use super::hook::{Expr, label};
use super::pattern::{Bound, Number, ResultTypes, Rewrite, Step, Term, Variable};
use super::{Fields, Result};
use crate::tablegen::{Dag, Record, Value};

/// The most fragments inside one another, and the most that one rule may use.
const DEEPEST: usize = 32;
const MOST_FRAGMENTS: usize = 10_000;

type Argument<'r> = (Value<'r>, Option<&'r str>);

struct Builder<'c, 'm, 'r> {
    checker: &'c mut Checker<'m, 'r>,
    /// A choice has none.
    root: Option<usize>,
    steps: Vec<(Variable, Step)>,
    /// The parameters of each fragment that is being written out, the innermost last.
    frames: Vec<Vec<(&'r str, Term)>>,
    fragments: usize,
}

impl<'r> Checker<'_, 'r> {
    pub fn rewrite(&mut self, results: Vec<Dag<'r>>, root: usize) -> Result<Rewrite> {
        let mut builder = Builder::new(self, Some(root));
        let mut terms = results.into_iter().map(|dag| builder.dag(dag)).collect::<Result<Vec<_>>>()?;
        let (steps, op) = (builder.steps, &self.model.ops[root]);
        let fixed = op.results.iter().all(|result| result.arity == Arity::One);
        let (mut replacement, mut count) = (Vec::new(), Some(0));
        while count.is_some_and(|count| count < op.results.len()) && (fixed || replacement.is_empty()) {
            let Some(term) = terms.pop() else { break };
            count = count.zip(self.count(&term)?).map(|(count, more)| count + more);
            replacement.insert(0, term);
        }
        if let Some(count) = count.filter(|&count| fixed && count != op.results.len() && !replacement.is_empty()) {
            return Err(self.error(format!(
                "'{}' has {} result(s), but is replaced with {count}",
                op.record.name(),
                op.results.len()
            )));
        }
        for (term, result) in replacement.iter().zip(&op.results).filter(|_| replacement.len() == op.results.len()) {
            if !can_meet(&self.kinds(term), &result.kinds, self.converts) {
                return Err(self.error(format!(
                    "the replacement can never be {}, as the result '{}' is",
                    result.summary, result.name
                )));
            }
        }
        Ok(Rewrite { steps, replacement })
    }

    /// An argument of a `Where`, which sees the source and builds nothing.
    pub fn source_term(&mut self, argument: Argument<'r>) -> Result<Term> {
        let mut builder = Builder::new(self, None);
        let term = builder.term(argument)?;
        if !builder.steps.is_empty() {
            return Err(self.error("a condition cannot build anything"));
        }
        Ok(match term {
            Term::Variable(variable) => Term::Source(variable),
            Term::Result(op, index, _) => Term::Result(op, index, false),
            other => other,
        })
    }

    /// A type in a condition. A value stands for the type that it has in the source.
    pub fn source_type(&mut self, argument: Argument<'r>) -> Result<Term> {
        let term = self.source_term(argument)?;
        Builder::new(self, None).one_type(term)
    }

    /// The result of a case of a choice.
    pub fn one_value(&mut self, result: Dag<'r>) -> Result<Rewrite> {
        let mut builder = Builder::new(self, None);
        let (value, steps) = (builder.dag(result)?, builder.steps);
        if self.is_one_value(&value) {
            Ok(Rewrite { steps, replacement: vec![value] })
        } else {
            Err(self.error("expected exactly one value"))
        }
    }

    fn is_one_value(&self, term: &Term) -> bool {
        !matches!(term, Term::List(_)) && self.count(term).is_ok_and(|count| count == Some(1))
    }

    /// How many values `term` gives, if that is known here.
    fn count(&self, term: &Term) -> Result<Option<usize>> {
        let one = |arity: Arity| (arity == Arity::One).then_some(1);
        match term {
            Term::Variable(variable) | Term::Source(variable) => match self.variables[*variable] {
                Bound::Values(arity, _) => Ok(one(arity)),
                Bound::Matched(op) | Bound::Built(op) => {
                    Ok(self.model.ops[op].results.iter().map(|result| one(result.arity)).sum())
                }
                Bound::Made | Bound::Given => Ok(Some(1)),
                _ => Err(self
                    .error(format!("'${}' is not a value", self.name_of(*variable)))
                    .with_help("(constant $attribute) makes one")),
            },
            Term::Result(op, index, _) => Ok(self.op_of(*op).and_then(|op| one(op.results[*index].arity))),
            Term::List(items) => items.iter().map(|item| self.count(item)).sum(),
            Term::Absent => Ok(Some(0)),
            _ => Err(self.error("expected a value")),
        }
    }

    fn name_of(&self, variable: Variable) -> &'r str {
        self.names.iter().find(|known| known.1 == variable).map_or("_", |known| known.0)
    }

    fn op_of(&self, variable: Variable) -> Option<&super::op::Op<'r>> {
        if let Bound::Matched(op) | Bound::Built(op) = self.variables[variable] {
            Some(&self.model.ops[op])
        } else {
            None
        }
    }

    fn kinds(&self, term: &Term) -> Vec<&'r str> {
        match *term {
            Term::Variable(variable) | Term::Source(variable) => {
                match (&self.variables[variable], self.op_of(variable)) {
                    (Bound::Values(_, kinds), _) => kinds.clone(),
                    (_, Some(op)) if op.results.len() == 1 => op.results[0].kinds.clone(),
                    _ => Vec::new(),
                }
            }
            Term::Result(op, index, _) => self.op_of(op).map_or(Vec::new(), |op| op.results[index].kinds.clone()),
            _ => Vec::new(),
        }
    }
}

impl<'c, 'm, 'r> Builder<'c, 'm, 'r> {
    fn new(checker: &'c mut Checker<'m, 'r>, root: Option<usize>) -> Self {
        Builder { checker, root, steps: Vec::new(), frames: Vec::new(), fragments: 0 }
    }

    fn choose(&mut self, choice: Record<'r>, dag: Dag<'r>) -> Result<Term> {
        let (choices, name) = (&self.checker.model.choices, label(choice));
        let index = choices.iter().position(|known| known.record == choice);
        let index = index.ok_or_else(|| self.checker.error(format!("'{name}' must be defined before it")))?;
        let (count, values) = (choices[index].cases[0].parameters.len(), self.terms(dag.args)?);
        if values.len() != count || !values.iter().all(|value| self.checker.is_one_value(value)) {
            return Err(self.checker.error(format!("'{name}' takes {count} value(s)")));
        }
        self.step(dag.name, Bound::Made, Step::Choose(index, values))
    }

    fn step(&mut self, name: Option<&'r str>, bound: Bound<'r>, step: Step) -> Result<Term> {
        let variable = self.checker.fresh(bound);
        self.steps.push((variable, step));
        self.named(name, variable)
    }

    fn named(&mut self, name: Option<&'r str>, variable: Variable) -> Result<Term> {
        if let Some(name) = name {
            if self.checker.find(name).is_some() {
                return Err(self.checker.error(format!("'${name}' is bound twice")));
            }
            self.checker.names.push((name, variable));
        }
        Ok(Term::Variable(variable))
    }

    fn term(&mut self, argument: Argument<'r>) -> Result<Term> {
        let (model, record) = (self.checker.model, self.checker.record);
        match argument {
            (Value::Unset, None | Some("_")) => Ok(Term::Absent),
            (Value::Unset, Some(name)) => {
                match self.frames.last().and_then(|frame| frame.iter().find(|each| each.0 == name)) {
                    Some((_, term)) => Ok(term.clone()),
                    None => self.checker.lookup(name).map(Term::Variable),
                }
            }
            (Value::Dag(mut dag), name) => {
                dag.name = dag.name.or(name);
                self.dag(dag)
            }
            (Value::Def(constraint), _) if constraint.is_a("TypeConstraint") => {
                match model.only_type(constraint, record)? {
                    Some(only) => Ok(Term::Literal(only)),
                    None => Err(self.checker.error(format!("more than one type is {}", constraint.text("summary")?))),
                }
            }
            (value, _) => model.expr(value, record).map(Term::Literal),
        }
    }

    fn terms(&mut self, arguments: Vec<Argument<'r>>) -> Result<Vec<Term>> {
        arguments.into_iter().map(|argument| self.term(argument)).collect()
    }

    /// A value where a type is expected stands for its type.
    fn type_term(&mut self, term: Term) -> Result<Term> {
        match term {
            Term::TypeOf(_) | Term::Literal(Expr::Path(_) | Expr::Call(_)) => Ok(term),
            Term::Variable(variable) if matches!(self.checker.variables[variable], Bound::Given | Bound::Type) => {
                Ok(term)
            }
            Term::Variable(variable) if matches!(self.checker.variables[variable], Bound::Constant) => {
                Ok(Term::TypeOf(Box::new(term)))
            }
            _ => self.checker.count(&term).map(|_| Term::TypeOf(Box::new(term))),
        }
    }

    /// Likewise where a list of types will not do.
    fn one_type(&mut self, term: Term) -> Result<Term> {
        let term = self.type_term(term)?;
        match &term {
            Term::TypeOf(of)
                if matches!(**of, Term::List(_)) || self.checker.count(of).is_ok_and(|count| count != Some(1)) =>
            {
                Err(self.checker.error("expected exactly one type"))
            }
            _ => Ok(term),
        }
    }

    /// The steps of a `PatternFragment`, which sees its parameters and its own names alone.
    fn fragment(&mut self, fragment: Record<'r>, dag: Dag<'r>) -> Result<Term> {
        let (parameters, name) = (fragment.texts("parameters")?, label(fragment));
        if parameters.len() != dag.args.len() {
            let (count, given) = (parameters.len(), dag.args.len());
            return Err(self.checker.error(format!("'{name}' takes {count} argument(s), but is given {given}")));
        }
        let arguments = self.terms(dag.args)?;
        self.fragments += 1;
        if self.frames.len() == DEEPEST || self.fragments > MOST_FRAGMENTS {
            return Err(self
                .checker
                .error(format!("'{name}' makes it more than {DEEPEST} fragments deep, or {MOST_FRAGMENTS} long")));
        }
        self.frames.push(parameters.into_iter().zip(arguments).collect());
        let outer = std::mem::take(&mut self.checker.names);
        let term = self.dag(fragment.dag("body")?)?;
        self.checker.names = outer;
        self.frames.pop();
        match term {
            Term::Variable(variable) => self.named(dag.name, variable),
            _ if dag.name.is_none() => Ok(term),
            _ => Err(self.checker.error(format!("what '{name}' gives cannot be named"))),
        }
    }

    fn number(&mut self, number: &Term, ty: Term) -> Result<Term> {
        let number = match number {
            Term::WidthOf(of) => Some(Number::Width((**of).clone())),
            Term::Literal(Expr::Int(value)) => Some(Number::Int(*value)),
            Term::Literal(Expr::Text(text)) => text.parse().ok().map(Number::Float),
            _ => None,
        };
        let number = number.ok_or_else(|| self.checker.error("expected an integer, or a float in quotes"))?;
        self.step(None, Bound::Constant, Step::Number(number, ty))
    }

    /// An attribute, a number of the type `ty`, or an op on those, which is evaluated and not built.
    fn attribute_value(&mut self, argument: Argument<'r>, ty: Option<Term>) -> Result<Term> {
        if let Value::Dag(dag) = &argument.0
            && self.checker.operator(dag)?.is_a("Op")
        {
            return self.evaluate(Dag { name: dag.name.or(argument.1), ..dag.clone() }, ty);
        }
        match (self.term(argument)?, ty) {
            (Term::Variable(v), _)
                if matches!(self.checker.variables[v], Bound::Attr(_) | Bound::Constant | Bound::Given) =>
            {
                Ok(Term::Variable(v))
            }
            (number @ (Term::Literal(_) | Term::WidthOf(_)), Some(ty)) => self.number(&number, ty),
            _ => Err(self.checker.error("expected an attribute, an op on attributes, or a number whose type is known")),
        }
    }

    /// Without `ty`, the result and the numbers among the operands have the type of the first other operand.
    fn evaluate(&mut self, dag: Dag<'r>, ty: Option<Term>) -> Result<Term> {
        let index = self.checker.op_index(self.checker.operator(&dag)?)?;
        let op = &self.checker.model.ops[index];
        let is_plain = op.meaning.is_some()
            && op.results.len() == 1
            && op.operands.iter().chain(&op.results).all(|each| each.arity == Arity::One)
            && op.attrs.iter().all(|each| each.ty.presence != Presence::Required);
        let (name, count) = (op.record.name(), op.operands.len());
        if !is_plain {
            let error = self.checker.error(format!("'{name}' cannot be evaluated"));
            return Err(error.with_help("that takes a meaning, one result, single operands and no required attribute"));
        }
        if dag.args.len() != count {
            return Err(self
                .checker
                .error(format!("'{name}' takes {count} operand(s), but is given {}", dag.args.len())));
        }
        let mut operands = Vec::new();
        for argument in &dag.args {
            let is_number =
                matches!(argument.0, Value::Int(_) | Value::String(_)) || is_directive(&argument.0, "widthOf");
            operands.push((!is_number).then(|| self.attribute_value(argument.clone(), None)).transpose()?);
        }
        // Whatever a helper gives is taken for a value where its type is asked for.
        let is_typed =
            |term: &&Term| !matches!(**term, Term::Variable(v) if matches!(self.checker.variables[v], Bound::Given));
        let first = operands.iter().flatten().find(is_typed).map(|first| Term::TypeOf(Box::new(first.clone())));
        let like =
            first.or(ty.clone()).ok_or_else(|| self.checker.error(format!("the type of '{name}' is not known")))?;
        let operand = |(known, argument): (Option<Term>, _)| {
            known.map_or_else(|| self.attribute_value(argument, Some(like.clone())), Ok)
        };
        let operands = operands.into_iter().zip(dag.args).map(operand).collect::<Result<_>>()?;
        self.step(dag.name, Bound::Constant, Step::Evaluate(index, operands, ty.unwrap_or(like)))
    }

    fn constant(&mut self, mut dag: Dag<'r>) -> Result<Term> {
        if !(1..=2).contains(&dag.args.len()) {
            return Err(self.checker.error("these are not the arguments of (constant ...)"));
        }
        let value = dag.args.remove(0);
        let stated = dag.args.pop().map(|ty| self.term(ty).and_then(|ty| self.one_type(ty))).transpose()?;
        let root =
            self.root.ok_or_else(|| self.checker.error("(constant ...) needs a root op, whose dialect builds it"))?;
        let of_root =
            matches!(value.0, Value::Int(_) | Value::String(_)) && self.checker.model.ops[root].results.len() == 1;
        // The root is the first variable.
        let ty = stated.clone().or(of_root.then(|| Term::TypeOf(Box::new(Term::Result(0, 0, true)))));
        let attr = self.attribute_value(value, ty)?;
        self.step(dag.name, Bound::Made, Step::Constant(attr, stated))
    }

    fn dag(&mut self, dag: Dag<'r>) -> Result<Term> {
        let operator = self.checker.operator(&dag)?;
        if operator.is_a("Helper") {
            let (call, arguments) =
                (self.checker.model.call(operator, self.checker.record, None)?, self.terms(dag.args)?);
            return self.step(dag.name, Bound::Given, Step::Helper(call, arguments));
        }
        if operator.is_a("Op") {
            return self.build(dag);
        }
        if operator.is_a("PatternFragment") {
            return self.fragment(operator, dag);
        }
        if operator.is_a("PatternChoice") {
            return self.choose(operator, dag);
        }
        if let ("typedAs", [value, ty]) = (operator.name(), &dag.args[..]) {
            let ty = self.term(ty.clone()).and_then(|ty| self.one_type(ty))?;
            let before = self.checker.variables.len();
            return match self.attribute_value(value.clone(), Some(ty))? {
                Term::Variable(made) if made >= before => self.named(dag.name, made),
                _ => Err(self.checker.error("(typedAs ...) takes a number, or an op on attributes")),
            };
        }
        if operator.name() == "constant" {
            return self.constant(dag);
        }
        let mut terms = self.terms(dag.args)?;
        let is_one = terms.len() == 1;
        match (operator.name(), &terms[..]) {
            ("variadic", _) => {
                terms.iter().try_for_each(|term| self.checker.count(term).map(drop)).map(|()| Term::List(terms))
            }
            ("replaceWithValue", _) if is_one => Ok(terms.remove(0)),
            ("typeOf", [term]) => self.checker.count(term).map(|_| Term::TypeOf(Box::new(terms.remove(0)))),
            ("source", &[Term::Variable(op)]) if self.checker.op_of(op).is_some_and(|op| op.results.len() == 1) => {
                Ok(Term::Result(op, 0, false))
            }
            ("source", &[Term::Variable(variable)]) => Ok(Term::Source(variable)),
            ("converted", &[Term::Source(variable) | Term::Variable(variable)]) => self.named(dag.name, variable),
            ("converted", &[Term::Result(op, index, _)]) => Ok(Term::Result(op, index, true)),
            ("widthOf", [_]) => Ok(Term::WidthOf(Box::new(self.one_type(terms.remove(0))?))),
            ("withElement", [_, _]) => {
                let step = Step::WithElement(self.one_type(terms.remove(0))?, self.one_type(terms.remove(0))?);
                self.step(dag.name, Bound::Type, step)
            }
            ("vectorOf", &[Term::Literal(Expr::Int(length @ 1..)), _]) => {
                let step = Step::VectorOf(length as usize, self.one_type(terms.remove(1))?);
                self.step(dag.name, Bound::Type, step)
            }
            ("result", &[Term::Variable(variable), Term::Literal(ref which)]) => {
                let op = self
                    .checker
                    .op_of(variable)
                    .ok_or_else(|| self.checker.error("(result ...) takes the name of an op"))?;
                let index = match which {
                    Expr::Int(index) => usize::try_from(*index).ok().filter(|&index| index < op.results.len()),
                    Expr::Text(name) => op.results.iter().position(|result| result.name == name),
                    _ => None,
                };
                let names: Vec<_> = op.results.iter().map(|result| result.name).collect();
                let unknown = || {
                    self.checker.error(format!("'{}' has only the results ({})", op.record.name(), names.join(", ")))
                };
                index.map(|index| Term::Result(variable, index, true)).ok_or_else(unknown)
            }
            (
                "replaceWithValue" | "typeOf" | "source" | "converted" | "result" | "typedAs" | "withElement"
                | "vectorOf" | "widthOf",
                _,
            ) => Err(self.checker.error(format!("these are not the arguments of ({} ...)", operator.name()))),
            _ => Err(self.checker.error(format!("'{}' cannot stand in a result", label(operator)))),
        }
    }

    fn build(&mut self, mut dag: Dag<'r>) -> Result<Term> {
        let index = self.checker.op_index(self.checker.operator(&dag)?)?;
        let (op, root) = (&self.checker.model.ops[index], self.root.map(|root| &self.checker.model.ops[root]));
        let stated = dag.args.pop_if(|last| is_directive(&last.0, "returnType"));
        let fields = self.checker.positional(index, dag.args.len())?;
        let mut parts = Vec::new();
        for (&field, argument) in fields.iter().zip(dag.args) {
            let term = match field {
                Field::Attr(at) => self.attribute(argument, &op.attrs[at].ty, op.attrs[at].name)?,
                _ => self.term(argument)?,
            };
            let whose = format!("'{}' of '{}'", op.name_of(field), op.record.name());
            if let Field::Operand(at) = field {
                let (operand, count) = (&op.operands[at], self.checker.count(&term)?);
                if operand.arity == Arity::One && count != Some(1) {
                    return Err(self.checker.error(format!("the operand {whose} takes exactly one value")));
                }
                if !can_meet(&self.checker.kinds(&term), &operand.kinds, self.checker.converts) {
                    return Err(self
                        .checker
                        .error(format!("the operand {whose} must be {}, which this never is", operand.summary)));
                }
            } else if let Field::Successor(_) = field
                && !matches!(term, Term::Variable(v) if matches!(self.checker.variables[v], Bound::Blocks(arity) if arity == op.arity(field)))
            {
                return Err(self.checker.error(format!("the successor {whose} takes a successor of the source")));
            }
            parts.push((field, term));
        }
        let omitted =
            |at: &usize| op.attrs[*at].ty.presence == Presence::Required && !fields.contains(&Field::Attr(*at));
        if let Some(at) = (0..op.attrs.len()).find(omitted) {
            return Err(self.checker.error(format!(
                "'{}' requires the attribute '{}'",
                op.record.name(),
                op.attrs[at].name
            )));
        }
        let types = match stated {
            Some((Value::Dag(types), _)) if types.args.len() == op.results.len() => {
                let terms = self.terms(types.args)?;
                ResultTypes::Given(terms.into_iter().map(|term| self.type_term(term)).collect::<Result<_>>()?)
            }
            None if op.underived_result(&[]).is_none() => ResultTypes::Derived,
            None if root.is_some_and(|root| {
                op.results.len() == root.results.len()
                    || op.results.iter().chain(&root.results).any(|r| r.arity != Arity::One)
            }) =>
            {
                ResultTypes::OfRoot
            }
            _ => {
                let error = self.checker.error(format!(
                    "the {} result type(s) of '{}' are not known",
                    op.results.len(),
                    op.record.name()
                ));
                return Err(error.with_help("end it with (returnType ...), with one type for each result"));
            }
        };
        self.step(dag.name, Bound::Built(index), Step::Build(index, parts, types))
    }

    fn attribute(&mut self, argument: Argument<'r>, ty: &AttrType<'r>, name: &str) -> Result<Term> {
        if !matches!(argument.0, Value::Unset | Value::Dag(_)) {
            return self.checker.attr_literal(argument.0, ty).map(Term::Literal);
        }
        let term = self.term(argument)?;
        let fits = match &term {
            Term::Absent => ty.presence != Presence::Required,
            Term::TypeOf(_) => ty.input == "opwright::ir::Type",
            Term::Variable(variable) => match &self.checker.variables[*variable] {
                Bound::Attr(own) => own.codec == ty.codec || own.is_raw() || ty.is_raw(),
                Bound::Type => ty.input == "opwright::ir::Type",
                other => matches!(other, Bound::Constant | Bound::Given),
            },
            _ => false,
        };
        if fits {
            Ok(term)
        } else {
            Err(self.checker.error(format!("the attribute '{name}' must be {}, which this never is", ty.summary)))
        }
    }
}
