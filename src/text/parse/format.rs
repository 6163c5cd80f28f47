//! Reads the custom form of an op, a type or an attribute, as its table describes it.

use super::{Parsed, Parser};
use crate::ir::{
    Arity, Attr, AttrSpec, Block, Name, OpDef, OpState, ParametricDef, Region, SlotTypes, Type, Types, lean,
};
use crate::ir::{Value, ValueSpec, Values, did_you_mean, group_range};
use crate::text::format::{AttrSyntax, Element, Field, GenericOnly, Syntax};
use smallvec::{SmallVec, smallvec};

static NO_OP: OpDef = OpDef::BLANK;

/// Items that belong to declared groups, in the order they were read. [`ALL`] marks those of no one group.
type Tagged<T> = SmallVec<[(u8, T); 6]>;
const ALL: u8 = u8::MAX;

/// What a custom form has said so far.
#[doc(hidden)]
pub struct Fields {
    def: &'static OpDef,
    specs: &'static [AttrSpec],
    attrs: SmallVec<[Option<Attr>; 8]>,
    dictionary: Vec<(Name, Attr)>,
    operands: Tagged<Value>,
    operand_types: Tagged<Type>,
    result_types: Tagged<Type>,
    /// A bit for each operand, and for each result, whose types the text has stated. The top bit is for [`ALL`].
    stated: [u64; 2],
    regions: SmallVec<[(u8, Region); 2]>,
    successors: SmallVec<[(u8, Block); 2]>,
}

fn bit(group: u8) -> u64 {
    1 << group.min(63)
}

fn in_group<T: Copy>(items: &[(u8, T)], group: u8) -> impl Iterator<Item = T> {
    items.iter().filter(move |item| item.0 == group).map(|item| item.1)
}

