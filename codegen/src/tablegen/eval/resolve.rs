//! Substitution: replacing variables in a term, and folding what that makes known.

use super::Evaluator;
use super::term::{Kind, LOOKS_UP_DEFS, RecordId, Term};
use super::types::Type;
use crate::tablegen::Result;
use crate::tablegen::ast::Operator;
use crate::tablegen::name::Name;

/// How late it is, for the operators that look up defs.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage<'a> {
    /// A def that is missing may yet be defined.
    Early,
    /// This is the last chance, for the given def or for a statement outside any.
    Final(Option<RecordId<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    /// A field whose value may refer to other fields.
    Unresolved,
    /// A field that is being resolved, so a reference to it is a cycle and stays as it is.
    Busy,
}

#[derive(Clone)]
pub struct Substitution<'a> {
    slots: Vec<(Name<'a>, Term<'a>, State)>,
    mask: u64,
    pub stage: Stage<'a>,
}

impl<'a> Substitution<'a> {
    pub fn new(stage: Stage<'a>) -> Self {
        Self { slots: Vec::new(), mask: LOOKS_UP_DEFS, stage }
    }

    pub fn bind(&mut self, variable: Name<'a>, value: Term<'a>) {
        self.mask |= variable.mask();
        self.slots.push((variable, value, State::Ready));
    }

    pub fn bind_field(&mut self, field: Name<'a>, value: Term<'a>) {
        self.mask |= field.mask();
        self.slots.push((field, value, if value.mask == 0 { State::Ready } else { State::Unresolved }));
    }

    /// Undoes the last `bind`.
    pub fn unbind(&mut self) {
        self.slots.pop();
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn resolve(&mut self, term: Term<'a>, with: &mut Substitution<'a>) -> Result<Term<'a>> {
        if term.mask & with.mask == 0 {
            return Ok(term);
        }
        self.spend(1)?;
        if let Kind::Variable(name) = term.kind {
            return Ok(self.look_up(name, with)?.unwrap_or(term));
        }
        let outer = std::mem::replace(&mut self.terms.at, term.origin);
        let resolved = self.rebuild(term, with)?;
        self.check_term(resolved)?;
        self.terms.at = outer;
        Ok(resolved)
    }

