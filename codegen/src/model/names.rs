//! The Rust names of records and fields.

use super::{Fields, Result};
use crate::tablegen::Record;

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text != "_"
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// `overflowFlags` and `CConv` become `overflow_flags` and `c_conv`.
pub(crate) fn snake_case(name: &str) -> String {
    let (chars, mut out): (Vec<char>, _) = (name.chars().collect(), String::new());
    for (index, &c) in chars.iter().enumerate() {
        let after_word = index > 0 && !chars[index - 1].is_ascii_uppercase();
        let starts_word = chars.get(index + 1).is_some_and(char::is_ascii_lowercase);
        if c.is_ascii_uppercase() && (after_word || starts_word) && !out.is_empty() && !out.ends_with('_') {
            out.push('_');
        }
        out.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' });
    }
    out
}

/// `available_externally` becomes `AvailableExternally`. A name in CamelCase stays as it is.
pub(crate) fn camel_case(name: &str) -> String {
    let capitalized = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    let words = || name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let camel = match name.starts_with(|c: char| c.is_ascii_uppercase()) && is_identifier(name) {
        true => name.to_owned(),
        false => words().map(capitalized).collect(),
    };
    if is_identifier(&camel) && camel != "Self" { camel } else { format!("_{camel}_").trim_end_matches('_').to_owned() }
}

pub(crate) fn qualified(module: &str, name: &str) -> String {
    if module.is_empty() { name.to_owned() } else { format!("{module}::{name}") }
}

/// The def's name after its first `_`.
pub(crate) fn rust_name<'r>(record: Record<'r>) -> Result<&'r str> {
    let name = record.name().split_once('_').map_or(record.name(), |(_, rest)| rest);
    if record.is_anonymous() || !is_identifier(name) || syn::parse_str::<syn::Ident>(name).is_err() {
        let error = record.error(format!("'{name}' cannot be the name of a Rust type"));
        return Err(error.with_help("name the def as in `Toy_AddOp`: what follows the first `_` is its Rust name"));
    }
    Ok(name)
}

/// The module that a record is generated into: its own, or its dialect's.
pub(crate) fn module_of<'r>(record: Record<'r>) -> Result<&'r str> {
    let owner = if record.is_a("Generated") { record } else { record.def("dialect")? };
    match is_addition(record, owner) {
        true if record.is_a("Op") => Ok(""),
        true => Err(record
            .error("only ops can be added to a built-in dialect")
            .with_help("define a dialect of your own for this")),
        false => owner.module(),
    }
}

/// Whether `record` is the user's, and `owner` is built in. It is then generated with the user's code.
pub(crate) fn is_addition(record: Record<'_>, owner: Record<'_>) -> bool {
    owner.is_embedded() && !record.is_embedded()
}

pub(crate) fn is_built_in(module: &str) -> bool {
    module.starts_with("opwright::")
}

/// A reference to the static of a pattern set.
pub fn set_path(set: Record<'_>) -> Result<String> {
    Ok(format!("&{}", qualified(module_of(set)?, &snake_case(set.name()).to_uppercase())))
}

pub fn path_of(record: Record<'_>) -> Result<String> {
    Ok(qualified(module_of(record)?, rust_name(record)?))
}

/// `dialect.mnemonic`
pub(crate) fn full_name(record: Record<'_>, field: &str) -> Result<String> {
    let mnemonic = record.text(field)?;
    if mnemonic.is_empty() || !mnemonic.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c)) {
        return Err(
            record.field_error(field, format!("'{mnemonic}' cannot be a mnemonic; use letters, digits, '_' and '.'"))
        );
    }
    Ok(format!("{}.{mnemonic}", record.def("dialect")?.text("name")?))
}
