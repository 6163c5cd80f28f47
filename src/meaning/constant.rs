//! What an op gives for constant operands.

use super::Meaning;
use super::circuit::{Circuit, Term};
use super::datum::{Datum, Lane, Shapes};
use super::tape::Tape;
use super::unfold::{Data, Instance, Unfolder};
use crate::ir::{Attr, Body, Op, Type};
use smallvec::{SmallVec, smallvec};

/// A constant for each result.
pub(crate) type Constants = SmallVec<[Attr; 2]>;

/// Above this many elements, it pays to unfold once and then run a tape.
const FEW_ELEMENTS: usize = 8;

/// What to do where the result is poison or undefined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Give nothing.
    Evaluate,
    /// Give nothing, and likewise where the record's `foldsIf` fails. Promises such as `nsw` are ignored.
    Fold,
    /// Give zero for each such scalar, which is as good as any value.
    Specialize,
}

/// The results of `op`, if it has a meaning, its operands are constants, and nothing is poison or undefined.
pub fn evaluate(op: Op, body: &Body) -> Option<Vec<Attr>> {
    Some(of_op(op, body, Purpose::Evaluate, 64)?.to_vec())
}

#[inline]
pub(crate) fn of_op(op: Op, body: &Body, purpose: Purpose, index_width: u8) -> Option<Constants> {
    let mut operands = SmallVec::<[_; 3]>::new();
    for &value in op.operands(body) {
        operands.push((value.constant(body)?, value.ty(body)));
    }
    let mut shapes = Shapes::of(op.def(body).dialect);
    shapes.index_width = index_width;
    of_instance(Instance::of(op, body), &operands, shapes, purpose)
}

pub(crate) fn of_instance(
    mut instance: Instance,
    operands: &[(Attr, Type)],
    shapes: Shapes,
    purpose: Purpose,
) -> Option<Constants> {
    let holds_scalars = |ty: &Type| ty.element().is_scalar() && !ty.is_memref();
    if let (true, &[ty]) = (Meaning::of(instance.def)?.is_elementwise, &instance.results[..])
        && holds_scalars(&ty)
        && operands.iter().all(|operand| holds_scalars(&operand.1))
    {
        instance.results[0] = ty.element();
        return Some(smallvec![Attr::from_bits(ty, &elements(&instance, ty, operands, shapes, purpose)?)]);
    }
    let operands = operands.iter().map(|&(attr, ty)| shapes.constant(attr, ty).ok()).collect::<Option<Data>>()?;
    let results = results(&instance, &operands, shapes, purpose)?;
    results.iter().zip(&instance.results).map(|(datum, &ty)| attr_of(datum, ty, shapes, purpose)).collect()
}

/// The results for known operands. They may hold poison.
#[inline]
pub(crate) fn results(instance: &Instance, operands: &[Datum], shapes: Shapes, purpose: Purpose) -> Option<Data> {
    let circuit = &mut Circuit::default();
    let mut unfolder = Unfolder::new(circuit, shapes, instance, operands);
    unfolder.ignores_promises = purpose == Purpose::Fold;
    let results = unfolder.results().ok()?;
    match unfolder.undefined {
        Term::FALSE if purpose != Purpose::Fold => Some(results),
        Term::FALSE => (unfolder.fold_condition(results.first()?) == Ok(Term::TRUE)).then_some(results),
        _ if purpose == Purpose::Specialize => {
            instance.results.iter().map(|&ty| shapes.fit(Datum::Number(0), ty).ok()).collect()
        }
        _ => None,
    }
}

