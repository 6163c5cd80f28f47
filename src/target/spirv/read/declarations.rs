//! Reads what stands outside function bodies, and names the symbols.

use super::index::Decorated;
use super::*;
use crate::ir::{Block, Builder, OpDef, Point, lean};
use rustc_hash::{FxHashMap, FxHashSet};

/// The limits of a type or a constant, as it is when written out.
const MOST_DEPTH: u32 = 120;
pub(super) const MOST_NODES: u32 = 1 << 22;

/// What an id outside functions stands for.
#[derive(Clone, Copy)]
pub(super) enum Entity {
    Unread,
    Type(Type),
    Constant(Attr, Type),
    Replicate(Attr, Type),
    GraphConstant(u32, Type),
    Variable(Name, Type),
    /// A specialization constant or a `spirv.mlir.global`. The type is `none` unless it is a value.
    Symbol(Name, Type),
    /// An `OpSpecConstantOp` that is repeated at each use, with the size of its tree.
    Operation(u32, Type),
    Text(&'static str),
}

pub(super) struct Declarations<'a> {
    pub index: &'a Index<'a>,
    pub source: Location,
    pub table: Body,
    block: Block,
    /// By slot.
    pub entities: Vec<Entity>,
    pub types: types::State,
    depth: u32,
    taken: FxHashSet<Name>,
    /// The name of each entry point's function.
    exported: FxHashMap<u32, Name>,
    /// The symbols of the operations that a declaration refers to.
    operations: FxHashMap<u32, Name>,
    /// What the ids in the decorations of local ids stand for.
    pub decorating: FxHashMap<u32, Attr>,
}

/// The literals of one use of a decoration.
fn decoration_literals(each: &Decorated<'_>, id: impl FnMut(u32) -> Read<Attr>) -> Read<(Decoration, Vec<Attr>)> {
    Ok((Decoration(each.instruction.word(each.first)?), plan::literals(each.instruction, "", each.first + 1, id)?))
}

