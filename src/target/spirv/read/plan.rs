//! How the words of one kind of instruction become the arguments of its op. It follows from the op's declaration.

use super::*;
use crate::ir::{Arity, OpDef, Presence, Slot};
use std::ops::Range;

/// The ops that were registered one by one, by their instruction.
pub(super) type Added = rustc_hash::FxHashMap<Opcode, &'static OpDef>;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Operand(Arity),
    /// `flags`, unless zero, are those of the last memory operand without which the attribute is absent.
    Attr {
        index: u8,
        encoding: AttrWords,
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
    /// The numbers of words after its result with which each is an operand, and there is no more to it.
    pub plain: Range<usize>,
}

impl Plan {
    pub fn new(opcode: Opcode, added: &Added) -> Plan {
        let Some(def) = added.get(&opcode).copied().or_else(|| derived::recorded(opcode)) else {
            return Plan { opcode, def: derived::by_opcode(opcode), steps: None, is_narrow: false, plain: 0..0 };
        };
        let step = |&slot| match slot {
            Slot::Operand(group) => Some(Step::Operand(def.operands[usize::from(group)].arity)),
            Slot::Attr(index) => {
                let spec = &def.attrs[usize::from(index)];
                let is_optional = !matches!(spec.presence, Presence::Required);
                let (encoding, flags) = super::super::encoding::of(def, index.into());
                Some(Step::Attr { index, encoding, is_optional, flags })
            }
            Slot::Result(_) => None,
        };
        let (steps, is_narrow) =
            (Vec::from_iter(def.arguments.iter().filter_map(step)), def.data::<Narrow>().is_some());
        let fixed = steps.iter().take_while(|step| matches!(step, Step::Operand(Arity::One))).count();
        let may_lack = |step: &Step| {
            matches!(*step, Step::Attr { encoding: AttrWords::Absent, .. } | Step::Attr { is_optional: true, .. })
        };
        let is_special = [BitcastOp::def(), UndefOp::def(), GenericCastToPtrExplicitOp::def()].contains(&def);
        let plain = match &steps[fixed..] {
            _ if is_special || is_narrow || def.sized_operands || def.sized_results || !def.regions.is_empty() => 0..0,
            [Step::Operand(Arity::Variadic)] => fixed..usize::MAX,
            rest if rest.iter().all(may_lack) => fixed..fixed + 1,
            _ => 0..0,
        };
        Plan { opcode, def: Some(def), steps: Some(steps), is_narrow, plain }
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
