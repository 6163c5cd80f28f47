//! The ops that a rule's source names, as the generator writes them: words with a space between each two.
//!
//! `(NAME` starts an op, whose operands follow up to `)`. An operand is an op, `_` for any value, `k` for any constant,
//! a number for that constant, a list in `[` and `]`, or `%N` for what stands after `=N`. Attributes are left out.

use crate::ir::{Context, OpDef};
use crate::rewrite::Rule;

pub(super) enum Sketch {
    Any,
    Constant,
    Int(i64),
    Op(&'static OpDef, Vec<Sketch>),
    List(Vec<Sketch>),
    Named(usize, Box<Sketch>),
    Same(usize),
}

/// That of the fold of an op by its meaning.
pub(super) const BY_MEANING: &str = "k";

/// A rule of Rust alone may want any of its operands to be a constant, which `?` stands for.
pub(super) fn of(rule: &Rule) -> String {
    match rule.sketch() {
        "" => format!("({} {})", rule.root.name, "? ".repeat(rule.root.operands.len())),
        BY_MEANING => format!("({} {})", rule.root.name, "k ".repeat(rule.root.operands.len())),
        sketch => sketch.to_owned(),
    }
}

/// Each way to read it, with every `?` as `_` or as `k`. None if the context lacks one of its ops.
pub(super) fn parse(text: &str, context: &Context) -> Vec<Sketch> {
    if text.contains('?') {
        return ["_", "k"].iter().flat_map(|word| parse(&text.replacen('?', word, 1), context)).take(16).collect();
    }
    let mut words = text.split_whitespace();
    Vec::from_iter(words.next().and_then(|first| node(first, &mut words, context)))
}

fn node<'a>(word: &str, words: &mut impl Iterator<Item = &'a str>, context: &Context) -> Option<Sketch> {
    let mut until = |end: &str| {
        let mut items = Vec::new();
        loop {
            match words.next()? {
                word if word == end => return Some(items),
                word => items.push(node(word, words, context)?),
            }
        }
    };
    Some(match word.split_at(1) {
        ("_", _) => Sketch::Any,
        ("k", _) => Sketch::Constant,
        ("(", name) => Sketch::Op(context.op(name)?, until(")")?),
        ("[", _) => Sketch::List(until("]")?),
        ("%", number) => Sketch::Same(number.parse().ok()?),
        ("=", number) => Sketch::Named(number.parse().ok()?, Box::new(node(words.next()?, words, context)?)),
        _ => Sketch::Int(word.parse().ok()?),
    })
}
