//! Writes the custom form of an op, a type or an attribute, as its table describes it, with MLIR's spacing.

use super::Printer;
use crate::ir::{Arity, Attr, AttrKind, AttrSpec, Name, Op, Region, RegionSpec, TypeKind, Value, Values, lean};
use crate::text::format::{Element, Field, Subject, Syntax};

/// What the last element was, which decides whether a space comes next.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Word,
    Punctuation,
    /// An opening bracket, or an element that forbids a space.
    Opening,
}

struct Walk<'a> {
    subject: Subject,
    syntax: &'static Syntax,
    specs: &'static [AttrSpec],
    after: After,
    /// The op's operands, if each declared one plainly is one of them; else none.
    operands: &'a [Value],
    /// Its result, if it declares and has just one.
    result: Option<Value>,
    /// Whether its dictionary is sure to be empty.
    is_all_spelled: bool,
}

impl Walk<'_> {
    /// The value of a field that plainly has just one, as most do.
    #[inline]
    fn only_value(&self, field: Field) -> Option<Value> {
        match field {
            Field::Operand(group) => self.operands.get(usize::from(group)).copied(),
            Field::Result(_) => self.result,
            _ => None,
        }
    }
}

/// The regions or successors that the declared one at `group` stands for.
fn group_of<'t, T>(all: &'t [T], specs: &[RegionSpec], group: u8) -> &'t [T] {
    let rest = all.get(group.into()..).unwrap_or(&[]);
    if specs[usize::from(group)].arity == Arity::One { &rest[..rest.len().min(1)] } else { rest }
}

impl<'a> Printer<'a> {
    pub(super) fn custom_form(&mut self, op: Op, syntax: &'static Syntax) {
        let (def, operands, mut results) = (op.def(self.body), op.operands(self.body), op.results(self.body));
        let operands = if !def.sized_operands && operands.len() == def.operands.len() { operands } else { &[] };
        let result = if def.results.len() == 1 && results.len() == 1 { results.next() } else { None };
        let is_all_spelled = self.is_all_spelled(op, syntax);
        let (subject, specs, after) = (Subject::Op(op), def.attrs, After::Word);
        self.elements(syntax.elements, &mut Walk { subject, syntax, specs, after, operands, result, is_all_spelled });
    }

    #[inline]
    fn is_all_spelled(&self, op: Op, syntax: &Syntax) -> bool {
        let (def, mut declared) = (op.def(self.body), op.raw_attrs(self.body).iter().enumerate());
        declared.all(|(index, &raw)| raw == 0 || syntax.spelled >> index & 1 != 0)
            && (!def.sized_operands || syntax.spelled >> 62 & 1 != 0)
            && !def.sized_results
            && op.extra_attrs(self.body).is_empty()
    }

    /// Writes what follows the mnemonic of a dialect's attribute, or of the type that `instance` holds.
    pub fn parameters(&mut self, instance: Attr) -> &mut Self {
        let ((&AttrKind::Dialect { def, params }, _) | (_, Some(&TypeKind::Dialect { def, params }))) =
            (instance.kind(), instance.as_type().map(|ty| ty.kind()))
        else {
            return self.attr(instance);
        };
        if let Some(syntax) = Syntax::of(def.syntax) {
            let (subject, specs, after) = (Subject::Parametric(params), def.params, After::Opening);
            self.elements(
                syntax.elements,
                &mut Walk { subject, syntax, specs, after, operands: &[], result: None, is_all_spelled: true },
            );
        }
        self
    }

    /// The op whose custom form is being written.
    #[cfg(feature = "gpu")]
    pub(crate) fn current_op(&self) -> Op {
        self.lesson.spoil();
        self.current.expect("a directive of an op is writing")
    }

