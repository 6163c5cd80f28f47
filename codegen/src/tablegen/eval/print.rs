//! Types, terms and records as TableGen text, for `!repr`, JSON and messages.

use std::fmt::{self, Display, Formatter, Write};

use super::record::Record;
use super::term::{DagPart, Kind, Term};
use super::types::Type;
use crate::tablegen::ast::Operator;

/// The text of `value`, cut short with `...` once it passes `limit` bytes: a term may be exponentially long.
pub fn bounded(value: impl Display, limit: usize) -> String {
    struct Sink(String, usize);
    impl Write for Sink {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let room = self.1.saturating_sub(self.0.len());
            let end = (room..text.len()).find(|&end| text.is_char_boundary(end)).unwrap_or(text.len());
            self.0.push_str(&text[..end]);
            if end < text.len() { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let mut sink = Sink(String::new(), limit);
    if write!(sink, "{value}").is_err() {
        sink.0.push_str("...");
    }
    sink.0
}

/// A term for a message: "`value` of type `type`".
pub fn described(term: Term) -> String {
    match term.ty {
        Type::Any => "`?`".to_owned(),
        ty => format!("`{}` of type `{ty}`", bounded(term, 100)),
    }
}

fn separated<T: Display>(
    f: &mut Formatter,
    open: &str,
    items: impl IntoIterator<Item = T>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        f.write_str(if index > 0 { ", " } else { "" })?;
        item.fmt(f)?;
    }
    f.write_str(close)
}

impl Display for Type<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Type::Any => f.write_str("?"),
            Type::Bit => f.write_str("bit"),
            Type::Bits(width) => write!(f, "bits<{width}>"),
            Type::Int => f.write_str("int"),
            Type::String => f.write_str("string"),
            Type::Dag => f.write_str("dag"),
            Type::List(element) => write!(f, "list<{element}>"),
            Type::Record([class]) => class.name.fmt(f),
            Type::Record(classes) => separated(f, "{", classes.iter().map(|class| class.name), "}"),
        }
    }
}

struct Labelled<'a>(DagPart<'a>);

impl Display for Labelled<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (value, label) = self.0;
        value.fmt(f)?;
        label.map_or(Ok(()), |label| write!(f, ":${label}"))
    }
}

impl Display for Term<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.kind {
            Kind::Unset => f.write_str("?"),
            Kind::Bit(bit) => u8::from(bit).fmt(f),
            Kind::Int(int) => int.fmt(f),
            Kind::String(text, false) => write!(f, "\"{text}\""),
            Kind::String(text, true) => write!(f, "[{{{text}}}]"),
            Kind::Bits(bits) => separated(f, "{ ", bits.iter().rev(), " }"),
            Kind::List(items) => separated(f, "[", items, "]"),
            Kind::Dag(parts) => {
                write!(f, "({}", Labelled(parts[0]))?;
                separated(f, if parts.len() > 1 { " " } else { "" }, parts[1..].iter().copied().map(Labelled), ")")
            }
            Kind::Def(def) => def.name.fmt(f),
            Kind::Variable(name) => name.fmt(f),
            Kind::BitOf(bits, index) => write!(f, "{bits}{{{index}}}"),
            Kind::Member(record, field) => write!(f, "{record}.{field}"),
            Kind::Instance(class, arguments) => {
                class.name.fmt(f)?;
                separated(f, "<", arguments.iter().flatten(), ">")
            }
            Kind::Operation(Operator::Element | Operator::Slice, _, [list, index]) => write!(f, "{list}[{index}]"),
            Kind::Operation(Operator::Span, _, [first, last]) => write!(f, "{first}...{last}"),
            Kind::Operation(operator, tested, operands) => {
                f.write_str(operator.spelling())?;
                match operator {
                    Operator::Cast | Operator::GetDagArg => write!(f, "<{}>", self.ty)?,
                    Operator::IsA | Operator::Exists | Operator::Instances => write!(f, "<{tested}>")?,
                    _ => {}
                }
                separated(f, "(", operands, ")")
            }
        }
    }
}

impl Display for Record<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {{", self.name.and_then(Term::as_str).unwrap_or_default())?;
        if !self.superclasses.is_empty() {
            f.write_str("\t//")?;
            self.superclasses.iter().try_for_each(|class| write!(f, " {}", class.name))?;
        }
        writeln!(f)?;
        for relaxed in [true, false] {
            for field in self.fields.iter().filter(|field| field.relaxed == relaxed) {
                f.write_str(if relaxed { "  field " } else { "  " })?;
                if field.value.is_code() { f.write_str("code") } else { field.ty.fmt(f) }?;
                writeln!(f, " {} = {};", field.name, field.value)?;
            }
        }
        writeln!(f, "}}")
    }
}
