//! The control-flow graph of a function as the binary has it, and whether MLIR's regions can express it.

use super::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Deeper nests of constructs stay flat, so that no walk of the IR has to recurse that far.
const MOST_NESTING: u32 = 60;

pub(super) struct Node<'a> {
    pub label: Instruction<'a>,
    pub phis: Vec<Instruction<'a>>,
    pub merge: Option<Merge<'a>>,
    pub terminator: Instruction<'a>,
    pub successors: SmallVec<[usize; 2]>,
    /// Whether it has any instruction but its merge instruction and its terminator.
    pub has_code: bool,
    /// The offset at which its label first appears.
    pub first_mention: (usize, usize),
}

#[derive(Clone, Copy)]
pub(super) struct Merge<'a> {
    pub instruction: Instruction<'a>,
    pub block: usize,
    pub continue_target: Option<usize>,
}

pub(super) struct Cfg<'a> {
    pub nodes: Vec<Node<'a>>,
    /// For each edge into a block with phis, the id that each phi gets.
    passed: FxHashMap<(usize, usize), SmallVec<[u32; 4]>>,
}

/// The constructs, outer ones first, and the place of each block among them.
pub(super) struct Nesting {
    /// Each one's header, and the construct around it.
    pub constructs: Vec<(usize, Option<usize>)>,
    /// For each block, the construct that it is directly in. A header is in the one around its own.
    pub owner: Vec<Option<usize>>,
    /// For each construct that is a loop, the block that branches back to its header.
    pub latches: Vec<Option<usize>>,
}

/// The number of words of a switch's literals, and the selector's type.
pub(super) fn selector(declarations: &Declarations<'_>, switch: Instruction<'_>) -> Read<(usize, Type)> {
    let ty = declarations.index.instruction(switch.word(0)?, switch)?.result()?.0;
    let ty = ty.map(|ty| declarations.finished_type(ty, switch)).transpose()?.filter(|ty| ty.is_integer());
    ty.map(|ty| (if ty.width() == Some(64) { 2 } else { 1 }, ty))
        .ok_or_else(|| switch.error("the selector is no integer"))
}

impl<'a> Cfg<'a> {
    /// The id that each phi of the block `to` gets from the block `from`.
    #[inline]
    pub fn passed(&self, from: usize, to: usize) -> &[u32] {
        if self.nodes[to].phis.is_empty() { &[] } else { self.passed.get(&(from, to)).map_or(&[], |ids| ids) }
    }

