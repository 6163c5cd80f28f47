//! Parses and checks `assemblyFormat` strings.

use super::attr::{Attribute, Presence};
use super::element::{Element, Parameter, parameters};
use super::field::{Arity, Field};
use super::hook::Hook;
use super::names::snake_case;
use super::op::Op;
use super::{Fields, Result};
use crate::Error;
use crate::tablegen::Record;

const MOST_DEPTH: usize = 32;
const DIRECTIVES: [&str; 14] = [
    "prop-dict",
    "attr-dict",
    "attr-dict-with-keyword",
    "operands",
    "type",
    "functional-type",
    "keyword",
    "quoted",
    "angled",
    "qualified",
    "oilist",
    "custom",
    "struct",
    "ref",
];

#[derive(Clone, Copy)]
pub enum Owner<'a, 'r> {
    Op(&'a Op<'r>),
    Parametric(&'a [Attribute<'r>]),
}

impl<'a, 'r> Owner<'a, 'r> {
    pub fn attrs(self) -> &'a [Attribute<'r>] {
        match self {
            Owner::Op(op) => &op.attrs,
            Owner::Parametric(params) => params,
        }
    }

    pub fn fields(self) -> Vec<(Field, &'r str)> {
        match self {
            Owner::Op(op) => op.fields().collect(),
            Owner::Parametric(params) => {
                params.iter().enumerate().map(|(i, param)| (Field::Attr(i), param.name)).collect()
            }
        }
    }
}

/// For a `Ported` record, what would be an error is the reason that it has no format.
pub(super) fn parse_or_excuse<'r>(
    text: Option<&str>,
    record: Record<'r>,
    owner: Owner<'_, 'r>,
) -> Result<std::result::Result<Option<Vec<Element>>, String>> {
    let parsed = text.map(|text| parse(text, record, owner)).transpose();
    match (record.optional_text("obstacle").filter(|_| record.is_a("Ported")), parsed) {
        (None | Some(""), Ok(format)) => Ok(Ok(format)),
        (None, Err(error)) => Err(error),
        (Some(""), Err(error)) => {
            Ok(Err(error.message().split_once(": ").map_or(error.message(), |(_, cause)| cause).to_owned()))
        }
        (Some(obstacle), _) => Ok(Err(obstacle.to_owned())),
    }
}

pub(super) fn parse<'r>(text: &str, record: Record<'r>, owner: Owner<'_, 'r>) -> Result<Vec<Element>> {
    let mut parser = Parser { rest: text.trim_start(), record, owner, anchors: Vec::new(), depth: 0 };
    let elements = parser.elements()?;
    if !parser.rest.is_empty() {
        return Err(parser.unexpected("an element"));
    }
    if !parser.anchors.is_empty() {
        return Err(parser.error("a '^' can only stand in an optional group"));
    }
    parser.check(&parameters(&elements))?;
    Ok(elements)
}

struct Parser<'a, 'r> {
    rest: &'a str,
    record: Record<'r>,
    owner: Owner<'a, 'r>,
    anchors: Vec<Field>,
    depth: usize,
}

