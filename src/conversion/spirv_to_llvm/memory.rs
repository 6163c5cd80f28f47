//! Variables, addresses, loads and stores. Where LLVM would lay a type out otherwise than SPIR-V says, addresses are
//! counted in bytes and a composite moves part by part.

use super::types::is_natural;
use crate::dialect::llvm::{self, AllocaOp, AtomicOrdering, Emit, GEPOp, GepIndex, MulOp, SExtOp};
use crate::dialect::spirv::layout::{Laid, Step};
use crate::dialect::spirv::{
    AccessChainOp, InBoundsAccessChainOp, MemoryAccess, MemorySemantics, PointerType, VariableOp,
};
use crate::ensure;
use crate::ir::{Attr, Body, Builder, Enum, Op, OpClass, Point, Type, Value, Values};
use crate::rewrite::{Outcome, Rewriter};

/// The most parts that one load or store is split into.
const MOST_PARTS: usize = 1 << 16;

fn constant_index(index: Value, body: &Body) -> Option<i64> {
    index.constant(body)?.as_int()?.try_into().ok().filter(|&index| index >= 0)
}

/// What a pointer of the source points to. Only the chain that made it knows the layout of a matrix.
fn pointee(pointer: Value, body: &Body) -> Option<Laid> {
    let (mut root, mut chains) = (pointer, Vec::new());
    let is_chain = |op: &Op| op.is::<AccessChainOp>(body) || op.is::<InBoundsAccessChainOp>(body);
    let stops = |pointer: Value| {
        Laid::pointee(pointer.ty(body)).is_none_or(|laid| laid.member(0).is_some() || laid.element().is_none())
    };
    while let Some((&base, indices)) =
        root.defining_op(body).filter(|op| is_chain(op) && !stops(root)).and_then(|op| op.operands(body).split_first())
    {
        chains.push(indices);
        root = base;
    }
    let step = |laid: Laid, &index: &Value| Some(laid.step(constant_index(index, body)).ok()?.1);
    chains.into_iter().rev().flatten().try_fold(Laid::pointee(root.ty(body))?, step)
}

/// The converted pointer, what it points to, and that as an LLVM type.
fn target(pointer: Value, rw: &mut Rewriter<'_>) -> Outcome<(Value, Laid, Type)> {
    let laid = pointee(pointer, rw).ok_or("a struct's member must be chosen by a constant")?;
    Ok((rw.converted(pointer)?, laid, rw.convert_type(laid.ty)?))
}

/// The type of the memory that holds a `laid`.
pub(super) fn storage(laid: Laid, converted: Type) -> Type {
    if is_natural(laid, converted) { converted } else { llvm::ArrayType::get((laid.size() + 7) / 8, Type::I64).ty() }
}

pub(super) fn variable(op: VariableOp, rw: &mut Rewriter<'_>) -> Outcome {
    let pointer = op.pointer(rw);
    let laid = pointee(pointer, rw).ok_or("needs a pointer")?;
    let (ty, held, here) = (rw.type_of(pointer)?, rw.convert_type(laid.ty)?, rw.point);
    // Anywhere but in the entry block, each visit would take more of the stack.
    if let Some(entry) = rw.entry().filter(|&entry| here.block(rw) != Some(entry)) {
        rw.point = Point::start(entry, rw);
    }
    let one = rw.i32(1);
    let address = AllocaOp::build(ty, one, storage(laid, held), rw).res(rw);
    rw.point = here;
    if let Some(initializer) = op.initializer(rw) {
        let value = rw.converted(initializer)?;
        let value = if value.ty(rw) == held { value } else { rw.load(held, value) };
        write(laid, value, address, Access::default(), rw)?;
    }
    rw.replace(op, &[address])
}

#[derive(Clone, Copy, Default)]
struct Access {
    flags: Option<MemoryAccess>,
    alignment: Option<u32>,
}

impl Access {
    fn mark(self, op: Op, body: &mut Body) {
        let flag = |flag| self.flags.filter(|flags| flags.contains(flag)).map(|_| Attr::unit());
        if self.flags.is_some() {
            body.set_attr(op, "volatile_", flag(MemoryAccess::Volatile));
            body.set_attr(op, "nontemporal", flag(MemoryAccess::Nontemporal));
            body.set_attr(op, "alignment", self.alignment.map(|bytes| Attr::i64(bytes.into())));
        }
    }

    fn of_part(self) -> Access {
        Access { alignment: None, ..self }
    }
}

