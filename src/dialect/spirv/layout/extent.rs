//! The rules of layout, on sizes alone, so that they serve types of the IR and the words of a binary alike.

/// No size or offset exceeds this, so that a few can be added without overflow.
pub const LARGEST: i64 = 1 << 56;

/// The room that a type takes in memory.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Extent {
    /// The bytes from its start to the end of its last scalar: the least that a buffer of it can have.
    pub span: i64,
    /// The bytes before which no member may follow it. A struct and an array end in padding, and a vector does not.
    pub size: i64,
    /// What its address is a multiple of.
    pub alignment: i64,
}

/// What a struct's member says about the matrices in it.
#[derive(Clone, Copy, PartialEq)]
pub struct Matrices {
    pub stride: i64,
    pub is_row_major: bool,
}

fn aligned(offset: i64, alignment: i64) -> i64 {
    ((offset + alignment - 1) / alignment * alignment).min(LARGEST)
}

fn times(count: i64, bytes: i64) -> i64 {
    count.saturating_mul(bytes).min(LARGEST)
}

impl Default for Extent {
    /// That of a struct with no member yet.
    fn default() -> Extent {
        Extent { span: 0, size: 0, alignment: 1 }
    }
}

impl Extent {
    /// That of a physical pointer.
    pub const POINTER: Extent = Extent { span: 8, size: 8, alignment: 8 };

    /// A number or a Boolean, in whole bytes.
    pub fn scalar(bits: u32) -> Extent {
        let bytes = i64::from(bits.div_ceil(8).max(1));
        Extent { span: bytes, size: bytes, alignment: bytes }
    }

    /// A vector of these. One of three is aligned like one of four, and a scalar may follow it in the fourth place.
    pub fn vector(self, length: u32) -> Extent {
        let size = times(length.into(), self.size);
        Extent { span: size, size, alignment: times(u64::from(length).next_power_of_two() as i64, self.alignment) }
    }

    /// A matrix of these: an array of its columns, or of its rows.
    pub fn matrix(self, rows: u32, columns: u32, stated: Option<Matrices>) -> Extent {
        let is_row_major = stated.is_some_and(|stated| stated.is_row_major);
        let (length, count) = if is_row_major { (columns, rows) } else { (rows, columns) };
        self.vector(length).array(count.into(), stated.map(|stated| stated.stride))
    }

    /// The bytes from one of these to the next in an array that states no stride.
    pub fn stride(self) -> i64 {
        aligned(self.size, self.alignment)
    }

    /// An array of these. A runtime array has the length 0.
    pub fn array(self, length: i64, stride: Option<i64>) -> Extent {
        let stride = stride.unwrap_or(self.stride());
        let span = if length == 0 { 0 } else { (times(length - 1, stride) + self.span).min(LARGEST) };
        Extent { span, size: times(length, stride).max(span), ..self }
    }

    /// Adds a member to a struct, and returns its offset.
    pub fn push(&mut self, member: Extent, stated: Option<i64>) -> i64 {
        let offset = stated.map_or(aligned(self.size, member.alignment), |offset| offset.clamp(0, LARGEST));
        self.span = self.span.max((offset + member.span).min(LARGEST));
        self.size = self.size.max((offset + member.size).min(LARGEST));
        self.alignment = self.alignment.max(member.alignment);
        offset
    }

    /// The struct, once it has all its members.
    pub fn closed(self) -> Extent {
        Extent { size: self.stride(), ..self }
    }
}
