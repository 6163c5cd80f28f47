//! A graph of primitives over unknown inputs. What is known is computed at once and leaves no node, so a circuit over
//! constants stays empty. Equal nodes are one, and each follows its operands.

use super::primitive::Class;
use super::{Primitive, Sort, Unfolded};
use rustc_hash::FxHashMap;

/// A scalar: its bits, or the node that computes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Term {
    pub sort: Sort,
    is_known: bool,
    payload: u64,
}

impl Term {
    pub const FALSE: Term = Term { sort: Sort::BOOL, is_known: true, payload: 0 };
    pub const TRUE: Term = Term { sort: Sort::BOOL, is_known: true, payload: 1 };

    /// The constant with the low bits of `bits`.
    #[inline]
    pub fn known(sort: Sort, bits: u64) -> Term {
        Term { sort, is_known: true, payload: bits & sort.mask() }
    }

    #[inline]
    pub fn bits(self) -> Option<u64> {
        self.is_known.then_some(self.payload)
    }

    #[inline]
    pub fn node(self) -> Option<usize> {
        (!self.is_known).then_some(self.payload as usize)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Node {
    /// The input with this number.
    Input(usize),
    /// The operands that it lacks are [`Term::FALSE`].
    Apply(Primitive, [Term; 3]),
}

/// How closely a device keeps to what is computed here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(crate) enum Precision {
    #[default]
    Exact,
    /// A transcendental function is approximated.
    Approximate,
    /// A formula may be rearranged, so only tame inputs give a result near this one.
    Rough,
}

/// What to take where a meaning allows several results.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Choice {
    #[default]
    First,
    Second,
    /// A new input decides.
    Open,
}

#[derive(Default)]
pub(crate) struct Circuit {
    pub nodes: Vec<(Node, Sort)>,
    numbers: FxHashMap<(Node, Sort), usize>,
    pub inputs: Vec<Term>,
    /// The least precise thing that was unfolded.
    pub precision: Precision,
    pub choice: Choice,
    /// Whether a meaning has allowed several results.
    pub has_chosen: bool,
}

impl Circuit {
    pub fn input(&mut self, sort: Sort) -> Term {
        let term = self.add(Node::Input(self.inputs.len()), sort);
        self.inputs.push(term);
        term
    }

    /// Any value, as [`Circuit::choice`] says.
    pub fn arbitrary(&mut self, sort: Sort) -> Term {
        self.has_chosen = true;
        match self.choice {
            Choice::First => Term::known(sort, 0),
            Choice::Second => Term::known(sort, 1),
            Choice::Open => self.input(sort),
        }
    }

    /// What the node with this number computes.
    pub fn term(&self, node: usize) -> Term {
        Term { sort: self.nodes[node].1, is_known: false, payload: node as u64 }
    }

    fn add(&mut self, node: Node, sort: Sort) -> Term {
        let number = *self.numbers.entry((node, sort)).or_insert_with(|| {
            self.nodes.push((node, sort));
            self.nodes.len() - 1
        });
        Term { sort, is_known: false, payload: number as u64 }
    }

    /// `target` is the sort that a conversion gives; any other primitive ignores it.
    #[inline]
    pub fn apply(&mut self, primitive: Primitive, operands: &[Term], target: Sort) -> Unfolded<Term> {
        let mut all = [Term::FALSE; 3];
        all[..operands.len()].copy_from_slice(operands);
        let alike = match primitive.class() {
            Class::Select if all[0].sort == Sort::BOOL => &operands[1..],
            Class::Scale if all[1].sort == Sort::I64 => &operands[..1],
            Class::Select | Class::Scale => return Err("its meaning does not cover these types"),
            _ => operands,
        };
        let from = alike[0].sort;
        if alike.iter().any(|term| term.sort != from) {
            return Err("its meaning combines values of different types");
        }
        let to = primitive.result(from, target)?;
        if primitive.is_transcendental() {
            self.precision = self.precision.max(Precision::Approximate);
        }
        Ok(if all.iter().all(|term| term.is_known) {
            Term::known(to, primitive.evaluate(from, to, all.map(|term| term.payload)))
        } else {
            self.simplified(primitive, all, to)
        })
    }

    /// A node whose sorts are known to fit.
    pub fn simplified(&mut self, primitive: Primitive, [mut a, mut b, c]: [Term; 3], to: Sort) -> Term {
        use Primitive::*;
        let commutes =
            matches!(primitive, IAdd | IMul | UMulHigh | SMulHigh | IAnd | IOr | IXor | IEq | FAdd | FMul | FEq);
        if commutes && (a.is_known, a.payload) > (b.is_known, b.payload) {
            (a, b) = (b, a);
        }
        let (is_zero, is_full) = (b.bits() == Some(0), b.bits() == Some(b.sort.mask()));
        match primitive {
            IAdd | ISub | IOr | IXor | IShl | UShr | SShr if is_zero => a,
            IAnd if is_full || a == b => a,
            IOr if is_full || a == b => b,
            IAnd | IMul if is_zero => b,
            IEq if a == b => Term::TRUE,
            IOr | IAnd if self.is_complement(a, b) || self.is_complement(b, a) => {
                Term::known(to, if primitive == IOr { u64::MAX } else { 0 })
            }
            Select if a == Term::TRUE || b == c => b,
            Select if a == Term::FALSE => c,
            BitsAs | UResize | SResize | FConvert if a.sort == to => a,
            _ => self.add(Node::Apply(primitive, [a, b, c]), to),
        }
    }

    fn is_complement(&self, a: Term, b: Term) -> bool {
        matches!(a.node().map(|node| self.nodes[node].0), Some(Node::Apply(Primitive::INot, [inner, ..])) if inner == b)
    }

    #[inline]
    fn logic(&mut self, primitive: Primitive, operands: &[Term]) -> Term {
        self.apply(primitive, operands, Sort::BOOL).expect("the operands are of one sort")
    }

    #[inline]
    pub fn or(&mut self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::FALSE, other) | (other, Term::FALSE) => other,
            _ => self.logic(Primitive::IOr, &[a, b]),
        }
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.logic(Primitive::IAnd, &[a, b])
    }

    /// The two terms of which `term` is the conjunction, if it is one.
    pub fn conjuncts(&self, term: Term) -> Option<[Term; 2]> {
        if let Node::Apply(Primitive::IAnd, [a, b, _]) = self.nodes[term.node()?].0 { Some([a, b]) } else { None }
    }

    pub fn not(&mut self, a: Term) -> Term {
        self.logic(Primitive::INot, &[a])
    }
}

/// The sort that [`Primitive::evaluate`] wants for these operands.
pub(crate) fn operand_sort(primitive: Primitive, operands: &[Term; 3]) -> Sort {
    operands[usize::from(primitive == Primitive::Select)].sort
}
