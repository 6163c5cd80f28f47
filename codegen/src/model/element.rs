//! The elements of an `assemblyFormat`.

use super::field::Field;
use super::hook::Hook;

/// What a custom directive reads and writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Names(Field),
    Types(Field),
    AttrDict,
}

#[derive(Clone)]
pub enum Element {
    Literal(String),
    NoSpace,
    Space,
    Newline,
    Names(Field),
    /// With the Rust type that spells it.
    Attr(usize, String),
    Unit(usize),
    Types(Field),
    FunctionalType(Field, Field),
    AttrDict(bool),
    PropDict,
    Optional(Vec<Field>, Vec<Element>, Vec<Element>),
    AnyOrder(Vec<Element>),
    Struct(Vec<(usize, String)>),
    /// The parser, the printer, and the parameters, each with whether it is only referred to.
    Custom(Hook, Hook, Vec<(Parameter, bool)>),
}

/// Everything that `elements` read, nested groups included.
pub(crate) fn parameters(elements: &[Element]) -> Vec<Parameter> {
    let of = |element: &Element| match element {
        Element::Literal(_) | Element::NoSpace | Element::Space | Element::Newline | Element::PropDict => Vec::new(),
        Element::Names(field) => vec![Parameter::Names(*field)],
        Element::Attr(index, _) | Element::Unit(index) => vec![Parameter::Names(Field::Attr(*index))],
        Element::Types(field) => vec![Parameter::Types(*field)],
        Element::FunctionalType(inputs, results) => vec![Parameter::Types(*inputs), Parameter::Types(*results)],
        Element::AttrDict(_) => vec![Parameter::AttrDict],
        Element::Optional(_, present, absent) => {
            let present = parameters(present);
            let absent: Vec<_> = parameters(absent).into_iter().filter(|each| !present.contains(each)).collect();
            [present, absent].concat()
        }
        Element::AnyOrder(groups) => parameters(groups),
        Element::Struct(members) => members.iter().map(|member| Parameter::Names(Field::Attr(member.0))).collect(),
        Element::Custom(_, _, all) => all.iter().filter(|each| !each.1).map(|each| each.0).collect(),
    };
    elements.iter().flat_map(of).collect()
}

/// A bit for each attribute that `elements` spell. The two top bits say that the sizes of the operand and result groups
/// follow from the text.
pub fn spelled(elements: &[Element]) -> u64 {
    parameters(elements).into_iter().fold(3 << 62, |bits, parameter| match parameter {
        Parameter::Names(Field::Attr(index)) => bits | 1 << index,
        Parameter::Names(Field::AllOperands) => bits & !(1 << 62),
        Parameter::Types(Field::AllResults) => bits & !(1 << 63),
        _ => bits,
    })
}
