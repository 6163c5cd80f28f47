//! The values of the bang operators on dags.

use super::Evaluator;
use super::fold::{Folded, known};
use super::print::described;
use super::resolve::Stage;
use super::term::{DagPart, Kind, Term};
use super::types::Type;
use crate::tablegen::Result;
use crate::tablegen::ast::Operator;
use crate::tablegen::name::Name;

fn parts_of<'a>(dag: Term<'a>) -> Option<&'a [DagPart<'a>]> {
    if let Kind::Dag(parts) = dag.kind { Some(parts) } else { None }
}

impl<'a> Evaluator<'a> {
    pub(super) fn fold_dag(&mut self, operator: Operator, operands: &[Term<'a>], ty: Type<'a>) -> Folded<'a> {
        use Operator::*;
        if operator == Dag {
            return self.build_dag(operands[0], operands[1], operands[2]);
        }
        let parts = known!(parts_of(operands[0]));
        self.spend(parts.len())?;
        let index = match operator {
            Con => return self.join_dags(parts, known!(parts_of(operands[1]))),
            GetDagOp | GetDagOpName | SetDagOp | SetDagOpName => 0,
            _ => known!(self.argument_index(parts, operands[1])?),
        };
        let ((mut value, mut label), last) = (parts[index], operands[operands.len() - 1]);
        match operator {
            GetDagOp if self.is_a(value.ty, ty) => return Ok(Some(value)),
            GetDagOp if !value.is_concrete => return Ok(None),
            GetDagOp => {
                return Err(self.error(format!("expected an operator of type `{ty}`, found {}", described(value))));
            }
            GetDagArg if self.converts(value.ty, ty) => return Ok(Some(value)),
            GetDagArg => return Ok(Some(self.terms.unset())),
            GetDagName | GetDagOpName => {
                return Ok(Some(match label {
                    Some(label) => self.terms.string(label.text()),
                    None => self.terms.unset(),
                }));
            }
            SetDagOp if !matches!(last.kind, Kind::Def(_)) => return Ok(None),
            SetDagOp => (value, label) = (last, None),
            SetDagArg => value = last,
            _ => label = known!(self.label(last)),
        }
        let mut parts = parts.to_vec();
        parts[index] = (value, label);
        Ok(Some(self.terms.dag(&parts)))
    }

    /// The label that a string or `?` stands for.
    fn label(&mut self, term: Term<'a>) -> Option<Option<Name<'a>>> {
        if term.is_unset() { Some(None) } else { Some(Some(self.names.intern(term.as_str()?))) }
    }

    /// The index in `parts` of the argument with the number or label `key`.
    fn argument_index(&self, parts: &[DagPart<'a>], key: Term<'a>) -> Result<Option<usize>> {
        let labels = || parts[1..].iter().map(|(_, label)| label.map(Name::text));
        let index = match key.as_str() {
            Some(name) => labels().position(|label| label == Some(name)).ok_or_else(|| {
                self.error(format!("this dag has no argument `${name:.200}`")).suggesting(name, labels().flatten())
            })?,
            None => {
                let (index, count) = (known!(key.as_int()), parts.len() - 1);
                let found = usize::try_from(index).ok().filter(|&index| index < count);
                found.ok_or_else(|| self.error(format!("index {index} is outside a dag with {count} arguments")))?
            }
        };
        Ok(Some(index + 1))
    }

    fn build_dag(&mut self, head: Term<'a>, values: Term<'a>, labels: Term<'a>) -> Folded<'a> {
        let length = known!(values.as_list().or(labels.as_list())).len();
        let column =
            |list: Term<'a>| if list.is_unset() { Some(vec![list; length]) } else { list.as_list().map(Vec::from) };
        let (values, labels) = (known!(column(values)), known!(column(labels)));
        if labels.len() != length {
            return Err(self.error(format!("`!dag` is given {length} arguments but {} names", labels.len())));
        }
        self.check_length(length)?;
        let mut parts = vec![(head, None)];
        for (value, label) in values.into_iter().zip(labels) {
            parts.push((value, known!(self.label(label))));
        }
        Ok(Some(self.terms.dag(&parts)))
    }

    fn join_dags(&mut self, left: &[DagPart<'a>], right: &[DagPart<'a>]) -> Folded<'a> {
        let (a, b) = (left[0].0, right[0].0);
        let head = match (a.kind, b.kind) {
            (Kind::Def(_), Kind::Def(_)) if a != b => {
                return Err(self.error(format!("`!con` needs dags with the same operator, found `{a}` and `{b}`")));
            }
            (Kind::Def(_) | Kind::Unset, Kind::Unset) => a,
            (Kind::Def(_) | Kind::Unset, Kind::Def(_)) => b,
            _ => return Ok(None),
        };
        self.check_length(left.len() + right.len())?;
        Ok(Some(self.terms.dag(&[&[(head, left[0].1.or(right[0].1))], &left[1..], &right[1..]].concat())))
    }

    /// `!foreach` over a dag: its operator and its arguments, through any dags among them.
    pub(super) fn map_dag(
        &mut self,
        parts: &[DagPart<'a>],
        variable: Term<'a>,
        body: Term<'a>,
        stage: Stage<'a>,
    ) -> Result<Term<'a>> {
        let mut parts = parts.to_vec();
        for (value, _) in &mut parts {
            *value = match parts_of(*value) {
                Some(inner) => self.map_dag(inner, variable, body, stage)?,
                None => self.call(body, &[(variable, *value)], stage)?,
            };
        }
        Ok(self.terms.dag(&parts))
    }
}
