//! `--grid-bundle`: makes one access of those in a block that lie a few bytes apart in each lane. It has one bounds
//! check, and moves words of 32 bits, from which shifts take the narrower numbers.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::divergence::Divergence;
use super::flow::Flow;
use super::integer::{IntOp, known, signed};
use super::invocation::Invocation;
use super::ops::{AccessOp, Action, KernelOp};
use crate::dialect::llvm::{Emit, LShrOp, OrOp, ShlOp, ZExtOp};
use crate::ir::{Block, Body, Builder, Op, OpClass, Point, Region, Traits, Type, Value, Verdict, lean};
use crate::rewrite::Anchor;

/// The most bytes in a bundle of loads, and in a gap between two of them.
const LONGEST_LOAD: i64 = 64;
const WIDEST_GAP: i64 = 8;
const LONGEST_STORE: i64 = 16;
const WORD: i64 = 4;
/// A longer sum is taken as a value of its own, and so is one with a larger constant.
const MOST_TERMS: usize = 8;
const LARGEST_CONSTANT: i64 = 1 << 20;

/// Multiples of values, in the order of the values.
type Terms = SmallVec<[(Value, i64); 2]>;

/// An i32 as a wrapping sum.
#[derive(Clone)]
struct Sum {
    terms: Terms,
    constant: i64,
}

/// What the accesses of a family have in common: their region, their action, and each index but for a constant.
#[derive(PartialEq, Eq, Hash)]
struct Family {
    region: [Value; 3],
    is_exclusive: bool,
    is_store: bool,
    indices: Vec<(Terms, i64)>,
}

#[derive(Clone, Copy)]
struct Member {
    access: AccessOp,
    /// Its place in the block, and its bytes from an origin that its family shares.
    order: usize,
    start: i64,
    end: i64,
    /// The bytes of each of its scalars.
    size: i64,
}

pub(super) fn run(anchor: &mut Anchor<'_>) -> Verdict {
    let (kernel, flow) = (KernelOp::around(anchor), Flow::of(anchor.body)?);
    let (invocation, batching) = (Invocation::of(kernel, anchor.outer, anchor.body)?, kernel.batching(anchor.outer)?);
    let (body, mut sums, mut bundles) = (&*anchor.body, FxHashMap::default(), Vec::new());
    let mut rows = Vec::new();
    let divergence = Divergence::of(body, &invocation, &flow, batching);
    for &block in &flow.blocks {
        for members in families(block, &mut sums, body) {
            let mut steps = members[0].access.terms(body).map(|(index, stride)| {
                divergence.shape(index).step(batching.run()).and_then(|step| step.checked_mul(stride))
            });
            let step = steps.try_fold(0i64, |sum, step| sum.checked_add(step?));
            let input = invocation.input(members[0].access.base(body), body);
            if !input.is_some_and(|input| invocation.is_private(input)) {
                divide(members, step, &mut bundles, body);
            } else if members[0].access.indices(body).iter().any(|&index| divergence.shape(index).affine().is_none()) {
                rows.push(members);
            }
        }
    }
    bundles.into_iter().for_each(|bundle| merge(&bundle, anchor.body));
    rows.into_iter().for_each(|members| line_up(&members, anchor.body));
    Ok(())
}

fn sum_of(value: Value, sums: &FxHashMap<Value, Sum>, body: &Body) -> Sum {
    match known(value, body) {
        Some(constant) => Sum { terms: Terms::new(), constant },
        None => sums.get(&value).cloned().unwrap_or(Sum { terms: smallvec![(value, 1)], constant: 0 }),
    }
}

fn result_sum(op: Op, sums: &FxHashMap<Value, Sum>, body: &Body) -> Option<Sum> {
    let (kind, &[a, b]) = (IntOp::of(op.def(body))?, op.operands(body)) else { return None };
    (a.ty(body) == Type::I32).then_some(())?;
    let parts: &[_] = match (kind, known(a, body), known(b, body)) {
        (IntOp::Add, ..) => &[(a, 1), (b, 1)],
        (IntOp::Sub, ..) => &[(a, 1), (b, -1)],
        (IntOp::Mul, _, Some(factor)) => &[(a, factor)],
        (IntOp::Mul, Some(factor), _) => &[(b, factor)],
        (IntOp::Shl, _, Some(amount @ 0..31)) => &[(a, 1 << amount)],
        _ => return None,
    };
    let mut total = Sum { terms: Terms::new(), constant: 0 };
    for &(part, factor) in parts {
        let Sum { terms, constant } = sum_of(part, sums, body);
        total.constant = signed(total.constant + constant * factor, 32);
        for (value, own) in terms {
            match total.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(at) => total.terms[at].1 = signed(total.terms[at].1 + own * factor, 32),
                Err(at) => total.terms.insert(at, (value, signed(own * factor, 32))),
            }
        }
    }
    total.terms.retain(|term| term.1 != 0);
    (total.terms.len() <= MOST_TERMS && total.constant.abs() < LARGEST_CONSTANT).then_some(total)
}

