//! What a name means: local variables, the fields and parameters in reach, then defs and globals.

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::term::{RecordId, Term};
use super::types::Type;
use crate::diagnostic::Error;
use crate::tablegen::Result;
use crate::tablegen::ast::{Identifier, Operator};
use crate::tablegen::name::Name;

#[derive(Default)]
pub struct Scope<'a> {
    pub variables: FxHashMap<Name<'a>, Term<'a>>,
    /// The record whose fields are in reach. They hide the parameters, and the variables hide them.
    pub record: Option<usize>,
    pub parameters: FxHashMap<Name<'a>, Term<'a>>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn scoped<T>(&mut self, record: Option<usize>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.current;
        self.current = record.or(outer);
        self.scopes.push(Scope { record, ..Scope::default() });
        let result = work(self)?;
        self.scopes.pop();
        self.current = outer;
        Ok(result)
    }

    /// Brings a parameter or loop variable into the innermost scope, and gives the variable that stands for it.
    pub(super) fn introduce(&mut self, name: Name<'a>, ty: Type<'a>) -> Name<'a> {
        let variable = self.names.fresh(name.text());
        let term = self.terms.variable(variable, ty);
        self.scopes.last_mut().map(|scope| scope.parameters.insert(name, term));
        variable
    }

    pub(super) fn define(&mut self, Identifier { name, at }: Identifier<'a>, value: Term<'a>) -> Result<()> {
        let Some(scope) = self.scopes.last_mut() else { return self.define_global(Identifier { name, at }, value) };
        let is_field = scope.record.is_some_and(|record| self.records[record].field(name).is_some());
        if scope.variables.insert(name, value).is_some() || is_field {
            return Err(self.error_at(at, format!("`{name}` is already defined in this scope")));
        }
        Ok(())
    }

    pub(super) fn define_global(&mut self, Identifier { name, at }: Identifier<'a>, value: Term<'a>) -> Result<()> {
        if self.def_by_name.contains_key(name.text()) || self.globals.insert(name, value).is_some() {
            return Err(self.error_at(at, format!("a def or global variable called `{name}` already exists")));
        }
        Ok(())
    }

    pub(super) fn local(&mut self, name: Name<'a>) -> Option<Term<'a>> {
        self.scopes.iter().rev().find_map(|scope| {
            let field = || Some(self.terms.variable(name, self.records[scope.record?].field(name)?.ty));
            scope.variables.get(&name).copied().or_else(field).or_else(|| scope.parameters.get(&name).copied())
        })
    }

    pub(super) fn named_value(&mut self, name: Name<'a>) -> Result<Term<'a>> {
        let local = self.local(name);
        if let Some(found) = local.or_else(|| self.def_by_name.get(name.text()).or(self.globals.get(&name)).copied()) {
            return Ok(found);
        }
        // A def may name itself, though it exists only once it is finished.
        if let Some(record) = self.current.map(|index| &self.records[index])
            && let Some(own) = record.name.filter(|own| own.as_str() == Some(name.text()))
        {
            let ty = self.record_type(&record.parents);
            return Ok(self.terms.operation(Operator::Cast, Type::Any, &[own], ty));
        }
        let error = self.error(format!("`{name}` is not defined"));
        if self.classes.contains_key(&name) {
            return Err(error.with_help(format!("`{name}` is a class: write `{name}<>` to instantiate it")));
        }
        let locals = self.scopes.iter().flat_map(|scope| {
            let fields = scope.record.iter().flat_map(|&record| &self.records[record].fields).map(|field| &field.name);
            scope.variables.keys().chain(scope.parameters.keys()).chain(fields)
        });
        let variables = locals.chain(self.globals.keys()).map(|name| name.text());
        Err(error.suggesting(name.text(), variables.chain(self.def_by_name.keys().copied())))
    }

    pub(super) fn class(&self, identifier: Identifier<'a>) -> Result<RecordId<'a>> {
        self.classes
            .get(&identifier.name)
            .copied()
            .ok_or_else(|| self.unknown("class", identifier, self.classes.keys()))
    }

    pub(super) fn unknown<'k>(
        &self,
        what: &str,
        identifier: Identifier<'a>,
        known: impl Iterator<Item = &'k Name<'k>>,
    ) -> Error {
        let Identifier { name, at } = identifier;
        let error = self.error_at(at, format!("unknown {what} `{name}`"));
        match what {
            "class" if self.multiclasses.contains_key(&name) => error.with_help("it is a multiclass: use `defm`"),
            "multiclass" if self.classes.contains_key(&name) => error.with_help("it is a class: use `def`"),
            _ => error.suggesting(name.text(), known.map(|name| name.text())),
        }
    }
}
