//! Writes a function: regions become merge instructions, and block arguments become `OpPhi`.
//!
//! A block that holds selections or loops becomes several SPIR-V blocks. It starts at its own label, and ends at that
//! of the merge block of its last construct.

use super::super::{LOOP_CONTROL_OPERANDS, PHI_DECORATIONS};
use super::*;
use crate::ir::{Block, Enum, Region, Value};

pub(super) struct FunctionWriter<'m, 'a> {
    pub module: &'m mut ModuleWriter<'a>,
    pub body: &'a Body,
    /// By value index: its id, or zero.
    pub values: Vec<u32>,
    pub variables: Writer,
    pub code: Writer,
    /// By block index: its label, or zero.
    labels: Vec<u32>,
    visited: Vec<bool>,
    /// By block index.
    incoming: Vec<SmallVec<[Edge<'a>; 2]>>,
    /// The label that an edge goes through, where another edge joins the same two blocks with other values.
    detours: FxHashMap<(Op, usize), u32>,
}

/// The label that a block is reached from, and the values passed; none for undefined ones.
type Edge<'a> = (u32, Option<&'a [Value]>);

type Blocks = SmallVec<[Block; 8]>;

/// A merge instruction.
struct Merge {
    opcode: Core,
    operands: Words,
}

pub(super) fn write(module: &mut ModuleWriter<'_>, op: Op) -> Verdict {
    let table = module.table;
    let body = op.nested(table).ok_or("has no region")?;
    let ty = op.attr("function_type", table).and_then(Attr::as_type).ok_or("has no type")?;
    let id = module.id_of(op);
    body.prefetch();
    let mut writer = FunctionWriter {
        module,
        body,
        values: vec![0; body.value_bound()],
        variables: Writer::default(),
        code: Writer::default(),
        labels: vec![0; body.block_bound()],
        visited: vec![false; body.block_bound()],
        incoming: std::iter::repeat_with(SmallVec::new).take(body.block_bound()).collect(),
        detours: FxHashMap::default(),
    };
    match FuncOp::cast(op, table) {
        Some(function) => writer.function(function, ty, id),
        None => writer.graph(ty, id),
    }
}

/// The region of a selection or a loop that is not empty.
fn construct_region(op: Op, body: &Body) -> Option<Region> {
    let region = *op.regions(body).first()?;
    region.entry(body).filter(|_| op.is::<SelectionOp>(body) || op.is::<LoopOp>(body)).map(|_| region)
}

