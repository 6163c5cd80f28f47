//! Finds the range of every integer value of a body, in one pass. What a loop carries may have any value.

use crate::dialect::range::{InferIntRangeOp, IntRange, RangeQuery};
use crate::dialect::scf;
use crate::ir::{Op, OpClass, Region, Scope, Value};

/// The ranges of the values of one body, as it was when they were computed.
pub struct Ranges(Vec<Option<IntRange>>);

impl Ranges {
    /// Computes them.
    pub fn new(scope: &Scope<'_>) -> Ranges {
        let mut ranges = Ranges(vec![None; scope.value_bound()]);
        ranges.region(Region::ROOT, scope);
        ranges
    }

    /// The range of `value`, if it is an integer of at most 64 bits or a vector of such.
    pub fn of(&self, value: Value, body: &crate::ir::Body) -> Option<IntRange> {
        self.0.get(value.index()).copied().flatten().or_else(|| IntRange::width_of(value.ty(body)).map(IntRange::full))
    }

    fn region(&mut self, region: Region, scope: &Scope<'_>) {
        for op in region.ops(scope) {
            if let Some(counted) = scf::ForOp::cast(op, scope) {
                self.0[counted.induction_variable(scope).index()] = self.induction(counted, scope);
            }
            op.regions(scope).iter().for_each(|&inner| self.region(inner, scope));
            for (position, result) in op.results(scope).enumerate() {
                self.0[result.index()] = self.result(op, position, scope);
            }
        }
    }

    fn induction(&self, op: scf::ForOp, scope: &Scope<'_>) -> Option<IntRange> {
        let read = if op.unsigned_cmp(scope) { IntRange::unsigned } else { IntRange::signed };
        let (lower, upper) = (self.of(op.lower_bound(scope), scope)?, self.of(op.upper_bound(scope), scope)?);
        (read(lower).0 < read(upper).1).then(|| IntRange::wrapping(lower.width(), read(lower).0, read(upper).1 - 1))
    }

    fn result(&self, op: Op, position: usize, scope: &Scope<'_>) -> Option<IntRange> {
        let width = IntRange::width_of(op.result(position, scope).ty(scope))?;
        if op.is::<scf::IfOp>(scope) || op.is::<scf::IndexSwitchOp>(scope) {
            let yielded =
                op.regions(scope).iter().filter_map(|region| region.terminator(scope)?.operands(scope).get(position));
            return yielded.filter_map(|&value| self.of(value, scope)).reduce(IntRange::union);
        }
        let interface = InferIntRangeOp::cast(op, scope)?;
        let operands: Vec<_> = op.operands(scope).iter().map(|&value| self.of(value, scope)).collect::<Option<_>>()?;
        interface.infer_range(scope, &RangeQuery { operands: &operands, width, scope })
    }
}
