//! Writes MLIR text. Custom forms assume verified IR; the generic form takes any.

mod attr;
mod buffer;
#[cfg(feature = "cli")]
pub(super) mod dot;
mod format;
mod op;
mod repeat;
mod stream;
mod types;

use crate::ir::{Attr, Body, Context, Enum, EnumDef, Module, Name, Op, Type, Value};
use buffer::Buffer;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// The name under which an unregistered op keeps its `<{...}>`. No attribute can be called so.
pub(super) const PROPERTIES: &str = "";

/// Which locations are printed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Locations {
    /// None.
    #[default]
    None,
    /// Those that the input stated, with `loc(...)` or as debug information.
    Stated,
    /// One on every op.
    All,
}

/// How [`print()`] writes a module.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Every op in its generic form.
    pub generic: bool,
    /// Which locations follow their ops.
    pub locations: Locations,
}

/// The writer of one text. Custom directives are handed one; its methods chain.
pub struct Printer<'a> {
    /// The text that `sink` has not been given yet.
    out: Buffer,
    /// Only the printer of a whole module has one.
    sink: Option<&'a stream::Sink<'a>>,
    /// Counts the symbol tables written, in each of which `out` may have been given away.
    tables: usize,
    context: Option<&'a Context>,
    options: PrintOptions,
    body: &'a Body,
    names: Option<Arc<op::Names>>,
    /// The names inside the current op, if it is isolated from above.
    inner_names: Option<Arc<op::Names>>,
    current: Option<Op>,
    /// Whether the current op has printed the arguments of its next region.
    arguments_shown: bool,
    indent: usize,
    default_dialect: &'static str,
    sources: Arc<op::SourceLines>,
    templates: repeat::Templates,
    lesson: repeat::Lesson,
}

impl<'a> Printer<'a> {
    fn plain() -> Printer<'a> {
        static NOTHING: LazyLock<(Body, Arc<op::SourceLines>)> = LazyLock::new(Default::default);
        Printer {
            out: Buffer::default(),
            sink: None,
            tables: 0,
            context: None,
            options: PrintOptions::default(),
            body: &NOTHING.0,
            names: None,
            inner_names: None,
            current: None,
            arguments_shown: false,
            indent: 0,
            default_dialect: "builtin",
            sources: NOTHING.1.clone(),
            templates: Default::default(),
            lesson: Default::default(),
        }
    }

    /// The body that holds the op being printed.
    pub fn body(&self) -> &'a Body {
        self.lesson.spoil();
        self.body
    }

    /// Likewise, to read only the operands, successors, attributes and types of that op.
    pub(crate) fn body_of_fields(&self) -> &'a Body {
        self.body
    }

    /// The type of an operand of that op.
    pub(crate) fn type_of(&self, operand: Value) -> Type {
        operand.ty(self.body)
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes an integer.
    #[inline]
    pub fn integer(&mut self, value: impl Into<i128>) -> &mut Self {
        self.any_integer(value.into())
    }

    fn any_integer(&mut self, value: i128) -> &mut Self {
        let mut buffer = itoa::Buffer::new();
        self.text(match u32::try_from(value) {
            Ok(small) => buffer.format(small),
            Err(_) => buffer.format(value),
        })
    }

    /// Writes `items` with commas between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl for<'p> FnMut(T, &'p mut Self) -> &'p mut Self,
    ) -> &mut Self {
        for (index, each) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            item(each, self);
        }
        self
    }

    /// Starts a new line at the current indentation.
    pub fn newline(&mut self) -> &mut Self {
        const SPACES: &[u8; 32] = b"\n                               ";
        self.lesson.spoil();
        let first = self.indent.min(SPACES.len() - 1);
        self.out.push_first(1 + first, SPACES);
        for _ in first..self.indent {
            self.out.push(b' ');
        }
        self
    }

    /// Writes a quoted string.
    pub fn string(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.out.push(b'"');
        for &byte in bytes {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' ' | b'!' | b'#'..=b'~' => self.out.push(byte),
                _ => self.out.push_str(&format!("\\{byte:02X}")),
            }
        }
        self.text("\"")
    }

    /// Writes `text` bare if it is a word, and else quoted.
    pub fn keyword_or_string(&mut self, text: &str) -> &mut Self {
        let starts = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let bare =
            starts && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'));
        if bare { self.text(text) } else { self.string(text) }
    }

    /// Writes `@name`.
    pub fn symbol(&mut self, name: Name) -> &mut Self {
        self.text("@").keyword_or_string(name.as_str())
    }

    /// Writes a case of an enum, or flags, bare.
    pub fn enumerant<E: Enum>(&mut self, value: E) -> &mut Self {
        self.enum_value(E::def(), value.value())
    }

    pub(crate) fn enum_value(&mut self, def: &EnumDef, value: u32) -> &mut Self {
        match def.spelling_of(value) {
            Some(spelling) => self.text(spelling),
            None => self.text(&def.spell(value)),
        }
    }
}

/// Gives `sink` the text of a module, piece by piece.
fn print_to(sink: &stream::Sink<'_>, context: &Context, module: &Module, options: PrintOptions) {
    let (context, sink) = (Some(context), Some(sink));
    let mut printer = Printer { context, sink, options, body: &module.holder, ..Printer::plain() };
    printer.names = Some(Arc::new(op::Names::new(&module.holder, None)));
    printer.sources = Arc::default();
    printer.op(module.root);
    printer.text("\n").flush();
}

/// The text of a module.
pub fn print(context: &Context, module: &Module, options: PrintOptions) -> String {
    let text = Mutex::new(Vec::new());
    print_to(
        &|piece| text.lock().unwrap_or_else(PoisonError::into_inner).extend_from_slice(piece),
        context,
        module,
        options,
    );
    String::from_utf8(text.into_inner().unwrap_or_else(PoisonError::into_inner)).expect("only text is printed")
}

/// Writes the text of a module, without ever holding all of it.
#[cfg(feature = "cli")]
pub(crate) fn write(
    out: &mut (dyn std::io::Write + Send),
    context: &Context,
    module: &Module,
    options: PrintOptions,
) -> std::io::Result<()> {
    let state = Mutex::new((out, Ok(())));
    let sink = |piece: &[u8]| {
        let (out, outcome) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        if outcome.is_ok() {
            *outcome = out.write_all(piece);
        }
    };
    print_to(&sink, context, module, options);
    state.into_inner().unwrap_or_else(PoisonError::into_inner).1
}

impl Type {
    /// The text, which is made once.
    #[inline]
    pub(crate) fn text(self) -> &'static str {
        if let Some(text) = self.text_cache().get() { text } else { self.first_text() }
    }

    #[cold]
    fn first_text(self) -> &'static str {
        let mut printer = Printer::plain();
        printer.new_type(self);
        self.text_cache().get_or_init(|| printer.out.as_str().into())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl fmt::Display for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Printer::plain().attr(*self).out.as_str())
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Attr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
