//! Reads the body of one function or graph. It shares nothing that changes, so functions are read in parallel.

use super::cfg::Cfg;
use super::regions::Layout;
use super::*;
use crate::ir::{AttrKind, Block, Builder, Point, Region, Value, Values};
use crate::target::spirv::PHI_DECORATIONS;
use rustc_hash::FxHashMap;

const RECENT: usize = 256;

pub(super) struct FunctionReader<'a> {
    pub declarations: &'a Declarations<'a>,
    /// The function's op, and the module that holds it.
    pub owner: (Op, &'a ir::Scope<'a>),
    function: index::Function<'a>,
    pub body: Body,
    /// By slot.
    locals: Vec<Option<Value>>,
    /// The constants and addresses made so far, by id. They stand at the start of the function, in order of use.
    hoisted: FxHashMap<u32, Value>,
    last_hoisted: Option<Op>,
    /// Some of both kinds, each at the low bits of its id. One look finds either, where a choice is often mispredicted.
    recent: Box<[(u32, Option<Value>); RECENT]>,
    /// Room for those of one op.
    pub operands: Vec<Value>,
    /// The last decoration that stood alone on an id, and its dictionary.
    pub last_flag: Option<(Decoration, Attr)>,
    pub block: Block,
    pub location: Location,
    /// What the last `OpLine` said, while it holds.
    line: Option<Location>,
    /// The offsets of the instructions that no record holds, and so none checks.
    pub untyped: Vec<usize>,
}

pub(super) fn read<'a>(
    declarations: &'a Declarations<'a>,
    position: usize,
    op: Op,
    table: &'a ir::Scope<'a>,
) -> Read<(Body, Vec<usize>)> {
    let function = &declarations.index.functions[position];
    let mut body = Body::default();
    // Constants become ops too, and constructs get blocks of their own.
    body.reserve(function.instructions + function.instructions / 16);
    body.reserve_blocks(function.labels + function.labels / 2 + 1);
    let block = body.new_block(&[]);
    let mut reader = FunctionReader {
        declarations,
        owner: (op, table),
        function: *function,
        body,
        locals: vec![None; function.slots],
        hoisted: FxHashMap::with_capacity_and_hasher(function.instructions / 8, Default::default()),
        last_hoisted: None,
        recent: Box::new([(0, None); RECENT]),
        operands: Vec::new(),
        last_flag: None,
        block,
        location: declarations.source,
        line: None,
        untyped: Vec::new(),
    };
    let signature = op
        .attr("function_type", table)
        .and_then(|ty| ty.as_type()?.signature())
        .expect("the declaration has a function type");
    if op.is::<FuncOp>(table) {
        reader.function(function.head, signature.0)
    } else {
        reader.graph(function.head, signature)
    }?;
    reader.body.seal();
    Ok((reader.body, reader.untyped))
}

impl Declarations<'_> {
    /// What `id` stands for, once every declaration is read; `Unread` if it is local to a function.
    #[inline]
    pub(super) fn finished(&self, id: u32, user: Instruction<'_>) -> Read<Entity> {
        Ok(self.index.definition(id, user)?.global_slot().map_or(Entity::Unread, |slot| self.entities[slot]))
    }

    #[inline]
    pub(super) fn finished_type(&self, id: u32, user: Instruction<'_>) -> Read<Type> {
        if let Entity::Type(ty) = self.finished(id, user)? {
            Ok(ty)
        } else {
            Err(user.error(format_args!("%{id} is no type")))
        }
    }
}

