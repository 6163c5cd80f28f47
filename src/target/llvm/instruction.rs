//! One op as one instruction.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use super::function::{Names, flags};
use super::spelling::{self, List, Mangled, Symbol, Ty, case};
use crate::dialect::llvm::*;
use crate::ir::{Attr, Body, Enum, Op, OpClass, Type, Verdict};

/// Appends what follows `%result = `.
pub(super) fn write(op: Op, names: &Names<'_>, out: &mut String, intrinsics: &mut BTreeSet<String>) -> Verdict {
    let body = names.body;
    let written = match Form::of(op.def(body)) {
        _ if op.name(body).starts_with("llvm.intr.") => Some(intrinsic(op, names, out, intrinsics)),
        Some(form) => Some(elementwise(op, form, names, out)),
        None => memory(op, names, out).or_else(|| aggregate(op, names, out)).or_else(|| control(op, names, out)),
    };
    written
        .and_then(Result::ok)
        .ok_or_else(|| op.error("cannot be written as LLVM IR: lower it to the llvm dialect first", body))
}

fn mnemonic(op: Op, body: &Body) -> &'static str {
    op.name(body).trim_start_matches("llvm.")
}

fn result_type(op: Op, body: &Body) -> Ty {
    Ty(op.results(body).next().map_or(Type::NONE, |result| result.ty(body)))
}

fn elementwise(op: Op, form: Form, names: &Names<'_>, out: &mut String) -> fmt::Result {
    let body = names.body;
    let operands = op.operands(body);
    write!(out, "{} ", mnemonic(op, body))?;
    if let Some(compare) = ICmpOp::cast(op, body) {
        write!(out, "{} ", case(compare.predicate(body)))?;
    } else if let Some(compare) = FCmpOp::cast(op, body) {
        write!(out, "{} ", case(compare.predicate(body)))?;
    }
    match (form, operands) {
        (Form::Cast, _) => write!(out, "{} to {}", names.all(operands), result_type(op, body)),
        (_, &[lhs, rhs]) => write!(out, "{}, {}", names.typed(lhs), names.bare(rhs)),
        _ => write!(out, "{}", names.all(operands)),
    }
}

/// An intrinsic takes its op's operands, and then its attributes as constants.
fn intrinsic(op: Op, names: &Names<'_>, out: &mut String, declarations: &mut BTreeSet<String>) -> fmt::Result {
    let body = names.body;
    let (operands, result) = (op.operands(body), result_type(op, body));
    let mut arguments: Vec<_> = operands.iter().map(|&value| (value.ty(body), names.bare(value).to_string())).collect();
    let mut overloads = vec![arguments[0].0];
    if let Some(store) = MaskedStoreOp::cast(op, body) {
        overloads.push(store.data(body).ty(body));
        arguments.insert(2, (Type::I32, store.alignment(body).to_string()));
    } else if let Some(ask) = PrefetchOp::cast(op, body) {
        arguments.extend([ask.rw(body), ask.hint(body), ask.cache(body)].map(|number| (Type::I32, number.to_string())));
    } else {
        overloads.extend(MemsetOp::cast(op, body).map(|fill| fill.len(body).ty(body)));
        let switches = (0..op.def(body).attrs.len()).filter_map(|index| op.attr_at(index, body)?.as_bool());
        arguments.extend(switches.map(|switch| (Type::I1, switch.to_string())));
    }
    let suffix: String = overloads.iter().map(|&ty| format!(".{}", Mangled(ty))).collect();
    let callee = format!("{result} @llvm.{}{suffix}", op.name(body).trim_start_matches("llvm.intr."));
    declarations.insert(format!("declare {callee}({})", List(arguments.iter().map(|argument| Ty(argument.0)))));
    write!(out, "call {callee}({})", List(arguments.iter().map(|(ty, text)| format!("{} {text}", Ty(*ty)))))
}

/// The alignment of the scalars in a `ty`. A packed struct promises no more for a vector in it.
fn scalar_alignment(ty: Type) -> u64 {
    match (ArrayType::cast(ty), StructType::cast(ty)) {
        (Some(array), _) => scalar_alignment(array.element()),
        (_, Some(record)) => record.members().iter().map(|&member| scalar_alignment(member)).min().unwrap_or(1),
        _ => size_and_alignment(ty.element()).1.min(8),
    }
}

/// A load or a store of a `ty`, around its operands.
fn access(op: Op, ty: Type, operands: fmt::Arguments<'_>, body: &Body, out: &mut String) -> fmt::Result {
    let ordering = op.attr("ordering", body).and_then(AtomicOrdering::from_attr);
    let ordering = ordering.filter(|&ordering| ordering != AtomicOrdering::NotAtomic);
    let word = |present: bool, word| if present { word } else { "" };
    let (atomic, volatile) =
        (word(ordering.is_some(), " atomic"), word(op.attr("volatile_", body).is_some(), " volatile"));
    write!(out, "{}{atomic}{volatile} {operands}", mnemonic(op, body))?;
    if let Some(ordering) = ordering {
        write!(out, " {}", case(ordering))?;
    }
    let alignment = op.attr("alignment", body).and_then(Attr::as_uint).unwrap_or_else(|| scalar_alignment(ty));
    write!(out, ", align {alignment}{}", word(op.attr("nontemporal", body).is_some(), ", !nontemporal !{i32 1}"))
}

