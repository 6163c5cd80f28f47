//! An interface as text for people. Names from the module are always quoted and escaped.

use std::fmt::{self, Display, Formatter};

use super::{Binding, BindingKind, Interface, SpecConstant};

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
