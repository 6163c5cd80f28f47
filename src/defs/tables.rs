//! The descriptors that have been made so far, and those of the context that built-in records stand for.

use super::Result;
use crate::ir::{Context, Dialect, EnumDef, OpDef, Origin, ParametricDef, Type};
use opwright_codegen::Error;
use opwright_codegen::model::hook::Expr;
use opwright_codegen::model::names::path_of;
use opwright_codegen::model::{Fields, Model};
use opwright_codegen::tablegen::Record;
use rustc_hash::FxHashMap;

pub(super) struct Tables<'m, 'r> {
    pub model: &'m Model<'r>,
    pub context: &'m Context,
    /// What the ops of each new dialect point to. It has the name and the hooks, but no list: that would be a cycle.
    pub dialects: FxHashMap<&'r str, &'static Dialect>,
    /// By the Rust path that the model has for each.
    pub enums: FxHashMap<String, &'static EnumDef>,
    pub parametrics: FxHashMap<String, &'static ParametricDef>,
    pub ops: FxHashMap<String, &'static OpDef>,
}

pub(super) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(super) fn text(text: &str) -> &'static str {
    text.to_owned().leak()
}

pub(super) fn all<T>(items: impl IntoIterator<Item = Result<T>>) -> Result<&'static [T]> {
    Ok(items.into_iter().collect::<Result<Vec<_>>>()?.leak())
}

pub(super) fn origin(record: Record<'_>) -> Origin {
    let (file, line) = opwright_codegen::model::origin(record);
    Origin(text(&file), line)
}

/// The error for what only a build can do.
pub(super) fn needs_rust(record: Record<'_>, path: &str) -> Error {
    let error =
        record.error(format!("'{path}' is not a built-in hook, and definitions that are loaded cannot call your Rust"));
    error.with_help("use a crate: generate this file from its build script, or with `include_tablegen!`")
}

fn unregistered(record: Record<'_>, name: &str) -> Error {
    record.error(format!("'{name}' is built in, but the context does not have it"))
}

impl Tables<'_, '_> {
    pub fn dialect(&self, record: Record<'_>) -> Result<&'static Dialect> {
        let name = record.text("name")?;
        self.dialects
            .get(name)
            .copied()
            .or_else(|| self.context.dialect(name))
            .ok_or_else(|| unregistered(record, name))
    }

    pub fn op(&self, index: usize) -> Result<&'static OpDef> {
        let op = &self.model.ops[index];
        self.ops
            .get(&op.path())
            .copied()
            .or_else(|| self.context.op(&op.name))
            .ok_or_else(|| unregistered(op.record, &op.name))
    }

    /// The op that a hook's argument names.
    pub fn op_in(&self, expr: &Expr) -> Option<&'static OpDef> {
        let Expr::Descriptor(path) = expr else { return None };
        self.op(self.model.ops.iter().position(|op| op.path() == *path)?).ok()
    }

    pub fn enumeration(&self, path: &str) -> Option<&'static EnumDef> {
        self.enums.get(path).copied().or_else(|| {
            let own = self.model.enums.iter().find(|each| each.path == path)?;
            self.dialect(own.record.optional_def("dialect")?)
                .ok()?
                .enums
                .iter()
                .copied()
                .find(|def| def.name == own.name)
        })
    }

    pub fn parametric(&self, path: &str) -> Option<&'static ParametricDef> {
        self.parametrics.get(path).copied().or_else(|| {
            let own = self.model.parametrics.iter().find(|each| path_of(each.record).is_ok_and(|own| own == path))?;
            let dialect = self.dialect(own.record.optional_def("dialect")?).ok()?;
            if own.is_type { dialect.types } else { dialect.attrs }.iter().copied().find(|def| def.name == own.name)
        })
    }

    /// A case of an enum, or a set of its flags.
    pub fn case(&self, expr: &Expr) -> Option<(&'static EnumDef, u32)> {
        match expr {
            Expr::Path(path) => {
                let (path, symbol) = path.rsplit_once("::")?;
                let own = self.model.enums.iter().find(|each| each.path == path)?;
                Some((self.enumeration(path)?, own.cases.iter().find(|case| case.symbol == symbol)?.value))
            }
            Expr::Call(call) => match call.arguments[..] {
                [Expr::Int(flags)] => Some((self.enumeration(&call.hook.path)?, flags.try_into().ok()?)),
                _ => None,
            },
            _ => None,
        }
    }

    /// A constant of `Type`, or a type with no parameters.
    pub fn ty(&self, expr: &Expr, record: Record<'_>) -> Result<Type> {
        let (path, known) = match expr {
            Expr::Path(path) => {
                let name = path.strip_prefix("opwright::ir::Type::").map(str::to_lowercase);
                (&**path, name.and_then(|name| crate::text::parse_type(self.context, &name).ok()))
            }
            Expr::Call(call) => {
                let def = call.hook.path.strip_suffix("::only").and_then(|path| self.parametric(path));
                (&*call.hook.path, def.map(|def| def.make_type(&[])))
            }
            _ => return Err(record.error("expected a type")),
        };
        known.ok_or_else(|| needs_rust(record, path))
    }
}
