//! A meaning as the generator writes it. `defs/prelude/meanings.td` documents each form.

use super::Primitive;
use crate::ir::{Attr, EnumDef, OpDef, Traits, Type};

/// What an op computes from its operands, and when that is poison or undefined.
pub struct Meaning {
    pub(super) value: &'static Expr,
    /// Whether to fold, given the result as the first local.
    pub(super) folds_if: Option<&'static Expr>,
    pub(super) is_elementwise: bool,
    pub(crate) folds: bool,
}

impl Meaning {
    #[doc(hidden)]
    pub const fn new(value: &'static Expr, folds_if: Option<&'static Expr>, is_elementwise: bool, folds: bool) -> Self {
        Meaning { value, folds_if, is_elementwise, folds }
    }

    /// That of an op, if its record states one. A `ConstantLike` op means its attribute.
    #[inline]
    pub fn of(def: &OpDef) -> Option<&'static Meaning> {
        static CONSTANT: Meaning = Meaning::new(&Expr::Constant, None, false, false);
        def.data().or_else(|| def.has(Traits::CONSTANT).then_some(&CONSTANT))
    }

    /// Whether each element of the result depends only on the same element of each operand.
    pub fn is_elementwise(&self) -> bool {
        self.is_elementwise
    }

    /// Every node, in any order.
    fn nodes(&self) -> impl Iterator<Item = &'static Expr> {
        let mut pending = vec![self.value];
        std::iter::from_fn(move || {
            let expr = pending.pop()?;
            match *expr {
                Expr::Apply(_, inner) | Expr::Form(_, inner) | Expr::Cases(_, inner) => pending.extend(inner),
                Expr::Call(body, arguments) => pending.extend(arguments.iter().chain([body])),
                _ => {}
            }
            Some(expr)
        })
    }

    /// Whether it says of any operands that the behaviour is undefined.
    pub(super) fn is_partial(&self) -> bool {
        self.nodes().any(|expr| matches!(expr, Expr::Form(Form::UndefinedIf, _)))
    }

    /// The undeclared attributes that it reads, with the values that each can have.
    pub(crate) fn attached(&self) -> Vec<(&'static str, Vec<Attr>)> {
        let mut found = Vec::<(_, Vec<_>)>::new();
        for expr in self.nodes() {
            match *expr {
                Expr::Attached(name, _) if found.iter().any(|known| known.0 == name) => {}
                Expr::Attached(name, None) => found.push((name, vec![Attr::unit()])),
                Expr::Attached(name, Some(def)) => {
                    found.push((name, def.cases().map(|case| def.encode(case.1)).collect()))
                }
                _ => {}
            }
        }
        found
    }
}

/// A node of a meaning.
#[non_exhaustive]
#[allow(missing_docs, reason = "only generated code names these")]
pub enum Expr {
    /// The operand at this position, of an op with no variable ones.
    Operand(u8),
    /// The values of this declared operand.
    Group(u8),
    Attr(u8),
    /// An attribute that the record does not declare: a unit, or a case of this enum.
    Attached(&'static str, Option<&'static EnumDef>),
    /// The type of this result.
    Result(u8),
    /// A parameter of the current function, or a name that a form has bound.
    Local(u8),
    /// The first attribute, in the type of the result.
    Constant,
    Int(i64),
    /// The bits of an `f64`.
    Real(u64),
    Type(Type),
    Apply(Primitive, &'static [Expr]),
    Form(Form, &'static [Expr]),
    /// A function's body, and its arguments.
    Call(&'static Expr, &'static [Expr]),
    /// An enum's value, and then an arm for each of these values.
    Cases(&'static [u32], &'static [Expr]),
}

macro_rules! forms {
    ($($name:ident)*) => {
        /// What is not a primitive on scalars.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "only generated code names these")]
        pub enum Form { $($name,)* }

        impl Form {
            pub(crate) const ALL: &[Form] = &[$(Form::$name),*];
        }
    };
}

forms! {
    Ite Let Breaks PoisonIf UndefinedIf Poisoned Frozen OneOf Roughly TypedLike WidthOf HoldsFloats VCount VPart
    VWithPart VWithout VParts VJoin VFlat VEach VReduce VPosition VBroadcast VTranspose VSlice VWithSlice VRegroup
    ResultCount VRank VIota VAlong VTerms VAffine
}
