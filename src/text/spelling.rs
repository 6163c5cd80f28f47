//! How a format spells each kind of attribute: without what the declaration already says.

use super::{Parsed, Parser, Printer};
use crate::ir::codec::{self, Codec};
use crate::ir::{Attr, AttrKind, Enum, EnumDef, EnumStorage, Type, TypeKind};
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
    codec::TypeList: |p| Type::get(TypeKind::Tuple(&p.types()?)).into(), |types, p| p.types(types);
}

impl<const WIDTH: u32> Spelling for codec::DenseArray<WIDTH> {
    fn parse(parser: &mut Parser<'_>) -> Parsed<Attr> {
        let element = |p: &mut Parser<'_>| {
            Ok(p.number(Type::int(WIDTH))?.as_int().expect("a number of an integer type is an integer") as i64)
        };
        Ok(Self::encode(&parser.list("[", "]", element)?))
    }

    fn print(attr: Attr, printer: &mut Printer<'_>) {
        printer.text("[").list(Self::decode(attr).unwrap_or(&[]), |&value, p| p.integer(value)).text("]");
    }
}

impl<C: Spelling> Spelling for codec::List<C> {
    fn parse(parser: &mut Parser<'_>) -> Parsed<Attr> {
        Ok(Attr::array(&parser.list("[", "]", C::parse)?))
    }

    fn print(attr: Attr, printer: &mut Printer<'_>) {
        let items = attr.as_array().unwrap_or(&[]);
        printer.text("[").list(items, |&item, p| {
            C::print(item, p);
            p
        });
        printer.text("]");
    }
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
