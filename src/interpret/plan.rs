//! What is worked out once for each function: where its values lie in a frame, and how each op is run.

use super::view::View;
use super::{Cell, Executor};
use crate::ir::{Body, Context, Location, Op, OpDef, Traits, Type, TypeKind, Types, Value};
use crate::meaning::circuit::{Circuit, Term};
use crate::meaning::constant::{self, Purpose};
use crate::meaning::datum::{Datum, Lane, Shapes};
use crate::meaning::tape::Tape;
use crate::meaning::unfold::{Instance, Unfolder};
use crate::meaning::{Meaning, Sort, Unfolded};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Action {
    /// It has not been reached yet.
    Unplanned,
    /// Runs this tape. Its inputs are the bits and the poison of each cell of the operands. Its outputs are whether
    /// the behaviour is undefined, and then the same of the results. Poison that it makes has this origin.
    Compute {
        tape: usize,
        origin: u32,
    },
    Execute(&'static Executor),
    /// Hands control back to the op that holds its region.
    Leave,
}

pub(super) struct Plan {
    /// The cells of each value, by its index.
    pub places: Vec<Range<usize>>,
    pub size: usize,
    pub actions: Vec<Action>,
}

/// What the plans of a program share.
pub(super) struct Planner<'a> {
    context: &'a Context,
    cells: FxHashMap<Type, usize>,
    numbers: FxHashMap<(Instance, Types), usize>,
    pub tapes: Vec<Tape>,
    /// The ops that can make poison. The first stands for none.
    pub origins: Vec<(Location, &'static str)>,
}

/// How `ty` comes apart, by the dialect that defines it.
pub(crate) fn shapes_of(ty: Type, context: &Context) -> Shapes {
    let own = match ty.kind() {
        TypeKind::Dialect { def, .. } => def.name.split('.').next().and_then(|name| context.dialect(name)),
        _ => None,
    };
    Shapes::of(own.unwrap_or(&crate::builtin::DIALECT))
}

/// What an op with no attributes means on scalars of the type of its result.
#[cfg_attr(not(feature = "gpu"), allow(dead_code))]
pub(crate) fn computed(def: &'static OpDef, ty: Type, cells: &[Cell]) -> Unfolded<Cell> {
    let shapes = Shapes::of(def.dialect);
    let sort = shapes.sort_of_type(ty)?;
    let operands: Vec<_> = cells.iter().map(|cell| Datum::known(sort, cell.bits)).collect();
    let results = constant::results(&Instance::plain(def, ty), &operands, shapes, Purpose::Evaluate);
    let bits = results.and_then(|results| constant::bits_of(&results[0], Purpose::Evaluate));
    let poison = cells.iter().fold(0, |poison, cell| cell.poison.max(poison));
    Ok(Cell { bits: bits.ok_or("cannot be interpreted on this type")?, poison })
}

impl<'a> Planner<'a> {
    pub fn new(context: &'a Context) -> Planner<'a> {
        let (cells, numbers) = Default::default();
        Planner { context, cells, numbers, tapes: Vec::new(), origins: vec![(Location::UNKNOWN, "")] }
    }

    /// A value of this type, whose scalars are those of `make`.
    fn value(&self, ty: Type, make: &mut dyn FnMut(Sort) -> Lane) -> Unfolded<Datum> {
        if ty.is_memref() {
            return Ok(Datum::Parts((0..View::cells(ty)).map(|_| Datum::Lane(make(Sort::Opaque))).collect()));
        }
        shapes_of(ty, self.context).filled(ty, &mut |sort| Ok(make(sort)))
    }

    /// A type that cannot be held has no cells. Whatever would make a value of it is refused.
    fn cells(&mut self, ty: Type) -> usize {
        if let Some(&count) = self.cells.get(&ty) {
            return count;
        }
        let mut count = 0;
        let fits = self.value(ty, &mut |sort| {
            count += 1;
            Lane::of(Term::known(sort, 0))
        });
        *self.cells.entry(ty).or_insert(if fits.is_ok() { count } else { 0 })
    }

    pub fn plan(&mut self, body: &Body) -> Plan {
        let mut size = 0;
        let place = |index| {
            let start = size;
            size += self.cells(Value::at(index).ty(body));
            start..size
        };
        let places = (0..body.value_bound()).map(place).collect();
        Plan { places, size, actions: vec![Action::Unplanned; body.op_bound()] }
    }

    pub fn action(&mut self, op: Op, body: &Body) -> Unfolded<Action> {
        let def = op.def(body);
        if let Some(executor) = def.data() {
            return Ok(Action::Execute(executor));
        } else if def.has(Traits::TERMINATOR) && op.successors(body).is_empty() {
            return Ok(Action::Leave);
        }
        Meaning::of(def).ok_or("its record has neither a meaning nor an executor")?;
        let key = (Instance::of(op, body), body.types_of(op.operands(body)));
        if !self.numbers.contains_key(&key) {
            self.tapes.push(self.tape(&key.0, &key.1)?);
            self.numbers.insert(key.clone(), self.tapes.len() - 1);
        }
        self.origins.push((op.location(body), def.name));
        Ok(Action::Compute { tape: self.numbers[&key], origin: self.origins.len() as u32 - 1 })
    }

    fn tape(&self, instance: &Instance, types: &[Type]) -> Unfolded<Tape> {
        let mut circuit = Circuit::default();
        let mut input = |sort| Lane { value: circuit.input(sort), poison: circuit.input(Sort::BOOL) };
        let operands = types.iter().map(|&ty| self.value(ty, &mut input)).collect::<Unfolded<Vec<_>>>()?;
        let shapes = Shapes::of(instance.def.dialect);
        let mut unfolder = Unfolder::new(&mut circuit, shapes, instance, &operands);
        let results = unfolder.results()?;
        let mut outputs = vec![unfolder.undefined];
        for (result, &ty) in results.iter().zip(&instance.results) {
            let (lanes, mut count) = (shapes.lanes(result)?, 0);
            self.value(ty, &mut |sort| {
                count += 1;
                Lane::of(Term::known(sort, 0))
            })?;
            // The poison of an opaque type is one scalar.
            outputs.extend(lanes.iter().cycle().take(count).flat_map(|lane| [lane.value, lane.poison]));
        }
        Ok(Tape::new(&circuit, &outputs))
    }
}
