//! Writes a `spirv.module` as a binary, in one pass. Types and constants are declared when they are first needed.

mod constants;
mod function;
mod instruction;
mod types;

use super::words::{Header, Writer};
use super::{DEBUG_NAME, Environment, decoration};
use crate::dialect::spirv::grammar::Op as Core;
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{
    Attr, AttrKind, Body, BySignature, Context, Diagnostic, Location, Module, Name, Op, OpClass, Traits, Type, Verdict,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Words = SmallVec<[u32; 8]>;
type Written<T> = Result<T, Diagnostic>;

/// How far declarations may refer ahead to others that have not been written yet.
const MOST_NESTING: u32 = 400;
/// A little more than the usual.
const WORDS_PER_OP: usize = 5;

/// The binary of `module`, which must be verified. It is a `spirv.module`, or holds exactly one.
pub fn serialize(_context: &Context, module: &Module) -> Result<Vec<u8>, Diagnostic> {
    only_module(module).and_then(|(op, body)| serialize_op(op, body))
}

/// Like [`serialize`], but a binary that would be invalid in `environment` is an error, at the op that causes that.
pub fn serialize_valid(context: &Context, module: &Module, environment: Environment) -> Result<Vec<u8>, Diagnostic> {
    let binary = serialize(context, module)?;
    let Err(error) = super::validate_in(Some(context), &binary, environment) else { return Ok(binary) };
    // Only now is it worth noting where each instruction comes from.
    let (op, body) = only_module(module)?;
    let mut writer = ModuleWriter { origins: Some(Vec::new()), ..ModuleWriter::new(op.body(body)) };
    let [mut file, functions] = writer.module(op, body)?;
    file.append(&functions);
    let origin = file.origin_of(error.word_offset()).zip(writer.origins);
    let location = origin.map_or(op.op().location(body), |(origin, locations)| locations[origin]);
    Err(Diagnostic::new(location, format!("this is not valid as SPIR-V: {}", error.without_offset())))
}

/// Each `spirv.module` in `body`, however deep, with the body that it stands in.
pub(crate) fn modules(body: &Body) -> Vec<(ModuleOp, &Body)> {
    let within = |op: Op| match ModuleOp::cast(op, body) {
        Some(module) => vec![(module, body)],
        None => op.nested(body).map(modules).unwrap_or_default(),
    };
    body.isolated_ops().into_iter().flat_map(within).collect()
}

fn only_module(module: &Module) -> Written<(ModuleOp, &Body)> {
    match modules(&module.holder)[..] {
        [only] => Ok(only),
        [] => Err(module.root.error("holds no spirv.module to serialize", &module.holder)),
        [_, (op, body), ..] => Err(op.op().error("is the second in its file, but a binary holds only one", body)),
    }
}

/// The binary of one verified `spirv.module`, which stands in `body`.
pub fn serialize_op(op: ModuleOp, body: &Body) -> Result<Vec<u8>, Diagnostic> {
    let write = || {
        let mut writer = ModuleWriter::new(op.body(body));
        let [file, functions] = writer.module(op, body)?;
        let minor = op.vce_triple(body).map_or(0, |triple| triple.version().0 as u8);
        let header = Header { version: (1, minor), generator: super::GENERATOR, bound: writer.bound };
        Written::Ok(file.finish_with(functions, header).map_err(|error| format!("cannot be serialized: {error}"))?)
    };
    write().map_err(|error| error.or_at(op.op(), body))
}

/// The sections of a binary, in their order.
#[derive(Default)]
struct Sections {
    imports: Writer,
    entry_points: Writer,
    modes: Writer,
    strings: Writer,
    names: Writer,
    annotations: Writer,
    globals: Writer,
    functions: Writer,
    graphs: Writer,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Started,
    Done,
}

struct ModuleWriter<'a> {
    table: &'a Body,
    out: Sections,
    bound: u32,
    nesting: u32,
    /// By op index: the symbol's id, or zero.
    symbols: Vec<(u32, Progress)>,
    sets: FxHashMap<&'static str, u32>,
    strings: FxHashMap<&'static str, u32>,
    /// The declarations that must not be repeated, by their opcode and operands.
    unique: FxHashMap<Words, u32>,
    constants: FxHashMap<(Attr, Type), u32>,
    types: types::Types,
    forms: BySignature<instruction::Form>,
    /// The locations that the marks in the sections stand for, if those are wanted.
    origins: Option<Vec<Location>>,
}