#[allow(missing_docs)]
impl Fields {
    #[inline]
    fn new(def: &'static OpDef, specs: &'static [AttrSpec]) -> Fields {
        Fields {
            def,
            specs,
            attrs: smallvec![None; specs.len()],
            dictionary: Vec::new(),
            operands: SmallVec::new(),
            operand_types: SmallVec::new(),
            result_types: SmallVec::new(),
            stated: [0; 2],
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    pub fn add_operands(&mut self, group: u8, values: impl IntoIterator<Item = Value>) {
        self.operands.extend(values.into_iter().map(|value| (group, value)));
    }

    #[inline]
    pub fn add_types(&mut self, field: Field, types: impl IntoIterator<Item = Type>) {
        let (side, group) = side_and_group(field);
        self.stated[side] |= bit(group);
        let list = if side == 0 { &mut self.operand_types } else { &mut self.result_types };
        types.into_iter().for_each(|ty| list.push((group, ty)));
    }

    pub fn add_regions(&mut self, group: u8, regions: impl IntoIterator<Item = Region>) {
        self.regions.extend(regions.into_iter().map(|region| (group, region)));
    }

    pub fn add_successors(&mut self, group: u8, blocks: impl IntoIterator<Item = Block>) {
        self.successors.extend(blocks.into_iter().map(|block| (group, block)));
    }

    pub fn add_dictionary(&mut self, entries: Vec<(Name, Attr)>) {
        self.dictionary.extend(entries);
    }

    pub fn set_attr(&mut self, index: usize, attr: Option<Attr>) {
        self.attrs[index] = attr;
    }

    pub fn attr(&self, index: usize) -> Option<Attr> {
        self.specs[index].or_default(self.attrs[index])
    }

    pub fn operands(&self, group: u8) -> Values {
        in_group(&self.operands, group).collect()
    }

    pub fn types(&self, field: Field) -> Types {
        let (side, group) = side_and_group(field);
        in_group(if side == 0 { &self.operand_types } else { &self.result_types }, group).collect()
    }

    fn arity(&self, field: Field) -> Arity {
        match field {
            Field::Operand(group) => self.def.operands[usize::from(group)].arity,
            Field::Result(group) => self.def.results[usize::from(group)].arity,
            Field::Region(group) => self.def.regions[usize::from(group)].arity,
            Field::Successor(group) => self.def.successors[usize::from(group)].arity,
            Field::AllOperands | Field::AllResults => Arity::Variadic,
            Field::Attr(_) => Arity::One,
        }
    }
}

#[inline]
fn side_and_group(field: Field) -> (usize, u8) {
    match field {
        Field::Operand(group) => (0, group),
        Field::Result(group) => (1, group),
        Field::AllResults => (1, ALL),
        _ => (0, ALL),
    }
}

/// Gives items that were read as one list to the groups that they belong to.
fn spread<T>(items: &mut Tagged<T>, specs: &[ValueSpec], sizes: &[u32]) {
    if items.first().is_some_and(|item| item.0 == ALL) {
        for group in 0..specs.len() {
            let range = group_range(specs, sizes, items.len(), group);
            items[range].iter_mut().for_each(|item| item.0 = group as u8);
        }
    } else if !items.is_sorted_by_key(|item| item.0) {
        lean::sort_by_key(items, |item| item.0);
    }
}

impl Parser<'_> {
    pub(super) fn parameters(&mut self, def: &'static ParametricDef) -> Parsed<SmallVec<[Option<Attr>; 8]>> {
        let mut fields = Fields::new(&NO_OP, def.params);
        self.elements(Syntax::of(def.syntax).map_or(&[], |syntax| syntax.elements), &mut fields)?;
        Ok(fields.attrs)
    }

    pub(super) fn custom_form(&mut self, state: &mut OpState, at: usize) -> Parsed<()> {
        let def = state.def;
        let syntax = Syntax::of(def.syntax);
        let syntax = syntax.ok_or_else(|| {
            let reason = def.data::<GenericOnly>().map_or(String::new(), |why| format!(", since {}", why.reason));
            self.error_at(at, format!("'{0}' has only the generic form, \"{0}\"(...){reason}", def.name))
        })?;
        let fields = &mut Fields::new(def, def.attrs);
        self.elements(syntax.elements, fields)?;
        state.attrs.copy_from_slice(&fields.attrs);
        if !fields.dictionary.is_empty() {
            self.add_attrs(std::mem::take(&mut fields.dictionary), state, at)?;
        }
        if !fields.successors.is_empty() {
            lean::sort_by_key(&mut fields.successors, |item| item.0);
            state.successors.extend(fields.successors.iter().map(|item| item.1));
        }
        for (group, spec) in def.regions.iter().enumerate().filter(|_| !def.has(crate::ir::Traits::ISOLATED)) {
            state.regions.extend(in_group(&fields.regions, group as u8));
            if spec.arity == Arity::One && state.regions.len() == group {
                state.regions.push(self.scope.body.new_region());
            }
        }
        if def.sized_operands || def.sized_results {
            state.share_equally(fields.operands.len(), fields.result_types.len());
        }
        spread(&mut fields.operands, def.operands, &state.operand_sizes);
        let count = |items: &[(u8, Value)], group: usize| in_group(items, group as u8).count() as u32;
        if def.sized_operands {
            state.operand_sizes = (0..def.operands.len()).map(|group| count(&fields.operands, group)).collect();
        }
        spread(&mut fields.operand_types, def.operands, &state.operand_sizes);
        spread(&mut fields.result_types, def.results, &state.result_sizes);
        fields.operands.iter().for_each(|item| state.operands.push(item.1));
        self.resolve_types(fields, state, at)
    }

    fn resolve_types(&mut self, fields: &Fields, state: &mut OpState, at: usize) -> Parsed<()> {
        let def = state.def;
        let is_stated = |side: usize, group: usize| fields.stated[side] & (bit(group as u8) | bit(ALL)) != 0;
        let first = |types: &[(u8, Type)], group: usize| in_group(types, group as u8).next();
        let mut known = SlotTypes { operands: SmallVec::new(), results: SmallVec::new() };
        (0..def.operands.len()).for_each(|group| known.operands.push(first(&fields.operand_types, group)));
        (0..def.results.len()).for_each(|group| known.results.push(first(&fields.result_types, group)));
        known.infer(def, &state.attrs);

        let mut stated = fields.operand_types.iter();
        let (mut values, mut own_types) = (0, false);
        for &(group, value) in &fields.operands {
            let ty = if is_stated(0, group.into()) {
                values += 1;
                stated.next().filter(|item| item.0 == group).map(|item| item.1)
            } else {
                known.operands.get(usize::from(group)).copied().flatten()
            };
            match (ty, known.operands.get_mut(usize::from(group))) {
                (Some(ty), _) if values <= fields.operand_types.len() => self.expect_type(value, ty)?,
                (None, Some(unknown @ None)) if def.operands[usize::from(group)].arity != Arity::Variadic => {
                    *unknown = Some(value.ty(&self.scope.body)).filter(|&ty| ty != Type::NONE);
                    own_types = true;
                }
                _ => {}
            }
        }
        if values != fields.operand_types.len() {
            let message =
                format!("'{}' has {values} operand(s) here, but {} type(s)", def.name, fields.operand_types.len());
            return Err(self.error_at(at, message));
        }
        if own_types {
            known.infer(def, &state.attrs);
        }

        if fields.stated[1] & bit(ALL) != 0 {
            state.results.extend(fields.result_types.iter().map(|item| item.1));
            return Ok(());
        }
        state.result_sizes.clear();
        for (group, spec) in def.results.iter().enumerate() {
            let before = state.results.len();
            in_group(&fields.result_types, group as u8).for_each(|ty| state.results.push(ty));
            if spec.arity == Arity::One && state.results.len() == before {
                let underived =
                    || format!("'{}' op cannot derive the type of '{}' from these operands", def.name, spec.name);
                state.results.push(known.results[group].ok_or_else(|| self.error_at(at, underived()))?);
            }
            if def.sized_results {
                state.result_sizes.push((state.results.len() - before) as u32);
            }
        }
        Ok(())
    }

    fn elements(&mut self, elements: &'static [Element], fields: &mut Fields) -> Parsed<()> {
        for element in elements {
            match *element {
                Element::Literal(token) => self.expect(token)?,
                Element::NoSpace | Element::Space | Element::Newline => {}
                Element::Names(field) => self.names(field, fields)?,
                Element::Attr(index, syntax) => fields.attrs[usize::from(index)] = Some(syntax.parse(self)?),
                Element::Unit(index) => fields.attrs[usize::from(index)] = Some(Attr::unit()),
                Element::Types(field, only) => self.types_of(field, only, fields)?,
                Element::FunctionalType(inputs, results) => {
                    let (at, types) = (self.position, self.functional_type()?);
                    for (field, types) in [(inputs, types.0), (results, types.1)] {
                        if fields.arity(field) == Arity::One && types.len() != 1 {
                            return Err(
                                self.error_at(at, format!("expected one type on each side, but found {}", types.len()))
                            );
                        }
                        fields.add_types(field, types);
                    }
                }
                Element::PropDict if self.eat("<") => {
                    fields.dictionary.extend(self.attr_dict()?);
                    self.expect(">")?;
                }
                Element::PropDict => {}
                Element::AttrDict(false) if self.peek() != b'{' => {}
                Element::AttrDict(keyword) => {
                    if keyword && !self.eat("attributes") {
                        continue;
                    }
                    if !self.at("{") {
                        return Err(self.expected("'{'"));
                    }
                    fields.dictionary.extend(self.attr_dict()?);
                }
                Element::Optional(_, present, absent) => {
                    if !self.optional_group(present, fields)? {
                        self.elements(absent, fields)?;
                    }
                }
                Element::AnyOrder(groups) => self.any_order(groups, fields)?,
                Element::Struct(members) => self.struct_members(members, fields)?,
                Element::Custom(parse, _) => parse(self, fields)?,
            }
        }
        Ok(())
    }

    /// Reads a group if its first element is there, and says whether it was.
    fn optional_group(&mut self, elements: &'static [Element], fields: &mut Fields) -> Parsed<bool> {
        let silent = |element: &Element| {
            matches!(element, Element::NoSpace | Element::Space | Element::Newline | Element::Unit(_))
        };
        let Some(first) = elements.iter().position(|element| !silent(element)) else { return Ok(false) };
        let present = match elements[first] {
            Element::Literal(token) => self.at(token),
            Element::Names(Field::Region(_)) => self.at("{"),
            Element::Names(Field::Successor(_)) => self.at("^"),
            Element::Names(_) => self.at("%"),
            Element::Types(..) | Element::FunctionalType(..) => self.at_type(),
            _ => {
                // It is absent if it reads nothing, whether or not it then complains.
                let (start, end) = (self.position, self.previous_end);
                let outcome = self.elements(&elements[first..=first], fields);
                if self.position == start {
                    self.previous_end = end;
                    return Ok(false);
                }
                outcome?;
                self.elements(&elements[..first], fields)?;
                return self.elements(&elements[first + 1..], fields).map(|()| true);
            }
        };
        if present { self.elements(elements, fields).map(|()| true) } else { Ok(false) }
    }

    fn any_order(&mut self, groups: &'static [Element], fields: &mut Fields) -> Parsed<()> {
        let mut seen = 0u64;
        'again: loop {
            for (index, group) in groups.iter().enumerate() {
                let (at, Element::Optional(_, elements, _)) = (self.position, group) else { continue };
                if self.optional_group(elements, fields)? {
                    if seen & bit(index as u8) != 0 {
                        return Err(self.error_at(at, "this clause may stand only once"));
                    }
                    seen |= bit(index as u8);
                    continue 'again;
                }
            }
            return Ok(());
        }
    }

