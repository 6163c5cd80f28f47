//! The indices of `getelementptr`, of which some are constants and some operands.

use super::{ArrayType, GEPOp, StructType};
use crate::ensure;
use crate::ir::{Body, Builder, Scope, Type, Value, Values, Verdict};
use crate::text::{Parsed, Parser, Printer};
use smallvec::SmallVec;

const DYNAMIC: i64 = i32::MIN as i64;

/// One index of a `getelementptr`.
#[derive(Clone, Copy)]
pub(crate) enum GepIndex {
    Constant(i64),
    Dynamic(Value),
}

fn merged<'a>(dynamic: &'a [Value], raw: &'a [i64]) -> impl Iterator<Item = GepIndex> + 'a {
    let mut dynamic = dynamic.iter().copied().map(GepIndex::Dynamic);
    raw.iter().filter_map(move |&index| if index == DYNAMIC { dynamic.next() } else { Some(GepIndex::Constant(index)) })
}

fn split(indices: &[GepIndex]) -> (Values, SmallVec<[i64; 4]>) {
    let mut dynamic = Values::new();
    let raw = indices.iter().map(|&index| match index {
        GepIndex::Constant(index) => index,
        GepIndex::Dynamic(value) => {
            dynamic.push(value);
            DYNAMIC
        }
    });
    let raw = raw.collect();
    (dynamic, raw)
}

impl GEPOp {
    /// The address at `indices` from `base`, which points to `element`s. It is a `ty`.
    pub(crate) fn at(ty: Type, base: Value, element: Type, indices: &[GepIndex], builder: &mut Builder<'_>) -> Value {
        let (dynamic, raw) = split(indices);
        GEPOp::build(ty, base, &dynamic, &raw, element, builder).res(builder)
    }

    pub(crate) fn indices(self, body: &Body) -> impl Iterator<Item = GepIndex> + '_ {
        merged(self.dynamic_indices(body), self.raw_constant_indices(body))
    }
}

pub(super) fn parse_indices(parser: &mut Parser<'_>) -> Parsed<(Values, Vec<i64>)> {
    let index = |p: &mut Parser<'_>| {
        Ok(if p.at("%") { GepIndex::Dynamic(p.operand()?) } else { GepIndex::Constant(p.integer::<i32>()?.into()) })
    };
    let (dynamic, raw) = split(&parser.list("[", "]", index)?);
    Ok((dynamic, raw.to_vec()))
}

pub(super) fn print_indices(dynamic: &[Value], raw: &[i64], printer: &mut Printer<'_>) {
    printer.text("[").list(merged(dynamic, raw), |index, p| match index {
        GepIndex::Constant(index) => p.integer(index),
        GepIndex::Dynamic(value) => p.value(value),
    });
    printer.text("]");
}

pub(super) fn verify_gep(op: GEPOp, scope: &Scope<'_>) -> Verdict {
    let expected = op.raw_constant_indices(scope).iter().filter(|&&index| index == DYNAMIC).count();
    ensure!(op.dynamic_indices(scope).len() == expected, "needs {expected} dynamic indices");
    let mut ty = op.elem_type(scope);
    for index in op.indices(scope).skip(1) {
        let part = match (StructType::cast(ty), index) {
            (Some(record), GepIndex::Constant(index)) => record.members().get(index as usize).copied(),
            _ => ArrayType::cast(ty).map(ArrayType::element).or(ty.is_vector().then(|| ty.element())),
        };
        ty = part.ok_or_else(|| format!("has an index that names no part of {ty}"))?;
    }
    Ok(())
}

pub(super) fn with_flag(value: Type) -> Option<Type> {
    Some(StructType::get(false, &[value, Type::I1]).ty())
}
