//! `opwright list`: what is registered, and where each is defined.

use super::{Done, Tool, files, report};
use crate::dialect::spirv;
use crate::rewrite::{DialectRules, Rule, RuleKind};
use std::path::Path;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Name, and the file and line of the def
    Ops,
    /// Set, root op, rule, `record` or `native`, the file and line of the def, and its kind: pure, mixed, wrapper or native
    Patterns,
    /// Name, the file and line of the def, and summary
    Passes,
}

/// List the ops, patterns or passes, each with the file and line that defines it.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  opwright list ops | grep GroupNonUniform\n  opwright list patterns | grep arith.addi"
)]
pub(super) struct ListArgs {
    kind: Kind,
}

pub(super) fn run(args: &ListArgs, tool: &Tool) -> Done {
    let dialects = tool.context.dialects();
    let mut lines: Vec<String> = match args.kind {
        Kind::Ops => {
            let ops = dialects.iter().flat_map(|dialect| dialect.ops).copied().chain(tool.context.added_ops());
            let derived = spirv::derived::all().filter(|&def| tool.context.op(def.name) == Some(def));
            let derived = derived.map(|def| format!("{:48} {} (from the grammar)\n", def.name, def.origin));
            ops.map(|def| format!("{:48} {}\n", def.name, def.origin)).chain(derived).collect()
        }
        Kind::Passes => {
            let passes = tool.registry.passes().iter();
            passes.map(|pass| format!("{:40} {:44} {}\n", pass.name, pass.origin.to_string(), pass.summary)).collect()
        }
        Kind::Patterns => {
            let own = dialects.iter().filter_map(|dialect| DialectRules::of(dialect));
            let own = own.flat_map(|rules| [("fold", rules.folds), ("canonicalize", rules.canonicalizations)]);
            let sets = own.chain(tool.registry.pattern_sets().iter().map(|set| (set.name, set.rules)));
            let rules: Vec<(&str, &Rule)> =
                sets.flat_map(|(set, rules)| rules.iter().map(move |rule| (set, rule))).collect();
            let count = |kind| rules.iter().filter(|rule| rule.1.kind == kind).count();
            let [pure, mixed, wrapper, native] =
                [RuleKind::Pure, RuleKind::Mixed, RuleKind::Wrapper, RuleKind::Native].map(count);
            report(&format!("{} rules: {pure} pure, {mixed} mixed, {wrapper} wrapper, {native} native\n", rules.len()));
            let line = |(set, rule): (&str, &Rule)| {
                let form = if rule.declarative { "record" } else { "native" };
                let kind = format!("{:?}", rule.kind).to_lowercase();
                format!("{set:20} {:36} {:32} {form} {} {kind}\n", rule.root.name, rule.name, rule.origin)
            };
            rules.into_iter().map(line).collect()
        }
    };
    lines.sort();
    if !matches!(args.kind, Kind::Patterns) {
        lines.dedup();
    }
    files::write(Path::new("-"), &[lines.concat()])
}
