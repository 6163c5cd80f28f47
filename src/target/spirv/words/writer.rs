//! Writes instructions as words.

use rspirv::spirv::MAGIC_NUMBER;

use super::binary::HEADER_WORDS;
use super::{BinaryError, Header};

/// A run of instructions: a section, a function or a whole module.
///
/// Writing never fails on the spot. The first instruction that cannot be encoded is reported by [`Writer::finish_with`].
#[derive(Debug, Default, Clone)]
pub(crate) struct Writer {
    /// In little-endian order, as the file has them.
    words: Vec<[u8; 4]>,
    /// Where the open instruction starts.
    start: usize,
    /// The offset, the opcode and the cause.
    fault: Option<(usize, u16, &'static str)>,
    /// In order, the offsets from which on the words stand for something else, by its writer's number for that.
    marks: Vec<(usize, usize)>,
}

impl Writer {
    /// Writes a whole instruction. For an `Op`, pass `op as u16`.
    #[inline]
    pub(crate) fn instruction(&mut self, opcode: u16, operands: &[u32]) {
        let Ok(count) = u16::try_from(operands.len() + 1) else { return self.begin(opcode).words(operands).end() };
        let first = u32::from(count) << 16 | u32::from(opcode);
        self.words.extend(std::iter::once(&first).chain(operands).map(|word| word.to_le_bytes()));
    }

    /// Writes the first `length` of `words`, which are a whole instruction, as `change` leaves them, unless that declines.
    /// Copying all is faster than counting, and changing them afterwards is faster than before.
    #[inline(always)]
    pub(crate) fn first_of(
        &mut self,
        words: &[[u8; 4]; 8],
        length: usize,
        change: impl FnOnce(&mut [[u8; 4]; 8]) -> bool,
    ) -> bool {
        let start = self.words.len();
        self.words.extend_from_slice(words);
        let is_written = self.words.last_chunk_mut().is_some_and(change);
        self.words.truncate(if is_written { start + length } else { start });
        is_written
    }

    /// Opens an instruction, which [`Writer::end`] closes.
    pub(crate) fn begin(&mut self, opcode: u16) -> &mut Self {
        self.start = self.words.len();
        self.word(opcode.into())
    }

    #[inline]
    pub(crate) fn word(&mut self, word: u32) -> &mut Self {
        self.words.push(word.to_le_bytes());
        self
    }

    pub(crate) fn words(&mut self, words: &[u32]) -> &mut Self {
        self.words.extend(words.iter().map(|word| word.to_le_bytes()));
        self
    }

    /// A literal of a type `width` bits wide, at most 64. The caller sign-extends a narrow signed value.
    pub(crate) fn number(&mut self, bits: u64, width: u32) -> &mut Self {
        self.word(bits as u32);
        if width > 32 { self.word((bits >> 32) as u32) } else { self }
    }

    pub(crate) fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let text = text.as_ref();
        if text.contains(&0) {
            self.fail("a SPIR-V string cannot hold a NUL character");
        }
        let (whole, tail) = text.as_chunks::<4>();
        self.words.extend_from_slice(whole);
        let mut last = [0; 4];
        last[..tail.len()].copy_from_slice(tail);
        self.word(u32::from_le_bytes(last))
    }

    #[inline(never)]
    pub(crate) fn end(&mut self) {
        match u16::try_from(self.words.len() - self.start) {
            Ok(count) => self.words[self.start][2..].copy_from_slice(&count.to_le_bytes()),
            Err(_) => self.fail("an instruction cannot be longer than 65535 words"),
        }
    }

    /// Says what the next instructions stand for.
    pub(crate) fn mark(&mut self, origin: usize) {
        self.marks.push((self.words.len(), origin));
    }

    /// What the word at `offset` of the finished file stands for.
    pub(crate) fn origin_of(&self, offset: usize) -> Option<usize> {
        self.marks.iter().rfind(|mark| HEADER_WORDS + mark.0 <= offset).map(|mark| mark.1)
    }

    fn fail(&mut self, cause: &'static str) {
        self.fault.get_or_insert((self.start, u32::from_le_bytes(self.words[self.start]) as u16, cause));
    }

    /// Adds the instructions of `other`.
    #[inline]
    pub(crate) fn append(&mut self, other: &Writer) {
        if other.words.is_empty() && other.marks.is_empty() {
            return;
        }
        let moved = other.fault.map(|(offset, opcode, cause)| (self.words.len() + offset, opcode, cause));
        self.fault = self.fault.or(moved);
        self.marks.extend(other.marks.iter().map(|&(offset, origin)| (self.words.len() + offset, origin)));
        self.words.extend_from_slice(&other.words);
    }

    /// The little-endian file of `header`, these instructions and those of `rest`, in whose memory it is made.
    pub(crate) fn finish_with(mut self, mut rest: Writer, header: Header) -> Result<Vec<u8>, BinaryError> {
        let version = u32::from_be_bytes([0, header.version.0, header.version.1, 0]);
        let header = [MAGIC_NUMBER, version, header.generator, header.bound, 0];
        self.insert(0, Writer { words: header.map(u32::to_le_bytes).into(), ..Writer::default() });
        rest.insert(0, self);
        match rest.fault {
            Some((offset, opcode, cause)) => Err(BinaryError::new(offset, Some(opcode), cause)),
            None => Ok(rest.words.into_flattened()),
        }
    }

    #[cfg(test)]
    pub(crate) fn finish(self, header: Header) -> Result<Vec<u8>, BinaryError> {
        self.finish_with(Writer::default(), header)
    }

    /// How many words it has.
    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    /// Makes room for this many more words.
    pub(crate) fn reserve(&mut self, words: usize) {
        self.words.reserve(words);
    }

    /// Puts `other` before the instruction that starts at the word `at`.
    pub(crate) fn insert(&mut self, at: usize, other: Writer) {
        let moved = |offset| if offset < at { offset } else { offset + other.words.len() };
        let own = self.fault.map(|(offset, opcode, cause)| (moved(offset), opcode, cause));
        let new = other.fault.map(|(offset, opcode, cause)| (at + offset, opcode, cause));
        self.fault = own.into_iter().chain(new).min();
        let first = self.marks.partition_point(|mark| mark.0 < at);
        self.marks[first..].iter_mut().for_each(|mark| mark.0 = moved(mark.0));
        self.marks.splice(first..first, other.marks.iter().map(|&(offset, origin)| (at + offset, origin)));
        let (end, length) = (self.words.len(), other.words.len());
        self.words.resize(end + length, [0; 4]);
        self.words.copy_within(at..end, at + length);
        self.words[at..][..length].copy_from_slice(&other.words);
    }
}
