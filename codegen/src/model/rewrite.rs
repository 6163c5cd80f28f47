//! The result side of a pattern: a list of steps, each of which binds a variable.

use super::attr::{AttrType, Presence};
use super::hook::{Call, Expr, label};
use super::op::{Arity, Field};
use super::rule::{Bound, Checker, Variable};
use super::{Fields, Result};
use crate::tablegen::{Dag, Value};

/// Something that a step uses.
pub(crate) enum Term {
    /// As it is bound: a value of the source is converted.
    Variable(Variable),
    /// Not converted.
    Source(Variable),
    /// A declared result of a matched or built op, with whether one of the source is converted.
    Result(Variable, usize, bool),
    TypeOf(Box<Term>),
    Literal(Expr),
    /// An integer attribute of the root's result type.
    IntOfRoot(i64),
    List(Vec<Term>),
    Absent,
}

pub(crate) enum ResultTypes {
    Derived,
    OfRoot,
    Given(Vec<Term>),
}

pub(crate) enum Step {
    Build(usize, Vec<(Field, Term)>, ResultTypes),
    Helper(Call, Vec<Term>),
    /// An attribute, and perhaps a type other than its own.
    Constant(Term, Option<Term>),
}

pub(crate) struct Rewrite {
    pub steps: Vec<(Variable, Step)>,
    /// Each gives all its values.
    pub replacement: Vec<Term>,
}

impl Rewrite {
    pub fn builds_ops(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.1, Step::Build(..)))
    }

    /// Whether it succeeds wherever the source matches.
    pub fn is_total(&self) -> bool {
        self.steps.iter().all(|step| matches!(step.1, Step::Build(..)))
    }
}

/// Whether one type could be of both sets of kinds. A conversion may turn anything into anything, but no integer
/// into a float or the reverse.
pub(super) fn can_meet(first: &[&str], second: &[&str], converted: bool) -> bool {
    let family = |kind: &str| match kind.rsplit(':').next() {
        Some("integer" | "bool" | "index") => Some(false),
        Some("float") => Some(true),
        _ => None,
    };
    let meet = |a: &str, b: &str| match converted {
        true => family(a).zip(family(b)).is_none_or(|(a, b)| a == b),
        false => a == b || a.split(':').next() == Some(b) || b.split(':').next() == Some(a),
    };
    first.is_empty() || second.is_empty() || first.iter().any(|a| second.iter().any(|b| meet(a, b)))
}

type Argument<'r> = (Value<'r>, Option<&'r str>);

struct Builder<'c, 'm, 'r> {
    checker: &'c mut Checker<'m, 'r>,
    root: usize,
    steps: Vec<(Variable, Step)>,
}

impl<'r> Checker<'_, 'r> {
    pub fn rewrite(&mut self, results: Vec<Dag<'r>>, root: usize) -> Result<Rewrite> {
        let mut builder = Builder { checker: self, root, steps: Vec::new() };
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
        let mut builder = Builder { checker: self, root: 0, steps: Vec::new() };
        let term = builder.term(argument)?;
        if !builder.steps.is_empty() {
            return Err(self.error("a Where cannot build anything"));
        }
        Ok(match term {
            Term::Variable(variable) => Term::Source(variable),
            Term::Result(op, index, _) => Term::Result(op, index, false),
            other => other,
        })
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

impl<'r> Builder<'_, '_, 'r> {
    fn step(&mut self, name: Option<&'r str>, bound: Bound<'r>, step: Step) -> Result<Term> {
        let variable = self.checker.fresh(bound);
        if let Some(name) = name {
            if self.checker.find(name).is_some() {
                return Err(self.checker.error(format!("'${name}' is bound twice")));
            }
            self.checker.names.push((name, variable));
        }
        self.steps.push((variable, step));
        Ok(Term::Variable(variable))
    }

    fn term(&mut self, argument: Argument<'r>) -> Result<Term> {
        let (model, record) = (self.checker.model, self.checker.record);
        match argument {
            (Value::Unset, None | Some("_")) => Ok(Term::Absent),
            (Value::Unset, Some(name)) => self.checker.lookup(name).map(Term::Variable),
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
            Term::Variable(variable) if matches!(self.checker.variables[variable], Bound::Given) => Ok(term),
            _ => self.checker.count(&term).map(|_| Term::TypeOf(Box::new(term))),
        }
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
            ("constant", [_] | [_, _]) => {
                let ty = (!is_one).then(|| self.type_term(terms.remove(1))).transpose()?;
                let attr = match terms.remove(0) {
                    Term::Literal(Expr::Int(number))
                        if self.checker.model.ops[self.root].results.len() == 1 && is_one =>
                    {
                        Term::IntOfRoot(number)
                    }
                    Term::Variable(v)
                        if matches!(self.checker.variables[v], Bound::Attr(_) | Bound::Constant | Bound::Given) =>
                    {
                        Term::Variable(v)
                    }
                    _ => {
                        return Err(self
                            .checker
                            .error("(constant ...) takes an attribute, or an integer of the root's type"));
                    }
                };
                self.step(dag.name, Bound::Made, Step::Constant(attr, ty))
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
            ("replaceWithValue" | "typeOf" | "source" | "constant" | "result", _) => {
                Err(self.checker.error(format!("these are not the arguments of ({} ...)", operator.name())))
            }
            _ => Err(self.checker.error(format!("'{}' cannot stand in a result", label(operator)))),
        }
    }

    fn build(&mut self, mut dag: Dag<'r>) -> Result<Term> {
        let index = self.checker.op_index(self.checker.operator(&dag)?)?;
        let (op, root) = (&self.checker.model.ops[index], &self.checker.model.ops[self.root]);
        let is_types = |last: &mut Argument<'r>| matches!(&last.0, Value::Dag(dag) if matches!(*dag.operator, Value::Def(head) if head.name() == "returnType"));
        let stated = dag.args.pop_if(is_types);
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
            None if op.results.len() == root.results.len()
                || op.results.iter().chain(&root.results).any(|r| r.arity != Arity::One) =>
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
