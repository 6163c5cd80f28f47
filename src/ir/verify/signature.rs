//! All that the declaration of an op without regions or successors constrains: its types and declared attributes.
//!
//! A module has few different signatures, so each thread remembers those that it has lately found valid.

use crate::ir::{Body, Op, OpDef, Verdict};
use std::cell::Cell;

const WORDS: usize = 10;
const REMEMBERED: usize = 256;

/// The address of the descriptor; and the number of operands, the types and the attributes, followed by zeros.
type Signature = (usize, [u32; WORDS]);

thread_local!(static VALID: [Cell<Signature>; REMEMBERED] = const { [const { Cell::new((0, [0; WORDS])) }; REMEMBERED] });

/// Runs `check`, unless it has passed on an op with the signature of `op`.
#[inline]
pub(super) fn check_once(op: Op, body: &Body, check: impl FnOnce() -> Verdict) -> Verdict {
    let data = &body.ops[op];
    let (def, operands, results) = (data.def, data.operand_count, data.result_count);
    let count = operands as usize + results as usize + def.attrs.len();
    if data.rare.is_some() || def.sized_operands || def.sized_results || count >= WORDS {
        return check();
    }
    let (address, mut words) = (std::ptr::from_ref::<OpDef>(def).addr(), [0; WORDS]);
    let (mut hash, mut length) = (address as u32, 0);
    let mut push = |word: u32| {
        (words[length], length) = (word, length + 1);
        hash = (hash ^ word).wrapping_mul(0x9E37_79B1).rotate_left(9);
    };
    push(operands | results << 16);
    op.operands(body).iter().for_each(|value| push(value.ty(body).id()));
    op.results(body).for_each(|value| push(value.ty(body).id()));
    op.raw_attrs(body).iter().for_each(|&attr| push(attr));
    let slot = hash as usize % REMEMBERED;
    if VALID.with(|valid| valid[slot].get() == (address, words)) {
        return Ok(());
    }
    check().map(|()| VALID.with(|valid| valid[slot].set((address, words))))
}
