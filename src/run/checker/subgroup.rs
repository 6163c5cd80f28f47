//! The ops that the active invocations of a subgroup run together.

use super::code::Register;
use super::fold::Fold;
use super::machine::Machine;
use super::scalar::{Scalar, Taint};
use crate::dialect::spirv::{GroupOperation, grammar::Op as Core};
use crate::meaning::{Primitive, Sort};

/// The largest subgroup.
pub(super) const MOST_LANES: usize = 64;

pub(super) struct Collective {
    pub kind: Kind,
    pub operation: GroupOperation,
    /// The scalars of the first operand, and their sort.
    pub values: Vec<Register>,
    pub sort: Sort,
    /// The operand after it, or else zero.
    pub second: Register,
    /// A power of two, and at most the subgroup's size.
    pub cluster: u32,
    pub results: Vec<Register>,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Reduce(Fold),
    /// Gives the lane to read.
    Exchange(fn(Ask) -> u64),
    Elect,
    AllEqual,
    Ballot,
    /// Gives the result from the bits of a ballot, unless it is undefined.
    Inspect(fn(u64, Ask) -> Option<u64>),
}

/// What one lane knows.
#[derive(Clone, Copy)]
pub(super) struct Ask {
    own: u64,
    /// The lowest active lane.
    first: u64,
    second: u64,
    cluster: u64,
    operation: GroupOperation,
}

impl Kind {
    /// With the size of its clusters, if that is fixed.
    pub fn of(core: Core) -> Option<(Kind, Option<u32>)> {
        use {Core::*, Kind::*};
        let kind = match core {
            GroupNonUniformQuadAllKHR => return Some((Reduce(Fold::Apply(Primitive::IAnd)), Some(4))),
            GroupNonUniformQuadAnyKHR => return Some((Reduce(Fold::Apply(Primitive::IOr)), Some(4))),
            GroupNonUniformAll | SubgroupAllKHR | GroupAll => Reduce(Fold::Apply(Primitive::IAnd)),
            GroupNonUniformAny | SubgroupAnyKHR | GroupAny => Reduce(Fold::Apply(Primitive::IOr)),
            GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR => Exchange(|it| it.first),
            GroupNonUniformBroadcast | GroupNonUniformShuffle | GroupBroadcast | SubgroupReadInvocationKHR => {
                Exchange(|it| it.second)
            }
            GroupNonUniformShuffleXor => Exchange(|it| it.own ^ it.second),
            GroupNonUniformShuffleUp => Exchange(|it| it.own.wrapping_sub(it.second)),
            GroupNonUniformShuffleDown => Exchange(|it| it.own.saturating_add(it.second)),
            GroupNonUniformRotateKHR => {
                Exchange(|it| it.own / it.cluster * it.cluster + it.own.wrapping_add(it.second) % it.cluster)
            }
            GroupNonUniformQuadBroadcast => {
                Exchange(|it| if it.second < 4 { it.own & !3 | it.second } else { u64::MAX })
            }
            GroupNonUniformQuadSwap => Exchange(|it| it.own ^ it.second.saturating_add(1)),
            GroupNonUniformElect => Elect,
            GroupNonUniformAllEqual | SubgroupAllEqualKHR => AllEqual,
            GroupNonUniformBallot | SubgroupBallotKHR => Ballot,
            GroupNonUniformInverseBallot => Inspect(|bits, it| Some(bits >> it.own & 1)),
            GroupNonUniformBallotBitExtract => {
                Inspect(|bits, it| (it.second < it.cluster).then(|| bits >> it.second & 1))
            }
            GroupNonUniformBallotBitCount => Inspect(|bits, it| {
                let counted = match it.operation {
                    GroupOperation::InclusiveScan => !(u64::MAX << 1 << it.own),
                    GroupOperation::ExclusiveScan => !(u64::MAX << it.own),
                    _ => u64::MAX,
                };
                Some((bits & counted).count_ones().into())
            }),
            GroupNonUniformBallotFindLSB => Inspect(|bits, _| (bits != 0).then(|| bits.trailing_zeros().into())),
            GroupNonUniformBallotFindMSB => Inspect(|bits, _| bits.checked_ilog2().map(u64::from)),
            _ => Reduce(Fold::of(core)?),
        };
        Some((kind, None))
    }
}

