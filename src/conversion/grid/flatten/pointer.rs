//! Pointers. One that is chosen at run time carries its region with it, so that it is checked like any other.

use std::rc::Rc;

use super::{Call, Flattener, Item, Result, Scalars};
use crate::conversion::grid::invocation::{Input, Memory};
use crate::conversion::memory::{FARTHEST, Place};
use crate::dialect::llvm::{self, AddOp, Emit, ICmpPredicate, IntToPtrOp, MulOp, PtrToIntOp, SExtOp};
use crate::dialect::llvm::{SMaxOp, SMinOp, UDivOp, USubSatOp, ZExtOp};
use crate::dialect::spirv::layout::Laid;
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Op, OpClass, Type, Value};

#[derive(Clone)]
pub(super) struct Pointer {
    pub root: Root,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// One of the invocation's own variables.
    Private(usize),
    PushConstants,
    /// The array of buffers in this slot. Its offsets count buffers, not bytes.
    Buffers(u32),
    Region(Region),
}

/// The operands of a `grid.access`.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub base: Value,
    pub size: Value,
    pub flag: Value,
    pub is_exclusive: bool,
}

/// The scalars of a logical pointer: its region's base, size and flag, and its offset.
pub(super) fn logical_parts() -> [Type; 4] {
    [llvm::pointer(), Type::I64, Type::I32, Type::I64]
}

impl Pointer {
    pub fn to(root: Root, laid: Laid) -> Pointer {
        Pointer { root, place: Place::of(laid) }
    }
}

impl From<Pointer> for Item {
    fn from(pointer: Pointer) -> Item {
        Item::Pointer(Rc::new(pointer))
    }
}

