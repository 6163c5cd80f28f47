//! The descriptors of ops, types, attributes and enums.

use super::Result;
use super::data::Datum;
use super::hooks::{Check, derivation};
use super::tables::{Tables, all, leak, needs_rust, origin, text};
use crate::ir::{self, Arity, AttrSpec, Derivations, EnumDef, EnumStorage, Loaded, OpDef, ParametricDef, Presence};
use crate::ir::{RegionSpec, Relation, Slot, Traits, TypeConstraint, ValueSpec};
use opwright_codegen::model::attr::{self, Attribute};
use opwright_codegen::model::field::{self, Field};
use opwright_codegen::model::{enums, op, parametric};
use opwright_codegen::tablegen::Record;

/// Static data: what the op's verifier runs.
struct Checks(Vec<Check>);

fn verify(op: ir::Op, scope: &ir::Scope<'_>) -> ir::Verdict {
    op.def(scope).data::<Checks>().expect("it comes with this verifier").0.iter().try_for_each(|check| check(op, scope))
}

fn arity(arity: field::Arity) -> Arity {
    match arity {
        field::Arity::One => Arity::One,
        field::Arity::Optional => Arity::Optional,
        field::Arity::Variadic => Arity::Variadic,
    }
}

fn slots(fields: &[Field]) -> &'static [Slot] {
    let slot = |field: &Field| match *field {
        Field::Operand(index) => Slot::Operand(index as u8),
        Field::Result(index) => Slot::Result(index as u8),
        Field::Attr(index) => Slot::Attr(index as u8),
        _ => unreachable!("the model lets only operands, results and attributes have a type"),
    };
    Vec::from_iter(fields.iter().map(slot)).leak()
}

fn parts(parts: &[op::Part<'_>]) -> &'static [RegionSpec] {
    Vec::from_iter(parts.iter().map(|part| RegionSpec {
        name: text(part.name),
        arity: arity(part.arity),
        blocks: part.blocks,
    }))
    .leak()
}

pub(super) fn enumeration(each: &enums::Enum<'_>) -> EnumDef {
    let (spellings, cases) = each.table();
    let storage = match each.storage {
        "angled" => EnumStorage::Angled,
        "bare" => EnumStorage::Bare,
        _ => EnumStorage::Integer(each.width().expect("any other storage is an integer")),
    };
    EnumDef {
        name: text(&each.name),
        spellings: spellings.leak(),
        cases: cases.leak(),
        separator: text(each.separator),
        storage,
        open: each.open,
    }
}

impl Tables<'_, '_> {
    fn values(&self, values: &[op::Values<'_>], record: Record<'_>) -> Result<&'static [ValueSpec]> {
        all(values.iter().map(|each| {
            let only = each.only.as_ref().map(|only| self.ty(only, record)).transpose()?;
            let summary = Loaded::new(self.test(&each.pred, record)?, only).behind(each.summary);
            let constraint = TypeConstraint { summary, check: |_| false, only: None };
            Ok(ValueSpec::new(text(each.name), arity(each.arity), leak(constraint)))
        }))
    }

    fn attrs(&self, attrs: &[Attribute<'_>], record: Record<'_>) -> Result<&'static [AttrSpec]> {
        all(attrs.iter().map(|Attribute { name, ty }| {
            let (presence, default) = match &ty.presence {
                attr::Presence::Required => (Presence::Required, None),
                attr::Presence::Optional | attr::Presence::Unit => (Presence::Optional, None),
                attr::Presence::Default(default) => (Presence::Optional, self.literal(default, ty, record)?),
            };
            let summary = Loaded::new(self.test(&ty.pred, record)?, default).behind(ty.summary);
            Ok(AttrSpec { name: text(name), summary, check: |_| false, presence })
        }))
    }

    pub fn new_parametric(&self, each: &parametric::Parametric<'_>) -> Result<ParametricDef> {
        if let Some(hook) = &each.verifier {
            return Err(needs_rust(each.record, &hook.path));
        }
        let (params, syntax) = (self.attrs(&each.params, each.record)?, self.syntax(&each.format, None, each.record)?);
        Ok(ParametricDef { name: text(&each.name), params, syntax, verify: None, origin: origin(each.record) })
    }

    pub fn new_op(&self, op: &op::Op<'_>) -> Result<OpDef> {
        let record = op.record;
        if let Some(hook) = op.folder.as_ref().or(op.executor.as_ref()) {
            return Err(needs_rust(record, &hook.path));
        }
        let flag =
            |name: &&str| Traits::named(name).ok_or_else(|| record.error(format!("'{name}' is not a flag of ops")));
        let traits =
            op.flags.iter().try_fold(Traits::LOADED, |traits, name| flag(name).map(|flag| traits.and(flag)))?;
        let (mut relations, mut derivations) = (Vec::new(), Vec::new());
        for relation in &op.relations {
            let (relation, derivation) = match relation {
                op::Relation::Same(fields) => (Relation::Same(slots(fields)), None),
                op::Relation::Derived { summary, sources, target, call } => {
                    let (summary, sources, target) = (text(summary), slots(sources), slots(&[*target])[0]);
                    (Relation::Derived { summary, sources, target, derive: |_| None }, Some(derivation(call, record)?))
                }
            };
            relations.push(relation);
            derivations.push(derivation);
        }
        let checks = op.checks.iter().map(|call| self.check(call, record)).collect::<Result<_>>()?;
        let mut data: Vec<Datum> = op.data.iter().map(|data| self.datum(data, record)).collect::<Result<_>>()?;
        data.extend([leak(Derivations(derivations)) as Datum, leak(Checks(checks))]);
        if let Some(meaning) = &op.meaning {
            data.push(leak(self.meaning(meaning, record)?));
        }
        Ok(OpDef {
            name: text(&op.name),
            dialect: self.dialect(op.dialect)?,
            traits,
            operands: self.values(&op.operands, record)?,
            results: self.values(&op.results, record)?,
            attrs: self.attrs(&op.attrs, record)?,
            regions: parts(&op.regions),
            successors: parts(&op.successors),
            arguments: slots(&op.arguments),
            sized_operands: op.has_sized_operands(),
            sized_results: op.has_sized_results(),
            relations: relations.leak(),
            verify: Some(verify),
            syntax: match &op.format {
                Some(elements) => self.syntax(elements, Some(op), record)?,
                None => &(),
            },
            default_dialect: text(op.default_dialect),
            data: data.leak(),
            origin: origin(record),
        })
    }
}
