//! The values that are tried: those at the edges of each sort, and seeded random ones.

use crate::meaning::Sort;
use crate::meaning::circuit::Precision;

/// SplitMix64.
#[derive(Clone)]
pub(super) struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }
}

/// Makes a sequence of choices: each sequence in turn if there are few, and else at random.
pub(super) struct Chooser {
    /// The digits of the choices still to make, and how many sequences those so far allow.
    number: usize,
    sequences: usize,
    random: Option<Random>,
}

impl Chooser {
    pub fn below(&mut self, count: usize) -> usize {
        self.sequences = self.sequences.saturating_mul(count);
        let digit = self.number % count;
        self.number /= count;
        self.random.as_mut().map_or(digit, |random| random.below(count))
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())].clone())
    }

    /// Calls `attempt` for every sequence of choices, or for `budget` random ones, until it returns false. Returns
    /// whether it has not had to choose at random.
    pub fn each(budget: usize, seed: u64, mut attempt: impl FnMut(&mut Chooser) -> bool) -> bool {
        let (mut sequences, mut number, mut seeds) = (1, 0, Random(seed));
        while number < sequences.min(budget) {
            let mut chooser =
                Chooser { number, sequences: 1, random: (sequences > budget).then(|| Random(seeds.bits())) };
            if !attempt(&mut chooser) {
                break;
            }
            (sequences, number) = (sequences.max(chooser.sequences), number + 1);
        }
        sequences <= budget
    }
}

/// The values at which ops change their behaviour, the most telling first.
pub(super) fn edges(sort: Sort) -> Vec<u64> {
    let (width, mask) = (u64::from(sort.width()), sort.mask());
    let mut edges: Vec<u64> = if sort.is_real() {
        let plain =
            [0.0, 1.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -1.0, 2.0, 0.5, -2.5, 3.0, 0.1, -0.5, 1.5];
        let more = [-3.0, 10.0, 100.0, 1e-3, -1e-4, 0.499_999_97, 127.5, 128.0, -129.0, 255.0, 256.0, 65504.0, 65520.0];
        let large = [2147483648.0, -2147483648.0, 4294967296.0, 8388609.0, 9.3e18, 1e-10, 1e20, -1e30];
        let (infinity, sign) = (sort.encode(f64::INFINITY), 1 << (width - 1));
        let least_normal = infinity & infinity.wrapping_neg();
        let bounds = [infinity - 1, (infinity - 1) | sign, least_normal, least_normal - 1, 1, sort.encode(1.0) + 1];
        plain.into_iter().chain(more).chain(large).map(|value| sort.encode(value)).chain(bounds).collect()
    } else {
        let least = 1u64 << (width - 1);
        let plain =
            [0, 1, mask, least, least - 1, 2, 3, 4, 7, 8, width - 1, width, mask - 1, 255, least + 1, 128, 12, 5];
        plain.into_iter().chain([0x5555_5555_5555_5555, 65535, 1 << 31, 1 << 32, (1 << 24) + 1]).collect()
    };
    let mut seen = Vec::new();
    edges.iter_mut().for_each(|bits| *bits &= mask);
    edges.retain(|bits| {
        !seen.contains(bits) && {
            seen.push(*bits);
            true
        }
    });
    edges
}

/// A value to try. Where a formula may be rearranged, only floats that it gives much the same for in any order.
pub(super) fn sample(sort: Sort, edges: &[u64], precision: Precision, random: &mut Random) -> u64 {
    let width = sort.width() as usize;
    sort.mask()
        & match random.below(8) {
            // A sum of 16 products of these is exact in a `bf16`.
            _ if sort.is_real() && precision == Precision::Rough && width <= 16 => {
                sort.encode((random.below(9) as f64 - 4.0) / 2.0)
            }
            _ if sort.is_real() && precision == Precision::Rough => sort.encode((random.below(33) as f64 - 16.0) / 4.0),
            0..=2 => edges[random.below(edges.len())],
            3 | 4 => random.bits(),
            5 if sort.is_real() => sort.encode((random.below(257) as f64 - 128.0) / 4.0),
            _ if sort.is_real() => sort.encode((random.bits() as i64 as f64) * 2f64.powi(random.below(16) as i32 - 71)),
            5 => random.below(width + 2) as u64,
            _ => ((random.bits() as i64) >> (63 - random.below(width))) as u64,
        }
}

/// Whether a float is as near to `wanted` as `precision` asks: alike in half the bits of the significand.
pub(super) fn is_near(sort: Sort, wanted: u64, got: u64, precision: Precision) -> bool {
    let (wanted, got) = (sort.decode(wanted), sort.decode(got));
    let (infinity, one) = (sort.encode(f64::INFINITY), sort.encode(1.0));
    let (greatest, least_normal) = (sort.decode(infinity - 1), sort.decode(infinity & infinity.wrapping_neg()));
    let tolerance = (sort.decode(one + 1) - 1.0).sqrt();
    let scale = wanted.abs().min(greatest).max(if precision == Precision::Rough { 1.0 } else { 0.0 });
    let distance = (wanted.clamp(-greatest, greatest) - got.clamp(-greatest, greatest)).abs();
    wanted.is_nan() && got.is_nan() || precision != Precision::Exact && distance <= tolerance * scale + least_normal
}
