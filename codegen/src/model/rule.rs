//! Rewrite rules: where each belongs, and how much of it is a record.

use super::checker::Checker;
use super::field::Arity;
use super::hook::{Call, label};
use super::pattern::{Bound, Choice, ChoiceCase, Condition, Node, OpMatch, Pattern};
use super::{Fields, Model, Result};
use crate::tablegen::{Dag, Record, Value};

pub enum Action<'r> {
    Pattern(Pattern<'r>),
    Native(Call),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home<'r> {
    Set(Record<'r>),
    Folds(Record<'r>),
    Canonicalizations(Record<'r>),
}

pub struct Rule<'r> {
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

/// The runtime's `RuleKind`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Pure,
    Mixed,
    Wrapper,
    Native,
}

impl Rule<'_> {
    pub fn kind(&self) -> Kind {
        let Action::Pattern(pattern) = &self.action else {
            return if self.record.is_a("FoldByMeaning") { Kind::Pure } else { Kind::Native };
        };
        match pattern.rewrite.helpers() {
            0 if !pattern.source.asks_rust() && !pattern.conditions.iter().any(Condition::asks_rust) => Kind::Pure,
            1 if !pattern.rewrite.builds_ops() => Kind::Wrapper,
            _ => Kind::Mixed,
        }
    }
}

impl<'r> Checker<'_, 'r> {
    fn condition(&mut self, dag: Dag<'r>) -> Result<Condition> {
        let operator = self.operator(&dag)?;
        self.specificity += 1;
        if operator.is_a("Where") {
            let arguments = dag.args.into_iter().map(|argument| self.source_term(argument)).collect::<Result<_>>()?;
            return Ok(Condition::Where(self.model.call(operator, self.record, None)?, arguments));
        }
        if let name @ ("sameType" | "narrower") = operator.name() {
            let [first, second] =
                dag.args.try_into().map_err(|_| self.error(format!("({name} ...) takes two types")))?;
            let relation = if name == "sameType" { Condition::SameType } else { Condition::Narrower };
            return Ok(relation(self.source_type(first)?, self.source_type(second)?));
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
    pub(super) fn choice(&self, record: Record<'r>) -> Result<Choice<'r>> {
        let case = |case: Record<'r>| {
            let mut checker = Checker {
                model: self,
                record,
                variables: Vec::new(),
                names: Vec::new(),
                converts: true,
                specificity: 0,
            };
            let parameters = case.dag("source")?.args.into_iter().map(|each| checker.operand(each, Arity::One, &[]));
            let parameters = parameters.collect::<Result<Vec<_>>>()?;
            let conditions = case.dags("constraints")?.into_iter().map(|dag| checker.condition(dag));
            let conditions = conditions.collect::<Result<Vec<_>>>()?;
            let rewrite = checker.one_value(case.dag("value")?)?;
            if rewrite.helpers() > 0
                || parameters.iter().any(Node::asks_rust)
                || conditions.iter().any(Condition::asks_rust)
            {
                return Err(checker.error("a choice cannot name Rust").with_help("make all of it a Helper"));
            }
            Ok(ChoiceCase { variables: checker.variables, parameters, conditions, rewrite })
        };
        let cases = record.defs("cases")?.into_iter().map(case).collect::<Result<Vec<_>>>()?;
        if cases.is_empty() || cases.iter().any(|case| case.parameters.len() != cases[0].parameters.len()) {
            return Err(record.error("a choice needs cases, each with as many arguments"));
        }
        Ok(Choice { record, cases })
    }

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
