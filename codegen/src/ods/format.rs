//! Rewrites an assembly format of ODS in our words, which are nearly the same.

use super::attribute::{Declared, Spelling};
use super::translator::Translator;

impl Translator<'_> {
    /// `attrs` are the attributes or the parameters. An error says why there is no such format.
    pub fn format(
        &self,
        text: &str,
        attrs: &[(&str, Declared)],
        regions: &[&str],
        successors: &[&str],
    ) -> Result<String, String> {
        let (mut rest, mut out, mut directives) = (text, String::new(), Vec::new());
        let variable =
            |name: &str| match attrs.iter().find(|attr| attr.0 == name).map_or(Spelling::Plain, |attr| attr.1.spelling)
            {
                Spelling::Quoted => Ok(format!("quoted(${name})")),
                Spelling::Unknown => Err(format!("'{name}' is read by C++")),
                _ => Ok(format!("${name}")),
            };
        let all = |names: &[&str]| {
            Ok::<_, String>(names.iter().map(|name| variable(name)).collect::<Result<Vec<_>, _>>()?.join(" `,` "))
        };
        let mut last = "";
        while let Some(first) = rest.chars().next() {
            let is_word = |c: char| c.is_ascii_alphanumeric() || "_$-".contains(c);
            let length = match first {
                '`' => rest[1..].find('`').map_or(rest.len(), |end| end + 2),
                _ if rest.starts_with("custom") && rest[6..].trim_start().starts_with('<') => {
                    rest.find('>').map_or(rest.len(), |end| end + 1)
                }
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let token = &rest[..length];
            rest = &rest[length..];
            let within = directives.last().copied();
            out += &match (token, token.strip_prefix('$')) {
                (_, Some(name)) if attrs.iter().any(|attr| attr.0 == name && attr.1.spelling == Spelling::Flag) => {
                    let is_implied = rest.trim_start().starts_with('^') || within == Some("oilist");
                    if is_implied { token.to_owned() } else { return Err(format!("'{name}' is read by C++")) }
                }
                (_, Some(_)) if matches!(within, Some("qualified" | "custom" | "ref")) => token.to_owned(),
                (_, Some(name)) => variable(name)?,
                ("regions", _) => all(regions)?,
                ("successors", _) => all(successors)?,
                ("params", _) if within != Some("struct") => all(&attrs.iter().map(|attr| attr.0).collect::<Vec<_>>())?,
                ("params", _) => all(&attrs.iter().map(|attr| attr.0).collect::<Vec<_>>())?.replace(" `,` ", ", "),
                _ if token.starts_with("custom") && token.ends_with('>') => {
                    let name = token[6..].trim_matches(['<', '>', ' ']);
                    format!(
                        "custom<{}>",
                        self.supplied("SupplyDirective", name).ok_or_else(|| format!("`custom<{name}>` is C++"))?
                    )
                }
                _ => token.to_owned(),
            };
            match first {
                '(' => directives.push(last),
                ')' => drop(directives.pop()),
                _ => {}
            }
            if !first.is_whitespace() {
                last = if token.starts_with("custom") { "custom" } else { token };
            }
        }
        Ok(out)
    }
}
