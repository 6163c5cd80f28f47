//! Writes one op as one instruction, by its declaration, and finds the ids of values.

use super::function::FunctionWriter;
use super::*;
use crate::ir::{Enum, Slot, Value};

/// What an op was written as. Another with its signature differs only in the ids of its result and operands.
pub(super) struct Form {
    /// The instruction is the first `length` of these, and the ids of its operands start at `first_operand`.
    words: [[u8; 4]; 8],
    length: u8,
    first_operand: u8,
    /// The only decoration of its result.
    flag: Option<Decoration>,
    /// If it stands for something outside the function, and is no instruction: that id. Otherwise zero.
    declared: u32,
}

impl Form {
    const BLANK: Form = Form { words: [[0; 4]; 8], length: 0, first_operand: 0, flag: None, declared: 0 };

    /// That of an instruction with these words after its first, unless it is long or needs more than is kept.
    fn of(opcode: u16, rest: &[u32], first_operand: usize, attrs: &[(Name, Attr)]) -> Option<Form> {
        let flag = match *attrs {
            [] => None,
            [(name, value)] if value == Attr::unit() => Some(decoration::named(name.as_str())?),
            _ => return None,
        };
        let (mut words, length) = ([0; 8], rest.len() + 1);
        words.get_mut(1..length).filter(|_| opcode != Core::Variable as u16)?.copy_from_slice(rest);
        words[0] = (length as u32) << 16 | u32::from(opcode);
        let words = words.map(u32::to_le_bytes);
        Some(Form { words, length: length as u8, first_operand: first_operand as u8 + 1, flag, declared: 0 })
    }
}

/// An op is repeated if an earlier one with its signature has left a form, and its operands have ids. The parts of the
/// writer come one by one, so that the compiler knows them to be apart.
#[inline(never)]
fn repeat(
    mut op: Op,
    body: &Body,
    forms: &BySignature<Form>,
    ids: &mut [u32],
    bound: &mut u32,
    code: &mut Writer,
    annotations: &mut Writer,
) -> Op {
    while let (Some(next), Some(form)) = (op.next(body), op.signature(body).and_then(|it| forms.get(it))) {
        let is_written = code.first_of(&form.words, form.length.into(), |words| {
            for (word, operand) in words[form.first_operand.into()..].iter_mut().zip(op.operands(body)) {
                if ids[operand.index()] == 0 {
                    return false;
                }
                *word = ids[operand.index()].to_le_bytes();
            }
            if let Some(result) = op.results(body).next() {
                // A phi may have named it already.
                let known = ids[result.index()].max(form.declared);
                let id = if known == 0 { *bound } else { known };
                (ids[result.index()], words[2]) = (id, id.to_le_bytes());
                *bound += u32::from(known == 0);
                if let Some(flag) = form.flag {
                    annotations.instruction(Core::Decorate as u16, &[id, flag.0]);
                }
            }
            true
        });
        if !is_written {
            break;
        }
        op = next;
    }
    op
}

