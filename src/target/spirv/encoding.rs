//! How an attribute stands in an instruction. The generator has that from its record.

use crate::dialect::spirv::{AttrWords, Encodings};
use crate::ir::{Attr, AttrSpec, OpDef, Presence, Type};

/// The words of the attribute at `index`, and the flags of a memory operand that announce them, or zero.
pub(super) fn of(def: &OpDef, index: usize) -> (AttrWords, u32) {
    match def.data::<Encodings>().map_or((AttrWords::Unstated, 0), |all| all.0[index]) {
        (AttrWords::Unstated, flags) => (by_trial(&def.attrs[index]), flags),
        stated => stated,
    }
}

/// For a def whose own Rust decides what the attribute holds, and that the generator has warned of: the words of the
/// first kind of value that it accepts.
fn by_trial(spec: &AttrSpec) -> AttrWords {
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
