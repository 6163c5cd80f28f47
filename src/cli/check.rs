//! `opwright check-rules`: proves or tests the rules that the tool has.

use super::{Done, Failure, Tool, files};
use crate::check::{Check, Checked, Finding};
use crate::pass::Extension;
use indicatif::{ProgressBar, ProgressStyle};
use std::path::Path;

/// Prove or test that each rule's result refines its source; with --defs, only the rules of those files.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  opwright check-rules --quick\n  opwright check-rules arith.ceildivsi --list")]
pub(super) struct CheckArgs {
    /// Check only the rules whose set, op or FILE:LINE contains one of these
    filter: Vec<String>,
    /// Cover only a few types for each rule
    #[arg(long)]
    quick: bool,
    /// Only test, even if there is a z3 (or what OPWRIGHT_Z3 names)
    #[arg(long)]
    no_solver: bool,
    /// Print a line for each rule
    #[arg(long)]
    list: bool,
}

fn line(each: &Checked) -> String {
    let finding = match &each.finding {
        Finding::Proved => "proved".to_owned(),
        Finding::Tested(reason) => format!("tested: {reason}"),
        Finding::Unchecked(reason) => format!("unchecked: {reason}"),
        Finding::Wrong(_) => "wrong".to_owned(),
    };
    format!(
        "{:20} {:32} {:52} {:6} case(s), {finding}\n",
        each.set,
        each.rule.root.name,
        each.rule.origin.to_string(),
        each.cases
    )
}

/// With `loaded` files, only their rules are checked.
pub(super) fn run(args: &CheckArgs, loaded: &[&'static Extension], tool: &Tool) -> Done {
    // It draws only on a terminal.
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} rules").expect("it is well formed"));
    let is_wanted = |texts: [&str; 3]| {
        args.filter.is_empty() || args.filter.iter().any(|part| texts.iter().any(|text| text.contains(part)))
    };
    let mut check = loaded.iter().copied().fold(Check::new(&tool.context), Check::extension);
    check = if loaded.is_empty() { check.everything(&tool.registry) } else { check };
    check = check.filter(|set, rule| is_wanted([set, rule.root.name, &rule.origin.to_string()]));
    check = if args.quick { check.quick() } else { check };
    check = if args.no_solver { check.without_solver() } else { check };
    let progress = |done: usize, total: usize| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    let report = check.on_progress(progress).run();
    bar.finish_and_clear();
    if report.rules().is_empty() && !args.filter.is_empty() {
        return Err(Failure::Usage(
            "no rule has such a set, op or place; `opwright list patterns` shows them all".into(),
        ));
    }
    let lines = report.rules().iter().filter(|_| args.list).map(line);
    files::write(Path::new("-"), &lines.chain([report.summary()]).collect::<Vec<_>>())?;
    if report.is_right() { Ok(()) } else { Err(Failure::Input(report.errors())) }
}