impl<'a> FunctionWriter<'_, 'a> {
    fn function(&mut self, op: FuncOp, ty: Type, id: u32) -> Verdict {
        let (table, body) = (self.module.table, self.body);
        self.code = std::mem::take(&mut self.module.out.functions);
        let (inputs, results) = ty.signature().expect("its record asks for a function type");
        let result = self.module.ty(results.first().copied().unwrap_or(Type::NONE))?;
        self.code.instruction(Core::Function as u16, &[result, id, op.function_control(table).0, self.module.ty(ty)?]);
        self.module.describe(op.op(), id)?;
        for (index, &input) in inputs.iter().enumerate() {
            let argument = Region::ROOT.arguments(body).get(index).map(|&argument| self.value(argument));
            let parameter = argument.transpose()?.unwrap_or_else(|| self.module.fresh());
            self.code.instruction(Core::FunctionParameter as u16, &[self.module.ty(input)?, parameter]);
            let entry = |name| op.arg_attrs(table)?.get(index)?.entry(name);
            if let Some(decoration) = entry(ARGUMENT_DECORATION).and_then(Decoration::from_attr) {
                self.module.decorate(parameter, None, decoration, Attr::unit())?;
            }
            self.module
                .decorate_all(parameter, entry(ARGUMENT_DECORATIONS).and_then(Attr::as_dictionary).unwrap_or(&[]))?;
        }
        if let Some(entry) = body.entry() {
            let label = self.label(entry);
            self.code.instruction(Core::Label as u16, &[label]);
            let start = self.code.len();
            self.region(Region::ROOT, None, None)?;
            self.code.insert(start, std::mem::take(&mut self.variables));
        }
        self.code.instruction(Core::FunctionEnd as u16, &[]);
        self.module.out.functions = std::mem::take(&mut self.code);
        Ok(())
    }

    fn graph(&mut self, ty: Type, id: u32) -> Verdict {
        let (body, (inputs, results)) = (self.body, ty.signature().expect("its record asks for a function type"));
        let entry = body.entry().filter(|entry| entry.next(body).is_none()).ok_or("needs a body of one block")?;
        let types = inputs.iter().chain(results).map(|&ty| self.module.ty(ty));
        let operands = [Ok(inputs.len() as u32)].into_iter().chain(types).collect::<Written<Words>>()?;
        self.code
            .instruction(Core::GraphARM as u16, &[self.module.unique(Core::TypeGraphARM as u16, 0, &operands), id]);
        for (index, &input) in (0..).zip(entry.arguments(body)) {
            let words = [self.module.ty(input.ty(body))?, self.value(input)?, self.module.word(index)?];
            self.code.instruction(Core::GraphInputARM as u16, &words);
        }
        for op in entry.ops(body) {
            if !op.is::<GraphOutputsARMOp>(body) {
                self.instruction(op).map_err(|error| error.or_at(op, body))?;
                continue;
            }
            for (index, &output) in (0..).zip(op.operands(body)) {
                let words = [self.value(output)?, self.module.word(index)?];
                self.code.instruction(Core::GraphSetOutputARM as u16, &words);
            }
        }
        self.code.instruction(Core::GraphEndARM as u16, &[]);
        self.module.out.graphs.append(&self.code);
        Ok(())
    }

    fn label(&mut self, block: Block) -> u32 {
        if self.labels[block.index()] == 0 {
            self.labels[block.index()] = self.module.fresh();
        }
        self.labels[block.index()]
    }

    /// The label of the SPIR-V block that holds the terminator of `block`.
    fn end_label(&mut self, block: Block) -> u32 {
        let body = self.body;
        let mut backward = std::iter::successors(block.last_op(body), |op| op.prev(body));
        self.label(backward.find_map(|op| construct_region(op, body)?.last_block(body)).unwrap_or(block))
    }

    /// The blocks to write, each after those that dominate it. A construct's merge block is last.
    fn order(&mut self, region: Region, merge: Option<Block>, keeps_order: bool) -> Blocks {
        let body = self.body;
        let (mut order, mut stack) = (Blocks::new(), Blocks::from_slice(region.entry(body).as_slice()));
        while let Some(block) = stack.pop() {
            if Some(block) != merge && !std::mem::replace(&mut self.visited[block.index()], true) {
                order.push(block);
                block.successors(body).iter().rev().for_each(|&next| stack.push(next));
            }
        }
        let others = || region.blocks(body).filter(|&block| Some(block) != merge);
        if keeps_order {
            let mut announced = rustc_hash::FxHashSet::from_iter(region.entry(body));
            let mut reachable = others().filter(|block| self.visited[block.index()]);
            if reachable.all(|block| {
                announced.contains(&block) && {
                    announced.extend(block.successors(body));
                    true
                }
            }) {
                return others().chain(merge).collect();
            }
        }
        // Of the unreachable blocks, only those that say nothing and that nothing names are left out.
        let is_void = |block: Block| {
            block.first_op(body).is_some_and(|op| op.is::<UnreachableOp>(body) && op.extra_attrs(body).is_empty())
        };
        let unreachable: Vec<_> = others().filter(|block| !self.visited[block.index()]).collect();
        let all_void = unreachable.iter().all(|&block| is_void(block));
        unreachable.into_iter().filter(|_| !all_void).chain(merge).for_each(|block| order.push(block));
        order
    }

    fn note_edges(&mut self, block: Block, from: Option<u32>) {
        let body = self.body;
        let successors = block.successors(body);
        let Some(op) = block.last_op(body).filter(|_| successors.iter().any(|to| !to.arguments(body).is_empty()))
        else {
            return;
        };
        let from = from.unwrap_or_else(|| self.end_label(block));
        let mut first = FxHashMap::default();
        let has_twins = !matches!(successors, [_] | [_, _]) || successors.get(1) == successors.first();
        for (index, (to, range)) in successors.iter().zip(op.successor_ranges(body).unwrap_or_default()).enumerate() {
            let (values, mut label) = (&op.operands(body)[range], from);
            if values.is_empty() {
                continue;
            } else if has_twins {
                match first.get(to) {
                    Some(&earlier) if earlier == values => continue,
                    Some(_) => label = *self.detours.entry((op, index)).or_insert(self.module.fresh()),
                    None => drop(first.insert(*to, values)),
                }
            }
            self.incoming[to.index()].push((label, Some(values)));
        }
    }

    /// Writes a region whose first label is written already. For a construct, `merge` is its instruction, and
    /// `entered_from` the label that stands for a loop's entry block.
    fn region(&mut self, region: Region, merge: Option<Merge>, entered_from: Option<u32>) -> Verdict {
        let body = self.body;
        let flat = flat_constructs(region, body);
        let order = self.order(region, merge.as_ref().and_then(|_| region.last_block(body)), !flat.is_empty());
        for (position, &block) in order.iter().enumerate() {
            self.note_edges(block, entered_from.filter(|_| position == 0));
        }
        let (mut merges, mut stand_ins) = (FxHashMap::default(), Writer::default());
        for construct in flat {
            merges.insert(construct.header, self.flat_merge(construct, &mut stand_ins));
        }
        let last = order.len() - 1;
        for (position, &block) in order.iter().enumerate() {
            if position == last && region != Region::ROOT {
                self.code.append(&std::mem::take(&mut stand_ins));
            }
            if position > 0 {
                self.start(block)?;
            }
            let own = merge.as_ref().filter(|_| position == usize::from(entered_from.is_some()));
            self.block(block, merges.get(&block).or(own))?;
        }
        self.code.append(&stand_ins);
        Ok(())
    }

    /// The merge instruction that a terminator declares. A block that was removed as unreachable is put back.
    fn flat_merge(&mut self, construct: Construct, stand_ins: &mut Writer) -> Merge {
        let (body, header) = (self.body, self.label(construct.header));
        let attr = |name| construct.header.last_op(body)?.attr(name, body);
        let mut target = |block: Option<Block>, opcode: Core, operands: &[u32]| {
            let Some(block) = block else {
                let label = self.module.fresh();
                stand_ins.instruction(Core::Label as u16, &[label]);
                stand_ins.instruction(opcode as u16, operands);
                return label;
            };
            self.label(block)
        };
        let merge = target(construct.merge, Core::Unreachable, &[]);
        if !construct.is_loop {
            let control = attr("selection_control").and_then(SelectionControl::from_attr).map_or(0, Enum::value);
            return Merge { opcode: Core::SelectionMerge, operands: Words::from_slice(&[merge, control]) };
        }
        let next = target(construct.continue_target, Core::Branch, &[header]);
        if construct.continue_target.is_none() {
            self.incoming[construct.header.index()].push((next, None));
        }
        let control = attr("loop_control").and_then(LoopControl::from_attr).map_or(0, Enum::value);
        loop_merge([merge, next, control], attr(LOOP_CONTROL_OPERANDS))
    }

    fn start(&mut self, block: Block) -> Verdict {
        let (body, label) = (self.body, self.label(block));
        self.code.instruction(Core::Label as u16, &[label]);
        if block.arguments(body).is_empty() {
            return Ok(());
        }
        let incoming = std::mem::take(&mut self.incoming[block.index()]);
        let decorations = block.last_op(body).and_then(|op| op.attr(PHI_DECORATIONS, body)?.as_array()).unwrap_or(&[]);
        for (index, &argument) in block.arguments(body).iter().enumerate() {
            let (ty, own) = (self.module.ty(argument.ty(body))?, self.value(argument)?);
            self.code.begin(if incoming.is_empty() { Core::Undef } else { Core::Phi } as u16).word(ty).word(own);
            for &(from, values) in &incoming {
                let id = match values {
                    Some(values) => self.value(values[index])?,
                    None => self.module.constant(UndefAttr::get().attr(), argument.ty(body))?,
                };
                self.code.word(id).word(from);
            }
            self.code.end();
            self.module.decorate_all(own, decorations.get(index).and_then(|all| all.as_dictionary()).unwrap_or(&[]))?;
        }
        Ok(())
    }

    fn branch_to_new(&mut self, label: u32) -> u32 {
        self.code.instruction(Core::Branch as u16, &[label]);
        self.code.instruction(Core::Label as u16, &[label]);
        label
    }

    fn block(&mut self, block: Block, mut merge: Option<&Merge>) -> Verdict {
        let body = self.body;
        let mut current = self.label(block);
        // A loop's merge instruction belongs in the block that the back edge reaches.
        let splits = || block.ops(body).any(|op| construct_region(op, body).is_some());
        if let Some(merge) = merge.take_if(|merge| merge.opcode == Core::LoopMerge && splits()) {
            self.code.instruction(merge.opcode as u16, &merge.operands);
            current = self.module.fresh();
            self.branch_to_new(current);
        }
        let mut next = block.first_op(body);
        while let Some(op) = next.map(|first| self.repeat_from(first)) {
            next = op.next(body);
            if next.is_none()
                && let Some(merge) = merge
            {
                // A selection that does not branch selects nothing, and may not be declared.
                if merge.opcode == Core::LoopMerge || op.successors(body).len() > 1 || op.is::<SwitchOp>(body) {
                    self.code.instruction(merge.opcode as u16, &merge.operands);
                }
            }
            self.op(op, &mut current).map_err(|error| error.or_at(op, body))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn op(&mut self, op: Op, current: &mut u32) -> Verdict {
        let body = self.body;
        if let Some(origin) = self.module.mark(op, body) {
            self.code.mark(origin);
            self.variables.mark(origin);
        }
        if !op.successors(body).is_empty() {
            return self.branch(op);
        }
        if !op.is::<SelectionOp>(body) && !op.is::<LoopOp>(body) {
            return if op.is::<MergeOp>(body) { Ok(()) } else { self.instruction(op) };
        }
        let region = op.regions(body)[0];
        let (Some(entry), Some(last)) = (region.entry(body), region.last_block(body)) else { return Ok(()) };
        let merge = self.label(last);
        if let Some(selection) = SelectionOp::cast(op, body) {
            let header = self.label(entry);
            self.branch_to_new(header);
            let operands = Words::from_slice(&[merge, selection.selection_control(body).0]);
            self.region(region, Some(Merge { opcode: Core::SelectionMerge, operands }), None)?;
        } else if let (Some(repeat), Some(next)) = (LoopOp::cast(op, body), last.prev(body)) {
            let operands = [merge, self.label(next), repeat.loop_control(body).0];
            self.region(region, Some(loop_merge(operands, op.attr(LOOP_CONTROL_OPERANDS, body))), Some(*current))?;
        }
        *current = merge;
        Ok(())
    }

    fn branch(&mut self, op: Op) -> Verdict {
        let body = self.body;
        if let (&[to], true) = (op.successors(body), op.is::<BranchOp>(body)) {
            let label = self.label(to);
            self.code.instruction(Core::Branch as u16, &[label]);
            return Ok(());
        }
        let detour = |writer: &Self, index| writer.detours.get(&(op, index)).copied();
        let successors = || op.successors(body).iter().copied().enumerate();
        let mut targets = Words::new();
        successors().for_each(|(index, to)| targets.push(detour(self, index).unwrap_or_else(|| self.label(to))));
        if let Some(conditional) = BranchConditionalOp::cast(op, body) {
            let condition = self.value(conditional.condition(body))?;
            self.code.begin(Core::BranchConditional as u16).word(condition).words(&targets);
            conditional.branch_weights(body).into_iter().flatten().for_each(|weight| _ = self.code.word(weight as u32));
            self.code.end();
        } else if let Some(switch) = SwitchOp::cast(op, body) {
            let (selector, ty) = (self.value(switch.selector(body))?, switch.selector(body).ty(body));
            self.code.begin(Core::Switch as u16).words(&[selector, targets[0]]);
            for (index, &target) in targets[1..].iter().enumerate() {
                let literal = switch.literals(body).and_then(|literals| literals.element_at(index));
                let bits = literal
                    .and_then(|it| if ty.is_signed() { it.as_int().map(|value| value as u64) } else { it.as_uint() });
                self.code
                    .number(
                        bits.expect("the verifier has found an integer for each case"),
                        ty.width().expect("a selector is an integer"),
                    )
                    .word(target);
            }
            self.code.end();
        } else {
            return Err("is no SPIR-V branch, so it cannot be serialized".into());
        }
        for (index, to) in successors() {
            if let Some(label) = detour(self, index) {
                let to = self.label(to);
                self.code.instruction(Core::Label as u16, &[label]);
                self.code.instruction(Core::Branch as u16, &[to]);
            }
        }
        Ok(())
    }
}

fn loop_merge(operands: [u32; 3], more: Option<Attr>) -> Merge {
    let mut operands = Words::from_slice(&operands);
    if let Some(&AttrKind::DenseArray { values, .. }) = more.map(Attr::kind) {
        operands.extend(values.iter().map(|&word| word as u32));
    }
    Merge { opcode: Core::LoopMerge, operands }
}
