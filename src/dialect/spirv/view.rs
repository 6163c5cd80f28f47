//! One view of a core instruction, whether its own op holds it or an untyped one. The first has its scopes and
//! semantics as attributes, and the second among its operands.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use smallvec::SmallVec;

use super::{GroupOperation, MemorySemantics, Opcode, Scope, derived, grammar::Op as Core};
use crate::ir::{Attr, AttrKind, Body, Enum, Op, Value, Values};

pub(crate) struct CoreView {
    pub core: Core,
    /// Without scopes and semantics.
    pub operands: Values,
    /// That of execution comes before that of memory.
    pub scopes: SmallVec<[Scope; 2]>,
    pub semantics: SmallVec<[MemorySemantics; 2]>,
    pub operation: GroupOperation,
}

/// The literal words among the `literals` of an untyped op.
pub(super) fn words(literals: &'static [Attr]) -> impl Iterator<Item = i64> {
    let own = |it: &Attr| if let AttrKind::DenseArray { values, .. } = *it.kind() { values } else { &[] };
    literals.iter().flat_map(own).copied()
}

impl CoreView {
    /// `known` gives the value of a constant.
    pub fn of(op: Op, body: &Body, known: impl Fn(Value) -> Option<u32>) -> Result<Option<CoreView>, &'static str> {
        let untyped = derived::untyped(op, body);
        let opcode =
            untyped.map(|(opcode, _)| opcode).or(Opcode::of(op.def(body))).filter(|opcode| opcode.set.is_empty());
        let Some(entry) = opcode.and_then(|opcode| INSTRUCTION_TABLE.lookup_opcode(opcode.number)) else {
            return Ok(None);
        };
        let (operands, scopes, semantics) = Default::default();
        let mut view = CoreView { core: entry.opcode, operands, scopes, semantics, operation: GroupOperation::Reduce };
        let Some((_, literals)) = untyped else {
            view.operands.extend_from_slice(op.operands(body));
            for attr in (0..op.def(body).attrs.len()).filter_map(|index| op.attr_or_default(index, body)) {
                view.scopes.extend(Scope::from_attr(attr));
                view.semantics.extend(MemorySemantics::from_attr(attr));
                view.operation = GroupOperation::from_attr(attr).unwrap_or(view.operation);
            }
            return Ok(Some(view));
        };
        let kinds = entry.operands.iter().map(|operand| operand.kind);
        let ids = kinds
            .filter(|kind| matches!(kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics));
        for (kind, &operand) in ids.zip(op.operands(body)) {
            match kind {
                OperandKind::IdRef => view.operands.push(operand),
                OperandKind::IdScope => {
                    view.scopes.push(Scope::from_value(known(operand).ok_or("needs a constant scope")?))
                }
                _ => view.semantics.extend(known(operand).map(MemorySemantics::from_value)),
            }
        }
        view.operation = words(literals).next().map_or(view.operation, |word| GroupOperation::from_value(word as u32));
        Ok(Some(view))
    }
}