impl<'a> ModuleWriter<'a> {
    fn new(table: &'a Body) -> Self {
        ModuleWriter {
            table,
            out: Sections::default(),
            bound: 1,
            nesting: 0,
            symbols: vec![(0, Progress::Waiting); table.op_bound()],
            sets: FxHashMap::default(),
            strings: FxHashMap::default(),
            unique: FxHashMap::default(),
            constants: FxHashMap::default(),
            types: types::Types::default(),
            forms: BySignature::default(),
            origins: None,
        }
    }

    /// Every instruction of the module `op`, which stands in `body`: those before the functions, and the rest.
    fn module(&mut self, op: ModuleOp, body: &Body) -> Written<[Writer; 2]> {
        let triple = op.vce_triple(body).ok_or("needs 'requires #spirv.vce<...>'; --spirv-update-vce deduces it")?;
        let ops = self.table.weight();
        self.out.functions.reserve(WORDS_PER_OP * ops);
        self.out.annotations.reserve(ops);
        self.module_ops()?;
        self.mark(op.op(), body);
        for entry in op.op().attr(DECORATED_CONSTANTS, body).and_then(Attr::as_array).unwrap_or(&[]) {
            self.decorated_constant(*entry)?;
        }
        for &ty in op.op().attr(UNUSED_TYPES, body).and_then(Attr::as_array).unwrap_or(&[]) {
            self.id_in(ty)?;
        }
        Ok(self.finish(triple, [op.addressing_model(body).0, op.memory_model(body).0]))
    }

    /// Says that what is written next comes from `op`. Returns the mark, for the code of a function.
    #[inline]
    fn mark(&mut self, op: Op, body: &Body) -> Option<usize> {
        let origins = self.origins.as_mut()?;
        let Sections { entry_points, modes, annotations, globals, functions, .. } = &mut self.out;
        let mut sections = vec![entry_points, modes, annotations, globals];
        sections.extend(op.has(Traits::FUNCTION, body).then_some(functions));
        sections.into_iter().for_each(|section| section.mark(origins.len()));
        origins.push(op.location(body));
        Some(origins.len() - 1)
    }

    fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> Written<T>) -> Written<T> {
        ensure!(self.nesting < MOST_NESTING, "depends on a chain of more than {MOST_NESTING} later declarations");
        self.nesting += 1;
        let written = write(self);
        self.nesting -= 1;
        written
    }

    fn module_ops(&mut self) -> Verdict {
        let table = self.table;
        let is_function = |op: &Op| op.has(Traits::FUNCTION, table);
        let is_declaration = |op: &Op| op.nested(table).is_some_and(|body| body.entry().is_none());
        // A non-semantic instruction that follows a function may refer to it, so it has to stay behind the functions.
        let first_function = table.top_ops().position(|op| is_function(&op)).unwrap_or(usize::MAX);
        // A workgroup's cooperative matrix may be declared only once the size of the workgroup is.
        for mode in table.ops_of::<ExecutionModeIdOp>() {
            let declared = self.literals(mode.values(table), &mut std::iter::empty(), &mut Words::new());
            declared.map_err(|error| error.or_at(mode.op(), table))?;
        }
        let mut late = Vec::new();
        for (position, op) in table.top_ops().enumerate().filter(|(_, op)| !is_function(op)) {
            match GlobalInstructionOp::cast(op, table)
                .filter(|global| position > first_function && global.set(table).is_some())
            {
                Some(global) => late.push(global),
                None => self.module_op(op).map_err(|error| error.or_at(op, table))?,
            }
        }
        let (declarations, definitions): (Vec<_>, Vec<_>) =
            table.top_ops().filter(is_function).partition(is_declaration);
        for op in declarations.into_iter().chain(definitions) {
            self.mark(op, table);
            function::write(self, op).map_err(|error| error.or_at(op, table))?;
        }
        for global in late {
            let (opcode, words) = self.global_instruction(global).map_err(|error| error.or_at(global.op(), table))?;
            self.out.functions.instruction(opcode, &words);
            self.symbols[global.op().index()].1 = Progress::Done;
        }
        Ok(())
    }

    fn module_op(&mut self, op: Op) -> Verdict {
        let table = self.table;
        let mut words = Words::new();
        self.mark(op, table);
        if op.has(Traits::SYMBOL, table) {
            return self.declare(op).map(drop);
        } else if let Some(entry) = EntryPointOp::cast(op, table) {
            words.extend([entry.execution_model(table).0, self.symbol(entry.r#fn(table))?]);
            push_string(entry.exported_name(table), &mut words)?;
            entry.interface(table).into_iter().try_for_each(|name| self.symbol(name).map(|id| words.push(id)))?;
            self.out.entry_points.instruction(Core::EntryPoint as u16, &words);
        } else if let Some(entry) = GraphEntryPointARMOp::cast(op, table) {
            words.push(self.symbol(entry.r#fn(table))?);
            push_string(entry.r#fn(table).as_str(), &mut words)?;
            entry.interface(table).into_iter().try_for_each(|name| self.symbol(name).map(|id| words.push(id)))?;
            self.out.graphs.instruction(Core::GraphEntryPointARM as u16, &words);
        } else if let Some(mode) = ExecutionModeOp::cast(op, table) {
            words.extend([self.symbol(mode.r#fn(table))?, mode.execution_mode(table).0]);
            words.extend(mode.values(table).into_iter().map(|value| value as u32));
            self.out.modes.instruction(Core::ExecutionMode as u16, &words);
        } else if let Some(mode) = ExecutionModeIdOp::cast(op, table) {
            words.extend([self.symbol(mode.r#fn(table))?, mode.execution_mode(table).0]);
            self.literals(mode.values(table), &mut std::iter::empty(), &mut words)?;
            self.out.modes.instruction(Core::ExecutionModeId as u16, &words);
        } else {
            ensure!(op.has(Traits::PURE, table), "cannot be serialized outside a function");
        }
        Ok(())
    }

    /// The id of a symbol, declared or not.
    fn id_of(&mut self, op: Op) -> u32 {
        if self.symbols[op.index()].0 == 0 {
            self.symbols[op.index()].0 = self.fresh();
        }
        self.symbols[op.index()].0
    }

    /// The id of a symbol. It is declared first, unless it is one that may be referred to ahead.
    fn symbol(&mut self, name: Name) -> Written<u32> {
        let op = self.table.symbol(name).ok_or_else(|| format!("refers to '@{name}', which is not in the module"))?;
        let may_follow = op.has(Traits::FUNCTION, self.table) || is_extended(op, self.table);
        if may_follow { Ok(self.id_of(op)) } else { self.declare(op) }
    }

    fn declare(&mut self, op: Op) -> Written<u32> {
        let (id, table) = (self.id_of(op), self.table);
        match self.symbols[op.index()].1 {
            Progress::Done => {}
            Progress::Started => return Err(op.error("depends on itself", table)),
            Progress::Waiting => {
                self.symbols[op.index()].1 = Progress::Started;
                self.nested(|writer| writer.declaration(op, id)).map_err(|error| error.or_at(op, table))?;
                self.symbols[op.index()].1 = Progress::Done;
            }
        }
        Ok(id)
    }

    fn declaration(&mut self, op: Op, id: u32) -> Verdict {
        let table = self.table;
        let (opcode, words) = if let Some(variable) = GlobalVariableOp::cast(op, table) {
            let pointer = PointerType::cast(variable.r#type(table)).ok_or("needs a pointer type")?;
            let mut words = Words::from_slice(&[self.variable_type(pointer)?, id, pointer.storage_class().0]);
            words.extend(variable.initializer(table).map(|name| self.symbol(name)).transpose()?);
            words.extend(
                variable.initial_value(table).map(|value| self.constant(value, pointer.pointee())).transpose()?,
            );
            (Core::Variable as u16, words)
        } else if let Some(global) = GlobalInstructionOp::cast(op, table) {
            self.global_instruction(global)?
        } else {
            self.spec_constant(op, id)?
        };
        self.mark(op, table);
        self.out.globals.instruction(opcode, &words);
        self.describe(op, id)
    }

    fn global_instruction(&mut self, op: GlobalInstructionOp) -> Written<(u16, Words)> {
        let (table, mut words) = (self.table, Words::new());
        words.extend(op.r#type(table).map(|ty| self.ty(ty)).transpose()?);
        words.push(self.id_of(op.op()));
        let literals = op.literals(table).unwrap_or(&[]);
        let mut opcode = self.opcode(Opcode::extended(op.set(table).unwrap_or(""), op.opcode(table)), &mut words)?;
        self.literals(literals, &mut std::iter::empty(), &mut words)?;
        let is_open = |name| {
            table
                .symbol(name)
                .is_some_and(|other| is_extended(other, table) && self.symbols[other.index()].1 != Progress::Done)
        };
        if op.set(table).is_some_and(|set| set.starts_with("NonSemantic."))
            && literals.iter().filter_map(|literal| literal.as_symbol_ref()).any(is_open)
        {
            opcode = Core::ExtInstWithForwardRefsKHR as u16;
        }
        Ok((opcode, words))
    }

    /// The opcode to write. For an extended instruction, its set and number are added to `words`.
    fn opcode(&mut self, opcode: Opcode, words: &mut Words) -> Written<u16> {
        if opcode.set.is_empty() {
            return Ok(u16::try_from(opcode.number).map_err(|_| "has an opcode of more than 16 bits")?);
        }
        let set = *self.sets.entry(opcode.set).or_insert(self.bound);
        if set == self.bound {
            self.bound += 1;
            self.out.imports.begin(Core::ExtInstImport as u16).word(set).string(opcode.set).end();
        }
        words.extend([set, opcode.number]);
        Ok(Core::ExtInst as u16)
    }

    /// Writes the name and the decorations of a symbol.
    fn describe(&mut self, op: Op, id: u32) -> Verdict {
        let table = self.table;
        let name = op.attr(DEBUG_NAME, table).and_then(Attr::as_str).or(op.symbol_name(table).map(Name::as_str));
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            self.out.names.begin(Core::Name as u16).word(id).string(name).end();
        }
        for (name, value) in op.attrs(table) {
            match decoration::named(name) {
                Some(decoration) => self.decorate(id, None, decoration, value)?,
                None if op.def(table).attr_index(name).is_some() || op.has(Traits::FUNCTION, table) => {}
                None => check_ignorable(name)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn decorate_all(&mut self, id: u32, attrs: &[(Name, Attr)]) -> Verdict {
        attrs.iter().try_for_each(|&(name, value)| match decoration::named(name.as_str()) {
            Some(decoration) => self.decorate(id, None, decoration, value),
            None => check_ignorable(name.as_str()),
        })
    }

    fn decorate(&mut self, id: u32, member: Option<u32>, decoration: Decoration, value: Attr) -> Verdict {
        if let (None, AttrKind::Unit) = (member, value.kind()) {
            self.out.annotations.instruction(Core::Decorate as u16, &[id, decoration.0]);
            return Ok(());
        }
        for literals in decoration::uses_in(decoration, value)? {
            let mut words: Words = [id].into_iter().chain(member).chain([decoration.0]).collect();
            self.literals(&literals, &mut std::iter::empty(), &mut words)?;
            let has_id = literals
                .iter()
                .any(|literal| !matches!(literal.kind(), AttrKind::DenseArray { .. } | AttrKind::String(_)));
            let is_text = !literals.is_empty() && literals.iter().all(|literal| literal.as_str().is_some());
            let opcode = match (member.is_some(), has_id, is_text) {
                (false, true, _) => Core::DecorateId,
                (false, _, true) => Core::DecorateString,
                (false, ..) => Core::Decorate,
                (true, true, _) => Core::MemberDecorateIdEXT,
                (true, _, true) => Core::MemberDecorateString,
                (true, ..) => Core::MemberDecorate,
            };
            self.out.annotations.instruction(opcode as u16, &words);
        }
        Ok(())
    }

    fn finish(&mut self, triple: VerCapExtAttr, models: [u32; 2]) -> [Writer; 2] {
        self.decorate_blocks();
        let mut file = Writer::default();
        for capability in triple.capabilities() {
            file.instruction(Core::Capability as u16, &[capability.0]);
        }
        for extension in triple.extensions() {
            file.begin(Core::Extension as u16).string(extension).end();
        }
        let Sections { imports, entry_points, modes, strings, names, annotations, globals, mut functions, graphs } =
            std::mem::take(&mut self.out);
        file.append(&imports);
        file.instruction(Core::MemoryModel as u16, &models);
        for section in [entry_points, modes, strings, names, annotations, globals] {
            file.append(&section);
        }
        functions.append(&graphs);
        [file, functions]
    }
}

/// Refuses an attribute that looks like a decoration but is none, so that a misspelt one is not dropped.
fn check_ignorable(name: &str) -> Verdict {
    let known = name.contains('.') || matches!(name, DEBUG_NAME | "sym_visibility" | "same_type");
    ensure!(known, "has the attribute '{name}', which is no decoration");
    Ok(())
}

fn is_extended(op: Op, table: &Body) -> bool {
    GlobalInstructionOp::cast(op, table).is_some_and(|global| global.set(table).is_some())
}

fn push_string(text: &str, words: &mut Words) -> Verdict {
    ensure!(!text.contains('\0'), "has a string with a NUL character, which SPIR-V cannot hold");
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    words.extend(text.as_bytes().chunks(4).map(word));
    words.extend(text.len().is_multiple_of(4).then_some(0));
    Ok(())
}
