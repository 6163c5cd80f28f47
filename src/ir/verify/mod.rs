//! The verifier, in two rounds over the whole module.
//!
//! The first checks each op against its declaration. Only then does the second run the hooks, so a hook may call
//! any accessor of any op without a panic. Of several errors, the one reported never depends on scheduling.

mod declared;
mod parameters;
mod seal;
mod signature;
mod structure;

use super::{Context, Module, Scope, Traits, Verdict};
pub(super) use seal::Seal;
pub(super) use signature::Fits;
pub(crate) use signature::{BySignature, Signature};

impl Module {
    /// Checks every op against its record, and the structure of the whole: terminators, dominance and symbols.
    pub fn verify(&self, context: &Context) -> Verdict {
        self.verify_around(context, &|_, _| true)
    }

    /// Likewise, but for the symbol tables that `may_have_changed` denies, given their depth below the root and their name.
    /// Nothing inside such a table refers to a symbol outside it.
    pub(crate) fn verify_around(&self, context: &Context, may_have_changed: &Filter<'_>) -> Verdict {
        let scope = Scope::of(self, context);
        everywhere(&scope, 0, may_have_changed, seal::check_declarations)?;
        everywhere(&scope, 0, may_have_changed, structure::check_body)
    }
}

type Filter<'a> = dyn Fn(usize, &str) -> bool + Sync + 'a;

fn everywhere(scope: &Scope<'_>, depth: usize, enters: &Filter<'_>, check: fn(&Scope<'_>) -> Verdict) -> Verdict {
    check(scope)?;
    let mut ops = scope.isolated_ops();
    ops.retain(|op| !op.has(Traits::SYMBOL_TABLE, scope) || enters(depth, op.name(scope)));
    scope.map_nested(&ops, |inner| everywhere(inner, depth + 1, enters, check)).into_iter().collect()
}
