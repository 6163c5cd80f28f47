//! The descriptors of the enums, types and attributes that records define.

use super::{Attr, AttrKind, AttrSpec, Origin, Presence, Type, TypeKind};
use smallvec::SmallVec;
use std::any::Any;

/// Describes a `TypeDef` or an `AttrDef`. Generated code fills it in.
pub struct ParametricDef {
    /// `dialect.mnemonic`
    pub name: &'static str,
    /// The parameters, in storage order.
    pub params: &'static [AttrSpec],
    /// Its `text::Syntax`.
    #[doc(hidden)]
    pub syntax: &'static (dyn Any + Sync),
    /// Checks an instance, given as an attribute; a type is wrapped in one.
    #[doc(hidden)]
    pub verify: Option<fn(Attr) -> Result<(), String>>,
    /// Where the record stands.
    pub origin: Origin,
}

impl ParametricDef {
    fn canonical(&self, params: &[Option<Attr>]) -> SmallVec<[Option<Attr>; 8]> {
        self.params.iter().zip(params).map(|(spec, &param)| spec.canonical(param)).collect()
    }

    /// The type with these parameters, unchecked.
    #[doc(hidden)]
    pub fn make_type(&'static self, params: &[Option<Attr>]) -> Type {
        Type::get(TypeKind::Dialect { def: self, params: &self.canonical(params) })
    }

    /// The attribute with these parameters, unchecked.
    #[doc(hidden)]
    pub fn make_attr(&'static self, params: &[Option<Attr>]) -> Attr {
        Attr::get(AttrKind::Dialect { def: self, params: &self.canonical(params) })
    }

    /// Checks the parameters of `instance` against their constraints, and then runs the record's verifier.
    #[doc(hidden)]
    pub fn check(&self, instance: Attr, params: &[Option<Attr>]) -> Result<(), String> {
        for (spec, param) in self.params.iter().zip(params) {
            match param {
                Some(param) if !spec.admits(*param) => {
                    return Err(format!("'{}' of '{}' must be {}, but is {param}", spec.name, self.name, spec.summary));
                }
                None if matches!(spec.presence, Presence::Required) => {
                    return Err(format!("'{}' requires the parameter '{}'", self.name, spec.name));
                }
                _ => {}
            }
        }
        self.verify.map_or(Ok(()), |verify| verify(instance))
    }
}

/// How an enum is held as an attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EnumStorage {
    /// `#dialect.mnemonic<case>`
    Angled,
    /// `#dialect<mnemonic case>`
    Bare,
    /// A plain integer of this width.
    Integer(u32),
}

/// Describes an `EnumAttr`. Generated code fills it in.
pub struct EnumDef {
    /// `dialect.mnemonic`
    pub name: &'static str,
    /// Every case's spelling, with a space between each two. One string needs one relocation at start-up.
    #[doc(hidden)]
    pub spellings: &'static str,
    /// Each case's value, and where its spelling starts and ends. Of two with one value, the first is printed.
    #[doc(hidden)]
    pub cases: &'static [(u32, u16, u16)],
    /// What stands between flags; empty unless it is a bit enum.
    pub separator: &'static str,
    /// How it is held.
    pub storage: EnumStorage,
    /// Whether a number may stand for a case that has no name.
    pub open: bool,
}

impl EnumDef {
    /// The cases: spelling and value.
    pub fn cases(&self) -> impl DoubleEndedIterator<Item = (&'static str, u32)> + '_ {
        self.cases.iter().map(|&(value, start, end)| (&self.spellings[start.into()..end.into()], value))
    }

    /// The value of one case.
    pub fn value_of(&self, spelling: &str) -> Option<u32> {
        let all = self.spellings.as_bytes();
        self.cases.iter().find(|case| &all[case.1.into()..case.2.into()] == spelling.as_bytes()).map(|case| case.0)
    }

    /// The spelling of the case with exactly this value.
    pub fn spelling_of(&self, value: u32) -> Option<&'static str> {
        self.cases.iter().find(|case| case.0 == value).map(|case| &self.spellings[case.1.into()..case.2.into()])
    }

    /// Appends `value` as text: a case, flags with their separator, or a number for what has no name.
    fn write(&self, value: u32, out: &mut String) {
        if let Some(spelling) = self.spelling_of(value) {
            return out.push_str(spelling);
        }
        let mut rest = value;
        for (spelling, bit) in self.cases().filter(|_| !self.separator.is_empty()) {
            if bit.is_power_of_two() && rest & bit != 0 {
                out.push_str(if rest == value { "" } else { self.separator });
                out.push_str(spelling);
                rest &= !bit;
            }
        }
        if rest != 0 || value == 0 {
            out.push_str(if rest == value { "" } else { self.separator });
            out.push_str(&rest.to_string());
        }
    }

    /// `value` as text.
    pub fn spell(&self, value: u32) -> String {
        let mut text = String::new();
        self.write(value, &mut text);
        text
    }

    /// `value` as an attribute.
    pub fn encode(&'static self, value: u32) -> Attr {
        Attr::get(match self.storage {
            EnumStorage::Integer(width) => AttrKind::Integer { ty: Type::int(width), value: value.into() },
            _ => AttrKind::Enum { def: self, value },
        })
    }

    /// The value of `attr`, if it is one of this enum.
    #[inline]
    pub fn decode(&self, attr: Attr) -> Option<u32> {
        match *attr.kind() {
            AttrKind::Enum { def, value } if def == self => Some(value),
            AttrKind::Integer { ty, .. } if self.storage == EnumStorage::Integer(ty.width()?) && ty.is_signless() => {
                let value = u32::try_from(attr.as_uint()?).ok()?;
                let known_bits = || self.cases.iter().fold(0, |all, case| all | case.0);
                let named =
                    self.spelling_of(value).is_some() || !self.separator.is_empty() && value & !known_bits() == 0;
                (self.open || named).then_some(value)
            }
            _ => None,
        }
    }
}

/// What every generated enum implements. Each is a `u32` with a constant for every case.
pub trait Enum: Copy + 'static {
    /// Its descriptor.
    fn def() -> &'static EnumDef;
    /// The case or flags with this number.
    fn from_value(value: u32) -> Self;
    /// Its number.
    fn value(self) -> u32;

    /// The case with this spelling.
    fn from_spelling(spelling: &str) -> Option<Self> {
        Self::def().value_of(spelling).map(Self::from_value)
    }

    /// Its spelling; nothing for a number or a set of flags that has no name.
    fn spelling(self) -> &'static str {
        Self::def().spelling_of(self.value()).unwrap_or("")
    }

    /// Its value in `attr`, if that is one of this enum.
    fn from_attr(attr: Attr) -> Option<Self> {
        Self::def().decode(attr).map(Self::from_value)
    }

    /// It, as an attribute.
    fn attr(self) -> Attr {
        Self::def().encode(self.value())
    }

    /// Whether every flag of `flags` is set.
    fn contains(self, flags: Self) -> bool {
        self.value() & flags.value() == flags.value()
    }
}

super::def::compared_by_address!(ParametricDef, EnumDef);
