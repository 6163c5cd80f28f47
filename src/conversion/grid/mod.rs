//! Compiles a compute shader for the CPU: to LLVM functions that run whole workgroups, with invocations as SIMD lanes.
//!
//! 1. The rules of [`spirv_to_llvm`](super::spirv_to_llvm) lower every op that computes a value from values.
//! 2. `flatten` writes one invocation as one function of scalars, with explicit addresses.
//! 3. `promote` makes SSA values of its variables, and `divergence` finds how each differs between lanes.
//! 4. `widen` writes the function of the kernel ABI.

mod divergence;
mod flatten;
mod flow;
mod integer;
mod invocation;
mod ops;
mod promote;
mod shape;
mod widen;

use super::spirv_to_llvm::{SPIRV_VALUES_TO_LLVM, constructs, types, volatile::Volatile};
use crate::dialect::llvm::{self, ArrayType, Emit, FuncOp, FuncType, GlobalOp, Linkage, StructType};
use crate::dialect::spirv::{self, StorageClass};
use crate::ensure;
use crate::ir::{
    Attr, Body, Builder, Context, Diagnostic, Location, Module, Name, Op, OpClass, Point, Region, Type, Verdict,
};
use crate::rewrite::{Anchor, Conversion, Legality, Outcome, Patterns, convert};
use crate::target::abi;
use crate::target::spirv::interface::EntryPoint;
use flatten::Program;
use invocation::{Batching, Memory};

/// The largest subgroup.
const MOST_LANES: u32 = 64;
/// The most invocations in a workgroup.
const MOST_INVOCATIONS: u64 = 1 << 16;
/// The address space of pointers that have a region to stay in. Only the first two steps see it.
const LOGICAL: u32 = 1;

/// A `builtin.module` that exports an `opwright_kernel` for each of `entries`.
///
/// `shader` is a `spirv.module` that has no specialization constants.
pub(crate) fn lower(
    context: &Context,
    mut shader: Module,
    entries: &[&EntryPoint],
    subgroup_size: u32,
    prefix: &str,
) -> Result<Module, Diagnostic> {
    let is_valid = subgroup_size.is_power_of_two() && subgroup_size <= MOST_LANES;
    ensure!(is_valid, "the subgroup size on the CPU is a power of two from 1 to {MOST_LANES}, not {subgroup_size}");
    let patterns = Patterns::new(context, &[&SPIRV_VALUES_TO_LLVM]);
    let body = shader.body_mut().ok_or("expected a spirv.module")?;
    let volatile = Volatile::of(body);
    body.isolated_ops().into_iter().for_each(|op| op.nested_mut(body).into_iter().for_each(|body| volatile.mark(body)));
    let merges =
        body.isolated_ops().into_iter().filter_map(|op| Some((op, flatten_constructs(op.nested_mut(body)?)))).collect();
    Anchor::on_root(&mut shader, context, |anchor| convert(anchor, &Values, &patterns))?;

    let program = Program { module: shader.body().ok_or("expected a spirv.module")?, merges };
    let (mut body, block) = Body::with_block();
    let out = &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN);
    entries.iter().try_for_each(|entry| kernel(&program, entry, subgroup_size, prefix, out))?;
    Ok(Module::build(Location::UNKNOWN, |b| {
        b.insert(crate::ir::OpState::new(crate::builtin::ModuleOp::def()).nested(body))
    }))
}

fn flatten_constructs(function: &mut Body) -> constructs::Merges {
    let declared = spirv::flat_constructs(Region::ROOT, function).into_iter().filter_map(|construct| {
        Some((
            construct.header.last_op(function)?,
            construct.merge.into_iter().chain(construct.continue_target).collect(),
        ))
    });
    let mut merges: constructs::Merges = declared.collect();
    merges.extend(constructs::flatten(function));
    merges
}

/// Lowers what there is a rule for, and leaves the rest to `flatten`.
struct Values;