    /// The attributes of the current op that its format does not spell, by name.
    pub fn unspelled_attrs(&self) -> Vec<(Name, Attr)> {
        let is_spelled = |op: Op| Syntax::of(op.def(self.body).syntax).is_some_and(|it| self.is_all_spelled(op, it));
        let Some(op) = self.current.filter(|&op| !is_spelled(op)) else { return Vec::new() };
        let (def, mut entries) = (op.def(self.body), op.extra_attrs(self.body).to_vec());
        let spelled = Syntax::of(def.syntax).map_or(0, |syntax| syntax.spelled);
        for (index, spec) in def.attrs.iter().enumerate().filter(|(index, _)| spelled >> index & 1 == 0) {
            entries.extend(op.attr_at(index, self.body).map(|attr| (Name::new(spec.name), attr)));
        }
        entries.extend(self.size_attrs(op, spelled >> 62 & 1 == 0, spelled >> 63 == 0));
        lean::sort_by_key(&mut entries, |entry| entry.0.as_str());
        entries
    }

    #[inline]
    fn stored(&self, index: u8, walk: &Walk<'_>) -> Option<Attr> {
        match walk.subject {
            Subject::Op(op) => op.attr_at(index.into(), self.body),
            Subject::Parametric(params) => params[usize::from(index)],
        }
    }

    /// The values of a field. Results are put in `spare`.
    fn values_in<'s>(&self, field: Field, walk: &Walk<'_>, spare: &'s mut Values) -> &'s [Value]
    where
        'a: 's,
    {
        let Subject::Op(op) = walk.subject else { return &[] };
        *spare = match field {
            Field::Operand(group) => return op.operand_group(group.into(), self.body),
            Field::AllOperands => return op.operands(self.body),
            Field::Result(group) => op.result_group(group.into(), self.body),
            Field::AllResults => op.results(self.body).collect(),
            _ => return &[],
        };
        spare
    }

    /// Makes room for a word that is never empty.
    #[inline]
    fn word(&mut self, walk: &mut Walk<'_>) -> &mut Self {
        if std::mem::replace(&mut walk.after, After::Word) != After::Opening {
            self.out.push(b' ');
        }
        self
    }

