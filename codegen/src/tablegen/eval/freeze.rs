//! Copies the finished defs out of the evaluator's arena, into tables that own their contents.

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::print::bounded;
use super::term::{Kind, Term};
use crate::tablegen::name::Name;
use crate::tablegen::records::{Stored, StoredDef, StoredField, Tables};
use crate::tablegen::{Result, limits};

/// The most bytes kept of the text of a dag or an unresolved expression.
const PRINTABLE_SIZE: usize = 1 << 16;

#[derive(Default)]
struct Freezer<'a> {
    tables: Tables,
    values: FxHashMap<Term<'a>, usize>,
    names: FxHashMap<Name<'a>, usize>,
    /// By the index of a def's record, its place among the defs.
    def_indices: Vec<usize>,
    printed_bytes: usize,
}

impl Evaluator<'_> {
    pub(super) fn freeze(mut self) -> Result<Tables> {
        let mut freezer = Freezer { def_indices: vec![0; self.records.len()], ..Freezer::default() };
        for (index, def) in self.defs.iter().enumerate() {
            freezer.def_indices[def.index] = index;
            freezer.tables.def_by_name.insert(def.name.text().into(), index);
        }
        let mut total = 0;
        for def in &self.defs {
            let record = &mut self.records[def.index];
            let (fields, positions) = (std::mem::take(&mut record.fields), std::mem::take(&mut record.positions));
            let superclasses = record.superclasses.iter().map(|class| freezer.name(class.name)).collect();
            let (name, anonymous) = (def.name.text().into(), record.anonymous);
            let mut stored =
                StoredDef { name, anonymous, positions, superclasses, fields: Vec::with_capacity(fields.len()) };
            for field in fields {
                total += field.value.size as usize;
                let is_nested = matches!(field.value.kind, Kind::List(_) | Kind::Dag(_));
                let too_deep = is_nested && field.value.depth > limits::VALUE_DEPTH;
                if too_deep || total > limits::TOTAL_SIZE || freezer.printed_bytes > limits::MEMORY / 2 {
                    let message = format!("with field `{}`, the records pass the limits on size and depth", field.name);
                    return Err(self.sources.error(stored.positions[0], message));
                }
                let (name, value) = (freezer.name(field.name), freezer.value(field.value));
                stored.fields.push(StoredField { name, value, at: field.at, relaxed: field.relaxed });
            }
            freezer.tables.defs.push(stored);
        }
        let classes = self.classes.keys().map(|&class| freezer.name(class)).collect();
        Ok(Tables { classes, notes: self.notes, ..freezer.tables })
    }
}

impl<'a> Freezer<'a> {
    fn name(&mut self, name: Name<'a>) -> usize {
        *self.names.entry(name).or_insert_with(|| {
            self.tables.names.push(name.text().into());
            self.tables.names.len() - 1
        })
    }

    fn printable(&mut self, term: Term<'a>) -> Box<str> {
        let text = bounded(term, if self.printed_bytes > limits::MEMORY / 2 { 0 } else { PRINTABLE_SIZE });
        self.printed_bytes += text.len();
        text.into()
    }

    fn value(&mut self, term: Term<'a>) -> usize {
        if let Some(&index) = self.values.get(&term) {
            return index;
        }
        let stored = match term.kind {
            Kind::Unset => Stored::Unset,
            Kind::Bit(bit) => Stored::Bit(bit),
            Kind::Int(int) => Stored::Int(int),
            Kind::String(text, _) => Stored::String(text.into()),
            Kind::Def(def) => Stored::Def(self.def_indices[def.index]),
            Kind::Bits(bits) => Stored::Bits(bits.iter().map(|&bit| self.value(bit)).collect()),
            Kind::List(items) => Stored::List(items.iter().map(|&item| self.value(item)).collect()),
            Kind::Dag(parts) => Stored::Dag {
                parts: parts.iter().map(|&(value, label)| (self.value(value), label.map(|it| self.name(it)))).collect(),
                printable: self.printable(term),
            },
            Kind::Variable(name) => Stored::Variable(self.name(name), None),
            Kind::BitOf(source, index) => match source.kind {
                Kind::Variable(name) => Stored::Variable(self.name(name), Some(index)),
                _ => Stored::Unresolved(self.printable(term)),
            },
            _ => Stored::Unresolved(self.printable(term)),
        };
        self.tables.values.push(stored);
        self.values.insert(term, self.tables.values.len() - 1);
        self.tables.values.len() - 1
    }
}
