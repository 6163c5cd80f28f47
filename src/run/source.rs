//! What ties a running kernel to its source: lines, names, and the formats that it prints.

use std::panic::AssertUnwindSafe;

use opwright_source::{Excerpt, Message};
use rustc_hash::FxHashMap;

use super::print::{self, Format};
use super::{Finding, FindingKind, Kernel};
use crate::conversion::grid::MARK;
use crate::dialect::spirv::{self, GlobalInstructionOp, Opcode, StringAttr, derived, grammar::Op as Core};
use crate::ir::{Attr, AttrKind, Body, Context, Location, Module, Name, Op, lean};
use crate::target::spirv::words::Binary;
use crate::target::spirv::{DEBUG_NAME, GENERATOR};

const DEBUG_INFO: &str = "NonSemantic.Shader.DebugInfo";
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

pub(super) struct Source {
    context: AssertUnwindSafe<Context>,
    /// The text of each file that the binary holds.
    texts: FxHashMap<String, String>,
    /// By the name of a struct and a position in it.
    members: FxHashMap<(String, usize), String>,
    /// The ops with a [`MARK`], by its value: those that print, and with a timeout the branches.
    marks: Vec<(Location, Option<Format>)>,
    /// GLSL prints messages, and the `gpu` dialect pieces of text.
    ends_lines: bool,
}

fn string(attr: &Attr) -> Option<&'static str> {
    StringAttr::cast(*attr).map(StringAttr::text)
}

impl Source {
    /// Also puts the lines and the names of the debug information on the ops of `module`, and marks them.
    pub fn read(kernel: &Kernel, context: &Context, module: &mut Module) -> Source {
        let (texts, members, marks) = Default::default();
        let (context, ends_lines) = (AssertUnwindSafe(context.clone()), kernel.words[2] != GENERATOR);
        let mut source = Source { context, texts, members, marks, ends_lines };
        let locals = source.read_words(&kernel.words);
        source.annotate(&mut module.holder, &mut locals.into_iter(), kernel.timeout.is_some());
        source
    }

    /// Takes what the module drops. Returns the names of the variables of each function.
    fn read_words(&mut self, words: &[u32]) -> Vec<Vec<Option<String>>> {
        let binary = Binary::parse(bytemuck::cast_slice(words)).expect("a kernel is valid");
        let (mut names, mut locals, mut file) = (FxHashMap::<u32, String>::default(), Vec::<Vec<_>>::new(), None);
        let mut members = Vec::new();
        for instruction in binary.instructions() {
            let text = |index| instruction.string(index).map(|(text, _)| text.into_owned()).unwrap_or_default();
            match (instruction.op(), instruction.words) {
                (Some(Core::String | Core::Name), &[id, ..]) => drop(names.insert(id, text(1))),
                (Some(Core::MemberName), &[id, member, ..]) => members.push((id, member as usize, text(2))),
                (Some(Core::Source), &[_, _, id, _, ..]) => {
                    file = names.get(&id).cloned();
                    self.texts.extend(file.clone().map(|file| (file, text(3))));
                }
                (Some(Core::SourceContinued), _) => {
                    file.as_ref().and_then(|file| self.texts.get_mut(file)).into_iter().for_each(|it| *it += &text(0))
                }
                (Some(Core::Function), _) => locals.push(Vec::new()),
                (Some(Core::Variable), &[_, id, ..]) => {
                    locals.last_mut().into_iter().for_each(|own| own.push(names.get(&id).cloned()))
                }
                _ => {}
            }
        }
        let named = |(id, member, name)| Some(((names.get(&id)?.clone(), member), name));
        self.members.extend(members.into_iter().filter_map(named));
        locals
    }

    fn annotate(&mut self, table: &mut Body, locals: &mut impl Iterator<Item = Vec<Option<String>>>, stops: bool) {
        let mut files = FxHashMap::default();
        for global in table.ops_of::<GlobalInstructionOp>() {
            let is_source =
                global.set(table).is_some_and(|set| set.starts_with(DEBUG_INFO)) && global.opcode(table) == 35;
            let mut strings = global.literals(table).filter(|_| is_source).into_iter().flatten().filter_map(string);
            let Some(file) = strings.next() else { continue };
            files.insert(global.sym_name(table), Name::new(file));
            self.texts.extend(strings.next().map(|text| (file.into(), text.into())));
        }
        for op in table.isolated_ops() {
            let is_function = op.is::<spirv::FuncOp>(table);
            let Some(body) = op.nested_mut(table) else { continue };
            if !is_function {
                self.annotate(body, locals, stops);
                continue;
            }
            let (mut names, mut line) = (locals.next().unwrap_or_default().into_iter(), None);
            for op in body.walk() {
                match derived::untyped(op, body).filter(|(opcode, _)| opcode.set.starts_with(DEBUG_INFO)) {
                    Some((Opcode { number: DEBUG_LINE, .. }, literals)) => {
                        line = debug_line(op, literals, &files, body)
                    }
                    Some((Opcode { number: DEBUG_NO_LINE, .. }, _)) => line = None,
                    _ => line.into_iter().for_each(|line| body.set_location(op, line)),
                }
                if op.is::<spirv::VariableOp>(body) {
                    body.set_attr(op, DEBUG_NAME, names.next().flatten().map(|name| Attr::string(&name)));
                }
                let format = format_of(op, body);
                if format.is_some() || stops && !op.successors(body).is_empty() {
                    body.set_attr(op, MARK, Attr::i64(self.marks.len() as i64));
                    self.marks.push((op.location(body), format));
                }
            }
        }
    }

