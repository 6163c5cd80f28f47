//! Writes instructions as words.

use rspirv::spirv::MAGIC_NUMBER;

use super::binary::HEADER_WORDS;
use super::{BinaryError, Header};

/// A run of instructions: a section, a function or a whole module.
///
/// Writing never fails on the spot. The first instruction that cannot be encoded is reported by [`Writer::finish`].
#[derive(Debug, Default, Clone)]
pub(crate) struct Writer {
    words: Vec<u32>,
    /// Where the open instruction starts.
    start: usize,
    /// The offset, the opcode and the cause.
    fault: Option<(usize, u16, &'static str)>,
    /// In order, the offsets from which on the words stand for something else, by its writer's number for that.
    marks: Vec<(usize, usize)>,
}

impl Writer {
    /// Writes a whole instruction. For an `Op`, pass `op as u16`.
    pub(crate) fn instruction(&mut self, opcode: u16, operands: &[u32]) {
        let Ok(count) = u16::try_from(operands.len() + 1) else { return self.begin(opcode).words(operands).end() };
        self.words.reserve(count.into());
        self.words.push(u32::from(count) << 16 | u32::from(opcode));
        operands.iter().for_each(|&word| self.words.push(word));
    }

    /// Opens an instruction, which [`Writer::end`] closes.
    pub(crate) fn begin(&mut self, opcode: u16) -> &mut Self {
        self.start = self.words.len();
        self.word(opcode.into())
    }

    pub(crate) fn word(&mut self, word: u32) -> &mut Self {
        self.words.push(word);
        self
    }

    pub(crate) fn words(&mut self, words: &[u32]) -> &mut Self {
        self.words.extend_from_slice(words);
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
        self.words.extend(whole.iter().map(|word| u32::from_le_bytes(*word)));
        let mut last = [0; 4];
        last[..tail.len()].copy_from_slice(tail);
        self.word(u32::from_le_bytes(last))
    }

    pub(crate) fn end(&mut self) {
        match u16::try_from(self.words.len() - self.start) {
            Ok(count) => self.words[self.start] |= u32::from(count) << 16,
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
        self.fault.get_or_insert((self.start, self.words[self.start] as u16, cause));
    }

    /// Adds the instructions of `other`.
    pub(crate) fn append(&mut self, other: &Writer) {
        let moved = other.fault.map(|(offset, opcode, cause)| (self.words.len() + offset, opcode, cause));
        self.fault = self.fault.or(moved);
        self.marks.extend(other.marks.iter().map(|&(offset, origin)| (self.words.len() + offset, origin)));
        self.words.extend_from_slice(&other.words);
    }

    /// The little-endian file of `header` and these instructions.
    pub(crate) fn finish(&self, header: Header) -> Result<Vec<u8>, BinaryError> {
        if let Some((offset, opcode, cause)) = self.fault {
            return Err(BinaryError::new(HEADER_WORDS + offset, Some(opcode), cause));
        }
        let version = u32::from_be_bytes([0, header.version.0, header.version.1, 0]);
        let header = [MAGIC_NUMBER, version, header.generator, header.bound, 0];
        let mut file = Vec::with_capacity(header.len() + self.words.len());
        [&header[..], &self.words].into_iter().for_each(|part| file.extend(part.iter().map(|word| word.to_le_bytes())));
        Ok(file.into_flattened())
    }
}
