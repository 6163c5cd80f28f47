//! The tokens: punctuation, keywords, names, numbers and strings.

use super::names::Hashed;
use super::{Parsed, Parser};
use crate::ir::{Diagnostic, Enum, EnumDef, Location, Name, did_you_mean};
use std::borrow::Cow;

const WORD: u8 = 1;
const SUFFIX: u8 = 2;
const SPACE: u8 = 4;
const DIGIT: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => WORD | SUFFIX | DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            b' ' | b'\t' | b'\n' | b'\r' => SPACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

#[inline]
fn run_end(bytes: &[u8], mut at: usize, class: u8) -> usize {
    while at < bytes.len() && is(bytes[at], class) {
        at += 1;
    }
    at
}

fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

#[inline]
pub(super) fn word_end(bytes: &[u8], at: usize) -> usize {
    run_end(bytes, at, WORD)
}

/// The eight bytes from `at`, the first lowest.
#[inline(always)]
pub(super) fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..at + 8)?.first_chunk()?))
}

/// Where the first token from `at` on starts.
#[inline]
pub(super) fn token_after(bytes: &[u8], at: usize) -> usize {
    #[cold]
    fn after_comments(bytes: &[u8], mut at: usize) -> usize {
        while bytes[at..].starts_with(b"//") {
            at = run_end(bytes, line_end(bytes, at), SPACE);
        }
        at
    }
    let next = run_end(bytes, at, SPACE);
    if bytes.get(next) == Some(&b'/') { after_comments(bytes, next) } else { next }
}

