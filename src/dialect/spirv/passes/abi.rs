//! `--spirv-lower-abi-attrs`: entry functions get their arguments from global variables, and are exported.

use super::interface::References;
use super::*;
use crate::dialect::spirv::layout::vulkan;
use crate::ensure;
use crate::ir::{Attr, Diagnostic, Name, Op, Point, Region, Type};

pub(in super::super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let target = stated_target(anchor)?;
    let table = &mut *anchor.body;
    let mut entries = Vec::new();
    for op in table.top_ops().collect::<Vec<_>>() {
        let abi = op.attr(ENTRY_POINT_ABI, table).and_then(EntryPointABIAttr::cast);
        if let Some((function, abi)) = FuncOp::cast(op, table).zip(abi) {
            lower_arguments(function, table).map_err(|error| error.or_at(op, table))?;
            entries.push((function, abi));
        } else if let Some(graph) = GraphARMOp::cast(op, table).filter(|graph| graph.entry_point(table) == Some(true)) {
            export_graph(graph, table).map_err(|error| error.or_at(op, table))?;
        }
    }
    let (references, table) = (References::new(&anchor.scope()), &mut *anchor.body);
    let Some(block) = table.entry() else { return Ok(()) };
    let model = target.attr().triple().capabilities().into_iter().find_map(|capability| match capability {
        Capability::Kernel => Some(ExecutionModel::Kernel),
        Capability::Shader => Some(ExecutionModel::GLCompute),
        _ => None,
    });
    let model = model.or(target.has(Capability::Shader).then_some(ExecutionModel::GLCompute));
    for (function, abi) in entries {
        let model = model.ok_or("has an entry point, so its target needs the capability Shader or Kernel")?;
        let (name, interface) =
            (function.sym_name(table), references.interface(function.op(), target.version(), table));
        let location = function.op().location(table);
        let builder = &mut Builder::new(table, Point::End(block), location);
        EntryPointOp::build(model, name, &interface, builder);
        if let Some(size) = abi.workgroup_size() {
            ExecutionModeOp::build(name, ExecutionMode::LocalSize, size, builder);
        }
        // A mode that the target lacks stays in the attribute.
        let mut lower = |value: Option<i32>, mode, capability| {
            let lowered = value.filter(|_| target.has(capability));
            lowered.map(|value| ExecutionModeOp::build(name, mode, &[value.into()], builder)).map_or(value, |_| None)
        };
        let subgroup = lower(abi.subgroup_size(), ExecutionMode::SubgroupSize, Capability::SubgroupDispatch);
        let width =
            lower(abi.target_width(), ExecutionMode::SignedZeroInfNanPreserve, Capability::SignedZeroInfNanPreserve);
        table.set_attr(
            function.op(),
            ENTRY_POINT_ABI,
            subgroup.or(width).map(|_| EntryPointABIAttr::get(None, subgroup, width).attr()),
        );
    }
    Ok(())
}

fn abi_in(lists: Option<&[Attr]>, index: usize) -> Option<InterfaceVarABIAttr> {
    InterfaceVarABIAttr::cast(lists?.get(index)?.entry(INTERFACE_VAR_ABI)?)
}

/// Declares the variable `name` before `owner`.
fn bind(
    name: &str,
    ty: PointerType,
    abi: InterfaceVarABIAttr,
    owner: Op,
    table: &mut Body,
) -> Result<Name, Diagnostic> {
    let name = Name::new(name);
    ensure!(table.symbol(name).is_none(), "needs the name '@{name}' for a variable, but it is taken");
    let variable = GlobalVariableOp::build(ty.ty(), name, &mut Builder::before(owner, table)).op();
    table.set_attr(variable, "descriptor_set", Attr::i32(abi.descriptor_set() as i32));
    table.set_attr(variable, "binding", Attr::i32(abi.binding() as i32));
    Ok(name)
}

fn lower_arguments(function: FuncOp, table: &mut Body) -> Verdict {
    let ((inputs, results), lists) = (
        function.function_type(table).signature().expect("a verified function has a function type"),
        function.arg_attrs(table),
    );
    if (0..inputs.len()).all(|index| abi_in(lists, index).is_none()) {
        return Ok(());
    }
    let mut variables = Vec::new();
    for (index, &input) in inputs.iter().enumerate() {
        let abi =
            abi_in(lists, index).ok_or_else(|| format!("needs '{INTERFACE_VAR_ABI}' on argument #{index} too"))?;
        let (held, class) = match PointerType::cast(input) {
            Some(pointer) => (pointer.pointee(), pointer.storage_class()),
            None => {
                let class = abi
                    .storage_class()
                    .ok_or_else(|| format!("needs a storage class in the ABI of argument #{index}"))?;
                (StructType::new(&[input], &[]).ty(), class)
            }
        };
        let is_stated = StructType::cast(held).is_none_or(|held| held.offsets().is_some());
        let held = if is_stated {
            held
        } else {
            vulkan(held).ok_or_else(|| format!("cannot lay out argument #{index}, a '{input}'"))?
        };
        let ty = PointerType::to(held, class);
        variables
            .push((bind(&format!("{}_arg_{index}", function.sym_name(table)), ty, abi, function.op(), table)?, ty));
    }
    function.set_function_type(Type::function(&[], results), table);
    table.set_attr(function.op(), "arg_attrs", None);
    let location = function.op().location(table);
    let Some((entry, body)) = function.op().nested_mut(table).and_then(|body| Some((body.entry()?, body))) else {
        return Ok(());
    };
    let (arguments, start) = (Region::ROOT.arguments(body).to_vec(), Point::start(entry, body));
    for (&argument, (name, ty)) in arguments.iter().zip(variables) {
        let builder = &mut Builder::new(body, start, location);
        let mut value = AddressOfOp::build(ty.ty(), name, builder).pointer(builder);
        let input = argument.ty(builder);
        if pointee(input).is_none() {
            let zero = ConstantOp::build(Type::I32, Attr::i32(0), builder).constant(builder);
            let member = builder.emit::<AccessChainOp>(PointerType::to(input, ty.storage_class()).ty(), &[value, zero]);
            value = builder.emit::<LoadOp>(input, &[member]);
        }
        body.replace_uses(argument, value);
        if value.ty(body) != input {
            super::layout::retype_users(value, body);
        }
    }
    for index in (0..arguments.len()).rev() {
        body.remove_argument(entry, index);
    }
    Ok(())
}

fn export_graph(graph: GraphARMOp, table: &mut Body) -> Verdict {
    let ((inputs, results), name) = (
        graph.function_type(table).signature().expect("a verified function has a function type"),
        graph.sym_name(table),
    );
    let mut interface = Vec::new();
    for (kind, types, lists) in [("arg", inputs, graph.arg_attrs(table)), ("res", results, graph.res_attrs(table))] {
        for (index, &ty) in types.iter().enumerate() {
            let Some(abi) = abi_in(lists, index) else {
                ensure!(
                    interface.is_empty(),
                    "needs '{INTERFACE_VAR_ABI}' on all its arguments and results, or on none"
                );
                return Ok(());
            };
            let ty = PointerType::to(ty, abi.storage_class().unwrap_or(StorageClass::UniformConstant));
            interface.push(bind(&format!("{name}_{kind}_{index}"), ty, abi, graph.op(), table)?);
        }
        table.set_attr(graph.op(), &format!("{kind}_attrs"), None);
    }
    GraphEntryPointARMOp::build(name, &interface, &mut Builder::before(graph.op(), table));
    Ok(())
}
