//! How the words of one kind of instruction become the arguments of its op. It follows from the op's declaration.

use super::*;
use crate::ir::{Arity, AttrSpec, EnumDef, OpDef, Presence, Slot};

/// The ops that were registered one by one, by their instruction.
pub(super) type Added = rustc_hash::FxHashMap<Opcode, &'static OpDef>;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Enum(&'static EnumDef),
    /// The id of a constant.
    EnumById(&'static EnumDef),
    Integer(Type),
    Float,
    Integers,
    Text,
    /// The id of a type or a symbol.
    Id,
    /// It has no words.
    Absent,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Operand(Arity),
    /// `flags`, unless zero, are those of the last memory operand without which the attribute is absent.
    Attr {
        index: u8,
        encoding: Encoding,
        is_optional: bool,
        flags: u32,
    },
}

pub(super) struct Plan {
    pub opcode: Opcode,
    pub def: Option<&'static OpDef>,
    /// None for a derived op, whose words the grammar divides.
    pub steps: Option<Vec<Step>>,
    pub is_narrow: bool,
}

/// Whether an operand of this enum is the id of a constant, and not a literal.
pub(in super::super) fn is_passed_by_id(def: &EnumDef) -> bool {
    [Scope::def(), MemorySemantics::def(), CooperativeMatrixLayoutKHR::def()].contains(&def)
}

fn encoding(spec: &AttrSpec) -> Encoding {
    let takes = spec.check;
    if let Some(&def) = DIALECT.enums.iter().find(|def| takes(def.encode(0))) {
        return if is_passed_by_id(def) { Encoding::EnumById(def) } else { Encoding::Enum(def) };
    }
    let samples = [
        (Attr::i32(1), Encoding::Integer(Type::I32)),
        (Attr::i64(1), Encoding::Integer(Type::I64)),
        (Attr::bool(true), Encoding::Integer(Type::I1)),
        (Attr::from_bits(Type::F32, &[0]), Encoding::Float),
        (Attr::array(&[Attr::i32(1)]), Encoding::Integers),
        (Attr::string(""), Encoding::Text),
    ];
    let fallback = if matches!(spec.presence, Presence::Required) { Encoding::Id } else { Encoding::Absent };
    samples.into_iter().find(|sample| takes(sample.0)).map_or(fallback, |sample| sample.1)
}

impl Plan {
    pub fn new(opcode: Opcode, added: &Added) -> Plan {
        let Some(def) = added.get(&opcode).copied().or_else(|| derived::recorded(opcode)) else {
            return Plan { opcode, def: derived::by_opcode(opcode), steps: None, is_narrow: false };
        };
        let step = |&slot| match slot {
            Slot::Operand(group) => Some(Step::Operand(def.operands[usize::from(group)].arity)),
            Slot::Attr(index) => {
                let spec = &def.attrs[usize::from(index)];
                let is_optional = !matches!(spec.presence, Presence::Required);
                let flags = match spec.name {
                    "alignment" | "source_alignment" if is_optional => MemoryAccess::Aligned.0,
                    "memory_scope" if is_optional => {
                        MemoryAccess::MakePointerAvailable.0 | MemoryAccess::MakePointerVisible.0
                    }
                    _ => 0,
                };
                Some(Step::Attr { index, encoding: encoding(spec), is_optional, flags })
            }
            Slot::Result(_) => None,
        };
        let steps = Some(def.arguments.iter().filter_map(step).collect());
        Plan { opcode, def: Some(def), steps, is_narrow: def.data::<Narrow>().is_some() }
    }
}

/// The `literals` of an untyped instruction, without the first `skip` operands. `id` gives the entry for an id.
pub(super) fn literals(
    instruction: Instruction<'_>,
    set: &str,
    skip: usize,
    mut id: impl FnMut(u32) -> Read<Attr>,
) -> Read<Vec<Attr>> {
    let (mut literals, mut run) = (Vec::new(), Vec::new());
    for (position, operand) in instruction.operands().with_set(words::ExtSet::from_name(set)).enumerate() {
        let operand = operand?;
        let is_id = |op| instruction.op() == Some(op);
        let next = match (operand.used_id(), operand.kind) {
            _ if position < skip => continue,
            (Some(used), _) => vec![id(used)?],
            (_, Some(rspirv::grammar::OperandKind::LiteralString)) => {
                vec![Attr::string(&String::from_utf8_lossy(&operand.string()))]
            }
            // What follows an enumerant that the grammar lacks is known by the instruction.
            (_, None)
                if is_id(Core::DecorateId) || is_id(Core::ExecutionModeId) || is_id(Core::MemberDecorateIdEXT) =>
            {
                operand.words.iter().map(|&used| id(used)).collect::<Read<_>>()?
            }
            (_, None) if is_id(Core::DecorateString) || is_id(Core::MemberDecorateString) => {
                vec![Attr::string(&String::from_utf8_lossy(&operand.string()))]
            }
            (_, None) if !is_id(Core::Decorate) && !is_id(Core::MemberDecorate) => {
                return Err(instruction.error("an enumerant is not known, so neither are the operands after it"));
            }
            _ => {
                run.extend(operand.words);
                continue;
            }
        };
        literals.extend((!run.is_empty()).then(|| decoration::words(&std::mem::take(&mut run))));
        literals.extend(next);
    }
    literals.extend((!run.is_empty()).then(|| decoration::words(&run)));
    Ok(literals)
}
