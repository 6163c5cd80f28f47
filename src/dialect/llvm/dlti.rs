//! The `dlti` dialect: a target's data layout, which the LLVM IR writer turns into `target datalayout`.

use crate::ir::{Attr, Diagnostic};
use crate::text::{Parsed, Parser, Printer};

crate::generated!("dialect.llvm.dlti");

fn parse_entries(parser: &mut Parser<'_>) -> Parsed<Vec<Attr>> {
    parser.list("<", ">", |p| {
        let (location, key) = (p.location(), p.attr()?);
        if EntryAttr::cast(key).is_some() {
            return Ok(key);
        }
        p.expect("=")?;
        let entry = EntryAttr::get(key, p.attr()?);
        verify_entry(entry).map(|()| entry.attr()).map_err(|message| Diagnostic::new(location, message))
    })
}

fn print_entries(entries: &[Attr], printer: &mut Printer<'_>) {
    let entries = entries.iter().filter_map(|&entry| EntryAttr::cast(entry));
    printer.text("<").list(entries, |entry, p| p.attr(entry.key()).text(" = ").attr(entry.value())).text(">");
}

fn verify_entry(entry: EntryAttr) -> Result<(), String> {
    let key = entry.key();
    let is_key = key.as_type().is_some() || key.as_str().is_some_and(|key| !key.is_empty());
    is_key.then_some(()).ok_or_else(|| format!("the key of a layout entry must be a type or a name, but is {key}"))
}

fn verify_spec(spec: SpecAttr) -> Result<(), String> {
    let mut keys = std::collections::HashSet::new();
    for &entry in spec.entries() {
        let key = EntryAttr::cast(entry).ok_or_else(|| format!("{entry} is not a layout entry"))?.key();
        if !keys.insert(key) {
            return Err(format!("the layout has two entries for {key}"));
        }
    }
    Ok(())
}
