//! What a descriptor that is made at run time has in place of the functions of a generated one.

use super::{OpDef, Relation, Traits, Type};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::{OnceLock, PoisonError, RwLock};

/// A constraint on a type or an attribute.
pub(crate) struct Loaded<T> {
    pub(super) test: Box<dyn Fn(T) -> bool + Send + Sync>,
    /// The only type that fits, or the attribute's default.
    pub(super) value: Option<T>,
}

/// Each by the address of its summary. Programs fill in the structs of constraints themselves, so those can get no field.
static CONSTRAINTS: OnceLock<Constraints> = OnceLock::new();
type Constraints = RwLock<FxHashMap<usize, &'static (dyn Any + Send + Sync)>>;

impl<T: Send + Sync + 'static> Loaded<T> {
    pub(crate) fn new(test: Box<dyn Fn(T) -> bool + Send + Sync>, value: Option<T>) -> Loaded<T> {
        Loaded { test, value }
    }

    /// A copy of `summary` by which this is found. The constraint's own `check` must refuse everything.
    pub(crate) fn behind(self, summary: &str) -> &'static str {
        // The space gives even an empty one an address of its own.
        let own: &'static str = format!("{summary} ").leak();
        let all = CONSTRAINTS.get_or_init(RwLock::default);
        all.write().unwrap_or_else(PoisonError::into_inner).insert(own.as_ptr().addr(), Box::leak(Box::new(self)));
        &own[..summary.len()]
    }

    #[inline]
    pub(super) fn of(summary: &'static str) -> Option<&'static Loaded<T>> {
        CONSTRAINTS.get().and_then(|all| Self::among(all, summary))
    }

    #[cold]
    fn among(all: &Constraints, summary: &'static str) -> Option<&'static Loaded<T>> {
        let all = all.read().unwrap_or_else(PoisonError::into_inner);
        let found: &'static (dyn Any + Send + Sync) = *all.get(&summary.as_ptr().addr())?;
        found.downcast_ref()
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
