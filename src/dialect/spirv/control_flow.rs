//! The rules and syntax of branches and structured regions, and the merge information of a flat function.

use super::*;
use crate::ensure;
use crate::ir::{self, Attr, Block, Body, Enum, Op, OpClass, Region, Traits, Type, Value, Values, Verdict, check};
use crate::text::{Parsed, Parser, Printer};
use rustc_hash::FxHashMap;

/// On a block's terminator: the number by which headers name the block.
pub(crate) const LABEL: &str = "label";
/// On a header's terminator: the label of its merge block.
pub(crate) const MERGE: &str = "merge";
/// On a loop header's terminator: the label of its continue target.
pub(crate) const CONTINUE: &str = "continue";

/// A selection or a loop of a flat function.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Construct {
    /// The block that starts it.
    pub header: Block,
    /// Whether it is a loop.
    pub is_loop: bool,
    /// Where its paths meet again. None if that block was unreachable and has been removed.
    pub merge: Option<Block>,
    /// A loop's continue target, likewise.
    pub continue_target: Option<Block>,
}

/// The constructs that the terminators of `region` declare, in the order of their headers.
pub fn flat_constructs(region: Region, body: &Body) -> Vec<Construct> {
    let attr = |block: Block, name| block.last_op(body)?.attr(name, body);
    if region.blocks(body).all(|block| block.last_op(body).is_none_or(|op| op.extra_attrs(body).is_empty())) {
        return Vec::new();
    }
    let labelled: FxHashMap<_, _> =
        region.blocks(body).filter_map(|block| Some((attr(block, LABEL)?, block))).collect();
    let construct = |header| {
        let (merge, next) = (attr(header, MERGE)?, attr(header, CONTINUE));
        let continue_target = next.and_then(|label| labelled.get(&label).copied());
        Some(Construct { header, is_loop: next.is_some(), merge: labelled.get(&merge).copied(), continue_target })
    };
    region.blocks(body).filter_map(construct).collect()
}

pub(super) fn parse_weights(p: &mut Parser<'_>) -> Parsed<Option<Vec<i64>>> {
    p.at("[")
        .then(|| p.list("[", "]", |p| Ok(p.number(Type::I32)?.as_int().expect("an i32 is an integer") as i64)))
        .transpose()
}

pub(super) fn print_weights(weights: Option<Vec<i64>>, p: &mut Printer<'_>) {
    if let Some(weights) = weights {
        p.text("[").list(weights, |weight, p| p.integer(weight)).text("]");
    }
}

pub(super) fn verify_conditional(op: BranchConditionalOp, s: &ir::Scope<'_>) -> Verdict {
    let fits = op.branch_weights(s).is_none_or(|weights| weights.len() == 2 && weights != [0, 0]);
    ensure!(fits, "needs two branch weights that are not both zero");
    Ok(())
}

type Cases = (Block, Values, Option<Attr>, Vec<Block>, Values, Vec<i64>);

