//! Enums and bit enums.

use super::hook::Expr;
use super::names::{camel_case, path_of};
use super::{Fields, Model, Result, spirv};
use crate::tablegen::Record;

pub struct Case {
    pub spelling: String,
    pub symbol: String,
    pub value: u32,
}

pub struct Enum<'r> {
    pub record: Record<'r>,
    pub path: String,
    pub name: String,
    pub cases: Vec<Case>,
    pub storage: &'r str,
    pub separator: &'r str,
    pub open: bool,
}

impl<'r> Enum<'r> {
    pub fn new(record: Record<'r>) -> Result<Enum<'r>> {
        let mut cases: Vec<Case> = Vec::new();
        for case in record.defs("cases")? {
            let (spelling, symbol) = (case.text("spelling")?, case.text("symbol")?);
            let symbol = camel_case(if symbol.is_empty() { spelling } else { symbol });
            let value = u32::try_from(case.int("value")?);
            let value =
                value.map_err(|_| record.error(format!("the value of the case '{spelling}' does not fit 32 bits")))?;
            let is_word = spelling.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c));
            if symbol.is_empty() || !is_word && !record.is_a("Ported") {
                return Err(record.error(format!(
                    "'{spelling}' cannot be the spelling of a case; use letters, digits, '_' and '.'"
                )));
            }
            if cases.iter().any(|known| known.spelling == spelling || known.symbol == symbol) {
                return Err(record.error(format!("the case '{spelling}' is defined twice")));
            }
            cases.push(Case { spelling: spelling.to_owned(), symbol, value });
        }
        let kind = record.text("spirvKind")?;
        if !kind.is_empty() {
            let unknown = || {
                record
                    .field_error("spirvKind", format!("SPIR-V has no enum '{kind}'"))
                    .suggesting(kind, spirv::KINDS.iter().copied())
            };
            for (spelling, value) in spirv::enumerants(kind).ok_or_else(unknown)? {
                let symbol = camel_case(&spelling);
                if cases.iter().all(|known| known.spelling != spelling && known.symbol != symbol) {
                    cases.push(Case { spelling, symbol, value });
                }
            }
        }
        if cases.iter().map(|case| case.spelling.len() + 1).sum::<usize>() > u16::MAX.into() {
            return Err(record.error("the spellings of an enum may have at most 65,535 characters in all"));
        }
        let storage = record.text("storage")?;
        if !["angled", "bare", "i8", "i16", "i32", "i64"].contains(&storage) {
            return Err(record.field_error(
                "storage",
                "the storage must be \"angled\", \"bare\", \"i8\", \"i16\", \"i32\" or \"i64\"",
            ));
        }
        let path = path_of(record)?;
        let name = match record.text("mnemonic")? {
            "" if storage.starts_with('i') => {
                format!("{}.{}", record.def("dialect")?.text("name")?, super::names::rust_name(record)?)
            }
            _ => super::names::full_name(record, "mnemonic")?,
        };
        Ok(Enum { record, path, name, cases, storage, separator: record.text("separator")?, open: !kind.is_empty() })
    }

    /// The bits of the integer that holds it, if one does.
    pub fn width(&self) -> Option<u32> {
        self.storage.strip_prefix('i')?.parse().ok()
    }

    /// The `spellings` and the `cases` of its descriptor.
    pub fn table(&self) -> (String, Vec<(u32, u16, u16)>) {
        let (mut spellings, mut cases) = (String::new(), Vec::new());
        for case in &self.cases {
            cases.push((case.value, spellings.len() as u16, (spellings.len() + case.spelling.len()) as u16));
            spellings += &format!("{} ", case.spelling);
        }
        (spellings, cases)
    }

    /// The constant for a case, or for flags with `|` between them.
    pub fn case(&self, text: &str, owner: Record<'r>) -> Result<Expr> {
        let find = |spelling: &str| {
            self.cases.iter().find(|case| case.spelling == spelling).ok_or_else(|| {
                let error = owner.error(format!("'{spelling}' is not a case of '{}'", self.record.name()));
                error.suggesting(spelling, self.cases.iter().map(|case| case.spelling.as_str()))
            })
        };
        if self.separator.is_empty() || !text.contains('|') {
            return Ok(Expr::Path(format!("{}::{}", self.path, find(text)?.symbol)));
        }
        let bits = text.split('|').try_fold(0, |bits, flag| find(flag.trim()).map(|case| bits | case.value))?;
        let hook = super::hook::Hook { path: self.path.clone(), wanted_by: String::new() };
        Ok(Expr::Call(super::hook::Call { hook, arguments: vec![Expr::Int(bits.into())] }))
    }
}

impl<'r> Model<'r> {
    pub(super) fn enum_of(&self, record: Record<'r>) -> Result<&Enum<'r>> {
        self.enums.iter().find(|each| each.record == record).ok_or_else(|| record.error("expected an enum"))
    }
}
