//! Lowers constants.

use super::values;
use crate::dialect::spirv::{ArrayType, ConstantOp};
use crate::ensure;
use crate::ir::{Attr, Op, Type, TypeKind};
use crate::rewrite::constant::Lane;
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// The bits of the same number in the converted type.
fn converted_bits(lane: Lane, to: Type) -> Outcome<u64> {
    match (lane.float(), to.float_kind()) {
        _ if lane.ty == to => Ok(lane.bits),
        (Some(value), Some(kind)) => kind.encode(value).ok_or(NoMatch::SILENT),
        _ if lane.ty.is_float() => Ok(lane.bits),
        _ => {
            ensure!(Attr::int(to, lane.signed()).is_some(), "{} does not fit '{to}'", lane.signed());
            Ok(lane.signed() as u64)
        }
    }
}

pub(super) fn lower(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let (value, source) = (op.attr_at(0, rw).ok_or(NoMatch::SILENT)?, op.result(0, rw).ty(rw));
    let ty = rw.convert_type(if source.element_count() == Some(1) { source.element() } else { source })?;
    ensure!(value.bits_at(0).is_some(), "its elements are not known");
    if ty == source {
        let constant = ConstantOp::build(ty, value, rw);
        return rw.replace_with(op, constant);
    }
    let array = ArrayType::cast(ty);
    let (element, count) = (array.map_or(ty.element(), ArrayType::element), source.element_count().unwrap_or(1));
    let lane = |index| {
        value.bits_at(index).map(|bits| Lane { bits, ty: source.element() }).ok_or("its elements are not known")
    };
    let bits =
        (0..if value.splat_bits().is_some() { 1 } else { count }).map(|index| converted_bits(lane(index)?, element));
    let bits = bits.collect::<Outcome<Vec<_>>>()?;
    let constant = match array {
        Some(_) => {
            let flat = Type::get(TypeKind::Tensor { shape: Some(&[count as i64]), element, encoding: None });
            ConstantOp::build(ty, Attr::from_bits(flat, &bits), rw).constant(rw)
        }
        None => values::constant(Attr::from_bits(ty, &bits), rw),
    };
    rw.replace(op, &[constant])
}
