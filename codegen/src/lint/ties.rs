//! Pairs of rules that match one op at one benefit, so that only the order of their records chooses between them.
//!
//! A pair is reported only if some op is sure to match both. What a Rust function will say is not known.

use crate::Error;
use crate::model::Model;
use crate::model::hook::label;
use crate::model::pattern::{Condition, Node, OpMatch, Pattern, Shape, Step};
use crate::model::rule::{Action, Rule};

fn predictable<'a, 'r>(rule: &'a Rule<'r>) -> Option<&'a Pattern<'r>> {
    let Action::Pattern(pattern) = &rule.action else { return None };
    let asks_rust = pattern.rewrite.steps.iter().any(
        |step| matches!(&step.1, Step::Helper(call, _) if !call.hook.path.starts_with("opwright::rewrite::constant::")),
    );
    (!asks_rust && !rule.record.is_embedded()).then_some(pattern)
}

pub(super) fn check(model: &Model<'_>, found: &mut Vec<Error>) {
    let rules: Vec<_> = model.rules.iter().filter_map(|rule| Some((rule, predictable(rule)?))).collect();
    for (index, &(second, pattern)) in rules.iter().enumerate() {
        let ties = |&&(first, other): &&(&Rule<'_>, &Pattern<'_>)| {
            (first.home, first.root, first.benefit) == (second.home, second.root, second.benefit)
                && overlap(other, pattern)
        };
        if let Some((first, _)) = rules[..index].iter().find(ties) {
            let (name, other) = (label(second.record), label(first.record));
            let warning = second
                .record
                .error(format!("the rule '{name}' ties with '{other}': some ops match both at equal benefit"));
            let warning = warning.with_note(first.record.place(), "the other rule is here, and is tried first");
            found.push(warning.with_help("raise the benefit of the one that should be tried first"));
        }
    }
}

fn overlap(first: &Pattern<'_>, second: &Pattern<'_>) -> bool {
    let is_plain = |pattern: &Pattern<'_>| pattern.conditions.is_empty() && !has_tests(&pattern.source);
    let is_known = |pattern: &Pattern<'_>| {
        !pattern
            .conditions
            .iter()
            .any(|each| matches!(each, Condition::Where(..) | Condition::SameType(..) | Condition::Narrower(..)))
    };
    // A constraint beside the source may contradict whatever the other rule asks for.
    let can_meet = first.conditions.is_empty() && second.conditions.is_empty() || is_plain(first) || is_plain(second);
    is_known(first) && is_known(second) && can_meet && ops_overlap(&first.source, &second.source)
}

fn has_tests(matched: &OpMatch) -> bool {
    matched
        .parts
        .iter()
        .any(|(_, node)| node.test.is_some() || matches!(&node.shape, Shape::Op(inner) if has_tests(inner)))
}

fn ops_overlap(first: &OpMatch, second: &OpMatch) -> bool {
    let shared = || {
        first
            .parts
            .iter()
            .filter_map(|(field, node)| Some((node, &second.parts.iter().find(|part| part.0 == *field)?.1)))
    };
    // Two operands that must be equal cannot be two different things, nor can a value be made from itself.
    let asks_equal = |matched: &OpMatch| matched.parts.iter().any(|part| part.1.same_as.is_some());
    let shapes = |matched: &OpMatch| matched.parts.iter().filter(|part| part.1.shape != Shape::Any).count();
    let clashes = asks_equal(first) && shapes(first) + shapes(second) > 1
        || asks_equal(second) && shapes(first) + shapes(second) > 1;
    first.op == second.op && !clashes && shared().all(|(a, b)| nodes_overlap(a, b))
}

fn nodes_overlap(first: &Node, second: &Node) -> bool {
    let is_open = |node: &Node| node.test.is_none() && !matches!(node.shape, Shape::Int(_) | Shape::Equals(_));
    let tests = first.test == second.test || is_open(first) || is_open(second);
    tests
        && match (&first.shape, &second.shape) {
            (Shape::Any, _) | (_, Shape::Any) => true,
            (Shape::Op(a), Shape::Op(b)) => ops_overlap(a, b),
            (Shape::Constant(a), Shape::Constant(b)) => nodes_overlap(a, b),
            (Shape::List(a), Shape::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| nodes_overlap(a, b)),
            (a, b) => a == b,
        }
}
