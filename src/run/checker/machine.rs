//! Runs one workgroup at a time, each step for all the invocations that have reached it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::builtin::{Identity, position};
use super::code::{Action, Code, Edge, Home, Register, Step};
use super::log::Log;
use super::memory::{Shared, Spot, Storage, View};
use super::order::{Access, Clock, Graph};
use super::registers::Registers;
use super::scalar::{Scalar, Taint};
use crate::ir::Location;
use crate::run::print;
use crate::run::source::Source;

/// After this many rounds of a loop with an atomic, other subgroups get a turn: it may be waiting for them.
const PATIENCE: u32 = 64;

/// What the threads of one dispatch share.
pub(super) struct Launch<'a> {
    pub source: &'a Source,
    pub groups: [u32; 3],
    pub buffers: Vec<Storage<'a>>,
    pub views: &'a [View],
    /// The views of each binding.
    pub bindings: &'a [Vec<u32>],
    pub pushed: &'a [u8],
    pub graph: Graph,
    pub deadline: Option<Instant>,
    /// The words that all have printed.
    pub printed: AtomicUsize,
}

/// Invocations, in order, by the step at which they wait.
type Waiting = BTreeMap<usize, Vec<u32>>;

pub(super) struct Machine<'a> {
    pub code: &'a Code,
    pub launch: &'a Launch<'a>,
    pub registers: Registers,
    pub shared: Vec<Shared>,
    pub clock: Clock<'a>,
    pub conflicts: Vec<Access>,
    /// In this workgroup, who has stored the same as another: with the place in the source, and the value.
    pub repeaters: FxHashMap<(Spot, u16), (Location, u64)>,
    pub log: Log,
    /// The op that is being run.
    pub site: u32,
    pub printed: Vec<u64>,
    local_ids: Vec<[u32; 3]>,
    waiting: Waiting,
    /// The subgroups that have given up their turn, longest first.
    resting: std::collections::VecDeque<Waiting>,
}

fn add(waiting: &mut Waiting, step: usize, mut lanes: Vec<u32>) {
    let there = waiting.entry(step).or_default();
    there.append(&mut lanes);
    there.sort();
}

