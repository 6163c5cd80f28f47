//! What a descriptor that is made at run time has in place of the functions of a generated one.

use super::{OpDef, Relation, Traits, Type};
use std::panic::AssertUnwindSafe;

/// A constraint on a type or an attribute.
pub struct Loaded<T> {
    pub(super) test: AssertUnwindSafe<Box<dyn Fn(T) -> bool + Send + Sync>>,
    /// The only type that fits, or the attribute's default.
    pub(super) value: Option<T>,
}

impl<T> Loaded<T> {
    pub(crate) fn new(test: Box<dyn Fn(T) -> bool + Send + Sync>, value: Option<T>) -> Loaded<T> {
        Loaded { test: AssertUnwindSafe(test), value }
    }
}

pub(crate) type Derivation = Box<dyn Fn(&[Type]) -> Option<Type> + Send + Sync>;

/// Static data: for each relation that derives a type, how.
pub(crate) struct Derivations(pub Vec<Option<Derivation>>);

/// Static data of a dialect: whether a type or an attribute that it does not define is kept as its text.
pub struct OpenDialect {
    /// Whether a type is.
    pub types: bool,
    /// Whether an attribute is.
    pub attrs: bool,
}

impl OpDef {
    /// What `relation`, which is one of its own, derives from `sources`.
    #[inline]
    pub(super) fn derive(&self, relation: &Relation, sources: &[Type]) -> Option<Type> {
        match relation {
            Relation::Derived { derive, .. } if !self.has(Traits::LOADED) => derive(sources),
            _ => {
                let index = self.relations.iter().position(|own| std::ptr::eq(own, relation))?;
                self.data::<Derivations>()?.0[index].as_ref()?(sources)
            }
        }
    }
}