    fn struct_members(&mut self, members: &'static [(u8, AttrSyntax)], fields: &mut Fields) -> Parsed<()> {
        let (specs, mut more) = (fields.specs, self.peek_keyword().is_some());
        let name_of = |member: &(u8, AttrSyntax)| specs[usize::from(member.0)].name;
        while more {
            let (at, name) = (self.position, self.keyword()?);
            let Some(&(index, syntax)) = members.iter().find(|member| name_of(member) == name) else {
                let help = did_you_mean(name, members.iter().map(name_of));
                return Err(self.error_at(at, format!("unknown parameter '{name}'{help}")));
            };
            self.expect("=")?;
            if fields.attrs[usize::from(index)].replace(syntax.parse(self)?).is_some() {
                return Err(self.error_at(at, format!("the parameter '{name}' is given twice")));
            }
            more = self.eat(",");
        }
        Ok(())
    }

    #[inline]
    fn names(&mut self, field: Field, fields: &mut Fields) -> Parsed<()> {
        let arity = fields.arity(field);
        let sigil = match field {
            Field::Region(_) => "{",
            Field::Successor(_) => "^",
            _ if arity == Arity::Variadic => {
                fields.add_operands(side_and_group(field).1, self.operands()?);
                return Ok(());
            }
            _ => "%",
        };
        let mut more = arity == Arity::One || self.at(sigil);
        while more {
            match field {
                Field::Region(group) => fields.regions.push((group, self.region()?)),
                Field::Successor(group) => fields.successors.push((group, self.successor()?)),
                _ => fields.operands.push((side_and_group(field).1, self.operand()?)),
            }
            more = arity == Arity::Variadic && self.eat(",");
        }
        Ok(())
    }

    #[inline]
    fn types_of(&mut self, field: Field, only: Option<&'static ParametricDef>, fields: &mut Fields) -> Parsed<()> {
        let arity = fields.arity(field);
        let (side, group) = side_and_group(field);
        // Where the operands are known already, so is the number of types, and a comma after them is not ours.
        let operands = if side == 0 && arity != Arity::One { in_group(&fields.operands, group).count() } else { 0 };
        fields.stated[side] |= bit(group);
        let mut count = 0;
        let mut more = arity == Arity::One || operands > 0 || self.at_type();
        while more {
            let ty = match only {
                Some(def) if self.at("<") => self.parametric_type(def)?,
                _ => self.ty()?,
            };
            fields.add_types(field, [ty]);
            count += 1;
            more = arity == Arity::Variadic && count != operands && self.eat(",");
        }
        Ok(())
    }
}
