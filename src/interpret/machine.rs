//! The state of a running program, and the loop over its ops.
//!
//! A value is a run of cells in its function's frame: one for each scalar, or the descriptor of a memref.

use super::memory::{Allocation, Id, Memory, Owner};
use super::plan::{Action, Plan, Planner};
use super::view::{Sizes, View};
use crate::ensure;
use crate::ir::{Body, Context, Diagnostic, Location, Name, Op, Region, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::io::Write;
use std::ops::Range;

/// The most calls and regions that may be running at once, and the most cells of all their frames.
pub(super) const DEEPEST: usize = 10_000;
const MOST_CELLS: usize = 1 << 24;

/// One scalar.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cell {
    pub bits: u64,
    /// Which op made it poison, or zero if it is a value.
    pub poison: u32,
}

impl Cell {
    #[inline]
    pub fn of(bits: u64) -> Cell {
        Cell { bits, poison: 0 }
    }
}

/// Where control goes after an op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Flow {
    /// To the next op.
    Next,
    /// To the successor at this position, which gets the operands that the record's `BranchOperands` names.
    Branch(usize),
}

/// What an executor returns. An error with no place is put at its op.
pub type Step = Result<Flow, Diagnostic>;

/// Static data: the `executor` of an op's record.
pub struct Executor(fn(Op, &Body, &mut Machine<'_>) -> Step);

impl Executor {
    #[doc(hidden)]
    pub const fn new(run: fn(Op, &Body, &mut Machine<'_>) -> Step) -> Executor {
        Executor(run)
    }
}

/// An argument of a kernel.
pub(crate) enum Argument {
    Memory(View),
    Scalars(Vec<u64>),
}

/// One launch of a kernel.
pub(crate) struct Launch<'a> {
    /// The kernel, and the body that holds it.
    pub kernel: (Op, &'a Body),
    /// The name of its module.
    pub module: Name,
    pub groups: [u32; 3],
    pub workgroup: [u32; 3],
    pub arguments: Vec<(Type, Argument)>,
}

/// A device that kernels are launched on. It may keep a copy of an allocation, as that one's `residence` says.
pub(crate) trait Launcher: Send {
    /// Returns what is worth a warning. What the kernel prints is added to `printed`, even if it fails.
    fn launch(
        &mut self,
        launch: &Launch<'_>,
        memory: &mut Memory,
        printed: &mut String,
    ) -> Result<Vec<String>, Diagnostic>;

    /// Reads the device's copy.
    fn fetch(&mut self, id: Id, bytes: &mut [u8]) -> Result<(), Diagnostic>;

    /// Drops the device's copy of one allocation, or of all.
    fn forget(&mut self, id: Option<Id>);
}

/// The function that is running.
#[derive(Clone, Copy)]
struct Frame {
    plan: usize,
    /// Where its cells start.
    base: usize,
}

/// A running program, as the executor of an op sees it. Values are those of the function that holds the op.
pub struct Machine<'a> {
    /// Holds the functions and globals.
    pub(crate) table: &'a Body,
    pub(crate) memory: Memory,
    pub(crate) output: &'a mut (dyn Write + Send),
    /// The globals that have been used.
    pub(crate) globals: FxHashMap<Name, View>,
    launcher: Option<&'a mut dyn Launcher>,
    warnings: Vec<Diagnostic>,
    planner: Planner<'a>,
    plans: Vec<Plan>,
    planned: FxHashMap<Op, usize>,
    cells: Vec<Cell>,
    frame: Frame,
    depth: usize,
    /// What the running functions free when they return.
    on_stack: Vec<Id>,
}

impl<'a> Machine<'a> {
    pub(super) fn new<'b: 'a>(
        context: &'a Context,
        table: &'a Body,
        memory: Memory,
        launcher: Option<&'a mut (dyn Launcher + 'b)>,
        output: &'a mut (dyn Write + Send),
    ) -> Machine<'a> {
        let (globals, warnings, plans, planned, cells, on_stack) = Default::default();
        let (launcher, planner) = (launcher.map(|launcher| launcher as _), Planner::new(context));
        let (frame, depth) = (Frame { plan: 0, base: 0 }, 0);
        Machine {
            table,
            memory,
            output,
            globals,
            launcher,
            warnings,
            planner,
            plans,
            planned,
            cells,
            frame,
            depth,
            on_stack,
        }
    }

    /// Gives the warnings.
    pub(super) fn finish(self) -> Vec<Diagnostic> {
        self.launcher.into_iter().for_each(|launcher| launcher.forget(None));
        self.warnings
    }

    #[inline]
    fn place(&self, value: Value) -> Range<usize> {
        let place = &self.plans[self.frame.plan].places[value.index()];
        self.frame.base + place.start..self.frame.base + place.end
    }

    #[inline]
    pub(crate) fn cells(&self, value: Value) -> &[Cell] {
        &self.cells[self.place(value)]
    }

    #[inline]
    pub(crate) fn cells_mut(&mut self, value: Value) -> &mut [Cell] {
        let place = self.place(value);
        &mut self.cells[place]
    }

    /// The error of a use of poison, if one of `cells` is that.
    #[inline]
    pub(crate) fn check_defined(&self, cells: &[Cell], usage: &str) -> Result<(), Diagnostic> {
        let Some(cell) = cells.iter().find(|cell| cell.poison != 0) else { return Ok(()) };
        let (location, name) = self.planner.origins[cell.poison as usize];
        let error = Diagnostic::from(format!("{usage} poison, which is undefined behaviour"));
        Err(error.with_note(location, format!("'{name}' gives the poison here")))
    }

    /// An integer or an `index`, sign-extended, for an op whose behaviour it decides: poison is an error.
    #[inline]
    pub fn int(&self, value: Value, body: &Body) -> Result<i64, Diagnostic> {
        let (cells @ &[cell], Some(width)) = (self.cells(value), value.ty(body).storage_width()) else {
            return Err(format!("cannot be interpreted: '{}' is no integer of 1 to 64 bits", value.ty(body)).into());
        };
        self.check_defined(cells, "depends on")?;
        Ok((cell.bits as i64) << (64 - width) >> (64 - width))
    }

    /// Likewise for each of `values`.
    #[inline]
    pub(crate) fn ints(&self, values: &[Value], body: &Body) -> Result<Sizes, Diagnostic> {
        values.iter().map(|&value| self.int(value, body)).collect()
    }

    /// Gives an integer or an `index` the low bits of `number`.
    #[inline]
    pub fn set_int(&mut self, value: Value, number: i64, body: &Body) {
        let unused = 64 - value.ty(body).storage_width().map_or(64, |width| width.clamp(1, 64));
        self.cells_mut(value).fill(Cell::of((number as u64) << unused >> unused));
    }

    /// Likewise for each of `values`.
    pub(crate) fn set_ints(&mut self, values: &[Value], numbers: &[i64], body: &Body) {
        values.iter().zip(numbers).for_each(|(&value, &number)| self.set_int(value, number, body));
    }

    /// Gives each of `targets` what the source at its position has, all at once. They have the same types.
    pub fn assign(&mut self, targets: impl IntoIterator<Item = Value>, sources: &[Value]) {
        let cells = self.gather(sources);
        self.scatter(targets, &cells);
    }

    pub(crate) fn gather(&self, values: &[Value]) -> SmallVec<[Cell; 8]> {
        let mut cells = SmallVec::new();
        values.iter().for_each(|&value| cells.extend_from_slice(self.cells(value)));
        cells
    }

    pub(crate) fn scatter(&mut self, targets: impl IntoIterator<Item = Value>, mut cells: &[Cell]) {
        for target in targets {
            let own = self.cells_mut(target);
            own.copy_from_slice(cells.split_off(..own.len()).expect("the targets have the types of the sources"));
        }
    }

    #[inline]
    pub(crate) fn view(&self, memref: Value) -> Result<View, Diagnostic> {
        self.check_defined(&self.cells(memref)[..1], "uses a memref that is")?;
        Ok(View::read(self.cells(memref)))
    }

    pub(crate) fn set_view(&mut self, memref: Value, view: &View) -> Step {
        view.write(self.cells_mut(memref)).map(|()| Flow::Next)
    }

    /// The allocation, with its bytes up to date.
    #[inline]
    pub(crate) fn open(&mut self, id: Id, writes: bool) -> Result<&mut Allocation, Diagnostic> {
        self.memory.on_host(id, writes, self.launcher.as_deref_mut())
    }

    pub(crate) fn allocate(&mut self, size: Option<usize>, owner: Owner, at: Location) -> Result<Id, Diagnostic> {
        let id = self.memory.allocate(size, owner, at)?;
        self.on_stack.extend((owner == Owner::Stack).then_some(id));
        Ok(id)
    }

    pub(crate) fn free(&mut self, id: Id, at: Location) -> Result<(), Diagnostic> {
        self.memory.free(id, at, self.launcher.as_deref_mut())
    }

    pub(crate) fn launch(&mut self, launch: &Launch<'_>, at: Location) -> Step {
        let launcher = self.launcher.as_deref_mut().ok_or("needs a device; `run::interpreter` gives one")?;
        let mut printed = String::new();
        let warnings = launcher.launch(launch, &mut self.memory, &mut printed);
        self.output.write_all(printed.as_bytes()).map_err(|error| format!("cannot print: {error}"))?;
        for message in warnings? {
            if !self.warnings.iter().any(|known| known.location() == at && known.message() == message) {
                self.warnings.push(Diagnostic::new(at, message));
            }
        }
        Ok(Flow::Next)
    }

    /// Runs a function of the table on the cells of its arguments. Gives the op that ends it, and its operands' cells.
    pub(crate) fn call(&mut self, function: Op, arguments: &[Cell]) -> Result<(Op, SmallVec<[Cell; 8]>), Diagnostic> {
        let name = || function.symbol_name(self.table).map_or("", Name::as_str);
        let code = function.nested(self.table).and_then(|body| Some((body, body.entry()?)));
        let (body, entry) = code.ok_or_else(|| format!("calls '@{}', which has no body here", name()))?;
        let plan = *self.planned.entry(function).or_insert_with(|| {
            self.plans.push(self.planner.plan(body));
            self.plans.len() - 1
        });
        let base = self.cells.len();
        let end = base + self.plans[plan].size;
        ensure!(end <= MOST_CELLS, "would pass the limit of {MOST_CELLS} scalars in all running functions");
        self.cells.resize(end, Cell::default());
        let outer = std::mem::replace(&mut self.frame, Frame { plan, base });
        self.scatter(entry.arguments(body).iter().copied(), arguments);
        let last = self.run_scope(Region::ROOT, body)?;
        let results = self.gather(last.operands(body));
        self.frame = outer;
        self.cells.truncate(base);
        Ok((last, results))
    }

    /// Like [`Machine::run_region`], and then frees what the region has put on the stack.
    pub(crate) fn run_scope(&mut self, region: Region, body: &Body) -> Result<Op, Diagnostic> {
        let (on_stack, last) = (self.on_stack.len(), self.run_region(region, body)?);
        for id in self.on_stack.split_off(on_stack) {
            self.free(id, last.location(body))?;
        }
        Ok(last)
    }

    /// Runs a region from its first block, whose arguments are set. Returns the terminator that leaves it.
    pub fn run_region(&mut self, region: Region, body: &Body) -> Result<Op, Diagnostic> {
        ensure!(self.depth < DEEPEST, "would pass the limit of {DEEPEST} calls and regions inside one another");
        self.depth += 1;
        let mut next = region.entry(body).and_then(|block| block.first_op(body));
        loop {
            let op = next.ok_or("has a block with no terminator")?;
            next = match self.step(op, body).map_err(|error| error.or_at(op, body))? {
                Some(Flow::Next) => op.next(body),
                Some(Flow::Branch(successor)) => {
                    let ranges = op.successor_ranges(body).ok_or_else(|| op.error("has no BranchOperands", body))?;
                    let block = op.successors(body)[successor];
                    self.assign(block.arguments(body).iter().copied(), &op.operands(body)[ranges[successor].clone()]);
                    block.first_op(body)
                }
                None => {
                    self.depth -= 1;
                    return Ok(op);
                }
            };
        }
    }

    /// Gives nothing if the op leaves its region.
    #[inline]
    fn step(&mut self, op: Op, body: &Body) -> Result<Option<Flow>, Diagnostic> {
        match self.plans[self.frame.plan].actions[op.index()] {
            Action::Compute { tape, origin } => self.compute(op, tape, origin, body).map(Some),
            Action::Execute(executor) => (executor.0)(op, body, self).map(Some),
            Action::Leave => Ok(None),
            Action::Unplanned => {
                let action = self.planner.action(op, body).map_err(|why| format!("cannot be interpreted: {why}"))?;
                self.plans[self.frame.plan].actions[op.index()] = action;
                self.step(op, body)
            }
        }
    }

    #[inline]
    fn compute(&mut self, op: Op, tape: usize, mut origin: u32, body: &Body) -> Step {
        let (places, frame) = (&self.plans[self.frame.plan].places, &mut self.cells[self.frame.base..]);
        let (tape, mut at) = (&mut self.planner.tapes[tape], 0);
        for value in op.operands(body) {
            for cell in &frame[places[value.index()].clone()] {
                tape.set(at, cell.bits);
                tape.set(at + 1, (cell.poison != 0).into());
                (at, origin) = (at + 2, if cell.poison != 0 { cell.poison } else { origin });
            }
        }
        tape.run();
        if tape.get(0) != 0 {
            return Err(self.undefined(op, body));
        }
        at = 1;
        for value in op.results(body) {
            for cell in &mut frame[places[value.index()].clone()] {
                *cell = Cell { bits: tape.get(at), poison: if tape.get(at + 1) != 0 { origin } else { 0 } };
                at += 2;
            }
        }
        Ok(Flow::Next)
    }

    #[cold]
    fn undefined(&self, op: Op, body: &Body) -> Diagnostic {
        let operands = op.operands(body);
        self.check_defined(&self.gather(operands), "depends on").err().unwrap_or_else(|| {
            let shown: Vec<_> = operands.iter().map(|&value| self.show(value, body)).collect();
            format!("has undefined behaviour for {}", shown.join(" and ")).into()
        })
    }
}
