//! Building blocks for lowerings to SPIR-V, the built-in ones and others. They run under a [`SpirvConversion`].

use super::{SpirvConversion, values};
use crate::dialect::memref::Strides;
use crate::dialect::spirv::{self, *};
use crate::ensure;
use crate::ir::{Attr, Builder, Enum, Name, OpClass, OpState, Type, Value};
use crate::rewrite::{Outcome, Rewriter};

const PUSH_CONSTANTS: &str = "__push_constant_var__";

/// A `spirv.GlobalVariable` of this type, for [`Rewriter::add_global`].
pub fn global_variable(ty: PointerType) -> OpState {
    let mut state = GlobalVariableOp::state();
    state.attr("type", Attr::from(ty.ty()));
    state
}

fn find_global(rw: &Rewriter<'_>, wanted: impl Fn(GlobalVariableOp, &crate::ir::Body) -> bool) -> Option<(Name, Type)> {
    let scope = rw.scope();
    let table = scope.symbol_table()?;
    // Globals stand before the functions, of which there may be very many.
    let globals =
        table.top_ops().take_while(|op| op.nested(table).is_none() && !op.has(crate::ir::Traits::FUNCTION, table));
    let global = globals.filter_map(|op| GlobalVariableOp::cast(op, table)).find(|&global| wanted(global, table))?;
    Some((global.sym_name(table), global.r#type(table)))
}

/// The address of the input variable for `builtin`, which is declared with the type `ty` unless the module has one.
pub fn builtin_variable(builtin: BuiltIn, ty: Type, rw: &mut Rewriter<'_>) -> Value {
    let (name, pointer) = find_global(rw, |global, table| global.built_in(table) == Some(builtin.spelling()))
        .unwrap_or_else(|| {
            let (name, pointer) =
                (Name::new(&format!("__builtin__{builtin}__")), PointerType::to(ty, StorageClass::Input));
            let mut state = global_variable(pointer);
            state.attr("built_in", Attr::string(builtin.spelling()));
            rw.add_global(name, state);
            (name, pointer.ty())
        });
    AddressOfOp::build(pointer, name, rw).pointer(rw)
}

/// The value of `builtin`. See [`builtin_variable`].
pub fn load_builtin(builtin: BuiltIn, ty: Type, rw: &mut Rewriter<'_>) -> Value {
    LoadOp::build(builtin_variable(builtin, ty, rw), rw).value(rw)
}

/// Element `offset` of the push constants, seen as `count` integers of the type `ty`.
pub fn load_push_constant(count: u32, offset: u32, ty: Type, rw: &mut Rewriter<'_>) -> Outcome<Value> {
    ensure!(offset < count, "there is no push constant #{offset} among {count}");
    let array = ArrayType::get(
        ty,
        count,
        layout::stride(ty).filter(|_| ty.is_scalar()).ok_or("a push constant must be a number")?,
    );
    let pointer = PointerType::to(StructType::new(&[array.ty()], &[0]).ty(), StorageClass::PushConstant);
    let name = find_global(rw, |global, table| global.r#type(table) == pointer.ty())
        .map_or(Name::new(PUSH_CONSTANTS), |found| found.0);
    rw.add_global(name, global_variable(pointer));
    let (block, indices) = (
        AddressOfOp::build(pointer.ty(), name, rw).pointer(rw),
        [0, offset].map(|at| values::int(Type::I32, at.into(), rw)),
    );
    Ok(LoadOp::build(part_pointer(block, &indices, ty, rw), rw).value(rw))
}

/// `offset` plus each index times its stride, folded as far as it goes. The indices have the type `ty`.
pub fn linearize_index(indices: &[Value], strides: &[i64], offset: i64, ty: Type, rw: &mut Rewriter<'_>) -> Value {
    let mut linear = (offset != 0).then(|| values::int(ty, offset.into(), rw));
    for (&index, &stride) in indices.iter().zip(strides) {
        let step = if stride == 1 { index } else { folded::<IMulOp>(index, values::int(ty, stride.into(), rw), rw) };
        linear = Some(linear.map_or(step, |linear| folded::<IAddOp>(step, linear, rw)));
    }
    linear.unwrap_or_else(|| values::int(ty, 0, rw))
}

pub(super) fn folded<T: OpClass>(a: Value, b: Value, rw: &mut Rewriter<'_>) -> Value {
    let result = values::binary::<T>(a, b, rw);
    result.defining_op(rw).map_or(result, |op| rw.fold(op))
}

/// The pointer to the part of type `part` that `indices` lead to.
pub(super) fn part_pointer(base: Value, indices: &[Value], part: Type, b: &mut Builder<'_>) -> Value {
    let class = PointerType::cast(base.ty(b)).map_or(StorageClass::Function, PointerType::storage_class);
    AccessChainOp::build(PointerType::to(part, class).ty(), base, indices, b).component_ptr(b)
}

/// The position of an element among those of a memref of the type `memref`. The indices are converted ones.
pub(super) fn position(memref: Type, indices: &[Value], rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let layout = Strides::of(memref).filter(Strides::is_static);
    let layout =
        layout.ok_or_else(|| format!("the strides of '{memref}' are not known, and a kernel is passed none"))?;
    Ok(linearize_index(indices, &layout.strides, layout.offset, SpirvConversion::of(rw)?.index_type(), rw))
}

/// The pointer to word `index` of a converted memref.
pub(super) fn word_pointer(base: Value, index: Value, word: Type, b: &mut Builder<'_>) -> Value {
    match spirv::pointee(base.ty(b)) {
        Some(pointee) if pointee == word => PtrAccessChainOp::build(base.ty(b), base, index, &[], b).result(b),
        Some(pointee) if StructType::cast(pointee).is_some() => {
            part_pointer(base, &[values::int(index, 0, b), index], word, b)
        }
        _ => part_pointer(base, &[index], word, b),
    }
}

/// The pointer to one element of `view`, a memref of the source. The indices are converted ones. It is refused where
/// the target lacks the element's type, so that several share a word.
pub fn element_pointer(view: Value, indices: &[Value], rw: &mut Rewriter<'_>) -> Outcome<Value> {
    let memref = view.ty(rw);
    let storage = super::memory::storage_of(view, rw)?;
    ensure!(storage.packed.is_none(), "the target cannot address the elements of '{memref}'");
    Ok(word_pointer(rw.converted(view)?, position(memref, indices, rw)?, storage.word, rw))
}
