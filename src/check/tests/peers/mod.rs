//! Tests every meaning against executors that are not ours. A new meaning needs no new test: the types and attributes
//! of its op are found as they are for the check of rules.

mod llvm;
mod vulkan;

use super::SHARED;
use crate::check::case::Case;
use crate::check::driver::module_around;
use crate::check::function::Runner;
use crate::check::inputs::{Chooser, Random, edges, is_near, sample};
use crate::check::signature::Signature;
use crate::check::sketch::Sketch;
use crate::interpret::shapes_of;
use crate::ir::{Body, Context, OpDef, Traits, Type};
use crate::meaning::circuit::{Choice, Circuit, Precision, Term};
use crate::meaning::datum::{Lane, Shape};
use crate::meaning::{Meaning, Primitive, Sort};
use crate::text;

/// How many sets of inputs each function gets.
const ROWS: usize = 64;

/// One op as a function, and what it must give. Every scalar travels in 64 bits.
struct Probe {
    /// The op, on `%arg0` and so on, and the name of the result that is compared.
    line: String,
    result: (String, Type),
    arguments: Vec<Type>,
    precision: Precision,
    /// The scalars of all arguments, and for each choice that the meaning has, those of the result.
    rows: Vec<(Vec<u64>, [Vec<Lane>; 2])>,
}

/// `None` if the behaviour is undefined.
fn expected(
    case: &Case,
    choice: Choice,
    context: &Context,
    input: &mut dyn FnMut(Sort) -> u64,
) -> Option<(Vec<Lane>, Precision)> {
    let ((inputs, results), circuit) = (case.ty().signature()?, &mut Circuit::default());
    circuit.choice = choice;
    let mut runner =
        Runner { circuit, context, index_width: 64, undefined: Term::FALSE, assumed: Term::TRUE, steps: 0 };
    let data =
        inputs.iter().map(|&ty| runner.shapes(ty).filled(ty, &mut |sort| Ok(Lane::of(Term::known(sort, input(sort))))));
    let data = data.collect::<Result<_, _>>().ok()?;
    let result = runner.call(&Body::default(), &case.body, data).ok()?.remove(0).0;
    (runner.undefined == Term::FALSE)
        .then_some((runner.shapes(results[0]).lanes(&result).ok()?, runner.circuit.precision))
}

impl Probe {
    fn new(case: &Case, context: &Context, peer: &Peer<'_>) -> Option<Probe> {
        let (inputs, results) = case.ty().signature()?;
        let precision = expected(case, Choice::First, context, &mut |_| 1).map_or(Precision::Exact, |known| known.1);
        let (mut random, mut rows) = (Random(11), Vec::new());
        let is_subnormal =
            |sort: Sort, bits| sort.is_real() && Primitive::FIsSubnormal.evaluate(sort, Sort::BOOL, [bits, 0, 0]) == 1;
        for round in 0..4 * ROWS {
            let (mut scalars, mut has_subnormal) = (Vec::new(), false);
            let kind = if precision >= peer.tame_from { Precision::Rough } else { Precision::Exact };
            let mut draw = |sort: Sort| {
                let edges = edges(sort);
                // The first rounds pair up the six most telling values.
                let at_edge =
                    edges[(round / 6usize.pow(scalars.len() as u32 % 2) + scalars.len() / 2) % 6 % edges.len()];
                let is_due = round < 36 && (kind == Precision::Exact || !sort.is_real());
                scalars.push(if is_due { at_edge } else { sample(sort, &edges, kind, &mut random) });
                has_subnormal |= is_subnormal(sort, scalars[scalars.len() - 1]);
                scalars[scalars.len() - 1]
            };
            let Some((first, _)) = expected(case, Choice::First, context, &mut draw) else { continue };
            has_subnormal |= first.iter().any(|lane| is_subnormal(lane.value.sort, lane.value.bits().unwrap()));
            if first.iter().any(|lane| lane.poison == Term::FALSE) && !(has_subnormal && peer.flushes_subnormals) {
                let mut again = scalars.iter();
                let second = expected(case, Choice::Second, context, &mut |_| *again.next().unwrap())?.0;
                rows.push((scalars, [first, second]));
            }
            if rows.len() == ROWS {
                break;
            }
        }
        let module = module_around(case, None, None);
        let printed = text::print(context, &module, Default::default());
        let lines: Vec<_> = printed.lines().map(str::trim).collect();
        let result = (lines[3].split(' ').nth(1)?.to_owned(), results[0]);
        (!rows.is_empty()).then(|| Probe {
            line: lines[2].to_owned(),
            result,
            arguments: inputs.to_vec(),
            precision,
            rows,
        })
    }

