//! Writes the ops of `affine` with those of `arith`, `scf`, `memref` and `vector`.

use super::alias::Aliasing;
use super::{index, inside, is_within, loops, replace};
use crate::dialect::affine::*;
use crate::dialect::arith::CmpIPredicate;
use crate::dialect::memref::{self, mixed};
use crate::dialect::{scf, vector};
use crate::ir::{
    AffineExpr, AffineOp, AttrKind, Body, Builder, Op, OpClass, OpState, Point, Region, Traits, Value, Values,
};
use crate::rewrite::{NoMatch, Outcome, Rewriter};
use rustc_hash::FxHashSet;

type Pick = fn(Value, Value, &mut Builder<'_>) -> Value;

fn extreme(values: &[Value], pick: Pick, b: &mut Builder<'_>) -> Value {
    values.iter().copied().reduce(|all, next| pick(all, next, b)).expect("the map has a result")
}

/// Moves the block of `from` to `to`, and ends it with what `end` builds for the values that it yielded.
fn move_region(from: Region, to: Region, body: &mut Body, end: impl FnOnce(&[Value], &mut Builder<'_>)) {
    let Some(old) = from.terminator(body) else { return };
    body.move_blocks(from, to, None);
    end(&Values::from(old.operands(body)), &mut Builder::before(old, body));
    body.erase(old);
}

fn yielding(values: &[Value], b: &mut Builder<'_>) {
    scf::YieldOp::build(values, b);
}

fn counted(op: ForOp, is_parallel: bool, b: &mut Builder<'_>) -> Op {
    let lower = index::results(map_of(op.lower_bound_map(b)), &Values::from(op.lower_bound_operands(b)), b);
    let lower = extreme(&lower, index::max, b);
    let upper = index::results(map_of(op.upper_bound_map(b)), &Values::from(op.upper_bound_operands(b)), b);
    let (upper, step) = (extreme(&upper, index::min, b), index::int(op.step(b), b));
    if is_parallel {
        let new = scf::ParallelOp::build(&[], &[lower], &[upper], &[step], &[], b);
        move_region(op.region(b), new.region(b), b, |_, b| _ = scf::ReduceOp::build(&[], b));
        return new.op();
    }
    let new = scf::ForOp::build(&op.op().result_types(b), lower, upper, step, &Values::from(op.inits(b)), b);
    move_region(op.region(b), new.region(b), b, yielding);
    new.op()
}

fn conditional(op: IfOp, b: &mut Builder<'_>) -> Option<Op> {
    let AttrKind::IntegerSet { constraints, is_equality } = op.condition(b).kind() else { return None };
    let (zero, values) = (index::int(0, b), index::results(constraints, &Values::from(op.set_operands(b)), b));
    let holds = |(value, &is_equality): (Value, &bool)| {
        index::compare(if is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge }, value, zero, b)
    };
    let tests: Vec<_> = values.into_iter().zip(*is_equality).map(holds).collect();
    let condition = index::all(tests, b).unwrap_or_else(|| index::compare(CmpIPredicate::Eq, zero, zero, b));
    let new = scf::IfOp::build(&op.op().result_types(b), condition, b);
    move_region(op.then_region(b), new.then_region(b), b, yielding);
    move_region(op.else_region(b), new.else_region(b), b, yielding);
    Some(new.op())
}

fn parallel(op: ParallelOp, b: &mut Builder<'_>) -> Option<Vec<Value>> {
    let (types, steps) = (op.op().result_types(b), op.steps(b));
    let combiners: Vec<_> = op.reductions(b).into_iter().map(memref::execute::combiner).collect::<Option<_>>()?;
    if steps.is_empty() {
        let (block, point) = (op.region(b).entry(b)?, Point::Before(op.op()));
        return Some(b.inline_block(block, &[], point).to_vec());
    }
    let inits: Vec<_> =
        combiners.iter().zip(&types).map(|(def, &ty)| loops::neutral(def, ty, b)).collect::<Option<_>>()?;
    let [lower, upper] = [(0, index::max as Pick), (1, index::min)].map(|(side, pick)| {
        let Bounds { map, operands, groups } = op.bounds(b).into_iter().nth(side).expect("there are two sides");
        let mut values = index::results(map, &Values::from(operands), b).into_iter();
        groups.into_iter().map(|size| extreme(&Vec::from_iter(values.by_ref().take(size)), pick, b)).collect::<Vec<_>>()
    });
    let steps: Vec<_> = steps.into_iter().map(|step| index::int(step, b)).collect();
    let new = scf::ParallelOp::build(&types, &lower, &upper, &steps, &inits, b);
    move_region(op.region(b), new.region(b), b, |values, b| {
        let reduction = |(&def, &ty)| {
            let both = |b: &mut Builder<'_>, pair: &[Value]| [loops::combine(def, pair[0], pair[1], b)];
            b.region_ending::<scf::ReduceReturnOp, _>(&[ty, ty], both).0
        };
        let regions: Vec<_> = combiners.iter().zip(&types).map(reduction).collect();
        b.insert(scf::ReduceOp::state().operands(values).regions(&regions));
    });
    Some(new.results(b).to_vec())
}

fn access(op: Op, Access { stored, memref, map, operands }: Access, b: &mut Builder<'_>) -> Op {
    let (def, indices) = (op.def(b), index::results(map, &operands, b));
    let mut state = OpState::new(match () {
        () if def == &LoadOp_DEF => memref::LoadOp::def(),
        () if def == &StoreOp_DEF => memref::StoreOp::def(),
        () if def == &VectorLoadOp_DEF => vector::LoadOp::def(),
        () if def == &VectorStoreOp_DEF => vector::StoreOp::def(),
        () => &memref::PrefetchOp_DEF,
    });
    op.attrs(b).filter(|entry| entry.0 != "map").fold(&mut state, |state, (name, attr)| state.attr(name, attr));
    b.insert(state.operands(&[stored.as_slice(), &[memref], &indices].concat()).results(&op.result_types(b)))
}

/// The sizes of the last `count` digits.
fn basis(values: &[Value], numbers: &[i64], count: usize, b: &mut Builder<'_>) -> Vec<Value> {
    mixed::entries(values, numbers)[numbers.len() - count..].iter().map(|&entry| index::value(entry, b)).collect()
}

fn lowered(op: Op, is_parallel: bool, b: &mut Builder<'_>) -> Option<Vec<Value>> {
    let new = if let Some(op) = ForOp::cast(op, b) {
        counted(op, is_parallel, b)
    } else if let Some(op) = IfOp::cast(op, b) {
        conditional(op, b)?
    } else if let Some(op) = ParallelOp::cast(op, b) {
        return parallel(op, b);
    } else if let Some(parts) = Access::of(op, b) {
        access(op, parts, b)
    } else if let Some(op) = DelinearizeIndexOp::cast(op, b) {
        let count = op.multi_index(b).len().checked_sub(1)?;
        let (mut digits, mut rest) = (Vec::new(), op.linear_index(b));
        let numbers = op.static_basis(b);
        for size in basis(&Values::from(op.dynamic_basis(b)), numbers, count, b).into_iter().rev() {
            digits.push(index::apply(AffineOp::Mod, rest, size, b));
            rest = index::apply(AffineOp::FloorDiv, rest, size, b);
        }
        return Some(digits.into_iter().chain([rest]).rev().collect());
    } else if let Some(op) = LinearizeIndexOp::cast(op, b) {
        let (digits, numbers) = (op.multi_index(b).to_vec(), op.static_basis(b));
        let Some((&first, rest)) = digits.split_first() else { return Some(vec![index::int(0, b)]) };
        let sizes = basis(&Values::from(op.dynamic_basis(b)), numbers, rest.len(), b);
        return Some(vec![
            rest.iter().zip(sizes).fold(first, |high, (&low, size)| index::add(index::mul(high, size, b), low, b)),
        ]);
    } else {
        let values = index::results(
            map_of(op.attr("map", b).filter(|_| !op.is::<YieldOp>(b))?),
            &Values::from(op.operands(b)),
            b,
        );
        return Some(vec![extreme(&values, if op.is::<MinOp>(b) { index::min } else { index::max }, b)]);
    };
    Some(new.results(b).collect())
}

pub(super) fn rewrite(op: Op, rw: &mut Rewriter<'_>) -> Outcome {
    let values = lowered(op, false, rw).ok_or(NoMatch::SILENT)?;
    rw.replace(op, &values)
}

/// Like [`lower`], but each loop of `parallel` becomes a `scf.parallel`.
pub(super) fn lower_with(parallel: &FxHashSet<Op>, body: &mut Body) {
    for op in body.walk() {
        if *op.def(body).dialect == DIALECT && op.block(body).is_some() {
            let values = lowered(op, parallel.contains(&op), &mut Builder::before(op, body));
            values.into_iter().for_each(|values| replace(op, &values, body));
        }
    }
}

pub(super) fn lower(body: &mut Body) {
    lower_with(&FxHashSet::default(), body);
}

/// An expression over values, with every `affine.apply` among them written out.
#[derive(PartialEq)]
enum Term {
    Value(Value),
    Number(i64),
    Binary(AffineOp, Box<Term>, Box<Term>),
}

impl Term {
    /// `budget` bounds its size: beyond that, the result of an `affine.apply` is a value like any other.
    fn of(expr: &AffineExpr, dims: usize, operands: &[Value], budget: &mut usize, body: &Body) -> Term {
        *budget = budget.saturating_sub(1);
        let value = match expr {
            AffineExpr::Constant(number) => return Term::Number(*number),
            AffineExpr::Binary(op, x, y) => {
                let [x, y] = [x, y].map(|side| Box::new(Term::of(side, dims, operands, budget, body)));
                return Term::Binary(*op, x, y);
            }
            AffineExpr::Dim(dim) => operands[*dim as usize],
            AffineExpr::Symbol(symbol) => operands[dims + *symbol as usize],
        };
        let Some(apply) = ApplyOp::defining(value, body).filter(|_| *budget > 0) else { return Term::Value(value) };
        let map = map_of(apply.map(body));
        Term::of(&map.results[0], map.dims as usize, apply.map_operands(body), budget, body)
    }

    /// How much it grows with the counter of `op`, if it is otherwise the same in all trips.
    fn slope(&self, op: ForOp, body: &Body) -> Option<i64> {
        match self {
            Term::Number(_) => Some(0),
            Term::Value(value) if *value == op.region(body).arguments(body)[0] => Some(1),
            Term::Value(value) => (!is_within(*value, op.op(), body) || value.constant(body).is_some()).then_some(0),
            Term::Binary(kind, x, y) => match (kind, x.slope(op, body)?, y.slope(op, body)?, &**x, &**y) {
                (_, 0, 0, ..) => Some(0),
                (AffineOp::Add, x, y, ..) => x.checked_add(y),
                (AffineOp::Mul, slope, _, _, Term::Number(factor))
                | (AffineOp::Mul, _, slope, Term::Number(factor), _) => slope.checked_mul(*factor),
                _ => None,
            },
        }
    }
}

/// Whether no trip touches what another writes: all accesses to what is written agree in one index, which differs
/// from trip to trip.
fn is_parallel(op: ForOp, aliasing: Aliasing, body: &Body) -> bool {
    let (mut accesses, mut other_reads) = (Vec::new(), Vec::new());
    for inner in inside(op.op(), body) {
        let is_plain = inner.def(body) == &LoadOp_DEF || inner.def(body) == &StoreOp_DEF;
        if let Some(access) = Access::of(inner, body).filter(|_| is_plain) {
            let term = |expr| Term::of(expr, access.map.dims as usize, &access.operands, &mut 64, body);
            accesses.push((
                access.memref,
                access.stored.is_some(),
                access.map.results.iter().map(term).collect::<Vec<_>>(),
            ));
        } else if inner.has(Traits::READS_MEMORY, body) {
            other_reads.extend(inner.operands(body).iter().filter(|operand| operand.ty(body).is_memref()));
        } else if !inner.has(Traits::PURE.and(Traits::RECURSIVE_EFFECTS).and(Traits::ALLOCATES), body) {
            return false;
        }
    }
    let mut seen = FxHashSet::default();
    let mut written = accesses.iter().filter(|access| access.1 && seen.insert(access.0));
    op.inits(body).is_empty()
        && written.all(|(memref, _, indices)| {
            let overlapping = || accesses.iter().filter(|other| aliasing.may_overlap(*memref, other.0, body));
            let separates = |axis: usize| {
                indices[axis].slope(op, body).is_some_and(|slope| slope != 0)
                    && overlapping().all(|other| other.0 == *memref && other.2[axis] == indices[axis])
            };
            let is_local = is_within(*memref, op.op(), body);
            let is_own = is_local && memref.defining_op(body).is_some_and(|op| op.has(Traits::ALLOCATES, body));
            let is_read_freely = other_reads.iter().any(|&other| aliasing.may_overlap(*memref, other, body));
            is_own || !is_local && !is_read_freely && (0..indices.len()).any(separates)
        })
}

/// The loops whose trips may run in any order.
pub(super) fn parallel_loops(aliasing: Aliasing, body: &Body) -> FxHashSet<Op> {
    body.ops_of::<ForOp>().filter(|&op| is_parallel(op, aliasing, body)).map(ForOp::op).collect()
}