    #[inline(never)]
    pub fn new(declarations: &Declarations<'a>, function: &index::Function<'a>) -> Read<Cfg<'a>> {
        let index = declarations.index;
        let (mut nodes, mut is_open) = (Vec::<Node<'a>>::with_capacity(function.labels), false);
        let (mut by_slot, mut edges) = (vec![u32::MAX; function.slots], 0);
        let mut instructions = index.binary.instructions_from(function.head.offset);
        instructions.next();
        for instruction in instructions {
            let plan = || index.plan(instruction);
            let number = nodes.len();
            match (instruction.op(), nodes.last_mut().filter(|_| is_open)) {
                // Most are such, and would otherwise take a search among the opcodes below.
                (_, Some(node)) if instruction.defining_words == 2 && instruction.opcode != Core::Phi as u16 => {
                    node.has_code = true
                }
                (Some(Core::Line | Core::NoLine | Core::Nop), _) => {}
                (Some(Core::FunctionEnd), None) => break,
                (Some(Core::FunctionParameter), None) if number == 0 => {}
                (Some(Core::Label), None) => {
                    (by_slot[index.local_slot(instruction.word(0)?, function)], is_open) = (number as u32, true);
                    let (label, first_mention) = (instruction, (instruction.offset, 0));
                    let (phis, successors) = Default::default();
                    nodes.push(Node {
                        label,
                        phis,
                        merge: None,
                        terminator: label,
                        successors,
                        has_code: false,
                        first_mention,
                    });
                }
                (_, None) if plan().is_some_and(|plan| plan.opcode.is_non_semantic()) => {}
                (_, None) => return Err(instruction.error("this instruction is in no block")),
                (Some(Core::Label | Core::FunctionEnd | Core::GraphEndARM), _) => {
                    return Err(instruction.error("the last block has no terminator"));
                }
                (Some(Core::Phi), Some(node)) => {
                    edges += if node.phis.is_empty() { instruction.words.len() / 2 } else { 0 };
                    node.phis.push(instruction);
                }
                (Some(Core::SelectionMerge | Core::LoopMerge), Some(node)) => {
                    node.merge = Some(Merge { instruction, block: 0, continue_target: None });
                }
                (_, Some(node))
                    if plan().and_then(|plan| plan.def).is_some_and(|def| def.has(ir::Traits::TERMINATOR)) =>
                {
                    (node.terminator, is_open) = (instruction, false);
                }
                (_, Some(node)) => node.has_code = true,
            }
        }
        let mut mentions: Vec<_> = nodes.iter().map(|node| node.first_mention).collect();
        let mut block = |user: Instruction<'_>, position: usize| {
            let label = user.word(position)?;
            let block = by_slot.get(index.local_slot(label, function)).map(|&block| block as usize);
            let block = (block.filter(|&block| block < mentions.len()))
                .ok_or_else(|| user.error(format_args!("%{label} is no block of this function")))?;
            mentions[block] = mentions[block].min((user.offset, position));
            Ok::<_, BinaryError>(block)
        };
        let mut passed = FxHashMap::<_, SmallVec<_>>::with_capacity_and_hasher(edges, Default::default());
        for (number, node) in nodes.iter_mut().enumerate() {
            for &phi in &node.phis {
                if number == 0 {
                    return Err(phi.error("the first block cannot have a phi"));
                }
                for position in (2..phi.words.len()).step_by(2) {
                    passed.entry((block(phi, position + 1)?, number)).or_default().push(phi.words[position]);
                }
            }
            if let Some(merge) = &mut node.merge {
                let is_loop = merge.instruction.op() == Some(Core::LoopMerge);
                merge.instruction.word(1 + usize::from(is_loop))?;
                merge.block = block(merge.instruction, 0)?;
                merge.continue_target = is_loop.then(|| block(merge.instruction, 1)).transpose()?;
            }
            let end = node.terminator;
            let positions = match end.op() {
                Some(Core::Branch) => (0..1).step_by(1),
                Some(Core::BranchConditional) => (1..3).step_by(1),
                Some(Core::Switch) => {
                    let step = selector(declarations, end)?.0 + 1;
                    (1..2 + end.words.len().saturating_sub(2).next_multiple_of(step)).step_by(step)
                }
                _ => (0..0).step_by(1),
            };
            for position in positions {
                node.successors.push(block(end, position)?);
            }
            if node.successors.contains(&0) {
                return Err(end.error("nothing may branch to the first block"));
            }
        }
        nodes.iter_mut().zip(mentions).for_each(|(node, mention)| node.first_mention = mention);
        Ok(Cfg { nodes, passed })
    }

    /// The constructs, if each is left only through its own merge block and each loop has one latch.
    pub fn nesting(&self) -> Option<Nesting> {
        let nodes = &self.nodes;
        let mut is_merge = vec![false; nodes.len()];
        for merge in nodes.iter().filter_map(|node| node.merge) {
            (merge.block != 0 && !std::mem::replace(&mut is_merge[merge.block], true)).then_some(())?;
        }
        let count = nodes.iter().filter(|node| node.merge.is_some()).count();
        let (mut owner, mut constructs, mut depths) =
            (vec![None::<Option<usize>>; nodes.len()], Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut construct, mut pending) = (None::<usize>, vec![0]);
        owner[0] = Some(None);
        // How many edges lead to each block, and from where the last does.
        let (mut latches, mut sources) = (Vec::with_capacity(count), vec![(0, 0); nodes.len()]);
        for (number, node) in nodes.iter().enumerate() {
            node.successors.iter().for_each(|&target| sources[target] = (sources[target].0 + 1, number));
        }
        loop {
            let header = construct.map(|construct| constructs[construct]).map(|(header, _): (usize, _)| header);
            let merge = header.and_then(|header| nodes[header].merge);
            let mut latch = None;
            if let (Some(header), Some(Merge { block: exit, continue_target: Some(next), .. })) = (header, merge) {
                // A region's continue target is its latch. An earlier one can give way to that, if it is only the
                // next block on the way there.
                let is_latch = nodes[next].merge.is_none() && nodes[next].successors.contains(&header);
                let leads_on = |from: usize| nodes[from].successors.iter().all(|&to| to == next || to == exit);
                let gives_way = matches!(sources[next], (1, from) if leads_on(from));
                ((is_latch || gives_way) && !is_merge[next] && owner[next].replace(construct).is_none())
                    .then_some(())?;
                pending.push(next);
            }
            pending.extend(header);
            while let Some(block) = pending.pop() {
                if let Some(inner) = nodes[block].merge.filter(|_| Some(block) != header) {
                    let depth = construct.map_or(1, |outer| depths[outer] + 1);
                    let selects = inner.continue_target.is_some() || nodes[block].terminator.op() != Some(Core::Branch);
                    (selects && depth <= MOST_NESTING && owner[inner.block].replace(construct).is_none())
                        .then_some(())?;
                    constructs.push((block, construct));
                    depths.push(depth);
                    pending.push(inner.block);
                    continue;
                }
                for &target in &nodes[block].successors {
                    if Some(target) == header {
                        (Some(block) != header && latch.replace(block).is_none_or(|known| known == block))
                            .then_some(())?;
                    } else if merge.is_none_or(|merge| merge.block != target) {
                        (!is_merge[target] && owner[target].is_none_or(|known| known == construct)).then_some(())?;
                        pending.extend(owner[target].replace(construct).is_none().then_some(target));
                    }
                }
            }
            (latch.is_some() == merge.is_some_and(|merge| merge.continue_target.is_some())).then_some(())?;
            latches.extend(construct.map(|_| latch));
            construct = Some(construct.map_or(0, |done| done + 1)).filter(|&next| next < constructs.len());
            if construct.is_none() {
                return Some(Nesting { constructs, latches, owner: owner.into_iter().collect::<Option<_>>()? });
            }
        }
    }
}
