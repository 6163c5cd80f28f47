//! The `builtin` dialect: modules, and the casts that conversions leave behind.

use crate::ensure;
use crate::ir::{Body, Builder, Location, Module, OpClass, Point, Scope, Verdict};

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
