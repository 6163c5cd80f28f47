//! The attributes and properties of ops: which of our codecs stores and spells each.

use super::predicate::described;
use super::translator::{Translator, quoted};
use super::vocabulary::{builtin, dense_element};
use crate::model::{Fields, Result};
use crate::tablegen::Record;

/// How a format of ours must write a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Plain,
    /// An enum that has cases, or sets of them, which are no keywords.
    Quoted,
    /// Only the group around it can stand for it.
    Flag,
    /// It has a form in ODS that we lack.
    Unknown,
}

pub(super) struct Declared {
    /// An `Attr` of ours.
    pub def: String,
    pub spelling: Spelling,
}

impl Declared {
    pub fn plain(def: impl Into<String>) -> Declared {
        Declared { def: def.into(), spelling: Spelling::Plain }
    }

    pub fn unknown() -> Declared {
        Declared { def: "AnyAttr".to_owned(), spelling: Spelling::Unknown }
    }

    /// With the default that the C++ `value` is, if that is a literal or a case of `enumeration`. Else optional.
    pub fn or_default(self, value: Option<&str>, enumeration: Option<Record<'_>>) -> Declared {
        let def = match value.and_then(|value| literal(value, enumeration)) {
            Some(text) => format!("PortedDefault<{}, {}>", self.def, quoted(&text)),
            None => format!("OptionalAttr<{}>", self.def),
        };
        Declared { def, ..self }
    }
}

/// A C++ value as a default or a pattern of ours spells it.
pub(super) fn literal(value: &str, enumeration: Option<Record<'_>>) -> Option<String> {
    let value = value.trim();
    if let Some(enumeration) = enumeration {
        let cases = enumeration.defs("enumerants").ok()?;
        let spelling = |path: &str| {
            cases
                .iter()
                .find(|case| case.optional_text("symbol") == path.trim().rsplit("::").next())?
                .optional_text("str")
        };
        return value.split('|').map(spelling).collect::<Option<Vec<_>>>().map(|flags| flags.join("|"));
    }
    let string =
        value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|text| !text.contains(['\\', '"']));
    let list = || Some(format!("[{}]", value.strip_prefix('{')?.strip_suffix('}')?));
    let number = Some(value.trim_end_matches(['u', 'U', 'l', 'L', 'f']))
        .filter(|digits| digits.parse::<f64>().is_ok_and(f64::is_finite));
    string.or(number).or(["true", "false"].contains(&value).then_some(value)).map(str::to_owned).or_else(list)
}

/// The codec for a C++ number.
pub(super) fn number(ty: &str) -> Option<String> {
    let sized = |name: &str| name.strip_prefix("int")?.strip_suffix("_t")?.parse::<u32>().ok();
    Some(match ty {
        "bool" => "BoolAttr".to_owned(),
        "float" => "F32Attr".to_owned(),
        "double" => "F64Attr".to_owned(),
        "int" => integer(32),
        "unsigned" | "uint32_t" => "U32Attr".to_owned(),
        "size_t" => integer(64),
        _ => integer(sized(ty.trim_start_matches('u'))?),
    })
}

fn integer(width: u32) -> String {
    if [32, 64].contains(&width) { format!("I{width}Attr") } else { format!("PortedInteger<{width}, \"i\">") }
}

/// The codec for a class of builtin attributes that has a spelling of its own.
pub(super) fn of_class(class: &str) -> Option<String> {
    let element = dense_element(class)?;
    Some(format!("Ported{}<{}>", if element.starts_with('F') { "Floats" } else { "Integers" }, &element[1..]))
}

