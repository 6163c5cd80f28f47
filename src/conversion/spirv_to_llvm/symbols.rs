//! What a module's symbols stand for in LLVM: a variable's name shows its binding, and a specialization constant is
//! its default value.

use rustc_hash::FxHashMap;

use super::volatile::Volatile;
use crate::dialect::spirv::*;
use crate::ir::{Attr, Body, Diagnostic, Name, OpClass};
use crate::rewrite::Anchor;

#[derive(Default)]
pub(super) struct Symbols {
    names: FxHashMap<Name, Name>,
    volatile: Volatile,
}

impl Symbols {
    /// Also renames the variables of `module`, and gives them their initial values.
    pub fn resolve(module: &mut Anchor<'_>) -> Result<Symbols, Diagnostic> {
        specialize(module, |_, default| Ok(Some(default)))?;
        let prefix = module.op.symbol_name(module.outer).map(|name| format!("{name}_")).unwrap_or_default();
        let (mut symbols, body) =
            (Symbols { volatile: Volatile::of(module.body), ..Symbols::default() }, &mut *module.body);
        for op in body.top_ops().collect::<Vec<_>>() {
            let Some(name) = op.symbol_name(body) else { continue };
            let Some(variable) = GlobalVariableOp::cast(op, body) else { continue };
            if let Some(initializer) = variable.initializer(body) {
                let address = Attr::symbol_ref(symbols.names.get(&initializer).copied().unwrap_or(initializer));
                variable.set_initial_value(Some(address), body);
            }
            if let Some((set, binding)) = variable.descriptor_set(body).zip(variable.binding(body)) {
                let encoded = Name::new(&format!("{prefix}{name}_descriptor_set{set}_binding{binding}"));
                symbols.names.insert(name, encoded);
            }
        }
        let renamed = |op: crate::ir::Op| Some((op, *symbols.names.get(&op.symbol_name(body)?)?));
        let renamed: Vec<_> = body.top_ops().filter_map(renamed).collect();
        if let Some(&(op, name)) = renamed.iter().find(|(_, name)| body.symbol(*name).is_some()) {
            return Err(op.error(format!("would be named '@{name}', but that name is taken"), body));
        }
        renamed.into_iter().for_each(|(op, name)| body.set_attr(op, "sym_name", Attr::string(name.as_str())));
        Ok(symbols)
    }

    /// Rewrites the references in `body`, and marks its volatile accesses.
    pub fn apply(&self, body: &mut Body) {
        self.volatile.mark(body);
        if self.names.is_empty() {
            return;
        }
        for address in body.ops_of::<AddressOfOp>().collect::<Vec<_>>() {
            let name = address.variable(body);
            address.set_variable(self.names.get(&name).copied().unwrap_or(name), body);
        }
    }
}
