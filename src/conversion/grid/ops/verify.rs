//! All that the steps rely on, so that each may be given any text.

use rustc_hash::FxHashMap;

use super::{AccessOp, Action, BarrierOp, DIALECT, EntryOp, GetOp, KernelOp, LanesOp, SetOp};
use crate::conversion::grid::flow::Flow;
use crate::conversion::grid::invocation::{Batching, Invocation};
use crate::dialect::llvm::{self, AtomicBinOp, BrOp, CondBrOp, ConstantOp, FenceOp, Form, ReturnOp, ZeroOp};
use crate::ensure;
use crate::ir::{Body, Op, OpClass, Scope, Type, Verdict};

pub(super) fn entry(op: EntryOp, scope: &Scope<'_>) -> Verdict {
    ensure!(op.bindings(scope).len().is_multiple_of(2), "needs a set and a number for each binding");
    Ok(Batching::new(op.workgroup_size(scope), op.subgroup_size(scope)).map(drop)?)
}

fn is_scalar(ty: Type) -> bool {
    ty == llvm::pointer() || ty.is_scalar() && llvm::is_value_type(ty)
}

pub(super) fn kernel(op: KernelOp, scope: &Scope<'_>) -> Verdict {
    op.batching(scope)?;
    Invocation::of(op, scope, op.body(scope))?;
    let (body, mut variables) = (op.body(scope), FxHashMap::default());
    let flow = Flow::of(body)?;
    ensure!(!flow.blocks.is_empty(), "needs a body");
    for block in &flow.blocks {
        let arguments = body.types_of(block.arguments(body));
        ensure!(arguments.into_iter().all(is_scalar), "has a block with an argument that is no scalar");
        block.ops(body).try_for_each(|op| member(op, &mut variables, body).map_err(|error| error.or_at(op, body)))?;
    }
    Ok(())
}

/// An op of a kernel. `variables` has the type of each that was met so far.
fn member(op: Op, variables: &mut FxHashMap<u32, Type>, body: &Body) -> Verdict {
    let (def, is_last_block) = (op.def(body), op.block(body).is_some_and(|block| block.next(body).is_none()));
    let others = [ConstantOp::def(), ZeroOp::def(), FenceOp::def(), BrOp::def(), CondBrOp::def(), ReturnOp::def()];
    let is_own = *def.dialect == DIALECT && def.regions.is_empty();
    ensure!(is_own || Form::of(def).is_some() || others.contains(&def), "cannot be in a grid.kernel");
    ensure!(op.result_types(body).into_iter().all(is_scalar), "must give scalars in a grid.kernel");
    let returns_well = is_last_block && op.operands(body).is_empty();
    ensure!(returns_well || def != ReturnOp::def(), "must end the last block of a grid.kernel, and give nothing");
    let is_followed = op.next(body).is_some_and(|next| next.is::<BrOp>(body));
    ensure!(is_followed || def != BarrierOp::def(), "must be followed by an llvm.br");
    let get = GetOp::cast(op, body).map(|get| (get.variable(body), get.res(body)));
    if let Some((variable, value)) = get.or(SetOp::cast(op, body).map(|set| (set.variable(body), set.value(body)))) {
        let (own, known) = (value.ty(body), *variables.entry(variable).or_insert(value.ty(body)));
        ensure!(own == known, "takes variable {variable} for a '{own}', but it is a '{known}'");
    }
    Ok(())
}

pub(super) fn access(op: AccessOp, scope: &Scope<'_>) -> Verdict {
    let (indices, action) = (scope.types_of(op.indices(scope)), op.action(scope));
    ensure!(indices.len() == op.strides(scope).len(), "needs one stride for each index");
    ensure!(indices.iter().all(|ty| ty.width() <= Some(64)), "has an index of more than 64 bits");
    let (given, loaded) = (scope.types_of(op.values(scope)), op.op().result_types(scope));
    let fits = matches!(
        (action, given.len(), loaded.len()),
        (Action::Load, 0, 1..=16)
            | (Action::Store, 1..=4, 0)
            | (Action::AtomicLoad, 0, 1)
            | (Action::Update, 1, 1)
            | (Action::CompareExchange, 2, 1)
    );
    ensure!(fits, "cannot {action} with {} values and {} results", given.len(), loaded.len());
    let ty = *given.iter().chain(&loaded).next().expect("every action moves a scalar");
    ensure!(given.iter().chain(&loaded).all(|&other| other == ty), "needs scalars of one type");
    let is_plain = action == Action::Load || action == Action::Store;
    if let Some(parts) = op.parts(scope) {
        let is_ordered = parts.is_sorted() && parts.chunks(2).all(|part| part.len() == 2 && part[0] < part[1]);
        let is_inside = parts.first() == Some(&0) && parts.last() <= Some(&op.bytes(scope));
        ensure!(is_plain && ty == Type::I32, "can have parts only if it loads or stores i32s");
        ensure!(is_ordered && is_inside, "needs parts that start at 0, follow each other and lie in its words");
    }
    let is_number = matches!(ty.width(), Some(8 | 16 | 32 | 64));
    ensure!(is_number || is_plain && ty == llvm::pointer(), "cannot work on a '{ty}'");
    let is_right_kind = match op.update(scope) {
        AtomicBinOp::Xchg => action != Action::CompareExchange || ty.is_integer(),
        AtomicBinOp::Fadd | AtomicBinOp::Fmax | AtomicBinOp::Fmin => action == Action::Update && ty.is_float(),
        AtomicBinOp::Nand | AtomicBinOp::Fsub => false,
        _ => action == Action::Update && ty.is_integer(),
    };
    ensure!(is_right_kind, "cannot {action} a '{ty}' by {}", op.update(scope));
    Ok(())
}

pub(super) fn lanes(op: LanesOp, scope: &Scope<'_>) -> Verdict {
    ensure!(!op.values(scope).is_empty(), "needs at least one value");
    Ok(())
}
