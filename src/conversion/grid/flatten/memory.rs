//! Barriers, and the accesses that [memory instructions](crate::conversion::memory) become.

use super::pointer::{Pointer, Region, Root, logical_parts};
use super::{Call, Flattener, Item, Result, Scalars, nothing};
use crate::conversion::grid::invocation::Input;
use crate::conversion::grid::ops::{AccessOp, Action, BarrierOp, SyncOp};
use crate::conversion::memory::{Atomic, Lowered, Memory, lower};
use crate::conversion::spirv_to_llvm::volatile;
use crate::dialect::llvm::{self, AtomicBinOp, AtomicOrdering, Emit, FenceOp, ICmpPredicate, ZExtOp};
use crate::dialect::spirv::layout::Laid;
use crate::dialect::spirv::{grammar::Op as Core, *};
use crate::ensure;
use crate::ir::{Builder, Diagnostic, Op, Type, Value, Values, Verdict};

/// The most scalars in one access.
const LONGEST_ACCESS: usize = 4;

/// The type in which memory holds a scalar.
pub(super) fn stored_type(ty: Type) -> Type {
    if ty == Type::I1 { Type::I8 } else { ty }
}

pub(super) fn size_of(ty: Type) -> i64 {
    llvm::size_and_alignment(stored_type(ty)).0 as i64
}

/// The offset of each scalar. Those of a logical pointer serve only to tell its parts apart.
fn scalar_offsets(laid: Laid, start: i64) -> Vec<i64> {
    let is_logical =
        |ty| PointerType::cast(ty).is_some_and(|ty| ty.storage_class() != StorageClass::PhysicalStorageBuffer);
    let own =
        |(offset, ty): (i64, Type)| (start + offset..).take(if is_logical(ty) { logical_parts().len() } else { 1 });
    laid.scalars().into_iter().flat_map(own).collect()
}

/// The accesses of one instruction, each within its pointer's region.
struct Checked<'r, 'a> {
    flattener: &'r mut Flattener<'a>,
    call: &'r Call<'r>,
    is_volatile: bool,
}

impl<'a> Memory<'a> for Checked<'_, 'a> {
    type Held = Scalars;
    type Error = Diagnostic;

    fn builder(&mut self) -> &mut Builder<'a> {
        &mut self.flattener.out
    }

    fn source_type(&self, source: Value) -> Type {
        source.ty(self.call.body)
    }

    fn number_type(&mut self, ty: Type) -> Result<Type> {
        Ok(self.flattener.scalar_types(ty)?[0])
    }

    fn number(&mut self, source: Value) -> Result<Value> {
        self.flattener.scalar(source, self.call)
    }

    fn held(&mut self, source: Value) -> Result<Scalars> {
        self.flattener.scalars(source, self.call)
    }

    fn hold(number: Value) -> Scalars {
        [number].into()
    }

    fn address(&mut self, source: Value) -> Result<Value> {
        let pointer = self.flattener.pointer(source, self.call)?;
        self.flattener.address(&pointer)
    }

    fn load(&mut self, source: Value) -> Result<Scalars> {
        let pointer = self.flattener.pointer(source, self.call)?;
        self.flattener.load_from(&pointer, self.is_volatile)
    }

    fn store(&mut self, source: Value, scalars: Scalars) -> Verdict {
        let pointer = self.flattener.pointer(source, self.call)?;
        self.flattener.store_to(&pointer, &scalars, self.is_volatile)
    }

    fn atomic(&mut self, source: Value, ty: Type, atomic: Atomic) -> Result<Value> {
        let Pointer { root: Root::Region(region), place } = self.flattener.pointer(source, self.call)? else {
            return Err("needs a pointer to a number in a buffer or in workgroup memory".into());
        };
        let (action, update, values) = match atomic {
            Atomic::Load => (Action::AtomicLoad, AtomicBinOp::Xchg, vec![]),
            Atomic::Update(update, value) => (Action::Update, update, vec![value]),
            Atomic::CompareExchange { expected, value } => {
                (Action::CompareExchange, AtomicBinOp::Xchg, vec![expected, value])
            }
        };
        let access = self.flattener.access(action, region, place.offset, &place.terms, &values, &[ty]);
        Ok(access.set_update(update, self.builder()).loaded(self.builder())[0])
    }
}

