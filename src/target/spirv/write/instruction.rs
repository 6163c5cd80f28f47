//! Writes one op as one instruction, by its declaration, and finds the ids of values.

use super::function::FunctionWriter;
use super::*;
use crate::ir::{Arity, Enum, Slot, Value};

impl FunctionWriter<'_, '_> {
    #[inline]
    pub(super) fn value(&mut self, value: Value) -> Written<u32> {
        match self.values[value.index()] {
            0 => self.first_id(value),
            id => Ok(id),
        }
    }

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
            self.arguments(inner, &mut words)?;
            self.module.nesting -= 1;
            self.module.unique(Core::SpecConstantOp as u16, 1, &words)
        } else {
            return Ok(None);
        }))
    }

    /// Writes an op that has neither successors nor structured regions.
    pub(super) fn instruction(&mut self, op: Op) -> Verdict {
        let (body, def) = (self.body, op.def(self.body));
        if let Some(opcode) = *self.module.plain.entry(def).or_insert_with(|| plain_opcode(def))
            && op.extra_attrs(body).is_empty()
            && (0..def.attrs.len()).all(|index| op.attr_or_default(index, body).is_none())
        {
            return self.plain(op, opcode);
        }
        let untyped = derived::untyped(op, body);
        let opcode = untyped.map(|(opcode, _)| opcode).or_else(|| Opcode::of(def)).filter(|_| def != UndefOp::def());
        let Some(mut opcode) = opcode else {
            let id = self.declared(op)?.ok_or("is no SPIR-V instruction, so it cannot be serialized")?;
            self.values[op.result(0, body).index()] = id;
            return self.module.decorate_all(id, op.extra_attrs(body));
        };
        let mut words = Words::new();
        if let Some(result) = op.results(body).next() {
            words.push(self.module.ty(result.ty(body))?);
            words.push(self.value(result)?);
            self.module.decorate_all(words[1], op.extra_attrs(body))?;
        } else if !opcode.set.is_empty() || !def.results.is_empty() && has_result(opcode) {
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
            self.arguments(op, &mut words)?;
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
        if number == Core::Variable as u16 { &mut self.variables } else { &mut self.code }.instruction(number, &words);
        // A variable moves to the start of its function, so one that stood elsewhere is set again where it stood.
        if let (true, &[_, variable, _, value]) =
            (op.is::<VariableOp>(body) && op.block(body) != body.entry(), &words[..])
        {
            self.code.instruction(Core::Store as u16, &[variable, value]);
        }
        Ok(())
    }

    fn plain(&mut self, op: Op, opcode: u16) -> Verdict {
        let (body, mut words) = (self.body, Words::new());
        for result in op.results(body) {
            words.push(self.module.ty(result.ty(body))?);
            words.push(self.value(result)?);
        }
        for &operand in op.operands(body) {
            words.push(self.value(operand)?);
        }
        self.code.instruction(opcode, &words);
        Ok(())
    }

    fn arguments(&mut self, op: Op, words: &mut Words) -> Verdict {
        let (body, def) = (self.body, op.def(self.body));
        if def.attrs.is_empty() {
            return op.operands(body).iter().try_for_each(|&value| self.value(value).map(|id| words.push(id)));
        }
        for &slot in def.arguments {
            match slot {
                Slot::Operand(group) => {
                    for &value in op.operand_group(group.into(), body) {
                        words.push(self.value(value)?);
                    }
                }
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
        Ok(())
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

/// The opcode of a core instruction that, without attributes, is its result and a fixed number of operands in order.
fn plain_opcode(def: &OpDef) -> Option<u16> {
    let is_special = [UndefOp::def(), CopyLogicalOp::def(), CopyMemoryOp::def(), GenericCastToPtrExplicitOp::def()];
    let is_fixed = def.operands.iter().chain(def.results).all(|spec| spec.arity == Arity::One) && def.results.len() < 2;
    let opcode = Opcode::of(def).filter(|opcode| opcode.set.is_empty() && is_fixed && !is_special.contains(&def))?;
    opcode.number.try_into().ok()
}

/// Whether the grammar gives a core instruction a result, even if that is void.
fn has_result(opcode: Opcode) -> bool {
    let entry = u16::try_from(opcode.number).ok().and_then(super::super::words::grammar::core);
    entry
        .and_then(|entry| entry.operands.first())
        .is_some_and(|first| first.kind == rspirv::grammar::OperandKind::IdResultType)
}
