//! A record's life: inheriting classes, taking `let`s, and being finished as a def.

use std::rc::Rc;

use super::Evaluator;
use super::print::{bounded, described};
use super::resolve::{Stage, Substitution};
use super::term::{Kind, RecordId, Term};
use super::types::Type;
use crate::diagnostic::Error;
use crate::source::Position;
use crate::tablegen::ast::{Identifier, Operator};
use crate::tablegen::name::Name;
use crate::tablegen::{Result, limits};

/// A class, a def, or a def that waits in a multiclass or loop.
#[derive(Clone)]
pub struct Record<'a> {
    /// What `NAME` is to the classes that it inherits. It is a variable for a class and for an anonymous def.
    pub name: Option<Term<'a>>,
    pub anonymous: bool,
    /// Where it is written, then each `defm` from the inside out.
    pub positions: Vec<Position>,
    /// For a class, the type of its instances.
    pub ty: Type<'a>,
    pub template: Option<Rc<Template<'a>>>,
    pub parents: Vec<RecordId<'a>>,
    /// The parents and their ancestors, each after its own ancestors.
    pub superclasses: Vec<RecordId<'a>>,
    pub fields: Vec<Field<'a>>,
    pub checks: Vec<Check<'a>>,
}

/// The variables of a class or multiclass.
pub struct Template<'a> {
    pub name_variable: Name<'a>,
    pub parameters: Vec<Parameter<'a>>,
}

pub struct Parameter<'a> {
    pub name: Identifier<'a>,
    pub variable: Name<'a>,
    pub ty: Type<'a>,
    pub default: Option<Term<'a>>,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: Name<'a>,
    pub ty: Type<'a>,
    pub value: Term<'a>,
    /// Where the value is written, or the default position if it is made of template arguments.
    pub at: Position,
    pub relaxed: bool,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone)]
pub struct Check<'a> {
    pub condition: Option<Term<'a>>,
    pub message: Term<'a>,
    pub at: Position,
    /// The instantiations that brought it here, innermost first.
    pub via: Vec<(Position, &'a str)>,
}

/// An evaluated `let`.
#[derive(Clone)]
pub struct Assignment<'a> {
    pub field: Identifier<'a>,
    /// The bits to set, least significant first; all of the field if empty.
    pub bits: Vec<i64>,
    pub value: Term<'a>,
}

impl<'a> Record<'a> {
    pub fn new(name: Option<Term<'a>>, positions: Vec<Position>) -> Self {
        Self {
            name,
            anonymous: false,
            positions,
            ty: Type::Any,
            template: None,
            parents: Vec::new(),
            superclasses: Vec::new(),
            fields: Vec::new(),
            checks: Vec::new(),
        }
    }

    pub fn field(&self, name: Name<'a>) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.fields)
            + size_of_val(&*self.superclasses)
            + size_of_val(&*self.positions)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn next_anonymous_name(&mut self) -> String {
        self.anonymous_count += 1;
        format!("anonymous_{}", self.anonymous_count - 1)
    }

    pub(super) fn anonymous_record(&mut self, at: Position) -> Record<'a> {
        let name = self.next_anonymous_name();
        let variable = self.names.fresh(self.terms.arena.alloc_str(&name));
        Record { anonymous: true, ..Record::new(Some(self.terms.variable(variable, Type::String)), vec![at]) }
    }

    /// Binds `NAME` and the parameters.
    pub(super) fn bind(
        &mut self,
        template: &Template<'a>,
        name: Option<Term<'a>>,
        arguments: &[Option<Term<'a>>],
    ) -> Result<Substitution<'a>> {
        let mut with = Substitution::new(Stage::Early);
        name.inspect(|&name| with.bind(template.name_variable, name));
        for (index, parameter) in template.parameters.iter().enumerate() {
            match (arguments.get(index).copied().flatten(), parameter.default) {
                (Some(argument), _) => with.bind(parameter.variable, argument),
                (None, Some(default)) => with.bind_field(parameter.variable, default),
                (None, None) => return Err(self.error(format!("no value is given for `{}`", parameter.name.name))),
            }
        }
        self.spend(template.parameters.len())?;
        Ok(with)
    }

