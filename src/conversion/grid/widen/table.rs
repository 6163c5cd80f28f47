//! Looks numbers up in a small table that is held in registers, as kernels do with the code book of a quantization.

use super::Widener;
use super::frame::size_of;
use super::lanewise::Effect;
use super::route::Addresses;
use super::transpose::concatenate;
use crate::conversion::grid::integer::known;
use crate::conversion::grid::ops::{AccessOp, Action};
use crate::dialect::llvm::*;
use crate::ir::{Builder, Type, Value};

/// The words in a register of AVX2, which one instruction permutes.
const WORDS: usize = 8;
const MOST_ENTRIES: i64 = 32;

/// A load of one number for each lane, from a region that holds nothing but a few such numbers.
pub(super) struct Lookup {
    base: Value,
    indices: Value,
    entries: usize,
}

impl Widener<'_> {
    pub(super) fn as_lookup(&self, op: AccessOp, effect: Effect, addresses: &Addresses) -> Option<Lookup> {
        let (source, bytes) = (self.source, size_of(effect.element));
        let &Addresses::Indexed { base, indices, stride, .. } = addresses else { return None };
        let entries = known(op.size(source), source)? / bytes;
        // For other processors LLVM would move the table through memory for each lane.
        let suits = cfg!(target_arch = "x86_64")
            && self.lanes >= WORDS
            && (effect.action, effect.count, effect.parts) == (Action::Load, 1, None)
            && (op.indices(source).len(), op.offset(source), stride) == (1, 0, bytes)
            && indices.ty(&self.out).element() == Type::I32
            && bytes <= 4
            && (2..=MOST_ENTRIES).contains(&entries);
        suits.then_some(Lookup { base, indices, entries: entries as usize })
    }
}

impl Lookup {
    /// Every index must be in bounds.
    pub fn perform(&self, effect: Effect, out: &mut Builder<'_>) -> Value {
        let (bytes, lanes) = (size_of(effect.element), self.indices.ty(out).vector_length().expect("lanes differ"));
        let bits = Type::int(8 * bytes as u32);
        let row = |first: usize| {
            let length = WORDS.min(self.entries - first);
            let row = effect.load(Type::vector(length, bits), (self.base, first as i64 * bytes), out);
            let row = out.shuffle(row, row, (0..WORDS).map(|at| at.min(length - 1) as i64));
            out.resize::<ZExtOp>(row, Type::I32)
        };
        let rows: Vec<_> = (0..self.entries).step_by(WORDS).map(row).collect();
        let columns = out.with::<AndOp>(self.indices, WORDS as i64 - 1);
        let mut found = permute(rows[0], columns, out);
        for (&row, first) in rows.iter().zip((0..).step_by(WORDS)).skip(1) {
            let (is_earlier, own) =
                (out.icmp_with(ICmpPredicate::Slt, self.indices, first), permute(row, columns, out));
            found = out.select(is_earlier, found, own);
        }
        let found = out.resize::<ZExtOp>(found, bits);
        out.bitcast(found, Type::vector(lanes, effect.element))
    }
}

/// LLVM has no shuffle by positions that are found at run time, but makes one of this.
fn permute(row: Value, columns: Value, out: &mut Builder<'_>) -> Value {
    let lanes = columns.ty(out).vector_length().expect("lanes differ") as i64;
    let register = |first: i64| {
        let own = out.shuffle(columns, columns, first..first + WORDS as i64);
        let pick = |lane: usize| {
            let operands = [row, out.part(own, lane)];
            out.emit::<ExtractElementOp>(Type::I32, &operands)
        };
        let words: Vec<_> = (0..WORDS).map(pick).collect();
        out.compose(row.ty(out), &words)
    };
    let registers: Vec<_> = (0..lanes).step_by(WORDS).map(register).collect();
    concatenate(&registers, out)
}
