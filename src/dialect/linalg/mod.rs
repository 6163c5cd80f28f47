//! The `linalg` dialect.

mod named;
mod structured;
mod syntax;

pub(crate) use structured::Structured;

use crate::ir::{Attr, Name};
use syntax::{parse_header, print_header};

crate::generated!("dialect.linalg");

/// The custom form spells iterator types as strings. Replaces each of them by what `f` gives.
pub(crate) fn map_iterators(entries: &mut [(Name, Attr)], f: impl Fn(Attr) -> Option<Attr>) {
    for entry in entries.iter_mut().filter(|entry| entry.0.as_str() == "iterator_types") {
        let mapped =
            entry.1.as_array().map(|items| items.iter().map(|&item| f(item).unwrap_or(item)).collect::<Vec<_>>());
        entry.1 = mapped.map_or(entry.1, |items| Attr::array(&items));
    }
}
