//! Ops: their declared parts.

use super::attribute::Declared;
use super::traits::{Group, Shape};
use super::translator::{Translator, class_name, full_name, quoted, summary};
use crate::model::{Fields, Result};
use crate::tablegen::{Record, Value};
use rustc_hash::FxHashSet;

/// The entries of a dag, each with its name or else with `stem` and its position.
fn entries<'r>(op: Record<'r>, field: &str, stem: &str) -> Result<Vec<(Record<'r>, String)>> {
    let all = op.dag(field)?.args;
    let count = all.len();
    let entry = |(index, (value, name)): (usize, (Value<'r>, Option<&str>))| match value {
        Value::Def(record) => Ok((
            record,
            name.map_or_else(|| if count == 1 { stem.to_owned() } else { format!("{stem}{index}") }, str::to_owned),
        )),
        _ => Err(op.field_error(field, format!("entry #{index} of '{field}' is no constraint"))),
    };
    all.into_iter().enumerate().map(entry).collect()
}

impl<'r> Translator<'r> {
    pub fn ops(&mut self) -> Result<()> {
        let (mut ops, mut seen): (Vec<_>, _) = (self.records.derived_from("Op").collect(), FxHashSet::default());
        // A terminator is defined before the ops that imply it.
        ops.sort_by_key(|op| op.dag("regions").is_ok_and(|regions| !regions.args.is_empty()));
        for op in ops {
            let name = full_name(op).ok_or_else(|| op.error("an op needs a name, and a dialect that has one"))?;
            let made = match self.built_in(op) {
                None if seen.insert(name.clone()) => Some(self.op(op, &name)?),
                None => return Err(op.error(format!("the op '{name}' is defined twice"))),
                ours => ours,
            };
            self.made.insert(op, made);
        }
        Ok(())
    }

    /// Declares an operand or a result.
    fn values(
        &mut self,
        declared: Record<'r>,
        name: &str,
        op: Record<'r>,
        groups: &mut Vec<Group<'r>>,
    ) -> Result<String> {
        let class = ["Variadic", "Optional"].into_iter().find(|class| declared.is_a(class));
        let constraint = declared.optional_def("baseType").filter(|_| class.is_some()).unwrap_or(declared);
        let def = self.type_constraint(constraint, op)?;
        groups.push(Group { name: name.to_owned(), constraint, class, is_nested: declared.is_a("VariadicOfVariadic") });
        Ok(class.map_or(format!("{def}:${name}"), |class| format!("{class}<{def}>:${name}")))
    }

    fn op(&mut self, op: Record<'r>, name: &str) -> Result<String> {
        let (mut shape, mut arguments, mut results) = (Shape::default(), Vec::new(), Vec::new());
        let mut attrs: Vec<(String, Declared)> = Vec::new();
        let text = op.optional_text("assemblyFormat");
        for (field, stem) in [("arguments", "operand"), ("results", "result")] {
            for (declared, name) in entries(op, field, stem)? {
                shape
                    .effects
                    .extend(declared.defs("decorators").into_iter().flatten().filter(|each| each.is_a("SideEffect")));
                let declared = declared.optional_def("constraint").unwrap_or(declared);
                if field == "results" {
                    results.push(self.values(declared, &name, op, &mut shape.results)?);
                } else if declared.is_a("TypeConstraint") {
                    arguments.push(self.values(declared, &name, op, &mut shape.operands)?);
                } else {
                    let own = if declared.is_a("Property") {
                        self.property(declared, op)?
                    } else {
                        self.attribute(declared, op, text.is_some())?
                    };
                    arguments.push(format!("{}:${name}", own.def));
                    shape.attrs.push(name.clone());
                    attrs.push((name, own));
                }
            }
        }
        shape.regions = entries(op, "regions", "body")?;
        let successors = entries(op, "successors", "successor")?;
        let region = |(region, name): &(Record<'r>, String)| {
            let each = region.int("blocks").map_or("AnyRegion".to_owned(), |blocks| format!("SizedRegion<{blocks}>"));
            if region.is_a("VariadicRegion") {
                format!("VariadicRegion<{each}>:${name}")
            } else {
                format!("{each}:${name}")
            }
        };
        let successor = |(each, name): &(Record<'r>, String)| {
            format!("{}Successor:${name}", if each.is_a("VariadicSuccessor") { "Variadic" } else { "Any" })
        };
        let parts = [
            ("arguments", "ins", arguments),
            ("results", "outs", results),
            ("regions", "region", shape.regions.iter().map(region).collect()),
            ("successors", "successor", successors.iter().map(successor).collect()),
        ];
        let parts = parts.into_iter().filter(|part| !part.2.is_empty());
        let mut body: Vec<_> =
            parts.map(|(field, head, list)| format!("{field} = ({head} {})", list.join(", "))).collect();
        body.push(format!("summary = {}", quoted(&summary(op))));

        let (names, attrs): (Vec<_>, Vec<_>) = attrs.into_iter().unzip();
        let attrs: Vec<_> = names.iter().map(String::as_str).zip(attrs).collect();
        let [regions, successors] =
            [&shape.regions, &successors].map(|all| all.iter().map(|each| each.1.as_str()).collect::<Vec<_>>());
        let nested = shape.operands.iter().find(|group| group.is_nested);
        body.extend(
            match (self.supplied("SupplyFormat", name), text) {
                (Some(format), _) => Some(Ok(format.to_owned())),
                (None, Some(_)) if nested.is_some() => {
                    nested.map(|group| Err(format!("'{}' is a list of lists", group.name)))
                }
                (None, Some(text)) => Some(self.format(text, &attrs, &regions, &successors)),
                (None, None) => op.flag("hasCustomAssemblyFormat").then(|| Err("its parser is C++".to_owned())),
            }
            .map(|format| {
                format.map_or_else(
                    |obstacle| format!("obstacle = {}", quoted(&obstacle)),
                    |text| format!("assemblyFormat = {}", quoted(&text)),
                )
            }),
        );

        self.verifier(op, name, op.flag("hasVerifier") || op.flag("hasRegionVerifier"), &mut body);
        if ["hasFolder", "hasCanonicalizer", "hasCanonicalizeMethod"].iter().any(|flag| op.flag(flag)) {
            self.skip(op, format!("the folds and canonicalizations of '{name}' are C++, and are skipped"));
        }
        let (traits, (dialect, _)) =
            (self.traits(op, &shape)?, self.dialect(op.def("opDialect")?).expect("the op has a full name"));
        let def = self.fresh_name(&dialect, class_name(op));
        self.define(
            &def,
            op,
            &format!("Op<{dialect}, {}, [{}]>, Ported", quoted(op.text("opName")?), traits.list.join(", ")),
            &body,
        );
        for result in traits.folds {
            let rule = self.fresh_name(&dialect, &format!("{}Twice", class_name(op)));
            self.define(
                &rule,
                op,
                &format!("Fold<({def} ({def}:$once $x)), (replaceWithValue {result})>, Ported"),
                &[],
            );
        }
        Ok(def)
    }
}
