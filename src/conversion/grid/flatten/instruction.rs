//! One view of a core instruction, whether its own op holds it or an untyped one. The first has its scopes and
//! semantics as attributes, and the second among its operands.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};

use super::{Call, Flattener, Result};
use crate::dialect::spirv::{GroupOperation, Opcode, Scope, derived, grammar::Op as Core};
use crate::ir::{AttrKind, Enum, Op, Value};

pub(super) struct Instruction {
    pub core: Core,
    /// Without scopes and semantics.
    pub operands: Vec<Value>,
    /// That of execution comes before that of memory.
    pub scopes: Vec<Scope>,
    pub operation: GroupOperation,
}

impl Flattener<'_> {
    pub(super) fn instruction(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Instruction>> {
        let (body, untyped) = (call.body, derived::untyped(op, call.body));
        let opcode =
            untyped.map(|(opcode, _)| opcode).or(Opcode::of(op.def(body))).filter(|opcode| opcode.set.is_empty());
        let Some(entry) = opcode.and_then(|opcode| INSTRUCTION_TABLE.lookup_opcode(opcode.number)) else {
            return Ok(None);
        };
        let mut view = Instruction {
            core: entry.opcode,
            operands: Vec::new(),
            scopes: Vec::new(),
            operation: GroupOperation::Reduce,
        };
        let Some((_, literals)) = untyped else {
            view.operands.extend(op.operands(body));
            view.scopes.extend(op.attrs(body).filter_map(|(_, attr)| Scope::from_attr(attr)));
            view.operation =
                op.attrs(body).find_map(|(_, attr)| GroupOperation::from_attr(attr)).unwrap_or(view.operation);
            return Ok(Some(view));
        };
        let kinds = entry.operands.iter().map(|operand| operand.kind);
        let ids = kinds
            .filter(|kind| matches!(kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics));
        for (kind, &operand) in ids.zip(op.operands(body)) {
            if kind == OperandKind::IdRef {
                view.operands.push(operand);
            } else if kind == OperandKind::IdScope {
                let scope = self.scalar(operand, call)?;
                view.scopes.push(Scope::from_value(self.known(scope).ok_or("needs a constant scope")? as u32));
            }
        }
        let word = |literal: &crate::ir::Attr| {
            if let AttrKind::DenseArray { values, .. } = literal.kind() { values.first() } else { None }
        };
        view.operation =
            literals.iter().find_map(word).map_or(view.operation, |&word| GroupOperation::from_value(word as u32));
        Ok(Some(view))
    }
}