impl Conversion for Values {
    fn legality(&self, op: Op, body: &Body) -> Legality {
        if std::ptr::eq(op.def(body).dialect, &spirv::DIALECT) { Legality::Optional } else { Legality::Legal }
    }

    fn convert_type(&self, ty: Type) -> Outcome<Type> {
        Ok(lowered_type(ty)?)
    }
}

fn lowered_type(ty: Type) -> Result<Type, String> {
    types::convert(ty, &|class| if class == StorageClass::PhysicalStorageBuffer { 0 } else { LOGICAL })
}

fn table_name(function: Name, index: usize) -> Name {
    Name::new(&format!("{function}.table.{index}"))
}

fn kernel(
    program: &Program<'_>,
    entry: &EntryPoint,
    subgroup_size: u32,
    prefix: &str,
    out: &mut Builder<'_>,
) -> Verdict {
    let workgroup =
        entry.workgroup_size.ok_or_else(|| format!("entry point {:?} has no workgroup size", entry.name))?;
    let invocations = workgroup.iter().fold(1u64, |product, &size| product.saturating_mul(size.into()));
    ensure!(
        (1..=MOST_INVOCATIONS).contains(&invocations),
        "a workgroup on the CPU has 1 to {MOST_INVOCATIONS} invocations, not {invocations}"
    );
    let batching = Batching::new(workgroup, subgroup_size);
    let (mut invocation, variables) = flatten::flatten(program, entry, batching)?;
    let flow = flow::Flow::of(&invocation.body)?;
    promote::promote(&mut invocation.body, &flow, variables);

    let symbol = abi::symbol(prefix, &entry.name);
    let name = Name::new(&format!("{symbol}.run"));
    let widened = widen::widen(&invocation, &flow, batching, name);
    for (index, memory) in invocation.memories.iter().enumerate() {
        let &Memory::Table(bytes) = memory else { continue };
        let length = bytes.ty().and_then(Type::element_count).unwrap_or(0);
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
    define(name, widen::signature(), widened.body, out)
        .set_arg_attrs(Some(&[none, none, none, unaliased, unaliased]), out);
    for (name, ty, body) in widened.helpers {
        define(name, ty, body, out).set_no_inline(true, out);
    }
    describe(Name::new(&symbol), entry, batching, widened.scratch_size, name, out);
    Ok(())
}

fn define(name: Name, ty: FuncType, body: Body, out: &mut Builder<'_>) -> FuncOp {
    let function = FuncOp::build(name, ty.ty(), out);
    function.set_linkage(Linkage::Internal, out);
    function.set_no_unwind(true, out);
    // Some CPUs would otherwise have their widest registers split in two.
    function.set_passthrough(Some(&[Attr::array(&["prefer-vector-width", "512"].map(Attr::string))]), out);
    out.set_nested(function.op(), Box::new(body));
    function
}

/// The `opwright_kernel`.
fn describe(symbol: Name, entry: &EntryPoint, batching: Batching, scratch_size: i64, run: Name, out: &mut Builder<'_>) {
    let (mut body, block) = Body::with_block();
    let b = &mut Builder::new(&mut body, Point::End(block), Location::UNKNOWN);
    let sizes = batching.workgroup.map(|size| b.i32(size.into()));
    let words =
        [abi::VERSION.into(), entry.bindings.len() as i64, entry.push_constant_size as i64, batching.subgroup.into()];
    let mut fields = words.map(|word| b.i32(word)).to_vec();
    fields.extend([b.compose(ArrayType::get(3, Type::I32).ty(), &sizes), b.i32(0), b.i64(scratch_size)]);
    fields.push(llvm::AddressOfOp::build(llvm::pointer(), run, b).res(b));
    let ty = StructType::get(false, &b.types_of(&fields)).ty();
    llvm::ReturnOp::build(Some(b.compose(ty, &fields)), b);
    let global = GlobalOp::build(symbol, ty, Linkage::External, out);
    global.set_constant(true, out);
    out.set_attr(global.op(), llvm::DLL_EXPORT, Attr::unit());
    out.set_nested(global.op(), Box::new(body));
}
