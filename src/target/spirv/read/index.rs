//! The first pass: where each id is defined, what is said about it, and where the functions are.

use super::plan::Plan;
use super::*;
use rustc_hash::FxHashMap;

/// Where an id is defined.
#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    /// Of its instruction; zero for an id that has none.
    offset: u32,
    /// The number of its function, counted from one; zero outside any.
    pub function: u32,
    /// Its position among the ids of its function, or among those outside any.
    pub slot: u32,
}

/// A function or a graph.
pub(super) struct Function<'a> {
    pub head: Instruction<'a>,
    pub slots: usize,
    pub instructions: usize,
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
        let (mut open, mut expansions) = (None::<Function<'a>>, binary.words().len() * 4);
        for instruction in binary.instructions() {
            let mut result = instruction.result()?.1;
            let op = instruction.op();
            if open.is_some() {
                let def = index.make_plan(instruction, &added)?.def;
                if op.is_none() && def.map_or_else(|| index.seems_to_define(instruction), |def| !def.results.is_empty())
                {
                    result = Some(instruction.word(1)?);
                }
            }
            if let Some(id) = result {
                let (function, slots) = match &mut open {
                    Some(function) => (index.functions.len() as u32 + 1, &mut function.slots),
                    None => (0, &mut index.global_slots),
                };
                let definition = Definition { offset: instruction.offset as u32, function, slot: *slots as u32 };
                *slots += 1;
                if id == 0 || id >= bound {
                    return Err(instruction.error(format_args!("%{id} is not between 0 and the id bound, {bound}")));
                }
                let entry = index.dense.get_mut(id as usize).unwrap_or_else(|| index.sparse.entry(id).or_default());
                if std::mem::replace(entry, definition).offset != 0 {
                    return Err(instruction.error(format_args!("%{id} is defined twice")));
                }
            }
            match (op, &mut open) {
                (Some(Core::Function | Core::GraphARM), Some(_)) => {
                    return Err(instruction.error("the last function has not ended"));
                }
                (Some(Core::Function | Core::GraphARM), None) => {
                    open = Some(Function { head: instruction, slots: 0, instructions: 0 })
                }
                (Some(Core::FunctionEnd | Core::GraphEndARM), Some(_)) => index.functions.extend(open.take()),
                (_, Some(function)) => function.instructions += 1,
                (_, None) => index.global(instruction, &mut expansions)?,
            }
        }
        if let Some(function) = open {
            return Err(function.head.error("the file ends inside this function"));
        }
        // MLIR decorates the id zero where a struct is recursive. That says nothing, so it is let pass.
        let undefined = index.decorations.iter().filter(|entry| *entry.0 != 0 && index.find(*entry.0).is_none());
        match undefined
            .filter_map(|(id, uses)| Some((uses.first()?.instruction, id)))
            .min_by_key(|found| (found.0.offset, found.1))
        {
            Some((instruction, id)) => Err(instruction.error(format_args!("%{id} is never defined"))),
            None => Ok(index),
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
                self.decorations.entry(instruction.word(0)?).or_default().push(Decorated {
                    instruction,
                    first,
                    member,
                });
            }
            GroupDecorate | GroupMemberDecorate => {
                let ([group], targets) = instruction.split()?;
                let uses = self.decorations_of(group).to_vec();
                for target in targets.chunks(if op == GroupDecorate { 1 } else { 2 }) {
                    *expansions = expansions
                        .checked_sub(uses.len())
                        .ok_or_else(|| instruction.error("the groups hand out too many decorations"))?;
                    let applied = uses.iter().map(|&each| Decorated { member: target.get(1).copied(), ..each });
                    self.decorations.entry(target[0]).or_default().extend(applied);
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

    #[inline]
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
    #[inline]
    pub fn plan(&self, instruction: Instruction<'_>) -> Option<&Plan> {
        if is_extended(instruction) {
            return self.extended_plans.get(&(*instruction.words.get(2)?, *instruction.words.get(3)?));
        }
        self.core_plans.get(usize::from(instruction.opcode))?.as_deref()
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

    #[inline]
    fn find(&self, id: u32) -> Option<Definition> {
        self.dense
            .get(id as usize)
            .or_else(|| self.sparse.get(&id))
            .copied()
            .filter(|definition| definition.offset != 0)
    }

    /// Where `id`, which `user` refers to, is defined.
    #[inline]
    pub fn definition(&self, id: u32, user: Instruction<'_>) -> Read<Definition> {
        self.find(id).ok_or_else(|| user.error(format_args!("%{id} is never defined")))
    }

    pub fn instruction(&self, id: u32, user: Instruction<'_>) -> Read<Instruction<'a>> {
        let offset = self.definition(id, user)?.offset as usize;
        self.binary.instructions_from(offset).next().ok_or_else(|| user.error("the file ends early"))
    }

    #[inline]
    pub fn decorations_of(&self, id: u32) -> &[Decorated<'a>] {
        self.decorations.get(&id).map_or(&[], |uses| uses)
    }

    /// The ids inside functions whose decorations refer to further ids, in order.
    pub fn local_ids_decorated_by_id(&self) -> Vec<u32> {
        let by_id = |each: &Decorated<'_>| each.instruction.op() == Some(Core::DecorateId);
        let mut ids: Vec<_> =
            self.decorations.iter().filter(|entry| entry.1.iter().any(by_id)).map(|entry| *entry.0).collect();
        ids.retain(|&id| self.find(id).is_some_and(|definition| definition.function != 0));
        ids.sort_unstable();
        ids
    }
}

#[inline]
pub(super) fn is_extended(instruction: Instruction<'_>) -> bool {
    instruction.opcode == Core::ExtInst as u16 || instruction.opcode == Core::ExtInstWithForwardRefsKHR as u16
}
