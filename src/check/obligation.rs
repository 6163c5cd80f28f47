//! What must hold for a result to refine its source, and the search for inputs on which it does not.
//!
//! Wherever the source's behaviour is defined, the result's must be. Each scalar that is no poison in the source must
//! then be a value that the source may give. An obligation is that for one scalar, cut down to what it depends on, so
//! the elements of a vector mostly have the same one as a scalar does.

use super::inputs::{Random, edges, is_near, sample};
use crate::meaning::circuit::{Circuit, Node, Precision, Term};
use crate::meaning::datum::Lane;
use crate::meaning::tape::{Tape, needed};
use crate::meaning::{Primitive, Sort};
use rustc_hash::FxHashMap;

/// Up to this many bits of input, every value is tried.
const FEW_BITS: u32 = 16;

/// The values of the inputs of a circuit.
pub(super) type Inputs = Vec<u64>;

pub(super) struct Obligation {
    pub circuit: Circuit,
    /// Whether it is broken, if nothing is approximate. Then the value that is wanted, the one that is there, and
    /// whether that is poison.
    pub terms: [Term; 4],
    /// For each input, its number in the circuit that this was cut from.
    pub origins: Vec<usize>,
}

/// Two obligations with the same key hold alike.
pub(super) type Key = (Vec<(Node, Sort)>, [Term; 4], Precision);

/// The terms of which `term` is the disjunction.
pub(super) fn disjuncts(circuit: &Circuit, term: Term) -> Vec<Term> {
    let (mut pending, mut found) = (vec![term], Vec::new());
    while let Some(next) = pending.pop() {
        match next.node().map(|node| circuit.nodes[node].0) {
            Some(Node::Apply(Primitive::IOr, [a, b, _])) => pending.extend([a, b]),
            _ if next == Term::FALSE || found.contains(&next) => {}
            _ => found.push(next),
        }
    }
    found
}

/// Whether `got` is not among what the source allows.
pub(super) fn differs(circuit: &mut Circuit, allowed: &[Lane], got: Lane, takes_either_zero: bool) -> Term {
    let sort = got.value.sort;
    let mut is_allowed = Term::FALSE;
    for wanted in allowed {
        let mut apply =
            |primitive, operands: &[Term], to| circuit.apply(primitive, operands, to).expect("the sorts are alike");
        let bits =
            [wanted.value, got.value].map(|term| apply(Primitive::BitsAs, &[term], Sort::Int(sort.width() as u8)));
        let mut same = apply(Primitive::IEq, &bits, Sort::BOOL);
        if sort.is_real() && same != Term::TRUE {
            let numbers = [wanted.value, got.value].map(|term| apply(Primitive::FEq, &[term, term], Sort::BOOL));
            // Where the source has a choice, it is often between the two zeros, and in several places at once.
            let equal = if takes_either_zero || allowed.len() > 1 {
                apply(Primitive::FEq, &[wanted.value, got.value], Sort::BOOL)
            } else {
                same
            };
            let either = circuit.or(numbers[0], numbers[1]);
            let are_nans = circuit.not(either);
            same = circuit.or(equal, are_nans);
        }
        let is_value = circuit.not(got.poison);
        let fits = circuit.and(is_value, same);
        let accepts = circuit.or(wanted.poison, fits);
        is_allowed = circuit.or(is_allowed, accepts);
    }
    circuit.not(is_allowed)
}

/// Conditions under which nothing is asked, each with the inputs that it depends on.
pub(super) struct Excuses(Vec<(Term, Vec<usize>)>);

fn support(circuit: &Circuit, terms: &[Term]) -> Vec<usize> {
    let needed = needed(circuit, terms);
    (0..circuit.inputs.len()).filter(|&input| circuit.inputs[input].node().is_some_and(|node| needed[node])).collect()
}

impl Excuses {
    pub fn new(circuit: &Circuit, terms: impl IntoIterator<Item = Term>) -> Excuses {
        Excuses(terms.into_iter().map(|term| (term, support(circuit, &[term]))).collect())
    }
}

