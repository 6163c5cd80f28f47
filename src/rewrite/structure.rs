//! Converting one value into several, and converting an op that only passes values on.
//!
//! A value that has become several is the result of a cast from them, until the conversion ends and no use is left.

use super::{Conversion, NoMatch, Outcome, Rewriter};
use crate::builtin::UnrealizedConversionCastOp as CastOp;
use crate::ir::{
    Arity, Attr, Block, Body, Builder, Op, OpClass, OpState, Point, Region, Traits, Type, Types, Value, Values,
};

fn signature(op: Op, body: &Body) -> Option<(&'static [Type], &'static [Type])> {
    op.has(Traits::FUNCTION, body).then(|| op.attr("function_type", body)?.as_type()?.signature()).flatten()
}

/// Whether `conversion` changes no type of `op`: of its operands, its results, its signature or its blocks' arguments.
/// That is the legality of the ops for [`Rewriter::convert_structure`].
pub fn has_converted_types(op: Op, conversion: &dyn Conversion, body: &Body) -> bool {
    let stays =
        |ty: Type| conversion.split_type(ty).is_none() && conversion.convert_type(ty).is_ok_and(|new| new == ty);
    let (regions, inner) = op.nested(body).map_or((op.regions(body), body), |nested| (&[Region::ROOT], nested));
    let arguments = regions.iter().flat_map(|region| region.blocks(inner)).flat_map(|block| block.arguments(inner));
    let (inputs, results) = signature(op, body).unwrap_or_default();
    // The blocks of a function follow its signature once the driver has entered it.
    let arguments = arguments.map(|value| value.ty(inner)).filter(|_| op.nested(body).is_none());
    let values = op.operands(body).iter().copied().chain(op.results(body)).map(|value| value.ty(body));
    values.chain(arguments).chain(inputs.iter().chain(results).copied()).all(stays)
}

