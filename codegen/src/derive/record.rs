//! Writes a derived op as TableGen, with each part on a line of its own, so that an error can be traced to that part.

use super::input::{Encoding, Field, Kind, Op, Shape};
use proc_macro2::Span;
use syn::LitStr;

pub struct Source {
    pub name: String,
    pub text: String,
    /// What each line was written from.
    spans: Vec<Span>,
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(['\n', '\r'], " "))
}

fn declaration(field: &Field) -> String {
    let wrapper = match (field.kind, field.shape) {
        (Kind::Attribute, Shape::Optional) => "OptionalAttr",
        (Kind::Attribute, _) | (_, Shape::One) => return format!("{}:${}", field.constraint, field.name),
        (_, Shape::Optional) => "Optional",
        (_, Shape::List) => "Variadic",
    };
    format!("{wrapper}<{}>:${}", field.constraint, field.name)
}

impl Source {
    fn line(&mut self, span: Span, text: impl AsRef<str>) {
        self.text += &(text.as_ref().replace(['\n', '\r'], " ") + "\n");
        self.spans.push(span);
    }

    fn fields(&mut self, head: &str, fields: Vec<&Field>, span: Span) {
        self.line(span, head);
        for (index, field) in fields.iter().enumerate() {
            self.line(field.ident.span(), format!("{}{}", if index > 0 { ", " } else { "" }, declaration(field)));
        }
        self.line(span, ");");
    }

    pub fn of(op: &Op) -> Source {
        let (mut source, whole) = (
            Source { name: format!("derive(SpirvOp) on {}", op.ident), text: String::new(), spans: Vec::new() },
            op.ident.span(),
        );
        let list = |items: &[LitStr]| items.iter().map(|item| quoted(&item.value())).collect::<Vec<_>>().join(", ");
        source.line(whole, "include \"spirv/spirv.td\"");
        source.line(
            whole,
            format!(
                "def Derived_{}Op : SPIRV_Op<{}, {}, [",
                op.ident,
                quoted(&op.mnemonic.value()),
                quoted(&op.summary)
            ),
        );
        op.traits.iter().for_each(|each| source.line(each.span(), each.value() + ","));
        if !op.meaning.is_empty() {
            source.line(whole, "Pure,");
        }
        match &op.encoding {
            Encoding::Core(name) => {
                source.line(name.span(), format!("SPIRV_Core<{}>,", quoted(name.value().trim_start_matches("Op"))))
            }
            Encoding::Number(opcode) => source.line(whole, format!("SPIRV_Vendor<{opcode}>,")),
            Encoding::Extended(set, number) => {
                source.line(set.span(), format!("SPIRV_Extended<{}, {number}>,", quoted(&set.value())))
            }
        }
        source.line(
            whole,
            format!("SPIRV_Needs<{}, [{}], [{}]>]> {{", op.minor_version, list(&op.capabilities), list(&op.extensions)),
        );
        let (results, arguments) = op.fields.iter().partition(|field| field.kind == Kind::Result);
        source.fields("let arguments = (ins", arguments, whole);
        source.fields("let results = (outs", results, whole);
        let format = op
            .format
            .as_ref()
            .map_or("operands attr-dict `:` functional-type(operands, results)".to_owned(), LitStr::value);
        source
            .line(op.format.as_ref().map_or(whole, LitStr::span), format!("let assemblyFormat = {};", quoted(&format)));
        op.verifier
            .iter()
            .for_each(|path| source.line(path.span(), format!("let verifier = {};", quoted(&path.value()))));
        op.meaning.iter().for_each(|(field, dag)| source.line(dag.span(), format!("let {field} = {};", dag.value())));
        source.line(whole, "}");
        source
    }

    /// `error` at the part of the struct that caused it: the one on its line, or else the field that it names.
    pub fn blame(&self, error: &crate::Error, op: &Op) -> syn::Error {
        let line = error.place().filter(|place| place.file() == self.name).map_or(0, |place| place.line() as usize);
        let is_general = self.text.lines().nth(line.saturating_sub(1)).is_some_and(|text| {
            ["def ", "let arguments", "let results", "include"].iter().any(|head| text.starts_with(head))
        });
        let is_named = |name: &str| error.message().contains(&format!("'{name}'"));
        let named = op.fields.iter().find(|field| is_named(&field.name)).map(|field| field.ident.span());
        let named = named.or_else(|| {
            op.capabilities.iter().chain([&op.mnemonic]).find(|each| is_named(&each.value())).map(LitStr::span)
        });
        let span = named.filter(|_| is_general).or_else(|| self.spans.get(line.checked_sub(1)?).copied());
        let help = error.to_string().lines().find(|line| line.starts_with("help:")).map(|help| format!("\n{help}"));
        syn::Error::new(span.unwrap_or(op.ident.span()), format!("{}{}", error.message(), help.unwrap_or_default()))
    }
}
