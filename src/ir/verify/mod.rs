//! The verifier, in two rounds over the whole module.
//!
//! The first checks each op against its declaration. Only then does the second run the hooks, so a hook may call
//! any accessor of any op without a panic. Of several errors, the one reported never depends on scheduling.

mod declared;
mod parameters;
mod signature;
mod structure;

use super::{Context, Module, Scope, Verdict};

impl Module {
    /// Checks every op against its record, and the structure of the whole: terminators, dominance and symbols.
    pub fn verify(&self, context: &Context) -> Verdict {
        let scope = Scope::of(self, context);
        everywhere(&scope, declared::check_body)?;
        everywhere(&scope, structure::check_body)
    }
}

fn everywhere(scope: &Scope<'_>, check: fn(&Scope<'_>) -> Verdict) -> Verdict {
    check(scope)?;
    scope.map_nested(&scope.isolated_ops(), |inner| everywhere(inner, check)).into_iter().collect()
}
