//! `--grid-widen`: the functions, the tables and the `opwright_kernel` that each `grid.kernel` becomes.

use super::flow::Flow;
use super::invocation::{Batching, Invocation, Memory};
use super::ops::KernelOp;
use super::{promote, widen};
use crate::dialect::llvm::{self, ArrayType, Emit, FuncOp, FuncType, GlobalOp, Linkage, StructType};
use crate::ir::{Attr, Body, Builder, Context, Name, OpClass, Point, Scope, Type, Verdict};
use crate::rewrite::Anchor;
use crate::target::abi;

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let context = anchor.context();
    for kernel in anchor.body.ops_of::<KernelOp>().collect::<Vec<_>>() {
        let (op, body) = (kernel.op(), &mut *anchor.body);
        export(kernel, context, &mut Builder::before(op, body)).map_err(|error| error.or_at(op, body))?;
    }
    Ok(())
}

pub(super) fn table_name(function: Name, index: usize) -> Name {
    Name::new(&format!("{function}.table.{index}"))
}

fn export(kernel: KernelOp, context: &Context, out: &mut Builder<'_>) -> Verdict {
    let (invocation, batching) = (Invocation::of(kernel, out, kernel.body(out))?, kernel.batching(out)?);
    let mut body = out.take_nested(kernel.op()).expect("a kernel is isolated from above");
    widen::split_long_blocks(&mut body);
    let flow = Flow::of(&body)?;
    promote::check_done(&body, &flow)?;

    let name = Name::new(&format!("{}.run", kernel.sym_name(out)));
    let widened =
        widen::widen(&Scope { context, body: &body, owner: None }, &invocation, &flow, batching, name, out.location);
    for (index, memory) in invocation.memories.iter().enumerate() {
        let &Memory::Table(bytes) = memory else { continue };
        let length = bytes.ty().and_then(Type::element_count).expect("a table is a dense constant");
        let table = GlobalOp::build(
            table_name(name, index),
            ArrayType::get(length as i64, Type::I8).ty(),
            Linkage::Private,
            out,
        );
        table.set_constant(true, out);
        table.set_value(Some(bytes), out);
        table.set_alignment(Some(16), out);
    }
    let [none, unaliased] = [&[][..], &[(Name::new("llvm.noalias"), Attr::unit())]].map(Attr::dictionary);
    let promise = |index| if widen::UNALIASED.contains(&index) { unaliased } else { none };
    let promises: Vec<_> = (0..widen::signature().inputs().len()).map(promise).collect();
    define(name, widen::signature(), widened.body, out).set_arg_attrs(Some(&promises), out);
    for part in widened.parts {
        define(part.name, part.ty, part.body, out).set_no_inline(true, out).set_arg_attrs(Some(&part.promises), out);
    }
    for (name, ty, body) in widened.helpers {
        define(name, ty, body, out).set_no_inline(true, out);
    }
    describe(kernel, batching, widened.scratch_size, name, out);
    out.erase(kernel.op());
    Ok(())
}

fn define(name: Name, ty: FuncType, body: Body, out: &mut Builder<'_>) -> FuncOp {
    let function = FuncOp::build(name, ty.ty(), out);
    function.set_linkage(Linkage::Internal, out);
    function.set_no_unwind(true, out);
    // Some CPUs would otherwise have their widest registers split in two, or spilled across cache lines.
    let width = Attr::array(&["prefer-vector-width", "512"].map(Attr::string));
    function.set_passthrough(Some(&[width, Attr::string("stackrealign")]), out);
    out.set_nested(function.op(), Box::new(body));
    function
}

/// The `opwright_kernel`.
fn describe(kernel: KernelOp, batching: Batching, scratch_size: i64, run: Name, out: &mut Builder<'_>) {
    let (mut body, block) = Body::with_block();
    let b = &mut Builder::new(&mut body, Point::End(block), out.location);
    let sizes = batching.workgroup.map(|size| b.i32(size.into()));
    let words = [abi::VERSION, kernel.binding_count(out), kernel.push_constant_size(out), batching.subgroup];
    let mut fields = words.map(|word| b.i32(word.into())).to_vec();
    fields.extend([b.compose(ArrayType::get(3, Type::I32).ty(), &sizes), b.i32(0), b.i64(scratch_size)]);
    fields.push(llvm::AddressOfOp::build(llvm::pointer(), run, b).res(b));
    let ty = StructType::get(false, &b.types_of(&fields)).ty();
    llvm::ReturnOp::build(Some(b.compose(ty, &fields)), b);
    let symbol = kernel.sym_name(out);
    let global = GlobalOp::build(symbol, ty, Linkage::External, out);
    global.set_constant(true, out);
    out.set_attr(global.op(), llvm::DLL_EXPORT, Attr::unit());
    out.set_nested(global.op(), Box::new(body));
}
