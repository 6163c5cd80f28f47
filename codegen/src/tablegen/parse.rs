//! Preprocessed text to the syntax tree, by way of `grammar.pest`.

use pest::error::{ErrorVariant, InputLocation};

use super::ast::{
    Argument, Binding, Block, Declaration, Expression, ExpressionKind, Identifier, Operator, Parent, Range, Statement,
    StatementKind, Suffix, TypeName,
};
use super::name::Names;
use super::preprocess::Input;
use super::tree::{Children, Pair, Rule, Tree, position};
use super::{Result, limits};
use crate::diagnostic::Error;
use crate::source::{Position, Sources};

const STATEMENT_WORDS: [&str; 12] =
    ["assert", "class", "def", "defm", "defset", "deftype", "defvar", "dump", "foreach", "if", "let", "multiclass"];
const OTHER_WORDS: [&str; 13] =
    ["bit", "bits", "code", "dag", "else", "false", "field", "in", "int", "list", "string", "then", "true"];

/// The text as one tree.
pub fn whole(input: &Input) -> Result<Tree> {
    Tree::of(&input.text, 0, input.text.len()).map_err(|error| syntax_error(&input.text, &input.sources, &error))
}

pub fn run<'a>(tree: &'a Tree, input: &'a Input, names: &mut Names<'a>) -> Result<Block<'a>> {
    let mut builder = Builder { sources: &input.sources, names };
    tree.statements(&input.text).map(|pair| builder.statement(pair)).collect()
}

fn syntax_error(text: &str, sources: &Sources, error: &pest::error::Error<Rule>) -> Error {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rules = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
        ErrorVariant::CustomError { message } => return sources.error(Position(at as u32), message),
    };
    let mut expected: Vec<_> = rules.iter().filter_map(|&rule| describe(rule)).collect();
    if expected.contains(&"a value") || expected.contains(&"a statement") {
        expected.retain(|&what| what != "a name");
    }
    expected.sort_unstable();
    expected.dedup();
    let rest = &text[at..];
    let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or("");
    let (at, found) = match rest.chars().next() {
        None => (text.trim_end().len(), "the end of the file".to_owned()),
        Some('"') => (at, "a string".to_owned()),
        Some(c) if !c.is_ascii_graphic() => (at, format!("the character U+{:04X}", c as u32)),
        Some(c) if word.is_empty() => (at, format!("`{c}`")),
        Some(_) => (at, format!("`{word:.60}`")),
    };
    let message = match expected.as_slice() {
        [] => format!("did not expect {found}"),
        _ => format!("expected {}, found {found}", expected.join(" or ")),
    };
    let error = sources.error(Position(at as u32), message);
    if expected.contains(&"a statement") { error.suggesting(word, STATEMENT_WORDS) } else { error }
}

/// What to call a rule that was expected. Optional parts go unmentioned.
fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::statement | Rule::block | Rule::EOI => "a statement",
        Rule::value | Rule::range | Rule::dag_argument | Rule::string => "a value",
        Rule::identifier | Rule::parent | Rule::binding | Rule::own_binding => "a name",
        Rule::type_name | Rule::declaration => "a type",
        Rule::item => "a field, `let`",
        Rule::body => "`;` or `{`",
        Rule::label => "a `$name`",
        Rule::parents | Rule::colon => "`:`",
        Rule::close_angle => "`>`",
        Rule::close_brace => "`}`",
        Rule::close_bracket => "`]`",
        Rule::close_paren => "`)`",
        Rule::comma => "`,`",
        Rule::equals => "`=`",
        Rule::open_paren => "`(`",
        Rule::semicolon => "`;`",
        Rule::in_word => "`in`",
        Rule::then_word => "`then`",
        _ => return None,
    })
}

struct Builder<'a, 'b> {
    sources: &'b Sources,
    names: &'b mut Names<'a>,
}

