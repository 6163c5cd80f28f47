//! An op for every instruction of the grammar that has no record. Each is made when first asked for, so the several
//! hundred of them cost nothing at build time or at start-up.
//!
//! They all look like `spirv.mlir.instruction` without its opcode: any operands, at most one result, and `literals`.

use super::grammar::{Op as Core, OpenclStd100Op};
use super::{DIALECT, FALLBACK_MEANINGS, Instruction, InstructionOp, Opcode};
use crate::ir::{Arity, Attr, Body, Op, OpClass, OpDef, Slot, Traits, ValueSpec};
use crate::text::format::{Element, Field, Syntax};
use crate::text::{Parsed, Parser, Printer};
use rspirv::grammar::{self as tables, OperandKind};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::{LazyLock, Mutex, PoisonError};

/// Static data: the op is derived from the grammar.
struct Derived;

static SYNTAX: Syntax = Syntax {
    elements: &[
        Element::Names(Field::Operand(0)),
        Element::AttrDict(false),
        Element::Literal(":"),
        Element::FunctionalType(Field::Operand(0), Field::AllResults),
    ],
    spelled: 0,
};

/// The instructions that end a block and have no record.
const TERMINATORS: [Core; 3] = [Core::TerminateInvocation, Core::IgnoreIntersectionKHR, Core::TerminateRayKHR];

/// Whether the instruction is part of a module's structure, which other ops, types and attributes stand for.
fn is_structural(op: Core) -> bool {
    use Core::*;
    matches!(
        op,
        Source | SourceContinued | SourceExtension | Name | MemberName | String | Line | NoLine | ModuleProcessed
    ) || op.is_annotation()
        || op.is_type()
        || op.is_constant()
        || matches!(op, Extension | ExtInstImport | ExtInst | MemoryModel | EntryPoint | ExecutionMode | Capability)
        || matches!(op, Function | FunctionParameter | FunctionEnd | Label | Phi | LoopMerge | SelectionMerge)
}

/// The op with a record that is this instruction.
pub(crate) fn recorded(opcode: Opcode) -> Option<&'static OpDef> {
    static BY_OPCODE: LazyLock<FxHashMap<Opcode, &OpDef>> =
        LazyLock::new(|| DIALECT.ops.iter().filter_map(|&def| Some((Opcode::of(def)?, def))).collect());
    BY_OPCODE.get(&opcode).copied()
}

/// The derived op for an instruction that has no record.
pub(crate) fn by_opcode(opcode: Opcode) -> Option<&'static OpDef> {
    static MADE: Mutex<Option<FxHashMap<Opcode, Option<&OpDef>>>> = Mutex::new(None);
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    *made.get_or_insert_default().entry(opcode).or_insert_with(|| derive(opcode))
}

pub(super) fn by_mnemonic(mnemonic: &str) -> Option<&'static OpDef> {
    by_opcode(match mnemonic.split_once('.') {
        None => Opcode::core(core_named(mnemonic)?),
        Some(("CL", name)) => Opcode::extended(Opcode::OPENCL, extended_named(Opcode::OPENCL, name)?),
        Some(_) => return None,
    })
}

/// Every derived op.
#[cfg(feature = "cli")]
pub(crate) fn all() -> impl Iterator<Item = &'static OpDef> {
    let core = tables::INSTRUCTION_TABLE.iter().map(|entry| Opcode::core(entry.opcode));
    let opencl = tables::ext_inst_table(Opcode::OPENCL).into_iter().flat_map(|table| table.iter());
    core.chain(opencl.map(|entry| Opcode::extended(Opcode::OPENCL, entry.opcode.into()))).filter_map(by_opcode)
}

pub(crate) fn core_named(name: &str) -> Option<Core> {
    tables::INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name).map(|entry| entry.opcode)
}

pub(crate) fn extended_named(set: &str, name: &str) -> Option<u32> {
    tables::ext_inst_table(set)?.iter().find(|entry| entry.opname == name).map(|entry| entry.opcode.into())
}

