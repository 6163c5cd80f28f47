//! The `linalg` dialect.

mod execute;
mod named;
mod structured;
mod syntax;

pub(crate) use structured::Structured;

use super::memref::shape_of;
use crate::ensure;
use crate::ir::{Attr, DYNAMIC, Name, Scope, Verdict};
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

fn verify_softmax(op: SoftmaxOp, scope: &Scope<'_>) -> Verdict {
    let (input, output, dimension) =
        (shape_of(op.input(scope), scope), shape_of(op.output(scope), scope), op.dimension(scope));
    let fit =
        input.len() == output.len() && input.iter().zip(output).all(|(a, b)| a == b || [a, b].contains(&&DYNAMIC));
    ensure!(fit, "needs an input and an output of one shape");
    ensure!((0..input.len() as i64).contains(&dimension), "names dimension {dimension} of {}", input.len());
    Ok(())
}
