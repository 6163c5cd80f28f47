//! Reads types.

use super::{MOST_DEPTH, MOST_NODES, Parsed, Parser};
use crate::ir::{Attr, AttrKind, DYNAMIC, Diagnostic, Extent, FloatKind, Name, ParametricDef, Signedness, Type};
use crate::ir::{Dialect, OpenDialect, TypeKind, Types, did_you_mean};

const MOST_INTEGER_WIDTH: u32 = (1 << 24) - 1;

impl<'a> Parser<'a> {
    /// Reads a type.
    pub fn ty(&mut self) -> Parsed<Type> {
        let (at, bytes) = (self.position, self.text.as_bytes());
        let common = match bytes.get(at..at + 4) {
            Some([b'i', b'3', b'2', b'\n' | b',' | b' ' | b')']) => Some(Type::I32),
            Some([b'f', b'3', b'2', b'\n' | b',' | b' ' | b')']) => Some(Type::F32),
            _ => None,
        };
        if let Some(ty) = common {
            self.advance(at + 3);
            return Ok(ty);
        }
        let name_end =
            at + bytes[at..].iter().take_while(|&&b| b.is_ascii_alphanumeric() || b"!._".contains(&b)).count();
        let end = (self.byte(name_end) == b'<' && name_end > at).then(|| self.angles_end(name_end)).flatten();
        let spelling = end.map(|end| &self.text[at..end]);
        if let Some((spelling, &ty)) = spelling.and_then(|spelling| self.known_types.get_key_value(spelling)) {
            self.advance(at + spelling.len());
            return Ok(ty);
        }
        let ty = self.nest(Self::new_type)?;
        self.check_extent(ty.extent(), at)?;
        if let Some(spelling) = spelling.filter(|_| end == Some(self.previous_end)) {
            self.known_types.insert(spelling, ty);
        }
        Ok(ty)
    }

    pub(super) fn check_extent(&self, extent: Extent, at: usize) -> Parsed<()> {
        if extent.depth > 2 * MOST_DEPTH || extent.nodes as usize > MOST_NODES + self.text.len() {
            return Err(self.error_at(at, "this is too large or nests too deep once its aliases are written out"));
        }
        Ok(())
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        loop {
            types.push(self.ty()?);
            if !self.eat(",") {
                return Ok(types);
            }
        }
    }

