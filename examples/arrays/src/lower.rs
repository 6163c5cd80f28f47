//! `--convert-arr-to-gpu`: each function becomes one on single elements, and a kernel that calls it for each index.

use opwright::dialect::{arith, func, gpu, memref, scf};
use opwright::ir::{Attr, Body, Builder, Mapping, Name, Op, OpClass, Point, Type, Value, Verdict};
use opwright::rewrite::{self, Anchor, Conversion, Legality, Outcome, Patterns, Rewriter};

use crate::{ARR_TO_ARITH, ArrayType, DIALECT, WORKGROUP};

/// An array becomes one of its elements.
struct ToElements;

impl Conversion for ToElements {
    fn legality(&self, op: Op, body: &Body) -> Legality {
        let is_done = *op.def(body).dialect != DIALECT && rewrite::has_converted_types(op, self, body);
        if is_done { Legality::Legal } else { Legality::Illegal }
    }

    fn convert_type(&self, ty: Type) -> Outcome<Type> {
        Ok(ArrayType::cast(ty).map_or(ty, |_| Type::I32))
    }

    fn expand(&self, op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
        rewriter.convert_structure(op)
    }
}

/// The name of a function, the number of its arguments and their length, if it takes and gives arrays of one type.
fn shape(function: func::FuncOp, body: &Body) -> Option<(Name, usize, i64)> {
    let (inputs, &[result]) = function.function_type(body).signature()? else { return None };
    let array = ArrayType::cast(result).filter(|_| inputs.iter().all(|&input| input == result))?;
    Some((function.sym_name(body), inputs.len(), array.length().into()))
}

pub fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let shapes: Vec<_> = anchor.body.ops_of::<func::FuncOp>().filter_map(|op| shape(op, anchor.body)).collect();
    rewrite::convert(anchor, &ToElements, &Patterns::new(anchor.context(), &[&ARR_TO_ARITH]))?;
    for (name, inputs, length) in shapes {
        let function = anchor.body.symbol(name).expect("the conversion keeps each name");
        let element = Name::new(&format!("{name}_element"));
        anchor.body.set_attr(function, "sym_name", Attr::string(element.as_str()));

        let (mut device, block) = Body::with_block();
        let copy = Mapping::default().copy_op(function, anchor.body, &mut device, Point::End(block));
        let buffers = vec![Type::memref(&[length], Type::I32); inputs + 1];
        gpu::FuncOp::build_kernel(
            name,
            &buffers,
            [WORKGROUP, 1, 1],
            &mut Builder::before(copy, &mut device),
            |b, buffers| {
                kernel_body(element, length, buffers, b);
            },
        );

        let module = gpu::ModuleOp::build(name, &mut Builder::before(function, anchor.body));
        anchor.body.set_nested(module.op(), Box::new(device));
        anchor.body.erase(function);
    }
    Ok(())
}

/// Each invocation computes one element of the last buffer from those of the others.
fn kernel_body(element: Name, length: i64, buffers: &[Value], b: &mut Builder<'_>) {
    let (&output, inputs) = buffers.split_last().expect("there is a buffer for the result");
    let index = gpu::GlobalIdOp::build(gpu::Dimension::X, b).result(b);
    let length = arith::ConstantOp::build(Attr::int_wrapping(Type::INDEX, length.into()), b).result(b);
    let is_inside = arith::CmpIOp::build(arith::CmpIPredicate::Ult, index, length, b).result(b);
    let compute = |b: &mut Builder<'_>| {
        let arguments: Vec<_> =
            inputs.iter().map(|&input| memref::LoadOp::build(input, &[index], b).result(b)).collect();
        let result = func::CallOp::build(&[Type::I32], element, &arguments, b).results(b)[0];
        memref::StoreOp::build(result, output, &[index], b);
        []
    };
    scf::IfOp::build_with(is_inside, b, compute, |_| []);
}
