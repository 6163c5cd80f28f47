//! The first pass: where each id is defined, what is said about it, and where the functions are.

use super::plan::Plan;
use super::*;
use crate::target::spirv::words::Instructions;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// Where an id is defined.
#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    /// Of its instruction; zero for an id that has none.
    offset: u32,
    /// Its position among the ids outside functions, or else [`LOCAL`] and that among all those inside.
    slot: u32,
    /// Zero if it has no decoration, the offset of its only one if that is an `OpDecorate`, and else [`LISTED`].
    decorated: u32,
}

const LOCAL: u32 = 1 << 31;
const LISTED: u32 = u32::MAX;

impl Definition {
    /// Its position among the ids outside functions, if it is one of those.
    #[inline]
    pub fn global_slot(self) -> Option<usize> {
        (self.slot < LOCAL).then_some(self.slot as usize)
    }
}

/// A function or a graph.
#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    pub head: Instruction<'a>,
    first_slot: u32,
    pub slots: usize,
    pub instructions: usize,
    pub labels: usize,
}

/// One use of a decoration. The operands of `instruction` from `first` on are the decoration and its own.
#[derive(Clone, Copy)]
pub(super) struct Decorated<'a> {
    pub instruction: Instruction<'a>,
    pub first: usize,
    pub member: Option<u32>,
}

pub(super) struct Index<'a> {
    pub binary: &'a Binary<'a>,
    /// For the ids below the number of words, so that its size never depends on the declared bound.
    dense: Vec<Definition>,
    sparse: FxHashMap<u32, Definition>,
    pub global_slots: usize,
    /// The instructions outside functions, but for names and decorations.
    pub globals: Vec<Instruction<'a>>,
    pub functions: Vec<Function<'a>>,
    pub names: FxHashMap<u32, &'static str>,
    /// Those that no [`Definition`] tells.
    decorations: FxHashMap<u32, Vec<Decorated<'a>>>,
    pub sets: FxHashMap<u32, &'static str>,
    /// By opcode, for those that occur in functions.
    core_plans: Vec<Option<Box<Plan>>>,
    extended_plans: FxHashMap<(u32, u32), Plan>,
}

