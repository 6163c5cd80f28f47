//! The records in the form of `llvm-tblgen --dump-json`: one line, with the keys of each object sorted.

use serde_core::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::mpsc;

use super::limits;
use super::records::{Stored, StoredDef, Tables};
use crate::source::Sources;

/// About how many bytes are handed from thread to thread at a time, and how many such parts may wait.
const PART: usize = 1 << 16;
const MOST_WAITING: usize = 8;

pub(super) fn write(tables: &Tables, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let mut defs: Vec<_> = tables.defs.iter().collect();
    defs.sort_unstable_by_key(|def| &def.name);
    let spell = |take: &mut dyn FnMut(Vec<u8>) -> io::Result<()>| {
        let (speller, mut defs) = (Speller::new(tables, sources)?, defs.iter().peekable());
        while defs.peek().is_some() {
            let mut part = Vec::with_capacity(PART + PART / 2);
            while let Some(def) = defs.next_if(|_| part.len() < PART) {
                speller.def(def, &mut part)?;
            }
            take(part)?;
        }
        io::Result::Ok(())
    };
    std::thread::scope(|scope| {
        // A second thread spells the defs while this one writes.
        let (sender, parts) = mpsc::sync_channel(MOST_WAITING);
        let send = move || spell(&mut |part| sender.send(part).map_err(io::Error::other));
        let speller = std::thread::Builder::new().stack_size(limits::STACK).spawn_scoped(scope, send);
        let mut out = BufWriter::with_capacity(PART, out);
        out.write_all(b"{\"!instanceof\":")?;
        serde_json::to_writer(&mut out, &instances(&defs, tables))?;
        out.write_all(b",\"!tablegen_json_version\":1")?;
        parts.into_iter().try_for_each(|part| out.write_all(&part))?;
        match speller {
            Ok(speller) => speller.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => spell(&mut |part| out.write_all(&part)),
        }?;
        out.write_all(b"}\n")?;
        out.flush()
    })
}

/// For each class, those of `defs` that derive from it.
fn instances<'a>(defs: &[&'a StoredDef], tables: &'a Tables) -> BTreeMap<&'a str, Vec<&'a str>> {
    let mut by_class = vec![Vec::new(); tables.names.len()];
    for def in defs {
        def.superclasses.iter().for_each(|&class| by_class[class].push(&*def.name));
    }
    let mut instances: BTreeMap<_, _> =
        tables.classes.iter().map(|&class| (&*tables.names[class], Vec::new())).collect();
    instances.extend(tables.names.iter().map(|name| &**name).zip(by_class).filter(|class| !class.1.is_empty()));
    instances
}

/// What an iterator gives, as an array.
struct Each<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Spells defs. The names of fields and classes recur in each, so they are quoted and sorted once.
struct Speller<'a> {
    tables: &'a Tables,
    sources: &'a Sources,
    quoted: Vec<Box<RawValue>>,
    ranks: Vec<usize>,
}

impl<'a> Speller<'a> {
    fn new(tables: &'a Tables, sources: &'a Sources) -> io::Result<Self> {
        let (mut sorted, mut ranks) = (Vec::from_iter(0..tables.names.len()), vec![0; tables.names.len()]);
        sorted.sort_unstable_by_key(|&name| &tables.names[name]);
        sorted.into_iter().enumerate().for_each(|(rank, name)| ranks[name] = rank);
        let quoted = tables.names.iter().map(to_raw_value).collect::<Result<_, _>>()?;
        Ok(Speller { tables, sources, quoted, ranks })
    }

    /// Adds the def as an entry that follows another.
    fn def(&self, def: &StoredDef, out: &mut Vec<u8>) -> io::Result<()> {
        fn after(text: &[u8], value: impl Serialize, out: &mut Vec<u8>) -> serde_json::Result<()> {
            out.extend_from_slice(text);
            serde_json::to_writer(out, &value)
        }
        let place = |&at| {
            let (file, line) = self.sources.file_and_line(at);
            format!("{}:{line}", file.rsplit_once(['/', '\\']).map_or(file, |parts| parts.1))
        };
        let relaxed = def.fields.iter().filter(|field| field.relaxed);
        after(b",", &def.name, out)?;
        after(br#":{"!anonymous":"#, def.anonymous, out)?;
        after(br#","!fields":"#, Each(relaxed.map(|field| &self.quoted[field.name])), out)?;
        after(br#","!locs":"#, Each(def.positions.iter().map(place)), out)?;
        after(br#","!name":"#, &def.name, out)?;
        after(br#","!superclasses":"#, Each(def.superclasses.iter().map(|&class| &self.quoted[class])), out)?;
        let mut fields: Vec<_> = def.fields.iter().map(|field| (self.ranks[field.name], field)).collect();
        fields.sort_unstable_by_key(|field| field.0);
        for (_, field) in fields {
            after(b",", &self.quoted[field.name], out)?;
            after(b":", Value(field.value, self.tables), out)?;
        }
        out.push(b'}');
        Ok(())
    }
}

/// By its index.
struct Value<'a>(usize, &'a Tables);

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Value(index, tables) = *self;
        let name = |name: usize| &*tables.names[name];
        match &tables.values[index] {
            Stored::Unset => serializer.serialize_unit(),
            Stored::Bit(bit) => serializer.serialize_u8(u8::from(*bit)),
            Stored::Int(int) => serializer.serialize_i64(*int),
            Stored::String(text) => serializer.serialize_str(text),
            Stored::Bits(items) | Stored::List(items) => {
                serializer.collect_seq(items.iter().map(|&item| Value(item, tables)))
            }
            Stored::Def(def) => {
                let def = &*tables.defs[*def].name;
                serializer.collect_map([("def", def), ("kind", "def"), ("printable", def)])
            }
            Stored::Variable(variable, None) => {
                serializer.collect_map([("kind", "var"), ("printable", name(*variable)), ("var", name(*variable))])
            }
            Stored::Variable(variable, Some(bit)) => {
                let mut map = serializer.serialize_map(None)?;
                map.serialize_entry("index", bit)?;
                map.serialize_entry("kind", "varbit")?;
                map.serialize_entry("printable", &format!("{}{{{bit}}}", name(*variable)))?;
                map.serialize_entry("var", name(*variable))?;
                map.end()
            }
            Stored::Unresolved(printable) => serializer.collect_map([("kind", "complex"), ("printable", &**printable)]),
            Stored::Dag { parts, printable } => {
                let (operator, label) = parts[0];
                let arguments = parts[1..].iter().map(|&(value, label)| (Value(value, tables), label.map(name)));
                let mut map = serializer.serialize_map(None)?;
                map.serialize_entry("args", &Each(arguments))?;
                map.serialize_entry("kind", "dag")?;
                label.into_iter().try_for_each(|label| map.serialize_entry("name", name(label)))?;
                map.serialize_entry("operator", &Value(operator, tables))?;
                map.serialize_entry("printable", &**printable)?;
                map.end()
            }
        }
    }
}
