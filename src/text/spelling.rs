//! How a format spells each kind of attribute: without what the declaration already says.

use super::{Parsed, Parser, Printer};
use crate::ir::codec::{self, Codec, ported};
use crate::ir::{Attr, AttrKind, Enum, EnumDef, EnumStorage, ParametricDef, Type, TypeKind};
use std::marker::PhantomData;

/// The text of an attribute inside an `assemblyFormat`. Every codec has one; the default is the generic syntax.
pub trait Spelling {
    /// Reads it.
    fn parse(parser: &mut Parser<'_>) -> Parsed<Attr> {
        parser.attr()
    }

    /// Writes it.
    fn print(attr: Attr, printer: &mut Printer<'_>) {
        printer.attr(attr);
    }
}

/// A spelling as a format's table has it. A definition that is loaded at run time has no Rust type to name.
#[derive(Clone, Copy)]
pub enum AttrSyntax {
    /// By these two functions.
    Fixed(fn(&mut Parser<'_>) -> Parsed<Attr>, fn(Attr, &mut Printer<'_>)),
    /// A number of this type, without the type.
    Number(Type),
    /// With what stands around it, unless that is as its storage says.
    Enum(&'static EnumDef, Option<&'static [&'static str; 2]>),
    /// By the format of this definition.
    Parametric(&'static ParametricDef),
    /// With whether it has brackets.
    List(&'static AttrSyntax, bool),
}

/// The syntax of a spelling that has a Rust type.
pub const fn spelled<S: Spelling>() -> AttrSyntax {
    AttrSyntax::Fixed(S::parse, S::print)
}

impl AttrSyntax {
    pub(super) fn parse(self, parser: &mut Parser<'_>) -> Parsed<Attr> {
        match self {
            AttrSyntax::Fixed(parse, _) => parse(parser),
            AttrSyntax::Number(ty) => parser.number(ty),
            AttrSyntax::Enum(def, None) => parse_enum(def, parser),
            AttrSyntax::Enum(def, Some([open, _])) => parse_between(def, *open == "<", parser),
            AttrSyntax::Parametric(def) => parser.parametric_attr(def),
            AttrSyntax::List(each, has_brackets) => each.parse_list(has_brackets, parser),
        }
    }

    pub(super) fn print(self, attr: Attr, printer: &mut Printer<'_>) {
        match self {
            AttrSyntax::Fixed(_, print) => print(attr, printer),
            AttrSyntax::Number(_) => _ = printer.number(attr),
            AttrSyntax::Enum(def, None) => print_enum(def, attr, printer),
            AttrSyntax::Enum(def, Some([open, close])) => print_between(def, open, close, attr, printer),
            AttrSyntax::Parametric(_) => _ = printer.parameters(attr),
            AttrSyntax::List(each, has_brackets) => each.print_list(has_brackets, attr, printer),
        }
    }

    fn parse_list(self, has_brackets: bool, parser: &mut Parser<'_>) -> Parsed<Attr> {
        let mut items =
            if has_brackets { parser.list("[", "]", |p| self.parse(p))? } else { vec![self.parse(parser)?] };
        while !has_brackets && parser.eat(",") {
            items.push(self.parse(parser)?);
        }
        Ok(Attr::array(&items))
    }

    fn print_list(self, has_brackets: bool, attr: Attr, printer: &mut Printer<'_>) {
        let (open, close) = if has_brackets { ("[", "]") } else { ("", "") };
        printer.text(open).list(attr.as_array().unwrap_or(&[]), |&item, p| {
            self.print(item, p);
            p
        });
        printer.text(close);
    }
}

impl Spelling for codec::Any {}
impl Spelling for codec::Unit {}
impl Spelling for codec::Array {}
impl<const WIDTH: u32> Spelling for codec::IntArray<WIDTH> {}

macro_rules! spellings {
    ($($codec:ty: |$parser:ident| $parse:expr, |$value:ident, $printer:ident| $print:expr;)*) => {$(
        impl Spelling for $codec {
            fn parse($parser: &mut Parser<'_>) -> Parsed<Attr> {
                Ok($parse)
            }

            fn print(attr: Attr, $printer: &mut Printer<'_>) {
                match Self::decode(attr) {
                    Some($value) => $print,
                    None => $printer.attr(attr),
                };
            }
        }
    )*};
}

spellings! {
    codec::Bool: |p| p.number(Type::I1)?, |value, p| p.text(if value { "true" } else { "false" });
    codec::I32: |p| p.number(Type::I32)?, |value, p| p.integer(value);
    codec::U32: |p| p.number(Type::I32)?, |value, p| p.integer(value);
    codec::I64: |p| p.number(Type::I64)?, |value, p| p.integer(value);
    codec::Index: |p| p.number(Type::INDEX)?, |value, p| p.integer(value);
    codec::F32: |p| p.number(Type::F32)?, |value, p| p.number(Self::encode(value));
    codec::F64: |p| p.number(Type::F64)?, |value, p| p.number(Self::encode(value));
    codec::Str: |p| Attr::string(&p.string()?), |text, p| p.string(text);
    codec::SymbolName: |p| Self::encode(p.symbol()?), |name, p| p.symbol(name);
    codec::FlatSymbolRef: |p| Self::encode(p.symbol()?), |name, p| p.symbol(name);
    codec::SymbolRef: |p| p.symbol_path()?, |path, p| p.attr(Self::encode(path));
    codec::OfType: |p| p.ty()?.into(), |ty, p| p.ty(ty);
    ported::Verbatim: |p| Attr::string(&p.verbatim()?), |text, p| p.text(text);
    codec::TypeList: |p| Type::get(TypeKind::Tuple(&p.types()?)).into(), |types, p| p.types(types);
}

/// `[a, b]`, for an `array<...>` of this element.
fn parse_dense(element: Type, parser: &mut Parser<'_>) -> Parsed<Attr> {
    let value = |p: &mut Parser<'_>| {
        let number = p.number(element)?;
        Ok(number
            .as_int()
            .map(|value| value as i64)
            .or(number.splat_bits().map(|bits| bits as i64))
            .expect("it is a number"))
    };
    Ok(Attr::get(AttrKind::DenseArray { element, values: &parser.list("[", "]", value)? }))
}

fn print_dense(attr: Attr, printer: &mut Printer<'_>) {
    match *attr.kind() {
        AttrKind::DenseArray { element, values } => {
            printer.text("[").list(values, |&value, p| p.scalar(value as u64, element)).text("]")
        }
        _ => printer.attr(attr),
    };
}

macro_rules! generic_spellings {
    ($([$($generics:tt)*] $codec:ty: |$parser:ident| $parse:expr, |$attr:ident, $printer:ident| $print:expr;)*) => {$(
        impl<$($generics)*> Spelling for $codec {
            fn parse($parser: &mut Parser<'_>) -> Parsed<Attr> {
                $parse
            }

            fn print($attr: Attr, $printer: &mut Printer<'_>) {
                $print;
            }
        }
    )*};
}

generic_spellings! {
    [const WIDTH: u32] codec::DenseArray<WIDTH>: |p| parse_dense(Type::int(WIDTH), p), |attr, p| print_dense(attr, p);
    [const WIDTH: u32] ported::Floats<WIDTH>: |p| parse_dense(Self::ELEMENT, p), |attr, p| print_dense(attr, p);
    [const WIDTH: u32, const SIGN: char] ported::Integer<WIDTH, SIGN>:
        |p| p.number(ported::integer_type(WIDTH, SIGN)), |attr, p| p.number(attr);
    [C: Spelling] codec::List<C>: |p| spelled::<C>().parse_list(true, p), |attr, p| spelled::<C>().print_list(true, attr, p);
    [C: Spelling] ported::Bare<C>: |p| spelled::<C>().parse_list(false, p), |attr, p| spelled::<C>().print_list(false, attr, p);
    [] ported::Flag: |_parser| Ok(Attr::unit()), |_attr, p| p.text("");
}

/// An enum spelled `Case` or `A|B`.
pub struct Keyword<E>(PhantomData<E>);
/// An enum spelled `"Case"` or `"A|B"`.
pub struct Quoted<E>(PhantomData<E>);
/// An enum spelled `<Case>` or `<A|B>`.
pub struct Angled<E>(PhantomData<E>);

macro_rules! enum_spellings {
    ($($spelling:ident $open:literal $close:literal)*) => {$(
        impl<E: Enum> Spelling for $spelling<E> {
            fn parse(parser: &mut Parser<'_>) -> Parsed<Attr> {
                parse_between(E::def(), $open == "<", parser)
            }

            fn print(attr: Attr, printer: &mut Printer<'_>) {
                print_between(E::def(), $open, $close, attr, printer);
            }
        }
    )*};
}

enum_spellings!(Keyword "" "" Quoted "\"" "\"" Angled "<" ">");

fn parse_between(def: &'static EnumDef, angled: bool, parser: &mut Parser<'_>) -> Parsed<Attr> {
    if parser.at("#") {
        return parser.attr();
    }
    if angled {
        parser.expect("<")?;
    }
    let value = parser.enum_value(def)?;
    if angled {
        parser.expect(">")?;
    }
    Ok(def.encode(value))
}

fn print_between(def: &EnumDef, open: &str, close: &str, attr: Attr, printer: &mut Printer<'_>) {
    match def.decode(attr) {
        Some(value) => printer.text(open).enum_value(def, value).text(close),
        None => printer.attr(attr),
    };
}

#[doc(hidden)]
pub fn parse_enum(def: &'static EnumDef, parser: &mut Parser<'_>) -> Parsed<Attr> {
    parse_between(def, def.storage == EnumStorage::Angled, parser)
}

#[doc(hidden)]
pub fn print_enum(def: &EnumDef, attr: Attr, printer: &mut Printer<'_>) {
    let angled = matches!(attr.kind(), AttrKind::Enum { .. }) && def.storage == EnumStorage::Angled;
    print_between(def, if angled { "<" } else { "" }, if angled { ">" } else { "" }, attr, printer);
}
