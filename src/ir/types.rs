//! Uniqued types: the builtin ones, and the storage of those that dialects define.

use super::intern::{Extent, Interner, Recent, leak, no_recent};
use super::lean;
use super::{Attr, FloatKind, Name, ParametricDef};
use std::num::NonZeroU32;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

/// A size, stride or offset that is known only at run time: `?` in text.
pub const DYNAMIC: i64 = i64::MIN;

/// How an integer type's bits are meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: each op says.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// The structure of a [`Type`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the parts of the text format")]
pub enum TypeKind<'a> {
    /// `i32`, `si8`, `ui64`
    Integer { width: u32, sign: Signedness },
    /// `index`
    Index,
    /// `f32`, `bf16`
    Float(FloatKind),
    /// `none`
    None,
    /// `vector<4xf32>`. Bit `n` of `scalable` marks dimension `n`.
    Vector { shape: &'a [i64], scalable: u64, element: Type },
    /// `tensor<4x?xf32>`; without a shape, `tensor<*xf32>`.
    Tensor { shape: Option<&'a [i64]>, element: Type, encoding: Option<Attr> },
    /// `memref<4x?xf32, layout, space>`; without a shape, `memref<*xf32>`.
    MemRef { shape: Option<&'a [i64]>, element: Type, layout: Option<Attr>, space: Option<Attr> },
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(&'a [Type]),
    /// `(i32) -> f32`
    Function { inputs: &'a [Type], results: &'a [Type] },
    /// A type that a `TypeDef` record defines.
    Dialect { def: &'static ParametricDef, params: &'a [Option<Attr>] },
    /// A type of an unregistered dialect, as its text after the `!`.
    Opaque(Name),
}

/// A uniqued type. Equal types are the same handle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(NonZeroU32);

struct Entry {
    kind: TypeKind<'static>,
    extent: Extent,
    text: OnceLock<Box<str>>,
    is_valid: AtomicBool,
}

macro_rules! fixed_types {
    ($($id:literal $name:ident $text:literal $kind:expr;)*) => {
        const FIXED_COUNT: usize = [$($id),*].len();
        static FIXED: [Entry; FIXED_COUNT] = [$(Entry { kind: $kind, extent: Extent::LEAF, text: OnceLock::new(), is_valid: AtomicBool::new(true) }),*];
        impl Type {
            $(#[doc = concat!("`", $text, "`")] pub const $name: Type = Type(NonZeroU32::new($id).unwrap());)*
        }
    };
}

const fn signless(width: u32) -> TypeKind<'static> {
    TypeKind::Integer { width, sign: Signedness::Signless }
}

fixed_types! {
    1 I1 "i1" signless(1);
    2 I8 "i8" signless(8);
    3 I16 "i16" signless(16);
    4 I32 "i32" signless(32);
    5 I64 "i64" signless(64);
    6 INDEX "index" TypeKind::Index;
    7 F16 "f16" TypeKind::Float(FloatKind::F16);
    8 BF16 "bf16" TypeKind::Float(FloatKind::BF16);
    9 F32 "f32" TypeKind::Float(FloatKind::F32);
    10 F64 "f64" TypeKind::Float(FloatKind::F64);
    11 NONE "none" TypeKind::None;
}

/// The shape and the element of a dialect's type whose parameters start with those.
fn shaped(def: &ParametricDef, params: &[Option<Attr>]) -> Option<(&'static [i64], Type)> {
    let &[Some(shape), Some(element), ..] = params else { return None };
    let super::AttrKind::DenseArray { values, .. } = *shape.kind() else { return None };
    Some((values, element.as_type().filter(|_| def.params[0].name == "shape")?))
}

static TYPES: Interner<Entry> = Interner::new(FIXED_COUNT as u32 + 1);
thread_local!(static RECENT: Recent = const { no_recent() });

impl TypeKind<'_> {
    fn stored(self) -> Entry {
        use TypeKind as K;
        let around = |types: &[&[Type]], attrs: &[Option<Attr>]| {
            let types = types.iter().copied().flatten().map(|ty| ty.extent());
            Extent::around(types.chain(attrs.iter().flatten().map(|attr| attr.extent())))
        };
        let (kind, extent) = match self {
            K::Integer { width, sign } => (K::Integer { width, sign }, Extent::LEAF),
            K::Index => (K::Index, Extent::LEAF),
            K::Float(kind) => (K::Float(kind), Extent::LEAF),
            K::None => (K::None, Extent::LEAF),
            K::Opaque(text) => (K::Opaque(text), Extent::flat(text.as_str().len() / 8)),
            K::Vector { shape, scalable, element } => {
                (K::Vector { shape: leak(shape), scalable, element }, around(&[&[element]], &[]))
            }
            K::Tensor { shape, element, encoding } => {
                (K::Tensor { shape: shape.map(leak), element, encoding }, around(&[&[element]], &[encoding]))
            }
            K::MemRef { shape, element, layout, space } => {
                (K::MemRef { shape: shape.map(leak), element, layout, space }, around(&[&[element]], &[layout, space]))
            }
            K::Complex(element) => (K::Complex(element), around(&[&[element]], &[])),
            K::Tuple(types) => (K::Tuple(leak(types)), around(&[types], &[])),
            K::Function { inputs, results } => {
                (K::Function { inputs: leak(inputs), results: leak(results) }, around(&[inputs, results], &[]))
            }
            K::Dialect { def, params } => (K::Dialect { def, params: leak(params) }, around(&[], params)),
        };
        Entry { kind, extent, text: OnceLock::new(), is_valid: AtomicBool::new(false) }
    }
}

impl Type {
    /// The type with this structure.
    pub fn get(kind: TypeKind<'_>) -> Type {
        match kind {
            TypeKind::Integer { width: 1, sign: Signedness::Signless } => Type::I1,
            TypeKind::Integer { width: 8, sign: Signedness::Signless } => Type::I8,
            TypeKind::Integer { width: 16, sign: Signedness::Signless } => Type::I16,
            TypeKind::Integer { width: 32, sign: Signedness::Signless } => Type::I32,
            TypeKind::Integer { width: 64, sign: Signedness::Signless } => Type::I64,
            TypeKind::Index => Type::INDEX,
            TypeKind::Float(FloatKind::F16) => Type::F16,
            TypeKind::Float(FloatKind::BF16) => Type::BF16,
            TypeKind::Float(FloatKind::F32) => Type::F32,
            TypeKind::Float(FloatKind::F64) => Type::F64,
            TypeKind::None => Type::NONE,
            _ => lean::apart(|| Type(TYPES.intern(&RECENT, &kind, |entry| entry.kind == kind, || kind.stored()))),
        }
    }

    #[inline]
    fn entry(self) -> &'static Entry {
        match FIXED.get(self.0.get() as usize - 1) {
            Some(entry) => entry,
            None => TYPES.get(self.0),
        }
    }

    /// The structure.
    #[inline]
    pub fn kind(self) -> &'static TypeKind<'static> {
        &self.entry().kind
    }

    /// A number that no other type has, and that is not zero.
    #[inline]
    pub(crate) fn id(self) -> u32 {
        self.0.get()
    }

    /// Whether the verifier has found it valid.
    #[inline]
    pub(super) fn has_valid_parameters(self) -> &'static AtomicBool {
        &self.entry().is_valid
    }

    pub(crate) fn extent(self) -> Extent {
        self.entry().extent
    }

    /// Where the printer keeps this type's text.
    #[inline]
    pub(crate) fn text_cache(self) -> &'static OnceLock<Box<str>> {
        &self.entry().text
    }

    /// A signless integer.
    pub fn int(width: u32) -> Type {
        Type::get(signless(width))
    }

    /// An integer of any signedness.
    pub fn integer(width: u32, sign: Signedness) -> Type {
        Type::get(TypeKind::Integer { width, sign })
    }

    /// A vector of one fixed dimension.
    pub fn vector(length: usize, element: Type) -> Type {
        Type::get(TypeKind::Vector { shape: &[length as i64], scalable: 0, element })
    }

    /// A memref of this shape, with no layout and no memory space.
    pub fn memref(shape: &[i64], element: Type) -> Type {
        Type::get(TypeKind::MemRef { shape: Some(shape), element, layout: None, space: None })
    }

    /// A function type.
    pub fn function(inputs: &[Type], results: &[Type]) -> Type {
        Type::get(TypeKind::Function { inputs, results })
    }

    /// An integer's signedness.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        if let TypeKind::Integer { sign, .. } = *self.kind() { Some(sign) } else { None }
    }

    /// Whether it is an integer of any width and signedness. `index` is not.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.signedness().is_some()
    }

    /// Whether it is a signless integer.
    #[inline]
    pub fn is_signless(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    /// Whether it is a signed integer.
    #[inline]
    pub fn is_signed(self) -> bool {
        self.signedness() == Some(Signedness::Signed)
    }

    /// Whether it is an unsigned integer.
    #[inline]
    pub fn is_unsigned(self) -> bool {
        self.signedness() == Some(Signedness::Unsigned)
    }

    /// A float's format.
    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = *self.kind() { Some(kind) } else { None }
    }

    /// Whether it is a float.
    #[inline]
    pub fn is_float(self) -> bool {
        self.float_kind().is_some()
    }

    /// Whether it is an integer, a float or `index`.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self.kind(), TypeKind::Integer { .. } | TypeKind::Float(_) | TypeKind::Index)
    }

    /// Whether it is a vector.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// Whether it is a tensor.
    #[inline]
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// Whether it is a memref.
    #[inline]
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. })
    }

    /// Whether it is a function type.
    pub fn is_function(self) -> bool {
        self.signature().is_some()
    }

    /// A function type's inputs and results.
    pub fn signature(self) -> Option<(&'static [Type], &'static [Type])> {
        if let TypeKind::Function { inputs, results } = *self.kind() { Some((inputs, results)) } else { None }
    }

    /// The bits of an integer or a float.
    #[inline]
    pub fn width(self) -> Option<u32> {
        match *self.kind() {
            TypeKind::Integer { width, .. } => Some(width),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The bits in which a constant of this scalar type is held: its width, or 64 for `index`.
    #[inline]
    pub fn storage_width(self) -> Option<u32> {
        if self == Type::INDEX { Some(64) } else { self.width() }
    }

    /// The element of a vector, tensor or memref; any other type is its own.
    #[inline]
    pub fn element(self) -> Type {
        match *self.kind() {
            TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => {
                element
            }
            TypeKind::Dialect { def, params } => shaped(def, params).map_or(self, |(_, element)| element),
            _ => self,
        }
    }

    /// The same vector, tensor or memref of another element; for any other type, `element`.
    pub fn with_element(self, element: Type) -> Type {
        Type::get(match *self.kind() {
            TypeKind::Vector { shape, scalable, .. } => TypeKind::Vector { shape, scalable, element },
            TypeKind::Tensor { shape, encoding, .. } => TypeKind::Tensor { shape, element, encoding },
            TypeKind::MemRef { shape, layout, space, .. } => TypeKind::MemRef { shape, element, layout, space },
            TypeKind::Dialect { def, params } if shaped(def, params).is_some() => {
                return def.make_type(&[&[params[0], Some(element.into())], &params[2..]].concat());
            }
            _ => return element,
        })
    }

    /// The dimensions of a vector, or of a ranked tensor or memref.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match *self.kind() {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape,
            TypeKind::Dialect { def, params } => shaped(def, params).map(|(shape, _)| shape),
            _ => None,
        }
    }

    /// The product of the dimensions, if all are static and it does not overflow.
    pub fn element_count(self) -> Option<usize> {
        self.shape()?.iter().try_fold(1usize, |count, &size| count.checked_mul(usize::try_from(size).ok()?))
    }

    /// The length of a vector of one fixed dimension.
    #[inline]
    pub fn vector_length(self) -> Option<usize> {
        if let TypeKind::Vector { shape: &[length], scalable: 0, .. } = *self.kind() {
            usize::try_from(length).ok()
        } else {
            None
        }
    }

    /// The parameters, if `def` defines this type.
    #[inline]
    pub fn params_of(self, def: &ParametricDef) -> Option<&'static [Option<Attr>]> {
        match *self.kind() {
            TypeKind::Dialect { def: own, params } if own == def => Some(params),
            _ => None,
        }
    }
}
