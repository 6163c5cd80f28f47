//! Passes that work on any dialect.

mod cse;
pub mod inline;
mod symbol_dce;

use crate::builtin::UnrealizedConversionCastOp;
use crate::ir::Verdict;
use crate::rewrite::cast_source;
use crate::rewrite::{Anchor, GreedyOptions, Patterns, apply_greedily};

crate::generated!("transform");

fn canonicalize(options: &CanonicalizeOptions, anchor: &mut Anchor<'_>) -> Verdict {
    let max_iterations = usize::try_from(options.max_iterations).unwrap_or(usize::MAX);
    let greedy = GreedyOptions { region_simplify: options.region_simplify, max_iterations };
    apply_greedily(anchor, &Patterns::canonicalizations(anchor.context()), greedy)
}

pub(crate) fn reconcile_casts(anchor: &mut Anchor<'_>) -> Verdict {
    let body = &mut *anchor.body;
    let mut casts = body.walk();
    casts.retain(|op| op.is::<UnrealizedConversionCastOp>(body));
    for &cast in &casts {
        let source = cast_source(cast, body).unwrap_or_default();
        cast.results(body).zip(source).for_each(|(result, value)| body.replace_uses(result, value));
    }
    while let Some(cast) = casts.pop() {
        if cast.block(body).is_some() && cast.is_dead(body) {
            let inputs = cast.operands(body).iter().filter_map(|input| input.defining_op(body));
            casts.extend(inputs.filter(|op| op.is::<UnrealizedConversionCastOp>(body)));
            body.erase(cast);
        }
    }
    anchor.for_each_nested(reconcile_casts)
}

#[cfg(all(feature = "gpu", feature = "spirv"))]
pub(crate) use inline::budget as inlining_budget;
