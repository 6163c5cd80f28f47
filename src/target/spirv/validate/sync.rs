//! Atomics, barriers and group operations, with their scopes and memory semantics.

use rspirv::spirv::{GroupOperation, MemorySemantics as Semantics, Scope};

use super::signature::{ANY, BOOL, BOOLS, FLOATS, INT, INTS, UNSIGNEDS, Want, expect, row};
use super::*;

pub(super) fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32))
        || matches!(op, Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT)
}

/// The value of a scope or of memory semantics, if it is known.
fn word(module: &Module<'_>, id: u32, what: &str, at: Instruction<'_>) -> Checked<Option<u32>> {
    require!(at, module.integer_width(id) == Some(32), "its {what} must be one 32-bit integer");
    let (known, may_vary) = (
        module.known_integer(id),
        module.has(Capability::CooperativeMatrixKHR) || module.has(Capability::CooperativeMatrixNV),
    );
    require!(
        at,
        known.is_some() || !module.has(Capability::Shader) || may_vary && module.is_constant(id),
        "its {what} must be a constant"
    );
    Ok(known.map(|known| known as u32))
}

pub(super) fn scope(module: &Module<'_>, id: u32, at: Instruction<'_>) -> Checked {
    let scope = word(module, id, "scope", at)?;
    require!(at, scope.is_none_or(|scope| Scope::from_u32(scope).is_some()), "its scope is out of range");
    Ok(())
}

fn known_scope(module: &Module<'_>, id: u32) -> Option<Scope> {
    Scope::from_u32(module.known_integer(id)? as u32)
}

fn memory_scope(module: &Module<'_>, id: u32, at: Instruction<'_>) -> Checked {
    let has_model = module.has(Capability::VulkanMemoryModel);
    match known_scope(module, id) {
        Some(Scope::QueueFamily) => require!(at, has_model, "the scope QueueFamily needs the Vulkan memory model"),
        Some(Scope::Device) if has_model => {
            require!(
                at,
                module.has(Capability::VulkanMemoryModelDeviceScope),
                "the scope Device needs the capability VulkanMemoryModelDeviceScope"
            );
        }
        Some(Scope::CrossDevice) => require!(at, !module.is_vulkan, "Vulkan lacks the scope CrossDevice"),
        _ => {}
    }
    Ok(())
}

/// `position` is that of the operand in its instruction.
pub(super) fn semantics(module: &Module<'_>, id: u32, op: Op, position: usize, at: Instruction<'_>) -> Checked {
    let Some(flags) = word(module, id, "memory semantics", at)?.map(Semantics::from_bits_truncate) else {
        return Ok(());
    };
    let (acquires, releases) =
        (Semantics::ACQUIRE | Semantics::ACQUIRE_RELEASE, Semantics::RELEASE | Semantics::ACQUIRE_RELEASE);
    let order = flags & (acquires | releases | Semantics::SEQUENTIALLY_CONSISTENT);
    require!(at, order.bits().count_ones() <= 1, "its memory semantics have several orderings");
    let of_model = Semantics::MAKE_AVAILABLE | Semantics::MAKE_VISIBLE | Semantics::OUTPUT_MEMORY | Semantics::VOLATILE;
    let has_model = module.has(Capability::VulkanMemoryModel);
    require!(at, has_model || !flags.intersects(of_model), "its memory semantics need the Vulkan memory model");
    require!(
        at,
        !has_model || order != Semantics::SEQUENTIALLY_CONSISTENT,
        "the Vulkan memory model lacks sequential consistency"
    );
    require!(
        at,
        module.has(Capability::Shader) || !flags.contains(Semantics::UNIFORM_MEMORY),
        "UniformMemory needs the capability Shader"
    );
    let only_reads = op == Op::AtomicLoad || op == Op::AtomicCompareExchange && position == 5;
    require!(
        at,
        !(only_reads && order.intersects(releases) || op == Op::AtomicStore && order.intersects(acquires)),
        "it cannot have this ordering"
    );
    let is_paired = |flag, orders| !flags.contains(flag) || order.intersects(orders);
    require!(
        at,
        is_paired(Semantics::MAKE_AVAILABLE, releases) && is_paired(Semantics::MAKE_VISIBLE, acquires),
        "its memory semantics lack the ordering that passes writes on"
    );
    if module.strict.is_some() {
        let memories = Semantics::UNIFORM_MEMORY
            | Semantics::WORKGROUP_MEMORY
            | Semantics::IMAGE_MEMORY
            | Semantics::OUTPUT_MEMORY;
        require!(
            at,
            order.is_empty() != flags.intersects(memories),
            "in Vulkan, memory semantics have both an ordering and a storage class, or neither"
        );
        require!(at, !order.is_empty() || op != Op::MemoryBarrier, "in Vulkan it needs an ordering");
        require!(at, order != Semantics::SEQUENTIALLY_CONSISTENT, "Vulkan lacks sequential consistency");
    }
    Ok(())
}

