//! The global variables that an entry point must list.

use super::*;
use crate::ir::{self, Name, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each function, the variables and functions that it names, in order.
pub(super) struct References(FxHashMap<Op, Vec<Name>>);

impl References {
    pub fn new(module: &ir::Scope<'_>) -> References {
        let functions = module.isolated_ops();
        let lists = module.map_nested(&functions, |body| {
            let address = |op| AddressOfOp::cast(op, body).map(|address| address.variable(body));
            let named = |op| address(op).or_else(|| FunctionCallOp::cast(op, body).map(|call| call.callee(body)));
            let mut names = Vec::new();
            body.walk_with(|op| names.extend(named(op)));
            names
        });
        References(functions.into_iter().zip(lists).collect())
    }

    /// The variables that `function` and all that it calls use, as far as an interface of `version` lists them.
    pub fn interface(&self, function: Op, version: Version, table: &Body) -> Vec<Name> {
        let (mut seen, mut functions, mut variables) = (FxHashSet::default(), vec![function], Vec::new());
        while let Some(function) = functions.pop() {
            for &name in self.0.get(&function).into_iter().flatten().filter(|&&name| seen.insert(name)) {
                functions.extend(table.symbol(name).filter(|symbol| symbol.is::<FuncOp>(table)));
                variables.extend(is_listed(name, version, table).then_some(name));
            }
        }
        variables
    }
}

/// Before 1.4, an interface holds only inputs and outputs.
pub(super) fn is_listed(name: Name, version: Version, table: &Body) -> bool {
    let pointer = table.symbol(name).and_then(|symbol| PointerType::cast(symbol_type(symbol, table)?));
    let is_io = |class| matches!(class, StorageClass::Input | StorageClass::Output);
    pointer.is_some_and(|pointer| version.0 >= Version::V1_4.0 || is_io(pointer.storage_class()))
}
