//! Variables, pointers, and the instructions that go through them.

use rspirv::spirv::{AddressingModel, MemoryAccess};

use super::*;
use StorageClass as Storage;

pub(super) fn is_in_vulkan(class: Storage) -> bool {
    use StorageClass::*;
    !matches!(class, CrossWorkgroup | Generic | AtomicCounter | CodeSectionINTEL)
}

/// Whether the host or another stage sees such memory, so that its layout is stated.
fn is_buffer(class: Option<Storage>) -> bool {
    matches!(
        class,
        Some(Storage::StorageBuffer | Storage::Uniform | Storage::PushConstant | Storage::PhysicalStorageBuffer)
    )
}

impl Module<'_> {
    pub fn has_logical_pointers(&self) -> bool {
        matches!(self.addressing, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64))
    }

    /// The variable or the parameter that a pointer is derived from, as far as that can be followed.
    fn base_of(&self, mut pointer: u32) -> u32 {
        while let Some(at) = self
            .get(pointer)
            .filter(|at| matches!(at.op(), Some(Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)))
        {
            match at.words.get(2) {
                Some(&base) if self.precedes(base, at) => pointer = base,
                _ => break,
            }
        }
        pointer
    }
}

/// Checks a value of the type `ty` that is chosen, loaded or returned at run time, in case it is a pointer.
pub(super) fn check_chosen_pointer(module: &Module<'_>, ty: u32, at: Instruction<'_>) -> Checked {
    let capability = match module.pointer(ty).filter(|_| module.has_logical_pointers()) {
        None | Some((Some(Storage::PhysicalStorageBuffer), _)) => return Ok(()),
        Some((Some(Storage::StorageBuffer), _)) => Capability::VariablePointersStorageBuffer,
        Some((Some(Storage::Workgroup), _)) => Capability::VariablePointers,
        Some(_) => return Err(at.error("a pointer of this storage class cannot be chosen at run time")),
    };
    require!(at, module.has(capability), "choosing a pointer at run time needs the capability {capability:?}");
    Ok(())
}

/// The storage class and the pointee of an operand.
#[inline]
pub(super) fn pointer(module: &Module<'_>, value: u32, at: Instruction<'_>) -> Checked<(Option<Storage>, u32)> {
    module.pointer(module.type_of(value)).ok_or_else(|| at.error(format_args!("%{value} is no pointer")))
}

fn access(module: &Module<'_>, op: Op, class: Option<Storage>, operands: &[u32], at: Instruction<'_>) -> Checked {
    let flags = MemoryAccess::from_bits_truncate(operands.first().copied().unwrap_or(0));
    let is_aligned = flags.contains(MemoryAccess::ALIGNED);
    require!(
        at,
        is_aligned || class != Some(Storage::PhysicalStorageBuffer),
        "an access through a physical pointer must state its alignment"
    );
    require!(
        at,
        !is_aligned || operands.get(1).is_some_and(|alignment| alignment.is_power_of_two()),
        "its alignment must be a power of two"
    );
    let (own, other) = match op {
        Op::Load => (MemoryAccess::MAKE_POINTER_VISIBLE, MemoryAccess::MAKE_POINTER_AVAILABLE),
        _ => (MemoryAccess::MAKE_POINTER_AVAILABLE, MemoryAccess::MAKE_POINTER_VISIBLE),
    };
    let is_shared = flags.contains(MemoryAccess::NON_PRIVATE_POINTER);
    require!(
        at,
        !flags.contains(other) && (is_shared || !flags.contains(own)),
        "its memory operands do not go together"
    );
    let is_own = matches!(
        class,
        Some(
            Storage::Function
                | Storage::Private
                | Storage::Input
                | Storage::Output
                | Storage::PushConstant
                | Storage::UniformConstant
        )
    );
    require!(at, !is_shared || !is_own || module.is_newer, "such memory is always private");
    Ok(())
}

fn check_writable(module: &Module<'_>, target: u32, class: Option<Storage>, at: Instruction<'_>) -> Checked {
    let is_uniform_block = || {
        let block = module.pointer(module.type_of(module.base_of(target))).map(|base| module.without_arrays(base.1));
        module.is_vulkan && block.is_some_and(|block| module.is_decorated(block, Decoration::Block))
    };
    let is_read_only = match class {
        Some(Storage::Uniform) => is_uniform_block(),
        _ => matches!(class, Some(Storage::UniformConstant | Storage::Input | Storage::PushConstant)),
    };
    require!(at, !is_read_only, "it writes to memory that can only be read");
    Ok(())
}