    pub(super) fn inherit(
        &mut self,
        record: &mut Record<'a>,
        class: RecordId<'a>,
        arguments: &[Option<Term<'a>>],
        at: Position,
    ) -> Result<()> {
        let Some(template) = self.records[class.index].template.clone() else {
            return Err(self.error_at(at, format!("`{}` cannot be used before its definition is complete", class.name)));
        };
        if record.superclasses.contains(&class) {
            return Err(self.error_at(at, format!("this record already inherits from `{}`", class.name)));
        }
        self.allocate(self.records[class.index].bytes())?;
        self.within(&[at], class.name.text(), |this| {
            let mut with = this.bind(&template, record.name, arguments)?;
            let (own, inherited) = (record.fields.len(), this.records[class.index].fields.len());
            this.spend(own * inherited / 16)?;
            record.fields.reserve(inherited);
            for index in 0..inherited {
                let mut field = this.records[class.index].fields[index];
                if this.resolve_field(&mut field, &mut with)? {
                    field.at = Position::default();
                }
                match record.fields[..own].iter_mut().find(|existing| existing.name == field.name) {
                    Some(existing) => this.store(existing, field.value, field.at)?,
                    None => record.fields.push(field),
                }
            }
            for index in 0..this.records[class.index].checks.len() {
                let mut check = this.records[class.index].checks[index].clone();
                check.via.push((at, class.name.text()));
                this.resolve_check(&mut check, &mut with)?;
                record.checks.push(check);
            }
            Ok(())
        })?;
        record.superclasses.extend(&self.records[class.index].superclasses);
        record.superclasses.push(class);
        record.parents.push(class);
        Ok(())
    }

    pub(super) fn store(&mut self, field: &mut Field<'a>, value: Term<'a>, at: Position) -> Result<()> {
        let Field { name, ty, .. } = *field;
        field.at = at;
        field.value = self
            .coerce_field(value, ty)
            .ok_or_else(|| self.error(format!("field `{name}` has type `{ty}`, but is given {}", described(value))))?;
        self.spend(if let Type::Bits(width) = ty { width } else { 1 })
    }

    /// Tells whether the value changed.
    fn resolve_field(&mut self, field: &mut Field<'a>, with: &mut Substitution<'a>) -> Result<bool> {
        let (old, new) = (field.value, self.resolve(field.value, with)?);
        if new != old {
            self.store(field, new, field.at)?;
        }
        Ok(new != old)
    }

    pub(super) fn resolve_check(&mut self, check: &mut Check<'a>, with: &mut Substitution<'a>) -> Result<()> {
        check.condition = check.condition.map(|condition| self.resolve(condition, with)).transpose()?;
        check.message = self.resolve(check.message, with)?;
        self.allocate(size_of::<Check>() + size_of_val(&*check.via))
    }

    pub(super) fn resolve_record(&mut self, record: &mut Record<'a>, with: &mut Substitution<'a>) -> Result<()> {
        record.name = record.name.map(|name| self.resolve(name, with)).transpose()?;
        record.fields.iter_mut().try_for_each(|field| self.resolve_field(field, with).map(drop))?;
        record.checks.iter_mut().try_for_each(|check| self.resolve_check(check, with))
    }

    pub(super) fn assign(&mut self, record: &mut Record<'a>, assignment: &Assignment<'a>) -> Result<()> {
        let Assignment { field: Identifier { name, at }, ref bits, mut value } = *assignment;
        self.terms.at = at;
        self.spend(record.fields.len() / 16)?;
        let Some(index) = record.fields.iter().position(|field| field.name == name) else {
            let error = self.unknown("field", assignment.field, record.fields.iter().map(|field| &field.name));
            return Err(match record.positions.last() {
                Some(&own) => error.with_note(self.sources.place(own), "this record has no such field"),
                None => error,
            });
        };
        let field = &mut record.fields[index];
        if bits.is_empty() && value.kind == Kind::Variable(name) {
            return Err(self.error(format!("field `{name}` cannot be set to itself")));
        }
        if !bits.is_empty() {
            let Kind::Bits(old) = field.value.kind else {
                return Err(self.error(format!("field `{name}` has type `{}`, so it has no bits to set", field.ty)));
            };
            let source = self
                .coerce(value, Type::Bits(bits.len()))
                .ok_or_else(|| self.error(format!("{} bits cannot be set to {}", bits.len(), described(value))))?;
            let mut new = vec![None; old.len()];
            for (from, &to) in bits.iter().enumerate() {
                match usize::try_from(to).ok().and_then(|to| new.get_mut(to)) {
                    Some(slot @ None) => *slot = Some(self.terms.bit_of(source, from)),
                    Some(_) => return Err(self.error(format!("bit {to} of `{name}` is set twice"))),
                    None => return Err(self.error(format!("`{name}` has type `{}`, so it has no bit {to}", field.ty))),
                }
            }
            value = self.terms.bits(&new.iter().zip(old).map(|(new, &old)| new.unwrap_or(old)).collect::<Vec<_>>());
        }
        self.store(field, value, at)
    }

    /// `class<arguments>`: an anonymous def once the arguments are known, the same one for the same arguments.
    pub(super) fn instance(&mut self, class: RecordId<'a>, arguments: &[Option<Term<'a>>]) -> Result<Term<'a>> {
        let call = self.terms.instance(class, arguments, self.records[class.index].ty);
        if call.has_variables() {
            return Ok(call);
        }
        if let Some(&def) = self.instances.get(&call) {
            return Ok(def);
        }
        let at = self.terms.at;
        let mut record = self.anonymous_record(at);
        // As in LLVM, an instance has no `NAME`: what depends on it stays unresolved.
        let name = record.name.take();
        self.inherit(&mut record, class, arguments, at)?;
        record.name = name;
        let def = self.within(&[at], class.name.text(), |this| this.finish(record, false))?;
        self.instances.insert(call, def);
        Ok(def)
    }

    /// Makes a def of a record that a `def` statement describes.
    pub(super) fn add_def(&mut self, record: Record<'a>) -> Result<()> {
        let shown = record.name.and_then(Term::as_str).unwrap_or("an anonymous def");
        self.within(&record.positions.clone(), shown, |this| {
            let def = this.finish(record, true)?;
            for index in 0..this.defsets.len() {
                let element = this.defsets[index].0;
                if !this.is_a(def.ty, element) {
                    return Err(this.error(format!("a `defset` of `{element}` cannot hold {}", described(def))));
                }
                this.allocate(size_of::<Term>())?;
                this.defsets[index].1.push(def);
            }
            Ok(())
        })
    }

    fn final_name(&mut self, record: &Record<'a>) -> Result<Name<'a>> {
        let term = record.name.unwrap_or_else(|| self.terms.unset());
        let term = self.resolve(term, &mut Substitution::new(Stage::Final(None)))?;
        let mut name = match term.kind {
            Kind::String(text, _) => text,
            Kind::Variable(proposed) if record.anonymous => proposed.text(),
            _ => return Err(self.error(format!("the name of a def must be a known string, found {}", described(term)))),
        };
        while let Some(Kind::Def(first)) = self.def_by_name.get(name).map(|def| def.kind) {
            if !record.anonymous {
                let first = self.sources.place(self.records[first.index].positions.last().copied().unwrap_or_default());
                return Err(self
                    .error(format!("def `{name}` already exists"))
                    .with_note(first, "it is first defined here"));
            }
            let next = self.next_anonymous_name();
            name = self.terms.arena.alloc_str(&next);
        }
        Ok(self.names.fresh(name))
    }

    /// Resolves the references between the fields, runs the checks and registers the def.
    fn finish(&mut self, mut record: Record<'a>, must_resolve: bool) -> Result<Term<'a>> {
        let id = RecordId { index: self.records.len(), name: self.final_name(&record)? };
        let name = self.terms.string(id.name.text());
        let ty = self.record_type(&record.parents);
        let def = self.terms.make(Kind::Def(id), ty);
        self.records.push(Record { ty, ..Record::new(Some(name), Vec::new()) });

        let mut with = Substitution::new(Stage::Final(Some(id)));
        if let Some(Kind::Variable(variable)) = record.name.replace(name).map(|name| name.kind) {
            with.bind(variable, name);
        }
        for field in record.fields.iter().filter(|field| !field.value.is_unset()) {
            with.bind_field(field.name, field.value);
        }
        self.resolve_record(&mut record, &mut with)?;
        let unresolved = |field: &&Field| must_resolve && !field.relaxed && !is_resolved(field.value);
        if let Some(field) = record.fields.iter().find(unresolved) {
            return Err(self.unresolved(id, field));
        }
        let checks = std::mem::take(&mut record.checks);
        self.records[id.index] = record;
        self.def_by_name.insert(id.name.text(), def);
        self.defs.push(id);
        checks.iter().try_for_each(|check| self.run_check(check))?;
        Ok(def)
    }

    fn unresolved(&self, def: RecordId<'a>, field: &Field<'a>) -> Error {
        let mut value = field.value;
        while let Kind::Bits(&[inner, ..]) | Kind::BitOf(inner, _) = value.kind {
            value = inner;
        }
        let (name, def) = (field.name, def.name);
        let error = match value.kind {
            Kind::Operation(Operator::Cast, _, &[source]) if source.is_concrete => {
                self.error(format!("field `{name}` of `{def}`: {} does not fit in `{}`", described(source), value.ty))
            }
            Kind::Operation(Operator::Element | Operator::Slice, _, &[list, index])
                if list.as_list().is_some() && index.is_concrete =>
            {
                let (list, index) = (bounded(list, 100), bounded(index, 100));
                self.error(format!("field `{name}` of `{def}`: index {index} is outside the list `{list}`"))
            }
            _ => self
                .error(format!("field `{name}` of `{def}` cannot be resolved: `{}`", bounded(field.value, 200)))
                .with_help("it may depend on a field that has no value, or on itself"),
        };
        if field.at == Position::default() {
            error
        } else {
            error.with_note(self.sources.place(field.at), "it is set here")
        }
    }

    pub(super) fn run_check(&mut self, check: &Check<'a>) -> Result<()> {
        if check.condition.and_then(Term::as_int).is_some_and(|holds| holds != 0) {
            return Ok(());
        }
        let message = match check.message.as_str() {
            Some(text) => text.to_owned(),
            None => self.representation(check.message, limits::VALUE_SIZE),
        };
        let Some(condition) = check.condition else {
            self.notes.push(format!("{}: note: {message}", self.sources.place(check.at)));
            return self.allocate(message.len() + 200);
        };
        self.chain.extend(check.via.iter().rev());
        Err(self.error_at(
            check.at,
            match condition.as_int() {
                Some(_) => format!("assertion failed: {message}"),
                None => format!("the condition of an `assert` must be a known number, found {}", described(condition)),
            },
        ))
    }

    /// What `!repr` gives.
    pub(super) fn representation(&self, term: Term<'a>, limit: usize) -> String {
        match term.kind {
            Kind::Def(def) => bounded(&self.records[def.index], limit),
            _ => bounded(term, limit),
        }
    }
}

/// Bits may go on referring to fields that have no value, as the operands in an instruction's encoding do.
fn is_resolved(value: Term) -> bool {
    let Kind::Bits(bits) = value.kind else { return value.is_concrete };
    bits.iter().all(|&bit| {
        let source = if let Kind::BitOf(source, _) = bit.kind { source } else { bit };
        bit.is_concrete || matches!(source.kind, Kind::Variable(_))
    })
}
