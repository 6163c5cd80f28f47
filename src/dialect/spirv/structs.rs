//! Struct types: their syntax, and recursion.
//!
//! Types are immutable trees, so a recursive struct is held unrolled: each named struct is written out where it first
//! appears on a path from the root, and is a bare name further down. Every type that leaves this module is closed,
//! and canonical in that sense, so equal types are equal handles.

use super::*;
use crate::ir::{Attr, AttrKind, Enum, Type, TypeKind, lean};
use crate::text::{Parsed, Parser, Printer};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// A decoration of a struct, or of one of its members.
#[derive(Clone, Copy, PartialEq)]
pub struct StructDecoration {
    /// The member's position; none for the struct itself.
    pub member: Option<u32>,
    /// Which decoration.
    pub decoration: Decoration,
    /// Its operand: an `i64` for one word, a string, or an array of literals.
    pub value: Option<Attr>,
}

/// All that a struct type is made of.
#[derive(Clone, Default)]
pub struct StructParts {
    /// Tells it from other structs with equal members, and lets it refer to itself.
    pub name: Option<&'static str>,
    /// The members' types.
    pub members: Vec<Type>,
    /// Each member's offset in bytes, or none at all.
    pub offsets: Vec<i64>,
    /// The other decorations.
    pub decorations: Vec<StructDecoration>,
}

impl StructParts {
    /// The type.
    pub fn build(&self) -> StructType {
        let offsets = Some(&self.offsets[..]).filter(|offsets| !offsets.is_empty());
        StructType::get(self.name, Some(&self.members), offsets, encode(&self.decorations).as_deref())
    }
}

fn encode(decorations: &[StructDecoration]) -> Option<Vec<Attr>> {
    let mut sorted = decorations.to_vec();
    lean::sort_by_key(&mut sorted, |entry| (entry.member, entry.decoration.value()));
    let row = |entry: &StructDecoration| {
        let head = [Attr::i64(entry.member.map_or(-1, i64::from)), entry.decoration.attr()];
        Attr::array(&head.into_iter().chain(entry.value).collect::<Vec<_>>())
    };
    (!sorted.is_empty()).then(|| sorted.iter().map(row).collect())
}

fn decode(rows: Option<&[Attr]>) -> impl Iterator<Item = StructDecoration> {
    rows.into_iter().flatten().filter_map(|row| {
        let [member, decoration, value @ ..] = row.as_array()? else { return None };
        let (member, decoration) = (member.as_int()?.try_into().ok(), Decoration::from_attr(*decoration)?);
        Some(StructDecoration { member, decoration, value: value.first().copied() })
    })
}

impl StructType {
    /// The struct of `members`, with no name or decoration. `offsets` is empty, or has one for each member.
    pub fn new(members: &[Type], offsets: &[i64]) -> StructType {
        StructType::get(None, Some(members), Some(offsets).filter(|offsets| !offsets.is_empty()), None)
    }

    /// The members' types.
    pub fn members(self) -> &'static [Type] {
        thread_local!(static UNFOLDED: RefCell<FxHashMap<Type, &'static [Type]>> = RefCell::default());
        let stored = self.stored_members().unwrap_or(&[]);
        if self.name().is_none() {
            return stored;
        }
        UNFOLDED.with_borrow_mut(|known| *known.entry(self.ty()).or_insert_with(|| unfold(self, stored)))
    }

    /// The decorations other than the members' offsets.
    pub fn decorations(self) -> impl Iterator<Item = StructDecoration> {
        decode(self.stored_decorations())
    }

    /// The value of a decoration of a member or of the struct; `unit` if it takes none.
    pub fn decoration(self, member: Option<u32>, decoration: Decoration) -> Option<Attr> {
        let found = self.decorations().find(|entry| entry.member == member && entry.decoration == decoration);
        found.map(|entry| entry.value.unwrap_or_else(Attr::unit))
    }

    /// All that it is made of, to build a changed copy from.
    pub fn parts(self) -> StructParts {
        StructParts {
            name: self.name(),
            members: self.members().to_vec(),
            offsets: self.offsets().unwrap_or(&[]).to_vec(),
            decorations: self.decorations().collect(),
        }
    }

    /// Whether it reaches itself through pointers.
    pub fn is_recursive(self) -> bool {
        self.stored_members().is_some_and(|stored| stored != self.members())
    }
}

/// `ty` with `f` applied to each type directly inside it.
pub(super) fn map_inner(ty: Type, f: &mut dyn FnMut(Type) -> Type) -> Type {
    fn in_attr(attr: Attr, f: &mut dyn FnMut(Type) -> Type) -> Attr {
        match *attr.kind() {
            AttrKind::Type(ty) if matches!(ty.kind(), TypeKind::Tuple(_)) => map_inner(ty, f).into(),
            AttrKind::Type(ty) => f(ty).into(),
            AttrKind::Array(items) => Attr::array(&items.iter().map(|&item| in_attr(item, f)).collect::<Vec<_>>()),
            _ => attr,
        }
    }
    match *ty.kind() {
        TypeKind::Tuple(types) => Type::get(TypeKind::Tuple(&types.iter().map(|&ty| f(ty)).collect::<Vec<_>>())),
        TypeKind::Dialect { def, params } => {
            def.make_type(&params.iter().map(|param| param.map(|attr| in_attr(attr, f))).collect::<Vec<_>>())
        }
        _ => ty,
    }
}

