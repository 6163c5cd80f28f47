//! The syntax tree. Nothing in it is looked up or typed yet.

use std::ops::RangeInclusive;

use super::name::Name;
use crate::source::Position;

#[derive(Clone, Copy)]
pub struct Identifier<'a> {
    pub name: Name<'a>,
    pub at: Position,
}

pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub at: Position,
}

pub type Block<'a> = Vec<Statement<'a>>;

pub enum StatementKind<'a> {
    Class {
        name: Identifier<'a>,
        parameters: Vec<Declaration<'a>>,
        parents: Vec<Parent<'a>>,
        body: Block<'a>,
    },
    Multiclass {
        name: Identifier<'a>,
        parameters: Vec<Declaration<'a>>,
        parents: Vec<Parent<'a>>,
        body: Block<'a>,
    },
    Def {
        name: Option<Expression<'a>>,
        parents: Vec<Parent<'a>>,
        body: Block<'a>,
    },
    Defm {
        name: Option<Expression<'a>>,
        parents: Vec<Parent<'a>>,
    },
    Defvar(Identifier<'a>, Expression<'a>),
    Defset(TypeName<'a>, Identifier<'a>, Block<'a>),
    Deftype(Identifier<'a>, TypeName<'a>),
    LetIn(Vec<Binding<'a>>, Block<'a>),
    Foreach(Identifier<'a>, Vec<Range<'a>>, Block<'a>),
    If(Expression<'a>, Block<'a>, Block<'a>),
    Assert(Expression<'a>, Expression<'a>),
    Dump(Expression<'a>),
    /// Only in the body of a record.
    Field(Declaration<'a>),
    /// Only in the body of a record.
    Let(Binding<'a>),
}

/// A field or a template parameter.
pub struct Declaration<'a> {
    /// Whether it has the `field` keyword, which lets it stay unresolved.
    pub relaxed: bool,
    pub ty: TypeName<'a>,
    pub name: Identifier<'a>,
    pub value: Option<Expression<'a>>,
}

/// The `name{bits} = value` of a `let`.
pub struct Binding<'a> {
    pub name: Identifier<'a>,
    pub bits: Vec<Range<'a>>,
    pub value: Expression<'a>,
}

/// A class or multiclass with its arguments.
pub struct Parent<'a> {
    pub name: Identifier<'a>,
    pub arguments: Vec<Argument<'a>>,
}

pub struct Argument<'a> {
    pub name: Option<Identifier<'a>>,
    pub value: Expression<'a>,
}

pub enum TypeName<'a> {
    Bits(usize),
    List(Box<TypeName<'a>>),
    Named(Identifier<'a>),
}

pub struct Range<'a> {
    pub first: Expression<'a>,
    pub last: Option<Expression<'a>>,
}

pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    pub at: Position,
}

pub enum ExpressionKind<'a> {
    Unset,
    Int(i64),
    /// The digits of a `0b` literal.
    Binary(&'a str),
    String(&'a str),
    Code(&'a str),
    Identifier(Name<'a>),
    Instance(Parent<'a>),
    Bits(Vec<Expression<'a>>),
    List(Vec<Expression<'a>>, Option<TypeName<'a>>),
    /// The operator and then the arguments, each with its label.
    Dag(Vec<(Expression<'a>, Option<Name<'a>>)>),
    Operation(Operator, Option<TypeName<'a>>, Vec<Expression<'a>>),
    Suffixed(Box<Expression<'a>>, Vec<Suffix<'a>>),
    Paste(Vec<Expression<'a>>),
}

pub enum Suffix<'a> {
    Member(Identifier<'a>),
    Element(Expression<'a>),
    Slice(Vec<Range<'a>>),
    Bits(Vec<Range<'a>>),
}

macro_rules! operators {
    ($($variant:ident $spelling:literal $arity:expr,)*) => {
        /// A bang operator, or one of the three that slices are made of.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Operator { $($variant,)* Element, Slice, Span }

        impl Operator {
            pub const WRITTEN: &[Self] = &[$(Self::$variant),*];

            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)*
                    Self::Element => "!listelem",
                    Self::Slice => "!listslice",
                    Self::Span => "!span",
                }
            }

            pub fn arity(self) -> RangeInclusive<usize> {
                match self { $(Self::$variant => $arity,)* _ => 2..=2 }
            }
        }
    };
}

const MANY: usize = usize::MAX;

operators! {
    Add "!add" 2..=MANY,
    And "!and" 2..=MANY,
    Cast "!cast" 1..=1,
    Con "!con" 2..=MANY,
    Cond "!cond" 2..=MANY,
    Dag "!dag" 3..=3,
    Div "!div" 2..=2,
    Empty "!empty" 1..=1,
    Eq "!eq" 2..=2,
    Exists "!exists" 1..=1,
    Filter "!filter" 3..=3,
    Find "!find" 2..=3,
    Foldl "!foldl" 5..=5,
    Foreach "!foreach" 3..=3,
    Ge "!ge" 2..=2,
    GetDagArg "!getdagarg" 2..=2,
    GetDagName "!getdagname" 2..=2,
    GetDagOp "!getdagop" 1..=1,
    GetDagOpName "!getdagopname" 1..=1,
    Gt "!gt" 2..=2,
    Head "!head" 1..=1,
    If "!if" 3..=3,
    Initialized "!initialized" 1..=1,
    Instances "!instances" 0..=1,
    Interleave "!interleave" 2..=2,
    IsA "!isa" 1..=1,
    Le "!le" 2..=2,
    ListConcat "!listconcat" 2..=MANY,
    ListFlatten "!listflatten" 1..=1,
    ListRemove "!listremove" 2..=2,
    ListSplat "!listsplat" 2..=2,
    LogTwo "!logtwo" 1..=1,
    Lt "!lt" 2..=2,
    Match "!match" 2..=2,
    Mul "!mul" 2..=MANY,
    Ne "!ne" 2..=2,
    Not "!not" 1..=1,
    Or "!or" 2..=MANY,
    Range "!range" 1..=3,
    Repr "!repr" 1..=1,
    SetDagArg "!setdagarg" 3..=3,
    SetDagName "!setdagname" 3..=3,
    SetDagOp "!setdagop" 2..=2,
    SetDagOpName "!setdagopname" 2..=2,
    Shl "!shl" 2..=2,
    Size "!size" 1..=1,
    Sra "!sra" 2..=2,
    Srl "!srl" 2..=2,
    StrConcat "!strconcat" 2..=MANY,
    Sub "!sub" 2..=2,
    Subst "!subst" 3..=3,
    Substr "!substr" 2..=3,
    Tail "!tail" 1..=1,
    ToLower "!tolower" 1..=1,
    ToUpper "!toupper" 1..=1,
    Xor "!xor" 2..=MANY,
}
