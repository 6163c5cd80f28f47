//! The hooks of the host's ops.

use super::{AsyncTokenType, FuncOp, LaunchFuncOp};
use crate::ensure;
use crate::ir::check::types_match;
use crate::ir::{OpClass, Scope, Type, Value, Values, Verdict};
use crate::text::{Parsed, Parser, Printer};

pub(super) fn parse_async(p: &mut Parser<'_>) -> Parsed<(Option<Type>, Vec<Value>)> {
    let token = p.eat("async").then(|| AsyncTokenType::get().ty());
    Ok((token, if p.at("[") { p.list("[", "]", Parser::operand)? } else { Vec::new() }))
}

pub(super) fn print_async(token: Option<Type>, dependencies: &[Value], p: &mut Printer<'_>) {
    p.text(if token.is_some() { "async" } else { "" });
    if !dependencies.is_empty() {
        p.text(" [").values(dependencies).text("]");
    }
}

pub(super) fn parse_size_type(p: &mut Parser<'_>) -> Parsed<Type> {
    if p.eat(":") { p.ty() } else { Ok(Type::INDEX) }
}

pub(super) fn print_size_type(ty: Type, p: &mut Printer<'_>) {
    if ty != Type::INDEX {
        p.text(": ").ty(ty);
    }
}

pub(super) fn parse_arguments(p: &mut Parser<'_>) -> Parsed<Values> {
    let argument = |p: &mut Parser<'_>| {
        let value = p.operand()?;
        let ty = p.expect(":").and_then(|()| p.ty())?;
        p.expect_type(value, ty).map(|()| value)
    };
    Ok(if p.eat("args") { p.list("(", ")", argument)?.into() } else { Values::new() })
}

pub(super) fn print_arguments(values: &[Value], p: &mut Printer<'_>) {
    if !values.is_empty() {
        p.text("args(").list(values, |&value, p| p.typed_values(&[value])).text(")");
    }
}

pub(super) fn verify_launch(op: LaunchFuncOp, scope: &Scope<'_>) -> Verdict {
    let path = op.kernel(scope);
    let in_container = scope.inherited_attr(op.op(), "gpu.container_module").is_some();
    ensure!(in_container, "must stand in a module with the attribute 'gpu.container_module'");
    let undefined = || {
        format!(
            "launches '@{}', which is not defined",
            path.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("::@")
        )
    };
    let (kernel, table) = scope.lookup_path(path).ok_or_else(undefined)?;
    // After a conversion, the kernel is some other kind of function, with other types.
    let Some(kernel) = FuncOp::cast(kernel, table) else { return Ok(()) };
    ensure!(kernel.is_kernel(table), "launches a function that is not a kernel");
    let inputs = kernel.function_type(table).signature().expect("its record asks for a function type").0;
    types_match(op.kernel_operands(scope), inputs.iter().copied(), "argument", "the kernel", scope)
}
