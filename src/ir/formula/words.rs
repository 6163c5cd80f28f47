//! The values of formulas, and the words that take theirs as they are. `None` is the unknown value.

use super::{classes, shapes};
use crate::ir::{Attr, AttrKind, Body, FloatKind, Op, Region, Signedness, Type, TypeKind, Value};
use std::rc::Rc;

/// The most items in a list that a formula makes.
const LONGEST: usize = 1 << 20;

#[derive(Clone, PartialEq)]
pub(super) enum Datum {
    Unknown,
    /// An absent value or attribute, or a cast that has failed.
    Null,
    Int(i128),
    Name(&'static str),
    Type(Type),
    Attr(Attr),
    Value(Value, Type),
    List(Rc<[Datum]>),
}

use Datum::{Int, List};

impl From<bool> for Datum {
    fn from(truth: bool) -> Datum {
        Int(truth.into())
    }
}

fn numbers(values: &[i64]) -> Datum {
    List(values.iter().map(|&value| Int(value.into())).collect())
}

fn types(types: &[Type]) -> Datum {
    List(types.iter().copied().map(Datum::Type).collect())
}

impl Datum {
    pub fn truth(&self) -> Option<bool> {
        (*self != Datum::Unknown).then_some(!matches!(self, Datum::Null | Int(0)))
    }

    pub fn ty(&self) -> Option<Type> {
        if let Datum::Type(ty) = *self { Some(ty) } else { None }
    }

    fn int(&self) -> Option<i128> {
        if let Int(value) = *self { Some(value) } else { None }
    }

