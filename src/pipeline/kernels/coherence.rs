//! Makes what an invocation writes before a barrier visible to the others after it, under either memory model.

use crate::dialect::spirv::*;
use crate::ir::{Attr, Body, Enum, Module, Name, Op, OpClass, Value};

fn has<T: OpClass>(function: Op, module: &Body) -> bool {
    function.nested(module).is_some_and(|body| body.ops_of::<T>().next().is_some())
}

fn is_only_read(pointer: Value, body: &Body) -> bool {
    pointer.uses(body).all(|each| match AccessChainOp::cast(each.op, body) {
        Some(chain) => is_only_read(chain.component_ptr(body), body),
        None => each.op.is::<LoadOp>(body) || each.op.is::<ArrayLengthOp>(body),
    })
}

fn class_of(pointer: Value, body: &Body) -> Option<StorageClass> {
    PointerType::cast(pointer.ty(body)).map(PointerType::storage_class)
}

/// Under the GLSL model, a barrier orders only the buffers that are `Coherent`.
fn mark_written_buffers(module: &mut Body) {
    let functions = module.isolated_ops();
    let mut written = Vec::<Name>::new();
    let any_waits = functions.iter().any(|&function| has::<ControlBarrierOp>(function, module));
    for &function in &functions {
        let waits = has::<ControlBarrierOp>(function, module) || any_waits && has::<FunctionCallOp>(function, module);
        let Some(body) = function.nested(module).filter(|_| waits) else { continue };
        let is_written = |op: &AddressOfOp| {
            class_of(op.pointer(body), body) == Some(StorageClass::StorageBuffer)
                && !is_only_read(op.pointer(body), body)
        };
        written.extend(body.ops_of::<AddressOfOp>().filter(is_written).map(|op| op.variable(body)));
    }
    for name in written {
        module.symbol(name).into_iter().for_each(|variable| module.set_attr(variable, "coherent", Attr::unit()));
    }
}

/// Under the Vulkan model, an access says that others may see it, and an ordering that it passes writes on.
fn share_accesses(body: &mut Body) {
    use StorageClass as Class;
    for op in body.walk() {
        let def = op.def(body);
        let class = op.operands(body).first().and_then(|&pointer| class_of(pointer, body));
        let is_shared = matches!(class, Some(Class::StorageBuffer | Class::PhysicalStorageBuffer | Class::Workgroup));
        for name in
            ["memory_access", "memory_operand"].into_iter().filter(|name| is_shared && def.attr_index(name).is_some())
        {
            let stated = op.attr(name, body).and_then(MemoryAccess::from_attr).unwrap_or(MemoryAccess::None);
            body.set_attr(op, name, (stated | MemoryAccess::NonPrivatePointer).attr());
        }
        for index in 0..def.attrs.len() {
            let Some(attr) = op.attr_at(index, body) else { continue };
            if Scope::from_attr(attr) == Some(Scope::Device) {
                body.set_attr_at(op, index, Some(Scope::QueueFamily.attr()));
            } else if let Some(order) =
                MemorySemantics::from_attr(attr).filter(|it| it.contains(MemorySemantics::AcquireRelease))
            {
                body.set_attr_at(
                    op,
                    index,
                    Some((order | MemorySemantics::MakeAvailable | MemorySemantics::MakeVisible).attr()),
                );
            }
        }
    }
}

/// `module` is a `spirv.module` for Vulkan. Cooperative matrices exist only under the Vulkan model.
pub(super) fn order_memory(module: &mut Module, env: &TargetEnv) {
    let (root, Some(table)) = (module.root, module.body_mut()) else { return };
    let has_matrices = |body: &Body| {
        body.unordered_ops()
            .flat_map(|op| op.results(body))
            .any(|result| CooperativeMatrixType::cast(result.ty(body)).is_some())
    };
    let functions = table.isolated_ops();
    if !env.has(Capability::CooperativeMatrixKHR)
        || !functions.iter().filter_map(|op| op.nested(table)).any(has_matrices)
    {
        return mark_written_buffers(table);
    }
    for function in functions {
        function.nested_mut(table).into_iter().for_each(share_accesses);
    }
    if let Some(root) = ModuleOp::cast(root, &module.holder) {
        root.set_memory_model(MemoryModel::Vulkan, &mut module.holder);
    }
}
