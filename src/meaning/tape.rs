//! The part of a circuit that some terms need, as steps over an array of slots, to be run many times.

use super::circuit::{Circuit, Node, Term, operand_sort};
use super::{Primitive, Sort};
use rustc_hash::FxHashMap;

struct Step {
    primitive: Primitive,
    from: Sort,
    to: Sort,
    operands: [u32; 3],
    result: u32,
}

pub(crate) struct Tape {
    steps: Vec<Step>,
    /// The circuit's inputs come first, in order.
    slots: Vec<u64>,
    outputs: Vec<u32>,
}

impl Tape {
    pub fn new(circuit: &Circuit, outputs: &[Term]) -> Tape {
        let needed = needed(circuit, outputs);
        let mut tape = Tape { steps: Vec::new(), slots: vec![0; circuit.inputs.len()], outputs: Vec::new() };
        let (mut places, mut constants) = (vec![0; needed.len()], FxHashMap::default());
        let mut slot_of = |term: Term, slots: &mut Vec<u64>, places: &[u32]| match term.bits() {
            Some(bits) => *constants.entry(bits).or_insert_with(|| {
                slots.push(bits);
                slots.len() as u32 - 1
            }),
            None => places[term.node().expect("a term is known or a node")],
        };
        for (number, &(node, to)) in circuit.nodes.iter().enumerate().filter(|node| needed[node.0]) {
            places[number] = match node {
                Node::Input(input) => input as u32,
                Node::Apply(primitive, terms) => {
                    let operands = terms.map(|term| slot_of(term, &mut tape.slots, &places));
                    let (from, result) = (operand_sort(primitive, &terms), tape.slots.len() as u32);
                    tape.slots.push(0);
                    tape.steps.push(Step { primitive, from, to, operands, result });
                    result
                }
            };
        }
        tape.outputs = outputs.iter().map(|&term| slot_of(term, &mut tape.slots, &places)).collect();
        tape
    }

    /// `bits` must fit the input's sort.
    #[inline]
    pub fn set(&mut self, input: usize, bits: u64) {
        self.slots[input] = bits;
    }

    #[inline]
    pub fn run(&mut self) {
        for step in &self.steps {
            let operands = step.operands.map(|slot| self.slots[slot as usize]);
            self.slots[step.result as usize] = step.primitive.evaluate(step.from, step.to, operands);
        }
    }

    #[inline]
    pub fn get(&self, output: usize) -> u64 {
        self.slots[self.outputs[output] as usize]
    }
}

/// For each node, whether one of `terms` depends on it.
pub(crate) fn needed(circuit: &Circuit, terms: &[Term]) -> Vec<bool> {
    let mut needed = vec![false; circuit.nodes.len()];
    terms.iter().filter_map(|term| term.node()).for_each(|node| needed[node] = true);
    for number in (0..needed.len()).rev() {
        if let (true, Node::Apply(_, operands)) = (needed[number], circuit.nodes[number].0) {
            operands.iter().filter_map(|term| term.node()).for_each(|node| needed[node] = true);
        }
    }
    needed
}
