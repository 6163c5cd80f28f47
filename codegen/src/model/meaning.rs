//! Meanings: reads the dags of an op into one expression, and checks its types.
//!
//! Only the types of scalars are checked here, since shapes are known only of an op in a program. A function is
//! checked anew at each use, with the types of its arguments.

use super::field::{Arity, Field};
use super::formula::{Expr, Meaning};
use super::hook::label;
use super::op::Op;
use super::scalar::{Scalar, Scalars};
use super::{Fields, Model, Result};
use crate::Error;
use crate::tablegen::{Dag, Record, Value};

/// The most words in one meaning with its functions written out, and the most functions inside one another.
const MOST_WORDS: usize = 20_000;
const DEEPEST: usize = 64;
/// The forms, besides those whose names start with `v_`, that look at more than one element.
const SHAPED: [&str; 1] = ["poisoned"];

type Typed<'r> = (Expr, Scalar<'r>);

/// The names of one function.
#[derive(Clone, Default)]
struct Names<'r> {
    bound: Vec<(&'r str, Typed<'r>)>,
    /// Those that dags have been given. Each use reads the dag again.
    dags: Vec<(&'r str, Dag<'r>)>,
    locals: usize,
}

impl<'r> Names<'r> {
    fn push_local(&mut self, name: &'r str, ty: Scalar<'r>) {
        self.bound.push((name, (Expr::Local(self.locals), ty)));
        self.locals += 1;
    }

    fn pop_local(&mut self) {
        self.bound.pop();
        self.locals -= 1;
    }
}

struct Reader<'m, 'r> {
    model: &'m Model<'r>,
    op: &'m Op<'r>,
    scalars: Scalars<'r>,
    /// The field that is being read, and the functions that have been entered.
    field: &'static str,
    within: Vec<&'r str>,
    words: usize,
    is_elementwise: bool,
}

impl<'r> Model<'r> {
    pub(super) fn meaning(&self, op: &Op<'r>) -> Result<Option<Meaning>> {
        let record = op.record;
        if optional_dag(record, "meaning").is_none() {
            return Ok(None);
        }
        let scalars = Scalars::of(op);
        let mut reader =
            Reader { model: self, op, scalars, field: "meaning", within: Vec::new(), words: 0, is_elementwise: true };
        if op.results.is_empty() || !op.regions.is_empty() || !op.successors.is_empty() {
            return Err(reader.error("only an op with a result, and no region or successor, can have one"));
        }
        let is_fixed = op.operands.iter().all(|each| each.arity == Arity::One);
        let mut names = Names::default();
        for (field, name) in op.fields() {
            let expr = match field {
                Field::Operand(index) if is_fixed => Expr::Operand(index),
                Field::Operand(index) => Expr::Group(index),
                Field::Attr(index) => Expr::Attr(index),
                Field::Result(index) => Expr::Result(index),
                _ => continue,
            };
            names.bound.push((name, (expr, reader.scalars.field(field))));
        }
        let (value, _) = reader.whole(op, names.clone())?;
        reader.field = "foldsIf";
        names.push_local(op.results[0].name, reader.scalars.field(Field::Result(0)).value());
        let folds_if = optional_dag(record, "foldsIf").map(|dag| reader.condition(dag, &mut names)).transpose()?;
        let dialect_folds = op.dialect.flag("foldsConstants") || super::names::is_addition(record, op.dialect);
        let folds = record.flag("foldsConstants") && dialect_folds && op.has("PURE");
        let is_elementwise = reader.is_elementwise && is_fixed && !op.operands.is_empty();
        Ok(Some(Meaning { value, folds_if, is_elementwise, folds }))
    }
}

/// A field that a class of the user's own has given another type is no part of a meaning.
pub(crate) fn optional_dag<'r>(record: Record<'r>, field: &str) -> Option<Dag<'r>> {
    if let Value::Dag(dag) = record.get(field)? { Some(dag) } else { None }
}

fn form(name: &str, operands: Vec<Expr>) -> Expr {
    Expr::Form(name.to_owned(), operands)
}

