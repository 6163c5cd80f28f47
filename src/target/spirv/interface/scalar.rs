//! The types of specialization constants, and their values as text.

use std::fmt;

use crate::ir::FloatKind;

/// The type of a specialization constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScalarType {
    /// A Boolean.
    Bool,
    /// A signed integer of this many bits.
    Signed(u32),
    /// An unsigned or signless integer of this many bits. SPIR-V does not tell the two apart.
    Unsigned(u32),
    /// An IEEE 754 number of this many bits.
    Float(u32),
    /// A `bfloat16` number.
    BFloat16,
}

impl ScalarType {
    /// The width that the host passes: a Boolean takes 32 bits.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Bool => 32,
            Self::Signed(bits) | Self::Unsigned(bits) | Self::Float(bits) => bits,
            Self::BFloat16 => 16,
        }
    }

    fn unused_bits(self) -> u32 {
        64 - self.bits().clamp(1, 64)
    }

    pub(super) fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> self.unused_bits())
    }

    pub(super) fn sign_extend(self, bits: u64) -> i64 {
        (bits as i64) << self.unused_bits() >> self.unused_bits()
    }

    /// The bits of the value that `text` spells, if this type has such a value.
    pub(crate) fn parse(self, text: &str) -> Option<u64> {
        let integer = || match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        let half_range = 1i128 << (63 - self.unused_bits());
        let within = |end| integer().filter(|n| (-half_range..end).contains(n)).map(|n| self.truncate(n as u64));
        let bits = match self {
            Self::Bool => return ["false", "true", "0", "1"].iter().position(|&t| t == text).map(|i| i as u64 % 2),
            Self::Signed(_) => return within(half_range),
            // A signless integer may be meant as signed.
            Self::Unsigned(_) => return within(2 * half_range),
            Self::Float(16) => FloatKind::F16.encode(text.parse().ok()?)?,
            Self::Float(32) => text.parse::<f32>().ok()?.to_bits().into(),
            Self::Float(64) => text.parse::<f64>().ok()?.to_bits(),
            Self::Float(_) => return None,
            Self::BFloat16 => FloatKind::BF16.encode(text.parse().ok()?)?,
        };
        let overflowed = self.format(bits).ends_with("inf") && text.contains(|c: char| c.is_ascii_digit());
        (!overflowed).then_some(bits)
    }

    /// The value of `bits` as text that [`ScalarType::parse`] reads.
    pub(super) fn format(self, bits: u64) -> String {
        let narrow = |kind: FloatKind| format!("{:?}", kind.decode(bits & 0xffff).unwrap_or(f64::NAN) as f32);
        match self {
            Self::Bool => (bits != 0).to_string(),
            Self::Signed(_) => self.sign_extend(bits).to_string(),
            Self::Float(16) => narrow(FloatKind::F16),
            Self::Float(32) => format!("{:?}", f32::from_bits(bits as u32)),
            Self::Float(64) => format!("{:?}", f64::from_bits(bits)),
            Self::BFloat16 => narrow(FloatKind::BF16),
            Self::Unsigned(_) | Self::Float(_) => bits.to_string(),
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Signed(bits) => write!(f, "i{bits}"),
            Self::Unsigned(bits) => write!(f, "u{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
            Self::BFloat16 => f.write_str("bf16"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ScalarType::*;

    #[test]
    fn values_must_fit_their_type() {
        for (ty, text, bits) in [
            (Bool, "true", Some(1)),
            (Bool, "2", None),
            (Signed(8), "-128", Some(0x80)),
            (Signed(8), "128", None),
            (Signed(32), "1.5", None),
            (Unsigned(32), "0xffffffff", Some(0xffff_ffff)),
            (Unsigned(32), "4294967296", None),
            (Unsigned(64), "-1", Some(u64::MAX)),
            (Float(16), "1", Some(0x3c00)),
            (Float(16), "1e9", None),
            (Float(32), "-inf", Some(0xff80_0000)),
        ] {
            assert_eq!(ty.parse(text), bits, "{text} as {ty}");
        }
    }
}