    fn regions_in(&self, op: Op, group: u8) -> &'a [Region] {
        let all = if op.nested(self.body).is_some() { &[Region::ROOT] } else { op.regions(self.body) };
        group_of(all, op.def(self.body).regions, group)
    }

    fn is_present(&self, field: Field, walk: &Walk<'_>) -> bool {
        match (field, walk.subject) {
            (Field::Attr(index), _) => self.stored(index, walk).is_some(),
            (Field::Region(group), Subject::Op(op)) => {
                let variable = op.def(self.body).regions[usize::from(group)].arity != Arity::One;
                self.regions_in(op, group).iter().any(|region| variable || region.entry(self.region_body()).is_some())
            }
            (Field::Successor(group), Subject::Op(op)) => op.successors(self.body).len() > group.into(),
            _ => !self.values_in(field, walk, &mut Values::new()).is_empty(),
        }
    }

    /// Runs `print` after a space, unless a bracket has just opened or `print` writes nothing.
    #[inline]
    fn spaced(&mut self, walk: &mut Walk<'_>, print: impl FnOnce(&mut Self, &Walk<'_>)) {
        let (tables, before) = (self.tables, self.out.len());
        if walk.after != After::Opening {
            self.out.push(b' ');
        }
        let start = self.out.len();
        print(self, walk);
        if self.tables == tables {
            match self.out.as_bytes().get(start) {
                None => return self.out.truncate(before),
                Some(b' ' | b',') if start > before => self.out.replace_range(before..start, ""),
                _ => {}
            }
        }
        walk.after = After::Word;
    }

    #[inline]
    fn literal(&mut self, token: &str, walk: &mut Walk<'_>) {
        let (tight, after) = match *token.as_bytes() {
            [b'<' | b'(' | b'[' | b'{'] => (walk.after == After::Word, After::Opening),
            [b'>' | b')' | b']' | b'}' | b','] => (true, After::Punctuation),
            [first, ..] if first.is_ascii_alphabetic() || first == b'_' => (false, After::Word),
            _ => (false, After::Punctuation),
        };
        if !tight && walk.after != After::Opening {
            self.out.push(b' ');
        }
        match *token.as_bytes() {
            [only] => self.out.push(only),
            _ => self.out.push_str(token),
        }
        walk.after = after;
    }

    fn elements(&mut self, elements: &'static [Element], walk: &mut Walk<'_>) {
        for element in elements {
            match *element {
                Element::Literal(token) => self.literal(token, walk),
                Element::Names(field) => match walk.only_value(field) {
                    Some(value) => _ = self.word(walk).value(value),
                    None => self.element(element, walk),
                },
                Element::Types(field, _) => match walk.only_value(field).map(|value| value.ty(self.body)) {
                    Some(ty) => _ = self.word(walk).ty(ty),
                    None => self.element(element, walk),
                },
                Element::AttrDict(_) if walk.is_all_spelled => {}
                _ => self.element(element, walk),
            }
        }
    }

    /// Kept apart, so that the loop over the common elements stays small.
    #[inline(never)]
    fn element(&mut self, element: &'static Element, walk: &mut Walk<'_>) {
        let body = self.body;
        match (element, walk.subject) {
            (Element::Literal(token), _) => self.literal(token, walk),
            (Element::NoSpace, _) => walk.after = After::Opening,
            (Element::Space | Element::Newline, _) => {
                if matches!(element, Element::Space) {
                    self.text(" ")
                } else {
                    self.newline()
                };
                walk.after = After::Opening;
            }
            (&Element::Names(Field::Region(group)), Subject::Op(op)) => self.spaced(walk, |p, _| {
                p.list(p.regions_in(op, group), |&region, p| p.region(region));
            }),
            (&Element::Names(Field::Successor(group)), Subject::Op(op)) => self.spaced(walk, |p, _| {
                p.list(group_of(op.successors(body), op.def(body).successors, group), |&block, p| p.successor(block));
            }),
            (&Element::Names(field), _) => {
                self.spaced(walk, |p, walk| _ = p.values(p.values_in(field, walk, &mut Values::new())))
            }
            (&Element::Attr(index, syntax), _) => {
                if let Some(attr) = walk.specs[usize::from(index)].or_default(self.stored(index, walk)) {
                    self.spaced(walk, |p, _| syntax.print(attr, p));
                }
            }
            (Element::Unit(_), _) => {}
            (&Element::Types(field, _), _) => {
                self.spaced(walk, |p, walk| _ = p.types_of(p.values_in(field, walk, &mut Values::new())))
            }
            (&Element::FunctionalType(inputs, results), _) => self.spaced(walk, |p, walk| {
                p.functional_type(
                    &body.types_of(p.values_in(inputs, walk, &mut Values::new())),
                    &body.types_of(p.values_in(results, walk, &mut Values::new())),
                );
            }),
            (&Element::AttrDict(keyword), Subject::Op(op)) => {
                let has_properties = walk.syntax.elements.iter().any(|each| matches!(each, Element::PropDict));
                let entries = if has_properties { op.extra_attrs(body).to_vec() } else { self.unspelled_attrs() };
                if !entries.is_empty() {
                    self.text(if keyword { " attributes" } else { "" }).attr_dict(&entries);
                    walk.after = After::Word;
                }
            }
            (Element::PropDict, Subject::Op(op)) => {
                let mut entries = self.unspelled_attrs();
                entries.retain(|entry| !op.extra_attrs(body).contains(entry));
                if !entries.is_empty() {
                    self.word(walk).text("<").dictionary(&entries).text(">");
                }
            }
            (Element::AttrDict(_) | Element::PropDict, Subject::Parametric(_)) => {}
            (Element::Optional(anchors, present, absent), _) => {
                let any = anchors.iter().any(|&anchor| self.is_present(anchor, walk));
                if any || !absent.is_empty() {
                    self.elements(if any { present } else { absent }, walk);
                }
            }
            (Element::AnyOrder(groups), _) => self.elements(groups, walk),
            (Element::Struct(members), _) => self.spaced(walk, |p, walk| {
                let stored =
                    members.iter().filter_map(|&(index, syntax)| Some((index, syntax, p.stored(index, walk)?)));
                p.list(stored.collect::<Vec<_>>(), |(index, syntax, attr), p| {
                    syntax.print(attr, p.text(walk.specs[usize::from(index)].name).text(" = "));
                    p
                });
            }),
            (Element::Custom(_, print), subject) => {
                self.lesson.has_directive |= matches!(subject, Subject::Op(_));
                self.spaced(walk, |p, _| print(subject, p));
            }
        }
    }
}
