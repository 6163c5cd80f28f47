//! Lowers structured control flow to SPIR-V's constructs. Results pass through function variables.

use super::{memory, values};
use crate::dialect::scf::{self, yielded};
use crate::dialect::spirv::*;
use crate::dialect::{arith, index};
use crate::ensure;
use crate::ir::{Attr, Block, Op, OpClass, OpDef, Point, Region, Type, Value, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;

/// A `spirv.mlir.selection` or `spirv.mlir.loop` that is being built.
pub(super) struct Construct {
    region: Region,
    entry: Block,
    pub merge: Block,
}

impl Construct {
    fn new(region: Region, rw: &mut Rewriter<'_>) -> Construct {
        let (entry, merge) = (rw.append_block(region, &[]), rw.append_block(region, &[]));
        rw.point = Point::End(merge);
        MergeOp::build(&[], rw);
        Construct { region, entry, merge }
    }

    pub(super) fn repeat(rw: &mut Rewriter<'_>) -> Construct {
        Construct::new(LoopOp::build(&[], LoopControl::None, rw).body(rw), rw)
    }

    fn select(rw: &mut Rewriter<'_>) -> Construct {
        Construct::new(SelectionOp::build(&[], SelectionControl::None, rw).body(rw), rw)
    }

    /// A new block before the merge block.
    pub(super) fn block(&self, arguments: &[Type], rw: &mut Rewriter<'_>) -> Block {
        let block = rw.new_block(arguments);
        rw.place_block(block, self.region, Some(self.merge));
        block
    }

    /// Builds the branch that the construct starts with.
    pub(super) fn enter<T>(&self, branch: impl FnOnce(&mut Rewriter<'_>) -> T, rw: &mut Rewriter<'_>) {
        rw.point = Point::End(self.entry);
        branch(rw);
    }

    /// Moves the block of `region` before the merge block, without its terminator, and goes to its end. Also gives the
    /// terminator's operands, converted.
    fn take(&self, region: Region, rw: &mut Rewriter<'_>) -> Outcome<(Block, Values)> {
        let (block, operands) = (region.entry(rw).ok_or(NoMatch::SILENT)?, Values::from_slice(yielded(region, rw)));
        rw.place_block(block, self.region, Some(self.merge));
        block.last_op(rw).into_iter().for_each(|terminator| rw.erase(terminator));
        rw.converted_block(block)?;
        rw.point = Point::End(block);
        Ok((block, rw.converted_all(operands)?))
    }

    /// Takes one arm of a selection.
    fn arm(&self, region: Region, variables: &[Value], rw: &mut Rewriter<'_>) -> Outcome<Block> {
        if region.entry(rw).is_none() {
            return Ok(self.merge);
        }
        let (block, values) = self.take(region, rw)?;
        store_all(variables, &values, rw);
        BranchOp::build(&[], self.merge, rw);
        Ok(block)
    }
}

/// A variable for each result. Whatever can refuse the op is asked here, before anything is moved.
fn result_variables(op: Op, rw: &mut Rewriter<'_>) -> Outcome<Values> {
    for &region in op.regions(rw) {
        rw.convert_types(&rw.types_of(region.arguments(rw)))?;
    }
    let types = rw.convert_types(&op.result_types(rw))?;
    let needs_pointers = values::is_whole(rw)
        && values::target_lacks(Capability::Kernel, rw)
        && values::target_lacks(Capability::VariablePointersStorageBuffer, rw);
    ensure!(
        !needs_pointers || types.iter().all(|&ty| pointee(ty).is_none()),
        "choosing a memref at run time needs the capability VariablePointers"
    );
    Ok(types.into_iter().map(|ty| memory::variable(ty, rw)).collect())
}

fn store_all(variables: &[Value], values: &[Value], rw: &mut Rewriter<'_>) {
    for (&variable, &value) in variables.iter().zip(values) {
        StoreOp::build(variable, value, rw);
    }
}

fn replace_with_loads(op: Op, variables: &[Value], rw: &mut Rewriter<'_>) -> Outcome {
    rw.point = Point::Before(op);
    let mut results: Values = variables.iter().rev().map(|&variable| LoadOp::build(variable, rw).value(rw)).collect();
    results.reverse();
    rw.replace(op, &results)
}

pub(super) fn lower_for(op: scf::ForOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (is_unsigned, bounds) = (op.unsigned_cmp(rw), [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)]);
    ensure!(bounds[0].ty(rw) != Type::I1, "a counter must have more than one bit");
    let read = if is_unsigned { super::unsigned } else { super::signed };
    let (lower, upper, step, inits) =
        (read([bounds[0]], rw)?, read([bounds[1]], rw)?, read([bounds[2]], rw)?, op.adaptor(rw)?.init_args);
    let variables = result_variables(op.op(), rw)?;
    let known = |bound: Value| {
        bound.constant(rw).and_then(|known| if is_unsigned { known.as_uint().map(i128::from) } else { known.as_int() })
    };
    if known(lower).zip(known(upper)).is_none_or(|(lower, upper)| lower >= upper) {
        store_all(&variables, &inits, rw);
    }
    let (construct, start) = (Construct::repeat(rw), [&[lower], &inits[..]].concat());
    let header = construct.block(&rw.types_of(&start), rw);
    let (block, carried) = (op.region(rw).entry(rw).ok_or(NoMatch::SILENT)?, header.arguments(rw).to_vec());
    for index in (0..carried.len()).rev() {
        let argument = rw.remove_argument(block, index);
        rw.replace_value(argument, carried[index]);
    }
    let (_, mut next) = construct.take(op.region(rw), rw)?;
    store_all(&variables, &next, rw);
    next.insert(0, values::binary::<IAddOp>(carried[0], step, rw));
    BranchOp::build(&next, header, rw);
    rw.point = Point::End(header);
    let goes_on = if is_unsigned { values::compare::<ULessThanOp> } else { values::compare::<SLessThanOp> }(
        carried[0], upper, rw,
    );
    BranchConditionalOp::build(goes_on, &[], &[], block, construct.merge, rw);
    construct.enter(|rw| BranchOp::build(&start, header, rw), rw);
    replace_with_loads(op.op(), &variables, rw)
}

pub(super) fn lower_while(op: scf::WhileOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (inits, variables, construct) = (op.adaptor(rw)?.inits, result_variables(op.op(), rw)?, Construct::repeat(rw));
    let (header, decided) = construct.take(op.before(rw), rw)?;
    let (body, next) = construct.take(op.after(rw), rw)?;
    BranchOp::build(&next, header, rw);
    rw.point = Point::End(header);
    store_all(&variables, &decided[1..], rw);
    BranchConditionalOp::build(decided[0], &decided[1..], &[], body, construct.merge, rw);
    construct.enter(|rw| BranchOp::build(&inits, header, rw), rw);
    replace_with_loads(op.op(), &variables, rw)
}

pub(super) fn lower_if(op: scf::IfOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (condition, variables, construct) =
        (op.adaptor(rw)?.condition, result_variables(op.op(), rw)?, Construct::select(rw));
    let (then, otherwise) =
        (construct.arm(op.then_region(rw), &variables, rw)?, construct.arm(op.else_region(rw), &variables, rw)?);
    construct.enter(|rw| BranchConditionalOp::build(condition, &[], &[], then, otherwise, rw), rw);
    replace_with_loads(op.op(), &variables, rw)
}

/// The selector of a switch, and the cases that it can equal. An `index` may be narrower than the integer that it was
/// cast from, and then only that integer tells the large cases apart.
fn selector(op: scf::IndexSwitchOp, rw: &mut Rewriter<'_>) -> Outcome<(Value, RangeInclusive<i128>)> {
    let (source, index) = (op.arg(rw), op.adaptor(rw)?.arg);
    let signed = |bits: u32| -(1i128 << (bits - 1))..=(1 << (bits - 1)) - 1;
    let narrow = signed(values::bits(index, rw));
    if op.cases(rw).iter().all(|&case| narrow.contains(&case.into())) {
        return Ok((index, narrow));
    }
    let cast = source.defining_op(rw).filter(|cast| cast.operands(rw).len() == 1);
    let is_any = |defs: [&OpDef; 2]| cast.is_some_and(|cast| defs.contains(&cast.def(rw)));
    let is_signed = is_any([arith::IndexCastOp::def(), index::CastSOp::def()]);
    let is_unsigned = is_any([arith::IndexCastUIOp::def(), index::CastUOp::def()]);
    Ok(match cast.filter(|_| is_signed || is_unsigned).map(|cast| cast.operands(rw)[0]) {
        Some(wide) if wide.ty(rw) == Type::I64 => (rw.converted(wide)?, signed(64)),
        Some(_) if is_signed => (index, narrow),
        Some(_) => (index, 0..=u32::MAX.into()),
        None => (index, i32::MIN.into()..=u32::MAX.into()),
    })
}

pub(super) fn lower_switch(op: scf::IndexSwitchOp, rw: &mut Rewriter<'_>) -> Outcome {
    let (selector, possible) = selector(op, rw)?;
    let ty = selector.ty(rw);
    // A case that the selector cannot equal is dropped with the op.
    let fits = |case: &(i64, Region)| possible.contains(&case.0.into());
    let cases: Vec<_> = op.cases(rw).iter().copied().zip(op.case_regions(rw).iter().copied()).filter(fits).collect();
    let mut seen = FxHashSet::default();
    ensure!(
        ty == Type::I64 || cases.iter().all(|case| seen.insert(case.0 as u32)),
        "two of its cases are equal in an index of 32 bits; use 64"
    );
    let (variables, construct) = (result_variables(op.op(), rw)?, Construct::select(rw));
    let targets = cases.iter().map(|case| construct.arm(case.1, &variables, rw)).collect::<Outcome<Vec<_>>>()?;
    let default = construct.arm(op.default_region(rw), &variables, rw)?;
    let bits: Vec<_> = cases.iter().map(|case| case.0 as u64).collect();
    let literals = (!bits.is_empty()).then(|| Attr::from_bits(Type::vector(bits.len(), ty), &bits));
    construct.enter(
        |rw| {
            SwitchOp::build(selector, &[], &[], &vec![0; bits.len()], default, &targets, rw).set_literals(literals, rw)
        },
        rw,
    );
    replace_with_loads(op.op(), &variables, rw)
}
