//! Atomic updates: their scope and semantics, and the loop for those that SPIR-V has no op for.

use super::memory::{self, Packed};
use super::scf::Construct;
use super::types::{Storage, storage_class};
use super::values::{self, binary};
use super::{SpirvConversion, lowering, reduce};
use crate::builtin::UnrealizedConversionCastOp as CastOp;
use crate::dialect::arith::AtomicRMWKind as Kind;
use crate::dialect::gpu::AllReduceOperation;
use crate::dialect::memref::AtomicRMWOp;
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Body, OpClass, Point, Type, Value};
use crate::rewrite::{Outcome, Rewriter};

pub(super) fn scope(view: Value, rw: &Rewriter<'_>) -> Outcome<Scope> {
    match storage_class(view.ty(rw))? {
        StorageClass::Workgroup => Ok(Scope::Workgroup),
        StorageClass::StorageBuffer
        | StorageClass::PhysicalStorageBuffer
        | StorageClass::CrossWorkgroup
        | StorageClass::Generic => Ok(Scope::Device),
        class => Err(format!("{class} memory cannot be updated atomically").into()),
    }
}

/// Vulkan wants an ordering to name the memory that it orders.
pub(super) fn semantics(view: Value, rw: &Rewriter<'_>) -> Outcome<MemorySemantics> {
    let memory = match scope(view, rw)? {
        _ if !SpirvConversion::of(rw)?.is_shader() => MemorySemantics::None,
        Scope::Workgroup => MemorySemantics::WorkgroupMemory,
        _ => MemorySemantics::UniformMemory,
    };
    Ok(MemorySemantics::AcquireRelease | memory)
}

/// Whether the element is what memory holds, and is wide enough for an atomic.
pub(super) fn is_direct(view: Value, rw: &Rewriter<'_>) -> bool {
    let element = view.ty(rw).element();
    let is_wide = element.width() >= Some(32) || element.is_float() || !values::is_whole(rw);
    is_wide && memory::storage_of(view, rw).is_ok_and(|storage| storage.word == element)
}

/// Whether a kernel must hold the floats that `op` updates as integers, to compare and exchange them.
pub(super) fn needs_bits(op: AtomicRMWOp, env: &TargetEnv, body: &Body) -> bool {
    let ty = op.value(body).ty(body);
    let capability = match (op.kind(body), ty) {
        (Kind::Assign, Type::F32) => return false,
        (Kind::Addf, Type::F32) => Capability::AtomicFloat32AddEXT,
        (Kind::Addf, Type::F64) => Capability::AtomicFloat64AddEXT,
        (Kind::Maxnumf | Kind::Minnumf, Type::F32) => Capability::AtomicFloat32MinMaxEXT,
        (Kind::Maxnumf | Kind::Minnumf, Type::F64) => Capability::AtomicFloat64MinMaxEXT,
        _ => return ty.is_float() || ty.width() < Some(32),
    };
    !env.has(capability)
}

fn operation(kind: Kind) -> Option<AllReduceOperation> {
    use AllReduceOperation as Operation;
    Some(match kind {
        Kind::Addf | Kind::Addi => Operation::Add,
        Kind::Mulf | Kind::Muli => Operation::Mul,
        Kind::Andi => Operation::And,
        Kind::Ori => Operation::Or,
        Kind::Xori => Operation::Xor,
        Kind::Maxs => Operation::Maxsi,
        Kind::Maxu => Operation::Maxui,
        Kind::Mins => Operation::Minsi,
        Kind::Minu => Operation::Minui,
        Kind::Maximumf => Operation::Maximumf,
        Kind::Minimumf => Operation::Minimumf,
        Kind::Maxnumf => Operation::Maxnumf,
        Kind::Minnumf => Operation::Minnumf,
        _ => return None,
    })
}

