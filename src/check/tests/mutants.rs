//! Damages built-in rules by machine. Each mutant must be caught, or be as good as its original.

use crate::check::job::Shared;
use crate::check::{Check, Finding};
use crate::dialect::{arith, llvm, spirv};
use crate::ir::{Attr, AttrKind, Op, OpClass, OpDef, OpState, Point, Traits};
use crate::meaning::Meaning;
use crate::pipeline;
use crate::rewrite::{NoMatch, Outcome, PatternSet, Rewriter, Rule};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Changes one of the ops that a rule has built for `root`, or else does not apply.
type Mutation = fn(root: Op, built: Op, &mut Rewriter<'_>) -> Option<()>;

fn swap_operands(_: Op, op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    let &[.., a, b] = op.operands(rw) else { return None };
    let last = op.operands(rw).len() - 1;
    (a != b && a.ty(rw) == b.ty(rw) && !op.has(Traits::COMMUTATIVE, rw)).then(|| {
        rw.set_operand(op, last - 1, b);
        rw.set_operand(op, last, a);
    })
}

fn change_constant(_: Op, op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    let attr = op.has(Traits::CONSTANT, rw).then(|| op.attr_at(0, rw))??;
    let ty = attr.ty().filter(|ty| !ty.element().is_float())?;
    rw.set_attr_at(op, 0, Some(Attr::from_bits(ty, &[attr.splat_bits()? ^ 1])));
    Some(())
}

fn change_predicate(_: Op, op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    let at = op.def(rw).attr_index("predicate")?;
    let attr = op.attr_at(at, rw)?;
    let next = match *attr.kind() {
        AttrKind::Integer { value, ty } => Attr::int_wrapping(ty, value ^ 1),
        _ => return None,
    };
    rw.set_attr_at(op, at, Some(next));
    Some(())
}

fn change_op(root: Op, op: Op, rw: &mut Rewriter<'_>) -> Option<()> {
    let kin: [[&OpDef; 2]; 9] = [
        [spirv::IAddOp::def(), spirv::ISubOp::def()],
        [spirv::SDivOp::def(), spirv::UDivOp::def()],
        [spirv::BitwiseAndOp::def(), spirv::BitwiseOrOp::def()],
        [spirv::LogicalAndOp::def(), spirv::LogicalOrOp::def()],
        [spirv::SLessThanOp::def(), spirv::ULessThanOp::def()],
        [spirv::FMulOp::def(), spirv::FAddOp::def()],
        [llvm::AndOp::def(), llvm::OrOp::def()],
        [llvm::AShrOp::def(), llvm::LShrOp::def()],
        [arith::AddIOp::def(), arith::SubIOp::def()],
    ];
    let pair = kin.iter().find(|pair| pair.contains(&op.def(rw)))?;
    let (old, mut state) = (op.result(0, rw), OpState::new(pair[usize::from(pair[0] == op.def(rw))]));
    state.operands(op.operands(rw)).results(&[old.ty(rw)]);
    rw.point = Point::Before(op);
    let new = rw.insert(&mut state).result(0, rw);
    if old.is_used(rw) {
        rw.replace_uses(old, new);
    } else if root.results(rw).len() == 1 {
        rw.replace(root, &[new]).ok()?;
    }
    Some(())
}

/// Mutants that are equivalent, but on floats or with a division, where the solver does not show it.
const EQUIVALENT: [(&str, &str); 9] = [
    // The op whose operands are swapped is a minimum or a maximum.
    ("operands", "spirv.GL.FClamp"),
    ("operands", "spirv.GL.FMax"),
    ("operands", "spirv.GL.NMin"),
    ("operands", "spirv.CL.fmax"),
    ("operands", "arith.maxnumf"),
    // `<=` for `<`, where the two sides are never equal.
    ("predicate", "spirv.SMod"),
    // `<=` for `<`, at the bound between two formulas that both hold there.
    ("predicate", "spirv.CL.erf"),
    // The case of a tiny argument is lost to `log1p`, which gets none here but zero.
    ("predicate", "spirv.GL.Acosh"),
    ("predicate", "spirv.CL.acosh"),
];

/// The number of the one mutant that applies.
static ACTIVE: AtomicUsize = AtomicUsize::new(0);

/// It applies where the original does and there is something to change: the last op that has it.
fn mutant(number: usize, rule: &'static Rule, mutation: Mutation) -> Rule {
    let after = move |root, first_new, rw: &mut Rewriter<'_>| -> Outcome {
        let built: Vec<_> = (first_new..rw.op_bound()).map(|index| rw.op_at(index)).collect();
        let mut change =
            |op: Op| Meaning::of(op.def(rw)).filter(|_| op.block(rw).is_some()).and_then(|_| mutation(root, op, rw));
        built
            .into_iter()
            .rev()
            .filter(|_| ACTIVE.load(Ordering::Relaxed) == number)
            .find_map(&mut change)
            .ok_or(NoMatch::SILENT)
    };
    rule.followed_by(after)
}

#[test]
#[ignore = "needs z3"]
fn each_mutant_is_caught_or_equivalent() {
    let mutations: [(&str, Mutation); 4] = [
        ("operands", swap_operands),
        ("constant", change_constant),
        ("predicate", change_predicate),
        ("op", change_op),
    ];
    let mut context = pipeline::context();
    let mut rules = Check::new(&context).everything(&pipeline::registry()).rules;
    let is_on_scalars = |rule: &Rule| Meaning::of(rule.root).is_some_and(Meaning::is_elementwise);
    rules.retain(|&(set, rule)| set != "fold" && rule.declarative && !rule.is_lenient() && is_on_scalars(rule));
    let mut mutants = Vec::new();
    // An arbitrary choice, which a new rule leaves much as it is.
    rules.sort_by_key(|&(set, rule)| FxBuildHasher.hash_one((set, rule.root.name)));
    for &(set, rule) in &rules[..210] {
        for (kind, (_, mutation)) in mutations.into_iter().enumerate() {
            // A rule that joins a set is tried before those of the set that have its benefit.
            let own = PatternSet::new(set, [mutant(mutants.len(), rule, mutation)]);
            own.join(&mut context);
            mutants.push((own, kind));
        }
    }
    let shared = Shared::new(&context, true, Some("z3"));
    let (mut caught, mut equivalent, mut survivors, mut mutated) =
        ([0; 4], Vec::new(), Vec::new(), FxHashSet::default());
    for (number, (own, kind)) in mutants.into_iter().enumerate() {
        ACTIVE.store(number, Ordering::Relaxed);
        let mut check = Check::new(&context).set(own);
        check.goes_on_until_fired = false;
        let name = format!("the {} of {} for {}", mutations[kind].0, own.rules[0].origin, own.rules[0].root.name);
        match &check.run_with(&shared).rules()[0].finding {
            Finding::Wrong(_) => caught[kind] += 1,
            Finding::Proved => equivalent.push(name),
            Finding::Unchecked(reason) if reason == "no case makes it fire" => continue,
            _ if EQUIVALENT.contains(&(mutations[kind].0, own.rules[0].root.name)) => equivalent.push(name),
            _ => survivors.push(name),
        }
        mutated.insert(number / mutations.len());
    }
    println!("{} rules mutated; caught: {caught:?}; equivalent: {equivalent:#?}", mutated.len());
    assert!(survivors.is_empty(), "{survivors:#?}");
    assert!(
        mutated.len() >= 100 && caught.iter().all(|&count| count >= 5) && equivalent.len() * 3 < caught.iter().sum()
    );
}
