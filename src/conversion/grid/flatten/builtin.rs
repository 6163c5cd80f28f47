//! The builtin variables of a compute shader.

use super::{Flattener, Result, Scalars};
use crate::conversion::grid::invocation::Input;
use crate::dialect::llvm::*;
use crate::ensure;
use crate::ir::{Type, Value};

impl Flattener<'_> {
    pub(super) fn local_index(&mut self) -> Value {
        let batch = if self.batching.batches() == 1 { self.i32(0) } else { self.input(Input::Batch) };
        let parts = [self.folded::<MulOp>(batch, self.batching.lanes.into()), self.input(Input::Lane)];
        self.apply::<AddOp>(&parts)
    }

    fn local_id(&mut self, axis: u32) -> Value {
        let sizes = self.batching.workgroup.map(i64::from);
        let (inner, [size, outer @ ..]) = sizes.split_at(axis as usize) else { return self.i32(0) };
        if *size == 1 {
            return self.i32(0);
        }
        let index = self.local_index();
        let row = self.with::<UDivOp>(index, inner.iter().product());
        if outer.iter().all(|&size| size == 1) { row } else { self.with::<URemOp>(row, *size) }
    }

    fn global_id(&mut self, axis: u32) -> Value {
        let group = self.input(Input::GroupId(axis));
        let parts = [self.with::<MulOp>(group, self.batching.workgroup[axis as usize].into()), self.local_id(axis)];
        self.apply::<AddOp>(&parts)
    }

    pub(super) fn builtin(&mut self, name: &str, ty: Type) -> Result<Scalars> {
        let (batching, axes) = (self.batching, [0, 1, 2]);
        let values = match name.trim_end_matches("KHR") {
            "LocalInvocationId" => axes.map(|axis| self.local_id(axis)).to_vec(),
            "GlobalInvocationId" => axes.map(|axis| self.global_id(axis)).to_vec(),
            "WorkgroupId" => axes.map(|axis| self.input(Input::GroupId(axis))).to_vec(),
            "NumWorkgroups" => axes.map(|axis| self.input(Input::GroupCount(axis))).to_vec(),
            "WorkgroupSize" => batching.workgroup.map(|size| self.i32(size.into())).to_vec(),
            "LocalInvocationIndex" => vec![self.local_index()],
            "SubgroupSize" | "SubgroupMaxSize" => vec![self.i32(batching.subgroup.into())],
            "NumSubgroups" => vec![self.i32(batching.invocations().div_ceil(batching.subgroup).into())],
            "SubgroupLocalInvocationId" => vec![self.lane_in_subgroup()],
            "SubgroupId" => {
                let index = self.local_index();
                vec![self.with::<UDivOp>(index, batching.subgroup.into())]
            }
            "DeviceIndex" => vec![self.i32(0)],
            "SubgroupEqMask" => self.lane_mask(1, false),
            "SubgroupGeMask" => self.lane_mask(-1, false),
            "SubgroupGtMask" => self.lane_mask(-2, false),
            "SubgroupLeMask" => self.lane_mask(-2, true),
            "SubgroupLtMask" => self.lane_mask(-1, true),
            _ => {
                return Err(format!("names the builtin {name}, which a compute shader on the CPU does not have").into());
            }
        };
        let types = self.scalar_types(ty)?;
        ensure!(
            types.len() == values.len() && types.iter().all(|ty| ty.is_integer()),
            "names the builtin {name}, which cannot be a {ty}"
        );
        Ok(values.into_iter().zip(&*types).map(|(value, &ty)| self.resize::<ZExtOp>(value, ty)).collect())
    }

    fn lane_mask(&mut self, bits: i64, is_inverted: bool) -> Vec<Value> {
        let bits = self.lanes_from_own(bits, is_inverted);
        self.ballot_words(bits)
    }
}
