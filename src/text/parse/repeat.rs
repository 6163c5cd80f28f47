//! Spares the interpretation of a line that was read before, but for the names of its operands.
//!
//! What a custom form says depends on its text, the types of its operands and the token that follows it, so a line
//! that agrees in all three says the same. Anything else, an error included, is left to the interpreter.

use super::{Parsed, Parser};
use crate::ir::{OpDef, OpState, Type, Value};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

/// A longer line is rarely repeated, and a text of one line must not be searched to its end for each op.
const LONGEST_LINE: usize = 512;
/// Bounds the memory that a text without repeats costs.
const MOST_LINES: usize = 4096;

/// The rest of a line after the op's name.
#[derive(Default)]
struct Line<'a> {
    /// The text before each operand, and its type.
    operands: SmallVec<[(&'a [u8], Type); 4]>,
    /// The text after the last operand.
    tail: &'a [u8],
    /// The next op's name, or else the next byte.
    next: &'a [u8],
}

/// The lines that were read, by their hash, and what each said.
#[derive(Default)]
pub(super) struct KnownLines<'a>(FxHashMap<u64, Box<(Line<'a>, OpState)>>);

impl<'a> Line<'a> {
    #[inline]
    fn is_like(&self, other: &Line<'a>) -> bool {
        self.tail == other.tail && self.next == other.next && self.operands == other.operands
    }

    #[inline]
    fn hash(&self, def: &OpDef) -> u64 {
        let mut hasher = FxHasher::default();
        (def, self.next.len()).hash(&mut hasher);
        self.operands.iter().for_each(|&(text, ty)| (text.len(), ty).hash(&mut hasher));
        hasher.write(self.tail);
        hasher.finish()
    }
}

impl<'a> Parser<'a> {
    /// Reads the custom form of an op whose name, at `at`, has just been read.
    #[inline]
    pub(super) fn custom_or_known_form(&mut self, state: &mut OpState, at: usize) -> Parsed<()> {
        let (def, start, mut line) = (state.def, (self.previous_end, self.position), Line::default());
        if !def.regions.is_empty() || !def.successors.is_empty() || def.sized_operands || def.sized_results {
            return self.custom_form(state, at);
        }
        let end = self.scan_line(&mut line, state);
        let hash = line.hash(def);
        if let Some((known, said)) = self.known_lines.0.get(&hash).map(|entry| &**entry)
            && end.is_some()
            && said.def == def
            && known.is_like(&line)
        {
            said.results.iter().for_each(|&ty| state.results.push(ty));
            state.attrs.iter_mut().zip(&said.attrs).for_each(|(own, &attr)| *own = attr);
            return Ok(());
        }
        let operands = std::mem::take(&mut state.operands);
        ((self.previous_end, self.position), self.body_was_lent) = (start, false);
        self.custom_form(state, at)?;
        // With one value named twice, the order of the operands in the text would not show.
        let distinct = || (1..operands.len()).all(|index| !operands[..index].contains(&operands[index]));
        if end == Some(self.previous_end)
            && !self.body_was_lent
            && state.extra_attrs.is_empty()
            && state.operands == operands
            && self.known_lines.0.len() < MOST_LINES
            && distinct()
        {
            self.known_lines.0.insert(hash, Box::new((line, state.clone())));
        }
        Ok(())
    }

    /// Moves past the line, adds the values that it names to `state`, and returns its end. `None` if it is too long,
    /// or names a value that is not defined yet.
    #[inline]
    fn scan_line(&mut self, line: &mut Line<'a>, state: &mut OpState) -> Option<usize> {
        let (bytes, mut from) = (self.text.as_bytes(), self.previous_end);
        let window = &bytes[..bytes.len().min(from + LONGEST_LINE)];
        loop {
            // Operands mostly follow one another closely.
            let stop = match *window.get(from..)? {
                [b' ', b'%', ..] => from + 1,
                [b',', b' ', b'%', ..] => from + 2,
                ref rest => from + memchr::memchr2(b'%', b'\n', rest)?,
            };
            if bytes[stop] == b'\n' {
                self.advance(stop);
                line.tail = &bytes[from..stop];
                line.next = self.peek_keyword().map(str::as_bytes).or(bytes.get(self.position..=self.position))?;
                return Some(stop);
            }
            let end = self.name_end(stop + 1);
            let value: Value = self.scope.first_named(&self.text[stop + 1..end])?;
            line.operands.push((&bytes[from..stop], value.ty(&self.scope.body)));
            state.operands.push(value);
            from = end;
        }
    }
}
