//! Reads and checks the struct that is derived on.

use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Error, Ident, LitInt, LitStr, Result, Token};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Operand,
    Attribute,
    Result,
}

/// `T`, `Option<T>` or `Vec<T>`.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    One,
    Optional,
    List,
}

pub struct Field {
    pub ident: Ident,
    pub name: String,
    pub ty: syn::Type,
    pub kind: Kind,
    pub shape: Shape,
    /// The constraint, as TableGen.
    pub constraint: String,
    /// Whether the op's setter takes a reference to it.
    pub is_borrowed: bool,
}

pub enum Encoding {
    /// An instruction of the core grammar.
    Core(LitStr),
    Number(u32),
    Extended(LitStr, u32),
}

pub struct Op {
    pub ident: Ident,
    pub summary: String,
    pub mnemonic: LitStr,
    pub encoding: Encoding,
    pub minor_version: u32,
    pub capabilities: Vec<LitStr>,
    pub extensions: Vec<LitStr>,
    pub traits: Vec<LitStr>,
    pub format: Option<LitStr>,
    pub verifier: Option<LitStr>,
    /// Each field of the record that belongs to its meaning, with its dag.
    pub meaning: Vec<(&'static str, LitStr)>,
    pub fields: Vec<Field>,
}

/// The name of a type, and its only generic argument if it has one.
fn head(ty: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
    let syn::Type::Path(path) = ty else { return None };
    let last = path.path.segments.last()?;
    let inner = match &last.arguments {
        syn::PathArguments::AngleBracketed(arguments) => arguments
            .args
            .iter()
            .find_map(|each| if let syn::GenericArgument::Type(inner) = each { Some(inner) } else { None }),
        _ => None,
    };
    Some((last.ident.to_string(), inner))
}

impl Field {
    fn read(field: &syn::Field) -> Result<Field> {
        let ident = field.ident.clone().ok_or_else(|| Error::new_spanned(field, "the fields of an op need names"))?;
        let kinds = [("operand", Kind::Operand), ("attribute", Kind::Attribute), ("result", Kind::Result)];
        let mut marks = field
            .attrs
            .iter()
            .filter_map(|mark| Some((mark, kinds.iter().find(|kind| mark.path().is_ident(kind.0))?.1)));
        let (mark, kind) = marks
            .next()
            .ok_or_else(|| Error::new(ident.span(), "mark this field #[operand], #[attribute] or #[result]"))?;
        if let Some((second, _)) = marks.next() {
            return Err(Error::new_spanned(second, "a field has only one role"));
        }
        let stated = if let syn::Meta::Path(_) = mark.meta { None } else { Some(mark.parse_args::<LitStr>()?.value()) };
        let (shape, inner) = match head(&field.ty) {
            Some((outer, Some(inner))) if outer == "Option" => (Shape::Optional, inner),
            Some((outer, Some(inner))) if outer == "Vec" => (Shape::List, inner),
            _ => (Shape::One, &field.ty),
        };
        let inner = head(inner).map(|head| head.0).unwrap_or_default();
        let wrong = |message: &str| Err(Error::new_spanned(&field.ty, message));
        let usual = match (kind, inner.as_str(), shape) {
            (Kind::Operand, "Value", _) | (Kind::Result, "Type", Shape::One | Shape::Optional) => {
                "SPIRV_Type".to_owned()
            }
            (Kind::Operand, ..) => return wrong("an operand is a `Value`, an `Option<Value>` or a `Vec<Value>`"),
            (Kind::Result, ..) => return wrong("a result is its `Type`, or an `Option<Type>`"),
            (_, "i64", Shape::List) => "I32ArrayAttr".to_owned(),
            (_, "u32" | "i32", Shape::One | Shape::Optional) => format!("{}Attr", inner.to_uppercase()),
            (_, "String", Shape::One | Shape::Optional) => "StrAttr".to_owned(),
            (_, "Type", Shape::One | Shape::Optional) => "TypeAttr".to_owned(),
            (_, "Name", Shape::One | Shape::Optional) => "FlatSymbolRefAttr".to_owned(),
            (_, name, Shape::One | Shape::Optional) if stated.is_some() || name.starts_with(char::is_uppercase) => {
                format!("SPIRV_{name}")
            }
            _ => {
                return wrong(
                    "an attribute is a `u32`, `i32`, `String`, `Type`, `Name`, `Vec<i64>` or an enum of the `spirv` dialect",
                );
            }
        };
        let is_borrowed = kind == Kind::Attribute && (inner == "String" || shape == Shape::List);
        let name = ident.unraw().to_string();
        if name.contains(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit() && c != '_') {
            return Err(Error::new(ident.span(), "the name of a field must be in ASCII snake_case"));
        }
        Ok(Field { ident, name, ty: field.ty.clone(), kind, shape, constraint: stated.unwrap_or(usual), is_borrowed })
    }
}

fn strings(stream: syn::parse::ParseStream<'_>) -> Result<Vec<LitStr>> {
    let list;
    syn::bracketed!(list in stream);
    Ok(Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?.into_iter().collect())
}

fn summary(attrs: &[syn::Attribute]) -> String {
    let lines = attrs.iter().filter(|attr| attr.path().is_ident("doc")).filter_map(|attr| {
        match &attr.meta.require_name_value().ok()?.value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        }
    });
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Op {
    pub fn read(input: &syn::DeriveInput) -> Result<Op> {
        let ident = input.ident.clone();
        let (syn::Data::Struct(data), true) = (&input.data, input.generics.params.is_empty()) else {
            return Err(Error::new(ident.span(), "SpirvOp is derived on a struct without generics"));
        };
        let mut op = Op {
            mnemonic: LitStr::new(&ident.to_string(), ident.span()),
            ident,
            summary: summary(&input.attrs),
            encoding: Encoding::Number(0),
            minor_version: 0,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            traits: Vec::new(),
            format: None,
            verifier: None,
            meaning: Vec::new(),
            fields: data.fields.iter().map(Field::read).collect::<Result<_>>()?,
        };
        let (mut opcode, mut set) = (None, None);
        for attr in input.attrs.iter().filter(|attr| attr.path().is_ident("spirv")) {
            attr.parse_nested_meta(|meta| {
                match meta.path.get_ident().map(Ident::to_string).unwrap_or_default().as_str() {
                    "name" => op.mnemonic = meta.value()?.parse()?,
                    "opcode" => opcode = Some(meta.value()?.parse::<syn::Lit>()?),
                    "set" => set = Some(meta.value()?.parse::<LitStr>()?),
                    "min_version" => {
                        let version: LitStr = meta.value()?.parse()?;
                        let minor = version
                            .value()
                            .strip_prefix("1.")
                            .and_then(|minor| minor.parse().ok())
                            .filter(|&minor| minor <= 6);
                        op.minor_version = minor
                            .ok_or_else(|| Error::new(version.span(), "expected a version from \"1.0\" to \"1.6\""))?;
                    }
                    "capabilities" => op.capabilities = strings(meta.value()?)?,
                    "extensions" => op.extensions = strings(meta.value()?)?,
                    "traits" => op.traits = strings(meta.value()?)?,
                    "format" => op.format = Some(meta.value()?.parse()?),
                    "verifier" => op.verifier = Some(meta.value()?.parse()?),
                    "meaning" => op.meaning.push(("meaning", meta.value()?.parse()?)),
                    "poison_if" => op.meaning.push(("poisonIf", meta.value()?.parse()?)),
                    "undefined_if" => op.meaning.push(("undefinedIf", meta.value()?.parse()?)),
                    _ => {
                        return Err(meta.error(
                            "expected name, opcode, set, min_version, capabilities, extensions, traits, format, \
                             verifier, meaning, poison_if or undefined_if",
                        ));
                    }
                }
                Ok(())
            })?;
        }
        let number = |literal: &LitInt| literal.base10_parse::<u32>();
        op.encoding = match (opcode, set) {
            (Some(syn::Lit::Str(name)), None) => Encoding::Core(name),
            (Some(syn::Lit::Int(literal)), None) => Encoding::Number(literal.base10_parse::<u16>()?.into()),
            (Some(syn::Lit::Int(literal)), Some(set)) => Encoding::Extended(set, number(&literal)?),
            (Some(other), _) => {
                return Err(Error::new(
                    other.span(),
                    "expected a number, or without a `set` the name of a core instruction",
                ));
            }
            (None, _) => {
                return Err(Error::new(op.ident.span(), "say which instruction this is, with #[spirv(opcode = ...)]"));
            }
        };
        op.check_fields().map(|()| op)
    }

    /// The reader of binaries must be able to tell which words belong to which field.
    fn check_fields(&self) -> Result<()> {
        if let Some(second) = self.fields.iter().filter(|field| field.kind == Kind::Result).nth(1) {
            return Err(Error::new(second.ident.span(), "an instruction has at most one result"));
        }
        let arguments: Vec<_> = self.fields.iter().filter(|field| field.kind != Kind::Result).collect();
        let is_unclear = |pair: &&[&Field]| {
            pair[0].shape == Shape::List || pair[0].shape == Shape::Optional && pair[1].shape == Shape::One
        };
        match arguments.windows(2).find(is_unclear) {
            Some(pair) => Err(Error::new(
                pair[1].ident.span(),
                format!("in a binary this could not be told from `{}`; put that last", pair[0].name),
            )),
            None => Ok(()),
        }
    }
}
