//! The `affine` dialect.

mod execute;
mod syntax;

use super::gpu;
use super::memref::{mixed, shape_of};
use crate::ensure;
use crate::ir::check::{SomeValues, types_match};
use crate::ir::{AffineMap, Attr, AttrKind, Body, DYNAMIC, Op, OpClass, Scope, Type, Value, ValueOwner, Verdict};

crate::generated!("dialect.affine");

fn is_set(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::IntegerSet { .. })
}

fn try_map(attr: Attr) -> Option<&'static AffineMap> {
    if let AttrKind::IntegerSet { constraints, .. } = attr.kind() { Some(constraints) } else { AffineMap::of(attr) }
}

/// The map, or the constraints of the set, that a verified op holds.
pub(crate) fn map_of(attr: Attr) -> &'static AffineMap {
    try_map(attr).expect("the op has been verified")
}

/// A load, a store or a prefetch.
pub(crate) struct Access {
    pub stored: Option<Value>,
    pub memref: Value,
    pub map: &'static AffineMap,
    pub operands: Vec<Value>,
}

impl Access {
    pub(crate) fn of(op: Op, body: &Body) -> Option<Access> {
        let group = op.def(body).operands.iter().position(|spec| spec.name == "memref");
        let (group, all) = (group.filter(|_| *op.def(body).dialect == DIALECT)?, op.operands(body));
        let (stored, operands) = (all[..group].first().copied(), all[group + 1..].to_vec());
        Some(Access { stored, memref: all[group], map: map_of(op.attr("map", body)?), operands })
    }
}

/// The lower or the upper bounds of an `affine.parallel`.
pub(crate) struct Bounds<'a> {
    pub map: &'static AffineMap,
    pub operands: &'a [Value],
    /// How many results of the map belong to each loop.
    pub groups: Vec<usize>,
}

impl ParallelOp {
    pub(crate) fn bounds(self, body: &Body) -> [Bounds<'_>; 2] {
        let (lower, operands) = (map_of(self.lower_bounds_map(body)), self.map_operands(body));
        let (first, second) = operands.split_at(lower.inputs().min(operands.len()));
        let sizes = |groups: Attr| {
            let count = groups.ty().and_then(Type::element_count).unwrap_or(0).min(operands.len() + (1 << 10));
            (0..count).filter_map(|at| groups.bits_at(at)).map(|size| size as u32 as usize).collect()
        };
        let upper = map_of(self.upper_bounds_map(body));
        [
            Bounds { map: lower, operands: first, groups: sizes(self.lower_bounds_groups(body)) },
            Bounds { map: upper, operands: second, groups: sizes(self.upper_bounds_groups(body)) },
        ]
    }
}

fn verify_count(map: &AffineMap, operands: &[Value]) -> Verdict {
    ensure!(operands.len() == map.inputs(), "has {} operand(s) for {} input(s)", operands.len(), map.inputs());
    Ok(())
}

/// An argument of a region is no symbol unless it stays the same for a whole function or launch, and is no dimension
/// either unless it is that of an affine loop.
fn verify_inputs(op: Op, map: &AffineMap, operands: &[Value], scope: &Scope<'_>) -> Verdict {
    verify_count(map, operands)?;
    for (index, value) in operands.iter().enumerate() {
        let ValueOwner::Block(block) = value.owner(scope) else { continue };
        let around = std::iter::successors(op.parent(scope), |op| op.parent(scope));
        let mut around = around.take_while(|op| !op.is::<gpu::LaunchOp>(scope));
        let Some(owner) = around.find(|&op| Some(op) == block.parent(scope)) else { continue };
        ensure!(index < map.dims as usize, "has an argument of '{}' as a symbol", owner.name(scope));
        ensure!(*owner.def(scope).dialect == DIALECT, "has an argument of '{}' as a dimension", owner.name(scope));
    }
    Ok(())
}

fn verify_value(map: Attr, operands: &[Value], most: usize, _: &Scope<'_>) -> Verdict {
    let count = map_of(map).results.len();
    ensure!((1..=most).contains(&count), "cannot take a map with {count} results");
    verify_count(map_of(map), operands)
}

fn verify_for(op: ForOp, scope: &Scope<'_>) -> Verdict {
    for (map, operands) in [
        (op.lower_bound_map(scope), op.lower_bound_operands(scope)),
        (op.upper_bound_map(scope), op.upper_bound_operands(scope)),
    ] {
        ensure!(!map_of(map).results.is_empty(), "has a bound with no result");
        verify_inputs(op.op(), map_of(map), operands, scope)?;
    }
    let mut types = op.op().result_types(scope);
    types_match(op.inits(scope), types.iter().copied(), "initial value", "its list of results", scope)?;
    types.insert(0, Type::INDEX);
    types_match(op.region(scope).arguments(scope), types, "region argument", "the loop", scope)
}

fn verify_if(op: IfOp, scope: &Scope<'_>) -> Verdict {
    let has_else = op.else_region(scope).entry(scope).is_some();
    ensure!(op.results(scope).is_empty() || has_else, "has results, so it needs an else region");
    verify_inputs(op.op(), map_of(op.condition(scope)), op.set_operands(scope), scope)
}

fn verify_parallel(op: ParallelOp, scope: &Scope<'_>) -> Verdict {
    let steps = op.steps(scope);
    ensure!(steps.iter().all(|&step| step > 0), "must have positive steps");
    types_match(op.region(scope).arguments(scope), steps.iter().map(|_| Type::INDEX), "counter", "the nest", scope)?;
    for Bounds { map, operands, groups } in op.bounds(scope) {
        let fits = groups.len() == steps.len() && groups.iter().sum::<usize>() == map.results.len();
        ensure!(fits && !groups.contains(&0), "needs both bounds for each of its {} loop(s)", steps.len());
        verify_inputs(op.op(), map, operands, scope)?;
    }
    let (kinds, types) = (op.reductions(scope), op.op().result_types(scope));
    ensure!(kinds.len() == types.len(), "needs a reduction for each result");
    kinds.into_iter().zip(types).try_for_each(|(kind, ty)| super::memref::verify_atomic_kind(kind, ty.element()))
}

fn verify_access(op: Op, memref: Value, map: Attr, operands: &[Value], scope: &Scope<'_>) -> Verdict {
    let (count, rank) = (map_of(map).results.len(), shape_of(memref, scope).len());
    ensure!(count == rank, "has {count} indices for a memref of rank {rank}");
    verify_inputs(op, map_of(map), operands, scope)
}

fn verify_elements(memref: Value, vector: Value, scope: &Scope<'_>) -> Verdict {
    let (memref, vector) = (memref.ty(scope), vector.ty(scope));
    ensure!(memref.element() == vector.element(), "cannot access a '{vector}' in '{memref}'");
    Ok(())
}

fn verify_basis(digits: impl SomeValues, dynamic: &[Value], basis: &[i64], scope: &Scope<'_>) -> Verdict {
    let count = digits.values().len();
    ensure!(count == basis.len() || count == basis.len() + 1, "has {count} digit(s) for a basis of {}", basis.len());
    mixed::verify(dynamic, basis, scope)
}

fn verify_delinearize(op: DelinearizeIndexOp, scope: &Scope<'_>) -> Verdict {
    ensure!(op.static_basis(scope).iter().all(|&size| size > 0 || size == DYNAMIC), "must have a positive basis");
    Ok(())
}