impl Rewriter<'_> {
    fn split(&self, ty: Type) -> Option<Types> {
        self.converted.as_ref()?.conversion.split_type(ty)
    }

    /// The types that `ty` becomes: those of [`Conversion::split_type`], or else one.
    pub fn convert_type_to_parts(&self, ty: Type) -> Outcome<Types> {
        self.split(ty).map_or_else(|| self.convert_types(&[ty]), Ok)
    }

    /// The values that stand for `value` in the converted code: several if its type is split, and else one.
    pub fn converted_parts(&mut self, value: Value) -> Outcome<Values> {
        let Some(types) = self.split(value.ty(self)) else { return self.converted_all(Values::from_slice(&[value])) };
        let whole = self.converted.as_ref().map_or(value, |converted| converted.latest(value));
        let joined = CastOp::defining(whole, self).map(|cast| Values::from_slice(cast.op().operands(self)));
        Ok(match joined.filter(|parts| self.types_of(parts) == types) {
            Some(parts) => parts,
            None => self.cast(&types, &[whole], self.point).results(self).collect(),
        })
    }

    /// Replaces `op` with a list of values for each result, as [`Rewriter::convert_type_to_parts`] has their types.
    pub fn replace_with_parts(&mut self, op: impl Into<Op>, parts: &[&[Value]]) -> Outcome {
        let (op, mut wholes) = (op.into(), Values::new());
        let types = op.result_types(self);
        crate::ensure!(parts.len() == types.len(), "a rule gave {} lists for {} results", parts.len(), types.len());
        for (&parts, ty) in parts.iter().zip(types) {
            wholes.push(match (self.split(ty), parts) {
                (None, &[only]) => only,
                (Some(types), _) if self.types_of(parts) == types => {
                    self.cast(&[ty], parts, self.point).result(0, self)
                }
                _ => return Err(format!("a rule gave values that are not the parts of a '{ty}'").into()),
            });
        }
        self.replace(op, &wholes)
    }

    fn cast(&mut self, types: &[Type], values: &[Value], point: Point) -> Op {
        let location = self.location;
        let cast = CastOp::build(types, values, &mut Builder::new(self, point, location)).op();
        self.converted.iter_mut().for_each(|converted| converted.cast_ops.push(cast));
        cast
    }

    /// Puts its parts in the place of each argument of `block` whose type is split.
    pub(super) fn split_arguments(&mut self, block: Block) {
        for index in (0..block.arguments(self).len()).rev() {
            let ty = block.arguments(self)[index].ty(self);
            let Some(types) = self.split(ty) else { continue };
            let old = self.remove_argument(block, index);
            let parts: Values =
                types.into_iter().zip(index..).map(|(ty, at)| self.insert_argument(block, at, ty)).collect();
            let whole = self.cast(&[ty], &parts, Point::start(block, self)).result(0, self);
            self.replace_value(old, whole);
        }
    }

    /// Replaces `op` with one of its kind on converted values, for an op that takes any types: a function, a call, a
    /// return, a loop or a branch. Its signature and the arguments of its blocks and successors are converted too.
    pub fn convert_structure(&mut self, op: impl Into<Op>) -> Outcome {
        let op = op.into();
        self.converting = true;
        let (def, mut state) = (op.def(self), OpState::of(op, self));
        (state.operands, state.operand_sizes, state.results, state.result_sizes) = Default::default();
        let check = |arity, count: usize| match arity {
            Arity::Variadic => Ok(()),
            _ if count == 1 => Ok(()),
            _ => Err(NoMatch::because("it takes one value where there would be several")),
        };
        if def.has(Traits::UNREGISTERED) {
            return Err(NoMatch::SILENT);
        }
        for (group, spec) in def.operands.iter().enumerate() {
            let mut all = Values::new();
            for value in Values::from_slice(op.operand_group(group, self)) {
                let parts = self.converted_parts(value)?;
                check(spec.arity, parts.len())?;
                all.extend(parts);
            }
            state.operands(&all);
        }
        let mut counts = Vec::new();
        for (group, spec) in def.results.iter().enumerate() {
            let mut all = Types::new();
            for result in op.result_group(group, self) {
                let parts = self.convert_type_to_parts(result.ty(self))?;
                check(spec.arity, parts.len())?;
                counts.push(parts.len());
                all.extend(parts);
            }
            state.results(&all);
        }
        if let Some((inputs, results)) = signature(op, self) {
            let inputs = self.convert_list(inputs, "arg_attrs", op, &mut state)?;
            let results = self.convert_list(results, "res_attrs", op, &mut state)?;
            state.attr("function_type", Attr::from(Type::function(&inputs, &results)));
        }

        let blocks = op.regions(self).iter().flat_map(|region| region.blocks(self));
        for block in blocks.chain(op.successors(self).iter().copied()).collect::<Vec<_>>() {
            self.converted_block(block)?;
        }
        for old in op.regions(self).to_vec() {
            let new = self.new_region();
            self.move_blocks(old, new, None);
            state.regions(&[new]);
        }
        let new = self.insert(&mut state);
        self.move_body(op, new);
        let results: Values = new.results(self).collect();
        let mut rest = &results[..];
        let parts: Vec<_> = counts.into_iter().filter_map(|count| rest.split_off(..count)).collect();
        self.replace_with_parts(op, &parts)
    }

    /// One side of a signature. Each part has the attributes that the list `name` has for its whole.
    fn convert_list(&self, types: &[Type], name: &str, op: Op, state: &mut OpState) -> Outcome<Types> {
        let parts = types.iter().map(|&ty| self.convert_type_to_parts(ty)).collect::<Outcome<Vec<_>>>()?;
        if let Some(lists) = op.attr(name, self).and_then(Attr::as_array) {
            let lists = lists.iter().zip(&parts).flat_map(|(&list, parts)| std::iter::repeat_n(list, parts.len()));
            state.attr(name, Attr::array(&lists.collect::<Vec<_>>()));
        }
        Ok(parts.into_iter().flatten().collect())
    }
}
