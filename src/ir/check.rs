//! The checks that the prelude's traits name, and others that dialects share.

use super::{Op, Scope, Type, Value, Verdict};
use crate::ensure;

/// One value, an optional one or a list, as accessors give them.
pub trait SomeValues {
    /// The values.
    fn values(&self) -> &[Value];
}

impl SomeValues for Value {
    fn values(&self) -> &[Value] {
        std::slice::from_ref(self)
    }
}

impl SomeValues for Option<Value> {
    fn values(&self) -> &[Value] {
        self.as_slice()
    }
}

impl SomeValues for super::Values {
    fn values(&self) -> &[Value] {
        self
    }
}

impl SomeValues for &[Value] {
    fn values(&self) -> &[Value] {
        self
    }
}

/// Each of `values` has a type that passes `test`.
pub fn value_is(
    values: impl SomeValues,
    name: &str,
    test: impl Fn(Type) -> bool,
    summary: &str,
    scope: &Scope<'_>,
) -> Verdict {
    for ty in values.values().iter().map(|value| value.ty(scope)) {
        ensure!(test(ty), "'{name}' must be {summary}, but is '{ty}'");
    }
    Ok(())
}

/// The op stands directly in one of the ops that `names` lists.
pub fn parent_is(op: Op, names: &[&str], scope: &Scope<'_>) -> Verdict {
    let parent = scope.parent_of(op).map(|(parent, scope)| parent.name(scope));
    ensure!(parent.is_some_and(|name| names.contains(&name)), "must stand directly in '{}'", names.join("' or '"));
    Ok(())
}

fn all_agree<T: PartialEq>(op: Op, what: &str, key: impl Fn(Type) -> T, scope: &Scope<'_>) -> Verdict {
    let mut types = op.operands(scope).iter().copied().chain(op.results(scope)).map(|value| value.ty(scope));
    let Some(first) = types.next() else { return Ok(()) };
    match types.find(|&ty| key(ty) != key(first)) {
        Some(other) => {
            Err(format!("requires one {what} for all operands and results, but has '{first}' and '{other}'").into())
        }
        None => Ok(()),
    }
}

/// All operands and results are scalars, or containers of one kind and shape.
pub fn same_shape(op: Op, scope: &Scope<'_>) -> Verdict {
    all_agree(op, "shape", |ty| ty.with_element(Type::I1), scope)
}

/// All operands and results have one element type.
pub fn same_element_type(op: Op, scope: &Scope<'_>) -> Verdict {
    all_agree(op, "element type", Type::element, scope)
}

/// `values` have exactly the `expected` types. `what` names one of them, and `by` says who expects it.
pub fn types_match(
    values: &[Value],
    expected: impl IntoIterator<Item = Type, IntoIter: ExactSizeIterator>,
    what: &str,
    by: &str,
    body: &super::Body,
) -> Verdict {
    let expected = expected.into_iter();
    ensure!(values.len() == expected.len(), "has {} {what}s, but {by} expects {}", values.len(), expected.len());
    for (index, (value, expected)) in values.iter().zip(expected).enumerate() {
        let ty = value.ty(body);
        ensure!(ty == expected, "{what} #{index} has type '{ty}', but {by} expects '{expected}'");
    }
    Ok(())
}
