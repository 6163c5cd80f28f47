//! Small control structures and tests of masks, for any function that is being written.

use crate::conversion::grid::integer::known;
use crate::dialect::llvm::*;
use crate::ir::{Block, Body, Point, Region, Traits, Type, Value, Values};

pub(super) trait Blocks<'a>: Emit<'a> + Sized {
    fn fresh_block(&mut self, arguments: &[Type]) -> Block {
        self.builder().append_block(Region::ROOT, arguments)
    }

    /// Goes on at the end of `block`, and returns its arguments.
    fn enter(&mut self, block: Block) -> Values {
        let b = self.builder();
        b.point = Point::End(block);
        block.arguments(b).into()
    }

    /// The values of `usual` if the condition holds, as it nearly always does, and else those of `rare`.
    fn mostly(
        &mut self,
        condition: Value,
        usual: impl FnOnce(&mut Self) -> Values,
        rare: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        if condition.constant(self.builder()).and_then(|known| known.as_bool()) == Some(true) {
            return usual(self);
        }
        let (yes, no) = (self.fresh_block(&[]), self.fresh_block(&[]));
        self.branch(condition, yes, no).set_branch_weights(Some(&[64, 1]), self.builder());
        self.enter(yes);
        let values = usual(self);
        let types = self.builder().types_of(&values);
        let merge = self.fresh_block(&types);
        self.jump(merge, &values);
        self.enter(no);
        let values = rare(self);
        self.jump(merge, &values);
        self.enter(merge)
    }

    /// Runs `work` on the number of each set bit, from the lowest.
    fn for_each_bit(&mut self, bits: Value, work: impl FnOnce(&mut Self, Value)) {
        let ty = self.type_of(bits);
        let (test, step, end) = (self.fresh_block(&[ty]), self.fresh_block(&[]), self.fresh_block(&[]));
        self.jump(test, &[bits]);
        let rest = self.enter(test)[0];
        let more = self.icmp_with(ICmpPredicate::Ne, rest, 0);
        self.branch(more, step, end);
        self.enter(step);
        let bit = self.trailing_zeros(rest);
        work(self, bit);
        let less = self.with::<SubOp>(rest, 1);
        let rest = self.apply::<AndOp>(&[rest, less]);
        self.jump(test, &[rest]);
        self.enter(end);
    }

    /// Runs `work` on each i64 from `first` up to `end`.
    fn for_each_in(&mut self, first: Value, end: Value, work: impl FnOnce(&mut Self, Value)) {
        let (test, step, done) = (self.fresh_block(&[Type::I64]), self.fresh_block(&[]), self.fresh_block(&[]));
        self.jump(test, &[first]);
        let index = self.enter(test)[0];
        let more = self.icmp(ICmpPredicate::Ult, index, end);
        self.branch(more, step, done);
        self.enter(step);
        work(self, index);
        let next = self.with::<AddOp>(index, 1);
        self.jump(test, &[next]);
        self.enter(done);
    }

    /// What to store over `old` to write only some lanes. Unless that is frozen, LLVM makes a masked store of it, at
    /// which some CPUs are slow.
    fn blend(&mut self, mask: Value, new: Value, old: Value) -> Value {
        let old = self.apply::<FreezeOp>(&[old]);
        self.select(mask, new, old)
    }

    /// A mask as an integer.
    fn bits(&mut self, mask: Value) -> Value {
        let lanes = self.type_of(mask).vector_length().unwrap_or(1);
        self.bitcast(mask, Type::int(lanes as u32))
    }

    fn any(&mut self, mask: Value) -> Value {
        let bits = self.bits(mask);
        self.icmp_with(ICmpPredicate::Ne, bits, 0)
    }

    fn all(&mut self, mask: Value) -> Value {
        let bits = self.bits(mask);
        self.icmp_with(ICmpPredicate::Eq, bits, -1)
    }

    /// Whether all of `conditions` hold.
    fn each_of(&mut self, conditions: &[Value]) -> Value {
        let all = conditions.iter().copied().reduce(|all, next| self.apply::<AndOp>(&[all, next]));
        all.unwrap_or_else(|| self.integer(Type::I1, 1))
    }

    fn load_at(&mut self, ty: Type, base: Value, offset: i64) -> Value {
        let address = self.offset_by(base, offset);
        self.load(ty, address)
    }

    /// The address of element `index` of those that lie `stride` bytes apart from `base`.
    fn element_at(&mut self, base: Value, index: Value, stride: i64) -> Value {
        if let Some(index @ 0..) = known(index, self.builder()) {
            return self.offset_by(base, index.wrapping_mul(stride));
        }
        let index = self.resize::<ZExtOp>(index, Type::I64);
        let bytes = self.with::<MulOp>(index, stride);
        self.offset(base, bytes)
    }

    fn alloca(&mut self, ty: Type, alignment: i64) -> Value {
        let one = self.i32(1);
        let b = self.builder();
        let alloca = AllocaOp::build(pointer(), one, ty, b);
        alloca.set_alignment(Some(alignment), b);
        alloca.res(b)
    }

    fn clear(&mut self, address: Value, bytes: i64) {
        let (zero, bytes) = (self.integer(Type::I8, 0), self.i64(bytes));
        MemsetOp::build(address, zero, bytes, false, self.builder());
    }
}

impl<'a, T: Emit<'a>> Blocks<'a> for T {}

/// How many instructions a block becomes.
pub(super) fn length(block: Block, body: &Body) -> usize {
    block.ops(body).filter(|op| !op.has(Traits::CONSTANT, body)).count()
}

/// Erases the arithmetic that nothing has come to use.
pub(super) fn sweep(body: &mut Body) {
    for op in body.unordered_ops().collect::<Vec<_>>().into_iter().rev() {
        if op.has(Traits::PURE, body) && op.is_dead(body) {
            body.erase(op);
        }
    }
}
