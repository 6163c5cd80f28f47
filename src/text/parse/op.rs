//! Reads one op: its result names, then its generic or custom form.

use super::names::Hashed;
use super::region::Nested;
use super::repeat::Line;
use super::{Parsed, Parser};
use crate::ir::codec::{Codec, DenseArray};
use crate::ir::{Attr, Block, Diagnostic, Name, OpDef, OpState, Point, Traits, Value, did_you_mean};
use smallvec::SmallVec;

impl<'a> Parser<'a> {
    /// Interprets an op. `line` is given if another like it may follow.
    #[inline(never)]
    pub(super) fn new_op(&mut self, block: Block, line: Option<Line>) -> Parsed<()> {
        let (start, mentions) = (self.position, self.mentions.len());
        let mut names = SmallVec::<[(&'a str, usize, u32); 2]>::new();
        while self.peek() == b'%' {
            let (at, name) = (self.position, self.prefixed_name()?);
            let count = if self.eat(":") { self.integer::<u32>()? } else { 1 };
            if count == 0 {
                return Err(self.error_at(at, "a name must stand for at least one result"));
            }
            names.push((name, at, count));
            if !self.eat(",") || self.peek() != b'%' {
                self.expect("=")?;
                break;
            }
        }
        let (at, location, generic) = (self.position, self.location(), self.peek() == b'"');
        let def = if generic { self.quoted_op_name()? } else { self.bare_op_name()? };
        (self.current, self.is_unrepeatable) = (Some(def), false);
        let mut state = OpState::new(def);
        if generic { self.generic_form(&mut state) } else { self.custom_form(&mut state, at) }?;
        let named: u64 = names.iter().map(|name| u64::from(name.2)).sum();
        if named != 0 && named != state.results.len() as u64 {
            let message = format!("'{}' has {} result(s), but {named} are named", def.name, state.results.len());
            return Err(self.error_at(start, message));
        }
        if !self.declared.is_empty() {
            self.declared.clear();
        }
        let stated = self.optional_location()?;
        let mut deferred = None;
        match self.nested.take() {
            Some(Nested::Read(body)) => state.nested = Some(body),
            Some(Nested::Deferred(job)) => deferred = Some(job),
            None => {}
        }
        let (body, mut next) = (&mut self.scope.body, 0);
        let first_result = body.value_bound();
        let op = body.create(&mut state, stated.unwrap_or(location));
        body.attach(op, Point::End(block));
        if let Some(job) = deferred {
            self.scope.deferred.push((op, *job));
        }
        self.mentions.truncate(mentions);
        if let (Some(line), None) = (line, stated) {
            self.learn(line, state, op);
        }
        for &(name, at, count) in &names {
            self.define(Hashed::of(name), at, Value::at(first_result + next), count)?;
            next += count as usize;
        }
        Ok(())
    }

    fn bare_op_name(&mut self) -> Parsed<&'static OpDef> {
        let at = self.position;
        let name = self.peek_keyword().ok_or_else(|| self.error(self.expected("an op").message()))?;
        self.advance(at + name.len());
        if let Some(def) = self.known_ops.get(name) {
            return Ok(def);
        }
        if let Some(def) = self.context.op(name) {
            self.known_ops.insert(name, def);
            return Ok(def);
        }
        let short = [self.default_dialect, "builtin"].into_iter().find_map(|own| self.context.dialect(own)?.op(name));
        short.ok_or_else(|| self.unknown_op(name, at))
    }

    fn quoted_op_name(&mut self) -> Parsed<&'static OpDef> {
        let (at, name) = (self.position, self.string()?);
        let is_foreign = || {
            self.context.dialect(name.split_once('.').map_or(&name, |parts| parts.0)).is_none()
                || self.context.data::<super::AllowUnknownOps>().next().is_some()
        };
        let unregistered = || {
            (!name.is_empty() && is_foreign() && self.context.allows_unregistered()).then(|| OpDef::unregistered(&name))
        };
        self.context.op(&name).or_else(unregistered).ok_or_else(|| self.unknown_op(&name, at))
    }

