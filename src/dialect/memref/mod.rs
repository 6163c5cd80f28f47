//! The `memref` dialect.

mod dma;
pub(crate) mod execute;
mod execute_view;
mod layout;
pub(crate) mod mixed;
pub(crate) mod syntax;
mod verify;

pub(crate) use dma::Dma;
pub(crate) use layout::{Strides, memory_space, with_memory_space};
pub(crate) use verify::base_type;

use super::arith::AtomicRMWKind;
use crate::ensure;
use crate::ir::{Attr, Body, DYNAMIC, Op, OpClass, Scope, Type, TypeKind, Value, Verdict};
use crate::rewrite::{NoMatch, Outcome, Rewriter};
use crate::text::{Parsed, Parser, Printer};

crate::generated!("dialect.memref");

pub(crate) fn shape_of(view: Value, body: &Body) -> &'static [i64] {
    view.ty(body).shape().unwrap_or(&[])
}

pub(crate) fn verify_indices(view: Value, indices: &[Value], scope: &Scope<'_>) -> Verdict {
    let rank = shape_of(view, scope).len();
    ensure!(indices.len() == rank, "has {} indices for a memref of rank {rank}", indices.len());
    Ok(())
}

fn verify_allocation(view: Value, sizes: &[Value], scope: &Scope<'_>) -> Verdict {
    mixed::verify(sizes, shape_of(view, scope), scope)
}

fn verify_atomic(op: AtomicRMWOp, scope: &Scope<'_>) -> Verdict {
    verify_atomic_kind(op.kind(scope), op.value(scope).ty(scope))
}

pub(crate) fn verify_atomic_kind(kind: AtomicRMWKind, ty: Type) -> Verdict {
    use AtomicRMWKind as Kind;
    let wants_float =
        matches!(kind, Kind::Addf | Kind::Mulf | Kind::Maximumf | Kind::Minimumf | Kind::Maxnumf | Kind::Minnumf);
    ensure!(kind == Kind::Assign || wants_float == ty.is_float(), "cannot do '{kind}' on '{ty}'");
    Ok(())
}

fn may_be_equal(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}

fn verify_cast(op: CastOp, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (op.source(scope).ty(scope), op.dest(scope).ty(scope));
    let shapes_agree = from.shape().zip(to.shape()).is_none_or(|(a, b)| may_be_equal(a, b));
    let offsets_agree =
        Strides::of(from).zip(Strides::of(to)).is_none_or(|(a, b)| may_be_equal(&[a.offset], &[b.offset]));
    ensure!(shapes_agree && offsets_agree && memory_space(from) == memory_space(to), "cannot cast '{from}' to '{to}'");
    Ok(())
}

impl SubViewOp {
    /// For each dimension of the source, whether the result keeps it. `None` if the sizes do not give the result.
    pub fn kept_dimensions(self, body: &Body) -> Option<Vec<bool>> {
        let (sizes, result) = (self.static_sizes(body), self.result(body).ty(body));
        let (shape, outer, inner) = (result.shape()?, Strides::of(self.source(body).ty(body))?, Strides::of(result)?);
        let stride = |at: usize| Some(layout::product(*outer.strides.get(at)?, *self.static_strides(body).get(at)?));
        // Of several dimensions of size one, the strides tell which is kept; failing that, the first is.
        let attempt = |by_stride: bool| {
            let mut next = 0;
            let kept = sizes.iter().enumerate().map(|(at, &size)| {
                let is_next = shape.get(next) == Some(&size)
                    && (!by_stride || size != 1 || stride(at) == Some(inner.strides[next]));
                next += usize::from(is_next);
                (is_next || size == 1).then_some(is_next)
            });
            kept.collect::<Option<Vec<_>>>().filter(|_| next == shape.len())
        };
        attempt(true).or_else(|| attempt(false))
    }
}

fn verify_view(source: Value, result: Value, counts: [usize; 3], expected: [usize; 3], scope: &Scope<'_>) -> Verdict {
    let (from, to) = (source.ty(scope), result.ty(scope));
    ensure!(
        counts == expected,
        "needs {} offset(s), {} size(s) and {} stride(s)",
        expected[0],
        expected[1],
        expected[2]
    );
    ensure!(from.element() == to.element() && memory_space(from) == memory_space(to), "cannot view '{from}' as '{to}'");
    Ok(())
}