fn member(access: AccessOp, order: usize, sums: &FxHashMap<Value, Sum>, body: &Body) -> Option<(Family, Member)> {
    let (action, (ty, _)) = (access.action(body), access.scalars(body));
    let size =
        ty.width().filter(|&width| width <= 32 && access.parts(body).is_none()).map(|width| i64::from(width / 8))?;
    // Where nothing is checked, nothing says that a gap may be read.
    ((action == Action::Load || action == Action::Store) && known(access.size(body), body) != Some(-1)).then_some(())?;
    let (mut start, mut indices) = (access.offset(body), Vec::new());
    for (index, stride) in access.terms(body) {
        let Sum { terms, constant } = sum_of(index, sums, body);
        start = start.checked_add(constant.checked_mul(stride)?).filter(|start| start.unsigned_abs() < 1 << 60)?;
        indices.push((terms, stride));
    }
    let (region, end) =
        ([access.base(body), access.size(body), access.flag(body)], start.checked_add(access.bytes(body))?);
    let family = Family { region, is_exclusive: access.exclusive(body), is_store: action == Action::Store, indices };
    Some((family, Member { access, order, start, end, size }))
}

/// The families of a block. Each ends where moving its loads up or its stores down might be seen.
fn families(block: Block, sums: &mut FxHashMap<Value, Sum>, body: &Body) -> Vec<Vec<Member>> {
    let (mut open, mut closed) = (FxHashMap::<Family, Vec<Member>>::default(), Vec::new());
    let is_input = |base: Value| Region::ROOT.arguments(body).contains(&base);
    for (order, op) in block.ops(body).enumerate() {
        if op.has(Traits::PURE, body) {
            sums.extend(result_sum(op, sums, body).map(|sum| (op.result(0, body), sum)));
        }
        if op.is_removable(body) || op.has(Traits::TERMINATOR, body) {
            continue;
        }
        let access = AccessOp::cast(op, body);
        let own = access.and_then(|access| member(access, order, sums, body));
        let conflicts = |family: &Family, _: &mut Vec<Member>| {
            let Some(access) = access else { return true };
            let (base, other) = (access.base(body), family.region[0]);
            let is_own = family.is_exclusive || access.exclusive(body);
            let is_apart = base != other && is_own && is_input(base) && is_input(other);
            let only_reads = !family.is_store && access.action(body) == Action::Load;
            !is_apart && !only_reads && own.as_ref().is_none_or(|own| own.0 != *family)
        };
        closed.extend(open.extract_if(conflicts).map(|(_, members)| members));
        own.into_iter().for_each(|(family, member)| open.entry(family).or_default().push(member));
    }
    closed.extend(open.into_values());
    lean::sort_by_key(&mut closed, |members| members[0].order);
    closed
}

