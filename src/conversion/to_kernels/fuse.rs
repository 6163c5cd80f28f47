//! Finds the ops of `linalg` that one kernel can do. A *point* is a position in an op's output. Ops are fused if they
//! have the same points, and each needs of the others only what they give at the same point.

use super::alias::Aliasing;
use super::{distribute, linalg};
use crate::dialect::linalg::Structured;
use crate::dialect::memref::{self, shape_of};
use crate::ir::{Body, DYNAMIC, Op, OpClass, Traits, Value};

/// The most ops of one kernel.
pub(super) const MOST_MEMBERS: usize = 16;
/// The most memrefs of one kernel.
pub(super) const MOST_MEMREFS: usize = 12;

/// Whether the ops of one kernel may stand on both sides of `op`.
pub(super) fn is_inert(op: Op, body: &Body) -> bool {
    op.regions(body).is_empty() && op.has(Traits::PURE.and(Traits::ALLOCATES), body) && op.next(body).is_some()
}

/// Whether only `ops` see what `memref` holds.
pub(super) fn is_local(memref: Value, ops: &[Op], body: &Body) -> bool {
    let is_blind = |op: Op| op.is::<memref::DeallocOp>(body) || op.is::<memref::DimOp>(body) || ops.contains(&op);
    memref::AllocOp::defining(memref, body).is_some() && memref.uses(body).all(|each| is_blind(each.op))
}

/// An op whose parallel loops are the axes of its outputs.
pub(super) struct Member {
    pub nest: Structured,
    /// The loop of each axis.
    pub axes: Vec<usize>,
    pub is_pure: bool,
}

impl Member {
    pub(super) fn of(op: Op, body: &Body) -> Option<Member> {
        let nest = linalg::on_memrefs(op, body).filter(|_| distribute::can_launch(op, body))?;
        let (maps, has_only) =
            (&nest.maps[nest.inputs..], |traits| nest.region.ops(body).all(|op| op.has_only(traits, body)));
        let axes = maps.first()?.picked().filter(|_| maps.iter().all(|map| *map == maps[0]))?;
        let are_parallel = (0..nest.is_reduced.len()).all(|dim| nest.is_reduced[dim] != axes.contains(&dim));
        let (is_pure, only_reads) = (has_only(Traits::PURE), has_only(Traits::PURE.and(Traits::READS_MEMORY)));
        (are_parallel && only_reads).then_some(Member { nest, axes, is_pure })
    }

    pub(super) fn reduces(&self) -> bool {
        self.nest.is_reduced.contains(&true)
    }

    /// Whether this operand is accessed at the point alone.
    pub(super) fn is_at_point(&self, operand: usize) -> bool {
        self.nest.maps[operand].results.iter().map(|result| result.dim()).eq(self.axes.iter().map(|&dim| Some(dim)))
    }

    /// Each memref, with whether it is written and whether it is accessed at the point alone.
    fn accesses<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = (Value, bool, bool)> + 'a {
        let operands = self.nest.operands.iter().enumerate().filter(|each| each.1.ty(body).is_memref());
        operands.map(|(operand, &memref)| (memref, operand >= self.nest.inputs, self.is_at_point(operand)))
    }

    /// Whether it can run in the kernel of `group`, after those.
    pub(super) fn can_join(&self, group: &[Member], aliasing: Aliasing, body: &Body) -> bool {
        let shape = |member: &Member| shape_of(member.nest.outputs()[0], body);
        let earlier: Vec<_> = group.iter().flat_map(|member| member.accesses(body)).collect();
        let pairs = || self.accesses(body).flat_map(|own| earlier.iter().map(move |&other| (own, other)));
        let meet = |own: (Value, bool, bool), other: (Value, bool, bool)| own.0 == other.0 && own.2 && other.2;
        let has_same_points = shape(self) == shape(&group[0]) && !shape(self).contains(&DYNAMIC)
            || pairs().any(|(own, other)| meet(own, other));
        let memrefs: rustc_hash::FxHashSet<_> =
            self.accesses(body).chain(earlier.iter().copied()).map(|each| each.0).collect();
        group.len() < MOST_MEMBERS
            && memrefs.len() <= MOST_MEMREFS
            && group.iter().chain([self]).all(|member| member.is_pure)
            && !(self.reduces() && group.iter().any(Member::reduces))
            && has_same_points
            && pairs().all(|(own, other)| {
                !(own.1 || other.1) || meet(own, other) || !aliasing.may_overlap(own.0, other.0, body)
            })
    }
}