/// The name that starts at `start`, after its sigil.
#[inline(always)]
pub(super) fn hashed_name(bytes: &[u8], start: usize) -> Hashed<'_> {
    let rest = &bytes[start..];
    let class = if rest.first().is_some_and(u8::is_ascii_digit) { DIGIT } else { SUFFIX };
    let (mut length, mut hash) = (0, 0);
    while length < rest.len() && is(rest[length], class) {
        (hash, length) = (Hashed::step(hash, rest[length]), length + 1);
    }
    Hashed(&rest[..length], hash)
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.position)
    }

    #[inline]
    fn run_end(&self, at: usize, class: u8) -> usize {
        run_end(self.text.as_bytes(), at, class)
    }

    pub(super) fn line_end(&self, at: usize) -> usize {
        line_end(self.text.as_bytes(), at)
    }

    /// Ends the token at `end`, and moves to the next.
    #[inline]
    pub(super) fn advance(&mut self, end: usize) {
        (self.previous_end, self.position) = (end, token_after(self.text.as_bytes(), end));
    }

    /// Where the next token starts.
    #[inline]
    pub fn location(&self) -> Location {
        self.start.at_offset(self.position)
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.position, message)
    }

    pub(super) fn error_at(&self, at: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.start.at_offset(at), message)
    }

    /// The error that `what` should come next. If the line has ended, that is where it is missing.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let rest = self.text.get(self.position..).unwrap_or("");
        let found = match rest.chars().next() {
            None => "the end of the input".to_owned(),
            Some(first) if first.is_ascii_graphic() => {
                let word = if first.is_alphanumeric() || "%@^#!_".contains(first) { WORD } else { 0 };
                format!("'{}'", &rest[..(self.run_end(self.position + 1, word) - self.position).min(60)])
            }
            Some(other) => format!("the character U+{:04X}", u32::from(other)),
        };
        let line_ended = self.text.get(self.previous_end..self.position).is_some_and(|gap| gap.contains('\n'));
        let at = if line_ended && self.previous_end > 0 { self.previous_end } else { self.position };
        self.error_at(at, format!("expected {what}, but found {found}"))
    }

    /// Whether the next token is this punctuation or this whole keyword.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [only] if !is(only, WORD) => self.peek() == only,
            [.., last] => {
                self.text.as_bytes()[self.position..].starts_with(token.as_bytes())
                    && !(is(last, WORD) && is(self.byte(self.position + token.len()), WORD))
            }
            [] => true,
        }
    }

    /// Reads `token` if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.advance(self.position + token.len());
        }
        found
    }

    /// Reads `token`.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&self, token: &str) -> Diagnostic {
        self.expected(&format!("'{token}'"))
    }

    /// The next token, if it is a bare word.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'a str> {
        let starts = self.peek().is_ascii_alphabetic() || self.peek() == b'_';
        starts.then(|| &self.text[self.position..self.run_end(self.position, WORD)])
    }

    /// Reads a bare word.
    #[inline]
    pub fn keyword(&mut self) -> Parsed<&'a str> {
        let word = self.peek_keyword().ok_or_else(|| self.expected("a name"))?;
        self.advance(self.position + word.len());
        Ok(word)
    }

    /// Where the name ends that starts at `start`, after its sigil.
    #[inline]
    pub(super) fn name_end(&self, start: usize) -> usize {
        self.run_end(start, if self.byte(start).is_ascii_digit() { DIGIT } else { SUFFIX })
    }

    /// Reads the name after a `%`, `^`, `#` or `!`.
    #[inline]
    pub(super) fn prefixed_name(&mut self) -> Parsed<&'a str> {
        let start = self.position + 1;
        let end = self.name_end(start);
        if end == start {
            return Err(self.error(format!("expected a name after '{}'", char::from(self.peek()))));
        }
        self.advance(end);
        Ok(&self.text[start..end])
    }

    /// Reads `@name` or `@"any text"`.
    pub fn symbol(&mut self) -> Parsed<Name> {
        if self.peek() != b'@' {
            return Err(self.expected("a symbol such as '@name'"));
        }
        self.position += 1;
        Ok(if self.peek() == b'"' { Name::new(&self.string()?) } else { Name::new(self.keyword()?) })
    }

    /// Reads a quoted string, which must be UTF-8.
    pub fn string(&mut self) -> Parsed<Cow<'a, str>> {
        let at = self.position;
        match self.string_bytes()? {
            Cow::Borrowed(bytes) => Ok(Cow::Borrowed(&self.text[at + 1..][..bytes.len()])),
            Cow::Owned(bytes) => {
                String::from_utf8(bytes).map(Cow::Owned).map_err(|_| self.error_at(at, "this string must be UTF-8"))
            }
        }
    }

    pub(super) fn string_bytes(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a quoted string"));
        }
        let (bytes, mut unescaped, mut at) = (self.text.as_bytes(), Vec::new(), self.position + 1);
        loop {
            let stop = memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]).map(|length| at + length);
            let Some(stop) = stop.filter(|&stop| bytes[stop] != b'\n') else {
                return Err(self.error("this string has no closing quote on its line"));
            };
            if bytes[stop] == b'"' {
                self.advance(stop + 1);
                if unescaped.is_empty() {
                    return Ok(Cow::Borrowed(&bytes[at..stop]));
                }
                unescaped.extend_from_slice(&bytes[at..stop]);
                return Ok(Cow::Owned(unescaped));
            }
            unescaped.extend_from_slice(&bytes[at..stop]);
            let digit = |at| char::from(self.byte(at)).to_digit(16);
            let (byte, length) = match (self.byte(stop + 1), digit(stop + 1), digit(stop + 2)) {
                (byte @ (b'"' | b'\\'), ..) => (byte, 2),
                (b'n', ..) => (b'\n', 2),
                (b't', ..) => (b'\t', 2),
                (_, Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
                _ => return Err(self.error_at(stop, r#"unknown escape; use \", \\, \n, \t or two hex digits"#)),
            };
            unescaped.push(byte);
            at = stop + length;
        }
    }

    /// Reads decimal digits, or hexadecimal ones after `0x` if `allow_hex`.
    pub(super) fn digits(&mut self, allow_hex: bool) -> Parsed<u128> {
        let hex = allow_hex && self.at_hex();
        let (radix, start) = if hex { (16, self.position + 2) } else { (10, self.position) };
        let (mut value, mut end) = (0u128, start);
        while let Some(digit) = char::from(self.byte(end)).to_digit(radix) {
            let next = value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into()));
            value = next.ok_or_else(|| self.error("an integer may have at most 128 bits"))?;
            end += 1;
        }
        if end == start {
            return Err(self.expected("an integer"));
        }
        self.advance(end);
        Ok(value)
    }

    pub(super) fn at_hex(&self) -> bool {
        self.peek() == b'0' && self.byte(self.position + 1) == b'x' && self.byte(self.position + 2).is_ascii_hexdigit()
    }

    /// Whether an integer is next.
    pub fn at_integer(&self) -> bool {
        self.byte(self.position + usize::from(self.peek() == b'-')).is_ascii_digit()
    }

    /// Reads an integer that fits `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let (at, negative) = (self.position, self.eat("-"));
        let value = i128::try_from(self.digits(true)?).ok().map(|value| if negative { -value } else { value });
        let fitted = value.and_then(|value| T::try_from(value).ok());
        fitted.ok_or_else(|| self.error_at(at, format!("this integer does not fit {}", std::any::type_name::<T>())))
    }

    /// Reads `open`, items with commas between them, and `close`.
    pub fn list<T>(&mut self, open: &str, close: &str, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.list_into(open, close, &mut items, item)?;
        Ok(items)
    }

    #[inline]
    pub(super) fn list_into<T>(
        &mut self,
        open: &str,
        close: &str,
        items: &mut impl Extend<T>,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            items.extend([item(self)?]);
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(",") {
                return Err(self.expected(&format!("',' or '{close}'")));
            }
        }
    }

    /// Reads a case of an enum, or flags, bare or quoted.
    pub fn enumerant<E: Enum>(&mut self) -> Parsed<E> {
        self.enum_value(E::def()).map(E::from_value)
    }

    pub(crate) fn enum_value(&mut self, def: &EnumDef) -> Parsed<u32> {
        let separator = def.separator.trim();
        let case = |word: &str, at: usize, parser: &Self| {
            def.value_of(word).or_else(|| word.parse().ok().filter(|_| def.open)).ok_or_else(|| {
                let spellings = || def.cases().map(|case| case.0);
                let mut help = did_you_mean(word, spellings());
                if help.is_empty() && spellings().count() <= 20 {
                    help = format!("; expected one of {}", spellings().collect::<Vec<_>>().join(", "));
                }
                parser.error_at(at, format!("'{word}' is not a case of '{}'{help}", def.name))
            })
        };
        let at = self.position;
        if self.peek() == b'"' {
            let text = self.string()?;
            return match separator {
                "" => case(&text, at, self),
                _ => text.split(separator).try_fold(0, |all, word| Ok(all | case(word.trim(), at, self)?)),
            };
        }
        let mut value = 0;
        loop {
            let word = &self.text[self.position..self.run_end(self.position, WORD)];
            if word.is_empty() {
                return Err(self.expected(&format!("a case of '{}'", def.name)));
            }
            value |= case(word, self.position, self)?;
            self.advance(self.position + word.len());
            if separator.is_empty() || !self.eat(separator) {
                return Ok(value);
            }
        }
    }

    /// Where the string that starts at `at` ends.
    pub(super) fn string_end(&self, mut at: usize) -> Option<usize> {
        loop {
            at += 1 + memchr::memchr3(b'"', b'\\', b'\n', self.text.as_bytes().get(at + 1..)?)?;
            match self.byte(at) {
                b'"' => return Some(at + 1),
                b'\\' => at += 1,
                _ => return None,
            }
        }
    }

    /// Where the `<...>` that starts at `at` ends, without reading it.
    pub(super) fn angles_end(&self, mut at: usize) -> Option<usize> {
        let (bytes, mut depth) = (self.text.as_bytes(), 0usize);
        loop {
            at += memchr::memchr3(b'<', b'>', b'"', &bytes[at..])?;
            match bytes[at] {
                b'"' => at = self.string_end(at)? - 1,
                b'<' => depth += 1,
                _ if bytes[at - 1] == b'-' => {}
                _ if depth == 1 => return Some(at + 1),
                _ => depth -= 1,
            }
            at += 1;
        }
    }

    /// Where the `{...}` that is next ends, without reading it.
    pub(super) fn braces_end(&self) -> Option<usize> {
        let (bytes, mut at, mut depth) = (self.text.as_bytes(), self.position, 0usize);
        loop {
            let brace = at + memchr::memchr2(b'{', b'}', bytes.get(at..)?)?;
            // Only a string or a comment on its own line can hide it.
            at += memchr::memrchr(b'\n', &bytes[at..brace]).unwrap_or(0);
            while let Some(length) = bytes.get(at..brace).and_then(|rest| memchr::memchr2(b'"', b'/', rest)) {
                at = match bytes[at + length..] {
                    [b'"', ..] => self.string_end(at + length)?,
                    [b'/', b'/', ..] => self.line_end(at + length),
                    _ => at + length + 1,
                };
            }
            if at <= brace {
                at = brace + 1;
                match bytes[brace] {
                    b'{' => depth += 1,
                    _ if depth == 1 => return Some(at),
                    _ => depth -= 1,
                }
            }
        }
    }
}
