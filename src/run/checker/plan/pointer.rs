//! Variables, access chains, loads and stores.

use std::rc::Rc;

use super::{Call, Item, Planner, Result, Scalars};
use crate::conversion::memory::FARTHEST;
use crate::dialect::spirv::layout::{Extent, Laid};
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Attr, Body, Op, OpClass, Type, Value, Verdict};
use crate::meaning::{Meaning, Sort};
use crate::run::checker::builtin;
use crate::run::checker::code::{Action, Base, Home, Index, Part, Pointer, Register, Space, Transfer, Usage, Variable};
use crate::run::checker::memory::FIRST_VIEW;
use crate::target::spirv::DEBUG_NAME;

pub(in crate::run::checker) fn scalar_count(laid: Laid) -> i64 {
    let count = match (laid.element(), StructType::cast(laid.ty)) {
        (Some((_, part)), _) => scalar_count(part).saturating_mul(laid.count() as i64),
        (_, Some(record)) => record.members().iter().map(|&member| scalar_count(Laid::new(member))).sum(),
        _ => 1,
    };
    count.min(FARTHEST)
}

/// The offset and the type of a struct's member, in this space.
pub(in crate::run::checker) fn member_of(laid: Laid, index: usize, space: Space) -> Option<(i64, Laid)> {
    let (offset, part) = laid.member(index)?;
    let before = StructType::cast(laid.ty)?.members()[..index].iter().map(|&member| scalar_count(Laid::new(member)));
    Some((if space == Space::Own { before.sum() } else { offset }, part))
}

fn space_of(pointer: Type) -> Space {
    match PointerType::cast(pointer).map(PointerType::storage_class) {
        Some(StorageClass::Function | StorageClass::Private | StorageClass::Input) => Space::Own,
        Some(StorageClass::Workgroup) => Space::Shared,
        _ => Space::Outside,
    }
}

fn pointer_to(base: Base, space: Space, laid: Laid) -> Pointer {
    Pointer { base, space, laid, offset: 0, indices: Vec::new(), choice: Vec::new(), depth: 0 }
}

/// A loaded word of which only `(word >> shift) & mask` is used, as when it holds narrower numbers.
pub(super) struct Field {
    pub user: Op,
    shift: Option<Value>,
    mask: u64,
}