impl<'a> Index<'a> {
    pub fn new(binary: &'a Binary<'a>, context: &Context) -> Read<Index<'a>> {
        let bound = binary.header().bound;
        let mut index = Index {
            binary,
            dense: vec![Definition::default(); binary.words().len().min(bound as usize)],
            sparse: FxHashMap::default(),
            global_slots: 0,
            globals: Vec::new(),
            functions: Vec::new(),
            names: FxHashMap::default(),
            decorations: FxHashMap::default(),
            sets: FxHashMap::default(),
            core_plans: Vec::new(),
            extended_plans: FxHashMap::default(),
        };
        let added: FxHashMap<_, _> =
            context.added_ops().into_iter().filter_map(|def| Some((Opcode::of(def)?, def))).collect();
        let (mut instructions, mut expansions) = (binary.instructions(), binary.words().len() * 4);
        while let Some(instruction) = instructions.next() {
            if let Some(id) = instruction.result()?.1 {
                index.define(id, index.global_slots as u32, instruction)?;
                index.global_slots += 1;
            }
            match instruction.op() {
                Some(Core::Function | Core::GraphARM) => index.function(instruction, &mut instructions, &added)?,
                _ => index.global(instruction, &mut expansions)?,
            }
        }
        // MLIR decorates the id zero where a struct is recursive. That says nothing, so it is let pass.
        let decorated = index.dense.iter().zip(0..).filter(|each| each.0.offset == 0 && each.0.decorated != 0);
        let decorated = decorated.map(|each| each.1).chain(index.decorations.keys().copied());
        match (decorated.filter(|&id| id != 0 && !index.is_defined(id)))
            .filter_map(|id| Some((index.decorations_of(id).first()?.instruction, id)))
            .min_by_key(|found| (found.0.offset, found.1))
        {
            Some((instruction, id)) => Err(instruction.error(format_args!("%{id} is never defined"))),
            None => Ok(index),
        }
    }

    #[inline(always)]
    fn define(&mut self, id: u32, slot: u32, at: Instruction<'_>) -> Read<()> {
        let offset = at.offset as u32;
        match self.dense.get_mut(id as usize) {
            Some(entry) if id != 0 && entry.offset == 0 => (entry.offset, entry.slot) = (offset, slot),
            _ => self.define_sparse(id, Definition { offset, slot, decorated: LISTED })?,
        }
        Ok(())
    }

    #[cold]
    fn define_sparse(&mut self, id: u32, definition: Definition) -> Read<()> {
        let (bound, at) = (self.binary.header().bound, self.instruction_at(definition.offset));
        if id == 0 || id >= bound {
            return Err(at.error(format_args!("%{id} is not between 0 and the id bound, {bound}")));
        }
        if self.is_defined(id) {
            return Err(at.error(format_args!("%{id} is defined twice")));
        }
        self.sparse.insert(id, definition);
        Ok(())
    }

    /// Takes the rest of the function that starts at `head`.
    #[inline(never)]
    fn function(&mut self, head: Instruction<'a>, rest: &mut Instructions<'a>, added: &plan::Added) -> Read<()> {
        let first_slot = self.functions.last().map_or(LOCAL, |last| last.first_slot + last.slots as u32);
        let (mut function, mut own) =
            (Function { head, first_slot, slots: 0, instructions: 0, labels: 0 }, rest.clone());
        for instruction in own.by_ref() {
            let (op, mut result) = (instruction.op(), instruction.result()?.1);
            if op.is_none() || self.plan(instruction).is_none() {
                let def = self.make_plan(instruction, added)?.def;
                if op.is_none() && def.map_or_else(|| self.seems_to_define(instruction), |def| !def.results.is_empty())
                {
                    result = Some(instruction.word(1)?);
                }
            }
            if let Some(id) = result {
                self.define(id, first_slot + function.slots as u32, instruction)?;
                function.slots += 1;
            }
            match op {
                Some(Core::Function | Core::GraphARM) => {
                    return Err(instruction.error("the last function has not ended"));
                }
                Some(Core::FunctionEnd | Core::GraphEndARM) => {
                    self.functions.push(function);
                    *rest = own;
                    return Ok(());
                }
                _ => function.instructions += 1,
            }
            function.labels += usize::from(op == Some(Core::Label));
        }
        Err(head.error("the file ends inside this function"))
    }

    fn decorate(&mut self, id: u32, each: Decorated<'a>) {
        match self.dense.get_mut(id as usize).map(|entry| &mut entry.decorated) {
            Some(only @ 0) if each.instruction.op() == Some(Core::Decorate) && each.member.is_none() => {
                *only = each.instruction.offset as u32;
            }
            None | Some(&mut LISTED) => self.decorations.entry(id).or_default().push(each),
            Some(_) => {
                let all = self.decorations_of(id).iter().copied().chain([each]).collect();
                self.decorations.insert(id, all);
                self.dense[id as usize].decorated = LISTED;
            }
        }
    }

    /// `expansions` is how many more decorations the groups may hand out.
    fn global(&mut self, instruction: Instruction<'a>, expansions: &mut usize) -> Read<()> {
        use Core::*;
        let Some(op) = instruction.op() else { return Err(instruction.error("this opcode is not known")) };
        match op {
            Name => {
                let text = instruction.operands().nth(1).transpose()?.map(|text| text.string()).unwrap_or_default();
                self.names.insert(
                    instruction.word(0)?,
                    ir::Name::new(
                        &str::from_utf8(&text)
                            .map_or_else(|_| text.escape_ascii().to_string().into(), std::borrow::Cow::Borrowed),
                    )
                    .as_str(),
                );
            }
            Decorate | DecorateId | DecorateString | MemberDecorate | MemberDecorateString | MemberDecorateIdEXT => {
                let member =
                    (!matches!(op, Decorate | DecorateId | DecorateString)).then(|| instruction.word(1)).transpose()?;
                let first = 1 + usize::from(member.is_some());
                instruction.word(first)?;
                self.decorate(instruction.word(0)?, Decorated { instruction, first, member });
            }
            GroupDecorate | GroupMemberDecorate => {
                let ([group], targets) = instruction.split()?;
                let uses = self.decorations_of(group).to_vec();
                for target in targets.chunks(if op == GroupDecorate { 1 } else { 2 }) {
                    *expansions = expansions
                        .checked_sub(uses.len())
                        .ok_or_else(|| instruction.error("the groups hand out too many decorations"))?;
                    let applied = uses.iter().map(|&each| Decorated { member: target.get(1).copied(), ..each });
                    applied.for_each(|each| self.decorate(target[0], each));
                }
            }
            ExtInstImport => {
                self.sets.extend([(instruction.word(0)?, ir::Name::new(&instruction.string(1)?.0).as_str())])
            }
            Nop | Source | SourceContinued | SourceExtension | MemberName | ModuleProcessed | Line | NoLine => {}
            DecorationGroup | TypeForwardPointer => {}
            _ => self.globals.push(instruction),
        }
        Ok(())
    }

    #[inline(never)]
    fn make_plan(&mut self, instruction: Instruction<'a>, added: &plan::Added) -> Read<&Plan> {
        if is_extended(instruction) {
            let (opcode, key) = (self.opcode(instruction)?, (instruction.word(2)?, instruction.word(3)?));
            return Ok(self.extended_plans.entry(key).or_insert_with(|| Plan::new(opcode, added)));
        }
        let opcode = usize::from(instruction.opcode);
        if self.core_plans.len() <= opcode {
            self.core_plans.resize_with(opcode + 1, || None);
        }
        Ok(self.core_plans[opcode].get_or_insert_with(|| Box::new(Plan::new(Opcode::vendor(opcode as u32), added))))
    }

    /// Whether an instruction that the grammar lacks starts with a type and an id that is not defined before it.
    pub fn seems_to_define(&self, instruction: Instruction<'_>) -> bool {
        let [ty, id, ..] = *instruction.words else { return false };
        let is_type = |found: Instruction<'_>| found.grammar().is_some_and(|entry| entry.opname.starts_with("Type"));
        self.instruction(ty, instruction).is_ok_and(is_type)
            && self.find(id).is_none_or(|definition| definition.offset as usize == instruction.offset)
    }

    pub fn is_defined(&self, id: u32) -> bool {
        self.find(id).is_some()
    }

    /// The plan for an instruction inside a function.
    #[inline(always)]
    pub fn plan(&self, instruction: Instruction<'_>) -> Option<&Plan> {
        if is_extended(instruction) {
            return self.extended_plan(*instruction.words.get(2)?, *instruction.words.get(3)?);
        }
        self.core_plans.get(usize::from(instruction.opcode))?.as_deref()
    }

    #[inline(never)]
    fn extended_plan(&self, set: u32, number: u32) -> Option<&Plan> {
        self.extended_plans.get(&(set, number))
    }

    pub fn opcode(&self, instruction: Instruction<'_>) -> Read<Opcode> {
        if !is_extended(instruction) {
            return Ok(Opcode::vendor(instruction.opcode.into()));
        }
        let ([_, _, set, number], _) = instruction.split()?;
        let name = self.sets.get(&set).filter(|name| !name.is_empty());
        Ok(Opcode::extended(
            name.ok_or_else(|| instruction.error(format_args!("%{set} is no imported instruction set")))?,
            number,
        ))
    }

    #[inline(always)]
    fn find(&self, id: u32) -> Option<Definition> {
        let definition = self.dense.get(id as usize).copied().or_else(|| self.find_sparse(id));
        definition.filter(|definition| definition.offset != 0)
    }

    #[cold]
    fn find_sparse(&self, id: u32) -> Option<Definition> {
        self.sparse.get(&id).copied()
    }

    /// The position of `id` among those outside functions, if it is one of them.
    #[inline(always)]
    pub fn global_slot(&self, id: u32) -> Option<usize> {
        self.find(id)?.global_slot()
    }

    /// The position of `id` among those of `function`. For any other id it is no less than their number.
    #[inline(always)]
    pub fn local_slot(&self, id: u32, function: &Function<'_>) -> usize {
        self.find(id).map_or(usize::MAX, |definition| definition.slot.wrapping_sub(function.first_slot) as usize)
    }

    /// Where `id`, which `user` refers to, is defined.
    #[inline]
    pub fn definition(&self, id: u32, user: Instruction<'_>) -> Read<Definition> {
        self.find(id).ok_or_else(|| user.error(format_args!("%{id} is never defined")))
    }

    pub fn instruction(&self, id: u32, user: Instruction<'_>) -> Read<Instruction<'a>> {
        self.definition(id, user).map(|definition| self.instruction_at(definition.offset))
    }

    pub fn instruction_at(&self, offset: u32) -> Instruction<'a> {
        self.binary.instructions_from(offset as usize).next().expect("an instruction was found there")
    }

    #[inline(always)]
    pub fn is_decorated(&self, id: u32) -> bool {
        self.dense.get(id as usize).map_or_else(|| !self.decorations_of(id).is_empty(), |entry| entry.decorated != 0)
    }

    /// The decoration of `id`, if it has just one, and that has no operands.
    #[inline]
    pub fn only_flag(&self, id: u32) -> Option<Decoration> {
        let offset = self.dense.get(id as usize).map(|entry| entry.decorated).filter(|&it| it != 0 && it != LISTED)?;
        if let [_, flag] = *self.instruction_at(offset).words { Some(Decoration(flag)) } else { None }
    }

    pub fn decorations_of(&self, id: u32) -> Cow<'_, [Decorated<'a>]> {
        match self.dense.get(id as usize).map_or(LISTED, |entry| entry.decorated) {
            0 => Cow::Borrowed(&[]),
            LISTED => Cow::Borrowed(self.decorations.get(&id).map_or(&[], |uses| uses)),
            only => vec![Decorated { instruction: self.instruction_at(only), first: 1, member: None }].into(),
        }
    }

    /// The ids inside functions whose decorations refer to further ids, in order.
    pub fn local_ids_decorated_by_id(&self) -> Vec<u32> {
        let by_id = |each: &Decorated<'_>| each.instruction.op() == Some(Core::DecorateId);
        let mut ids: Vec<_> =
            self.decorations.iter().filter(|entry| entry.1.iter().any(by_id)).map(|entry| *entry.0).collect();
        ids.retain(|&id| self.find(id).is_some_and(|definition| definition.global_slot().is_none()));
        ids.sort_unstable();
        ids
    }
}

#[inline]
pub(super) fn is_extended(instruction: Instruction<'_>) -> bool {
    instruction.opcode == Core::ExtInst as u16 || instruction.opcode == Core::ExtInstWithForwardRefsKHR as u16
}
