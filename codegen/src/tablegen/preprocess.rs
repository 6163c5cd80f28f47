//! Joins a file and its includes into one text, without comments, directives or switched-off lines.
//!
//! It also bounds the text's nesting and length, which the recursive parser then relies on.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{self, Found, SearchPath};
use super::{Result, limits};
use crate::diagnostic::Error;
use crate::source::{File, Piece, Position, Sources};

const BREAK_DISTANCE: usize = 8 << 10;

#[derive(Default)]
pub struct Input {
    pub text: String,
    pub sources: Sources,
    /// Offsets, a few thousand bytes apart, at which a statement outside any other seems to start.
    pub breaks: Vec<usize>,
    /// The included files that came from disk.
    pub files: Vec<PathBuf>,
}

pub fn run(
    search: &SearchPath,
    defines: &[String],
    preambles: &[(PathBuf, String)],
    name: &str,
    bytes: &[u8],
) -> Result<Input> {
    let mut preprocessor = Preprocessor {
        search,
        macros: defines.iter().cloned().collect(),
        input: Input::default(),
        loaded: FxHashMap::default(),
        skips: FxHashMap::default(),
        nesting: Nesting::default(),
        includes: 0,
        bytes: 0,
    };
    let file = preprocessor.add_file(name, bytes).map_err(Error::new)?;
    for (path, text) in preambles {
        let preamble = preprocessor.add_file(&path.to_string_lossy(), text.as_bytes()).map_err(Error::new)?;
        preprocessor.input.files.push(path.clone());
        preprocessor.scan(preamble, 0)?;
    }
    preprocessor.scan(file, 0)?;
    Ok(preprocessor.input)
}

struct Preprocessor<'s> {
    search: &'s SearchPath,
    macros: FxHashSet<String>,
    input: Input,
    loaded: FxHashMap<String, u32>,
    /// By file and offset: where the next directive is, from a line that is switched off. A guarded file may be
    /// included many times.
    skips: FxHashMap<(u32, usize), usize>,
    nesting: Nesting,
    includes: usize,
    bytes: usize,
}

/// An upper bound on how deep the parser recurses: open brackets, and bodies of `in` and `then` without braces.
#[derive(Default)]
struct Nesting {
    depth: usize,
    /// The depth just inside each open bracket.
    brackets: Vec<usize>,
    after_statement: bool,
    tokens: usize,
}

impl Nesting {
    fn is_between_statements(&self) -> bool {
        self.after_statement && self.brackets.is_empty()
    }

    fn see(&mut self, token: &[u8]) -> Result<(), String> {
        match token {
            b"(" | b"[" | b"{" | b"<" => {
                self.depth += 1;
                self.brackets.push(self.depth);
            }
            b")" | b"]" | b"}" | b">" => self.depth = self.brackets.pop().map_or(self.depth, |inside| inside - 1),
            b"in" | b"then" => self.depth += 1,
            b"let" | b"if" | b"foreach" if self.after_statement => {
                self.depth = self.brackets.last().copied().unwrap_or(0);
            }
            b"def" | b"defm" | b"class" | b"multiclass" | b"defset" if self.after_statement => {
                self.depth = self.brackets.last().copied().unwrap_or(0);
            }
            _ => {}
        }
        self.after_statement = matches!(token, b";" | b"}");
        self.tokens += 1;
        if self.depth > limits::NESTING {
            return Err(format!("nesting is deeper than the limit of {}", limits::NESTING));
        }
        if self.tokens > limits::TOKENS {
            return Err(format!("the input is longer than the limit of {} tokens", limits::TOKENS));
        }
        Ok(())
    }
}

/// An open `#ifdef` or `#ifndef`.
struct Conditional {
    start: usize,
    outer_live: bool,
    live: bool,
    seen_else: bool,
}

struct Cursor<'f> {
    file: &'f File,
    at: usize,
}

