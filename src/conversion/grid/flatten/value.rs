//! Ops that compute a value from values. Those that only move parts about leave nothing behind.

use std::ops::Range;

use super::{Call, Flattener, Item, Result, Scalars};
use crate::builtin::UnrealizedConversionCastOp;
use crate::conversion::grid::values::{LOGICAL, lowered_type};
use crate::conversion::spirv_to_llvm::constant;
use crate::dialect::llvm::*;
use crate::dialect::spirv;
use crate::ensure;
use crate::ir::{Attr, Op, OpClass, OpState, Type, Value};

impl Flattener<'_> {
    pub(super) fn zeros(&mut self, ty: Type) -> Result<Scalars> {
        Ok(self.scalar_types(ty)?.iter().map(|&ty| self.null(ty)).collect())
    }

    pub(super) fn constant(&mut self, value: Attr, ty: Type) -> Result<Scalars> {
        let (types, mut bits) = (self.scalar_types(ty)?, Vec::new());
        constant::scalars(value, lowered_type(ty)?, &mut bits)
            .ok_or_else(|| format!("has a {ty} that is not made of numbers"))?;
        if bits.iter().all(|&bits| bits == 0) {
            return self.zeros(ty);
        }
        ensure!(bits.len() == types.len(), "has a constant that mixes numbers and pointers");
        Ok(types.iter().zip(bits).map(|(&ty, bits)| self.number(Attr::from_bits(ty, &[bits]))).collect())
    }

    /// Where the part at `position` lies among the scalars of a `ty`.
    fn span(&mut self, mut ty: Type, position: &[i64]) -> Result<Range<usize>> {
        let mut start = 0;
        for &index in position {
            let part = constant::part_type(ty, index as usize);
            start += match StructType::cast(ty) {
                Some(record) => record.members()[..index as usize]
                    .iter()
                    .map(|&member| Ok(self.scalar_types(member)?.len()))
                    .sum::<Result<_>>()?,
                None => self.scalar_types(part)?.len() * index as usize,
            };
            ty = part;
        }
        Ok(start..start + self.scalar_types(ty)?.len())
    }

    pub(super) fn value_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let body = call.body;
        let Some(ty) = op.results(body).next().map(|result| result.ty(body)) else { return Ok(None) };
        let is_replicate = op.is::<spirv::EXTConstantCompositeReplicateOp>(body);
        if let Some(value) =
            op.result(0, body).constant(body).or_else(|| is_replicate.then(|| op.attr("value", body))?)
        {
            return Ok(Some(self.constant(value, ty)?.into()));
        }
        if let (true, &[source], 1) =
            (op.is::<UnrealizedConversionCastOp>(body), op.operands(body), op.results(body).len())
        {
            ensure!(lowered_type(source.ty(body))? == lowered_type(ty)?, "changes what a value is made of");
            return call.item(source).cloned().map(Some);
        }
        if op.is::<spirv::UndefOp>(body) || op.is::<UndefOp>(body) || op.is::<PoisonOp>(body) || op.is::<ZeroOp>(body) {
            return Ok(Some(self.zeros(ty)?.into()));
        }
        if !std::ptr::eq(op.def(body).dialect, &DIALECT) {
            return Ok(None);
        }
        let operands = op.operands(body).iter().map(|&value| self.scalars(value, call)).collect::<Result<Vec<_>>>()?;
        let scalars = if let Some(extract) = ExtractValueOp::cast(op, body) {
            operands[0][self.span(extract.container(body).ty(body), extract.position(body))?].to_vec()
        } else if let Some(insert) = InsertValueOp::cast(op, body) {
            let span = self.span(ty, insert.position(body))?;
            [&operands[0][..span.start], &operands[1], &operands[0][span.end..]].concat()
        } else if let Some(shuffle) = ShuffleVectorOp::cast(op, body) {
            let both = operands.concat();
            shuffle.mask(body).iter().map(|&position| both[position.max(0) as usize]).collect()
        } else if op.is::<ExtractElementOp>(body) {
            let zero = self.null(ty);
            vec![
                operands[0]
                    .iter()
                    .zip(0..)
                    .fold(zero, |other, (&own, index)| self.if_at(operands[1][0], index, own, other)),
            ]
        } else if op.is::<InsertElementOp>(body) {
            operands[0]
                .iter()
                .zip(0..)
                .map(|(&old, index)| self.if_at(operands[2][0], index, operands[1][0], old))
                .collect()
        } else if op.is::<BitcastOp>(body) {
            self.repack(&operands[0], ty)
        } else if op.is::<PtrToIntOp>(body) || op.is::<IntToPtrOp>(body) || op.is::<AddrSpaceCastOp>(body) {
            let is_logical = |ty| PointerType::cast(ty).is_some_and(|pointer| pointer.address_space() == LOGICAL);
            ensure!(!is_logical(ty) && !is_logical(op.operands(body)[0].ty(body)), "needs a physical pointer");
            vec![self.resize::<ZExtOp>(operands[0][0], if ty.is_integer() { ty } else { Type::I64 })]
        } else if Form::of(op.def(body)).is_none() {
            return Ok(None);
        } else {
            let types = self.scalar_types(ty)?;
            let each = types.iter().enumerate().map(|(index, &ty)| {
                let mut state = OpState::of(op, body);
                // The condition of a select may be one for all.
                state
                    .operands_mut()
                    .iter_mut()
                    .zip(&operands)
                    .for_each(|(own, all)| *own = all[index.min(all.len() - 1)]);
                state.results_mut()[0] = ty;
                self.total(state)
            });
            each.collect()
        };
        Ok(Some(scalars.into()))
    }

    /// `yes` if `position` is `index`, and else `no`.
    fn if_at(&mut self, position: Value, index: i64, yes: Value, no: Value) -> Value {
        match self.known(position) {
            Some(known) => [no, yes][usize::from(known == index)],
            None => {
                let is_here = self.icmp_with(ICmpPredicate::Eq, position, index);
                self.select(is_here, yes, no)
            }
        }
    }

    /// The bits of `scalars`, from the lowest, as those of a `ty`.
    fn repack(&mut self, scalars: &[Value], ty: Type) -> Vec<Value> {
        let (from, to) = (self.type_of(scalars[0]).width().unwrap_or(1), ty.element().width().unwrap_or(1));
        let words: Vec<_> = scalars.iter().map(|&scalar| self.bitcast(scalar, Type::int(from))).collect();
        let part = |start: u32| {
            let pieces = (start..start + to).step_by(from as usize).map(|at| {
                let piece = self.shifted::<LShrOp>(words[(at / from) as usize], at % from);
                let piece = self.resize::<ZExtOp>(piece, Type::int(to));
                self.shifted::<ShlOp>(piece, at - start)
            });
            let pieces: Vec<_> = pieces.collect();
            let word = pieces[1..].iter().fold(pieces[0], |word, &piece| self.apply::<OrOp>(&[word, piece]));
            self.bitcast(word, ty.element())
        };
        (0..from * scalars.len() as u32).step_by(to as usize).map(part).collect()
    }

    fn shifted<T: OpClass>(&mut self, value: Value, bits: u32) -> Value {
        if bits == 0 { value } else { self.with::<T>(value, bits.into()) }
    }
}
