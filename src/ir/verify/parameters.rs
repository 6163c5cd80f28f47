//! Checks the parameters of the types and attributes that records define. The parser has done so; Rust code may not have.

use crate::ir::{Attr, AttrKind, Type, TypeKind};
use std::sync::atomic::{AtomicBool, Ordering};

type Checked = Result<(), String>;

/// Runs `check` unless it has passed before.
#[inline]
fn once(has_passed: &AtomicBool, check: impl FnOnce() -> Checked) -> Checked {
    if has_passed.load(Ordering::Relaxed) {
        Ok(())
    } else {
        check().map(|()| has_passed.store(true, Ordering::Relaxed))
    }
}

fn each(attrs: &[Option<Attr>]) -> Checked {
    attrs.iter().flatten().try_for_each(|attr| attr.check_parameters())
}

impl Type {
    /// Checks it and all that it is made of.
    #[inline]
    pub(super) fn check_parameters(self) -> Checked {
        once(self.has_valid_parameters(), || self.check_parts())
    }

    #[cold]
    fn check_parts(self) -> Checked {
        let all = |types: &[Type]| types.iter().try_for_each(|ty| ty.check_parameters());
        match *self.kind() {
            TypeKind::Vector { element, .. } | TypeKind::Complex(element) => element.check_parameters(),
            TypeKind::Tensor { element, encoding, .. } => element.check_parameters().and(each(&[encoding])),
            TypeKind::MemRef { element, layout, space, .. } => element.check_parameters().and(each(&[layout, space])),
            TypeKind::Tuple(types) => all(types),
            TypeKind::Function { inputs, results } => all(inputs).and(all(results)),
            TypeKind::Dialect { def, params } => {
                each(params)?;
                def.check(self.into(), params).map_err(|fault| format!("has an invalid '!{}': {fault}", def.name))
            }
            _ => Ok(()),
        }
    }
}

impl Attr {
    /// Checks it and all that it is made of.
    #[inline]
    pub(super) fn check_parameters(self) -> Checked {
        once(self.has_valid_parameters(), || self.check_parts())
    }

    #[cold]
    fn check_parts(self) -> Checked {
        match *self.kind() {
            AttrKind::Type(ty) | AttrKind::Dense { ty, .. } => ty.check_parameters(),
            AttrKind::Array(items) => items.iter().try_for_each(|item| item.check_parameters()),
            AttrKind::Dictionary(entries) => entries.iter().try_for_each(|entry| entry.1.check_parameters()),
            AttrKind::Dialect { def, params } => {
                each(params)?;
                def.check(self, params).map_err(|fault| format!("has an invalid '#{}': {fault}", def.name))
            }
            _ => Ok(()),
        }
    }
}
