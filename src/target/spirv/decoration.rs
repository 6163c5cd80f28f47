//! Decorations as attributes: the names and the values, in both directions.
//!
//! The name is the decoration's in snake case, or `decoration_N`. The value is `unit` for no operand, an `i32` for one
//! word, a string for `OpDecorateString`, MLIR's own attribute for the few that have one, and else an array of
//! literals. A decoration that is given several times is an array of such arrays.

use crate::dialect::spirv::*;
use crate::ir::{Attr, AttrKind, Enum, Name, Type};
use rustc_hash::FxHashMap;
use std::sync::{LazyLock, OnceLock};

pub(super) fn name_of(decoration: Decoration) -> Name {
    static NAMES: [OnceLock<Name>; 64] = [const { OnceLock::new() }; 64];
    let name = || Decoration::def().spelling_of(decoration.0).map_or_else(|| numbered(decoration), snake_case);
    NAMES.get(decoration.0 as usize).map_or_else(name, |known| *known.get_or_init(name))
}

fn snake_case(spelling: &str) -> Name {
    let (bytes, mut name) = (spelling.as_bytes(), String::new());
    for (index, &byte) in bytes.iter().enumerate() {
        let follows_word = index > 0 && !bytes[index - 1].is_ascii_uppercase();
        let starts_word = index > 0 && bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase);
        if byte.is_ascii_uppercase() && (follows_word || starts_word) {
            name.push('_');
        }
        name.push(byte.to_ascii_lowercase().into());
    }
    Name::new(&name)
}

/// The name for a decoration that has none, or whose own is that of a declared attribute.
pub(super) fn numbered(decoration: Decoration) -> Name {
    Name::new(&format!("decoration_{}", decoration.0))
}

pub(super) fn named(name: &str) -> Option<Decoration> {
    static BY_LETTERS: LazyLock<FxHashMap<String, u32>> =
        LazyLock::new(|| Decoration::def().cases().map(|(spelling, value)| (spelling.to_lowercase(), value)).collect());
    match name {
        "binding" => Some(Decoration::Binding),
        "descriptor_set" => Some(Decoration::DescriptorSet),
        "built_in" => Some(Decoration::BuiltIn),
        "no_contraction" => Some(Decoration::NoContraction),
        "sym_name" | "type" | "function_type" | "function_control" => None,
        _ => (name.strip_prefix("decoration_").and_then(|number| number.parse().ok()))
            .or_else(|| BY_LETTERS.get(&name.replace('_', "")).copied())
            .or_else(|| Decoration::def().value_of(name))
            .map(Decoration),
    }
}

/// Literal words, as an entry of `literals`.
pub(super) fn words(words: &[u32]) -> Attr {
    let values: Vec<_> = words.iter().map(|&word| i64::from(word as i32)).collect();
    Attr::get(AttrKind::DenseArray { element: Type::I32, values: &values })
}

fn words_in(literal: Attr) -> &'static [i64] {
    if let AttrKind::DenseArray { values, .. } = *literal.kind() { values } else { &[] }
}

/// The attribute for the uses of one decoration on one id, each given by its literals.
pub(super) fn value_of(decoration: Decoration, uses: &[Vec<Attr>]) -> Attr {
    let cache_control = |literals: &Vec<Attr>| match (decoration, words_in(*literals.first()?)) {
        (Decoration::CacheControlLoadINTEL, &[level, how @ 0..5]) => {
            Some(CacheControlLoadINTELAttr::get(level as u32, LoadCacheControl(how as u32)).attr())
        }
        (Decoration::CacheControlStoreINTEL, &[level, how @ 0..4]) => {
            Some(CacheControlStoreINTELAttr::get(level as u32, StoreCacheControl(how as u32)).attr())
        }
        _ => None,
    };
    if let Some(controls) = uses.iter().map(cache_control).collect::<Option<Vec<_>>>() {
        return Attr::array(&controls);
    }
    let [literals] = uses else {
        return Attr::array(&uses.iter().map(|literals| Attr::array(literals)).collect::<Vec<_>>());
    };
    match (decoration, &literals[..], literals.last().map_or(&[][..], |&last| words_in(last))) {
        (_, [], _) => Attr::unit(),
        (Decoration::BuiltIn, [_], &[word]) => Attr::string(&BuiltIn(word as u32).to_string()),
        (Decoration::FPFastMathMode, [_], &[word]) => FPFastMathMode(word as u32).attr(),
        (Decoration::FPRoundingMode, [_], &[word]) => FPRoundingMode(word as u32).attr(),
        (Decoration::LinkageAttributes, [name, _], &[word]) => {
            LinkageAttributesAttr::get(name.as_str().unwrap_or(""), LinkageType(word as u32)).attr()
        }
        (_, [_], &[word]) => Attr::i32(word as i32),
        (_, &[text], _) if text.as_str().is_some() => text,
        _ => Attr::array(literals),
    }
}

/// The inverse of [`value_of`].
pub(super) fn uses_in(decoration: Decoration, value: Attr) -> Result<Vec<Vec<Attr>>, String> {
    let one_word = |word: u32| Ok(vec![vec![words(&[word])]]);
    let several = |item: &Attr| {
        (item.as_array().map(<[Attr]>::to_vec))
            .or_else(|| {
                CacheControlLoadINTELAttr::cast(*item).map(|it| vec![words(&[it.cache_level(), it.control().0])])
            })
            .or_else(|| {
                CacheControlStoreINTELAttr::cast(*item).map(|it| vec![words(&[it.cache_level(), it.control().0])])
            })
    };
    match *value.kind() {
        AttrKind::Unit => Ok(vec![Vec::new()]),
        AttrKind::Integer { value, .. } if (i32::MIN.into()..=u32::MAX.into()).contains(&value) => {
            one_word(value as u32)
        }
        AttrKind::Enum { value, .. } => one_word(value),
        AttrKind::String(name) if decoration == Decoration::BuiltIn => {
            let known = BuiltIn::def().value_of(name.as_str()).or_else(|| name.as_str().parse().ok());
            let help = || crate::ir::did_you_mean(name.as_str(), BuiltIn::def().cases().map(|case| case.0));
            one_word(known.ok_or_else(|| format!("has the unknown built-in '{name}'{}", help()))?)
        }
        AttrKind::String(_) => Ok(vec![vec![value]]),
        AttrKind::Array(items) => {
            Ok(items.iter().map(several).collect::<Option<_>>().unwrap_or_else(|| vec![items.to_vec()]))
        }
        _ => match LinkageAttributesAttr::cast(value) {
            Some(linkage) => Ok(vec![vec![Attr::string(linkage.linkage_name()), words(&[linkage.linkage_type().0])]]),
            None => Err(format!("cannot have {value} as the value of the decoration {decoration}")),
        },
    }
}
