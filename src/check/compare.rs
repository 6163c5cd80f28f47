//! Compares a case with what a driver has made of it, and describes a difference.

use super::case::Case;
use super::driver::{Driver, Rewritten};
use super::function::{Obstacle, Outcome, Runner};
use super::inputs::{Random, edges, sample};
use super::job::{Patience, Settled, Shared};
use super::obligation::{Excuses, Obligation, differs, disjuncts};
use crate::interpret::spelled;
use crate::ir::{Body, Type};
use crate::meaning::Sort;
use crate::meaning::circuit::{Choice, Circuit, Precision, Term};
use crate::meaning::datum::{Datum, Lane};
use crate::meaning::tape::Tape;
use crate::text;
use rustc_hash::FxBuildHasher;
use std::fmt::Write;
use std::hash::BuildHasher;

/// The worst is the greatest.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Judgement {
    Proved,
    Tested,
    /// With the reason.
    Unchecked(String),
    /// With the words that follow "the rule is wrong".
    Wrong(String),
}

pub(super) struct Comparison<'a> {
    pub shared: &'a Shared<'a>,
    pub case: &'a Case,
    pub driver: &'a Driver<'a>,
    pub rewritten: &'a Rewritten,
    pub index_width: u8,
    /// Whether poison and the other zero are let pass in the result.
    pub is_lenient: bool,
    pub patience: &'a Patience,
}

/// Both functions on the same arguments. Each list has the scalars of one value.
struct Unfolded {
    circuit: Circuit,
    arguments: Vec<(Type, Vec<Lane>)>,
    result: Type,
    /// What the source gives, for each way to make its choices.
    allowed: Vec<Vec<Lane>>,
    got: Vec<Lane>,
    /// When nothing is asked, and when the result's behaviour is undefined.
    excuses: Vec<Term>,
    undefined: Term,
}