fn chain(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked {
    let ([result, _, base], mut indices) = at.split()?;
    let (class, mut ty) = pointer(module, base, at)?;
    require!(
        at,
        indices.len() <= 255 && indices.iter().all(|&index| module.integer_width(index).is_some()),
        "each index must be one integer"
    );
    if matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
        indices = indices.get(1..).unwrap_or_default();
        check_chosen_pointer(module, result, at)?;
        let has_stride = module.is_decorated(module.type_of(base), Decoration::ArrayStride);
        require!(
            at,
            has_stride || !is_buffer(class) || !module.has(Capability::Shader),
            "its base's type needs an ArrayStride"
        );
    }
    if class == Some(Storage::PhysicalStorageBuffer) && module.is_vulkan {
        layout::check(module, ty)?;
    }
    for &index in indices {
        let known = module.known_integer(index);
        require!(
            at,
            known.is_none_or(|known| known >= 0)
                || !module.has_logical_pointers()
                || class == Some(Storage::PhysicalStorageBuffer),
            "an index is negative"
        );
        let member = if let Ty::Struct(_) = module.ty(ty) {
            known.ok_or_else(|| at.error("an index into a struct must be a constant"))?
        } else {
            0
        };
        ty = usize::try_from(member)
            .ok()
            .and_then(|member| module.part_type(ty, member))
            .ok_or_else(|| at.error("an index leads to no part"))?;
    }
    require!(
        at,
        module.pointer(result) == Some((class, ty)),
        "its result must point to the part that it indexes, in the same storage class"
    );
    Ok(())
}

fn check_narrow_storage(module: &Module<'_>, class: Option<Storage>, ty: u32, at: Instruction<'_>) -> Checked {
    use Capability as C;
    let is_storage = module.is_decorated(module.without_arrays(ty), Decoration::BufferBlock);
    let needed = match class {
        Some(Storage::Uniform) if !is_storage => {
            [Some(C::UniformAndStorageBuffer8BitAccess), Some(C::UniformAndStorageBuffer16BitAccess)]
        }
        Some(Storage::Uniform | Storage::StorageBuffer) => {
            [Some(C::StorageBuffer8BitAccess), Some(C::StorageBuffer16BitAccess)]
        }
        Some(Storage::PushConstant) => [Some(C::StoragePushConstant8), Some(C::StoragePushConstant16)],
        Some(Storage::Input | Storage::Output) => [None, Some(C::StorageInputOutput16)],
        Some(Storage::Workgroup) => {
            [Some(C::WorkgroupMemoryExplicitLayout8BitAccessKHR), Some(C::WorkgroupMemoryExplicitLayout16BitAccessKHR)]
        }
        _ => [None; 2],
    };
    let lacks =
        |(is_held, needed): (bool, Option<C>)| is_held && !needed.is_some_and(|capability| module.has(capability));
    require!(
        at,
        !module.holds(ty).storage_only.into_iter().zip(needed).any(lacks),
        "the module has no capability for numbers of 8 or 16 bits in such memory"
    );
    Ok(())
}

fn variable(module: &Module<'_>, at: Instruction<'_>) -> Checked {
    let ([result, id, stated], initializer) = at.split()?;
    let (class, ty) = module.pointer(result).ok_or_else(|| at.error("its type must be a pointer"))?;
    require!(at, class == Storage::from_u32(stated), "its storage class must be that of its type");
    require!(
        at,
        (class == Some(Storage::Function)) == module.block_of(id).is_some(),
        "the storage class Function is for all variables in a function, and no others"
    );
    require!(
        at,
        !matches!(class, Some(Storage::Generic | Storage::PhysicalStorageBuffer)),
        "no variable can have this storage class"
    );
    let holds = module.holds(ty);
    require!(
        at,
        !holds.boolean || !is_buffer(class) && class != Some(Storage::UniformConstant),
        "a Boolean cannot be in memory that the host sees"
    );
    if holds.logical_pointer && module.has_logical_pointers() {
        require!(
            at,
            matches!(class, Some(Storage::Function | Storage::Private)),
            "only an invocation's own memory can hold a logical pointer"
        );
        check_chosen_pointer(module, module.without_arrays(ty), at)?;
    }
    check_narrow_storage(module, class, ty, at)?;
    if let Some(&value) = initializer.first() {
        let is_global = module.op_of(value) == Some(Op::Variable) && module.block_of(value).is_none();
        require!(
            at,
            (module.is_constant(value) || is_global) && module.type_of(value) == ty,
            "its initializer must be a constant of the type that it holds"
        );
        let may_start = match class {
            Some(Storage::Workgroup) => module.op_of(value) == Some(Op::ConstantNull),
            _ => matches!(class, Some(Storage::Output | Storage::Private | Storage::Function)),
        };
        require!(
            at,
            may_start || !module.is_vulkan && class != Some(Storage::Input),
            "such memory cannot have this initializer"
        );
    }
    if module.is_vulkan {
        let is_descriptor = matches!(class, Some(Storage::StorageBuffer | Storage::Uniform | Storage::UniformConstant));
        let is_open =
            holds.runtime_array && !is_descriptor && (module.strict.is_some() || class != Some(Storage::Workgroup));
        require!(at, !is_open, "in Vulkan only a buffer can hold a runtime array");
        let needs_capability =
            matches!(module.ty(ty), Ty::Array { length: None, .. }) && !module.has(Capability::RuntimeDescriptorArray);
        require!(at, !needs_capability, "a runtime array of descriptors needs the capability RuntimeDescriptorArray");
        let is_opaque = matches!(module.ty(module.without_arrays(ty)), Ty::Opaque(_));
        require!(
            at,
            is_opaque || class != Some(Storage::UniformConstant),
            "in Vulkan, UniformConstant memory holds only images, samplers and the like"
        );
        let is_plain = matches!(class, Some(Storage::Workgroup))
            && !module.has(Capability::WorkgroupMemoryExplicitLayoutKHR)
            || matches!(class, Some(Storage::Function | Storage::Private)) && module.version >= 5;
        require!(
            at,
            module.strict.is_none() || !is_plain || !holds.layout,
            "in Vulkan such memory cannot have offsets or strides"
        );
    }
    Ok(())
}

