//! The canonicalizations that a record cannot say.

use super::*;
use crate::ir::{Attr, Block, Op, OpClass, OpState, Value};
use crate::rewrite::constant::evaluate;
use crate::rewrite::{NoMatch, Outcome, Rewriter};

const NO: NoMatch = NoMatch::SILENT;

/// Whether `mask` has every bit that `narrow` can have.
pub(super) fn covers(mask: Attr, narrow: Value, r: &Rewriter<'_>) -> bool {
    mask.splat_bits().zip(narrow.ty(r).element().width()).is_some_and(|(bits, width)| bits.trailing_ones() >= width)
}

/// `x % a % b` is `x % b` where `b` divides `a`.
pub(super) fn nested_remainder(op: UModOp, r: &mut Rewriter<'_>) -> Outcome {
    let inner = UModOp::defining(op.operand1(r), r).ok_or(NO)?;
    let divisors = [inner.operand2(r).constant(r).ok_or(NO)?, op.operand2(r).constant(r).ok_or(NO)?];
    let ty = op.result(r).ty(r);
    let rest = evaluate(UModOp::def(), &[divisors[0], divisors[1]], ty);
    rest.filter(|rest| rest.splat_bits() == Some(0)).ok_or(NO)?;
    let operands = [inner.operand1(r), op.operand2(r)];
    let remainder = r.emit::<UModOp>(ty, &operands);
    r.replace(op, &[remainder])
}

pub(super) fn bitcast_chain(op: BitcastOp, r: &mut Rewriter<'_>) -> Outcome {
    let (operand, ty) = (op.operand(r), op.result(r).ty(r));
    let source = if operand.ty(r) == ty { operand } else { BitcastOp::defining(operand, r).ok_or(NO)?.operand(r) };
    if pointee(source.ty(r)).is_some() != pointee(ty).is_some() {
        return Err(NO);
    }
    let value = if source.ty(r) == ty { source } else { r.emit::<BitcastOp>(ty, &[source]) };
    r.replace(op, &[value])
}

pub(super) fn extract_inserted(op: CompositeExtractOp, r: &mut Rewriter<'_>) -> Outcome {
    let (indices, mut whole) = (op.indices(r), op.composite(r));
    while let Some(insert) = CompositeInsertOp::defining(whole, r) {
        let (replaced, object) = (insert.indices(r), insert.object(r));
        if replaced == indices {
            return r.replace(op, &[object]);
        } else if replaced.starts_with(&indices) || indices.starts_with(&replaced) {
            return Err(NO);
        }
        whole = insert.composite(r);
    }
    let parts = CompositeConstructOp::defining(whole, r).ok_or(NO)?.constituents(r);
    let &[index] = &indices[..] else { return Err(NO) };
    let part = *parts.get(index as usize).filter(|_| Some(parts.len()) == part_count(whole.ty(r))).ok_or(NO)?;
    r.replace(op, &[part])
}

pub(super) fn join_chains(op: AccessChainOp, r: &mut Rewriter<'_>) -> Outcome {
    let first = AccessChainOp::defining(op.base_ptr(r), r).ok_or(NO)?;
    let (operands, ty) = ([first.op().operands(r), op.indices(r)].concat(), op.component_ptr(r).ty(r));
    let mut state = OpState::new(AccessChainOp::def());
    // A decoration of either, such as `NonUniform`, holds for the whole.
    for &(name, attr) in first.op().extra_attrs(r).iter().chain(op.op().extra_attrs(r)) {
        state.attr(name.as_str(), attr);
    }
    let joined = r.insert(state.operands(&operands).results(&[ty]));
    r.replace_with(op, joined)
}

/// A selection whose two arms only store to one place is a store of a `Select`.
pub(super) fn select_stored_value(op: SelectionOp, r: &mut Rewriter<'_>) -> Outcome {
    let blocks: Vec<_> = op.body(r).blocks(r).take(5).collect();
    let &[header, _, _, merge] = &blocks[..] else { return Err(NO) };
    let branch = header.first_op(r).and_then(|first| BranchConditionalOp::cast(first, r)).ok_or(NO)?;
    let arm = |block: Block| {
        let store = StoreOp::cast(block.first_op(r)?, r)?;
        let exit = BranchOp::cast(store.op().next(r)?, r)?;
        (exit.target(r) == merge && block.arguments(r).is_empty()).then_some(store)
    };
    let (yes, no) = (arm(branch.true_target(r)).ok_or(NO)?, arm(branch.false_target(r)).ok_or(NO)?);
    let (ty, alike) = (yes.value(r).ty(r), yes.ptr(r) == no.ptr(r) && yes.op().attrs(r).eq(no.op().attrs(r)));
    // Before 1.4, a `Select` of vectors needs a vector of conditions.
    let is_old = || TargetEnv::version_around(op.op(), &r.scope()).is_some_and(|version| version.0 < Version::V1_4.0);
    if !alike || !ty.element().is_scalar() || op.op().results(r).len() > 0 || !ty.is_scalar() && is_old() {
        return Err(NO);
    }
    let (mut store, operands) = (OpState::of(yes.op(), r), [branch.condition(r), yes.value(r), no.value(r)]);
    store.operands_mut()[1] = r.emit::<SelectOp>(ty, &operands);
    r.insert(&mut store);
    r.replace(op, &[])
}

/// `IAddCarry` and the extended products, of constants or with a neutral operand.
pub(super) fn extended(op: Op, r: &mut Rewriter<'_>) -> Outcome {
    let (&[x, y], pair) = (op.operands(r), op.result(0, r).ty(r)) else { return Err(NO) };
    let (ty, known) = (part_type(pair, 0).filter(|&ty| ty == x.ty(r)).ok_or(NO)?, y.constant(r).ok_or(NO)?);
    let (adds, is_signed) = (op.is::<IAddCarryOp>(r), op.is::<SMulExtendedOp>(r));
    let constant = |value: Option<Attr>, r: &mut Rewriter<'_>| constant::materialize(value.ok_or(NO)?, ty, r).ok_or(NO);
    let trivial = match known.splat_bits() {
        Some(0) => Some(adds.then_some(x)),
        Some(1) if !adds && !is_signed => Some(Some(x)),
        _ => None,
    };
    let result: Value = if let Some(low) = trivial {
        let zero = constant(Attr::zero(ty), r)?;
        r.emit::<CompositeConstructOp>(pair, &[low.unwrap_or(zero), zero])
    } else {
        let halves = crate::meaning::evaluate(op, r).and_then(|pair| pair[0].as_array()).ok_or(NO)?;
        let halves = [constant(Some(halves[0]), r)?, constant(Some(halves[1]), r)?];
        let start = r.emit::<UndefOp>(pair, &[]);
        (0..)
            .zip(halves)
            .fold(start, |whole, (index, half)| CompositeInsertOp::build(half, whole, &[index], r).result(r))
    };
    r.replace(op, &[result])
}
