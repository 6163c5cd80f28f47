//! Runs `grammar.pest`, on a part of the text at a time, and keeps what it matches as flat trees.
//!
//! `pest`'s own tokens take many times the room of the text, and cannot leave their thread.

use pest::{Parser as _, Token};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::limits;
use super::preprocess::Input;
use crate::source::Position;

#[derive(pest_derive::Parser)]
#[grammar = "tablegen/grammar.pest"]
struct Grammar;

/// Below this many parts, a second thread costs more than it saves.
const MANY_PARTS: usize = 4;

/// One match of a rule. Those inside it follow it.
struct Node {
    rule: Rule,
    start: u32,
    end: u32,
    inside: u32,
}

/// The statements of a part of the text.
pub struct Tree(Vec<Node>);

fn is_punctuation(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, close_angle | close_brace | close_bracket | close_paren | open_paren | EOI)
        || matches!(rule, colon | comma | equals | semicolon | in_word | then_word | else_word)
}

impl Tree {
    pub fn of(text: &str, start: usize, end: usize) -> Result<Tree, pest::error::Error<Rule>> {
        let tokens = Grammar::parse(Rule::file, &text[start..end])?.tokens();
        let (mut nodes, mut open) = (Vec::with_capacity(tokens.len() / 2), Vec::new());
        for token in tokens {
            match token {
                Token::Start { rule, .. } | Token::End { rule, .. } if is_punctuation(rule) => {}
                Token::Start { rule, pos } => {
                    open.push(nodes.len());
                    nodes.push(Node { rule, start: (start + pos.pos()) as u32, end: 0, inside: 0 });
                }
                Token::End { pos, .. } => {
                    let index = open.pop().expect("a match ends after it starts");
                    (nodes[index].end, nodes[index].inside) =
                        ((start + pos.pos()) as u32, (nodes.len() - index - 1) as u32);
                }
            }
        }
        Ok(Tree(nodes))
    }

    pub fn statements<'a>(&'a self, text: &'a str) -> Children<'a> {
        Children { text, rest: &self.0 }
    }
}

/// The parts of a text, each of which is parsed by the thread that first gets to it.
pub struct Parts<'a> {
    text: &'a str,
    bounds: Vec<usize>,
    trees: Vec<OnceLock<Option<Tree>>>,
    next: AtomicUsize,
}

impl<'a> Parts<'a> {
    pub fn of(input: &'a Input) -> Self {
        let bounds = [&[0], &input.breaks[..], &[input.text.len()]].concat();
        let trees = bounds[1..].iter().map(|_| OnceLock::new()).collect();
        Parts { text: &input.text, bounds, trees, next: AtomicUsize::new(0) }
    }

    fn tree(&self, part: usize) -> Option<&Tree> {
        self.trees[part].get_or_init(|| Tree::of(self.text, self.bounds[part], self.bounds[part + 1]).ok()).as_ref()
    }

    /// Parses one that no thread has begun. Returns whether there was any.
    fn advance(&self) -> bool {
        let part = self.next.fetch_add(1, Ordering::Relaxed);
        (part < self.trees.len()).then(|| self.tree(part)).is_some()
    }

    /// The trees in order, as far as the parts can be parsed.
    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        (0..self.trees.len()).map_while(|part| {
            while self.trees[part].get().is_none() && self.advance() {}
            self.tree(part)
        })
    }

    /// What `work` gives, if every part can be parsed. A second thread parses ahead of it.
    pub fn during<R>(&self, work: impl FnOnce() -> R) -> Option<R> {
        std::thread::scope(|scope| {
            if self.trees.len() >= MANY_PARTS {
                // If it cannot start, this thread does all the work.
                _ = std::thread::Builder::new()
                    .stack_size(limits::STACK)
                    .spawn_scoped(scope, || while self.advance() {});
            }
            let result = work();
            (self.trees().count() == self.trees.len()).then_some(result)
        })
    }
}

/// A match of a rule.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    text: &'a str,
    /// Its own, and those inside it.
    nodes: &'a [Node],
}

impl<'a> Pair<'a> {
    pub fn as_rule(&self) -> Rule {
        self.nodes[0].rule
    }

    pub fn as_str(&self) -> &'a str {
        &self.text[self.nodes[0].start as usize..self.nodes[0].end as usize]
    }
}

pub fn position(pair: &Pair) -> Position {
    Position(pair.nodes[0].start)
}

/// The children of a pair, without its punctuation.
pub struct Children<'a> {
    text: &'a str,
    rest: &'a [Node],
}

impl<'a> Children<'a> {
    pub fn of(pair: Pair<'a>) -> Self {
        Children { text: pair.text, rest: &pair.nodes[1..] }
    }

    pub fn next_rule(&self) -> Option<Rule> {
        self.rest.first().map(|node| node.rule)
    }

    pub fn required(&mut self) -> Pair<'a> {
        self.next().expect("the grammar requires this child")
    }

    pub fn optional(&mut self, rule: Rule) -> Option<Pair<'a>> {
        if self.next_rule()? == rule { self.next() } else { None }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        let nodes;
        (nodes, self.rest) = self.rest.split_at(self.rest.first()?.inside as usize + 1);
        Some(Pair { text: self.text, nodes })
    }
}
