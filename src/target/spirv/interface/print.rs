//! An interface as text for people and as JSON. Names from the module are always quoted and escaped.

use std::fmt::{self, Display, Formatter};

use super::{Binding, BindingKind, EntryPoint, Interface, SpecConstant};

impl Display for BindingKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::StorageBuffer => "storage buffer",
            Self::UniformBuffer => "uniform buffer",
            Self::Image => "image",
            Self::Sampler => "sampler",
            Self::SampledImage => "sampled image",
            Self::Other => "opaque resource",
        })
    }
}

fn label(name: &Option<String>) -> String {
    name.as_ref().map(|name| format!(" {name:?}")).unwrap_or_default()
}

impl Display for Binding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "binding {}:{}{}: {}", self.set, self.binding, label(&self.name), self.kind)?;
        match self.count {
            Some(1) => {}
            Some(count) => write!(f, ", array of {count}")?,
            None => write!(f, ", array of any length")?,
        }
        if self.min_size > 0 { write!(f, ", at least {} bytes", self.min_size) } else { Ok(()) }
    }
}

impl Display for Interface {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (major, minor) = self.version;
        write!(f, "SPIR-V {major}.{minor}, capabilities: {}", self.capabilities.join(", "))?;
        if !self.extensions.is_empty() {
            write!(f, "; extensions: {}", self.extensions.join(", ").escape_debug())?;
        }
        for entry in &self.entry_points {
            write!(f, "\nentry point {:?} ({})", entry.name, entry.model)?;
            if let Some([x, y, z]) = entry.workgroup_size {
                write!(f, ", workgroup size {x},{y},{z}")?;
            }
            entry.bindings.iter().try_for_each(|binding| write!(f, "\n  {binding}"))?;
            if entry.push_constant_size > 0 {
                write!(f, "\n  push constants: {} bytes", entry.push_constant_size)?;
            }
        }
        self.spec_constants.iter().try_for_each(|SpecConstant { id, name, ty, default }| {
            write!(f, "\nspecialization constant {id}{}: {ty} = {}", label(name), ty.format(*default))
        })
    }
}

impl Interface {
    /// The interface as a JSON object. `docs/running.md` describes its fields.
    pub fn to_json(&self) -> String {
        let strings = |names: &[String]| format!("[{}]", names.iter().map(|n| quote(n)).collect::<Vec<_>>().join(", "));
        let (major, minor) = self.version;
        let fields = [
            ("version", format!("\"{major}.{minor}\"")),
            ("capabilities", strings(&self.capabilities)),
            ("extensions", strings(&self.extensions)),
            ("physical_pointers", self.physical_pointers.to_string()),
            ("spec_constants", list(self.spec_constants.iter().map(spec_constant_json))),
            ("entry_points", list(self.entry_points.iter().map(entry_point_json))),
        ];
        object(fields) + "\n"
    }
}

fn spec_constant_json(constant: &SpecConstant) -> String {
    let default = constant.ty.format(constant.default);
    // JSON has no numbers for these.
    let default = if matches!(default.as_str(), "inf" | "-inf" | "NaN") { quote(&default) } else { default };
    object([
        ("id", constant.id.to_string()),
        ("name", or_null(constant.name.as_deref().map(quote))),
        ("type", quote(&constant.ty.to_string())),
        ("default", default),
    ])
}

fn entry_point_json(entry: &EntryPoint) -> String {
    object([
        ("name", quote(&entry.name)),
        ("model", quote(&entry.model)),
        ("workgroup_size", or_null(entry.workgroup_size.map(|size| format!("{size:?}")))),
        ("workgroup_memory_size", entry.workgroup_memory_size.to_string()),
        ("push_constant_size", entry.push_constant_size.to_string()),
        ("bindings", list(entry.bindings.iter().map(binding_json))),
    ])
}

fn binding_json(binding: &Binding) -> String {
    object([
        ("set", binding.set.to_string()),
        ("binding", binding.binding.to_string()),
        ("kind", quote(&binding.kind.to_string().replace(' ', "_"))),
        ("count", or_null(binding.count.map(|count| count.to_string()))),
        ("name", or_null(binding.name.as_deref().map(quote))),
        ("min_size", binding.min_size.to_string()),
    ])
}

fn or_null(value: Option<String>) -> String {
    value.unwrap_or_else(|| "null".into())
}

fn object<const N: usize>(fields: [(&str, String); N]) -> String {
    format!("{{{}}}", indented(fields.into_iter().map(|(key, value)| format!("\"{key}\": {value}"))))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", indented(items))
}

fn indented(items: impl Iterator<Item = String>) -> String {
    let lines = items.collect::<Vec<_>>().join(",\n");
    if lines.is_empty() { lines } else { format!("\n  {}\n", lines.replace('\n', "\n  ")) }
}

fn quote(text: &str) -> String {
    let escape = |c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\0'..' ' => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
