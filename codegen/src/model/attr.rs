//! Declared attributes and parameters: how each is stored, typed and defaulted.

use super::encoding::Encoding;
use super::hook::{Expr, Pred};
use super::names::path_of;
use super::{Fields, Model, Result};
use crate::tablegen::Record;

pub(super) const CODECS: &str = "opwright::ir::codec::";

#[derive(Clone, PartialEq, Debug)]
pub enum Presence {
    Required,
    Optional,
    /// A unit attribute: read as a bool.
    Unit,
    Default(Expr),
}

#[derive(Clone)]
pub struct AttrType<'r> {
    pub codec: String,
    pub value: String,
    pub input: String,
    pub summary: &'r str,
    pub pred: Pred,
    pub presence: Presence,
    pub enumeration: Option<Record<'r>>,
    /// What its record states.
    pub(super) encoding: Encoding,
    /// Whether its codec is Rust code of the user's.
    pub(super) has_own_codec: bool,
}

impl AttrType<'_> {
    /// Whether its Rust value is the attribute itself.
    pub fn is_raw(&self) -> bool {
        self.codec.strip_prefix(CODECS) == Some("Any")
    }
}

#[derive(Clone)]
pub struct Attribute<'r> {
    pub name: &'r str,
    pub ty: AttrType<'r>,
}

impl<'r> Model<'r> {
    pub(super) fn attr_type(&self, record: Record<'r>, owner: Record<'r>) -> Result<AttrType<'r>> {
        let summary = record.text("summary")?;
        let owner = if record.is_anonymous() { owner } else { record };
        let plain = |codec: String, value: String, input: String| {
            let pred = if codec == format!("{CODECS}Any") { Pred::ALWAYS } else { Pred::Accepts(codec.clone()) };
            let presence = if codec == format!("{CODECS}Unit") { Presence::Unit } else { Presence::Required };
            let (enumeration, encoding, has_own_codec) = (None, Encoding::UNSTATED, false);
            AttrType { codec, value, input, summary, pred, presence, enumeration, encoding, has_own_codec }
        };
        if record.is_a("TypeConstraint") {
            let ty = plain(format!("{CODECS}OfType"), "opwright::ir::Type".to_owned(), "opwright::ir::Type".to_owned());
            return Ok(AttrType { pred: Pred::HoldsType(Box::new(self.pred(record, owner)?)), ..ty });
        }
        let mut ty = if record.is_a("WrappedAttr") {
            AttrType { summary, ..self.attr_type(record.def("base")?, owner)? }
        } else if record.is_a("ArrayOfAttr") {
            let each = self.attr_type(record.def("element")?, owner)?;
            let list = plain(
                format!("{CODECS}{}<{}>", if record.is_a("PortedList") { "ported::Bare" } else { "List" }, each.codec),
                format!("Vec<{}>", each.value),
                format!("&[{}]", each.value),
            );
            AttrType { pred: Pred::Each(Box::new(each.pred)), ..list }
        } else if record.is_a("EnumAttr") || record.is_a("AttrDef") {
            let path = path_of(record)?;
            AttrType {
                enumeration: record.is_a("EnumAttr").then_some(record),
                ..plain(path.clone(), path.clone(), path)
            }
        } else {
            let field = |name| record.rust_type(name).map(str::to_owned);
            let ty = plain(field("codec")?, field("valueType")?, field("inputType")?);
            AttrType { has_own_codec: !ty.codec.starts_with(CODECS), ..ty }
        };
        ty.state_encoding(record)?;
        ty.pred = Pred::all([ty.pred, self.pred(record.def("predicate")?, owner)?]);
        if record.is_a("OptionalAttr") && ty.presence != Presence::Unit {
            ty.presence = Presence::Optional;
        } else if record.is_a("DefaultValuedAttr") {
            ty.presence = match self.literal(&ty, record.text("defaultValue")?, owner) {
                Err(_) if record.is_a("PortedDefault") => Presence::Optional,
                default => Presence::Default(default?),
            };
        }
        Ok(ty)
    }

    /// `text` as what a builder takes for this attribute.
    pub(super) fn literal(&self, ty: &AttrType<'r>, text: &str, owner: Record<'r>) -> Result<Expr> {
        if let Some(enumeration) = ty.enumeration {
            return self.enum_of(enumeration)?.case(text, owner);
        }
        let list = || {
            let items =
                text.strip_prefix('[')?.strip_suffix(']')?.split(',').map(str::trim).filter(|item| !item.is_empty());
            items.map(|item| item.parse().ok().map(Expr::Int)).collect::<Option<_>>().map(Expr::List)
        };
        let literal = match ty.input.as_str() {
            "&str" => Some(Expr::Text(text.to_owned())),
            "bool" => text.parse().or_else(|_| text.parse::<u8>().map(|number| number != 0)).ok().map(Expr::Bool),
            "i32" => text.parse::<i32>().ok().map(|value| Expr::Int(value.into())),
            "u32" => text.parse::<u32>().ok().map(|value| Expr::Int(value.into())),
            "i64" | "i128" => text.parse().ok().map(Expr::Int),
            "f32" | "f64" => text.parse().ok().filter(|value: &f64| value.is_finite()).map(Expr::Float),
            "&[i64]" | "&[i32]" | "&[u32]" => list(),
            _ if ty.input.starts_with("&[") && text == "[]" => list(),
            _ => None,
        };
        literal.ok_or_else(|| owner.error(format!("'{text}' is not {}", ty.summary)))
    }
}
