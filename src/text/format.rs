//! The tables that `assemblyFormat` strings are compiled to. Only generated code uses them.
#![allow(missing_docs)]

pub use super::parse::Fields;
pub use super::spelling::{AttrSyntax, spelled};
use super::{Parsed, Parser, Printer};
use crate::ir::{Attr, Op, ParametricDef};
use std::any::Any;

/// The custom form of an op, a type or an attribute.
pub struct Syntax {
    pub elements: &'static [Element],
    /// A bit for each declared attribute that the elements spell, and that the dictionary therefore leaves out.
    pub spelled: u64,
}

impl Syntax {
    #[inline]
    pub(super) fn of(syntax: &'static (dyn Any + Sync)) -> Option<&'static Syntax> {
        (syntax as &dyn Any).downcast_ref()
    }
}

/// Static data: why an op that is ported from MLIR has lost its custom form.
pub struct GenericOnly {
    pub reason: &'static str,
}

/// A declared part, by its position among its kind.
#[derive(Clone, Copy)]
pub enum Field {
    Operand(u8),
    Result(u8),
    AllOperands,
    AllResults,
    Attr(u8),
    Region(u8),
    Successor(u8),
}

/// What is being printed.
#[derive(Clone, Copy)]
pub enum Subject {
    Op(Op),
    Parametric(&'static [Option<Attr>]),
}

impl Subject {
    pub fn op(self) -> Op {
        match self {
            Subject::Op(op) => op,
            Subject::Parametric(_) => unreachable!("an op's format is only run on ops"),
        }
    }

    pub fn params(self) -> &'static [Option<Attr>] {
        match self {
            Subject::Parametric(params) => params,
            Subject::Op(_) => &[],
        }
    }
}

pub enum Element {
    Literal(&'static str),
    NoSpace,
    Space,
    Newline,
    /// Operands, regions or successors.
    Names(Field),
    Attr(u8, AttrSyntax),
    /// A unit attribute, which the group around it stands for.
    Unit(u8),
    /// With the only kind of type that fits, if there is one: its prefix may then be left out.
    Types(Field, Option<&'static ParametricDef>),
    FunctionalType(Field, Field),
    /// With whether it starts with `attributes`.
    AttrDict(bool),
    /// `<{...}>`: the declared attributes that are not spelled. The dictionary then has only the others.
    PropDict,
    /// Anchors, the elements for when any of them is present, and those for when none is.
    Optional(&'static [Field], &'static [Element], &'static [Element]),
    /// Optional groups, in any order.
    AnyOrder(&'static [Element]),
    /// `name = value` pairs, in any order.
    Struct(&'static [(u8, AttrSyntax)]),
    Custom(fn(&mut Parser<'_>, &mut Fields) -> Parsed<()>, fn(Subject, &mut Printer<'_>)),
}

pub use super::spelling::{parse_enum, print_enum};
