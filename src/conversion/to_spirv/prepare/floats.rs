//! Settles in which precision, and with which freedoms, each op on floats of a finished binary is done.

use super::super::SpirvConversion;
use super::super::float::{FLAGS, has_flags};
use crate::dialect::arith::{self, FastMathFlags as Flags};
use crate::dialect::{gpu, math, vector};
use crate::ir::{Body, Builder, Enum, Op, OpClass, OpState, Type};

pub(super) fn run(target: &SpirvConversion, body: &mut Body) {
    for op in body.walk() {
        let def = op.def(body);
        if target.options.fast_math && def.attr_index(FLAGS).is_some() {
            body.set_attr(op, FLAGS, Flags::Fast.attr());
        } else if arith::AddFOp::cast(op, body).is_some_and(|sum| fuse(sum, body)) {
            continue;
        }
        if needs_widening(op, target, body) {
            widen(op, body);
        }
    }
}

fn is_half(ty: Type) -> bool {
    matches!(ty.element(), Type::F16 | Type::BF16) && !ty.is_memref()
}

/// Whether `op` rounds to a half, and the target cannot be left to do that.
fn needs_widening(op: Op, target: &SpirvConversion, body: &Body) -> bool {
    let Some(ty) = op.results(body).next().map(|result| result.ty(body)).filter(|&ty| is_half(ty)) else {
        return false;
    };
    let def = op.def(body);
    let basic = [
        arith::AddFOp::def(),
        arith::SubFOp::def(),
        arith::MulFOp::def(),
        arith::DivFOp::def(),
        vector::FMAOp::def(),
        vector::ReductionOp::def(),
        gpu::SubgroupReduceOp::def(),
    ];
    // The rule for `fma` widens it in its own way.
    let exact = [math::AbsFOp::def(), math::CopySignOp::def(), math::ClampFOp::def(), math::FmaOp::def()];
    let is_function = *def.dialect == math::DIALECT && !exact.contains(&def)
        || [arith::RemFOp::def(), arith::SIToFPOp::def(), arith::UIToFPOp::def()].contains(&def);
    let is_fast = target.options.fast_math || has_flags(op, Flags::Fast, body);
    match target.value_type(ty.element()) {
        // SPIR-V only converts a `bf16`.
        Ok(Type::BF16) => is_function || basic.contains(&def),
        Ok(Type::F16) => is_function && target.is_shader() && !is_fast,
        _ => (is_function || basic.contains(&def)) && !is_fast,
    }
}

/// Does `op` in `f32`, and narrows its results. For the basic operations that is like rounding once.
fn widen(op: Op, body: &mut Body) {
    let (mut state, b) = (OpState::of(op, body), &mut Builder::before(op, body));
    for operand in state.operands_mut() {
        if is_half(operand.ty(b)) {
            *operand = arith::ExtFOp::build(operand.ty(b).with_element(Type::F32), *operand, b).out(b);
        }
    }
    state.results_mut().iter_mut().for_each(|ty| *ty = ty.with_element(Type::F32));
    let wide = b.insert(&mut state);
    for (old, new) in op.results(b).zip(wide.results(b)) {
        let narrow = arith::TruncFOp::build(old.ty(b), new, b).out(b);
        b.replace_uses(old, narrow);
    }
    body.erase(op);
}

/// Fuses a product into a sum where both allow that and no more, which no decoration can say.
fn fuse(sum: arith::AddFOp, body: &mut Body) -> bool {
    let allows = |op: Op| has_flags(op, Flags::Contract, body) && !has_flags(op, Flags::Reassoc, body);
    let (left, right) = (sum.lhs(body), sum.rhs(body));
    let found = [(left, right), (right, left)].into_iter().find_map(|(product, addend)| {
        let product = arith::MulFOp::defining(product, body).filter(|_| product.has_one_use(body))?;
        (allows(sum.op()) && allows(product.op()) && !is_half(addend.ty(body))).then_some((product, addend))
    });
    let Some((product, addend)) = found else { return false };
    let b = &mut Builder::before(sum.op(), body);
    let fused = math::FmaOp::build(product.lhs(b), product.rhs(b), addend, b).set_fastmath(Flags::Fast, b).result(b);
    body.replace_uses(sum.result(body), fused);
    body.erase(sum.op());
    body.erase(product.op());
    true
}
