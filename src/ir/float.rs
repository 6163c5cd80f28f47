//! The floating-point formats, and rounding to and from them.

/// A floating-point format.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is named as in the text format")]
pub enum FloatKind {
    F16,
    BF16,
    F32,
    F64,
    TF32,
    F80,
    F128,
    F8E5M2,
    F8E4M3,
    F8E3M4,
    F8E4M3FN,
    F8E5M2FNUZ,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E8M0FNU,
    F6E2M3FN,
    F6E3M2FN,
    F4E2M1FN,
}

/// What the top exponent and the pattern of minus zero mean.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    Ieee,
    /// No infinity; only all ones is NaN.
    NanOnly,
    /// No infinity; the pattern of minus zero is NaN.
    NanAtMinusZero,
    Finite,
    /// Held as bits only.
    Unconverted,
}

/// Spelling, width, mantissa bits, exponent bias, special values; in the order of the variants.
const FORMATS: [(FloatKind, &str, u32, u32, i32, Specials); 18] = [
    (FloatKind::F16, "f16", 16, 10, 15, Specials::Ieee),
    (FloatKind::BF16, "bf16", 16, 7, 127, Specials::Ieee),
    (FloatKind::F32, "f32", 32, 23, 127, Specials::Ieee),
    (FloatKind::F64, "f64", 64, 52, 1023, Specials::Ieee),
    (FloatKind::TF32, "tf32", 19, 10, 127, Specials::Ieee),
    (FloatKind::F80, "f80", 80, 64, 16383, Specials::Unconverted),
    (FloatKind::F128, "f128", 128, 112, 16383, Specials::Unconverted),
    (FloatKind::F8E5M2, "f8E5M2", 8, 2, 15, Specials::Ieee),
    (FloatKind::F8E4M3, "f8E4M3", 8, 3, 7, Specials::Ieee),
    (FloatKind::F8E3M4, "f8E3M4", 8, 4, 3, Specials::Ieee),
    (FloatKind::F8E4M3FN, "f8E4M3FN", 8, 3, 7, Specials::NanOnly),
    (FloatKind::F8E5M2FNUZ, "f8E5M2FNUZ", 8, 2, 16, Specials::NanAtMinusZero),
    (FloatKind::F8E4M3FNUZ, "f8E4M3FNUZ", 8, 3, 8, Specials::NanAtMinusZero),
    (FloatKind::F8E4M3B11FNUZ, "f8E4M3B11FNUZ", 8, 3, 11, Specials::NanAtMinusZero),
    (FloatKind::F8E8M0FNU, "f8E8M0FNU", 8, 0, 127, Specials::Unconverted),
    (FloatKind::F6E2M3FN, "f6E2M3FN", 6, 3, 1, Specials::Finite),
    (FloatKind::F6E3M2FN, "f6E3M2FN", 6, 2, 3, Specials::Finite),
    (FloatKind::F4E2M1FN, "f4E2M1FN", 4, 1, 1, Specials::Finite),
];

/// `exponent` is that of a normal `f64`.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl FloatKind {
    pub(crate) fn from_name(name: &str) -> Option<FloatKind> {
        FORMATS.iter().find(|format| format.1 == name).map(|format| format.0)
    }

    /// The spelling in text.
    pub fn name(self) -> &'static str {
        FORMATS[self as usize].1
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        FORMATS[self as usize].2
    }

    /// The bits of the nearest value, ties to even. `None` for a format whose constants are held as bits only.
    #[inline]
    pub fn encode(self, value: f64) -> Option<u64> {
        let (_, _, width, mantissa, bias, specials) = FORMATS[self as usize];
        match (self, specials) {
            (FloatKind::F64, _) => return Some(value.to_bits()),
            (FloatKind::F32, _) => return Some((value as f32).to_bits().into()),
            (_, Specials::Unconverted) => return None,
            _ => {}
        }
        let sign_bit = 1u64 << (width - 1);
        let sign = if value.is_sign_negative() { sign_bit } else { 0 };
        let infinity = (sign_bit - 1) >> mantissa << mantissa;
        let (largest, overflow, nan) = match specials {
            Specials::Ieee => (infinity - 1, sign | infinity, sign | infinity | 1 << (mantissa - 1)),
            Specials::NanOnly => (sign_bit - 2, sign | (sign_bit - 1), sign | (sign_bit - 1)),
            Specials::NanAtMinusZero => (sign_bit - 1, sign_bit, sign_bit),
            _ => (sign_bit - 1, sign | (sign_bit - 1), sign | (sign_bit - 1)),
        };
        if !value.is_finite() {
            return Some(if value.is_nan() { nan } else { overflow });
        }
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(1 - bias);
        let steps = (value.abs() * power_of_two(mantissa as i32 - exponent)).round_ties_even() as u64;
        let magnitude = (((exponent + bias - 1) as u64) << mantissa) + steps;
        Some(match magnitude {
            0 if specials == Specials::NanAtMinusZero => 0,
            _ if magnitude > largest => overflow,
            _ => sign | magnitude,
        })
    }

    /// The least positive number that has a whole significand.
    pub(crate) fn least_normal(self) -> f64 {
        power_of_two(1 - FORMATS[self as usize].4)
    }

    /// The value of `bits`, exactly. `None` for a format whose constants are held as bits only.
    #[inline]
    pub fn decode(self, bits: u64) -> Option<f64> {
        let (_, _, width, mantissa, bias, specials) = FORMATS[self as usize];
        match (self, specials) {
            (FloatKind::F64, _) => return Some(f64::from_bits(bits)),
            (FloatKind::F32, _) => return Some(f32::from_bits(bits as u32).into()),
            (_, Specials::Unconverted) => return None,
            _ => {}
        }
        let sign_bit = 1u64 << (width - 1);
        let magnitude = bits & (sign_bit - 1);
        let (exponent, fraction) = (magnitude >> mantissa, magnitude & ((1 << mantissa) - 1));
        let value = match specials {
            Specials::Ieee if exponent == (sign_bit - 1) >> mantissa && fraction == 0 => f64::INFINITY,
            Specials::Ieee if exponent == (sign_bit - 1) >> mantissa => f64::NAN,
            Specials::NanOnly if magnitude == sign_bit - 1 => f64::NAN,
            Specials::NanAtMinusZero if bits == sign_bit => f64::NAN,
            _ if exponent == 0 => fraction as f64 * power_of_two(1 - bias - mantissa as i32),
            _ => (fraction | 1 << mantissa) as f64 * power_of_two(exponent as i32 - bias - mantissa as i32),
        };
        Some(if bits & sign_bit == 0 { value } else { -value })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_small_pattern_survives_a_round_trip() {
        for (index, &(kind, _, width, _, _, specials)) in FORMATS.iter().enumerate() {
            assert_eq!(kind as usize, index);
            if width > 16 || specials == Specials::Unconverted {
                continue;
            }
            for bits in 0..1u64 << width {
                let value = kind.decode(bits).unwrap();
                assert!(value.is_nan() || kind.encode(value) == Some(bits), "{kind:?} {bits:#x}");
            }
        }
    }

    #[test]
    fn halves_round_to_even_and_overflow_to_infinity() {
        let half = |value| FloatKind::F16.encode(value).unwrap();
        assert_eq!([half(2049.0), half(2051.0), half(65519.0), half(65520.0)], [0x6800, 0x6802, 0x7BFF, 0x7C00]);
        assert_eq!([half(2f64.powi(-25)), half(-0.0), half(1e300)], [0, 0x8000, 0x7C00]);
    }
}