impl<'a> Machine<'a> {
    pub fn new(code: &'a Code, launch: &'a Launch<'a>) -> Machine<'a> {
        Machine {
            code,
            launch,
            registers: Registers::new(code),
            shared: code.shared.iter().map(|&(size, zeros, usage)| Shared::new(size as usize, zeros, usage)).collect(),
            clock: Clock::new(code, &launch.graph),
            conflicts: Vec::new(),
            repeaters: FxHashMap::default(),
            log: Log::default(),
            site: 0,
            printed: Vec::new(),
            local_ids: (0..code.invocations()).map(|index| position(index, code.workgroup)).collect(),
            waiting: Waiting::new(),
            resting: Default::default(),
        }
    }

    fn is_late(&mut self, lane: u32) -> bool {
        let is_late = self.launch.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late {
            self.log.stopped = Some((self.clock.group, lane, self.site));
        }
        is_late
    }

    /// Returns whether the workgroup has ended in time.
    pub fn run(&mut self, group: u32) -> bool {
        let (code, mut lanes) = (self.code, (0..self.code.invocations()).collect::<Vec<_>>());
        self.clock.start(group);
        self.repeaters.clear();
        self.shared.iter_mut().for_each(Shared::clear);
        code.prologue.iter().for_each(|step| self.step(step, &lanes));
        let (mut at, mut has_polled, mut rounds) = (0, false, 0);
        loop {
            let step = &code.steps[at];
            self.site = step.site;
            let next = match &step.action {
                Action::Jump(edge) => Some(self.cross(edge, &lanes)),
                Action::Switch { selector, cases, edges } => self.switch(*selector, cases, edges, &mut lanes),
                Action::End => None,
                Action::Barrier { of_workgroup: true, .. } if self.waits_for_others(at, &mut lanes) => None,
                action => {
                    has_polled |= matches!(action, Action::Atomic(atomic) if atomic.result.is_some());
                    self.step(step, &lanes);
                    at += 1;
                    continue;
                }
            };
            let from = at;
            if let Some(next) = next.filter(|next| self.waiting.keys().next().is_none_or(|first| next < first)) {
                at = next;
            } else {
                next.inspect(|&next| add(&mut self.waiting, next, std::mem::take(&mut lanes)));
                let Some(first) = self.take_earliest() else { return !self.is_late(0) };
                (at, lanes) = first;
            }
            if at <= from {
                if self.is_late(lanes[0]) {
                    return false;
                }
                rounds += u32::from(std::mem::take(&mut has_polled));
                if rounds == PATIENCE {
                    self.rest(at, lanes);
                    ((at, lanes), rounds) = (self.take_earliest().expect("some have just begun to rest"), 0);
                }
            }
        }
    }

    fn take_earliest(&mut self) -> Option<(usize, Vec<u32>)> {
        if self.waiting.is_empty() {
            self.waiting = self.resting.pop_front()?;
        }
        self.waiting.pop_first()
    }

    /// Sets aside the subgroups that these invocations are of.
    fn rest(&mut self, at: usize, lanes: Vec<u32>) {
        let subgroup = |lane: &u32| lane / self.code.subgroup;
        let mut resting = Waiting::new();
        self.waiting.retain(|&step, others| {
            let (own, rest): (Vec<_>, Vec<_>) =
                others.iter().partition(|other| lanes.binary_search_by_key(&subgroup(other), subgroup).is_ok());
            resting.extend((!own.is_empty()).then_some((step, own)));
            *others = rest;
            !others.is_empty()
        });
        add(&mut resting, at, lanes);
        self.resting.push_back(resting);
    }

    /// At a barrier, subgroups that have run ahead of resting ones wait, until all that have not ended are at barriers.
    fn waits_for_others(&mut self, at: usize, lanes: &mut Vec<u32>) -> bool {
        if self.resting.is_empty() {
            return false;
        }
        let is_barrier =
            |step: &usize| matches!(self.code.steps[*step].action, Action::Barrier { of_workgroup: true, .. });
        if self.resting.iter().any(|resting| !resting.keys().next().is_some_and(is_barrier)) {
            self.rest(at, std::mem::take(lanes));
        } else {
            let all = self.resting.drain(..).flatten().chain([(at, std::mem::take(lanes))]);
            all.for_each(|(step, lanes)| add(&mut self.waiting, step, lanes));
        }
        true
    }

    /// Returns the step that the edge leads to.
    fn cross(&mut self, edge: &Edge, lanes: &[u32]) -> usize {
        edge.copies.iter().for_each(|&(from, to)| self.registers.copy(from, to, lanes));
        self.code.labels[edge.label]
    }

    /// Returns where the invocations go if they stay together. Otherwise each waits where it goes.
    fn switch(&mut self, selector: Register, cases: &[u64], edges: &[Edge], lanes: &mut Vec<u32>) -> Option<usize> {
        self.require(selector, lanes, "decides a branch");
        let (last, edges) = edges.split_last().expect("a switch has a default");
        for (&case, edge) in cases.iter().zip(edges) {
            let count = lanes.iter().filter(|&&lane| self.registers.bits(selector, lane) == case).count();
            if count == lanes.len() {
                return Some(self.cross(edge, lanes));
            } else if count > 0 {
                let taken: Vec<_> = lanes.extract_if(.., |lane| self.registers.bits(selector, *lane) == case).collect();
                let step = self.cross(edge, &taken);
                add(&mut self.waiting, step, taken);
            }
        }
        Some(self.cross(last, lanes))
    }

    /// Reports the lanes in which a register is not defined.
    #[inline]
    pub fn require(&mut self, register: Register, lanes: &[u32], effect: &str) {
        if self.registers.is_clean(register) {
            return;
        }
        for &lane in lanes {
            let taint = self.registers.taint(register, lane);
            if !taint.is_clean() {
                self.report_use(taint, lane, |_| effect.into());
            }
        }
    }

    /// Any step but a branch.
    fn step(&mut self, step: &Step, lanes: &[u32]) {
        let code = self.code;
        self.site = step.site;
        match step.action {
            Action::Apply { primitive, from, to, operands, result } => {
                self.registers.apply((primitive, from, to), operands, result, lanes)
            }
            Action::Poison { condition, value, result } => {
                self.registers.copy(value, result, lanes);
                for &lane in lanes {
                    if self.registers.bits(condition, lane) != 0 {
                        let own = Taint::all(self.log.origin(self.site, None));
                        self.registers.set_taint(result, lane, self.registers.taint(condition, lane).or(own));
                    }
                }
            }
            Action::Copy { from, to } => self.registers.copy(from, to, lanes),
            Action::Builtin { builtin, component, sort, result } => {
                let (groups, group) = (self.launch.groups, position(self.clock.group, self.launch.groups));
                for &index in lanes {
                    let identity = Identity { code, groups, group, local: self.local_ids[index as usize], index };
                    self.registers.set(result, index, Scalar::of(builtin(&identity, component) & sort.mask()));
                }
            }
            Action::Declare { first, count } => {
                let unwritten = Scalar { bits: 0, taint: Taint::all(Taint::UNREAD) };
                (first..first + count)
                    .for_each(|cell| lanes.iter().for_each(|&it| self.registers.set(cell, it, unwritten)));
            }
            Action::Fetch { variable, cell, result } => {
                self.registers.copy(cell, result, lanes);
                let (false, Home::Own { first, .. }) = (self.registers.is_clean(result), code.variables[variable].home)
                else {
                    return;
                };
                for &lane in lanes {
                    let spot = Spot { target: variable as u32, offset: (cell - first).into() };
                    let value = self.claim(self.registers.get(result, lane), spot);
                    self.registers.set(result, lane, value);
                }
            }
            Action::Load(ref transfer) => self.load(transfer, lanes),
            Action::Store(ref transfer) => self.store(transfer, lanes),
            Action::Atomic(ref atomic) => self.atomic(atomic, lanes),
            Action::Address { ref pointer, result } => self.measure(pointer, result, lanes, |spot, _| spot.address()),
            Action::Length { ref pointer, stride, result } => self.measure(pointer, result, lanes, |spot, size| {
                (size.saturating_sub(spot.offset).max(0) / stride) as u64
            }),
            Action::Fence(ordering) => self.clock.fence(lanes, ordering),
            Action::Barrier { of_workgroup: true, ordering } => {
                if lanes.len() < code.invocations() as usize {
                    self.report_divergence(lanes);
                }
                self.clock.barrier(lanes, true, ordering);
            }
            Action::Barrier { ordering, .. } => {
                self.subgroups(lanes).for_each(|lanes| self.clock.barrier(lanes, false, ordering))
            }
            Action::Collective(ref op) => self.subgroups(lanes).for_each(|lanes| self.collective(op, lanes)),
            Action::Print { mark, ref values } => self.print(mark, values, lanes),
            Action::Assume(condition) => {
                self.require(condition, lanes, "is assumed to be true");
                for &lane in lanes {
                    if self.registers.bits(condition, lane) == 0 {
                        self.report_behaviour(lane);
                    }
                }
            }
            Action::Jump(_) | Action::Switch { .. } | Action::End => unreachable!("`run` takes the branches"),
        }
    }

    fn subgroups<'l>(&self, lanes: &'l [u32]) -> impl Iterator<Item = &'l [u32]> + use<'l> {
        let size = self.code.subgroup;
        lanes.chunk_by(move |a, b| a ^ b < size)
    }

    fn print(&mut self, mark: u64, values: &[Register], lanes: &[u32]) {
        values.iter().for_each(|&value| self.require(value, lanes, "is printed"));
        let (words, [x, y, z]) = (print::HEAD + values.len(), position(self.clock.group, self.launch.groups));
        for &lane in lanes {
            if self.launch.printed.fetch_add(words, Relaxed) + words <= print::CAPACITY {
                self.printed.extend([mark, z.into(), y.into(), x.into(), lane.into()]);
                self.printed.extend(values.iter().map(|&value| self.registers.bits(value, lane)));
            }
        }
    }
}
