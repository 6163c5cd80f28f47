//! The tables of custom forms.

use super::Result;
use super::tables::{Tables, all, leak, needs_rust, text};
use crate::text::format::{Element, Field, Syntax};
use opwright_codegen::model::element::{self, Element as Stated};
use opwright_codegen::model::field::Field as Part;
use opwright_codegen::model::op::Op;
use opwright_codegen::tablegen::Record;

fn field(part: Part) -> Field {
    match part {
        Part::AllOperands => Field::AllOperands,
        Part::AllResults => Field::AllResults,
        Part::Operand(index) => Field::Operand(index as u8),
        Part::Result(index) => Field::Result(index as u8),
        Part::Attr(index) => Field::Attr(index as u8),
        Part::Region(index) => Field::Region(index as u8),
        Part::Successor(index) => Field::Successor(index as u8),
    }
}

impl Tables<'_, '_> {
    /// `op` is the op that has the form, unless a type or an attribute does.
    pub fn syntax(&self, elements: &[Stated], op: Option<&Op<'_>>, record: Record<'_>) -> Result<&'static Syntax> {
        Ok(leak(Syntax { elements: self.elements(elements, op, record)?, spelled: element::spelled(elements) }))
    }

    fn elements(&self, elements: &[Stated], op: Option<&Op<'_>>, record: Record<'_>) -> Result<&'static [Element]> {
        let inner = |elements| self.elements(elements, op, record);
        all(elements.iter().map(|element| {
            Ok(match element {
                Stated::Literal(token) => Element::Literal(text(token)),
                Stated::NoSpace => Element::NoSpace,
                Stated::Space => Element::Space,
                Stated::Newline => Element::Newline,
                Stated::Names(part) => Element::Names(field(*part)),
                Stated::Attr(index, spelling) => Element::Attr(*index as u8, self.spelling(spelling, record)?),
                Stated::Unit(index) => Element::Unit(*index as u8),
                Stated::Types(part) => {
                    Element::Types(field(*part), op.and_then(|op| self.parametric(op.type_def(*part)?)))
                }
                Stated::FunctionalType(inputs, results) => Element::FunctionalType(field(*inputs), field(*results)),
                Stated::AttrDict(has_keyword) => Element::AttrDict(*has_keyword),
                Stated::PropDict => Element::PropDict,
                Stated::Optional(anchors, present, absent) => Element::Optional(
                    Vec::from_iter(anchors.iter().copied().map(field)).leak(),
                    inner(present)?,
                    inner(absent)?,
                ),
                Stated::AnyOrder(groups) => Element::AnyOrder(inner(groups)?),
                Stated::Struct(members) => Element::Struct(all(members
                    .iter()
                    .map(|(index, spelling)| Ok((*index as u8, self.spelling(spelling, record)?))))?),
                Stated::Custom(parse, ..) => return Err(needs_rust(record, &parse.path)),
            })
        }))
    }
}
