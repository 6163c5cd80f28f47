//! Moves between memory, where a lane's scalars are consecutive, and vectors, which hold one scalar of every lane.

use super::frame::size_of;
use super::lanewise::Effect;
use crate::dialect::llvm::*;
use crate::ir::{Builder, Type, Value, Values};

/// Where a lane's access is: so many bytes after an address.
pub(super) type Address = (Value, i64);

/// The lanes in the narrowest register, of 128 bits. Shuffles are cheapest within such a group.
const QUAD: usize = 4;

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
    /// The lowest scalar, and the number of scalars from there to the highest.
    pub start: Address,
    length: i64,
    /// Where each lane's first scalar is among them.
    firsts: Vec<i64>,
}

impl Span {
    fn of(lanes: &[Address], element: Type, count: usize) -> Option<Span> {
        let (base, offset, size) = (lanes[0].0, lanes.iter().map(|lane| lane.1).min()?, size_of(element));
        let first = |&(own, at): &Address| (own == base && (at - offset) % size == 0).then_some((at - offset) / size);
        let firsts = lanes.iter().map(first).collect::<Option<Vec<_>>>()?;
        Some(Span { start: (base, offset), length: firsts.iter().max()? + count as i64, firsts })
    }

    /// The fewest spans that make up `lanes` and all satisfy `suits`. They have equal numbers of lanes, at least `least`.
    pub fn split(
        lanes: &[Address],
        (element, count): (Type, usize),
        least: usize,
        suits: impl Fn(&Span) -> bool,
    ) -> Option<Vec<Span>> {
        let lengths = (0..=lanes.len().ilog2()).rev().map(|shift| 1 << shift);
        lengths.filter(|&length| length >= lanes.len().min(least)).find_map(|length| {
            lanes.chunks(length).map(|lanes| Span::of(lanes, element, count).filter(&suits)).collect()
        })
    }

    /// Whether it has at most so many scalars for each lane.
    pub fn is_dense(&self, scalars: usize) -> bool {
        self.length as usize <= scalars * self.firsts.len()
    }

    /// For each scalar in memory, its lane and its position in the lane; `None` unless each has exactly one.
    pub fn owners(&self, count: usize) -> Option<Vec<(i64, i64)>> {
        let count = count as i64;
        (self.length == self.firsts.len() as i64 * count).then_some(())?;
        let owner = |scalar: i64| {
            self.firsts
                .iter()
                .zip(0..)
                .find_map(|(first, lane)| (0..count).contains(&(scalar - first)).then_some((lane, scalar - first)))
        };
        (0..self.length).map(owner).collect()
    }

    /// One vector for each of the lanes' scalars. A length that is no power of two takes two loads, which overlap.
    fn load(&self, count: usize, effect: Effect, out: &mut Builder<'_>) -> Values {
        let (base, offset, part) = (self.start.0, self.start.1, 1 << self.length.ilog2());
        let (ty, skipped) = (Type::vector(part as usize, effect.element), self.length - part);
        let low = effect.load(ty, (base, offset), out);
        let high =
            if skipped == 0 { low } else { effect.load(ty, (base, offset + skipped * size_of(effect.element)), out) };
        let position = |scalar: i64| if scalar < part { scalar } else { scalar - skipped + part };
        (0..count as i64)
            .map(|index| out.shuffle(low, high, self.firsts.iter().map(|first| position(first + index))))
            .collect()
    }
}

fn shifted(lanes: &[Address], scalars: usize, effect: Effect) -> Vec<Address> {
    lanes.iter().map(|&(base, offset)| (base, offset + scalars as i64 * size_of(effect.element))).collect()
}

/// One vector for each scalar of the lanes. Those that are not `wanted` may be poison.
pub(super) fn load(lanes: &[Address], wanted: &[bool], effect: Effect, out: &mut Builder<'_>) -> Values {
    let unknown = out.poison(Type::vector(lanes.len(), effect.element));
    let mut loaded = Values::from_elem(unknown, wanted.len());
    while let Some(mut first) = (0..wanted.len()).find(|&at| wanted[at] && loaded[at] == unknown) {
        let near = &wanted[first..wanted.len().min(first + QUAD)];
        let mut count = if near.iter().filter(|&&each| each).count() > 2 {
            near.len()
        } else {
            1 + usize::from(near.get(1) == Some(&true))
        };
        if count == 3 && first > 0 {
            (first, count) = (first - 1, QUAD);
        }
        let columns = columns(&shifted(lanes, first, effect), count, effect, out);
        loaded[first..first + count].copy_from_slice(&columns);
    }
    loaded
}

