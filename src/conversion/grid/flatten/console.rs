//! Printing and stopping, for the ops that have a [`MARK`]. The console is one more buffer, which the host provides.

use super::pointer::Region;
use super::{Call, Flattener, Item, Result, nothing};
use crate::conversion::grid::invocation::Input;
use crate::conversion::grid::ops::Action;
use crate::conversion::grid::{MARK, console};
use crate::dialect::llvm::{AtomicBinOp, Emit, ICmpPredicate, ZExtOp};
use crate::ir::{Body, Op, Type, Verdict};

fn mark(op: Op, body: &Body) -> Option<i64> {
    Some(op.attr(MARK, body)?.as_int()? as i64)
}

impl Flattener<'_> {
    fn console(&mut self) -> Result<Region> {
        let slot = self.bindings.iter().position(|&place| place == (console::BINDING.into(), console::BINDING.into()));
        let slot = slot.ok_or("has a mark, but the kernel has no console")? as u32;
        let (base, size, flag) = (self.input(Input::Data(slot)), self.input(Input::Size(slot)), self.i32(slot.into()));
        Ok(Region { base, size, flag, is_exclusive: false })
    }

    /// Ends the invocation before this branch if the host has asked for that. The first to end leaves its mark.
    pub(super) fn stop_if_asked(&mut self, branch: Op, body: &Body) -> Verdict {
        let Some(mark) = mark(branch, body) else { return Ok(()) };
        let region = self.console()?;
        let asked = self.access(Action::AtomicLoad, region, console::STOP, &[], &[], &[Type::I64]).loaded(&self.out)[0];
        let (asked, stop, rest) =
            (self.icmp_with(ICmpPredicate::Ne, asked, 0), self.out.new_block(&[]), self.out.new_block(&[]));
        self.branch(asked, stop, rest);
        self.start(stop);
        let values = [self.i64(0), self.i64(mark + 1)];
        self.access(Action::CompareExchange, region, console::STOPPED_AT, &[], &values, &[Type::I64]);
        self.jump(self.exit, &[]);
        self.start(rest);
        Ok(())
    }

    pub(super) fn print_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let Some(mark) = mark(op, call.body) else { return Ok(None) };
        let mut words = vec![self.i64(mark)];
        words.extend([2, 1, 0].map(|axis| self.input(Input::GroupId(axis))));
        words.push(self.local_index());
        for &value in op.operands(call.body) {
            words.extend(&*self.scalars(value, call)?);
        }
        let (region, count) = (self.console()?, self.i64(words.len() as i64));
        let claim = self.access(Action::Update, region, console::USED, &[], &[count], &[Type::I64]);
        claim.set_update(AtomicBinOp::Add, &mut self.out);
        let start = claim.loaded(&self.out)[0];
        for (word, offset) in words.into_iter().zip((console::RECORDS..).step_by(8)) {
            let width = self.type_of(word).width().ok_or("can print only numbers")?;
            let bits = self.bitcast(word, Type::int(width));
            let bits = self.resize::<ZExtOp>(bits, Type::I64);
            self.write(region, offset, &[(start, 8)], &[bits]);
        }
        Ok(Some(nothing()))
    }
}
