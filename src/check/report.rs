//! What the check has found of each rule.

use super::compare::Judgement;
use super::driver::identity;
use super::job::Trial;
use crate::ir::Type;
use crate::ir::lean;
use crate::meaning::Meaning;
use crate::rewrite::Rule;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::fmt;

/// What is known of a rule.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Finding {
    /// It holds for every input, on each type that was tried whose numbers have 1, 8 or 32 bits; on all that were tried
    /// if it takes none of those. It is proved or tested on the others.
    Proved,
    /// It holds for every input that was tried. The text says why it is not proved.
    Tested(String),
    /// Nothing is known, for this reason.
    Unchecked(String),
    /// The text has the types, the inputs and both results.
    Wrong(String),
}

/// One rule.
#[derive(Clone)]
#[non_exhaustive]
pub struct Checked {
    /// The name of its set; `fold` or `canonicalize` for a dialect's own.
    pub set: &'static str,
    /// The rule.
    pub rule: &'static Rule,
    /// What is known of it.
    pub finding: Finding,
    /// In how many cases it has fired.
    pub cases: usize,
    /// Whether it has fired on integers and Booleans alone.
    pub is_on_integers: bool,
}

/// The outcome of a [`Check`](super::Check). It prints as an error for each wrong rule, and a summary.
pub struct Report {
    rules: Vec<Checked>,
    solver_note: Option<String>,
}

fn scalars(function: Type) -> impl Iterator<Item = Type> {
    let (inputs, results) = function.signature().expect("a case is a function");
    let first = |ty: &Type| std::iter::successors(Some(*ty), |&ty| crate::dialect::spirv::part_type(ty, 0)).last();
    inputs.iter().chain(results).filter_map(first)
}

/// Whether a case of this type has a say in whether its rule is proved.
pub(super) fn is_plain(function: Type) -> bool {
    scalars(function).all(|ty| matches!(ty.width(), None | Some(1 | 8 | 32)))
}

/// For each wrong case, the rule of those that took part which is the likeliest cause: the one with the greatest share
/// of wrong cases. A case in which a rule that is already blamed took part says nothing more.
fn blame(trials: &[Trial]) -> FxHashMap<usize, &Trial> {
    let is_wrong = |trial: &&Trial| matches!(trial.judgement, Judgement::Wrong(_));
    let (mut counts, mut blamed) = (FxHashMap::<usize, (u64, u64)>::default(), FxHashMap::default());
    for trial in trials {
        for rule in &trial.fired {
            let (wrong, all) = counts.entry(*rule).or_default();
            (*wrong, *all) = (*wrong + u64::from(is_wrong(&trial)), *all + 1);
        }
    }
    let mut wrong: Vec<_> = trials.iter().filter(is_wrong).collect();
    lean::sort_by_key(&mut wrong, |trial| trial.fired.len());
    for trial in wrong {
        // A rule that no case is built for has not been seen at its best.
        let is_checked = |rule: &&usize| trials.iter().any(|other| other.aimed_at.contains(rule));
        let share = |rule: &&usize| (counts[rule].0 * 1_000_000 / counts[rule].1, trial.aimed_at.contains(rule));
        if !trial.fired.iter().any(|rule| blamed.contains_key(rule)) {
            blamed.extend(trial.fired.iter().filter(is_checked).max_by_key(share).map(|&rule| (rule, trial)));
        }
    }
    blamed
}

fn finding(rule: &Rule, own: &[&Trial], has_solver: bool) -> Finding {
    let judged: Vec<_> = own.iter().filter(|trial| trial.judgement <= Judgement::Tested).collect();
    let is_plain = |trial: &&&&Trial| is_plain(trial.ty);
    let deciding: Vec<_> = if judged.iter().any(|trial| is_plain(&trial)) {
        judged.iter().filter(is_plain).collect()
    } else {
        judged.iter().collect()
    };
    let mut constants = FxHashMap::default();
    let leaves_open =
        deciding.iter().any(|trial| *constants.entry(trial.ty).or_insert(&trial.constants) != &trial.constants);
    match own.iter().map(|trial| &trial.judgement).min() {
        None if Meaning::of(rule.root).is_none() => Finding::Unchecked("its op has no meaning".into()),
        None => Finding::Unchecked("no case makes it fire".into()),
        Some(Judgement::Unchecked(reason)) => Finding::Unchecked(reason.clone()),
        Some(Judgement::Wrong(_)) => Finding::Unchecked("it fires only together with a wrong rule".into()),
        _ if deciding.iter().any(|trial| trial.judgement != Judgement::Proved) => Finding::Tested(match has_solver {
            true => "it is approximate, has a loop, or is too hard for the solver".into(),
            false => "there is no solver".into(),
        }),
        _ if leaves_open => Finding::Tested("it takes any constant, and only some were tried".into()),
        _ => Finding::Proved,
    }
}

