//! Spares the interpretation of a line that was read before, but for the names of its values and blocks.
//!
//! What an op's form says depends on its text, the types of its operands, the default dialect and the token that
//! follows it, so a line that agrees in all four says the same. Anything else, an error included, is left to the
//! interpreter.

use super::token::{hashed_name, token_after, word_at, word_end};
use super::{Parsed, Parser};
use crate::ir::{Block, Op, OpState, Point, Signature, Traits, Value};
use crate::text::are_distinct;
use hashbrown::HashTable;
use std::ops::Range;

/// The most words of a key. A longer line is rarely repeated, and a text of one line must not be searched to its end
/// for each op.
const LONGEST_KEY: usize = 64;
/// Bounds the memory that a text without repeats costs.
const MOST_LINES: usize = 2048;

/// Writes what decides the meaning of a line, eight bytes of text to a word.
struct KeyWriter<'k> {
    words: &'k mut [u64; LONGEST_KEY],
    length: usize,
    hash: u64,
}

impl KeyWriter<'_> {
    #[inline(always)]
    fn push(&mut self, word: u64) -> Option<()> {
        *self.words.get_mut(self.length)? = word;
        self.length += 1;
        self.hash = (self.hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
        Some(())
    }

    /// Adds the text from `at` to the next `%`, `^` or line end, and returns where that is.
    #[inline(always)]
    fn push_text(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        const ONES: u64 = u64::from_le_bytes([1; 8]);
        loop {
            let word = word_at(bytes, at)?;
            // The lowest bit that is set is the top one of the first byte that is `wanted`.
            let find = |wanted: u8| (word ^ (ONES * u64::from(wanted))).wrapping_sub(ONES);
            let found = (find(b'%') | find(b'^') | find(b'\n')) & !word & (ONES << 7);
            if found != 0 {
                // With the byte that was found, which tells where the text ends.
                self.push(word & (found ^ (found - 1)))?;
                return Some(at + found.trailing_zeros() as usize / 8);
            }
            self.push(word)?;
            at += 8;
        }
    }
}

/// A line that has been interpreted.
struct Known {
    hash: u64,
    key: Range<usize>,
    said: OpState,
    /// Whether its operands, attributes and results are all that it has.
    is_plain: bool,
    signature: Option<Signature>,
    /// How far before the end of the line its last token ends.
    trail: usize,
}

pub(super) struct KnownLines {
    lines: Vec<Known>,
    by_hash: HashTable<u32>,
    keys: Vec<u64>,
    /// Of the line that was scanned last: where its op's name stands, its key, and what it names.
    scanned: usize,
    key: [u64; LONGEST_KEY],
    operands: Vec<Value>,
    labels: Vec<Range<usize>>,
}

impl Default for KnownLines {
    fn default() -> KnownLines {
        let (lines, by_hash, keys, operands, labels) = Default::default();
        KnownLines { lines, by_hash, keys, scanned: 0, key: [0; LONGEST_KEY], operands, labels }
    }
}

/// A line that has a key.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// Where its op's name stands.
    at: usize,
    end: usize,
    /// Where the token after it starts.
    next: usize,
    /// That of its key, and the number of words in it.
    hash: u64,
    length: usize,
}

