//! Finds the `gpu.module`s of a file, and makes one body of them.

use crate::conversion::to_spirv::target_of;
use crate::dialect::gpu;
use crate::dialect::spirv::TargetEnv;
use crate::ir::{Attr, Body, Location, Mapping, Name, Op, OpClass, Point, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

/// A launch of a kernel, whose workgroup size is a constant or not.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub size: Option<[i64; 3]>,
    pub location: Location,
}

/// A copy of one `gpu.module`.
pub(super) struct Source {
    pub name: Name,
    pub location: Location,
    pub env: Option<TargetEnv>,
    pub body: Body,
    /// By the kernel's name.
    pub launches: FxHashMap<Name, Vec<Launch>>,
}

type Launches = FxHashMap<Name, FxHashMap<Name, Vec<Launch>>>;

/// The launches in the host code of one module, by `gpu.module` and kernel.
fn launches_in(body: &Body, found: &mut Launches) {
    for launch in body.ops_of::<gpu::LaunchFuncOp>() {
        let &[.., module, kernel] = launch.kernel(body) else { continue };
        let [x, y, z] = [launch.block_size_x(body), launch.block_size_y(body), launch.block_size_z(body)]
            .map(|size| i64::try_from(size.constant(body)?.as_int()?).ok());
        let (size, location) = (x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]), launch.op().location(body));
        found.entry(module).or_default().entry(kernel).or_default().push(Launch { size, location });
    }
    let is_host = |op: &Op| !op.is::<gpu::ModuleOp>(body) && !op.is::<crate::builtin::ModuleOp>(body);
    for inner in body.isolated_ops().into_iter().filter(is_host).filter_map(|op| op.nested(body)) {
        launches_in(inner, found);
    }
}

/// Every `gpu.module` in `scope` whose name is `wanted`.
pub(super) fn collect(scope: &Scope<'_>, wanted: &mut impl FnMut(Name) -> bool) -> Vec<Source> {
    let (mut found, mut launches) = (Vec::new(), Launches::default());
    launches_in(scope, &mut launches);
    for op in scope.isolated_ops() {
        if let Some(module) = gpu::ModuleOp::cast(op, scope).filter(|module| wanted(module.sym_name(scope))) {
            let name = module.sym_name(scope);
            found.push(Source {
                name,
                location: op.location(scope),
                env: target_of(module, scope),
                body: module.body_region(scope).clone(),
                launches: launches.remove(&name).unwrap_or_default(),
            });
        } else if let Some(inner) = scope.enter(op).filter(|_| op.is::<crate::builtin::ModuleOp>(scope)) {
            found.extend(collect(&inner, wanted));
        }
    }
    found
}

/// `name`, with as many `_` after it as make it free in all of `bodies`.
pub(super) fn free_name(mut name: String, bodies: &[&Body]) -> Name {
    while bodies.iter().any(|body| body.symbol(Name::new(&name)).is_some()) {
        name.push('_');
    }
    Name::new(&name)
}

/// The symbols that the ops of `body` name, each with its op and the position of the attribute.
fn references(body: &Body) -> impl Iterator<Item = (Op, usize, Name)> + '_ {
    body.unordered_ops().flat_map(move |op| {
        (0..op.def(body).attrs.len())
            .filter_map(move |index| Some((op, index, op.attr_at(index, body)?.as_symbol_ref()?)))
    })
}

impl Source {
    /// Removes every symbol that `root` does not need.
    pub fn keep_only(&mut self, root: Op) {
        let (mut needed, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
        while let Some(op) = pending.pop() {
            let named = op.nested(&self.body).into_iter().flat_map(references);
            pending.extend(named.filter_map(|(.., name)| self.body.symbol(name)).filter(|&op| needed.insert(op)));
        }
        let others: Vec<_> = self.body.top_ops().filter(|op| !needed.contains(op)).collect();
        others.into_iter().for_each(|op| self.body.erase(op));
    }

    /// Adds the symbols to `all`. One whose name is taken gets its module's name in front.
    pub fn merge_into(mut self, all: &mut Body) {
        let mut renamed = FxHashMap::default();
        for op in self.body.top_ops().collect::<Vec<_>>() {
            let Some(old) = op.symbol_name(&self.body).filter(|&name| all.symbol(name).is_some()) else { continue };
            let new = free_name(format!("{}_{old}", self.name), &[all, &self.body]);
            self.body.set_attr(op, "sym_name", Attr::string(new.as_str()));
            renamed.insert(old, new);
        }
        let Some(end) = all.entry().map(Point::End) else { return };
        for op in self.body.top_ops() {
            let copy = Mapping::default().copy_op(op, &self.body, all, end);
            let Some(body) = copy.nested_mut(all).filter(|_| !renamed.is_empty()) else { continue };
            for (user, index, name) in references(body).collect::<Vec<_>>() {
                body.set_attr_at(user, index, Some(Attr::symbol_ref(*renamed.get(&name).unwrap_or(&name))));
            }
        }
    }
}
