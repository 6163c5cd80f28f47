//! The rules that group and non-uniform ops share.

use super::*;
use crate::ensure;
use crate::ir::{self, Op, Value, Verdict};

pub(super) fn workgroup_or_subgroup(scope: Scope, _: &ir::Scope<'_>) -> Verdict {
    ensure!(
        matches!(scope, Scope::Workgroup | Scope::Subgroup),
        "needs the scope Workgroup or Subgroup, but has {scope}"
    );
    Ok(())
}

pub(super) fn subgroup_only(scope: Scope, _: &ir::Scope<'_>) -> Verdict {
    ensure!(scope == Scope::Subgroup, "needs the scope Subgroup, but has {scope}");
    Ok(())
}

pub(super) fn local_id(id: Value, s: &ir::Scope<'_>) -> Verdict {
    let ty = id.ty(s);
    ensure!(
        matches!(ty.vector_length(), None | Some(2 | 3)),
        "needs a local id of 1, 2 or 3 components, but has '{ty}'"
    );
    Ok(())
}

pub(super) fn sized_if_clustered(operation: GroupOperation, size: Option<Value>, _: &ir::Scope<'_>) -> Verdict {
    ensure!(size.is_some() || operation != GroupOperation::ClusteredReduce, "needs a cluster size for ClusteredReduce");
    Ok(())
}

pub(super) fn cluster_size(size: Option<Value>, s: &ir::Scope<'_>) -> Verdict {
    let Some(size) = size else { return Ok(()) };
    ensure!(constant::is_constant(size, s), "needs a constant or a specialization constant as its cluster size");
    let known = size.constant(s).and_then(ir::Attr::as_uint).unwrap_or(1);
    ensure!(known.is_power_of_two(), "needs a power of two as its cluster size, but has {known}");
    Ok(())
}

pub(super) fn constant_before_1_5(op: Op, id: Value, s: &ir::Scope<'_>) -> Verdict {
    let fits = constant::is_constant(id, s) || TargetEnv::version_around(op, s).is_some_and(|v| v.0 >= Version::V1_5.0);
    ensure!(fits, "needs a constant or a specialization constant as its id before SPIR-V 1.5");
    Ok(())
}
