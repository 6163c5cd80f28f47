//! Rewrite rules: where each belongs, and the names that its two sides share.

use super::attr::AttrType;
use super::hook::{Call, Pred, label};
use super::op::Arity;
use super::rewrite::Rewrite;
use super::source::OpMatch;
use super::{Fields, Model, Result};
use crate::Error;
use crate::tablegen::{Dag, Record, Value};

/// What a name stands for.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a rule binds only a few names")]
pub(crate) enum Bound<'r> {
    /// Values of the source, with the kinds of type that they can have.
    Values(Arity, Vec<&'r str>),
    Attr(AttrType<'r>),
    /// The attribute of a constant operand.
    Constant,
    Blocks(Arity),
    /// An op of the source, by its index in the model.
    Matched(usize),
    /// An op that the rule has built.
    Built(usize),
    /// A value that the rule has made.
    Made,
    /// Whatever a helper gave.
    Given,
}

/// An index into [`Pattern::variables`].
pub(crate) type Variable = usize;

/// An argument of a `Where` or a `Helper`, or of a constraint.
pub(crate) enum Condition {
    Type(Pred, Variable),
    Attr(Pred, Variable),
    Where(Call, Vec<super::rewrite::Term>),
}

pub(crate) struct Pattern<'r> {
    pub variables: Vec<Bound<'r>>,
    pub source: OpMatch,
    pub conditions: Vec<Condition>,
    pub rewrite: Rewrite,
}

pub(crate) enum Action<'r> {
    Pattern(Pattern<'r>),
    Native(Call),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Home<'r> {
    Set(Record<'r>),
    Folds(Record<'r>),
    Canonicalizations(Record<'r>),
}

pub(crate) struct Rule<'r> {
    pub record: Record<'r>,
    pub home: Home<'r>,
    pub root: usize,
    pub benefit: i32,
    pub converts: bool,
    /// Whether it is the user's, and its home is built in.
    pub is_addition: bool,
    pub action: Action<'r>,
    /// What a native rule matches, if its record says.
    pub example: Option<OpMatch>,
    pub is_lenient: bool,
}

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

    fn condition(&mut self, dag: Dag<'r>) -> Result<Condition> {
        let operator = self.operator(&dag)?;
        self.specificity += 1;
        if operator.is_a("Where") {
            let arguments = dag.args.into_iter().map(|argument| self.source_term(argument)).collect::<Result<_>>()?;
            return Ok(Condition::Where(self.model.call(operator, self.record, None)?, arguments));
        }
        let (true, [(Value::Unset, Some(name))]) = (operator.is_a("Pred"), &dag.args[..]) else {
            return Err(self.error("a constraint is written (Constraint $x) or (Where<\"f\"> ...)"));
        };
        let (variable, pred) = (self.lookup(name)?, self.model.pred(operator, self.record)?);
        match self.variables[variable] {
            Bound::Values(..) | Bound::Matched(_) if !operator.is_a("AttrConstraint") => {
                Ok(Condition::Type(pred, variable))
            }
            Bound::Attr(_) | Bound::Constant if !operator.is_a("TypeConstraint") => Ok(Condition::Attr(pred, variable)),
            _ => Err(self.error(format!("'{}' cannot constrain '${name}'", label(operator)))),
        }
    }
}

impl<'r> Model<'r> {
    pub(super) fn rule(&self, record: Record<'r>) -> Result<Rule<'r>> {
        let (set, is_fold) = (record.optional_def("set"), record.is_a("Fold") || record.is_a("NativeFold"));
        let converts = record.flag("converts") && set.is_some() && !is_fold;
        let mut checker =
            Checker { model: self, record, variables: Vec::new(), names: Vec::new(), converts, specificity: 0 };
        let (root, action) = if record.is_a("NativePattern") {
            checker.specificity = 1;
            (checker.op_index(record.def("root")?)?, Action::Native(self.call(record, record, None)?))
        } else {
            let source = checker.op_match(record.dag("source")?)?;
            let conditions =
                record.dags("constraints")?.into_iter().map(|dag| checker.condition(dag)).collect::<Result<_>>()?;
            let rewrite = checker.rewrite(record.dags("results")?, source.op)?;
            if is_fold && rewrite.builds_ops() {
                return Err(checker.error("a fold cannot build ops").with_help("make it a Pat"));
            }
            (
                source.op,
                Action::Pattern(Pattern {
                    variables: std::mem::take(&mut checker.variables),
                    source,
                    conditions,
                    rewrite,
                }),
            )
        };
        let specificity = checker.specificity;
        let example = super::meaning::optional_dag(record, "matches").filter(|_| record.is_a("NativePattern"));
        let example = example.map(|dag| checker.op_match(dag)).transpose()?;
        if example.as_ref().is_some_and(|example| example.op != root) {
            return Err(checker.error("what it `matches` must start with its root"));
        }
        let dialect = record.optional_def("dialect").unwrap_or(self.ops[root].dialect);
        let home = set.map_or(if is_fold { Home::Folds(dialect) } else { Home::Canonicalizations(dialect) }, Home::Set);
        let benefit = i32::try_from(record.int("benefit")?.saturating_add(specificity))
            .ok()
            .filter(|benefit| *benefit > i32::MIN);
        Ok(Rule {
            record,
            home,
            root,
            benefit: benefit.ok_or_else(|| checker.error("its benefit is out of range"))?,
            converts,
            is_addition: super::names::is_addition(record, set.unwrap_or(dialect)),
            action,
            example,
            is_lenient: record.flag("lenient"),
        })
    }
}
