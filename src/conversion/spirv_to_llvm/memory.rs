//! Variables, addresses, loads and stores. Where LLVM would lay a type out otherwise than SPIR-V says, addresses are
//! counted in bytes and a composite moves part by part.

use super::types::is_natural;
use crate::conversion::memory::{Atomic, Lowered, Memory, Place, lower};
use crate::dialect::llvm::{self, AllocaOp, AtomicOrdering, Emit, GEPOp, GepIndex, MulOp, PtrToIntOp, SExtOp};
use crate::dialect::spirv::layout::{Laid, Step};
use crate::dialect::spirv::{self, AccessChainOp, InBoundsAccessChainOp, MemoryAccess, MemorySemantics, PointerType};
use crate::dialect::spirv::{VariableOp, view::CoreView};
use crate::ensure;
use crate::ir::{Attr, Body, Builder, Enum, Op, OpClass, Point, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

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
    /// How `op` reads and how it writes. With operands that no record holds, it is taken to be volatile.
    fn both(op: Op, body: &Body) -> [Access; 2] {
        if let Some(load) = spirv::LoadOp::cast(op, body) {
            [Access { flags: load.memory_access(body), alignment: load.alignment(body) }; 2]
        } else if let Some(store) = spirv::StoreOp::cast(op, body) {
            [Access { flags: store.memory_access(body), alignment: store.alignment(body) }; 2]
        } else if let Some(copy) = spirv::CopyMemoryOp::cast(op, body) {
            let read = Access { flags: copy.source_memory_access(body), alignment: copy.source_alignment(body) };
            [read, Access { flags: copy.memory_access(body), alignment: copy.alignment(body) }]
        } else {
            [Access { flags: Some(MemoryAccess::Volatile), alignment: None }; 2]
        }
    }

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

/// Memory whose addresses are taken on trust.
struct Unchecked<'r, 'a> {
    rw: &'r mut Rewriter<'a>,
    op: Op,
    view: &'r CoreView,
}

impl<'a> Memory<'a> for Unchecked<'_, 'a> {
    type Held = Value;
    type Error = NoMatch;

    fn builder(&mut self) -> &mut Builder<'a> {
        self.rw
    }

    fn source_type(&self, source: Value) -> Type {
        source.ty(self.rw)
    }

    fn number_type(&mut self, ty: Type) -> Outcome<Type> {
        self.rw.convert_type(ty)
    }

    fn number(&mut self, source: Value) -> Outcome<Value> {
        self.rw.converted(source)
    }

    fn held(&mut self, source: Value) -> Outcome<Value> {
        self.rw.converted(source)
    }

    fn hold(number: Value) -> Value {
        number
    }

    fn address(&mut self, source: Value) -> Outcome<Value> {
        let pointer = self.rw.converted(source)?;
        Ok(self.rw.convert::<PtrToIntOp>(pointer, Type::I64))
    }

    fn load(&mut self, source: Value) -> Outcome<Value> {
        let (address, laid, ty) = target(source, self.rw)?;
        read(laid, ty, address, Access::both(self.op, self.rw)[0], self.rw)
    }

    fn store(&mut self, source: Value, value: Value) -> Outcome {
        let (address, laid, _) = target(source, self.rw)?;
        write(laid, value, address, Access::both(self.op, self.rw)[1], self.rw)
    }

    fn atomic(&mut self, source: Value, ty: Type, atomic: Atomic) -> Outcome<Value> {
        let (address, b, strongest) = (self.rw.converted(source)?, &mut **self.rw, AtomicOrdering::SeqCst);
        Ok(match atomic {
            Atomic::Load => llvm::LoadOp::build(ty, address, b).set_ordering(strongest, b).res(b),
            Atomic::Update(update, value) => {
                let ordering = self.view.semantics.first().and_then(|&semantics| ordering(semantics, b));
                llvm::AtomicRMWOp::build(update, address, value, ordering.unwrap_or(strongest), b).res(b)
            }
            Atomic::CompareExchange { expected, value } => {
                let both = llvm::CmpXchgOp::build(address, expected, value, strongest, strongest, b).res(b);
                b.part(both, 0)
            }
        })
    }
}

/// A load, a store, a copy, an atomic or a comparison of pointers.
pub(super) fn instruction(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let view = CoreView::of(op, rw, |value| Some(constant_index(value, rw)? as u32))?.ok_or(NoMatch::SILENT)?;
    rw.see_converted();
    match lower(&view, op.result_types(rw).first().copied(), &mut Unchecked { rw, op, view: &view })? {
        Lowered::Not => Err(NoMatch::SILENT),
        Lowered::Done(result) => rw.replace(op, result.as_slice()),
    }
}

/// The address of a place that is counted from `start`.
fn address_of(place: &Place, start: Value, b: &mut Builder<'_>) -> Value {
    let start = b.offset_by(start, place.offset);
    place.terms.iter().fold(start, |address, &(index, stride)| {
        let index = b.resize::<SExtOp>(index, Type::I64);
        let bytes = b.with::<MulOp>(index, stride);
        b.offset(address, bytes)
    })
}

pub(super) fn stepped_chain(base: Value, element: Value, indices: Values, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    chain(base, Some(element), indices, rw)
}

pub(super) fn chain(base: Value, mut element: Option<Value>, indices: Values, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let (start, mut laid, ty) = target(base, rw)?;
    let (is_natural, mut place) = (is_natural(laid, ty), Place::of(laid));
    let has_stride = PointerType::cast(base.ty(rw)).and_then(PointerType::stride).is_some();
    if let Some(element) = element.take_if(|_| !is_natural || has_stride) {
        place.advance(element, constant_index(element, rw), laid.pointer_stride(base.ty(rw)));
    }
    if !is_natural {
        indices.iter().try_for_each(|&index| place.descend(index, constant_index(index, rw)))?;
        return Ok(address_of(&place, start, rw));
    }
    // LLVM counts these bytes itself, from the indices.
    let (address, mut path) = (address_of(&place, start, rw), Vec::with_capacity(indices.len() + 1));
    for &index in &indices {
        let known = constant_index(index, rw);
        let (step, part) = laid.step(known)?;
        laid = part;
        path.push(
            known.filter(|_| matches!(step, Step::Member(_))).map_or(GepIndex::Dynamic(index), GepIndex::Constant),
        );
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
