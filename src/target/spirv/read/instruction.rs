//! Reads one instruction of a function as its op, or as an untyped one where that cannot hold it.

use super::declarations::decoration_values;
use super::function::FunctionReader;
use super::plan::{Plan, Step};
use super::*;
use crate::ir::{Arity, OpDef, Value, Values};

impl FunctionReader<'_> {
    #[inline(always)]
    pub fn instruction(&mut self, instruction: Instruction<'_>) -> Read<()> {
        let (declarations, words) = (self.declarations, instruction.words);
        if let Some(plan) = declarations.index.plan(instruction)
            && let Some(def) = plan.def
            && let Some(operands) = match (instruction.defining_words, instruction.op()) {
                (2, _) => words.get(if plan.opcode.set.is_empty() { 2 } else { 4 }..),
                (0, Some(_)) => Some(words),
                _ => None,
            }
            && plan.plain.contains(&operands.len())
            && !declarations.types.has_opaque
            && self.plain(def, words.first_chunk().filter(|_| instruction.defining_words == 2), operands).is_some()
        {
            return Ok(());
        }
        self.any_instruction(instruction.offset)
    }

    /// Makes an op of operands alone, with the type and the id of `result`. It leaves anything unusual, errors included,
    /// to [`FunctionReader::any_instruction`].
    #[inline(never)]
    fn plain(&mut self, def: &'static OpDef, result: Option<&[u32; 2]>, ids: &[u32]) -> Option<()> {
        let Declarations { index, entities, .. } = self.declarations;
        let (ty, decorations) = match result {
            None => (None, None),
            Some(&[ty, id]) => match entities[index.global_slot(ty)?] {
                Entity::Type(Type::NONE) => return None,
                Entity::Type(ty) if index.is_decorated(id) => (Some(ty), Some(self.flag(def, id)?)),
                Entity::Type(ty) => (Some(ty), None),
                _ => return None,
            },
        };
        self.operands.clear();
        for &id in ids {
            let value = self.known(id)?;
            self.operands.push(value);
        }
        let op = self.body.create_plain(def, &self.operands, &[], ty.as_slice(), self.location);
        decorations.into_iter().for_each(|dictionary| self.body.set_dictionary(op, dictionary));
        self.body.attach(op, ir::Point::End(self.block));
        result.into_iter().for_each(|&[_, id]| self.define(id, op.result(0, &self.body)));
        Some(())
    }

    /// The undeclared attributes of the op for `id`, if its decorations are one flag. Compilers put one such on most ops.
    #[inline(never)]
    fn flag(&mut self, def: &'static OpDef, id: u32) -> Option<Attr> {
        let flag = self.declarations.index.only_flag(id).filter(|_| def.attrs.is_empty())?;
        if self.last_flag.is_none_or(|last| last.0 != flag) {
            self.last_flag = Some((flag, Attr::dictionary(&self.decorations(id, None).ok()?)));
        }
        self.last_flag.map(|last| last.1)
    }

    #[inline(never)]
    fn any_instruction(&mut self, offset: usize) -> Read<()> {
        let instruction = self.declarations.index.instruction_at(offset as u32);
        let declarations = self.declarations;
        let fits = |plan: &&Plan| plan.def.is_some() || !plan.opcode.set.is_empty() || instruction.op().is_none();
        let plan = declarations.index.plan(instruction).filter(fits);
        let plan = plan.ok_or_else(|| instruction.error("this instruction cannot stand inside a block"))?;
        let defines =
            || plan.def.map_or_else(|| declarations.index.seems_to_define(instruction), |def| !def.results.is_empty());
        let (ty, id) = match instruction.result()? {
            (None, None) if instruction.op().is_none() && defines() => {
                declarations.index.definition(instruction.word(1)?, instruction)?;
                (Some(instruction.word(0)?), Some(instruction.word(1)?))
            }
            (None, Some(_)) => return Err(instruction.error("this instruction cannot stand inside a block")),
            known => known,
        };
        let ty = ty.map(|ty| declarations.finished_type(ty, instruction)).transpose()?.filter(|&ty| ty != Type::NONE);
        if let (Some(Core::Undef), Some(ty), Some(id)) = (instruction.op(), ty, id) {
            let value = self.hoist(|builder| UndefOp::build(ty, builder).op());
            for (name, decoration) in self.decorations(id, None)? {
                value
                    .defining_op(&self.body)
                    .into_iter()
                    .for_each(|op| self.body.set_attr(op, name.as_str(), decoration));
            }
            self.define(id, value);
            return Ok(());
        }
        let skip = if plan.opcode.set.is_empty() { 2 * usize::from(id.is_some()) } else { 4 };
        let op = match self.typed(plan, ty, id, &instruction.words[skip..], instruction)? {
            Some(op) => op,
            None => {
                self.untyped.push(instruction.offset);
                self.untyped(plan, ty, id, skip, instruction)?
            }
        };
        ty.and(id).into_iter().for_each(|id| self.define(id, op.result(0, &self.body)));
        Ok(())
    }

    /// The decorations of a local id. None of them takes the name of an attribute that `def` declares.
    #[inline]
    pub fn decorations(&self, id: u32, def: Option<&OpDef>) -> Read<Vec<(Name, Attr)>> {
        let uses = self.declarations.index.decorations_of(id);
        if uses.is_empty() {
            return Ok(Vec::new());
        }
        let known = |used, user: Instruction<'_>| {
            self.declarations
                .decorating
                .get(&used)
                .copied()
                .ok_or_else(|| user.error(format_args!("%{used} is no constant")))
        };
        let entry = |(_, decoration, value)| {
            let name = decoration::name_of(decoration);
            let clashes = def.is_some_and(|def| def.attr_index(name.as_str()).is_some());
            (if clashes { decoration::numbered(decoration) } else { name }, value)
        };
        Ok(decoration_values(&uses, known)?.into_iter().map(entry).collect())
    }

    #[inline]
    fn insert(&mut self, state: &mut OpState, ty: Option<Type>, id: Option<u32>) -> Read<Op> {
        if let Some(id) = id.filter(|&id| self.declarations.index.is_decorated(id)) {
            state.extra_attrs.extend(self.decorations(id, Some(state.def))?);
        }
        Ok(self.builder().insert(state.results(ty.as_slice())))
    }

    fn typed(
        &mut self,
        plan: &Plan,
        ty: Option<Type>,
        id: Option<u32>,
        mut words: &[u32],
        at: Instruction<'_>,
    ) -> Read<Option<Op>> {
        let (Some(def), Some(steps)) = (plan.def, &plan.steps) else { return Ok(None) };
        if def == GenericCastToPtrExplicitOp::def() {
            // Its last word repeats the storage class of its result.
            words = &words[..words.len().min(1)];
        }
        let mut state = OpState::new(def);
        if !self.arguments(steps, words, &mut state, at)? {
            return Ok(None);
        }
        if def == BitcastOp::def() && state.operands.first().map(|operand| operand.ty(&self.body)) == ty {
            state.attr("same_type", Attr::unit());
        }
        let op = self.insert(&mut state, ty, id)?;
        if def == VariableOp::def()
            && ty.is_some_and(VariableOp::must_state_aliasing)
            && op.attr("restrict_pointer", &self.body).is_none()
        {
            self.body.set_attr(op, "aliased_pointer", Attr::unit());
        }
        let may_not_fit = plan.is_narrow || self.declarations.types.has_opaque && !def.has(ir::Traits::TERMINATOR);
        if may_not_fit && !self.verifies(op) {
            self.body.erase(op);
            return Ok(None);
        }
        Ok(Some(op))
    }

    fn verifies(&self, op: Op) -> bool {
        let scope = ir::Scope { context: self.owner.1.context, body: &self.body, owner: Some(self.owner) };
        op.check_declaration(&self.body).is_ok()
            && op.def(&self.body).verify.is_none_or(|verify| verify(op, &scope).is_ok())
    }

    /// Fills in `state`, and says whether the words fit its declaration.
    #[inline]
    fn arguments(&mut self, steps: &[Step], mut words: &[u32], state: &mut OpState, at: Instruction<'_>) -> Read<bool> {
        // The flags of the last memory operand whose words are still to come.
        let mut awaited = 0;
        for &step in steps {
            match step {
                Step::Operand(Arity::One) => {
                    let Some(&id) = words.split_off_first() else { return Ok(false) };
                    state.operands(&[self.value(id, at)?]);
                }
                Step::Operand(arity) => {
                    let ids;
                    (ids, words) =
                        words.split_at(if arity == Arity::Variadic { words.len() } else { words.len().min(1) });
                    let mut values = Values::new();
                    for &id in ids {
                        values.push(self.value(id, at)?);
                    }
                    state.operands(&values);
                }
                Step::Attr { encoding: AttrWords::Absent, .. } => {}
                Step::Attr { flags, .. } if flags != 0 && awaited & flags == 0 => {}
                Step::Attr { is_optional: true, .. } if words.is_empty() => {}
                Step::Attr { index, encoding, flags, .. } => {
                    if matches!(encoding, AttrWords::Enum(def) if def == MemoryAccess::def()) {
                        let wordless =
                            MemoryAccess::Volatile.0 | MemoryAccess::Nontemporal.0 | MemoryAccess::NonPrivatePointer.0;
                        if std::mem::replace(&mut awaited, words.first().unwrap_or(&0) & !wordless) != 0 {
                            return Ok(false);
                        }
                    }
                    let Some(attr) = self.attribute(encoding, &mut words, at)? else { return Ok(false) };
                    state.attr_at(index.into(), attr);
                    awaited &= !flags;
                }
            }
        }
        Ok(words.is_empty() && awaited == 0)
    }

    fn attribute(&self, encoding: AttrWords, words: &mut &[u32], at: Instruction<'_>) -> Read<Option<Attr>> {
        match encoding {
            AttrWords::Integers => {
                let items: smallvec::SmallVec<[_; 4]> =
                    std::mem::take(words).iter().map(|&word| Attr::i32(word as i32)).collect();
                return Ok(Some(Attr::array(&items)));
            }
            AttrWords::Text => {
                let text;
                (text, *words) = Instruction { words, ..at }.string(0)?;
                return Ok(Some(Attr::string(&text)));
            }
            _ => {}
        }
        let Some(&word) = words.split_off_first() else { return Ok(None) };
        let named = |def: &'static ir::EnumDef, value: u32| {
            let is_known = def.open
                || def.cases().fold(value, |rest, case| {
                    if def.separator.is_empty() && case.1 != value { rest } else { rest & !case.1 }
                }) == 0;
            is_known.then(|| def.encode(value))
        };
        Ok(match encoding {
            AttrWords::Enum(def) => named(def, word),
            AttrWords::Int32 => Some(Attr::i32(word as i32)),
            AttrWords::Int64 => Some(Attr::i64(word.into())),
            AttrWords::Bool => Some(Attr::from_bits(Type::I1, &[word.into()])),
            AttrWords::Float32 => Some(Attr::from_bits(Type::F32, &[word.into()])),
            AttrWords::EnumById(def) => match self.declarations.finished(word, at)? {
                Entity::Constant(value, ty) if ty.width() == Some(32) => {
                    value.as_uint().and_then(|value| named(def, value as u32))
                }
                _ => None,
            },
            _ => self.literal_for(word, at)?,
        })
    }

    /// The entry of `literals` for an id that is no value.
    fn literal_for(&self, id: u32, at: Instruction<'_>) -> Read<Option<Attr>> {
        Ok(match self.declarations.finished(id, at)? {
            Entity::Type(ty) => Some(ty.into()),
            Entity::Text(text) => Some(StringAttr::get(text).attr()),
            Entity::Symbol(name, Type::NONE) => Some(Attr::symbol_ref(name)),
            _ => None,
        })
    }

    /// For an instruction that the grammar lacks: a word is an operand if it is the id of a value, and a literal if it
    /// is no id at all.
    fn guessed_literals(&mut self, words: &[u32], operands: &mut Values, at: Instruction<'_>) -> Read<Vec<Attr>> {
        let literal = |&word: &u32| {
            if !self.declarations.index.is_defined(word) {
                return Ok(decoration::words(&[word]));
            }
            let unclear = |_| at.error(format_args!("this opcode is not known, and {word} may be an id or a number"));
            operands.push(self.value(word, at).map_err(unclear)?);
            Ok(Attr::unit())
        };
        words.iter().map(literal).collect()
    }

    fn untyped(
        &mut self,
        plan: &Plan,
        ty: Option<Type>,
        id: Option<u32>,
        skip: usize,
        at: Instruction<'_>,
    ) -> Read<Op> {
        let mut operands = Values::new();
        let mut literals = match (at.op(), plan.def) {
            (None, Some(_)) => {
                return Err(at.error("the operands do not fit the op that is registered for this opcode"));
            }
            (None, None) if id.is_some() && ty.is_none() => return Err(at.error("this opcode is not known")),
            (None, None) => self.guessed_literals(&at.words[skip..], &mut operands, at)?,
            (Some(_), _) => plan::literals(at, plan.opcode.set, skip, |used| match self.literal_for(used, at)? {
                Some(literal) => Ok(literal),
                None => self.value(used, at).map(|value| operands.push(value)).map(|()| Attr::unit()),
            })?,
        };
        while literals.pop_if(|last| *last == Attr::unit()).is_some() {}
        let derived = plan.def.filter(|_| plan.steps.is_none());
        let mut state = OpState::new(derived.unwrap_or(InstructionOp::def()));
        if derived.is_none() {
            state.attr("opcode", Attr::i32(plan.opcode.number as i32));
            state.attr("set", (!plan.opcode.set.is_empty()).then(|| Attr::string(plan.opcode.set)));
        }
        state.operands(&operands).attr("literals", (!literals.is_empty()).then(|| Attr::array(&literals)));
        self.insert(&mut state, ty, id)
    }

    pub fn spec_operation(&mut self, instruction: Instruction<'_>, ty: Type) -> Read<Value> {
        let ([_, _, opcode], words) = instruction.split()?;
        let plan = Plan::new(Opcode::vendor(opcode), &plan::Added::default());
        let misfit = || instruction.error("the operands do not fit the instruction that it holds");
        let (Some(def), Some(steps)) = (plan.def, &plan.steps) else { return Err(misfit()) };
        let mut state = OpState::new(def);
        if !self.arguments(steps, words, &mut state, instruction)? {
            return Err(misfit());
        }
        Ok(SpecConstantOperationOp::wrap_state(state.results(&[ty]), &mut self.builder()).result(0, &self.body))
    }
}
