//! The instructions that have no record, or that do not fit theirs. No verifier has checked their types.

use super::constant;
use crate::dialect::llvm::{CtPopOp, Emit, FMAOp, ZExtOp};
use crate::dialect::spirv::{ReferenceOfOp, derived, grammar::Op as Core};
use crate::ir::{Body, Op, Type, Values};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

/// The most parts that a value is repeated in.
const MOST_PARTS: usize = 1 << 16;

fn core(op: Op, body: &Body) -> Option<Core> {
    derived::untyped(op, body)
        .filter(|(opcode, _)| opcode.set.is_empty())
        .and_then(|(opcode, _)| Core::from_u32(opcode.number))
}

/// Whether the op is debug information or a hint.
fn is_idle(op: Op, body: &Body) -> bool {
    derived::untyped(op, body).is_some_and(|(opcode, _)| opcode.is_non_semantic())
        || matches!(core(op, body), Some(Core::Nop | Core::LifetimeStart | Core::LifetimeStop | Core::AssumeTrueKHR))
}

/// The converted operands, and the converted type of the result.
fn converted(op: Op, rw: &mut Rewriter<'_>) -> Outcome<(Values, Option<Type>)> {
    rw.see_converted();
    let ty = op.results(rw).next().map(|result| rw.type_of(result)).transpose()?;
    Ok((rw.converted_all(op.operands(rw).into())?, ty))
}

/// Those that do nothing, or compute a value from values.
pub(in crate::conversion) fn value(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let serves_nothing = || op.results(rw).flat_map(|result| result.uses(rw)).all(|each| is_idle(each.op, rw));
    if (is_idle(op, rw) || op.is::<ReferenceOfOp>(rw)) && serves_nothing() {
        return rw.replace(op, &[]);
    }
    let known = [Core::ExpectKHR, Core::CompositeConstructReplicateEXT, Core::FmaKHR, Core::BitCount];
    let core = core(op, rw).filter(|core| known.contains(core)).ok_or(NoMatch::SILENT)?;
    let (operands, Some(ty)) = converted(op, rw)? else { return Err(NoMatch::SILENT) };
    let (types, count) = (rw.types_of(&operands), constant::part_count(ty).filter(|&count| count <= MOST_PARTS));
    let result = match (core, &operands[..], count) {
        (Core::ExpectKHR, &[value, _], _) if types[0] == ty => value,
        (Core::CompositeConstructReplicateEXT, &[part], Some(count))
            if (0..count).all(|index| constant::part_type(ty, index) == types[0]) =>
        {
            rw.compose(ty, &vec![part; count])
        }
        (Core::FmaKHR, all, _) if types[..] == [ty; 3] && ty.element().is_float() => rw.apply::<FMAOp>(all),
        (Core::BitCount, &[base], _)
            if types[0].element().is_integer()
                && ty.element().is_integer()
                && types[0].vector_length() == ty.vector_length() =>
        {
            let count = rw.apply::<CtPopOp>(&[base]);
            rw.resize::<ZExtOp>(count, ty.element())
        }
        _ => return Err(NoMatch::SILENT),
    };
    rw.replace(op, &[result])
}
