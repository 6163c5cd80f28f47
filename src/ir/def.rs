//! The static descriptors of ops and dialects. Generated code fills them in, and the runtime interprets them.

use super::{Attr, Body, Builder, EnumDef, Loaded, Name, Op, ParametricDef, Scope, Type, Value, Verdict};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::{Mutex, OnceLock, PoisonError};

macro_rules! compared_by_address {
    ($($def:ty),*) => {$(
        impl PartialEq for $def {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }
        impl Eq for $def {}
        impl std::hash::Hash for $def {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
        impl std::fmt::Debug for $def {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name)
            }
        }
    )*};
}
pub(super) use compared_by_address;
compared_by_address!(OpDef, Dialect);

/// The file and line of a record, or of the Rust that stands for one.
#[derive(Clone, Copy, Debug)]
pub struct Origin(pub &'static str, pub u32);

impl Origin {
    #[track_caller]
    pub(crate) fn caller() -> Origin {
        let place = std::panic::Location::caller();
        Origin(place.file(), place.line())
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.0, self.1)
    }
}

/// A set of the flags that passes ask ops about.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Traits(u32);

impl Traits {
    /// No flag.
    pub const NONE: Traits = Traits(0);
    /// Touches no memory: it may be removed when unused, and merged with an equal op.
    pub const PURE: Traits = Traits(1);
    /// Only reads memory: it may be removed when unused.
    pub const READS_MEMORY: Traits = Traits(1 << 1);
    /// Only allocates: it may be removed when unused, but never merged.
    pub const ALLOCATES: Traits = Traits(1 << 2);
    /// Has the effects of the ops in its regions, and no others.
    pub const RECURSIVE_EFFECTS: Traits = Traits(1 << 3);
    /// Its two operands may be swapped.
    pub const COMMUTATIVE: Traits = Traits(1 << 4);
    /// Its result is its first attribute.
    pub const CONSTANT: Traits = Traits(1 << 5);
    /// Ends a block.
    pub const TERMINATOR: Traits = Traits(1 << 6);
    /// Its blocks need no terminator.
    pub const NO_TERMINATOR: Traits = Traits(1 << 7);
    /// Each region has at most one block.
    pub const SINGLE_BLOCK: Traits = Traits(1 << 8);
    /// Its regions' entry blocks have no arguments.
    pub const NO_REGION_ARGUMENTS: Traits = Traits(1 << 9);
    /// In its regions a use may come before its definition.
    pub const GRAPH_REGION: Traits = Traits(1 << 10);
    /// Its one region uses no value from outside, and is held in a [`Body`] of its own.
    pub const ISOLATED: Traits = Traits(1 << 11);
    /// Is named by its `sym_name`.
    pub const SYMBOL: Traits = Traits(1 << 12);
    /// The symbols directly inside it have distinct names.
    pub const SYMBOL_TABLE: Traits = Traits(1 << 13);
    /// Is a function: the unit of parallel work.
    pub const FUNCTION: Traits = Traits(1 << 14);
    /// Belongs to no registered dialect.
    pub const UNREGISTERED: Traits = Traits(1 << 15);
    /// Is a function whose entry block may have further arguments after its parameters.
    pub const EXTRA_ARGUMENTS: Traits = Traits(1 << 16);
    /// Its type relations hold but for the signedness of integers. It is printed in generic form where that differs.
    pub const MIXED_SIGNEDNESS: Traits = Traits(1 << 17);
    /// The last block of each region has a role, as has one that branches back to the second, so they stay even when
    /// nothing reaches them.
    pub const FIXED_BLOCKS: Traits = Traits(1 << 18);
    /// The ops in its regions are part of its own form, so they are not folded, merged or rewritten.
    pub const FIXED_OPS: Traits = Traits(1 << 19);
    /// Is a function whose control flow has a structure that merging equal blocks would break.
    pub const STRUCTURED: Traits = Traits(1 << 20);

    #[doc(hidden)]
    pub const STATED_OPERAND_SIZES: Traits = Traits(1 << 26);
    #[doc(hidden)]
    pub const STATED_RESULT_SIZES: Traits = Traits(1 << 27);
    #[doc(hidden)]
    pub const EQUAL_OPERAND_SIZES: Traits = Traits(1 << 28);
    #[doc(hidden)]
    pub const EQUAL_RESULT_SIZES: Traits = Traits(1 << 29);
    /// Its descriptor was made at run time.
    pub(crate) const LOADED: Traits = Traits(1 << 30);