    /// What is wrong with `got` as the result for a row.
    fn complaint(&self, row: usize, got: &[u64]) -> Option<String> {
        let (inputs, allowed) = &self.rows[row];
        let fits = |wanted: &Lane, got: u64| {
            let (sort, bits) = (wanted.value.sort, wanted.value.bits().unwrap());
            let got = got & sort.mask();
            wanted.poison == Term::TRUE || bits == got || sort.is_real() && is_near(sort, bits, got, self.precision)
        };
        let is_right = (0..allowed[0].len()).all(|at| allowed.iter().any(|lanes| fits(&lanes[at], got[at])));
        let wanted: Vec<_> = allowed[0].iter().map(|lane| lane.value.bits().unwrap()).collect();
        (!is_right)
            .then(|| format!("{} on {inputs:x?} means {wanted:x?}, but gives {:x?}", self.line, &got[..wanted.len()]))
    }
}

/// What an executor can be asked.
struct Peer<'a> {
    takes: &'a (dyn Fn(&Signature) -> bool + Sync),
    /// From this precision on, it keeps to it only on floats of an ordinary size.
    tame_from: Precision,
    flushes_subnormals: bool,
}

fn probes(def: &'static OpDef, peer: &Peer<'_>) -> Vec<Probe> {
    let shared = &*SHARED;
    if Meaning::of(def).is_none() || def.has(Traits::CONSTANT) {
        return Vec::new();
    }
    let (sketch, signatures) =
        (Sketch::Op(def, def.operands.iter().map(|_| Sketch::Any).collect()), shared.signatures(def));
    let is_short = |lead: Type| {
        !lead.is_vector() || matches!(lead.shape(), Some([3] | [4] | [2, 3])) && lead.element().width() == Some(32)
    };
    let taken: Vec<_> = signatures.iter().filter(|each| is_short(each.lead) && (peer.takes)(each)).collect();
    let mut probes = Vec::new();
    // An odd step meets each case of a predicate.
    for signature in taken.iter().step_by((taken.len() / 24) | 1) {
        Chooser::each(4, 0, |chooser| {
            probes.extend(
                Case::new(&sketch, signature, shared, chooser).and_then(|case| Probe::new(&case, shared.context, peer)),
            );
            true
        });
    }
    probes
}

/// The type of each scalar of `ty`, with its indices.
fn scalars(ty: Type, context: &Context) -> Vec<(Type, Vec<usize>)> {
    let shapes = shapes_of(ty, context);
    let Ok(Shape::Parts(count)) = shapes.shape(ty) else { return vec![(ty, Vec::new())] };
    let part = |index| {
        scalars(shapes.part(ty, index).unwrap(), context)
            .into_iter()
            .map(move |(ty, path)| (ty, [vec![index], path].concat()))
    };
    (0..count).flat_map(part).collect()
}

/// MLIR text, with a fresh name for each value.
#[derive(Default)]
struct Code {
    text: String,
    count: usize,
}

impl Code {
    fn value(&mut self, op: impl std::fmt::Display) -> String {
        self.count += 1;
        self.text += &format!("%v{} = {op}\n", self.count);
        format!("%v{}", self.count)
    }
}
