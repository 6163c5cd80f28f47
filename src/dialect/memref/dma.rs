//! The hooks of `memref.dma_start`, whose operands are one list.

use super::*;
use crate::ir::Values;

/// The operands. Each place is a memref and then its indices.
pub(crate) struct Dma<'a> {
    pub source: &'a [Value],
    pub target: &'a [Value],
    pub count: Value,
    tag: &'a [Value],
    /// Nothing, or the stride and the elements in each.
    pub strided: &'a [Value],
}

impl<'a> Dma<'a> {
    /// `None` if the operands do not fit.
    pub(crate) fn of(mut rest: &'a [Value], body: &Body) -> Option<Dma<'a>> {
        let are_indices = |values: &[Value]| values.iter().all(|value| value.ty(body) == Type::INDEX);
        let place = |rest: &mut &'a [Value]| {
            let rank = Some(rest.first()?.ty(body)).filter(|ty| ty.is_memref())?.shape()?.len();
            rest.split_off(..=rank).filter(|place| are_indices(&place[1..]))
        };
        let (source, target, count, tag) =
            (place(&mut rest)?, place(&mut rest)?, *rest.split_off_first()?, place(&mut rest)?);
        (are_indices(&[count]) && are_indices(rest) && matches!(rest.len(), 0 | 2)).then_some(Dma {
            source,
            target,
            count,
            tag,
            strided: rest,
        })
    }
}

pub(super) fn verify(op: DmaStartOp, scope: &Scope<'_>) -> Verdict {
    let message =
        "needs a source, a target, a count and a tag, each memref with its indices, and two more indices or none";
    Dma::of(op.operands(scope), scope).map(drop).ok_or(message.into())
}

pub(super) fn parse_transfer(p: &mut Parser<'_>) -> Parsed<Values> {
    let (mut all, mut memrefs) = (Values::new(), Values::new());
    while all.is_empty() || p.eat(",") {
        let first = p.operand()?;
        let has_indices = p.at("[");
        let indices = if has_indices { p.list("[", "]", Parser::operand)? } else { Vec::new() };
        indices
            .iter()
            .chain((!has_indices).then_some(&first))
            .try_for_each(|&index| p.expect_type(index, Type::INDEX))?;
        memrefs.extend(has_indices.then_some(first));
        all.extend([first].into_iter().chain(indices));
    }
    for (index, memref) in memrefs.into_iter().enumerate() {
        let ty = p.expect(if index == 0 { ":" } else { "," }).and_then(|()| p.ty())?;
        p.expect_type(memref, ty)?;
    }
    Ok(all)
}

pub(super) fn print_transfer(operands: &[Value], p: &mut Printer<'_>) {
    let Dma { source, target, count, tag, strided } = Dma::of(operands, p.body()).expect("the op has been verified");
    let place = |place: &[Value], p: &mut Printer<'_>| _ = p.value(place[0]).text("[").values(&place[1..]).text("]");
    place(source, p);
    place(target, p.text(", "));
    place(tag, p.text(", ").value(count).text(", "));
    strided.iter().for_each(|&value| _ = p.text(", ").value(value));
    p.text(" : ").types_of(&[source[0], target[0], tag[0]]);
}
