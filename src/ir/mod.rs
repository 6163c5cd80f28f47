//! The SSA IR: types, attributes, ops, and their verification. It knows no dialect.
//!
//! [`Type`], [`Attr`] and [`Name`] are interned for the life of the process, so they are read without a context.
//! [`Op`], [`Value`], [`Block`] and [`Region`] are indices into one [`Body`]. Each op that is isolated from above
//! owns a body of its own, which is what lets functions be worked on in parallel.
//!
//! With debug assertions, a call panics and names the mistake if it is given a handle of another body, or if it would
//! change, place, branch to or use something that has been erased. The name, the location and the results of an erased
//! op can still be read.

mod affine;
mod attr;
mod body;
mod builder;
pub mod check;
mod clone;
pub mod codec;
mod context;
mod def;
mod diagnostic;
pub(crate) mod dominance;
mod edit;
mod float;
#[doc(hidden)]
pub mod formula;
mod handle;
mod intern;
pub(crate) mod lean;
mod loaded;
mod location;
mod op;
mod parametric;
pub mod predicate;
mod scope;
mod stamp;
mod state;
pub(crate) mod strides;
mod threads;
mod types;
mod verify;

pub use affine::{AffineExpr, AffineMap, AffineOp};
pub use attr::{Attr, AttrKind};
pub use body::{Block, Body, Module, Op, Region, Types, Value, Values};
pub use builder::{Builder, Point};
pub use clone::Mapping;
pub use context::Context;
pub use def::{
    Arity, AttrSpec, BranchOperands, Dialect, ImplicitTerminator, OpClass, OpDef, Origin, Presence, RegionSpec,
    Relation, Slot, Traits, TypeConstraint, ValueSpec,
};
pub(crate) use diagnostic::did_you_mean;
pub use diagnostic::{Diagnostic, Verdict};
pub use dominance::Dominance;
pub use float::FloatKind;
pub use handle::{Use, ValueOwner};
pub(crate) use intern::Extent;
pub use intern::Name;
#[doc(hidden)]
pub use loaded::OpenDialect;
pub(crate) use loaded::{Derivation, Derivations, Loaded};
pub use location::Location;
pub(crate) use location::Place;
pub(crate) use op::group_range;
pub use parametric::{Enum, EnumDef, EnumStorage, ParametricDef};
pub use scope::Scope;
pub use state::OpState;
pub(crate) use state::SlotTypes;
pub(crate) use threads::together;
pub use types::{DYNAMIC, Signedness, Type, TypeKind};
pub(crate) use verify::{BySignature, Signature};
