//! Unfolds a whole function into a circuit. A branch is followed only if its condition is known, so a function with a
//! loop is unfolded once for each set of inputs.

use crate::builtin::UnrealizedConversionCastOp;
use crate::dialect::spirv;
use crate::interpret::shapes_of;
use crate::ir::{Block, Body, Context, Op, OpClass, Region, Traits, Type, Value};
use crate::meaning::circuit::{Circuit, Term};
use crate::meaning::datum::{Datum, Lane, Shape, Shapes};
use crate::meaning::unfold::{Instance, Unfolder};
use crate::meaning::{Form, Meaning, Primitive, Sort};
use rustc_hash::FxHashMap;

/// The most ops that one run may take.
const MOST_STEPS: usize = 100_000;

/// Why a function was not unfolded.
#[derive(Clone, PartialEq)]
pub(super) enum Obstacle {
    /// It needs its inputs to be known.
    Branch,
    /// It completes "cannot be checked: ...".
    Other(String),
}

impl From<&str> for Obstacle {
    fn from(reason: &str) -> Obstacle {
        Obstacle::Other(reason.to_owned())
    }
}

pub(super) type Outcome<T> = Result<T, Obstacle>;

pub(super) struct Runner<'a> {
    pub circuit: &'a mut Circuit,
    pub context: &'a Context,
    pub index_width: u8,
    /// When the behaviour is undefined.
    pub undefined: Term,
    /// What must hold of the inputs for them to survive the casts to other types.
    pub assumed: Term,
    pub steps: usize,
}

/// The values of one call.
#[derive(Default)]
struct Frame {
    values: FxHashMap<Value, Datum>,
    /// For a pointer: its variable, whose entry in `values` is its content, and the indices into that.
    pointers: FxHashMap<Value, (Value, Vec<Datum>)>,
}

impl Frame {
    fn get(&self, values: &[Value]) -> Outcome<Vec<Datum>> {
        values
            .iter()
            .map(|value| self.values.get(value).cloned().ok_or("a value is used before it is made".into()))
            .collect()
    }
}