impl Obligation {
    /// That `broken` never holds without an excuse. `values` are what is wanted and what is there, if those are compared.
    pub fn new(whole: &Circuit, broken: Term, values: Option<(Term, Lane)>, excuses: &Excuses) -> Option<Obligation> {
        if broken == Term::FALSE || excuses.0.iter().any(|excuse| excuse.0 == broken || excuse.0 == Term::TRUE) {
            return None;
        }
        let (own, mut cut) = (
            support(whole, &[broken]),
            Cut { whole, circuit: Circuit::default(), copies: FxHashMap::default(), origins: Vec::new() },
        );
        let mut broken = cut.copy(broken);
        for (excuse, _) in
            excuses.0.iter().filter(|excuse| own.is_empty() || excuse.1.iter().any(|input| own.contains(input)))
        {
            let excuse = cut.copy(*excuse);
            let is_owed = cut.circuit.not(excuse);
            broken = cut.circuit.and(broken, is_owed);
        }
        let approximate = values.filter(|values| values.0.sort.is_real() && whole.precision != Precision::Exact);
        let rest = approximate
            .map_or([Term::FALSE; 3], |(wanted, got)| [wanted, got.value, got.poison].map(|term| cut.copy(term)));
        cut.circuit.precision = whole.precision;
        Some(Obligation { circuit: cut.circuit, terms: [broken, rest[0], rest[1], rest[2]], origins: cut.origins })
    }

    pub fn key(&self) -> Key {
        (self.circuit.nodes.clone(), self.terms, self.circuit.precision)
    }

    /// Whether few enough bits go in to try them all.
    pub fn is_small(&self) -> bool {
        self.circuit.precision == Precision::Exact
            && self.circuit.inputs.iter().map(|input| input.sort.width()).sum::<u32>() <= FEW_BITS
    }

    /// Gives a judge of inputs: whether they break it.
    pub fn judge(&self) -> impl FnMut(&[u64]) -> bool {
        let (mut tape, sort) = (Tape::new(&self.circuit, &self.terms), self.terms[1].sort);
        move |inputs| {
            inputs.iter().enumerate().for_each(|(input, &bits)| tape.set(input, bits));
            tape.run();
            let is_near = || {
                sort.is_real() && tape.get(3) == 0 && is_near(sort, tape.get(1), tape.get(2), self.circuit.precision)
            };
            tape.get(0) != 0 && !is_near()
        }
    }

    /// Inputs that break it: among all if it is small, and else among `count`.
    pub fn test(&self, count: usize) -> Option<Inputs> {
        let sorts: Vec<_> = self.circuit.inputs.iter().map(|input| input.sort).collect();
        let (mut breaks, mut inputs, mut random) = (self.judge(), vec![0; sorts.len()], Random(7));
        if self.is_small() {
            return (0..1u64 << sorts.iter().map(|sort| sort.width()).sum::<u32>()).find_map(|mut all| {
                for (input, sort) in inputs.iter_mut().zip(&sorts) {
                    (*input, all) = (all & sort.mask(), all >> sort.width());
                }
                breaks(&inputs).then(|| inputs.clone())
            });
        }
        let edges: Vec<_> = sorts.iter().map(|&sort| edges(sort)).collect();
        (0..count).find_map(|round| {
            // The first half goes through the combinations of edges, with no poison.
            let mut digits = round;
            for (at, (&sort, edges)) in sorts.iter().zip(&edges).enumerate() {
                let alike = (0..at).rfind(|&other| sorts[other] == sort).filter(|_| random.below(8) == 0);
                inputs[at] = match alike {
                    _ if sort == Sort::BOOL => u64::from(round >= count / 2 && random.below(2 + round % 16) == 0),
                    _ if round < count / 2 && (self.circuit.precision != Precision::Rough || !sort.is_real()) => {
                        let choices = edges.len().min(if round < count / 8 { 8 } else { edges.len() });
                        let digit = digits % choices;
                        digits /= choices;
                        edges[digit]
                    }
                    Some(other) => inputs[other],
                    None => sample(sort, edges, self.circuit.precision, &mut random),
                };
            }
            breaks(&inputs).then(|| inputs.clone())
        })
    }
}

/// Copies terms into a circuit of their own.
struct Cut<'a> {
    whole: &'a Circuit,
    circuit: Circuit,
    copies: FxHashMap<usize, Term>,
    origins: Vec<usize>,
}

impl Cut<'_> {
    fn copy(&mut self, term: Term) -> Term {
        let Some(node) = term.node() else { return term };
        if let Some(&copy) = self.copies.get(&node) {
            return copy;
        }
        let copy = match self.whole.nodes[node].0 {
            Node::Input(input) => {
                self.origins.push(input);
                self.circuit.input(term.sort)
            }
            Node::Apply(primitive, operands) => {
                let operands = operands.map(|operand| self.copy(operand));
                self.circuit.simplified(primitive, operands, term.sort)
            }
        };
        self.copies.insert(node, copy);
        copy
    }
}