impl Planner<'_> {
    pub(super) fn pointer(&mut self, value: Value, call: &Call<'_>) -> Result<Pointer> {
        let ty = value.ty(call.body);
        let laid = Laid::pointee(ty).ok_or("needs a typed pointer")?;
        Ok(match call.item(value)? {
            Item::Pointer(known) if known.laid.ty == laid.ty => Pointer::clone(known),
            Item::Pointer(known) => Pointer { laid, depth: usize::MAX / 2, ..Pointer::clone(known) },
            Item::Scalars(_) => pointer_to(Base::Address(self.scalar(value, call)?), space_of(ty), laid),
        })
    }

    /// By how much a pointer of this type steps.
    pub(super) fn stride(&self, pointer: Type, laid: Laid) -> i64 {
        if space_of(pointer) == Space::Own { scalar_count(laid) } else { laid.pointer_stride(pointer) }
    }

    fn home(&self, pointer: &Pointer) -> Option<Home> {
        if let Base::Variable(variable) = pointer.base { Some(self.code.variables[variable].home) } else { None }
    }

    /// Notes how the memory behind a pointer is accessed.
    pub(super) fn use_memory(&mut self, pointer: &Pointer, size: u8, is_written: bool) {
        let usage = match self.home(pointer) {
            _ if pointer.space == Space::Own => return,
            Some(Home::Shared(piece)) => &mut self.code.shared[piece].2,
            Some(Home::Binding(binding)) => &mut self.code.bindings[binding],
            Some(_) => return,
            None => &mut self.code.anywhere,
        };
        *usage = usage.and(Usage { is_written, granule: size });
    }

    fn index(
        &mut self,
        value: Value,
        stride: i64,
        bounds: (i64, i64),
        from: &Pointer,
        call: &Call<'_>,
    ) -> Result<Index> {
        let sort = self.sorts(value.ty(call.body))?.first().copied().filter(|sort| matches!(sort, Sort::Int(_)));
        let (sort, array) = (sort.ok_or("needs an integer as an index")?, (from.offset, from.depth));
        Ok(Index { register: self.scalar(value, call)?, sort, stride, bounds, array })
    }

    fn advance(&mut self, pointer: &mut Pointer, index: Index) {
        let known = self.known.get(&index.register).map(|&bits| index.sort.signed(bits));
        match known.filter(|known| (index.bounds.0..=index.bounds.1).contains(known)) {
            Some(known) => {
                pointer.offset =
                    pointer.offset.saturating_add(known.saturating_mul(index.stride)).clamp(-FARTHEST, FARTHEST)
            }
            None => pointer.indices.push(index),
        }
    }

    fn enter_member(&mut self, pointer: &mut Pointer, index: Option<u64>) -> Verdict {
        let member = index.and_then(|index| member_of(pointer.laid, index as usize, pointer.space));
        let (offset, part) = member.ok_or("must choose a struct's member by a constant")?;
        (pointer.offset, pointer.laid, pointer.depth) =
            ((pointer.offset + offset).min(FARTHEST), part, pointer.depth + 1);
        Ok(())
    }

    fn descend(&mut self, pointer: &mut Pointer, index: Value, call: &Call<'_>) -> Verdict {
        let Some((stride, part)) = pointer.laid.element() else {
            let register = self.scalar(index, call)?;
            return self.enter_member(pointer, self.known.get(&register).copied());
        };
        let bounds = (0, if pointer.laid.count() == 0 { i64::MAX } else { pointer.laid.count() as i64 - 1 });
        if pointer.depth == 0 && matches!(self.home(pointer), Some(Home::Binding(_))) {
            let arrays = std::iter::successors(Some(part), |laid| Some(laid.element()?.1));
            let lengths = arrays.filter(|laid| laid.element().is_some()).map(|laid| laid.count() as i64);
            let index = self.index(index, lengths.fold(1, i64::saturating_mul), bounds, pointer, call)?;
            pointer.choice.push(index);
        } else {
            let stride = if pointer.space == Space::Own { scalar_count(part) } else { stride };
            let index = self.index(index, stride, bounds, pointer, call)?;
            self.advance(pointer, index);
            pointer.depth += 1;
        }
        pointer.laid = part;
        Ok(())
    }

    fn variable(&mut self, name: &str, laid: Laid, home: Home, space: Space) -> Result<Pointer> {
        ensure!(self.code.variables.len() < FIRST_VIEW as usize, "is one variable too many");
        self.code.variables.push(Variable { name: name.into(), laid, home });
        Ok(pointer_to(Base::Variable(self.code.variables.len() - 1), space, laid))
    }

    fn own_variable(&mut self, name: &str, laid: Laid, value: Option<&[Register]>) -> Result<Pointer> {
        self.check_room(scalar_count(laid))?;
        let (first, count) = (self.code.registers, scalar_count(laid) as u32);
        self.code.registers += count;
        let pointer = self.variable(name, laid, Home::Own { first, count }, Space::Own)?;
        match value {
            Some(value) => self.store(&pointer, value)?,
            None => self.emit(Action::Declare { first, count }),
        }
        Ok(pointer)
    }

    fn global(&mut self, variable: GlobalVariableOp) -> Result<Pointer> {
        let module = self.module;
        let ty = PointerType::cast(variable.r#type(module)).ok_or("needs a typed pointer")?;
        let (laid, value) = (Laid::new(ty.pointee()), variable.initial_value(module));
        ensure!(variable.initializer(module).is_none(), "names a variable that starts as another's address");
        let name = variable.op().attr(DEBUG_NAME, module).and_then(Attr::as_str);
        let name = name.or(Some(variable.sym_name(module).as_str()).filter(|name| !name.starts_with("spirv_var_")));
        let name = name.unwrap_or_default();
        let home = match ty.storage_class() {
            StorageClass::PushConstant => Home::Pushed,
            StorageClass::StorageBuffer | StorageClass::Uniform => {
                // An absent decoration is zero, as in the interface.
                let [set, number] =
                    [variable.descriptor_set(module), variable.binding(module)].map(|it| it.unwrap_or(0));
                let mut bindings = self.kernel.entry_point().bindings.iter();
                let binding =
                    bindings.position(|it| [it.set, it.binding].map(i64::from) == [set, number].map(i64::from));
                Home::Binding(binding.ok_or("names a buffer that has no descriptor set and binding")?)
            }
            StorageClass::Workgroup => {
                let is_block =
                    StructType::cast(laid.ty).and_then(|it| it.decoration(None, Decoration::Block)).is_some();
                let piece = self.shared_blocks.filter(|_| is_block).unwrap_or(self.code.shared.len());
                self.shared_blocks = self.shared_blocks.or(is_block.then_some(piece));
                self.code.shared.resize(self.code.shared.len().max(piece + 1), Default::default());
                let (size, starts_as_zeros, _) = &mut self.code.shared[piece];
                (*size, *starts_as_zeros) = (laid.size().max(*size), *starts_as_zeros || value.is_some());
                Home::Shared(piece)
            }
            StorageClass::Private => {
                let value = value.map(|value| self.constant(value, laid.ty)).transpose()?;
                return self.own_variable(name, laid, value.as_deref());
            }
            StorageClass::Input => {
                let which = variable.built_in(module).ok_or("names an input that is no builtin")?;
                let (sorts, first) = (self.sorts(laid.ty)?, self.code.registers);
                let builtin = builtin::named(which).filter(|&(_, count)| count == sorts.len());
                let (builtin, count) =
                    builtin.ok_or_else(|| format!("names the builtin {which}, which is not there"))?;
                for (component, &sort) in sorts.iter().enumerate() {
                    let result = self.register();
                    self.emit(Action::Builtin { builtin, component, sort, result });
                }
                return self.variable(name, laid, Home::Own { first, count: count as u32 }, Space::Own);
            }
            class => return Err(format!("names a variable in {class} memory, which the checking device lacks").into()),
        };
        self.variable(name, laid, home, space_of(ty.ty()))
    }

    /// The variable and the first register that a pointer leads to, if they are known.
    fn cells(&self, pointer: &Pointer) -> Option<(usize, Register)> {
        let (Base::Variable(variable), Home::Own { first, count }) = (pointer.base, self.home(pointer)?) else {
            return None;
        };
        let fits =
            pointer.indices.is_empty() && (0..=i64::from(count) - scalar_count(pointer.laid)).contains(&pointer.offset);
        fits.then(|| (variable, first + pointer.offset as Register))
    }

    fn transfer(&mut self, pointer: &Pointer, scalars: &[Register], is_written: bool) -> Box<Transfer> {
        let size = |ty: Type| ty.width().map_or(Extent::POINTER, Extent::scalar).size as u8;
        let places: Vec<_> = match pointer.space {
            Space::Own => (0..scalars.len() as i64).map(|cell| (cell, 1)).collect(),
            _ => pointer.laid.scalars().into_iter().map(|(offset, ty)| (offset, size(ty))).collect(),
        };
        places.iter().for_each(|&(_, size)| self.use_memory(pointer, size, is_written));
        let span = places.iter().map(|&(offset, size)| offset + i64::from(size)).max().unwrap_or(0);
        let parts = places.into_iter().zip(scalars).map(|((offset, size), &register)| Part { offset, size, register });
        Box::new(Transfer { pointer: pointer.clone(), parts: parts.collect(), span, field: None })
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Result<Scalars> {
        let Some((variable, first)) = self.cells(pointer) else {
            let scalars = self.registers(pointer.laid.ty)?;
            let transfer = self.transfer(pointer, &scalars, false);
            self.emit(Action::Load(transfer));
            return Ok(scalars);
        };
        let cells = first..first + self.sorts(pointer.laid.ty)?.len() as Register;
        let fetch = |cell| {
            self.held.get(&cell).copied().unwrap_or_else(|| {
                let result = self.register();
                self.emit(Action::Fetch { variable, cell, result });
                *self.held.entry(cell).or_insert(result)
            })
        };
        Ok(cells.map(fetch).collect())
    }

    pub(super) fn store(&mut self, pointer: &Pointer, scalars: &[Register]) -> Verdict {
        ensure!(
            self.sorts(pointer.laid.ty)?.len() == scalars.len(),
            "stores a value of another type than its pointer's"
        );
        if let Some((_, first)) = self.cells(pointer) {
            for (&from, to) in scalars.iter().zip(first..) {
                self.emit(Action::Copy { from, to });
                self.held.insert(to, from);
            }
            return Ok(());
        }
        match self.home(pointer) {
            Some(Home::Own { first, count }) => self.held.retain(|cell, _| !(first..first + count).contains(cell)),
            None => self.held.clear(),
            Some(_) => {}
        }
        let transfer = self.transfer(pointer, scalars, true);
        self.emit(Action::Store(transfer));
        Ok(())
    }

    /// Only arithmetic lies between such a load and its user, so it can wait until the shift is known.
    pub(super) fn field_of(op: Op, body: &Body) -> Option<Field> {
        let load = LoadOp::cast(op, body).filter(|load| space_of(load.ptr(body).ty(body)) != Space::Own)?;
        let user_of = |value: Value| {
            let user = value.uses(body).next().filter(|_| value.has_one_use(body))?.op;
            (user.operands(body).first() == Some(&value)).then_some(user)
        };
        let user = user_of(load.value(body)).filter(|_| load.value(body).ty(body).width() == Some(32))?;
        let shifts = user.is::<ShiftRightLogicalOp>(body) || user.is::<ShiftRightArithmeticOp>(body);
        let masks = if shifts { user_of(user.result(0, body))? } else { user };
        let mask = BitwiseAndOp::cast(masks, body)?.operand2(body).constant(body)?.bits_at(0)?;
        let following = std::iter::successors(op.next(body), |op| op.next(body)).take(32);
        let is_near = following.take_while(|op| Meaning::of(op.def(body)).is_some()).any(|op| op == user);
        (is_near && [0xff, 0xffff].contains(&mask)).then(|| Field {
            user,
            shift: shifts.then(|| user.operand(1, body)),
            mask,
        })
    }

    pub(super) fn load_field(&mut self, load: Op, field: Field, call: &mut Call<'_>) -> Verdict {
        self.begin(load, call.body)?;
        let (pointer, word) = (self.pointer(load.operand(0, call.body), call)?, self.register());
        let shift = match field.shift {
            Some(shift) => self.scalar(shift, call)?,
            None => self.number(0),
        };
        let mut transfer = self.transfer(&pointer, &[word], false);
        transfer.field = Some((shift, field.mask));
        self.use_memory(&pointer, field.mask.count_ones() as u8 / 8, false);
        self.emit(Action::Load(transfer));
        call.define(load, [word].into());
        Ok(())
    }

    pub(super) fn pointer_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let (body, operands) = (call.body, op.operands(call.body));
        let steps = op.is::<PtrAccessChainOp>(body) || op.is::<InBoundsPtrAccessChainOp>(body);
        let pointer = if let Some(address) = AddressOfOp::cast(op, body) {
            let (name, module) = (address.variable(body), self.module);
            // The interface has no binding for a buffer that nothing uses.
            if !address.pointer(body).is_used(body) {
                return Ok(Some([self.number(0)].into()));
            } else if !self.globals.contains_key(&name) {
                let variable = module.symbol(name).and_then(|op| GlobalVariableOp::cast(op, module));
                let (start, held) = (self.code.steps.len(), std::mem::take(&mut self.held));
                let pointer = self.global(variable.ok_or("names no variable")?)?;
                self.code.prologue.extend(self.code.steps.drain(start..));
                self.held = held;
                self.globals.insert(name, Item::Pointer(Rc::new(pointer)));
            }
            return Ok(Some(self.globals[&name].clone()));
        } else if let Some(variable) = VariableOp::cast(op, body) {
            let value = variable.initializer(body).map(|value| self.scalars(value, call)).transpose()?;
            let laid = Laid::pointee(variable.pointer(body).ty(body)).ok_or("needs a typed pointer")?;
            self.own_variable(op.attr(DEBUG_NAME, body).and_then(Attr::as_str).unwrap_or(""), laid, value.as_deref())?
        } else if steps || op.is::<AccessChainOp>(body) || op.is::<InBoundsAccessChainOp>(body) {
            let mut pointer = self.pointer(operands[0], call)?;
            if steps {
                let stride = self.stride(operands[0].ty(body), pointer.laid);
                let index = self.index(operands[1], stride, (i64::MIN, i64::MAX), &pointer, call)?;
                self.advance(&mut pointer, index);
            }
            operands[1 + usize::from(steps)..].iter().try_for_each(|&index| self.descend(&mut pointer, index, call))?;
            pointer
        } else if let Some(length) = ArrayLengthOp::cast(op, body) {
            let mut pointer = self.pointer(length.structure(body), call)?;
            self.enter_member(&mut pointer, Some(length.array_member(body).into()))?;
            let (stride, result) = (pointer.laid.element().map_or(1, |element| element.0.max(1)), self.register());
            self.emit(Action::Length { pointer: Box::new(pointer), stride, result });
            return Ok(Some([result].into()));
        } else {
            return Ok(None);
        };
        Ok(Some(Item::Pointer(Rc::new(pointer))))
    }
}
