//! A binary's header and its division into instructions.

use std::borrow::Cow;
use std::fmt::Display;

use rspirv::grammar as tables;
use rspirv::spirv::{MAGIC_NUMBER, Op};

use super::grammar::{self, Outline};
use super::{BinaryError, Operands};

pub(super) const HEADER_WORDS: usize = 5;

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
pub(crate) fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Header {
    /// Major and minor.
    pub(crate) version: (u8, u8),
    pub(crate) generator: u32,
    /// Above every id. It comes from the file, so never size a table by it alone.
    pub(crate) bound: u32,
}

/// A binary in the host's byte order, whose instructions fill it exactly.
#[derive(Debug, Clone)]
pub(crate) struct Binary<'a> {
    words: Cow<'a, [u32]>,
}

impl<'a> Binary<'a> {
    /// Borrows `bytes`, or copies them once if they are misaligned or in the other byte order.
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, BinaryError> {
        if !is_spirv(bytes) {
            let message = format_args!("not a SPIR-V binary: it does not start with {MAGIC_NUMBER:#010x}");
            return Err(BinaryError::new(0, None, message));
        }
        let (whole, ragged) = bytes.as_chunks::<4>();
        let words = match bytemuck::try_cast_slice(whole) {
            Ok(words @ [MAGIC_NUMBER, ..]) => Cow::Borrowed(words),
            _ if whole[0] == MAGIC_NUMBER.to_le_bytes() => whole.iter().map(|w| u32::from_le_bytes(*w)).collect(),
            _ => whole.iter().map(|w| u32::from_be_bytes(*w)).collect(),
        };
        let binary = Self { words };
        binary.check_framing()?;
        if !ragged.is_empty() {
            return Err(BinaryError::new(whole.len(), None, "the file ends inside a word"));
        }
        Ok(binary)
    }

    fn check_framing(&self) -> Result<(), BinaryError> {
        let words = self.words();
        if words.len() < HEADER_WORDS {
            return Err(BinaryError::new(words.len(), None, "the file ends inside its five-word header"));
        }
        if words[1] & 0xffff_00ff != 0x0001_0000 {
            return Err(BinaryError::new(1, None, format_args!("{:#010x} is not a SPIR-V 1.x version", words[1])));
        }
        let mut offset = HEADER_WORDS;
        while let Some(&first) = words.get(offset) {
            let (count, left) = ((first >> 16) as usize, words.len() - offset);
            if count == 0 {
                return Err(BinaryError::new(offset, Some(first as u16), "the word count is zero"));
            }
            if count > left {
                let message = format_args!("the word count is {count}, but the file ends after {left}");
                return Err(BinaryError::new(offset, Some(first as u16), message));
            }
            offset += count;
        }
        Ok(())
    }

    pub(crate) fn header(&self) -> Header {
        let [_, major, minor, _] = self.words[1].to_be_bytes();
        Header { version: (major, minor), generator: self.words[2], bound: self.words[3] }
    }

    /// The whole file, header included.
    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }

    pub(crate) fn instructions(&self) -> Instructions<'_> {
        self.instructions_from(HEADER_WORDS)
    }

    /// The instructions from `offset` on, which must be an [`Instruction::offset`] of this binary.
    pub(crate) fn instructions_from(&self, offset: usize) -> Instructions<'_> {
        Instructions { rest: &self.words[offset..], offset, outlines: Outline::first() }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Instructions<'a> {
    rest: &'a [u32],
    offset: usize,
    outlines: &'static [Outline; 512],
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Instruction<'a>> {
        let first = *self.rest.first()?;
        let (words, rest) = self.rest.split_at((first >> 16) as usize);
        let opcode = first as u16;
        let Outline { op, defining_words } =
            self.outlines.get(usize::from(opcode)).copied().unwrap_or_else(|| Outline::of(opcode));
        let instruction = Instruction { offset: self.offset, opcode, op, defining_words, words: &words[1..] };
        self.rest = rest;
        self.offset += words.len();
        Some(instruction)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Instruction<'a> {
    /// In words from the start of the file.
    pub(crate) offset: usize,
    pub(crate) opcode: u16,
    /// `None` for an opcode that the grammar lacks.
    pub(crate) op: Option<Op>,
    /// See [`Instruction::result`].
    pub(crate) defining_words: u8,
    /// The words after the first: the result type and the result, if any, then the other operands.
    pub(crate) words: &'a [u32],
}

