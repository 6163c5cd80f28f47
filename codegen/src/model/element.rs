//! The elements of an `assemblyFormat`.

use super::field::Field;
use super::hook::Hook;

/// What a custom directive reads and writes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parameter {
    Names(Field),
    Types(Field),
    AttrDict,
}

#[derive(Clone)]
pub(crate) enum Element {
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
    Optional(Vec<Field>, Vec<Element>, Vec<Element>),
    AnyOrder(Vec<Element>),
    Struct(Vec<(usize, String)>),
    /// The parser, the printer, and the parameters, each with whether it is only referred to.
    Custom(Hook, Hook, Vec<(Parameter, bool)>),
}

/// Everything that `elements` read, nested groups included.
pub(crate) fn parameters(elements: &[Element]) -> Vec<Parameter> {
    let of = |element: &Element| match element {
        Element::Literal(_) | Element::NoSpace | Element::Space | Element::Newline => Vec::new(),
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
