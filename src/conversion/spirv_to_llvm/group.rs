//! Calls of the `__spirv_` functions, under their Itanium names.

use crate::dialect::llvm::{CConv, CallOp, Emit, FuncOp, FuncType};
use crate::dialect::spirv::{GroupOperation, MemorySemantics, Scope};
use crate::ir::{Attr, Enum, Name, OpClass, OpState, Type, Value};
use crate::rewrite::Rewriter;

fn mangled(ty: Type) -> String {
    let prefix = ty.vector_length().map(|length| format!("Dv{length}_")).unwrap_or_default();
    prefix
        + match ty.element() {
            Type::I1 => "b",
            Type::I8 => "c",
            Type::I16 => "t",
            Type::I32 => "j",
            Type::I64 => "m",
            Type::F16 => "Dh",
            Type::F32 => "f",
            _ => "d",
        }
}

/// Declares and calls the function that takes `settings` as ints and then `values`. It returns the first one's type.
fn call(name: &str, settings: &[u32], values: &[Value], rw: &mut Rewriter<'_>) -> Option<Value> {
    let types: String = values.iter().map(|value| mangled(value.ty(rw))).collect();
    let name =
        Name::new(&format!("_Z{}__spirv_{name}{}{types}", name.len() + "__spirv_".len(), "i".repeat(settings.len())));
    let arguments: Vec<_> =
        settings.iter().map(|&setting| rw.i32(setting.into())).chain(values.iter().copied()).collect();
    let result = values.first().map(|value| value.ty(rw));
    let mut declaration = OpState::new(FuncOp::def());
    declaration.attr("function_type", Attr::from(FuncType::of(&rw.types_of(&arguments), result).ty()));
    let call = CallOp::build(result, name, &arguments, &[], &[], rw);
    let flags = ["convergent", "no_unwind", "will_return"].map(|flag| (flag, Attr::unit()));
    for (name, attr) in flags.into_iter().chain([("CConv", CConv::SpirFunccc.attr())]) {
        declaration.attr(name, attr);
        rw.set_attr(call.op(), name, attr);
    }
    rw.add_global(name, declaration);
    call.res(rw)
}

pub(super) fn barrier(execution: Scope, memory: Scope, semantics: MemorySemantics, name: &str, rw: &mut Rewriter<'_>) {
    call(name, &[execution.value(), memory.value(), semantics.value()], &[], rw);
}

pub(super) fn reduction(
    scope: Scope,
    operation: GroupOperation,
    value: Value,
    cluster: Option<Value>,
    name: &str,
    rw: &mut Rewriter<'_>,
) -> Option<Value> {
    call(name, &[scope.value(), operation.value()], &[value].into_iter().chain(cluster).collect::<Vec<_>>(), rw)
}
