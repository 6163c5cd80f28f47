//! Does the verifier's first round on a whole body, and remembers the outcome until the body changes.

use crate::ir::{Body, Dialect, Region, Scope, Verdict};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What is known of a nested body. Each way to change one leads through the op that holds it, which breaks the seal.
#[derive(Default)]
pub(in crate::ir) struct Seal {
    /// Whether every op fits its declaration.
    holds: AtomicBool,
    /// Whether that was ever so. Such a body is likely to be verified again.
    has_held: AtomicBool,
    /// The dialect of every op, if they were seen to have the same.
    dialect: Option<&'static Dialect>,
}

impl Seal {
    fn confirm(&self) {
        self.holds.store(true, Relaxed);
        self.has_held.store(true, Relaxed);
    }

    pub fn break_open(&mut self) {
        (*self.holds.get_mut(), self.dialect) = (false, None);
    }
}

impl Clone for Seal {
    /// A copy can be changed by whoever has it.
    fn clone(&self) -> Seal {
        Seal { has_held: self.has_held.load(Relaxed).into(), ..Seal::default() }
    }
}

pub(super) fn check_declarations(scope: &Scope<'_>) -> Verdict {
    if scope.seal.holds.load(Relaxed) {
        debug_assert!(scope.fits_declarations(|_| ()), "a sealed body has been changed");
        return Ok(());
    }
    // The order of storage is the quick one, and that of the text finds the first error.
    if !scope.fits_declarations(|_| ()) {
        return super::declared::check_region(Region::ROOT, scope);
    }
    scope.owner.into_iter().for_each(|_| scope.seal.confirm());
    Ok(())
}

impl Body {
    /// Does the verifier's first round while the body is in the cache. The caller then hands it to its op, unchanged.
    pub(crate) fn seal(&mut self) {
        self.erased = self.ops.iter().take_while(|data| data.block.is_none()).count();
        let (first, mut is_alone) = (self.ops.get(self.erased).map(|data| data.def.dialect), true);
        if self.fits_declarations(|dialect| is_alone &= Some(dialect) == first) {
            self.seal.confirm();
            self.seal.dialect = first.filter(|_| is_alone);
        }
    }

    /// Likewise, if it has been verified before.
    pub(crate) fn reseal(&mut self) {
        if *self.seal.has_held.get_mut() {
            self.seal();
        }
    }

    /// Whether all its ops are known to be of `dialect`.
    pub(crate) fn is_sealed_with(&self, dialect: &Dialect) -> bool {
        self.seal.dialect == Some(dialect)
    }

    /// `meet` is given the dialect of each op.
    #[inline]
    fn fits_declarations(&self, mut meet: impl FnMut(&'static Dialect)) -> bool {
        self.ops.iter().enumerate().filter(|(_, data)| data.block.is_some()).all(|(index, data)| {
            meet(data.def.dialect);
            data.fits.is_known() || super::signature::check(self.op_at(index), self).is_ok()
        })
    }
}
