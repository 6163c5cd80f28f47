//! One op on scalars, made total: LLVM leaves some operands without a result, and a CPU traps on others.

use super::{Flattener, math};
use crate::conversion::grid::integer::{IntOp, known};
use crate::conversion::grid::ops::{GetOp, SetOp};
use crate::dialect::llvm::*;
use crate::ir::{OpClass, OpState, Type, Value};

/// Below this, an f32 holds every integer.
const EXACT_QUOTIENT: f64 = (1 << 24) as f64;

impl Flattener<'_> {
    pub(super) fn known(&self, value: Value) -> Option<i64> {
        known(value, &self.out)
    }

    pub(super) fn total(&mut self, mut state: OpState) -> Value {
        let (def, ty) = (state.def, state.results[0]);
        let (first, last) = (state.operands[0], state.operands[state.operands.len() - 1]);
        if def == SelectOp::def()
            && let Some(condition) = self.known(first)
        {
            return if condition == 0 { last } else { state.operands[1] };
        }
        if let Some(expanded) = math::expand(def, &state.operands, self) {
            return expanded;
        }
        if def == FRemOp::def() && ty == Type::F16 {
            return self.half_remainder(first, last);
        } else if def == FRemOp::def() {
            return self.remainder(first, last);
        }
        let widths = self.type_of(first).width().zip(ty.width()).filter(|&(from, to)| from.max(to) <= 64);
        if let Some((op, (from, to))) = IntOp::of(def).zip(widths) {
            let (a, b) = (self.known(first), self.known(last));
            if let Some(result) = a.zip(b).and_then(|(a, b)| op.evaluate(a, b, from, to)) {
                return self.integer(ty, result);
            }
            match (op, b) {
                (IntOp::Shl | IntOp::LShr | IntOp::AShr, _) => {
                    state.operands[1] = self.folded::<AndOp>(last, i64::from(from) - 1)
                }
                (IntOp::UDiv | IntOp::URem, _) => state.operands[1] = self.folded::<UMaxOp>(last, 1),
                (IntOp::SDiv | IntOp::SRem, None | Some(-1 | 0)) => {
                    state.operands[1] = self.safe_divisor(first, last, from)
                }
                _ => {}
            }
        }
        let result = self.out.insert(&mut state).result(0, &self.out);
        if def == FPToSIOp::def() || def == FPToUIOp::def() { self.apply::<FreezeOp>(&[result]) } else { result }
    }

    /// An op that is total already, evaluated now if its first operand is a constant too.
    pub(super) fn folded<T: OpClass>(&mut self, lhs: Value, rhs: i64) -> Value {
        let ty = self.type_of(lhs);
        let result = || IntOp::of(T::def())?.evaluate(self.known(lhs)?, rhs, ty.width()?, ty.width()?);
        match result() {
            Some(result) => self.integer(ty, result),
            None => self.with::<T>(lhs, rhs),
        }
    }

    /// `frem` is a library call for each lane. Unless the quotient is huge, it is at most one too large once it is
    /// truncated, and a fused product gives the rest exactly.
    fn remainder(&mut self, dividend: Value, divisor: Value) -> Value {
        let (ty, variable) = (self.type_of(dividend), self.new_variables(1));
        let [x, y] = [dividend, divisor].map(|value| self.apply::<FAbsOp>(&[value]));
        let quotient = self.apply::<FDivOp>(&[x, y]);
        let whole = self.apply::<FTruncOp>(&[quotient]);
        let less = self.apply::<FNegOp>(&[whole]);
        let rest = self.apply::<FMAOp>(&[less, y, x]);
        let (is_over, mended) = (self.fcmp_with(FCmpPredicate::Olt, rest, 0.0), self.apply::<FAddOp>(&[rest, y]));
        let rest = self.select(is_over, mended, rest);
        SetOp::build(variable, self.apply::<CopySignOp>(&[rest, dividend]), &mut self.out);
        let tests =
            [self.fcmp_with(FCmpPredicate::Olt, whole, EXACT_QUOTIENT), self.fcmp(FCmpPredicate::Ord, rest, rest)];
        let (is_exact, slow, end) = (self.apply::<AndOp>(&tests), self.out.new_block(&[]), self.out.new_block(&[]));
        self.branch(is_exact, end, slow);
        self.start(slow);
        SetOp::build(variable, self.apply::<FRemOp>(&[dividend, divisor]), &mut self.out);
        self.jump(end, &[]);
        self.start(end);
        GetOp::build(ty, variable, &mut self.out).res(&self.out)
    }

    /// A quotient of two f16s is below 2^40, so in f64 its whole part is exact, and so is the rest.
    fn half_remainder(&mut self, dividend: Value, divisor: Value) -> Value {
        let [x, y] = [dividend, divisor].map(|value| self.convert::<FPExtOp>(value, Type::F64));
        let quotient = self.apply::<FDivOp>(&[x, y]);
        let whole = self.apply::<FTruncOp>(&[quotient]);
        let taken = self.apply::<FMulOp>(&[whole, y]);
        let rest = self.apply::<FSubOp>(&[x, taken]);
        let rest = self.apply::<CopySignOp>(&[rest, x]);
        let rest = self.convert::<FPTruncOp>(rest, Type::F32);
        let rest = self.convert::<FPTruncOp>(rest, Type::F16);
        // The divisor may be infinite.
        let is_smaller = self.fcmp_with(FCmpPredicate::Oeq, whole, 0.0);
        self.select(is_smaller, dividend, rest)
    }

    /// One, in place of a divisor that is zero or whose quotient would overflow.
    fn safe_divisor(&mut self, dividend: Value, divisor: Value, width: u32) -> Value {
        let overflows = [
            self.icmp_with(ICmpPredicate::Eq, dividend, -1 << (width - 1)),
            self.icmp_with(ICmpPredicate::Eq, divisor, -1),
        ];
        let traps = [self.apply::<AndOp>(&overflows), self.icmp_with(ICmpPredicate::Eq, divisor, 0)];
        let (traps, one) = (self.apply::<OrOp>(&traps), self.integer(Type::int(width), 1));
        self.select(traps, one, divisor)
    }
}
