//! The built-in rules and meanings are right, and the check would notice if they were not.

mod firing;
mod mutants;
#[cfg(all(feature = "cpu", feature = "vulkan"))]
mod peers;

use super::{Check, Checked, Finding};
use crate::meaning::Meaning;
use crate::pipeline;

#[test]
#[ignore = "needs z3"]
fn every_rule_of_an_op_with_a_meaning_is_proved_or_tested() {
    let context = pipeline::context();
    let report = Check::new(&context).everything(&pipeline::registry()).quick().run();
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