impl<'a> Parser<'a, '_> {
    fn error(&self, message: impl std::fmt::Display) -> Error {
        self.record.field_error("assemblyFormat", format!("in the format of '{}': {message}", self.record.name()))
    }

    fn unexpected(&self, expected: &str) -> Error {
        match self.rest.split_whitespace().next() {
            Some(found) => self.error(format!("expected {expected}, but found '{found}'")),
            None => self.error(format!("expected {expected}, but the format ends")),
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("'{token}'"))) }
    }

    fn word(&mut self, extra: char) -> &'a str {
        let end =
            self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != extra).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest.trim_start();
        word
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(self.error(format!("it nests deeper than {MOST_DEPTH}")));
        }
        let result = inner(self)?;
        self.depth -= 1;
        self.expect(")").map(|()| result)
    }

    fn commas<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.rest.starts_with(')') && (items.is_empty() || self.eat(",")) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn variable(&mut self) -> Result<Field> {
        self.expect("$")?;
        let (name, fields) = (self.word('_'), self.owner.fields());
        let unknown =
            || self.error(format!("nothing is named '{name}'")).suggesting(name, fields.iter().map(|field| field.1));
        let field = fields.iter().find(|field| field.1 == name).ok_or_else(unknown)?.0;
        if self.eat("^") {
            self.anchors.push(field);
        }
        Ok(field)
    }

    fn typed(&mut self) -> Result<Field> {
        match () {
            () if matches!(self.owner, Owner::Parametric(_)) => {
                Err(self.error("a parameter that is a type is written '$name'"))
            }
            () if self.eat("operands") => Ok(Field::AllOperands),
            () if self.eat("results") => Ok(Field::AllResults),
            () => match self.variable()? {
                field @ (Field::Operand(_) | Field::Result(_)) => Ok(field),
                _ => Err(self.error("only operands and results have a type(...)")),
            },
        }
    }

    fn elements(&mut self) -> Result<Vec<Element>> {
        let mut elements = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with([')', '|']) {
            let element = self.element()?;
            if self.eat("^") {
                self.anchors.extend(fields_in(std::slice::from_ref(&element)));
            }
            elements.push(element);
        }
        Ok(elements)
    }

    fn literal(&mut self) -> Result<Element> {
        let (literal, rest) =
            self.rest[1..].split_once('`').ok_or_else(|| self.error("a literal has no closing '`'"))?;
        self.rest = rest.trim_start();
        let punctuation =
            ["->", "...", "::"].contains(&literal) || literal.len() == 1 && ":,=<>()[]{}?+-*|".contains(literal);
        Ok(match literal {
            "" => Element::NoSpace,
            " " => Element::Space,
            "\\n" | "\n" => Element::Newline,
            _ if punctuation || super::names::is_identifier(&literal.replace('.', "_")) => {
                Element::Literal(literal.to_owned())
            }
            _ => return Err(self.error(format!("`{literal}` is neither a keyword nor punctuation"))),
        })
    }

    /// An attribute as it is spelled by default: inside a type or attribute, an enum is a bare keyword.
    fn spelling(&self, index: usize) -> String {
        let ty = &self.owner.attrs()[index].ty;
        match self.owner {
            Owner::Parametric(_) if ty.enumeration.is_some() => format!("opwright::text::Keyword<{}>", ty.codec),
            _ => ty.codec.clone(),
        }
    }

    fn element(&mut self) -> Result<Element> {
        match self.rest.as_bytes()[0] {
            b'`' => return self.literal(),
            b'(' => return self.optional(),
            b'$' => {
                return match self.variable()? {
                    Field::Attr(index) if self.owner.attrs()[index].ty.presence != Presence::Unit => {
                        Ok(Element::Attr(index, self.spelling(index)))
                    }
                    Field::Attr(index) if self.depth > 0 => Ok(Element::Unit(index)),
                    Field::Attr(_) => {
                        Err(self.error("a unit attribute must anchor an optional group, as in (`flag` $flag^)?"))
                    }
                    Field::Result(_) => Err(self.error("a result can only stand in type(...)")),
                    field => Ok(Element::Names(field)),
                };
            }
            _ => {}
        }
        let (before, is_op) = (self.rest, matches!(self.owner, Owner::Op(_)));
        Ok(match self.word('-') {
            "attr-dict" if is_op => Element::AttrDict(false),
            "attr-dict-with-keyword" if is_op => Element::AttrDict(true),
            "prop-dict" if is_op => Element::PropDict,
            "operands" if is_op => Element::Names(Field::AllOperands),
            "type" => Element::Types(self.parenthesized(Self::typed)?),
            "functional-type" => match self.parenthesized(|p| p.commas(Self::typed))?[..] {
                [inputs, results] => Element::FunctionalType(inputs, results),
                _ => return Err(self.error("functional-type takes the inputs and the results")),
            },
            style @ ("keyword" | "quoted" | "angled" | "qualified") => match self.parenthesized(Self::element)? {
                Element::Attr(index, _) if style == "qualified" => {
                    Element::Attr(index, "opwright::ir::codec::Any".to_owned())
                }
                Element::Attr(index, _) if self.owner.attrs()[index].ty.enumeration.is_some() => {
                    let codec = &self.owner.attrs()[index].ty.codec;
                    Element::Attr(index, format!("opwright::text::{}<{codec}>", super::names::camel_case(style)))
                }
                types @ Element::Types(_) if style == "qualified" => types,
                _ => return Err(self.error(format!("{style}(...) takes an enum attribute"))),
            },
            "oilist" => Element::AnyOrder(self.parenthesized(Self::clauses)?),
            "struct" => {
                let count = self.owner.attrs().len();
                let members = self.parenthesized(|p| match p.eat("params") {
                    true => Ok((0..count).map(|index| Element::Attr(index, p.spelling(index))).collect()),
                    false => p.commas(Self::element),
                })?;
                let member = |element| match element {
                    Element::Attr(index, spelling) => Ok((index, spelling)),
                    _ => Err(self.error("struct(...) takes attributes")),
                };
                Element::Struct(members.into_iter().map(member).collect::<Result<_>>()?)
            }
            "custom" => self.custom()?,
            word => {
                self.rest = before;
                return Err(self.unexpected("a `literal`, a $name or a directive").suggesting(word, DIRECTIVES));
            }
        })
    }

    fn optional(&mut self) -> Result<Element> {
        let outer = std::mem::take(&mut self.anchors);
        let mut present = self.parenthesized(Self::elements)?;
        let in_first = self.anchors.len();
        let mut absent = if self.eat(":") { self.parenthesized(Self::elements)? } else { Vec::new() };
        self.expect("?")?;
        let anchors = std::mem::replace(&mut self.anchors, outer);
        if anchors.is_empty() {
            return Err(
                self.error("an optional group needs an anchor: mark with '^' what decides whether it is printed")
            );
        }
        if in_first == 0 {
            std::mem::swap(&mut present, &mut absent);
        }
        let can_be_absent = |&field: &Field| match (field, self.owner) {
            (Field::Attr(index), owner) => owner.attrs()[index].ty.presence != Presence::Required,
            (Field::Region(_), _) => true,
            (_, Owner::Op(op)) => op.arity(field) != Arity::One,
            _ => false,
        };
        let anchors: Vec<_> = anchors.into_iter().filter(can_be_absent).collect();
        if anchors.is_empty() {
            return Err(self.error("the anchor of an optional group must be optional, variadic or have a default"));
        }
        Ok(Element::Optional(anchors, present, absent))
    }

    fn clauses(&mut self) -> Result<Vec<Element>> {
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.eat("|") {
            let elements = self.elements()?;
            if !matches!(elements.first(), Some(Element::Literal(_))) {
                return Err(self.error("each clause of an oilist starts with a literal"));
            }
            clauses.push(Element::Optional(fields_in(&elements), elements, Vec::new()));
        }
        Ok(clauses)
    }

    fn parameter(&mut self) -> Result<Parameter> {
        match () {
            () if matches!(self.owner, Owner::Op(_)) && self.eat("attr-dict") => Ok(Parameter::AttrDict),
            () if self.eat("type") => self.parenthesized(Self::typed).map(Parameter::Types),
            () => match self.variable()? {
                Field::Result(_) => Err(self.error("a result can only stand in type(...)")),
                field => Ok(Parameter::Names(field)),
            },
        }
    }

    fn custom(&mut self) -> Result<Element> {
        self.expect("<")?;
        let path = self.word(':');
        self.expect(">")?;
        let (module, name) = path.split_at(path.rfind(':').map_or(0, |colon| colon + 1));
        let hook = |verb| {
            Hook::new(&format!("{module}{verb}_{}", snake_case(name)), self.record)
                .map_err(|message| self.error(message))
        };
        let (parse, print) = (hook("parse")?, hook("print")?);
        let parameter = |p: &mut Self| match p.eat("ref") {
            true => match p.parenthesized(Self::parameter)? {
                Parameter::AttrDict | Parameter::Names(Field::Region(_) | Field::Successor(_)) => {
                    Err(p.error("ref(...) takes an operand, an attribute or a type"))
                }
                parameter => Ok((parameter, true)),
            },
            false => Ok((p.parameter()?, false)),
        };
        Ok(Element::Custom(parse, print, self.parenthesized(|p| p.commas(parameter))?))
    }

    /// The format says everything once, so that nothing is lost between printing and parsing.
    fn check(&self, spelled: &[Parameter]) -> Result<()> {
        let fields = self.owner.fields();
        let name_of = |field: Field| {
            fields.iter().find(|each| each.0 == field).map_or("operands".to_owned(), |each| format!("${}", each.1))
        };
        if let Some(twice) = spelled.iter().enumerate().find(|(index, each)| spelled[..*index].contains(each)) {
            return Err(self.error(match *twice.1 {
                Parameter::Names(field) => format!("'{}' stands twice", name_of(field)),
                Parameter::Types(field) => format!("the type of '{}' stands twice", name_of(field)),
                Parameter::AttrDict => "'attr-dict' stands twice".to_owned(),
            }));
        }
        let has = |parameter| spelled.contains(&parameter);
        let is_op = matches!(self.owner, Owner::Op(_));
        for &(field, name) in &fields {
            let covered = match field {
                Field::Result(_) => true,
                Field::Attr(_) if is_op => true,
                Field::Operand(_) if has(Parameter::Names(Field::AllOperands)) => true,
                _ => has(Parameter::Names(field)),
            };
            if !covered {
                return Err(self.error(format!("'${name}' is missing")));
            }
        }
        let Owner::Op(op) = self.owner else { return Ok(()) };
        if !has(Parameter::AttrDict) {
            return Err(self.error("'attr-dict' is missing"));
        }
        let stated: Vec<_> = spelled
            .iter()
            .filter_map(|each| if let Parameter::Types(field) = each { Some(*field) } else { None })
            .collect();
        match op.underived_result(&stated).filter(|_| !stated.contains(&Field::AllResults)) {
            Some(result) => {
                let error = self.error(format!("the type of '${}' is neither written nor derived", result.name));
                Err(error.with_help(format!("add type(${}), or a trait such as AllTypesMatch", result.name)))
            }
            None => Ok(()),
        }
    }
}

fn fields_in(elements: &[Element]) -> Vec<Field> {
    let field =
        |parameter| if let Parameter::Names(field) | Parameter::Types(field) = parameter { Some(field) } else { None };
    parameters(elements).into_iter().filter_map(field).collect()
}
