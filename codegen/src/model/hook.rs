//! The Rust that records name: hooks, their arguments, and predicates.

use super::field::Field;
use super::names::path_of;
use super::{Fields, Model, Result};
use crate::tablegen::{Dag, Record, Value};

/// A function that a record names.
#[derive(Clone, Debug)]
pub struct Hook {
    pub path: String,
    /// The def that names it, with its line, for when the Rust side is missing or ill-typed.
    pub wanted_by: String,
}

impl PartialEq for Hook {
    fn eq(&self, other: &Hook) -> bool {
        self.path == other.path
    }
}

impl Hook {
    pub fn new(path: &str, owner: Record<'_>) -> std::result::Result<Hook, String> {
        let plain = path.split("::").all(super::names::is_identifier);
        if !plain && syn::parse_str::<syn::ExprPath>(path).is_err() {
            return Err(format!("'{path}' is not the path of a Rust function; defs name code, and hold none"));
        }
        Ok(Hook { path: path.to_owned(), wanted_by: format!("{}_at_line_{}", label(owner), owner.line()) })
    }
}

pub(super) trait Hooks {
    /// A field that names a function, or is empty.
    fn hook(self, field: &str) -> Result<Option<Hook>>;
}

impl Hooks for Record<'_> {
    fn hook(self, field: &str) -> Result<Option<Hook>> {
        // A stored copy of an earlier prelude lacks the newer fields.
        let path = if self.get(field).is_some() { self.text(field)? } else { "" };
        (!path.is_empty())
            .then(|| Hook::new(path, self).map_err(|message| self.field_error(field, message)))
            .transpose()
    }
}

/// A def's name, or for an anonymous one its class.
pub fn label<'r>(record: Record<'r>) -> &'r str {
    if record.is_anonymous() { record.superclasses().next_back().unwrap_or("def") } else { record.name() }
}

/// A Rust expression.
#[derive(Clone, PartialEq, Debug)]
pub enum Expr {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Expr>),
    Path(String),
    Call(Call),
    Closure(Pred),
    /// A reference to the descriptor of the op, type or attribute at this path.
    Descriptor(String),
    /// The value of an accessor of the current op.
    Field(Field),
    /// The current op.
    Op,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Call {
    pub hook: Hook,
    pub arguments: Vec<Expr>,
}

#[derive(Clone, PartialEq, Debug)]
pub enum Pred {
    All(Vec<Pred>),
    Any(Vec<Pred>),
    Not(Box<Pred>),
    Test(Call),
    /// The type is one that the handle at this path wraps.
    IsType(String),
    /// The codec decodes the attribute.
    Accepts(String),
    /// The attribute holds a type that passes.
    HoldsType(Box<Pred>),
    /// The attribute is an array whose elements pass.
    Each(Box<Pred>),
}

impl Pred {
    /// Whether it asks a Rust function other than the tests that the prelude's constraints are made of.
    pub fn asks_rust(&self) -> bool {
        match self {
            Pred::All(parts) | Pred::Any(parts) => parts.iter().any(Pred::asks_rust),
            Pred::Not(inner) | Pred::HoldsType(inner) | Pred::Each(inner) => inner.asks_rust(),
            Pred::Test(call) => {
                let asks = |argument: &Expr| matches!(argument, Expr::Closure(inner) if inner.asks_rust());
                !call.hook.path.starts_with("opwright::ir::") || call.arguments.iter().any(asks)
            }
            Pred::IsType(_) | Pred::Accepts(_) => false,
        }
    }

    pub const ALWAYS: Pred = Pred::All(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Pred>) -> Pred {
        let mut flat: Vec<_> =
            parts.into_iter().flat_map(|part| if let Pred::All(inner) = part { inner } else { vec![part] }).collect();
        if flat.len() == 1 { flat.remove(0) } else { Pred::All(flat) }
    }
}

/// Finds the field that `$name` means, where a hook belongs to an op.
pub(super) type FieldLookup<'a> = Option<&'a dyn Fn(&str) -> Result<Field>>;

impl<'r> Model<'r> {
    pub(super) fn pred(&self, record: Record<'r>, owner: Record<'r>) -> Result<Pred> {
        let children =
            || record.defs("children")?.into_iter().map(|child| self.pred(child, owner)).collect::<Result<Vec<_>>>();
        Ok(match () {
            () if record.is_a("TypeDef") => Pred::IsType(path_of(record)?),
            () if record.is_a("Attr") => self.attr_type(record, owner)?.pred,
            () if record.is_a("Constraint") => {
                self.pred(record.def("predicate")?, if record.is_anonymous() { owner } else { record })?
            }
            () if record.is_a("And") => Pred::all(children()?),
            () if record.is_a("Or") => Pred::Any(children()?),
            () if record.is_a("Neg") => Pred::Not(Box::new(self.pred(record.def("child")?, owner)?)),
            () if record.is_a("Test") => Pred::Test(self.call(record, owner, None)?),
            () => Pred::ALWAYS,
        })
    }

    /// `record` is a `Call`, which `owner` uses.
    pub(super) fn call(&self, record: Record<'r>, owner: Record<'r>, fields: FieldLookup<'_>) -> Result<Call> {
        let hook = Hook::new(record.text("function")?, owner).map_err(|message| owner.error(message))?;
        Ok(Call { hook, arguments: self.arguments(record.dag("arguments")?, owner, fields)? })
    }

    fn arguments(&self, dag: Dag<'r>, owner: Record<'r>, fields: FieldLookup<'_>) -> Result<Vec<Expr>> {
        let argument = |argument: (Value<'r>, Option<&str>)| match (argument, fields) {
            ((Value::Unset, Some("op")), Some(_)) => Ok(Expr::Op),
            ((Value::Unset, Some(name)), Some(lookup)) => lookup(name).map(Expr::Field),
            ((value, _), _) => self.expr(value, owner),
        };
        dag.args.into_iter().map(argument).collect()
    }

    pub(super) fn expr(&self, value: Value<'r>, owner: Record<'r>) -> Result<Expr> {
        Ok(match value {
            Value::Bit(value) => Expr::Bool(value),
            Value::Int(value) => Expr::Int(value),
            Value::String(text) => Expr::Text(text.to_owned()),
            Value::List(items) => {
                Expr::List(items.into_iter().map(|item| self.expr(item, owner)).collect::<Result<_>>()?)
            }
            Value::Def(record) if record.is_a("RustPath") => {
                Expr::Path(Hook::new(record.text("path")?, owner).map_err(|message| owner.error(message))?.path)
            }
            Value::Def(record) if record.is_a("Case") => {
                self.enum_of(record.def("enum")?)?.case(record.text("spelling")?, owner)?
            }
            Value::Def(record) if record.is_a("Op") => Expr::Descriptor(path_of(record)?),
            Value::Def(record) if record.is_a("PatternSet") => Expr::Path(super::names::set_path(record)?),
            Value::Def(record) if record.is_a("Pred") => Expr::Closure(self.pred(record, owner)?),
            Value::Def(record) if record.is_a("Call") => Expr::Call(self.call(record, owner, None)?),
            _ => {
                let error = owner.error("a hook's argument cannot be written in Rust");
                return Err(error.with_help(
                    "use a bit, an int, a string, a list, a RustPath, a Call, a Case, an op, a pattern set or a predicate",
                ));
            }
        })
    }
}
