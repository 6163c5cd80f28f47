//! Reads regions and blocks, and resolves the names of values and blocks.
//!
//! A value used before its definition is a placeholder until the end of its body. The body of a function is only
//! skipped at first, and read later beside its siblings, in parallel.

use super::names::{Hashed, ValueNames};
use super::{BYTES_PER_OP, Parsed, Parser};
use crate::ir::{
    Block, Body, Diagnostic, ImplicitTerminator, Op, OpDef, OpState, Point, Region, Traits, Type, Value, Values,
};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A `%name` that an op's custom form gives to an argument of its region.
#[derive(Clone, Copy)]
pub struct ArgumentName {
    start: usize,
    end: usize,
}

/// A region that is yet to be read.
pub(super) struct Deferred {
    def: &'static OpDef,
    start: usize,
    end: usize,
    depth: u32,
    arguments: Vec<(ArgumentName, Type)>,
}

pub(super) enum Nested {
    Read(Box<Body>),
    Deferred(Box<Deferred>),
}

/// The state of the body that is being read.
#[derive(Default)]
pub(super) struct BodyScope<'a> {
    pub body: Body,
    pub values: ValueNames,
    /// Uses of names that are not defined yet: the placeholder, and where it was first used.
    awaited: FxHashMap<(&'a str, u32), (Value, usize)>,
    resolved: Vec<(Value, Value)>,
    /// The blocks of the current region, and where each was first named.
    blocks: FxHashMap<&'a str, (Block, usize)>,
    pub deferred: Vec<(Op, Deferred)>,
}

impl<'a> BodyScope<'a> {
    /// The block of the current region that has this name, which stands at `at`.
    pub fn block_named(&mut self, name: &'a str, at: usize) -> Block {
        self.blocks.entry(name).or_insert_with(|| (self.body.new_block(&[]), at)).0
    }

    /// Likewise, if it has been named before.
    pub fn known_block(&self, name: &str) -> Option<Block> {
        self.blocks.get(name).map(|named| named.0)
    }
}

impl<'a> Parser<'a> {
    /// Reads `%name` or `%name#2`. A value that is defined later has the type `none` until its type is stated.
    pub fn operand(&mut self) -> Parsed<Value> {
        if self.peek() != b'%' {
            return Err(self.expected("a value such as '%x'"));
        }
        let (at, name) = (self.position, self.prefixed_name()?);
        let mut index = 0;
        if self.peek() == b'#' && self.byte(self.position + 1).is_ascii_digit() {
            self.position += 1;
            index = self.integer()?;
        }
        let value = match self.scope.values.get(Hashed::of(name), self.text) {
            Some(named) if index < named.count => named.first.after(index as usize),
            Some(named) => return Err(self.error_at(at, format!("'%{name}' names only {} value(s)", named.count))),
            None => {
                self.scope
                    .awaited
                    .entry((name, index))
                    .or_insert_with(|| (self.scope.body.placeholder(Type::NONE), at))
                    .0
            }
        };
        self.mentions.push((value, at as u32));
        Ok(value)
    }

    /// Reads values with commas between them, perhaps none. A comma that no value follows is left.
    pub fn operands(&mut self) -> Parsed<Values> {
        let mut values = Values::new();
        while self.peek() == b'%' {
            values.push(self.operand()?);
            let end = self.previous_end;
            if !self.eat(",") {
                break;
            }
            if self.peek() != b'%' {
                self.advance(end);
            }
        }
        Ok(values)
    }

    /// Checks that `value`, which the current op has named, has the type that the text states for it.
    #[inline]
    pub fn expect_type(&mut self, value: Value, ty: Type) -> Parsed<()> {
        let own = value.ty(&self.scope.body);
        if own == ty {
            return Ok(());
        }
        if own == Type::NONE && value.block(&self.scope.body).is_none() {
            self.scope.body.set_type(value, ty);
            return Ok(());
        }
        let at = self.mentions.iter().rfind(|mention| mention.0 == value).map_or(self.position, |m| m.1 as usize);
        let user = self.current.map_or(String::new(), |op| format!(" by '{}'", op.name));
        Err(self.error_at(at, format!("this value has the type '{own}', but is used as '{ty}'{user}")))
    }

    /// Reads `%a, %b : type, type`, perhaps with no values and then no colon.
    pub fn typed_operands(&mut self) -> Parsed<Values> {
        let values = self.operands()?;
        for (index, &value) in values.iter().enumerate() {
            self.expect(if index == 0 { ":" } else { "," })?;
            let ty = self.ty()?;
            self.expect_type(value, ty)?;
        }
        Ok(values)
    }

    /// Gives `count` values the name whose `%` stands at `at`.
    #[inline(always)]
    pub(super) fn define(&mut self, name: Hashed<'_>, at: usize, first: Value, count: u32) -> Parsed<()> {
        let earlier = self.scope.values.get(name, self.text).map(|earlier| earlier.at);
        self.scope.values.add(name, at, first, count);
        if earlier.is_none() && self.scope.awaited.is_empty() {
            return Ok(());
        }
        self.meet_earlier_mentions(&self.text[at + 1..][..name.0.len()], at, (first, count), earlier)
    }

