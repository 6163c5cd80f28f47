//! Writes the Markdown reference of the dialects, passes and pattern sets in a model.

use crate::model::attr::{Attribute, Presence};
use crate::model::field::Arity;
use crate::model::meaning::{optional_dag, spelled};
use crate::model::op::{Op, Values};
use crate::model::{Fields, Model, names};
use crate::tablegen::{Record, Value};
use std::fmt::Write;

/// A record's description, without the indentation of its source.
pub(crate) fn description(record: Record<'_>) -> String {
    let text = record.text("description").unwrap_or("");
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let lines: Vec<_> = text.lines().map(|line| line[indent(line).min(common)..].trim_end()).collect();
    lines.join("\n").trim().to_owned()
}

/// Plain text, kept from being read as Markdown or HTML.
pub(crate) fn escaped(text: &str) -> String {
    text.replace('<', "\\<").replace('[', "\\[").replace('|', "\\|")
}

fn paragraphs(record: Record<'_>, out: &mut String) {
    let summary = if record.is_a("Constraint") { "" } else { record.text("summary").unwrap_or("") };
    for text in [summary, &description(record)].into_iter().filter(|text| !text.is_empty()) {
        let _ = writeln!(out, "\n{text}");
    }
    if let Some(format) = record.optional_text("assemblyFormat").filter(|format| !format.trim().is_empty()) {
        let _ = writeln!(out, "\n```text\n{}\n```", format.split_whitespace().collect::<Vec<_>>().join(" "));
    }
}

fn value_row(kind: &str, values: &Values<'_>) -> String {
    let arity = match values.arity {
        Arity::One => "",
        Arity::Optional => "optional ",
        Arity::Variadic => "variadic ",
    };
    format!("- `{}`, {arity}{kind}: {}", values.name, escaped(values.summary))
}

fn attribute_row(kind: &str, attribute: &Attribute<'_>) -> String {
    let optional = if attribute.ty.presence == Presence::Required { "" } else { "optional " };
    format!("- `{}`, {optional}{kind}: {}", attribute.name, escaped(attribute.ty.summary))
}

fn op_rows(op: &Op<'_>) -> Vec<String> {
    let operands = op.operands.iter().map(|each| value_row("operand", each));
    let attrs = op.attrs.iter().map(|each| attribute_row("attribute", each));
    let results = op.results.iter().map(|each| value_row("result", each));
    let regions = op.regions.iter().map(|each| format!("- `{}`, region", each.name));
    let successors = op.successors.iter().map(|each| format!("- `{}`, successor", each.name));
    operands.chain(attrs).chain(results).chain(regions).chain(successors).chain(meaning_rows(op.record)).collect()
}

fn meaning_rows(record: Record<'_>) -> impl Iterator<Item = String> {
    let fields = [("meaning", "Meaning"), ("poisonIf", "Poison if"), ("undefinedIf", "Undefined if")];
    let row = move |(field, title)| {
        Some(format!("- {title}: `{}`", spelled(&Value::Dag(optional_dag(record, field)?), None)))
    };
    fields.into_iter().filter_map(row)
}

/// The primitives, forms and functions that the meanings of `ops` use, however indirectly.
fn words<'r>(ops: impl Iterator<Item = Record<'r>>, out: &mut String) {
    let fields = |record| {
        ["meaning", "poisonIf", "undefinedIf", "body"].into_iter().filter_map(move |f| optional_dag(record, f))
    };
    let (mut pending, mut rows): (Vec<_>, _) = (ops.flat_map(fields).collect(), std::collections::BTreeMap::new());
    while let Some(dag) = pending.pop() {
        pending.extend(
            dag.args.into_iter().filter_map(|arg| if let Value::Dag(inner) = arg.0 { Some(inner) } else { None }),
        );
        let Value::Def(word) = *dag.operator else { continue };
        if word.is_a("Op") || rows.contains_key(word.name()) {
            continue;
        }
        pending.extend(fields(word));
        let text = match (optional_dag(word, "body"), word.texts("parameters")) {
            (Some(body), Ok(names)) => format!(" of `${}`: `{}`", names.join(", $"), spelled(&Value::Dag(body), None)),
            _ => format!(": {}", word.text("summary").unwrap_or("").split_whitespace().collect::<Vec<_>>().join(" ")),
        };
        rows.insert(word.name(), (!word.is_anonymous()).then(|| format!("- `{}`{text}\n", word.name())));
    }
    if !rows.is_empty() {
        out.push_str("\n## The words of meanings\n\n");
        out.extend(rows.into_values().flatten());
    }
}