impl<'a> Builder<'a, '_> {
    /// Builds each child of a pair that may be absent.
    fn each<T>(&mut self, pair: Option<Pair<'a>>, build: fn(&mut Self, Pair<'a>) -> Result<T>) -> Result<Vec<T>> {
        pair.map_or(Ok(Vec::new()), |pair| Children::of(pair).map(|child| build(self, child)).collect())
    }

    fn statement(&mut self, wrapper: Pair<'a>) -> Result<Statement<'a>> {
        let pair = Children::of(wrapper).required();
        let (rule, mut at) = (pair.as_rule(), position(&pair));
        match rule {
            Rule::declaration => return Ok(Statement { kind: StatementKind::Field(self.declaration(pair)?), at }),
            Rule::own_binding => return Ok(Statement { kind: StatementKind::Let(self.binding(pair)?), at }),
            _ => {}
        }
        let mut parts = Children::of(pair);
        let kind = match rule {
            Rule::def | Rule::defm => {
                let name = parts.optional(Rule::record_name).map(|name| self.value(name)).transpose()?;
                at = name.as_ref().map_or(at, |name| name.at);
                let parents = self.each(parts.optional(Rule::parents), Self::parent)?;
                match rule {
                    Rule::def => StatementKind::Def { name, parents, body: self.block(parts.next())? },
                    _ => StatementKind::Defm { name, parents },
                }
            }
            Rule::class | Rule::multiclass => {
                let name = self.identifier(&parts.required())?;
                let parameters = self.each(parts.optional(Rule::parameters), Self::declaration)?;
                let parents = self.each(parts.optional(Rule::parents), Self::parent)?;
                let has_body = parts.next_rule().is_some();
                let body = self.block(parts.next())?;
                match rule {
                    Rule::class => StatementKind::Class { name, parameters, parents, body },
                    _ if body.is_empty() && (has_body || parents.is_empty()) => {
                        return Err(self.sources.error(name.at, "a multiclass must define at least one record"));
                    }
                    _ => StatementKind::Multiclass { name, parameters, parents, body },
                }
            }
            Rule::let_in => {
                let bindings = std::iter::from_fn(|| parts.optional(Rule::binding));
                let bindings = bindings.map(|binding| self.binding(binding)).collect::<Result<_>>()?;
                StatementKind::LetIn(bindings, self.block(parts.next())?)
            }
            Rule::defvar => StatementKind::Defvar(self.identifier(&parts.required())?, self.value(parts.required())?),
            Rule::deftype => StatementKind::Deftype(self.identifier(&parts.required())?, self.ty(parts.required())?),
            Rule::defset => {
                let (ty, name) = (self.ty(parts.required())?, self.identifier(&parts.required())?);
                StatementKind::Defset(ty, name, self.block(parts.next())?)
            }
            Rule::foreach => {
                let name = self.identifier(&parts.required())?;
                let ranges = match parts.optional(Rule::range) {
                    Some(range) => vec![self.range(range)?],
                    None => self.each(parts.next(), Self::range)?,
                };
                StatementKind::Foreach(name, ranges, self.block(parts.next())?)
            }
            Rule::if_then => {
                StatementKind::If(self.value(parts.required())?, self.block(parts.next())?, self.block(parts.next())?)
            }
            Rule::assert => StatementKind::Assert(self.value(parts.required())?, self.value(parts.required())?),
            _ => StatementKind::Dump(self.value(parts.required())?),
        };
        Ok(Statement { kind, at })
    }

    fn block(&mut self, pair: Option<Pair<'a>>) -> Result<Block<'a>> {
        self.each(pair, Self::statement)
    }

    fn identifier(&mut self, pair: &Pair<'a>) -> Result<Identifier<'a>> {
        let (text, at) = (pair.as_str(), position(pair));
        if STATEMENT_WORDS.contains(&text) || OTHER_WORDS.contains(&text) {
            return Err(self.sources.error(at, format!("expected a name, found the keyword `{text}`")));
        }
        Ok(Identifier { name: self.names.intern(text), at })
    }

    fn declaration(&mut self, pair: Pair<'a>) -> Result<Declaration<'a>> {
        let mut parts = Children::of(pair);
        Ok(Declaration {
            relaxed: parts.optional(Rule::field_word).is_some(),
            ty: self.ty(parts.required())?,
            name: self.identifier(&parts.required())?,
            value: parts.next().map(|value| self.value(value)).transpose()?,
        })
    }

    fn binding(&mut self, pair: Pair<'a>) -> Result<Binding<'a>> {
        let mut parts = Children::of(pair);
        let name = self.identifier(&parts.required())?;
        let bits = parts.optional(Rule::bit_ranges).or_else(|| parts.optional(Rule::angle_ranges));
        Ok(Binding { name, bits: self.each(bits, Self::range)?, value: self.value(parts.required())? })
    }

    fn parent(&mut self, pair: Pair<'a>) -> Result<Parent<'a>> {
        let mut parts = Children::of(pair);
        let name = self.identifier(&parts.required())?;
        Ok(Parent { name, arguments: parts.next().map_or(Ok(Vec::new()), |list| self.arguments(list))? })
    }

    fn arguments(&mut self, pair: Pair<'a>) -> Result<Vec<Argument<'a>>> {
        let mut parts = Children::of(pair);
        let mut arguments: Vec<Argument> = Vec::new();
        while let Some(first) = parts.next() {
            let first = self.value(first)?;
            let at = first.at;
            let mut named = |name, assigned| -> Result<_> {
                Ok(Argument {
                    name: Some(Identifier { name, at }),
                    value: self.value(Children::of(assigned).required())?,
                })
            };
            arguments.push(match (parts.optional(Rule::assigned), &first.kind) {
                (Some(assigned), &ExpressionKind::Identifier(name)) => named(name, assigned)?,
                (Some(_), _) => return Err(self.sources.error(at, "expected the name of a parameter before `=`")),
                (None, _) if arguments.last().is_some_and(|last| last.name.is_some()) => {
                    return Err(self.sources.error(at, "a positional argument cannot follow a named one"));
                }
                (None, _) => Argument { name: None, value: first },
            });
        }
        Ok(arguments)
    }

    fn ty(&mut self, wrapper: Pair<'a>) -> Result<TypeName<'a>> {
        let pair = Children::of(wrapper).required();
        let at = position(&pair);
        Ok(match pair.as_rule() {
            Rule::list_type => TypeName::List(Box::new(self.ty(Children::of(pair).required())?)),
            Rule::bits_type => match usize::try_from(self.integer(&Children::of(pair).required())?) {
                Ok(width) if width <= limits::BITS_WIDTH => TypeName::Bits(width),
                _ => {
                    let message = format!("a width must be between 0 and the limit of {}", limits::BITS_WIDTH);
                    return Err(self.sources.error(at, message));
                }
            },
            _ => TypeName::Named(Identifier { name: self.names.intern(pair.as_str()), at }),
        })
    }

    fn range(&mut self, pair: Pair<'a>) -> Result<Range<'a>> {
        let mut parts = Children::of(pair);
        Ok(Range { first: self.value(parts.required())?, last: parts.next().map(|last| self.value(last)).transpose()? })
    }

    fn integer(&self, pair: &Pair<'a>) -> Result<i64> {
        // An unsigned literal may use all 64 bits.
        let text = pair.as_str();
        match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).map(u64::cast_signed),
            None => text.parse().or_else(|_| text.parse().map(u64::cast_signed)),
        }
        .map_err(|_| self.sources.error(position(pair), "this number does not fit in 64 bits"))
    }

    fn value(&mut self, pair: Pair<'a>) -> Result<Expression<'a>> {
        let mut parts = Children::of(pair);
        let first = self.suffixed(&mut parts)?;
        if parts.next_rule().is_none() {
            return Ok(first);
        }
        let at = first.at;
        let mut pieces = vec![first];
        while parts.optional(Rule::paste).is_some() && parts.next_rule().is_some() {
            pieces.push(self.suffixed(&mut parts)?);
        }
        Ok(Expression { kind: ExpressionKind::Paste(pieces), at })
    }

    /// Takes a simple value and its suffixes, up to the next `#`.
    fn suffixed(&mut self, parts: &mut Children<'a>) -> Result<Expression<'a>> {
        let pair = parts.required();
        let at = position(&pair);
        let kind = match parts.optional(Rule::arguments) {
            Some(list) => {
                ExpressionKind::Instance(Parent { name: self.identifier(&pair)?, arguments: self.arguments(list)? })
            }
            None => self.simple(pair)?,
        };
        let mut suffixes = Vec::new();
        while let Some(rule) = parts.next_rule().filter(|&rule| rule != Rule::paste) {
            suffixes.push(match rule {
                Rule::member => Suffix::Member(self.identifier(&Children::of(parts.required()).required())?),
                Rule::slice => self.slice(parts.required())?,
                _ => Suffix::Bits(self.each(parts.next(), Self::range)?),
            });
        }
        let base = Expression { kind, at };
        if suffixes.is_empty() {
            return Ok(base);
        }
        Ok(Expression { kind: ExpressionKind::Suffixed(Box::new(base), suffixes), at })
    }

    fn slice(&mut self, pair: Pair<'a>) -> Result<Suffix<'a>> {
        let mut parts = Children::of(pair);
        let ranges = std::iter::from_fn(|| parts.optional(Rule::range));
        let mut ranges = ranges.map(|range| self.range(range)).collect::<Result<Vec<_>>>()?;
        Ok(match (ranges.as_slice(), parts.next()) {
            ([Range { last: None, .. }], None) => Suffix::Element(ranges.remove(0).first),
            _ => Suffix::Slice(ranges),
        })
    }

    fn simple(&mut self, pair: Pair<'a>) -> Result<ExpressionKind<'a>> {
        let text = pair.as_str();
        Ok(match pair.as_rule() {
            Rule::identifier if text == "true" || text == "false" => ExpressionKind::Int((text == "true").into()),
            Rule::identifier => ExpressionKind::Identifier(self.identifier(&pair)?.name),
            Rule::integer => ExpressionKind::Int(self.integer(&pair)?),
            Rule::binary => ExpressionKind::Binary(&text[2..]),
            Rule::string => ExpressionKind::String(self.unquote(text)),
            Rule::code => ExpressionKind::Code(&text[2..text.len() - 2]),
            Rule::bits => ExpressionKind::Bits(self.each(Some(pair), Self::value)?),
            Rule::cond => ExpressionKind::Operation(Operator::Cond, None, self.each(Some(pair), Self::value)?),
            Rule::operation => self.operation(pair)?,
            Rule::dag => self.dag(pair)?,
            Rule::list => {
                let mut parts = Children::of(pair);
                let items = std::iter::from_fn(|| parts.optional(Rule::value));
                let items = items.map(|item| self.value(item)).collect::<Result<_>>()?;
                ExpressionKind::List(items, parts.next().map(|ty| self.ty(ty)).transpose()?)
            }
            _ => ExpressionKind::Unset,
        })
    }

    /// The text of one or more adjacent string literals.
    fn unquote(&self, literals: &'a str) -> &'a str {
        let inside = &literals[1..literals.len() - 1];
        if !inside.contains(['"', '\\']) {
            return inside;
        }
        let (mut text, mut chars) = (String::new(), inside.chars());
        while let Some(c) = chars.next() {
            match c {
                '"' => drop(chars.find(|&c| c == '"')),
                '\\' => text.extend(chars.next().map(|c| match c {
                    'n' => '\n',
                    't' => '\t',
                    other => other,
                })),
                _ => text.push(c),
            }
        }
        self.names.arena.alloc_str(&text)
    }

    fn dag(&mut self, pair: Pair<'a>) -> Result<ExpressionKind<'a>> {
        let head = Children::of(pair).required();
        let is_operator = match Children::of(head).optional(Rule::value).map(|it| Children::of(it).required()) {
            Some(first) if first.as_rule() == Rule::operation => {
                ["!cast", "!getdagop", "!getop"].iter().any(|spelling| first.as_str().starts_with(spelling))
            }
            first => first.is_some_and(|first| matches!(first.as_rule(), Rule::identifier | Rule::unset | Rule::list)),
        };
        if !is_operator {
            return Err(self.sources.error(position(&head), "expected a record as the operator of this dag"));
        }
        let parts = self.each(Some(pair), |this, argument| {
            let unset = Expression { kind: ExpressionKind::Unset, at: position(&argument) };
            let mut parts = Children::of(argument);
            let value = parts.optional(Rule::value).map_or(Ok(unset), |value| this.value(value))?;
            Ok((value, parts.next().map(|label| this.names.intern(&label.as_str()[1..]))))
        });
        parts.map(ExpressionKind::Dag)
    }

    fn operation(&mut self, pair: Pair<'a>) -> Result<ExpressionKind<'a>> {
        let (at, sources) = (position(&pair), self.sources);
        let mut parts = Children::of(pair);
        let spelling = match parts.required().as_str() {
            "!getop" => "!getdagop",
            "!setop" => "!setdagop",
            current => current,
        };
        let Some(&operator) = Operator::WRITTEN.iter().find(|operator| operator.spelling() == spelling) else {
            let error = sources.error(at, format!("unknown operator `{spelling}`"));
            return Err(error.suggesting(spelling, Operator::WRITTEN.iter().map(|operator| operator.spelling())));
        };
        let ty = parts.optional(Rule::type_name).map(|ty| self.ty(ty)).transpose()?;
        let operands = parts.map(|operand| self.value(operand)).collect::<Result<Vec<_>>>()?;
        use Operator::{Cast, Cond, Exists, GetDagArg, GetDagOp, Instances, IsA};
        let needs_type = matches!(operator, Cast | Exists | GetDagArg | Instances | IsA);
        let complaint = match operator.arity().into_inner() {
            _ if operator == Cond => "takes `condition: value` pairs".to_owned(),
            _ if needs_type && ty.is_none() => format!("needs a type, as in `{spelling}<Type>(...)`"),
            _ if !needs_type && ty.is_some() && operator != GetDagOp => "takes no type".to_owned(),
            _ if operator.arity().contains(&operands.len()) => {
                return Ok(ExpressionKind::Operation(operator, ty, operands));
            }
            (1, 1) => format!("takes 1 operand, found {}", operands.len()),
            (least, usize::MAX) => format!("takes at least {least} operands, found {}", operands.len()),
            (least, most) if least == most => format!("takes {least} operands, found {}", operands.len()),
            (least, most) => format!("takes {least} to {most} operands, found {}", operands.len()),
        };
        Err(sources.error(at, format!("`{spelling}` {complaint}")))
    }
}