/// What `OptionalAttr` and its kin are around.
pub(super) fn base(attr: Record<'_>) -> Record<'_> {
    std::iter::successors(Some(attr), |attr| attr.optional_def("baseAttr"))
        .take(100)
        .last()
        .expect("it starts with one")
}

/// The `EnumInfo` of an attribute or a property.
pub(super) fn enum_of(record: Record<'_>) -> Option<Record<'_>> {
    record.optional_def("enum").or(record.is_a("EnumInfo").then_some(record))
}

impl<'r> Translator<'r> {
    /// An attribute of `op`. Unless `elides`, one that is optional keeps a value that equals its default.
    pub fn attribute(&mut self, attr: Record<'r>, op: Record<'r>, elides: bool) -> Result<Declared> {
        let (base, is_optional) = (base(attr), attr.flag("isOptional"));
        let mut declared = self.stored(base)?;
        let is_own = (base.is_a("AttrDef") || base.is_a("EnumInfo")) && declared.spelling != Spelling::Unknown;
        // The wrappers that add no condition have the predicate of what they are around.
        let wrappers = std::iter::successors(Some(attr), |attr| attr.optional_def("baseAttr")).take(100);
        let tested = wrappers
            .take_while(|each| each.get("predicate") == attr.get("predicate"))
            .last()
            .expect("it starts with one");
        if declared.def != "UnitAttr" && !(is_own && tested == base) {
            let parents =
                format!("WrappedAttr<{}, {}, {}>", declared.def, self.test(tested, op)?, quoted(&described(attr)));
            declared.def = self.constraint(op, parents);
        }
        let default = attr.optional_text("defaultValue").filter(|value| !value.is_empty());
        Ok(match declared.def == "UnitAttr" || default.is_none() && !is_optional {
            true => declared,
            false => declared.or_default(default.filter(|_| elides || !is_optional), enum_of(base)),
        })
    }

    pub fn stored(&mut self, attr: Record<'r>) -> Result<Declared> {
        let class = attr.optional_text("storageType").unwrap_or_default().trim();
        if attr.is_a("EnumInfo") {
            return self.integer_enum(attr);
        } else if let Some(defined) = attr
            .is_a("AttrDef")
            .then_some(attr)
            .or_else(|| self.class(class, "AttrDef").filter(|_| builtin(class).is_none()))
        {
            let is_builtin =
                defined.optional_def("dialect").and_then(|dialect| dialect.optional_text("name")) == Some("builtin");
            if !is_builtin {
                return Ok(self.parametric(defined)?.map_or_else(Declared::unknown, Declared::plain));
            }
        }
        let ty = attr
            .optional_def("valueType")
            .filter(|ty| ty.optional_text("builderCall").is_some_and(|call| !call.is_empty()));
        let width = ty.and_then(|ty| u32::try_from(ty.int("bitwidth").ok()?).ok());
        let own = match (builtin(class).unwrap_or_default(), ty, width) {
            ("IntegerAttr", Some(ty), Some(width @ 1..=127)) if ty.is_a("I") => integer(width),
            ("IntegerAttr", Some(ty), Some(width @ 1..=127)) => {
                format!("PortedInteger<{width}, \"{}\">", if ty.is_a("UI") { "u" } else { "s" })
            }
            ("IntegerAttr", Some(ty), None) if ty.name() == "Index" => "IndexAttr".to_owned(),
            ("FloatAttr", _, Some(width @ (32 | 64))) => format!("F{width}Attr"),
            ("IntegerAttr" | "FloatAttr", Some(_), _) => return Ok(Declared::unknown()),
            ("StringAttr", ..) if attr.name() == "SymbolNameAttr" => attr.name().to_owned(),
            ("StringAttr", ..) => "StrAttr".to_owned(),
            (
                name @ ("BoolAttr" | "UnitAttr" | "TypeAttr" | "ArrayAttr" | "FlatSymbolRefAttr" | "SymbolRefAttr"),
                ..,
            ) => name.to_owned(),
            _ => of_class(class).unwrap_or_else(|| "AnyAttr".to_owned()),
        };
        Ok(Declared::plain(own))
    }

    /// A property, as the attribute that stands for it in the generic form.
    pub fn property(&mut self, property: Record<'r>, op: Record<'r>) -> Result<Declared> {
        let wraps = |each: &Record<'r>| each.optional_def("baseProperty").filter(|_| !each.is_a("OptionalProp"));
        let base = std::iter::successors(Some(property), wraps).take(100).last().expect("it starts with one");
        let storage = base.optional_text("storageType").unwrap_or_default().trim();
        let element = storage.split_once("SmallVector<").and_then(|(_, rest)| rest.strip_suffix('>'));
        let mut declared = match enum_of(base) {
            _ if base.is_a("_cls_UnitProp") => {
                return Ok(Declared { def: "PortedFlag".to_owned(), spelling: Spelling::Flag });
            }
            Some(_) if base.is_a("EnumPropWithAttrForm") || base.is_a("NamedEnumProp") => Declared::unknown(),
            Some(enumeration) => self.integer_enum(enumeration)?,
            None if base.is_a("_cls_StringProp") => Declared::plain("StrAttr"),
            None if base.is_a("IntProp") => number(storage).map_or_else(Declared::unknown, Declared::plain),
            None if base.is_a("ArrayProp") => match element.and_then(|element| Some((element, number(element)?))) {
                Some((element, _))
                    if base.is_a("IntArrayProp") && element.starts_with("int") && element.ends_with("_t") =>
                {
                    Declared::plain(format!("PortedIntegers<{}>", &element[3..element.len() - 2]))
                }
                Some((_, each)) => Declared::plain(format!("ArrayOfAttr<{each}>")),
                None if element == Some("std::string") => Declared::plain("ArrayOfAttr<StrAttr>"),
                None => Declared::unknown(),
            },
            None => Declared::unknown(),
        };
        if property.is_a("ConfinedProp") && declared.spelling != Spelling::Unknown {
            // Its predicate is about the value, and not about the attribute.
            let formula = format!(
                "(let (getValue $0 ) {} )",
                self.lenient_formula(property, op, None)?.replace("$1", "$2").replace("$0", "$1")
            );
            let parents = format!(
                "WrappedAttr<{}, PortedTest<{}>, {}>",
                declared.def,
                quoted(&formula),
                quoted(&described(property))
            );
            declared.def = self.constraint(op, parents);
        }
        let default = property.optional_text("defaultValue").filter(|value| !value.is_empty());
        Ok(if default.is_some() || declared.spelling == Spelling::Unknown {
            declared.or_default(default, enum_of(base))
        } else {
            declared
        })
    }
}
