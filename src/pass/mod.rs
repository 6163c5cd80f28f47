//! Passes, their registry, and pipelines of them.

mod extension;
mod options;
mod pipeline;

pub use extension::Extension;
pub use options::{PassOption, PassOptions};
pub use pipeline::{Event, Pipeline};

use crate::ir::{OpClass, Origin, Verdict, did_you_mean};
use crate::rewrite::{Anchor, PatternSet, apply_set};
use std::panic::{AssertUnwindSafe, RefUnwindSafe};

/// A pass with its options set.
pub type Pass = Box<dyn Fn(&mut Anchor<'_>) -> Verdict + Send + Sync>;

/// Describes a pass: that of a record, or of [`PassDef::from_fn`] and its kin.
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
    pub create: &'static (dyn Fn(&PassOptions<'_>) -> Result<Pass, String> + Sync + RefUnwindSafe),
}

/// A pass as a plain type, for [`PassDef::from_transform`].
pub trait Transform: Send + Sync + 'static {
    /// Its name on the command line.
    const NAME: &'static str;
    /// What it does.
    const SUMMARY: &'static str;

    /// Runs it on one op.
    fn run(&self, anchor: &mut Anchor<'_>) -> Verdict;
}

/// Like a type, each of these lasts as long as the process, so make it once.
impl PassDef {
    /// The pass that runs `run`, on any op that is isolated from above.
    #[track_caller]
    pub fn from_fn(
        name: &'static str,
        summary: &'static str,
        run: impl Fn(&mut Anchor<'_>) -> Verdict + Send + Sync + 'static,
    ) -> PassDef {
        let run: &'static _ = Box::leak(Box::new(run));
        PassDef::with_options(name, summary, &[], move |_| Ok(Box::new(run)))
    }

    /// Likewise from a plain type.
    #[track_caller]
    pub fn from_transform<T: Transform>(transform: T) -> PassDef {
        PassDef::from_fn(T::NAME, T::SUMMARY, move |anchor| transform.run(anchor))
    }

    /// The pass that applies `rules` until nothing changes.
    #[track_caller]
    pub fn from_rules(name: &'static str, summary: &'static str, rules: &'static PatternSet) -> PassDef {
        PassDef::from_fn(name, summary, move |anchor| apply_set(rules, anchor))
    }

    /// The pass that `create` makes from the values of `options`, wherever a pipeline names it.
    #[track_caller]
    pub fn with_options(
        name: &'static str,
        summary: &'static str,
        options: &'static [PassOption],
        create: impl Fn(&PassOptions<'_>) -> Result<Pass, String> + Sync + 'static,
    ) -> PassDef {
        let create = AssertUnwindSafe(create);
        let create = Box::leak(Box::new(move |given: &PassOptions<'_>| (*create)(given)));
        PassDef { name, summary, anchor: "", options, origin: Origin::caller(), create }
    }

    /// The same pass, for each `T` alone.
    pub fn on<T: OpClass>(self) -> PassDef {
        PassDef { anchor: T::def().name, ..self }
    }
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

    /// Adds one pass. One of the same name is replaced.
    pub fn add_pass(&mut self, pass: PassDef) -> &mut Registry {
        self.add_passes(&[Box::leak(Box::new(pass))])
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
