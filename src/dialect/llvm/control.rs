//! The cases of a switch, and the checks of calls and returns.

use super::{CallOp, FuncOp, GlobalOp, ReturnOp, SwitchOp};
use crate::ensure;
use crate::ir::{Attr, Block, OpClass, Scope, Type, Value, Values, Verdict, check};
use crate::text::{Parsed, Parser, Printer};
use std::collections::HashSet;

type Cases = (Option<Attr>, Vec<Block>, Values, Vec<i64>);

pub(super) fn parse_cases(ty: Type, parser: &mut Parser<'_>) -> Parsed<Cases> {
    let (mut blocks, mut operands, mut sizes) = (Vec::new(), Values::new(), Vec::new());
    let values = parser.list("[", "]", |p| {
        let value = p.number(ty)?.as_uint().ok_or_else(|| p.error("a case must be an integer of at most 64 bits"))?;
        p.expect(":")?;
        let (block, passed) = p.successor_with_operands()?;
        blocks.push(block);
        sizes.push(passed.len() as i64);
        operands.extend(passed);
        Ok(value)
    })?;
    let values = (!values.is_empty()).then(|| Attr::from_bits(Type::vector(values.len(), ty), &values));
    Ok((values, blocks, operands, sizes))
}

pub(super) fn print_cases(
    _: Type,
    values: Option<Attr>,
    blocks: &[Block],
    mut operands: &[Value],
    sizes: &[i64],
    printer: &mut Printer<'_>,
) {
    printer.text("[");
    for (index, (&block, &size)) in blocks.iter().zip(sizes).enumerate() {
        let (passed, rest) = operands.split_at((size as usize).min(operands.len()));
        let value = values
            .and_then(|values| values.element_at(index)?.as_int())
            .expect("the verifier has found an integer for each case");
        printer.text(if index == 0 { "" } else { "," }).newline().text("  ").integer(value).text(": ");
        printer.successor_with_operands(block, passed);
        operands = rest;
    }
    printer.newline().text("]");
}

pub(super) fn verify_switch(op: SwitchOp, scope: &Scope<'_>) -> Verdict {
    let (values, count) = (op.case_values(scope), op.case_dests(scope).len());
    let ty = (count > 0).then(|| Type::vector(count, op.value(scope).ty(scope)));
    ensure!(values.and_then(Attr::ty) == ty, "needs one value of the selector's type for each case");
    let distinct: HashSet<_> = (0..count).map(|index| values?.bits_at(index)).collect();
    ensure!(distinct.len() == count, "has two cases with one value");
    Ok(())
}

pub(super) fn verify_return(op: ReturnOp, scope: &Scope<'_>) -> Verdict {
    let Some((owner, outer)) = scope.parent_of(op.into()) else { return Ok(()) };
    let expected = match (FuncOp::cast(owner, outer), GlobalOp::cast(owner, outer)) {
        (Some(function), _) => function.signature(outer).returned(),
        (_, Some(global)) => Some(global.global_type(outer)),
        _ => return Ok(()),
    };
    check::types_match(op.arg(scope).as_slice(), expected, "operand", "its parent", scope)
}

pub(super) fn parse_bundles(_: &mut Parser<'_>) -> Parsed<(Values, Vec<i64>)> {
    Ok(Default::default())
}

pub(super) fn print_bundles(_: &[Value], _: &[i64], _: &mut Printer<'_>) {}

pub(super) fn verify_call(op: CallOp, scope: &Scope<'_>) -> Verdict {
    ensure!(
        op.op_bundle_operands(scope).is_empty() && op.op_bundle_sizes(scope).is_empty(),
        "cannot have operand bundles"
    );
    let name = op.callee(scope);
    let callee = scope.lookup(name).and_then(|(op, outer)| Some(FuncOp::cast(op, outer)?.signature(outer)));
    let signature = callee.ok_or_else(|| format!("calls '@{name}', which is no llvm.func"))?;
    check::types_match(op.callee_operands(scope), signature.inputs().iter().copied(), "operand", "the callee", scope)?;
    check::types_match(op.res(scope).as_slice(), signature.returned(), "result", "the callee", scope)
}
