//! Goes through the cases of the rules that share a sketch and a set.

use super::case::Case;
use super::compare::{Comparison, Judgement};
use super::driver::{Driver, identity};
use super::inputs::Chooser;
use super::obligation::{Inputs, Key, Obligation};
use super::signature::{Finder, Signature};
use super::solver::{Answer, Solver};
use super::{fold, report, sketch, smt};
use crate::ir::{Attr, Context, OpDef, Type};
use crate::meaning::circuit::{Circuit, Node, Precision};
use crate::meaning::{Primitive, Sort};
use crate::rewrite::Rule;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

type SharedSignatures = Arc<OnceLock<Signatures>>;

/// What is known of one obligation.
#[derive(Clone)]
pub(super) enum Settled {
    Proved,
    Tested,
    Broken(Inputs),
}

/// Keeps the solver from being asked more of what it has given up on, for one rule.
#[derive(Default)]
pub(super) struct Patience {
    /// Whether an answer can make the rule count as proved. Otherwise it gets less effort.
    decides: bool,
    /// The least width at which it has given up, on integers and on floats.
    given_up: Cell<[Option<u32>; 2]>,
}

/// By rule, and whether the case decides.
type Patiences = FxHashMap<(usize, bool), Patience>;

type Signatures = Arc<Vec<Signature>>;

/// What all jobs work with.
pub(super) struct Shared<'a> {
    pub context: &'a Context,
    pub is_quick: bool,
    finder: Finder<'a>,
    /// Those of an op, and those of them that give a type.
    signatures: Mutex<FxHashMap<(&'static OpDef, Option<Type>), SharedSignatures>>,
    /// `None` for one that has passed its tests, and that the solver has not been asked about.
    settled: Mutex<FxHashMap<Key, Option<Settled>>>,
    solver: Option<&'a str>,
    idle_solvers: Mutex<Vec<Solver>>,
    /// Why the solver cannot be used.
    trouble: OnceLock<String>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Shared<'a> {
    pub fn new(context: &'a Context, is_quick: bool, solver: Option<&'a str>) -> Shared<'a> {
        let (signatures, settled, idle_solvers, trouble) = Default::default();
        Shared { context, is_quick, finder: Finder::new(context), signatures, settled, solver, idle_solvers, trouble }
    }

    fn cached(&self, key: (&'static OpDef, Option<Type>), find: impl FnOnce() -> Vec<Signature>) -> Signatures {
        let cell = lock(&self.signatures).entry(key).or_default().clone();
        cell.get_or_init(|| Arc::new(find())).clone()
    }

    pub fn signatures(&self, def: &'static OpDef) -> Signatures {
        self.cached((def, None), || self.finder.all(def))
    }

    pub fn signatures_giving(&self, def: &'static OpDef, ty: Type) -> Signatures {
        let gives = |signature: &&Signature| signature.results.iter().flatten().any(|&result| result == ty);
        self.cached((def, Some(ty)), || self.signatures(def).iter().filter(gives).cloned().collect())
    }

    /// Why no solver was used, if that is so.
    pub fn solver_note(&self) -> Option<String> {
        self.solver.map_or(Some("no solver was asked".to_owned()), |_| self.trouble.get().cloned())
    }

    pub fn settle(&self, obligation: &Obligation, patience: &Patience) -> Settled {
        let (key, circuit) = (obligation.key(), &obligation.circuit);
        let known = lock(&self.settled).get(&key).cloned();
        let mut settled = known.clone().unwrap_or_else(|| self.test(obligation));
        let (kind, mut given_up) = (usize::from(has_floats(circuit)), patience.given_up.get());
        let width = circuit.inputs.iter().map(|input| input.sort.width()).max();
        if settled.is_none() && given_up[kind].is_none_or(|least| width < Some(least)) {
            let effort = EFFORT / if patience.decides && kind == 0 { 1 } else { 8 };
            settled = match self.solve(obligation, effort) {
                Answer::Never => Some(Settled::Proved),
                Answer::Example(inputs) if obligation.judge()(&inputs) => Some(Settled::Broken(inputs)),
                _ => {
                    given_up[kind] = width;
                    patience.given_up.set(given_up);
                    (patience.decides || kind == 1).then_some(Settled::Tested)
                }
            };
        }
        if known.is_none_or(|known| known.is_none() && settled.is_some()) {
            let mut all = lock(&self.settled);
            let entry = all.entry(key).or_default();
            *entry = entry.take().or(settled.clone());
        }
        settled.unwrap_or(Settled::Tested)
    }

    /// `None` if the solver may show more.
    fn test(&self, obligation: &Obligation) -> Option<Settled> {
        let circuit = &obligation.circuit;
        let is_hard = circuit.precision != Precision::Exact
            || weight(circuit) > HEAVIEST
            || has_floats(circuit) && (self.is_quick || circuit.nodes.len() > MOST_ON_FLOATS);
        // A large circuit is that of a long vector, and repeats what a short one has shown.
        match obligation.test(if self.is_quick { 600 } else { (400_000 / circuit.nodes.len().max(1)).clamp(200, 6000) })
        {
            Some(inputs) => Some(Settled::Broken(inputs)),
            None if obligation.is_small() || circuit.inputs.is_empty() => Some(Settled::Proved),
            None => is_hard.then_some(Settled::Tested),
        }
    }

    fn solve(&self, obligation: &Obligation, effort: u32) -> Answer {
        let Some(program) = self.solver.filter(|_| self.trouble.get().is_none()) else { return Answer::Unknown };
        let idle = lock(&self.idle_solvers).pop();
        let mut solver = match idle.map_or_else(|| Solver::start(program), Ok) {
            Ok(solver) => solver,
            Err(error) => {
                self.trouble.get_or_init(|| format!("{program} cannot be run: {error}"));
                return Answer::Unknown;
            }
        };
        let (assertions, names) = smt::script(&obligation.circuit, obligation.terms[0]);
        // A solver that is told the logic starts four times as fast.
        let logic = if has_floats(&obligation.circuit) { "" } else { "(set-logic QF_BV)" };
        match solver.solve(&format!("{logic}{assertions}"), &names, effort) {
            Ok(answer) => {
                lock(&self.idle_solvers).push(solver);
                answer
            }
            Err(error) => {
                // A process that has run out of memory is replaced. One that does not understand is of no use.
                if error.to_string().starts_with("it answered") && !error.to_string().contains("memory") {
                    self.trouble.get_or_init(|| format!("{program} cannot be used: {error}"));
                }
                Answer::Unknown
            }
        }
    }
}

