//! The helpers of the rules for `gpu` ops.

use super::{SpirvConversion, lowering, values};
use crate::dialect::gpu::{Dimension, MMAMatrixType, PrintfOp, RotateOp};
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Attr, Enum, Name, OpClass, OpState, Type, Value};
use crate::rewrite::{Outcome, Rewriter};

pub(super) fn launch_value(axis: Dimension, builtin: BuiltIn, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let target = SpirvConversion::of(rw)?;
    // In Vulkan these have 32 bits; in OpenCL, those of an address.
    let element = if target.is_shader() { Type::I32 } else { target.address_type() };
    let all = lowering::load_builtin(builtin, Type::vector(3, element), rw);
    let one = CompositeExtractOp::build(all.ty(rw).element(), all, &[axis.value().into()], rw).component(rw);
    Ok(values::resize(one, target.index_type(), false, rw))
}

pub(super) fn subgroup_value(builtin: BuiltIn, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    Ok(values::resize(lowering::load_builtin(builtin, Type::I32, rw), SpirvConversion::of(rw)?.index_type(), false, rw))
}

pub(super) fn lane_id(rw: &mut Rewriter<'_>) -> Value {
    lowering::load_builtin(BuiltIn::SubgroupLocalInvocationId, Type::I32, rw)
}

/// The workgroup size of the function that is being converted, if it is an entry point that fixes one.
pub(super) fn workgroup_size(rw: &Rewriter<'_>) -> Option<&'static [i64]> {
    let (function, outer) = rw.scope().owner.map(|(function, outer)| (function, *outer))?;
    EntryPointABIAttr::cast(function.attr(ENTRY_POINT_ABI, &outer)?)?.workgroup_size()
}

pub(super) fn fixed_size(axis: Dimension, rw: &mut Rewriter<'_>) -> Option<Value> {
    let size = *workgroup_size(rw)?.get(axis.value() as usize)?;
    Some(values::int(rw.convert_type(Type::INDEX).ok()?, size.into(), rw))
}

fn subgroup_size(rw: &Rewriter<'_>) -> Option<i32> {
    Some(SpirvConversion::of(rw).ok()?.env.attr().limits().subgroup_size())
}

/// A finished binary may meet a device with larger subgroups than its target states.
pub(super) fn fills_subgroup(width: Value, rw: &Rewriter<'_>) -> bool {
    !values::is_standalone(rw)
        && width
            .constant(rw)
            .and_then(Attr::as_int)
            .is_some_and(|width| Some(width) == subgroup_size(rw).map(i128::from))
}

pub(super) fn group_operation(cluster: Option<i32>, _: &Rewriter<'_>) -> GroupOperation {
    if cluster.is_some() { GroupOperation::ClusteredReduce } else { GroupOperation::Reduce }
}

pub(super) fn cluster_size(cluster: Option<i32>, rw: &mut Rewriter<'_>) -> Outcome<Option<Value>> {
    Ok(cluster.map(|size| values::int(Type::I32, size.into(), rw)))
}

pub(super) fn is_unclustered(cluster: Option<i32>, _: &Rewriter<'_>) -> bool {
    cluster.is_none()
}

pub(super) fn rotate(op: RotateOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (value, width, lanes) =
        (op.adaptor(rw)?.value, op.width(rw), subgroup_size(rw).ok_or("it has no SPIR-V target")?);
    ensure!(width <= lanes, "its width is more than the target's subgroup size, {lanes}");
    let (offset, ring) = (values::int(Type::I32, op.offset(rw).into(), rw), values::int(Type::I32, width.into(), rw));
    let rotated = GroupNonUniformRotateKHROp::build(Scope::Subgroup, value, offset, Some(ring), rw).result(rw);
    let valid = if width == lanes {
        values::int(Type::I1, 1, rw)
    } else {
        values::compare::<ULessThanOp>(lane_id(rw), ring, rw)
    };
    rw.replace(op, &[rotated, valid])
}

pub(super) fn matrix_layout(transposed: bool, _: &Rewriter<'_>) -> CooperativeMatrixLayoutKHR {
    if transposed { CooperativeMatrixLayoutKHR::ColumnMajor } else { CooperativeMatrixLayoutKHR::RowMajor }
}

pub(super) fn matrix_stride(stride: i64, rw: &mut Rewriter<'_>) -> Option<Value> {
    Some(values::constant(Attr::int(Type::I32, stride.into())?, rw))
}

/// SPIR-V takes the signs of a product from these flags, and not from its types. MLIR sets none, and so `opt` does not.
pub(super) fn matrix_signs(a: Value, b: Value, rw: &Rewriter<'_>) -> Outcome<Option<CooperativeMatrixOperandsKHR>> {
    use CooperativeMatrixOperandsKHR as Signs;
    let is_signed = |matrix: Value| MMAMatrixType::cast(matrix.ty(rw)).is_some_and(|ty| ty.element().is_signed());
    let factors = [(a, Signs::ASigned), (b, Signs::BSigned)].into_iter();
    let signed = factors.filter(|&(matrix, _)| values::is_whole(rw) && is_signed(matrix));
    let signs = signed.map(|(_, sign)| sign).reduce(|all, sign| all | sign);
    Ok(signs.map(|signs| signs | Signs::CSigned | Signs::ResultSigned))
}

pub(super) fn matrix_position(at: Attr, _: &Rewriter<'_>) -> Option<Vec<i64>> {
    Some(vec![i32::try_from(at.as_int()?).ok()?.into()])
}

/// The name that `kernel` has given the global with the format of `op`.
pub(super) const FORMAT_SYMBOL: &str = "spirv.format";

pub(super) fn printf(op: PrintfOp, rw: &mut Rewriter<'_>) -> Outcome {
    if !values::target_has(Capability::Kernel, rw) {
        let (Opcode { set, number }, mut state) = (Opcode::DEBUG_PRINTF, OpState::new(InstructionOp::def()));
        state.attr("opcode", Attr::i32(number as i32)).attr("set", Attr::string(set));
        state.attr("literals", Attr::array(&[StringAttr::get(op.format(rw)).attr()])).operands(&op.adaptor(rw)?.args);
        rw.insert(&mut state);
        return rw.replace(op, &[]);
    }
    let name = op.op().attr(FORMAT_SYMBOL, rw).and_then(Attr::as_name).unwrap_or_else(|| Name::new(""));
    let ty = rw
        .scope()
        .lookup(name)
        .and_then(|(global, table)| symbol_type(global, table))
        .ok_or("it is outside a kernel module")?;
    let text = AddressOfOp::build(ty, name, rw).pointer(rw);
    let format = rw.emit::<BitcastOp>(PointerType::to(Type::I8, StorageClass::UniformConstant).ty(), &[text]);
    CLPrintfOp::build(Type::I32, format, &op.adaptor(rw)?.args, rw);
    rw.replace(op, &[])
}
