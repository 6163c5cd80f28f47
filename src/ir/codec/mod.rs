//! How the Rust values of accessors and builders are stored as attributes. An `Attr` record names its codec.

#[doc(hidden)]
pub mod ported;

use super::{Attr, AttrKind, Name, Type, TypeKind};
use std::marker::PhantomData;

/// Converts between an attribute and a Rust value.
pub trait Codec: 'static {
    /// What an accessor returns.
    type Value;
    /// What a builder takes.
    type Input<'a>;

    /// The value, if `attr` is of this kind.
    fn decode(attr: Attr) -> Option<Self::Value>;
    /// The attribute.
    fn encode(input: Self::Input<'_>) -> Attr;

    /// The value of an attribute that the verifier has passed.
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    fn read(attr: Option<Attr>) -> Self::Value {
        attr.and_then(Self::decode).expect("the attribute is missing or of the wrong kind: verify the IR first")
    }

    #[doc(hidden)]
    #[inline]
    fn accepts(attr: Attr) -> bool {
        Self::decode(attr).is_some()
    }
}

macro_rules! codecs {
    ($($(#[$doc:meta])* $name:ident: $value:ty, $input:ty, |$a:ident| $decode:expr, |$v:ident| $encode:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name;
        impl Codec for $name {
            type Value = $value;
            type Input<'a> = $input;
            #[inline]
            fn decode($a: Attr) -> Option<$value> {
                $decode
            }
            fn encode($v: Self::Input<'_>) -> Attr {
                $encode
            }
        }
    )*};
}

#[inline]
fn integer(attr: Attr, expected: Type) -> Option<i64> {
    match *attr.kind() {
        AttrKind::Integer { ty, value } if ty == expected => Some(value as i64),
        _ => None,
    }
}

fn float_bits(attr: Attr, expected: Type) -> Option<u64> {
    attr.splat_bits().filter(|_| attr.ty() == Some(expected))
}

codecs! {
    /// Any attribute, as it is.
    Any: Attr, Attr, |attr| Some(attr), |attr| attr;
    /// Present or absent.
    Unit: bool, bool, |attr| matches!(attr.kind(), AttrKind::Unit).then_some(true), |_present| Attr::unit();
    /// An `i1`.
    Bool: bool, bool, |attr| integer(attr, Type::I1).map(|value| value != 0), |value| Attr::bool(value);
    /// An `i32`.
    I32: i32, i32, |attr| integer(attr, Type::I32).map(|value| value as i32), |value| Attr::i32(value);
    /// An `i32`, read as unsigned.
    U32: u32, u32, |attr| integer(attr, Type::I32).map(|value| value as u32), |value| Attr::i32(value as i32);
    /// An `i64`.
    I64: i64, i64, |attr| integer(attr, Type::I64), |value| Attr::i64(value);
    /// An `index`.
    Index: i64, i64, |attr| integer(attr, Type::INDEX), |value| Attr::int_wrapping(Type::INDEX, value.into());
    /// An `f32`.
    F32: f32, f32, |attr| float_bits(attr, Type::F32).map(|bits| f32::from_bits(bits as u32)),
        |value| Attr::from_bits(Type::F32, &[value.to_bits().into()]);
    /// An `f64`.
    F64: f64, f64, |attr| float_bits(attr, Type::F64).map(f64::from_bits),
        |value| Attr::from_bits(Type::F64, &[value.to_bits()]);
    /// A string.
    Str: &'static str, &'a str, |attr| attr.as_str(), |text| Attr::string(text);
    /// A string that a format spells `@name`.
    SymbolName: Name, Name, |attr| attr.as_name(), |name| Attr::get(AttrKind::String(name));
    /// `@name`
    FlatSymbolRef: Name, Name, |attr| attr.as_symbol_ref(), |name| Attr::symbol_ref(name);
    /// `@outer::@inner`
    SymbolRef: &'static [Name], &'a [Name],
        |attr| if let AttrKind::SymbolRef(path) = *attr.kind() { Some(path) } else { None },
        |path| Attr::get(AttrKind::SymbolRef(path));
    /// An array of any attributes.
    Array: &'static [Attr], &'a [Attr], |attr| attr.as_array(), |items| Attr::array(items);
    /// A type.
    OfType: Type, Type, |attr| attr.as_type(), |ty| ty.into();
    /// A list of types, held as a tuple.
    TypeList: &'static [Type], &'a [Type],
        |attr| if let TypeKind::Tuple(types) = *attr.as_type()?.kind() { Some(types) } else { None },
        |types| Type::get(TypeKind::Tuple(types)).into();
}

/// `array<iN: ...>`
pub struct DenseArray<const WIDTH: u32>;

impl<const WIDTH: u32> Codec for DenseArray<WIDTH> {
    type Value = &'static [i64];
    type Input<'a> = &'a [i64];

    fn decode(attr: Attr) -> Option<&'static [i64]> {
        match *attr.kind() {
            AttrKind::DenseArray { element, values } if element == Type::int(WIDTH) => Some(values),
            _ => None,
        }
    }

    fn encode(values: &[i64]) -> Attr {
        Attr::get(AttrKind::DenseArray { element: Type::int(WIDTH), values })
    }
}

/// `[1 : iN, ...]`
pub struct IntArray<const WIDTH: u32>;

impl<const WIDTH: u32> Codec for IntArray<WIDTH> {
    type Value = Vec<i64>;
    type Input<'a> = &'a [i64];

    fn decode(attr: Attr) -> Option<Vec<i64>> {
        attr.as_array()?.iter().map(|&item| integer(item, Type::int(WIDTH))).collect()
    }

    fn encode(values: &[i64]) -> Attr {
        Attr::array(&values.iter().map(|&value| Attr::int_wrapping(Type::int(WIDTH), value.into())).collect::<Vec<_>>())
    }
}

/// An array whose elements `C` converts.
pub struct List<C>(PhantomData<C>);

impl<C: Codec> Codec for List<C>
where
    for<'a> C::Input<'a>: Clone,
{
    type Value = Vec<C::Value>;
    type Input<'a> = &'a [C::Input<'static>];

    fn decode(attr: Attr) -> Option<Self::Value> {
        attr.as_array()?.iter().map(|&item| C::decode(item)).collect()
    }

    fn encode(items: Self::Input<'_>) -> Attr {
        Attr::array(&items.iter().cloned().map(C::encode).collect::<Vec<_>>())
    }
}