fn parts(laid: Laid) -> Outcome<impl Iterator<Item = (usize, (i64, Laid))>> {
    ensure!(
        laid.size() as usize <= 16 * MOST_PARTS && laid.count() <= MOST_PARTS,
        "{} is too large to move part by part",
        laid.ty
    );
    Ok(laid.parts().enumerate())
}

fn read(laid: Laid, ty: Type, address: Value, access: Access, b: &mut Builder<'_>) -> Outcome<Value> {
    if is_natural(laid, ty) {
        let load = llvm::LoadOp::build(ty, address, b);
        access.mark(load.op(), b);
        return Ok(load.res(b));
    }
    let empty = b.poison(ty);
    parts(laid)?.try_fold(empty, |whole, (index, (offset, part))| {
        let address = b.offset_by(address, offset);
        let part =
            read(part, llvm::part_type(ty, &[index as i64]).unwrap_or(ty.element()), address, access.of_part(), b)?;
        Ok(b.with_part(whole, index, part))
    })
}

fn write(laid: Laid, value: Value, address: Value, access: Access, b: &mut Builder<'_>) -> Outcome {
    if is_natural(laid, value.ty(b)) {
        access.mark(llvm::StoreOp::build(value, address, b).op(), b);
        return Ok(());
    }
    parts(laid)?.try_for_each(|(index, (offset, part))| {
        write(part, b.part(value, index), b.offset_by(address, offset), access.of_part(), b)
    })
}

pub(super) fn load(
    pointer: Value,
    flags: Option<MemoryAccess>,
    alignment: Option<u32>,
    rw: &mut Rewriter<'_>,
) -> Outcome<Value> {
    let (address, laid, ty) = target(pointer, rw)?;
    read(laid, ty, address, Access { flags, alignment }, rw)
}

pub(super) fn store(
    pointer: Value,
    value: Value,
    flags: Option<MemoryAccess>,
    alignment: Option<u32>,
    rw: &mut Rewriter<'_>,
) -> Outcome {
    let (address, laid, _) = target(pointer, rw)?;
    write(laid, value, address, Access { flags, alignment }, rw)
}

fn stepped(address: Value, index: Value, stride: i64, b: &mut Builder<'_>) -> Value {
    if let Some(bytes) = constant_index(index, b).and_then(|index| stride.checked_mul(index)) {
        return b.offset_by(address, bytes);
    }
    let index = b.resize::<SExtOp>(index, Type::I64);
    let bytes = b.with::<MulOp>(index, stride);
    b.offset(address, bytes)
}

pub(super) fn stepped_chain(base: Value, element: Value, indices: Values, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    chain(base, Some(element), indices, rw)
}

pub(super) fn chain(base: Value, mut element: Option<Value>, indices: Values, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let (mut address, mut laid, ty) = target(base, rw)?;
    let is_natural = is_natural(laid, ty);
    if !is_natural || PointerType::cast(base.ty(rw)).and_then(PointerType::stride).is_some() {
        let stride = laid.pointer_stride(base.ty(rw));
        address = element.take().map_or(address, |element| stepped(address, element, stride, rw));
    }
    let mut path = Vec::with_capacity(indices.len() + 1);
    for &index in &indices {
        let known = constant_index(index, rw);
        let (step, part) = laid.step(known)?;
        match (step, known) {
            (Step::Member(_), Some(member)) if is_natural => path.push(GepIndex::Constant(member)),
            _ if is_natural => path.push(GepIndex::Dynamic(index)),
            (Step::Member(offset), _) => address = rw.offset_by(address, offset),
            (Step::Element(stride), _) => address = stepped(address, index, stride, rw),
        }
        laid = part;
    }
    if !is_natural {
        return Ok(address);
    }
    let index_type = indices.first().map_or(Type::I32, |index| index.ty(rw));
    path.insert(0, GepIndex::Dynamic(element.unwrap_or_else(|| rw.integer(index_type, 0))));
    Ok(GEPOp::at(address.ty(rw), address, ty, &path, rw))
}

pub(super) fn ordering(semantics: MemorySemantics, _: &Body) -> Option<AtomicOrdering> {
    let table = [
        (MemorySemantics::SequentiallyConsistent, AtomicOrdering::SeqCst),
        (MemorySemantics::AcquireRelease, AtomicOrdering::AcqRel),
        (MemorySemantics::Acquire, AtomicOrdering::Acquire),
        (MemorySemantics::Release, AtomicOrdering::Release),
    ];
    Some(table.into_iter().find(|row| semantics.contains(row.0)).map_or(AtomicOrdering::Monotonic, |row| row.1))
}
