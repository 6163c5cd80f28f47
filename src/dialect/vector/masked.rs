//! The hooks of masks, and of the accesses that take one.

use super::*;
use crate::dialect::memref::{Strides, memory_space, verify_indices};
use crate::dialect::scf::yielded;
use crate::ir::check::types_match;
use crate::ir::{AffineExpr, AffineMap, Attr, Body, Name, Op, OpClass, Region};

type Entries = Vec<(Name, Attr)>;

pub(super) fn verify_create(op: CreateMaskOp, scope: &Scope<'_>) -> Verdict {
    let count = shape_of(op.result(scope), scope).len().max(1);
    ensure!(op.bounds(scope).len() == count, "needs {count} bound(s)");
    Ok(())
}

pub(super) fn verify_constant(op: ConstantMaskOp, scope: &Scope<'_>) -> Verdict {
    let (bounds, shape) = (op.mask_dim_sizes(scope), shape_of(op.result(scope), scope));
    let shape = if shape.is_empty() { &[1] } else { shape };
    ensure!(bounds.len() == shape.len(), "needs {} bound(s)", shape.len());
    ensure!(bounds.iter().zip(shape).all(|(bound, &size)| (0..=size).contains(bound)), "has a bound outside its shape");
    ensure!(!bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0), "must have all bounds 0 if one is");
    Ok(())
}

/// The implicit terminator gives the results of the op before it.
pub(super) fn parse_masked(p: &mut Parser<'_>) -> Parsed<Region> {
    let (region, body) = (p.region()?, p.body());
    if let [masked, end] = region.ops(body).collect::<Vec<_>>()[..]
        && end.is::<YieldOp>(body)
        && end.operands(body).is_empty()
    {
        body.set_operand_group(end, 0, &masked.results(body).collect::<Vec<_>>());
    }
    Ok(region)
}

pub(super) fn print_masked(region: Region, p: &mut Printer<'_>) {
    p.region(region);
}

impl MaskOp {
    /// The op that is masked.
    pub(crate) fn masked(self, body: &Body) -> Option<Op> {
        self.mask_region(body).ops(body).next().filter(|op| op.next(body).is_some())
    }
}

/// The shape of the mask that `op` takes, if it takes one.
fn mask_shape(op: Op, body: &Body) -> Option<Vec<i64>> {
    if let Some(transfer) = Transfer::of(op, body) {
        return transfer.mask.is_none().then(|| transfer.mask_shape(body));
    } else if let Some(contraction) = ContractionOp::cast(op, body) {
        return Some(contraction.space(body)?.0);
    }
    let is_reduction = op.is::<ReductionOp>(body) || op.is::<MultiDimReductionOp>(body);
    let is_lanewise = op.is::<OuterProductOp>(body) || op.def(body) == &GatherOp_DEF;
    let vector = if is_reduction { *op.operands(body).first()? } else { op.results(body).find(|_| is_lanewise)? };
    Some(shape_of(vector, body).to_vec())
}

pub(super) fn verify_mask(op: MaskOp, scope: &Scope<'_>) -> Verdict {
    let (region, types) = (op.mask_region(scope), op.op().result_types(scope));
    ensure!(region.ops(scope).count() <= 2, "can mask only one op");
    ensure!(region.terminator(scope).is_some_and(|end| end.is::<YieldOp>(scope)), "must end with 'vector.yield'");
    types_match(yielded(region, scope), types.iter().copied(), "yielded value", "its list of results", scope)?;
    if let Some(passthru) = op.passthru(scope) {
        types_match(&[passthru], types, "passthru", "its list of results", scope)?;
    }
    let Some(masked) = op.masked(scope) else { return Ok(()) };
    ensure!(masked.results(scope).eq(yielded(region, scope).iter().copied()), "must yield the results of its op");
    let shape = mask_shape(masked, scope).ok_or_else(|| format!("cannot mask this '{}'", masked.name(scope)))?;
    ensure!(shape == shape_of(op.mask(scope), scope), "needs a mask of the shape {shape:?}");
    Ok(())
}

/// What reads and writes of a box share.
pub(crate) struct Transfer {
    pub base: Value,
    pub indices: Vec<Value>,
    pub vector: Value,
    pub mask: Option<Value>,
    pub map: &'static AffineMap,
    pub in_bounds: Vec<bool>,
}