/// Whether the meaning of `op` leaves its behaviour undefined for some values of the operands that are no constants.
#[cfg_attr(not(all(feature = "gpu", feature = "spirv")), allow(dead_code))]
pub(crate) fn may_be_undefined(op: Op, body: &Body) -> bool {
    let undefined = || {
        let (circuit, instance, shapes) =
            (&mut Circuit::default(), Instance::of(op, body), Shapes::of(op.def(body).dialect));
        let operand = |value: &crate::ir::Value| match value.constant(body).filter(|attr| attr.ty().is_some()) {
            Some(attr) => shapes.constant(attr, value.ty(body)).ok(),
            None => shapes.filled(value.ty(body), &mut |sort| Ok(Lane::of(circuit.input(sort)))).ok(),
        };
        let operands = op.operands(body).iter().map(operand).collect::<Option<Data>>()?;
        let mut unfolder = Unfolder::new(circuit, shapes, &instance, &operands);
        unfolder.results().ok().map(|_| unfolder.undefined)
    };
    Meaning::of(op.def(body)).is_some_and(Meaning::is_partial) && undefined() != Some(Term::FALSE)
}

/// The bits of a scalar that is known.
#[inline]
pub(crate) fn bits_of(datum: &Datum, purpose: Purpose) -> Option<u64> {
    match *datum {
        Datum::Lane(Lane { value, poison: Term::FALSE }) => value.bits(),
        Datum::Lane(_) => (purpose == Purpose::Specialize).then_some(0),
        _ => None,
    }
}

/// Each element of the result, or one if all operands are splats. `instance` gives a scalar.
fn elements(
    instance: &Instance,
    ty: Type,
    operands: &[(Attr, Type)],
    shapes: Shapes,
    purpose: Purpose,
) -> Option<SmallVec<[u64; 8]>> {
    // A null or an undefined constant has no type of its own, and is zero.
    let bits_at = |attr: Attr, index| if attr.ty().is_none() { Some(0) } else { attr.bits_at(index) };
    let is_splat = |operand: &(Attr, Type)| operand.0.ty().is_none() || operand.0.splat_bits().is_some();
    let count = if operands.iter().all(is_splat) { 1 } else { ty.element_count()? };
    let sort = |ty: Type| shapes.sort_of_type(ty).ok();
    let unfolded = |index| {
        let scalars = operands.iter().map(|&(attr, ty)| Some(Datum::known(sort(ty)?, bits_at(attr, index)?)));
        bits_of(&results(instance, &scalars.collect::<Option<Data>>()?, shapes, purpose)?[0], purpose)
    };
    if count <= FEW_ELEMENTS || purpose != Purpose::Fold {
        return (0..count).map(unfolded).collect();
    }
    let mut circuit = Circuit::default();
    let inputs = operands.iter().map(|&(_, ty)| Some(Datum::Lane(Lane::of(circuit.input(sort(ty)?)))));
    let inputs = inputs.collect::<Option<Data>>()?;
    let mut unfolder = Unfolder::new(&mut circuit, shapes, instance, &inputs);
    unfolder.ignores_promises = true;
    let result = unfolder.results().ok()?.remove(0);
    let (Datum::Lane(lane), folds) = (&result, unfolder.fold_condition(&result).ok()?) else { return None };
    let undefined = unfolder.undefined;
    let mut tape = Tape::new(&circuit, &[lane.value, lane.poison, undefined, folds]);
    let run = |index| {
        for (input, &(attr, _)) in operands.iter().enumerate() {
            tape.set(input, bits_at(attr, index)?);
        }
        tape.run();
        ([tape.get(1), tape.get(2), tape.get(3)] == [0, 0, 1]).then(|| tape.get(0))
    };
    (0..count).map(run).collect()
}

/// A known value as a constant: a number, a dense constant, or an array of the parts.
fn attr_of(datum: &Datum, ty: Type, shapes: Shapes, purpose: Purpose) -> Option<Attr> {
    match datum {
        Datum::Constant(attr, _) => Some(*attr),
        Datum::Parts(parts) if ty.shape().is_none() => {
            let part = |(index, part)| attr_of(part, shapes.part(ty, index).ok()?, shapes, purpose);
            Some(Attr::array(&parts.iter().enumerate().map(part).collect::<Option<Vec<_>>>()?))
        }
        _ if ty.element().is_scalar() => {
            let bits =
                shapes.leaves(datum).ok()?.iter().map(|leaf| bits_of(leaf, purpose)).collect::<Option<Vec<_>>>()?;
            Some(Attr::from_bits(ty, &bits))
        }
        _ => None,
    }
}