    /// Reads `(types)`.
    pub fn parenthesized_types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        self.list_into("(", ")", &mut types, Self::ty)?;
        Ok(types)
    }

    /// Reads what follows an arrow: one type, or `(types)`.
    pub fn result_types(&mut self) -> Parsed<Types> {
        if self.at("(") { self.parenthesized_types() } else { Ok(Types::from_slice(&[self.ty()?])) }
    }

    /// Reads `(inputs) -> results`.
    pub fn functional_type(&mut self) -> Parsed<(Types, Types)> {
        if self.at("!") {
            let at = self.position;
            let signature = self.ty()?.signature().ok_or_else(|| self.error_at(at, "expected a function type"))?;
            return Ok((signature.0.into(), signature.1.into()));
        }
        let inputs = self.parenthesized_types()?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        let shaped = ["vector", "tensor", "memref", "complex", "tuple"];
        self.at("!") || self.at("(") || self.peek_keyword().is_some_and(|w| shaped.contains(&w) || scalar(w).is_some())
    }

    fn new_type(&mut self) -> Parsed<Type> {
        if self.at("!") {
            return self.dialect_type();
        }
        if self.at("(") {
            let (inputs, results) = self.functional_type()?;
            return Ok(Type::function(&inputs, &results));
        }
        if !self.at_type() {
            return Err(self.expected("a type"));
        }
        let (at, word) = (self.position, self.keyword()?);
        if let Some(kind) = scalar(word) {
            if matches!(kind, TypeKind::Integer { width, .. } if width > MOST_INTEGER_WIDTH) {
                return Err(self.error_at(at, format!("an integer type may have at most {MOST_INTEGER_WIDTH} bits")));
            }
            return Ok(Type::get(kind));
        }
        if word == "tuple" {
            return Ok(Type::get(TypeKind::Tuple(&self.list("<", ">", Self::ty)?)));
        }
        self.expect("<")?;
        let ty = match word {
            "vector" => self.vector()?,
            "complex" => {
                Type::get(TypeKind::Complex(self.element("a complex", |ty| ty.is_integer() || ty.is_float())?))
            }
            _ => self.tensor_or_memref(word == "memref")?,
        };
        self.expect(">")?;
        Ok(ty)
    }

    fn element(&mut self, of: &str, fits: impl Fn(Type) -> bool) -> Parsed<Type> {
        let (at, ty) = (self.position, self.ty()?);
        if fits(ty) { Ok(ty) } else { Err(self.error_at(at, format!("'{ty}' cannot be the element of {of}"))) }
    }

    fn size(&mut self) -> Parsed<i64> {
        let at = self.position;
        i64::try_from(self.digits(false)?).map_err(|_| self.error_at(at, "this dimension does not fit 64 bits"))
    }

    pub(crate) fn times(&mut self) -> Parsed<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' after a dimension"));
        }
        self.advance(self.position + 1);
        Ok(())
    }

    /// Reads sizes that are each followed by an `x`, as in `4x?x`. A `?` is [`DYNAMIC`].
    pub fn dimensions(&mut self) -> Parsed<Vec<i64>> {
        let mut shape = Vec::new();
        while self.at("?") || self.peek().is_ascii_digit() {
            shape.push(if self.eat("?") { DYNAMIC } else { self.size()? });
            self.times()?;
        }
        Ok(shape)
    }

    fn vector(&mut self) -> Parsed<Type> {
        let (mut shape, mut scalable) = (Vec::new(), 0u64);
        while self.at("[") || self.peek().is_ascii_digit() {
            let (at, bracketed) = (self.position, self.eat("["));
            let size = self.size()?;
            if size == 0 || shape.len() == 64 {
                return Err(self.error_at(at, "a vector has at most 64 dimensions, each of a positive size"));
            }
            if bracketed {
                scalable |= 1 << shape.len();
                self.expect("]")?;
            }
            shape.push(size);
            self.times()?;
        }
        let element = self.element("a vector", |ty| ty.is_scalar() || is_extension(ty))?;
        Ok(Type::get(TypeKind::Vector { shape: &shape, scalable, element }))
    }

    fn tensor_or_memref(&mut self, memref: bool) -> Parsed<Type> {
        let shape = if self.eat("*") { self.times().map(|()| None)? } else { Some(self.dimensions()?) };
        let shape = shape.as_deref();
        let fits = |ty: Type| {
            ty.is_scalar()
                || ty.is_vector()
                || is_extension(ty)
                || matches!(ty.kind(), TypeKind::Complex(_))
                || memref && ty.is_memref()
        };
        let element = self.element(if memref { "a memref" } else { "a tensor" }, fits)?;
        if !memref {
            let encoding = (shape.is_some() && self.eat(",")).then(|| self.attr()).transpose()?;
            return Ok(Type::get(TypeKind::Tensor { shape, element, encoding }));
        }
        let (mut layout, mut space) = (None, None);
        while space.is_none() && self.eat(",") {
            let (at, attr) = (self.position, self.attr()?);
            let (rank, identity) = match attr.kind() {
                AttrKind::Strided { strides, .. } => (strides.len(), false),
                AttrKind::AffineMap(map) => (map.dims as usize, map.is_identity()),
                _ => {
                    space = Some(attr);
                    continue;
                }
            };
            if layout.is_some() || shape.map(<[i64]>::len) != Some(rank) {
                return Err(self.error_at(at, "a memref has one layout, of its own rank"));
            }
            layout = Some(attr).filter(|_| !identity);
        }
        let space = space.filter(|space: &Attr| space.as_int() != Some(0));
        Ok(Type::get(TypeKind::MemRef { shape, element, layout, space }))
    }

    /// The error for a name whose dialect is not registered.
    pub(super) fn unknown_dialect(&self, dialect: &str, at: usize) -> Diagnostic {
        if dialect == "spv" {
            return self.error_at(at, "the 'spv' dialect is now called 'spirv'; replace 'spv.' with 'spirv.'");
        }
        if ["tensor", "tosa", "bufferization"].contains(&dialect) {
            return self.error_at(at, format!("the dialect '{dialect}' is not supported; {}", crate::text::BUFFERIZE));
        }
        let names = || self.context.dialects().iter().map(|dialect| dialect.name);
        let mut help = did_you_mean(dialect, names());
        if help.is_empty() {
            let known = names().collect::<Vec<_>>().join(", ");
            help = format!(
                "; lower it to the known ones ({known}), or use its generic form with --allow-unregistered-dialect"
            );
        }
        self.error_at(at, format!("the dialect '{dialect}' is not supported{help}"))
    }

    /// Whether the type or the attribute at `at` is one that `dialect` does not define, and accepts all the same.
    fn is_kept_as_text(&self, dialect: &Dialect, at: usize, mnemonic: Option<&str>) -> bool {
        let Some(open) = dialect.data::<OpenDialect>() else { return false };
        let inside = || {
            self.text[self.position + 1..]
                .trim_start()
                .split(|c: char| !c.is_alphanumeric() && !"_.$".contains(c))
                .next()
        };
        let is_it = |name: &str| Some(&name[dialect.name.len() + 1..]) == mnemonic.or_else(inside);
        match self.byte(at) {
            b'!' => open.types && !dialect.types.iter().any(|def| is_it(def.name)),
            _ => {
                open.attrs
                    && !dialect
                        .attrs
                        .iter()
                        .map(|def| def.name)
                        .chain(dialect.enums.iter().map(|def| def.name))
                        .any(is_it)
            }
        }
    }

    /// Reads `<...>` as text. Aliases in it are written out, since their definitions are not printed.
    pub(crate) fn verbatim(&mut self) -> Parsed<String> {
        let end = self.at("<").then(|| self.angles_end(self.position)).ok_or_else(|| self.expected("'<'"))?;
        let end = end.ok_or_else(|| self.error("this '<' is never closed"))?;
        let (mut at, mut text) = (self.position, String::new());
        while let Some(sigil) =
            memchr::memchr3(b'!', b'#', b'"', &self.text.as_bytes()[at..end]).map(|offset| at + offset)
        {
            let stop =
                if self.byte(sigil) == b'"' { self.string_end(sigil).unwrap_or(end) } else { self.name_end(sigil + 1) }
                    .min(end);
            let expanded = match (self.byte(sigil), &self.text[sigil + 1..stop]) {
                _ if self.byte(stop) == b'<' => None,
                (b'!', name) => self.aliases.types.get(name).map(Type::to_string),
                (b'#', name) => self.aliases.attrs.get(name).map(Attr::to_string),
                _ => None,
            };
            text.extend([&self.text[at..sigil], expanded.as_deref().unwrap_or(&self.text[sigil..stop])]);
            self.check_extent(Extent::flat(text.len() / 8), sigil)?;
            at = stop;
        }
        text += &self.text[at..end];
        self.advance(end);
        Ok(text)
    }

    /// Reads the head of `!dialect.mnemonic`, `#dialect<mnemonic`, or an alias.
    pub(super) fn dialect_head(&mut self) -> Parsed<Head<'a>> {
        let (at, name) = (self.position, self.prefixed_name()?);
        let angled = self.byte(self.previous_end) == b'<';
        let (prefix, mnemonic) = match name.split_once('.') {
            Some((prefix, mnemonic)) => (prefix, Some(mnemonic)),
            None if angled => (name, None),
            None => return Ok(Head::Alias(name)),
        };
        let dialect = self.context.dialect(prefix);
        let Some(dialect) = dialect.filter(|dialect| !self.is_kept_as_text(dialect, at, mnemonic)) else {
            if dialect.is_none() && !self.context.allows_unregistered() {
                return Err(self.unknown_dialect(prefix, at));
            }
            let head = &self.text[at..self.previous_end];
            return Ok(Head::Opaque(Name::new(&if angled {
                head.to_owned() + &self.verbatim()?
            } else {
                head.to_owned()
            })));
        };
        let wrapped = mnemonic.is_none() && self.eat("<");
        Ok(Head::Known { dialect, mnemonic: mnemonic.map_or_else(|| self.keyword(), Ok)?, wrapped })
    }

    fn dialect_type(&mut self) -> Parsed<Type> {
        let at = self.position;
        match self.dialect_head()? {
            Head::Alias(name) => self.aliases.types.get(name).copied().ok_or_else(|| {
                let help = did_you_mean(name, self.aliases.types.keys().copied());
                self.error_at(at, format!("the type alias '!{name}' is not defined{help}"))
            }),
            Head::Opaque(text) => Ok(Type::get(TypeKind::Opaque(Name::new(&text.as_str()[1..])))),
            Head::Known { dialect, mnemonic, wrapped } => {
                let own = |def: &ParametricDef| &def.name[dialect.name.len() + 1..];
                let Some(def) = dialect.types.iter().find(|def| own(def) == mnemonic) else {
                    let help = did_you_mean(mnemonic, dialect.types.iter().map(|def| own(def)));
                    return Err(
                        self.error_at(at, format!("the dialect '{}' has no type '{mnemonic}'{help}", dialect.name))
                    );
                };
                let ty = self.parametric_type(def)?;
                if wrapped {
                    self.expect(">")?;
                }
                Ok(ty)
            }
        }
    }

    /// Reads what follows the mnemonic of a type that `def` defines.
    pub fn parametric_type(&mut self, def: &'static ParametricDef) -> Parsed<Type> {
        let at = self.previous_end;
        let ty = def.make_type(&self.nest(|p| p.parameters(def))?);
        def.check(ty.into(), ty.params_of(def).expect("it was just made"))
            .map_err(|message| self.error_at(at, message))?;
        Ok(ty)
    }
}

pub(super) enum Head<'a> {
    Alias(&'a str),
    /// The whole text of a type or attribute of an unregistered dialect.
    Opaque(Name),
    /// `wrapped` says that a `>` is still to close `dialect<`.
    Known {
        dialect: &'static Dialect,
        mnemonic: &'a str,
        wrapped: bool,
    },
}

fn is_extension(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Dialect { .. } | TypeKind::Opaque(_))
}

fn scalar(word: &str) -> Option<TypeKind<'static>> {
    let (sign, digits) = match word.as_bytes() {
        b"index" => return Some(TypeKind::Index),
        b"none" => return Some(TypeKind::None),
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return FloatKind::from_name(word).map(TypeKind::Float),
    };
    let numeric = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    numeric.then(|| TypeKind::Integer { width: digits.parse().unwrap_or(u32::MAX), sign })
}
