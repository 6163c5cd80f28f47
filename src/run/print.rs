//! What `gpu.printf` and `debugPrintfEXT` print.
//!
//! A device records each call as words: the op's mark, the workgroup's z, y and x, the local index, and the bits of each
//! scalar. They become text afterwards, in that order of invocations.

use crate::ir::Type;
use crate::meaning::Sort;

/// The words of a record before its scalars.
pub(super) const HEAD: usize = 5;
/// The most words that one dispatch records.
pub(super) const CAPACITY: usize = 1 << 23;
/// The greatest width and precision.
const WIDEST: usize = 1 << 10;

pub(super) struct Format {
    pub text: &'static str,
    /// The type of each argument: a number or a vector.
    pub arguments: Vec<Type>,
}

/// What stands between `%` and the letter of a conversion.
#[derive(Default)]
struct Style<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
}

fn take<'a>(text: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()));
    taken
}

fn count(text: &mut &str) -> usize {
    take(text, |c| c.is_ascii_digit()).bytes().fold(0, |sum, digit| WIDEST.min(sum * 10 + usize::from(digit - b'0')))
}

impl Format {
    pub fn scalars(&self) -> usize {
        self.arguments.iter().map(|ty| ty.vector_length().unwrap_or(1)).sum()
    }

    /// As C does, except that each argument's own type gives its size. A conversion that has none stays as it is.
    pub fn write(&self, mut scalars: &[u64], out: &mut String) {
        let (mut rest, mut arguments) = (self.text, self.arguments.iter());
        while let Some((before, after)) = rest.split_once('%') {
            *out += before;
            rest = after;
            let mut style = Style { flags: take(&mut rest, |c| "-+ #0".contains(c)), ..Style::default() };
            style.width = count(&mut rest);
            if let Some(digits) = rest.strip_prefix('.') {
                rest = digits;
                style.precision = Some(count(&mut rest));
            }
            take(&mut rest, |c| "vhlzjtL".contains(c) || c.is_ascii_digit());
            let letter = rest.chars().next().filter(|&c| "diuoxXcpfFeEgGaA".contains(c));
            let Some((letter, ty)) = letter.and_then(|letter| Some((letter, arguments.next()?))) else {
                out.push('%');
                rest = after.strip_prefix('%').unwrap_or(after);
                continue;
            };
            // `%ul` is GLSL's spelling of `%lu`.
            rest = &rest[if rest.starts_with("ul") && ty.element().width() == Some(64) { 2 } else { 1 }..];
            let own = scalars.split_off(..ty.vector_length().unwrap_or(1)).expect("a record has each scalar");
            *out += &own.iter().map(|&bits| style.spell(letter, bits, ty.element())).collect::<Vec<_>>().join(", ");
        }
        *out += rest;
    }
}

impl Style<'_> {
    fn spell(&self, letter: char, bits: u64, ty: Type) -> String {
        let (has, sort) = (|flag| self.flags.contains(flag), Sort::Int(ty.width().unwrap_or(64) as u8));
        let sign = |is_negative| {
            [(is_negative, "-"), (has('+'), "+"), (has(' '), " ")].into_iter().find(|it| it.0).map_or("", |it| it.1)
        };
        let signed = if ty == Type::I1 { bits as i64 } else { sort.signed(bits) };
        let whole = |digits: String| format!("{digits:0>0$}", self.precision.unwrap_or(0));
        let (prefix, digits, takes_zeros) = match letter.to_ascii_lowercase() {
            'd' | 'i' => (sign(signed < 0), whole(signed.unsigned_abs().to_string()), self.precision.is_none()),
            'u' => ("", whole(bits.to_string()), self.precision.is_none()),
            'o' => (if has('#') && bits != 0 { "0" } else { "" }, whole(format!("{bits:o}")), self.precision.is_none()),
            'x' | 'p' => {
                let prefix = if has('#') && bits != 0 || letter == 'p' { "0x" } else { "" };
                (prefix, whole(format!("{bits:x}")), self.precision.is_none())
            }
            'c' => ("", char::from(bits as u8).to_string(), false),
            lower => {
                let value = ty.float_kind().and_then(|kind| kind.decode(bits)).unwrap_or(signed as f64);
                (sign(value.is_sign_negative() && !value.is_nan()), self.float(lower, value.abs()), value.is_finite())
            }
        };
        let (width, text) = (self.width, format!("{prefix}{digits}"));
        let text = match (has('-'), has('0') && takes_zeros) {
            (true, _) => format!("{text:<width$}"),
            (_, true) => format!("{prefix}{digits:0>0$}", width.saturating_sub(prefix.len())),
            _ => format!("{text:>width$}"),
        };
        if letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    /// `value` is not negative.
    fn float(&self, letter: char, value: f64) -> String {
        let (precision, keeps_zeros) = (self.precision.unwrap_or(6), letter != 'g' || self.flags.contains('#'));
        if !value.is_finite() {
            return value.to_string().to_lowercase();
        } else if letter == 'a' {
            let (biased, fraction) = (value.to_bits() >> 52, format!(".{:013x}", value.to_bits() & ((1 << 52) - 1)));
            let exponent = if value == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
            return format!("0x{}{}p{exponent:+}", biased.min(1), fraction.trim_end_matches('0').trim_end_matches('.'));
        }
        let after = if letter == 'g' { precision.max(1) - 1 } else { precision };
        let scientific = format!("{value:.after$e}");
        let (digits, exponent) = scientific.split_once('e').expect("it has an exponent");
        let exponent: i64 = exponent.parse().expect("an exponent is a number");
        let (digits, suffix) = match letter {
            'f' => (format!("{value:.precision$}"), String::new()),
            'g' if (-4..=after as i64).contains(&exponent) => {
                (format!("{value:.0$}", (after as i64 - exponent) as usize), String::new())
            }
            _ => (digits.to_owned(), format!("e{exponent:+03}")),
        };
        let is_trimmed = !keeps_zeros && digits.contains('.');
        format!("{}{suffix}", if is_trimmed { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &'static str, ty: Type, scalars: &[u64]) -> String {
        let (arguments, mut out) = (vec![ty; scalars.len() / ty.vector_length().unwrap_or(1)], String::new());
        Format { text, arguments }.write(scalars, &mut out);
        out
    }

    #[test]
    fn numbers_are_spelled_as_in_c() {
        let integers =
            printed("%d %u %#06X|%-4d|%+.3d %c 100%% %s %d", Type::I32, &[0xffff_fffe, 0xffff_fffe, 255, 7, 5, 65]);
        assert_eq!(integers, "-2 4294967294 0X00FF|7   |+005 A 100% %s %d");
        let floats = [1.5f32, -1234.5, 0.0001, 1e7, 100.0, -2.5, f32::INFINITY, 0.75].map(|it| it.to_bits().into());
        let floats = printed("%f %.2e %g %g %g %07.2f %5F %a", Type::F32, &floats);
        assert_eq!(floats, "1.500000 -1.23e+03 0.0001 1e+07 100 -002.50   INF 0x1.8p-1");
        assert_eq!(printed("(%v3u)", Type::vector(3, Type::I32), &[1, 2, 3]), "(1, 2, 3)");
        assert_eq!(printed("%ul %lx", Type::I64, &[1 << 40, 1 << 40]), "1099511627776 10000000000");
    }
}
