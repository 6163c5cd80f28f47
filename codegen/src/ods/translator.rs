//! The state of one translation: the text so far, the names that records have been given, and what has been left out.

use crate::diagnostic::{Error, Place};
use crate::model::names::camel_case;
use crate::model::{Fields, Result};
use crate::tablegen::{Record, Records};
use rustc_hash::{FxHashMap, FxHashSet};

const SUPPLIES: [&str; 4] = ["SupplyVerifier", "SupplyFormat", "SupplyDirective", "SupplyPredicate"];

pub(super) struct Translation {
    pub text: String,
    /// For the name of each def, where the record that it stands for is.
    pub places: Vec<(String, Place)>,
    pub skipped: Vec<Error>,
}

pub(super) struct Translator<'r> {
    pub records: &'r Records,
    out: Translation,
    /// Our defs of the built-in dialects, by `dialect.op`, `!dialect.type`, `#dialect.attribute` and the dialect's name.
    built_in: FxHashMap<String, &'r str>,
    /// The def for each of the other dialects, and the one that has what belongs to none.
    dialects: FxHashMap<&'r str, String>,
    pub main: String,
    /// What each record has become, or `None` if it cannot be translated or is being so.
    pub made: FxHashMap<Record<'r>, Option<String>>,
    /// The defs of constraints, by what follows their name.
    constraints: FxHashMap<String, String>,
    names: FxHashSet<String>,
    noted: FxHashSet<(Record<'r>, String)>,
    /// The types, attributes, enums and ops, by the last part of the name of their C++ class.
    pub classes: FxHashMap<&'r str, Vec<(String, Record<'r>)>>,
}

/// A string of TableGen.
pub(super) fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    format!("\"{}\"", escaped.replace(char::is_control, " "))
}

