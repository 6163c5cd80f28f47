//! Passes the scalar arguments of entry points as push constants: in order, each aligned to its own size.

use rustc_hash::FxHashMap;

use super::narrow::Shared;
use crate::dialect::spirv::*;
use crate::ir::{Attr, Body, Builder, Name, OpClass, Point, Type};

pub(super) fn scalars_as_push_constants(shared: &FxHashMap<Name, Shared>, module: &mut Body) {
    let entries: Vec<_> =
        module.ops_of::<FuncOp>().filter(|function| function.op().attr(ENTRY_POINT_ABI, module).is_some()).collect();
    for function in entries {
        let (inputs, results) =
            function.function_type(module).signature().expect("a verified function has a function type");
        let (pushed, bound): (Vec<usize>, Vec<usize>) = (0..inputs.len()).partition(|&index| inputs[index].is_scalar());
        let types = |indices: &[usize]| indices.iter().map(|&index| inputs[index]).collect::<Vec<_>>();
        let shared = shared.get(&function.sym_name(module)).map_or(&[][..], Vec::as_slice);
        let members: Vec<_> = pushed.iter().copied().filter(|index| !shared.contains(index)).collect();
        let Some(block) = layout::vulkan(StructType::new(&types(&members), &[]).ty()).filter(|_| !pushed.is_empty())
        else {
            continue;
        };
        let pointer = PointerType::to(block, StorageClass::PushConstant).ty();
        let mut names = std::iter::successors(Some(format!("{}_arguments", function.sym_name(module))), |name| {
            Some(format!("{name}_"))
        });
        let name =
            Name::new(&names.find(|name| module.symbol(Name::new(name)).is_none()).expect("the numbers never end"));
        GlobalVariableOp::build(pointer, name, &mut Builder::before(function.op(), module));
        let lists = function.arg_attrs(module).map(|lists| bound.iter().map(|&index| lists[index]).collect::<Vec<_>>());
        function
            .set_function_type(Type::function(&types(&bound), results), module)
            .set_arg_attrs(lists.as_deref(), module);
        let location = function.op().location(module);
        let Some((body, entry)) =
            function.op().nested_mut(module).and_then(|body| body.entry().map(|entry| (body, entry)))
        else {
            continue;
        };
        let start = Point::start(entry, body);
        let b = &mut Builder::new(body, start, location);
        let all = AddressOfOp::build(pointer, name, b).pointer(b);
        for &index in pushed.iter().rev() {
            let member = members.partition_point(|&first| first <= index) - 1;
            let position = ConstantOp::build(Type::I32, Attr::i32(member as i32), b).constant(b);
            let part = AccessChainOp::build(
                PointerType::to(inputs[index], StorageClass::PushConstant).ty(),
                all,
                &[position],
                b,
            );
            let (value, argument) = (LoadOp::build(part.component_ptr(b), b).value(b), b.remove_argument(entry, index));
            b.replace_uses(argument, value);
        }
    }
}

/// A memref argument in push-constant memory was given a binding like any other, which Vulkan does not allow.
pub(super) fn unbind(module: &mut Body) {
    for variable in module.ops_of::<GlobalVariableOp>().collect::<Vec<_>>() {
        if PointerType::cast(variable.r#type(module)).is_some_and(|ty| ty.storage_class() == StorageClass::PushConstant)
        {
            variable.set_descriptor_set(None, module).set_binding(None, module);
        }
    }
}
