//! What instructions give for constant operands. Folding and specialization both ask here.

use super::grammar::Op as Core;
use super::*;
use crate::ir::{Attr, Body, Op, Type};
use crate::rewrite::constant::{Lane, Number, lanewise};

/// The value of an op with one result, if its operands are constants and the result is defined.
pub(super) fn op(op: Op, body: &Body) -> Option<Attr> {
    let constant = |&value: &crate::ir::Value| Some((value.constant(body)?, value.ty(body)));
    let operands: smallvec::SmallVec<[_; 3]> = op.operands(body).iter().map(constant).collect::<Option<_>>()?;
    let literals = op.attrs(body).find_map(|(_, attr)| attr.as_array()).unwrap_or(&[]);
    let literals: Vec<_> =
        literals.iter().map(|literal| literal.as_int().map(|value| value as i64)).collect::<Option<_>>()?;
    let opcode = Opcode::of(op.def(body)).filter(|opcode| opcode.set.is_empty())?;
    instruction(Core::from_u32(opcode.number)?, op.result(0, body).ty(body), &operands, &literals)
}

/// Likewise for an instruction with these constants and literal words.
pub(super) fn instruction(op: Core, ty: Type, operands: &[(Attr, Type)], literals: &[i64]) -> Option<Attr> {
    let definite = |(value, ty): (Attr, Type)| Attr::zero(ty).filter(|_| value.ty().is_none()).unwrap_or(value);
    match (op, operands) {
        (Core::CompositeExtract, &[whole]) => {
            let part =
                |(value, ty), &index: &i64| constant_part(value, ty, index as usize).zip(part_type(ty, index as usize));
            literals.iter().try_fold(whole, part).filter(|part| part.1 == ty).map(definite)
        }
        (Core::CompositeInsert, &[part, whole]) => insert(part.0, whole, literals, 0),
        (Core::VectorShuffle, &[first, second]) => {
            let length = first.1.vector_length()? as i64;
            let pick = |&index: &i64| match index {
                ..0 => Some(0),
                _ if index < length => definite(first).bits_at(index as usize),
                _ => definite(second).bits_at((index - length) as usize),
            };
            (Some(literals.len()) == ty.vector_length())
                .then_some(Attr::from_bits(ty, &literals.iter().map(pick).collect::<Option<Vec<_>>>()?))
        }
        (Core::Select, &[condition, yes, no]) => match definite(condition).as_bool() {
            Some(holds) => Some(if holds { yes.0 } else { no.0 }),
            None => lanewise(ty, [condition, yes, no].map(definite), |[c, a, b]| {
                Some(if c.bits != 0 { a } else { b }.unsigned().into())
            }),
        },
        (_, &[a]) => lanewise(ty, [definite(a)], |[a]| unary(op, a)),
        (_, &[a, b]) => lanewise(ty, [a, b].map(definite), |[a, b]| binary(op, a, b).map(Number::Int)),
        _ => None,
    }
}

fn insert(part: Attr, (whole, ty): (Attr, Type), indices: &[i64], depth: usize) -> Option<Attr> {
    let Some(&at) = indices.get(depth) else { return Some(part) };
    let count = part_count(ty).filter(|&count| count < 1 << 16)?;
    let mut parts: Vec<_> = (0..count).map(|index| constant_part(whole, ty, index)).collect::<Option<_>>()?;
    let old = parts.get_mut(at as usize)?;
    *old = insert(part, (*old, part_type(ty, at as usize)?), indices, depth + 1)?;
    Some(composite(ty, &parts))
}

/// The constant of type `ty` with these parts.
pub(super) fn composite(ty: Type, parts: &[Attr]) -> Attr {
    if ty.shape().is_none() {
        return Attr::array(parts);
    }
    Attr::from_bits(ty, &parts.iter().map(|part| part.bits_at(0).unwrap_or(0)).collect::<Vec<_>>())
}

fn unary(op: Core, a: Lane) -> Option<Number> {
    Some(match op {
        Core::SNegate => Number::Int(-a.signed()),
        Core::Not | Core::LogicalNot => Number::Int(!a.signed()),
        Core::SConvert => Number::Int(a.signed()),
        Core::UConvert => Number::Int(a.unsigned()),
        Core::FConvert => Number::Float(a.float()?),
        Core::QuantizeToF16 => Number::Float(crate::ir::FloatKind::F16.quantize(a.float()?)?),
        _ => return None,
    })
}

fn binary(op: Core, a: Lane, b: Lane) -> Option<i128> {
    use Core::*;
    let (s, t, u, v) = (a.signed(), b.signed(), a.unsigned(), b.unsigned());
    let divides = t != 0 && !(a.is_minimum() && t == -1);
    let shifts = v < a.width().into();
    Some(match op {
        IAdd => s + t,
        ISub => s - t,
        IMul => s * t,
        SDiv if divides => s / t,
        SRem if divides => s % t,
        SMod if divides => (s % t + t) % t,
        UDiv => u.checked_div(v)?,
        UMod => u.checked_rem(v)?,
        BitwiseAnd | LogicalAnd => u & v,
        BitwiseOr | LogicalOr => u | v,
        BitwiseXor => u ^ v,
        ShiftLeftLogical if shifts => u << v,
        ShiftRightLogical if shifts => u >> v,
        ShiftRightArithmetic if shifts => s >> v,
        IEqual | LogicalEqual => (u == v).into(),
        INotEqual | LogicalNotEqual => (u != v).into(),
        SLessThan => (s < t).into(),
        SLessThanEqual => (s <= t).into(),
        SGreaterThan => (s > t).into(),
        SGreaterThanEqual => (s >= t).into(),
        ULessThan => (u < v).into(),
        ULessThanEqual => (u <= v).into(),
        UGreaterThan => (u > v).into(),
        UGreaterThanEqual => (u >= v).into(),
        _ => return None,
    })
}
