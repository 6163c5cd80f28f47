//! The hooks of products and reductions over several dimensions.

use super::*;
use crate::dialect::linalg::map_iterators;
use crate::ir::{AffineMap, Attr, Body, Enum, Name, OpClass};

type Header = (Value, Value, Value, Vec<(Name, Attr)>);

pub(super) fn parse_header(p: &mut Parser<'_>) -> Parsed<Header> {
    let leading = p.attr()?.as_dictionary();
    let mut entries =
        leading.ok_or_else(|| p.error("expected a dictionary with 'indexing_maps' before this"))?.to_vec();
    map_iterators(&mut entries, |item| IteratorType::from_spelling(item.as_str()?).map(Enum::attr));
    let [lhs, rhs, acc] = p.operands()?[..] else { return Err(p.error("expected three operands before this")) };
    entries.extend(p.attr_dict()?);
    Ok((lhs, rhs, acc, entries))
}

pub(super) fn print_header(lhs: Value, rhs: Value, acc: Value, entries: &[(Name, Attr)], p: &mut Printer<'_>) {
    let (mut own, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| ContractionOp::def().attr_index(entry.0.as_str()).is_some());
    map_iterators(&mut own, |item| IteratorType::from_attr(item).map(|kind| Attr::string(kind.spelling())));
    p.attr_dict(&own).text(" ").values(&[lhs, rhs, acc]).attr_dict(&others);
}

impl ContractionOp {
    /// The size of each loop, and the loops that each operand's dimensions are. `None` if the maps do not fit.
    pub(crate) fn space(self, body: &Body) -> Option<(Vec<i64>, Vec<Vec<usize>>)> {
        let mut sizes = vec![None; self.iterator_types(body).len()];
        let loops = |map| AffineMap::of(map).filter(|map| map.inputs() == sizes.len() && map.symbols == 0)?.picked();
        let picked: Vec<_> = self.indexing_maps(body).into_iter().map(loops).collect::<Option<_>>()?;
        (picked.len() == 3).then_some(())?;
        for (index, (loops, &operand)) in picked.iter().zip(self.op().operands(body)).enumerate() {
            let shape = Some(shape_of(operand, body)).filter(|shape| shape.len() == loops.len())?;
            for (&dim, &size) in loops.iter().zip(shape) {
                sizes[dim] = sizes[dim].or((index < 2).then_some(size)).filter(|&known| known == size);
                sizes[dim]?;
            }
        }
        Some((sizes.into_iter().collect::<Option<_>>()?, picked))
    }
}

pub(super) fn verify(op: ContractionOp, scope: &Scope<'_>) -> Verdict {
    let (element, kinds) = (op.lhs(scope).ty(scope).element(), op.iterator_types(scope));
    ensure!(element == op.rhs(scope).ty(scope).element(), "needs factors with one type of element");
    ensure!(!element.is_integer() || element.is_signless(), "takes only signless integers");
    ensure!(op.acc(scope).ty(scope).element().is_scalar(), "needs a number or a vector as its accumulator");
    let (_, picked) = op.space(scope).ok_or("needs three maps that pick loops of one size for each dimension")?;
    let is_reduced = |dim: &usize| kinds[*dim] == IteratorType::Reduction;
    ensure!(
        (0..kinds.len()).all(|dim| !is_reduced(&dim) || !picked[2].contains(&dim)),
        "cannot keep a loop that it reduces"
    );
    ensure!(
        picked[0].iter().any(|dim| is_reduced(dim) && picked[1].contains(dim)),
        "must reduce a loop of both factors"
    );
    verify_kind(op.kind(scope).spelling(), op.result(scope).ty(scope))
}

fn outer_type(lhs: Type, rhs: Type) -> Option<Type> {
    match (lhs.shape().filter(|_| lhs.is_vector())?, rhs.shape()) {
        ([_], None) => Some(lhs),
        (&[rows], Some(&[columns])) if rhs.is_vector() => Some(with_shape(lhs, &[rows, columns])),
        _ => None,
    }
}

pub(super) fn parse_outer(p: &mut Parser<'_>) -> Parsed<(Type, Type, Type)> {
    let (lhs, rhs) = (p.ty()?, p.expect(",").and_then(|()| p.ty())?);
    Ok((lhs, rhs, outer_type(lhs, rhs).ok_or_else(|| p.error("expected vectors of rank 1 before this"))?))
}

pub(super) fn print_outer(lhs: Type, rhs: Type, _: Type, p: &mut Printer<'_>) {
    p.types(&[lhs, rhs]);
}

pub(super) fn verify_outer(op: OuterProductOp, scope: &Scope<'_>) -> Verdict {
    let (lhs, rhs, ty) = (op.lhs(scope).ty(scope), op.rhs(scope).ty(scope), op.result(scope).ty(scope));
    ensure!(outer_type(lhs, rhs) == Some(ty), "cannot make a '{ty}' of a '{lhs}' and a '{rhs}'");
    verify_kind(op.kind(scope).spelling(), ty)
}

fn verify_reduced(source: Value, dims: &[i64], result: Value, scope: &Scope<'_>) -> Verdict {
    let (shape, ty) = (shape_of(source, scope), result.ty(scope));
    ensure!(dims.iter().all(|dim| (0..shape.len() as i64).contains(dim)), "reduces a dimension that its source lacks");
    let kept = (0..).zip(shape).filter(|(dim, _)| !dims.contains(dim)).map(|(_, size)| size);
    ensure!(kept.eq(shape_of(result, scope)), "cannot reduce '{}' to '{ty}' so", source.ty(scope));
    Ok(())
}

pub(super) fn verify_reduction(op: MultiDimReductionOp, scope: &Scope<'_>) -> Verdict {
    verify_reduced(op.source(scope), op.reduction_dims(scope), op.result(scope), scope)
}

pub(super) fn verify_scan(op: ScanOp, scope: &Scope<'_>) -> Verdict {
    verify_reduced(op.source(scope), &[op.reduction_dim(scope)], op.initial_value(scope), scope)?;
    verify_kind(op.kind(scope).spelling(), op.source(scope).ty(scope))
}
