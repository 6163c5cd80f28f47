//! `#[derive(SpirvOp)]` as a record: for the macro that generates it, and for other records to name.
#![allow(missing_docs, reason = "only the macros see this")]

pub mod input;
pub mod record;

use crate::Error;
use crate::tablegen::Loader;
use std::path::Path;

/// The field that marks the record of an op whose code the derive writes.
pub(crate) const IS_DERIVED: &str = "isDerived";

fn derives(item: &syn::ItemStruct) -> bool {
    let lists = item
        .attrs
        .iter()
        .filter(|attr| attr.path().is_ident("derive"))
        .filter_map(|attr| attr.meta.require_list().ok());
    lists.flat_map(|list| list.tokens.clone()).any(|token| token.to_string() == "SpirvOp")
}

fn collect(items: Vec<syn::Item>, found: &mut Vec<syn::ItemStruct>) {
    for item in items {
        match item {
            syn::Item::Struct(item) if derives(&item) => found.push(item),
            syn::Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => collect(items, found),
            _ => {}
        }
    }
}

/// `loader`, with a record `Derived_NameOp` for each struct `Name` of a Rust file that derives `SpirvOp`.
pub fn with_ops_of(loader: Loader, file: &Path) -> Result<Loader, Error> {
    let failure =
        |cause: &dyn std::fmt::Display| Error::new(format!("cannot read the ops of {}: {cause}", file.display()));
    let (rust, mut structs) = (std::fs::read_to_string(file).map_err(|error| failure(&error))?, Vec::new());
    collect(syn::parse_file(&rust).map_err(|error| failure(&error))?.items, &mut structs);
    if structs.is_empty() {
        return Err(failure(&"no struct there derives SpirvOp"));
    }
    // Each record stands on the line of its struct, which is where an error about it then points.
    let mut lines = vec![String::new(); rust.lines().count()];
    for item in structs {
        let op = input::Op::read(&item.into()).map_err(|error| failure(&error))?;
        let declares = |line: &str| {
            line.split(|c: char| !c.is_alphanumeric() && c != '_')
                .skip_while(|&word| word != "struct")
                .nth(1)
                .is_some_and(|name| op.ident == name)
        };
        let text = record::Source::of(&op).text.replace('\n', " ");
        let fields = text.trim_end().strip_suffix('}').expect("a record ends with its fields");
        lines[rust.lines().position(declares).unwrap_or_default()] += &format!("{fields} bit {IS_DERIVED} = true; }} ");
    }
    Ok(loader.preamble(file, lines.join("\n")))
}
