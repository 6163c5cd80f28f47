//! Finds the decorated types that nothing uses. An interface may declare them on purpose, so the module lists them.

use super::*;
use crate::ir::{AttrKind, TypeKind};
use rustc_hash::FxHashSet;

#[derive(Default)]
struct Used(FxHashSet<Type>);

impl Used {
    fn ty(&mut self, ty: Type) {
        if ty.is_scalar() || !self.0.insert(ty) {
            return;
        }
        match (StructType::cast(ty), *ty.kind()) {
            (Some(inner), _) => inner.members().iter().for_each(|&member| self.ty(member)),
            (_, TypeKind::Dialect { params, .. }) => params.iter().flatten().for_each(|&param| self.attr(param)),
            (_, TypeKind::Function { inputs, results }) => inputs.iter().chain(results).for_each(|&part| self.ty(part)),
            _ => {}
        }
    }

    fn attr(&mut self, attr: Attr) {
        if let AttrKind::Type(ty) = *attr.kind() {
            self.ty(ty);
        }
    }
}

/// `root` is the module that `declarations` were read into.
pub(super) fn decorated_types(declarations: &Declarations<'_>, outer: &ir::Scope<'_>, root: Op) -> Vec<Attr> {
    let (index, mut used) = (declarations.index, Used::default());
    let Some(table) = outer.enter(root) else { return Vec::new() };
    table.top_ops().flat_map(|op| op.attrs(&table)).for_each(|(_, attr)| used.attr(attr));
    let decorated = |&global: &Instruction<'_>| {
        let id = global.result().ok()?.1.filter(|&id| index.is_decorated(id))?;
        declarations.finished_type(id, global).ok().filter(|ty| !used.0.contains(ty))
    };
    let mut types: Vec<_> = index.globals.iter().filter_map(decorated).collect();
    if types.is_empty() {
        return Vec::new();
    }
    let in_function = |body: &ir::Scope<'_>| {
        body.walk().into_iter().flat_map(|op| op.results(body)).map(|value| value.ty(body)).collect::<FxHashSet<_>>()
    };
    table.map_nested(&table.isolated_ops(), in_function).into_iter().flatten().for_each(|ty| used.ty(ty));
    // The last is the outermost, and listing it covers those inside it.
    types.reverse();
    types.retain(|&ty| (!used.0.contains(&ty), used.ty(ty)).0);
    types.into_iter().rev().map(Attr::from).collect()
}