impl Parser<'_> {
    /// Reads an op into `block`.
    pub(super) fn op(&mut self, block: Block) -> Parsed<()> {
        let (start, bytes) = (self.position, self.text.as_bytes());
        let name = (self.peek() == b'%').then(|| hashed_name(bytes, start + 1));
        let at = name.map_or(start, |name| start + name.0.len() + "% = ".len());
        let is_usual = name.is_none_or(|name| !name.0.is_empty() && bytes.get(at - 3..at) == Some(b" = "));
        let line = if is_usual { self.scan_line(at) } else { None };
        if let Some(line) = line
            && let Some(op) = self.repeat(line, name.is_some())
        {
            self.scope.body.attach(op, Point::End(block));
            return name.map_or(Ok(()), |name| self.define(name, start, op.result(0, &self.scope.body), 1));
        }
        self.new_op(block, line)
    }

    /// Makes the key of the line from `at`. `None` if it is too long, or names a value that is not defined yet.
    #[inline(always)]
    fn scan_line(&mut self, at: usize) -> Option<Line> {
        let (bytes, mut from) = (self.text.as_bytes(), at);
        if !matches!(bytes.get(at)?, b'a'..=b'z' | b'A'..=b'Z' | b'"') {
            return None;
        }
        let KnownLines { scanned, key, operands, labels, .. } = &mut self.known_lines;
        let (mut key, dialect) = (KeyWriter { words: key, length: 0, hash: 0 }, self.default_dialect);
        *scanned = at;
        operands.clear();
        labels.clear();
        key.push(dialect.as_ptr().addr() as u64 ^ (dialect.len() as u64) << 56)?;
        let end = loop {
            let stop = key.push_text(bytes, from)?;
            if bytes[stop] == b'\n' {
                break stop;
            }
            let name = hashed_name(bytes, stop + 1);
            from = stop + 1 + name.0.len();
            if bytes[stop] == b'%' {
                let value = self.scope.values.get(name, self.text)?.first;
                key.push(value.ty(&self.scope.body).id().into())?;
                operands.push(value);
            } else {
                labels.push((!name.0.is_empty()).then_some(stop + 1..from)?);
            }
        };
        // Indentation goes by a word at a time.
        let mut next = end + 1;
        loop {
            let spaces = (word_at(bytes, next)? ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
            next += spaces;
            if spaces < 8 {
                break;
            }
        }
        if !matches!(bytes[next], b'%' | b'^' | b'}' | b'a'..=b'z') {
            next = token_after(bytes, next);
        }
        // The next op's name, or else the next byte.
        let first = *bytes.get(next)?;
        if first.is_ascii_alphabetic() || first == b'_' {
            let end = word_end(bytes, next);
            for at in (next..end).step_by(8) {
                key.push(word_at(bytes, at)? << (64 - 8 * (end - at).min(8)))?;
            }
        } else {
            key.push(first.into())?;
        }
        Some(Line { at, end, next, hash: key.hash, length: key.length })
    }

    /// Makes the op of the line that was just scanned, and moves past it, if that is known.
    #[inline(always)]
    fn repeat(&mut self, line: Line, is_named: bool) -> Option<Op> {
        let KnownLines { lines, by_hash, keys, key, operands, labels, .. } = &mut self.known_lines;
        let is_same = |&index: &u32| {
            let known = &keys[lines[index as usize].key.clone()];
            known.len() == line.length && known.iter().zip(&*key).all(|(known, own)| known == own)
        };
        let index = *by_hash.find(line.hash, is_same)?;
        let Known { said, is_plain, signature, trail, .. } = &mut lines[index as usize];
        if is_named && said.results.len() != 1 {
            return None;
        }
        let location = self.start.at_offset(line.at);
        let op = if *is_plain {
            self.scope.body.create_plain(said.def, operands, &said.attrs, &said.results, location)
        } else {
            said.operands.copy_from_slice(operands);
            for (successor, label) in said.successors.iter_mut().zip(labels) {
                *successor = self.scope.block_named(&self.text[label.clone()], label.start - 1);
            }
            self.scope.body.create(said, location)
        };
        if let Some(signature) = *signature {
            self.scope.body.confirm_signature(op, signature);
        }
        (self.previous_end, self.position) = (line.end - *trail, line.next);
        Some(op)
    }

    /// Remembers that `line`, which has just been interpreted, said `state`, of which `op` was made.
    pub(super) fn learn(&mut self, line: Line, state: OpState, op: Op) {
        let (def, known, body) = (state.def, &mut self.known_lines, &self.scope.body);
        let blocks = known.labels.iter().map(|label| self.scope.known_block(&self.text[label.clone()]));
        let is_repeatable = known.scanned == line.at
            && self.position == line.next
            && self.previous_end <= line.end
            && !self.is_unrepeatable
            && def.regions.is_empty()
            && !def.has(Traits::SYMBOL.and(Traits::ISOLATED))
            && op.regions(body).is_empty()
            && state.operands[..] == known.operands[..]
            && blocks.eq(state.successors.iter().copied().map(Some))
            // With one value named twice, the order of the operands in the text would not show.
            && are_distinct(&state.operands)
            && are_distinct(&state.successors);
        if !is_repeatable {
            return;
        }
        if known.lines.len() == MOST_LINES {
            known.lines.clear();
            known.by_hash.clear();
            known.keys.clear();
        }
        let (hash, first) = (line.hash, known.keys.len());
        known.keys.extend_from_slice(&known.key[..line.length]);
        known.by_hash.insert_unique(hash, known.lines.len() as u32, |&index| known.lines[index as usize].hash);
        known.lines.push(Known {
            hash,
            key: first..known.keys.len(),
            is_plain: !def.sized_operands
                && !def.sized_results
                && state.successors.is_empty()
                && state.extra_attrs.is_empty(),
            signature: op.check_declaration(body).ok().and_then(|()| op.signature(body)),
            trail: line.end - self.previous_end,
            said: state,
        });
    }
}
