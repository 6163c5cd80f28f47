//! How the interpreter runs the ops that make one view of another, and that ask about a view.

use super::mixed::{self, Mixed};
use super::*;
use crate::ensure;
use crate::interpret::view::{Element, Sizes, View};
use crate::interpret::{Flow, Machine, Step};
use crate::ir::{Attr, Body, DYNAMIC, Diagnostic, Op, Type, Value};

const OVERFLOW: &str = "gives a view whose positions overflow";

fn numbers(values: &[Value], fixed: &[i64], body: &Body, machine: &Machine<'_>) -> Result<Sizes, Diagnostic> {
    let number = |entry| match entry {
        Mixed::Known(number) => Ok(number),
        Mixed::Value(value) => machine.int(value, body),
    };
    mixed::entries(values, fixed).into_iter().map(number).collect()
}

/// Whether the sizes and the layout that the type states are those of the view. The stride of a dimension of one
/// element is never used, and nor is any of an empty view.
fn fits(view: &View, ty: Type) -> bool {
    let agree = |stated: i64, own: i64| stated == DYNAMIC || stated == own;
    let Some(shape) = ty.shape() else { return true };
    let has_sizes = shape.len() == view.sizes.len() && shape.iter().zip(&view.sizes).all(|(&a, &b)| agree(a, b));
    let is_plain = matches!(ty.kind(), crate::ir::TypeKind::MemRef { layout: None, .. });
    let dense = || Strides { strides: View::dense_strides(&view.sizes).to_vec(), offset: 0 };
    let has_layout = |layout: Strides| {
        let strides = layout.strides.iter().zip(&view.strides).zip(&view.sizes);
        agree(layout.offset, view.offset) && strides.into_iter().all(|((&a, &b), &size)| size == 1 || agree(a, b))
    };
    has_sizes
        && (view.span().is_none() || if is_plain { Some(dense()) } else { Strides::of(ty) }.is_some_and(has_layout))
}

fn give(view: &View, result: Value, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (ty, View { sizes, strides, offset, .. }) = (result.ty(body), view);
    ensure!(sizes.iter().all(|&size| size >= 0), "has a negative size: {sizes:?}");
    ensure!(
        fits(view, ty),
        "gives a view of sizes {sizes:?}, strides {strides:?} and offset {offset}, which is no '{ty}'"
    );
    machine.set_view(result, view)
}

/// Any op whose result is the view that its first operand is.
pub(super) fn same_view(op: Op, body: &Body, machine: &mut Machine<'_>) -> Step {
    give(&machine.view(op.operands(body)[0])?, op.result(0, body), body, machine)
}

pub(super) fn dim(op: DimOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (sizes, axis) = (machine.view(op.source(body))?.sizes, machine.int(op.index(body), body)?);
    let size = usize::try_from(axis).ok().and_then(|axis| sizes.get(axis));
    let size = size.ok_or_else(|| format!("asks for dimension {axis} of a memref of rank {}", sizes.len()))?;
    machine.set_int(op.result(body), *size, body);
    Ok(Flow::Next)
}

pub(super) fn rank(op: RankOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    machine.set_int(op.result(body), machine.view(op.memref(body))?.sizes.len() as i64, body);
    Ok(Flow::Next)
}

/// A number that tells allocations apart, and is aligned as any allocation may ask. No memory is there.
pub(super) fn aligned_pointer(op: ExtractAlignedPointerAsIndexOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let view = machine.view(op.source(body))?;
    machine.set_int(op.aligned_pointer(body), ((view.allocation.0 as u32 as i64 + 1) << 36) + view.base, body);
    Ok(Flow::Next)
}

pub(super) fn byte_view(op: ViewOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (source, ty) = (machine.view(op.source(body))?, op.result(body).ty(body));
    let sizes = numbers(op.sizes(body), ty.shape().expect("it is ranked"), body, machine)?;
    let shift = machine.int(op.byte_shift(body), body)?;
    let view = View { base: shift, offset: 0, strides: View::dense_strides(&sizes), sizes, ..source };
    view.check_within(Element::of(ty)?, source.sizes[0] as usize)?;
    let base = source.base.checked_add(source.offset).and_then(|base| base.checked_add(shift)).ok_or(OVERFLOW)?;
    give(&View { base, ..view }, op.result(body), body, machine)
}

pub(super) fn subview(op: SubViewOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let mut view = machine.view(op.source(body))?;
    let offsets = numbers(op.offsets(body), op.static_offsets(body), body, machine)?;
    let sizes = numbers(op.sizes(body), op.static_sizes(body), body, machine)?;
    let steps = numbers(op.strides(body), op.static_strides(body), body, machine)?;
    ensure!(offsets.len() == view.sizes.len(), "takes a part of rank {} of a memref of another", offsets.len());
    for (axis, ((&offset, &size), &step)) in offsets.iter().zip(&sizes).zip(&steps).enumerate() {
        let (whole, last) = (view.sizes[axis], i128::from(offset) + (i128::from(size) - 1) * i128::from(step));
        let is_within = size <= 0 || (0..whole).contains(&offset) && (0..whole.into()).contains(&last);
        ensure!(is_within, "is out of bounds: indices {offset} to {last} in dimension {axis}, of size {whole}");
        let moved = offset.checked_mul(view.strides[axis]).and_then(|shift| shift.checked_add(view.offset));
        (view.offset, view.strides[axis]) = moved.zip(view.strides[axis].checked_mul(step)).ok_or(OVERFLOW)?;
    }
    // The dimensions that are left out are static ones of one element, whose strides are never used.
    let (kept, mut axes) = (op.result(body).ty(body).shape().expect("it is ranked"), 0..sizes.len());
    let axes = kept.iter().map(|&size| axes.find(|&axis| op.static_sizes(body)[axis] != 1 || size == 1));
    let axes: Vec<_> = axes.collect::<Option<_>>().ok_or("leaves out a dimension of more than one element")?;
    (view.sizes, view.strides) = axes.into_iter().map(|axis| (sizes[axis], view.strides[axis])).unzip();
    give(&view, op.result(body), body, machine)
}

