//! Finds rules that can never fire, and pairs of which neither is to be preferred.

use super::hook::label;
use super::pattern::{Condition, Node, OpMatch, Pattern, Shape};
use super::rule::{Action, Home, Rule};
use super::{Fields, Model, Result};
use rustc_hash::FxHashMap;

impl Model<'_> {
    #[expect(clippy::mutable_key_type, reason = "a record hashes by its identity")]
    pub(super) fn check_overlaps(&self) -> Result<()> {
        let mut groups = FxHashMap::<_, Vec<&Rule<'_>>>::default();
        for rule in self.rules.iter().filter(|rule| !rule.record.is_a("Ported")) {
            let group = groups.entry((rule.home, rule.root)).or_default();
            for &other in group.iter() {
                let (first, second) = if rule.benefit > other.benefit { (rule, other) } else { (other, rule) };
                let (Action::Pattern(wide), Action::Pattern(narrow)) = (&first.action, &second.action) else {
                    continue;
                };
                let is_always_taken = |wide: &Pattern<'_>, narrow| wide.rewrite.is_total() && covers(wide, narrow);
                let depends_on_target = matches!(rule.home, Home::Set(set) if set.flag("targetDependent"));
                let (name, other_name) = (label(second.record), label(first.record));
                let error = if first.benefit == second.benefit
                    && (is_always_taken(wide, narrow) || is_always_taken(narrow, wide))
                {
                    let error = second.record.error(format!(
                        "the rule '{name}' is ambiguous: '{other_name}' matches the same ops at equal benefit"
                    ));
                    error.with_help("raise the benefit of the one that should be tried first")
                } else if first.benefit > second.benefit && !depends_on_target && is_always_taken(wide, narrow) {
                    second.record.error(format!(
                        "the rule '{name}' can never fire: '{other_name}' matches all that it does, at a higher benefit"
                    ))
                } else {
                    continue;
                };
                return Err(error.with_note(first.record.place(), "the other rule is here"));
            }
            group.push(rule);
        }
        Ok(())
    }
}

/// Whether `wide` matches wherever `narrow` does.
fn covers(wide: &Pattern<'_>, narrow: &Pattern<'_>) -> bool {
    let same_condition = |pair: (&Condition, &Condition)| match pair {
        (Condition::Type(a, x), Condition::Type(b, y)) | (Condition::Attr(a, x), Condition::Attr(b, y)) => {
            a == b && x == y
        }
        _ => false,
    };
    let identical = wide.source == narrow.source
        && wide.conditions.iter().all(|a| narrow.conditions.iter().any(|b| same_condition((a, b))));
    identical || wide.conditions.is_empty() && covers_op(&wide.source, &narrow.source)
}

fn covers_op(wide: &OpMatch, narrow: &OpMatch) -> bool {
    let covered = |(field, node): &(_, Node)| {
        node.is_free() || narrow.parts.iter().any(|(other, part)| other == field && covers_node(node, part))
    };
    let order_is_covered =
        narrow.swaps.iter().all(|swap| wide.swaps.contains(swap)) || wide.parts.iter().all(|part| part.1.is_free());
    wide.op == narrow.op && order_is_covered && wide.parts.iter().all(covered)
}

fn covers_node(wide: &Node, narrow: &Node) -> bool {
    let shape = match (&wide.shape, &narrow.shape) {
        (Shape::Any, _) => true,
        (Shape::Op(wide), Shape::Op(narrow)) => covers_op(wide, narrow),
        (Shape::Constant(wide), Shape::Constant(narrow)) => covers_node(wide, narrow),
        (Shape::List(wide), Shape::List(narrow)) => {
            wide.len() == narrow.len() && wide.iter().zip(narrow).all(|(a, b)| covers_node(a, b))
        }
        (wide, narrow) => wide == narrow,
    };
    shape && wide.same_as.is_none() && (wide.test.is_none() || wide.test == narrow.test)
}
