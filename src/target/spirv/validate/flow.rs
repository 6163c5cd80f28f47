//! The control-flow graph of a function, and the rules that hold for any.

use smallvec::SmallVec;

use super::*;
use crate::ir::dominance::Tree;

pub(super) fn is_terminator(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Branch
            | BranchConditional
            | Switch
            | Return
            | ReturnValue
            | Unreachable
            | Kill
            | TerminateInvocation
            | IgnoreIntersectionKHR
            | TerminateRayKHR
            | EmitMeshTasksEXT
    )
}

pub(super) struct Block<'a> {
    /// Its last instruction.
    pub end: Instruction<'a>,
    pub successors: SmallVec<[usize; 2]>,
    /// Each once.
    predecessors: SmallVec<[usize; 2]>,
    /// Of a header: its merge block, and of a loop's also its continue target.
    pub merge: Option<usize>,
    pub next: Option<usize>,
}

/// Blocks are numbered in the order in which they stand.
pub(super) struct Graph<'a> {
    pub blocks: Vec<Block<'a>>,
    dominators: Tree,
    /// The offset of `OpFunctionEnd`.
    pub end: usize,
}

impl<'a> Graph<'a> {
    /// The graph of the function that starts with `head`.
    pub fn of(module: &Module<'a>, head: Instruction<'a>) -> Checked<Graph<'a>> {
        let body = || module.binary.instructions_from(head.offset);
        let end = body()
            .find(|at| at.opcode == Op::FunctionEnd as u16)
            .ok_or_else(|| head.error("the file ends inside this function"))?
            .offset;
        let label = |id: u32, at: Instruction<'_>| {
            let is_own = module.op_of(id) == Some(Op::Label) && (head.offset..end).contains(&module.offset_of(id));
            let block = module
                .block_of(id)
                .filter(|_| is_own)
                .ok_or_else(|| at.error(format_args!("%{id} is no block of this function")))?;
            require!(at, block != 0, "nothing can lead to the first block of a function");
            Ok(block)
        };
        let mut blocks = Vec::<Block<'a>>::new();
        for at in body().take_while(|at| at.offset < end) {
            let Some(op) = at.op().filter(|&op| (Op::LoopMerge as u32..=Op::Switch as u32).contains(&(op as u32)))
            else {
                blocks.last_mut().into_iter().for_each(|block| block.end = at);
                continue;
            };
            if op == Op::Label {
                blocks.push(Block {
                    end: at,
                    successors: SmallVec::new(),
                    predecessors: SmallVec::new(),
                    merge: None,
                    next: None,
                });
                continue;
            }
            let block = blocks.last_mut().ok_or_else(|| at.error("it must be in a block"))?;
            block.end = at;
            if matches!(op, Op::LoopMerge | Op::SelectionMerge) {
                block.merge = Some(label(at.word(0)?, at)?);
                block.next = (op == Op::LoopMerge).then(|| label(at.word(1)?, at)).transpose()?;
                require!(at, op != Op::LoopMerge || at.word(2)? & 3 != 3, "it has both Unroll and DontUnroll");
                continue;
            }
            for operand in module.operands(op, at)?.skip(usize::from(op != Op::Branch)) {
                block.successors.extend(operand?.used_id().map(|id| label(id, at)).transpose()?);
            }
        }
        for from in 0..blocks.len() {
            for to in blocks[from].successors.clone() {
                if blocks[to].predecessors.last() != Some(&from) {
                    blocks[to].predecessors.push(from);
                }
            }
        }
        let dominators = Tree::new(blocks.len(), |block| blocks[block].successors.iter().copied());
        for (number, block) in blocks.iter().enumerate() {
            require!(
                block.end,
                dominators.parent(number).is_none_or(|parent| parent < number),
                "its block stands before one that dominates it"
            );
        }
        Ok(Graph { blocks, dominators, end })
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Whether every path to `second` passes through `first`.
    #[inline]
    pub fn dominates(&self, first: usize, second: usize) -> bool {
        self.dominators.dominates(first, second)
    }

    pub fn check_phi(&self, module: &Module<'_>, block: usize, at: Instruction<'_>) -> Checked {
        let ([ty, _], pairs) = at.split()?;
        require!(at, module.ty(ty) != Ty::Void, "its type cannot be void");
        memory::check_chosen_pointer(module, ty, at)?;
        let mut parents = SmallVec::<[usize; 2]>::new();
        for &[value, parent] in pairs.as_chunks().0 {
            require!(
                at,
                module.is_value(value) && module.type_of(value) == ty,
                "%{value} is no value of its result's type"
            );
            let parent = module.block_of(parent).filter(|_| module.op_of(parent) == Some(Op::Label));
            let parent = parent.ok_or_else(|| at.error("a parent is no block"))?;
            require!(
                at,
                module.block_of(value).is_none_or(|own| self.dominates(own, parent)),
                "%{value} is not defined on every path to its parent"
            );
            parents.push(parent);
        }
        parents.sort_unstable();
        require!(at, parents == self.blocks[block].predecessors, "it must name each predecessor of its block once");
        Ok(())
    }
}
