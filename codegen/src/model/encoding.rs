//! How an attribute stands in a SPIR-V instruction: what its record states, or else what follows from its class.

use super::attr::{AttrType, Attribute, CODECS, Presence};
use super::hook::Pred;
use super::names::path_of;
use super::{Fields, Result};
use crate::tablegen::Record;
use spirv::MemoryAccess;

const WORDS: [&str; 10] = ["Int32", "Int64", "Bool", "Float32", "Integers", "Text", "Id", "Absent", "Enum", "EnumById"];
/// The operand kinds that an instruction takes as the id of a constant.
const KINDS_BY_ID: [&str; 3] = ["Scope", "MemorySemantics", "CooperativeMatrixLayout"];

#[derive(Clone)]
pub struct Encoding {
    /// A variant of the runtime's `AttrWords`.
    pub words: &'static str,
    /// The path of its enum.
    pub enumeration: Option<String>,
    /// The flags of a memory operand that announce it, or zero.
    pub flags: u32,
}

impl Encoding {
    pub(super) const UNSTATED: Encoding = Encoding { words: "Unstated", enumeration: None, flags: 0 };

    pub(crate) fn is_unstated(&self) -> bool {
        self.words == Encoding::UNSTATED.words
    }
}

impl AttrType<'_> {
    /// Takes over the `spirvWords` and `spirvFlags` of `record`, where it sets them.
    pub(super) fn state_encoding(&mut self, record: Record<'_>) -> Result<()> {
        if let Some(words) = record.optional_text("spirvWords") {
            let fits = |known: &&str| *known == words && known.starts_with("Enum") == self.enumeration.is_some();
            let unknown = || {
                let message = format!("'{words}' is no encoding of {}", self.summary);
                record.field_error("spirvWords", message).suggesting(words, WORDS)
            };
            self.encoding.words = WORDS.into_iter().find(fits).ok_or_else(unknown)?;
        }
        if let Ok(flags) = record.int("spirvFlags") {
            self.encoding.flags =
                flags.try_into().map_err(|_| record.field_error("spirvFlags", "flags have 32 bits"))?;
        }
        Ok(())
    }

    fn spirv_kind(&self) -> Option<&str> {
        self.enumeration?.optional_text("spirvKind")
    }

    /// The words that its class implies. `None` if Rust code decides what it holds.
    fn implied_words(&self) -> Option<&'static str> {
        if self.enumeration.is_some() {
            let is_by_id = self.spirv_kind().is_some_and(|kind| KINDS_BY_ID.contains(&kind));
            return Some(if is_by_id { "EnumById" } else { "Enum" });
        }
        Some(match self.codec.replace(CODECS, "").as_str() {
            "I32" | "U32" => "Int32",
            "I64" => "Int64",
            "Bool" => "Bool",
            "F32" => "Float32",
            "Array" | "IntArray<32>" | "List<I32>" | "List<U32>" | "List<Any>" => "Integers",
            "Str" | "SymbolName" => "Text",
            "OfType" | "FlatSymbolRef" | "SymbolRef" => "Id",
            "Any" if admits_integers(&self.pred)? => "Int32",
            _ if self.has_own_codec => return None,
            _ if self.presence == Presence::Required => "Id",
            _ => "Absent",
        })
    }
}

/// Whether the test of a raw attribute is for integers. `None` unless it is made of the prelude's tests of kinds.
fn admits_integers(pred: &Pred) -> Option<bool> {
    match pred {
        Pred::All(parts) => parts.iter().try_fold(true, |all, part| Some(all & admits_integers(part)?)),
        Pred::Test(call) => match call.hook.path.strip_prefix("opwright::ir::predicate::")? {
            "is_typed" | "is_integer_attr" | "at_least" | "at_most" | "is_power_of_two" => Some(true),
            "is_dense" | "is_dictionary" | "is_affine_map" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

/// The encoding of each of an instruction's attributes.
pub(super) fn of_all(attrs: &[Attribute<'_>]) -> Result<Vec<Encoding>> {
    let of = |(index, Attribute { name, ty }): (usize, &Attribute<'_>)| {
        let mut encoding = Encoding { enumeration: ty.enumeration.map(path_of).transpose()?, ..ty.encoding.clone() };
        if let Some(words) = ty.implied_words().filter(|_| encoding.is_unstated()) {
            encoding.words = words;
        }
        // Defs that are older than `spirvFlags` give the parameters of a memory operand these names.
        let follows_access = attrs[..index].iter().any(|earlier| earlier.ty.spirv_kind() == Some("MemoryAccess"));
        if encoding.flags == 0 && follows_access && ty.presence != Presence::Required {
            encoding.flags = match *name {
                "alignment" | "source_alignment" => MemoryAccess::ALIGNED.bits(),
                "memory_scope" => (MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE).bits(),
                _ => 0,
            };
        }
        Ok(encoding)
    };
    attrs.iter().enumerate().map(of).collect()
}