impl Transfer {
    pub(crate) fn of(op: Op, body: &Body) -> Option<Transfer> {
        macro_rules! parts {
            ($op:ident, $vector:expr) => {
                Transfer {
                    base: $op.base(body),
                    indices: $op.indices(body).to_vec(),
                    vector: $vector,
                    mask: $op.mask(body),
                    map: AffineMap::of($op.permutation_map(body))?,
                    in_bounds: $op.in_bounds(body),
                }
            };
        }
        if let Some(read) = TransferReadOp::cast(op, body) {
            return Some(parts!(read, op.results(body).next()?));
        }
        let write = TransferWriteOp::cast(op, body)?;
        Some(parts!(write, write.value_to_store(body)))
    }

    /// The dimensions of the vector that a mask has, in the order of those of the memory.
    pub(crate) fn mask_axes(&self) -> Vec<usize> {
        let axis_of = |dim| self.map.results.iter().position(|result| result.dim() == Some(dim));
        (0..self.map.dims as usize).filter_map(axis_of).collect()
    }

    fn mask_shape(&self, body: &Body) -> Vec<i64> {
        let sizes = self.mask_axes().into_iter().filter_map(|axis| shape_of(self.vector, body).get(axis).copied());
        Some(sizes.collect::<Vec<_>>()).filter(|shape| !shape.is_empty()).unwrap_or_else(|| vec![1])
    }

    fn verify(&self, may_broadcast: bool, scope: &Scope<'_>) -> Verdict {
        let (base, ty, results) = (self.base.ty(scope), self.vector.ty(scope), &self.map.results);
        verify_indices(self.base, &self.indices, scope)?;
        let rank = transfer_rank(base, ty).ok_or_else(|| format!("cannot move a '{ty}' through '{base}'"))?;
        let fits = self.map.dims as usize == self.indices.len() && self.map.symbols == 0 && results.len() == rank;
        ensure!(fits, "needs a map from {} dimension(s) to {rank}", self.indices.len());
        let is_broadcast = |result: &&AffineExpr| may_broadcast && **result == AffineExpr::Constant(0);
        let picks = self.mask_axes().len() + results.iter().filter(is_broadcast).count() == rank;
        ensure!(picks, "needs a map that picks each dimension at most once");
        ensure!(self.in_bounds.len() == rank, "needs {rank} entries in 'in_bounds'");
        let row = |ty: Type| {
            Some(
                ty.shape().filter(|_| ty.is_vector()).and_then(<[_]>::last).unwrap_or(&1)
                    * i64::from(ty.element().storage_width()?),
            )
        };
        let is_whole = row(ty).zip(row(base.element())).is_none_or(|(row, each)| each == 0 || row % each == 0);
        ensure!(is_whole, "cannot fill the rows of '{ty}' with the elements of '{base}'");
        let Some(mask) = self.mask else { return Ok(()) };
        let shape = self.mask_shape(scope);
        ensure!(!base.element().is_vector(), "cannot have a mask where the elements are vectors");
        ensure!(shape_of(mask, scope) == shape, "needs a mask of the shape {shape:?}");
        Ok(())
    }
}

pub(super) fn verify_read(op: TransferReadOp, scope: &Scope<'_>) -> Verdict {
    Transfer::of(op.op(), scope).expect("it is a transfer").verify(true, scope)
}

pub(super) fn verify_write(op: TransferWriteOp, scope: &Scope<'_>) -> Verdict {
    Transfer::of(op.op(), scope).expect("it is a transfer").verify(false, scope)
}

/// How many dimensions of `vector` are not those of an element of `base`.
fn transfer_rank(base: Type, vector: Type) -> Option<usize> {
    vector.shape()?.len().checked_sub(base.element().shape().map_or(0, <[_]>::len))
}

/// The attributes that the custom form leaves out. There is no map for a vector of more dimensions than its memory.
fn defaults(base: Type, vector: Type) -> Entries {
    let (dims, rank) = (base.shape().map_or(0, <[_]>::len), transfer_rank(base, vector).unwrap_or(0));
    let map = match dims.checked_sub(rank) {
        Some(first) => Some(AffineMap::picking(dims, first..dims)),
        None if vector.shape() == Some(&[1]) => {
            Some(AffineMap { dims: 0, symbols: 0, results: vec![AffineExpr::Constant(0)] })
        }
        None => None,
    };
    let in_bounds = (Name::new("in_bounds"), Attr::array(&vec![Attr::bool(false); rank]));
    map.map(|map| (Name::new("permutation_map"), map.attr())).into_iter().chain([in_bounds]).collect()
}

