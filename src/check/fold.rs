//! Proves the fold of an op by its meaning, for all constants at once. The folder unfolds the meaning on known operands;
//! here it is unfolded in the same way on unknown ones. The cases that go through the driver then show that the folder
//! does just that.

use super::compare::Judgement;
use super::job::{Patience, Settled, Shared};
use super::obligation::{Excuses, Obligation, differs, disjuncts};
use crate::ir::{Body, Op, Type};
use crate::meaning::circuit::{Circuit, Term};
use crate::meaning::datum::{Datum, Lane, Shapes};
use crate::meaning::unfold::{Instance, Unfolder};
use crate::meaning::{Primitive, Sort, Unfolded};

/// A constant of `index` has 64 bits, of which a narrower target keeps the low ones.
fn narrowed(datum: &Datum, ty: Type, [wide, narrow]: [Shapes; 2], circuit: &mut Circuit) -> Unfolded<Datum> {
    let mut lanes = wide.lanes(datum)?.into_iter();
    narrow.filled(ty, &mut |sort| {
        let lane = lanes.next().expect("both have the same type");
        let value = if lane.value.sort == sort {
            lane.value
        } else {
            circuit.apply(Primitive::UResize, &[lane.value], sort)?
        };
        Ok(Lane { value, ..lane })
    })
}

/// Whether the fold of `op` is right for any constants of its operands' types, where `index` has this width.
pub(super) fn judge(
    op: Op,
    body: &Body,
    index_width: u8,
    shared: &Shared<'_>,
    patience: &Patience,
) -> Unfolded<Judgement> {
    let (instance, types, wide) =
        (Instance::of(op, body), body.types_of(op.operands(body)), Shapes::of(op.def(body).dialect));
    let (circuit, mut narrow) = (&mut Circuit::default(), wide);
    narrow.index_width = index_width;
    let constants = types.iter().map(|&ty| wide.filled(ty, &mut |sort| Ok(Lane::of(circuit.input(sort)))));
    let constants = constants.collect::<Unfolded<Vec<_>>>()?;

    let mut folder = Unfolder::new(circuit, wide, &instance, &constants);
    folder.ignores_promises = true;
    let folded = folder.results()?;
    let (folds, refusals) = (folder.fold_condition(&folded[0])?, folder.undefined);
    let mut excuses = disjuncts(circuit, refusals);
    excuses.push(circuit.not(folds));

    let operands = constants.iter().zip(&types).map(|(datum, &ty)| narrowed(datum, ty, [wide, narrow], circuit));
    let operands = operands.collect::<Unfolded<Vec<_>>>()?;
    let mut source = Unfolder::new(circuit, narrow, &instance, &operands);
    let (wanted, undefined) = (source.results()?, source.undefined);
    excuses.extend(disjuncts(circuit, undefined));

    let mut goals = Vec::new();
    for ((wanted, folded), &ty) in wanted.iter().zip(&folded).zip(&instance.results) {
        let got = narrow.lanes(&narrowed(folded, ty, [wide, narrow], circuit)?)?;
        for (wanted, got) in narrow.lanes(wanted)?.into_iter().zip(got) {
            if got.value.sort == Sort::Opaque {
                return Err("its result has a type whose inside is not known");
            }
            // Poison is not folded.
            excuses.extend((got.poison != Term::FALSE).then_some(got.poison));
            goals.push(differs(circuit, &[wanted], Lane::of(got.value), false));
        }
    }
    let excuses = Excuses::new(circuit, excuses);
    let obligations = goals.into_iter().filter_map(|broken| Obligation::new(circuit, broken, None, &excuses));
    let judgements = obligations.map(|obligation| match shared.settle(&obligation, patience) {
        Settled::Proved => Judgement::Proved,
        Settled::Tested => Judgement::Tested,
        Settled::Broken(inputs) => {
            let constants = inputs.iter().map(|bits| format!("{bits:#x}")).collect::<Vec<_>>().join(", ");
            let ty = Type::function(&types, &instance.results);
            Judgement::Wrong(format!(
                " on '{ty}' where index has {index_width} bits, for constants with the bits {constants}\n"
            ))
        }
    });
    Ok(judgements.max().unwrap_or(Judgement::Proved))
}
