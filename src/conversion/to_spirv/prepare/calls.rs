//! Inlines the calls that SPIR-V cannot make: with memrefs or several results, or of what needs the workgroup's size.

use crate::dialect::{func, gpu, linalg};
use crate::ir::{Body, Diagnostic, Mapping, Name, Op, OpClass, Point, Verdict};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

fn callees(function: Op, module: &Body) -> Vec<(func::CallOp, Name)> {
    function
        .nested(module)
        .into_iter()
        .flat_map(|body| body.ops_of::<func::CallOp>().map(move |call| (call, call.callee(body))))
        .collect()
}

fn must_inline(function: Op, module: &Body) -> bool {
    let Some(function) = func::FuncOp::cast(function, module) else { return false };
    let ((inputs, results), body) = (
        function.function_type(module).signature().expect("a verified function has a function type"),
        function.body(module),
    );
    let needs_size = body.ops_of::<gpu::AllReduceOp>().next().is_some()
        || body.ops_of::<gpu::BlockDimOp>().next().is_some()
        || body.ops_of::<linalg::GenericOp>().next().is_some();
    body.entry().is_some() && (needs_size || results.len() > 1 || inputs.iter().chain(results).any(|ty| ty.is_memref()))
}

/// The functions, each after those that it calls.
fn bottom_up(module: &Body) -> Result<Vec<Op>, Diagnostic> {
    let (mut order, mut finished) = (Vec::new(), FxHashMap::default());
    let mut stack: Vec<_> = module.isolated_ops().into_iter().rev().map(|function| (function, false)).collect();
    while let Some((function, is_leaving)) = stack.pop() {
        if is_leaving {
            finished.insert(function, true);
            order.push(function);
        } else if let Entry::Vacant(entry) = finished.entry(function) {
            entry.insert(false);
            stack.push((function, true));
            for callee in callees(function, module).into_iter().filter_map(|(_, name)| module.symbol(name)) {
                if finished.get(&callee) == Some(&false) {
                    return Err(callee.error("calls itself, directly or through others, which SPIR-V forbids", module));
                }
                stack.push((callee, false));
            }
        }
    }
    Ok(order)
}

fn inline_call(call: func::CallOp, callee: &Body, body: &mut Body) {
    let (Some(entry), mut mapping) = (callee.entry(), Mapping::default()) else { return };
    for (index, &parameter) in entry.arguments(callee).iter().enumerate() {
        mapping.set(parameter, call.operands(body)[index], body);
    }
    for op in entry.ops(callee) {
        if op.next(callee).is_some() {
            mapping.copy_op(op, callee, body, Point::Before(call.op()));
        } else {
            let returned = op.operands(callee).iter().filter_map(|&value| mapping.value(value));
            call.op().results(body).zip(returned).for_each(|(result, value)| body.replace_uses(result, value));
        }
    }
    body.erase(call.op());
}

pub(super) fn inline(module: &mut Body) -> Verdict {
    let mut inlined = FxHashMap::<Name, Box<Body>>::default();
    let (most, mut added) = (crate::transform::inlining_budget(module), 0);
    for function in bottom_up(module)? {
        for (call, name) in callees(function, module) {
            let (Some(callee), Some(body)) = (inlined.get(&name), function.nested_mut(module)) else { continue };
            added += callee.op_bound();
            if added > most {
                return Err(call
                    .op()
                    .error(format!("must be inlined, which would add more than {most} ops to the module"), body));
            }
            inline_call(call, callee, body);
        }
        if let Some(name) = function.symbol_name(module).filter(|_| must_inline(function, module)) {
            inlined.extend(module.take_nested(function).map(|body| (name, body)));
            module.erase(function);
        }
    }
    Ok(())
}
