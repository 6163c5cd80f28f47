//! The `builtin` dialect: modules, and the casts that conversions leave behind.

use crate::ensure;
use crate::ir::{Body, Builder, Location, Module, Op, OpClass, Point, Scope, Values, Verdict};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

crate::generated!("builtin");

impl Module {
    /// A program that is one `builtin.module`, whose ops `build` makes.
    pub fn try_build<E>(
        location: Location,
        build: impl FnOnce(&mut Builder<'_>) -> Result<(), E>,
    ) -> Result<Module, E> {
        let (mut body, block) = Body::with_block();
        build(&mut Builder::new(&mut body, Point::End(block), location))?;
        Ok(Module::build(location, |b| b.insert(ModuleOp::state().nested(body))))
    }
}

fn verify_module(op: ModuleOp, scope: &Scope<'_>) -> Verdict {
    for (name, _) in op.op().extra_attrs(scope) {
        ensure!(name.as_str().contains('.'), "can only have attributes with a dialect's prefix, but has '{name}'");
    }
    Ok(())
}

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

fn fold_cast(op: UnrealizedConversionCastOp, rewriter: &mut Rewriter<'_>) -> Outcome {
    let source = cast_source(op.op(), rewriter).ok_or(NoMatch::SILENT)?;
    rewriter.replace(op, &source)
}