    fn look_up(&mut self, name: Name<'a>, with: &mut Substitution<'a>) -> Result<Option<Term<'a>>> {
        self.spend(with.slots.len() / 16)?;
        let Some(index) = with.slots.iter().rposition(|slot| slot.0 == name) else { return Ok(None) };
        let (_, mut value, state) = with.slots[index];
        if state == State::Unresolved {
            with.slots[index].2 = State::Busy;
            value = self.resolve(value, with)?;
            with.slots[index] = (name, value, State::Ready);
        }
        Ok((state != State::Busy).then_some(value))
    }

    fn resolve_all(&mut self, terms: &[Term<'a>], with: &mut Substitution<'a>) -> Result<Vec<Term<'a>>> {
        self.spend(terms.len())?;
        let mut resolved = terms.to_vec();
        for term in &mut resolved {
            *term = self.resolve(*term, with)?;
        }
        Ok(resolved)
    }

    fn rebuild(&mut self, term: Term<'a>, with: &mut Substitution<'a>) -> Result<Term<'a>> {
        match term.kind {
            Kind::Bits(bits) => self.resolve_bits(bits, with),
            Kind::List(items) => self.resolve_all(items, with).map(|items| self.terms.list(&items, term.ty)),
            Kind::Dag(parts) => {
                self.spend(parts.len())?;
                let mut parts = parts.to_vec();
                for (value, _) in &mut parts {
                    *value = self.resolve(*value, with)?;
                }
                Ok(self.terms.dag(&parts))
            }
            Kind::BitOf(bits, index) => self.resolve(bits, with).map(|bits| self.terms.bit_of(bits, index)),
            Kind::Member(record, field) => {
                let record = self.resolve(record, with)?;
                self.member(record, field, term.ty, with.stage)
            }
            Kind::Instance(class, arguments) => {
                let mut arguments = arguments.to_vec();
                for argument in arguments.iter_mut().flatten() {
                    *argument = self.resolve(*argument, with)?;
                }
                self.instance(class, &arguments)
            }
            Kind::Operation(Operator::StrConcat, ..) => self.resolve_chain(term, with),
            Kind::Operation(operator, &tested, operands) => {
                // What is not chosen must not be evaluated: that is how a recursion ends.
                let mut resolved = Vec::with_capacity(operands.len());
                for &operand in operands {
                    let operand = self.resolve(operand, with)?;
                    if resolved.is_empty() {
                        match (operator, operand.as_int()) {
                            (Operator::If, Some(0)) => return self.resolve(operands[2], with),
                            (Operator::If, Some(_)) => return self.resolve(operands[1], with),
                            (Operator::And, Some(int @ 0)) | (Operator::Or, Some(int @ -1)) => {
                                return Ok(self.terms.int(int));
                            }
                            _ => {}
                        }
                    }
                    resolved.push(operand);
                }
                if resolved == operands && term.mask & LOOKS_UP_DEFS == 0 {
                    return Ok(term);
                }
                self.apply(operator, tested, &resolved, term.ty, with.stage)
            }
            _ => Ok(term),
        }
    }

    /// Resolves `a # b # c`, which nests to the right. The known strings at its end are joined at once, since each
    /// partial result would be kept.
    fn resolve_chain(&mut self, mut rest: Term<'a>, with: &mut Substitution<'a>) -> Result<Term<'a>> {
        let mut parts = Vec::with_capacity(8);
        while let Kind::Operation(Operator::StrConcat, _, &[first, next]) = rest.kind
            && rest.mask & with.mask != 0
        {
            parts.push(self.resolve(first, with)?);
            rest = next;
        }
        parts.push(self.resolve(rest, with)?);
        let known = parts.iter().rposition(|part| part.as_str().is_none()).map_or(0, |unknown| unknown + 1);
        if parts.len() - known > 2 {
            self.check_size(parts[known..].iter().filter_map(|part| part.as_str()).map(str::len).sum())?;
            let joined = self.apply_now(Operator::StrConcat, &parts[known..], Type::String)?;
            parts.splice(known.., [joined]);
        }
        self.chain_of(Operator::StrConcat, &parts, Type::String)
    }

    fn resolve_bits(&mut self, bits: &[Term<'a>], with: &mut Substitution<'a>) -> Result<Term<'a>> {
        self.spend(bits.len())?;
        let mut bits = bits.to_vec();
        let mut last: Option<(Term, Term)> = None;
        for bit in &mut bits {
            let (source, index) = if let Kind::BitOf(source, index) = bit.kind { (source, index) } else { (*bit, 0) };
            let resolved = match last {
                Some((same, resolved)) if same == source => resolved,
                _ => self.resolve(source, with)?,
            };
            last = Some((source, resolved));
            let new = self.terms.bit_of(resolved, index);
            // An encoding keeps its references to the unset bits of its operand fields.
            if !(new.is_unset() && matches!(with.stage, Stage::Final(Some(_)))) {
                *bit = new;
            }
        }
        Ok(self.terms.bits(&bits))
    }

    /// `record.field`, where the field has type `ty`.
    pub(super) fn member(
        &mut self,
        record: Term<'a>,
        field: Name<'a>,
        ty: Type<'a>,
        stage: Stage<'a>,
    ) -> Result<Term<'a>> {
        if let Kind::Def(def) = record.kind {
            if stage == Stage::Final(Some(def)) {
                let error = self.error(format!("`{}` cannot read its field `{field}` through itself", def.name));
                return Err(error.with_help(format!("write just `{field}`")));
            }
            if let Some(found) = self.records[def.index].field(field).filter(|found| found.value.is_concrete) {
                return Ok(found.value);
            }
        }
        Ok(self.terms.make(Kind::Member(record, field), ty))
    }
}
