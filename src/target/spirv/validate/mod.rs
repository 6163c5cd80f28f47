//! Checks a binary against the rules of SPIR-V and of its client, so that no driver is handed an invalid one.
//!
//! One pass indexes the ids and checks the order of the sections. A second checks each instruction once all that
//! precedes it has passed, so a rule may rely on the types of its operands being well formed. What is newer than the
//! grammar, and the types of most vendors' instructions, are let through.

mod availability;
mod composite;
mod constant;
mod decoration;
mod entry;
mod flow;
mod function;
mod image;
mod layout;
mod memory;
mod module;
mod signature;
mod structured;
mod sync;
mod types;

use rspirv::grammar::OperandKind as Kind;
use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

use super::words::{Binary, BinaryError, Instruction};
use crate::dialect::spirv::Opcode;
use crate::ir::Context;
use module::Module;
use types::{Class, Number, Ty};

type Checked<T = ()> = Result<T, BinaryError>;

/// Returns an error at an instruction, unless the condition holds.
macro_rules! require {
    ($at:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($at.error(format_args!($($message)+)));
        }
    };
}
use require;

/// Whose rules a binary must keep, besides those of SPIR-V.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Environment {
    /// A module with a `GLCompute` entry point keeps Vulkan's rules, but for those that common compilers break without
    /// a change of meaning. That is what the CPU device needs.
    #[default]
    Portable,
    /// Vulkan of this minor version, on a device with every optional feature, such as the scalar block layout.
    Vulkan(u8),
}

/// Checks a binary in either byte order.
pub fn validate(binary: &[u8], environment: Environment) -> Result<(), BinaryError> {
    validate_in(None, binary, environment)
}

/// Likewise. If ops have been added to `context`, the binary may have instructions that the grammar lacks.
pub(crate) fn validate_in(context: Option<&Context>, binary: &[u8], environment: Environment) -> Checked {
    let binary = &Binary::parse(binary)?;
    let mut module = Module::index(binary, environment)?;
    module.is_newer |=
        context.is_some_and(|context| context.added_ops().into_iter().any(|def| Opcode::of(def).is_some()));
    let mut available = availability::Seen::default();
    let mut functions = function::Functions::default();
    for instruction in binary.instructions() {
        functions.enter(&module, instruction)?;
        operands(&module, instruction, &mut available, &mut functions)?;
        let Some(op) = instruction.op() else { continue };
        available.instruction(&module, instruction)?;
        if types::is_type(op) {
            types::declare(&mut module, op, instruction)?;
        } else {
            functions.instruction(&module, op, instruction)?;
            typing(&module, op, instruction)?;
        }
    }
    availability::module(&module)?;
    decoration::module(&module)?;
    memory::variables(&module)?;
    entry::module(&module, &functions.finished)
}

/// Checks only the types of the instructions at `offsets`.
pub(super) fn check_types_at(binary: &Binary<'_>, offsets: &[usize]) -> Checked {
    // A module that is laid out wrongly may still be read, and then nothing is known of its types.
    let Ok(module) = Module::index(binary, Environment::Portable) else { return Ok(()) };
    let instructions = offsets.iter().filter_map(|&offset| binary.instructions_from(offset).next());
    instructions.into_iter().try_for_each(|at| at.op().map_or(Ok(()), |op| typing(&module, op, at)))
}

/// The rules for the types of one instruction's operands and result.
fn typing(module: &Module<'_>, op: Op, at: Instruction<'_>) -> Checked {
    if module.has_exotic && at.words.iter().any(|&word| module.is_exotic(word)) {
        let is_typed =
            |position| at.words.get(position).is_some_and(|&it| module.pointer(module.type_of(it)).is_some());
        let is_plain = op == Op::Load && is_typed(2) || op == Op::Store && is_typed(0);
        return if is_plain { memory::check(module, op, at).map(drop) } else { Ok(()) };
    }
    for rules in [signature::check, memory::check, composite::check, constant::check, sync::check, image::check] {
        if rules(module, op, at)? {
            break;
        }
    }
    Ok(())
}

/// What an id operand must name.
#[derive(PartialEq)]
enum Role {
    Value,
    /// A function, or anything that is defined before it.
    Earlier,
    /// Anything, wherever it is defined.
    Anywhere,
}

/// `position` counts the operands from the instruction's first.
fn role(op: Op, position: usize, is_non_semantic: bool) -> Role {
    use Op::*;
    match (op, position) {
        (Name | MemberName | EntryPoint | ExecutionMode | ExecutionModeId | TypeForwardPointer, _)
        | (Decorate | MemberDecorate | DecorateId | DecorateString | MemberDecorateString | MemberDecorateIdEXT, _)
        | (GroupDecorate | GroupMemberDecorate | Phi | Branch | SelectionMerge | LoopMerge | GraphEntryPointARM, _)
        | (BranchConditional | Switch, 1..)
        | (FunctionCall | ConstantFunctionPointerINTEL, 2)
        | (ExtInstWithForwardRefsKHR | EnqueueKernel, _) => Role::Anywhere,
        (ExtInst, 3..) if is_non_semantic => Role::Anywhere,
        (ExtInst, 2) | (Function | Line | Source, _) => Role::Earlier,
        _ if types::is_type(op) => Role::Earlier,
        _ if op as u32 > PtrDiff as u32 && !sync::is_atomic(op) => Role::Earlier,
        _ if (GetKernelNDrangeSubGroupCount as u32..=GetKernelPreferredWorkGroupSizeMultiple as u32)
            .contains(&(op as u32)) =>
        {
            Role::Earlier
        }
        _ => Role::Value,
    }
}

/// Walks the operands: each id is defined where it must be, and each enumerant is available.
fn operands<'a>(
    module: &Module<'a>,
    at: Instruction<'a>,
    available: &mut availability::Seen,
    functions: &mut function::Functions<'a>,
) -> Checked {
    let Some(op) = at.op() else {
        require!(at, module.is_newer, "this opcode is not known");
        functions.note_unknown(module, at);
        return Ok(());
    };
    let is_non_semantic = op == Op::ExtInst
        && module.set_name(at.word(2)?).is_some_and(|name| name.contains("Debug") || name.starts_with("NonSemantic."));
    for (position, operand) in module.operands(op, at)?.enumerate() {
        let operand = operand?;
        let (Some(kind), id) = (operand.kind, operand.word()) else { continue };
        match kind {
            Kind::IdResultType => {
                require!(
                    at,
                    module.precedes(id, at) && module.ty(id) != Ty::None,
                    "its result type %{id} is no type that is declared before it"
                );
            }
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => {
                require!(at, module.is_defined(id), "%{id} is never defined");
                let role = role(op, position, is_non_semantic);
                let may_follow =
                    || module.is_forward_pointer(id) || role == Role::Earlier && module.op_of(id) == Some(Op::Function);
                require!(
                    at,
                    role == Role::Anywhere || module.precedes(id, at) || may_follow(),
                    "%{id} is used before it is defined"
                );
                require!(at, role != Role::Value || module.is_value(id), "%{id} is no value");
                functions.note_use(module, id, op, at)?;
                if module.has_storage_only && role == Role::Value {
                    types::check_narrow_use(module, id, op, at)?;
                }
                match kind {
                    Kind::IdScope => sync::scope(module, id, at)?,
                    Kind::IdMemorySemantics => sync::semantics(module, id, op, position, at)?,
                    _ => {}
                }
            }
            Kind::IdResult | Kind::LiteralInteger | Kind::LiteralString => {}
            _ => available.enumerant(module, kind, id, at)?,
        }
    }
    Ok(())
}