    /// The flag that a record names.
    pub(crate) fn named(name: &str) -> Option<Traits> {
        macro_rules! by_name {
            ($($flag:ident)*) => { [$((stringify!($flag), Traits::$flag)),*] };
        }
        let all = by_name!(NONE PURE READS_MEMORY ALLOCATES RECURSIVE_EFFECTS COMMUTATIVE CONSTANT TERMINATOR NO_TERMINATOR
            SINGLE_BLOCK NO_REGION_ARGUMENTS GRAPH_REGION ISOLATED SYMBOL SYMBOL_TABLE FUNCTION EXTRA_ARGUMENTS
            MIXED_SIGNEDNESS FIXED_BLOCKS FIXED_OPS STRUCTURED STATED_OPERAND_SIZES STATED_RESULT_SIZES EQUAL_OPERAND_SIZES
            EQUAL_RESULT_SIZES);
        all.into_iter().find(|flag| flag.0 == name).map(|flag| flag.1)
    }

    /// Both sets together.
    pub const fn and(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }
}

/// How many values, regions or successors stand behind one name.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

/// What an operand's or a result's type must satisfy.
pub struct TypeConstraint {
    /// Completes "must be ...".
    pub summary: &'static str,
    /// The test, of a generated op. [`TypeConstraint::admits`] serves a loaded one too.
    pub check: fn(Type) -> bool,
    /// Gives the type, where only one fits, of a generated op.
    pub only: Option<fn() -> Type>,
}

impl TypeConstraint {
    /// Whether `ty` satisfies it.
    #[inline]
    pub fn admits(&self, ty: Type) -> bool {
        (self.check)(ty) || Loaded::<Type>::of(self.summary).is_some_and(|loaded| (loaded.test)(ty))
    }

    /// The type, where only one fits.
    #[inline]
    pub fn only_type(&self) -> Option<Type> {
        self.only.map_or_else(|| Loaded::<Type>::of(self.summary)?.value, |only| Some(only()))
    }
}

/// A declared operand or result.
pub struct ValueSpec {
    /// Its name.
    pub name: &'static str,
    /// How many values it stands for.
    pub arity: Arity,
    /// What each one's type must satisfy.
    pub constraint: &'static TypeConstraint,
}

impl ValueSpec {
    #[doc(hidden)]
    pub const fn new(name: &'static str, arity: Arity, constraint: &'static TypeConstraint) -> ValueSpec {
        ValueSpec { name, arity, constraint }
    }
}

/// Whether an attribute or parameter must be given.
#[derive(Clone, Copy)]
pub enum Presence {
    /// It must.
    Required,
    /// It may be absent.
    Optional,
    /// Absent, it has this value; and this value is always stored as absent.
    Default(fn() -> Attr),
}

/// A declared attribute or parameter.
pub struct AttrSpec {
    /// Its name.
    pub name: &'static str,
    /// Completes "must be ...".
    pub summary: &'static str,
    /// The test, of a generated op. [`AttrSpec::admits`] serves a loaded one too.
    pub check: fn(Attr) -> bool,
    /// Whether it must be given. In a loaded op, one with a default is `Optional`, and [`AttrSpec::or_default`] has that.
    pub presence: Presence,
}

impl AttrSpec {
    #[inline]
    pub(crate) fn canonical(&self, attr: Option<Attr>) -> Option<Attr> {
        attr.filter(|&attr| matches!(self.presence, Presence::Required) || self.or_default(None) != Some(attr))
    }

    /// Whether `attr` satisfies its constraint.
    #[inline]
    pub fn admits(&self, attr: Attr) -> bool {
        (self.check)(attr) || Loaded::<Attr>::of(self.summary).is_some_and(|loaded| (loaded.test)(attr))
    }

    /// `attr`, or else the default.
    #[inline]
    pub fn or_default(&self, attr: Option<Attr>) -> Option<Attr> {
        attr.or_else(|| {
            if let Presence::Default(default) = self.presence {
                Some(default())
            } else {
                Loaded::<Attr>::of(self.summary)?.value
            }
        })
    }
}

