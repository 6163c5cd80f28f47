//! Terms: values, and expressions that wait for their variables. They are interned, so equal ones are one.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;

use bumpalo::Bump;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::types::Type;
use crate::source::Position;
use crate::tablegen::ast::Operator;
use crate::tablegen::name::Name;

/// The bit of [`Node::mask`] for an operation whose result depends on which defs exist by now.
pub const LOOKS_UP_DEFS: u64 = 1 << 63;

const BYTES_PER_TERM: usize = 24;

/// A class or a def.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId<'a> {
    pub index: usize,
    pub name: Name<'a>,
}

pub type DagPart<'a> = (Term<'a>, Option<Name<'a>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind<'a> {
    Unset,
    Bit(bool),
    Int(i64),
    /// The text, and whether it is written as code.
    String(&'a str, bool),
    /// Least significant first.
    Bits(&'a [Term<'a>]),
    List(&'a [Term<'a>]),
    /// The operator and then the arguments.
    Dag(&'a [DagPart<'a>]),
    Def(RecordId<'a>),
    Variable(Name<'a>),
    BitOf(Term<'a>, usize),
    Member(Term<'a>, Name<'a>),
    /// A class with an argument, or `None` for the default, for each parameter.
    Instance(RecordId<'a>, &'a [Option<Term<'a>>]),
    /// An operator, the type that it tests for, and its operands.
    Operation(Operator, &'a Type<'a>, &'a [Term<'a>]),
}

pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub ty: Type<'a>,
    /// The union of the masks of the variables inside. Substitution skips a term that it cannot change.
    pub mask: u64,
    pub is_concrete: bool,
    pub depth: u32,
    /// Roughly the bytes that it takes written out.
    pub size: u32,
    /// Where it was first written.
    pub origin: Position,
}

#[derive(Clone, Copy)]
pub struct Term<'a>(&'a Node<'a>);

impl<'a> Deref for Term<'a> {
    type Target = Node<'a>;

    fn deref(&self) -> &Node<'a> {
        self.0
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<'a> Kind<'a> {
    pub fn for_each_child(self, mut visit: impl FnMut(Term<'a>)) {
        match self {
            Kind::Bits(items) | Kind::List(items) | Kind::Operation(_, _, items) => {
                items.iter().copied().for_each(visit)
            }
            Kind::Dag(parts) => parts.iter().for_each(|part| visit(part.0)),
            Kind::Instance(_, arguments) => arguments.iter().flatten().copied().for_each(visit),
            Kind::BitOf(inner, _) | Kind::Member(inner, _) => visit(inner),
            _ => {}
        }
    }
}

impl<'a> Term<'a> {
    pub fn is_unset(self) -> bool {
        matches!(self.kind, Kind::Unset)
    }

    pub fn has_variables(self) -> bool {
        self.mask & !LOOKS_UP_DEFS != 0
    }

    /// Whether there is no `?` in it.
    pub fn is_complete(self) -> bool {
        match self.kind {
            Kind::Unset => false,
            Kind::Bits(items) | Kind::List(items) => items.iter().all(|item| !item.is_unset()),
            _ => true,
        }
    }

    /// The number that a `bit`, `bits` or `int` value stands for.
    pub fn as_int(self) -> Option<i64> {
        match self.kind {
            Kind::Int(int) => Some(int),
            Kind::Bit(bit) => Some(bit.into()),
            Kind::Bits(bits) => bits.iter().enumerate().try_fold(0, |int, (index, bit)| match bit.kind {
                Kind::Bit(false) => Some(int),
                Kind::Bit(true) if index < 64 => Some(int | 1 << index),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Kind::String(text, _) = self.kind { Some(text) } else { None }
    }

    pub fn as_list(self) -> Option<&'a [Term<'a>]> {
        if let Kind::List(items) = self.kind { Some(items) } else { None }
    }

    pub fn is_code(self) -> bool {
        matches!(self.kind, Kind::String(_, true))
    }
}

pub struct Terms<'a> {
    pub arena: &'a Bump,
    interned: HashTable<(u64, Term<'a>)>,
    /// What is being evaluated: the origin of new terms, and the place of errors.
    pub at: Position,
    /// Roughly the memory that the terms hold.
    pub bytes: usize,
}

impl<'a> Terms<'a> {
    /// With room for the terms that so many bytes of text usually give.
    pub fn new(arena: &'a Bump, text: usize) -> Self {
        Self {
            arena,
            interned: HashTable::with_capacity((text / BYTES_PER_TERM).min(1 << 18)),
            at: Position::default(),
            bytes: 0,
        }
    }

    /// The term equal to `probe`, whose borrowed parts `keep` copies into the arena if it is new.
    fn intern<'p>(&mut self, probe: Kind<'p>, ty: Type<'a>, keep: impl FnOnce(&'a Bump) -> Kind<'a>) -> Term<'a>
    where
        'a: 'p,
    {
        let hash = FxBuildHasher.hash_one((probe, ty));
        if let Some(&(_, term)) =
            self.interned.find(hash, |(other, term)| *other == hash && probe == term.kind && ty == term.ty)
        {
            return term;
        }
        let kind = keep(self.arena);
        let (mask, is_concrete, size) = match kind {
            Kind::Variable(name) => (name.mask(), false, name.text().len()),
            Kind::Operation(Operator::Exists | Operator::Instances, ..) => (LOOKS_UP_DEFS, false, 8),
            Kind::Operation(Operator::Cast, ..) if matches!(ty, Type::Record(_)) => (LOOKS_UP_DEFS, false, 8),
            Kind::BitOf(..) | Kind::Member(..) | Kind::Instance(..) | Kind::Operation(..) => (0, false, 8),
            Kind::String(text, _) => (0, true, text.len() + 2),
            Kind::Def(def) => (0, true, def.name.text().len()),
            Kind::Dag(parts) => (0, true, parts.iter().flat_map(|part| part.1).map(|name| name.text().len()).sum()),
            _ => (0, true, 2),
        };
        self.bytes += size_of::<Node>() + 32 + if matches!(kind, Kind::String(..)) { size } else { 0 };
        let size = u32::try_from(size).unwrap_or(u32::MAX);
        let mut node = Node { kind, ty, mask, is_concrete, depth: 0, size, origin: self.at };
        kind.for_each_child(|child| {
            node.mask |= child.mask;
            node.is_concrete &= child.is_concrete;
            node.depth = node.depth.max(child.depth + 1);
            node.size = node.size.saturating_add(child.size);
            self.bytes += size_of::<DagPart>();
        });
        let term = Term(self.arena.alloc(node));
        self.interned.insert_unique(hash, (hash, term), |entry| entry.0);
        term
    }

    pub fn make(&mut self, kind: Kind<'a>, ty: Type<'a>) -> Term<'a> {
        self.intern(kind, ty, |_| kind)
    }

    pub fn unset(&mut self) -> Term<'a> {
        self.make(Kind::Unset, Type::Any)
    }

    pub fn bit(&mut self, bit: bool) -> Term<'a> {
        self.make(Kind::Bit(bit), Type::Bit)
    }

    pub fn int(&mut self, int: impl Into<i64>) -> Term<'a> {
        self.make(Kind::Int(int.into()), Type::Int)
    }

    pub fn string(&mut self, text: &str) -> Term<'a> {
        self.text(text, false)
    }

    pub fn text(&mut self, text: &str, is_code: bool) -> Term<'a> {
        self.intern(Kind::String(text, is_code), Type::String, |arena| Kind::String(arena.alloc_str(text), is_code))
    }

    pub fn variable(&mut self, name: Name<'a>, ty: Type<'a>) -> Term<'a> {
        self.make(Kind::Variable(name), ty)
    }

    pub fn bits(&mut self, bits: &[Term<'a>]) -> Term<'a> {
        self.intern(Kind::Bits(bits), Type::Bits(bits.len()), |arena| Kind::Bits(arena.alloc_slice_copy(bits)))
    }

    /// `ty` is the type of the list, not of its elements.
    pub fn list(&mut self, items: &[Term<'a>], ty: Type<'a>) -> Term<'a> {
        self.intern(Kind::List(items), ty, |arena| Kind::List(arena.alloc_slice_copy(items)))
    }

    pub fn dag(&mut self, parts: &[DagPart<'a>]) -> Term<'a> {
        self.intern(Kind::Dag(parts), Type::Dag, |arena| Kind::Dag(arena.alloc_slice_copy(parts)))
    }

    pub fn instance(&mut self, class: RecordId<'a>, arguments: &[Option<Term<'a>>], ty: Type<'a>) -> Term<'a> {
        self.intern(Kind::Instance(class, arguments), ty, |arena| {
            Kind::Instance(class, arena.alloc_slice_copy(arguments))
        })
    }

    pub fn operation(&mut self, operator: Operator, tested: Type<'a>, operands: &[Term<'a>], ty: Type<'a>) -> Term<'a> {
        self.intern(Kind::Operation(operator, &tested, operands), ty, |arena| {
            Kind::Operation(operator, arena.alloc(tested), arena.alloc_slice_copy(operands))
        })
    }

    /// Bit `index` of an integer or of bits, known or not.
    pub fn bit_of(&mut self, term: Term<'a>, index: usize) -> Term<'a> {
        match term.kind {
            Kind::Int(int) => self.bit(index < 64 && int >> index & 1 == 1),
            Kind::Bits(bits) if index < bits.len() => bits[index],
            _ if matches!(term.ty, Type::Bit | Type::Any) => term,
            _ => self.make(Kind::BitOf(term, index), Type::Bit),
        }
    }
}
