//! The Python literals that a `.npy` header is written in.

/// Far deeper than any real structured dtype.
const MAX_DEPTH: usize = 32;

#[derive(Debug)]
pub(super) struct Literal<'a> {
    /// The literal as it was written.
    pub(super) source: &'a str,
    pub(super) value: Value<'a>,
}

#[derive(Debug)]
pub(super) enum Value<'a> {
    /// With its escapes as they were written.
    String(&'a str),
    Integer(usize),
    Bool(bool),
    /// A tuple or a list.
    Sequence(Vec<Literal<'a>>),
    /// Keys and values, in turn.
    Dictionary(Vec<Literal<'a>>),
}

/// Parses `text`, which is one literal and white space.
pub(super) fn parse(mut text: &str) -> Option<Literal<'_>> {
    literal(&mut text, 0).filter(|_| text.trim().is_empty())
}

fn literal<'a>(rest: &mut &'a str, depth: usize) -> Option<Literal<'a>> {
    let start = rest.trim_start();
    let first = start.chars().next().filter(|_| depth < MAX_DEPTH)?;
    *rest = &start[first.len_utf8()..];
    let value = match first {
        '(' => Value::Sequence(items(rest, ')', &[','], depth)?),
        '[' => Value::Sequence(items(rest, ']', &[','], depth)?),
        '{' => Value::Dictionary(items(rest, '}', &[':', ','], depth)?),
        // Python 2 marks its Unicode strings.
        'u' => return literal(rest, depth + 1),
        '\'' | '"' => {
            let mut escaped = false;
            let end = rest.find(|c| {
                let is_end = c == first && !escaped;
                escaped = c == '\\' && !escaped;
                is_end
            })?;
            let content = &rest[..end];
            *rest = &rest[end + 1..];
            Value::String(content)
        }
        _ => {
            *rest = start.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
            match &start[..start.len() - rest.len()] {
                "True" => Value::Bool(true),
                "False" => Value::Bool(false),
                // Python 2 marks its long integers.
                number => Value::Integer(number.trim_end_matches('L').parse().ok()?),
            }
        }
    };
    Some(Literal { source: &start[..start.len() - rest.len()], value })
}

/// The items up to `close`, which are followed by each of `separators` in turn.
fn items<'a>(rest: &mut &'a str, close: char, separators: &[char], depth: usize) -> Option<Vec<Literal<'a>>> {
    let mut items = Vec::new();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix(close) {
            *rest = after;
            return items.len().is_multiple_of(separators.len()).then_some(items);
        }
        let separator = separators[items.len() % separators.len()];
        items.push(literal(rest, depth + 1)?);
        if !rest.trim_start().starts_with(close) {
            *rest = rest.trim_start().strip_prefix(separator)?;
        }
    }
}
