//! Lowers allocations, loads, stores and casts of memrefs.

use super::lowering::{self, folded, part_pointer};
use super::types::{Storage, storage_class};
use super::values::{self, bits, int, resize};
use super::{SpirvConversion, atomic, vector};
use crate::dialect::memref::{self, Strides, mixed};
use crate::dialect::spirv::{self, *};
use crate::ensure;
use crate::ir::{Builder, DYNAMIC, Op, OpClass, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

pub(super) fn pointer(view: Value, indices: Values, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    lowering::element_pointer(view, &indices, rw)
}

pub(super) fn storage_of(view: Value, rw: &Rewriter<'_>) -> Outcome<Storage> {
    rw.remembered(view.ty(rw), || SpirvConversion::of(rw)?.storage(view.ty(rw)))
}

pub(super) fn variable(ty: Type, b: &mut Builder<'_>) -> Value {
    VariableOp::build(PointerType::to(ty, StorageClass::Function).ty(), StorageClass::Function, None, b).pointer(b)
}

pub(super) fn is_allocation(view: Value, rw: &Rewriter<'_>) -> bool {
    let class = storage_class(view.ty(rw)).ok();
    let is_local = values::is_whole(rw) && matches!(class, Some(StorageClass::Function | StorageClass::Private));
    view.ty(rw).element_count().is_some() && (class == Some(StorageClass::Workgroup) || is_local)
}

pub(super) fn allocate(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let view = op.result(0, rw);
    ensure!(view.ty(rw).element_count().is_some(), "SPIR-V can only allocate a size that is known");
    let Storage { class, pointer, .. } = storage_of(view, rw)?;
    let is_whole = values::is_whole(rw);
    let address = match class {
        StorageClass::Function if op.is::<memref::AllocaOp>(rw) || is_whole => variable(pointer.pointee(), rw),
        StorageClass::Workgroup | StorageClass::Private
            if is_whole || op.is::<memref::AllocOp>(rw) && class == StorageClass::Workgroup =>
        {
            let prefix = if class == StorageClass::Workgroup { "__workgroup_mem__" } else { "__private_mem__" };
            let name = rw.add_fresh_global(prefix, lowering::global_variable(pointer));
            AddressOfOp::build(pointer.ty(), name, rw).pointer(rw)
        }
        _ => return Err(format!("a kernel cannot allocate {class} memory").into()),
    };
    rw.replace(op, &[address])
}

/// What a load or a store says about its access.
#[derive(Clone, Copy)]
pub(super) struct Access {
    flags: Option<MemoryAccess>,
    alignment: Option<u32>,
}

impl Access {
    pub(super) fn new(class: StorageClass, ty: Type, nontemporal: bool, alignment: Option<i64>) -> Access {
        // A physical pointer must state its alignment.
        let natural = ty
            .element()
            .width()
            .map(|width| width.div_ceil(8))
            .filter(|_| class == StorageClass::PhysicalStorageBuffer);
        let alignment = alignment.and_then(|stated| u32::try_from(stated).ok()).or(natural);
        let flags = [nontemporal.then_some(MemoryAccess::Nontemporal), alignment.map(|_| MemoryAccess::Aligned)];
        Access { flags: flags.into_iter().flatten().reduce(|all, flag| all | flag), alignment }
    }

    pub(super) fn load(self, pointer: Value, b: &mut Builder<'_>) -> Value {
        LoadOp::build(pointer, b).set_memory_access(self.flags, b).set_alignment(self.alignment, b).value(b)
    }

    pub(super) fn store(self, pointer: Value, value: Value, b: &mut Builder<'_>) {
        StoreOp::build(pointer, value, b).set_memory_access(self.flags, b).set_alignment(self.alignment, b);
    }
}

/// An element that shares its word with others.
pub(super) struct Packed {
    base: Value,
    position: Value,
    word: Type,
    pub width: u32,
}

impl Packed {
    pub(super) fn new(
        view: Value,
        indices: &[Value],
        word: Type,
        width: u32,
        rw: &mut Rewriter<'_>,
    ) -> Outcome<Packed> {
        let memref = view.ty(rw);
        ensure!(word.is_integer(), "the target cannot address the elements of '{memref}'");
        Ok(Packed { base: rw.converted(view)?, position: lowering::position(memref, indices, rw)?, word, width })
    }

    fn per_word(&self, rw: &mut Rewriter<'_>) -> Value {
        int(self.position, (bits(self.word, rw) / self.width).into(), rw)
    }

    pub(super) fn pointer(&self, rw: &mut Rewriter<'_>) -> Value {
        let index = folded::<SDivOp>(self.position, self.per_word(rw), rw);
        lowering::word_pointer(self.base, index, self.word, rw)
    }

    /// How far the element lies from the low end of its word.
    pub(super) fn shift(&self, rw: &mut Rewriter<'_>) -> Value {
        let slot = folded::<UModOp>(self.position, self.per_word(rw), rw);
        folded::<IMulOp>(slot, int(self.position, self.width.into(), rw), rw)
    }

    pub(super) fn mask(&self, rw: &mut Rewriter<'_>) -> Value {
        int(self.word, (1 << self.width) - 1, rw)
    }

    /// The element in `word`, sign-extended.
    pub(super) fn extract(&self, word: Value, shift: Value, rw: &mut Rewriter<'_>) -> Value {
        let low = folded::<BitwiseAndOp>(folded::<ShiftRightArithmeticOp>(word, shift, rw), self.mask(rw), rw);
        values::sign_extended(low, self.width, rw)
    }
}

/// From what memory holds to the converted value of an `element`.
pub(super) fn from_stored(stored: Value, element: Type, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let (own, ty) = (stored.ty(rw), SpirvConversion::of(rw)?.value_type(element)?);
    Ok(match ty {
        _ if own == ty => stored,
        Type::I1 if own == Type::I32 && !values::is_whole(rw) => {
            values::compare::<IEqualOp>(stored, int(stored, 1, rw), rw)
        }
        Type::I1 => values::compare::<INotEqualOp>(stored, int(stored, 0, rw), rw),
        _ if own.is_integer() && ty.is_integer() => resize(stored, ty, ty.is_signed(), rw),
        _ if own.is_integer() && bits(element, rw) == 16 && bits(own, rw) == 32 => {
            let float = values::half_from_bits(stored, element, rw);
            if ty == Type::F32 { float } else { rw.emit::<FConvertOp>(ty, &[float]) }
        }
        _ if own.is_integer() && own.width() == ty.width() => rw.emit::<BitcastOp>(ty, &[stored]),
        _ if own.element().is_float() && ty.element().is_float() => rw.emit::<FConvertOp>(ty, &[stored]),
        _ => return Err(format!("the target cannot move '{element}' between memory and values").into()),
    })
}

/// The reverse of [`from_stored`].
pub(super) fn to_stored(value: Value, element: Type, word: Type, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let own = value.ty(rw);
    Ok(match own {
        _ if own == word => value,
        Type::I1 => {
            let (zero, one) = (int(word, 0, rw), int(word, 1, rw));
            let select = SelectOp::build(value, one, zero, rw);
            rw.fold(select)
        }
        _ if own.is_integer() && word.is_integer() => resize(value, word, own.is_signed(), rw),
        _ if word.is_integer() && bits(element, rw) == 16 && bits(word, rw) == 32 => {
            let float = if own == Type::F32 { value } else { rw.emit::<FConvertOp>(Type::F32, &[value]) };
            values::half_to_bits(float, element, rw)
        }
        _ if word.is_integer() && own.width() == word.width() => rw.emit::<BitcastOp>(word, &[value]),
        _ if own.element().is_float() && word.element().is_float() => rw.emit::<FConvertOp>(word, &[value]),
        _ => return Err(format!("the target cannot move '{element}' between memory and values").into()),
    })
}

/// The pointers to the elements of a wide vector whose array has a stride in memory, and none as a value.
fn strided_parts(pointer: Value, word: Type, b: &mut Builder<'_>) -> Option<Vec<Value>> {
    let array = ArrayType::cast(word).filter(|array| array.stride() != 0)?;
    Some(
        (0..array.length())
            .map(|at| part_pointer(pointer, &[int(Type::I32, at.into(), b)], array.element(), b))
            .collect(),
    )
}

pub(super) fn load(
    view: Value,
    indices: Values,
    nontemporal: bool,
    alignment: Option<i64>,
    rw: &mut Rewriter<'_>,
) -> Outcome<Value> {
    let (Storage { class, word, packed, .. }, element) = (storage_of(view, rw)?, view.ty(rw).element());
    let access = Access::new(class, word, nontemporal, alignment.filter(|_| packed.is_none()));
    let stored = if let Some(width) = packed {
        let packed = Packed::new(view, &indices, word, width, rw)?;
        packed.extract(access.load(packed.pointer(rw), rw), packed.shift(rw), rw)
    } else {
        let pointer = lowering::element_pointer(view, &indices, rw)?;
        match strided_parts(pointer, word, rw) {
            Some(parts) => vector::gather(
                parts.into_iter().map(|part| access.load(part, rw)).collect(),
                rw.convert_type(element)?,
                rw,
            ),
            None => access.load(pointer, rw),
        }
    };
    from_stored(stored, element, rw)
}

pub(super) fn store(
    value: Value,
    view: Value,
    indices: Values,
    nontemporal: bool,
    alignment: Option<i64>,
    rw: &mut Rewriter<'_>,
) -> Outcome {
    let (Storage { class, word, packed, .. }, element) = (storage_of(view, rw)?, view.ty(rw).element());
    let access = Access::new(class, word, nontemporal, alignment);
    let Some(width) = packed else {
        let pointer = lowering::element_pointer(view, &indices, rw)?;
        match strided_parts(pointer, word, rw) {
            Some(parts) => {
                parts.into_iter().zip(vector::elements(value, rw)).for_each(|(part, each)| access.store(part, each, rw))
            }
            None => access.store(pointer, to_stored(value, element, word, rw)?, rw),
        }
        return Ok(());
    };
    let packed = Packed::new(view, &indices, word, width, rw)?;
    let (shift, mask) = (packed.shift(rw), packed.mask(rw));
    let own_bits = folded::<ShiftLeftLogicalOp>(mask, shift, rw);
    let others = NotOp::build(own_bits, rw);
    let (others, stored) = (rw.fold(others), to_stored(value, element, word, rw)?);
    let stored = if element == Type::I1 { stored } else { folded::<BitwiseAndOp>(stored, mask, rw) };
    let (placed, pointer) = (folded::<ShiftLeftLogicalOp>(stored, shift, rw), packed.pointer(rw));
    if matches!(class, StorageClass::Function | StorageClass::Private) {
        let kept = values::binary::<BitwiseAndOp>(LoadOp::build(pointer, rw).value(rw), others, rw);
        StoreOp::build(pointer, values::binary::<BitwiseOrOp>(kept, placed, rw), rw);
    } else {
        // Other invocations may be writing the neighbours.
        let (scope, semantics) = (atomic::scope(view, rw)?, atomic::semantics(view, rw)?);
        AtomicAndOp::build(pointer, scope, semantics, others, rw);
        AtomicOrOp::build(pointer, scope, semantics, placed, rw);
    }
    Ok(())
}

/// The outermost size of a buffer, which follows from the length of what is bound to it.
pub(super) fn length(view: Value, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let (memref, storage, target) = (view.ty(rw), storage_of(view, rw)?, SpirvConversion::of(rw)?);
    let layout = Strides::of(memref).filter(|layout| layout.is_static() && layout.offset == 0);
    let row = layout
        .and_then(|layout| layout.strides.first().copied())
        .filter(|&row| Some(row) == memref.shape().map(row_size));
    let row = row
        .filter(|&row| row > 0 && !target.is_kernel())
        .ok_or_else(|| format!("the size of '{memref}' does not follow from its buffer"))?;
    ensure!(
        storage.packed.is_none(),
        "the size of '{memref}' is known only in whole words, since the target lacks its element type"
    );
    let count = ArrayLengthOp::build(Type::I32, rw.converted(view)?, 0, rw).result(rw);
    Ok(resize(folded::<UDivOp>(count, int(count, row.into(), rw), rw), target.index_type(), false, rw))
}

fn row_size(shape: &[i64]) -> i64 {
    shape
        .iter()
        .skip(1)
        .try_fold(1i64, |row, &size| row.checked_mul(size).filter(|_| size != DYNAMIC))
        .unwrap_or(DYNAMIC)
}

pub(super) fn same_pointer(pointer: Value, ty: Type, rw: &Rewriter<'_>) -> Outcome<Value> {
    ensure!(pointer.ty(rw) == ty, "it would change the pointer '{}' into '{ty}'", pointer.ty(rw));
    Ok(pointer)
}

pub(super) fn has_address(view: Value, rw: &Rewriter<'_>) -> bool {
    SpirvConversion::of(rw)
        .is_ok_and(|target| target.env.has(Capability::Addresses) && target.address_type() == target.index_type())
        || storage_class(view.ty(rw)).is_ok_and(|class| class == StorageClass::PhysicalStorageBuffer)
}

pub(super) fn cast_space(op: memref::MemorySpaceCastOp, rw: &mut Rewriter<'_>) -> Outcome {
    ensure!(values::target_has(Capability::Kernel, rw), "casting between storage classes needs the capability Kernel");
    let (from, to) = (storage_of(op.source(rw), rw)?.pointer, storage_of(op.dest(rw), rw)?.pointer);
    let mut pointer = op.adaptor(rw)?.source;
    if from.storage_class() != StorageClass::Generic {
        pointer =
            rw.emit::<PtrCastToGenericOp>(PointerType::to(from.pointee(), StorageClass::Generic).ty(), &[pointer]);
    }
    if to.storage_class() != StorageClass::Generic {
        pointer = rw.emit::<GenericCastToPtrOp>(to.ty(), &[pointer]);
    }
    rw.replace(op, &[pointer])
}

/// An offset that is not in the result's type moves the pointer itself.
pub(super) fn reinterpret(op: memref::ReinterpretCastOp, rw: &mut Rewriter<'_>) -> Outcome {
    let pointer = same_pointer(rw.converted(op.source(rw))?, rw.type_of(op.result(rw))?, rw)?;
    let offset = match mixed::entries(op.offsets(rw), op.static_offsets(rw))[..] {
        [mixed::Mixed::Known(0)] => return rw.replace(op, &[pointer]),
        [mixed::Mixed::Known(offset)] => int(rw.convert_type(Type::INDEX)?, offset.into(), rw),
        [mixed::Mixed::Value(offset)] => rw.converted(offset)?,
        _ => return Err(NoMatch::SILENT),
    };
    ensure!(
        spirv::pointee(pointer.ty(rw)) == Some(storage_of(op.result(rw), rw)?.word),
        "only a pointer to elements can be moved"
    );
    let is_accessed = op.result(rw).uses(rw).any(|each| {
        *each.op.def(rw).dialect == memref::DIALECT || *each.op.def(rw).dialect == crate::dialect::vector::DIALECT
    });
    ensure!(
        !is_accessed || Strides::of(op.result(rw).ty(rw)).is_none_or(|layout| !layout.is_static()),
        "its offset would be added twice"
    );
    let moved = InBoundsPtrAccessChainOp::build(pointer.ty(rw), pointer, offset, &[], rw);
    rw.replace_with(op.op(), moved)
}
