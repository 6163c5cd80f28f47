//! Spares an op the check of its declaration where the outcome is known.
//!
//! For an op without regions that depends only on its signature: its kind, its types, its attributes and how many
//! successors it has. So an op that has passed needs no check until one of those changes. And a module has few
//! different signatures, so each thread remembers those that it has lately found valid.

use crate::ir::{Body, Op, OpDef, Verdict};
use std::cell::Cell;

const WORDS: usize = 8;
const REMEMBERED: usize = 512;

/// The address of the descriptor; and the counts, the types, the attributes and the sizes, followed by zeros.
type Signature = (usize, [u32; WORDS]);

thread_local!(static VALID: [Cell<Signature>; REMEMBERED] = const { [const { Cell::new((0, [0; WORDS])) }; REMEMBERED] });

/// Runs `check`, unless it has passed on an op with the signature of `op`.
#[inline]
pub(super) fn check_once(op: Op, body: &Body, check: impl FnOnce() -> Verdict) -> Verdict {
    let data = &body.ops[op];
    if data.fits.is_known() {
        return Ok(());
    }
    let (def, operands, results, rare) = (data.def, data.operand_count, data.result_count, body.rare(op));
    if !def.regions.is_empty() || rare.is_some_and(|rare| !rare.regions.is_empty() || rare.nested.is_some()) {
        return check();
    }
    let slots = def.attrs.len() + op.operand_sizes(body).len() + op.result_sizes(body).len();
    let successors = rare.map_or(0, |rare| rare.successors.len());
    let count = operands as usize + results as usize + slots;
    if count >= WORDS || successors >= WORDS || rare.is_some_and(|rare| rare.dictionary.is_some()) {
        return check().map(|()| data.fits.confirm());
    }
    let (address, mut words) = (std::ptr::from_ref::<OpDef>(def).addr(), [0; WORDS]);
    let (mut hash, mut length) = (address as u32, 0);
    let mut push = |word: u32| {
        (words[length % WORDS], length) = (word, length + 1);
        hash = (hash ^ word).wrapping_mul(0x9E37_79B1).rotate_left(9);
    };
    push(operands | results << 8 | (successors as u32) << 16);
    for value in op.operands(body) {
        push(value.ty(body).id());
    }
    for value in op.results(body) {
        push(value.ty(body).id());
    }
    for &slot in &body.slots[data.first_slot as usize..][..slots] {
        push(slot);
    }
    VALID.with(|valid| {
        let place = &valid[hash as usize % REMEMBERED];
        if place.get() == (address, words) { Ok(()) } else { check().map(|()| place.set((address, words))) }
    })?;
    data.fits.confirm();
    Ok(())
}

impl Body {
    /// Notes that `op`, which has no regions, has the signature of one that fits its declaration.
    #[inline]
    pub(crate) fn confirm_declaration(&self, op: Op) {
        self.ops[op].fits.confirm();
    }
}
