//! Reads `loc(...)`. A file position is kept as such; any other location as its text, with its aliases written out.

use super::{Parsed, Parser};
use crate::ir::{Attr, AttrKind, Location, Name};
use rustc_hash::FxHashMap;

const MOST_TEXT: usize = 1 << 16;

fn opaque(inner: &str) -> Attr {
    Attr::get(AttrKind::Opaque { text: Name::new(&format!("loc({inner})")), ty: None })
}

/// The text between `loc(` and `)`.
fn inner(location: Attr) -> String {
    let text = location.to_string();
    text["loc(".len()..text.len() - 1].to_owned()
}

impl<'a> Parser<'a> {
    /// Reads `loc(...)`, if it is next.
    pub fn optional_location(&mut self) -> Parsed<Option<Location>> {
        if self.peek() == b'l' && self.at("loc") {
            self.location_attr().map(Location::stated).map(Some)
        } else {
            Ok(None)
        }
    }

    pub(super) fn location_attr(&mut self) -> Parsed<Attr> {
        self.expect("loc")?;
        self.expect("(")?;
        let location = self.nested_location()?;
        self.expect(")")?;
        Ok(location)
    }

    fn nested_location(&mut self) -> Parsed<Attr> {
        let (at, location) = (self.position, self.nest(Self::any_location)?);
        match location.kind() {
            AttrKind::Opaque { text, .. } if text.as_str().len() > MOST_TEXT => {
                Err(self.error_at(at, "this location is too large once its aliases are written out"))
            }
            AttrKind::Opaque { text, .. } if text.as_str().starts_with("loc(") => Ok(location),
            AttrKind::FileLocation { .. } => Ok(location),
            _ => Err(self.error_at(at, format!("expected a location, but found {location}"))),
        }
    }

    fn any_location(&mut self) -> Parsed<Attr> {
        if self.at("#") {
            return self.location_alias();
        }
        if self.eat("unknown") {
            return Ok(opaque("unknown"));
        }
        if self.eat("callsite") {
            self.expect("(")?;
            let callee = inner(self.nested_location()?);
            self.expect("at")?;
            let caller = inner(self.nested_location()?);
            return self.expect(")").map(|()| opaque(&format!("callsite({callee} at {caller})")));
        }
        if self.eat("fused") {
            let data = if self.at("<") {
                format!("<{}>", self.list("<", ">", |p| Ok(p.attr()?.to_string()))?.concat())
            } else {
                String::new()
            };
            let parts = self.list("[", "]", |p| p.nested_location().map(inner))?;
            return Ok(opaque(&format!("fused{data}[{}]", parts.join(", "))));
        }
        let (at, file) = (self.position, Name::new(&self.string()?));
        if self.eat("(") {
            let child = inner(self.nested_location()?);
            return self.expect(")").map(|()| opaque(&format!("{}({child})", Attr::get(AttrKind::String(file)))));
        }
        if self.eat(":") {
            let line = self.integer()?;
            let column = if self.eat(":") { self.integer()? } else { 0 };
            if !self.eat("to") {
                return Ok(Attr::get(AttrKind::FileLocation { file, line, column }));
            }
            self.at_integer().then(|| self.integer::<u32>()).transpose()?;
            self.expect(":")?;
            self.integer::<u32>()?;
        }
        Ok(opaque(&self.text[at..self.previous_end]))
    }

    fn location_alias(&mut self) -> Parsed<Attr> {
        let (at, name) = (self.position, self.prefixed_name()?);
        if let Some(&attr) = self.aliases.attrs.get(name).or_else(|| self.late_seen.get(name)) {
            return Ok(attr);
        }
        let start = self.late_locations.get_or_init(|| definitions(self.text)).get(name).copied();
        let start = start.ok_or_else(|| self.error_at(at, format!("the location alias '#{name}' is not defined")))?;
        let resume = self.previous_end;
        self.advance(start);
        let attr = self.location_attr()?;
        self.advance(resume);
        self.late_seen.insert(name, attr);
        Ok(attr)
    }
}

/// For each line `#name = loc(...)`, where the location starts.
fn definitions(text: &str) -> FxHashMap<&str, usize> {
    let mut end = 0;
    let lines = text.split_inclusive('\n').filter_map(|line| {
        end += line.len();
        let (name, rest) = line.trim_start().strip_prefix('#')?.split_once('=')?;
        rest.trim_start().starts_with("loc").then(|| (name.trim_end(), end - rest.len()))
    });
    lines.collect()
}
