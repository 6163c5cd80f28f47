//! Moves between memory, where a lane's scalars are consecutive, and vectors, which hold one scalar of every lane.

use super::blocks::Blocks;
use super::frame::size_of;
use super::lanewise::Effect;
use crate::dialect::llvm::*;
use crate::ir::{Builder, Type, Value, Values};

/// The vectors of one length, one after another. Their number is a power of two.
pub(super) fn concatenate(parts: &[Value], out: &mut Builder<'_>) -> Value {
    let (low, high) = match parts.split_at(parts.len() / 2) {
        ([], &[only]) => return only,
        (low, high) => (concatenate(low, out), concatenate(high, out)),
    };
    let length = low.ty(out).vector_length().expect("only vectors are shuffled") as i64;
    out.shuffle(low, high, 0..2 * length)
}

/// Consecutive lanes whose accesses lie close together.
pub(super) struct Span {
    /// The byte offset of the lowest scalar, and the number of scalars from there to the highest.
    pub offset: i64,
    pub length: i64,
    /// Where each lane's first scalar is among them.
    firsts: Vec<i64>,
}

impl Span {
    fn of(pattern: &[i64], effect: Effect) -> Option<Span> {
        let (offset, size) = (*pattern.iter().min()?, size_of(effect.element));
        let firsts = pattern.iter().map(|lane| ((lane - offset) % size == 0).then_some((lane - offset) / size));
        let firsts = firsts.collect::<Option<Vec<_>>>()?;
        Some(Span { offset, length: firsts.iter().max()? + effect.count as i64, firsts })
    }

    /// The fewest spans of equal numbers of lanes that make up `pattern`, and all satisfy `suits`.
    pub fn split(pattern: &[i64], effect: Effect, suits: impl Fn(&Span) -> bool) -> Option<Vec<Span>> {
        let mut lengths =
            (0..=pattern.len().ilog2()).rev().map(|shift| 1 << shift).filter(|&length| length >= pattern.len().min(4));
        lengths.find_map(|length| pattern.chunks(length).map(|lanes| Span::of(lanes, effect).filter(&suits)).collect())
    }

    /// Whether loading all of it is cheaper than loading each lane's scalars.
    pub fn is_dense(&self, effect: Effect) -> bool {
        let lanes = self.firsts.len() as i64;
        self.length <= lanes * if effect.count == 4 { 1 } else { 4 }
    }

    /// For each scalar in memory, its lane and its position in the lane; `None` unless each has exactly one.
    pub fn owners(&self, effect: Effect) -> Option<Vec<(i64, i64)>> {
        let count = effect.count as i64;
        (self.length == self.firsts.len() as i64 * count).then_some(())?;
        let owner = |scalar: i64| {
            self.firsts
                .iter()
                .zip(0..)
                .find_map(|(first, lane)| (0..count).contains(&(scalar - first)).then_some((lane, scalar - first)))
        };
        (0..self.length).map(owner).collect()
    }

    /// One vector for each of the lanes' scalars.
    pub fn load(&self, start: Value, effect: Effect, out: &mut Builder<'_>) -> Values {
        let all = out.load_at(Type::vector(self.length as usize, effect.element), start, self.offset);
        (0..effect.count as i64)
            .map(|index| out.shuffle(all, all, self.firsts.iter().map(|first| first + index)))
            .collect()
    }
}

/// Loads from one address for each lane.
pub(super) fn gather(addresses: &[Value], effect: Effect, out: &mut Builder<'_>) -> Values {
    if effect.count != 4 || addresses.len() < 4 {
        let lanes: Vec<_> = addresses.iter().map(|&address| effect.at(address, &[], out)).collect();
        return by_scalar(&lanes, effect, out);
    }
    // Each group of four lanes is a 4 by 4 matrix. SIMD units transpose these side by side in two steps.
    let quads: Vec<_> = addresses.iter().map(|&address| out.load(Type::vector(4, effect.element), address)).collect();
    let rows =
        [0, 1, 2, 3].map(|row| concatenate(&quads.iter().copied().skip(row).step_by(4).collect::<Vec<_>>(), out));
    let lanes = addresses.len() as i64;
    let mut mix = |a, b, picks: [i64; 4]| {
        let position = |lane: i64| lane / 4 * 4 + picks[lane as usize % 4] % 4 + picks[lane as usize % 4] / 4 * lanes;
        out.shuffle(a, b, (0..lanes).map(position))
    };
    let halves = [[0, 4, 1, 5], [2, 6, 3, 7]].map(|picks| (mix(rows[0], rows[1], picks), mix(rows[2], rows[3], picks)));
    halves.into_iter().flat_map(|(a, b)| [[0, 1, 4, 5], [2, 3, 6, 7]].map(|picks| mix(a, b, picks))).collect()
}

/// From each lane's scalars to each scalar's vector.
pub(super) fn by_scalar(lanes: &[Values], effect: Effect, out: &mut Builder<'_>) -> Values {
    let ty = Type::vector(lanes.len(), effect.element);
    (0..lanes[0].len())
        .map(|index| out.compose(ty, &lanes.iter().map(|lane| lane[index]).collect::<Vec<_>>()))
        .collect()
}
