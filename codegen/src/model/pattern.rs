//! A declarative rule, once it has been checked: a tree to match, conditions, and steps that each bind a variable.

use super::attr::AttrType;
use super::field::{Arity, Field};
use super::hook::{Call, Expr, Pred};
use crate::tablegen::Record;

/// What a name stands for.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a rule binds only a few names")]
pub enum Bound<'r> {
    /// Values of the source, with the kinds of type that they can have.
    Values(Arity, Vec<&'r str>),
    Attr(AttrType<'r>),
    /// The attribute of a constant operand, or one that the rule has computed.
    Constant,
    /// A type that the rule has computed.
    Type,
    Blocks(Arity),
    /// An op of the source, by its index in the model.
    Matched(usize),
    /// An op that the rule has built.
    Built(usize),
    /// A value that the rule has made.
    Made,
    /// Whatever a helper gave.
    Given,
}

/// An index into [`Pattern::variables`].
pub type Variable = usize;

/// What must hold besides the source's shape.
pub enum Condition {
    Type(Pred, Variable),
    Attr(Pred, Variable),
    SameType(Term, Term),
    /// The element of the first type has fewer bits than that of the second.
    Narrower(Term, Term),
    Where(Call, Vec<Term>),
}

pub struct Pattern<'r> {
    pub variables: Vec<Bound<'r>>,
    pub source: OpMatch,
    pub conditions: Vec<Condition>,
    pub rewrite: Rewrite,
}

/// A `PatternChoice`. It names no Rust.
pub struct Choice<'r> {
    pub record: Record<'r>,
    /// There is at least one, and all have as many parameters.
    pub cases: Vec<ChoiceCase<'r>>,
}

/// Like a pattern, but it matches values and gives one.
pub struct ChoiceCase<'r> {
    pub variables: Vec<Bound<'r>>,
    pub parameters: Vec<Node>,
    pub conditions: Vec<Condition>,
    pub rewrite: Rewrite,
}

impl Condition {
    pub fn asks_rust(&self) -> bool {
        match self {
            Condition::Type(pred, _) | Condition::Attr(pred, _) => pred.asks_rust(),
            Condition::SameType(..) | Condition::Narrower(..) => false,
            Condition::Where(..) => true,
        }
    }
}

#[derive(PartialEq)]
pub struct OpMatch {
    pub op: usize,
    pub variable: Variable,
    pub parts: Vec<(Field, Node)>,
    /// The positions in `parts` of operands that may stand in either order.
    pub swaps: Vec<(usize, usize)>,
}

#[derive(PartialEq)]
pub enum Shape {
    Any,
    Op(OpMatch),
    /// An operand that a constant defines, and what its attribute must be.
    Constant(Box<Node>),
    /// An integer attribute or splat.
    Int(i64),
    /// A declared attribute with this Rust value.
    Equals(Expr),
    List(Vec<Node>),
}

/// What one operand, attribute or successor must be.
#[derive(PartialEq)]
pub struct Node {
    pub variable: Variable,
    /// An earlier one that it must equal.
    pub same_as: Option<Variable>,
    pub test: Option<Pred>,
    pub shape: Shape,
}

impl OpMatch {
    /// Whether one of its own operands must be a constant.
    pub fn needs_constant(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.1.shape, Shape::Constant(_)))
    }

    pub fn asks_rust(&self) -> bool {
        self.parts.iter().any(|part| part.1.asks_rust())
    }
}

impl Node {
    pub fn asks_rust(&self) -> bool {
        self.test.as_ref().is_some_and(Pred::asks_rust)
            || match &self.shape {
                Shape::Op(inner) => inner.asks_rust(),
                Shape::Constant(inner) => inner.asks_rust(),
                Shape::List(items) => items.iter().any(Node::asks_rust),
                Shape::Any | Shape::Int(_) | Shape::Equals(_) => false,
            }
    }

    pub fn is_free(&self) -> bool {
        self.same_as.is_none() && self.test.is_none() && self.shape == Shape::Any
    }
}

/// Something that a step uses.
#[derive(Clone)]
pub enum Term {
    /// As it is bound: a value of the source is converted.
    Variable(Variable),
    /// Not converted.
    Source(Variable),
    /// A declared result of a matched or built op, with whether one of the source is converted.
    Result(Variable, usize, bool),
    /// The type of values, or of an attribute that a step takes.
    TypeOf(Box<Term>),
    Literal(Expr),
    List(Vec<Term>),
    Absent,
    /// A number: the bits of an element of this type.
    WidthOf(Box<Term>),
}

pub enum ResultTypes {
    Derived,
    OfRoot,
    Given(Vec<Term>),
}

pub enum Number {
    /// The bits of an element of this type.
    Width(Term),
    Int(i64),
    Float(f64),
}

pub enum Step {
    Build(usize, Vec<(Field, Term)>, ResultTypes),
    Helper(Call, Vec<Term>),
    /// An attribute, and perhaps a type other than its own.
    Constant(Term, Option<Term>),
    /// The number as an attribute of a scalar or vector type.
    Number(Number, Term),
    /// What an op's meaning gives for these attributes, as an attribute of this type.
    Evaluate(usize, Vec<Term>, Term),
    /// The first case that fits of the model's choice at this index, for these values of the source.
    Choose(usize, Vec<Term>),
    /// The first type, with the element of the second.
    WithElement(Term, Term),
    /// A vector type.
    VectorOf(usize, Term),
}

pub struct Rewrite {
    pub steps: Vec<(Variable, Step)>,
    /// Each gives all its values.
    pub replacement: Vec<Term>,
}

impl Rewrite {
    pub fn helpers(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step.1, Step::Helper(..))).count()
    }

    pub fn builds_ops(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.1, Step::Build(..) | Step::Choose(..)))
    }

    /// Whether it succeeds wherever the source matches.
    pub fn is_total(&self) -> bool {
        self.steps.iter().all(|step| matches!(step.1, Step::Build(..)))
    }
}