fn derive(opcode: Opcode) -> Option<&'static OpDef> {
    if recorded(opcode).is_some() {
        return None;
    }
    let (name, traits, arity) = match opcode.set {
        "" => {
            let entry = tables::INSTRUCTION_TABLE.lookup_opcode(opcode.number).filter(|e| !is_structural(e.opcode))?;
            let traits = if TERMINATORS.contains(&entry.opcode) { Traits::TERMINATOR } else { Traits::NONE };
            let has_result = entry.operands.first().is_some_and(|first| first.kind == OperandKind::IdResultType);
            (format!("spirv.{}", entry.opname), traits, has_result.then_some(Arity::Optional))
        }
        Opcode::OPENCL => {
            (format!("spirv.CL.{:?}", OpenclStd100Op::from_u32(opcode.number)?), Traits::NONE, Some(Arity::Optional))
        }
        _ => return None,
    };
    let like = InstructionOp::def();
    let mut data: Vec<&'static (dyn Any + Sync)> = vec![Box::leak(Box::new(Instruction { opcode })), &Derived];
    let meaning = FALLBACK_MEANINGS.iter().find(|row| Some(row.0) == name.strip_prefix("spirv."));
    data.extend(meaning.map(|row| row.2 as &(dyn Any + Sync)));
    let results: &[ValueSpec] = if arity.is_some() { like.results } else { &[] };
    Some(Box::leak(Box::new(OpDef {
        name: name.leak(),
        dialect: &DIALECT,
        traits,
        operands: like.operands,
        results,
        attrs: &like.attrs[like.attr_index("literals")?..],
        arguments: &[Slot::Attr(0), Slot::Operand(0)],
        syntax: &SYNTAX,
        data: data.leak(),
        origin: like.origin,
        ..OpDef::BLANK
    })))
}

/// The instruction and the literals of a derived op or a `spirv.mlir.instruction`.
pub(crate) fn untyped(op: Op, body: &Body) -> Option<(Opcode, &'static [Attr])> {
    if let Some(raw) = InstructionOp::cast(op, body) {
        return Some((
            Opcode::extended(raw.set(body).unwrap_or(""), raw.opcode(body)),
            raw.literals(body).unwrap_or(&[]),
        ));
    }
    // Few other ops have just one attribute and no fixed operand, which is quicker to ask.
    let def = op.def(body);
    (def.attrs.len() == 1 && std::ptr::eq(def.operands, InstructionOp::def().operands)).then_some(())?;
    def.data::<Derived>()?;
    Some((Opcode::of(op.def(body))?, op.attr_at(0, body).and_then(Attr::as_array).unwrap_or(&[])))
}

pub(super) fn parse_opcode(p: &mut Parser<'_>) -> Parsed<u32> {
    if p.at_integer() {
        return Ok(p.integer::<u16>()?.into());
    }
    let op = p.peek_keyword().and_then(|name| core_named(name.strip_prefix("Op")?));
    let op = op.ok_or_else(|| p.expected("an instruction, such as 'OpTypeEvent', or its opcode"))?;
    p.keyword().map(|_| op as u32)
}

pub(super) fn print_opcode(opcode: u32, p: &mut Printer<'_>) {
    match Core::from_u32(opcode) {
        Some(op) => p.text(&format!("Op{op:?}")),
        None => p.integer(opcode),
    };
}

pub(super) fn parse_instruction(p: &mut Parser<'_>) -> Parsed<(u32, Option<&'static str>)> {
    if !p.at("\"") {
        return Ok((parse_opcode(p)?, None));
    }
    let set = crate::ir::Name::new(&p.string()?).as_str();
    let named = p.peek_keyword().and_then(|name| extended_named(set, name));
    Ok((if let Some(number) = named { p.keyword().map(|_| number)? } else { p.integer()? }, Some(set)))
}

pub(super) fn print_instruction(opcode: u32, set: Option<&str>, p: &mut Printer<'_>) {
    let Some(set) = set else { return print_opcode(opcode, p) };
    match tables::ext_inst_table(set).and_then(|table| table.lookup_opcode(opcode)) {
        Some(entry) => p.string(set).text(" ").text(entry.opname),
        None => p.string(set).text(" ").integer(opcode),
    };
}
