//! The offset, the sizes and the strides of a view, as values.

use super::{index, replace};
use crate::conversion::to_spirv::views::{accessed, through};
use crate::dialect::memref::mixed;
use crate::dialect::memref::*;
use crate::ir::{Body, Builder, DYNAMIC, Op, OpClass, Type, Value, Values};

pub(super) use crate::conversion::to_spirv::views::size;

pub(super) struct Layout {
    /// The memref that it is a view of, which is no view itself.
    pub root: Value,
    pub offset: Value,
    pub sizes: Vec<Value>,
    pub strides: Vec<Value>,
}

fn values(values: &[Value], numbers: &[i64]) -> impl FnOnce(&mut Builder<'_>) -> Vec<Value> + use<> {
    let entries = mixed::entries(values, numbers);
    move |b| entries.into_iter().map(|entry| index::value(entry, b)).collect()
}

/// The strides of `sizes` in row-major order, in steps of `unit`.
pub(super) fn dense_strides(sizes: &[Value], mut unit: Value, b: &mut Builder<'_>) -> Vec<Value> {
    let mut strides = vec![unit; sizes.len()];
    for axis in (1..sizes.len()).rev() {
        unit = index::mul(unit, sizes[axis], b);
        strides[axis - 1] = unit;
    }
    strides
}

pub(super) fn is_dense(ty: Type) -> bool {
    matches!(ty.kind(), crate::ir::TypeKind::MemRef { layout: None, .. })
}

fn is_derived(op: Op, body: &Body) -> bool {
    op.is::<SubViewOp>(body) || op.is::<ExpandShapeOp>(body) || op.is::<CollapseShapeOp>(body)
}

fn extract(view: Value, b: &mut Builder<'_>) -> Op {
    let mut types = vec![Type::INDEX; 2 + 2 * shape_of(view, b).len()];
    types[0] = base_type(view.ty(b));
    b.insert(ExtractStridedMetadataOp::state().operands(&[view]).results(&types))
}

impl Layout {
    /// By what the type states, and else by asking at run time.
    pub(super) fn asked(root: Value, b: &mut Builder<'_>) -> Option<Layout> {
        let stated = Strides::of(root.ty(b))?;
        let sizes: Vec<_> = (0..stated.strides.len()).map(|axis| size(root, axis, b)).collect();
        if is_dense(root.ty(b)) {
            return Some(Layout {
                root,
                offset: index::int(0, b),
                strides: dense_strides(&sizes, index::int(1, b), b),
                sizes,
            });
        }
        let op = (!stated.is_static()).then(|| extract(root, b));
        let mut entry = |number, result| match op.filter(|_| number == DYNAMIC) {
            Some(op) => op.result(result, b),
            None => index::int(number, b),
        };
        let strides =
            stated.strides.iter().zip(2 + sizes.len()..).map(|(&stride, result)| entry(stride, result)).collect();
        Some(Layout { root, offset: entry(stated.offset, 1), sizes, strides })
    }

    /// By the ops that make the view.
    fn of(view: Value, b: &mut Builder<'_>) -> Option<Layout> {
        let source = super::alias::source_of(view, b).filter(|&source| Strides::of(source.ty(b)).is_some());
        let Some((op, source)) = view.defining_op(b).zip(source) else { return Layout::asked(view, b) };
        let same = [CastOp::def(), AssumeAlignmentOp::def(), TransposeOp::def(), ReinterpretCastOp::def()];
        if !is_derived(op, b) && !same.contains(&op.def(b)) {
            return Layout::asked(view, b);
        }
        let Layout { root, mut offset, strides: outer, .. } = Layout::of(source, b)?;
        let (rank, mut strides) = (shape_of(view, b).len(), Vec::new());
        let order = TransposeOp::cast(op, b).map(|op| op.order(b));
        let sizes: Vec<_> = (0..rank).map(|axis| size(view, axis, b)).collect();
        if let Some(part) = SubViewOp::cast(op, b) {
            let starts = values(part.offsets(b), part.static_offsets(b))(b);
            let steps = values(part.strides(b), part.static_strides(b))(b);
            for (axis, is_kept) in part.kept_dimensions(b)?.into_iter().enumerate() {
                offset = index::add(offset, index::mul(starts[axis], outer[axis], b), b);
                strides.extend(is_kept.then(|| index::mul(steps[axis], outer[axis], b)));
            }
        } else if let Some(cast) = ReinterpretCastOp::cast(op, b) {
            offset = values(cast.offsets(b), cast.static_offsets(b))(b)[0];
            strides = values(cast.strides(b), cast.static_strides(b))(b);
        } else if let Some(expand) = ExpandShapeOp::cast(op, b) {
            for (group, &unit) in expand.reassociation(b).into_iter().zip(&outer) {
                strides.extend(dense_strides(&sizes[strides.len()..][..group.len()], unit, b));
            }
            strides.resize(rank, index::int(1, b));
        } else if let Some(collapse) = CollapseShapeOp::cast(op, b) {
            let (shape, mut end) = (shape_of(source, b), 0);
            for group in collapse.reassociation(b) {
                end += group.len();
                strides.push(outer[(end - group.len()..end).rfind(|&axis| shape[axis] != 1).unwrap_or(end - 1)]);
            }
        } else {
            strides = order.map_or(outer.clone(), |order| order.into_iter().map(|axis| outer[axis]).collect());
        }
        Some(Layout { root, offset, sizes, strides })
    }