/// The most steps of the solver for one obligation.
const EFFORT: u32 = 2_000_000;
/// A solver turns a circuit into gates before it counts its steps, so a heavier one is not worth the wait.
const HEAVIEST: u32 = 8_000;
const MOST_ON_FLOATS: usize = 100;

fn has_floats(circuit: &Circuit) -> bool {
    circuit.nodes.iter().any(|node| node.1.is_float())
}

/// Roughly the number of gates in the adders, multipliers and dividers.
fn weight(circuit: &Circuit) -> u32 {
    use Primitive::*;
    let gates = |&(node, to): &(Node, Sort)| {
        let Node::Apply(primitive, operands) = node else { return 0 };
        let width = to.width().max(operands[0].sort.width());
        match primitive {
            IMul | UDiv | SDiv | URem | SRem => width * width,
            UMulHigh | SMulHigh | FMul => 4 * width * width,
            FDiv | FSqrt | FFma => 16 * width * width,
            IPow => 2 * width * width * width,
            FAdd | FSub | FFloor | FCeil | FTrunc | FRound | FRoundEven | FFromSigned | FFromUnsigned => 64 * width,
            FConvert | FConvertDown => 16 * width,
            _ => 0,
        }
    };
    circuit.nodes.iter().map(gates).sum()
}

/// What one case has shown.
#[derive(Clone)]
pub(super) struct Trial {
    /// The rules that took part.
    pub fired: Vec<usize>,
    /// Those that the case was built for.
    pub aimed_at: Vec<usize>,
    /// The type of the function.
    pub ty: Type,
    /// The constants that the judgement depends on.
    pub constants: Vec<Attr>,
    pub judgement: Judgement,
}

pub(super) struct Job<'a> {
    pub set: &'static str,
    pub sketch: String,
    pub drivers: Vec<Driver<'a>>,
    pub rules: Vec<&'static Rule>,
}

/// Whether a quick check always covers a signature.
fn is_basic(signature: &Signature) -> bool {
    let is_common = |ty: &Type| [Type::I1, Type::I8, Type::I32, Type::INDEX, Type::F32].contains(&ty.element());
    let is_short = signature.lead.is_scalar()
        || signature.lead == Type::vector(4, signature.lead.element()) && !signature.is_flagged();
    is_short && signature.operands.iter().chain(&signature.results).flatten().all(is_common)
}