fn verify_subview(op: SubViewOp, scope: &Scope<'_>) -> Verdict {
    let counts = [op.static_offsets(scope), op.static_sizes(scope), op.static_strides(scope)].map(<[i64]>::len);
    verify_view(op.source(scope), op.result(scope), counts, [shape_of(op.source(scope), scope).len(); 3], scope)?;
    ensure!(op.kept_dimensions(scope).is_some(), "has sizes that do not give '{}'", op.result(scope).ty(scope));
    Ok(())
}

fn verify_reinterpret_cast(op: ReinterpretCastOp, scope: &Scope<'_>) -> Verdict {
    let counts = [op.static_offsets(scope), op.static_sizes(scope), op.static_strides(scope)].map(<[i64]>::len);
    let shape = shape_of(op.result(scope), scope);
    verify_view(op.source(scope), op.result(scope), counts, [1, shape.len(), shape.len()], scope)?;
    ensure!(may_be_equal(shape, op.static_sizes(scope)), "has sizes that do not give '{}'", op.result(scope).ty(scope));
    Ok(())
}

fn verify_byte_view(op: ViewOp, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (op.source(scope).ty(scope), op.result(scope).ty(scope));
    ensure!(memory_space(from) == memory_space(to), "cannot view '{from}' as '{to}'");
    verify_allocation(op.result(scope), op.sizes(scope), scope)
}

fn verify_groups(expanded: Value, collapsed: Value, groups: Vec<&[Attr]>, scope: &Scope<'_>) -> Verdict {
    let (many, few) = (shape_of(expanded, scope).len(), shape_of(collapsed, scope).len());
    let in_order = groups.concat().iter().map(|index| index.as_int()).eq((0..many as i128).map(Some));
    let is_partition = groups.len() == few && groups.iter().all(|group| !group.is_empty()) && (in_order || few == 0);
    ensure!(is_partition, "must split the dimensions 0 to {many} in order into {few} group(s)");
    Ok(())
}

fn verify_get_global(op: GetGlobalOp, scope: &Scope<'_>) -> Verdict {
    let (name, ty) = (op.name(scope), op.result(scope).ty(scope));
    let declared = scope.lookup(name).and_then(|(global, table)| Some(GlobalOp::cast(global, table)?.r#type(table)));
    ensure!(declared == Some(ty), "names '@{name}', which is no memref.global of type '{ty}'");
    Ok(())
}

fn parse_initializer(memref: Type, p: &mut Parser<'_>) -> Parsed<Option<Attr>> {
    let tensor = Type::get(TypeKind::Tensor { shape: memref.shape(), element: memref.element(), encoding: None });
    p.eat("=").then(|| if p.eat("uninitialized") { Ok(Attr::unit()) } else { p.dense_of(tensor) }).transpose()
}

fn print_initializer(_: Type, value: Option<Attr>, p: &mut Printer<'_>) {
    if let Some(value) = value {
        let text = value.to_string();
        p.text("= ").text(text.rsplit_once(" : ").map_or("uninitialized", |(elements, _)| elements));
    }
}

fn static_size(view: Value, axis: Attr, rewriter: &Rewriter<'_>) -> Option<Attr> {
    let size = *shape_of(view, rewriter).get(usize::try_from(axis.as_int()?).ok()?)?;
    (size != DYNAMIC).then(|| Attr::int_wrapping(Type::INDEX, size.into()))
}

fn rank_of(view: Value, rewriter: &Rewriter<'_>) -> Attr {
    Attr::int_wrapping(Type::INDEX, shape_of(view, rewriter).len() as i128)
}

fn drop_unread_allocation(op: Op, rewriter: &mut Rewriter<'_>) -> Outcome {
    let view = op.result(0, rewriter);
    let only_writes = |user: Op| {
        user.is::<DeallocOp>(rewriter)
            || StoreOp::cast(user, rewriter).is_some_and(|store| store.value(rewriter) != view)
    };
    let users = view.uses(rewriter).map(|each| only_writes(each.op).then_some(each.op));
    users
        .collect::<Option<Vec<_>>>()
        .ok_or(NoMatch::SILENT)?
        .into_iter()
        .chain([op])
        .try_for_each(|dead| rewriter.replace(dead, &[]))
}
