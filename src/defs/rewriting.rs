//! Interprets the result side of a pattern, step for step as `emit/pattern.rs` of the generator writes it.

use super::Result;
use super::matching::{Compiler, Frame, Held};
use super::tables::needs_rust;
use crate::ir::{Attr, OpState, Type, Types, Values};
use crate::rewrite::{IntoOutcome, NoMatch, Outcome, Rewriter, constant};
use opwright_codegen::model::field::Field;
use opwright_codegen::model::hook::Expr;
use opwright_codegen::model::pattern::{self, Bound, Number, ResultTypes, Step};

/// What a step or a condition uses. Each flag says whether values of the source are converted.
pub(super) enum Term {
    Variable(usize, bool),
    Result(usize, usize, bool),
    TypeOf(Box<Term>),
    List(Vec<Term>),
    Known(Held),
}

/// Gives what a variable is bound to.
pub(super) type Action = Box<dyn Fn(&Frame, &mut Rewriter<'_>) -> Outcome<Held> + Send + Sync>;

impl Term {
    /// What it stands for in the IR, and whether that is still to be converted.
    fn raw(&self, frame: &Frame, rw: &mut Rewriter<'_>) -> Outcome<(Held, bool)> {
        Ok(match *self {
            Term::Variable(variable, converts) => match frame[variable] {
                Held::Op(op) => (Held::Values(op.results(rw).collect()), converts),
                ref held => (held.clone(), converts),
            },
            Term::Result(op, group, converts) => (Held::Values(frame[op].op().result_group(group, rw)), converts),
            Term::TypeOf(ref inner) => (Held::Types(inner.types(frame, rw)?), false),
            Term::List(ref items) => (Held::Values(Term::joined(items, frame, rw)?), false),
            Term::Known(ref held) => (held.clone(), false),
        })
    }

    pub fn joined(terms: &[Term], frame: &Frame, rw: &mut Rewriter<'_>) -> Outcome<Values> {
        terms.iter().try_fold(Values::new(), |all, term| Ok(all.into_iter().chain(term.values(frame, rw)?).collect()))
    }

    fn values(&self, frame: &Frame, rw: &mut Rewriter<'_>) -> Outcome<Values> {
        match self.raw(frame, rw)? {
            (Held::Values(values), true) => rw.converted_all(values),
            (Held::Values(values), false) => Ok(values),
            (Held::Attr(None), _) => Ok(Values::new()),
            _ => Err(NoMatch::because("a loaded rule has no value where it needs one")),
        }
    }

    /// A value or an attribute stands for its type.
    pub fn types(&self, frame: &Frame, rw: &mut Rewriter<'_>) -> Outcome<Types> {
        match self.raw(frame, rw)? {
            (Held::Values(values), true) => rw.convert_types(&rw.types_of(&values)),
            (Held::Values(values), false) => Ok(rw.types_of(&values)),
            (Held::Types(types), _) => Ok(types),
            (Held::Attr(attr), _) => Ok(Types::from_slice(&[attr.and_then(Attr::ty).outcome()?])),
            _ => Err(NoMatch::SILENT),
        }
    }

    pub fn ty(&self, frame: &Frame, rw: &mut Rewriter<'_>) -> Outcome<Type> {
        self.types(frame, rw)?.first().copied().outcome()
    }

    pub fn width(&self, frame: &Frame, rw: &mut Rewriter<'_>) -> Outcome<u32> {
        self.ty(frame, rw)?.element().storage_width().outcome()
    }

    fn attr(&self, frame: &Frame, rw: &mut Rewriter<'_>) -> Outcome<Option<Attr>> {
        match self.raw(frame, rw)?.0 {
            Held::Attr(attr) => Ok(attr),
            Held::Types(types) => Ok(types.first().map(|&ty| ty.into())),
            _ => Err(NoMatch::SILENT),
        }
    }
}

fn one_type(ty: Type) -> Held {
    Held::Types(Types::from_slice(&[ty]))
}

impl Compiler<'_, '_, '_> {
    pub fn term(&self, term: &pattern::Term) -> Result<Term> {
        let is_source = |variable: usize| matches!(self.variables[variable], Bound::Values(..) | Bound::Matched(_));
        Ok(match *term {
            pattern::Term::Variable(variable) => Term::Variable(variable, is_source(variable)),
            pattern::Term::Source(variable) => Term::Variable(variable, false),
            pattern::Term::Result(op, group, converts) => Term::Result(op, group, converts && is_source(op)),
            pattern::Term::TypeOf(ref inner) => Term::TypeOf(Box::new(self.term(inner)?)),
            pattern::Term::Literal(ref ty) => Term::Known(one_type(self.tables.ty(ty, self.record)?)),
            pattern::Term::List(ref items) => Term::List(self.terms(items)?),
            pattern::Term::Absent => Term::Known(Held::Attr(None)),
            pattern::Term::WidthOf(_) => {
                return Err(self.record.error("(widthOf ...) can only be made an attribute here"));
            }
        })
    }

    pub fn terms(&self, terms: &[pattern::Term]) -> Result<Vec<Term>> {
        terms.iter().map(|term| self.term(term)).collect()
    }

    fn number(&self, number: &Number, ty: &pattern::Term) -> Result<Action> {
        let (ty, attr) = (self.term(ty)?, |attr: Option<Attr>| attr.map(|attr| Held::Attr(Some(attr))).outcome());
        Ok(match *number {
            Number::Int(value) => {
                Box::new(move |frame, rw| attr(constant::int_of(ty.ty(frame, rw)?, value.into(), rw)))
            }
            Number::Float(value) => Box::new(move |frame, rw| attr(Attr::float(ty.ty(frame, rw)?, value))),
            Number::Width(ref of) => {
                let of = self.term(of)?;
                Box::new(move |frame, rw| attr(constant::int_of(ty.ty(frame, rw)?, of.width(frame, rw)?.into(), rw)))
            }
        })
    }

    pub fn step(&self, step: &Step) -> Result<Action> {
        let one_value = |value| Held::Values(Values::from_slice(&[value]));
        Ok(match step {
            Step::Build(op, parts, types) => self.build(*op, parts, types)?,
            Step::Number(number, ty) => self.number(number, ty)?,
            Step::Helper(call, terms) => {
                match (call.hook.path.strip_prefix("opwright::rewrite::constant::"), &call.arguments[..], &terms[..]) {
                    (Some("int_of"), &[Expr::Int(value)], [ty]) => self.number(&Number::Int(value), ty)?,
                    (Some("float_of"), [Expr::Text(text)], [ty]) => self.number(
                        &Number::Float(
                            text.parse().map_err(|_| self.record.error(format!("'{text}' is not a float")))?,
                        ),
                        ty,
                    )?,
                    _ => return Err(needs_rust(self.record, &call.hook.path)),
                }
            }
            Step::Constant(attr, ty) => {
                let (attr, ty) = (self.term(attr)?, ty.as_ref().map(|ty| self.term(ty)).transpose()?);
                Box::new(move |frame, rw| {
                    let (attr, ty) =
                        (attr.attr(frame, rw)?.outcome()?, ty.as_ref().map(|ty| ty.ty(frame, rw)).transpose()?);
                    rw.materialize(frame[0].op(), attr, ty).map(one_value)
                })
            }
            Step::Evaluate(op, operands, ty) => {
                let (def, operands, ty) = (self.tables.op(*op)?, self.terms(operands)?, self.term(ty)?);
                Box::new(move |frame, rw| {
                    let operands: Vec<_> =
                        operands.iter().map(|operand| operand.attr(frame, rw)?.outcome()).collect::<Outcome<_>>()?;
                    Ok(Held::Attr(Some(constant::evaluate(def, &operands, ty.ty(frame, rw)?).outcome()?)))
                })
            }
            Step::Choose(index, values) => {
                let (choice, values) = (self.choice(*index)?, self.terms(values)?);
                Box::new(move |frame, rw| {
                    let values: Vec<_> =
                        values.iter().map(|value| Ok(value.raw(frame, rw)?.0)).collect::<Outcome<_>>()?;
                    choice.choose(&values, rw).map(Held::Values)
                })
            }
            Step::WithElement(shape, element) => {
                let (shape, element) = (self.term(shape)?, self.term(element)?);
                Box::new(move |frame, rw| {
                    Ok(one_type(shape.ty(frame, rw)?.with_element(element.ty(frame, rw)?.element())))
                })
            }
            &Step::VectorOf(length, ref element) => {
                let element = self.term(element)?;
                Box::new(move |frame, rw| Ok(one_type(Type::vector(length, element.ty(frame, rw)?))))
            }
        })
    }

    fn build(&self, index: usize, parts: &[(Field, pattern::Term)], types: &ResultTypes) -> Result<Action> {
        let part = |(field, term): &(Field, pattern::Term)| match (*field, term) {
            (Field::Attr(at), pattern::Term::Literal(expr)) => {
                let attr = self.tables.literal(expr, &self.tables.model.ops[index].attrs[at].ty, self.record)?;
                Ok((*field, Term::Known(Held::Attr(attr))))
            }
            _ => Ok((*field, self.term(term)?)),
        };
        let (def, parts) = (self.tables.op(index)?, parts.iter().map(part).collect::<Result<Vec<_>>>()?);
        let types = match types {
            ResultTypes::Derived => None,
            ResultTypes::OfRoot => Some(vec![Term::Variable(0, true)]),
            ResultTypes::Given(terms) => Some(self.terms(terms)?),
        };
        Ok(Box::new(move |frame, rw| {
            let state = &mut OpState::new(def);
            for (field, term) in &parts {
                match (*field, term.raw(frame, rw)) {
                    (Field::Attr(at), _) => state.attr_at(at, term.attr(frame, rw)?),
                    (_, Ok((Held::Blocks(blocks), _))) => state.successors(&rw.converted_blocks(&blocks)?),
                    _ => state.operands(&term.values(frame, rw)?),
                };
            }
            match &types {
                Some(types) => {
                    types.iter().try_for_each(|term| term.types(frame, rw).map(|types| _ = state.results(&types)))?
                }
                None => _ = state.infer_results(rw),
            }
            Ok(Held::Op(rw.insert(state)))
        }))
    }
}