    #[cold]
    fn unknown_op(&self, name: &str, at: usize) -> Diagnostic {
        let prefix = name.split_once('.').map(|(prefix, _)| prefix);
        let ops = || self.context.dialects().iter().flat_map(|dialect| dialect.ops).map(|def| def.name);
        let help = match prefix {
            Some(prefix) if self.context.dialect(prefix).is_none() => return self.unknown_dialect(prefix, at),
            Some(_) => did_you_mean(name, ops()),
            None => match ops().find(|full| full.split_once('.').is_some_and(|(_, own)| own == name)) {
                Some(full) => format!("; did you mean '{full}'?"),
                None => did_you_mean(&format!("{}.{name}", self.default_dialect), ops()),
            },
        };
        self.error_at(at, format!("unknown op '{name}'{help}"))
    }

    /// Sorts a dictionary's entries into the declared attributes, the sizes of groups, and the rest.
    pub(super) fn add_attrs(&self, entries: Vec<(Name, Attr)>, state: &mut OpState, at: usize) -> Parsed<()> {
        let def = state.def;
        for (name, attr) in entries {
            let sizes = match name.as_str() {
                "operandSegmentSizes" | "operand_segment_sizes" if def.sized_operands => {
                    Some((&mut state.operand_sizes, def.operands.len()))
                }
                "resultSegmentSizes" | "result_segment_sizes" if def.sized_results => {
                    Some((&mut state.result_sizes, def.results.len()))
                }
                _ => None,
            };
            if let Some((sizes, count)) = sizes {
                let stated = DenseArray::<32>::decode(attr).filter(|stated| stated.len() == count);
                let stated = stated.and_then(|stated| stated.iter().map(|&size| u32::try_from(size).ok()).collect());
                *sizes = stated
                    .ok_or_else(|| self.error_at(at, format!("'{name}' must be an array<i32> of {count} sizes")))?;
            } else if let Some(index) = def.attr_index(name.as_str()) {
                if state.attrs[index].replace(attr).is_some() {
                    return Err(self.error_at(at, format!("the attribute '{name}' is given twice")));
                }
            } else {
                state.extra_attrs.push((name, attr));
            }
        }
        Ok(())
    }

    fn generic_form(&mut self, state: &mut OpState) -> Parsed<()> {
        let (def, at) = (state.def, self.previous_end);
        self.list_into("(", ")", &mut state.operands, Self::operand)?;
        if self.at("[") {
            self.list_into("[", "]", &mut state.successors, Self::successor)?;
        }
        if self.eat("<") {
            if def.has(Traits::UNREGISTERED) {
                state.extra_attrs.push((Name::new(crate::text::print::PROPERTIES), self.attr()?));
            } else {
                let entries = self.attr_dict()?;
                self.add_attrs(entries, state, at)?;
            }
            self.expect(">")?;
        }
        if self.at("(") {
            self.list_into("(", ")", &mut state.regions, |p| p.region_of(def, false))?;
        }
        let required = def.regions.iter().filter(|spec| spec.arity == crate::ir::Arity::One).count();
        if state.regions.len() < required {
            return Err(self.error_at(at, format!("'{}' op expects {required} region(s)", def.name)));
        }
        let mut entries = self.attr_dict()?;
        entries.retain(|entry| !state.extra_attrs.iter().any(|known| known.0 == entry.0));
        self.add_attrs(entries, state, at)?;
        self.expect(":")?;
        let (type_at, (inputs, results)) = (self.position, self.functional_type()?);
        if inputs.len() != state.operands.len() {
            let message = format!("there are {} operand(s), but {} type(s)", state.operands.len(), inputs.len());
            return Err(self.error_at(type_at, message));
        }
        state.results = results;
        state.share_equally(state.operands.len(), state.results.len());
        state.operands.iter().zip(inputs).try_for_each(|(&value, ty)| self.expect_type(value, ty))
    }
}
