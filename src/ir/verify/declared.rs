//! Checks ops against what their records declare: counts, constraints, attributes and relations.

use crate::ensure;
use crate::ir::op::group_range;
use crate::ir::state::type_in;
use crate::ir::{Arity, Body, ImplicitTerminator, Op, OpDef, Presence, Region, RegionSpec, Relation, Slot};
use crate::ir::{Traits, Type, Types, Value, ValueSpec, Verdict};
use std::ops::Range;

pub(super) fn check_region(region: Region, body: &Body) -> Verdict {
    for block in region.blocks(body) {
        for op in block.ops(body) {
            op.check_declaration(body).map_err(|error| error.or_at(op, body))?;
            op.regions(body).iter().try_for_each(|&region| check_region(region, body))?;
        }
    }
    Ok(())
}

impl Op {
    /// Checks this op, and not those in it, against its declaration.
    #[inline]
    pub(crate) fn check_declaration(self, body: &Body) -> Verdict {
        if body.ops[self].fits.is_known() { Ok(()) } else { super::signature::check(self, body) }
    }

    #[inline(never)]
    pub(super) fn check_every_part(self, body: &Body) -> Verdict {
        let def = self.def(body);
        for result in self.results(body) {
            result.ty(body).check_parameters()?;
        }
        for attr in (0..def.attrs.len()).filter_map(|index| self.attr_at(index, body)) {
            attr.check_parameters()?;
        }
        if body.rare(self).is_some() {
            self.extra_attrs(body).iter().try_for_each(|(_, attr)| attr.check_parameters())?;
            let (regions, inner) = self.nested(body).map_or((self.regions(body), body), |own| (&[Region::ROOT], own));
            for region in regions {
                for block in region.blocks(inner) {
                    block.arguments(inner).iter().try_for_each(|argument| argument.ty(inner).check_parameters())?;
                }
            }
        }
        if def.has(Traits::UNREGISTERED) {
            return Ok(());
        }
        let (operands, results) = (self.operands(body), self.results(body));
        let first_result = body.ops[self].first_result as usize;
        let operand = |index: usize| operands[index].ty(body);
        let result = |index: usize| Value::at(first_result + index).ty(body);
        check_values("operand", def.operands, self.operand_sizes(body), operands.len(), operand)?;
        check_values("result", def.results, self.result_sizes(body), results.len(), result)?;
        for (index, spec) in def.attrs.iter().enumerate() {
            if let Some(attr) = self.attr_at(index, body) {
                ensure!(spec.admits(attr), "attribute '{}' must be {}, but is {attr}", spec.name, spec.summary);
            } else {
                ensure!(!matches!(spec.presence, Presence::Required), "requires the attribute '{}'", spec.name);
            }
        }
        if body.rare(self).is_some() || !def.successors.is_empty() {
            check_count("successor", def.successors, self.successors(body).len())?;
            check_regions(self, def, body)?;
        }
        self.check_relations(body, def.has(Traits::MIXED_SIGNEDNESS))
    }

    /// Whether its types differ in signedness where its custom form spells them only once.
    #[inline]
    pub(crate) fn mixes_signedness(self, body: &Body) -> bool {
        let is_plain = |value: Value| matches!(value.ty(body), Type::I32 | Type::F32 | Type::I1);
        self.has(Traits::MIXED_SIGNEDNESS, body)
            && !(self.operands(body).iter().copied().all(is_plain) && self.results(body).all(is_plain))
            && self.check_relations(body, false).is_err()
    }

    fn check_relations(self, body: &Body, ignores_sign: bool) -> Verdict {
        let (def, operands, results) = (self.def(body), self.operands(body), self.results(body));
        let first_result = body.ops[self].first_result as usize;
        let operand = |index: usize| operands[index].ty(body);
        let result = |index: usize| Value::at(first_result + index).ty(body);
        // Every single group is known by now to hold one value, which makes the common case a direct index.
        let (plain_operands, plain_results) = (
            !def.sized_operands && operands.len() == def.operands.len(),
            !def.sized_results && results.len() == def.results.len(),
        );
        let range = |slot: Slot| -> Range<usize> {
            match slot {
                Slot::Operand(group) if !plain_operands => self.operand_range(group.into(), body),
                Slot::Result(group) if !plain_results => {
                    group_range(def.results, self.result_sizes(body), results.len(), group.into())
                }
                Slot::Operand(group) | Slot::Result(group) | Slot::Attr(group) => group.into()..usize::from(group) + 1,
            }
        };
        let types = |slot: Slot| {
            range(slot).filter_map(move |index| match slot {
                Slot::Operand(_) => Some(operand(index)),
                Slot::Result(_) => Some(result(index)),
                Slot::Attr(_) => self.attr_at(index, body).and_then(type_in),
            })
        };
        def.relations.iter().try_for_each(|relation| check_relation(relation, def, &types, ignores_sign))
    }
}

