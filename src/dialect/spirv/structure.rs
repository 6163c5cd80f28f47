//! The rules and syntax of modules, functions, entry points and global variables.

use super::*;
use crate::ensure;
use crate::ir::{self, Attr, Body, Enum, Name, Op, OpClass, Traits, Type, Verdict};
use crate::text::{Parsed, Parser, Printer};
use rustc_hash::FxHashSet;

pub(super) fn in_function(s: &ir::Scope<'_>) -> Verdict {
    let mut owners = std::iter::successors(s.owner, |(_, outer)| outer.owner);
    let nearest = owners.find(|(owner, outer)| owner.has(Traits::FUNCTION.and(Traits::SYMBOL_TABLE), outer));
    ensure!(nearest.is_some_and(|(owner, outer)| owner.has(Traits::FUNCTION, outer)), "must be inside a function");
    Ok(())
}

pub(super) fn in_module(op: Op, s: &ir::Scope<'_>) -> Verdict {
    let fits = s.parent_of(op).is_some_and(|(parent, outer)| parent.has(Traits::SYMBOL_TABLE, outer));
    ensure!(fits, "must be directly inside a module");
    Ok(())
}

pub(super) fn verify_module(op: ModuleOp, outer: &ir::Scope<'_>) -> Verdict {
    let Some(s) = &outer.enter(op.op()) else { return Ok(()) };
    let foreign = |body: &Body| {
        let op = body.top_ops().find(|op| !op.name(body).starts_with("spirv."))?;
        Some(op.error("cannot be in a spirv.module, which holds only spirv ops", body))
    };
    foreign(s).map_or(Ok(()), Err)?;
    let mut entries = FxHashSet::default();
    for op in s.top_ops() {
        if let Some(entry) = EntryPointOp::cast(op, s) {
            let function = entry.r#fn(s);
            if !s.symbol(function).is_some_and(|function| function.is::<FuncOp>(s)) {
                return Err(op.error(format!("exports '@{function}', which is no spirv.func"), s));
            }
            let is_variable = |op: Op| op.is::<GlobalVariableOp>(s) || op.is::<GlobalInstructionOp>(s);
            if let Some(name) = entry.interface(s).into_iter().find(|&name| !s.symbol(name).is_some_and(is_variable)) {
                return Err(op.error(format!("lists '@{name}', which is no spirv.GlobalVariable"), s));
            }
            if !entries.insert((entry.exported_name(s), entry.execution_model(s).value())) {
                return Err(op.error("repeats an earlier entry point", s));
            }
        } else if let (Some(function), Some(body)) = (FuncOp::cast(op, s), op.nested(s)) {
            let imported =
                function.linkage_attributes(s).is_some_and(|linkage| linkage.linkage_type() == LinkageType::Import);
            if body.entry().is_none() && !imported {
                return Err(op.error("has no body, so it needs the linkage type Import", s));
            }
        }
    }
    let mut doubtful = s.isolated_ops();
    doubtful.retain(|op| !op.nested(s).is_some_and(|body| body.is_sealed_with(&DIALECT)));
    s.map_nested(&doubtful, |function| foreign(function)).into_iter().flatten().next().map_or(Ok(()), Err)
}

impl EntryPointOp {
    /// The name by which a pipeline finds it.
    pub fn exported_name(self, body: &Body) -> &'static str {
        self.name(body).unwrap_or(self.r#fn(body).as_str())
    }
}

impl FuncOp {
    /// The decorations of which a parameter of this type needs one. The first is the one that promises nothing.
    pub(crate) fn aliasing_decorations(parameter: Type) -> Option<[Decoration; 2]> {
        if pointee(parameter).is_some_and(memory::holds_buffer_pointer) && !memory::holds_buffer_pointer(parameter) {
            return Some([Decoration::AliasedPointer, Decoration::RestrictPointer]);
        }
        memory::holds_buffer_pointer(parameter).then_some([Decoration::Aliased, Decoration::Restrict])
    }
}