/// The rules for blocks, once every type is known.
pub(super) fn variables(module: &Module<'_>) -> Checked {
    for &at in &module.variables {
        let Some((class, ty)) = module.pointer(at.word(0)?).filter(|&(class, _)| is_buffer(class)) else { continue };
        let block = match module.ty(ty) {
            Ty::Array { element, .. } if class != Some(Storage::PushConstant) => element,
            _ => ty,
        };
        let [is_block, is_buffer_block] =
            [Decoration::Block, Decoration::BufferBlock].map(|wanted| module.is_decorated(block, wanted));
        if module.strict.is_some() {
            require!(
                at,
                is_block || is_buffer_block && class == Some(Storage::Uniform),
                "in Vulkan a buffer must be a struct that is a Block"
            );
            let is_open = class == Some(Storage::Uniform) && is_block && module.holds(block).runtime_array;
            require!(at, !is_open, "in Vulkan a uniform buffer cannot hold a runtime array");
        }
        if is_block || is_buffer_block {
            layout::check(module, block)?;
        }
    }
    Ok(())
}

/// Returns whether `op` is one of this file's.
#[inline]
pub(super) fn check(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked<bool> {
    match op {
        Op::Load => {
            let ([result, _, source], rest) = at.split()?;
            let (class, pointee) = pointer(module, source, at)?;
            require!(at, pointee == result, "its result must have the type that its pointer points to");
            require!(
                at,
                module.number(result).is_some() || !module.holds(result).runtime_array,
                "a runtime array cannot be loaded"
            );
            access(module, op, class, rest, at)?;
        }
        Op::Store => {
            let ([target, value], rest) = at.split()?;
            let (class, pointee) = pointer(module, target, at)?;
            require!(at, pointee == module.type_of(value), "its value must have the type that its pointer points to");
            check_writable(module, target, class, at)?;
            access(module, op, class, rest, at)?;
        }
        Op::CopyMemory => {
            let ((_, target), (_, source)) = (pointer(module, at.word(0)?, at)?, pointer(module, at.word(1)?, at)?);
            require!(at, target == source, "its pointers must point to one type");
        }
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            chain(module, op, at)?
        }
        Op::Variable => variable(module, at)?,
        Op::ArrayLength => {
            let ([result, _, block, member], _) = at.split()?;
            let is_length = module
                .number(result)
                .is_some_and(|it| it.class == Class::Int && it.count == 1 && !it.is_signed && it.width >= 32);
            require!(at, is_length, "its result must be one unsigned integer");
            let members =
                if let Ty::Struct(members) = module.ty(pointer(module, block, at)?.1) { members } else { &[] };
            let is_open = members.last().is_some_and(|&last| matches!(module.ty(last), Ty::Array { length: None, .. }));
            require!(
                at,
                is_open && member as usize + 1 == members.len(),
                "it must name the runtime array that ends a struct"
            );
        }
        Op::ConvertPtrToU | Op::ConvertUToPtr => {
            let ([result, _, operand], _) = at.split()?;
            let mut types = [module.type_of(operand), result];
            types.rotate_left(usize::from(op == Op::ConvertUToPtr));
            let has_address = module.pointer(types[0]).is_some()
                && !(module.has_logical_pointers() && module.holds(types[0]).logical_pointer);
            let is_integer =
                module.number(types[1]).is_some_and(|number| number.class == Class::Int && number.count == 1);
            require!(
                at,
                has_address && is_integer && module.addressing != Some(AddressingModel::Logical),
                "it converts between one integer and a physical pointer"
            );
        }
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {
            let ([_, _], operands) = at.split()?;
            let result = if op == Op::PtrDiff { signature::INT } else { signature::BOOL };
            signature::expect(module, &[result, signature::Want::Other, signature::Want::First], operands, "", at)?;
            pointer(module, at.word(2)?, at)?;
            check_chosen_pointer(module, module.type_of(at.word(2)?), at)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}
