//! Spares the interpretation of a form that was written before, but for the names of its values and blocks.
//!
//! The text of an op without regions follows from its signature and the default dialect, unless a directive looks at the
//! body. So it is written once with holes for those names, and then only filled in.

use super::Printer;
use crate::ir::{Block, BySignature, Op, Signature, Value};
use crate::text::are_distinct;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// No text has this byte. The next one says what belongs in the hole.
const HOLE: u8 = 0xff;
/// Added to the position of a successor; below it are those of the operands.
const SUCCESSOR: u8 = 0x40;
/// Ends a template.
const END: u8 = 0x80;
/// Bounds the memory that a module without repeats costs.
const MOST_BYTES: usize = 1 << 17;
/// A piece of up to this size is copied with what follows it, which takes no call.
const CHUNK: usize = 32;

/// Some text, and the hole after it.
#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    length: u16,
    hole: u8,
}

struct Template {
    default_dialect: &'static str,
    /// Empty if the form must be interpreted each time.
    pieces: Range<u32>,
    /// A directive may write equal values otherwise than different ones.
    has_directive: bool,
}

#[derive(Default)]
pub(super) struct Templates {
    known: BySignature<Template>,
    pieces: Vec<Piece>,
    text: Vec<u8>,
}

/// What happens while a template is being made.
#[derive(Default)]
pub(super) struct Lesson {
    /// The op whose form is being written with holes.
    op: Option<Op>,
    pub has_directive: bool,
    is_unrepeatable: AtomicBool,
}

impl Lesson {
    /// Notes that the text may depend on more than the op's signature.
    #[inline]
    pub fn spoil(&self) {
        self.is_unrepeatable.store(true, Relaxed);
    }
}

impl Printer<'_> {
    /// Writes the name and the form of `op` from a template. Returns whether there is one.
    #[inline]
    pub(super) fn repeat(&mut self, op: Op) -> bool {
        let Some(signature) = op.signature(self.body) else { return false };
        let (operands, successors) = (op.operands(self.body), op.successors(self.body));
        let is_unambiguous = || are_distinct(operands) && are_distinct(successors);
        let known = self.templates.known.get(signature);
        let pieces = match known.filter(|known| std::ptr::eq(known.default_dialect, self.default_dialect)) {
            Some(known) if !known.has_directive || is_unambiguous() => known.pieces.clone(),
            None if is_unambiguous() => self.learn(op, signature),
            _ => return false,
        };
        for index in pieces.clone() {
            let Piece { start, length, hole } = self.templates.pieces[index as usize];
            let (text, length) = (&self.templates.text[start as usize..], usize::from(length));
            match text.first_chunk::<CHUNK>() {
                Some(padded) if length <= CHUNK => self.out.push_first(length, padded),
                _ => self.out.extend(&text[..length]),
            }
            match hole {
                ..SUCCESSOR => self.value(operands[usize::from(hole)]),
                SUCCESSOR..END => self.successor(successors[usize::from(hole - SUCCESSOR)]),
                END.. => self,
            };
        }
        !pieces.is_empty()
    }

    #[inline(never)]
    fn learn(&mut self, op: Op, signature: Signature) -> Range<u32> {
        // Without names, each value and block is written as a hole.
        let (start, names) = (self.out.len(), self.names.take());
        self.lesson = Lesson { op: Some(op), ..Lesson::default() };
        self.form(op);
        let (lesson, templates) = (std::mem::take(&mut self.lesson), &mut self.templates);
        if templates.text.len() > MOST_BYTES {
            *templates = Templates::default();
        }
        let (first, mut rest) = (templates.pieces.len() as u32, &self.out.as_bytes()[start..]);
        if !lesson.is_unrepeatable.into_inner() && rest.len() <= u16::MAX.into() {
            let mut hole = 0;
            while hole != END {
                let length = rest.iter().position(|&byte| byte == HOLE).unwrap_or(rest.len());
                hole = rest.get(length + 1).copied().unwrap_or(END);
                templates.pieces.push(Piece { start: templates.text.len() as u32, length: length as u16, hole });
                templates.text.extend_from_slice(&rest[..length]);
                rest = rest.get(length + 2..).unwrap_or_default();
            }
        }
        let (pieces, has_directive) = (first..templates.pieces.len() as u32, lesson.has_directive);
        let template = Template { default_dialect: self.default_dialect, pieces: pieces.clone(), has_directive };
        templates.known.insert(signature, template);
        self.names = names;
        self.out.truncate(start);
        pieces
    }

    /// Leaves a hole for `value`, if a template is being made. Returns whether it is.
    pub(super) fn value_hole(&mut self, value: Value) -> bool {
        self.lesson.op.map(|op| self.hole(op.operands(self.body), value, 0)).is_some()
    }

    /// Likewise for a successor.
    pub(super) fn block_hole(&mut self, block: Block) -> bool {
        self.lesson.op.map(|op| self.hole(op.successors(self.body), block, SUCCESSOR)).is_some()
    }

    fn hole<T: PartialEq>(&mut self, all: &[T], own: T, first: u8) {
        match all.iter().position(|each| *each == own) {
            Some(position) => self.out.push_first(2, &[HOLE, first + position as u8]),
            None => self.lesson.spoil(),
        }
    }
}