pub(super) fn verify_function(op: FuncOp, s: &ir::Scope<'_>) -> Verdict {
    let (inputs, results) = op.function_type(s).signature().expect("its record asks for a function type");
    ensure!(results.len() <= 1, "cannot have more than one result");
    for (index, &input) in inputs.iter().enumerate() {
        let Some([first, second]) = FuncOp::aliasing_decorations(input) else { continue };
        let found =
            op.arg_attrs(s).and_then(|lists| Decoration::from_attr(lists.get(index)?.entry(ARGUMENT_DECORATION)?));
        let fits = found.is_some_and(|found| {
            [first, second, Decoration::AliasedPointer, Decoration::RestrictPointer].contains(&found)
        });
        ensure!(fits, "has a physical pointer in argument #{index}, which needs the decoration {first} or {second}");
    }
    Ok(())
}

pub(super) fn verify_graph(op: GraphARMOp, s: &ir::Scope<'_>) -> Verdict {
    let (inputs, results) = op.function_type(s).signature().expect("its record asks for a function type");
    ensure!(!results.is_empty(), "needs at least one result");
    for &ty in inputs.iter().chain(results) {
        ensure!(TensorArmType::cast(ty).is_some(), "can only take and give tensors, not '{ty}'");
    }
    Ok(())
}

pub(super) fn verify_global_variable(op: GlobalVariableOp, s: &ir::Scope<'_>) -> Verdict {
    let Some(pointer) = PointerType::cast(op.r#type(s)) else { return Ok(()) };
    let class = pointer.storage_class();
    ensure!(!matches!(class, StorageClass::Generic | StorageClass::Function), "cannot have the storage class {class}");
    ensure!(op.initializer(s).is_none() || op.initial_value(s).is_none(), "cannot have two initializers");
    if let Some(name) = op.initializer(s) {
        let is_address = s.lookup(name).is_some_and(|(other, s)| symbol_type(other, s) == Some(pointer.pointee()));
        if !is_address {
            constant::spec_constant_type(name, s)?;
        }
    }
    op.initial_value(s).map_or(Ok(()), |value| constant::check_value(value, pointer.pointee()))
}

pub(super) fn verify_address_of(op: AddressOfOp, s: &ir::Scope<'_>) -> Verdict {
    let (name, found) = (op.variable(s), op.pointer(s).ty(s));
    let expected = s.lookup(name).and_then(|(variable, s)| Some(GlobalVariableOp::cast(variable, s)?.r#type(s)));
    let expected = expected.ok_or_else(|| format!("refers to '@{name}', which is no spirv.GlobalVariable"))?;
    ensure!(expected == found, "has the type '{found}', but '@{name}' has '{expected}'");
    Ok(())
}

pub(super) fn verify_execution_mode_id(op: ExecutionModeIdOp, s: &ir::Scope<'_>) -> Verdict {
    ensure!(!op.values(s).is_empty(), "needs at least one value");
    for name in op.values(s).iter().filter_map(|value| value.as_symbol_ref()) {
        constant::spec_constant_type(name, s)?;
    }
    Ok(())
}

fn parse_trailing<T>(p: &mut Parser<'_>, item: fn(&mut Parser<'_>) -> Parsed<T>) -> Parsed<Vec<T>> {
    std::iter::from_fn(|| p.eat(",").then(|| item(p))).collect()
}

pub(super) fn parse_interface(p: &mut Parser<'_>) -> Parsed<Vec<Name>> {
    parse_trailing(p, |p| p.symbol())
}

pub(super) fn print_interface(names: Vec<Name>, p: &mut Printer<'_>) {
    for name in names {
        p.text(", ").symbol(name);
    }
}

pub(super) fn parse_mode_values(p: &mut Parser<'_>) -> Parsed<Vec<i64>> {
    parse_trailing(p, |p| Ok(p.number(Type::I32)?.as_int().expect("an i32 is an integer") as i64))
}

pub(super) fn print_mode_values(values: Vec<i64>, p: &mut Printer<'_>) {
    for value in values {
        p.text(", ").integer(value);
    }
}

pub(super) fn parse_ids(p: &mut Parser<'_>) -> Parsed<Vec<Attr>> {
    if p.at(")") {
        return Ok(Vec::new());
    }
    Ok([vec![p.attr()?], parse_trailing(p, |p| p.attr())?].concat())
}

pub(super) fn print_ids(ids: &[Attr], p: &mut Printer<'_>) {
    p.list(ids, |&id, p| p.attr(id));
}
