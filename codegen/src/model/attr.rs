//! Declared attributes and parameters: how each is stored, typed and defaulted.

use super::hook::{Expr, Pred};
use super::names::path_of;
use super::{Fields, Model, Result};
use crate::tablegen::Record;

const WORDS: [&str; 10] = ["Int32", "Int64", "Bool", "Float32", "Integers", "Text", "Id", "Absent", "Enum", "EnumById"];
pub(super) const CODECS: &str = "opwright::ir::codec::";

#[derive(Clone, PartialEq, Debug)]
pub enum Presence {
    Required,
    Optional,
    /// A unit attribute: read as a bool.
    Unit,
    Default(Expr),
}

/// How an attribute stands in a SPIR-V instruction.
#[derive(Clone)]
pub struct Encoding {
    /// A variant of the runtime's `AttrWords`.
    pub words: &'static str,
    /// The path of its enum.
    pub enumeration: Option<String>,
    /// The flags of a memory operand that announce it, or zero.
    pub flags: u32,
}

impl Encoding {
    pub(super) const UNSTATED: Encoding = Encoding { words: "Unstated", enumeration: None, flags: 0 };

    pub(crate) fn is_unstated(&self) -> bool {
        self.words == Encoding::UNSTATED.words
    }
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
    /// Takes over the `spirvWords` and `spirvFlags` of `record`, where it sets them.
    fn state_encoding(&mut self, record: Record<'_>) -> Result<()> {
        if let Some(words) = record.optional_text("spirvWords") {
            let fits = |known: &&str| *known == words && known.starts_with("Enum") == self.enumeration.is_some();
            let unknown = || {
                let message = format!("'{words}' is no encoding of {}", self.summary);
                record.field_error("spirvWords", message).suggesting(words, WORDS)
            };
            self.encoding.words = WORDS.into_iter().find(fits).ok_or_else(unknown)?;
        }
        if let Ok(flags) = record.int("spirvFlags") {
            self.encoding.flags =
                flags.try_into().map_err(|_| record.field_error("spirvFlags", "flags have 32 bits"))?;
        }
        Ok(())
    }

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
