//! Brings the functions of a kernel module into a form that the rules can lower, among the source's own ops.
//!
//! Afterwards each function is one block, passes no memrefs, and reaches memory only through what allocated it or
//! was passed in. A function that needs none of this is left exactly as it was.

mod calls;
mod choices;
pub(crate) mod copies;
mod divergence;
mod floats;
mod globals;
mod structure;
pub(crate) mod views;

use super::{Client, SpirvConversion};
use crate::dialect::memref::{self, memory_space, with_memory_space};
use crate::dialect::spirv::StorageClass;
use crate::dialect::{arith, cf, gpu};
use crate::ir::{Attr, Body, Builder, Enum, OpClass, Point, Type, Value, Verdict};
use crate::rewrite::Anchor;

pub(super) fn run(target: &SpirvConversion, module: &mut Anchor<'_>) -> Verdict {
    for function in module.body.ops_of::<gpu::FuncOp>().collect::<Vec<_>>() {
        allocate_attributions(function, module.body);
        pass_as_integers(function, target, module.body);
    }
    module.for_each_nested(|function| {
        // A kernel has no way to stop the program.
        function
            .body
            .ops_of::<cf::AssertOp>()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|op| function.body.erase(op.op()));
        copies::expand(function.body);
        views::fold(function.body);
        structure::run(function)
    })?;
    calls::inline(module.body)?;
    module.for_each_nested(|function| {
        views::fold(function.body);
        if target.options.standalone {
            choices::expand(function.body);
            floats::run(target, function.body);
        }
        localize_allocations(function.body);
        match target.is_shader() {
            true => divergence::converge(function.body),
            false => Ok(()),
        }
    })?;
    globals::place(target, module.body)
}

/// Turns the attributions of a kernel into allocations at its start.
fn allocate_attributions(function: gpu::FuncOp, module: &mut Body) {
    let (workgroup, private) = function.attributions(module);
    let (shared, count, location) = (workgroup.len(), workgroup.len() + private.len(), function.op().location(module));
    let Some((body, entry)) =
        function.op().nested_mut(module).and_then(|body| body.entry().map(|entry| (body, entry))).filter(|_| count > 0)
    else {
        return;
    };
    for index in (0..count).rev() {
        let argument = body.remove_argument(entry, entry.arguments(body).len() - 1);
        let class = if index < shared { StorageClass::Workgroup } else { StorageClass::Function };
        let (ty, point) = (with_memory_space(argument.ty(body), Some(class.attr())), Point::start(entry, body));
        let allocation = memref::AllocOp::build(ty, &[], &[], &mut Builder::new(body, point, location)).memref(body);
        body.replace_uses(argument, allocation);
    }
    function.set_workgroup_attrib_attrs(None, module).set_private_attrib_attrs(None, module);
    module.set_attr(function.op(), "workgroup_attributions", Attr::i64(0));
}

/// A kernel's argument comes from a buffer, where an `i1` is a byte and a float that the target lacks is only bits.
fn pass_as_integers(function: gpu::FuncOp, target: &SpirvConversion, module: &mut Body) {
    let stored = |ty: Type| match ty {
        Type::I1 => Type::I8,
        Type::F16 | Type::BF16
            if target
                .env
                .check_type(ty, Some(StorageClass::StorageBuffer))
                .and(target.env.check_type(ty, None))
                .is_err() =>
        {
            Type::I16
        }
        _ => ty,
    };
    let (inputs, location) = (
        function.function_type(module).signature().expect("a verified function has a function type").0,
        function.op().location(module),
    );
    if !function.is_kernel(module) || inputs.iter().all(|&ty| stored(ty) == ty) {
        return;
    }
    function.set_function_type(Type::function(&inputs.iter().map(|&ty| stored(ty)).collect::<Vec<_>>(), &[]), module);
    let Some((body, entry)) = function.op().nested_mut(module).and_then(|body| body.entry().map(|entry| (body, entry)))
    else {
        return;
    };
    let start = Point::start(entry, body);
    let b = &mut Builder::new(body, start, location);
    for (index, &ty) in inputs.iter().enumerate().filter(|each| stored(*each.1) != *each.1) {
        let (old, bits) = (b.remove_argument(entry, index), b.insert_argument(entry, index, stored(ty)));
        let new = if ty == Type::I1 {
            arith::TruncIOp::build(ty, bits, b).out(b)
        } else {
            arith::BitcastOp::build(ty, bits, b).out(b)
        };
        b.replace_uses(old, new);
    }
}

/// An allocation that names no memory space belongs to its invocation.
fn localize_allocations(body: &mut Body) {
    let allocations = body
        .ops_of::<memref::AllocaOp>()
        .map(|op| op.memref(body))
        .chain(body.ops_of::<memref::AllocOp>().map(|op| op.memref(body)));
    for view in allocations.filter(|view| memory_space(view.ty(body)).is_none()).collect::<Vec<_>>() {
        body.set_type(view, with_memory_space(view.ty(body), Some(StorageClass::Function.attr())));
    }
}

/// Whether `view` is memory that each invocation has for itself.
fn is_private(view: Value, body: &Body) -> bool {
    let class = || Client::Vulkan.class(memory_space(view.ty(body)));
    view.ty(body).is_memref() && matches!(class(), Some(StorageClass::Function | StorageClass::Private))
}
