//! A `dlti.dl_spec` as LLVM's data layout string: the named entries first, and then those for types.

use crate::dialect::llvm::PointerType;
use crate::dialect::llvm::dlti::{EntryAttr, SpecAttr};
use crate::ir::{Attr, AttrKind, Type, lean};

pub(super) fn describe(spec: Attr) -> Result<String, String> {
    let spec =
        SpecAttr::cast(spec).ok_or_else(|| format!("needs a #dlti.dl_spec as 'dlti.dl_spec', but has {spec}"))?;
    let mut entries: Vec<_> = spec.entries().iter().filter_map(|&entry| EntryAttr::cast(entry)).collect();
    lean::sort_by_key(&mut entries, |entry| entry.key().as_type().is_some());
    let mut parts = Vec::new();
    for entry in entries {
        let (key, value) = (entry.key(), entry.value());
        let part = match key.as_type() {
            Some(ty) if ty.is_integer() && !ty.is_signless() => {
                return Err(format!("has a data layout entry for {ty}, but an integer there must be signless"));
            }
            Some(ty) => of_type(ty, value),
            None => named(key.as_str().unwrap_or(""), value),
        };
        parts
            .push(part.ok_or_else(|| format!("has the data layout entry {key} = {value}, which LLVM cannot express"))?);
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("-"))
}

fn joined(numbers: impl IntoIterator<Item = u64>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(":")
}

fn named(key: &str, value: Attr) -> Option<String> {
    let unless_zero =
        |letter| value.as_uint().map(|number| if number == 0 { String::new() } else { format!("{letter}{number}") });
    match (key.strip_prefix("dlti.")?, value.as_str(), value.kind()) {
        ("endianness", Some("little"), _) => Some("e".into()),
        ("endianness", Some("big"), _) => Some("E".into()),
        ("mangling_mode", Some(mode), _) => Some(format!("m:{mode}")),
        ("program_memory_space", ..) => unless_zero('P'),
        ("global_memory_space", ..) => unless_zero('G'),
        ("alloca_memory_space", ..) => unless_zero('A'),
        ("stack_alignment", ..) => unless_zero('S'),
        ("default_memory_space", ..) => value.as_uint().filter(|&space| space == 0).map(|_| String::new()),
        ("legal_int_widths", _, AttrKind::DenseArray { values, .. }) => {
            Some(format!("n{}", joined(values.iter().map(|&width| width as u64))))
        }
        _ => None,
    }
}

fn of_type(ty: Type, value: Attr) -> Option<String> {
    if ty == Type::INDEX {
        // LLVM has no such type, so the entry says nothing about the IR.
        return Some(String::new());
    }
    let count = value.ty().filter(|ty| ty.element().is_integer())?.element_count().filter(|&count| count <= 4)?;
    let mut bits: Vec<_> = (0..count).filter_map(|index| value.bits_at(index)).collect();
    if let Some(pointer) = PointerType::cast(ty) {
        return (count >= 3).then(|| format!("p{}:{}", pointer.address_space(), joined(bits)));
    }
    bits.dedup();
    let (letter, width) = (if ty.is_float() { 'f' } else { 'i' }, ty.width()?);
    matches!(count, 1 | 2).then(|| format!("{letter}{width}:{}", joined(bits)))
}