impl Report {
    pub(super) fn new(
        rules: &[(&'static str, &'static Rule)],
        trials: &[Trial],
        solver_note: Option<String>,
    ) -> Report {
        let (blamed, mut by_rule) = (blame(trials), FxHashMap::<usize, Vec<&Trial>>::default());
        for trial in trials {
            trial.aimed_at.iter().for_each(|&rule| by_rule.entry(rule).or_default().push(trial));
        }
        let check = |&(set, rule): &(&'static str, &'static Rule)| {
            let own = by_rule.get(&identity(rule)).map_or(&[][..], Vec::as_slice);
            let finding = match blamed.get(&identity(rule)) {
                Some(Trial { judgement: Judgement::Wrong(text), fired, .. }) => {
                    let others =
                        rules.iter().filter(|other| !std::ptr::eq(other.1, rule) && fired.contains(&identity(other.1)));
                    let note = |other: &(_, &Rule)| {
                        format!("{}:1: note: this rule for '{}' took part too\n", other.1.origin, other.1.root.name)
                    };
                    Finding::Wrong(others.map(note).fold(text.clone(), |text, note| text + &note))
                }
                _ => finding(rule, own, solver_note.is_none()),
            };
            let is_on_integers = !own.is_empty() && own.iter().all(|trial| scalars(trial.ty).all(|ty| !ty.is_float()));
            Checked { set, rule, finding, cases: own.len(), is_on_integers }
        };
        Report { rules: rules.iter().map(check).collect(), solver_note }
    }

    /// Each rule, in the order in which they were added.
    pub fn rules(&self) -> &[Checked] {
        &self.rules
    }

    /// Whether no rule is wrong. One that is unchecked may be.
    pub fn is_right(&self) -> bool {
        !self.rules.iter().any(|each| matches!(each.finding, Finding::Wrong(_)))
    }

    /// An error for each wrong rule, at its line.
    pub fn errors(&self) -> String {
        let error = |each: &Checked| {
            let (Finding::Wrong(text), Rule { origin, name, root, .. }) = (&each.finding, each.rule) else {
                return None;
            };
            Some(format!("{origin}:1: error: the rule {name} for '{}' is wrong{text}", root.name))
        };
        self.rules.iter().filter_map(error).collect()
    }

    /// How many rules are proved, tested, unchecked and wrong, with the reasons.
    pub fn summary(&self) -> String {
        let count = |wanted: &dyn Fn(&Checked) -> bool| self.rules.iter().filter(|each| wanted(each)).count();
        let mut reasons = BTreeMap::<_, usize>::new();
        for each in &self.rules {
            match &each.finding {
                Finding::Tested(reason) => *reasons.entry(("tested", reason)).or_default() += 1,
                Finding::Unchecked(reason) => *reasons.entry(("unchecked", reason)).or_default() += 1,
                _ => {}
            }
        }
        let total = |kind: &str| reasons.iter().filter(|entry| entry.0.0 == kind).map(|entry| entry.1).sum::<usize>();
        let (proved, wrong) =
            (count(&|each| each.finding == Finding::Proved), count(&|each| matches!(each.finding, Finding::Wrong(_))));
        let mut lines = vec![format!(
            "{} rule(s): {proved} proved, {} tested, {} unchecked, {wrong} wrong",
            self.rules.len(),
            total("tested"),
            total("unchecked")
        )];
        let integers =
            (count(&|each| each.is_on_integers && each.finding == Finding::Proved), count(&|each| each.is_on_integers));
        lines.push(format!("  {} of the {} on integers and Booleans are proved", integers.0, integers.1));
        lines.extend(reasons.iter().map(|((kind, reason), count)| format!("  {count} {kind}: {reason}")));
        let lenient = count(&|each| each.rule.is_lenient());
        lines.extend((lenient > 0).then(|| {
            format!("  {lenient} are lenient, as their records say: they may give poison, or the other zero")
        }));
        lines.extend(self.solver_note.iter().map(|note| format!("  only what needs no solver is proved: {note}")));
        lines.join("\n") + "\n"
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.errors(), self.summary())
    }
}
