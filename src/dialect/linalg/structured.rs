//! Every op of `linalg` that has a region, seen as the `linalg.generic` that it stands for.

use super::named::Named;
use super::*;
use crate::dialect::memref::shape_of;
use crate::ensure;
use crate::ir::check::types_match;
use crate::ir::{AffineMap, Body, DYNAMIC, Diagnostic, Op, OpClass, OpDef, Region, Scope, Value, Verdict};

/// A loop nest, and which element of each operand its region gets.
#[derive(Clone)]
pub(crate) struct Structured {
    pub op: Op,
    /// The inputs, and then the outputs.
    pub operands: Vec<Value>,
    pub inputs: usize,
    pub maps: Vec<AffineMap>,
    /// For each loop.
    pub is_reduced: Vec<bool>,
    pub region: Region,
}

/// How many of its `operands` are outputs, for an op that has them in one list.
pub(super) fn output_count(def: &OpDef, operands: usize) -> usize {
    if def == ReduceOp::def() { operands / 2 } else { operands.min(1) }
}

fn is_structured(op: Op, body: &Body) -> bool {
    *op.def(body).dialect == DIALECT && !op.regions(body).is_empty()
}

/// The map that leaves out the dimensions `dropped`.
fn without(rank: usize, dropped: &[i64]) -> Result<AffineMap, Diagnostic> {
    let map = AffineMap::picking(rank, (0..rank).filter(|&dim| !dropped.contains(&(dim as i64))));
    ensure!(map.results.len() + dropped.len() == rank, "must name dimensions below {rank}, each at most once");
    Ok(map)
}

/// The maps that a named product states may leave out and reorder the loops that its own have, but not the reduced.
fn verify_stated(stated: &[AffineMap], own: &[AffineMap]) -> Verdict {
    for (index, (stated, own)) in stated.iter().zip(own).enumerate() {
        let (loops, last) = (stated.picked().unwrap_or_default(), own.dims as usize - 1);
        let is_within = !loops.is_empty() && loops.iter().all(|&dim| own.uses(dim)) && stated.dims == own.dims;
        let keeps_batch = own.dims < 4 || !own.uses(0) || loops.len() < 3 || loops[0] == 0;
        let is_whole = if index < 2 { loops.contains(&last) } else { loops.len() == own.results.len() };
        ensure!(is_within && keeps_batch && is_whole, "cannot index operand #{index} by {}", stated.attr());
    }
    Ok(())
}

impl Structured {
    /// That of a verified op.
    pub(crate) fn of(op: Op, body: &Body) -> Option<Structured> {
        is_structured(op, body).then(|| Structured::read(op, body).ok()).flatten()
    }

    fn read(op: Op, body: &Body) -> Result<Structured, Diagnostic> {
        let (def, operands) = (op.def(body), op.operands(body).to_vec());
        let outputs =
            if def.sized_operands { op.operand_group(1, body).len() } else { output_count(def, operands.len()) };
        let (inputs, rank_of) = (operands.len() - outputs, |value: &Value| shape_of(*value, body).len());
        let (rank, stated) = (operands.last().map_or(0, rank_of), op.attr("indexing_maps", body));
        let stated = stated.filter(|_| def.attr_index("indexing_maps").is_some()).and_then(Attr::as_array);
        let stated = stated.map(|maps| maps.iter().filter_map(|&map| AffineMap::of(map).cloned()).collect::<Vec<_>>());
        let all = AffineMap::picking(rank, 0..rank);
        let maps = if let Some(row) = Named::of(def, op.attr("kind", body)) {
            row.check_counts(inputs, outputs)?;
            let own = row.maps(op, rank, body)?;
            stated.iter().filter(|_| row.loops != "*").try_for_each(|stated| verify_stated(stated, &own))?;
            stated.unwrap_or(own)
        } else if let Some(reduce) = ReduceOp::cast(op, body) {
            let (rank, dimensions) = (operands.first().map_or(0, rank_of), reduce.dimensions(body));
            ensure!(
                dimensions.is_sorted() && inputs == outputs,
                "needs sorted dimensions, and an output for each input"
            );
            [vec![AffineMap::picking(rank, 0..rank); inputs], vec![without(rank, dimensions)?; outputs]].concat()
        } else if let Some(broadcast) = BroadcastOp::cast(op, body) {
            vec![without(rank, broadcast.dimensions(body))?, all]
        } else if let Some(transpose) = TransposeOp::cast(op, body) {
            let order = transpose.permutation(body);
            ensure!(without(rank, order)?.results.is_empty(), "must name each dimension once");
            vec![
                AffineMap::picking(rank, (0..rank as i64).filter_map(|dim| order.iter().position(|&own| own == dim))),
                all,
            ]
        } else {
            stated.unwrap_or_else(|| vec![all; operands.len()])
        };
        ensure!(maps.len() == operands.len(), "has {} operand(s), but {} indexing map(s)", operands.len(), maps.len());
        let is_reduced = match (GenericOp::cast(op, body), maps.last()) {
            (Some(op), _) => op.iterator_types(body).into_iter().map(|kind| kind == IteratorType::Reduction).collect(),
            (None, Some(output)) => (0..output.dims as usize).map(|dim| !output.uses(dim)).collect(),
            (None, None) => return Err("needs an output".into()),
        };
        Ok(Structured { op, operands, inputs, maps, is_reduced, region: op.regions(body)[0] })
    }