/// One vector for each of up to four consecutive scalars, in the cheapest way.
fn columns(lanes: &[Address], count: usize, effect: Effect, out: &mut Builder<'_>) -> Values {
    let spans = |count: usize, least: usize, density: usize| {
        Span::split(lanes, (effect.element, count), least, |span| span.is_dense(density))
    };
    let each_part = |part: usize, out: &mut Builder<'_>| {
        let starts = (0..count).step_by(part);
        starts.flat_map(|at| columns(&shifted(lanes, at, effect), part.min(count - at), effect, out)).collect()
    };
    if count > 1 && spans(1, 2 * QUAD, 1).is_some() {
        return each_part(1, out);
    }
    if let Some(spans) = spans(count, QUAD, [4, 2, 3, 1][count - 1]) {
        let pieces: Vec<_> = spans.iter().map(|span| span.load(count, effect, out)).collect();
        return (0..count)
            .map(|at| concatenate(&pieces.iter().map(|piece| piece[at]).collect::<Vec<_>>(), out))
            .collect();
    }
    let mut distinct: Vec<Address> = Vec::new();
    let mut number = |lane: &Address| {
        distinct.iter().position(|known| known == lane).unwrap_or_else(|| {
            distinct.push(*lane);
            distinct.len() - 1
        }) as i64
    };
    let positions: Vec<_> = lanes.iter().map(&mut number).collect();
    if count == 3 || count > 1 && distinct.len() <= 2 {
        return each_part(if count == 3 { 2 } else { 1 }, out);
    }
    distinct.resize(distinct.len().next_power_of_two(), distinct[0]);
    let gathered = gather(&distinct, count, effect, out);
    if distinct == lanes {
        return gathered;
    }
    gathered.into_iter().map(|column| out.shuffle(column, column, positions.iter().copied())).collect()
}

/// Takes from each group of four lanes of `a` and `b` the `picks`, where 4 to 7 are `b`'s.
fn mix(a: Value, b: Value, picks: [usize; QUAD], out: &mut Builder<'_>) -> Value {
    let lanes = a.ty(out).vector_length().expect("only vectors are shuffled");
    let position = |lane: usize| lane / QUAD * QUAD + picks[lane % QUAD] % QUAD + picks[lane % QUAD] / QUAD * lanes;
    out.shuffle(a, b, (0..lanes).map(|lane| position(lane) as i64))
}

/// Transposes each 4 by 4 matrix that the rows hold side by side.
fn transposed(rows: &[Value], out: &mut Builder<'_>) -> Values {
    let halves = [[0, 4, 1, 5], [2, 6, 3, 7]]
        .map(|picks| (mix(rows[0], rows[1], picks, out), mix(rows[2], rows[3], picks, out)));
    halves.into_iter().flat_map(|(a, b)| [[0, 1, 4, 5], [2, 3, 6, 7]].map(|picks| mix(a, b, picks, out))).collect()
}

/// Loads 1, 2 or 4 scalars from an address for each lane.
fn gather(lanes: &[Address], count: usize, effect: Effect, out: &mut Builder<'_>) -> Values {
    if count == 1 {
        let scalars: Vec<_> = lanes.iter().map(|&lane| effect.load(effect.element, lane, out)).collect();
        return Values::from_slice(&[out.compose(Type::vector(lanes.len(), effect.element), &scalars)]);
    }
    let own: Vec<_> = lanes.iter().map(|&lane| effect.load(Type::vector(count, effect.element), lane, out)).collect();
    let row = |row: usize| {
        let members = own.iter().enumerate().filter(|(lane, _)| lane % QUAD / (QUAD / count) == row);
        concatenate(&members.map(|(_, &own)| own).collect::<Vec<_>>(), out)
    };
    match (0..count).map(row).collect::<Values>()[..] {
        [a, b] => [[0, 2, 4, 6], [1, 3, 5, 7]].into_iter().map(|picks| mix(a, b, picks, out)).collect(),
        ref rows => transposed(rows, out),
    }
}

/// Stores each lane's scalars at its address, lane after lane.
pub(super) fn scatter(lanes: &[Address], values: &[Value], effect: Effect, out: &mut Builder<'_>) {
    let rows = match *values {
        [_, _, _, _] if lanes.len() >= QUAD => transposed(values, out),
        [a, b] if lanes.len() >= QUAD => {
            [[0, 4, 1, 5], [2, 6, 3, 7]].into_iter().map(|picks| mix(a, b, picks, out)).collect()
        }
        _ => Values::new(),
    };
    for (lane, &(base, offset)) in lanes.iter().enumerate() {
        if rows.is_empty() {
            for (&value, at) in values.iter().zip((offset..).step_by(size_of(effect.element) as usize)) {
                effect.store(out.part(value, lane), (base, at), out);
            }
            continue;
        }
        let (count, sharing) = (rows.len(), QUAD / rows.len());
        let (row, first) = (rows[lane % QUAD / sharing], (lane / QUAD * QUAD + lane % sharing * count) as i64);
        effect.store(out.shuffle(row, row, first..first + count as i64), (base, offset), out);
    }
}

/// From each lane's scalars to each scalar's vector.
pub(super) fn by_scalar(lanes: &[Values], effect: Effect, out: &mut Builder<'_>) -> Values {
    let ty = Type::vector(lanes.len(), effect.element);
    (0..lanes[0].len())
        .map(|index| out.compose(ty, &lanes.iter().map(|lane| lane[index]).collect::<Vec<_>>()))
        .collect()
}