    /// Builds the view of `root` that has this layout, as a `ty`. What the type states is taken from there.
    pub(super) fn view(&self, ty: Type, b: &mut Builder<'_>) -> Value {
        let (stated, shape) = (Strides::of(ty).expect("it has strides"), ty.shape().expect("it is ranked"));
        let open = |values: &[Value], numbers: &[i64]| -> Vec<Value> {
            values.iter().zip(numbers).filter(|each| *each.1 == DYNAMIC).map(|each| *each.0).collect()
        };
        let (offset, sizes) = (open(&[self.offset], &[stated.offset]), open(&self.sizes, shape));
        let strides = open(&self.strides, &stated.strides);
        ReinterpretCastOp::build(ty, self.root, &offset, &sizes, &strides, &[stated.offset], shape, &stated.strides, b)
            .result(b)
    }
}

/// Replaces the numbers that each `memref.extract_strided_metadata` gives, and its base by what `base` gives of the root.
fn resolve(body: &mut Body, base: fn(Value, &mut Builder<'_>) -> Value) {
    for op in body.ops_of::<ExtractStridedMetadataOp>().collect::<Vec<_>>() {
        let b = &mut Builder::before(op.op(), body);
        let Some(Layout { root, offset, sizes, strides }) = Layout::of(op.source(b), b) else { continue };
        replace(op.op(), &[vec![base(root, b), offset], sizes, strides].concat(), b);
    }
}

/// For a kernel, whose memory has layouts that are known.
pub(super) fn resolve_metadata(body: &mut Body) {
    resolve(body, |root, b| {
        let layout = Layout { root, offset: index::int(0, b), sizes: Vec::new(), strides: Vec::new() };
        layout.view(base_type(root.ty(b)), b)
    });
}

/// Erases what computes nothing that is used, from the last op back.
pub(super) fn sweep(body: &mut Body) {
    for op in body.walk().into_iter().rev() {
        if op.regions(body).is_empty() && op.has(crate::ir::Traits::PURE, body) && op.is_dead(body) {
            body.erase(op);
        }
    }
}

pub(super) fn expand(body: &mut Body) {
    resolve(body, |root, b| extract(root, b).result(0, b));
    for op in body.walk() {
        if is_derived(op, body) && Strides::of(op.result(0, body).ty(body)).is_some() {
            let (view, b) = (op.result(0, body), &mut Builder::before(op, body));
            let Some(layout) = Layout::of(view, b) else { continue };
            let new = Layout { root: extract(layout.root, b).result(0, b), ..layout }.view(view.ty(b), b);
            replace(op, &[new], body);
        }
    }
    sweep(body);
}

pub(super) fn fold_aliases(body: &mut Body) {
    for op in body.walk() {
        let is_scalar = *op.def(body).dialect == DIALECT;
        let Some(group) = accessed(op, body) else { continue };
        let b = &mut Builder::before(op, body);
        // The dimensions of a vector are the last ones of the source only if those are kept as they are.
        let keeps_rows = |view: Op, b: &Body| {
            SubViewOp::cast(view, b).is_some_and(|part| {
                part.static_strides(b).iter().all(|&step| step == 1)
                    && part.kept_dimensions(b).is_some_and(|kept| kept.is_sorted())
            })
        };
        while op
            .operand(group, b)
            .defining_op(b)
            .is_some_and(|view| is_derived(view, b) && (is_scalar || keeps_rows(view, b)))
            && let Some((source, indices)) =
                through(op.operand(group, b), &Values::from(op.operand_group(group + 1, b)), b)
        {
            b.set_operand_group(op, group + 1, &indices);
            b.set_operand(op, group, source);
        }
    }
    sweep(body);
}

/// Moves an allocation, with its views, to another memory space.
pub(super) fn move_to_space(allocation: Value, space: Option<crate::ir::Attr>, body: &mut Body) {
    let mut pending = vec![allocation];
    while let Some(view) = pending.pop() {
        body.set_type(view, with_memory_space(view.ty(body), space));
        let results = view.uses(body).flat_map(|each| each.op.results(body));
        pending.extend(results.filter(|result| result.ty(body).is_memref()));
    }
}
