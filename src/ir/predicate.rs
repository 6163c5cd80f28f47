//! The tests and type functions that the prelude's constraints and relations name.

use super::{Attr, AttrKind, Type};

/// Whether `ty` is `expected`.
#[inline]
pub fn is(ty: Type, expected: Type) -> bool {
    ty == expected
}

/// Whether `ty` has a shape.
pub fn is_ranked(ty: Type) -> bool {
    ty.shape().is_some()
}

/// Whether `ty`, or its element, has one of these widths.
#[inline]
pub fn has_width(ty: Type, widths: &[u32]) -> bool {
    ty.element().width().is_some_and(|width| widths.contains(&width))
}

/// Whether `ty` has one of these ranks.
#[inline]
pub fn has_rank(ty: Type, ranks: &[usize]) -> bool {
    ty.shape().is_some_and(|shape| ranks.contains(&shape.len()))
}

/// Whether `ty` has one of these numbers of elements.
#[inline]
pub fn has_length(ty: Type, lengths: &[usize]) -> bool {
    ty.element_count().is_some_and(|count| lengths.contains(&count))
}

/// Whether the element of `ty` passes `test`.
#[inline]
pub fn element_is(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    test(ty.element())
}

/// Whether `ty` passes `test`, or is a vector or tensor of a type that does.
#[inline]
pub fn is_like(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    test(ty) || !ty.is_memref() && test(ty.element())
}

/// The element of `ty`.
pub fn element(ty: Type) -> Option<Type> {
    Some(ty.element())
}

/// `i1`, in the shape of `ty`.
pub fn bools_like(ty: Type) -> Option<Type> {
    Some(ty.with_element(Type::I1))
}

/// Whether `attr` has a type.
pub fn is_typed(attr: Attr) -> bool {
    attr.ty().is_some()
}

/// Whether `attr` is `dense<...>`.
pub fn is_dense(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::Dense { .. })
}

/// Whether `attr` is a scalar integer.
pub fn is_integer_attr(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::Integer { .. })
}

/// Whether `attr` is a dictionary.
pub fn is_dictionary(attr: Attr) -> bool {
    attr.as_dictionary().is_some()
}

/// Whether `attr` is an affine map.
pub fn is_affine_map(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::AffineMap(_))
}

/// Whether `attr` holds a type that passes `test`.
pub fn holds_type(attr: Attr, test: impl Fn(Type) -> bool) -> bool {
    attr.as_type().is_some_and(test)
}

/// Whether `attr` is an array whose elements all pass `test`.
pub fn each(attr: Attr, test: impl Fn(Attr) -> bool) -> bool {
    attr.as_array().is_some_and(|items| items.iter().all(|&item| test(item)))
}

/// Whether `attr` is an integer of at least `least`.
pub fn at_least(attr: Attr, least: i128) -> bool {
    attr.as_int().is_some_and(|value| value >= least)
}

/// Whether `attr` is an integer of at most `most`.
pub fn at_most(attr: Attr, most: i128) -> bool {
    attr.as_int().is_some_and(|value| value <= most)
}

/// Whether `attr` is a positive power of two.
pub fn is_power_of_two(attr: Attr) -> bool {
    attr.as_int().is_some_and(|value| value > 0 && value & (value - 1) == 0)
}

/// Whether `attr` is an array of either kind with `count` elements.
pub fn has_count(attr: Attr, count: usize) -> bool {
    match attr.kind() {
        AttrKind::Array(items) => items.len() == count,
        AttrKind::DenseArray { values, .. } => values.len() == count,
        _ => false,
    }
}

/// Whether `attr` is an integer or a splat whose bits mean `value`, as signed or as unsigned.
#[inline]
pub fn is_int(attr: Attr, value: i128) -> bool {
    attr.as_int().is_some_and(|own| {
        let width = || attr.ty().and_then(|ty| ty.element().storage_width()).unwrap_or(128);
        own == value || (own < 0) != (value < 0) && width() < 127 && own.abs_diff(value) == 1 << width()
    })
}

/// Whether `attr` is a float or a splat of exactly the number that `text` spells.
pub fn is_float(attr: Attr, text: &str) -> bool {
    attr.as_float().is_some_and(|own| text.parse().is_ok_and(|value: f64| value.to_bits() == own.to_bits()))
}

/// The bits of an integer or a splat of at most 64 bits, and its sign bit.
fn bits_and_sign(attr: Attr) -> Option<(u64, u64)> {
    Some((attr.as_uint()?, 1u64.checked_shl(attr.ty()?.element().storage_width()?.checked_sub(1)?)?))
}

/// Whether `attr` is the most negative integer of its width, or a splat of that.
pub fn is_least_signed(attr: Attr) -> bool {
    bits_and_sign(attr).is_some_and(|(bits, sign)| bits == sign)
}

/// Whether `attr` is the greatest signed integer of its width, or a splat of that.
pub fn is_greatest_signed(attr: Attr) -> bool {
    bits_and_sign(attr).is_some_and(|(bits, sign)| bits == sign - 1)
}

/// Whether `attr` is a NaN, or a splat of one.
pub fn is_nan(attr: Attr) -> bool {
    attr.as_float().is_some_and(f64::is_nan)
}

/// Whether `attr` is a value of the bit enum `E` that has all of `flags`.
pub fn has_flags<E: super::Enum>(attr: Attr, flags: E) -> bool {
    E::from_attr(attr).is_some_and(|own| own.value() & flags.value() == flags.value())
}