/// The members of the named struct `outer`, each closed and canonical by itself.
fn unfold(outer: StructType, stored: &'static [Type]) -> &'static [Type] {
    fn refers_to(ty: Type, name: Option<&str>, seen: &mut FxHashMap<Type, bool>) -> bool {
        if let Some(&known) = seen.get(&ty) {
            return known;
        }
        let mut found =
            StructType::cast(ty).is_some_and(|inner| inner.name() == name && inner.stored_members().is_none());
        map_inner(ty, &mut |inner| {
            found |= refers_to(inner, name, seen);
            inner
        });
        seen.insert(ty, found);
        found
    }
    /// `path` holds the structs around `ty` in the result, and `around` those whose names `ty` may use.
    fn expand(ty: Type, path: &mut Vec<&'static str>, around: &mut Vec<StructType>) -> Type {
        let Some((inner, name)) = StructType::cast(ty).and_then(|inner| Some((inner, inner.name()?))) else {
            return map_inner(ty, &mut |inner| expand(inner, path, around));
        };
        if path.contains(&name) {
            return StructType::get(Some(name), None, None, None).ty();
        }
        let written = around.iter().rev().find(|known| known.name() == Some(name) && inner.stored_members().is_none());
        let inner = written.copied().unwrap_or(inner);
        path.push(name);
        around.push(inner);
        let result = map_inner(inner.ty(), &mut |inner| expand(inner, path, around));
        path.pop();
        around.pop();
        result
    }
    let mut seen = FxHashMap::default();
    if !stored.iter().any(|&member| refers_to(member, outer.name(), &mut seen)) {
        return stored;
    }
    stored.iter().map(|&member| expand(member, &mut Vec::new(), &mut vec![outer])).collect::<Vec<_>>().leak()
}

type Body = (Option<&'static str>, Option<Vec<Type>>, Option<Vec<i64>>, Option<Vec<Attr>>);

pub(super) fn parse_body(p: &mut Parser<'_>) -> Parsed<Body> {
    thread_local!(static OPEN: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) });
    if p.at("(") {
        return parse_members(None, p);
    }
    let name = crate::ir::Name::new(&if p.at("\"") { p.string()? } else { p.keyword()?.into() }).as_str();
    match (OPEN.with_borrow(|open| open.contains(&name)), p.at(">")) {
        (true, true) => return Ok((Some(name), None, None, None)),
        (true, false) => return Err(p.error(format!("the struct '{name}' is defined again inside itself"))),
        (false, true) => return Err(p.error(format!("'{name}' names no struct around this one"))),
        (false, false) => p.expect(",")?,
    }
    OPEN.with_borrow_mut(|open| open.push(name));
    let body = parse_members(Some(name), p);
    OPEN.with_borrow_mut(Vec::pop);
    body
}

fn parse_members(name: Option<&'static str>, p: &mut Parser<'_>) -> Parsed<Body> {
    let (mut offsets, mut decorations, mut count) = (Vec::new(), Vec::new(), 0);
    let members = p.list("(", ")", |p| {
        let ty = p.ty()?;
        if p.at("[") {
            let mut first = true;
            p.list("[", "]", |p| {
                if std::mem::take(&mut first) && p.at_integer() {
                    offsets.push(p.integer::<u32>()?.into());
                } else {
                    decorations.push(parse_decoration(Some(count), p)?);
                }
                Ok(())
            })?;
        }
        count += 1;
        Ok(ty)
    })?;
    if !offsets.is_empty() && offsets.len() != members.len() {
        return Err(p.error("either every member of a struct has an offset, or none has"));
    }
    while p.eat(",") {
        decorations.push(parse_decoration(None, p)?);
    }
    Ok((name, Some(members), Some(offsets).filter(|offsets| !offsets.is_empty()), encode(&decorations)))
}

fn parse_decoration(member: Option<u32>, p: &mut Parser<'_>) -> Parsed<StructDecoration> {
    if p.at_integer() {
        return Err(p.error("an offset must come before a member's decorations"));
    }
    let decoration = p.enumerant()?;
    let value = p.eat("=").then(|| p.attr()).transpose()?;
    let value = value.map(|value| value.as_uint().map_or(value, |word| Attr::i64(word as i64)));
    Ok(StructDecoration { member, decoration, value })
}

pub(super) fn print_body(
    name: Option<&str>,
    members: Option<&[Type]>,
    offsets: Option<&[i64]>,
    decorations: Option<&[Attr]>,
    p: &mut Printer<'_>,
) {
    if let Some(name) = name {
        p.keyword_or_string(name).text(if members.is_some() { ", " } else { "" });
    }
    let Some(members) = members else { return };
    let (own, mut rest): (Vec<_>, Vec<_>) = decode(decorations).partition(|entry| entry.member.is_none());
    rest.reverse();
    let print = |entry: StructDecoration, before: &str, p: &mut Printer<'_>| {
        // A bare number in first place would be read as the offset.
        match Decoration::def().spelling_of(entry.decoration.value()) {
            Some(spelling) => p.text(before).text(spelling),
            None => p.text(before).string(&entry.decoration.value().to_string()),
        };
        if let Some(value) = entry.value {
            p.text("=").brief_attr(value);
        }
    };
    p.text("(");
    for (index, &member) in members.iter().enumerate() {
        p.text(if index > 0 { ", " } else { "" }).ty(member);
        let mut before = " [";
        if let Some(&offset) = offsets.and_then(|offsets| offsets.get(index)) {
            p.text(std::mem::replace(&mut before, ", ")).integer(offset);
        }
        while let Some(entry) = rest.pop_if(|entry| entry.member == Some(index as u32)) {
            print(entry, std::mem::replace(&mut before, ", "), p);
        }
        p.text(if before == ", " { "]" } else { "" });
    }
    p.text(")");
    own.into_iter().for_each(|entry| print(entry, ", ", p));
}