impl Flattener<'_> {
    /// Memory that is no binding's. A size of -1 is not checked.
    pub(super) fn own_region(&mut self, base: Value, bytes: i64, is_exclusive: bool) -> Region {
        Region { base, size: self.i64(bytes), flag: self.i32(self.bindings.len() as i64), is_exclusive }
    }

    pub(super) fn new_memory(&mut self, memory: Memory) -> Value {
        self.memories.push(memory);
        self.input(Input::Memory(self.memories.len() - 1))
    }

    pub(super) fn region(&mut self, root: Root) -> Result<Region> {
        match root {
            Root::Region(region) => Ok(region),
            Root::PushConstants => {
                let base = self.input(Input::PushConstants);
                Ok(self.own_region(base, self.push_constant_size, false))
            }
            Root::Private(_) => Err("needs a pointer to a buffer or to workgroup memory".into()),
            Root::Buffers(_) => Err("needs one buffer, not an array of them".into()),
        }
    }

    pub(super) fn pointer(&mut self, value: Value, call: &Call<'_>) -> Result<Pointer> {
        let laid = Laid::pointee(value.ty(call.body)).ok_or("needs a typed pointer")?;
        match call.item(value)? {
            Item::Pointer(known) if known.place.laid.ty == laid.ty => Ok(Pointer::clone(known)),
            Item::Pointer(known) => Ok(Pointer { root: known.root, place: Place { laid, ..known.place.clone() } }),
            Item::Scalars(scalars) => match scalars[..] {
                [base, size, flag, offset] => {
                    let root = Root::Region(Region { base, size, flag, is_exclusive: false });
                    Ok(Pointer { root, place: Place { terms: vec![(offset, 1)], ..Place::of(laid) } })
                }
                _ => {
                    let base = self.convert::<IntToPtrOp>(scalars[0], llvm::pointer());
                    Ok(Pointer::to(Root::Region(self.own_region(base, -1, false)), laid))
                }
            },
        }
    }

    fn byte_offset(&mut self, pointer: &Pointer) -> Value {
        let start = self.i64(pointer.place.offset);
        pointer.place.terms.iter().fold(start, |sum, &(index, stride)| {
            let index = self.resize::<SExtOp>(index, Type::I64);
            let index = self.with::<SMinOp>(index, FARTHEST);
            let index = self.with::<SMaxOp>(index, -FARTHEST);
            let bytes = self.with::<MulOp>(index, stride);
            self.apply::<AddOp>(&[sum, bytes])
        })
    }

    pub(super) fn address(&mut self, pointer: &Pointer) -> Result<Value> {
        let base = self.region(pointer.root)?.base;
        let parts = [self.convert::<PtrToIntOp>(base, Type::I64), self.byte_offset(pointer)];
        Ok(self.apply::<AddOp>(&parts))
    }

    /// The pointer as scalars, for a choice at run time.
    pub(super) fn encode(&mut self, pointer: &Pointer) -> Result<Scalars> {
        ensure!(!matches!(pointer.root, Root::Private(_)), "chooses among pointers to private memory at run time");
        let plain = Laid::new(pointer.place.laid.ty);
        ensure!(
            pointer.place.laid.has_layout_of(plain),
            "chooses among pointers into matrices with an explicit layout at run time"
        );
        let region = self.region(pointer.root)?;
        if self.known(region.size) == Some(-1) {
            return Ok([self.address(pointer)?].into());
        }
        Ok([region.base, region.size, region.flag, self.byte_offset(pointer)].into())
    }

    /// Follows the indices of an access chain. `element` is its first one and that one's stride, if it steps.
    fn chain(&mut self, mut pointer: Pointer, element: Option<(Value, i64)>, indices: &[Value]) -> Result<Pointer> {
        if let Some((index, stride)) = element {
            pointer.place.advance(index, self.known(index), stride);
        }
        for &index in indices {
            let known = self.known(index);
            let (Root::Buffers(slot), Some((_, part))) = (pointer.root, pointer.place.laid.element()) else {
                pointer.place.descend(index, known)?;
                continue;
            };
            let arrays = std::iter::successors(Some(part), |laid| Some(laid.element()?.1));
            let lengths = arrays.filter(|laid| laid.element().is_some()).map(|laid| laid.count() as i64);
            pointer.place.advance(index, known, lengths.fold(1, i64::saturating_mul));
            pointer.place.laid = part;
            if part.element().is_none() {
                let index = self.byte_offset(&pointer);
                pointer = Pointer::to(Root::Region(self.buffer_at(slot, index)), part);
            }
        }
        pointer.place.offset = pointer.place.offset.clamp(-FARTHEST, FARTHEST);
        Ok(pointer)
    }

    /// One of an array of buffers. One that is not there is empty.
    fn buffer_at(&mut self, slot: u32, index: Value) -> Region {
        let (buffers, count) = (self.input(Input::Buffers(slot)), self.input(Input::BufferCount(slot)));
        let zero = self.i64(0);
        let is_bound = self.icmp(ICmpPredicate::Ult, index, count);
        let (terms, table) = ([(self.select(is_bound, index, zero), 16)], self.own_region(buffers, -1, false));
        let [base, size] =
            [(0, llvm::pointer()), (8, Type::I64)].map(|(offset, ty)| self.read(table, offset, &terms, &[ty])[0]);
        Region { base, size: self.select(is_bound, size, zero), flag: self.i32(slot.into()), is_exclusive: false }
    }

    fn global(&mut self, variable: GlobalVariableOp) -> Result<Item> {
        let module = self.program.module;
        let ty = PointerType::cast(variable.r#type(module)).ok_or("needs a typed pointer")?;
        let (laid, value) = (Laid::new(ty.pointee()), variable.initial_value(module));
        ensure!(variable.initializer(module).is_none(), "names a variable that starts as another's address");
        let root = match ty.storage_class() {
            StorageClass::PushConstant => Root::PushConstants,
            StorageClass::StorageBuffer | StorageClass::Uniform => {
                // An absent decoration is zero, as in the interface.
                let [set, binding] =
                    [variable.descriptor_set(module), variable.binding(module)].map(Option::unwrap_or_default);
                let slot = self.bindings.iter().position(|&place| place == (set.into(), binding.into()));
                let slot = slot.ok_or("names a buffer that has no descriptor set and binding")? as u32;
                let (base, size, flag) =
                    (self.input(Input::Data(slot)), self.input(Input::Size(slot)), self.i32(slot.into()));
                if laid.element().is_some() {
                    Root::Buffers(slot)
                } else {
                    Root::Region(Region { base, size, flag, is_exclusive: false })
                }
            }
            StorageClass::Workgroup => {
                ensure!(
                    value.is_none_or(|value| NullAttr::cast(value).is_some()),
                    "names workgroup memory that starts as other than null"
                );
                let base = self.shared(laid, value.is_some());
                Root::Region(self.own_region(base, laid.size(), true))
            }
            StorageClass::Private => {
                let value = value.map(|value| self.constant(value, laid.ty)).transpose()?;
                return self.private(laid, value);
            }
            StorageClass::Input => {
                let value =
                    self.builtin(variable.built_in(module).ok_or("names an input that is no builtin")?, laid.ty)?;
                return self.private(laid, Some(value));
            }
            // Whatever uses it is the better thing to name in an error.
            _ => return Ok(super::nothing()),
        };
        Ok(Pointer::to(root, laid).into())
    }

    fn shared(&mut self, laid: Laid, is_cleared: bool) -> Value {
        let is_block =
            StructType::cast(laid.ty).is_some_and(|record| record.decoration(None, Decoration::Block).is_some());
        let index = self.shared_blocks.filter(|_| is_block).unwrap_or(self.memories.len());
        self.shared_blocks = self.shared_blocks.or(is_block.then_some(index));
        match self.memories.get_mut(index) {
            Some(Memory::Shared { bytes, cleared }) => {
                (*bytes, *cleared) = (laid.size().max(*bytes), *cleared || is_cleared)
            }
            _ => self.memories.push(Memory::Shared { bytes: laid.size(), cleared: is_cleared }),
        }
        self.input(Input::Memory(index))
    }

    pub(super) fn pointer_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let body = call.body;
        let operands = op.operands(body);
        let steps = op.is::<PtrAccessChainOp>(body) || op.is::<InBoundsPtrAccessChainOp>(body);
        Ok(Some(if let Some(address) = AddressOfOp::cast(op, body) {
            let (name, module) = (address.variable(body), self.program.module);
            // The interface has no binding for a buffer that nothing uses.
            if !address.pointer(body).is_used(body) {
                return Ok(Some(super::nothing()));
            } else if !self.globals.contains_key(&name) {
                let variable =
                    module.symbol(name).and_then(|op| GlobalVariableOp::cast(op, module)).ok_or("names no variable")?;
                let item = self.in_prologue(|this| this.global(variable))?;
                self.globals.insert(name, item);
            }
            self.globals[&name].clone()
        } else if let Some(variable) = VariableOp::cast(op, body) {
            let value = variable.initializer(body).map(|value| self.scalars(value, call)).transpose()?;
            self.private(Laid::pointee(variable.pointer(body).ty(body)).ok_or("needs a typed pointer")?, value)?
        } else if steps || op.is::<AccessChainOp>(body) || op.is::<InBoundsAccessChainOp>(body) {
            if self.is_foreign(operands[0], call) {
                return Ok(Some(super::nothing()));
            }
            let pointer = self.pointer(operands[0], call)?;
            let indices = operands[1..].iter().map(|&index| self.scalar(index, call)).collect::<Result<Vec<_>>>()?;
            let element = steps.then(|| (indices[0], pointer.place.laid.pointer_stride(operands[0].ty(body))));
            self.chain(pointer, element, &indices[usize::from(steps)..])?.into()
        } else if let Some(length) = ArrayLengthOp::cast(op, body) {
            let pointer = self.pointer(length.structure(body), call)?;
            let member = self.i32(length.array_member(body).into());
            let pointer = self.chain(pointer, None, &[member])?;
            let room = [self.region(pointer.root)?.size, self.byte_offset(&pointer)];
            let room = self.apply::<USubSatOp>(&room);
            let count = self.with::<UDivOp>(room, pointer.place.laid.element().map_or(1, |element| element.0.max(1)));
            let ty = self.scalar_types(length.result(body).ty(body))?[0];
            [self.resize::<ZExtOp>(count, ty)].into()
        } else {
            return Ok(None);
        }))
    }

    /// Whether the value stands for a resource that the CPU lacks, such as an image.
    pub(super) fn is_foreign(&self, value: Value, call: &Call<'_>) -> bool {
        matches!(call.item(value), Ok(Item::Scalars(scalars)) if scalars.is_empty())
    }
}
