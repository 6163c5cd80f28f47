//! What a compilation shares: the registered dialects, the sources that locations point into, and the threads.

use super::lean;
use super::threads::Threads;
use super::{AttrKind, Diagnostic, Dialect, Location, OpDef, Place};
use opwright_source::{Excerpt, Message};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::fmt::Write;
use std::sync::{Arc, PoisonError, RwLock};

#[derive(Clone)]
struct Source {
    name: String,
    /// `None` for a binary.
    text: Option<Arc<String>>,
    /// How many lines of its file stand before it.
    skipped_lines: usize,
}

/// The dialects that text and binaries may use, and the options of reading and working on them.
#[derive(Default)]
pub struct Context {
    dialects: Vec<&'static Dialect>,
    added_ops: FxHashMap<&'static str, &'static OpDef>,
    /// What the layers above the IR have registered.
    data: Vec<&'static (dyn Any + Sync)>,
    allow_unregistered: bool,
    sources: RwLock<Vec<Source>>,
    threads: Threads,
}

impl Clone for Context {
    /// The copy knows the locations that have been made so far, and starts threads of its own.
    fn clone(&self) -> Context {
        Context {
            dialects: self.dialects.clone(),
            added_ops: self.added_ops.clone(),
            data: self.data.clone(),
            sources: RwLock::new(self.sources.read().unwrap_or_else(PoisonError::into_inner).clone()),
            threads: self.threads.clone(),
            ..*self
        }
    }
}

impl Context {
    /// Makes a dialect known. One of the same name is replaced.
    pub fn register(&mut self, dialect: &'static Dialect) -> &mut Context {
        self.dialects.retain(|known| known.name != dialect.name);
        self.dialects.push(dialect);
        self
    }

    /// Makes one op known that is defined outside its dialect. It takes the place of one with the same name.
    pub fn register_op(&mut self, def: &'static OpDef) -> &mut Context {
        self.added_ops.insert(def.name, def);
        self
    }

    pub(crate) fn add_data(&mut self, data: &'static (dyn Any + Sync)) {
        self.data.push(data);
    }

    pub(crate) fn data<T: Any>(&self) -> impl Iterator<Item = &'static T> + '_ {
        self.data.iter().filter_map(|&data| (data as &dyn Any).downcast_ref())
    }

    /// Whether ops, types and attributes of unknown dialects are accepted, in their generic form.
    pub fn allow_unregistered(&mut self, allow: bool) -> &mut Context {
        self.allow_unregistered = allow;
        self
    }

    pub(crate) fn allows_unregistered(&self) -> bool {
        self.allow_unregistered
    }

    /// Sets the number of threads; 0, the default, is one for each core. Results never depend on it.
    pub fn set_threads(&mut self, threads: usize) -> &mut Context {
        self.threads = Threads::new(threads);
        self
    }

    /// The registered dialects.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The registered dialect with this name.
    #[inline]
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects.iter().copied().find(|dialect| dialect.name == name)
    }

    /// The ops that were registered one by one, by name.
    pub fn added_ops(&self) -> Vec<&'static OpDef> {
        let mut ops: Vec<_> = self.added_ops.values().copied().collect();
        lean::sort_by_key(&mut ops, |def| def.name);
        ops
    }

    /// The registered op with this full name.
    pub fn op(&self, name: &str) -> Option<&'static OpDef> {
        if let Some(def) = self.added_ops.get(name) {
            return Some(def);
        }
        let dot = name.bytes().position(|byte| byte == b'.')?;
        self.dialect(&name[..dot])?.op(&name[dot + 1..])
    }

    /// Keeps a text in any language, and returns its start. [`Location::at_offset`] gives the places in it, and an error
    /// at one of those shows its line.
    pub fn add_text(&self, name: &str, text: impl Into<String>) -> Location {
        self.add_source(name, Some(Arc::new(text.into())))
    }

    /// Keeps a source for diagnostics to show, and returns its start. A binary has no text.
    pub(crate) fn add_source(&self, name: &str, text: Option<Arc<String>>) -> Location {
        self.add_source_part(name, text, 0)
    }

    /// Likewise for a part of a file, which starts after `skipped_lines`.
    pub(crate) fn add_source_part(&self, name: &str, text: Option<Arc<String>>, skipped_lines: usize) -> Location {
        let mut sources = self.sources.write().unwrap_or_else(PoisonError::into_inner);
        sources.push(Source { name: name.to_owned(), text, skipped_lines });
        Location::start_of(sources.len() as u32 - 1)
    }

    /// The name and text of a source, and how many lines stand before it.
    pub(crate) fn source(&self, index: u32) -> Option<(String, Option<Arc<String>>, usize)> {
        let sources = self.sources.read().unwrap_or_else(PoisonError::into_inner);
        sources.get(index as usize).map(|source| (source.name.clone(), source.text.clone(), source.skipped_lines))
    }

    /// `diagnostic` as `FILE:LINE:COL: error: ...` with its source line, and its notes likewise.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let mut out = String::new();
        self.render_at(diagnostic.location(), "error", diagnostic.message(), &mut out);
        for (location, note) in diagnostic.notes() {
            self.render_at(*location, "note", note, &mut out);
        }
        out
    }

    pub(crate) fn render_at(&self, location: Location, severity: &str, message: &str, out: &mut String) {
        let mut say = |place: Option<(&str, usize, usize)>, text: &str, excerpt: Option<&Excerpt>| {
            writeln!(out, "{}", Message { place, severity, text, excerpt }).expect("a string takes any text");
        };
        let unknown = Some(("<unknown>", 0, 0));
        match location.place() {
            Place::Source { source, offset } => match self.source(source) {
                Some((name, Some(text), skipped_lines)) => {
                    let (before, after) = text.split_at_checked(offset as usize).unwrap_or((&text, ""));
                    let line = skipped_lines + before.bytes().filter(|&byte| byte == b'\n').count() + 1;
                    let column = before.len() - before.rfind('\n').map_or(0, |newline| newline + 1) + 1;
                    say(Some((&name, line, column)), message, Some(&Excerpt::new(before, after)));
                }
                Some((name, None, _)) => say(Some((&name, 0, 0)), &format!("at word {offset}: {message}"), None),
                None => say(None, message, None),
            },
            Place::Stated(attr) => match *attr.kind() {
                AttrKind::FileLocation { file, line, column } => {
                    say(Some((&file.to_string(), line as usize, column as usize)), message, None);
                }
                _ => say(unknown, &format!("{attr}: {message}"), None),
            },
            Place::Unknown => say(unknown, message, None),
        }
    }

    /// Says that about so many ops are soon to be made, so that the threads get ready while the caller is busy alone.
    pub(crate) fn expect_ops(&self, count: usize) {
        self.threads.count_for(count);
    }

    /// How many threads [`Context::map`] uses for `work`.
    pub(crate) fn threads_for(&self, work: usize) -> usize {
        self.threads.count_for(work)
    }

    /// Maps `items` in order, on several threads if `work`, roughly a number of ops, is worth it. The items
    /// are also begun about in their order.
    pub(crate) fn map<T: Send, R: Send>(&self, items: Vec<T>, work: usize, f: impl Fn(T) -> R + Sync) -> Vec<R> {
        self.threads.map(items, work, f)
    }
}
