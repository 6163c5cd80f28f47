//! What must be remembered across instructions to find every id, and a check that each id is defined once.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Op;

use super::{Binary, BinaryError, ExtSet, Instruction, Operands};

/// The imported sets and integer widths of a binary, for a reader that keeps no tables of its own.
#[derive(Default)]
pub(crate) struct OperandContext {
    sets: HashMap<u32, ExtSet>,
    /// The integer types of more than 32 bits, and their values.
    widths: HashMap<u32, u32>,
}

impl OperandContext {
    /// The operands of `instruction`. Pass every instruction of the binary, in order.
    pub(crate) fn operands<'a>(&mut self, instruction: Instruction<'a>) -> Result<Operands<'a>, BinaryError> {
        let mut operands = instruction.operands();
        match instruction.op() {
            Some(Op::ExtInstImport) => {
                let id = instruction.word(0)?;
                self.sets.extend(ExtSet::from_name(&instruction.string(1)?.0).map(|set| (id, set)));
            }
            Some(Op::TypeInt) => {
                if let ([id, width @ (33..)], _) = instruction.split()? {
                    self.widths.insert(id, width);
                }
            }
            Some(Op::ExtInst) => operands = operands.with_set(self.sets.get(&instruction.word(2)?).copied()),
            Some(Op::Switch) => {
                operands = operands.with_selector_width(*self.widths.get(&instruction.word(0)?).unwrap_or(&32));
            }
            _ => {}
        }
        if let (Some(ty), Some(id)) = instruction.result()?
            && let Some(&width) = self.widths.get(&ty)
        {
            self.widths.insert(id, width);
        }
        Ok(operands)
    }
}

/// Checks that every instruction fits its grammar, and that every id is within the bound and defined exactly once.
pub(crate) fn check_ids(binary: &Binary) -> Result<(), BinaryError> {
    let bound = binary.header().bound;
    let mut defined = HashSet::new();
    // An unknown instruction may define any id that it holds.
    let mut perhaps_defined = HashSet::<u32>::new();
    let mut forward = Vec::new();
    let mut context = OperandContext::default();
    for instruction in binary.instructions() {
        for operand in context.operands(instruction)? {
            forward.extend(operand?.used_id().filter(|id| !defined.contains(id)).map(|id| (instruction, id)));
        }
        match instruction.result()?.1 {
            Some(id) if id == 0 || id >= bound => {
                return Err(instruction.error(format_args!("%{id} is not between 0 and the id bound, {bound}")));
            }
            Some(id) if !defined.insert(id) => return Err(instruction.error(format_args!("%{id} is defined twice"))),
            None if instruction.op().is_none() => perhaps_defined.extend(instruction.words.iter().take(2)),
            _ => {}
        }
    }
    match forward.into_iter().find(|(_, id)| !defined.contains(id) && !perhaps_defined.contains(id)) {
        Some((instruction, id)) => Err(instruction.error(format_args!("%{id} is never defined"))),
        None => Ok(()),
    }
}