impl<'a> Instruction<'a> {
    /// `None` for an opcode that the grammar lacks.
    #[inline]
    pub(crate) fn op(&self) -> Option<Op> {
        self.op
    }

    #[inline]
    pub(crate) fn grammar(&self) -> Option<&'static tables::Instruction<'static>> {
        grammar::core(self.opcode)
    }

    /// Walks all operands, the result type and the result among them.
    pub(crate) fn operands(&self) -> Operands<'a> {
        Operands::new(*self)
    }

    /// The result type and the result id, each where the grammar gives the instruction one.
    #[inline]
    pub(crate) fn result(&self) -> Result<(Option<u32>, Option<u32>), BinaryError> {
        Ok(match self.defining_words {
            2 => (Some(self.word(0)?), Some(self.word(1)?)),
            1 => (None, Some(self.word(0)?)),
            _ => (None, None),
        })
    }

    /// `self.words[index]`, or an error if the instruction is too short.
    #[inline]
    pub(crate) fn word(&self, index: usize) -> Result<u32, BinaryError> {
        self.words.get(index).copied().ok_or_else(|| self.too_short(index + 1))
    }

    /// The first `N` of `self.words` and the rest, or an error if the instruction is too short.
    #[inline]
    pub(crate) fn split<const N: usize>(&self) -> Result<([u32; N], &'a [u32]), BinaryError> {
        self.words.split_first_chunk().map(|(first, rest)| (*first, rest)).ok_or_else(|| self.too_short(N))
    }

    /// The string that starts at `self.words[index]`, and the words after it. Invalid UTF-8 is an error.
    pub(crate) fn string(&self, index: usize) -> Result<(Cow<'a, str>, &'a [u32]), BinaryError> {
        let words = self.words.get(index..).unwrap_or_default();
        let (words, rest) = words.split_at(self.string_words(words)?);
        let text = match string_bytes(words) {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
        };
        Ok((text.ok_or_else(|| self.error("a string is not valid UTF-8"))?, rest))
    }

    /// How many of `words` the string at their start takes.
    pub(super) fn string_words(&self, words: &[u32]) -> Result<usize, BinaryError> {
        let last = words.iter().position(|word| word.to_le_bytes().contains(&0));
        last.map(|last| last + 1).ok_or_else(|| self.error("the instruction ends inside a string"))
    }

    /// An error at this instruction.
    #[inline(always)]
    pub(crate) fn error(&self, message: impl Display) -> BinaryError {
        BinaryError::new(self.offset, Some(self.opcode), message)
    }

    #[inline(always)]
    fn too_short(&self, needed: usize) -> BinaryError {
        // It is given only numbers, so that the instruction can stay in registers.
        #[cold]
        fn error(offset: usize, opcode: u16, count: usize, needed: usize) -> BinaryError {
            let message = format_args!("the word count is {count}, but at least {needed} are needed");
            BinaryError::new(offset, Some(opcode), message)
        }
        error(self.offset, self.opcode, self.words.len() + 1, needed + 1)
    }
}

/// The bytes of a literal string, up to its terminator.
pub(super) fn string_bytes(words: &[u32]) -> Cow<'_, [u8]> {
    if cfg!(target_endian = "little") {
        let bytes: &[u8] = bytemuck::cast_slice(words);
        Cow::Borrowed(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
    } else {
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect()
    }
}
