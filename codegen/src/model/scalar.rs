//! What the generator knows of the scalars in a meaning: their kinds, and which have one type.

use super::field::Field;
use super::op::{Op, Relation};
use super::{Fields, Result};
use crate::tablegen::Record;

/// A set of these.
type Kinds = u8;
const BOOL: Kinds = 1;
const INTEGER: Kinds = 2;
const FLOAT: Kinds = 4;
const ANY: Kinds = BOOL | INTEGER | FLOAT;

#[derive(Clone, Copy, PartialEq)]
enum Identity<'r> {
    Unknown,
    /// A literal, which takes the type of what it meets.
    Literal,
    Exactly(&'r str),
    /// The type of the operand or result with this name, which stands for all that are related to it.
    Like(&'r str),
}

#[derive(Clone, Copy)]
pub(super) struct Scalar<'r> {
    kinds: Kinds,
    identity: Identity<'r>,
    pub is_only_a_type: bool,
    pub enumeration: Option<Record<'r>>,
}

fn kinds_of(names: &[&str]) -> Kinds {
    let kind = |name: &&str| match name.rsplit(':').next() {
        Some("bool") => BOOL,
        Some("integer" | "index") => INTEGER,
        Some("float") => FLOAT,
        _ => ANY,
    };
    names.iter().map(kind).reduce(|all, kind| all | kind).unwrap_or(ANY)
}

impl<'r> Scalar<'r> {
    pub const BOOL: Scalar<'r> = Scalar::new(BOOL, Identity::Exactly("i1"));
    pub const NUMBER: Scalar<'r> = Scalar::new(ANY, Identity::Literal);
    pub const REAL: Scalar<'r> = Scalar::new(FLOAT, Identity::Literal);
    const UNKNOWN: Scalar<'r> = Scalar::new(ANY, Identity::Unknown);

    const fn new(kinds: Kinds, identity: Identity<'r>) -> Scalar<'r> {
        Scalar { kinds, identity, is_only_a_type: false, enumeration: None }
    }

    /// A constraint that only one type fits, as that type.
    pub fn exactly(ty: Record<'r>) -> Result<Scalar<'r>> {
        let scalar = Scalar::new(kinds_of(&ty.texts("kinds")?), Identity::Exactly(ty.text("summary")?));
        Ok(Scalar { is_only_a_type: true, ..scalar })
    }

    /// A value of this type.
    pub fn value(self) -> Scalar<'r> {
        Scalar::new(self.kinds, self.identity)
    }

    pub fn is_literal(self) -> bool {
        self.identity == Identity::Literal
    }

    pub fn describe(self) -> String {
        let kind = match self.kinds {
            FLOAT => "floats",
            BOOL => "conditions",
            kinds if kinds & FLOAT == 0 => "integers",
            _ => "values",
        };
        match self.identity {
            Identity::Exactly(name) => name.to_owned(),
            Identity::Like(name) => format!("{kind} of the type of '{name}'"),
            _ => kind.to_owned(),
        }
    }
}

/// The scalars of one op.
pub(super) struct Scalars<'r> {
    fields: Vec<(Field, Scalar<'r>)>,
    /// Whether Rust code may relate types that the traits do not.
    has_hidden_relations: bool,
}

impl<'r> Scalars<'r> {
    pub fn of(op: &Op<'r>) -> Scalars<'r> {
        let scalar = |(field, name)| {
            let values = match field {
                Field::Operand(index) => &op.operands[index],
                Field::Result(index) => &op.results[index],
                Field::Attr(index) => {
                    return Some((field, Scalar { enumeration: op.attrs[index].ty.enumeration, ..Scalar::NUMBER }));
                }
                _ => return None,
            };
            let scalar = match kinds_of(&values.kinds) {
                BOOL => Scalar::BOOL,
                kinds if values.only.is_some() && kinds != ANY => Scalar::new(kinds, Identity::Exactly(values.summary)),
                ANY if values.only.is_some() || values.type_def.is_some() => Scalar::UNKNOWN,
                kinds => Scalar::new(kinds, Identity::Like(name)),
            };
            Some((field, Scalar { is_only_a_type: matches!(field, Field::Result(_)), ..scalar }))
        };
        let relates = |path: &str| !["same_shape", "in_function"].iter().any(|name| path.ends_with(name));
        let has_hidden_relations = op.checks.iter().any(|check| relates(&check.hook.path));
        let mut scalars = Scalars { fields: op.fields().filter_map(scalar).collect(), has_hidden_relations };
        for relation in &op.relations {
            match relation {
                Relation::Same(fields) => fields.windows(2).for_each(|pair| scalars.relate(pair[0], pair[1])),
                Relation::Derived { sources, target, call, .. }
                    if call.hook.path == "opwright::ir::predicate::element" =>
                {
                    scalars.relate(sources[0], *target)
                }
                Relation::Derived { call, .. } => {
                    scalars.has_hidden_relations |= !call.hook.path.ends_with("bools_like")
                }
            }
        }
        scalars
    }

    fn relate(&mut self, kept: Field, other: Field) {
        let (kept, other) = (self.field(kept), self.field(other));
        let (from, to) = match (kept.identity, other.identity) {
            (Identity::Like(_), Identity::Exactly(_)) => (kept.identity, other.identity),
            (Identity::Like(_) | Identity::Exactly(_), Identity::Like(_)) => (other.identity, kept.identity),
            _ => return,
        };
        self.fields.iter_mut().filter(|field| field.1.identity == from).for_each(|field| field.1.identity = to);
    }

    pub fn field(&self, field: Field) -> Scalar<'r> {
        self.fields.iter().find(|known| known.0 == field).map_or(Scalar::UNKNOWN, |known| known.1)
    }