pub(super) fn reinterpret_cast(op: ReinterpretCastOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let offset = *numbers(op.offsets(body), op.static_offsets(body), body, machine)?.first().ok_or("has no offset")?;
    let sizes = numbers(op.sizes(body), op.static_sizes(body), body, machine)?;
    let strides = numbers(op.strides(body), op.static_strides(body), body, machine)?;
    give(&View { offset, sizes, strides, ..machine.view(op.source(body))? }, op.result(body), body, machine)
}

/// The dimensions of each group, which are consecutive.
fn groups(reassociation: &[&[Attr]]) -> Vec<std::ops::Range<usize>> {
    let range = |end: &mut usize, group: &&[Attr]| Some(std::mem::replace(end, *end + group.len())..*end);
    reassociation.iter().scan(0, range).collect()
}

fn product(sizes: &[i64]) -> Result<i64, &'static str> {
    sizes.iter().try_fold(1i64, |product, &size| product.checked_mul(size)).ok_or(OVERFLOW)
}

pub(super) fn collapse_shape(op: CollapseShapeOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let source = machine.view(op.src(body))?;
    let mut view = View { sizes: Sizes::new(), strides: Sizes::new(), ..source };
    for group in groups(&op.reassociation(body)) {
        let wide: Vec<_> = group.clone().filter(|&axis| source.sizes[axis] != 1).collect();
        let follows = |pair: &[usize]| {
            source.strides[pair[1]].checked_mul(source.sizes[pair[1]]) == Some(source.strides[pair[0]])
        };
        ensure!(source.span().is_none() || wide.windows(2).all(follows), "joins dimensions that are not contiguous");
        view.strides.push(source.strides[wide.last().copied().unwrap_or(group.end - 1)]);
        view.sizes.push(product(&source.sizes[group])?);
    }
    give(&view, op.result(body), body, machine)
}

pub(super) fn expand_shape(op: ExpandShapeOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let source = machine.view(op.src(body))?;
    let sizes = numbers(op.output_shape(body), op.static_output_shape(body), body, machine)?;
    let mut strides = Sizes::from_elem(1, sizes.len());
    for (axis, group) in groups(&op.reassociation(body)).into_iter().enumerate() {
        let (whole, parts) = (source.sizes[axis], sizes.get(group.clone()).ok_or("has too few sizes")?);
        ensure!(product(parts)? == whole, "splits a dimension of size {whole} into {parts:?}");
        for (stride, dense) in strides[group].iter_mut().zip(View::dense_strides(parts)) {
            *stride = dense.checked_mul(source.strides[axis]).ok_or(OVERFLOW)?;
        }
    }
    give(&View { sizes, strides, ..source }, op.result(body), body, machine)
}

pub(super) fn transpose(op: TransposeOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let source = machine.view(op.source(body))?;
    let (sizes, strides) = op.order(body).into_iter().map(|axis| (source.sizes[axis], source.strides[axis])).unzip();
    give(&View { sizes, strides, ..source }, op.result(body), body, machine)
}

pub(super) fn reshape(op: ReshapeOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let (source, shape) = (machine.view(op.source(body))?, machine.view(op.shape(body))?);
    let (element, mut sizes) = (Element::of(op.shape(body).ty(body))?, Sizes::new());
    for axis in 0..shape.sizes[0] {
        let mut cell = [crate::interpret::Cell::default()];
        execute::access((&shape, element), &[axis], &mut cell, false, machine)?;
        machine.check_defined(&cell, "takes a size from")?;
        sizes.push(element.sort.signed(cell[0].bits));
    }
    ensure!(product(&sizes)? == product(&source.sizes)?, "gives the shape {:?} the sizes {sizes:?}", source.sizes);
    give(&View { strides: View::dense_strides(&sizes), sizes, ..source }, op.result(body), body, machine)
}

pub(super) fn metadata(op: ExtractStridedMetadataOp, body: &Body, machine: &mut Machine<'_>) -> Step {
    let view = machine.view(op.source(body))?;
    machine.set_int(op.offset(body), view.offset, body);
    for (result, &number) in op.dimensions(body).into_iter().zip(view.sizes.iter().chain(&view.strides)) {
        machine.set_int(result, number, body);
    }
    machine.set_view(op.base_buffer(body), &View { offset: 0, sizes: Sizes::new(), strides: Sizes::new(), ..view })
}