/// The decorations among `uses`, each with its member and its value.
pub(super) fn decoration_values(
    uses: &[Decorated<'_>],
    mut id: impl FnMut(u32, Instruction<'_>) -> Read<Attr>,
) -> Read<Vec<(Option<u32>, Decoration, Attr)>> {
    let mut all = Vec::new();
    for each in uses {
        let (decoration, literals) = decoration_literals(each, |used| id(used, each.instruction))?;
        all.push((each.member, decoration, literals));
    }
    lean::sort_by_key(&mut all, |entry| (entry.0, entry.1.0));
    all.dedup();
    let value = |run: &[(Option<u32>, Decoration, Vec<Attr>)]| {
        (
            run[0].0,
            run[0].1,
            decoration::value_of(run[0].1, &run.iter().map(|entry| entry.2.clone()).collect::<Vec<_>>()),
        )
    };
    Ok(all.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(value).collect())
}

impl<'a> Declarations<'a> {
    pub fn new(index: &'a Index<'a>, source: Location) -> Self {
        let (table, block) = Body::with_block();
        Declarations {
            index,
            source,
            table,
            block,
            entities: vec![Entity::Unread; index.global_slots],
            types: types::State::default(),
            depth: 0,
            taken: FxHashSet::default(),
            exported: FxHashMap::default(),
            operations: FxHashMap::default(),
            decorating: FxHashMap::default(),
        }
    }

    /// The module, but for its body, and the op of each function.
    pub fn read(&mut self) -> Read<(OpState, Vec<Op>)> {
        let index = self.index;
        self.name_ahead()?;
        let first_function = index.functions.first().map_or(usize::MAX, |function| function.head.offset);
        let (early, late) =
            index.globals.split_at(index.globals.partition_point(|global| global.offset < first_function));
        let (mut capabilities, mut extensions, mut models) = (Vec::new(), Vec::new(), None);
        let (mut last, mut decorated, mut graphs) = (Vec::new(), Vec::new(), FxHashMap::<u32, Vec<_>>::default());
        for &instruction in index.globals.iter().filter(|global| global.op() == Some(Core::GraphEntryPointARM)) {
            graphs.entry(instruction.word(0)?).or_default().push(instruction);
        }
        let mut functions = Vec::new();
        for (round, globals) in [early, late].into_iter().enumerate() {
            for &instruction in globals {
                match (instruction.op(), instruction.result()?.1) {
                    (Some(Core::Capability), _) => capabilities.push(Capability(instruction.word(0)?)),
                    (Some(Core::Extension), _) => extensions.push(Name::new(&instruction.string(0)?.0).as_str()),
                    (Some(Core::MemoryModel), _) => models = Some(instruction.split::<2>()?.0),
                    (Some(Core::EntryPoint | Core::ExecutionMode | Core::ExecutionModeId), _) => last.push(instruction),
                    (Some(Core::GraphEntryPointARM), _) => {}
                    (_, Some(id)) if index::is_extended(instruction) => self.untyped(id, instruction).map(drop)?,
                    (_, Some(id)) => decorated.extend(self.declare(id, instruction)?),
                    (_, None) => return Err(instruction.error("this instruction cannot stand outside a function")),
                }
            }
            for function in index.functions.iter().filter(|_| round == 0) {
                let exports = graphs.remove(&function.head.word(1)?).unwrap_or_default();
                exports.iter().try_for_each(|&export| self.entry_point(export))?;
                functions.push(self.function(function.head, !exports.is_empty())?);
            }
        }
        last.into_iter().try_for_each(|instruction| self.entry_point(instruction))?;
        for id in index.local_ids_decorated_by_id() {
            decoration_values(&index.decorations_of(id), |used, user| {
                let attr = self.id_attr(used, user)?;
                Ok(*self.decorating.entry(used).or_insert(attr))
            })?;
        }

        let missing = || BinaryError::new(index.binary.words().len(), None, "the module has no OpMemoryModel");
        let [addressing, memory] = models.ok_or_else(missing)?;
        let minor = index.binary.header().version.1.into();
        if minor > Version::V1_6.0 {
            return Err(BinaryError::new(1, None, format_args!("SPIR-V 1.{minor} is newer than 1.6")));
        }
        let (mut known_capabilities, mut known_extensions) = (FxHashSet::default(), FxHashSet::default());
        capabilities.retain(|&capability| known_capabilities.insert(capability));
        extensions.retain(|&extension| known_extensions.insert(extension));
        let mut state = OpState::new(ModuleOp::def());
        state
            .attr("addressing_model", AddressingModel(addressing).attr())
            .attr("memory_model", MemoryModel(memory).attr());
        state.attr("vce_triple", VerCapExtAttr::get(Version(minor), &capabilities, &extensions).attr());
        state.attr(DECORATED_CONSTANTS, (!decorated.is_empty()).then(|| Attr::array(&decorated)));
        Ok((state, functions))
    }

    /// Names what may be referred to before it is declared. Entry points have the first claim to their names.
    fn name_ahead(&mut self) -> Read<()> {
        let index = self.index;
        for &instruction in &index.globals {
            let at = match instruction.op() {
                Some(Core::EntryPoint) => 1,
                Some(Core::GraphEntryPointARM) => 0,
                _ => continue,
            };
            let (function, name) = (instruction.word(at)?, Name::new(&instruction.string(at + 1)?.0));
            if !name.as_str().is_empty() && !self.exported.contains_key(&function) && self.taken.insert(name) {
                self.exported.insert(function, name);
            }
        }
        let heads = index.functions.iter().map(|function| function.head);
        for instruction in heads.chain(index.globals.iter().copied().filter(|&global| index::is_extended(global))) {
            let id = instruction.word(1)?;
            let kind = match instruction.op() {
                Some(Core::Function) => "fn",
                Some(Core::GraphARM) => "graph",
                _ => "global",
            };
            let name = self.exported.get(&id).copied().unwrap_or_else(|| self.new_name(id, kind));
            self.entities[index.global_slot(id).expect("a function or a global defines it")] =
                Entity::Symbol(name, Type::NONE);
        }
        Ok(())
    }

    fn new_name(&mut self, id: u32, kind: &str) -> Name {
        let given = self.index.names.get(&id).filter(|name| !name.is_empty());
        let mut name = given.map_or_else(|| Name::new(&format!("spirv_{kind}_{id}")), |given| Name::new(given));
        while !self.taken.insert(name) {
            name = Name::new(&format!("{name}_{id}"));
        }
        name
    }

    pub fn nested<T>(&mut self, user: Instruction<'_>, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth >= MOST_DEPTH {
            return Err(
                user.error(format_args!("declarations refer to themselves, or ahead by more than {MOST_DEPTH} levels"))
            );
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn check_extent(attr: Attr, instruction: Instruction<'_>) -> Read<()> {
        let extent = attr.extent();
        if extent.depth > MOST_DEPTH || extent.nodes > MOST_NODES {
            return Err(instruction.error(format_args!("this has more than {MOST_DEPTH} levels or {MOST_NODES} parts")));
        }
        Ok(())
    }

    /// Reads a declaration. For a decorated constant, returns its entry in the module's list of those.
    fn declare(&mut self, id: u32, instruction: Instruction<'a>) -> Read<Option<Attr>> {
        let is_constant = matches!(self.entity(id, instruction)?, Entity::Constant(..) | Entity::Replicate(..));
        if !is_constant || !self.index.is_decorated(id) {
            return Ok(None);
        }
        let mut entries = self.decorations(id)?;
        entries.push((Name::new("constant"), self.id_attr(id, instruction)?));
        Ok(Some(Attr::dictionary(&entries)))
    }

    pub fn entity(&mut self, id: u32, user: Instruction<'_>) -> Read<Entity> {
        let slot = self.index.definition(id, user)?.global_slot();
        let slot = slot.ok_or_else(|| user.error(format_args!("%{id} belongs to a function")))?;
        if self.types.must_reread(id) || matches!(self.entities[slot], Entity::Unread) {
            let instruction = self.index.instruction(id, user)?;
            if instruction.result()?.0.is_none() && instruction.op().is_some_and(|op| op.is_type()) {
                return self.nested(user, |reader| reader.read_type(id, slot, instruction)).map(Entity::Type);
            }
            self.entities[slot] = self.nested(user, |reader| reader.read_value(id, instruction))?;
        }
        Ok(self.entities[slot])
    }

    pub fn ty(&mut self, id: u32, user: Instruction<'_>) -> Read<Type> {
        if let Entity::Type(ty) = self.entity(id, user)? {
            Ok(ty)
        } else {
            Err(user.error(format_args!("%{id} is no type")))
        }
    }

    /// The value of an id that is a constant which an attribute can hold.
    pub fn constant(&mut self, id: u32, user: Instruction<'_>) -> Read<Option<(Attr, Type)>> {
        Ok(match self.entity(id, user)? {
            Entity::Constant(value, ty) => Some((value, ty)),
            Entity::Replicate(value, ty) => {
                let expanded = values::spread(value, ty);
                expanded.map(|value| Self::check_extent(value, user).map(|()| (value, ty))).transpose()?
            }
            _ => None,
        })
    }

    /// The entry of `literals` for an id.
    pub fn id_attr(&mut self, id: u32, user: Instruction<'_>) -> Read<Attr> {
        if let Some((value, ty)) = self.constant(id, user)? {
            return Ok(if value.ty() == Some(ty) { value } else { ConstantAttr::get(value, ty).attr() });
        }
        Ok(match self.entity(id, user)? {
            Entity::Type(ty) => ty.into(),
            Entity::Text(text) => StringAttr::get(text).attr(),
            Entity::Variable(name, _) | Entity::Symbol(name, _) => Attr::symbol_ref(name),
            _ => Attr::symbol_ref(match self.operations.get(&id) {
                Some(&name) => name,
                None => {
                    let instruction = self.index.instruction(id, user)?;
                    let name = self.nested(user, |reader| reader.untyped(id, instruction))?.0;
                    *self.operations.entry(id).or_insert(name)
                }
            }),
        })
    }

    pub fn decorations(&mut self, id: u32) -> Read<Vec<(Name, Attr)>> {
        let values = decoration_values(&self.index.decorations_of(id), |used, user| self.id_attr(used, user))?;
        Ok(values
            .into_iter()
            .filter(|entry| entry.0.is_none())
            .map(|entry| (decoration::name_of(entry.1), entry.2))
            .collect())
    }

    fn add(&mut self, state: &mut OpState, instruction: Instruction<'_>) -> Op {
        Builder::new(&mut self.table, Point::End(self.block), self.source.at_offset(instruction.offset)).insert(state)
    }

    /// A symbol with the names and the decorations of `id`.
    fn symbol(&mut self, def: &'static OpDef, id: u32, name: Name) -> Read<OpState> {
        let mut state = OpState::new(def);
        for (name, value) in self.decorations(id)? {
            state.attr(name.as_str(), value);
        }
        let given = self.index.names.get(&id).filter(|&&given| !given.is_empty() && given != name.as_str());
        state.attr("sym_name", Attr::string(name.as_str())).attr(DEBUG_NAME, given.map(|given| Attr::string(given)));
        Ok(state)
    }

    pub fn add_symbol(
        &mut self,
        def: &'static OpDef,
        id: u32,
        instruction: Instruction<'_>,
        attrs: &[(&str, Attr)],
    ) -> Read<Name> {
        let name = self.new_name(id, if def == GlobalVariableOp::def() { "var" } else { "spec_const" });
        let mut state = self.symbol(def, id, name)?;
        for &(name, attr) in attrs {
            state.attr(name, attr);
        }
        self.add(&mut state, instruction);
        Ok(name)
    }

    pub fn untyped(&mut self, id: u32, instruction: Instruction<'_>) -> Read<(Name, Type)> {
        let (opcode, known) = (self.index.opcode(instruction)?, self.finished(id, instruction)?);
        let name = if let Entity::Symbol(name, _) = known { name } else { self.new_name(id, "global") };
        let ty = instruction.result()?.0.map(|ty| self.ty(ty, instruction)).transpose()?;
        let skip = 1 + usize::from(ty.is_some()) + if opcode.set.is_empty() { 0 } else { 2 };
        let literals = plan::literals(instruction, opcode.set, skip, |used| self.id_attr(used, instruction))?;
        let mut state = self.symbol(GlobalInstructionOp::def(), id, name)?;
        state.attr("opcode", Attr::i32(opcode.number as i32)).attr("type", ty.map(Attr::from));
        state.attr("set", (!opcode.set.is_empty()).then(|| Attr::string(opcode.set)));
        self.add(state.attr("literals", (!literals.is_empty()).then(|| Attr::array(&literals))), instruction);
        Ok((name, ty.unwrap_or(Type::NONE)))
    }

    fn name_of(&mut self, id: u32, user: Instruction<'_>) -> Read<Attr> {
        let attr = self.id_attr(id, user)?;
        attr.as_symbol_ref()
            .map(|_| attr)
            .ok_or_else(|| user.error(format_args!("%{id} is neither a function nor a variable")))
    }

    fn function(&mut self, head: Instruction<'a>, is_exported: bool) -> Read<Op> {
        let (is_graph, id) = (head.op() == Some(Core::GraphARM), head.word(1)?);
        let ty = self.ty(head.word(if is_graph { 0 } else { 3 })?, head)?;
        let (inputs, _) = ty.signature().ok_or_else(|| head.error(format_args!("'{ty}' is no function type")))?;
        let name = self.name_of(id, head)?.as_symbol_ref().ok_or_else(|| head.error("the function has no name"))?;
        let mut state = self.symbol(if is_graph { GraphARMOp::def() } else { FuncOp::def() }, id, name)?;
        state.attr("function_type", Attr::from(ty));
        if is_graph {
            return Ok(self.add(state.attr("entry_point", Attr::bool(is_exported)), head));
        }
        let rest = self.index.binary.instructions_from(head.offset).skip(1);
        let rest = rest.take_while(|next| !matches!(next.op(), Some(Core::Label | Core::FunctionEnd)));
        let parameters: Vec<_> = rest.filter(|next| next.op() == Some(Core::FunctionParameter)).collect();
        if parameters.len() != inputs.len() {
            return Err(head.error(format_args!(
                "{} parameters follow, but the type has {}",
                parameters.len(),
                inputs.len()
            )));
        }
        let lists =
            parameters.into_iter().zip(inputs).map(|(parameter, &ty)| self.parameter_attrs(parameter.word(1)?, ty));
        let lists = lists.collect::<Read<Vec<_>>>()?;
        state.attr("arg_attrs", lists.iter().any(|&list| list != Attr::dictionary(&[])).then(|| Attr::array(&lists)));
        Ok(self.add(state.attr("function_control", FunctionControl(head.word(2)?).attr()), head))
    }

    fn parameter_attrs(&mut self, id: u32, ty: Type) -> Read<Attr> {
        use Decoration as D;
        let mut rest = self.decorations(id)?;
        let mut take = |decoration: D| {
            let position = rest.iter().position(|&entry| entry == (decoration::name_of(decoration), Attr::unit()))?;
            Some((decoration, rest.remove(position)).0)
        };
        let aliasing = [D::Aliased, D::Restrict, D::AliasedPointer, D::RestrictPointer].into_iter().find_map(&mut take);
        // A pointer that says nothing may alias.
        let first =
            aliasing.or(FuncOp::aliasing_decorations(ty).map(|either| either[0])).or_else(|| take(D::RelaxedPrecision));
        let first = first.map(|decoration| (Name::new(ARGUMENT_DECORATION), decoration.attr()));
        let rest = (!rest.is_empty()).then(|| (Name::new(ARGUMENT_DECORATIONS), Attr::dictionary(&rest)));
        Ok(Attr::dictionary(&first.into_iter().chain(rest).collect::<Vec<_>>()))
    }

    /// An entry point, or one of its modes.
    fn entry_point(&mut self, instruction: Instruction<'a>) -> Read<()> {
        let ([first, second], rest) = instruction.split()?;
        let op = instruction.op();
        let mut state;
        if matches!(op, Some(Core::EntryPoint | Core::GraphEntryPointARM)) {
            let at = usize::from(op == Some(Core::EntryPoint));
            let (function, (name, interface)) =
                (self.name_of(instruction.word(at)?, instruction)?, instruction.string(at + 1)?);
            let interface = interface.iter().map(|&id| self.name_of(id, instruction)).collect::<Read<Vec<_>>>()?;
            state = OpState::new([GraphEntryPointARMOp::def(), EntryPointOp::def()][at]);
            state.attr("fn", function).attr("interface", Attr::array(&interface));
            if at == 1 {
                let differs = function.as_symbol_ref().is_some_and(|function| function.as_str() != name);
                state
                    .attr("execution_model", ExecutionModel(first).attr())
                    .attr("name", differs.then(|| Attr::string(&name)));
            }
        } else {
            let by_id = op == Some(Core::ExecutionModeId);
            let value = |&word: &u32| if by_id { self.id_attr(word, instruction) } else { Ok(Attr::i32(word as i32)) };
            let values = rest.iter().map(value).collect::<Read<Vec<_>>>()?;
            state = OpState::new(if by_id { ExecutionModeIdOp::def() } else { ExecutionModeOp::def() });
            state.attr("fn", self.name_of(first, instruction)?).attr("execution_mode", ExecutionMode(second).attr());
            state.attr("values", Attr::array(&values));
        }
        self.add(&mut state, instruction);
        Ok(())
    }
}
