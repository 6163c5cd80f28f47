//! Reads attributes in their generic syntax.

use super::types::Head;
use super::{Parsed, Parser};
use crate::ir::{Attr, AttrKind, DYNAMIC, EnumStorage, Name, ParametricDef, Type, did_you_mean};
use rustc_hash::FxHashSet;

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attr(&mut self) -> Parsed<Attr> {
        if self.at_integer() || self.at("-") {
            return self.typed_number();
        }
        let (at, attr) = (self.position, self.nest(Self::compound_attr)?);
        self.check_extent(attr.extent(), at)?;
        Ok(attr)
    }

    fn compound_attr(&mut self) -> Parsed<Attr> {
        Ok(match self.peek() {
            b'"' => {
                let bytes = self.string_bytes()?;
                str::from_utf8(&bytes).map_or_else(|_| Attr::get(AttrKind::Bytes(&bytes)), Attr::string)
            }
            b'[' => Attr::array(&self.list("[", "]", Self::attr)?),
            b'{' => Attr::dictionary(&self.attr_dict()?),
            b'@' => self.symbol_path()?,
            b'#' => self.dialect_attr()?,
            _ if self.at("true") || self.at("false") => self.number(Type::I1)?,
            _ if self.eat("unit") => Attr::unit(),
            _ if self.eat("dense") => self.dense(None)?,
            _ if self.at("dense_resource") => self.dense_resource(None)?,
            _ if self.eat("array") => self.dense_array()?,
            _ if self.eat("strided") => self.strided()?,
            _ if self.eat("affine_map") => self.affine_map()?,
            _ if self.eat("affine_set") => self.affine_set()?,
            _ if self.at("loc") => self.location_attr()?,
            _ if self.at_type() => self.ty()?.into(),
            _ => {
                return Err(match self.peek_keyword() {
                    Some(kind @ ("sparse" | "distinct")) => {
                        self.error(format!("'{kind}' attributes are not supported"))
                    }
                    _ => self.expected("an attribute"),
                });
            }
        })
    }

    /// Reads `{name = attribute, unit_name, ...}`, if a brace is next.
    pub fn attr_dict(&mut self) -> Parsed<Vec<(Name, Attr)>> {
        if !self.at("{") || self.at("{-#") {
            return Ok(Vec::new());
        }
        let mut seen = FxHashSet::default();
        self.list("{", "}", |p| {
            let at = p.position;
            let name = if p.at("\"") { Name::new(&p.string()?) } else { Name::new(p.keyword()?) };
            if name.as_str().is_empty() || !seen.insert(name) {
                return Err(p.error_at(at, format!("'{name}' is empty, or stands twice in this dictionary")));
            }
            Ok((name, if p.eat("=") { p.attr()? } else { Attr::unit() }))
        })
    }

    /// Reads `@outer::@inner`.
    pub(crate) fn symbol_path(&mut self) -> Parsed<Attr> {
        let mut path = smallvec::SmallVec::<[Name; 2]>::from_slice(&[self.symbol()?]);
        while self.eat("::") {
            path.push(self.symbol()?);
        }
        Ok(Attr::get(AttrKind::SymbolRef(&path)))
    }

    fn strided(&mut self) -> Parsed<Attr> {
        let size = |p: &mut Self| if p.eat("?") { Ok(DYNAMIC) } else { p.integer() };
        self.expect("<")?;
        let (strides, mut offset) = (self.list("[", "]", size)?, 0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = size(self)?;
        }
        self.expect(">")?;
        Ok(Attr::get(AttrKind::Strided { strides: &strides, offset }))
    }

    fn dialect_attr(&mut self) -> Parsed<Attr> {
        let at = self.position;
        let (dialect, mnemonic, wrapped) = match self.dialect_head()? {
            Head::Known { dialect, mnemonic, wrapped } => (dialect, mnemonic, wrapped),
            Head::Opaque(text) => {
                let ty = self.eat(":").then(|| self.ty()).transpose()?;
                return Ok(Attr::get(AttrKind::Opaque { text, ty }));
            }
            Head::Alias(name) => {
                return self.aliases.attrs.get(name).copied().ok_or_else(|| {
                    let help = did_you_mean(name, self.aliases.attrs.keys().copied());
                    self.error_at(at, format!("the attribute alias '#{name}' is not defined{help}"))
                });
            }
        };
        let own = |name: &'static str| &name[dialect.name.len() + 1..];
        let enums = || dialect.enums.iter().filter(|def| !matches!(def.storage, EnumStorage::Integer(_)));
        let attr = if let Some(def) = dialect.attrs.iter().find(|def| own(def.name) == mnemonic) {
            self.parametric_attr(def)?
        } else if let Some(def) = enums().find(|def| own(def.name) == mnemonic) {
            crate::text::format::parse_enum(def, self)?
        } else {
            let names = dialect.attrs.iter().map(|def| def.name).chain(enums().map(|def| def.name));
            let help = did_you_mean(mnemonic, names.map(own));
            return Err(
                self.error_at(at, format!("the dialect '{}' has no attribute '{mnemonic}'{help}", dialect.name))
            );
        };
        if wrapped {
            self.expect(">")?;
        }
        Ok(attr)
    }

    /// Reads what follows the mnemonic of an attribute that `def` defines, or else a whole `#...` attribute.
    pub fn parametric_attr(&mut self, def: &'static ParametricDef) -> Parsed<Attr> {
        if self.at("#") && !def.params.is_empty() {
            return self.attr();
        }
        let at = self.position;
        let attr = def.make_attr(&self.nest(|p| p.parameters(def))?);
        def.check(attr, attr.params_of(def).expect("it was just made"))
            .map_err(|message| self.error_at(at, message))?;
        Ok(attr)
    }
}
