//! The first pass: where each id is defined, how it is decorated, and whether the sections are in order.

use std::borrow::Cow;

use rspirv::spirv::{AddressingModel, ExecutionModel, MemoryModel};
use rustc_hash::{FxHashMap, FxHashSet};

use super::*;
use crate::target::spirv::words::{ExtSet, Operands};

/// The least id bound that every client must allow.
const MOST_BOUND: u32 = 0x3F_FFFF;

#[derive(Clone, Copy, Default)]
struct Definition {
    /// Of its instruction; zero for an id that has none.
    offset: u32,
    /// Of a value.
    ty: u32,
    /// The number of its block in its function, counted from one; zero outside any block.
    block: u32,
    /// One more than the position of its last decoration.
    decoration: u32,
}

/// One use of a decoration, on an id or on a member of it.
#[derive(Clone, Copy)]
pub(super) struct Decorated<'a> {
    pub at: Instruction<'a>,
    pub target: u32,
    pub member: Option<u32>,
    pub decoration: Option<Decoration>,
    pub parameters: &'a [u32],
    /// One more than the position of the one before it on the same id.
    earlier: u32,
}

pub(super) struct Module<'a> {
    pub binary: &'a Binary<'a>,
    /// The minor version.
    pub version: u8,
    /// Whether those of Vulkan's rules hold that bear on the meaning of a shader.
    pub is_vulkan: bool,
    /// The minor version of Vulkan, if all of its rules hold.
    pub strict: Option<u8>,
    definitions: Vec<Definition>,
    pub decorations: Vec<Decorated<'a>>,
    /// With those that they imply.
    capabilities: FxHashSet<u32>,
    pub extensions: Vec<Cow<'a, str>>,
    /// Whether it has an extension that the grammar lacks, and so may have opcodes and enumerants that it lacks.
    pub is_newer: bool,
    pub addressing: Option<AddressingModel>,
    pub memory_model: Option<MemoryModel>,
    sets: FxHashMap<u32, Cow<'a, str>>,
    forward_pointers: FxHashSet<u32>,
    pub entry_points: Vec<Instruction<'a>>,
    pub modes: Vec<Instruction<'a>>,
    /// Those outside functions.
    pub variables: Vec<Instruction<'a>>,
    pub types: types::Declared<'a>,
    /// Whether it has types that the rules here know nothing of.
    pub has_exotic: bool,
    /// Whether it has numbers that may only be loaded, converted and stored.
    pub has_storage_only: bool,
}

/// The parts of a module, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    SamplerModes,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Declarations,
    Functions,
}

/// Where an instruction stands, unless it may stand both among the declarations and in functions.
fn section_of(op: Op) -> Option<Section> {
    use Op::*;
    Some(match op {
        Capability | ConditionalCapabilityINTEL => Section::Capabilities,
        Extension | ConditionalExtensionINTEL => Section::Extensions,
        ExtInstImport => Section::Imports,
        MemoryModel => Section::MemoryModel,
        SamplerImageAddressingModeNV => Section::SamplerModes,
        EntryPoint | ConditionalEntryPointINTEL => Section::EntryPoints,
        ExecutionMode | ExecutionModeId => Section::ExecutionModes,
        String | Source | SourceContinued | SourceExtension => Section::Sources,
        Name | MemberName => Section::Names,
        ModuleProcessed => Section::Processes,
        Decorate | MemberDecorate | DecorateId | DecorateString | MemberDecorateString | MemberDecorateIdEXT => {
            Section::Annotations
        }
        DecorationGroup | GroupDecorate | GroupMemberDecorate => Section::Annotations,
        Variable | UntypedVariableKHR | Undef | Line | NoLine | ExtInst | ExtInstWithForwardRefsKHR => return None,
        AsmTargetINTEL | AsmINTEL | AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL => {
            return None;
        }
        GraphConstantARM => Section::Declarations,
        _ if types::is_type(op) || constant::is_constant(op) => Section::Declarations,
        _ => Section::Functions,
    })
}

pub(super) fn is_only_in_functions(op: Op) -> bool {
    section_of(op) == Some(Section::Functions)
}