/// A declared region or successor.
pub struct RegionSpec {
    /// Its name.
    pub name: &'static str,
    /// How many it stands for.
    pub arity: Arity,
    /// The exact number of blocks in a region, if that is fixed.
    pub blocks: Option<u32>,
}

/// A declared operand, result or attribute, by its position among its kind.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Slot {
    Operand(u8),
    Result(u8),
    Attr(u8),
}

/// A relation between the types of an op's operands, results and attributes.
pub enum Relation {
    /// All are equal.
    Same(&'static [Slot]),
    /// One follows from others.
    Derived {
        /// Completes "failed to verify that ...".
        summary: &'static str,
        /// What it follows from.
        sources: &'static [Slot],
        /// What follows.
        target: Slot,
        /// How.
        derive: fn(&[Type]) -> Option<Type>,
    },
}

/// Static data: the op that ends each of this op's regions, and that the custom form may omit.
pub struct ImplicitTerminator {
    /// Its descriptor.
    pub op: &'static OpDef,
}

/// Static data: for each declared successor, the operand group that it is passed. For a variadic successor, also
/// the attribute that says how that group is split.
#[doc(hidden)]
pub struct BranchOperands(pub &'static [(Option<u8>, Option<u8>)]);

/// Describes one kind of op. Descriptors are equal only to themselves.
///
/// Only generated code builds one, always over [`OpDef::BLANK`], so that fields can be added.
pub struct OpDef {
    /// `dialect.mnemonic`
    pub name: &'static str,
    /// Its dialect.
    pub dialect: &'static Dialect,
    /// Its flags.
    pub traits: Traits,
    /// The declared operands.
    pub operands: &'static [ValueSpec],
    /// The declared results.
    pub results: &'static [ValueSpec],
    /// The declared attributes.
    pub attrs: &'static [AttrSpec],
    /// The declared regions.
    pub regions: &'static [RegionSpec],
    /// The declared successors.
    pub successors: &'static [RegionSpec],
    /// The operands and attributes together, in the order of their declaration.
    pub arguments: &'static [Slot],
    /// Whether several operands are variable, so that each op records their sizes.
    #[doc(hidden)]
    pub sized_operands: bool,
    /// Likewise for results.
    #[doc(hidden)]
    pub sized_results: bool,
    #[doc(hidden)]
    pub relations: &'static [Relation],
    /// The traits' checks and then the op's own.
    #[doc(hidden)]
    pub verify: Option<fn(Op, &Scope<'_>) -> Verdict>,
    /// Its `text::Syntax`, if it has a custom form.
    #[doc(hidden)]
    pub syntax: &'static (dyn Any + Sync),
    #[doc(hidden)]
    pub default_dialect: &'static str,
    #[doc(hidden)]
    pub data: &'static [&'static (dyn Any + Sync)],
    /// Where the record stands.
    pub origin: Origin,
}

static NO_DIALECT: Dialect = Dialect::blank();

impl OpDef {
    #[doc(hidden)]
    pub const BLANK: OpDef = OpDef {
        name: "",
        dialect: &NO_DIALECT,
        traits: Traits::NONE,
        operands: &[],
        results: &[],
        attrs: &[],
        regions: &[],
        successors: &[],
        arguments: &[],
        sized_operands: false,
        sized_results: false,
        relations: &[],
        verify: None,
        syntax: &(),
        default_dialect: "",
        data: &[],
        origin: Origin("", 0),
    };

    /// The descriptor of an op that no dialect defines.
    pub fn unregistered(name: &str) -> &'static OpDef {
        static KNOWN: Mutex<Option<FxHashMap<Name, &'static OpDef>>> = Mutex::new(None);
        let name = Name::new(name);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.get_or_insert_default().entry(name).or_insert_with(|| {
            Box::leak(Box::new(OpDef { name: name.as_str(), traits: Traits::UNREGISTERED, ..OpDef::BLANK }))
        })
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.0 & traits.0 != 0
    }

    /// The static data of this type that a trait of the record gave it.
    #[inline]
    pub fn data<T: Any>(&self) -> Option<&'static T> {
        find_data(self.data)
    }

    /// The position of a declared attribute.
    #[inline]
    pub fn attr_index(&self, name: &str) -> Option<usize> {
        self.attrs.iter().position(|spec| spec.name == name)
    }

