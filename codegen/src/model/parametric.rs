//! Types and attributes with parameters.

use super::attr::{Attribute, Presence};
use super::element::Element;
use super::format::Owner;
use super::hook::{Hook, Hooks};
use super::names::full_name;
use super::{Fields, Model, Result};
use crate::tablegen::Record;

pub struct Parametric<'r> {
    pub record: Record<'r>,
    pub is_type: bool,
    pub name: String,
    pub params: Vec<Attribute<'r>>,
    pub format: Vec<Element>,
    pub verifier: Option<Hook>,
    /// Why a `Ported` one is kept as its text.
    pub obstacle: Option<String>,
}

impl<'r> Model<'r> {
    pub(super) fn parametric(&self, record: Record<'r>) -> Result<Parametric<'r>> {
        let mut params = Vec::new();
        for (constraint, name) in record.declarations("parameters", "ins")? {
            if !constraint.is_a("Attr") && !constraint.is_a("TypeConstraint") || constraint.is_a("Repeated") {
                let error = record
                    .field_error("parameters", format!("the parameter '{name}' must be an Attr or a type constraint"));
                return Err(
                    error.with_help("a list of types is a TypeListAttr, and an optional one an OptionalAttr<TypeAttr>")
                );
            }
            params.push(Attribute { name, ty: self.attr_type(constraint, record)? });
        }
        super::op::check_field_names(
            record,
            params.iter().map(|param| param.name),
            &["get", "cast", "ty", "attr", "check"],
        )?;
        let in_order = || {
            let part = |(index, param): (usize, &Attribute<'_>)| {
                let comma = if index == 0 { "" } else { "`,` " };
                if param.ty.presence == Presence::Required {
                    format!("{comma}${}", param.name)
                } else {
                    format!("({comma}${}^)?", param.name)
                }
            };
            let parts: Vec<_> = params.iter().enumerate().map(part).collect();
            if parts.is_empty() { String::new() } else { format!("`<` {} `>`", parts.join(" ")) }
        };
        let text = record.optional_text("assemblyFormat").map_or_else(in_order, str::to_owned);
        let (format, obstacle) = match super::format::parse_or_excuse(Some(&text), record, Owner::Parametric(&params))?
        {
            Ok(format) => (format.expect("it has a text"), None),
            Err(obstacle) => {
                params = vec![Attribute { name: "text", ty: self.attr_type(record.def("verbatim")?, record)? }];
                (super::format::parse("($text^)?", record, Owner::Parametric(&params))?, Some(obstacle))
            }
        };
        let (name, verifier) = (full_name(record, "mnemonic")?, record.hook("verifier")?);
        Ok(Parametric { record, is_type: record.is_a("TypeDef"), name, params, format, verifier, obstacle })
    }
}