impl Job<'_> {
    pub fn run(&self, shared: &Shared<'_>, goes_on_until_fired: bool) -> Vec<Trial> {
        let (sketches, signatures) =
            (sketch::parse(&self.sketch, shared.context), shared.signatures(self.rules[0].root));
        let (mut trials, mut unseen): (_, Vec<_>) =
            (Vec::new(), self.rules.iter().map(|rule| identity(rule)).collect());
        let mut patience = Patiences::default();
        for is_first_round in [true, false] {
            for (number, signature) in signatures.iter().enumerate() {
                let is_due = |driver: &&Driver<'_>| (is_basic(signature) && !driver.is_spare) == is_first_round;
                let drivers: Vec<_> = self.drivers.iter().filter(is_due).collect();
                let budget = match signature.lead.is_scalar() && !signature.is_flagged() {
                    true if !shared.is_quick => 200,
                    true => 32,
                    // Where a rule does not say which operands are constants, each way to have some gets a share.
                    false if !shared.is_quick => (16 / sketches.len().max(1)).max(4),
                    false => 16,
                };
                for sketch in sketches.iter().filter(|_| !drivers.is_empty()) {
                    if shared.is_quick && !is_first_round && (unseen.is_empty() || !goes_on_until_fired) {
                        return trials;
                    }
                    Chooser::each(budget, number as u64, |chooser| {
                        let Some(case) = Case::new(sketch, signature, shared, chooser) else { return true };
                        for trial in
                            drivers.iter().filter_map(|driver| self.try_case(&case, driver, shared, &mut patience))
                        {
                            unseen.retain(|rule| {
                                !trial.aimed_at.contains(rule) || matches!(trial.judgement, Judgement::Unchecked(_))
                            });
                            trials.push(trial);
                        }
                        true
                    });
                }
            }
        }
        trials
    }

    /// Gives nothing unless one of the job's rules fires.
    fn try_case(
        &self,
        case: &Case,
        driver: &Driver<'_>,
        shared: &Shared<'_>,
        patience: &mut Patiences,
    ) -> Option<Trial> {
        // Such a constant says that the program is not for this target.
        if driver.index_widths == [32] && case.constants.iter().any(|&constant| needs_64_bit_index(constant)) {
            return None;
        }
        let rewritten = driver.run(case, shared.context)?;
        let aimed: Vec<_> = self.rules.iter().filter(|rule| rewritten.fired.contains(&identity(rule))).collect();
        let ops = case.body.walk();
        let has_index = ops.iter().any(|op| *op.def(&case.body).dialect == crate::dialect::index::DIALECT);
        let widths = if has_index && driver.name.is_empty() { &[64, 32] } else { driver.index_widths };
        let (is_lenient, decides) = (rewritten.is_lenient, report::is_plain(case.ty()));
        let patience = patience.entry((identity(aimed.first()?), decides));
        let patience = &*patience.or_insert(Patience { decides: decides || shared.is_quick, ..Patience::default() });
        let compare = |&index_width: &u8| {
            Comparison { shared, case, driver, rewritten: &rewritten, index_width, is_lenient, patience }.judge()
        };
        let mut judgement = widths.iter().map(compare).max()?;
        let mut constants = case.constants.clone();
        if let ([only], &[.., root, _]) = (&aimed[..], &ops[..])
            && only.sketch() == sketch::BY_MEANING
            && let Ok(general) = widths
                .iter()
                .map(|&width| fold::judge(root, &case.body, width, shared, patience))
                .collect::<Result<Vec<_>, _>>()
        {
            judgement = general.into_iter().fold(judgement, Judgement::max);
            constants.clear();
        }
        let aimed_at = aimed.into_iter().map(|rule| identity(rule)).collect();
        Some(Trial { fired: rewritten.fired, aimed_at, ty: case.ty(), constants, judgement })
    }
}

fn needs_64_bit_index(constant: Attr) -> bool {
    let Some(ty) = constant.ty().filter(|ty| ty.element() == Type::INDEX) else { return false };
    (0..ty.element_count().unwrap_or(1))
        .filter_map(|at| constant.bits_at(at))
        .any(|bits| i32::try_from(bits as i64).is_err())
}
