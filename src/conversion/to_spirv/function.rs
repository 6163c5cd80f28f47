//! Lowers functions, and gives entry points the bindings of their arguments.

use super::types::storage_class;
use super::{SpirvConversion, values};
use crate::dialect::spirv::{
    self, ENTRY_POINT_ABI, FunctionControl, INTERFACE_VAR_ABI, InterfaceVarABIAttr, StorageClass,
};
use crate::dialect::{func, gpu};
use crate::ensure;
use crate::ir::{Attr, Name, Op, OpClass, Type};
use crate::rewrite::{NoMatch, Outcome, Rewriter};

pub(super) fn has_at_most_one_result(call: Op, rw: &Rewriter<'_>) -> bool {
    call.results(rw).len() <= 1
}

fn signature(op: Op, rw: &Rewriter<'_>) -> Outcome<(&'static [Type], &'static [Type])> {
    op.attr("function_type", rw).and_then(Attr::as_type).and_then(Type::signature).ok_or(NoMatch::SILENT)
}

fn replace(op: Op, arg_attrs: Option<Attr>, rw: &mut Rewriter<'_>) -> Outcome {
    let (inputs, results) = signature(op, rw)?;
    ensure!(results.len() <= 1, "a function of SPIR-V has at most one result");
    let ty = Type::function(&rw.convert_types(inputs)?, &rw.convert_types(results)?);
    let mut state = spirv::FuncOp::state();
    op.attrs(rw).filter(|attr| attr.0 != "gpu.kernel").fold(&mut state, |state, (name, attr)| state.attr(name, attr));
    state.attr("function_type", Attr::from(ty)).attr("arg_attrs", arg_attrs);
    let new = rw.insert(state.attr("function_control", crate::ir::Enum::attr(FunctionControl::None)));
    rw.move_body(op, new);
    rw.replace(op, &[])
}

pub(super) fn lower(op: func::FuncOp, rw: &mut Rewriter<'_>) -> Outcome {
    replace(op.op(), op.arg_attrs(rw).map(Attr::array), rw)
}

/// Unless the arguments say where they are bound, each is in descriptor set 0, at its own position.
fn with_bindings(op: gpu::FuncOp, rw: &Rewriter<'_>) -> Outcome<Option<Attr>> {
    let (inputs, stated) = (signature(op.op(), rw)?.0, op.arg_attrs(rw).unwrap_or(&[]));
    let bound = stated.iter().filter(|list| list.entry(INTERFACE_VAR_ABI).is_some()).count();
    ensure!(bound == 0 || bound == inputs.len(), "either every argument has a '{INTERFACE_VAR_ABI}', or none has");
    if bound == inputs.len() || SpirvConversion::of(rw)?.is_kernel() {
        return Ok(op.arg_attrs(rw).map(Attr::array));
    }
    let lists = inputs.iter().enumerate().map(|(index, &ty)| {
        let is_scalar = rw.convert_type(ty).is_ok_and(|ty| ty.is_scalar());
        let binding = InterfaceVarABIAttr::get(0, index as u32, is_scalar.then_some(StorageClass::StorageBuffer));
        let others = stated.get(index).and_then(|list| list.as_dictionary()).unwrap_or(&[]);
        Attr::dictionary(&[others, &[(Name::new(INTERFACE_VAR_ABI), binding.attr())]].concat())
    });
    Ok(Some(Attr::array(&lists.collect::<Vec<_>>())))
}

pub(super) fn lower_gpu(op: gpu::FuncOp, rw: &mut Rewriter<'_>) -> Outcome {
    if !op.is_kernel(rw) {
        return replace(op.op(), op.arg_attrs(rw).map(Attr::array), rw);
    }
    let has_abi = op.op().attr(ENTRY_POINT_ABI, rw).is_some();
    ensure!(has_abi, "a kernel needs a '{ENTRY_POINT_ABI}' with its workgroup size, or `compile --workgroup-size`");
    let is_bound = |ty: Type| {
        !matches!(storage_class(ty), Ok(StorageClass::Workgroup | StorageClass::Function | StorageClass::Private))
    };
    let unbound = signature(op.op(), rw)?.0.iter().position(|&ty| ty.is_memref() && !is_bound(ty));
    if let Some(index) =
        unbound.filter(|_| values::is_standalone(rw) && values::target_has(spirv::Capability::Shader, rw))
    {
        return Err(format!(
            "argument #{index} is in workgroup or private memory, which Vulkan cannot pass; make it an attribution"
        )
        .into());
    }
    replace(op.op(), with_bindings(op, rw)?, rw)
}