/// The kind of atomic that does `operation` on integers.
pub(super) fn integer_kind(wanted: AllReduceOperation) -> Option<Kind> {
    [Kind::Addi, Kind::Andi, Kind::Ori, Kind::Xori, Kind::Maxs, Kind::Maxu, Kind::Mins, Kind::Minu]
        .into_iter()
        .find(|&kind| operation(kind) == Some(wanted))
}

/// Compares and exchanges the element's word until no other invocation has come between.
pub(super) fn lower_in_loop(op: AtomicRMWOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (view, element, adaptor) = (op.memref(rw), op.value(rw).ty(rw), op.adaptor(rw)?);
    let Storage { class, word, packed, .. } = memory::storage_of(view, rw)?;
    // The update itself is left to the rules for `arith`, which only some passes have.
    let update = |old: Value, rw: &mut Rewriter<'_>| -> Outcome<Value> {
        let Some(operation) = operation(op.kind(rw)) else { return Ok(adaptor.value) };
        let old = if old.ty(rw) == element { old } else { CastOp::build(&[element], &[old], rw).op().result(0, rw) };
        let new = reduce::combine(operation, old, op.value(rw), rw);
        rw.converted(new)
    };
    if matches!(class, StorageClass::Function | StorageClass::Private) {
        let old = memory::load(view, adaptor.indices.clone(), false, None, rw)?;
        memory::store(update(old, rw)?, view, adaptor.indices.clone(), false, None, rw)?;
        return rw.replace(op, &[old]);
    }
    ensure!(word.is_integer() && word.width() >= Some(32), "the target has no atomic '{}' on '{element}'", op.kind(rw));
    let (scope, semantics) = (scope(view, rw)?, semantics(view, rw)?);
    let packed = packed.map(|width| Packed::new(view, &adaptor.indices, word, width, rw)).transpose()?;
    let (pointer, place) = match packed {
        Some(packed) => (packed.pointer(rw), Some((packed.shift(rw), packed))),
        None => (lowering::element_pointer(view, &adaptor.indices, rw)?, None),
    };
    let element_of = |all: Value, rw: &mut Rewriter<'_>| {
        let stored = place.as_ref().map_or(all, |(shift, packed)| packed.extract(all, *shift, rw));
        memory::from_stored(stored, element, rw)
    };
    let with_element = |all: Value, stored: Value, rw: &mut Rewriter<'_>| {
        let Some((shift, packed)) = &place else { return stored };
        let mask = binary::<ShiftLeftLogicalOp>(packed.mask(rw), *shift, rw);
        let changes = binary::<BitwiseXorOp>(all, binary::<ShiftLeftLogicalOp>(stored, *shift, rw), rw);
        binary::<BitwiseXorOp>(all, binary::<BitwiseAndOp>(changes, mask, rw), rw)
    };
    let (seen, first) =
        (memory::variable(word, rw), AtomicLoadOp::build(pointer, scope, MemorySemantics::None, rw).result(rw));
    let construct = Construct::repeat(rw);
    let (header, back) = (construct.block(&[word], rw), construct.block(&[], rw));
    construct.enter(|rw| BranchOp::build(&[first], header, rw), rw);
    rw.point = Point::End(header);
    let expected = header.arguments(rw)[0];
    let stored = memory::to_stored(update(element_of(expected, rw)?, rw)?, element, word, rw)?;
    let wanted = with_element(expected, stored, rw);
    let found = AtomicCompareExchangeOp::build(pointer, scope, semantics, MemorySemantics::None, wanted, expected, rw)
        .result(rw);
    StoreOp::build(seen, found, rw);
    BranchConditionalOp::build(
        values::compare::<INotEqualOp>(found, expected, rw),
        &[],
        &[],
        back,
        construct.merge,
        rw,
    );
    rw.point = Point::End(back);
    BranchOp::build(&[found], header, rw);
    rw.point = Point::Before(op.op());
    let old = element_of(LoadOp::build(seen, rw).value(rw), rw)?;
    rw.replace(op, &[old])
}
