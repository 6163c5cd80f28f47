//! Computes an elementwise op of `linalg` inside the one op that reads its output, where that reads each element once.

use super::alias::Aliasing;
use super::fuse::Member;
use super::linalg;
use crate::dialect::linalg::{GenericOp, IndexOp, IteratorType, Structured, YieldOp};
use crate::dialect::memref;
use crate::ir::{AffineExpr, AffineMap, Body, Builder, Op, OpClass, Traits, Value};

/// How many ops may stand between the two, and how many operands and ops the result may have.
const MOST_BETWEEN: usize = 16;
const MOST_OPERANDS: usize = 12;
const MOST_OPS: usize = 256;

fn substituted(expr: &AffineExpr, dims: &[usize]) -> AffineExpr {
    match expr {
        AffineExpr::Dim(dim) => AffineExpr::Dim(dims[*dim as usize] as u32),
        AffineExpr::Binary(op, x, y) => AffineExpr::binary(*op, substituted(x, dims), substituted(y, dims)),
        leaf => leaf.clone(),
    }
}

/// The op that alone reads the output of `producer`, and which operand that is, if the inputs of `producer` stay as they
/// are until that op has ended.
fn consumer_of(producer: &Member, aliasing: Aliasing, body: &Body) -> Option<(Structured, usize)> {
    let nest = &producer.nest;
    let (&[output], &old) = (nest.outputs(), nest.region.arguments(body).last()?) else { return None };
    (producer.is_pure && !producer.reduces() && !old.is_used(body)).then_some(())?;
    memref::AllocOp::defining(output, body)?;
    let is_blind = |op: Op| op.is::<memref::DeallocOp>(body) || op.is::<memref::DimOp>(body);
    let users: Vec<_> = output.uses(body).map(|each| each.op).filter(|&op| !is_blind(op)).take(3).collect();
    let user = users.iter().copied().find(|&op| op != nest.op && users.len() == 2)?;
    let inputs = || nest.operands[..nest.inputs].iter().filter(|input| input.ty(body).is_memref());
    for op in std::iter::successors(nest.op.next(body), |op| op.next(body)).take(MOST_BETWEEN) {
        if op.regions(body).is_empty() && op.has(Traits::PURE.and(Traits::ALLOCATES), body) {
            continue;
        }
        let other = Member::of(op, body)?.nest;
        let changes = |&written: &Value| inputs().any(|&input| aliasing.may_overlap(written, input, body));
        (!other.outputs().iter().any(changes)).then_some(())?;
        if op == user {
            let operand = other.operands[..other.inputs].iter().position(|&input| input == output)?;
            let ops = nest.region.ops(body).chain(other.region.ops(body)).count();
            return (nest.inputs + other.operands.len() <= MOST_OPERANDS && ops <= MOST_OPS)
                .then_some((other, operand));
        }
    }
    None
}

/// The output of the producer stays an input that is never read, since it may be all that tells the size of a loop.
fn merge(producer: &Member, consumer: &Structured, operand: usize, body: &mut Body) -> Option<()> {
    let (first, loops) = (&producer.nest, consumer.is_reduced.len());
    let picked = consumer.maps[operand].picked().filter(|picked| picked.len() == loops)?;
    // Ops that have the same points share a kernel anyway.
    (consumer.is_reduced.contains(&true) || consumer.maps[operand] != consumer.maps[consumer.inputs]).then_some(())?;
    let mut dims = vec![0; loops];
    producer.axes.iter().zip(picked).for_each(|(&own, dim)| dims[own] = dim);
    let moved = |map: &AffineMap| AffineMap {
        results: map.results.iter().map(|expr| substituted(expr, &dims)).collect(),
        ..*map
    };
    let maps = first.maps[..first.inputs].iter().map(moved).chain(consumer.maps.iter().cloned());
    let kind = |&is_reduced: &bool| if is_reduced { IteratorType::Reduction } else { IteratorType::Parallel };
    let (maps, kinds) =
        (Vec::from_iter(maps.map(|map| map.attr())), Vec::from_iter(consumer.is_reduced.iter().map(kind)));
    let inputs = [&first.operands[..first.inputs], &consumer.operands[..consumer.inputs]].concat();
    let b = &mut Builder::before(consumer.op, body);
    let op = GenericOp::build(&[], &inputs, consumer.outputs(), &maps, &kinds, b);
    let types: Vec<_> = op.op().operands(b).iter().map(|value| value.ty(b).element()).collect();
    b.fill(op.region(b), &types, |b, arguments| {
        let counters: Vec<_> = (0..loops).map(|dim| IndexOp::build(dim as i64, b).result(b)).collect();
        let own: Vec<_> = dims.iter().map(|&dim| counters[dim]).collect();
        let produced = linalg::evaluate(first, &own, b, &mut |index, _| arguments[index])[0];
        let element = |index| if index == operand { produced } else { arguments[first.inputs + index] };
        YieldOp::build(&linalg::evaluate(consumer, &counters, b, &mut |index, _| element(index)), b);
    });
    body.erase(first.op);
    body.erase(consumer.op);
    Some(())
}

/// Goes from the last op back, so that a chain of producers ends up in its consumer.
pub(super) fn fuse(aliasing: Aliasing, body: &mut Body) {
    for op in body.walk().into_iter().rev() {
        let Some(producer) = op.block(body).and_then(|_| Member::of(op, body)) else { continue };
        if let Some((consumer, operand)) = consumer_of(&producer, aliasing, body) {
            merge(&producer, &consumer, operand, body);
        }
    }
}