    /// The type of a value or an attribute. A type is its own.
    fn own_type(&self) -> Option<Type> {
        match *self {
            Datum::Type(ty) | Datum::Value(_, ty) => Some(ty),
            Datum::Attr(attr) => attr.ty(),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<Rc<[Datum]>> {
        match self {
            List(items) => Some(items.clone()),
            Datum::Attr(attr) => match *attr.kind() {
                AttrKind::Array(items) => Some(items.iter().copied().map(Datum::Attr).collect()),
                AttrKind::DenseArray { element, values } if element.is_float() => {
                    Some(values.iter().map(|_| Datum::Unknown).collect())
                }
                AttrKind::DenseArray { values, .. } => numbers(values).items(),
                _ => None,
            },
            Datum::Type(ty) => {
                if let TypeKind::Tuple(members) = *ty.kind() {
                    types(members).items()
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    fn each<T>(&self, item: impl Fn(&Datum) -> Option<T>) -> Option<Vec<T>> {
        self.items()?.iter().map(item).collect()
    }

    /// Whether nothing in it is unknown.
    fn is_known(&self) -> bool {
        if let List(items) = self { items.iter().all(Datum::is_known) } else { *self != Datum::Unknown }
    }

    fn equals(&self, other: &Datum) -> Option<bool> {
        let is_alike =
            std::mem::discriminant(self) == std::mem::discriminant(other) || [self, other].contains(&&Datum::Null);
        (self.is_known() && other.is_known() && is_alike).then_some(self == other)
    }
}

/// A part of the op that a formula is about.
pub(super) fn part(word: &str, arguments: &[Datum], op: Op, body: &Body) -> Option<Datum> {
    let values = |values: &[Value]| List(values.iter().map(|&value| Datum::Value(value, value.ty(body))).collect());
    let index = |count: usize| usize::try_from(arguments.first()?.int()?).ok().filter(|&index| index < count);
    let def = op.def(body);
    Some(match (word, arguments.len()) {
        ("operands", 0) => values(op.operands(body)),
        ("results", 0) => values(&op.results(body).collect::<Vec<_>>()),
        ("operands", 1) => values(op.operand_group(index(def.operands.len())?, body)),
        ("results", 1) => values(&op.result_group(index(def.results.len())?, body)),
        ("attribute", 1) => op.attr_or_default(index(def.attrs.len())?, body).map_or(Datum::Null, Datum::Attr),
        ("blocks", 1) => {
            let (regions, body) = op.nested(body).map_or((op.regions(body), body), |nested| (&[Region::ROOT], nested));
            List(regions[index(regions.len())?].blocks(body).map(|_| Datum::Null).collect())
        }
        _ => return None,
    })
}

pub(super) fn apply(word: &str, arguments: &[Datum]) -> Option<Datum> {
    Some(match (word, arguments) {
        ("null", []) => Datum::Null,
        ("list", _) => List(arguments.into()),
        ("!", [x]) => (!x.truth()?).into(),
        ("==" | "!=", [a, b]) => (a.equals(b)? == (word == "==")).into(),
        ("isa", [Datum::Type(ty), Datum::Name(class)]) => classes::is_type(*ty, class)?.into(),
        ("isa", [Datum::Attr(attr), Datum::Name(class)]) => classes::is_attr(*attr, class)?.into(),
        ("getType" | "getTypes", [List(items)]) => {
            List(items.iter().map(|item| item.own_type().map(Datum::Type)).collect::<Option<_>>()?)
        }
        ("getType", [x]) => Datum::Type(x.own_type()?),
        ("getElementTypeOrSelf", [x]) => Datum::Type(x.own_type()?.element()),
        ("getValue", [x @ Datum::Attr(attr)]) => match *attr.kind() {
            AttrKind::Integer { ty: Type::I1, value } => (value != 0).into(),
            AttrKind::Integer { value, .. } => Int(value),
            AttrKind::Type(ty) => Datum::Type(ty),
            _ => List(x.items()?),
        },
        ("getElementType", [Datum::Attr(attr)]) => match *attr.kind() {
            AttrKind::DenseArray { element, .. } => Datum::Type(element),
            _ => Datum::Type(attr.ty()?.element()),
        },
        _ => {
            return on_numbers(word, arguments)
                .or_else(|| on_types(word, arguments))
                .or_else(|| on_lists(word, arguments));
        }
    })
}

fn on_numbers(word: &str, arguments: &[Datum]) -> Option<Datum> {
    Some(Int(match (word, arguments) {
        ("negated", &[Int(a)]) => a.checked_neg()?,
        ("~", &[Int(a)]) => !a,
        (_, &[Int(a), Int(b)]) => match word {
            "+" => a.checked_add(b)?,
            "-" => a.checked_sub(b)?,
            "*" => a.checked_mul(b)?,
            "/" => a.checked_div(b)?,
            "%" => a.checked_rem(b)?,
            "<<" => a.checked_shl(b.try_into().ok()?)?,
            "&" => a & b,
            "|" => a | b,
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            ">" => (a > b).into(),
            ">=" => (a >= b).into(),
            _ => return None,
        },
        _ => return None,
    }))
}

fn flattened(ty: Type) -> Vec<Type> {
    if let TypeKind::Tuple(members) = *ty.kind() {
        members.iter().flat_map(|&member| flattened(member)).collect()
    } else {
        vec![ty]
    }
}

fn on_types(word: &str, arguments: &[Datum]) -> Option<Datum> {
    let sizes = |list: &Datum| list.each(|size| i64::try_from(size.int()?).ok());
    let made = match (word, arguments) {
        ("scalar", [Datum::Name("index")]) => Type::INDEX,
        ("scalar", [Datum::Name("none")]) => Type::NONE,
        ("scalar", [Datum::Name(name)]) => Type::get(TypeKind::Float(FloatKind::from_name(name)?)),
        ("integer", &[Int(width @ 0..0x100_0000)]) => Type::int(width as u32),
        ("integer", &[Int(width @ 0..0x100_0000), Int(sign)]) => {
            Type::integer(width as u32, if sign == 0 { Signedness::Unsigned } else { Signedness::Signed })
        }
        ("ComplexType", [element]) => Type::get(TypeKind::Complex(element.ty()?)),
        ("RankedTensorType", [shape, element]) => {
            Type::get(TypeKind::Tensor { shape: Some(&sizes(shape)?), element: element.ty()?, encoding: None })
        }
        ("VectorType", [shape, element, scalable @ ..]) => {
            let shape = shape.int().map_or_else(|| sizes(shape), |size| Some(vec![size.try_into().ok()?]));
            let shape = shape.filter(|shape| shape.len() <= 64 && shape.iter().all(|&size| size > 0))?;
            let flags = scalable.first().map_or(Some(Vec::new()), sizes)?;
            let scalable = flags.iter().take(shape.len()).rfold(0, |bits, &flag| bits << 1 | u64::from(flag != 0));
            Type::get(TypeKind::Vector { shape: &shape, scalable, element: element.ty()? })
        }
        (_, [first, rest @ ..]) => return about_type(word, first.ty()?, rest),
        _ => return None,
    };
    Some(Datum::Type(made))
}

fn about_type(word: &str, ty: Type, arguments: &[Datum]) -> Option<Datum> {
    let is_shaped = ty.element() != ty;
    Some(match (word, *ty.kind(), arguments) {
        ("getElementType", TypeKind::Complex(element), []) => Datum::Type(element),
        ("getElementType", _, []) if is_shaped => Datum::Type(ty.element()),
        ("hasRank", _, []) if is_shaped => ty.shape().is_some().into(),
        ("hasStaticShape", _, []) if is_shaped => {
            ty.shape().is_some_and(|shape| shape.iter().all(|&size| size >= 0)).into()
        }
        ("getRank", _, []) => Int(ty.shape()?.len() as i128),
        ("getShape", _, []) => numbers(ty.shape()?),
        ("getNumElements", _, []) => Int(ty.element_count()? as i128),
        ("getDimSize", _, &[Int(index)]) => Int((*ty.shape()?.get(usize::try_from(index).ok()?)?).into()),
        ("getScalableDims", TypeKind::Vector { shape, scalable, .. }, []) => {
            List((0..shape.len()).map(|at| (scalable >> at & 1 == 1).into()).collect())
        }
        ("isStrided", TypeKind::MemRef { layout, .. }, [])
            if layout.is_none_or(|layout| matches!(layout.kind(), AttrKind::Strided { .. })) =>
        {
            true.into()
        }
        ("getWidth", _, []) => Int(ty.width()?.into()),
        ("getTypes", TypeKind::Tuple(members), []) => types(members),
        ("getFlattenedTypes", _, []) => types(&flattened(ty)),
        ("getTypeID", _, []) => Datum::Name(classes::of_type(ty)?),
        _ => return None,
    })
}

fn on_lists(word: &str, arguments: &[Datum]) -> Option<Datum> {
    if let ("repeated", &[Int(count), ref item]) = (word, arguments) {
        return Some(List(vec![item.clone(); usize::try_from(count).ok().filter(|&count| count <= LONGEST)?].into()));
    }
    let (first, rest) = arguments.split_first()?;
    let (items, all_types) = (first.items()?, |list: &Datum| list.each(Datum::ty));
    Some(match (word, rest) {
        ("size", []) => Int(items.len() as i128),
        ("only", []) => items.first().cloned().unwrap_or(Datum::Null),
        ("front", []) => items.first()?.clone(),
        ("back", []) => items.last()?.clone(),
        ("at", &[Int(index)]) => items.get(usize::try_from(index).ok()?)?.clone(),
        ("drop_front", []) => List(items.split_first()?.1.into()),
        ("drop_back", []) => List(items.split_last()?.1.into()),
        ("joined", [other]) => List([items, other.items()?].concat().into()),
        ("is_contained", [wanted]) => first.each(|item| item.equals(wanted))?.contains(&true).into(),
        ("all_equal", []) => (!first.each(|item| item.equals(&items[0]))?.contains(&false)).into(),
        ("is_sorted", []) => first.each(Datum::int)?.is_sorted().into(),
        ("adjacent_find", [_]) => {
            Int(first.each(Datum::int)?.windows(2).position(|pair| pair[0] == pair[1]).unwrap_or(items.len()) as i128)
        }
        ("compatible", []) => shapes::are_compatible(&all_types(first)?).into(),
        ("same_rank", []) => shapes::have_one_rank(&all_types(first)?).into(),
        ("broadcastable", [results]) => shapes::broadcast_to(&all_types(first)?, &all_types(results)?).into(),
        ("elementwise", [results]) => shapes::map_to(&all_types(first)?, &all_types(results)?).into(),
        _ => return None,
    })
}
