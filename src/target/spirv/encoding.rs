//! How an attribute stands in an instruction.
//!
//! Its record says so. A downstream record may be older than the fields that say it, and then has the defaults here.

use crate::dialect::spirv::{AttrWords, Encodings, MemoryAccess};
use crate::ir::{Attr, AttrSpec, OpDef, Presence, Type};

/// The words of the attribute at `index`, and the flags of a memory operand that announce them, or zero.
pub(super) fn of(def: &OpDef, index: usize) -> (AttrWords, u32) {
    let spec = &def.attrs[index];
    let (words, flags) = def.data::<Encodings>().map_or((AttrWords::Unstated, 0), |all| all.0[index]);
    let words = if matches!(words, AttrWords::Unstated) { default_words(spec) } else { words };
    (words, if flags == 0 { default_flags(spec) } else { flags })
}

/// Those of the first kind of value that the attribute's constraint accepts.
fn default_words(spec: &AttrSpec) -> AttrWords {
    let samples = [
        (Attr::i32(1), AttrWords::Int32),
        (Attr::i64(1), AttrWords::Int64),
        (Attr::bool(true), AttrWords::Bool),
        (Attr::from_bits(Type::F32, &[0]), AttrWords::Float32),
        (Attr::array(&[Attr::i32(1)]), AttrWords::Integers),
        (Attr::string(""), AttrWords::Text),
    ];
    let other = if matches!(spec.presence, Presence::Required) { AttrWords::Id } else { AttrWords::Absent };
    samples.into_iter().find(|sample| spec.admits(sample.0)).map_or(other, |sample| sample.1)
}

fn default_flags(spec: &AttrSpec) -> u32 {
    match spec.name {
        _ if matches!(spec.presence, Presence::Required) => 0,
        "alignment" | "source_alignment" => MemoryAccess::Aligned.0,
        "memory_scope" => MemoryAccess::MakePointerAvailable.0 | MemoryAccess::MakePointerVisible.0,
        _ => 0,
    }
}
