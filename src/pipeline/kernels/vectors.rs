//! Passes a vector argument of a Vulkan kernel as a buffer of its elements, since only scalars go by value.

use crate::dialect::{arith, gpu, memref, vector};
use crate::ir::{Attr, Body, Builder, OpClass, Point, Type, TypeKind};

/// The most elements of a vector that can be split.
const LONGEST: usize = 4096;

/// The number of elements of an argument that needs a buffer. Those of 2 to 7 bits would be packed in one.
fn length(ty: Type) -> Option<usize> {
    let is_packed = matches!(ty.element().width(), Some(2..8));
    ty.element_count().filter(|count| ty.is_vector() && !is_packed && (2..=LONGEST).contains(count))
}

pub(super) fn as_buffers(kernel: gpu::FuncOp, module: &mut Body) {
    let (inputs, results) = kernel.function_type(module).signature().expect("a function has a signature");
    let (mut carriers, location) = (inputs.to_vec(), kernel.op().location(module));
    let body = kernel.op().nested_mut(module).expect("a function is isolated from above");
    let Some(entry) = body.entry() else { return };
    for (index, &ty) in inputs.iter().enumerate() {
        let Some(count) = length(ty) else { continue };
        carriers[index] = Type::get(TypeKind::MemRef {
            shape: Some(&[count as i64]),
            element: ty.element(),
            layout: None,
            space: None,
        });
        let (old, buffer) = (body.remove_argument(entry, index), body.insert_argument(entry, index, carriers[index]));
        let start = Point::start(entry, body);
        let b = &mut Builder::new(body, start, location);
        let load = |position: usize| {
            let position = arith::ConstantOp::build(Attr::int_wrapping(Type::INDEX, position as i128), b).result(b);
            memref::LoadOp::build(buffer, &[position], b).result(b)
        };
        let elements: Vec<_> = (0..count).map(load).collect();
        let value = b.emit::<vector::FromElementsOp>(ty, &elements);
        b.replace_uses(old, value);
    }
    kernel.set_function_type(Type::function(&carriers, results), module);
}
