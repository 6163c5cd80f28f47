//! Loops that constants count. They are found by running the integer ops that decide whether to go on.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::integer::evaluate;
use crate::dialect::llvm::CondBrOp;
use crate::ir::{Attr, Body, OpClass, Value};

const MOST_TRIPS: usize = 256;
/// The longest chain of ops from one trip's counter to the next's, or to the condition.
const DEEPEST: u32 = 6;

pub(super) struct Counted {
    /// For each time that the header runs, those of its arguments that are known.
    pub visits: Vec<FxHashMap<Value, Attr>>,
    /// The condition by which the loop ends, and whether it is the header's. If so, no other block runs the last time.
    pub condition: Value,
    pub tests_first: bool,
}

impl Counted {
    /// `None` unless the loop ends, at the latest, by the branch of its first or its last block.
    pub fn of(header: usize, flow: &Flow, body: &Body) -> Option<Counted> {
        let latch = flow.latches[header]?;
        let is_inside = |at: &usize| (header..=latch).contains(at);
        let test = [header, latch].into_iter().find(|&at| !flow.successors[at].iter().all(is_inside))?;
        let condition = CondBrOp::cast(flow.blocks[test].last_op(body)?, body)?.condition(body);
        let &[entry, _] = &flow.predecessors[header][..] else { return None };
        let arriving = |from: usize, known: &FxHashMap<Value, Attr>| {
            let passed = flow.passed(from, flow.successors[from].iter().position(|&to| to == header)?, body);
            let pairs = flow.blocks[header].arguments(body).iter().zip(passed);
            Some(
                pairs
                    .filter_map(|(&argument, &value)| Some((argument, value_of(value, known, DEEPEST, body)?)))
                    .collect(),
            )
        };
        let mut visits = vec![arriving(entry, &FxHashMap::default())?];
        while let Some(known) = visits.last().filter(|_| visits.len() <= MOST_TRIPS) {
            let holds = value_of(condition, known, DEEPEST, body)?.as_int()? != 0;
            if !is_inside(&flow.successors[test][usize::from(!holds)]) {
                return Some(Counted { visits, condition, tests_first: test == header && header != latch });
            }
            visits.push(arriving(latch, known)?);
        }
        None
    }
}

fn value_of(value: Value, known: &FxHashMap<Value, Attr>, depth: u32, body: &Body) -> Option<Attr> {
    value.constant(body).or_else(|| known.get(&value).copied()).or_else(|| {
        let (op, depth) = (value.defining_op(body).filter(|_| value.ty(body).is_integer())?, depth.checked_sub(1)?);
        let operands = op.operands(body).iter().map(|&operand| value_of(operand, known, depth, body));
        evaluate(op, &operands.collect::<Option<Vec<_>>>()?, body)
    })
}
