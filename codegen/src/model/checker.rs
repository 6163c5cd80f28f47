//! What the two sides of a pattern share while it is checked: its names and variables.

use super::hook::label;
use super::pattern::{Bound, Variable};
use super::{Model, Result};
use crate::Error;
use crate::tablegen::{Dag, Record, Value};

/// The state of checking one pattern.
pub(super) struct Checker<'m, 'r> {
    pub model: &'m Model<'r>,
    pub record: Record<'r>,
    pub variables: Vec<Bound<'r>>,
    pub names: Vec<(&'r str, Variable)>,
    /// Whether the types of values may change between the two sides.
    pub converts: bool,
    /// The number of ops, constants and constraints that the source asks for.
    pub specificity: i64,
}

impl<'r> Checker<'_, 'r> {
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        self.record.error(format!("in the rule '{}': {message}", label(self.record)))
    }

    pub fn fresh(&mut self, bound: Bound<'r>) -> Variable {
        self.variables.push(bound);
        self.variables.len() - 1
    }

    pub fn find(&self, name: &str) -> Option<Variable> {
        self.names.iter().find(|known| known.0 == name).map(|known| known.1)
    }

    pub fn lookup(&self, name: &str) -> Result<Variable> {
        self.find(name).ok_or_else(|| {
            self.error(format!("'${name}' is not bound")).suggesting(name, self.names.iter().map(|known| known.0))
        })
    }

    pub fn operator(&self, dag: &Dag<'r>) -> Result<Record<'r>> {
        if let Value::Def(operator) = *dag.operator {
            Ok(operator)
        } else {
            Err(self.error("a dag must start with a def"))
        }
    }

    pub fn op_index(&self, operator: Record<'r>) -> Result<usize> {
        self.model
            .op_index
            .get(&operator)
            .copied()
            .ok_or_else(|| self.error(format!("expected an op, but found '{}'", label(operator))))
    }
}

/// Whether one type could be of both sets of kinds. A conversion may turn anything into anything, but no integer
/// into a float or the reverse.
pub(super) fn can_meet(first: &[&str], second: &[&str], converted: bool) -> bool {
    let family = |kind: &str| match kind.rsplit(':').next() {
        Some("integer" | "bool" | "index") => Some(false),
        Some("float") => Some(true),
        _ => None,
    };
    let meet = |a: &str, b: &str| match converted {
        true => family(a).zip(family(b)).is_none_or(|(a, b)| a == b),
        false => a == b || a.split(':').next() == Some(b) || b.split(':').next() == Some(a),
    };
    first.is_empty() || second.is_empty() || first.iter().any(|a| second.iter().any(|b| meet(a, b)))
}

pub(super) fn is_directive(value: &Value<'_>, name: &str) -> bool {
    matches!(value, Value::Dag(dag) if matches!(*dag.operator, Value::Def(operator) if operator.name() == name))
}
