//! The `func` dialect.

use crate::ensure;
use crate::interpret::{Flow, Machine, Step};
use crate::ir::check::types_match;
use crate::ir::{Attr, Body, Builder, Name, OpClass, Scope, Type, Value, Verdict};

crate::generated!("dialect.func");

impl FuncOp {
    /// Builds one with its body. `build` gets the arguments, and gives the values to return, which decide the result types.
    pub fn build_with<V: IntoIterator<Item = Value>>(
        name: Name,
        inputs: &[Type],
        builder: &mut Builder<'_>,
        build: impl FnOnce(&mut Builder<'_>, &[Value]) -> V,
    ) -> FuncOp {
        let function = FuncOp::build(name, Type::function(inputs, &[]), builder);
        let results = builder.fill_nested(function, inputs, |b, arguments| {
            let values = build(b, arguments);
            b.end::<ReturnOp>(values)
        });
        function.set_function_type(Type::function(inputs, &results), builder)
    }
}

fn verify_function(op: FuncOp, scope: &Scope<'_>) -> Verdict {
    let is_public = op.sym_visibility(scope).is_none_or(|visibility| visibility == "public");
    ensure!(op.body(scope).entry().is_some() || !is_public, "has no body, so it must be private");
    Ok(())
}

pub(crate) fn verify_return(values: &[Value], scope: &Scope<'_>) -> Verdict {
    let signature = scope
        .owner
        .and_then(|(function, outer)| function.attr("function_type", outer).and_then(Attr::as_type)?.signature());
    signature
        .map_or(Ok(()), |(_, results)| types_match(values, results.iter().copied(), "operand", "the function", scope))
}

fn verify_call(op: CallOp, scope: &Scope<'_>) -> Verdict {
    let name = op.callee(scope);
    let callee =
        scope.lookup(name).and_then(|(callee, table)| FuncOp::cast(callee, table)?.function_type(table).signature());
    let (inputs, results) = callee.ok_or_else(|| format!("calls '@{name}', which is no func.func here"))?;
    types_match(op.operands(scope), inputs.iter().copied(), "operand", "the callee", scope)?;
    types_match(&op.results(scope), results.iter().copied(), "result", "the callee", scope)
}

fn execute_call(op: CallOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let callee = machine.table.symbol(op.callee(body)).ok_or("names no function")?;
    let (_, results) = machine.call(callee, &machine.gather(op.op().operands(body)))?;
    machine.scatter(op.op().results(body), &results);
    Ok(Flow::Next)
}
