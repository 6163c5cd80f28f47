//! The evaluated records, and the views through which they are read.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::{fmt, io};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Error, Place};
use crate::source::{Position, Sources};

/// Every def of a `.td` file and its includes, fully evaluated.
pub struct Records {
    pub(super) tables: Tables,
    pub(super) sources: Sources,
    pub(super) files: Vec<PathBuf>,
    /// If they are a translation: where the original of each def is, and what has been left out.
    pub(super) original: Option<(FxHashMap<String, Place>, Vec<Error>)>,
}

/// What evaluation leaves. Each `usize` is an index into one of these tables.
#[derive(Default)]
pub struct Tables {
    pub defs: Vec<StoredDef>,
    pub def_by_name: FxHashMap<Box<str>, usize>,
    pub values: Vec<Stored>,
    /// The names of classes and fields.
    pub names: Vec<Box<str>>,
    pub classes: Vec<usize>,
    pub notes: Vec<String>,
}

pub struct StoredDef {
    pub name: Box<str>,
    pub anonymous: bool,
    /// Where the def is written, then each `defm` from the inside out.
    pub positions: Vec<Position>,
    pub superclasses: Vec<usize>,
    pub fields: Vec<StoredField>,
}

pub struct StoredField {
    pub name: usize,
    pub value: usize,
    pub at: Position,
    pub relaxed: bool,
}

pub enum Stored {
    Unset,
    Bit(bool),
    Int(i64),
    String(Box<str>),
    Bits(Box<[usize]>),
    List(Box<[usize]>),
    /// The operator and then the arguments, each with its label.
    Dag {
        parts: Box<[(usize, Option<usize>)]>,
        printable: Box<str>,
    },
    Def(usize),
    /// A reference to a field that has no value, or to one bit of it.
    Variable(usize, Option<usize>),
    /// Any other expression that never got its value.
    Unresolved(Box<str>),
}

impl Records {
    /// Every def, anonymous ones too, in the order of definition.
    pub fn defs(&self) -> impl Iterator<Item = Record<'_>> {
        (0..self.tables.defs.len()).map(|index| Record { records: self, index })
    }

    /// The def called `name`.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        self.tables.def_by_name.get(name).map(|&index| Record { records: self, index })
    }

    /// The defs that inherit from `class`, in the order of definition.
    pub fn derived_from<'a>(&'a self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let class = self.tables.classes.iter().copied().find(|&name| &*self.tables.names[name] == class);
        self.defs().filter(move |def| class.is_some_and(|class| def.stored().superclasses.contains(&class)))
    }

    /// Every file that was read from disk.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// These records as the translation of `original`. `places` are by the names of their defs.
    pub(crate) fn standing_for(
        mut self,
        original: Records,
        places: Vec<(String, Place)>,
        skipped: Vec<Error>,
    ) -> Records {
        self.tables.notes = original.tables.notes;
        Records { files: original.files, original: Some((places.into_iter().collect(), skipped)), ..self }
    }

    /// `None` unless they are a translation.
    pub(crate) fn skipped(&self) -> Option<&[Error]> {
        self.original.as_ref().map(|original| &original.1[..])
    }

    /// What the `dump` statements said, each as `FILE:LINE:COL: note: message`.
    pub fn notes(&self) -> &[String] {
        &self.tables.notes
    }

    /// Writes the records as `llvm-tblgen --dump-json` does.
    pub fn write_json(&self, out: &mut dyn io::Write) -> io::Result<()> {
        super::json::write(&self.tables, &self.sources, out)
    }

    fn value(&self, index: usize) -> Value<'_> {
        match &self.tables.values[index] {
            Stored::Unset | Stored::Variable(..) | Stored::Unresolved(_) => Value::Unset,
            Stored::Bit(bit) => Value::Bit(*bit),
            Stored::Int(int) => Value::Int(*int),
            Stored::String(text) => Value::String(text),
            Stored::Def(index) => Value::Def(Record { records: self, index: *index }),
            Stored::List(items) => Value::List(items.iter().map(|&item| self.value(item)).collect()),
            Stored::Bits(bits) => {
                let known =
                    |&bit: &usize| if let Stored::Bit(bit) = self.tables.values[bit] { Some(bit) } else { None };
                Value::Bits(bits.iter().map(known).collect())
            }
            Stored::Dag { parts, .. } => {
                let part = |&(value, label): &(_, Option<usize>)| {
                    (self.value(value), label.map(|label| &*self.tables.names[label]))
                };
                let (operator, name) = part(&parts[0]);
                Value::Dag(Dag { operator: Box::new(operator), name, args: parts[1..].iter().map(part).collect() })
            }
        }
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.defs()).finish()
    }
}

