//! Writes ops, regions, and the names of values and blocks.

use super::{Locations, PROPERTIES, Printer};
use crate::ir::codec::{Codec, DenseArray};
use crate::ir::{Attr, AttrKind, Block, Body, ImplicitTerminator, Location, Name, Op, Place, Region, Traits, Value};
use crate::text::format::Syntax;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

const UNNAMED: u32 = u32::MAX;
/// Set in a value's number when it is spelled `%argN`.
const ARGUMENT: u32 = 1 << 31;
/// Set in a value's number when its op has several results.
const GROUPED: u32 = 1 << 30;

/// `%0` to `%999`, in four bytes each.
static SHORT_NAMES: [[u8; 4]; 1000] = {
    let (mut names, mut number) = ([[b'%'; 4]; 1000], 0);
    while number < 1000 {
        let (mut rest, mut at) = (number, 1 + (number >= 10) as usize + (number >= 100) as usize);
        while at > 0 {
            (names[number][at], rest, at) = (b'0' + (rest % 10) as u8, rest / 10, at - 1);
        }
        number += 1;
    }
    names
};

/// The numbers of the values and blocks of one body. They go on from those of the body around it, because MLIR
/// lets no name shadow another.
pub(super) struct Names {
    values: Vec<u32>,
    blocks: Vec<u32>,
    next_value: u32,
    next_argument: u32,
}

impl Names {
    pub(super) fn new(body: &Body, outer: Option<&Names>) -> Names {
        let (next_value, next_argument) = outer.map_or((0, 0), |outer| (outer.next_value, outer.next_argument));
        let (values, blocks) = (vec![UNNAMED; body.value_bound()], vec![UNNAMED; body.block_bound()]);
        let mut names = Names { values, blocks, next_value, next_argument };
        body.prefetch();
        names.number(Region::ROOT, body);
        names
    }

    fn number(&mut self, region: Region, body: &Body) {
        for (block, position) in region.blocks(body).zip(0..) {
            self.blocks[block.index()] = position;
            for argument in block.arguments(body) {
                let (next, mark) =
                    if position == 0 { (&mut self.next_argument, ARGUMENT) } else { (&mut self.next_value, 0) };
                self.values[argument.index()] = *next | mark;
                *next += 1;
            }
            for op in block.ops(body) {
                let results = op.results(body);
                let number = self.next_value | if results.len() > 1 { GROUPED } else { 0 };
                self.next_value += u32::from(results.len() > 0);
                results.for_each(|result| self.values[result.index()] = number);
                op.regions(body).iter().for_each(|&inner| self.number(inner, body));
            }
        }
    }
}

/// The name of a source, where its lines start, and how many precede them.
type Lines = (Name, Vec<u32>, usize);

/// Of each source whose locations were printed.
#[derive(Default)]
pub(super) struct SourceLines(Mutex<FxHashMap<u32, Lines>>);