    /// The name that `slot` was declared with.
    pub fn slot_name(&self, slot: Slot) -> &'static str {
        match slot {
            Slot::Operand(index) => self.operands[usize::from(index)].name,
            Slot::Result(index) => self.results[usize::from(index)].name,
            Slot::Attr(index) => self.attrs[usize::from(index)].name,
        }
    }
}

#[inline]
fn find_data<T: Any>(data: &'static [&'static (dyn Any + Sync)]) -> Option<&'static T> {
    data.iter().find_map(|&item| (item as &dyn Any).downcast_ref())
}

/// What the generated handle of every op implements.
pub trait OpClass: Copy + Into<Op> + 'static {
    /// The descriptor.
    fn def() -> &'static OpDef;

    /// Wraps an op that is known to be of this kind.
    #[doc(hidden)]
    fn wrap(op: Op) -> Self;

    /// The handle of `op`, if it is of this kind.
    #[inline]
    fn cast(op: Op, body: &Body) -> Option<Self> {
        (op.def(body) == Self::def()).then(|| Self::wrap(op))
    }

    /// The op that defines `value`, if it is of this kind.
    #[inline]
    fn defining(value: Value, body: &Body) -> Option<Self> {
        Self::cast(value.defining_op(body)?, body)
    }

    /// An op of this kind, with nothing yet.
    #[inline]
    fn state() -> super::OpState {
        super::OpState::new(Self::def())
    }

    /// The untyped op.
    #[inline]
    fn op(self) -> Op {
        self.into()
    }
}

type Materializer = fn(Attr, Type, &mut Builder<'_>) -> Option<Value>;
type OpFallback = fn(&str) -> Option<&'static OpDef>;
type AttributeVerifier = fn(Op, Name, Attr, &Scope<'_>) -> Verdict;

/// A namespace of ops, types and attributes. Register it with [`Context::register`](super::Context::register).
pub struct Dialect {
    /// The prefix of its names.
    pub name: &'static str,
    /// Its ops.
    pub ops: &'static [&'static OpDef],
    /// Its types.
    pub types: &'static [&'static ParametricDef],
    /// Its attributes.
    pub attrs: &'static [&'static ParametricDef],
    /// Its enums.
    pub enums: &'static [&'static EnumDef],
    #[doc(hidden)]
    pub materialize: Option<Materializer>,
    #[doc(hidden)]
    pub verify_attribute: Option<AttributeVerifier>,
    op_fallback: Option<OpFallback>,
    #[doc(hidden)]
    pub data: &'static [&'static (dyn Any + Sync)],
    #[doc(hidden)]
    pub by_mnemonic: OnceLock<FxHashMap<&'static str, &'static OpDef>>,
}

impl Dialect {
    #[doc(hidden)]
    pub const fn blank() -> Dialect {
        Dialect::new("", &[], &[], &[], &[], &[])
    }

    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        ops: &'static [&'static OpDef],
        types: &'static [&'static ParametricDef],
        attrs: &'static [&'static ParametricDef],
        enums: &'static [&'static EnumDef],
        data: &'static [&'static (dyn Any + Sync)],
    ) -> Dialect {
        let by_mnemonic = OnceLock::new();
        Dialect {
            name,
            ops,
            types,
            attrs,
            enums,
            materialize: None,
            verify_attribute: None,
            op_fallback: None,
            data,
            by_mnemonic,
        }
    }

    #[doc(hidden)]
    pub const fn with_hooks(
        mut self,
        materialize: Option<Materializer>,
        verify: Option<AttributeVerifier>,
        op_fallback: Option<OpFallback>,
    ) -> Dialect {
        self.materialize = materialize;
        self.verify_attribute = verify;
        self.op_fallback = op_fallback;
        self
    }

    /// The op with this name after the dialect's prefix.
    pub fn op(&self, mnemonic: &str) -> Option<&'static OpDef> {
        let index = || self.ops.iter().map(|&def| (&def.name[self.name.len() + 1..], def)).collect();
        self.by_mnemonic.get_or_init(index).get(mnemonic).copied().or_else(|| self.op_fallback?(mnemonic))
    }

    pub(crate) fn data<T: Any>(&self) -> Option<&'static T> {
        find_data(self.data)
    }
}
