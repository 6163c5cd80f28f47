//! Evaluates the conditions and types that the C++ in MLIR's ODS files states. The generator has read that C++, and
//! written it as a *formula*: words with a space between each two.
//!
//! `(word` starts a call, whose arguments follow up to `)`. An argument is a call, an integer, a `'name`, the variable
//! `$N`, or `?`. That is the unknown value, which C++ that is not understood gives, and so does a call on values that do
//! not suit it. `false && ?` is false and `true || ?` is true; whatever else depends on it is unknown, and lets pass.

mod classes;
mod shapes;
mod words;

use super::{Attr, Body, Op, Scope, Type, Verdict};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use words::Datum;

/// The most calls that one evaluation makes. What is left is unknown.
const FUEL: usize = 1 << 22;

enum Node {
    Known(Datum),
    Variable(usize),
    Call(&'static str, Vec<Node>),
}

fn parse(word: &'static str, rest: &mut impl Iterator<Item = &'static str>) -> Node {
    if let Some(name) = word.strip_prefix('(') {
        let mut arguments = Vec::new();
        while let Some(next) = rest.next().filter(|&next| next != ")") {
            arguments.push(parse(next, rest));
        }
        return Node::Call(name, arguments);
    }
    match (word.strip_prefix('$').and_then(|index| index.parse().ok()), word.strip_prefix('\'')) {
        (Some(index), _) => Node::Variable(index),
        (_, Some(name)) => Node::Known(Datum::Name(name)),
        _ => Node::Known(word.parse().map_or(Datum::Unknown, Datum::Int)),
    }
}

struct Evaluation<'a> {
    op: Option<(Op, &'a Body)>,
    variables: Vec<Datum>,
    fuel: usize,
}

impl Evaluation<'_> {
    fn with(&mut self, value: Datum, body: &Node) -> Datum {
        self.variables.push(value);
        let result = self.value(body);
        self.variables.pop();
        result
    }

    /// `decisive` if one of `values` is that; else unknown if one is.
    fn decided<T>(&mut self, decisive: bool, values: &[T], value: impl Fn(&mut Self, &T) -> Datum) -> Datum {
        let mut is_known = true;
        for each in values {
            match value(self, each).truth() {
                Some(truth) if truth == decisive => return decisive.into(),
                truth => is_known &= truth.is_some(),
            }
        }
        if is_known { (!decisive).into() } else { Datum::Unknown }
    }

    fn value(&mut self, node: &Node) -> Datum {
        let (word, arguments) = match node {
            Node::Known(datum) => return datum.clone(),
            Node::Variable(index) => return self.variables.get(*index).cloned().unwrap_or(Datum::Unknown),
            Node::Call(..) if self.fuel == 0 => return Datum::Unknown,
            Node::Call(word, arguments) => (*word, &arguments[..]),
        };
        self.fuel -= 1;
        let known = match (word, arguments) {
            ("&&" | "||", _) => Some(self.decided(word == "||", arguments, Self::value)),
            ("if", [test, yes, no]) => self.value(test).truth().map(|truth| self.value(if truth { yes } else { no })),
            ("surely", [test]) => Some((self.value(test).truth() == Some(true)).into()),
            ("let", [value, body]) => Some(self.value(value)).map(|value| self.with(value, body)),
            ("all_of" | "any_of", [list, body]) => self
                .value(list)
                .items()
                .map(|items| self.decided(word == "any_of", &items, |this, item| this.with(item.clone(), body))),
            ("map_range", [list, body]) => self
                .value(list)
                .items()
                .map(|items| Datum::List(items.iter().map(|item| self.with(item.clone(), body)).collect())),
            _ => {
                let values: Vec<_> = arguments.iter().map(|argument| self.value(argument)).collect();
                self.op
                    .and_then(|(op, body)| words::part(word, &values, op, body))
                    .or_else(|| words::apply(word, &values))
            }
        };
        known.unwrap_or(Datum::Unknown)
    }
}

fn evaluate(formula: &'static str, subject: Option<Datum>, op: Option<(Op, &Body)>) -> Datum {
    thread_local!(static PARSED: RefCell<FxHashMap<*const str, Rc<Node>>> = RefCell::default());
    let read = || {
        let mut words = formula.split_whitespace();
        Rc::new(parse(words.next().unwrap_or("?"), &mut words))
    };
    let node = PARSED.with_borrow_mut(|parsed| parsed.entry(formula).or_insert_with(read).clone());
    Evaluation { op, variables: Vec::from_iter(subject), fuel: FUEL }.value(&node)
}

/// A type or an attribute.
pub struct Subject(Datum);

impl From<Type> for Subject {
    fn from(ty: Type) -> Subject {
        Subject(Datum::Type(ty))
    }
}

impl From<Attr> for Subject {
    fn from(attr: Attr) -> Subject {
        Subject(Datum::Attr(attr))
    }
}

/// Whether `formula` is not false of `subject`, which is its `$0`.
pub fn holds(subject: impl Into<Subject>, formula: &'static str) -> bool {
    evaluate(formula, Some(subject.into().0), None).truth() != Some(false)
}

/// `formula` is not false of `op`.
pub fn check(op: Op, text: &str, formula: &'static str, scope: &Scope<'_>) -> Verdict {
    crate::ensure!(
        evaluate(formula, None, Some((op, scope.body))).truth() != Some(false),
        "failed to verify that {text}"
    );
    Ok(())
}

/// The type that `formula` gives for `ty`, or that it gives a list of.
pub fn type_from(ty: Type, formula: &'static str) -> Option<Type> {
    match evaluate(formula, Some(Datum::Type(ty)), None) {
        Datum::List(types) => types.first()?.ty(),
        other => other.ty(),
    }
}

/// The type that `formula` is.
pub fn constant_type(formula: &'static str) -> Option<Type> {
    evaluate(formula, None, None).ty()
}