#[inline]
fn check_relation<I: Iterator<Item = Type>>(
    relation: &Relation,
    def: &OpDef,
    types: &impl Fn(Slot) -> I,
    ignores_sign: bool,
) -> Verdict {
    let signless = |ty: Type| {
        ty.element().width().filter(|_| ty.element().is_integer()).map(|width| ty.with_element(Type::int(width)))
    };
    let agree = |a: Type, b: Type| a == b || ignores_sign && signless(a).is_some() && signless(a) == signless(b);
    match *relation {
        Relation::Same(slots) => {
            let mut first = None;
            for &slot in slots {
                for ty in types(slot) {
                    let (other, expected) = *first.get_or_insert((slot, ty));
                    ensure!(
                        agree(ty, expected),
                        "requires one type for '{}' and '{}', but has '{expected}' and '{ty}'",
                        def.slot_name(other),
                        def.slot_name(slot)
                    );
                }
            }
        }
        Relation::Derived { summary, sources, target, .. } => {
            let sources: Option<Types> = sources.iter().map(|&slot| types(slot).next()).collect();
            let Some(expected) = sources.map(|sources| def.derive(relation, &sources)) else { return Ok(()) };
            for ty in types(target) {
                let Some(expected) = expected else { return Err(format!("failed to verify that {summary}").into()) };
                ensure!(
                    agree(ty, expected),
                    "failed to verify that {summary}: expected '{expected}', but found '{ty}'"
                );
            }
        }
    }
    Ok(())
}

#[inline]
fn check_values(what: &str, specs: &[ValueSpec], sizes: &[u32], total: usize, ty: impl Fn(usize) -> Type) -> Verdict {
    let check = |spec: &ValueSpec, index: usize| -> Verdict {
        let (constraint, ty) = (spec.constraint, ty(index));
        ensure!(constraint.admits(ty), "{what} '{}' must be {}, but is '{ty}'", spec.name, constraint.summary);
        Ok(())
    };
    if total == specs.len() && sizes.is_empty() {
        return specs.iter().enumerate().try_for_each(|(index, spec)| check(spec, index));
    }
    if sizes.is_empty() {
        check_arities(what, specs.iter().map(|spec| spec.arity), total)?;
    } else {
        let sum: u64 = sizes.iter().map(|&size| u64::from(size)).sum();
        ensure!(sum == total as u64, "has {total} {what}s, but its {what}SegmentSizes add up to {sum}");
    }
    for (group, spec) in specs.iter().enumerate() {
        let mut range = group_range(specs, sizes, total, group);
        let fits = match spec.arity {
            Arity::One => range.len() == 1,
            Arity::Optional => range.len() <= 1,
            Arity::Variadic => true,
        };
        ensure!(fits, "cannot have {} values for the {what} '{}'", range.len(), spec.name);
        range.try_for_each(|index| check(spec, index))?;
    }
    Ok(())
}

fn check_arities(what: &str, arities: impl Iterator<Item = Arity> + Clone, total: usize) -> Verdict {
    let count = |arity| arities.clone().filter(|&own| own == arity).count();
    let (least, optional) = (count(Arity::One), count(Arity::Optional));
    let plural = if least == 1 { "" } else { "s" };
    if count(Arity::Variadic) > 0 {
        ensure!(total >= least, "expects at least {least} {what}{plural}, but has {total}");
    } else if optional > 0 {
        let most = least + optional;
        ensure!((least..=most).contains(&total), "expects {least} to {most} {what}s, but has {total}");
    } else {
        ensure!(total == least, "expects {least} {what}{plural}, but has {total}");
    }
    Ok(())
}

fn check_count(what: &str, specs: &[RegionSpec], total: usize) -> Verdict {
    if total == specs.len() { Ok(()) } else { check_arities(what, specs.iter().map(|spec| spec.arity), total) }
}

fn check_regions(op: Op, def: &OpDef, body: &Body) -> Verdict {
    let (regions, body) = op.nested(body).map_or((op.regions(body), body), |nested| (&[Region::ROOT], nested));
    check_count("region", def.regions, regions.len())?;
    for (index, region) in regions.iter().enumerate() {
        let spec = &def.regions[index.min(def.regions.len() - 1)];
        let name = spec.name;
        if let Some(blocks) = spec.blocks {
            let found = region.blocks(body).count();
            ensure!(found == blocks as usize, "region '{name}' must have {blocks} block(s), but has {found}");
        }
        let Some(entry) = region.entry(body) else { continue };
        ensure!(
            !def.has(Traits::SINGLE_BLOCK) || entry.next(body).is_none(),
            "region '{name}' must have at most one block"
        );
        ensure!(
            !def.has(Traits::NO_REGION_ARGUMENTS) || entry.arguments(body).is_empty(),
            "region '{name}' must have no arguments"
        );
        if let Some(terminator) = def.data::<ImplicitTerminator>() {
            let ends_well = entry.last_op(body).is_some_and(|last| last.def(body) == terminator.op);
            ensure!(ends_well, "region '{name}' must end with '{}'", terminator.op.name);
        }
    }
    Ok(())
}
