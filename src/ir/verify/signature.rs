//! Spares an op the check of its declaration where the outcome is known.
//!
//! For an op without regions that depends only on its signature: its kind, its types, its attributes and how many
//! successors it has. So an op that has passed needs no check until one of those changes. And a module has few
//! different signatures, so each thread remembers those that it has lately found valid. It numbers them, and by that
//! number other parts remember what else follows from a signature.

use crate::ir::{Body, Op, OpDef, Verdict};
use std::cell::Cell;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const WORDS: usize = 9;
const REMEMBERED: usize = 1024;

/// Ops with the same number have the same signature. The reverse need not hold, and numbers depend on scheduling.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Signature(NonZeroU32);

impl Signature {
    #[inline]
    pub fn id(self) -> u32 {
        self.0.get()
    }
}

/// Whether an op has been found to fit its declaration, and nothing that this depends on has changed since. Above
/// [`UNNUMBERED`], it is the op's [`Signature`].
#[derive(Default)]
pub(in crate::ir) struct Fits(AtomicU32);

const UNNUMBERED: u32 = 1;

impl Fits {
    #[inline]
    pub fn is_known(&self) -> bool {
        self.0.load(Relaxed) != 0
    }

    #[inline]
    pub fn forget(&mut self) {
        *self.0.get_mut() = 0;
    }
}

impl Clone for Fits {
    #[inline]
    fn clone(&self) -> Fits {
        Fits(self.0.load(Relaxed).into())
    }
}

/// A signature that is valid.
struct Valid {
    /// The address of the descriptor.
    def: Cell<usize>,
    /// The counts, the types, the attributes and the sizes. The counts and the descriptor decide how many are in use.
    words: [Cell<u32>; WORDS],
    number: Cell<u32>,
}

thread_local!(static VALID: [Valid; REMEMBERED] = const {
    [const { Valid { def: Cell::new(0), words: [const { Cell::new(0) }; WORDS], number: Cell::new(0) } }; REMEMBERED]
});

/// Checks `op` against its declaration, unless an op with its signature has passed.
pub(super) fn check(op: Op, body: &Body) -> Verdict {
    let (data, rare) = (&body.ops[op], body.rare(op));
    let (def, operands, results) = (data.def, data.operand_count, data.result_count);
    if !def.regions.is_empty() || rare.is_some_and(|rare| !rare.regions.is_empty() || rare.nested.is_some()) {
        return op.check_every_part(body);
    }
    let sizes = |is_sized: bool, groups: usize| if is_sized { groups } else { 0 };
    let slots =
        def.attrs.len() + sizes(def.sized_operands, def.operands.len()) + sizes(def.sized_results, def.results.len());
    let (successors, dictionary) = rare.map_or((0, None), |rare| (rare.successors.len(), rare.dictionary));
    if operands as usize + results as usize + slots + usize::from(dictionary.is_some()) >= WORDS || successors >= WORDS
    {
        return op.check_every_part(body).map(|()| data.fits.0.store(UNNUMBERED, Relaxed));
    }
    let (address, mut words) = (std::ptr::from_ref::<OpDef>(def).addr(), [0; WORDS.next_power_of_two()]);
    let (mut hash, mut length) = (address as u32, 0);
    let mut push = |word: u32| {
        (words[length % words.len()], length) = (word, length + 1);
        hash = (hash ^ word).wrapping_mul(0x9E37_79B1).rotate_left(9);
    };
    push(operands | results << 8 | (successors as u32) << 16 | u32::from(dictionary.is_some()) << 24);
    for value in op.operands(body) {
        push(value.ty(body).id());
    }
    for value in &body.values[data.first_result as usize..][..results as usize] {
        push(value.ty.id());
    }
    for &slot in &body.slots[data.first_slot as usize..][..slots] {
        push(slot);
    }
    dictionary.into_iter().for_each(|dictionary| push(dictionary.id()));
    let (place, words) = (hash as usize % REMEMBERED, &words[..length]);
    let known = VALID.with(|valid| {
        let valid = &valid[place];
        let is_same = valid.def.get() == address && valid.words.iter().zip(words).all(|(a, &b)| a.get() == b);
        is_same.then(|| valid.number.get())
    });
    let number = known.map_or_else(|| op.check_every_part(body).map(|()| remember(place, address, words)), Ok)?;
    data.fits.0.store(number, Relaxed);
    Ok(())
}

#[inline(never)]
fn remember(place: usize, def: usize, words: &[u32]) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(UNNUMBERED + 1);
    let number = NEXT.fetch_update(Relaxed, Relaxed, |next| next.checked_add(1)).unwrap_or(UNNUMBERED);
    VALID.with(|valid| {
        valid[place].def.set(def);
        valid[place].words.iter().zip(words).for_each(|(own, &word)| own.set(word));
        valid[place].number.set(number);
    });
    number
}

impl Op {
    /// Most ops that have been verified have one, unless they have regions.
    #[inline]
    pub(crate) fn signature(self, body: &Body) -> Option<Signature> {
        NonZeroU32::new(body.ops[self].fits.0.load(Relaxed)).filter(|number| number.get() > UNNUMBERED).map(Signature)
    }
}

impl Body {
    /// Notes that `op` has the signature of an earlier one.
    #[inline]
    pub(crate) fn confirm_signature(&mut self, op: Op, signature: Signature) {
        *self.ops[op].fits.0.get_mut() = signature.id();
    }
}

/// What is known of some signatures. It forgets the older ones.
pub(crate) struct BySignature<T>(Vec<Option<(Signature, T)>>);

impl<T> Default for BySignature<T> {
    fn default() -> Self {
        BySignature(Vec::new())
    }
}

impl<T> BySignature<T> {
    const PLACES: usize = 2048;

    #[inline]
    pub fn get(&self, signature: Signature) -> Option<&T> {
        let (own, value) = self.0.get(signature.id() as usize % Self::PLACES)?.as_ref()?;
        (*own == signature).then_some(value)
    }

    pub fn insert(&mut self, signature: Signature, value: T) {
        let place = signature.id() as usize % Self::PLACES;
        self.0.resize_with(self.0.len().max(place + 1), || None);
        self.0[place] = Some((signature, value));
    }
}
