//! Reads `dense_resource<name>`, whose data stands in the `{-# dialect_resources: ... #-}` section of the file.
//! The constant becomes an ordinary dense one.

use super::{Parsed, Parser};
use crate::ir::{Attr, AttrKind, Name, Type};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The length of the alignment that a blob starts with, in hexadecimal digits.
const ALIGNMENT_DIGITS: usize = 8;

impl<'a> Parser<'a> {
    /// Reads `{-# ... #-}`, and gives each blob by its name.
    pub(super) fn resources(&mut self) -> Parsed<FxHashMap<Cow<'a, str>, Cow<'a, str>>> {
        ["{-#", "dialect_resources", ":", "{", "builtin", ":"].into_iter().try_for_each(|token| self.expect(token))?;
        let blobs = self.list("{", "}", |p| {
            let name = p.resource_name()?;
            p.expect(":")?;
            Ok((name, p.string()?))
        })?;
        ["}", "#-}"].into_iter().try_for_each(|token| self.expect(token))?;
        Ok(blobs.into_iter().collect())
    }

    fn resource_name(&mut self) -> Parsed<Cow<'a, str>> {
        if self.at("\"") { self.string() } else { self.keyword().map(Cow::Borrowed) }
    }

    pub(super) fn dense_resource(&mut self, known: Option<Type>) -> Parsed<Attr> {
        let start = self.position;
        self.expect("dense_resource")?;
        self.expect("<")?;
        let name = self.resource_name()?;
        self.expect(">")?;
        let end = self.previous_end;
        let (ty, resume) = (self.type_after(known)?, self.previous_end);
        if self.blobs.is_none() {
            let section = self
                .text
                .rfind("{-#")
                .filter(|&at| at > start && self.text[..at].trim_end_matches([' ', '\t']).ends_with('\n'));
            let blobs = section.map(|at| {
                self.advance(at);
                self.resources()
            });
            self.blobs = Some(blobs.transpose()?.unwrap_or_default());
            self.advance(resume);
        }
        let Some(blob) = self.blobs.as_ref().and_then(|blobs| blobs.get(&name)) else {
            // Its data was elided.
            return Ok(Attr::get(AttrKind::Opaque { text: Name::new(&self.text[start..end]), ty: Some(ty) }));
        };
        let (data, width) = (
            blob.get("0x".len() + ALIGNMENT_DIGITS..),
            ty.element().storage_width().filter(|width| (1..=64).contains(width)),
        );
        let bits = data.zip(width).and_then(|(data, width)| {
            super::constant::hex_elements(&format!("0x{data}"), width.max(8), ty.element_count()?)
        });
        bits.map(|bits| Attr::from_bits(ty, &bits))
            .ok_or_else(|| self.error_at(start, format!("the resource '{name}' is not the data of a '{ty}'")))
    }
}
