//! Writes the ops that a rule's source names as text, from which the check of rules builds its cases. The runtime's
//! `check::sketch` has the grammar.

use crate::model::Model;
use crate::model::field::Field;
use crate::model::pattern::{Node, OpMatch, Shape, Variable};

pub(super) fn sketch(source: &OpMatch, model: &Model<'_>) -> String {
    let mut writer = Writer { model, repeated: Vec::new(), words: Vec::new() };
    // The first round finds the names that are used again.
    for _ in 0..2 {
        writer.words.clear();
        writer.op(source);
    }
    writer.words.join(" ")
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