/// Reduces or scans a whole subgroup, pairing the lanes as the CPU device does, so that floats round alike.
fn reduce(fold: Fold, op: &Collective, values: &mut [Scalar]) {
    let is_scan = [GroupOperation::InclusiveScan, GroupOperation::ExclusiveScan].contains(&op.operation);
    let (cluster, identity) = (op.cluster as usize, fold.identity(op.sort));
    for distance in (0..cluster.ilog2()).map(|step| 1 << step) {
        if is_scan {
            for lane in (distance..values.len()).rev() {
                values[lane] = fold.apply(op.sort, values[lane - distance], values[lane]);
            }
        } else {
            for lane in (0..values.len()).step_by(2 * distance) {
                values[lane] = fold.apply(op.sort, values[lane + distance], values[lane]);
            }
        }
    }
    if !is_scan {
        values.chunks_mut(cluster).for_each(|cluster| cluster.fill(cluster[0]));
    } else if op.operation == GroupOperation::ExclusiveScan {
        values.rotate_right(1);
        values[0] = identity;
        if fold == Fold::Apply(Primitive::FAdd) {
            // An empty sum is +0, though only -0 changes nothing.
            values.iter_mut().for_each(|sum| *sum = fold.apply(op.sort, *sum, Scalar::of(0)));
        }
    }
}

impl Machine<'_> {
    /// `lanes` are the active ones of one subgroup.
    pub(super) fn collective(&mut self, op: &Collective, lanes: &[u32]) {
        let size = self.code.subgroup;
        let start = lanes[0] / size * size;
        let ask = |this: &Self, lane: u32| Ask {
            own: (lane - start).into(),
            first: (lanes[0] - start).into(),
            second: this.registers.bits(op.second, lane),
            cluster: op.cluster.into(),
            operation: op.operation,
        };
        let pairs = || op.values.iter().copied().zip(op.results.iter().copied());
        match op.kind {
            Kind::Reduce(fold) => pairs().for_each(|(value, result)| {
                let all = &mut [fold.identity(op.sort); MOST_LANES][..size as usize];
                lanes.iter().for_each(|&lane| all[(lane - start) as usize] = self.registers.get(value, lane));
                reduce(fold, op, all);
                lanes.iter().for_each(|&lane| self.registers.set(result, lane, all[(lane - start) as usize]));
            }),
            Kind::Exchange(source) => lanes.iter().for_each(|&lane| {
                let source = Some(source(ask(self, lane))).filter(|&source| source < size.into());
                let source = source.map(|source| start + source as u32).filter(|it| lanes.binary_search(it).is_ok());
                for (value, result) in pairs() {
                    let mut value =
                        source.map(|source| self.registers.get(value, source)).unwrap_or_else(|| self.undefined());
                    if !self.registers.taint(op.second, lane).is_clean() {
                        value.taint = Taint::all(self.registers.taint(op.second, lane).origin);
                    }
                    self.registers.set(result, lane, value);
                }
            }),
            Kind::Elect => {
                lanes.iter().for_each(|&it| self.registers.set(op.results[0], it, Scalar::of((it == lanes[0]).into())))
            }
            Kind::AllEqual => {
                let (test, mut all) = (if op.sort.is_float() { Primitive::FEq } else { Primitive::IEq }, Scalar::of(1));
                for (&value, &lane) in op.values.iter().flat_map(|value| lanes.iter().map(move |lane| (value, lane))) {
                    let pair = [self.registers.get(value, lane), self.registers.get(value, lanes[0]), Scalar::of(0)];
                    all = Fold::Apply(Primitive::IAnd).apply(
                        Sort::BOOL,
                        all,
                        Scalar::apply(test, op.sort, Sort::BOOL, pair),
                    );
                }
                lanes.iter().for_each(|&lane| self.registers.set(op.results[0], lane, all));
            }
            Kind::Ballot => {
                let mut words = [Scalar::of(0); 4];
                for &lane in lanes {
                    let (vote, own) = (self.registers.get(op.values[0], lane), lane - start);
                    let word = &mut words[own as usize / 32];
                    word.bits |= vote.bits << (own % 32);
                    if !vote.taint.is_clean() {
                        word.taint = Taint { mask: word.taint.mask | 1 << (own % 32), ..vote.taint };
                    }
                }
                for (&result, word) in op.results.iter().zip(words) {
                    lanes.iter().for_each(|&lane| self.registers.set(result, lane, word));
                }
            }
            Kind::Inspect(inspect) => lanes.iter().for_each(|&lane| {
                let [low, high] = [0, 1].map(|word| self.registers.get(op.values[word], lane));
                let join = |low: u64, high: u64| (low as u32 as u64 | high << 32) & u64::MAX >> (64 - size);
                let (bits, open) = (join(low.bits, high.bits), join(low.taint.mask, high.taint.mask));
                let [least, most] = [bits & !open, bits | open].map(|bits| inspect(bits, ask(self, lane)));
                let mut value = least.map_or_else(|| self.undefined(), Scalar::of);
                if least != most {
                    value.taint = low.taint.or(high.taint);
                }
                value.taint = self.registers.taint(op.second, lane).or(value.taint);
                self.registers.set(op.results[0], lane, value);
            }),
        }
    }

    fn undefined(&mut self) -> Scalar {
        Scalar { bits: 0, taint: Taint::all(self.log.origin(self.site, None)) }
    }
}
