//! Expressions to typed terms: literals, names, class instances, suffixes and pasting.

use super::Evaluator;
use super::print::described;
use super::record::Template;
use super::resolve::Stage;
use super::term::{Kind, RecordId, Term};
use super::types::Type;
use crate::tablegen::ast::{Expression, ExpressionKind, Identifier, Operator, Parent, Range, Suffix, TypeName};
use crate::tablegen::{Result, limits};

impl<'a> Evaluator<'a> {
    /// `hint` is the type that is expected, which gives `[]` its type. The caller checks the result.
    pub(super) fn value(&mut self, expression: &Expression<'a>, hint: Type<'a>) -> Result<Term<'a>> {
        self.expression(expression, hint, false)
    }

    /// A value in a name or after `#`, where a word that is no local variable stands for itself.
    pub(super) fn name_value(&mut self, expression: &Expression<'a>) -> Result<Term<'a>> {
        self.expression(expression, Type::Any, true)
    }

    fn expression(&mut self, expression: &Expression<'a>, hint: Type<'a>, in_name: bool) -> Result<Term<'a>> {
        let outer = std::mem::replace(&mut self.terms.at, expression.at);
        let term = match &expression.kind {
            ExpressionKind::Unset => self.terms.unset(),
            ExpressionKind::Int(int) => self.terms.int(*int),
            ExpressionKind::String(text) => self.terms.make(Kind::String(text, false), Type::String),
            ExpressionKind::Code(text) => self.terms.make(Kind::String(text, true), Type::String),
            ExpressionKind::Binary(digits) => {
                self.check_length(digits.len())?;
                let bits: Vec<_> = digits.bytes().rev().map(|digit| self.terms.bit(digit == b'1')).collect();
                self.terms.bits(&bits)
            }
            ExpressionKind::Identifier(name) if in_name => {
                self.local(*name).unwrap_or_else(|| self.terms.string(name.text()))
            }
            ExpressionKind::Identifier(name) => self.named_value(*name)?,
            ExpressionKind::Instance(parent) => {
                let (class, arguments) = self.class_arguments(parent)?;
                self.instance(class, &arguments)?
            }
            ExpressionKind::Bits(items) => self.bits_literal(items)?,
            ExpressionKind::List(items, element) => self.list_literal(items, element.as_ref(), hint)?,
            ExpressionKind::Dag(parts) => {
                let parts = parts.iter().map(|(value, label)| Ok((self.value(value, Type::Any)?, *label)));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                self.terms.dag(&parts)
            }
            ExpressionKind::Operation(operator, ty, operands) => {
                let ty = ty.as_ref().map_or(Ok(Type::Any), |ty| self.named_type(ty))?;
                self.operation(*operator, ty, operands, hint)?
            }
            ExpressionKind::Suffixed(base, suffixes) => {
                let base = self.expression(base, hint, in_name)?;
                suffixes.iter().try_fold(base, |base, suffix| self.suffix(base, suffix))?
            }
            ExpressionKind::Paste(pieces) => self.paste(pieces, hint, in_name)?,
        };
        self.check_term(term)?;
        self.terms.at = outer;
        Ok(term)
    }

    pub(super) fn class_arguments(&mut self, parent: &Parent<'a>) -> Result<(RecordId<'a>, Vec<Option<Term<'a>>>)> {
        let class = self.class(parent.name)?;
        let Some(template) = self.records[class.index].template.clone() else {
            return Err(self.error_at(parent.name.at, format!("`{}` cannot be used in its own parameters", class.name)));
        };
        Ok((class, self.arguments(&template, parent)?))
    }

    /// An argument for each parameter, or `None` where its default applies.
    pub(super) fn arguments(&mut self, template: &Template<'a>, parent: &Parent<'a>) -> Result<Vec<Option<Term<'a>>>> {
        let (parameters, owner) = (&template.parameters, parent.name.name);
        self.spend(parameters.len() * (1 + parent.arguments.len() / 16))?;
        let mut values = vec![None; parameters.len()];
        for (position, argument) in parent.arguments.iter().enumerate() {
            let at = argument.value.at;
            let index = match argument.name {
                None => position,
                Some(name) => {
                    parameters.iter().position(|parameter| parameter.name.name == name.name).ok_or_else(|| {
                        self.unknown("parameter", name, parameters.iter().map(|parameter| &parameter.name.name))
                    })?
                }
            };
            let Some(parameter) = parameters.get(index) else {
                let (wanted, given) = (parameters.len(), parent.arguments.len());
                return Err(self.error_at(at, format!("too many arguments: `{owner}` takes {wanted}, found {given}")));
            };
            let (name, ty) = (parameter.name.name, parameter.ty);
            let value = self.value(&argument.value, ty)?;
            let complaint = match self.coerce(value, ty) {
                None => format!("has type `{ty}`, but is given {}", described(value)),
                Some(_) if value.is_unset() && argument.name.is_some() => "cannot be given `?` by name".to_owned(),
                Some(value) if values[index].replace(value).is_none() => continue,
                Some(_) => "is given twice".to_owned(),
            };
            let error = self.error_at(at, format!("parameter `{name}` of `{owner}` {complaint}"));
            return Err(error.with_note(self.sources.place(parameter.name.at), "it is declared here"));
        }
        match parameters.iter().zip(&values).find(|(parameter, value)| value.or(parameter.default).is_none()) {
            None => Ok(values),
            Some((missing, _)) => Err(self
                .error_at(parent.name.at, format!("`{owner}` needs a value for its parameter `{}`", missing.name.name))
                .with_note(self.sources.place(missing.name.at), "it is declared here")),
        }
    }

    fn bits_literal(&mut self, items: &[Expression<'a>]) -> Result<Term<'a>> {
        let mut bits = Vec::new();
        for item in items {
            let value = self.value(item, Type::Any)?;
            match value.ty {
                Type::Bits(width) => bits.extend((0..width).rev().map(|index| self.terms.bit_of(value, index))),
                _ => bits.push(self.coerce(value, Type::Bit).ok_or_else(|| {
                    self.error_at(item.at, format!("expected a bit or bits, found {}", described(value)))
                })?),
            }
            if bits.len() > limits::BITS_WIDTH {
                return Err(self.error(format!("this is wider than the limit of {} bits", limits::BITS_WIDTH)));
            }
        }
        self.spend(bits.len())?;
        bits.reverse();
        Ok(self.terms.bits(&bits))
    }

    fn list_literal(
        &mut self,
        items: &[Expression<'a>],
        written: Option<&TypeName<'a>>,
        hint: Type<'a>,
    ) -> Result<Term<'a>> {
        let written = written.map(|ty| self.named_type(ty)).transpose()?;
        let expected = written.or(hint.element());
        let (mut values, mut element) = (Vec::with_capacity(items.len()), Type::Any);
        for item in items {
            let value = self.value(item, expected.unwrap_or(Type::Any))?;
            element = self.common_type(element, value.ty).ok_or_else(|| {
                self.error_at(item.at, format!("a list of `{element}` cannot hold {}", described(value)))
            })?;
            if let Some(ty) = written.filter(|&ty| !value.is_unset() && !self.converts(value.ty, ty)) {
                return Err(self.error_at(item.at, format!("a list of `{ty}` cannot hold {}", described(value))));
            }
            values.push(value);
        }
        let Some(element) = written.or(Some(element).filter(|&ty| ty != Type::Any)).or(expected) else {
            return Err(self
                .error("the type of this list is unknown")
                .with_help("write it after the list, as in `[]<int>`"));
        };
        let ty = self.list_type(element)?;
        Ok(self.terms.list(&values, ty))
    }

    fn paste(&mut self, pieces: &[Expression<'a>], hint: Type<'a>, in_name: bool) -> Result<Term<'a>> {
        let first = self.expression(&pieces[0], hint, in_name)?;
        let is_list = first.ty.element().is_some();
        let mut values = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let value = if index == 0 { first } else { self.expression(piece, hint, !is_list)? };
            if value.is_unset() || value.ty.element().is_some() != is_list {
                let onto = if is_list { "a list" } else { "a string" };
                return Err(self.error_at(piece.at, format!("cannot paste {} onto {onto}", described(value))));
            }
            let as_is = is_list || value.ty == Type::String;
            values.push(if as_is { value } else { self.apply_now(Operator::Cast, &[value], Type::String)? });
        }
        let operator = if is_list { Operator::ListConcat } else { Operator::StrConcat };
        self.chain_of(operator, &values, first.ty.element().map_or(Type::String, |_| first.ty))
    }

    fn suffix(&mut self, base: Term<'a>, suffix: &Suffix<'a>) -> Result<Term<'a>> {
        let term = match (suffix, base.ty) {
            (Suffix::Member(field), _) => self.field_of(base, *field)?,
            (Suffix::Bits(ranges), _) => self.bits_of(base, ranges)?,
            (Suffix::Element(index), Type::List(&element)) => {
                let index = self.index(index, true)?;
                match index.ty {
                    Type::List(_) => self.apply_now(Operator::Slice, &[base, index], base.ty)?,
                    _ => self.apply_now(Operator::Element, &[base, index], element)?,
                }
            }
            (Suffix::Slice(ranges), Type::List(_)) => {
                let pieces = ranges.iter().map(|range| self.index_list(range)).collect::<Result<Vec<_>>>()?;
                let indices = self.chain_of(Operator::ListConcat, &pieces, Type::INT_LIST)?;
                self.apply_now(Operator::Slice, &[base, indices], base.ty)?
            }
            _ => return Err(self.error(format!("only a list can be indexed, found {}", described(base)))),
        };
        self.check_term(term)?;
        Ok(term)
    }

    fn field_of(&mut self, base: Term<'a>, field: Identifier<'a>) -> Result<Term<'a>> {
        let owners = match (&base.kind, base.ty) {
            (Kind::Def(def), _) => std::slice::from_ref(def),
            (_, Type::Record(classes)) => classes,
            _ => &[],
        };
        let fields = || owners.iter().flat_map(|owner| &self.records[owner.index].fields);
        let Some(found) = fields().find(|found| found.name == field.name) else {
            let error = self.error_at(field.at, format!("{} has no field `{}`", described(base), field.name));
            return Err(error.suggesting(field.name.text(), fields().map(|field| field.name.text())));
        };
        self.member(base, field.name, found.ty, Stage::Early)
    }

    fn bits_of(&mut self, base: Term<'a>, ranges: &[Range<'a>]) -> Result<Term<'a>> {
        let width = match base.ty {
            Type::Bits(width) => width,
            Type::Int if base.is_concrete => 64,
            _ => return Err(self.error(format!("{} has no bits to select", described(base)))),
        };
        let bits = self.known_indices(ranges)?.into_iter().rev().map(|index| match usize::try_from(index) {
            Ok(index) if index < width => Ok(self.terms.bit_of(base, index)),
            _ => Err(self.error(format!("{} has no bit {index}", described(base)))),
        });
        let bits = bits.collect::<Result<Vec<_>>>()?;
        Ok(self.terms.bits(&bits))
    }

    fn index(&mut self, expression: &Expression<'a>, may_be_list: bool) -> Result<Term<'a>> {
        let index = self.value(expression, Type::Any)?;
        if index.ty.is_numeric() || (may_be_list && index.ty == Type::INT_LIST) {
            return Ok(index);
        }
        Err(self.error_at(expression.at, format!("expected an integer, found {}", described(index))))
    }

    /// The indices of one piece of a slice, which need not be known yet.
    fn index_list(&mut self, range: &Range<'a>) -> Result<Term<'a>> {
        let first = self.index(&range.first, range.last.is_none())?;
        match &range.last {
            Some(last) => {
                self.index(last, false).and_then(|last| self.apply_now(Operator::Span, &[first, last], Type::INT_LIST))
            }
            None if first.ty == Type::INT_LIST => Ok(first),
            None => Ok(self.terms.list(&[first], Type::INT_LIST)),
        }
    }

    /// The numbers in `ranges`, which must be known now.
    pub(super) fn known_indices(&mut self, ranges: &[Range<'a>]) -> Result<Vec<i64>> {
        let mut indices = Vec::new();
        for range in ranges {
            let mut bound = |expression: &Expression<'a>| {
                let value = self.value(expression, Type::Any)?;
                value.as_int().filter(|&int| int >= 0 || range.last.is_none()).ok_or_else(|| {
                    let found = described(value);
                    self.error_at(expression.at, format!("expected a known integer, not negative, found {found}"))
                })
            };
            let first = bound(&range.first)?;
            let last = range.last.as_ref().map_or(Ok(first), bound)?;
            indices.extend(self.span(first, last)?);
            self.check_length(indices.len())?;
        }
        Ok(indices)
    }
}
