//! Reads numbers and dense constants. A literal is read once its type is known, which may come after it.

use super::{Parsed, Parser};
use crate::ir::{Attr, AttrKind, Name, Type, TypeKind};

#[derive(Clone, Copy)]
enum Number {
    Bool(bool),
    Integer { negative: bool, magnitude: u128, hex: bool },
    Float(f64),
}

/// Whether an attribute has no room for the bits of a `ty`, or they cannot be computed. Such a constant is kept as text.
fn is_kept_as_text(ty: Type) -> bool {
    ty.float_kind().is_some_and(|kind| kind.encode(1.0).is_none())
}

/// A number, and where it stands.
type Literal = (Number, usize);

impl Parser<'_> {
    fn literal(&mut self) -> Parsed<Literal> {
        let at = self.position;
        if !self.at_integer() && (self.eat("true") || self.eat("false")) {
            return Ok((Number::Bool(self.byte(at) == b't'), at));
        }
        let negative = self.eat("-");
        let digits_end = |mut at: usize| {
            while self.byte(at).is_ascii_digit() {
                at += 1;
            }
            at
        };
        let mut end = digits_end(self.position);
        if end == self.position {
            return Err(self.expected("a number"));
        }
        if self.byte(end) != b'.' {
            let hex = self.at_hex();
            return Ok((Number::Integer { negative, magnitude: self.digits(true)?, hex }, at));
        }
        end = digits_end(end + 1);
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            end = digits_end(exponent);
        }
        let value: f64 = self.text[self.position..end].parse().map_err(|_| self.expected("a number"))?;
        self.advance(end);
        Ok((Number::Float(if negative { -value } else { value }), at))
    }

    /// A literal as an attribute of the scalar type `ty`, not yet interned.
    fn scalar(&self, (number, at): Literal, ty: Type) -> Parsed<AttrKind<'static>> {
        let fail = |message: String| self.error_at(at, message);
        let width = ty.storage_width().ok_or_else(|| fail(format!("a number cannot have the type '{ty}'")))?;
        match (number, ty.float_kind()) {
            (Number::Bool(value), None) if width == 1 => Ok(AttrKind::Integer { ty, value: value.into() }),
            (Number::Float(value), Some(kind)) => {
                let bits =
                    kind.encode(value).ok_or_else(|| fail(format!("decimal constants of '{ty}' are not supported")))?;
                Ok(AttrKind::Float { ty, bits })
            }
            (Number::Integer { negative: false, magnitude, hex: true }, Some(_)) => {
                let bits = u64::try_from(magnitude).ok().filter(|bits| width >= 64 || bits >> width == 0);
                Ok(AttrKind::Float { ty, bits: bits.ok_or_else(|| fail(format!("these bits do not fit '{ty}'")))? })
            }
            (Number::Integer { .. }, Some(_)) => Err(fail(format!("a constant of '{ty}' needs a '.', as in '1.0'"))),
            (Number::Integer { negative, magnitude, .. }, None) => {
                let below = |bits: u32| bits >= 128 || magnitude >> bits == 0;
                let fits = match (negative && magnitude != 0, width) {
                    (_, 129..) => below(127),
                    (true, 0) => false,
                    (true, _) => !ty.is_unsigned() && (magnitude - 1) >> (width - 1) == 0,
                    (false, _) => below(width.saturating_sub((ty.is_signed() || ty == Type::INDEX).into())),
                };
                let value = if negative { (magnitude as i128).wrapping_neg() } else { magnitude as i128 };
                fits.then_some(AttrKind::Integer { ty, value })
                    .ok_or_else(|| fail(format!("this integer does not fit '{ty}'")))
            }
            _ => Err(fail(format!("this is not a constant of the type '{ty}'"))),
        }
    }

    /// Reads a number, `true` or `false`, as an attribute of the scalar type `ty`.
    pub fn number(&mut self, ty: Type) -> Parsed<Attr> {
        let literal = self.literal()?;
        self.scalar(literal, ty).map(Attr::get)
    }

    pub(super) fn typed_number(&mut self) -> Parsed<Attr> {
        let (literal, end) = (self.literal()?, self.previous_end);
        let unstated = if matches!(literal.0, Number::Float(_)) { Type::F64 } else { Type::I64 };
        let ty = if self.eat(":") { self.ty()? } else { unstated };
        if is_kept_as_text(ty) && self.scalar(literal, ty).is_err() {
            return self.check_unconverted(literal, ty).map(|()| self.as_text(literal.1, end, "", ty));
        }
        self.scalar(literal, ty).map(Attr::get)
    }

    /// Checks a literal whose bits are not needed.
    fn check_unconverted(&self, literal: Literal, ty: Type) -> Parsed<()> {
        match literal.0 {
            Number::Float(_) | Number::Integer { negative: false, hex: true, .. } if is_kept_as_text(ty) => Ok(()),
            _ => self.scalar(literal, ty).map(drop),
        }
    }

    fn as_text(&self, start: usize, end: usize, keyword: &str, ty: Type) -> Attr {
        Attr::get(AttrKind::Opaque { text: Name::new(&format!("{keyword}{}", &self.text[start..end])), ty: Some(ty) })
    }

    fn bits(&self, literal: Literal, ty: Type) -> Parsed<u64> {
        match self.scalar(literal, ty)? {
            AttrKind::Integer { value, .. } => Ok(value as u64),
            AttrKind::Float { bits, .. } => Ok(bits),
            _ => Ok(0),
        }
    }

    fn element_width(&self, element: Type, at: usize) -> Parsed<u32> {
        let width = element.storage_width().filter(|width| (1..=64).contains(width));
        width.ok_or_else(|| self.error_at(at, format!("dense constants of '{element}' are not supported")))
    }

    /// Reads nested lists of literals, and returns their shape, innermost first.
    fn nested_literals(&mut self, literals: &mut Vec<Literal>) -> Parsed<Vec<i64>> {
        if self.eat("(") {
            let real = self.literal()?;
            self.expect(",")?;
            literals.extend([real, self.literal()?]);
            return self.expect(")").map(|()| Vec::new());
        }
        if !self.at("[") {
            literals.push(self.literal()?);
            return Ok(Vec::new());
        }
        let mut inner: Option<Vec<i64>> = None;
        let items = self.list("[", "]", |p| {
            let (at, shape) = (p.position, p.nest(|p| p.nested_literals(literals))?);
            match &inner {
                Some(first) if *first != shape => {
                    return Err(p.error_at(at, "this element's shape differs from the first's"));
                }
                _ => inner = Some(shape),
            }
            Ok(())
        })?;
        let mut shape = inner.unwrap_or_default();
        shape.push(items.len() as i64);
        Ok(shape)
    }

    /// Reads `: type`, unless the type is known.
    pub(super) fn type_after(&mut self, known: Option<Type>) -> Parsed<Type> {
        known.map_or_else(|| self.expect(":").and_then(|()| self.ty()), Ok)
    }

    /// Reads `dense<...>` or `dense_resource<...>`, whose type is not written after it.
    pub fn dense_of(&mut self, ty: Type) -> Parsed<Attr> {
        if self.at("dense_resource") {
            return self.dense_resource(Some(ty));
        }
        self.expect("dense")?;
        self.dense(Some(ty))
    }

    pub(super) fn dense(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let start = self.position;
        self.expect("<")?;
        let (at, mut literals) = (self.position, Vec::new());
        let hex = self.at("\"").then(|| self.string()).transpose()?;
        let mut shape = if hex.is_some() || self.at(">") { Vec::new() } else { self.nested_literals(&mut literals)? };
        shape.reverse();
        self.expect(">")?;
        let (end, type_at, ty) = (self.previous_end, self.position, self.type_after(known)?);
        let count = ty.element_count();
        let count = count
            .ok_or_else(|| self.error_at(type_at, format!("a dense constant needs a static shape, not '{ty}'")))?;
        let (element, parts) =
            if let TypeKind::Complex(part) = *ty.element().kind() { (part, 2) } else { (ty.element(), 1) };
        let expected = if shape.is_empty() && count != 0 { parts } else { count.saturating_mul(parts) };
        let is_splat = shape.is_empty() && literals.len() == parts;
        if hex.is_none()
            && !is_splat
            && (literals.len() != expected || !shape.is_empty() && Some(&shape[..]) != ty.shape())
        {
            return Err(self.error_at(at, format!("the shape of these elements, {shape:?}, is not that of '{ty}'")));
        }
        let is_decimal = |literal: &Literal| matches!(literal.0, Number::Float(_));
        if parts == 2 || element.width() > Some(64) || is_kept_as_text(element) && literals.iter().any(is_decimal) {
            literals.into_iter().try_for_each(|literal| self.check_unconverted(literal, element))?;
            return Ok(self.as_text(start, end, "dense", ty));
        }
        let width = self.element_width(element, type_at)?;
        let bits = match hex {
            Some(hex) => hex_elements(&hex, width, count)
                .ok_or_else(|| self.error_at(at, format!("this is not the hexadecimal data of a '{ty}'")))?,
            None => literals.into_iter().map(|literal| self.bits(literal, element)).collect::<Parsed<_>>()?,
        };
        Ok(Attr::from_bits(ty, &bits))
    }

    pub(super) fn dense_array(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let (at, element) = (self.position, self.ty()?);
        let shift =
            if element.is_float() || element.is_unsigned() { 0 } else { 64 - self.element_width(element, at)? };
        self.element_width(element, at)?;
        let value =
            |p: &mut Self| p.literal().and_then(|literal| Ok((p.bits(literal, element)? as i64) << shift >> shift));
        let values = if self.eat(">") { Vec::new() } else { self.list(":", ">", value)? };
        Ok(Attr::get(AttrKind::DenseArray { element, values: &values }))
    }
}

/// The elements of `"0x..."`: little-endian, each padded to whole bytes, but for `i1`, which is packed.
pub(super) fn hex_elements(text: &str, width: u32, count: usize) -> Option<Vec<u64>> {
    let (pairs, []) = text.strip_prefix("0x")?.as_bytes().as_chunks::<2>() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16).map(u64::from);
    let bytes: Vec<u64> =
        pairs.iter().map(|&[high, low]| Some(digit(high)? << 4 | digit(low)?)).collect::<Option<_>>()?;
    if width == 1 {
        return match bytes[..] {
            [all @ (0 | 0xFF)] => Some(vec![all & 1]),
            _ => (bytes.len() == count.div_ceil(8))
                .then(|| (0..count).map(|bit| bytes[bit / 8] >> (bit % 8) & 1).collect()),
        };
    }
    let size = width.div_ceil(8) as usize;
    let elements = || bytes.chunks(size).map(|chunk| chunk.iter().rev().fold(0, |all, byte| all << 8 | byte)).collect();
    (bytes.len() == size || Some(bytes.len()) == count.checked_mul(size)).then(elements)
}
