//! Calls of the `__spirv_` functions, under their Itanium names.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind as Kind};

use crate::dialect::llvm::{CConv, CallOp, Emit, FuncOp, FuncType};
use crate::dialect::spirv::{GroupOperation, MemorySemantics, Opcode, Scope, derived};
use crate::ir::{Attr, AttrKind, Enum, Name, Op, OpClass, OpState, Slot, Type, Value};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

fn mangled(ty: Type) -> String {
    let prefix = ty.vector_length().map(|length| format!("Dv{length}_")).unwrap_or_default();
    prefix
        + match ty.element() {
            Type::I1 => "b",
            Type::I8 => "c",
            Type::I16 => "t",
            Type::I32 => "j",
            Type::I64 => "m",
            Type::F16 => "Dh",
            Type::F32 => "f",
            Type::F64 => "d",
            Type::BF16 => "DF16b",
            _ => "Pv",
        }
}

/// Calls the function that takes `settings` as ints and then `values`. It returns the first one's type.
fn call(name: &str, settings: &[u32], values: &[Value], rw: &mut Rewriter<'_>) -> Option<Value> {
    let mut arguments: Vec<_> = settings.iter().map(|&setting| setting_of(setting, rw)).collect();
    arguments.extend(values.iter().map(|&value| (value, false)));
    declare_and_call(name, &arguments, values.first().map(|value| value.ty(rw)), rw)
}

/// A value, and whether it is an enumerant or a literal of the instruction.
type Argument = (Value, bool);

fn setting_of(word: u32, rw: &mut Rewriter<'_>) -> Argument {
    (rw.i32(word.into()), true)
}

fn declare_and_call(name: &str, arguments: &[Argument], result: Option<Type>, rw: &mut Rewriter<'_>) -> Option<Value> {
    let spell = |&(value, is_setting): &Argument| if is_setting { "i".to_owned() } else { mangled(value.ty(rw)) };
    let types: String = arguments.iter().map(spell).collect();
    let name = Name::new(&format!("_Z{}__spirv_{name}{types}", name.len() + "__spirv_".len()));
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
    let mut declaration = OpState::new(FuncOp::def());
    declaration.attr("function_type", Attr::from(FuncType::of(&rw.types_of(&arguments), result).ty()));
    let call = CallOp::build(result, name, &arguments, &[], &[], rw);
    let flags = ["convergent", "no_unwind", "will_return"].map(|flag| (flag, Attr::unit()));
    for (name, attr) in flags.into_iter().chain([("CConv", CConv::SpirFunccc.attr())]) {
        declaration.attr(name, attr);
        rw.set_attr(call.op(), name, attr);
    }
    rw.add_global(name, declaration);
    call.res(rw)
}

pub(super) fn barrier(execution: Scope, memory: Scope, semantics: MemorySemantics, name: &str, rw: &mut Rewriter<'_>) {
    call(name, &[execution.value(), memory.value(), semantics.value()], &[], rw);
}

pub(super) fn reduction(
    scope: Scope,
    operation: GroupOperation,
    value: Value,
    cluster: Option<Value>,
    name: &str,
    rw: &mut Rewriter<'_>,
) -> Option<Value> {
    call(name, &[scope.value(), operation.value()], &[value].into_iter().chain(cluster).collect::<Vec<_>>(), rw)
}

/// Any other instruction that needs other invocations or the host: its function takes the instruction's operands.
pub(super) fn instruction(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let (def, untyped) = (op.def(rw), derived::untyped(op, rw));
    let opcode = untyped.map(|(opcode, _)| opcode).or(Opcode::of(def)).filter(|opcode| opcode.set.is_empty());
    let entry = opcode.and_then(|opcode| INSTRUCTION_TABLE.lookup_opcode(opcode.number)).ok_or(NoMatch::SILENT)?;
    let families = ["Group", "Subgroup", "Atomic", "ControlBarrier", "MemoryBarrier", "ArrayLength"];
    families.iter().find(|family| entry.opname.starts_with(**family)).ok_or(NoMatch::SILENT)?;

    rw.see_converted();
    let result = op.results(rw).next().map(|result| rw.type_of(result)).transpose()?;
    let (operands, mut arguments) = (rw.converted_all(op.operands(rw).into())?, Vec::new());
    if let Some((_, literals)) = untyped {
        let mut operands = operands.into_iter().map(|value| (value, false));
        for literal in literals {
            match literal.kind() {
                AttrKind::Unit => arguments.extend(operands.next()),
                AttrKind::DenseArray { values, .. } => {
                    arguments.extend(values.iter().map(|&word| setting_of(word as u32, rw)))
                }
                _ => return Err(NoMatch::SILENT),
            }
        }
        arguments.extend(operands);
        // A scope or a set of semantics is an operand here, and an enumerant elsewhere.
        let kinds = entry.operands.iter().map(|operand| operand.kind);
        for (argument, kind) in
            arguments.iter_mut().zip(kinds.filter(|&kind| kind != Kind::IdResultType && kind != Kind::IdResult))
        {
            argument.1 |= kind == Kind::IdScope || kind == Kind::IdMemorySemantics;
        }
    }
    for &slot in def.arguments.iter().filter(|_| untyped.is_none()) {
        match slot {
            Slot::Attr(index) => {
                let word = |attr: Attr| {
                    if let AttrKind::Enum { value, .. } = *attr.kind() {
                        Some(value)
                    } else {
                        attr.as_uint().map(|word| word as u32)
                    }
                };
                let Some(attr) = op.attr_or_default(index.into(), rw) else { continue };
                arguments.push(setting_of(word(attr).ok_or(NoMatch::SILENT)?, rw));
            }
            Slot::Operand(group) => {
                let values = rw.converted_all(op.operand_group(group.into(), rw).into())?;
                arguments.extend(values.into_iter().map(|value| (value, false)));
            }
            Slot::Result(_) => {}
        }
    }
    let result = declare_and_call(entry.opname, &arguments, result, rw);
    rw.replace(op, result.as_slice())
}
