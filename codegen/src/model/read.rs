//! Reads the fields of records, with an error where one is unset or of the wrong kind.

use super::Result;
use crate::Error;
use crate::tablegen::{Dag, Record, Value};

pub trait Fields<'r>: Copy {
    fn record(self) -> Record<'r>;

    fn missing(self, field: &str, kind: &str) -> Error {
        let record = self.record();
        record.field_error(field, format!("the field '{field}' of '{}' must be {kind}", record.name()))
    }

    fn text(self, field: &str) -> Result<&'r str> {
        self.optional_text(field).ok_or_else(|| self.missing(field, "a string"))
    }

    fn optional_text(self, field: &str) -> Option<&'r str> {
        if let Value::String(text) = self.record().get(field)? { Some(text) } else { None }
    }

    fn int(self, field: &str) -> Result<i64> {
        match self.record().get(field) {
            Some(Value::Int(value)) => Ok(value),
            _ => Err(self.missing(field, "an int")),
        }
    }

    fn flag(self, field: &str) -> bool {
        matches!(self.record().get(field), Some(Value::Bit(true) | Value::Int(1)))
    }

    fn optional_def(self, field: &str) -> Option<Record<'r>> {
        if let Value::Def(record) = self.record().get(field)? { Some(record) } else { None }
    }

    fn def(self, field: &str) -> Result<Record<'r>> {
        self.optional_def(field).ok_or_else(|| self.missing(field, "a def"))
    }

    fn dag(self, field: &str) -> Result<Dag<'r>> {
        match self.record().get(field) {
            Some(Value::Dag(dag)) => Ok(dag),
            _ => Err(self.missing(field, "a dag")),
        }
    }

    fn list<T>(self, field: &str, kind: &str, item: impl Fn(Value<'r>) -> Option<T>) -> Result<Vec<T>> {
        let items = if let Some(Value::List(items)) = self.record().get(field) {
            items.into_iter().map(item).collect()
        } else {
            None
        };
        items.ok_or_else(|| self.missing(field, kind))
    }

    fn defs(self, field: &str) -> Result<Vec<Record<'r>>> {
        self.list(field, "a list of defs", |item| if let Value::Def(record) = item { Some(record) } else { None })
    }

    fn texts(self, field: &str) -> Result<Vec<&'r str>> {
        self.list(field, "a list of strings", |item| if let Value::String(text) = item { Some(text) } else { None })
    }

    fn dags(self, field: &str) -> Result<Vec<Dag<'r>>> {
        self.list(field, "a list of dags", |item| if let Value::Dag(dag) = item { Some(dag) } else { None })
    }

    /// The entries of `(head Def:$name, ...)`.
    fn declarations(self, field: &str, head: &str) -> Result<Vec<(Record<'r>, &'r str)>> {
        let (dag, record) = (self.dag(field)?, self.record());
        if !matches!(*dag.operator, Value::Def(operator) if operator.name() == head) {
            return Err(record.field_error(field, format!("'{field}' must start with '{head}', as in ({head} ...)")));
        }
        let entry = |(index, entry): (usize, (Value<'r>, Option<&'r str>))| match entry {
            (Value::Def(constraint), Some(name)) => Ok((constraint, name)),
            _ => {
                Err(record.field_error(field, format!("entry #{index} of '{field}' must be written Constraint:$name")))
            }
        };
        dag.args.into_iter().enumerate().map(entry).collect()
    }

    /// A field that holds a Rust type or path.
    fn rust_type(self, field: &str) -> Result<&'r str> {
        let text = self.text(field)?;
        let message = || format!("'{text}' is not a Rust type or path");
        syn::parse_str::<syn::Type>(text).map(|_| text).map_err(|_| self.record().field_error(field, message()))
    }

    fn module(self) -> Result<&'r str> {
        if self.text("rustModule")?.is_empty() { Ok("") } else { self.rust_type("rustModule") }
    }
}

impl<'r> Fields<'r> for Record<'r> {
    fn record(self) -> Record<'r> {
        self
    }
}
