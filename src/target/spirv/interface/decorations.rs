//! The decorations that reflection needs, by id and by struct member.

use std::collections::HashMap;

use rspirv::spirv::{BuiltIn, Decoration, Op};

use crate::target::spirv::words::{BinaryError, Instruction};

const KEPT: [Decoration; 10] = [
    Decoration::ArrayStride,
    Decoration::Binding,
    Decoration::Block,
    Decoration::BufferBlock,
    Decoration::BuiltIn,
    Decoration::DescriptorSet,
    Decoration::MatrixStride,
    Decoration::Offset,
    Decoration::RowMajor,
    Decoration::SpecId,
];

/// An id, or one member of it.
type Target = (u32, Option<u32>);

/// Each decoration's parameter, or zero if it has none.
#[derive(Default)]
pub(super) struct Decorations(HashMap<(Target, Decoration), u32>);

impl Decorations {
    /// Records `instruction` if it is an annotation.
    pub(super) fn add(&mut self, op: Op, instruction: Instruction) -> Result<(), BinaryError> {
        match op {
            Op::Decorate => {
                let ([id, decoration], parameters) = instruction.split()?;
                self.insert((id, None), decoration, parameters);
            }
            Op::MemberDecorate => {
                let ([id, member, decoration], parameters) = instruction.split()?;
                self.insert((id, Some(member)), decoration, parameters);
            }
            Op::GroupDecorate => {
                let ([group], ids) = instruction.split()?;
                ids.iter().for_each(|&id| self.copy(group, (id, None)));
            }
            Op::GroupMemberDecorate => {
                let ([group], pairs) = instruction.split()?;
                pairs.as_chunks().0.iter().for_each(|&[id, member]| self.copy(group, (id, Some(member))));
            }
            _ => {}
        }
        Ok(())
    }

    fn insert(&mut self, target: Target, decoration: u32, parameters: &[u32]) {
        if let Some(decoration) = Decoration::from_u32(decoration).filter(|decoration| KEPT.contains(decoration)) {
            self.0.insert((target, decoration), parameters.first().copied().unwrap_or(0));
        }
    }

    fn copy(&mut self, group: u32, target: Target) {
        for decoration in KEPT {
            let value = self.get(group, decoration);
            self.0.extend(value.map(|value| ((target, decoration), value)));
        }
    }

    pub(super) fn get(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.0.get(&((id, None), decoration)).copied()
    }

    pub(super) fn member(&self, id: u32, member: u32, decoration: Decoration) -> Option<u32> {
        self.0.get(&((id, Some(member)), decoration)).copied()
    }

    pub(super) fn is_workgroup_size(&self, id: u32) -> bool {
        self.get(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
    }
}