    #[cold]
    fn meet_earlier_mentions(
        &mut self,
        name: &'a str,
        at: usize,
        (first, count): (Value, u32),
        definition: Option<u32>,
    ) -> Parsed<()> {
        if let Some(earlier) = definition {
            let error = self.error_at(at, format!("redefinition of '%{name}'"));
            return Err(error.with_note(self.start.at_offset(earlier as usize), "it is first defined here"));
        }
        for index in 0..count {
            let Some((placeholder, used_at)) = self.scope.awaited.remove(&(name, index)) else { continue };
            let value = first.after(index as usize);
            let (used, own) = (placeholder.ty(&self.scope.body), value.ty(&self.scope.body));
            if used != own && used != Type::NONE {
                let error = self.error_at(at, format!("'%{name}' has the type '{own}', but was used as '{used}'"));
                return Err(error.with_note(self.start.at_offset(used_at), "it is used here"));
            }
            self.scope.resolved.push((placeholder, value));
        }
        Ok(())
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Parsed<Block> {
        if self.peek() != b'^' {
            return Err(self.expected("a block such as '^bb1'"));
        }
        let (at, name) = (self.position, self.prefixed_name()?);
        Ok(self.scope.block_named(name, at))
    }

    /// Reads `^name` or `^name(%a, %b : type, type)`.
    pub fn successor_with_operands(&mut self) -> Parsed<(Block, Values)> {
        let block = self.successor()?;
        if !self.eat("(") {
            return Ok((block, Values::new()));
        }
        let values = self.typed_operands()?;
        self.expect(")").map(|()| (block, values))
    }

    /// Reads the `%name` of a region's argument. Pass it to [`Parser::declare_argument`] once its type is known.
    pub fn argument_name(&mut self) -> Parsed<ArgumentName> {
        if self.peek() != b'%' {
            return Err(self.expected("an argument such as '%x'"));
        }
        let start = self.position;
        self.prefixed_name().map(|_| ArgumentName { start, end: self.previous_end })
    }

    /// Adds an argument to the entry block of the next region that is read.
    pub fn declare_argument(&mut self, name: ArgumentName, ty: Type) {
        self.declared.push((name, ty));
    }

    fn add_argument(&mut self, block: Block, name: ArgumentName, ty: Type) -> Parsed<()> {
        let value = self.scope.body.add_argument(block, ty);
        self.define(Hashed::of(&self.text[name.start + 1..name.end]), name.start, value, 1)
    }

    /// Reads `{ blocks }` as a region of the current op, and adds its implicit terminator, if it has one.
    pub fn region(&mut self) -> Parsed<Region> {
        let def = self.current.ok_or_else(|| self.error("only an op can have a region"))?;
        self.region_of(def, true)
    }

    pub(super) fn region_of(&mut self, def: &'static OpDef, custom: bool) -> Parsed<Region> {
        let arguments = std::mem::take(&mut self.declared);
        if !def.has(Traits::ISOLATED) {
            let (region, nested) = (self.scope.body.new_region(), self.nested.take());
            self.blocks(region, def, &arguments, custom)?;
            (self.current, self.nested) = (Some(def), nested);
            return Ok(region);
        }
        if self.nested.is_some() {
            return Err(self.error(format!("'{}' has only one region", def.name)));
        }
        let end = (def.has(Traits::FUNCTION) && self.at("{")).then(|| self.braces_end()).flatten();
        self.nested = Some(match end {
            Some(end) => {
                let deferred = Deferred { def, start: self.position, end, depth: self.depth, arguments };
                self.advance(end);
                Nested::Deferred(Box::new(deferred))
            }
            None => Nested::Read(Box::new(self.body_with(|p| p.blocks(Region::ROOT, def, &arguments, custom))?)),
        });
        self.current = Some(def);
        Ok(Region::ROOT)
    }

    /// Runs `read` on a new body, and then reads the functions that it skipped.
    pub(super) fn body_with(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<Body> {
        let outer = std::mem::take(&mut self.scope);
        let outcome = read(self);
        let mut scope = std::mem::replace(&mut self.scope, outer);
        // A skipped function stands before whatever stopped the reading, so its error comes first.
        self.read_deferred(&mut scope)?;
        outcome?;
        if let Some((&(name, _), &(_, at))) = scope.awaited.iter().min_by_key(|entry| entry.1.1) {
            return Err(self.error_at(at, format!("'%{name}' is not defined here")));
        }
        scope.resolved.iter().for_each(|&(placeholder, value)| scope.body.replace_uses(placeholder, value));
        Ok(scope.body)
    }

    fn read_deferred(&self, scope: &mut BodyScope<'a>) -> Parsed<()> {
        let jobs = std::mem::take(&mut scope.deferred);
        let work = jobs.iter().map(|(_, job)| job.end - job.start).sum::<usize>() / BYTES_PER_OP;
        let (context, text, start, aliases, late) =
            (self.context, self.text, self.start, &self.aliases, &self.late_locations);
        // Each thread has one parser, which keeps what it learns about the spellings of types and ops.
        let (threads, next) = (context.threads_for(work).min(jobs.len()), AtomicUsize::new(0));
        let read = context.map(vec![(); threads], work, |()| {
            let (mut parser, mut bodies) = (Parser::new(context, text, start), Vec::new());
            (parser.aliases, parser.late_locations) = (aliases.clone(), late.clone());
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some((op, job)) = jobs.get(index) else { return Ok(bodies) };
                let mut body = parser.function_body(job).map_err(|error| (index, error))?;
                body.seal();
                bodies.push((*op, body));
            }
        });
        let mut errors = Vec::<(usize, Diagnostic)>::new();
        for outcome in read {
            match outcome {
                Ok(bodies) => bodies.into_iter().for_each(|(op, body)| scope.body.set_nested(op, body)),
                Err(error) => errors.push(error),
            }
        }
        errors.into_iter().min_by_key(|error| error.0).map_or(Ok(()), |(_, first)| Err(first))
    }

    fn function_body(&mut self, job: &Deferred) -> Parsed<Box<Body>> {
        (self.position, self.depth) = (job.start, job.depth);
        let body = self.body_with(|p| {
            // An op mostly has a line to itself.
            let lines = memchr::memchr_iter(b'\n', &p.text.as_bytes()[job.start..job.end]).count();
            let ops = lines.min((job.end - job.start) / (BYTES_PER_OP / 2));
            p.scope.body.reserve(ops);
            p.scope.values.reserve(ops);
            p.blocks(Region::ROOT, job.def, &job.arguments, true)
        })?;
        if self.previous_end != job.end {
            return Err(self.error("the braces of this function do not match"));
        }
        Ok(Box::new(body))
    }

    /// Runs `read` with block names of its own, and forgets the values that it defines.
    pub(super) fn within_region(&mut self, region: Region, read: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let (outer_blocks, outer_values) = (std::mem::take(&mut self.scope.blocks), self.scope.values.len());
        self.nest(read)?;
        let blocks = std::mem::replace(&mut self.scope.blocks, outer_blocks);
        let undefined = blocks.iter().filter(|(_, (block, _))| block.region(&self.scope.body).is_none());
        if let Some((name, &(_, at))) = undefined.min_by_key(|entry| entry.1.1) {
            return Err(self.error_at(at, format!("the block '^{name}' is not defined in this region")));
        }
        if region != Region::ROOT {
            self.scope.values.truncate(outer_values);
        }
        Ok(())
    }

    fn blocks(
        &mut self,
        region: Region,
        def: &'static OpDef,
        arguments: &[(ArgumentName, Type)],
        custom: bool,
    ) -> Parsed<()> {
        let (location, outer_dialect) = (self.location(), self.default_dialect);
        self.expect("{")?;
        if !def.default_dialect.is_empty() {
            self.default_dialect = def.default_dialect;
        }
        self.within_region(region, |p| {
            let mut block = None;
            if !arguments.is_empty() || !p.at("}") && !p.at("^") {
                if p.at("^") {
                    return Err(p.error("the entry block's arguments are named already, so it cannot have a label"));
                }
                let entry = p.scope.body.append_block(region, &[]);
                arguments.iter().try_for_each(|&(name, ty)| p.add_argument(entry, name, ty))?;
                block = Some(entry);
            }
            while !p.eat("}") {
                match block {
                    Some(block) if p.peek() != b'^' => p.op(block)?,
                    _ => block = Some(p.label(region)?),
                }
            }
            Ok(())
        })?;
        self.default_dialect = outer_dialect;
        let (body, terminator) = (&mut self.scope.body, def.data::<ImplicitTerminator>());
        let needs_block = terminator.is_some() || def.regions.iter().all(|spec| spec.blocks == Some(1));
        if custom && needs_block {
            let block = region.last_block(body).unwrap_or_else(|| body.append_block(region, &[]));
            let ended = block.last_op(body).is_some_and(|last| last.has(Traits::TERMINATOR, body));
            if let Some(terminator) = terminator.filter(|_| !ended) {
                let op = body.create(&mut OpState::new(terminator.op), location);
                body.place(op, Point::End(block));
            }
        }
        Ok(())
    }

    fn label(&mut self, region: Region) -> Parsed<Block> {
        let (at, block) = (self.position, self.successor()?);
        if block.region(&self.scope.body).is_some() {
            return Err(self.error_at(at, "redefinition of this block"));
        }
        self.scope.body.place_block(block, region, None);
        if self.at("(") {
            self.list("(", ")", |p| {
                let name = p.argument_name()?;
                p.expect(":")?;
                let ty = p.ty()?;
                p.optional_location()?;
                p.add_argument(block, name, ty)
            })?;
        }
        self.expect(":").map(|()| block)
    }
}
