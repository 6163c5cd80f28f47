//! ODS's predicates: puts each together as one C++ expression, and reads that as a formula.

use super::cpp::{self, Formula, Surroundings};
use super::translator::{Translator, full_name, quoted, summary};
use crate::model::names::camel_case;
use crate::model::{Fields, Result};
use crate::tablegen::Record;

/// The most bytes of C++ that one predicate may come to, and the most predicates inside one another.
const LONGEST: usize = 1 << 20;
const DEEPEST: usize = 100;

/// The parts of an op by name, each with its formula.
pub(super) type Parts<'r> = [(&'r str, String)];

struct Around<'a, 'r>(&'a Translator<'r>, &'a Parts<'a>);

impl Surroundings for Around<'_, '_> {
    fn part(&self, name: &str) -> Option<String> {
        let is_accessor = |own: &str| name.strip_prefix("get") == Some(&camel_case(own));
        self.1.iter().find(|part| part.0 == name || is_accessor(part.0)).map(|part| part.1.clone())
    }

    fn class(&self, path: &str) -> Option<String> {
        full_name(self.0.class(path, "AttrOrTypeDef")?)
    }
}

/// Appends the C++ of `predicate` to `out`. Each of `substitutions` applies to its leaves, the last one first.
fn flatten<'r>(
    predicate: Record<'r>,
    substitutions: &mut Vec<(&'r str, &'r str)>,
    depth: usize,
    out: &mut String,
) -> Result<()> {
    let too_large =
        || predicate.error(format!("this predicate comes to more than {LONGEST} bytes, or is {DEEPEST} deep"));
    let substituted = |text: &str| {
        substitutions.iter().rev().try_fold(text.to_owned(), |text, (from, to)| {
            (text.len() + text.matches(from).count() * to.len() < LONGEST)
                .then(|| text.replace(from, to))
                .ok_or_else(too_large)
        })
    };
    if out.len() > LONGEST || depth > DEEPEST {
        return Err(too_large());
    }
    let Some(kind) = predicate.optional_def("kind") else {
        *out += &substituted(predicate.optional_text("predExpr").unwrap_or("(an unknown kind of predicate)"))?;
        return Ok(());
    };
    let text = |field| substituted(predicate.text(field)?);
    let (open, between, close) = match kind.name() {
        "PredCombinerAnd" => ("(true".to_owned(), " && ", ")".to_owned()),
        "PredCombinerOr" => ("(false".to_owned(), " || ", ")".to_owned()),
        "PredCombinerNot" => ("(!".to_owned(), "", ")".to_owned()),
        "PredCombinerConcat" => (format!("({}", text("prefix")?), "", format!("{})", text("suffix")?)),
        _ => Default::default(),
    };
    let outer = substitutions.len();
    if let Some(pattern) = predicate.optional_text("pattern").filter(|pattern| !pattern.is_empty()) {
        substitutions.push((pattern, predicate.text("replacement")?));
    }
    *out += &open;
    for child in predicate.defs("children")? {
        *out += between;
        flatten(child, substitutions, depth + 1, out)?;
    }
    substitutions.truncate(outer);
    *out += &close;
    Ok(())
}

impl<'r> Translator<'r> {
    /// `parts` are those of an op, if the expression is about one and has no `$_self`.
    pub fn expression(&self, text: &str, parts: Option<&Parts<'_>>) -> Formula {
        cpp::read(text, parts.is_none(), &Around(self, parts.unwrap_or_default()))
    }

    /// The `predicate` of a constraint or a trait.
    pub fn formula(&self, constraint: Record<'r>, parts: Option<&Parts<'_>>) -> Result<Formula> {
        let mut text = String::new();
        match constraint.optional_def("predicate") {
            Some(predicate) => flatten(predicate, &mut Vec::new(), 0, &mut text)?,
            None => text += "true",
        }
        Ok(self.expression(&text, parts))
    }

    /// Likewise, with a note of what it skips. `user` has the constraint, and stands for it if that has no name.
    pub fn lenient_formula(
        &mut self,
        constraint: Record<'r>,
        user: Record<'r>,
        parts: Option<&Parts<'_>>,
    ) -> Result<String> {
        let Formula { text, unknown } = self.formula(constraint, parts)?;
        if let Some(unknown) = unknown {
            self.skip(
                if constraint.is_anonymous() { user } else { constraint },
                format!("a predicate is skipped where it uses `{unknown}`"),
            );
        }
        Ok(text)
    }

    /// A `Pred` of ours for a constraint on a type or an attribute.
    pub fn test(&mut self, constraint: Record<'r>, user: Record<'r>) -> Result<String> {
        Ok(match self.supplied("SupplyPredicate", constraint.name()) {
            Some(path) => format!("Test<{}>", quoted(path)),
            None => format!("PortedTest<{}>", quoted(&self.lenient_formula(constraint, user, None)?)),
        })
    }

    /// The def of ours for a constraint on a type.
    pub fn type_constraint(&mut self, constraint: Record<'r>, user: Record<'r>) -> Result<String> {
        // A format may leave out the name of the one kind of type that fits, and need not state one with no parameters.
        let class = constraint.optional_text("cppType").and_then(|path| self.class(path, "TypeDef"));
        let exact = class.map(|class| self.parametric(class)).transpose()?.flatten();
        let is_whole =
            |class: Record<'r>| class == constraint || class.dag("parameters").is_ok_and(|list| list.args.is_empty());
        if let (Some(def), true) = (&exact, class.is_some_and(is_whole)) {
            return Ok(def.clone());
        }
        let (test, text) = (self.test(constraint, user)?, quoted(&described(constraint)));
        let parents = match exact {
            Some(def) => format!("ConfinedType<{def}, [{test}], {text}>, OfTypeDef<{def}>"),
            None => format!("TypeConstraint<{test}, {text}>"),
        };
        Ok(self.constraint(user, parents))
    }
}

/// What completes "must be ...".
pub(super) fn described(constraint: Record<'_>) -> String {
    Some(summary(constraint))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| format!("a {}", crate::model::hook::label(constraint)))
}
