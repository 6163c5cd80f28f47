//! How an attribute stands in a SPIR-V instruction: what follows from its class, where its record states nothing.

use super::attr::{AttrType, Attribute, CODECS, Encoding, Presence};
use super::hook::Pred;
use super::names::path_of;
use super::{Fields, Result};
use spirv::MemoryAccess;

/// The operand kinds that an instruction takes as the id of a constant.
const KINDS_BY_ID: [&str; 3] = ["Scope", "MemorySemantics", "CooperativeMatrixLayout"];

impl AttrType<'_> {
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
