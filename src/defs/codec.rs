//! The codecs that the model names by their Rust paths: what each accepts, how it is spelled, and its literals.

use super::Result;
use super::tables::{Tables, leak, needs_rust};
use crate::ir::codec::{self, Codec as _, ported};
use crate::ir::{Attr, EnumDef, ParametricDef, Type};
use crate::text::format::{AttrSyntax, spelled};
use opwright_codegen::model::attr::AttrType;
use opwright_codegen::model::hook::Expr;
use opwright_codegen::tablegen::Record;

/// A codec that is one Rust type: its name in `ir::codec`, its test, its spelling, and the attribute for a literal.
type Fixed = (&'static str, fn(Attr) -> bool, AttrSyntax, fn(&Expr) -> Option<Attr>);

pub(super) enum Codec {
    Fixed(&'static Fixed),
    Integer(Type),
    Enum(&'static EnumDef),
    Parametric(&'static ParametricDef),
    /// With whether it is spelled in brackets.
    List(Box<Codec>, bool),
}

fn int<T: TryFrom<i64>>(expr: &Expr) -> Option<T> {
    if let Expr::Int(value) = *expr { value.try_into().ok() } else { None }
}

fn ints(expr: &Expr) -> Option<Vec<i64>> {
    if let Expr::List(items) = expr { items.iter().map(int).collect() } else { None }
}

fn float(expr: &Expr) -> Option<f64> {
    if let Expr::Float(value) = *expr { Some(value) } else { None }
}

fn truth(expr: &Expr) -> Option<bool> {
    if let Expr::Bool(value) = *expr { Some(value) } else { None }
}

fn string(expr: &Expr) -> Option<&str> {
    if let Expr::Text(text) = expr { Some(text) } else { None }
}

macro_rules! fixed {
    ($($name:literal $codec:ty $(: |$expr:ident| $input:expr)?;)*) => {
        &[$(($name, <$codec>::accepts, spelled::<$codec>(), fixed!(@literal $codec $(: |$expr| $input)?))),*]
    };
    (@literal $codec:ty) => { |_| None };
    (@literal $codec:ty: |$expr:ident| $input:expr) => { |$expr| Some(<$codec>::encode($input)) };
}

const FIXED: &[Fixed] = fixed! {
    "Any" codec::Any;
    "Unit" codec::Unit: |it| truth(it).filter(|&is_present| is_present)?;
    "Bool" codec::Bool: |it| truth(it)?;
    "I32" codec::I32: |it| int(it)?;
    "U32" codec::U32: |it| int(it)?;
    "I64" codec::I64: |it| int(it)?;
    "Index" codec::Index: |it| int(it)?;
    "F32" codec::F32: |it| float(it)? as f32;
    "F64" codec::F64: |it| float(it)?;
    "Str" codec::Str: |it| string(it)?;
    "SymbolName" codec::SymbolName;
    "FlatSymbolRef" codec::FlatSymbolRef;
    "SymbolRef" codec::SymbolRef;
    "Array" codec::Array: |it| ints(it).filter(Vec::is_empty).map(|_| &[])?;
    "OfType" codec::OfType;
    "TypeList" codec::TypeList: |it| ints(it).filter(Vec::is_empty).map(|_| &[])?;
    "DenseArray<1>" codec::DenseArray<1>: |it| &ints(it)?;
    "DenseArray<8>" codec::DenseArray<8>: |it| &ints(it)?;
    "DenseArray<16>" codec::DenseArray<16>: |it| &ints(it)?;
    "DenseArray<32>" codec::DenseArray<32>: |it| &ints(it)?;
    "DenseArray<64>" codec::DenseArray<64>: |it| &ints(it)?;
    "IntArray<8>" codec::IntArray<8>: |it| &ints(it)?;
    "IntArray<16>" codec::IntArray<16>: |it| &ints(it)?;
    "IntArray<32>" codec::IntArray<32>: |it| &ints(it)?;
    "IntArray<64>" codec::IntArray<64>: |it| &ints(it)?;
    "ported::Floats<32>" ported::Floats<32>;
    "ported::Floats<64>" ported::Floats<64>;
    "ported::Flag" ported::Flag: |it| truth(it)?;
    "ported::Verbatim" ported::Verbatim;
};

/// What stands between `name<` and the last `>`.
fn within<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    path.strip_prefix(name)?.strip_prefix('<')?.strip_suffix('>')
}

impl Codec {
    pub fn accepts(&self, attr: Attr) -> bool {
        match self {
            Codec::Fixed(fixed) => fixed.1(attr),
            Codec::Integer(ty) => ported::integer_of(attr, *ty).is_some(),
            Codec::Enum(def) => def.decode(attr).is_some(),
            Codec::Parametric(def) => attr.params_of(def).is_some(),
            Codec::List(each, _) => attr.as_array().is_some_and(|items| items.iter().all(|&item| each.accepts(item))),
        }
    }

    fn syntax(&self) -> AttrSyntax {
        match *self {
            Codec::Fixed(fixed) => fixed.2,
            Codec::Integer(ty) => AttrSyntax::Number(ty),
            Codec::Enum(def) => AttrSyntax::Enum(def, None),
            Codec::Parametric(def) => AttrSyntax::Parametric(def),
            Codec::List(ref each, has_brackets) => AttrSyntax::List(leak(each.syntax()), has_brackets),
        }
    }

    fn literal(&self, expr: &Expr, tables: &Tables<'_, '_>) -> Option<Attr> {
        match (self, expr) {
            (Codec::Fixed(fixed), _) => fixed.3(expr),
            (Codec::Integer(ty), _) => Some(Attr::int_wrapping(*ty, int(expr)?)),
            (Codec::Enum(def), _) => Some(def.encode(tables.case(expr)?.1)),
            (Codec::List(each, _), Expr::List(items)) => {
                Some(Attr::array(&items.iter().map(|item| each.literal(item, tables)).collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }
}

impl Tables<'_, '_> {
    pub fn codec(&self, path: &str, record: Record<'_>) -> Result<Codec> {
        let known = match path.strip_prefix("opwright::ir::codec::") {
            Some(name) => {
                match (within(name, "List").or(within(name, "ported::Bare")), within(name, "ported::Integer")) {
                    (Some(each), _) => Some(Codec::List(Box::new(self.codec(each, record)?), name.starts_with("List"))),
                    (_, Some(parameters)) => parameters.split_once(", '").and_then(|(width, sign)| {
                        Some(Codec::Integer(ported::integer_type(
                            width.parse().ok().filter(|width| (1..=128).contains(width))?,
                            sign.chars().next()?,
                        )))
                    }),
                    _ => FIXED.iter().find(|fixed| fixed.0 == name).map(Codec::Fixed),
                }
            }
            None => self.enumeration(path).map(Codec::Enum).or_else(|| self.parametric(path).map(Codec::Parametric)),
        };
        known.ok_or_else(|| needs_rust(record, path))
    }

    /// `path` is a codec, or one of the styles of an enum.
    pub fn spelling(&self, path: &str, record: Record<'_>) -> Result<AttrSyntax> {
        let styles = [("Keyword", ["", ""]), ("Quoted", ["\"", "\""]), ("Angled", ["<", ">"])];
        let styled = |(style, ends): (&str, _)| {
            Some((self.enumeration(within(path.strip_prefix("opwright::text::")?, style)?)?, ends))
        };
        match styles.into_iter().find_map(styled) {
            Some((def, ends)) => Ok(AttrSyntax::Enum(def, Some(leak(ends)))),
            None => Ok(self.codec(path, record)?.syntax()),
        }
    }

    /// A default, or an attribute in a pattern. `None` for a unit attribute that is absent.
    pub fn literal(&self, expr: &Expr, ty: &AttrType<'_>, record: Record<'_>) -> Result<Option<Attr>> {
        match self.codec(&ty.codec, record)?.literal(expr, self) {
            None if *expr != Expr::Bool(false) => Err(record.error(format!("expected {}", ty.summary))),
            attr => Ok(attr),
        }
    }
}
