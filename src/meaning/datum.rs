//! The values that meanings work on: trees of scalars, in the shape of their types.

use super::circuit::Term;
use super::{Sort, Unfolded};
use crate::ir::{AffineMap, Attr, Dialect, Type, TypeKind};
use std::rc::Rc;

/// The most scalars in one value.
pub(crate) const MOST_LANES: usize = 1 << 16;
pub(super) const TOO_LARGE: &str = "a value has more than 65,536 elements";
const MISFIT: &str = "its meaning gives a value that does not fit the type of its result";

/// Tells meanings about the composite types of a dialect. A `Dialect` record names one as its `composites`.
pub struct Composites {
    count: fn(Type) -> Option<usize>,
    part: fn(Type, usize) -> Option<Type>,
    constant_part: fn(Attr, Type, usize) -> Option<Attr>,
    is_address: fn(Type) -> bool,
}

impl Composites {
    /// From the number of parts of a type, the type of one part, and that part of a constant of the type.
    pub const fn new(
        count: fn(Type) -> Option<usize>,
        part: fn(Type, usize) -> Option<Type>,
        constant_part: fn(Attr, Type, usize) -> Option<Attr>,
    ) -> Composites {
        Composites { count, part, constant_part, is_address: |_| false }
    }

    /// The same, with these types computed as integers of 64 bits.
    pub const fn with_addresses(self, is_address: fn(Type) -> bool) -> Composites {
        Composites { is_address, ..self }
    }
}

/// One scalar. Where it is poison, its value means nothing.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Lane {
    pub value: Term,
    pub poison: Term,
}

impl Lane {
    #[inline]
    pub fn of(value: Term) -> Lane {
        Lane { value, poison: Term::FALSE }
    }
}

#[derive(Clone)]
pub(crate) enum Datum {
    Lane(Lane),
    /// An integer that is known from the op alone, and takes the type of what it meets. As a condition, -1 or 0.
    Number(i64),
    /// Likewise a float.
    Real(f64),
    Parts(Rc<[Datum]>),
    /// A composite constant, which is taken apart only as far as it is looked at.
    Constant(Attr, Type),
    /// Stands where only a type is wanted.
    Type(Type),
    Map(&'static AffineMap),
}

impl Datum {
    #[inline]
    pub fn known(sort: Sort, bits: u64) -> Datum {
        Datum::Lane(Lane::of(Term::known(sort, bits)))
    }

    #[inline]
    pub fn is_composite(&self) -> bool {
        matches!(self, Datum::Parts(_) | Datum::Constant(..))
    }

