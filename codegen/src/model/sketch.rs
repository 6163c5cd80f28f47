//! Writes the ops that a rule's source names as text, from which the check of rules builds its cases. The runtime's
//! `check::sketch` has the grammar.

use super::Model;
use super::field::Field;
use super::pattern::{Node, OpMatch, Shape, Variable};
use super::rule::{Action, Rule};

impl Model<'_> {
    /// Empty if only the root is known, or if that has no meaning.
    pub fn sketch(&self, rule: &Rule<'_>) -> String {
        let source =
            if let Action::Pattern(pattern) = &rule.action { Some(&pattern.source) } else { rule.example.as_ref() };
        let Some(source) = source.filter(|_| self.ops[rule.root].meaning.is_some()) else {
            return if rule.record.is_a("FoldByMeaning") { "k" } else { "" }.to_owned();
        };
        let mut writer = Writer { model: self, repeated: Vec::new(), words: Vec::new() };
        // The first round finds the names that are used again.
        for _ in 0..2 {
            writer.words.clear();
            writer.op(source);
        }
        writer.words.join(" ")
    }
}

struct Writer<'m, 'r> {
    model: &'m Model<'r>,
    repeated: Vec<Variable>,
    words: Vec<String>,
}

impl Writer<'_, '_> {
    fn op(&mut self, matched: &OpMatch) {
        self.words.push(format!("({}", self.model.ops[matched.op].name));
        matched.parts.iter().filter(|part| matches!(part.0, Field::Operand(_))).for_each(|part| self.operand(&part.1));
        self.words.push(")".into());
    }

    fn operand(&mut self, node: &Node) {
        let (inner, inner_same) = match &node.shape {
            Shape::Op(op) => (Some(op.variable), None),
            Shape::Constant(attr) => (Some(attr.variable), attr.same_as),
            _ => (None, None),
        };
        if let Some(earlier) = node.same_as.or(inner_same) {
            self.repeated.extend((!self.repeated.contains(&earlier)).then_some(earlier));
            return self
                .words
                .extend(self.repeated.iter().position(|&each| each == earlier).map(|at| format!("%{at}")));
        }
        let names =
            self.repeated.iter().enumerate().filter(|each| [Some(node.variable), inner].contains(&Some(*each.1)));
        self.words.extend(names.map(|(at, _)| format!("={at}")));
        match &node.shape {
            Shape::Op(op) => self.op(op),
            Shape::Constant(attr) => {
                self.words.push(if let Shape::Int(number) = attr.shape { number.to_string() } else { "k".into() })
            }
            Shape::List(items) => {
                self.words.push("[".into());
                items.iter().for_each(|item| self.operand(item));
                self.words.push("]".into());
            }
            _ => self.words.push("_".into()),
        }
    }
}