impl Comparison<'_> {
    pub fn judge(&self) -> Judgement {
        let outcome = match self.unfold(None) {
            Err(Obstacle::Branch) => self.judge_by_running(),
            unfolded => unfolded.map(|unfolded| self.settle(unfolded)),
        };
        match outcome {
            Ok(judgement) => judgement,
            Err(Obstacle::Other(reason)) => Judgement::Unchecked(reason),
            Err(Obstacle::Branch) => Judgement::Unchecked("its result branches on an arbitrary value".to_owned()),
        }
    }

    fn judge_by_running(&self) -> Outcome<Judgement> {
        let ty = self.case.ty();
        let result = ty.signature().expect("a case is a function").1[0];
        let is_thorough = !self.shared.is_quick && result.is_scalar() && !self.case.is_flagged;
        // Each type and driver has inputs of its own.
        let mut random = Random(FxBuildHasher.hash_one((&self.driver.name, ty.to_string())));
        for _ in 0..(if is_thorough { 400 } else { 24usize }).div_ceil(result.element_count().unwrap_or(1).pow(2)) {
            if let wrong @ Judgement::Wrong(_) = self.settle(self.unfold(Some(&mut random))?) {
                return Ok(wrong);
            }
        }
        Ok(Judgement::Tested)
    }

    /// With `random`, the arguments are known.
    fn unfold(&self, mut random: Option<&mut Random>) -> Outcome<Unfolded> {
        let (inputs, results) = self.case.ty().signature().expect("a case is a function");
        let (table, target) = self.rewritten.function().ok_or("its function is gone")?;
        let (mut circuit, context, index_width) = (Circuit::default(), self.shared.context, self.index_width);
        let (undefined, assumed) = (Term::FALSE, Term::TRUE);
        let mut runner = Runner { circuit: &mut circuit, context, index_width, undefined, assumed, steps: 0 };
        let mut data = Vec::new();
        for &ty in inputs {
            let shapes = runner.shapes(ty);
            data.push(shapes.filled(ty, &mut |sort| {
                Ok(match random.as_deref_mut() {
                    Some(random) => Lane::of(Term::known(sort, sample(sort, &edges(sort), Precision::Exact, random))),
                    None => Lane { value: runner.circuit.input(sort), poison: runner.circuit.input(Sort::BOOL) },
                })
            })?);
        }
        let lanes = |datum: &Datum, ty: Type, runner: &Runner<'_>| runner.shapes(ty).lanes(datum);
        let mut allowed = Vec::new();
        for choice in [Choice::First, Choice::Second] {
            if choice == Choice::First || runner.circuit.has_chosen {
                runner.circuit.choice = choice;
                let (result, _) = runner.call(&Body::default(), &self.case.body, data.clone())?.remove(0);
                allowed.push(lanes(&result, results[0], &runner)?);
            }
        }
        let mut excuses = disjuncts(runner.circuit, std::mem::replace(&mut runner.undefined, Term::FALSE));

        runner.circuit.choice = if random.is_some() { Choice::Second } else { Choice::Open };
        let parameters = target.types_of(target.entry().ok_or("its function has no body")?.arguments(target));
        if parameters.len() != inputs.len() {
            return Err("the arguments of its function are split".into());
        }
        let passed =
            data.iter().zip(inputs).zip(parameters).map(|((datum, &from), to)| runner.represent(datum, from, to));
        let passed = passed.collect::<Outcome<_>>()?;
        let [(result, ty)] = &runner.call(table, target, passed)?[..] else { return Err("its result is split".into()) };
        let got = runner.represent(result, *ty, results[0]).and_then(|got| Ok(lanes(&got, results[0], &runner)?))?;
        if got.iter().any(|lane| lane.value.sort == Sort::Opaque) {
            return Err("its result has a type whose inside is not known".into());
        }
        let is_comparable = |(wanted, got): (&Lane, &Lane)| {
            let (wanted, got) = (wanted.value.sort, got.value.sort);
            wanted == got || wanted != Sort::Opaque && !got.is_real() && wanted.width() == got.width()
        };
        if !allowed.iter().all(|lanes| lanes.iter().zip(&got).all(is_comparable)) {
            return Err("the meaning of its source does not give the type of its result".into());
        }
        let mut assumptions = vec![runner.assumed];
        while let Some(assumed) = assumptions.pop() {
            match runner.circuit.conjuncts(assumed) {
                Some(both) => assumptions.extend(both),
                None => excuses.push(runner.circuit.not(assumed)),
            }
        }
        let arguments = data.iter().zip(inputs).map(|(datum, &ty)| Ok((ty, lanes(datum, ty, &runner)?)));
        let (arguments, undefined) = (arguments.collect::<Outcome<_>>()?, runner.undefined);
        Ok(Unfolded { circuit, arguments, result: results[0], allowed, got, excuses, undefined })
    }

    fn settle(&self, mut both: Unfolded) -> Judgement {
        let mut goals: Vec<_> = disjuncts(&both.circuit, both.undefined).into_iter().map(|term| (term, None)).collect();
        for (index, &got) in both.got.iter().enumerate() {
            let allowed: Vec<_> = both.allowed.iter().map(|lanes| lanes[index]).collect();
            let mut broken = differs(&mut both.circuit, &allowed, got, self.is_lenient);
            if self.is_lenient {
                let is_value = both.circuit.not(got.poison);
                broken = both.circuit.and(broken, is_value);
            }
            goals.push((broken, Some((allowed[0].value, got))));
        }
        let (excuses, mut judgement) = (Excuses::new(&both.circuit, both.excuses.iter().copied()), Judgement::Proved);
        for obligation in
            goals.into_iter().filter_map(|(broken, values)| Obligation::new(&both.circuit, broken, values, &excuses))
        {
            match self.shared.settle(&obligation, self.patience) {
                Settled::Proved => {}
                Settled::Tested => judgement = Judgement::Tested,
                Settled::Broken(inputs) => {
                    let plain =
                        |sort: Sort| if sort.is_real() { sort.encode(1.0) } else { u64::from(sort != Sort::BOOL) };
                    let mut all: Vec<_> = both.circuit.inputs.iter().map(|input| plain(input.sort)).collect();
                    obligation.origins.iter().zip(inputs).for_each(|(&origin, bits)| all[origin] = bits);
                    return Judgement::Wrong(self.describe(&both, &all));
                }
            }
        }
        judgement
    }

    fn describe(&self, both: &Unfolded, inputs: &[u64]) -> String {
        let evaluate = |terms: &[Term]| {
            let mut tape = Tape::new(&both.circuit, terms);
            inputs.iter().enumerate().for_each(|(input, &bits)| tape.set(input, bits));
            tape.run();
            (0..terms.len()).map(|output| tape.get(output)).collect::<Vec<_>>()
        };
        let show = |ty: Type, lanes: &[Lane]| {
            let scalar = |lane: &Lane| match (&evaluate(&[lane.value, lane.poison])[..], lane.value.sort) {
                (&[bits, 0], Sort::Float(kind)) => spelled(bits, Type::get(crate::ir::TypeKind::Float(kind))),
                (&[bits, 0], sort) => {
                    spelled(bits, if ty.element().is_integer() { ty.element() } else { Type::int(sort.width()) })
                }
                _ => "poison".to_owned(),
            };
            let scalars = lanes.iter().map(scalar).collect::<Vec<_>>().join(", ");
            if ty.is_scalar() { format!("{scalars} : {ty}") } else { format!("[{scalars}] : {ty}") }
        };
        let mut out = format!("{} on '{}'\n", self.driver.name, self.case.ty());
        for (index, (ty, lanes)) in both.arguments.iter().enumerate() {
            let _ = writeln!(out, "  argument #{index}: {}", show(*ty, lanes));
        }
        let got = if evaluate(&[both.undefined]) == [0] {
            show(both.result, &both.got)
        } else {
            "undefined behaviour".to_owned()
        };
        let _ = writeln!(out, "  the source gives: {}\n  the result gives: {got}", show(both.result, &both.allowed[0]));
        for (title, module) in [("the source", &self.driver.module(self.case)), ("the result", &self.rewritten.module)]
        {
            let text = text::print(self.shared.context, module, Default::default());
            let lines: Vec<_> = text.lines().skip_while(|line| !line.contains("@case(")).take(SHOWN).collect();
            let indent = lines.first().map_or(0, |line| line.len() - line.trim_start().len());
            let end = lines.iter().position(|line| line.len() == indent + 1).map_or(lines.len(), |last| last + 1);
            let _ = writeln!(out, "  {title}:");
            lines[..end].iter().for_each(|line| out += &format!("    {}\n", line.get(indent..).unwrap_or(line)));
        }
        out
    }
}

/// The most lines of a function that an error shows.
const SHOWN: usize = 40;