    pub fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    pub fn prints(&self) -> bool {
        self.marks.iter().any(|mark| mark.1.is_some())
    }

    pub fn location(&self, mark: u64) -> Option<Location> {
        self.marks.get(mark as usize).map(|mark| mark.0)
    }

    pub fn member(&self, record: &str, index: usize) -> Option<&str> {
        self.members.get(&(record.into(), index)).map(String::as_str)
    }

    /// As `FILE:LINE:COL: severity: text`, with the line if the binary or the context has it.
    pub fn render(&self, location: Location, severity: &str, text: &str) -> String {
        if let Some(&AttrKind::FileLocation { file, line, column }) = location.as_stated().map(Attr::kind)
            && let Some(all) = self.texts.get(file.as_str())
        {
            // For SPIR-V 1.0, glslang puts its options before the text.
            let all = all
                .split_once("#line 1\n")
                .filter(|_| all.starts_with("// OpModuleProcessed"))
                .map_or(&**all, |it| it.1);
            let own = (line as usize).checked_sub(1).and_then(|index| all.lines().nth(index));
            let indent = own.map_or(0, |own| own.len() - own.trim_start().len());
            let column = if column == 0 { indent + 1 } else { column as usize };
            let excerpt =
                own.and_then(|own| own.split_at_checked(column - 1)).map(|(before, after)| Excerpt::new(before, after));
            let place = Some((file.as_str(), line as usize, column));
            return format!("{}\n", Message { place, severity, text, excerpt: excerpt.as_ref() });
        }
        let mut out = String::new();
        self.context.render_at(location, severity, text, &mut out);
        out
    }

    pub fn timeout(&self, kernel: &Kernel, location: Option<Location>, who: &str) -> Finding {
        let text = kernel.timeout_message();
        let text = match location {
            Some(location) => self.render(location, "error", &format!("{text}, and {who} was here")),
            None => format!("error: {text}"),
        };
        Finding::new(FindingKind::Timeout, 1, text)
    }

    /// The text of these records, of which the last may be cut short. `wanted` counts the words of all calls.
    pub fn printed(&self, mut words: &[u64], wanted: usize) -> String {
        let (mut records, mut out) = (Vec::new(), String::new());
        while let Some(format) = words.first().and_then(|&mark| self.marks.get(mark as usize)?.1.as_ref())
            && let Some(record) = words.split_off(..print::HEAD + format.scalars())
        {
            records.push((format, record));
        }
        lean::sort_by_key(&mut records, |(_, record)| &record[1..print::HEAD]);
        for (format, record) in records {
            format.write(&record[print::HEAD..], &mut out);
            if self.ends_lines && !format.text.ends_with('\n') {
                out.push('\n');
            }
        }
        if wanted > print::CAPACITY { out + "(the kernel printed more, which was dropped)\n" } else { out }
    }
}

fn debug_line(op: Op, literals: &[Attr], files: &FxHashMap<Name, Name>, body: &Body) -> Option<Location> {
    let number = |index: usize| Some(op.operands(body).get(index)?.constant(body)?.as_uint()? as u32);
    let file = *files.get(&literals.first()?.as_symbol_ref()?)?;
    Some(Location::stated(Attr::get(AttrKind::FileLocation { file, line: number(0)?, column: number(2)? })))
}

fn format_of(op: Op, body: &Body) -> Option<Format> {
    let (_, literals) = derived::untyped(op, body).filter(|(opcode, _)| *opcode == Opcode::DEBUG_PRINTF)?;
    let arguments = body.types_of(op.operands(body)).to_vec();
    let is_printable = |ty: &crate::ir::Type| ty.is_scalar() || ty.is_vector() || spirv::pointee(*ty).is_some();
    arguments.iter().all(is_printable).then_some(Format { text: string(literals.first()?)?, arguments })
}
