//! Passes, their registry, and pipelines of them.

mod extension;
mod options;
mod pipeline;

pub use extension::Extension;
pub use options::{PassOption, PassOptions};
pub use pipeline::{Event, Pipeline};

use crate::ir::{Origin, Verdict, did_you_mean};
use crate::rewrite::{Anchor, PatternSet};

/// A pass with its options set.
pub type Pass = Box<dyn Fn(&mut Anchor<'_>) -> Verdict + Send + Sync>;

/// Describes a `Pass` record. Generated code fills it in.
pub struct PassDef {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// The op that it runs on, or nothing for any that is isolated from above.
    pub anchor: &'static str,
    /// Its options.
    pub options: &'static [PassOption],
    /// Where the record stands.
    pub origin: Origin,
    #[doc(hidden)]
    pub create: fn(&PassOptions<'_>) -> Result<Pass, String>,
}

/// The passes that pipelines can name, and the pattern sets that tools can list.
#[derive(Clone, Default)]
pub struct Registry {
    passes: Vec<&'static PassDef>,
    pattern_sets: Vec<&'static PatternSet>,
}

impl Registry {
    /// Adds a module's `PASSES`. One of the same name is replaced.
    pub fn add_passes(&mut self, passes: &[&'static PassDef]) -> &mut Registry {
        self.passes.retain(|known| passes.iter().all(|new| new.name != known.name));
        self.passes.extend(passes);
        self
    }

    /// Adds a module's `PATTERN_SETS`.
    pub fn add_pattern_sets(&mut self, sets: &[&'static PatternSet]) -> &mut Registry {
        self.pattern_sets.extend(sets);
        self
    }

    /// The passes.
    pub fn passes(&self) -> &[&'static PassDef] {
        &self.passes
    }

    /// The pattern sets.
    pub fn pattern_sets(&self) -> &[&'static PatternSet] {
        &self.pattern_sets
    }

    /// The pass with this name.
    pub fn pass(&self, name: &str) -> Result<&'static PassDef, String> {
        let names = self.passes.iter().map(|pass| pass.name);
        let found = self.passes.iter().find(|pass| pass.name == name);
        found.copied().ok_or_else(|| format!("unknown pass '{name}'{}", did_you_mean(name, names)))
    }
}
