//! Enums, and the types and attributes that `TypeDef` and `AttrDef` define.

use super::attribute::{Declared, Spelling, enum_of, number, of_class};
use super::translator::{Translator, class_name, full_name, quoted, summary};
use super::vocabulary::builtin;
use crate::model::names::{camel_case, is_identifier};
use crate::model::{Fields, Result};
use crate::tablegen::{Record, Value};

/// The cases of an enum as a list of ours, and whether each is a keyword. `None` if one does not fit 32 bits.
fn cases(enumeration: Record<'_>) -> Option<(String, bool)> {
    let mut known: Vec<(&str, String, u32)> = Vec::new();
    for case in enumeration.defs("enumerants").ok()? {
        let (spelling, mut symbol) = (case.optional_text("str")?, camel_case(case.optional_text("symbol")?));
        while symbol.is_empty() || known.iter().any(|other| other.1 == symbol) {
            symbol.push('X');
        }
        let value = case.int("value").ok()?.try_into().ok()?;
        known.extend(known.iter().all(|other| other.0 != spelling).then_some((spelling, symbol, value)));
    }
    let list = known
        .iter()
        .map(|(spelling, symbol, value)| format!("EnumCase<{}, {value}, {}>", quoted(spelling), quoted(symbol)));
    let are_keywords = known.iter().all(|case| is_identifier(&case.0.replace('.', "_")) && !case.0.starts_with('.'));
    Some((format!("[{}]", list.collect::<Vec<_>>().join(", ")), are_keywords))
}

fn enum_body(enumeration: Record<'_>, storage: &str) -> [String; 2] {
    [
        format!("storage = {}", quoted(storage)),
        format!("separator = {}", quoted(enumeration.optional_text("separator").unwrap_or_default())),
    ]
}

impl<'r> Translator<'r> {
    pub fn parametrics(&mut self) -> Result<()> {
        self.records.derived_from("AttrOrTypeDef").try_for_each(|record| self.parametric(record).map(drop))
    }

    /// An enum that is held as an integer.
    pub fn integer_enum(&mut self, enumeration: Record<'r>) -> Result<Declared> {
        let width = enumeration.int("bitwidth")?;
        let Some((cases, are_keywords)) = cases(enumeration).filter(|_| [8, 16, 32, 64].contains(&width)) else {
            return Ok(Declared::unknown());
        };
        let def = match self.made.get(&enumeration) {
            Some(Some(def)) => def.clone(),
            _ => {
                let dialect = self.home_of_enums();
                let def = self.fresh_name(&dialect, class_name(enumeration));
                let parents = format!("EnumAttr<{dialect}, \"\", {cases}, {}>, Ported", quoted(&summary(enumeration)));
                self.define(&def, enumeration, &parents, &enum_body(enumeration, &format!("i{width}")));
                self.made.insert(enumeration, Some(def.clone()));
                def
            }
        };
        Ok(Declared {
            def,
            spelling: if are_keywords && !enumeration.is_a("BitEnumBase") { Spelling::Plain } else { Spelling::Quoted },
        })
    }

    /// The def of ours for a `TypeDef` or an `AttrDef`. It has none if it has no mnemonic, or if a built-in dialect lacks it.
    pub fn parametric(&mut self, record: Record<'r>) -> Result<Option<String>> {
        if let Some(made) = self.made.get(&record) {
            return Ok(made.clone());
        }
        let is_first = |name: &String| {
            !self.made.iter().any(|(other, made)| {
                made.is_some() && other.is_a("AttrOrTypeDef") && full_name(*other).as_ref() == Some(name)
            })
        };
        let made = match (self.dialect(record.def("dialect")?), full_name(record).filter(is_first)) {
            (Some((dialect, false)), Some(name)) => {
                self.made.insert(record, None);
                Some(self.new_parametric(record, &dialect, &name)?)
            }
            _ => self.built_in(record),
        };
        self.made.insert(record, made.clone());
        Ok(made)
    }