impl<'a> Printer<'a> {
    /// Writes `%name`.
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let number = self.names.as_ref().and_then(|names| names.values.get(value.index())).map_or(UNNAMED, |&it| it);
        let Some(padded) = SHORT_NAMES.get(number as usize) else { return self.long_value(value, number) };
        self.out.push_first(2 + usize::from(number >= 10) + usize::from(number >= 100), padded);
        self
    }

    #[inline(never)]
    fn long_value(&mut self, value: Value, number: u32) -> &mut Self {
        match number {
            UNNAMED if self.value_hole(value) => self,
            UNNAMED => self.text("%<<undefined>>"),
            number if number & ARGUMENT != 0 => self.text("%arg").integer(number & !ARGUMENT),
            number if number & GROUPED != 0 => {
                let position = value.position(self.body) as u32;
                self.text("%").integer(number & !GROUPED).text("#").integer(position)
            }
            number => self.text("%").integer(number),
        }
    }

    /// Writes values with commas between them.
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |&value, p| p.value(value))
    }

    /// Writes the types of values, with commas between them.
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        self.list(values, |value, p| p.ty(value.ty(p.body)))
    }

    /// Writes `%a, %b : type, type`, or nothing if there are no values.
    pub fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        if values.is_empty() { self } else { self.values(values).text(" : ").types_of(values) }
    }

    /// Writes `^name`.
    pub fn successor(&mut self, block: Block) -> &mut Self {
        let number = self.names.as_ref().and_then(|names| names.blocks.get(block.index())).copied();
        match number.unwrap_or(UNNAMED) {
            digit @ ..10 => {
                self.out.push_first(4, &[b'^', b'b', b'b', b'0' + digit as u8]);
                self
            }
            UNNAMED if self.block_hole(block) => self,
            number => self.text("^bb").integer(number),
        }
    }

    /// Writes `^name` or `^name(%a, %b : type, type)`.
    pub fn successor_with_operands(&mut self, block: Block, values: &[Value]) -> &mut Self {
        if values.is_empty() {
            self.successor(block)
        } else {
            self.successor(block).text("(").typed_values(values).text(")")
        }
    }

    /// The body that the regions of the current op are in.
    pub fn region_body(&self) -> &'a Body {
        self.lesson.spoil();
        self.current.and_then(|op| op.nested(self.body)).unwrap_or(self.body)
    }

    /// Runs `print` in the body that the regions of the current op are in.
    fn inside(&mut self, print: impl FnOnce(&mut Self)) -> &mut Self {
        let (op, body, inner) = (self.current, self.body, self.region_body());
        if std::ptr::eq(body, inner) {
            print(self);
        } else {
            let names = self.inner_names.take().unwrap_or_else(|| Arc::new(Names::new(inner, self.names.as_deref())));
            let outer = self.names.replace(names);
            self.body = inner;
            print(self);
            self.inner_names = std::mem::replace(&mut self.names, outer);
        }
        (self.current, self.body) = (op, body);
        self
    }

    /// Whether a region of the current op has an argument at this position.
    pub fn has_argument(&self, region: Region, index: usize) -> bool {
        index < region.arguments(self.region_body()).len()
    }

    /// Writes the name of a region's argument. The next region is then printed without its entry label.
    pub fn argument(&mut self, region: Region, index: usize) -> &mut Self {
        self.arguments_shown = true;
        self.inside(|p| {
            let argument = region.arguments(p.body).get(index..=index);
            p.values(argument.unwrap_or(&[]));
        })
    }

    /// Writes `{ blocks }` for a region of the current op, without an implicit terminator.
    pub fn region(&mut self, region: Region) -> &mut Self {
        self.region_as(region, true)
    }

    fn region_as(&mut self, region: Region, custom: bool) -> &mut Self {
        let Some(def) = self.current.map(|op| op.def(self.body)) else { return self };
        let (arguments_shown, outer_dialect) = (std::mem::take(&mut self.arguments_shown), self.default_dialect);
        // In MLIR, a region does not inherit the default dialect of the one around it.
        self.default_dialect = if custom { def.default_dialect } else { "" };
        let implicit = def.data::<ImplicitTerminator>().filter(|_| custom);
        let block_is_implied = custom && (implicit.is_some() || def.regions.iter().all(|spec| spec.blocks == Some(1)));
        self.text("{").inside(|p| {
            let body = p.body;
            for block in region.blocks(body) {
                let (entry, arguments) = (block.prev(body).is_none(), block.arguments(body));
                let would_vanish = block.first_op(body).is_none() && !block_is_implied;
                if !entry || !arguments_shown && (!arguments.is_empty() || would_vanish) {
                    p.newline().successor(block);
                    if !arguments.is_empty() {
                        p.text("(").list(arguments, |&value, p| p.value(value).text(": ").ty(value.ty(body))).text(")");
                    }
                    p.text(":");
                }
                let omitted = block.last_op(body).filter(|last| {
                    implicit.is_some_and(|implicit| last.def(body) == implicit.op)
                        && last.operands(body).is_empty()
                        && last.attrs(body).next().is_none()
                });
                p.indent += 2;
                p.block_ops(block, omitted, def.has(Traits::SYMBOL_TABLE));
                p.indent -= 2;
            }
        });
        self.default_dialect = outer_dialect;
        self.newline().text("}")
    }

    fn block_ops(&mut self, block: Block, omitted: Option<Op>, holds_functions: bool) {
        let body = self.body;
        let ops = block.ops(body).filter(|&op| Some(op) != omitted);
        self.tables += usize::from(holds_functions);
        match self.context.zip(self.sink).filter(|_| holds_functions) {
            Some((context, sink)) => self.table_ops(&ops.collect::<Vec<_>>(), context, sink),
            None => ops.for_each(|op| self.newline().op(op)),
        }
    }

    pub(super) fn op(&mut self, op: Op) {
        let body = self.body;
        (self.current, self.arguments_shown) = (Some(op), false);
        if self.inner_names.is_some() {
            self.inner_names = None;
        }
        match op.results(body).len() {
            0 => &mut *self,
            1 => self.value(op.result(0, body)).text(" = "),
            count => {
                let number = self.names.as_ref().map_or(UNNAMED, |names| names.values[op.result(0, body).index()]);
                self.text("%").integer(number & !GROUPED).text(":").integer(count as u32).text(" = ")
            }
        };
        if !self.repeat(op) {
            self.form(op);
        }
        if self.options.locations != Locations::None
            && let Some(location) = self.location_attr(op.location(body))
        {
            self.text(" ").attr(location);
        }
    }

    /// Writes all of `op` that stands between its results and its location.
    pub(super) fn form(&mut self, op: Op) {
        let (body, def) = (self.body, op.def(self.body));
        match Syntax::of(def.syntax).filter(|_| !self.options.generic && !op.mixes_signedness(body)) {
            Some(syntax) => {
                let short = (def.dialect.name == self.default_dialect).then(|| &def.name[def.dialect.name.len() + 1..]);
                let short = short.filter(|short| short.bytes().all(|byte| byte != b'.'));
                self.text(short.unwrap_or(def.name)).custom_form(op, syntax);
            }
            None => self.generic_form(op),
        }
    }

    #[inline(never)]
    fn location_attr(&self, location: Location) -> Option<Attr> {
        let (source, offset) = match location.place() {
            Place::Stated(attr) => return Some(attr),
            _ if self.options.locations == Locations::Stated => return None,
            Place::Unknown => return Some(Attr::get(AttrKind::Opaque { text: Name::new("loc(unknown)"), ty: None })),
            Place::Source { source, offset } => (source, offset),
        };
        let mut sources = self.sources.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (file, lines, skipped) = sources.entry(source).or_insert_with(|| {
            let (name, text, skipped) = self.context.and_then(|context| context.source(source)).unwrap_or_default();
            let text = text.unwrap_or_default();
            let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline as u32 + 1);
            (Name::new(&name), std::iter::once(0).chain(starts).collect(), skipped)
        });
        let line = lines.partition_point(|&start| start <= offset);
        Some(Attr::get(AttrKind::FileLocation {
            file: *file,
            line: (*skipped + line) as u32,
            column: offset - lines[line - 1] + 1,
        }))
    }

    /// The sizes of the variable groups of `op`, as the attributes that state them.
    pub(super) fn size_attrs(
        &self,
        op: Op,
        operands: bool,
        results: bool,
    ) -> impl Iterator<Item = (Name, Attr)> + use<'a> {
        let groups = [
            (
                "operandSegmentSizes",
                op.operand_sizes(self.body),
                operands && !op.has(Traits::EQUAL_OPERAND_SIZES, self.body),
            ),
            (
                "resultSegmentSizes",
                op.result_sizes(self.body),
                results && !op.has(Traits::EQUAL_RESULT_SIZES, self.body),
            ),
        ];
        groups.into_iter().filter(|group| group.2 && !group.1.is_empty()).map(|(name, sizes, _)| {
            (Name::new(name), DenseArray::<32>::encode(&sizes.iter().map(|&size| size.into()).collect::<Vec<i64>>()))
        })
    }

    #[inline(never)]
    fn generic_form(&mut self, op: Op) {
        let (body, def) = (self.body, op.def(self.body));
        self.string(def.name).text("(").values(op.operands(body)).text(")");
        if !op.successors(body).is_empty() {
            self.text("[").list(op.successors(body), |&block, p| p.successor(block)).text("]");
        }
        let declared = def.attrs.iter().enumerate();
        let declared =
            declared.filter_map(|(i, spec)| Some((Name::new(spec.name), spec.or_default(op.attr_at(i, body))?)));
        let declared: Vec<_> = declared.chain(self.size_attrs(op, true, true)).collect();
        let (properties, extra) = match op.extra_attrs(body) {
            [(name, properties), rest @ ..] if name.as_str() == PROPERTIES => (Some(*properties), rest),
            all => ((!declared.is_empty()).then(|| Attr::dictionary(&declared)), all),
        };
        if let Some(properties) = properties {
            self.text(" <").attr(properties).text(">");
        }
        let regions = if op.nested(body).is_some() { &[Region::ROOT] } else { op.regions(body) };
        if !regions.is_empty() {
            self.text(" (").list(regions, |&region, p| p.region_as(region, false)).text(")");
        }
        self.attr_dict(extra).text(" : ").functional_type(&body.types_of(op.operands(body)), &op.result_types(body));
    }
}