    pub(crate) fn outputs(&self) -> &[Value] {
        &self.operands[self.inputs..]
    }

    /// Each operand and dimension of it that has the size of this loop.
    pub(crate) fn extents(&self, dim: usize) -> impl Iterator<Item = (Value, usize)> + '_ {
        self.operands.iter().zip(&self.maps).flat_map(move |(&operand, map)| {
            let axes = map.results.iter().enumerate().filter(move |(_, result)| result.dim() == Some(dim));
            axes.map(move |(axis, _)| (operand, axis))
        })
    }

    /// The size of a loop, if a type states it.
    pub(crate) fn known_size(&self, dim: usize, body: &Body) -> Option<i64> {
        self.extents(dim).map(|(operand, axis)| shape_of(operand, body)[axis]).find(|&size| size != DYNAMIC)
    }

    /// Where the sizes of all loops are known, each index must stay within its operand, and a loop must fill it.
    fn verify_sizes(&self, body: &Body) -> Verdict {
        let last = (0..self.is_reduced.len())
            .map(|dim| self.known_size(dim, body).filter(|&size| size > 0).map(|size| size - 1));
        let Some(last) = last.collect::<Option<Vec<_>>>() else { return Ok(()) };
        for (index, (&operand, map)) in self.operands.iter().zip(&self.maps).enumerate() {
            for (axis, (result, &size)) in map.results.iter().zip(shape_of(operand, body)).enumerate() {
                let ends = result.evaluate(&vec![0; last.len()]).zip(result.evaluate(&last));
                let Some((first, last)) = ends.filter(|_| size != DYNAMIC) else { continue };
                let (least, most) = (first.min(last), first.max(last));
                let fits = least >= 0 && if result.dim().is_some() { most == size - 1 } else { most < size };
                ensure!(
                    fits,
                    "takes the indices {least} to {most} in dimension {axis} of operand #{index}, of size {size}"
                );
            }
        }
        Ok(())
    }
}

pub(super) fn verify(op: Op, scope: &Scope<'_>) -> Verdict {
    let nest = Structured::read(op, scope)?;
    let (loops, element) = (nest.is_reduced.len(), |value: &Value| value.ty(scope).element());
    for (map, &operand) in nest.maps.iter().zip(&nest.operands) {
        let rank = shape_of(operand, scope).len();
        let fits = map.dims as usize == loops && map.results.len() == rank;
        ensure!(fits, "has the indexing map {}, which does not take {loops} loop(s) to rank {rank}", map.attr());
    }
    nest.verify_sizes(scope)?;
    let elements = nest.operands.iter().map(element);
    types_match(nest.region.arguments(scope), elements, "region argument", "its list of operands", scope)?;
    ensure!(
        nest.region.terminator(scope).is_some_and(|last| last.is::<YieldOp>(scope)),
        "must end its region with 'linalg.yield'"
    );
    Ok(())
}

fn around(op: Op, scope: &Scope<'_>) -> Result<Structured, Diagnostic> {
    Ok(op.parent(scope).and_then(|parent| Structured::of(parent, scope)).ok_or("must stand in an op of 'linalg'")?)
}

pub(super) fn verify_yield(op: YieldOp, scope: &Scope<'_>) -> Verdict {
    let nest = around(op.op(), scope)?;
    let elements = nest.outputs().iter().map(|value| value.ty(scope).element());
    types_match(op.values(scope), elements, "yielded value", "the list of outputs", scope)
}

pub(super) fn verify_index(op: IndexOp, scope: &Scope<'_>) -> Verdict {
    let (dim, loops) = (op.dim(scope), around(op.op(), scope)?.is_reduced.len());
    ensure!(dim < loops as i64, "names loop {dim} of {loops}");
    Ok(())
}
