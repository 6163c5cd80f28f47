//! Lowers constants, and globals with their initial values.

use super::types::Storage;
use super::{SpirvConversion, values};
use crate::dialect::memref::GlobalOp;
use crate::dialect::spirv::{ArrayType, ConstantOp, GlobalVariableOp, StructType, part_count};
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

/// The elements of `value`, converted to `element`. A splat gives one.
fn converted_elements(value: Attr, source: Type, element: Type) -> Outcome<Vec<u64>> {
    let count = if value.splat_bits().is_some() { 1 } else { source.element_count().unwrap_or(1) };
    let lane = |index| {
        value.bits_at(index).map(|bits| Lane { bits, ty: source.element() }).ok_or("its elements are not known")
    };
    (0..count).map(|index| converted_bits(lane(index)?, element)).collect()
}

/// The value of an array with these elements.
fn array_value(bits: &[u64], count: usize, element: Type) -> Attr {
    Attr::from_bits(Type::get(TypeKind::Tensor { shape: Some(&[count as i64]), element, encoding: None }), bits)
}

/// Lowers a `memref.global` of a kernel module, whose memory `prepare` has chosen.
pub(super) fn lower_global(op: GlobalOp, rw: &mut Rewriter<'_>) -> Outcome {
    let memref = op.r#type(rw);
    let Storage { word, packed, pointer, .. } =
        if values::is_whole(rw) { SpirvConversion::of(rw)?.storage(memref)? } else { return Err(NoMatch::SILENT) };
    let value = op.initial_value(rw).filter(|&value| value != Attr::unit()).map(|value| {
        let wrapper = StructType::cast(pointer.pointee());
        let array = wrapper.map_or(pointer.pointee(), |wrapper| wrapper.members()[0]);
        let count = memref.element_count().filter(|&count| part_count(array) == Some(count) && packed.is_none());
        let count = count.ok_or_else(|| format!("the target cannot give a '{memref}' an initial value"))?;
        let array = array_value(&converted_elements(value, memref, word)?, count, word);
        Outcome::Ok(if wrapper.is_some() { Attr::array(&[array]) } else { array })
    });
    let value = value.transpose()?;
    GlobalVariableOp::build(pointer.ty(), op.sym_name(rw), rw).set_initial_value(value, rw);
    rw.replace(op, &[])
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
    let bits = converted_elements(value, source, element)?;
    let constant = match array {
        Some(_) => ConstantOp::build(ty, array_value(&bits, count, element), rw).constant(rw),
        None => values::constant(Attr::from_bits(ty, &bits), rw),
    };
    rw.replace(op, &[constant])
}