    /// What two have in common, if they can have one type.
    pub fn unified(&self, a: Scalar<'r>, b: Scalar<'r>) -> Option<Scalar<'r>> {
        let identity = match (a.identity, b.identity) {
            // Arms for integers and for floats, of an operand that may hold either.
            (one @ (Identity::Like(_) | Identity::Unknown), other) if one == other && a.kinds & b.kinds == 0 => {
                return Some(Scalar::new(a.kinds | b.kinds, a.identity));
            }
            (Identity::Literal, other) | (other, Identity::Literal) => other,
            (Identity::Unknown, other) | (other, Identity::Unknown) => other,
            (a, b) if a == b => a,
            (Identity::Exactly(_), Identity::Exactly(_)) => return None,
            // A constraint may allow one type of element without saying so.
            (Identity::Exactly(name), _) | (_, Identity::Exactly(name)) if name != "i1" => Identity::Exactly(name),
            _ if self.has_hidden_relations => Identity::Unknown,
            _ => return None,
        };
        (a.kinds & b.kinds != 0).then_some(Scalar::new(a.kinds & b.kinds, identity))
    }

    /// The result of a word with this signature. The error follows the word's name.
    pub fn apply(&self, signature: &str, arguments: &[Scalar<'r>]) -> std::result::Result<Scalar<'r>, String> {
        let (operands, result) = signature.split_once('>').ok_or("has no `>` in its signature")?;
        let letters = operands.trim_end_matches(['*', '?']).as_bytes();
        let least = letters.len() - usize::from(letters.len() != operands.len());
        if arguments.len() < least || arguments.len() > letters.len() && !operands.ends_with('*') {
            return Err(format!("takes {} argument(s), not {}", letters.len(), arguments.len()));
        }
        let (mut shared, mut element, mut target) = (Scalar::NUMBER, None::<Scalar<'r>>, Scalar::UNKNOWN);
        for (index, &argument) in arguments.iter().enumerate() {
            let letter = letters[index.min(letters.len() - 1)];
            let (kinds, wanted) = match letter.to_ascii_lowercase() {
                b'i' | b'n' => (BOOL | INTEGER, "integers"),
                b'f' => (FLOAT, "floats"),
                b'b' => (BOOL, "a condition"),
                _ => (ANY, "anything"),
            };
            if argument.is_only_a_type && letter.is_ascii_lowercase() {
                return Err(format!("takes a value as argument #{index}, but only a type is known there"));
            } else if argument.kinds & kinds == 0 || letter == b'b' && self.unified(argument, Scalar::BOOL).is_none() {
                return Err(format!("takes {wanted} as argument #{index}, not {}", argument.describe()));
            }
            let narrowed = Scalar::new(argument.kinds & kinds, argument.identity);
            match letter {
                b'i' | b'f' | b'x' => {
                    let differ = || format!("takes one type, not {} and {}", shared.describe(), narrowed.describe());
                    shared = self.unified(shared, narrowed).ok_or_else(differ)?;
                }
                b'v' => {
                    element = Some(element.map_or(narrowed, |e| self.unified(e, narrowed).unwrap_or(Scalar::UNKNOWN)))
                }
                b'I' | b'F' | b'X' => target = narrowed,
                _ => {}
            }
        }
        // What is computed from literals alone, or from types, is a literal.
        let is_static =
            arguments.iter().zip(letters).all(|(each, letter)| each.is_literal() || letter.is_ascii_uppercase());
        Ok(match result {
            "s" if shared.is_literal() && shared.kinds != FLOAT => Scalar::NUMBER,
            "s" => shared,
            "b" if is_static => Scalar::NUMBER,
            "b" => Scalar::BOOL,
            "n" => Scalar::NUMBER,
            "T" => target,
            _ => element.unwrap_or(Scalar::UNKNOWN),
        })
    }
}
