//! The records in the form of `llvm-tblgen --dump-json`: one line, with the keys of each object sorted.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use super::records::{Stored, StoredDef, Tables};
use crate::source::Sources;

pub(super) fn write(tables: &Tables, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let mut defs: Vec<_> = tables.defs.iter().collect();
    defs.sort_unstable_by_key(|def| &def.name);
    let mut instances: BTreeMap<&str, Vec<&str>> =
        tables.classes.iter().map(|&class| (&*tables.names[class], Vec::new())).collect();
    for def in &defs {
        for &class in &def.superclasses {
            instances.entry(&tables.names[class]).or_default().push(&def.name);
        }
    }
    let mut writer = Writer { tables, sources, out: BufWriter::with_capacity(1 << 16, out) };
    writer.sequence("{\"!instanceof\":{", instances, "}", |writer, (class, defs)| {
        writer.member("", class)?;
        writer.sequence(":[", defs, "]", |writer, def| writer.member("", def))
    })?;
    writer.raw(",\"!tablegen_json_version\":1")?;
    defs.into_iter().try_for_each(|def| writer.def(def))?;
    writer.raw("}\n")?;
    writer.out.flush()
}

struct Writer<'a> {
    tables: &'a Tables,
    sources: &'a Sources,
    out: BufWriter<&'a mut dyn Write>,
}

impl Writer<'_> {
    fn raw(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }

    /// Writes `prefix` as it is, and then `text` as a JSON string.
    fn member(&mut self, prefix: &str, text: &str) -> io::Result<()> {
        self.raw(prefix)?;
        self.raw("\"")?;
        let mut rest = text.as_bytes();
        while let Some(at) = rest.iter().position(|&byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            self.out.write_all(&rest[..at])?;
            match rest[at] {
                b'\n' => self.raw("\\n")?,
                b'\t' => self.raw("\\t")?,
                byte @ (b'"' | b'\\') => self.out.write_all(&[b'\\', byte])?,
                byte => write!(self.out, "\\u{byte:04x}")?,
            }
            rest = &rest[at + 1..];
        }
        self.out.write_all(rest)?;
        self.raw("\"")
    }

    fn sequence<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        mut write: impl FnMut(&mut Self, T) -> io::Result<()>,
    ) -> io::Result<()> {
        self.raw(open)?;
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.raw(",")?;
            }
            write(self, item)?;
        }
        self.raw(close)
    }

    fn def(&mut self, def: &StoredDef) -> io::Result<()> {
        let (names, sources) = (&self.tables.names, self.sources);
        let name = |writer: &mut Self, &name: &usize| writer.member("", &names[name]);
        self.member(",", &def.name)?;
        write!(self.out, ":{{\"!anonymous\":{}", def.anonymous)?;
        let relaxed = def.fields.iter().filter(|field| field.relaxed).map(|field| &field.name);
        self.sequence(",\"!fields\":[", relaxed, "]", name)?;
        self.sequence(",\"!locs\":[", &def.positions, "]", |writer, &at| {
            let (file, line) = sources.file_and_line(at);
            writer.member("", &format!("{}:{line}", file.rsplit(['/', '\\']).next().unwrap_or(file)))
        })?;
        self.member(",\"!name\":", &def.name)?;
        self.sequence(",\"!superclasses\":[", &def.superclasses, "]", name)?;
        let mut fields: Vec<_> = def.fields.iter().map(|field| (&*names[field.name], field.value)).collect();
        fields.sort_unstable();
        for (name, value) in fields {
            self.member(",", name)?;
            self.raw(":")?;
            self.value(value)?;
        }
        self.raw("}")
    }

    fn value(&mut self, index: usize) -> io::Result<()> {
        let Tables { values, names, defs, .. } = self.tables;
        match &values[index] {
            Stored::Unset => return self.raw("null"),
            Stored::Bit(bit) => return self.raw(if *bit { "1" } else { "0" }),
            Stored::Int(int) => return write!(self.out, "{int}"),
            Stored::String(text) => return self.member("", text),
            Stored::Bits(items) | Stored::List(items) => {
                return self.sequence("[", items, "]", |writer, &item| writer.value(item));
            }
            Stored::Def(def) => {
                self.member("{\"def\":", &defs[*def].name)?;
                self.member(",\"kind\":\"def\",\"printable\":", &defs[*def].name)?;
            }
            Stored::Variable(name, None) => {
                self.member("{\"kind\":\"var\",\"printable\":", &names[*name])?;
                self.member(",\"var\":", &names[*name])?;
            }
            Stored::Variable(name, Some(bit)) => {
                write!(self.out, "{{\"index\":{bit},\"kind\":\"varbit\"")?;
                self.member(",\"printable\":", &format!("{}{{{bit}}}", names[*name]))?;
                self.member(",\"var\":", &names[*name])?;
            }
            Stored::Unresolved(printable) => self.member("{\"kind\":\"complex\",\"printable\":", printable)?,
            Stored::Dag { parts, printable } => {
                self.sequence("{\"args\":[", &parts[1..], "],\"kind\":\"dag\"", |writer, &(value, label)| {
                    writer.raw("[")?;
                    writer.value(value)?;
                    match label {
                        Some(label) => writer.member(",", &names[label])?,
                        None => writer.raw(",null")?,
                    }
                    writer.raw("]")
                })?;
                let (operator, label) = parts[0];
                label.map_or(Ok(()), |label| self.member(",\"name\":", &names[label]))?;
                self.raw(",\"operator\":")?;
                self.value(operator)?;
                self.member(",\"printable\":", printable)?;
            }
        }
        self.raw("}")
    }
}
