//! Reads an op from its record: its declared parts, and what its traits come to.

use super::attr::Attribute;
use super::field::{Arity, Field};
use super::format::Owner;
use super::hook::{Call, Expr, Hook, Hooks};
use super::names::{self, full_name, path_of};
use super::op::{Data, Op, Part, Relation, Values, check_field_names};
use super::{Fields, Model, Result};
use crate::tablegen::{Record, Value};

impl<'r> Model<'r> {
    pub(super) fn op(&self, record: Record<'r>) -> Result<Op<'r>> {
        let mut op = Op {
            record,
            dialect: record.def("dialect")?,
            name: full_name(record, "opName")?,
            module: names::module_of(record)?,
            rust_name: if record.is_a("FallbackMeaning") { "" } else { names::rust_name(record)? }.to_owned(),
            operands: Vec::new(),
            results: Vec::new(),
            attrs: Vec::new(),
            arguments: Vec::new(),
            regions: parts(record, "regions", "region", "Region")?,
            successors: parts(record, "successors", "successor", "Successor")?,
            flags: Vec::new(),
            relations: Vec::new(),
            checks: Vec::new(),
            data: Vec::new(),
            format: None,
            obstacle: None,
            executor: record.hook("executor")?,
            meaning: None,
            folder: record.hook("folder")?,
            default_dialect: record.text("defaultDialect")?,
            has_handle: record.flag("hasHandle"),
        };
        for (constraint, name) in record.declarations("arguments", "ins")? {
            if constraint.is_a("Attr") {
                op.arguments.push(Field::Attr(op.attrs.len()));
                op.attrs.push(Attribute { name, ty: self.attr_type(constraint, record)? });
            } else {
                op.arguments.push(Field::Operand(op.operands.len()));
                op.operands.push(self.values(constraint, name, record, "arguments")?);
            }
        }
        for (constraint, name) in record.declarations("results", "outs")? {
            op.results.push(self.values(constraint, name, record, "results")?);
        }
        check_field_names(record, op.fields().map(|field| field.1), &["build", "adaptor"])?;
        let mut seen = Vec::new();
        record.defs("traits")?.into_iter().try_for_each(|each| self.add_trait(&mut op, each, &mut seen))?;
        let is_instruction = |data: &Data<'_>| matches!(data, Data::Struct("opwright::dialect::spirv::Instruction", _));
        if !op.attrs.is_empty() && op.data.iter().any(is_instruction) {
            op.data.push(Data::Encodings(super::encoding::of_all(&op.attrs)?));
        }
        op.checks.extend(record.hook("verifier")?.map(|hook| Call { hook, arguments: vec![Expr::Op] }));
        if op.has("ISOLATED") && !matches!(op.regions[..], [Part { arity: Arity::One, .. }]) {
            return Err(record.error("an op that is isolated from above must have exactly one region"));
        }
        if op.has("COMMUTATIVE") && op.operands.len() != 2 {
            return Err(record.error("a commutative op must have exactly two operands"));
        }
        if op.has("CONSTANT") && (op.attrs.is_empty() || op.results.len() != 1 || !op.operands.is_empty()) {
            return Err(record.error("a constant op must have no operand, an attribute for its value, and one result"));
        }
        let format = super::format::parse_or_excuse(record.optional_text("assemblyFormat"), record, Owner::Op(&op))?;
        (op.format, op.obstacle) = format.map_or_else(|obstacle| (None, Some(obstacle)), |format| (format, None));
        let excuse = op.obstacle.clone().map(|reason| vec![("reason", Expr::Text(reason))]);
        op.data.extend(excuse.map(|fields| Data::Struct("opwright::text::format::GenericOnly", fields)));
        Ok(op)
    }

    pub(super) fn only_type(&self, constraint: Record<'r>, owner: Record<'r>) -> Result<Option<Expr>> {
        if constraint.is_a("TypeDef") && constraint.dag("parameters")?.args.is_empty() {
            let hook = Hook { path: format!("{}::only", path_of(constraint)?), wanted_by: String::new() };
            return Ok(Some(Expr::Call(Call { hook, arguments: Vec::new() })));
        }
        constraint.optional_def("only").map(|path| self.expr(Value::Def(path), owner)).transpose()
    }

    fn values(&self, declared: Record<'r>, name: &'r str, op: Record<'r>, field: &str) -> Result<Values<'r>> {
        if !declared.is_a("TypeConstraint") {
            let what = if field == "results" { "a type constraint" } else { "a type constraint or an Attr" };
            return Err(
                op.field_error(field, format!("'{name}' must be declared with {what}, not '{}'", declared.name()))
            );
        }
        let constraint = declared.optional_def("base").filter(|_| declared.is_a("Repeated")).unwrap_or(declared);
        let arity = match () {
            () if declared.is_a("Variadic") => Arity::Variadic,
            () if declared.is_a("Optional") => Arity::Optional,
            () => Arity::One,
        };
        Ok(Values {
            name,
            arity,
            summary: constraint.text("summary")?,
            pred: self.pred(constraint, op)?,
            only: self.only_type(constraint, op)?,
            type_def: constraint
                .is_a("TypeDef")
                .then_some(constraint)
                .or(constraint.optional_def("typeDef"))
                .map(path_of)
                .transpose()?,
            kinds: constraint.texts("kinds")?,
            sizes: declared.optional_text("sizesAttribute"),
        })
    }

    fn add_trait(&self, op: &mut Op<'r>, each: Record<'r>, seen: &mut Vec<Record<'r>>) -> Result<()> {
        if seen.contains(&each) {
            return Ok(());
        }
        seen.push(each);
        let record = op.record;
        let typed = |name: &str| match op.field(name)? {
            Field::Region(_) | Field::Successor(_) => Err(record.error(format!("'{name}' has no type to relate"))),
            field => Ok(field),
        };
        let all_typed = |field| each.texts(field)?.into_iter().map(typed).collect::<Result<Vec<_>>>();
        let operands = (0..op.operands.len()).map(Field::Operand);
        let call = |call| self.call(call, record, Some(&|name| op.field(name)));
        if each.is_a("TraitList") {
            each.defs("traits")?.into_iter().try_for_each(|inner| self.add_trait(op, inner, seen))?;
        } else if each.is_a("Flag") {
            op.flags.push(each.rust_type("flag")?);
        } else if each.is_a("AllTypesMatch") {
            op.relations.push(Relation::Same(all_typed("values")?));
        } else if each.name() == "SameOperandsAndResultType" {
            op.relations.push(Relation::Same(operands.chain((0..op.results.len()).map(Field::Result)).collect()));
        } else if each.name() == "SameTypeOperands" {
            op.relations.push(Relation::Same(operands.collect()));
        } else if each.is_a("TypeDerivedFrom") {
            let hook = Hook::new(each.text("function")?, record).map_err(|message| record.error(message))?;
            let call = if each.is_a("PortedType") { call(each)? } else { Call { hook, arguments: Vec::new() } };
            let (sources, target) = (all_typed("sources")?, typed(each.text("target")?)?);
            op.relations.push(Relation::Derived { summary: each.text("summary")?, sources, target, call });
        } else if each.is_a("Verify") {
            op.checks.push(call(each)?);
        } else if each.is_a("StaticData") {
            let field = |(value, name): (Value<'r>, Option<&'r str>)| {
                Ok((
                    name.ok_or_else(|| record.error("each field of static data needs a name"))?,
                    self.expr(value, record)?,
                ))
            };
            let (ty, fields) =
                (each.rust_type("type")?, each.dag("fields")?.args.into_iter().map(field).collect::<Result<Vec<_>>>()?);
            super::spirv::check_data(ty, &fields, record)?;
            op.data.retain(|data| !matches!(data, Data::Struct(other, _) if *other == ty));
            op.data.push(Data::Struct(ty, fields));
        } else if each.is_a("BranchOperands") {
            op.data.push(branch_operands(op, &each.texts("operands")?)?);
        } else if each.is_a("OpInterface") || each.is_a("Implements") {
            let interface = each.optional_def("interface").unwrap_or(each);
            let index = self
                .interfaces
                .iter()
                .position(|known| known.record == interface)
                .expect("every OpInterface is in the model");
            let calls = each
                .is_a("Implements")
                .then(|| each.defs("bodies")?.into_iter().map(call).collect::<Result<Vec<_>>>())
                .transpose()?;
            let methods = self.interfaces[index].methods.len();
            if !op.has_handle || calls.as_ref().is_some_and(|calls| calls.len() != methods) {
                return Err(
                    record.error(format!("implementing '{}' takes a handle and {methods} call(s)", interface.name()))
                );
            }
            op.data.push(Data::Interface(index, calls));
        }
        Ok(())
    }
}

fn branch_operands<'r>(op: &Op<'r>, names: &[&str]) -> Result<Data<'r>> {
    if names.len() != op.successors.len() {
        return Err(op
            .record
            .error(format!("BranchOperands must name one operand for each of {} successor(s)", op.successors.len())));
    }
    let group = |name: &&str| match (!name.is_empty()).then(|| op.field(name)).transpose()? {
        None => Ok((None, None)),
        Some(Field::Operand(index)) => match op.operands[index].sizes.map(|sizes| op.field(sizes)).transpose()? {
            Some(Field::Attr(sizes)) => Ok((Some(index), Some(sizes))),
            _ => Ok((Some(index), None)),
        },
        Some(_) => Err(op.record.error(format!("'{name}' is not an operand"))),
    };
    names.iter().map(group).collect::<Result<_>>().map(Data::Branch)
}

fn parts<'r>(record: Record<'r>, field: &str, head: &str, class: &str) -> Result<Vec<Part<'r>>> {
    let declared = record.declarations(field, head)?;
    let part = |(index, &(each, name)): (usize, &(Record<'r>, &'r str))| {
        let is = |prefix: &str| each.is_a(&format!("{prefix}{class}")) || each.name() == format!("{prefix}{class}");
        let arity = if is("Variadic") {
            Arity::Variadic
        } else if is("Optional") {
            Arity::Optional
        } else {
            Arity::One
        };
        if !each.is_a(class) {
            return Err(
                record.field_error(field, format!("'{name}' must be declared with a {class}, such as Any{class}"))
            );
        }
        if arity != Arity::One && index + 1 != declared.len() {
            return Err(record.field_error(field, format!("only the last {head} may be optional or variadic")));
        }
        Ok(Part { name, arity, blocks: each.int("blocks").ok().and_then(|blocks| blocks.try_into().ok()) })
    };
    declared.iter().enumerate().map(part).collect()
}