/// Adds the bundles of a family. `step` is the likely number of bytes from one lane to the next.
fn divide(mut members: Vec<Member>, step: Option<i64>, bundles: &mut Vec<Vec<Member>>, body: &Body) {
    let is_store = members[0].access.action(body) == Action::Store;
    lean::sort_by_key(&mut members, |member| (member.start, member.order));
    let overlaps = members.windows(2).any(|pair| pair[1].start < pair[0].end);
    // Lanes that take neighbouring narrow numbers need no words, and neighbours that write may overlap.
    let least_step = if is_store { members[0].end - members[0].start + 1 } else { WORD };
    let is_dense = step.is_some_and(|step| step != 0 && step.unsigned_abs() < least_step as u64);
    let is_whole = is_store && members.len() == 1 && step.is_some_and(|step| step % WORD == 0);
    if is_store && overlaps || is_dense && !is_whole {
        return;
    }
    let mut rest = &members[..];
    while let Some(first) = rest.first() {
        let fits = |pair: &[Member]| {
            let (last, next) = (pair[0], pair[1]);
            let (gap, length) = (next.start - last.end, next.end - first.start);
            let is_repeat = (last.start, last.end) == (next.start, next.end);
            let is_near = if is_store { gap == 0 } else { is_repeat || (0..=WIDEST_GAP).contains(&gap) };
            is_near
                && length <= if is_store { LONGEST_STORE } else { LONGEST_LOAD }
                && (next.start - first.start) % next.size == 0
        };
        let bundle = rest.split_off(..1 + rest.windows(2).take_while(|pair| fits(pair)).count());
        let Some(bundle @ [.., last]) = bundle else { break };
        let length = last.end - first.start;
        let is_worthwhile = length >= WORD - 1 && (bundle.len() > 1 || first.size < WORD);
        if is_worthwhile && (!is_store || length % WORD == 0) {
            bundles.push(bundle.to_vec());
        }
    }
}

/// `members` are in the order of their addresses.
fn merge(members: &[Member], body: &mut Body) {
    let (start, end) = (members[0].start, members[members.len() - 1].end);
    let by_order = |member: &&Member| member.order;
    let (Some(first), Some(last)) = (members.iter().min_by_key(by_order), members.iter().max_by_key(by_order)) else {
        return;
    };
    let (model, is_store) = (first.access, first.access.action(body) == Action::Store);
    let out = &mut Builder::before(if is_store { last } else { first }.access.op(), body);
    let places = |member: &Member| (member.start - start..member.end - start).step_by(member.size as usize);
    let (mut words, count) = (Vec::<Value>::new(), (end - start + WORD - 1) / WORD);
    for member in members {
        for (at, value) in places(member).zip(member.access.values(out).to_vec()) {
            let bits = out.bitcast(value, Type::int(8 * member.size as u32));
            let bits = out.resize::<ZExtOp>(bits, Type::I32);
            let word = if at % WORD == 0 { None } else { words.pop() };
            words.push(word.map_or(bits, |word| {
                let shifted = out.with::<ShlOp>(bits, 8 * (at % WORD));
                out.apply::<OrOp>(&[word, shifted])
            }));
        }
    }
    let (indices, strides): (Vec<_>, Vec<_>) = model.terms(out).unzip();
    let (types, offset) =
        (vec![Type::I32; if is_store { 0 } else { count as usize }], model.offset(out) + start - first.start);
    let (base, size, flag, action) = (model.base(out), model.size(out), model.flag(out), model.action(out));
    let bundle = AccessOp::build(&types, base, size, flag, &indices, &words, &strides, offset, action, out);
    let mut parts: Vec<_> = members.iter().map(|member| [member.start - start, member.end - start]).collect();
    parts.dedup();
    bundle.set_parts(Some(parts.as_flattened()), out);
    bundle.set_exclusive(model.exclusive(out), out);
    let words = bundle.loaded(out);
    for member in members {
        for (at, old) in places(member).zip(member.access.loaded(out)) {
            let (word, ty) = (words[(at / WORD) as usize], old.ty(out));
            let bits = if at % WORD == 0 { word } else { out.with::<LShrOp>(word, 8 * (at % WORD)) };
            let bits = out.resize::<ZExtOp>(bits, Type::int(8 * member.size as u32));
            let new = out.bitcast(bits, ty);
            out.replace_uses(old, new);
        }
    }
    members.iter().for_each(|member| body.erase(member.access.op()));
}

/// A lane's scalars of a private array are not next to each other. Its accesses, in their order, only get the same
/// indices and stand in a row, so that they can share the work on those.
fn line_up(members: &[Member], body: &mut Body) {
    let (first, last) = (members[0], members[members.len() - 1].access.op());
    let (indices, offset) = (first.access.indices(body).to_vec(), first.access.offset(body));
    let is_store = first.access.action(body) == Action::Store;
    let mut previous = first.access.op();
    for member in members {
        let op = member.access.op();
        body.set_operand_group(op, AccessOp::INDICES, &indices);
        member.access.set_offset(offset + member.start - first.start, body);
        if is_store {
            body.place(op, Point::Before(last));
        } else if op != previous {
            body.place(op, Point::after(previous, body));
        }
        previous = op;
    }
}
