//! The text that a printer has written. Most of what it adds is a few bytes, which here takes no call.

/// UTF-8, followed by room for more.
#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    length: usize,
}

impl Buffer {
    pub fn with_capacity(capacity: usize) -> Buffer {
        Buffer { bytes: vec![0; capacity], length: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("only text is added")
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        self.extend(text.as_bytes());
    }

    /// Adds an ASCII character.
    #[inline]
    pub fn push(&mut self, byte: u8) {
        match self.bytes.get_mut(self.length) {
            Some(room) => (*room, self.length) = (byte, self.length + 1),
            None => self.grow_by(&[byte]),
        }
    }

    /// Adds the first `count` of these ASCII characters.
    #[inline]
    pub fn push_first<const N: usize>(&mut self, count: usize, padded: &[u8; N]) {
        self.extend(padded);
        self.length -= N - count;
    }

    #[inline(always)]
    fn extend(&mut self, bytes: &[u8]) {
        let end = self.length + bytes.len();
        match self.bytes.get_mut(self.length..end) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.length = end;
            }
            None => self.grow_by(bytes),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow_by(&mut self, bytes: &[u8]) {
        self.bytes.truncate(self.length);
        self.bytes.extend_from_slice(bytes);
        self.length = self.bytes.len();
        // The vector doubles, but what is cleared ahead, and so takes memory, stays small.
        self.bytes.resize(self.length + self.length.clamp(64, 1 << 14), 0);
    }

    #[inline]
    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Puts `text` in place of the whole characters in `range`.
    pub fn replace_range(&mut self, range: std::ops::Range<usize>, text: &str) {
        let (end, length) = (range.start + text.len(), self.length);
        self.push_str(text);
        self.bytes.copy_within(range.end..length, end);
        self.bytes[range.start..end].copy_from_slice(text.as_bytes());
        self.length -= range.len();
    }
}