impl<'r> Reader<'_, 'r> {
    fn error(&self, message: impl std::fmt::Display) -> Error {
        let within = self.within.iter().map(|name| format!(", in '{name}'")).collect::<String>();
        let message = format!("in the {} of '{}'{within}: {message}", self.field, self.op.name);
        self.op.record.field_error(self.field, message)
    }

    /// The meaning of `op` with its conditions. It is this reader's own op, or one that its meaning uses.
    fn whole(&mut self, op: &Op<'r>, mut names: Names<'r>) -> Result<Typed<'r>> {
        let is_own = self.within.is_empty();
        let dag = optional_dag(op.record, "meaning").ok_or_else(|| self.error("that op has no meaning"))?;
        let (value, ty) = self.dag(dag.clone(), &mut names)?;
        if ty.is_only_a_type {
            return Err(self.error("a result has no value yet; here only its type can be used"));
        } else if is_own {
            self.check_results(&dag, ty, &mut names)?;
        }
        let mut result = Expr::Local(names.locals);
        let own_type = if is_own { self.scalars.field(Field::Result(0)).value() } else { ty };
        names.push_local(if op.results.len() == 1 { op.results[0].name } else { "" }, own_type);
        let mut is_plain = true;
        for (field, word) in [("poisonIf", "poison_if"), ("undefinedIf", "undefined_if")] {
            let Some(condition) = optional_dag(op.record, field) else { continue };
            self.field = if is_own { field } else { self.field };
            (result, is_plain) = (form(word, vec![self.condition(condition, &mut names)?, result]), false);
        }
        Ok((if is_plain { value } else { form("let", vec![value, result]) }, ty))
    }

    fn check_results(&mut self, dag: &Dag<'r>, ty: Scalar<'r>, names: &mut Names<'r>) -> Result<()> {
        let (results, mut types) = (&self.op.results, vec![ty]);
        if results.len() > 1 {
            if !matches!(*dag.operator, Value::Def(word) if word.name() == "v_parts") || dag.args.len() != results.len()
            {
                return Err(self.error(format!("{} results take a (v_parts ...) of as many values", results.len())));
            }
            types = dag.args.iter().map(|part| Ok(self.argument(part.clone(), names)?.1)).collect::<Result<_>>()?;
        }
        for (index, ty) in types.into_iter().enumerate() {
            let declared = self.scalars.field(Field::Result(index));
            if self.scalars.unified(ty, declared).is_none() {
                let (name, found, declared) = (results[index].name, ty.describe(), declared.describe());
                return Err(self.error(format!("it gives {found}, but '{name}' holds {declared}")));
            }
        }
        Ok(())
    }

    fn condition(&mut self, dag: Dag<'r>, names: &mut Names<'r>) -> Result<Expr> {
        match self.dag(dag, names)? {
            (expr, ty) if self.scalars.unified(ty, Scalar::BOOL).is_some() => Ok(expr),
            (_, ty) => Err(self.error(format!("expected a condition, but found {}", ty.describe()))),
        }
    }

    fn argument(&mut self, argument: (Value<'r>, Option<&'r str>), names: &mut Names<'r>) -> Result<Typed<'r>> {
        match argument {
            (Value::Dag(dag), _) => self.dag(dag, names),
            (Value::Int(number), _) => Ok((Expr::Int(number), Scalar::NUMBER)),
            (Value::String(text), _) => match text.parse() {
                Ok(real) => Ok((Expr::Real(real), Scalar::REAL)),
                Err(_) => Err(self.error(format!("\"{text}\" is no number"))),
            },
            (Value::Def(ty), _) if ty.is_a("TypeConstraint") => match self.model.only_type(ty, self.op.record)? {
                Some(path @ super::hook::Expr::Path(_)) => Ok((Expr::Type(path), Scalar::exactly(ty)?)),
                _ => Err(self.error(format!("'{}' is not one type, as I32 is", label(ty)))),
            },
            (Value::Unset, Some(name)) => {
                if let Some((_, known)) = names.bound.iter().rfind(|known| known.0 == name) {
                    return Ok(known.clone());
                }
                let dag = names.dags.iter().find(|known| known.0 == name).map(|known| known.1.clone());
                let unbound = || self.error(format!("'${name}' is not bound"));
                let dag = dag.ok_or_else(|| unbound().suggesting(name, names.bound.iter().map(|known| known.0)))?;
                self.dag(dag, names)
            }
            _ => Err(self.error("an argument is a name, a number, a type or a dag")),
        }
    }

    fn arguments(&mut self, dag: Dag<'r>, names: &mut Names<'r>) -> Result<Vec<Typed<'r>>> {
        dag.args.into_iter().map(|argument| self.argument(argument, names)).collect()
    }

    fn dag(&mut self, dag: Dag<'r>, names: &mut Names<'r>) -> Result<Typed<'r>> {
        self.words += 1;
        if self.words > MOST_WORDS || self.within.len() > DEEPEST {
            self.within.truncate(1);
            return Err(self.error("it is too large, or a function in it uses itself"));
        }
        let Value::Def(word) = *dag.operator else { return Err(self.error("a dag must start with a def")) };
        let named = dag.name.filter(|_| word.name() != "v_each").map(|name| (name, dag.clone()));
        let typed = match () {
            () if word.is_a("MeaningFunction") => self.function(word, dag, names),
            () if word.is_a("Op") => self.other_op(word, dag, names),
            () if word.is_a("MeaningWord") => self.word(word, dag, names),
            () => Err(self.error(format!("'{}' is no word of a meaning", label(word)))),
        }?;
        names.dags.extend(named);
        Ok(typed)
    }

    fn function(&mut self, function: Record<'r>, dag: Dag<'r>, names: &mut Names<'r>) -> Result<Typed<'r>> {
        let (parameters, arguments) = (function.texts("parameters")?, self.arguments(dag, names)?);
        if parameters.len() != arguments.len() {
            let (name, wanted, given) = (label(function), parameters.len(), arguments.len());
            return Err(self.error(format!("'{name}' takes {wanted} argument(s), not {given}")));
        }
        let mut inner = Names::default();
        parameters.into_iter().zip(&arguments).for_each(|(name, argument)| inner.push_local(name, argument.1));
        self.within.push(label(function));
        let (body, ty) = self.dag(function.dag("body")?, &mut inner)?;
        self.within.pop();
        Ok((Expr::Call(Box::new(body), arguments.into_iter().map(|argument| argument.0).collect()), ty))
    }

    /// Its arguments are as declared; attributes at the end may be left out. Its results have this op's first type.
    fn other_op(&mut self, record: Record<'r>, dag: Dag<'r>, names: &mut Names<'r>) -> Result<Typed<'r>> {
        let model = self.model;
        let op = &model.ops[*model.op_index.get(&record).ok_or_else(|| self.error("that is no op"))?];
        let rest = op.arguments.get(dag.args.len()..).filter(|rest| rest.iter().all(|f| matches!(f, Field::Attr(_))));
        rest.ok_or_else(|| self.error(format!("'{}' takes {} argument(s)", op.name, op.arguments.len())))?;
        let (mut inner, mut arguments, mut given) = (Names::default(), Vec::new(), dag.args.into_iter());
        for &field in &op.arguments {
            let enumeration = if let Field::Attr(index) = field { op.attrs[index].ty.enumeration } else { None };
            let (expr, mut ty) = match (given.next(), enumeration) {
                (Some((Value::String(case), _)), Some(of)) => (Expr::Int(self.case(of, case)?.into()), Scalar::NUMBER),
                (Some(argument), _) => self.argument(argument, names)?,
                (None, _) => (Expr::Int(0), Scalar::NUMBER),
            };
            ty.enumeration = enumeration.or(ty.enumeration);
            inner.push_local(op.name_of(field), ty);
            arguments.push(expr);
        }
        let own = (Expr::Result(0), self.scalars.field(Field::Result(0)));
        inner.bound.extend(op.results.iter().map(|result| (result.name, own.clone())));
        self.within.push(label(record));
        let (body, ty) = self.whole(op, inner)?;
        self.within.pop();
        Ok((Expr::Call(Box::new(body), arguments), ty))
    }

    fn case(&self, enumeration: Record<'r>, spelling: &str) -> Result<u32> {
        let cases = &self.model.enum_of(enumeration)?.cases;
        let case = cases.iter().find(|case| case.spelling.trim_start_matches('_') == spelling.trim_start_matches('_'));
        let unknown = || self.error(format!("'{spelling}' is not a case of '{}'", enumeration.name()));
        Ok(case.ok_or_else(|| unknown().suggesting(spelling, cases.iter().map(|case| case.spelling.as_str())))?.value)
    }

    fn word(&mut self, word: Record<'r>, mut dag: Dag<'r>, names: &mut Names<'r>) -> Result<Typed<'r>> {
        let name = word.name();
        self.is_elementwise &= !name.starts_with("v_") && !SHAPED.contains(&name);
        let (mut cases, mut mask) = (Vec::new(), None);
        let arguments = match (name, &dag.args[..]) {
            ("attached", [(Value::String(name), _), rest @ ..]) => {
                let mut ty = Scalar::NUMBER;
                ty.enumeration = rest.first().and_then(|of| if let Value::Def(of) = of.0 { Some(of) } else { None });
                let path = ty.enumeration.map(|of| self.model.enum_of(of).map(|of| of.path.clone())).transpose()?;
                return Ok((Expr::Attached((*name).to_owned(), path), ty));
            }
            ("attached", _) => return Err(self.error("'attached' takes the name of an attribute")),
            ("v_each", [count, part]) => {
                let count = self.argument(count.clone(), names)?;
                names.push_local(dag.name.unwrap_or(""), Scalar::NUMBER);
                let part = self.argument(part.clone(), names)?;
                names.pop_local();
                vec![count, part]
            }
            ("v_reduce", [step, whole]) => {
                let whole = self.argument(whole.clone(), names)?;
                ["so_far", "next"].into_iter().for_each(|name| names.push_local(name, whole.1));
                let step = self.argument(step.clone(), names)?;
                (0..2).for_each(|_| names.pop_local());
                vec![step, whole]
            }
            ("v_affine", [map, inputs, operators @ ..]) => {
                let mut all = vec![self.argument(map.clone(), names)?, self.argument(inputs.clone(), names)?];
                ["a", "b"].into_iter().for_each(|name| names.push_local(name, all[1].1));
                for operator in operators {
                    all.push(self.argument(operator.clone(), names)?);
                }
                (0..2).for_each(|_| names.pop_local());
                all
            }
            ("breaks", [flags, (Value::String(flag), _), _]) => {
                let enumeration = self.enumeration(flags.clone(), name, names)?;
                mask = Some(self.case(enumeration, flag)?);
                dag.args.remove(1);
                self.arguments(dag, names)?
            }
            ("by_case", [which, arms @ ..]) => {
                let enumeration = self.enumeration(which.clone(), name, names)?;
                let label = |arm: &(_, Option<&str>)| self.case(enumeration, arm.1.unwrap_or(""));
                cases = arms.iter().map(label).collect::<Result<_>>()?;
                if let Some(missing) = self.model.enum_of(enumeration)?.cases.iter().find(|c| !cases.contains(&c.value))
                {
                    return Err(self.error(format!("'by_case' has no arm for '{}'", missing.spelling)));
                }
                self.arguments(dag, names)?
            }
            _ => self.arguments(dag, names)?,
        };
        let (mut operands, types): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let ty =
            self.scalars.apply(word.text("signature")?, &types).map_err(|why| self.error(format!("'{name}' {why}")))?;
        let expr = match name {
            "by_case" => Expr::Cases(cases, operands),
            "breaks" => {
                operands.insert(1, Expr::Int(mask.map_or(-1, i64::from)));
                form(name, operands)
            }
            _ if word.is_a("MeaningPrimitive") => Expr::Apply(name.to_owned(), operands),
            _ => form(name, operands),
        };
        // Two numbers that an operand chooses between have the type of the result.
        let takes_result = name == "ite" && ty.is_literal() && !types[0].is_literal();
        Ok((expr, if takes_result { self.scalars.field(Field::Result(0)).value() } else { ty }))
    }

    fn enumeration(
        &mut self,
        of: (Value<'r>, Option<&'r str>),
        word: &str,
        names: &mut Names<'r>,
    ) -> Result<Record<'r>> {
        self.argument(of, names)?.1.enumeration.ok_or_else(|| self.error(format!("'{word}' takes an enum first")))
    }
}

/// A dag as it is written.
pub(crate) fn spelled(value: &Value<'_>, name: Option<&str>) -> String {
    let name = name.map(|name| format!("${name}"));
    let text = match value {
        Value::Dag(dag) => {
            let arguments: Vec<_> = dag.args.iter().map(|(value, name)| spelled(value, *name)).collect();
            format!("({} {})", spelled(&dag.operator, dag.name), arguments.join(", "))
        }
        Value::Def(word) => match optional_dag(*word, "body").filter(|_| word.is_anonymous()) {
            Some(body) => format!("{}<{}>", label(*word), spelled(&Value::Dag(body), None)),
            None => word.name().to_owned(),
        },
        Value::Int(number) => number.to_string(),
        Value::String(text) => format!("{text:?}"),
        _ => return name.unwrap_or_else(|| "?".to_owned()),
    };
    name.map_or(text.clone(), |name| format!("{text}:{name}"))
}