/// Its summary, on one line.
pub(super) fn summary(record: Record<'_>) -> String {
    record.optional_text("summary").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `dialect.op`, `!dialect.type` or `#dialect.attribute`, by the fields of either ODS or our defs.
pub(super) fn full_name(record: Record<'_>) -> Option<String> {
    let dialect = record.optional_def("opDialect").or(record.optional_def("dialect"))?.optional_text("name")?;
    let (sigil, field) =
        if record.is_a("Op") { ("", "opName") } else { (if record.is_a("TypeDef") { "!" } else { "#" }, "mnemonic") };
    Some(format!("{sigil}{dialect}.{}", record.optional_text(field).filter(|name| !name.is_empty())?))
}

/// An op's class is its def's name after the first `_`.
pub(super) fn class_name(record: Record<'_>) -> &str {
    let of_op = || record.name().split_once('_').map_or(record.name(), |(_, rest)| rest);
    record.optional_text("cppClassName").or(record.optional_text("className")).unwrap_or_else(of_op)
}

impl<'r> Translator<'r> {
    pub fn new(records: &'r Records, ours: &'r Records, text: String) -> Result<Translator<'r>> {
        let named = ["Op", "Parametric", "EnumAttr"].into_iter().flat_map(|class| ours.derived_from(class));
        let named = named
            .filter(|record| !record.is_anonymous())
            .filter_map(|record| Some((full_name(record)?, record.name())));
        let dialects = ours
            .derived_from("Dialect")
            .filter_map(|record| Some((record.optional_text("name")?.to_owned(), record.name())));
        let mut classes = FxHashMap::<_, Vec<_>>::default();
        for record in ["AttrOrTypeDef", "EnumInfo", "Op"].into_iter().flat_map(|class| records.derived_from(class)) {
            let path = record.optional_text("cppType").map(str::to_owned);
            let path =
                path.or_else(|| Some(format!("{}::{}", record.optional_text("cppNamespace")?, class_name(record))));
            classes.entry(class_name(record)).or_default().extend(path.map(|path| (path, record)));
        }
        let (out, built_in) =
            (Translation { text, places: Vec::new(), skipped: Vec::new() }, named.chain(dialects).collect());
        let (dialects, main, made, constraints, names, noted) = Default::default();
        let mut translator =
            Translator { records, out, built_in, dialects, main, made, constraints, names, noted, classes };
        translator.check_supplies()?;
        translator.dialects()?;
        Ok(translator)
    }

    fn check_supplies(&self) -> Result<()> {
        let all = || {
            ["Op", "AttrOrTypeDef"].into_iter().flat_map(|class| self.records.derived_from(class)).filter_map(full_name)
        };
        for record in SUPPLIES.into_iter().flat_map(|class| self.records.derived_from(class)) {
            let subject = record.text("subject")?;
            let is_known = match record.is_a("SupplyPredicate") {
                true => self.records.def(subject).is_some_and(|def| def.is_a("Constraint")),
                false => record.is_a("SupplyDirective") || all().any(|name| name == subject),
            };
            if !is_known {
                return Err(record.error(format!("nothing that can be supplied so is named '{subject}'")));
            }
        }
        Ok(())
    }

    /// What a record of `class` supplies for `subject`.
    pub fn supplied(&self, class: &str, subject: &str) -> Option<&'r str> {
        self.records
            .derived_from(class)
            .find(|record| record.optional_text("subject") == Some(subject))?
            .optional_text("supplied")
    }

    fn dialects(&mut self) -> Result<()> {
        let parts = ["AttrOrTypeDef", "Op"].into_iter().flat_map(|class| self.records.derived_from(class));
        let mut used: Vec<_> =
            parts.filter_map(|record| record.optional_def("opDialect").or(record.optional_def("dialect"))).collect();
        used.retain(|dialect| dialect.optional_text("name").is_some_and(|name| !self.built_in.contains_key(name)));
        // The dialect of the last op is what the file is about.
        for dialect in used.into_iter().rev() {
            let name = dialect.text("name")?;
            if self.dialects.contains_key(name) {
                continue;
            }
            let (def, is_main) = (format!("Ported{}", camel_case(name).replace('_', "")), self.main.is_empty());
            let keeps_unknown = |class: &str, flag: &str| {
                !dialect.flag(flag)
                    || !self.records.derived_from(class).any(|each| each.optional_def("dialect") == Some(dialect))
            };
            let body = [
                format!("rustModule = {}", quoted(&if is_main { String::new() } else { format!("crate::{name}") })),
                format!("keepsUnknownTypes = {}", keeps_unknown("TypeDef", "useDefaultTypePrinterParser")),
                format!("keepsUnknownAttrs = {}", keeps_unknown("AttrDef", "useDefaultAttributePrinterParser")),
            ];
            self.define(&def, dialect, &format!("Dialect<{}, {}>", quoted(name), quoted(&summary(dialect))), &body);
            self.main.extend(is_main.then_some(def.as_str()));
            self.dialects.insert(name, def);
        }
        Ok(())
    }

    /// The dialect for an enum, which has none in ODS.
    pub fn home_of_enums(&mut self) -> String {
        if self.main.is_empty() {
            self.main = "PortedEnums".to_owned();
            self.out.text += "def PortedEnums : Dialect<\"enums\">;\n";
        }
        self.main.clone()
    }

    /// The def of a dialect, and whether it is built in.
    pub fn dialect(&self, dialect: Record<'r>) -> Option<(String, bool)> {
        let name = dialect.optional_text("name")?;
        self.dialects
            .get(name)
            .map(|def| (def.clone(), false))
            .or_else(|| Some(((*self.built_in.get(name)?).to_owned(), true)))
    }

    /// Our own def of this op, type or attribute.
    pub fn built_in(&self, record: Record<'r>) -> Option<String> {
        self.built_in.get(&full_name(record)?).map(|&def| def.to_owned())
    }

    /// The record of a C++ class, of which `path` may leave out the outer namespaces.
    pub fn class(&self, path: &str, kind: &str) -> Option<Record<'r>> {
        let path = path.trim().trim_start_matches("::");
        let fits = |own: &str| own.strip_suffix(path).is_some_and(|outer| outer.is_empty() || outer.ends_with(':'));
        let mut namesakes = self.classes.get(path.rsplit("::").next()?)?.iter().rev();
        namesakes.find(|(own, record)| fits(own) && record.is_a(kind)).map(|found| found.1)
    }

    /// A name that no def has, and whose part after the first `_` is the Rust name.
    pub fn fresh_name(&mut self, dialect: &str, class: &str) -> String {
        // Ops that join a built-in dialect are generated with those of the main one.
        let prefix = if dialect.starts_with("Ported") && dialect != self.main { dialect } else { "Ported" };
        let stem = format!("{prefix}_{}", camel_case(class));
        let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        candidates.find(|name| self.names.insert(name.clone())).expect("there is no last number")
    }

    /// Writes `def name : parents { let each; }` for `record`.
    pub fn define(&mut self, name: &str, record: Record<'r>, parents: &str, body: &[String]) {
        let body: String = body.iter().map(|each| format!("  let {each};\n")).collect();
        self.out.text += &format!(
            "def {name} : {parents}{}\n",
            if body.is_empty() { ";".to_owned() } else { format!(" {{\n{body}}}") }
        );
        self.out.places.push((name.to_owned(), record.place()));
    }

    /// The name of the def `: parents`, which is written once.
    pub fn constraint(&mut self, record: Record<'r>, parents: String) -> String {
        if let Some(name) = self.constraints.get(&parents) {
            return name.clone();
        }
        let name = format!("PortedConstraint{}", self.constraints.len());
        self.define(&name, record, &parents, &[]);
        self.constraints.insert(parents, name.clone());
        name
    }

    /// Notes, once, that something of `record` is left out.
    pub fn skip(&mut self, record: Record<'r>, what: String) {
        if self.noted.insert((record, what.clone())) {
            self.out.skipped.push(Error::at(record.place(), what));
        }
    }

    pub fn finish(self) -> Translation {
        self.out
    }
}