pub(super) fn parse_cases(selector: Type, p: &mut Parser<'_>) -> Parsed<Cases> {
    if !selector.is_integer() {
        return Err(p.error(format!("a switch needs an integer, not '{selector}'")));
    }
    ["[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let (default, passed) = p.successor_with_operands()?;
    let (mut bits, mut targets, mut operands, mut sizes) = (Vec::new(), Vec::new(), Values::new(), Vec::new());
    while p.eat(",") {
        let literal = p.number(selector)?.bits_at(0);
        bits.push(literal.ok_or_else(|| p.error("a selector has at most 64 bits"))?);
        p.expect(":")?;
        let (target, values) = p.successor_with_operands()?;
        targets.push(target);
        sizes.push(values.len() as i64);
        operands.extend(values);
    }
    p.expect("]")?;
    let literals = (!bits.is_empty()).then(|| Attr::from_bits(Type::vector(bits.len(), selector), &bits));
    Ok((default, passed, literals, targets, operands, sizes))
}

#[allow(clippy::too_many_arguments, reason = "they are the fields of the directive")]
pub(super) fn print_cases(
    _: Type,
    default: Block,
    passed: &[Value],
    literals: Option<Attr>,
    targets: &[Block],
    mut operands: &[Value],
    sizes: &[i64],
    p: &mut Printer<'_>,
) {
    p.text("[").newline().text("  default: ").successor_with_operands(default, passed);
    for (index, (&target, &size)) in targets.iter().zip(sizes).enumerate() {
        let values = operands.split_off(..size as usize).expect("the verifier has added up the sizes");
        let literal = literals
            .and_then(|literals| literals.element_at(index)?.as_int())
            .expect("the verifier has found an integer for each case");
        p.text(",").newline().text("  ").integer(literal).text(": ").successor_with_operands(target, values);
    }
    p.newline().text("]");
}

pub(super) fn verify_switch(op: SwitchOp, s: &ir::Scope<'_>) -> Verdict {
    let (ty, selector) = (op.literals(s).and_then(Attr::ty), op.selector(s).ty(s));
    let (literals, targets) = (ty.and_then(Type::element_count).unwrap_or(0), op.targets(s).len());
    ensure!(literals == targets, "has {literals} literals for {targets} targets");
    ensure!(ty.is_none_or(|ty| ty.element() == selector), "needs literals of the selector's type, '{selector}'");
    Ok(())
}

pub(super) fn returns(op: Op, s: &ir::Scope<'_>) -> Verdict {
    let Some((function, outer)) = s.owner.filter(|(function, outer)| function.has(Traits::FUNCTION, outer)) else {
        return Ok(());
    };
    // While a lowering is under way, other dialects' functions hold these ops and keep their old signature.
    if function.def(outer).dialect != &DIALECT {
        return Ok(());
    }
    let signature = function.attr("function_type", outer).and_then(|ty| ty.as_type()?.signature());
    check::types_match(op.operands(s), signature.unwrap_or_default().1.iter().copied(), "operand", "the function", s)
}

pub(super) fn verify_unreachable(op: UnreachableOp, s: &ir::Scope<'_>) -> Verdict {
    ensure!(
        op.op().block(s).is_some_and(|block| block.prev(s).is_some()),
        "cannot end an entry block, which is reached"
    );
    Ok(())
}

pub(super) fn verify_call(op: FunctionCallOp, s: &ir::Scope<'_>) -> Verdict {
    let name = op.callee(s);
    let signature = s.lookup(name).and_then(|(callee, s)| FuncOp::cast(callee, s)?.function_type(s).signature());
    let (inputs, results) = signature.ok_or_else(|| format!("calls '@{name}', which is no spirv.func"))?;
    check::types_match(op.arguments(s), inputs.iter().copied(), "operand", "the callee", s)?;
    check::types_match(op.return_value(s).as_slice(), results.iter().copied(), "result", "the callee", s)
}

/// Inlining must not move a `Kill` into a continue construct, part a block from its role in a construct, or copy debug
/// information that names the callee as the function around it.
pub(super) fn may_inline(callee: &Body, call: Op, caller: &Body) -> bool {
    let has_role = |op: Op, body: &Body| op.attr(LABEL, body).or(op.attr(MERGE, body)).is_some();
    let Some(block) = call.block(caller) else { return false };
    let is_header = block.parent(caller).is_some() && block.prev(caller).is_none();
    let must_stay_whole = is_header || block.last_op(caller).is_some_and(|last| has_role(last, caller));
    let splits = callee.entry() != Region::ROOT.last_block(callee);
    let names_callee = |op: Op| Some(op.attr("literals", callee)?.as_array()?.contains(&call.attr("callee", caller)?));
    let is_unfit = |op: Op| op.is::<KillOp>(callee) || has_role(op, callee) || names_callee(op) == Some(true);
    !(splits && must_stay_whole || callee.walk().into_iter().any(is_unfit))
}

pub(super) fn parse_control<E: Enum>(p: &mut Parser<'_>) -> Parsed<E> {
    if !p.eat("control") {
        return Ok(E::from_value(0));
    }
    p.expect("(")?;
    let control = p.enumerant()?;
    p.expect(")").map(|()| control)
}

pub(super) fn print_control<E: Enum>(control: E, p: &mut Printer<'_>) {
    if control.value() != 0 {
        p.text("control(").enumerant(control).text(")");
    }
}

/// Checks the merge block, and returns all blocks.
fn construct_blocks(op: Op, least: usize, s: &ir::Scope<'_>) -> Result<Vec<Block>, ir::Diagnostic> {
    let blocks: Vec<_> = op.regions(s)[0].blocks(s).collect();
    let Some((merge, others)) = blocks.split_last() else {
        ensure!(op.results(s).len() == 0, "is empty, so it cannot have results");
        return Ok(blocks);
    };
    let exit = merge.first_op(s).filter(|exit| exit.is::<MergeOp>(s));
    let exit = exit.ok_or("must end in a merge block that holds only 'spirv.mlir.merge'")?;
    let early = others.iter().any(|block| block.last_op(s).is_some_and(|last| last.is::<MergeOp>(s)));
    ensure!(!early, "has 'spirv.mlir.merge' outside its merge block");
    ensure!(blocks.len() >= least, "needs at least {least} blocks, but has {}", blocks.len());
    check::types_match(exit.operands(s), op.result_types(s), "merged value", "the op", s)?;
    Ok(blocks)
}

pub(super) fn verify_selection(op: SelectionOp, s: &ir::Scope<'_>) -> Verdict {
    construct_blocks(op.op(), 2, s).map(drop)
}

pub(super) fn verify_loop(op: LoopOp, s: &ir::Scope<'_>) -> Verdict {
    let blocks = construct_blocks(op.op(), 4, s)?;
    let [entry, header, .., next, _] = blocks[..] else { return Ok(()) };
    let enters = entry.first_op(s).is_some_and(|op| op.is::<BranchOp>(s)) && entry.successors(s) == [header];
    ensure!(enters, "must start with a block that only branches to the header, the second block");
    ensure!(
        next.successors(s).contains(&header),
        "needs its continue block, the last but one, to branch to the header"
    );
    let others = blocks[1..blocks.len() - 2].iter().any(|block| block.successors(s).contains(&header));
    ensure!(!others, "may only branch to its header from its entry and its continue block");
    Ok(())
}