impl Runner<'_> {
    pub fn shapes(&self, ty: Type) -> Shapes {
        let mut shapes = shapes_of(ty, self.context);
        shapes.index_width = self.index_width;
        shapes
    }

    /// The same scalars as a value of the type `to`, which a type converter gives for their own, or the other way round.
    ///
    /// An integer in a wider one has arbitrary bits above it. A float in a wider one is its value, and in an integer
    /// its bits.
    pub fn represent(&mut self, datum: &Datum, from: Type, to: Type) -> Outcome<Datum> {
        let mut lanes = self.shapes(from).lanes(datum)?.into_iter();
        let shapes = self.shapes(to);
        let datum = shapes.filled(to, &mut |sort| {
            let lane = lanes.next().ok_or("a type is converted to one of another size")?;
            Ok(Lane { value: self.converted(lane.value, sort)?, ..lane })
        })?;
        lanes.next().map_or(Ok(datum), |_| Err("a type is converted to one of another size".into()))
    }

    fn converted(&mut self, value: Term, to: Sort) -> Result<Term, &'static str> {
        let (circuit, from) = (&mut *self.circuit, value.sort);
        let bits = |sort: Sort| Sort::Int(sort.width() as u8);
        match (from, to) {
            _ if from == to => Ok(value),
            (Sort::Float(_), Sort::Float(_)) => {
                let converted = circuit.apply(Primitive::FConvert, &[value], to)?;
                if to.width() > from.width() {
                    // The payload of a NaN is lost.
                    let back = circuit.apply(Primitive::FConvert, &[converted], from)?;
                    let [old, new] = [value, back].map(|term| circuit.apply(Primitive::BitsAs, &[term], bits(from)));
                    let survives = circuit.apply(Primitive::IEq, &[old?, new?], Sort::BOOL)?;
                    self.assumed = circuit.and(self.assumed, survives);
                }
                Ok(converted)
            }
            _ => {
                let own = circuit.apply(Primitive::BitsAs, &[value], bits(from))?;
                let mut resized = circuit.apply(Primitive::UResize, &[own], bits(to))?;
                if to.width() > from.width() {
                    let (any, by) = (circuit.arbitrary(bits(to)), Term::known(bits(to), from.width().into()));
                    let above = circuit.apply(Primitive::IShl, &[any, by], bits(to))?;
                    resized = circuit.apply(Primitive::IOr, &[resized, above], bits(to))?;
                }
                circuit.apply(Primitive::BitsAs, &[resized], to)
            }
        }
    }

    /// What a function of `table` returns, with the types.
    pub fn call(&mut self, table: &Body, body: &Body, arguments: Vec<Datum>) -> Outcome<Vec<(Datum, Type)>> {
        let (mut frame, entry) = (Frame::default(), body.entry().ok_or("a function has no body")?);
        frame.values.extend(entry.arguments(body).iter().copied().zip(arguments));
        let results = self.region(Region::ROOT, table, body, &mut frame)?.operands(body);
        Ok(frame.get(results)?.into_iter().zip(body.types_of(results)).collect())
    }

    /// Gives the terminator that leaves it.
    fn region(&mut self, region: Region, table: &Body, body: &Body, frame: &mut Frame) -> Outcome<Op> {
        let mut next = region.entry(body).and_then(|block| block.first_op(body));
        while let Some(op) = next {
            self.steps += 1;
            next = match op.has(Traits::TERMINATOR, body) {
                _ if self.steps > MOST_STEPS => return Err("its result does not end".into()),
                true if op.successors(body).is_empty() => return Ok(op),
                true => self.branch(op, body, frame)?.first_op(body),
                false => self.op(op, table, body, frame).map(|()| op.next(body))?,
            };
        }
        Err("a block has no terminator".into())
    }

    fn branch(&mut self, op: Op, body: &Body, frame: &mut Frame) -> Outcome<Block> {
        let unknown = || Obstacle::Other(format!("its result has '{}', which has no meaning", op.name(body)));
        let (ranges, operands) = (op.successor_ranges(body).ok_or_else(unknown)?, op.operands(body));
        let successor = match (&ranges[..], frame.get(&operands[..operands.len().min(1)])?.first()) {
            ([_], _) => 0,
            ([_, _], Some(&Datum::Lane(Lane { value, poison }))) if value.sort == Sort::BOOL => {
                poison.bits().ok_or(Obstacle::Branch)?;
                self.undefined = self.circuit.or(self.undefined, poison);
                usize::from(value.bits().ok_or(Obstacle::Branch)? == 0)
            }
            _ => return Err(unknown()),
        };
        let (block, passed) = (op.successors(body)[successor], frame.get(&operands[ranges[successor].clone()])?);
        frame.values.extend(block.arguments(body).iter().copied().zip(passed));
        Ok(block)
    }

    fn op(&mut self, op: Op, table: &Body, body: &Body, frame: &mut Frame) -> Outcome<()> {
        let (def, operands, instance) = (op.def(body), op.operands(body), Instance::of(op, body));
        let mut shapes = Shapes::of(def.dialect);
        shapes.index_width = self.index_width;
        // An op such as `ub.poison` may give a composite of another dialect.
        if let Some(&ty) = instance.results.first().filter(|&&ty| matches!(shapes.shape(ty), Ok(Shape::Opaque))) {
            shapes = self.shapes(ty);
        }
        let results = if Meaning::of(def).is_some() {
            let operands = frame.get(operands)?;
            let mut unfolder = Unfolder::new(self.circuit, shapes, &instance, &operands);
            let (results, undefined) = (unfolder.results()?, unfolder.undefined);
            self.undefined = self.circuit.or(self.undefined, undefined);
            results.into_vec()
        } else if let (true, &[source], &[to]) =
            (op.is::<UnrealizedConversionCastOp>(body), operands, &instance.results[..])
        {
            vec![self.represent(&frame.get(operands)?[0], source.ty(body), to)?]
        } else if op.is::<spirv::LoopOp>(body) || op.is::<spirv::SelectionOp>(body) {
            let last = self.region(op.regions(body)[0], table, body, frame)?;
            frame.get(last.operands(body))?
        } else if let Some(call) = spirv::FunctionCallOp::cast(op, body) {
            let callee = table.symbol(call.callee(body)).and_then(|callee| callee.nested(table));
            let results =
                self.call(table, callee.ok_or("its result calls a function with no body")?, frame.get(operands)?)?;
            results.into_iter().map(|result| result.0).collect()
        } else {
            return self.variable(op, shapes, body, frame);
        };
        frame.values.extend(op.results(body).zip(results));
        Ok(())
    }

    /// The ops on the variables of a function.
    fn variable(&mut self, op: Op, shapes: Shapes, body: &Body, frame: &mut Frame) -> Outcome<()> {
        let (operands, instance) = (op.operands(body), Instance::of(op, body));
        let pointer = operands.first().and_then(|first| frame.pointers.get(first)).cloned();
        let mut unfolder = Unfolder::new(self.circuit, shapes, &instance, &[]);
        match pointer {
            _ if op.is::<spirv::VariableOp>(body) => {
                let (variable, ty) =
                    (op.result(0, body), spirv::pointee(instance.results[0]).ok_or("a variable is no pointer")?);
                let unset =
                    || shapes.filled(ty, &mut |sort| Ok(Lane { value: Term::known(sort, 0), poison: Term::TRUE }));
                let content = frame.get(operands)?.pop().map_or_else(unset, Ok)?;
                frame.values.insert(variable, content);
                frame.pointers.insert(variable, (variable, Vec::new()));
            }
            Some((variable, path)) if op.is::<spirv::AccessChainOp>(body) => {
                frame.pointers.insert(op.result(0, body), (variable, [path, frame.get(&operands[1..])?].concat()));
            }
            Some((variable, path)) if op.is::<spirv::LoadOp>(body) => {
                let part = unfolder.reshape(Form::VPart, &[frame.get(&[variable])?, path].concat())?;
                frame.values.insert(op.result(0, body), part);
            }
            Some((variable, path)) if op.is::<spirv::StoreOp>(body) => {
                let whole =
                    unfolder.reshape(Form::VWithPart, &[frame.get(&[variable, operands[1]])?, path].concat())?;
                frame.values.insert(variable, whole);
            }
            _ => return Err(Obstacle::Other(format!("its result has '{}', which has no meaning", op.name(body)))),
        }
        Ok(())
    }
}
