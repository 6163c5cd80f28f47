//! Subgroup ops, made of ballots and shuffles over the batch. A batch holds whole subgroups side by side.

use super::{Call, Flattener, Item, Result};
use crate::conversion::grid::invocation::Input;
use crate::conversion::grid::ops::{ActiveOp, BallotOp, ShuffleOp};
use crate::dialect::llvm::*;
use crate::dialect::spirv::{GroupOperation, Scope, grammar::Op as Core, view::CoreView};
use crate::ensure;
use crate::ir::{Attr, Op, OpClass, OpDef, OpState, Type, Value};

/// A reduction's op, and the value that changes nothing.
type Monoid = (&'static OpDef, fn(Type) -> Option<Attr>);

fn monoid(core: Core) -> Option<Monoid> {
    use Core::*;
    let zero = Attr::zero;
    let ones = |ty| Some(Attr::int_wrapping(ty, -1));
    Some(match core {
        GroupNonUniformIAdd | GroupIAdd => (AddOp::def(), zero),
        GroupNonUniformFAdd | GroupFAdd => (FAddOp::def(), |ty| Attr::float(ty, -0.0)),
        GroupNonUniformIMul | GroupIMulKHR => (MulOp::def(), |ty| Attr::int(ty, 1)),
        GroupNonUniformFMul | GroupFMulKHR => (FMulOp::def(), |ty| Attr::float(ty, 1.0)),
        GroupNonUniformSMin | GroupSMin => (SMinOp::def(), |ty| Attr::int(ty, (1 << (ty.width()? - 1)) - 1)),
        GroupNonUniformSMax | GroupSMax => (SMaxOp::def(), |ty| Attr::int(ty, -1 << (ty.width()? - 1))),
        GroupNonUniformUMin | GroupUMin => (UMinOp::def(), ones),
        GroupNonUniformUMax | GroupUMax => (UMaxOp::def(), zero),
        GroupNonUniformFMin | GroupFMin => (MinNumOp::def(), |ty| Attr::float(ty, f64::INFINITY)),
        GroupNonUniformFMax | GroupFMax => (MaxNumOp::def(), |ty| Attr::float(ty, f64::NEG_INFINITY)),
        GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => (AndOp::def(), ones),
        GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => (OrOp::def(), zero),
        GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => (XOrOp::def(), zero),
        _ => return None,
    })
}

impl Flattener<'_> {
    /// The lanes of a subgroup that the batch has room for.
    fn width(&self) -> i64 {
        self.batching.subgroup.min(self.batching.lanes).into()
    }

    pub(super) fn lane_in_subgroup(&mut self) -> Value {
        let lane = self.input(Input::Lane);
        self.with::<AndOp>(lane, self.width() - 1)
    }

    /// The batch's number for the lane `id` of this lane's own cluster of `size` lanes.
    fn neighbour(&mut self, id: Value, size: i64) -> Value {
        let (lane, id) = (self.input(Input::Lane), self.resize::<ZExtOp>(id, Type::I32));
        let parts = [self.with::<AndOp>(lane, -size), self.folded::<AndOp>(id, size - 1)];
        self.apply::<AddOp>(&parts)
    }

    fn read_lane(&mut self, value: Value, lane: Value) -> Value {
        ShuffleOp::build(value, lane, &mut self.out).res(&self.out)
    }

    /// One bit for each active lane of this lane's subgroup in which the condition holds.
    fn votes(&mut self, condition: Value) -> Value {
        let word = if self.batching.lanes > 32 { Type::I64 } else { Type::I32 };
        let (all, zero) = (BallotOp::build(word, condition, &mut self.out).res(&self.out), self.i32(0));
        let first = self.neighbour(zero, self.width());
        let first = self.resize::<ZExtOp>(first, word);
        let own = self.apply::<LShrOp>(&[all, first]);
        self.within_subgroup(own)
    }

    fn within_subgroup(&mut self, bits: Value) -> Value {
        self.with::<AndOp>(bits, (u64::MAX >> (64 - self.batching.subgroup)) as i64)
    }

    fn nobody(&mut self, condition: Value) -> Value {
        let votes = self.votes(condition);
        self.icmp_with(ICmpPredicate::Eq, votes, 0)
    }

    fn first_active(&mut self) -> Value {
        let yes = self.integer(Type::I1, 1);
        let active = self.votes(yes);
        self.trailing_zeros(active)
    }

    /// `bits` shifted up to this lane's own bit, or all other bits of the subgroup.
    pub(super) fn lanes_from_own(&mut self, bits: i64, is_inverted: bool) -> Value {
        let own = self.lane_in_subgroup();
        let shift = [self.i64(bits), self.convert::<ZExtOp>(own, Type::I64)];
        let bits = self.apply::<ShlOp>(&shift);
        let bits = if is_inverted { self.not(bits) } else { bits };
        self.within_subgroup(bits)
    }

    pub(super) fn ballot_words(&mut self, bits: Value) -> Vec<Value> {
        let high = if self.batching.subgroup > 32 && self.type_of(bits) == Type::I64 {
            self.with::<LShrOp>(bits, 32)
        } else {
            self.i32(0)
        };
        vec![self.resize::<ZExtOp>(bits, Type::I32), self.resize::<ZExtOp>(high, Type::I32), self.i32(0), self.i32(0)]
    }

    fn ballot_bits(&mut self, words: &[Value]) -> Value {
        let [low, high] = [words[0], words[1]].map(|word| self.convert::<ZExtOp>(word, Type::I64));
        let high = self.with::<ShlOp>(high, 32);
        let bits = self.apply::<OrOp>(&[low, high]);
        self.within_subgroup(bits)
    }

    fn has_bit(&mut self, words: &[Value], index: Value) -> Value {
        let (bits, index) = (self.ballot_bits(words), self.resize::<ZExtOp>(index, Type::I64));
        let index = self.with::<AndOp>(index, 63);
        let bit = self.apply::<LShrOp>(&[bits, index]);
        self.convert::<TruncOp>(bit, Type::I1)
    }

    fn reduce(&mut self, value: Value, (def, identity): Monoid, operation: GroupOperation, size: i64) -> Result<Value> {
        let ty = self.type_of(value);
        let is_float = [FAddOp::def(), FMulOp::def(), MinNumOp::def(), MaxNumOp::def()].contains(&def);
        let identity =
            (ty.is_float() == is_float).then(|| identity(ty)).flatten().ok_or("has an operand of the wrong kind")?;
        let (active, neutral) = (ActiveOp::build(&mut self.out).res(&self.out), self.number(identity));
        let (mut result, lane) = (self.select(active, value, neutral), self.input(Input::Lane));
        let below = |this: &mut Self, value, distance, otherwise| {
            let (source, own) = (this.with::<SubOp>(lane, distance), this.lane_in_subgroup());
            let (other, exists) = (this.read_lane(value, source), this.icmp_with(ICmpPredicate::Sge, own, distance));
            this.select(exists, other, otherwise)
        };
        let is_scan = operation == GroupOperation::InclusiveScan || operation == GroupOperation::ExclusiveScan;
        for distance in (0..size.ilog2()).map(|step| 1 << step) {
            let partner = self.with::<XOrOp>(lane, distance);
            let other = if is_scan { below(self, result, distance, neutral) } else { self.read_lane(result, partner) };
            result = self.out.insert(OpState::new(def).operands(&[other, result]).results(&[ty])).result(0, &self.out);
        }
        Ok(match operation {
            GroupOperation::InclusiveScan => result,
            GroupOperation::ExclusiveScan if def == FAddOp::def() => {
                // An empty sum is +0, though only -0 changes nothing.
                let sum = below(self, result, 1, neutral);
                self.with_float::<FAddOp>(sum, 0.0)
            }
            GroupOperation::ExclusiveScan => below(self, result, 1, neutral),
            GroupOperation::Reduce | GroupOperation::ClusteredReduce => {
                // All lanes of a cluster agree, and this lets the analysis see it.
                let first = self.with::<AndOp>(lane, -size);
                self.read_lane(result, first)
            }
            _ => return Err("cannot be partitioned on the CPU".into()),
        })
    }

    /// The lane of the batch whose value each lane gets, if the op is such an exchange.
    fn source_lane(&mut self, core: Core, rest: &[Value]) -> Result<Option<Value>> {
        use Core::*;
        let (own, mut size) = (self.lane_in_subgroup(), self.width());
        let given = rest
            .first()
            .filter(|&&given| given.ty(&self.out).is_integer())
            .map(|&given| self.resize::<ZExtOp>(given, Type::I32));
        let id = match (core, given) {
            (GroupNonUniformBroadcastFirst | SubgroupFirstInvocationKHR, _) => self.first_active(),
            (
                GroupNonUniformBroadcast | GroupNonUniformShuffle | GroupBroadcast | SubgroupReadInvocationKHR,
                Some(id),
            ) => id,
            (GroupNonUniformShuffleXor, Some(mask)) => self.apply::<XOrOp>(&[own, mask]),
            (GroupNonUniformShuffleUp, Some(delta)) => self.apply::<SubOp>(&[own, delta]),
            (GroupNonUniformShuffleDown, Some(delta)) => self.apply::<AddOp>(&[own, delta]),
            (GroupNonUniformRotateKHR, Some(delta)) => {
                size = self.cluster(rest.get(1))?;
                self.apply::<AddOp>(&[own, delta])
            }
            (GroupNonUniformQuadBroadcast, Some(id)) => return Ok(Some(self.neighbour(id, size.min(4)))),
            (GroupNonUniformQuadSwap, Some(direction)) => {
                let mask = self.folded::<AddOp>(direction, 1);
                self.apply::<XOrOp>(&[own, mask])
            }
            _ => return Ok(None),
        };
        Ok(Some(self.neighbour(id, size)))
    }

    fn cluster(&self, size: Option<&Value>) -> Result<i64> {
        let size = size
            .map_or(Some(self.width()), |&size| self.known(size))
            .filter(|&size| size > 0 && size.count_ones() == 1);
        Ok(size.ok_or("needs a cluster size that is a constant power of two")?.min(self.width()))
    }

    fn all_equal(&mut self, values: &[Value]) -> Value {
        let first = self.first_active();
        let (first, no) = (self.neighbour(first, self.width()), self.null(Type::I1));
        let differs = values.iter().fold(no, |before, &value| {
            let other = self.read_lane(value, first);
            let differs = match self.type_of(value).is_float() {
                true => self.fcmp(FCmpPredicate::Une, value, other),
                false => self.icmp(ICmpPredicate::Ne, value, other),
            };
            self.apply::<OrOp>(&[before, differs])
        });
        self.nobody(differs)
    }

    /// The result of a vote or of an op on ballots. An integer may still have the wrong width.
    fn vote(&mut self, core: Core, operation: GroupOperation, values: &[Value], rest: &[Value]) -> Option<Vec<Value>> {
        use Core::*;
        let is_ballot = self.out.types_of(values)[..] == [Type::I32; 4]
            && rest.iter().all(|index| index.ty(&self.out).is_integer());
        let is_condition = matches!(values, [only] if only.ty(&self.out) == Type::I1);
        let result = match (core, rest) {
            (GroupNonUniformElect, _) => {
                let (first, own) = (self.first_active(), self.lane_in_subgroup());
                let first = self.resize::<ZExtOp>(first, Type::I32);
                self.icmp(ICmpPredicate::Eq, first, own)
            }
            (GroupNonUniformAll | SubgroupAllKHR, _) if is_condition => {
                let fails = self.not(values[0]);
                self.nobody(fails)
            }
            (GroupNonUniformAny | SubgroupAnyKHR, _) if is_condition => {
                let nobody = self.nobody(values[0]);
                self.not(nobody)
            }
            (GroupNonUniformQuadAllKHR | GroupNonUniformQuadAnyKHR, _) if is_condition => {
                let gate = if core == GroupNonUniformQuadAllKHR {
                    GroupNonUniformLogicalAnd
                } else {
                    GroupNonUniformLogicalOr
                };
                self.reduce(values[0], monoid(gate)?, GroupOperation::ClusteredReduce, self.width().min(4)).ok()?
            }
            (GroupNonUniformAllEqual | SubgroupAllEqualKHR, _) => self.all_equal(values),
            (GroupNonUniformBallot | SubgroupBallotKHR, _) if is_condition => {
                let votes = self.votes(values[0]);
                return Some(self.ballot_words(votes));
            }
            (GroupNonUniformInverseBallot, _) if is_ballot => {
                let own = self.lane_in_subgroup();
                self.has_bit(values, own)
            }
            (GroupNonUniformBallotBitExtract, &[index]) if is_ballot => self.has_bit(values, index),
            (GroupNonUniformBallotBitCount, _) if is_ballot => {
                let counted = match operation {
                    GroupOperation::InclusiveScan => self.lanes_from_own(-2, true),
                    GroupOperation::ExclusiveScan => self.lanes_from_own(-1, true),
                    _ => self.i64(-1),
                };
                let bits = self.ballot_bits(values);
                let bits = self.apply::<AndOp>(&[bits, counted]);
                self.apply::<CtPopOp>(&[bits])
            }
            (GroupNonUniformBallotFindLSB, _) if is_ballot => {
                let bits = self.ballot_bits(values);
                self.trailing_zeros(bits)
            }
            (GroupNonUniformBallotFindMSB, _) if is_ballot => {
                let bits = self.ballot_bits(values);
                let operands = [self.i64(63), self.leading_zeros(bits)];
                self.apply::<SubOp>(&operands)
            }
            _ => return None,
        };
        Some(vec![result])
    }

    pub(super) fn subgroup_op(&mut self, op: Op, call: &Call<'_>) -> Result<Option<Item>> {
        let is_group =
            |view: &CoreView| ["Group", "Subgroup"].iter().any(|prefix| format!("{:?}", view.core).starts_with(prefix));
        let view = self.instruction(op, call)?.filter(is_group).zip(op.results(call.body).next());
        let Some((CoreView { core, operands, scopes, operation, .. }, result)) = view else { return Ok(None) };
        ensure!(scopes.iter().all(|&scope| scope == Scope::Subgroup), "can have only the scope Subgroup on the CPU");

        let values = operands.first().map(|&value| self.scalars(value, call)).transpose()?.unwrap_or_default();
        let rest = operands.iter().skip(1).map(|&value| self.scalar(value, call)).collect::<Result<Vec<_>>>()?;
        ensure!(values.iter().all(|value| value.ty(&self.out).is_scalar()), "needs numbers");
        let types = self.scalar_types(result.ty(call.body))?;
        let results = if let Some(monoid) = monoid(core) {
            let size = self.cluster(rest.first().filter(|_| operation == GroupOperation::ClusteredReduce))?;
            values.iter().map(|&value| self.reduce(value, monoid, operation, size)).collect::<Result<Vec<_>>>()?
        } else if let Some(lane) = self.source_lane(core, &rest)? {
            values.iter().map(|&value| self.read_lane(value, lane)).collect()
        } else if let Some(results) = self.vote(core, operation, &values, &rest) {
            results
                .into_iter()
                .zip(&*types)
                .map(|(value, &ty)| if ty.is_integer() { self.resize::<ZExtOp>(value, ty) } else { value })
                .collect()
        } else {
            return Ok(None);
        };
        self.result_of(op, results.into(), call).map(Some)
    }
}
