//! Reads MLIR text. The parser works on the bytes directly, and always rests at the start of a token.

pub(crate) mod affine;
mod attr;
mod constant;
mod format;
mod location;
mod names;
mod op;
mod region;
mod repeat;
mod resource;
mod token;
mod types;

pub use format::Fields;
pub use region::ArgumentName;

use crate::builtin::ModuleOp;
use crate::ir::{Attr, Body, Context, Diagnostic, Location, Module, OpClass, OpState, Point, Type, Value};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::Arc;

/// How deep regions, types and attributes may nest, all counted together.
const MOST_DEPTH: u32 = 256;
/// How many parts a type or attribute may have once its aliases are written out, beyond one for each input byte.
const MOST_NODES: usize = 1 << 20;
/// About how many bytes of text an op takes.
pub(crate) const BYTES_PER_OP: usize = 56;

/// What parsing gives.
pub type Parsed<T> = Result<T, Diagnostic>;

/// How [`parse`] treats the top level.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The text must hold exactly one op, which becomes the root, with no `builtin.module` put around it.
    pub no_implicit_module: bool,
}

/// In a context that allows unregistered dialects: an op that a registered one lacks is accepted too.
pub(crate) struct AllowUnknownOps;

#[derive(Clone, Default)]
struct Aliases<'a> {
    types: FxHashMap<&'a str, Type>,
    attrs: FxHashMap<&'a str, Attr>,
}

/// The reader of one text. Custom directives are handed one.
pub struct Parser<'a> {
    context: &'a Context,
    text: &'a str,
    start: Location,
    position: usize,
    /// Where the last token ended.
    previous_end: usize,
    depth: u32,
    aliases: Arc<Aliases<'a>>,
    /// Location aliases may be used before they are defined. Where each definition starts.
    late_locations: Arc<std::sync::OnceLock<FxHashMap<&'a str, usize>>>,
    late_seen: FxHashMap<&'a str, Attr>,
    /// The data of `dense_resource` attributes, once one has been met.
    blobs: Option<FxHashMap<Cow<'a, str>, Cow<'a, str>>>,
    /// Types by their text, since a module spells the same few over and over.
    known_types: FxHashMap<&'a str, Type>,
    known_ops: FxHashMap<&'a str, &'static crate::ir::OpDef>,
    known_lines: repeat::KnownLines,
    /// Whether what the current op says may depend on more than its text and types, as when a directive has had the body.
    is_unrepeatable: bool,
    scope: region::BodyScope<'a>,
    default_dialect: &'static str,
    /// The operands that the ops being read have named, and where.
    mentions: Vec<(Value, u32)>,
    /// The arguments that the op being read has declared for its next region.
    declared: Vec<(region::ArgumentName, Type)>,
    /// The op whose custom form is being read, and the body that it has been given.
    current: Option<&'static crate::ir::OpDef>,
    nested: Option<region::Nested>,
}

