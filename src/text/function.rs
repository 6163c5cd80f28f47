//! The custom directives that functions share.
//!
//! `custom<opwright::text::function::Signature>($function_type, $arg_attrs, $res_attrs)` names the arguments of the
//! region that follows it in the format.

use super::{Parsed, Parser, Printer};
use crate::ir::{Attr, Region, Type, Types};

/// One dictionary for each argument or result, or `None` where all are empty.
pub type AttrLists = Option<Vec<Attr>>;

fn lists(dictionaries: Vec<Option<Attr>>) -> AttrLists {
    let any = dictionaries.iter().flatten().any(|list| list.as_dictionary().is_some_and(|list| !list.is_empty()));
    any.then(|| dictionaries.into_iter().map(|list| list.unwrap_or_else(|| Attr::dictionary(&[]))).collect())
}

fn optional_dictionary(parser: &mut Parser<'_>) -> Parsed<Option<Attr>> {
    parser.at("{").then(|| parser.attr()).transpose()
}

/// Reads `(%name: type {attributes}, ...)`, with or without the names, and declares the named arguments.
pub fn parse_arguments(parser: &mut Parser<'_>) -> Parsed<(Types, AttrLists)> {
    let (mut dictionaries, mut named) = (Vec::new(), None);
    let types = parser.list("(", ")", |p| {
        let name = (*named.get_or_insert(p.at("%"))).then(|| p.argument_name()).transpose()?;
        if name.is_some() {
            p.expect(":")?;
        }
        let ty = p.ty()?;
        dictionaries.push(optional_dictionary(p)?);
        p.optional_location()?;
        name.into_iter().for_each(|name| p.declare_argument(name, ty));
        Ok(ty)
    })?;
    Ok((types.into(), lists(dictionaries)))
}

/// Writes what [`parse_arguments`] reads. `first` is the position of the first among the region's arguments.
pub fn print_arguments(first: usize, types: &[Type], attrs: Option<&[Attr]>, printer: &mut Printer<'_>) {
    printer.text("(").list(types.iter().enumerate(), |(index, &ty), p| {
        if p.has_argument(Region::ROOT, first + index) {
            p.argument(Region::ROOT, first + index).text(": ");
        }
        print_with_attrs(ty, index, attrs, p)
    });
    printer.text(")");
}

fn print_with_attrs<'p, 'a>(
    ty: Type,
    index: usize,
    attrs: Option<&[Attr]>,
    p: &'p mut Printer<'a>,
) -> &'p mut Printer<'a> {
    let list = attrs.and_then(|attrs| attrs.get(index)?.as_dictionary());
    p.ty(ty).attr_dict(list.unwrap_or(&[]))
}

/// Reads `(arguments) -> results`.
pub fn parse_signature(parser: &mut Parser<'_>) -> Parsed<(Type, AttrLists, AttrLists)> {
    let (inputs, argument_attrs) = parse_arguments(parser)?;
    let mut dictionaries = Vec::new();
    let results = if !parser.eat("->") {
        Vec::new()
    } else if parser.at("(") {
        parser.list("(", ")", |p| {
            let ty = p.ty()?;
            dictionaries.push(optional_dictionary(p)?);
            Ok(ty)
        })?
    } else {
        vec![parser.ty()?]
    };
    Ok((Type::function(&inputs, &results), argument_attrs, lists(dictionaries)))
}

/// Writes what [`parse_signature`] reads.
pub fn print_signature(ty: Type, arg_attrs: Option<&[Attr]>, res_attrs: Option<&[Attr]>, printer: &mut Printer<'_>) {
    let (inputs, results) = ty.signature().unwrap_or_default();
    print_arguments(0, inputs, arg_attrs, printer);
    match (results, res_attrs) {
        ([], _) => printer,
        (_, None) => printer.text(" -> ").result_types(results),
        _ => printer
            .text(" -> (")
            .list(results.iter().enumerate(), |(i, &ty), p| print_with_attrs(ty, i, res_attrs, p))
            .text(")"),
    };
}

/// Reads `private`, `public` or `nested`, if one is there.
pub fn parse_visibility(parser: &mut Parser<'_>) -> Parsed<Option<&'static str>> {
    Ok(["private", "public", "nested"].into_iter().find(|word| parser.eat(word)))
}

/// Writes what [`parse_visibility`] reads.
pub fn print_visibility(visibility: Option<&str>, printer: &mut Printer<'_>) {
    printer.text(visibility.unwrap_or(""));
}
