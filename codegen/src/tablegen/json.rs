//! The records in the form of `llvm-tblgen --dump-json`: one line, with the keys of each object sorted.

use serde_core::ser::{Serialize, SerializeMap, Serializer};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::Mutex;

use super::limits;
use super::records::{Stored, StoredDef, Tables};
use crate::source::Sources;

const DEFS_IN_A_PART: usize = 64;

pub(super) fn write(tables: &Tables, sources: &Sources, out: &mut dyn Write) -> io::Result<()> {
    let mut defs: Vec<_> = tables.defs.iter().collect();
    defs.sort_unstable_by_key(|def| &def.name);
    let entries = |defs: &[&StoredDef], text: &mut Vec<u8>| -> io::Result<()> {
        for def in defs {
            text.push(b',');
            serde_json::to_writer(&mut *text, &*def.name)?;
            text.push(b':');
            serde_json::to_writer(&mut *text, &Def(def, tables, sources))?;
        }
        Ok(())
    };
    // This thread writes from the front, and a second one, if it can start, prepares the rest from the back.
    let parts = Mutex::new(defs.chunks(DEFS_IN_A_PART));
    let parts = || parts.lock().expect("nothing panics under the lock");
    let prepare = || -> io::Result<Vec<Vec<u8>>> {
        let text = |part| {
            let mut text = Vec::new();
            entries(part, &mut text).map(|()| text)
        };
        std::iter::from_fn(|| parts().next_back()).map(text).collect()
    };
    std::thread::scope(|scope| {
        let helper = std::thread::Builder::new().stack_size(limits::STACK).spawn_scoped(scope, prepare);
        let mut out = BufWriter::with_capacity(1 << 16, out);
        out.write_all(b"{\"!instanceof\":")?;
        serde_json::to_writer(&mut out, &instances(&defs, tables))?;
        out.write_all(b",\"!tablegen_json_version\":1")?;
        let mut text = Vec::new();
        for part in std::iter::from_fn(|| parts().next()) {
            text.clear();
            entries(part, &mut text)?;
            out.write_all(&text)?;
        }
        if let Ok(helper) = helper {
            let texts = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            texts.iter().rev().try_for_each(|text| out.write_all(text))?;
        }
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

struct Def<'a>(&'a StoredDef, &'a Tables, &'a Sources);

impl Serialize for Def<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Def(def, tables, sources) = *self;
        let name = |&name: &usize| &*tables.names[name];
        let place = |&at| {
            let (file, line) = sources.file_and_line(at);
            format!("{}:{line}", file.rsplit_once(['/', '\\']).map_or(file, |parts| parts.1))
        };
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("!anonymous", &def.anonymous)?;
        map.serialize_entry(
            "!fields",
            &Each(def.fields.iter().filter(|field| field.relaxed).map(|field| name(&field.name))),
        )?;
        map.serialize_entry("!locs", &Each(def.positions.iter().map(place)))?;
        map.serialize_entry("!name", &*def.name)?;
        map.serialize_entry("!superclasses", &Each(def.superclasses.iter().map(name)))?;
        let mut fields: Vec<_> = def.fields.iter().map(|field| (name(&field.name), field.value)).collect();
        fields.sort_unstable_by_key(|field| field.0);
        fields.into_iter().try_for_each(|(name, value)| map.serialize_entry(name, &Value(value, tables)))?;
        map.end()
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
