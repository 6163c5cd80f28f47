//! The codecs that only definitions from MLIR's ODS need. `defs/prelude/ported.td` names them.

use super::{Codec, List};
use crate::ir::{Attr, AttrKind, Signedness, Type};
use std::marker::PhantomData;

/// The integer type of this width. The sign is `i`, `s` or `u`.
pub(crate) fn integer_type(width: u32, sign: char) -> Type {
    Type::integer(
        width,
        if sign == 's' {
            Signedness::Signed
        } else if sign == 'u' {
            Signedness::Unsigned
        } else {
            Signedness::Signless
        },
    )
}

pub(crate) fn integer_of(attr: Attr, expected: Type) -> Option<i128> {
    if let AttrKind::Integer { ty, value } = *attr.kind() { (ty == expected).then_some(value) } else { None }
}

pub struct Integer<const WIDTH: u32, const SIGN: char>;

impl<const WIDTH: u32, const SIGN: char> Codec for Integer<WIDTH, SIGN> {
    type Value = i128;
    type Input<'a> = i128;

    fn decode(attr: Attr) -> Option<i128> {
        integer_of(attr, integer_type(WIDTH, SIGN))
    }

    fn encode(value: i128) -> Attr {
        Attr::int_wrapping(integer_type(WIDTH, SIGN), value)
    }
}

/// `array<f32: ...>` or `array<f64: ...>`, as it is.
pub struct Floats<const WIDTH: u32>;

impl<const WIDTH: u32> Floats<WIDTH> {
    pub(crate) const ELEMENT: Type = if WIDTH == 32 { Type::F32 } else { Type::F64 };
}

impl<const WIDTH: u32> Codec for Floats<WIDTH> {
    type Value = Attr;
    type Input<'a> = Attr;

    fn decode(attr: Attr) -> Option<Attr> {
        matches!(*attr.kind(), AttrKind::DenseArray { element, .. } if element == Self::ELEMENT).then_some(attr)
    }

    fn encode(attr: Attr) -> Attr {
        attr
    }
}

/// `unit` or `false`.
pub struct Flag;

impl Codec for Flag {
    type Value = bool;
    type Input<'a> = bool;

    fn decode(attr: Attr) -> Option<bool> {
        [false, true].into_iter().find(|&value| Flag::encode(value) == attr)
    }

    fn encode(value: bool) -> Attr {
        if value { Attr::unit() } else { Attr::bool(false) }
    }
}

/// A string that is the text of a type's or an attribute's parameters, with their angle brackets.
pub struct Verbatim;

impl Codec for Verbatim {
    type Value = &'static str;
    type Input<'a> = &'a str;

    fn decode(attr: Attr) -> Option<&'static str> {
        attr.as_str()
    }

    fn encode(text: &str) -> Attr {
        Attr::string(text)
    }
}

/// A [`List`] that is spelled without brackets.
pub struct Bare<C>(PhantomData<C>);

impl<C: Codec> Codec for Bare<C>
where
    for<'a> C::Input<'a>: Clone,
{
    type Value = Vec<C::Value>;
    type Input<'a> = &'a [C::Input<'static>];

    fn decode(attr: Attr) -> Option<Self::Value> {
        List::<C>::decode(attr)
    }

    fn encode(items: Self::Input<'_>) -> Attr {
        List::<C>::encode(items)
    }
}