    /// A scalar as a lane. A literal takes `sort`.
    #[inline]
    pub fn lane(&self, sort: Sort) -> Unfolded<Lane> {
        match *self {
            Datum::Lane(lane) => Ok(lane),
            Datum::Number(number) if sort.is_real() => Ok(Lane::of(Term::known(sort, sort.encode(number as f64)))),
            Datum::Number(number) if number == 0 || !sort.is_float() => Ok(Lane::of(Term::known(sort, number as u64))),
            Datum::Real(real) if sort.is_real() => Ok(Lane::of(Term::known(sort, sort.encode(real)))),
            _ => Err("its meaning does not cover these types"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Scalar(Sort),
    Parts(usize),
    /// Nothing is known of its inside.
    Opaque,
}

impl Shape {
    /// A scalar is its own only part.
    pub fn count(self) -> usize {
        if let Shape::Parts(count) = self { count } else { 1 }
    }
}

/// How types come apart.
#[derive(Clone, Copy)]
pub(crate) struct Shapes {
    composites: Option<&'static Composites>,
    pub index_width: u8,
}

impl Shapes {
    /// For the builtin types and those of `dialect`, with an `index` of 64 bits.
    #[inline]
    pub fn of(dialect: &Dialect) -> Shapes {
        Shapes { composites: dialect.data(), index_width: 64 }
    }

    #[inline]
    pub fn shape(self, ty: Type) -> Unfolded<Shape> {
        Ok(match *ty.kind() {
            TypeKind::Integer { width: width @ 1..=64, .. } => Shape::Scalar(Sort::Int(width as u8)),
            TypeKind::Float(kind) if kind.width() <= 64 => Shape::Scalar(Sort::Float(kind)),
            TypeKind::Integer { .. } | TypeKind::Float(_) => return Err("only numbers of 1 to 64 bits are computed"),
            TypeKind::Index => Shape::Scalar(Sort::Int(self.index_width)),
            TypeKind::Vector { scalable: 1.., .. } => return Err("a scalable vector has no known length"),
            TypeKind::Vector { .. } | TypeKind::Tensor { .. } => {
                let count = ty.element_count().ok_or("a tensor has no static shape")?;
                match ty.shape() {
                    _ if count > MOST_LANES => return Err(TOO_LARGE),
                    Some(&[first, ..]) => Shape::Parts(first as usize),
                    _ => return self.shape(ty.element()),
                }
            }
            _ => match self.composites {
                Some(composites) if (composites.is_address)(ty) => Shape::Scalar(Sort::I64),
                Some(composites) => match (composites.count)(ty) {
                    Some(count) if count > MOST_LANES => return Err(TOO_LARGE),
                    count => count.map_or(Shape::Opaque, Shape::Parts),
                },
                None => Shape::Opaque,
            },
        })
    }

    pub fn part(self, ty: Type, index: usize) -> Unfolded<Type> {
        match *ty.kind() {
            TypeKind::Vector { .. } | TypeKind::Tensor { .. } => Ok(match ty.shape() {
                Some([_, shape @ ..]) if !shape.is_empty() => {
                    Type::get(TypeKind::Vector { shape, scalable: 0, element: ty.element() })
                }
                _ => ty.element(),
            }),
            _ => self.composites.and_then(|composites| (composites.part)(ty, index)).ok_or("a type has no such part"),
        }
    }

    /// The sort of the first scalar.
    #[inline]
    pub fn sort_of_type(self, ty: Type) -> Unfolded<Sort> {
        match self.shape(if ty.is_memref() { ty } else { ty.element() })? {
            Shape::Scalar(sort) => Ok(sort),
            Shape::Parts(_) => self.sort_of_type(self.part(ty, 0)?),
            Shape::Opaque => Ok(Sort::Opaque),
        }
    }

    /// Likewise. A literal has none.
    #[inline]
    pub fn sort(self, datum: &Datum) -> Unfolded<Option<Sort>> {
        match datum {
            Datum::Lane(lane) => Ok(Some(lane.value.sort)),
            Datum::Parts(parts) => parts.first().map_or(Ok(None), |first| self.sort(first)),
            Datum::Constant(_, ty) | Datum::Type(ty) => self.sort_of_type(*ty).map(Some),
            Datum::Number(_) | Datum::Real(_) | Datum::Map(_) => Ok(None),
        }
    }

    /// A value of the type, whose scalars `make` gives in order. An opaque value is one scalar.
    pub fn filled(self, ty: Type, make: &mut dyn FnMut(Sort) -> Unfolded<Lane>) -> Unfolded<Datum> {
        self.filled_within(ty, &mut (2 * MOST_LANES), make)
    }

    fn filled_within(
        self,
        ty: Type,
        room: &mut usize,
        make: &mut dyn FnMut(Sort) -> Unfolded<Lane>,
    ) -> Unfolded<Datum> {
        *room = room.checked_sub(1).ok_or(TOO_LARGE)?;
        match self.shape(ty)? {
            Shape::Scalar(sort) => make(sort).map(Datum::Lane),
            Shape::Opaque => make(Sort::Opaque).map(Datum::Lane),
            Shape::Parts(count) => {
                let parts = (0..count).map(|index| self.filled_within(self.part(ty, index)?, room, make));
                parts.collect::<Unfolded<_>>().map(Datum::Parts)
            }
        }
    }

    /// The constant `attr` of the type `ty`. A scalar or a vector that has no bits, such as a null, is zero.
    #[inline]
    pub fn constant(self, attr: Attr, ty: Type) -> Unfolded<Datum> {
        if !ty.is_scalar() && !ty.is_vector() && !ty.is_tensor() {
            return Ok(Datum::Constant(attr, ty));
        }
        let mut next = 0;
        self.filled(ty, &mut |sort| {
            next += 1;
            let bits = if attr.ty().is_none() { Some(0) } else { attr.bits_at(next - 1) };
            Ok(Lane::of(Term::known(sort, bits.ok_or("the data of a constant is not in the file")?)))
        })
    }

    /// One part of a composite constant.
    pub fn constant_part(self, attr: Attr, ty: Type, index: usize) -> Unfolded<Datum> {
        let part = self.composites.and_then(|composites| (composites.constant_part)(attr, ty, index));
        self.constant(part.ok_or("a constant has no such part")?, self.part(ty, index)?)
    }

    /// The parts of a composite. A scalar is its own only part.
    pub fn parts(self, datum: &Datum) -> Unfolded<Rc<[Datum]>> {
        match *datum {
            Datum::Parts(ref parts) => Ok(parts.clone()),
            Datum::Constant(attr, ty) => match self.shape(ty)? {
                Shape::Parts(count) => (0..count).map(|index| self.constant_part(attr, ty, index)).collect(),
                _ => Err("a constant cannot be taken apart"),
            },
            _ => Ok([datum.clone()].into()),
        }
    }

    /// Every scalar, in order.
    pub fn leaves(self, datum: &Datum) -> Unfolded<Vec<Datum>> {
        let (mut leaves, mut pending, mut visited) = (Vec::new(), vec![datum.clone()], 0);
        while let Some(next) = pending.pop() {
            visited += 1;
            match next.is_composite() {
                _ if visited > 4 * MOST_LANES => return Err(TOO_LARGE),
                true => pending.extend(self.parts(&next)?.iter().rev().cloned()),
                false => leaves.push(next),
            }
        }
        Ok(leaves)
    }

    /// Every scalar of a value that has its type.
    pub fn lanes(self, datum: &Datum) -> Unfolded<Vec<Lane>> {
        self.leaves(datum)?.iter().map(|leaf| leaf.lane(Sort::I64)).collect()
    }

    /// The same scalars, in order, in the shape of `ty`. A literal fills it.
    #[inline]
    pub fn fit(self, datum: Datum, ty: Type) -> Unfolded<Datum> {
        match (&datum, self.shape(ty)) {
            (Datum::Constant(_, own), _) if *own == ty => Ok(datum),
            (Datum::Lane(lane), Ok(Shape::Scalar(sort))) if lane.value.sort == sort => Ok(datum),
            (Datum::Number(_) | Datum::Real(_), _) => self.filled(ty, &mut |sort| datum.lane(sort)),
            (_, Ok(Shape::Opaque)) => Ok(datum),
            (Datum::Parts(parts), Ok(Shape::Parts(count))) if parts.len() == count => {
                let fitted =
                    parts.iter().enumerate().map(|(index, part)| self.fit(part.clone(), self.part(ty, index)?));
                fitted.collect::<Unfolded<_>>().map(Datum::Parts).or_else(|_| self.regrouped(&datum, ty))
            }
            _ => self.regrouped(&datum, ty),
        }
    }

    fn regrouped(self, datum: &Datum, ty: Type) -> Unfolded<Datum> {
        let mut leaves = self.leaves(datum)?.into_iter();
        let fitted = self.filled(ty, &mut |sort| {
            Some(leaves.next().ok_or(MISFIT)?.lane(sort)?).filter(|lane| lane.value.sort == sort).ok_or(MISFIT)
        })?;
        if leaves.next().is_none() { Ok(fitted) } else { Err(MISFIT) }
    }
}
