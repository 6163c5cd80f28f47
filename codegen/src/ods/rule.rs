//! DRR's patterns, which become canonicalizations. One with any C++ in it is left out whole.

use super::attribute::{base, enum_of, literal};
use super::predicate::described;
use super::translator::{Translator, quoted};
use crate::model::hook::label;
use crate::model::{Fields, Result};
use crate::tablegen::{Dag, Record, Value};

/// An error completes "the rule is skipped: it uses ...".
type Said = std::result::Result<String, String>;

fn named(text: String, name: Option<&str>) -> String {
    name.map_or(text.clone(), |name| format!("{text}:${name}"))
}

/// A constant attribute or an enum's case, as our patterns write it.
fn constant(record: Record<'_>) -> Option<String> {
    if record.is_a("EnumCase") {
        return record.optional_text("str").map(quoted);
    }
    let attr = base(record.optional_def("attr").filter(|_| record.is_a("ConstantAttr"))?);
    literal(record.optional_text("value")?, enum_of(attr)).map(|text| quoted(&text))
}

impl<'r> Translator<'r> {
    pub fn rules(&mut self) -> Result<()> {
        for record in self.records.derived_from("Pattern") {
            let (source, results) = (record.dag("sourcePattern")?, record.dags("resultPatterns")?);
            let (conditions, benefit) = (record.dags("constraints")?, record.dag("benefitDelta")?);
            let mut said = || {
                if !record.dags("supplementalPatterns").is_ok_and(|all| all.is_empty()) {
                    return Err("supplemental patterns".to_owned());
                }
                let [(Value::Int(benefit), _)] = benefit.args[..] else {
                    return Err("a benefit that is no number".to_owned());
                };
                let source = self.side(&source, record, true)?;
                let results = results
                    .iter()
                    .map(|dag| self.side(dag, record, false))
                    .collect::<std::result::Result<Vec<_>, _>>()?;
                let conditions = conditions
                    .iter()
                    .map(|dag| self.side(dag, record, true))
                    .collect::<std::result::Result<Vec<_>, _>>()?;
                Ok(format!(
                    "Pattern<{source}, [{}], [{}], {benefit}>, Ported",
                    results.join(", "),
                    conditions.join(", ")
                ))
            };
            match said() {
                Ok(parents) => {
                    let def = self.fresh_name("", label(record));
                    self.define(&def, record, &parents, &[]);
                }
                Err(used) => self.skip(record, format!("the rule '{}' is skipped: it uses {used}", label(record))),
            }
        }
        Ok(())
    }

    /// A constraint that holds only where it is known to.
    fn sure(&mut self, constraint: Record<'r>, rule: Record<'r>) -> Said {
        let class = ["TypeConstraint", "AttrConstraint"].into_iter().find(|class| constraint.is_a(class));
        let class = class.ok_or_else(|| format!("`{}`", label(constraint)))?;
        let formula = self.formula(constraint, None).map_err(|error| error.message().to_owned())?;
        let test = match (self.supplied("SupplyPredicate", constraint.name()), formula.unknown) {
            (Some(path), _) => format!("Test<{}>", quoted(path)),
            (None, Some(unknown)) => return Err(format!("`{unknown}`")),
            (None, None) => format!("PortedTest<{}>", quoted(&format!("(surely {} )", formula.text))),
        };
        Ok(self.constraint(rule, format!("{class}<{test}, {}>", quoted(&described(constraint)))))
    }

    fn side(&mut self, dag: &Dag<'r>, rule: Record<'r>, matches: bool) -> Said {
        let Value::Def(operator) = *dag.operator else { return Err("a dag that starts with no def".to_owned()) };
        let head = match operator.name() {
            "ConstantLikeMatcher" => "constant".to_owned(),
            name @ ("either" | "variadic" | "replaceWithValue" | "returnType") => name.to_owned(),
            _ if operator.is_a("Op") => self.made.get(&operator).cloned().flatten().ok_or("an op that is left out")?,
            _ if operator.is_a("Constraint") => self.sure(operator, rule)?,
            _ => return Err(format!("`{}`", operator.optional_text("expression").unwrap_or(operator.name()).trim())),
        };
        if dag.name.is_some_and(|name| name.contains("__")) {
            return Err("one result of an op that it matches or builds".to_owned());
        }
        let mut arguments = Vec::new();
        for (value, name) in &dag.args {
            arguments.push(match (value, name.and_then(|name| name.rsplit_once("__"))) {
                (Value::Unset, Some((op, index))) if index.parse::<u8>().is_ok() => format!("(result ${op}, {index})"),
                (Value::Unset, _) => name.map_or("?".to_owned(), |name| format!("${name}")),
                // What a rule builds stands where its root did.
                (Value::Dag(inner), _) if matches!(*inner.operator, Value::Def(def) if def.name() == "location") => {
                    continue;
                }
                (Value::Dag(inner), _) => named(self.side(inner, rule, matches)?, *name),
                (&Value::Def(record), _) => match constant(record) {
                    Some(text) => named(text, *name),
                    None if matches => named(self.sure(record, rule)?, *name),
                    None => return Err(format!("`{}`", label(record))),
                },
                (other, _) => {
                    return Err(other
                        .as_text()
                        .map_or("a number as an argument".to_owned(), |text| format!("`{text}`")));
                }
            });
        }
        // `(Constraint:$x)` is how a condition on one value is written.
        if let (true, Some(name), true) = (operator.is_a("Constraint"), dag.name, arguments.is_empty()) {
            return Ok(format!("({head} ${name})"));
        }
        Ok(format!("({} {})", named(head, dag.name), arguments.join(", ")))
    }
}
