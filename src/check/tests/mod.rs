//! The built-in rules and meanings are right, and the check would notice if they were not.

mod firing;
mod mutants;
#[cfg(all(feature = "cpu", feature = "vulkan"))]
mod peers;

use super::job::Shared;
use super::{Check, Checked, Finding};
use crate::meaning::Meaning;
use crate::pipeline;
use std::sync::LazyLock;

/// The search for signatures takes most of the time, so the tests make it once.
static SHARED: LazyLock<Shared<'static>> =
    LazyLock::new(|| Shared::new(Box::leak(Box::new(pipeline::context())), true, Some("z3")));

#[test]
#[ignore = "needs z3"]
fn every_rule_of_an_op_with_a_meaning_is_proved_or_tested() {
    let report = Check::new(SHARED.context).everything(&pipeline::registry()).run_with(&SHARED);
    assert!(report.is_right(), "{report}");
    let is_missed =
        |each: &&Checked| matches!(each.finding, Finding::Unchecked(_)) && Meaning::of(each.rule.root).is_some();
    let missed: Vec<_> =
        report.rules().iter().filter(is_missed).map(|each| (each.rule.origin.to_string(), &each.finding)).collect();
    assert!(missed.is_empty(), "{missed:?}");
    let on_integers: Vec<_> = report.rules().iter().filter(|each| each.is_on_integers).collect();
    let proved = on_integers.iter().filter(|each| each.finding == Finding::Proved).count();
    assert!(proved * 100 >= on_integers.len() * 85, "{report}");
}