fn section(title: &str, record: Record<'_>, rows: &[String], out: &mut String) {
    let _ = writeln!(out, "\n### `{title}`");
    paragraphs(record, out);
    if !rows.is_empty() {
        let _ = writeln!(out, "\n{}", rows.join("\n"));
    }
}

/// The reference of what is generated into the modules that `wanted` accepts.
pub(crate) fn markdown(model: &Model<'_>, wanted: &dyn Fn(&str) -> bool) -> String {
    let mut out = "# Reference\n\nGenerated from the defs by `opwright tblgen --gen-docs`.\n".to_owned();
    for dialect in &model.dialects {
        let is_own = |record: Record<'_>| {
            record.optional_def("dialect") == Some(dialect.record) && names::module_of(record).is_ok_and(wanted)
        };
        let ops: Vec<_> = model.ops.iter().filter(|op| op.dialect == dialect.record && wanted(op.module)).collect();
        if ops.is_empty() && !wanted(dialect.module) {
            continue;
        }
        let _ = writeln!(out, "\n## The `{}` dialect", dialect.name);
        paragraphs(dialect.record, &mut out);
        for op in ops.iter().filter(|op| op.has_handle) {
            section(&op.name, op.record, &op_rows(op), &mut out);
        }
        let plain: Vec<_> = ops.iter().filter(|op| !op.has_handle).map(|op| format!("`{}`", op.name)).collect();
        if !plain.is_empty() {
            let _ = writeln!(out, "\n### Ops with a descriptor alone\n\n{}", plain.join(", "));
        }
        let fallbacks = model.fallbacks.iter().filter(|op| op.dialect == dialect.record && wanted(op.module));
        let rows: String = fallbacks
            .flat_map(|op| Some(format!("- `{}`: `{}`\n", op.name, spelled(&op.record.get("meaning")?, None))))
            .collect();
        if !rows.is_empty() {
            let _ = write!(out, "\n### The meanings of ops with no record\n\n{rows}");
        }
        for each in model.parametrics.iter().filter(|each| is_own(each.record)) {
            let rows: Vec<_> = each.params.iter().map(|param| attribute_row("parameter", param)).collect();
            section(&format!("{}{}", if each.is_type { '!' } else { '#' }, each.name), each.record, &rows, &mut out);
        }
        for each in model.enums.iter().filter(|each| is_own(each.record)) {
            let cases: Vec<_> = each.cases.iter().map(|case| format!("`{}`", case.spelling)).collect();
            section(&format!("#{}", each.name), each.record, &[cases.join(", ")], &mut out);
        }
    }
    words(model.ops.iter().chain(&model.fallbacks).filter(|op| wanted(op.module)).map(|op| op.record), &mut out);
    let passes: Vec<_> = model.passes.iter().filter(|pass| pass.record.module().is_ok_and(wanted)).collect();
    if !passes.is_empty() {
        out.push_str("\n## Passes\n");
    }
    for pass in passes {
        let rows =
            pass.options.iter().map(|option| format!("- `{}={}`: {}", option.name, option.default, option.summary));
        section(&format!("--{}", pass.name), pass.record, &rows.collect::<Vec<_>>(), &mut out);
    }
    out
}
