//! The options of a pass, as `mlir-opt` spells them: `name=value flag other={a b}`.

use super::PassDef;
use crate::ir::did_you_mean;
use std::fmt::Display;
use std::str::FromStr;

/// A declared option.
pub struct PassOption {
    /// Its name.
    pub name: &'static str,
    /// Its value when it is not given.
    pub default: &'static str,
    /// What it does.
    pub summary: &'static str,
}

/// The options that one use of a pass was given.
pub struct PassOptions<'a> {
    pass: &'static PassDef,
    given: Vec<(&'a str, &'a str)>,
}

/// Splits `text` at each `separator` that stands outside brackets and quotes.
pub(super) fn split_outside(text: &str, separator: impl Fn(char) -> bool) -> Result<Vec<&str>, String> {
    let (mut parts, mut start, mut open) = (Vec::new(), 0, Vec::new());
    for (at, c) in text.char_indices() {
        match (c, open.last()) {
            (_, Some(&close)) if c == close => drop(open.pop()),
            (_, Some('"' | '\'')) => {}
            ('"' | '\'', _) => open.push(c),
            ('(', _) => open.push(')'),
            ('{', _) => open.push('}'),
            (')' | '}', _) => return Err(format!("unexpected '{c}' in '{text}'")),
            (_, None) if separator(c) => {
                parts.push(text[start..at].trim());
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    if let Some(close) = open.last() {
        return Err(format!("a '{close}' is missing in '{text}'"));
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}

fn unwrapped(value: &str) -> &str {
    let pairs = [('"', '"'), ('\'', '\''), ('{', '}')];
    pairs.into_iter().find_map(|(open, close)| value.strip_prefix(open)?.strip_suffix(close)).unwrap_or(value)
}

impl<'a> PassOptions<'a> {
    pub(super) fn parse(pass: &'static PassDef, text: &'a str) -> Result<PassOptions<'a>, String> {
        let mut given = Vec::new();
        for part in split_outside(unwrapped(text), char::is_whitespace)? {
            let (name, value) = part.split_once('=').unwrap_or((part, "true"));
            if pass.options.iter().all(|option| option.name != name) {
                let help = did_you_mean(name, pass.options.iter().map(|option| option.name));
                return Err(format!("the pass '{}' has no option '{name}'{help}", pass.name));
            }
            given.push((name, unwrapped(value)));
        }
        Ok(PassOptions { pass, given })
    }

    /// The value of the declared option `name`, or its default.
    pub fn value<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, String> {
        let index = self.pass.options.iter().position(|option| option.name == name);
        self.get(index.ok_or_else(|| format!("the pass '{}' declares no option '{name}'", self.pass.name))?)
    }

    /// The value of the declared option at this position.
    #[doc(hidden)]
    pub fn get<T: FromStr<Err: Display>>(&self, index: usize) -> Result<T, String> {
        let option = &self.pass.options[index];
        let text = self.given.iter().rfind(|given| given.0 == option.name).map_or(option.default, |given| given.1);
        let as_bool = match text {
            "1" | "True" | "TRUE" => "true",
            "0" | "False" | "FALSE" => "false",
            other => other,
        };
        text.parse().or_else(|error| as_bool.parse().map_err(|_| error)).map_err(|error: T::Err| {
            format!("'{text}' is no value for the option '{}' of '{}': {error}", option.name, self.pass.name)
        })
    }
}
