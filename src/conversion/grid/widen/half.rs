//! Arithmetic on f16 that LLVM would leave to the C library. Most is done in f32, and rounded once.

use super::Widener;
use super::blocks::Blocks;
use crate::dialect::llvm::*;
use crate::ir::{Body, Builder, OpClass, OpState, Type, Value, Values};

pub(super) fn has_halves(body: &Body) -> bool {
    body.unordered_ops().flat_map(|op| op.results(body)).any(|result| result.ty(body) == Type::F16)
}

/// `maxnum` or `minnum`. LLVM would do those in f16 wherever it finds that both operands come from there.
pub(super) fn extreme(is_greater: bool, operands: &[Value], out: &mut Builder<'_>) -> Value {
    let (a, b) = (operands[0], operands[1]);
    let order = if is_greater { FCmpPredicate::Oge } else { FCmpPredicate::Ole };
    let reasons = [out.fcmp(order, a, b), out.fcmp(FCmpPredicate::Uno, b, b)];
    let is_first = out.apply::<OrOp>(&reasons);
    out.select(is_first, a, b)
}

impl Widener<'_> {
    /// The result of an op on operands that are already widened, if it is such an op.
    pub(super) fn half_precision(&mut self, state: &mut OpState) -> Option<Value> {
        let (def, first) = (state.def, *state.operands.first()?);
        let (from, to) = (self.type_of(first).element(), state.results[0].element());
        if self.has_halves && (def == MinNumOp::def() || def == MaxNumOp::def()) {
            return Some(extreme(def == MaxNumOp::def(), &state.operands, &mut self.out));
        }
        if def == FPTruncOp::def() && (from, to) == (Type::F64, Type::F16) {
            let near = self.convert::<FPTruncOp>(first, Type::F32);
            let back = self.convert::<FPExtOp>(near, Type::F64);
            let error = self.apply::<FSubOp>(&[first, back]);
            let odd = self.rounded_to_odd(near, error);
            return Some(self.convert::<FPTruncOp>(odd, Type::F16));
        }
        // The first two keep a NaN's bits, and the last rounds twice as it is.
        let is_plain = [FAbsOp::def(), CopySignOp::def(), FMulAddOp::def()].contains(&def);
        (to == Type::F16 && Form::of(def) == Some(Form::Intrinsic) && !is_plain).then_some(())?;
        let operands: Values = state.operands.iter().map(|&operand| self.extended(operand)).collect();
        state.operands_mut().copy_from_slice(&operands);
        state.results_mut()[0] = self.type_of(operands[0]);
        let wide = self.out.insert(state).result(0, &self.out);
        let result = self.convert::<FPTruncOp>(wide, Type::F16);
        Some(if def == FMAOp::def() { self.rounded_once(&operands, wide, result) } else { result })
    }

    fn extended(&mut self, half: Value) -> Value {
        self.extensions.get(&half).copied().unwrap_or_else(|| self.convert::<FPExtOp>(half, Type::F32))
    }

    /// `sum` is the f32 nearest to `a * b + c`, and `result` the f16 nearest to that. It can be wrong only if `sum`
    /// lies halfway between two f16s, and then it differs from `result`, but in none of the lowest 12 bits.
    fn rounded_once(&mut self, operands: &[Value], sum: Value, result: Value) -> Value {
        let back = self.convert::<FPExtOp>(result, Type::F32);
        let bits = [sum, back].map(|value| self.convert::<BitcastOp>(value, Type::I32));
        let lost = self.apply::<XOrOp>(&bits);
        let zero = self.integer(lost.ty(&self.out), 0);
        let negated = self.apply::<SubOp>(&[zero, lost]);
        let lowest = self.apply::<AndOp>(&[lost, negated]);
        let doubts = self.icmp_with(ICmpPredicate::Sgt, lowest, 0xfff);
        let doubt = self.any(doubts);
        let is_right = self.not(doubt);
        let mended = |this: &mut Self| {
            // The product is exact. Whichever addend is larger gives the error exactly, and the other never opposes it.
            let (product, addend) = (this.apply::<FMulOp>(&operands[..2]), operands[2]);
            let errors = [(product, addend), (addend, product)].map(|(one, other)| {
                let taken = this.apply::<FSubOp>(&[sum, one]);
                this.apply::<FSubOp>(&[other, taken])
            });
            let error = this.apply::<FAddOp>(&errors);
            let odd = this.rounded_to_odd(sum, error);
            let result = this.convert::<FPTruncOp>(odd, Type::F16);
            Values::from_slice(&[result, this.convert::<FPExtOp>(result, Type::F32)])
        };
        let both = self.mostly(is_right, |_| Values::from_slice(&[result, back]), mended);
        self.extensions.insert(both[0], both[1]);
        both[0]
    }

    /// Of the two f32s round `near + error`, the odd one. Rounding that to f16 is like rounding the exact number.
    fn rounded_to_odd(&mut self, near: Value, error: Value) -> Value {
        let (above, below) =
            (self.fcmp_with(FCmpPredicate::Ogt, error, 0.0), self.fcmp_with(FCmpPredicate::Olt, error, 0.0));
        let bits = self.convert::<BitcastOp>(near, Type::I32);
        let is_negative = self.icmp_with(ICmpPredicate::Slt, bits, 0);
        let (is_smaller, is_inexact) = (self.select(is_negative, above, below), self.apply::<OrOp>(&[above, below]));
        let (less, last) =
            (self.convert::<SExtOp>(is_smaller, Type::I32), self.convert::<ZExtOp>(is_inexact, Type::I32));
        let truncated = self.apply::<AddOp>(&[bits, less]);
        let odd = self.apply::<OrOp>(&[truncated, last]);
        self.convert::<BitcastOp>(odd, Type::F32)
    }
}
