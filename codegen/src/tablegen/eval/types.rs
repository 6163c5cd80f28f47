//! Types, how they relate, and the implicit conversions between their values.

use super::Evaluator;
use super::term::{Kind, RecordId, Term};
use crate::tablegen::ast::{Operator, TypeName};
use crate::tablegen::{Result, limits};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    /// The type of `?`, and the hint where nothing is expected.
    Any,
    Bit,
    Bits(usize),
    Int,
    String,
    Dag,
    List(&'a Type<'a>),
    /// The records that inherit from all of these classes.
    Record(&'a [RecordId<'a>]),
}

impl<'a> Type<'a> {
    pub const ANY_RECORD: Self = Type::Record(&[]);
    pub const INT_LIST: Self = Type::List(&Type::Int);

    pub fn element(self) -> Option<Type<'a>> {
        if let Type::List(element) = self { Some(*element) } else { None }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Type::Bit | Type::Bits(_) | Type::Int)
    }
}

const BUILT_IN: [(&str, Type); 5] =
    [("bit", Type::Bit), ("int", Type::Int), ("string", Type::String), ("code", Type::String), ("dag", Type::Dag)];

impl<'a> Evaluator<'a> {
    pub(super) fn named_type(&mut self, name: &TypeName<'a>) -> Result<Type<'a>> {
        let identifier = match name {
            TypeName::Bits(width) => return Ok(Type::Bits(*width)),
            TypeName::List(element) => return self.named_type(element).and_then(|element| self.list_type(element)),
            TypeName::Named(identifier) => identifier,
        };
        let (name, text) = (identifier.name, identifier.name.text());
        let built_in = BUILT_IN.iter().find(|(word, _)| *word == text).map(|&(_, ty)| ty);
        let known = built_in.or_else(|| self.aliases.get(&name).copied());
        known.or_else(|| self.classes.get(&name).map(|class| self.records[class.index].ty)).ok_or_else(|| {
            let declared = self.classes.keys().chain(self.aliases.keys()).map(|name| name.text());
            self.error_at(identifier.at, format!("unknown type `{text}`"))
                .suggesting(text, declared.chain(BUILT_IN.map(|(word, _)| word)))
        })
    }

    pub(super) fn list_type(&mut self, element: Type<'a>) -> Result<Type<'a>> {
        if std::iter::successors(Some(element), |ty| ty.element()).count() > limits::VALUE_DEPTH as usize {
            return Err(self.error(format!("this list nests deeper than the limit of {}", limits::VALUE_DEPTH)));
        }
        Ok(Type::List(self.terms.arena.alloc(element)))
    }

    pub(super) fn record_type(&self, classes: &[RecordId<'a>]) -> Type<'a> {
        Type::Record(self.terms.arena.alloc_slice_copy(classes))
    }

    fn inherits(&self, classes: &[RecordId<'a>], base: RecordId<'a>) -> bool {
        classes.iter().any(|&class| class == base || self.records[class.index].superclasses.contains(&base))
    }

    /// Whether every value of `from` is a value of `to` as it stands.
    pub(super) fn is_a(&self, from: Type<'a>, to: Type<'a>) -> bool {
        match (from, to) {
            (Type::List(from), Type::List(to)) => self.is_a(*from, *to),
            (Type::Record(from), Type::Record(to)) => to.iter().all(|&base| self.inherits(from, base)),
            _ => from == to,
        }
    }

    /// Whether a value of `from` may convert to `to`. An `int` does so only if it fits.
    pub(super) fn converts(&self, from: Type<'a>, to: Type<'a>) -> bool {
        match (from, to) {
            (Type::Bit, Type::Int | Type::Bits(1)) | (Type::Bits(1), Type::Bit) | (Type::Bits(_), Type::Int) => true,
            (Type::Int, Type::Bit | Type::Bits(_)) => true,
            (Type::List(from), Type::List(to)) => self.converts(*from, *to),
            _ => self.is_a(from, to),
        }
    }

    /// A type that both convert to.
    pub(super) fn common_type(&self, a: Type<'a>, b: Type<'a>) -> Option<Type<'a>> {
        match (a, b) {
            _ if a == b => Some(a),
            (Type::Any, known) | (known, Type::Any) => Some(known),
            (Type::Record(_), Type::Record(_)) if self.is_a(b, a) => Some(a),
            (Type::Record(a), Type::Record(b)) => {
                let (mut common, mut seen, mut stack) = (Vec::new(), Vec::new(), a.to_vec());
                while let Some(class) = stack.pop() {
                    if seen.contains(&class) {
                        continue;
                    }
                    seen.push(class);
                    if self.inherits(b, class) {
                        common.push(class);
                    } else {
                        stack.extend(&self.records[class.index].parents);
                    }
                }
                Some(self.record_type(&common))
            }
            _ if self.converts(a, b) => Some(b),
            _ if self.converts(b, a) => Some(a),
            (Type::List(a), Type::List(b)) => Some(Type::List(self.terms.arena.alloc(self.common_type(*a, *b)?))),
            _ => None,
        }
    }

    /// `term` as a value of `ty`, if that can be had now.
    pub(super) fn convert(&mut self, term: Term<'a>, ty: Type<'a>) -> Option<Term<'a>> {
        // A spent budget stays spent, so the next step reports it.
        self.spend(if let Type::Bits(width) = ty { width } else { 1 }).ok()?;
        match (term.kind, ty) {
            _ if term.ty == ty || term.is_unset() => Some(term),
            (Kind::Bit(_) | Kind::Bits(_), Type::Int) => term.as_int().map(|int| self.terms.int(int)),
            (Kind::Int(int @ (0 | 1)), Type::Bit) => Some(self.terms.bit(int == 1)),
            (Kind::Int(int), Type::Bits(width)) => {
                let fits = width >= 64 || int >> width == 0 || (width > 0 && int >> (width - 1) == -1);
                fits.then(|| self.spread(term, width))
            }
            (Kind::Bits(&[bit]), Type::Bit) => Some(bit),
            (Kind::List(items), Type::List(&element)) => {
                let items = items.iter().map(|&item| self.convert(item, element)).collect::<Option<Vec<_>>>()?;
                Some(self.terms.list(&items, ty))
            }
            (_, Type::Bits(1)) if term.ty == Type::Bit => Some(self.terms.bits(&[term])),
            _ => self.is_a(term.ty, ty).then_some(term),
        }
    }

    /// `term` as a value of `ty`, now or once it is known.
    pub(super) fn coerce(&mut self, term: Term<'a>, ty: Type<'a>) -> Option<Term<'a>> {
        if self.is_a(term.ty, ty) {
            return Some(term);
        }
        self.convert(term, ty).or_else(|| {
            self.converts(term.ty, ty).then(|| self.terms.operation(Operator::Cast, Type::Any, &[term], ty))
        })
    }

    /// As [`Self::coerce`], but `bits` are spelt out, so that a `let` can replace some of them.
    pub(super) fn coerce_field(&mut self, term: Term<'a>, ty: Type<'a>) -> Option<Term<'a>> {
        let term = self.coerce(term, ty)?;
        Some(match ty {
            Type::Bits(width) if !matches!(term.kind, Kind::Bits(_)) => self.spread(term, width),
            _ => term,
        })
    }

    fn spread(&mut self, term: Term<'a>, width: usize) -> Term<'a> {
        let bits: Vec<_> = (0..width).map(|index| self.terms.bit_of(term, index)).collect();
        self.terms.bits(&bits)
    }
}