impl<'a> Module<'a> {
    pub fn index(binary: &'a Binary<'a>, environment: Environment) -> Checked<Module<'a>> {
        let (header, strict) =
            (binary.header(), if let Environment::Vulkan(minor) = environment { Some(minor) } else { None });
        if header.bound > MOST_BOUND {
            return Err(BinaryError::new(
                3,
                None,
                format_args!("the id bound is {}, but its limit is {MOST_BOUND}", header.bound),
            ));
        }
        let newest = strict.map_or(6, |minor| [0, 3, 5, 6][usize::from(minor.min(3))]);
        if header.version.1 > newest {
            let message = format_args!("SPIR-V 1.{} is newer than the target's 1.{newest}", header.version.1);
            return Err(BinaryError::new(1, None, message));
        }
        let mut module = Module {
            binary,
            version: header.version.1,
            is_vulkan: strict.is_some(),
            strict,
            definitions: vec![Definition::default(); header.bound as usize],
            decorations: Vec::new(),
            capabilities: FxHashSet::default(),
            extensions: Vec::new(),
            is_newer: false,
            addressing: None,
            memory_model: None,
            sets: FxHashMap::default(),
            forward_pointers: FxHashSet::default(),
            entry_points: Vec::new(),
            modes: Vec::new(),
            variables: Vec::new(),
            types: types::Declared::default(),
            has_exotic: false,
            has_storage_only: false,
        };
        let (mut section, mut block, mut has_model) = (Section::Capabilities, 0, false);
        for at in binary.instructions() {
            let Some(op) = at.op() else {
                module.define_unknown(at, block);
                continue;
            };
            let own =
                section_of(op).unwrap_or(if section == Section::Functions { section } else { Section::Declarations });
            require!(at, own >= section, "it cannot stand after the module's {section:?}");
            require!(at, has_model || own <= Section::MemoryModel, "OpMemoryModel must come before it");
            require!(at, !(has_model && op == Op::MemoryModel), "a module has only one");
            (section, has_model) = (own, has_model || op == Op::MemoryModel);
            block = match op {
                Op::Label => block + 1,
                Op::FunctionEnd => 0,
                _ => block,
            };
            if let (ty, Some(id)) = at.result()? {
                let definition = module.definitions.get_mut(id as usize).filter(|_| id != 0);
                let definition = definition.ok_or_else(|| {
                    at.error(format_args!("%{id} is not between 0 and the id bound, {}", header.bound))
                })?;
                require!(at, definition.offset == 0, "%{id} is defined twice");
                *definition = Definition { offset: at.offset as u32, ty: ty.unwrap_or(0), block, ..*definition };
            }
            if section != Section::Functions {
                module.note(op, at)?;
            }
        }
        if !has_model {
            return Err(BinaryError::new(binary.words().len(), None, "the module has no OpMemoryModel"));
        }
        Ok(module)
    }

    /// An instruction that the grammar lacks defines the first of its two first words that is new.
    fn define_unknown(&mut self, at: Instruction<'_>, block: u32) {
        let (ty, id) = match *at.words {
            [ty, id, ..] if self.is_defined(ty) && self.type_of(ty) == 0 => (ty, id),
            [id, ..] => (0, id),
            [] => return,
        };
        if let Some(definition) = self.definitions.get_mut(id as usize).filter(|definition| definition.offset == 0) {
            *definition = Definition { offset: at.offset as u32, ty, block, ..*definition };
            self.has_exotic |= ty == 0;
        }
    }

    fn note(&mut self, op: Op, at: Instruction<'a>) -> Checked {
        match op {
            Op::Capability => {
                let mut pending = vec![at.word(0)?];
                while let Some(capability) = pending.pop() {
                    pending.extend(
                        self.capabilities
                            .insert(capability)
                            .then(|| availability::implied_by(capability))
                            .into_iter()
                            .flatten(),
                    );
                }
            }
            Op::Extension => {
                let name = at.string(0)?.0;
                self.is_newer |= !availability::is_known_extension(&name);
                self.extensions.push(name);
            }
            Op::ExtInstImport => drop(self.sets.insert(at.word(0)?, at.string(1)?.0)),
            Op::MemoryModel => {
                (self.addressing, self.memory_model) =
                    (AddressingModel::from_u32(at.word(0)?), MemoryModel::from_u32(at.word(1)?));
            }
            Op::EntryPoint => {
                self.is_vulkan |= at.word(0)? == ExecutionModel::GLCompute as u32;
                self.entry_points.push(at);
            }
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.push(at),
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                let ([target, decoration], parameters) = at.split()?;
                self.decorate(at, target, None, Decoration::from_u32(decoration), parameters);
            }
            Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
                let ([target, member, decoration], parameters) = at.split()?;
                self.decorate(at, target, Some(member), Decoration::from_u32(decoration), parameters);
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                let ([group], targets) = at.split()?;
                let all: Vec<_> = self.decorations_of(group).collect();
                let total = self.decorations.len().saturating_add(all.len().saturating_mul(targets.len()));
                require!(at, total <= 4 * self.binary.words().len(), "the groups hand out too many decorations");
                for target in targets.chunks(if op == Op::GroupDecorate { 1 } else { 2 }) {
                    all.iter().for_each(|each| {
                        self.decorate(each.at, target[0], target.get(1).copied(), each.decoration, each.parameters)
                    });
                }
            }
            Op::TypeForwardPointer => drop(self.forward_pointers.insert(at.word(0)?)),
            Op::Variable => self.variables.push(at),
            _ => self.has_exotic |= types::is_exotic(op),
        }
        Ok(())
    }

    fn decorate(
        &mut self,
        at: Instruction<'a>,
        target: u32,
        member: Option<u32>,
        decoration: Option<Decoration>,
        parameters: &'a [u32],
    ) {
        let Some(definition) = self.definitions.get_mut(target as usize) else { return };
        self.decorations.push(Decorated { at, target, member, decoration, parameters, earlier: definition.decoration });
        definition.decoration = self.decorations.len() as u32;
    }

    #[inline]
    fn definition(&self, id: u32) -> Definition {
        self.definitions.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn is_defined(&self, id: u32) -> bool {
        self.offset_of(id) != 0
    }

    #[inline]
    pub fn offset_of(&self, id: u32) -> usize {
        self.definition(id).offset as usize
    }

    #[inline]
    pub fn precedes(&self, id: u32, at: Instruction<'_>) -> bool {
        (1..at.offset).contains(&self.offset_of(id))
    }

    /// The position of the block that defines `id` among those of its function.
    #[inline]
    pub fn block_of(&self, id: u32) -> Option<usize> {
        (self.definition(id).block as usize).checked_sub(1)
    }

    /// The instruction that defines `id`.
    #[inline]
    pub fn get(&self, id: u32) -> Option<Instruction<'a>> {
        Some(self.offset_of(id))
            .filter(|&offset| offset != 0)
            .and_then(|offset| self.binary.instructions_from(offset).next())
    }

    #[inline]
    pub fn op_of(&self, id: u32) -> Option<Op> {
        self.get(id)?.op()
    }

    /// The id of the type of a value; zero for any other id.
    #[inline]
    pub fn type_of(&self, id: u32) -> u32 {
        self.definition(id).ty
    }

    #[inline]
    pub fn is_value(&self, id: u32) -> bool {
        let definition = self.definition(id);
        definition.ty != 0 && (definition.block != 0 || self.op_of(id) != Some(Op::Function))
    }

    pub fn is_forward_pointer(&self, id: u32) -> bool {
        !self.forward_pointers.is_empty() && self.forward_pointers.contains(&id)
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|own| own == name)
    }

    pub fn set_name(&self, id: u32) -> Option<&str> {
        self.sets.get(&id).map(|name| &**name)
    }

    /// From the last to the first.
    pub fn decorations_of(&self, id: u32) -> impl Iterator<Item = Decorated<'a>> + '_ {
        let at = |position: u32| self.decorations.get((position as usize).checked_sub(1)?).copied();
        std::iter::successors(at(self.definition(id).decoration), move |each| at(each.earlier))
    }

    /// The first parameter of a decoration of `id` itself; zero if it has none.
    pub fn decoration(&self, id: u32, wanted: Decoration) -> Option<u32> {
        let found = self.decorations_of(id).find(|each| each.member.is_none() && each.decoration == Some(wanted))?;
        Some(found.parameters.first().copied().unwrap_or(0))
    }

    pub fn is_decorated(&self, id: u32, wanted: Decoration) -> bool {
        self.decoration(id, wanted).is_some()
    }

    /// The operands of `at`, divided with what the module knows.
    #[inline]
    pub fn operands(&self, op: Op, at: Instruction<'a>) -> Checked<Operands<'a>> {
        Ok(match op {
            Op::ExtInst => at.operands().with_set(self.set_name(at.word(2)?).and_then(ExtSet::from_name)),
            Op::Switch => {
                at.operands().with_selector_width(self.number_of(at.word(0)?).map_or(32, |number| number.width))
            }
            _ => at.operands(),
        })
    }
}