fn atomic(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked {
    let operands = at.words.get(if op == Op::AtomicStore { 0 } else { 2 }..).unwrap_or_default();
    let [target, scope, _, ref rest @ ..] = *operands else { return Ok(()) };
    let (class, ty) = memory::pointer(module, target, at)?;
    let values = rest
        .get(usize::from(matches!(op, Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak))..)
        .unwrap_or_default();
    let is_alike =
        (op == Op::AtomicStore || at.word(0)? == ty) && values.iter().all(|&value| module.type_of(value) == ty);
    require!(at, is_alike, "its values and its result must have the type that its pointer points to");
    let number = module.number(ty).filter(|number| number.count == 1 || module.has(Capability::AtomicFloat16VectorNV));
    let by_width = |all: [Capability; 3], width: u32| all.get(width as usize / 32).copied();
    let needed = match (op, number.map(|number| (number.class, number.width))) {
        _ if number.is_some_and(|number| number.count > 1) => None,
        (Op::AtomicFAddEXT, Some((Class::Float, width))) => by_width(
            [Capability::AtomicFloat16AddEXT, Capability::AtomicFloat32AddEXT, Capability::AtomicFloat64AddEXT],
            width,
        ),
        (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, Some((Class::Float, width))) => by_width(
            [
                Capability::AtomicFloat16MinMaxEXT,
                Capability::AtomicFloat32MinMaxEXT,
                Capability::AtomicFloat64MinMaxEXT,
            ],
            width,
        ),
        (Op::AtomicLoad | Op::AtomicStore | Op::AtomicExchange, Some((Class::Float, _))) => None,
        (_, Some((Class::Int, width)))
            if op as u32 <= Op::AtomicXor as u32 && (width >= 32 || !module.is_vulkan || module.is_newer) =>
        {
            (width == 64).then_some(Capability::Int64Atomics)
        }
        _ => return Err(at.error("it cannot update a value of this type")),
    };
    if let Some(capability) = needed {
        require!(at, module.has(capability), "it needs the capability {capability:?}");
    }
    use StorageClass::*;
    let is_own = matches!(class, Some(Private | Input | Output | PushConstant | UniformConstant))
        || class == Some(Function) && module.has(Capability::Shader);
    require!(at, !is_own, "such memory cannot be updated atomically");
    memory_scope(module, scope, at)
}

fn group(op: Op) -> Option<&'static [Want]> {
    use Op::*;
    const SKIP: Want = Want::Other;
    const UNSIGNED: Want = UNSIGNEDS.exactly(1);
    const BALLOT: Want = UNSIGNEDS.exactly(4).bits(32);
    Some(match op {
        GroupNonUniformElect | GroupNonUniformAll | GroupNonUniformAny => row![BOOL, SKIP, BOOL],
        GroupNonUniformAllEqual => row![BOOL, SKIP, ANY],
        GroupNonUniformBroadcast
        | GroupNonUniformBroadcastFirst
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleXor
        | GroupNonUniformShuffleUp
        | GroupNonUniformShuffleDown
        | GroupNonUniformQuadBroadcast
        | GroupNonUniformQuadSwap
        | GroupNonUniformRotateKHR => row![ANY, SKIP, Want::Result, UNSIGNED, UNSIGNED],
        GroupNonUniformBallot => row![BALLOT, SKIP, BOOL],
        GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract => row![BOOL, SKIP, BALLOT, UNSIGNED],
        GroupNonUniformBallotBitCount => row![UNSIGNED, SKIP, SKIP, BALLOT],
        GroupNonUniformBallotFindLSB | GroupNonUniformBallotFindMSB => row![UNSIGNED, SKIP, BALLOT],
        GroupNonUniformIAdd
        | GroupNonUniformIMul
        | GroupNonUniformSMin
        | GroupNonUniformSMax
        | GroupNonUniformBitwiseAnd
        | GroupNonUniformBitwiseOr
        | GroupNonUniformBitwiseXor => row![INTS, SKIP, SKIP, Want::Result],
        GroupNonUniformUMin | GroupNonUniformUMax => row![UNSIGNEDS, SKIP, SKIP, Want::Result],
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => {
            row![FLOATS, SKIP, SKIP, Want::Result]
        }
        GroupNonUniformLogicalAnd | GroupNonUniformLogicalOr | GroupNonUniformLogicalXor => {
            row![BOOLS, SKIP, SKIP, Want::Result]
        }
        _ => return None,
    })
}

fn non_uniform(module: &Module<'_>, op: Op, wants: &[Want], at: Instruction<'_>) -> Checked {
    let ([_, _], operands) = at.split()?;
    expect(module, wants, operands, "", at)?;
    let scope = known_scope(module, at.word(2)?);
    let fits = scope.is_none_or(|scope| scope == Scope::Subgroup || scope == Scope::Workgroup && !module.is_vulkan);
    require!(at, fits, "its scope must be Subgroup");
    let needs_constant = op == Op::GroupNonUniformQuadSwap
        || module.version < 5 && matches!(op, Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast);
    require!(at, !needs_constant || module.is_constant(at.word(4)?), "its last operand must be a constant");
    if wants.get(2) == Some(&Want::Other) && at.word(3)? == GroupOperation::ClusteredReduce as u32 {
        let size = operands.get(3).filter(|&&size| module.is_constant(size));
        require!(
            at,
            size.is_some_and(|&size| expect(module, &[Want::Other, INT], &[size], "", at).is_ok()),
            "it needs a constant cluster size"
        );
    }
    Ok(())
}

/// Returns whether `op` is one of this file's.
#[inline]
pub(super) fn check(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked<bool> {
    match op {
        Op::ControlBarrier => {
            let is_near = known_scope(module, at.word(0)?)
                .is_none_or(|scope| matches!(scope, Scope::Workgroup | Scope::Subgroup));
            require!(at, is_near || !module.is_vulkan, "in Vulkan it waits for a workgroup or a subgroup");
            memory_scope(module, at.word(1)?, at)?;
        }
        Op::MemoryBarrier => memory_scope(module, at.word(0)?, at)?,
        _ if is_atomic(op) => atomic(module, op, at)?,
        _ => return group(op).map_or(Ok(false), |wants| non_uniform(module, op, wants, at).map(|()| true)),
    }
    Ok(true)
}