/// One def. Two are equal if they are the same def.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    records: &'a Records,
    index: usize,
}

impl<'a> Record<'a> {
    fn stored(self) -> &'a StoredDef {
        &self.records.tables.defs[self.index]
    }

    fn field(self, name: &str) -> Option<&'a StoredField> {
        self.stored().fields.iter().find(|field| &*self.records.tables.names[field.name] == name)
    }

    /// The def's name, which is `anonymous_N` if it was given none.
    pub fn name(self) -> &'a str {
        &self.stored().name
    }

    /// Whether the def was given no name.
    pub fn is_anonymous(self) -> bool {
        self.stored().anonymous
    }

    /// Whether the def inherits from `class`, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        self.superclasses().any(|name| name == class)
    }

    /// Every class that the def inherits from, the most derived last.
    pub fn superclasses(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.stored().superclasses.iter().map(move |&name| &*self.records.tables.names[name])
    }

    /// The value of a field, or `None` if the def has no such field.
    pub fn get(self, field: &str) -> Option<Value<'a>> {
        self.field(field).map(|field| self.records.value(field.value))
    }

    /// Where the def is written. For a def from a multiclass, that is the outermost `defm`.
    pub fn place(self) -> Place {
        let original = self.records.original.as_ref().and_then(|original| original.0.get(self.name()).cloned());
        original
            .unwrap_or_else(|| self.records.sources.place(self.stored().positions.last().copied().unwrap_or_default()))
    }

    /// Whether the def is written in an embedded file, and so belongs to a library and not to its user.
    #[doc(hidden)]
    pub fn is_embedded(self) -> bool {
        let (file, _) = self.records.sources.file_and_line(self.stored().positions.last().copied().unwrap_or_default());
        self.records.sources.files.first().is_some_and(|root| root.name != file)
            && self.records.files.iter().all(|read| read.as_os_str() != file)
    }

    /// The line of [`Record::place`].
    pub(crate) fn line(self) -> u32 {
        self.records.sources.file_and_line(self.stored().positions.last().copied().unwrap_or_default()).1
    }

    /// An error at this def, with its chain of instantiations as notes.
    pub fn error(self, message: impl Into<String>) -> Error {
        self.with_chain(Error::at(self.place(), message))
    }

    /// An error at the `let` or declaration that last set `field`, with a note on this def.
    pub fn field_error(self, field: &str, message: impl Into<String>) -> Error {
        let Some(field) =
            self.field(field).filter(|field| field.at != Position::default() && self.records.original.is_none())
        else {
            return self.error(message);
        };
        let error = self.records.sources.error(field.at, message);
        self.with_chain(error.with_note(self.place(), format!("in the definition of `{}`", self.name())))
    }

    fn with_chain(self, error: Error) -> Error {
        self.stored().positions.iter().rev().skip(1).fold(error, |error, &at| {
            error.with_note(self.records.sources.place(at), "instantiated from this part of a multiclass")
        })
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.stored(), other.stored())
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The value of a field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// `?`, or an expression that depends on it.
    Unset,
    /// A `bit`.
    Bit(bool),
    /// An `int`.
    Int(i64),
    /// A `bits<n>`, least significant first. An unset bit is `None`.
    Bits(Vec<Option<bool>>),
    /// A `string` or `code`.
    String(&'a str),
    /// A `list`.
    List(Vec<Value<'a>>),
    /// A `dag`.
    Dag(Dag<'a>),
    /// A reference to a def.
    Def(Record<'a>),
}

impl<'a> Value<'a> {
    pub(crate) fn as_text(&self) -> Option<&'a str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }
}

/// `(operator:$name value:$label, ...)`. Names and labels come without their `$`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dag<'a> {
    /// What stands first, usually a def.
    pub operator: Box<Value<'a>>,
    /// The operator's label.
    pub name: Option<&'a str>,
    /// The arguments with their labels. A bare `$label` has the value [`Value::Unset`].
    pub args: Vec<(Value<'a>, Option<&'a str>)>,
}
