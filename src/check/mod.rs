//! Checks that rules are right: that what the real driver makes of a function refines that function, by the
//! [meanings](crate::meaning) of the ops on both sides. `docs/checking-rules.md` is the manual.
//!
//! For each rule it builds small functions that the rule may match, for all the types that their ops admit, and runs
//! the driver. Each scalar of each result is then an obligation, which is tested, and proved by `z3` if that is there.
//!
//! ```no_run
//! # use opwright::{check::Check, pipeline};
//! # fn test(extension: &'static opwright::pass::Extension) {
//! let mut context = pipeline::context();
//! extension.register(&mut context);
//! let report = Check::new(&context).extension(extension).run();
//! assert!(report.is_right(), "{report}");
//! # }
//! ```

mod case;
mod compare;
mod driver;
mod fold;
mod function;
mod inputs;
mod job;
mod obligation;
mod report;
mod signature;
mod sketch;
mod smt;
mod solver;
#[cfg(test)]
mod tests;

pub use report::{Checked, Finding, Report};

use crate::ir::Context;
use crate::meaning::Meaning;
use crate::pass::{Extension, Pipeline, Registry};
use crate::rewrite::{DialectRules, PatternSet, Rule, folds_of_added_ops};
use driver::Driver;
use job::{Job, Shared};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Which rules to check, and how thoroughly.
pub struct Check<'a> {
    context: &'a Context,
    rules: Vec<(&'static str, &'static Rule)>,
    sets: Vec<&'static PatternSet>,
    pipelines: Vec<(&'static str, Pipeline)>,
    is_quick: bool,
    /// Whether a quick check goes on to further types for a rule that has not fired.
    goes_on_until_fired: bool,
    solver: Option<String>,
    progress: Box<dyn Fn(usize, usize) + Sync + 'a>,
}

impl<'a> Check<'a> {
    /// A check of no rules yet. `context` has the built-in dialects, and those of the rules.
    pub fn new(context: &'a Context) -> Check<'a> {
        let (rules, sets, pipelines) = Default::default();
        let solver = Some(std::env::var("OPWRIGHT_Z3").unwrap_or_else(|_| "z3".to_owned()));
        Check {
            context,
            rules,
            sets,
            pipelines,
            is_quick: false,
            goes_on_until_fired: true,
            solver,
            progress: Box::new(|_, _| {}),
        }
    }

    /// Adds the rules of a set. A set that is not built in runs under the greedy driver, unless [`Check::through`] says
    /// otherwise.
    pub fn set(mut self, set: &'static PatternSet) -> Self {
        self.sets.push(set);
        self.add(set.name, set.rules)
    }

    fn add(mut self, set: &'static str, rules: impl IntoIterator<Item = &'static Rule>) -> Self {
        for rule in rules {
            if !self.rules.iter().any(|known| std::ptr::eq(known.1, rule)) {
                self.rules.push((set, rule));
            }
        }
        self
    }

    fn dialect(self, dialect: &crate::ir::Dialect) -> Self {
        let own = DialectRules::of(dialect).into_iter();
        own.fold(self, |check, own| check.add("fold", own.folds).add("canonicalize", own.canonicalizations))
    }

    /// Adds every rule that a crate's defs have. The extension must be registered in the context.
    pub fn extension(self, extension: &'static Extension) -> Self {
        let (ops, sets) = extension.rules();
        let folds = folds_of_added_ops(self.context).into_iter().filter(|rule| ops.contains(&rule.root));
        sets.fold(extension.dialects().fold(self, Check::dialect), Check::set).add("fold", folds)
    }

    /// Adds the rules of every dialect of the context, and of every set of `registry`.
    pub fn everything(self, registry: &Registry) -> Self {
        let (dialects, folds) = (self.context.dialects().iter().copied(), folds_of_added_ops(self.context));
        registry.pattern_sets().iter().copied().fold(dialects.fold(self, Check::dialect), Check::set).add("fold", folds)
    }

    /// Keeps only the rules so far for which `keep` holds. It gets the name of the set too.
    pub fn filter(mut self, keep: impl Fn(&str, &Rule) -> bool) -> Self {
        self.rules.retain(|&(set, rule)| keep(set, rule));
        self
    }

    /// Runs `pipeline` as the driver of `set`, as a set needs that is applied under a type converter of its own.
    pub fn through(mut self, set: &'static PatternSet, pipeline: Pipeline) -> Self {
        self.pipelines.push((set.name, pipeline));
        self
    }

    /// Covers only a few types for each rule, among them integers of 8 and 32 bits, and only tests floats.
    pub fn quick(self) -> Self {
        Check { is_quick: true, ..self }
    }

    /// Proves nothing that needs a solver. Otherwise that is the program `OPWRIGHT_Z3` names, or `z3`.
    pub fn without_solver(self) -> Self {
        Check { solver: None, ..self }
    }

    /// Calls `progress` with how many rules are done, and how many there are.
    pub fn on_progress(self, progress: impl Fn(usize, usize) + Sync + 'a) -> Self {
        Check { progress: Box::new(progress), ..self }
    }

    /// Checks the rules, on the context's threads.
    pub fn run(&self) -> Report {
        self.run_with(&Shared::new(self.context, self.is_quick, self.solver.as_deref()))
    }

    fn run_with(&self, shared: &Shared<'_>) -> Report {
        let mut jobs: Vec<Job<'_>> = Vec::new();
        for &(set, rule) in self.rules.iter().filter(|(_, rule)| Meaning::of(rule.root).is_some()) {
            let sketch = sketch::of(rule);
            match jobs.iter_mut().find(|job| job.sketch == sketch && Driver::are_alike(job.set, set)) {
                Some(job) => job.rules.push(rule),
                None => {
                    let pipeline = self.pipelines.iter().find(|each| each.0 == set).map(|each| &each.1);
                    let drivers = Driver::of(set, pipeline, &self.sets, self.context);
                    jobs.push(Job { set, sketch, drivers, rules: vec![rule] });
                }
            }
        }
        let (done, total) = (AtomicUsize::new(0), jobs.iter().map(|job| job.rules.len()).sum());
        let run = |job: &Job<'_>| {
            let cases = job.run(shared, self.goes_on_until_fired);
            (self.progress)(done.fetch_add(job.rules.len(), Ordering::Relaxed) + job.rules.len(), total);
            cases
        };
        let outcomes = self.context.map(jobs.iter().collect(), usize::MAX, run);
        Report::new(&self.rules, &outcomes.concat(), shared.solver_note())
    }
}
