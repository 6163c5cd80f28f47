//! Uniqued attributes: constants and other compile-time values.
//!
//! An integer attribute always fits its type. It is held sign-extended, unless the type is unsigned.

use super::intern::{Extent, Interner, Recent, leak, no_recent};
use super::lean;
use super::{AffineMap, EnumDef, Name, ParametricDef, Type};
use smallvec::SmallVec;
use std::num::NonZeroU32;
use std::sync::atomic::AtomicBool;

/// The structure of an [`Attr`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the parts of the text format")]
pub enum AttrKind<'a> {
    /// `unit`
    Unit,
    /// `7 : i32`, `true`
    Integer { ty: Type, value: i128 },
    /// `1.5 : f32`
    Float { ty: Type, bits: u64 },
    /// `"text"`
    String(Name),
    /// A string that is not UTF-8.
    Bytes(&'a [u8]),
    /// A type, as a value.
    Type(Type),
    /// `[a, b]`
    Array(&'a [Attr]),
    /// `{name = a}`, sorted by name.
    Dictionary(&'a [(Name, Attr)]),
    /// `@outer::@inner`
    SymbolRef(&'a [Name]),
    /// `dense<[1, 2]> : vector<2xi32>`: each element's bits, zero-extended, or just one for a splat.
    Dense { ty: Type, bits: &'a [u64] },
    /// `array<i32: 1, 2>`: integers sign-extended, floats as their bits.
    DenseArray { element: Type, values: &'a [i64] },
    /// `strided<[4, 1], offset: ?>`
    Strided { strides: &'a [i64], offset: i64 },
    /// `affine_map<(d0) -> (d0)>`
    AffineMap(&'a AffineMap),
    /// `affine_set<(d0) : (d0 >= 0)>`: each result of the map is zero, or else is at least zero.
    IntegerSet { constraints: &'a AffineMap, is_equality: &'a [bool] },
    /// `loc("file":line:column)`
    FileLocation { file: Name, line: u32, column: u32 },
    /// A case, or a set of flags, of an `EnumAttr` record.
    Enum { def: &'static EnumDef, value: u32 },
    /// An attribute that an `AttrDef` record defines.
    Dialect { def: &'static ParametricDef, params: &'a [Option<Attr>] },
    /// Kept as its whole text: an attribute of an unregistered dialect, or a compound location.
    Opaque { text: Name, ty: Option<Type> },
}

/// A uniqued attribute. Equal attributes are the same handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attr(pub(super) NonZeroU32);

static ATTRS: Interner<(AttrKind<'static>, Extent, AtomicBool)> = Interner::new(1);
thread_local!(static RECENT: Recent = const { no_recent() });

impl AttrKind<'_> {
    fn stored(self) -> (AttrKind<'static>, Extent) {
        use AttrKind as K;
        let text = |name: Name| Extent::flat(name.as_str().len() / 8);
        match self {
            K::Unit => (K::Unit, Extent::LEAF),
            K::Integer { ty, value } => (K::Integer { ty, value }, Extent::LEAF),
            K::Float { ty, bits } => (K::Float { ty, bits }, Extent::LEAF),
            K::String(name) => (K::String(name), text(name)),
            K::Bytes(bytes) => (K::Bytes(leak(bytes)), Extent::flat(bytes.len() / 8)),
            K::Type(ty) => (K::Type(ty), ty.extent()),
            K::Array(items) => (K::Array(leak(items)), Extent::around(items.iter().map(|item| item.extent()))),
            K::Dictionary(items) => (K::Dictionary(leak(items)), Extent::around(items.iter().map(|e| e.1.extent()))),
            K::SymbolRef(path) => (K::SymbolRef(leak(path)), Extent::around(path.iter().map(|&name| text(name)))),
            K::Dense { ty, bits } => (K::Dense { ty, bits: leak(bits) }, Extent::flat(bits.len())),
            K::DenseArray { element, values } => {
                (K::DenseArray { element, values: leak(values) }, Extent::flat(values.len()))
            }
            K::Strided { strides, offset } => (K::Strided { strides: leak(strides), offset }, Extent::LEAF),
            K::AffineMap(map) => (K::AffineMap(Box::leak(Box::new(map.clone()))), Extent::flat(map.results.len())),
            K::IntegerSet { constraints, is_equality } => {
                let constraints = Box::leak(Box::new(constraints.clone()));
                (K::IntegerSet { constraints, is_equality: leak(is_equality) }, Extent::flat(is_equality.len()))
            }
            K::FileLocation { file, line, column } => (K::FileLocation { file, line, column }, text(file)),
            K::Enum { def, value } => (K::Enum { def, value }, Extent::LEAF),
            K::Dialect { def, params } => {
                (K::Dialect { def, params: leak(params) }, Extent::around(params.iter().flatten().map(|p| p.extent())))
            }
            K::Opaque { text: name, ty } => (K::Opaque { text: name, ty }, text(name)),
        }
    }
}

/// The low `width` bits of `value`, extended as `signed` says.
fn extend(value: i128, width: u32, signed: bool) -> i128 {
    match 128u32.checked_sub(width) {
        Some(128) => 0,
        Some(shift) if signed => value << shift >> shift,
        Some(shift) => ((value as u128) << shift >> shift) as i128,
        None => value,
    }
}

impl Attr {
    /// The attribute with this structure, made canonical: an integer wraps into its type, a dictionary is sorted,
    /// and equal dense elements become a splat.
    pub fn get(mut kind: AttrKind<'_>) -> Attr {
        let sorted: SmallVec<[(Name, Attr); 4]>;
        match &mut kind {
            AttrKind::Integer { ty, value } => {
                *value = extend(*value, ty.storage_width().unwrap_or(64), !ty.is_unsigned());
            }
            AttrKind::Dense { bits, .. } if bits.len() > 1 && bits.iter().all(|&b| b == bits[0]) => *bits = &bits[..1],
            AttrKind::Dictionary(entries) if !entries.is_sorted_by_key(|entry| entry.0.as_str()) => {
                let mut copy = SmallVec::from_slice(entries);
                lean::sort_by_key(&mut copy, |entry: &(Name, Attr)| entry.0.as_str());
                sorted = copy;
                return Attr::get(AttrKind::Dictionary(&sorted));
            }
            _ => {}
        }
        let entry = || {
            let (kind, extent) = kind.stored();
            (kind, extent, AtomicBool::new(false))
        };
        lean::apart(|| Attr(ATTRS.intern(&RECENT, &kind, |entry| entry.0 == kind, entry)))
    }

    /// The structure.
    #[inline]
    pub fn kind(self) -> &'static AttrKind<'static> {
        &ATTRS.get(self.0).0
    }

    /// A number that no other attribute has, and that is not zero.
    #[inline]
    pub(crate) fn id(self) -> u32 {
        self.0.get()
    }

    /// Whether the verifier has found it valid.
    #[inline]
    pub(super) fn has_valid_parameters(self) -> &'static AtomicBool {
        &ATTRS.get(self.0).2
    }

    pub(crate) fn extent(self) -> Extent {
        ATTRS.get(self.0).1
    }

    /// `unit`
    pub fn unit() -> Attr {
        Attr::get(AttrKind::Unit)
    }

    /// `true` or `false`
    pub fn bool(value: bool) -> Attr {
        Attr::get(AttrKind::Integer { ty: Type::I1, value: value.into() })
    }

    /// An `i32`.
    pub fn i32(value: i32) -> Attr {
        Attr::get(AttrKind::Integer { ty: Type::I32, value: value.into() })
    }

    /// An `i64`.
    pub fn i64(value: i64) -> Attr {
        Attr::get(AttrKind::Integer { ty: Type::I64, value: value.into() })
    }

    /// A string.
    pub fn string(text: &str) -> Attr {
        Attr::get(AttrKind::String(Name::new(text)))
    }

    /// An array.
    pub fn array(items: &[Attr]) -> Attr {
        Attr::get(AttrKind::Array(items))
    }

    /// A dictionary. The names must differ.
    pub fn dictionary(entries: &[(Name, Attr)]) -> Attr {
        Attr::get(AttrKind::Dictionary(entries))
    }

    /// `@name`
    pub fn symbol_ref(name: Name) -> Attr {
        Attr::get(AttrKind::SymbolRef(&[name]))
    }

    /// An integer of a scalar type, or a splat of a vector or tensor type. `None` if the type holds no integers or
    /// `value` does not fit; a signless type takes both its signed and its unsigned range.
    pub fn int(ty: Type, value: i128) -> Option<Attr> {
        let element = ty.element();
        let width = element.storage_width().filter(|_| !element.is_float())?;
        let fits_signed = !element.is_unsigned() && extend(value, width, true) == value;
        let fits_unsigned = !element.is_signed() && value >= 0 && extend(value, width, false) == value;
        let holdable = ty == element || width <= 64;
        ((fits_signed || fits_unsigned) && holdable).then(|| Attr::int_wrapping(ty, value))
    }

    /// Like [`Attr::int`], keeping the low bits of `value`. The type's element must be an integer or `index`.
    pub fn int_wrapping(ty: Type, value: i128) -> Attr {
        if ty.shape().is_some() {
            Attr::from_bits(ty, &[value as u64])
        } else {
            Attr::get(AttrKind::Integer { ty, value })
        }
    }

    /// The nearest float of a scalar type, or a splat of it. `None` if the type holds no floats.
    pub fn float(ty: Type, value: f64) -> Option<Attr> {
        Some(Attr::from_bits(ty, &[ty.element().float_kind()?.encode(value)?]))
    }

    /// Zero, of any scalar type or a vector or tensor of one.
    pub fn zero(ty: Type) -> Option<Attr> {
        (ty.element().is_scalar() && !ty.is_memref()).then(|| Attr::from_bits(ty, &[0]))
    }

    /// A scalar from its bits, or a dense constant from the bits of every element or of one. Excess bits are dropped.
    pub fn from_bits(ty: Type, bits: &[u64]) -> Attr {
        let width = ty.element().storage_width().unwrap_or(64);
        let mask = if width >= 64 { u64::MAX } else { (1 << width) - 1 };
        if ty.shape().is_some() {
            let bits: SmallVec<[u64; 8]> = bits.iter().map(|bits| bits & mask).collect();
            return Attr::get(AttrKind::Dense { ty, bits: &bits });
        }
        let bits = bits.first().map_or(0, |bits| bits & mask);
        Attr::get(if ty.is_float() {
            AttrKind::Float { ty, bits }
        } else {
            AttrKind::Integer { ty, value: bits.into() }
        })
    }

    /// The type of a number or a dense constant.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Integer { ty, .. } | AttrKind::Float { ty, .. } | AttrKind::Dense { ty, .. } => Some(ty),
            AttrKind::Opaque { ty, .. } => ty,
            _ => None,
        }
    }

    /// The bits of element `index` of a dense constant. A scalar or a splat has the same at every index.
    pub fn bits_at(self, index: usize) -> Option<u64> {
        match *self.kind() {
            AttrKind::Integer { ty, value } => {
                ty.storage_width().filter(|&width| width <= 64).map(|width| extend(value, width, false) as u64)
            }
            AttrKind::Float { bits, .. } | AttrKind::Dense { bits: &[bits], .. } => Some(bits),
            AttrKind::Dense { bits, .. } => bits.get(index).copied(),
            _ => None,
        }
    }

    /// Element `index` of a dense constant, as a scalar.
    pub fn element_at(self, index: usize) -> Option<Attr> {
        Some(Attr::from_bits(self.ty()?.element(), &[self.bits_at(index)?]))
    }

    /// The bits of a scalar or a splat, zero-extended.
    pub fn splat_bits(self) -> Option<u64> {
        if matches!(self.kind(), AttrKind::Dense { bits, .. } if bits.len() != 1) { None } else { self.bits_at(0) }
    }

    /// An integer or an integer splat, signed unless its type is unsigned. As an `i1`, true is -1.
    #[inline]
    pub fn as_int(self) -> Option<i128> {
        match *self.kind() {
            AttrKind::Integer { value, .. } => Some(value),
            AttrKind::Dense { ty, bits: &[bits] } if !ty.element().is_float() => {
                Some(extend(bits.into(), ty.element().storage_width()?, !ty.element().is_unsigned()))
            }
            _ => None,
        }
    }

    /// An integer or an integer splat of at most 64 bits, zero-extended.
    pub fn as_uint(self) -> Option<u64> {
        self.as_int().and_then(|_| self.splat_bits())
    }

    /// A float or a float splat.
    pub fn as_float(self) -> Option<f64> {
        self.ty()?.element().float_kind()?.decode(self.splat_bits()?)
    }

    /// An `i1`, or a splat of one.
    pub fn as_bool(self) -> Option<bool> {
        (self.ty()?.element() == Type::I1).then(|| self.splat_bits()).flatten().map(|bits| bits != 0)
    }

    /// A string's text.
    pub fn as_name(self) -> Option<Name> {
        if let AttrKind::String(name) = *self.kind() { Some(name) } else { None }
    }

    /// A string's text.
    pub fn as_str(self) -> Option<&'static str> {
        self.as_name().map(Name::as_str)
    }

    /// The type that a type attribute holds.
    #[inline]
    pub fn as_type(self) -> Option<Type> {
        if let AttrKind::Type(ty) = *self.kind() { Some(ty) } else { None }
    }

    /// An array's elements.
    pub fn as_array(self) -> Option<&'static [Attr]> {
        if let AttrKind::Array(items) = *self.kind() { Some(items) } else { None }
    }

    /// A dictionary's entries.
    pub fn as_dictionary(self) -> Option<&'static [(Name, Attr)]> {
        if let AttrKind::Dictionary(entries) = *self.kind() { Some(entries) } else { None }
    }

    /// The entry `name` of a dictionary.
    pub fn entry(self, name: &str) -> Option<Attr> {
        self.as_dictionary()?.iter().find(|entry| entry.0.as_str() == name).map(|entry| entry.1)
    }

    /// The name in `@name`.
    pub fn as_symbol_ref(self) -> Option<Name> {
        if let AttrKind::SymbolRef(&[name]) = *self.kind() { Some(name) } else { None }
    }

    /// The parameters, if `def` defines this attribute.
    #[inline]
    pub fn params_of(self, def: &ParametricDef) -> Option<&'static [Option<Attr>]> {
        match *self.kind() {
            AttrKind::Dialect { def: own, params } if own == def => Some(params),
            _ => None,
        }
    }
}

impl From<Type> for Attr {
    fn from(ty: Type) -> Attr {
        Attr::get(AttrKind::Type(ty))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Signedness;

    #[test]
    fn an_integer_must_fit_its_type() {
        let fits = |sign, value| Attr::int(Type::integer(8, sign), value).is_some();
        assert!(fits(Signedness::Signless, 255) && fits(Signedness::Signless, -128));
        assert!(!fits(Signedness::Signless, 256) && !fits(Signedness::Signless, -129));
        assert!(!fits(Signedness::Signed, 128) && !fits(Signedness::Unsigned, -1));
        assert_eq!(Attr::int(Type::I8, 255).and_then(Attr::as_int), Some(-1));
        assert!(Attr::int(Type::F32, 1).is_none());
    }

    #[test]
    fn vectors_get_splats() {
        let ty = Type::vector(3, Type::I16);
        assert!(Attr::int(ty, -2) == Some(Attr::from_bits(ty, &[0xFFFE; 3])));
        assert_eq!(Attr::zero(Type::vector(2, Type::F16)).and_then(Attr::as_float), Some(0.0));
    }
}