impl<'a> Parser<'a> {
    fn new(context: &'a Context, text: &'a str, start: Location) -> Parser<'a> {
        Parser {
            context,
            text,
            start,
            position: 0,
            previous_end: 0,
            depth: 0,
            aliases: Arc::default(),
            late_locations: Arc::default(),
            late_seen: FxHashMap::default(),
            blobs: None,
            known_types: FxHashMap::default(),
            known_ops: FxHashMap::default(),
            known_lines: repeat::KnownLines::default(),
            is_unrepeatable: false,
            scope: region::BodyScope::default(),
            default_dialect: "builtin",
            mentions: Vec::new(),
            declared: Vec::new(),
            current: None,
            nested: None,
        }
    }

    /// The op whose custom form is being read.
    #[cfg(feature = "gpu")]
    pub(crate) fn current_op(&self) -> &'static crate::ir::OpDef {
        self.current.expect("a directive of an op is reading")
    }

    /// The context.
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// The body that is being read into, which knows the types of the values so far.
    pub fn body(&mut self) -> &mut Body {
        self.is_unrepeatable = true;
        &mut self.scope.body
    }

    /// The type of an operand that the current op has named; `none` if that is not known yet.
    pub(crate) fn type_of(&self, operand: Value) -> Type {
        operand.ty(&self.scope.body)
    }

    /// Runs `read` one level deeper.
    fn nest<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MOST_DEPTH {
            return Err(self.error(format!("regions, types and attributes may nest at most {MOST_DEPTH} deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn alias_definition(&mut self) -> Parsed<()> {
        let (at, is_type) = (self.position, self.at("!"));
        let name = self.prefixed_name()?;
        if name.contains('.') {
            return Err(self.error_at(at, "an alias cannot have a '.' in its name"));
        }
        self.expect("=")?;
        let redefined = if is_type {
            let ty = self.ty()?;
            Arc::make_mut(&mut self.aliases).types.insert(name, ty).is_some()
        } else {
            let attr = self.attr()?;
            Arc::make_mut(&mut self.aliases).attrs.insert(name, attr).is_some()
        };
        if redefined { Err(self.error_at(at, format!("redefinition of the alias '{name}'"))) } else { Ok(()) }
    }

    fn top_level(&mut self) -> Parsed<Body> {
        self.body_with(|p| {
            let block = p.scope.body.append_block(crate::ir::Region::ROOT, &[]);
            p.within_region(crate::ir::Region::ROOT, |p| {
                while p.position < p.text.len() {
                    match p.peek() {
                        b'#' | b'!' => p.alias_definition()?,
                        b'{' if p.at("{-#") => drop(p.resources()?),
                        _ => p.op(block)?,
                    }
                }
                Ok(())
            })
        })
    }
}

/// Reads and verifies a module. `name` is the file's name, for diagnostics.
pub fn parse(context: &Context, name: &str, text: impl Into<String>, options: ParseOptions) -> Parsed<Module> {
    parse_part(context, name, text.into(), 0, options)
}

/// Likewise for a part of a file, which starts after `skipped_lines`.
pub(crate) fn parse_part(
    context: &Context,
    name: &str,
    text: String,
    skipped_lines: usize,
    options: ParseOptions,
) -> Parsed<Module> {
    context.expect_ops(text.len() / BYTES_PER_OP);
    let text = Arc::new(text);
    let start = context.add_source_part(name, Some(text.clone()), skipped_lines);
    if u32::try_from(text.len()).is_err() {
        return Err(Diagnostic::new(start, "a text may be at most 4 GiB long"));
    }
    let mut parser = Parser::new(context, &text, start);
    parser.advance(0);
    let body = parser.top_level().map_err(|error| match super::encoding::other_language(&text) {
        Some(advice) => Diagnostic::new(error.location(), advice),
        None => error,
    })?;
    let ops: Vec<_> = body.top_ops().take(2).collect();
    let module = match ops[..] {
        [root] if options.no_implicit_module || root.is::<ModuleOp>(&body) => Module { holder: body, root },
        _ if options.no_implicit_module => {
            let at = ops.get(1).map_or(start, |second| second.location(&body));
            return Err(Diagnostic::new(at, "without an implicit module, the text must hold exactly one op"));
        }
        _ => {
            let (mut holder, block) = Body::with_block();
            let root = holder.create(OpState::new(ModuleOp::def()).nested(body), start);
            holder.place(root, Point::End(block));
            Module { holder, root }
        }
    };
    module.verify(context)?;
    Ok(module)
}

fn parse_whole<T>(context: &Context, text: &str, read: fn(&mut Parser<'_>) -> Parsed<T>) -> Parsed<T> {
    let start = context.add_source("<text>", Some(Arc::new(text.to_owned())));
    let mut parser = Parser::new(context, text, start);
    parser.advance(0);
    let value = read(&mut parser)?;
    if parser.position < text.len() { Err(parser.expected("the end")) } else { Ok(value) }
}

/// Reads one type.
pub fn parse_type(context: &Context, text: &str) -> Parsed<Type> {
    parse_whole(context, text, |parser| parser.ty())
}

/// Reads one attribute.
pub fn parse_attr(context: &Context, text: &str) -> Parsed<Attr> {
    parse_whole(context, text, |parser| parser.attr())
}