    fn new_parametric(&mut self, record: Record<'r>, dialect: &str, name: &str) -> Result<String> {
        let (mnemonic, text) = (quoted(record.text("mnemonic")?), quoted(&summary(record)));
        let written: String = record.optional_text("assemblyFormat").unwrap_or_default().split_whitespace().collect();
        let storage = [("$value", "bare"), ("`<`$value`>`", "angled")].into_iter().find(|each| each.0 == written);
        if let (Some(enumeration), Some((_, storage))) = (record.optional_def("enum"), storage)
            && let Some((cases, true)) = cases(enumeration)
        {
            let def = self.fresh_name(dialect, class_name(enumeration));
            self.define(
                &def,
                record,
                &format!("EnumAttr<{dialect}, {mnemonic}, {cases}, {text}>, Ported"),
                &enum_body(enumeration, storage),
            );
            return Ok(def);
        }
        let (mut parameters, mut obstacle, mut own_type) = (Vec::new(), None, "");
        for (value, parameter) in record.dag("parameters")?.args {
            let parameter = parameter.ok_or_else(|| record.field_error("parameters", "each parameter needs a name"))?;
            if matches!(value, Value::Def(def) if def.is_a("AttributeSelfTypeParameter")) {
                own_type = parameter;
                continue;
            }
            let declared = self.parameter(&value, record)?;
            obstacle = obstacle
                .or((declared.spelling == Spelling::Unknown)
                    .then(|| format!("its parameter '{parameter}' is read by C++")));
            parameters.push((parameter, declared));
        }
        let format = match (self.supplied("SupplyFormat", name), record.optional_text("assemblyFormat")) {
            (Some(format), _) => Ok(format.to_owned()),
            (None, Some(format)) => obstacle.map_or_else(|| self.format(format, &parameters, &[], &[]), Err),
            (None, None) if parameters.is_empty() && !record.flag("hasCustomAssemblyFormat") => Ok(String::new()),
            (None, None) => Err("its parser is C++".to_owned()),
        };
        let mut list: Vec<_> = parameters.iter().map(|(name, declared)| format!("{}:${name}", declared.def)).collect();
        list.extend((!own_type.is_empty()).then(|| "OptionalAttr<TypeAttr>:$own_type".to_owned()));
        let mut body = vec![format!("parameters = (ins {})", list.join(", "))];
        body.push(match format {
            Ok(format) if own_type.is_empty() => format!("assemblyFormat = {}", quoted(&format)),
            Ok(format) if !format.contains(&format!("${own_type}")) => {
                format!("assemblyFormat = {}", quoted(&(format + " (`:` $own_type^)?")))
            }
            Ok(_) => "obstacle = \"its format has its own type\"".to_owned(),
            Err(obstacle) => format!("obstacle = {}", quoted(&obstacle)),
        });
        self.verifier(record, name, record.flag("genVerifyDecl"), &mut body);
        let (def, class) =
            (self.fresh_name(dialect, class_name(record)), if record.is_a("TypeDef") { "TypeDef" } else { "AttrDef" });
        self.define(&def, record, &format!("{class}<{dialect}, {mnemonic}, {text}>, Ported"), &body);
        Ok(def)
    }

    /// Adds the verifier that is supplied for `name`, or notes that its own is skipped.
    pub fn verifier(&mut self, record: Record<'r>, name: &str, has_own: bool, body: &mut Vec<String>) {
        match self.supplied("SupplyVerifier", name) {
            Some(path) => body.push(format!("verifier = {}", quoted(path))),
            None if has_own => self.skip(record, format!("the verifier of '{name}' is C++, and is skipped")),
            None => {}
        }
    }

    fn parameter(&mut self, value: &Value<'r>, owner: Record<'r>) -> Result<Declared> {
        let record = match *value {
            Value::String(ty) => return self.of_cpp_type(ty),
            Value::Def(record) => record,
            _ => return Ok(Declared::unknown()),
        };
        if record.is_a("Attr") {
            return self.attribute(record, owner, true);
        } else if record.is_a("TypeConstraint") {
            let may_be_stripped = self.class(record.text("cppType")?, "TypeDef").is_some();
            return Ok(if may_be_stripped {
                Declared::unknown()
            } else {
                Declared::plain(format!("TypeAttrOf<{}>", self.type_constraint(record, owner)?))
            });
        }
        let ty = record.optional_text("cppType").unwrap_or_default();
        let ty = ty.strip_prefix("std::optional<").and_then(|inner| inner.strip_suffix('>')).unwrap_or(ty);
        let declared = match record.optional_text("parser") {
            Some(_) if !record.is_a("EnumParameter") => Declared::unknown(),
            _ => self.of_cpp_type(ty)?,
        };
        let default = record.optional_text("defaultValue").filter(|value| !value.is_empty());
        Ok(if default.is_some() {
            declared.or_default(default, self.class(ty, "EnumInfo").and_then(enum_of))
        } else {
            declared
        })
    }

    fn of_cpp_type(&mut self, ty: &str) -> Result<Declared> {
        let ty = ty.trim();
        let list = ty.split_once('<').filter(|(class, _)| matches!(builtin(class), Some("ArrayRef" | "SmallVector")));
        if let Some(element) =
            list.and_then(|(_, rest)| rest.strip_suffix('>')).filter(|element| !element.contains('<'))
        {
            let each = self.of_cpp_type(element)?;
            return Ok(if each.spelling == Spelling::Plain {
                Declared::plain(format!("PortedList<{}>", each.def))
            } else {
                Declared::unknown()
            });
        } else if let Some(enumeration) = self.class(ty, "EnumInfo") {
            let declared = self.integer_enum(enumeration)?;
            // Here flags stand bare, with their separator.
            let is_bare = cases(enumeration).is_some_and(|cases| cases.1) && declared.spelling == Spelling::Quoted;
            return Ok(if is_bare { Declared::plain(declared.def) } else { declared });
        } else if let Some(def) = number(ty).or_else(|| of_class(ty)) {
            return Ok(Declared::plain(def));
        } else if ty == "std::string" || builtin(ty) == Some("StringRef") {
            return Ok(Declared::plain("StrAttr"));
        }
        let test = self.expression(&format!("isa<{ty}>($_self)"), None);
        let (test, is_known) = (format!("PortedTest<{}>", quoted(&test.text)), test.unknown.is_none());
        Ok(
            match self
                .class(ty, "AttrOrTypeDef")
                .filter(|class| full_name(*class).is_some_and(|name| !name[1..].starts_with("builtin.")))
            {
                Some(class) if class.is_a("AttrDef") => {
                    self.parametric(class)?.map_or_else(Declared::unknown, Declared::plain)
                }
                None if is_known && ty.ends_with("Type") => {
                    Declared::plain(format!("TypeAttrOf<TypeConstraint<{test}, {}>>", quoted(&format!("a {ty}"))))
                }
                None if is_known => Declared::plain(format!("RawAttr<{}, {test}>", quoted(&format!("a {ty}")))),
                _ => Declared::unknown(),
            },
        )
    }
}