impl<'a> FunctionReader<'a> {
    #[inline]
    pub fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.body, Point::End(self.block), self.location)
    }

    /// `id` is the result of one of the function's instructions.
    #[inline]
    pub fn define(&mut self, id: u32, value: Value) {
        self.locals[self.declarations.index.local_slot(id, &self.function)] = Some(value);
        self.recent[id as usize % RECENT] = (id, Some(value));
    }

    /// The value of an id that the function has defined, or of a constant or an address.
    #[inline(always)]
    pub fn known(&mut self, id: u32) -> Option<Value> {
        match self.recent[id as usize % RECENT] {
            (own, value) if own == id => value,
            _ => self.find(id),
        }
    }

    #[inline(never)]
    fn find(&mut self, id: u32) -> Option<Value> {
        let local = self.locals.get(self.declarations.index.local_slot(id, &self.function));
        let value = local.copied().flatten().or_else(|| self.hoisted(id));
        self.recent[id as usize % RECENT] = (id, value);
        value
    }

    pub fn value(&mut self, id: u32, user: Instruction<'_>) -> Read<Value> {
        if let Some(value) = self.known(id) {
            return Ok(value);
        }
        let undefined = || user.error(format_args!("%{id} is no value that is defined before this, in this function"));
        match self.declarations.entities
            [self.declarations.index.definition(id, user)?.global_slot().ok_or_else(undefined)?]
        {
            Entity::Replicate(value, ty) => {
                Ok(EXTConstantCompositeReplicateOp::build(ty, value, &mut self.builder())
                    .replicated_constant(&self.body))
            }
            Entity::GraphConstant(number, ty) => {
                Ok(GraphConstantARMOp::build(ty, number, &mut self.builder()).output(&self.body))
            }
            Entity::Operation(_, ty) => self.spec_operation(self.declarations.index.instruction(id, user)?, ty),
            _ => Err(user.error(format_args!("%{id} is no value"))),
        }
    }

    pub fn hoist(&mut self, build: impl FnOnce(&mut Builder<'_>) -> Op) -> Value {
        let entry = self.body.entry().unwrap_or(self.block);
        let point = self.last_hoisted.map_or(Point::start(entry, &self.body), |last| Point::after(last, &self.body));
        let op = build(&mut Builder::new(&mut self.body, point, self.location));
        self.last_hoisted = Some(op);
        op.result(0, &self.body)
    }

    /// The value of a constant or an address, if `id` is one.
    fn hoisted(&mut self, id: u32) -> Option<Value> {
        if let Some(&value) = self.hoisted.get(&id) {
            return Some(value);
        }
        let value = match self.declarations.entities[self.declarations.index.global_slot(id)?] {
            Entity::Constant(value, ty) if UndefAttr::cast(value).is_some() => {
                self.hoist(|b| UndefOp::build(ty, b).op())
            }
            Entity::Constant(value, ty) => self.hoist(|b| ConstantOp::build(ty, value, b).op()),
            Entity::Variable(name, ty) => self.hoist(|b| AddressOfOp::build(ty, name, b).op()),
            Entity::Symbol(name, ty) if ty != Type::NONE => self.hoist(|b| ReferenceOfOp::build(ty, name, b).op()),
            _ => return None,
        };
        self.hoisted.insert(id, value);
        Some(value)
    }

    #[inline(always)]
    fn locate(&mut self, instruction: Instruction<'_>) {
        self.location = self.line.unwrap_or(self.declarations.source.at_offset(instruction.offset));
    }

    fn function(&mut self, head: Instruction<'a>, inputs: &[Type]) -> Read<()> {
        let (declarations, binary) = (self.declarations, self.declarations.index.binary);
        let cfg = Cfg::new(declarations, &self.function)?;
        if cfg.nodes.is_empty() {
            return Ok(());
        }
        let mut phis = Vec::with_capacity(cfg.nodes.len());
        for node in &cfg.nodes {
            let mut types = ir::Types::new();
            for &phi in &node.phis {
                types.push(declarations.finished_type(phi.word(0)?, phi)?);
            }
            phis.push(types);
        }
        phis[0] = inputs.into();
        let is_bare = |number: usize| {
            let (node, is_local) =
                (&cfg.nodes[number], |&id: &u32| matches!(declarations.finished(id, head), Ok(Entity::Unread)));
            let mut passed = node.successors.iter().flat_map(|&to| cfg.passed(number, to));
            !node.has_code
                && node.phis.is_empty()
                && node.terminator.words.first().is_some_and(is_local)
                && passed.all(is_local)
        };
        let layout = Layout::new(&cfg, &phis, is_bare, &mut self.body);
        let before = binary.instructions_from(head.offset).take_while(|next| next.op() != Some(Core::Label));
        let parameters: Vec<_> = before.filter(|next| next.op() == Some(Core::FunctionParameter)).collect();
        for (number, (node, placement)) in cfg.nodes.iter().zip(&layout.placements).enumerate() {
            for (index, &phi) in if number == 0 { &parameters } else { &node.phis }.iter().enumerate() {
                self.define(phi.word(1)?, placement.phis.arguments(&self.body)[index]);
            }
        }
        for (number, node) in cfg.nodes.iter().enumerate() {
            (self.block, self.line) = (layout.placements[number].code, None);
            self.code(node)?;
            self.locate(node.terminator);
            self.terminator(&cfg, &layout, number)?;
        }
        layout.finish(&cfg, self);
        if binary.header().generator == crate::target::spirv::GENERATOR {
            layout.rejoin(&mut self.body);
        }
        for (node, placement) in cfg.nodes.iter().zip(&layout.placements) {
            if node.phis.iter().any(|phi| declarations.index.is_decorated(phi.words[1])) {
                let lists = node.phis.iter().map(|phi| Ok(Attr::dictionary(&self.decorations(phi.words[1], None)?)));
                let lists = Attr::array(&lists.collect::<Read<Vec<_>>>()?);
                placement
                    .phis
                    .last_op(&self.body)
                    .into_iter()
                    .for_each(|op| self.body.set_attr(op, PHI_DECORATIONS, lists));
            }
        }
        Ok(())
    }

    /// Reads what stands between the label and the terminator of `node`.
    #[inline(never)]
    fn code(&mut self, node: &cfg::Node<'_>) -> Read<()> {
        let declarations = self.declarations;
        for instruction in declarations.index.binary.instructions_from(node.label.offset) {
            if instruction.offset >= node.terminator.offset {
                break;
            }
            self.locate(instruction);
            match instruction.op() {
                Some(Core::Label | Core::Phi | Core::SelectionMerge | Core::LoopMerge | Core::Nop) => {}
                Some(Core::NoLine) => self.line = None,
                Some(Core::Line) => {
                    let ([file, line, column], _) = instruction.split()?;
                    let Entity::Text(file) = declarations.finished(file, instruction)? else { continue };
                    let place = AttrKind::FileLocation { file: Name::new(file), line, column };
                    self.line = Some(Location::stated(Attr::get(place)));
                }
                _ => self.instruction(instruction)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn terminator(&mut self, cfg: &Cfg<'a>, layout: &Layout, number: usize) -> Read<()> {
        let (node, end) = (&cfg.nodes[number], cfg.nodes[number].terminator);
        if node.successors.is_empty() {
            // The first block of a region counts as reached, so it cannot end in `spirv.Unreachable`.
            if end.op() == Some(Core::Unreachable) && number == 0 {
                let next = self.body.append_block(Region::ROOT, &[]);
                BranchOp::build(&[], next, &mut self.builder());
                self.block = next;
            }
            return if node.merge.is_some() { Err(end.error("a header must branch")) } else { self.instruction(end) };
        }
        let def = self
            .declarations
            .index
            .plan(end)
            .and_then(|plan| plan.def)
            .ok_or_else(|| end.error("this is no branch"))?;
        let mut state = OpState::new(def);
        if end.op() != Some(Core::Branch) {
            state.operands(&[self.value(end.word(0)?, end)?]);
        }
        let mut sizes = smallvec::SmallVec::<[u32; 4]>::new();
        for &to in &node.successors {
            let (ids, phis) = (cfg.passed(number, to), &cfg.nodes[to].phis);
            if ids.len() != phis.len() {
                return Err(phis[0].error(format_args!("the phis need one value each from %{}", node.label.words[0])));
            }
            for (&id, &phi) in ids.iter().zip(phis) {
                let value = self.value(id, phi)?;
                state.operands.push(value);
            }
            sizes.push(ids.len() as u32);
            state.successors.push(layout.target(cfg, number, to));
        }
        if def.sized_operands {
            state.operand_sizes.push(sizes[0]);
            state.operand_sizes.push(sizes[1..].iter().sum());
        }
        if let (Some(Core::BranchConditional), [_, _, _, weights @ ..]) = (end.op(), end.words) {
            if !weights.is_empty() {
                let weights: Vec<_> = weights.iter().map(|&weight| Attr::i32(weight as i32)).collect();
                state.attr("branch_weights", Attr::array(&weights));
            }
        } else if end.op() == Some(Core::Switch) {
            let (width, ty) = cfg::selector(self.declarations, end)?;
            let literal = |case: &[u32]| case[..width].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
            let bits: Vec<_> = end.words[2..].chunks(width + 1).map(literal).collect();
            state.attr("case_operand_segments", decoration::words(&sizes[1..]));
            state.attr("literals", (!bits.is_empty()).then(|| Attr::from_bits(Type::vector(bits.len(), ty), &bits)));
        }
        self.block = layout.placements[number].terminator;
        self.builder().insert(&mut state);
        Ok(())
    }

    fn graph(&mut self, head: Instruction<'a>, (inputs, results): (&[Type], &[Type])) -> Read<()> {
        let declarations = self.declarations;
        self.block = self.body.append_block(Region::ROOT, inputs);
        let mut outputs = vec![None; results.len()];
        for instruction in declarations.index.binary.instructions_from(head.offset).skip(1) {
            self.locate(instruction);
            let position = |at, count| match declarations.finished(instruction.word(at)?, instruction)? {
                Entity::Constant(value, _) if value.as_uint().is_some_and(|value| value < count as u64) => {
                    Ok(value.as_uint().expect("the guard has read it") as usize)
                }
                _ => Err(instruction.error(format_args!("the index must be a constant below {count}"))),
            };
            match instruction.op() {
                Some(Core::GraphEndARM | Core::FunctionEnd) => break,
                Some(Core::GraphInputARM) => {
                    self.define(instruction.word(1)?, self.block.arguments(&self.body)[position(2, inputs.len())?]);
                }
                Some(Core::GraphSetOutputARM) => {
                    outputs[position(1, results.len())?] = Some(self.value(instruction.word(0)?, instruction)?)
                }
                _ => self.instruction(instruction)?,
            }
        }
        let outputs: Values =
            outputs.into_iter().collect::<Option<_>>().ok_or_else(|| head.error("an output is never set"))?;
        GraphOutputsARMOp::build(&outputs, &mut self.builder());
        Ok(())
    }
}
