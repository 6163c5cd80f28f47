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

    /// Adds the first `count` of these bytes, which are whole characters.
    #[inline]
    pub fn push_first<const N: usize>(&mut self, count: usize, padded: &[u8; N]) {
        match self.bytes[self.length..].first_chunk_mut() {
            Some(room) => (*room, self.length) = (*padded, self.length + count),
            None => self.grow_by(&padded[..count]),
        }
    }

    /// Adds whole characters.
    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) {
        let end = self.length + bytes.len();
        match self.bytes.get_mut(self.length..end) {
            Some(room) => {
                // Most pieces are a few bytes long, and two moves that overlap cost less than a call.
                if !(copy_ends::<8>(bytes, room)
                    || copy_ends::<4>(bytes, room)
                    || copy_ends::<2>(bytes, room)
                    || copy_ends::<1>(bytes, room))
                {
                    room.copy_from_slice(bytes);
                }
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

/// Copies `from` if it has `N` to twice `N` bytes. `to` is as long.
#[inline(always)]
fn copy_ends<const N: usize>(from: &[u8], to: &mut [u8]) -> bool {
    let (Some(first), Some(last), true) = (from.first_chunk::<N>(), from.last_chunk::<N>(), from.len() <= 2 * N) else {
        return false;
    };
    to.first_chunk_mut().map(|room| *room = *first).and(to.last_chunk_mut().map(|room| *room = *last)).is_some()
}