fn parse_transfer(is_read: bool, p: &mut Parser<'_>) -> Parsed<(Entries, Type, Type)> {
    let (mut entries, first) = (p.attr_dict()?, p.expect(":").and_then(|()| p.ty())?);
    let second = p.expect(",").and_then(|()| p.ty())?;
    for default in if is_read { defaults(first, second) } else { defaults(second, first) } {
        entries.extend(entries.iter().all(|entry| entry.0 != default.0).then_some(default));
    }
    Ok((entries, first, second))
}

fn print_transfer(entries: &[(Name, Attr)], defaults: &[(Name, Attr)], types: [Type; 2], p: &mut Printer<'_>) {
    let stated: Vec<_> = entries.iter().copied().filter(|entry| !defaults.contains(entry)).collect();
    p.attr_dict(&stated).text(" : ").types(&types);
}

pub(super) fn parse_read(p: &mut Parser<'_>) -> Parsed<(Entries, Type, Type)> {
    parse_transfer(true, p)
}

pub(super) fn print_read(entries: &[(Name, Attr)], base: Type, vector: Type, p: &mut Printer<'_>) {
    print_transfer(entries, &defaults(base, vector), [base, vector], p);
}

pub(super) fn parse_write(p: &mut Parser<'_>) -> Parsed<(Entries, Type, Type, Option<Type>)> {
    let (entries, vector, base) = parse_transfer(false, p)?;
    Ok((entries, vector, base, base.is_tensor().then_some(base)))
}

pub(super) fn print_write(entries: &[(Name, Attr)], vector: Type, base: Type, _: Option<Type>, p: &mut Printer<'_>) {
    print_transfer(entries, &defaults(base, vector), [vector, base], p);
}

/// What the accesses of single lanes share.
pub(crate) struct Lanes {
    pub base: Value,
    pub indices: Vec<Value>,
    /// Those of a gather or a scatter.
    pub offsets: Option<Value>,
    pub mask: Value,
    /// What is stored, or what a lane that is masked off gives.
    pub vector: Value,
    /// Whether only the lanes that are true take up memory.
    pub is_packed: bool,
}

impl Lanes {
    pub(crate) fn of(op: Op, body: &Body) -> Option<Lanes> {
        let def = op.def(body);
        let is_packed = [&ExpandLoadOp_DEF, &CompressStoreOp_DEF].contains(&def);
        let is_indexed = [&GatherOp_DEF, &ScatterOp_DEF].contains(&def);
        (is_packed || is_indexed || [&MaskedLoadOp_DEF, &MaskedStoreOp_DEF].contains(&def)).then_some(())?;
        let &[base, .., mask, vector] = op.operands(body) else { return None };
        let (indices, offsets) = (op.operand_group(1, body).to_vec(), is_indexed.then(|| op.operand_group(2, body)[0]));
        Some(Lanes { base, indices, offsets, mask, vector, is_packed })
    }
}

pub(super) fn verify_lanes(op: Op, scope: &Scope<'_>) -> Verdict {
    let Lanes { base, indices, offsets, mask, vector, .. } = Lanes::of(op, scope).expect("it accesses lanes");
    let (memref, ty) = (base.ty(scope), vector.ty(scope));
    ensure!(memref.element() == ty.element(), "cannot access a '{ty}' in '{memref}'");
    for other in offsets.into_iter().chain([mask]) {
        ensure!(other.ty(scope).shape() == ty.shape(), "has a '{}' for the lanes of '{ty}'", other.ty(scope));
    }
    verify_indices(base, &indices, scope)
}

pub(super) fn verify_type_cast(source: Value, result: Value, scope: &Scope<'_>) -> Verdict {
    let (from, to) = (source.ty(scope), result.ty(scope));
    let is_dense =
        |ty: Type| Strides::of(ty) == ty.shape().and_then(|shape| Strides::of(Type::memref(shape, Type::I8)));
    let sizes = |ty: Type| [ty.shape(), ty.element().shape()].map(|shape| shape.unwrap_or(&[])).concat();
    let is_same = sizes(from) == sizes(to) && from.element().element() == to.element().element();
    let is_plain = is_dense(from) && is_dense(to) && from.element_count().is_some();
    ensure!(is_same && is_plain && memory_space(from) == memory_space(to), "cannot view '{from}' as '{to}'");
    Ok(())
}
