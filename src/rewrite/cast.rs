//! The casts that stand between converted and unconverted code.

use super::{NoMatch, Outcome, Rewriter};
use crate::builtin::UnrealizedConversionCastOp;
use crate::ir::{Body, Op, OpClass, Values};

/// The values further up a chain of casts that already have the types which `cast` gives.
pub(crate) fn cast_source(cast: Op, body: &Body) -> Option<Values> {
    let (wanted, mut link) = (cast.result_types(body), cast);
    // In a graph region, casts can form a circle.
    for _ in 0..body.op_bound().min(1000) {
        let inputs = link.operands(body);
        if body.types_of(inputs) == wanted {
            return (!inputs.iter().any(|input| input.defining_op(body) == Some(cast))).then(|| inputs.into());
        }
        link = UnrealizedConversionCastOp::defining(*inputs.first()?, body)?.op();
        link.results(body).eq(inputs.iter().copied()).then_some(())?;
    }
    None
}

pub(crate) fn fold_cast(op: UnrealizedConversionCastOp, rewriter: &mut Rewriter<'_>) -> Outcome {
    let source = cast_source(op.op(), rewriter).ok_or(NoMatch::SILENT)?;
    rewriter.replace(op, &source)
}