impl Flattener<'_> {
    pub(super) fn access(
        &mut self,
        action: Action,
        region: Region,
        offset: i64,
        terms: &[(Value, i64)],
        values: &[Value],
        results: &[Type],
    ) -> AccessOp {
        let (indices, strides): (Vec<_>, Vec<_>) = terms.iter().copied().unzip();
        let Region { base, size, flag, is_exclusive } = region;
        let access =
            AccessOp::build(results, base, size, flag, &indices, values, &strides, offset, action, &mut self.out);
        access.set_exclusive(is_exclusive, &mut self.out);
        access
    }

    /// Reads consecutive scalars of one type.
    pub(super) fn read(&mut self, region: Region, offset: i64, terms: &[(Value, i64)], types: &[Type]) -> Values {
        let stored: Vec<_> = types.iter().map(|&ty| stored_type(ty)).collect();
        let loaded = self.access(Action::Load, region, offset, terms, &[], &stored).loaded(&self.out);
        loaded
            .into_iter()
            .map(|value| if types[0] == Type::I1 { self.icmp_with(ICmpPredicate::Ne, value, 0) } else { value })
            .collect()
    }

    pub(super) fn write(&mut self, region: Region, offset: i64, terms: &[(Value, i64)], values: &[Value]) {
        let stored = |&value: &Value| {
            if self.type_of(value) == Type::I1 { self.convert::<ZExtOp>(value, stored_type(Type::I1)) } else { value }
        };
        let values: Vec<_> = values.iter().map(stored).collect();
        self.access(Action::Store, region, offset, terms, &values, &[]);
    }

    /// The scalars that a pointer points to, in runs that one access can move: each with its offset and its types.
    fn runs(&mut self, pointer: &Pointer) -> Result<Vec<(i64, Vec<Type>)>> {
        let (types, mut runs) = (self.scalar_types(pointer.place.laid.ty)?, Vec::<(i64, Vec<Type>)>::new());
        let is_private = matches!(pointer.root, Root::Private(_));
        ensure!(
            is_private || !types.contains(&llvm::pointer()),
            "keeps a logical pointer outside the invocation's own variables"
        );
        let offsets =
            if types.is_empty() { Vec::new() } else { scalar_offsets(pointer.place.laid, pointer.place.offset) };
        let longest = if matches!(pointer.root, Root::Region(_)) { LONGEST_ACCESS } else { 1 };
        for (offset, &ty) in offsets.into_iter().zip(&*types) {
            match runs.last_mut() {
                Some((start, run))
                    if run.len() < longest && run[0] == ty && offset - *start == size_of(ty) * run.len() as i64 =>
                {
                    run.push(ty)
                }
                _ => runs.push((offset, vec![ty])),
            }
        }
        Ok(runs)
    }

    /// Keeps LLVM from moving a volatile access out of its loop, or from merging it with another.
    fn pin(&mut self, region: Region, is_volatile: bool) {
        if is_volatile && !region.is_exclusive {
            FenceOp::build(AtomicOrdering::AcqRel, &mut self.out);
        }
    }

    fn load_from(&mut self, pointer: &Pointer, is_volatile: bool) -> Result<Scalars> {
        let mut scalars = Vec::new();
        for (offset, types) in self.runs(pointer)? {
            let (ty, pushed) = (types[0], self.push_constant_size);
            match pointer.root {
                Root::Private(index) => scalars.push(self.read_private(index, offset, &pointer.place.terms, ty)),
                Root::PushConstants
                    if pointer.place.terms.is_empty()
                        && ty != Type::I1
                        && (0..=pushed - size_of(ty)).contains(&offset) =>
                {
                    scalars.push(self.input(Input::Pushed(offset, ty)));
                }
                root => {
                    let region = self.region(root)?;
                    self.pin(region, is_volatile);
                    scalars.extend(self.read(region, offset, &pointer.place.terms, &types));
                }
            }
        }
        Ok(scalars.into())
    }

    pub(super) fn store_to(&mut self, pointer: &Pointer, mut scalars: &[Value], is_volatile: bool) -> Verdict {
        for (offset, types) in self.runs(pointer)? {
            let values = scalars.split_off(..types.len()).filter(|values| self.out.types_of(values)[..] == types[..]);
            let values = values.ok_or("stores a value of another type than its pointer's")?;
            match pointer.root {
                Root::Private(index) => self.write_private(index, offset, &pointer.place.terms, values[0]),
                Root::Region(region) => {
                    self.write(region, offset, &pointer.place.terms, values);
                    self.pin(region, is_volatile);
                }
                Root::PushConstants | Root::Buffers(_) => return Err("writes to memory that is read-only".into()),
            }
        }
        Ok(())
    }

    /// One thread runs a whole workgroup, so only a wider scope needs an instruction.
    fn fence(&mut self, scope: Scope) {
        if [Scope::Workgroup, Scope::Subgroup, Scope::Invocation].contains(&scope) {
            SyncOp::build(&mut self.out);
        } else {
            FenceOp::build(AtomicOrdering::AcqRel, &mut self.out);
        }
    }

    pub(super) fn memory_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let Some(view) = self.instruction(op, call)? else { return Ok(None) };
        match (view.core, &view.operands[..], &view.scopes[..]) {
            (Core::Load, &[source], _) if self.is_foreign(source, call) => {}
            (Core::MemoryBarrier, _, &[memory]) => self.fence(memory),
            (Core::ControlBarrier, _, &[execution, memory]) => {
                self.fence(memory);
                // The lanes of a batch are always together.
                if execution != Scope::Subgroup && self.batching.batches() > 1 {
                    let after = self.out.new_block(&[]);
                    BarrierOp::build(&mut self.out);
                    self.jump(after, &[]);
                    self.start(after);
                }
            }
            (_, &[first, ..], _) if !self.is_foreign(first, call) => {
                let mut memory = Checked { flattener: self, call, is_volatile: volatile::is_marked(op, call.body) };
                return Ok(match lower(&view, op.result_types(call.body).first().copied(), &mut memory)? {
                    Lowered::Not => None,
                    Lowered::Done(scalars) => Some(scalars.map_or_else(nothing, Item::Scalars)),
                });
            }
            _ => return Ok(None),
        }
        Ok(Some(nothing()))
    }
}