fn memory(op: Op, names: &Names<'_>, out: &mut String) -> Option<fmt::Result> {
    let body = names.body;
    let operands = names.all(op.operands(body));
    Some(if let Some(load) = LoadOp::cast(op, body) {
        let ty = load.res(body).ty(body);
        access(op, ty, format_args!("{}, {operands}", Ty(ty)), body, out)
    } else if let Some(store) = StoreOp::cast(op, body) {
        access(op, store.value(body).ty(body), format_args!("{operands}"), body, out)
    } else if let Some(gep) = GEPOp::cast(op, body) {
        let indices = gep.indices(body).map(|index| match index {
            GepIndex::Constant(index) => format!(", i32 {index}"),
            GepIndex::Dynamic(value) => format!(", {}", names.typed(value)),
        });
        let (element, base) = (Ty(gep.elem_type(body)), names.typed(gep.base(body)));
        write!(out, "getelementptr {element}, {base}{}", indices.collect::<String>())
    } else if let Some(alloca) = AllocaOp::cast(op, body) {
        let alignment = alloca.alignment(body).map(|bytes| format!(", align {bytes}")).unwrap_or_default();
        let space =
            PointerType::cast(alloca.res(body).ty(body)).map(PointerType::address_space).filter(|&space| space != 0);
        let space = space.map(|space| format!(", addrspace({space})")).unwrap_or_default();
        write!(out, "alloca {}, {operands}{alignment}{space}", Ty(alloca.elem_type(body)))
    } else if let Some(update) = AtomicRMWOp::cast(op, body) {
        write!(out, "atomicrmw {} {operands} {}", case(update.bin_op(body)), case(update.ordering(body)))
    } else if let Some(exchange) = CmpXchgOp::cast(op, body) {
        write!(
            out,
            "cmpxchg {operands} {} {}",
            case(exchange.success_ordering(body)),
            case(exchange.failure_ordering(body))
        )
    } else {
        write!(out, "fence {}", case(FenceOp::cast(op, body)?.ordering(body)))
    })
}

fn aggregate(op: Op, names: &Names<'_>, out: &mut String) -> Option<fmt::Result> {
    let body = names.body;
    let rest = if let Some(shuffle) = ShuffleVectorOp::cast(op, body) {
        let position = |&index: &i64| if index < 0 { "i32 poison".into() } else { format!("i32 {index}") };
        format!(", <{} x i32> <{}>", shuffle.mask(body).len(), List(shuffle.mask(body).iter().map(position)))
    } else if let Some(extract) = ExtractValueOp::cast(op, body) {
        format!(", {}", List(extract.position(body).iter()))
    } else if let Some(insert) = InsertValueOp::cast(op, body) {
        format!(", {}", List(insert.position(body).iter()))
    } else {
        (op.is::<ExtractElementOp>(body) || op.is::<InsertElementOp>(body)).then(String::new)?
    };
    Some(write!(out, "{} {}{rest}", mnemonic(op, body), names.all(op.operands(body))))
}

fn control(op: Op, names: &Names<'_>, out: &mut String) -> Option<fmt::Result> {
    let body = names.body;
    let target = |edge| names.target(op, edge);
    Some(if op.is::<BrOp>(body) {
        write!(out, "br {}", target(0))
    } else if let Some(branch) = CondBrOp::cast(op, body) {
        let profile = match branch.branch_weights(body) {
            Some(&[yes, no]) => format!(", !prof !{{!\"branch_weights\", i32 {yes}, i32 {no}}}"),
            _ => String::new(),
        };
        write!(out, "br {}, {}, {}{profile}", names.typed(branch.condition(body)), target(0), target(1))
    } else if let Some(switch) = SwitchOp::cast(op, body) {
        let (selector, values) = (switch.value(body), switch.case_values(body));
        let cases = (0..switch.case_dests(body).len()).filter_map(|index| {
            Some(format!(
                "    {} {}, {}\n",
                Ty(selector.ty(body)),
                values?.element_at(index)?.as_int()?,
                target(index + 1)
            ))
        });
        write!(out, "switch {}, {} [\n{}  ]", names.typed(selector), target(0), cases.collect::<String>())
    } else if let Some(call) = CallOp::cast(op, body) {
        let (convention, callee) = (spelling::convention(call.c_conv(body)), Symbol(call.callee(body)));
        write!(
            out,
            "call {convention}{} {callee}({}){}",
            result_type(op, body),
            names.all(op.operands(body)),
            flags(op, body)
        )
    } else if let Some(end) = ReturnOp::cast(op, body) {
        match end.arg(body) {
            Some(value) => write!(out, "ret {}", names.typed(value)),
            None => write!(out, "ret void"),
        }
    } else {
        op.is::<UnreachableOp>(body).then(|| write!(out, "unreachable"))?
    })
}
