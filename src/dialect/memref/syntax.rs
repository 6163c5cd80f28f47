//! The custom directives that `memref` shares with other dialects.

use crate::ir::{AffineMap, Attr};
use crate::text::{Parsed, Parser, Printer};

/// Reads a map with no `affine_map<…>` around it.
pub(crate) fn parse_map(p: &mut Parser<'_>) -> Parsed<Attr> {
    p.bare_affine_map()
}

pub(crate) fn print_map(map: Attr, p: &mut Printer<'_>) {
    p.bare_affine_map(AffineMap::of(map).expect("the map has been verified"));
}

fn either(yes: &str, no: &str, p: &mut Parser<'_>) -> Parsed<bool> {
    let found = [yes, no].into_iter().find(|word| p.eat(word));
    found.map(|word| word == yes).ok_or_else(|| p.expected(&format!("'{yes}' or '{no}'")))
}

/// Reads `read, locality<3>, data`.
pub(crate) fn parse_hints(p: &mut Parser<'_>) -> Parsed<(bool, i32, bool)> {
    let is_write = either("write", "read", p)?;
    [",", "locality", "<"].into_iter().try_for_each(|token| p.expect(token))?;
    let locality = p.integer()?;
    [">", ","].into_iter().try_for_each(|token| p.expect(token))?;
    Ok((is_write, locality, either("data", "instr", p)?))
}

pub(crate) fn print_hints(is_write: bool, locality: i32, is_data: bool, p: &mut Printer<'_>) {
    p.text(if is_write { "write" } else { "read" }).text(", locality<").integer(locality);
    p.text(if is_data { ">, data" } else { ">, instr" });
}