impl FunctionWriter<'_, '_> {
    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) -> Written<u32> {
        match self.values[value.index()] {
            0 => self.first_id(value),
            id => Ok(id),
        }
    }

    #[inline(never)]
    fn first_id(&mut self, value: Value) -> Written<u32> {
        let (body, mut source) = (self.body, value);
        // The result of a selection or a loop is the value that its merge block gives.
        while let Some(op) = source.defining_op(body).filter(|op| op.is::<SelectionOp>(body) || op.is::<LoopOp>(body)) {
            let exit = op.regions(body)[0].terminator(body);
            source =
                *exit.and_then(|exit| exit.operands(body).get(source.position(body))).ok_or("has no merge block")?;
            ensure!(source != value, "has a result that depends on itself");
        }
        let id = match (self.values[source.index()], source.defining_op(body)) {
            (0, Some(op)) => {
                self.declared(op).map_err(|error| error.or_at(op, body))?.unwrap_or_else(|| self.module.fresh())
            }
            (0, None) => self.module.fresh(),
            (id, _) => id,
        };
        (self.values[source.index()], self.values[value.index()]) = (id, id);
        Ok(id)
    }

    /// The id of an op that stands for something outside the function.
    fn declared(&mut self, op: Op) -> Written<Option<u32>> {
        let (body, module) = (self.body, &mut *self.module);
        let ty = || op.result(0, body).ty(body);
        Ok(Some(if let Some(constant) = ConstantOp::cast(op, body) {
            module.constant(constant.value(body), ty())?
        } else if let Some(address) = AddressOfOp::cast(op, body) {
            module.symbol(address.variable(body))?
        } else if let Some(reference) = ReferenceOfOp::cast(op, body) {
            module.symbol(reference.spec_const(body))?
        } else if op.is::<UndefOp>(body) {
            module.constant(UndefAttr::get().attr(), ty())?
        } else if let Some(replicate) = EXTConstantCompositeReplicateOp::cast(op, body) {
            module.replicated(replicate, body)?
        } else if let Some(constant) = GraphConstantARMOp::cast(op, body) {
            let ty = module.ty(ty())?;
            module.unique(Core::GraphConstantARM as u16, 1, &[ty, constant.graph_constant_id(body)])
        } else if let Some(inner) = SpecConstantOperationOp::cast(op, body).and_then(|op| op.wrapped(body)) {
            ensure!(module.nesting < MOST_NESTING, "depends on a chain of more than {MOST_NESTING} later ops");
            let opcode = Opcode::of(inner.def(body)).ok_or("holds no instruction")?;
            let mut words = Words::from_slice(&[module.ty(ty())?, opcode.number]);
            self.module.nesting += 1;
            self.arguments(inner, &mut words).map(drop)?;
            self.module.nesting -= 1;
            self.module.unique(Core::SpecConstantOp as u16, 1, &words)
        } else {
            return Ok(None);
        }))
    }

    /// Writes `first` and the ops after it as long as each is like an earlier one, and returns the one that it stops at.
    /// That is at the latest the last of the block.
    pub(super) fn repeat_from(&mut self, first: Op) -> Op {
        let ModuleWriter { forms, bound, out, origins, .. } = &mut *self.module;
        // Each op is marked where origins are wanted.
        if origins.is_some() {
            return first;
        }
        repeat(first, self.body, forms, &mut self.values, bound, &mut self.code, &mut out.annotations)
    }

    /// Writes an op that has neither successors nor structured regions.
    #[inline(never)]
    pub(super) fn instruction(&mut self, op: Op) -> Verdict {
        let (body, def, signature) = (self.body, op.def(self.body), op.signature(self.body));
        let untyped = derived::untyped(op, body);
        let opcode = untyped.map(|(opcode, _)| opcode).or_else(|| Opcode::of(def)).filter(|_| def != UndefOp::def());
        let Some(mut opcode) = opcode else {
            let id = self.declared(op)?.ok_or("is no SPIR-V instruction, so it cannot be serialized")?;
            self.values[op.result(0, body).index()] = id;
            if let Some(signature) = signature.filter(|_| op.extra_attrs(body).is_empty()) {
                self.module.forms.insert(signature, Form { declared: id, ..Form::BLANK });
            }
            return self.module.decorate_all(id, op.extra_attrs(body));
        };
        let (mut words, mut signature, mut first_operand) = (Words::new(), signature, None);
        if let Some(result) = op.results(body).next() {
            words.push(self.module.ty(result.ty(body))?);
            words.push(self.value(result)?);
            self.module.decorate_all(words[1], op.extra_attrs(body))?;
        } else if !opcode.set.is_empty() || !def.results.is_empty() && has_result(opcode) {
            signature = None;
            words.extend([self.module.ty(Type::NONE)?, self.module.fresh()]);
            self.module.decorate_all(words[1], op.extra_attrs(body))?;
        }
        if CopyLogicalOp::cast(op, body).is_some_and(|copy| copy.operand(body).ty(body) == copy.result(body).ty(body)) {
            opcode = Opcode::core(Core::CopyObject);
        }
        let number = self.module.opcode(opcode, &mut words)?;
        if let Some((_, literals)) = untyped {
            let operands = op.operands(body).iter().map(|&value| self.value(value)).collect::<Written<Words>>()?;
            self.module.literals(literals, &mut operands.into_iter(), &mut words)?;
        } else {
            first_operand = self.arguments(op, &mut words)?;
        }
        // One memory operand holds for both sides of a copy, and before 1.4 there can be no second.
        if op.is::<CopyMemoryOp>(body) {
            let (target, source) = words[2..].split_at((words.len() - 2) / 2);
            words.truncate(words.len() - if target == source { source.len() } else { 0 });
        }
        if let Some(cast) = GenericCastToPtrExplicitOp::cast(op, body) {
            words.extend(PointerType::cast(cast.result(body).ty(body)).map(|pointer| pointer.storage_class().0));
        }
        ensure!(words.len() < 0xffff, "has {} words, but an instruction holds at most 65535", words.len() + 1);
        if let (Some(signature), Some(first)) = (signature, first_operand)
            && let Some(form) = Form::of(number, &words, first, op.extra_attrs(body))
        {
            self.module.forms.insert(signature, form);
        }
        self.put(op, number, &words);
        Ok(())
    }

    fn put(&mut self, op: Op, opcode: u16, words: &[u32]) {
        if opcode != Core::Variable as u16 {
            return self.code.instruction(opcode, words);
        }
        self.variables.instruction(opcode, words);
        // A variable moves to the start of its function, so one that stood elsewhere is set again where it stood.
        let has_moved = op.is::<VariableOp>(self.body) && op.block(self.body) != self.body.entry();
        if let (true, &[_, variable, _, value]) = (has_moved, words) {
            self.code.instruction(Core::Store as u16, &[variable, value]);
        }
    }

    /// Returns where the ids of the operands start, if they follow one another.
    fn arguments(&mut self, op: Op, words: &mut Words) -> Written<Option<usize>> {
        let (body, def) = (self.body, op.def(self.body));
        let (mut first, mut last) = (None, 0);
        let mut operands = |writer: &mut Self, values: &[Value], words: &mut Words| {
            values.iter().try_for_each(|&value| {
                (first, last) = (first.or(Some(words.len())), words.len());
                writer.value(value).map(|id| words.push(id))
            })
        };
        if def.attrs.is_empty() {
            operands(self, op.operands(body), words)?;
        }
        for &slot in def.arguments.iter().filter(|_| !def.attrs.is_empty()) {
            match slot {
                Slot::Operand(group) => operands(self, op.operand_group(group.into(), body), words)?,
                Slot::Attr(index) => match def.attrs[usize::from(index)].or_default(op.attr_at(index.into(), body)) {
                    Some(attr) => self.attribute(op, index.into(), attr, words)?,
                    // The second memory operand of a copy needs a first one before it.
                    None if index == 0
                        && CopyMemoryOp::cast(op, body)
                            .is_some_and(|copy| copy.source_memory_access(body).is_some()) =>
                    {
                        words.push(0);
                    }
                    None => {}
                },
                Slot::Result(_) => {}
            }
        }
        Ok(first.map_or(Some(0), |first| (last + 1 - first == op.operands(body).len()).then_some(first)))
    }

    fn attribute(&mut self, op: Op, index: usize, attr: Attr, words: &mut Words) -> Verdict {
        match *attr.kind() {
            AttrKind::Enum { value, .. }
                if matches!(super::super::encoding::of(op.def(self.body), index).0, AttrWords::EnumById(_)) =>
            {
                words.push(self.module.word(value)?)
            }
            AttrKind::Enum { def, value } => {
                let scoped = MemoryAccess::MakePointerAvailable.0 | MemoryAccess::MakePointerVisible.0;
                let lacks_scope =
                    def == MemoryAccess::def() && value & scoped != 0 && op.attr("memory_scope", self.body).is_none();
                ensure!(!lacks_scope, "makes a pointer available or visible, so it needs a 'memory_scope'");
                words.push(value);
            }
            AttrKind::Integer { value, .. } => words.push(value as u32),
            AttrKind::Float { bits, .. } => words.push(bits as u32),
            AttrKind::Array(items) => {
                words.extend(items.iter().filter_map(|item| item.as_int()).map(|value| value as u32))
            }
            AttrKind::Unit => {}
            _ => self.module.literals(&[attr], &mut std::iter::empty(), words)?,
        }
        Ok(())
    }
}

/// Whether the grammar gives a core instruction a result, even if that is void.
fn has_result(opcode: Opcode) -> bool {
    let entry = u16::try_from(opcode.number).ok().and_then(super::super::words::grammar::core);
    entry
        .and_then(|entry| entry.operands.first())
        .is_some_and(|first| first.kind == rspirv::grammar::OperandKind::IdResultType)
}