impl<'f> Cursor<'f> {
    fn rest(&self) -> &'f [u8] {
        &self.file.text.as_bytes()[self.at..]
    }

    fn error(&self, at: usize, message: impl Into<String>) -> Error {
        Error::at(self.file.place(at), message)
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'f [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn word(&mut self) -> &'f [u8] {
        self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    fn skip_line(&mut self) {
        self.at += self.file.text[self.at..].find('\n').unwrap_or(self.rest().len());
    }

    /// Skips spaces and comments, up to a token or the end of the line.
    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.take_while(|byte| matches!(byte, b' ' | b'\t'));
            match self.rest() {
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<()> {
        let (start, mut depth) = (self.at, 0);
        loop {
            let (length, change) = match self.rest() {
                [b'/', b'*', ..] => (2, 1),
                [b'*', b'/', ..] => (2, -1),
                [] => return Err(self.error(start, "this comment is never closed").with_help("end it with `*/`")),
                _ => (1, 0),
            };
            self.at += length;
            depth += change;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Takes a string, a code block, a word or one punctuation mark.
    fn token(&mut self) -> Result<&'f str> {
        let start = self.at;
        match self.rest() {
            [b'"', ..] => self.skip_string()?,
            [b'[', b'{', ..] => match self.file.text[start + 2..].find("}]") {
                Some(length) => self.at += length + 4,
                None => return Err(self.error(start, "this code block is never closed").with_help("end it with `}]`")),
            },
            [b'$' | b'!', ..] => {
                self.at += 1;
                self.word();
            }
            _ if !self.word().is_empty() => {}
            _ => self.at += self.file.text[start..].chars().next().map_or(0, char::len_utf8),
        }
        let token = &self.file.text[start..self.at];
        match self.file.lossy.then(|| token.find(char::REPLACEMENT_CHARACTER)).flatten() {
            Some(at) => Err(self.error(start + at, "this is not UTF-8 text").with_help("save the file as UTF-8")),
            None => Ok(token),
        }
    }

    fn skip_string(&mut self) -> Result<()> {
        let start = self.at;
        self.at += 1;
        loop {
            self.take_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match self.rest() {
                [b'"', ..] => break,
                [b'\\', b'\\' | b'\'' | b'"' | b't' | b'n', ..] => self.at += 2,
                [b'\\', ..] => {
                    let help = r#"the escapes are \\, \', \", \t and \n"#;
                    return Err(self.error(self.at, "unknown escape in a string").with_help(help));
                }
                _ => {
                    let help = "write text of several lines as `[{ ... }]`";
                    return Err(self.error(start, "this string is not closed on its line").with_help(help));
                }
            }
        }
        self.at += 1;
        Ok(())
    }

    /// Takes the directive that starts here, if one does: any other `#` is the paste operator.
    fn directive(&mut self) -> Option<&'f [u8]> {
        let mut ahead = Cursor { file: self.file, at: self.at + 1 };
        let word = self.rest().starts_with(b"#").then(|| ahead.word())?;
        let known = matches!(word, b"ifdef" | b"ifndef" | b"else" | b"endif" | b"define");
        (known && matches!(ahead.rest(), [] | [b' ' | b'\t' | b'\n' | b'/', ..])).then(|| {
            self.at = ahead.at;
            word
        })
    }

    /// Skips this line and those after it, up to one with a directive.
    fn skip_to_directive(&mut self) -> Result<()> {
        loop {
            self.skip_line();
            self.at += usize::from(!self.rest().is_empty());
            self.skip_blanks()?;
            if self.rest().is_empty() || (Cursor { ..*self }).directive().is_some() {
                return Ok(());
            }
        }
    }

    fn macro_name(&mut self) -> Result<&'f str> {
        self.skip_blanks()?;
        let start = self.at;
        match self.word() {
            [] | [b'0'..=b'9', ..] => Err(self.error(start, "expected the name of a macro")),
            _ => Ok(&self.file.text[start..self.at]),
        }
    }
}

impl Preprocessor<'_> {
    fn add_file(&mut self, name: &str, bytes: &[u8]) -> Result<u32, String> {
        if bytes.len() > limits::FILE_BYTES {
            return Err(format!("`{name}` is larger than the limit of {} MiB", limits::FILE_BYTES >> 20));
        }
        self.input.sources.files.push(Arc::new(File::decode(name, bytes)));
        Ok(self.input.sources.files.len() as u32 - 1)
    }

    /// Appends a run of a file, and a space in place of whatever follows it.
    fn copy(&mut self, file: u32, offset: usize, text: &str) {
        let start = Position(self.input.text.len() as u32);
        self.input.sources.pieces.push(Piece { start, file, offset: offset as u32 });
        self.input.text.push_str(text);
        self.input.text.push(' ');
    }

    fn scan(&mut self, index: u32, depth: usize) -> Result<()> {
        let file = Arc::clone(&self.input.sources.files[index as usize]);
        let mut cursor = Cursor { file: &file, at: 0 };
        let mut conditionals: Vec<Conditional> = Vec::new();
        if depth == 0 {
            self.copy(index, 0, "");
        }
        self.bytes += file.text.len();
        if self.bytes > limits::SOURCE_BYTES {
            let limit = limits::SOURCE_BYTES >> 20;
            return Err(cursor.error(0, format!("the included files add up to more than the limit of {limit} MiB")));
        }
        loop {
            cursor.skip_blanks()?;
            let start = cursor.at;
            match cursor.rest() {
                [] => break,
                [b'\n', ..] => cursor.at += 1,
                _ => match cursor.directive() {
                    Some(directive) => self.obey(directive, start, &mut cursor, &mut conditionals)?,
                    None if conditionals.last().is_none_or(|open| open.live) => self.line(index, &mut cursor, depth)?,
                    None => match self.skips.get(&(index, start)) {
                        Some(&end) => cursor.at = end,
                        None => {
                            cursor.skip_to_directive()?;
                            self.skips.insert((index, start), cursor.at);
                        }
                    },
                },
            }
        }
        conditionals.last().map_or(Ok(()), |open| Err(cursor.error(open.start, "this conditional has no `#endif`")))
    }

    fn obey(&mut self, directive: &[u8], start: usize, cursor: &mut Cursor, open: &mut Vec<Conditional>) -> Result<()> {
        let live = open.last().is_none_or(|conditional| conditional.live);
        match (directive, open.last_mut()) {
            (b"define", _) if live => drop(self.macros.insert(cursor.macro_name()?.to_owned())),
            (b"define", _) => cursor.skip_line(),
            (b"ifdef" | b"ifndef", _) => {
                let holds = self.macros.contains(cursor.macro_name()?) == (directive == b"ifdef");
                open.push(Conditional { start, outer_live: live, live: live && holds, seen_else: false });
            }
            (_, None) => return Err(cursor.error(start, "there is no `#ifdef` or `#ifndef` for this directive")),
            (b"else", Some(last)) if last.seen_else => return Err(cursor.error(start, "a second `#else`")),
            (b"else", Some(last)) => (last.live, last.seen_else) = (last.outer_live && !live, true),
            _ => drop(open.pop()),
        }
        cursor.skip_blanks()?;
        match cursor.rest() {
            [] | [b'\n', ..] => Ok(()),
            _ => Err(cursor.error(cursor.at, "only a comment may follow a directive")),
        }
    }

    /// Copies the tokens up to the end of the line.
    fn line(&mut self, index: u32, cursor: &mut Cursor, depth: usize) -> Result<()> {
        while !matches!(cursor.rest(), [] | [b'\n', ..]) {
            let (run, mut end) = (cursor.at, cursor.at);
            let mut include = false;
            while !include && !matches!(cursor.rest(), [] | [b'\n', ..] | [b'/', b'/' | b'*', ..]) {
                let start = cursor.at;
                let token = cursor.token()?;
                include = token == "include";
                if !include {
                    let at = self.input.text.len() + (start - run);
                    if self.nesting.is_between_statements()
                        && at > self.input.breaks.last().map_or(0, |&last| last) + BREAK_DISTANCE
                        && matches!(token, "def" | "defm" | "class" | "let")
                    {
                        self.input.breaks.push(at);
                    }
                    self.nesting.see(token.as_bytes()).map_err(|message| cursor.error(start, message))?;
                    end = cursor.at;
                }
                cursor.take_while(|byte| matches!(byte, b' ' | b'\t'));
            }
            if end > run {
                self.copy(index, run, &cursor.file.text[run..end]);
            }
            if include {
                self.include(cursor, depth)?;
            }
            cursor.skip_blanks()?;
        }
        Ok(())
    }

    fn include(&mut self, cursor: &mut Cursor, depth: usize) -> Result<()> {
        cursor.skip_blanks()?;
        while !cursor.take_while(|byte| byte == b'\n').is_empty() {
            cursor.skip_blanks()?;
        }
        let start = cursor.at;
        let name = cursor.token()?.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
        let error = |message: String| cursor.error(start, message);
        let name = name.ok_or_else(|| error("expected a file name in quotes after `include`".into()))?;
        let name = &name.replace("\\\\", "\\");
        if depth >= limits::INCLUDE_DEPTH {
            let help = "guard a file that includes itself with `#ifndef`, `#define` and `#endif`";
            let limit = limits::INCLUDE_DEPTH;
            return Err(error(format!("includes nest deeper than the limit of {limit}")).with_help(help));
        }
        self.includes += 1;
        if self.includes > limits::INCLUDES {
            return Err(error(format!("there are more includes than the limit of {}", limits::INCLUDES)));
        }
        let found = self.search.find(name, &cursor.file.name).ok_or_else(|| {
            error(format!("cannot find the included file `{name}`"))
                .suggesting(name, self.search.embedded.iter().map(|(path, _)| *path))
                .with_help("name its directory with `-I`, or as an include directory")
        })?;
        let file = self.open(name, found).map_err(error)?;
        self.scan(file, depth + 1)
    }

    fn open(&mut self, name: &str, found: Found) -> Result<u32, String> {
        let shown = match &found {
            Found::Disk(path) => path.to_string_lossy().into_owned(),
            Found::Embedded(_) => name.to_owned(),
        };
        if let Some(&file) = self.loaded.get(&shown) {
            return Ok(file);
        }
        let file = match found {
            Found::Embedded(text) => self.add_file(&shown, text.as_bytes())?,
            Found::Disk(path) => {
                let bytes = search::read(&path)?;
                self.input.files.push(path);
                self.add_file(&shown, &bytes)?
            }
        };
        self.loaded.insert(shown, file);
        Ok(file)
    }
}
