//! All that a module of generated code adds, for one call to register.

use super::{PassDef, Registry};
use crate::ir::{Context, Dialect, OpDef};
use crate::rewrite::PatternSet;

/// What a crate's defs define. The generator writes one, as the static `EXTENSION`, and
/// `Context::load_defs` makes one.
pub struct Extension {
    dialect: Option<&'static Dialect>,
    /// A file that is loaded may have several.
    further_dialects: &'static [&'static Dialect],
    ops: &'static [&'static OpDef],
    passes: &'static [&'static PassDef],
    sets: &'static [&'static PatternSet],
    additions: &'static [PatternSet],
}

impl Extension {
    #[doc(hidden)]
    pub const fn new(
        dialect: Option<&'static Dialect>,
        ops: &'static [&'static OpDef],
        passes: &'static [&'static PassDef],
        sets: &'static [&'static PatternSet],
        additions: &'static [PatternSet],
    ) -> Extension {
        Extension { dialect, further_dialects: &[], ops, passes, sets, additions }
    }

    pub(crate) fn with_dialects(self, further_dialects: &'static [&'static Dialect]) -> Extension {
        Extension { further_dialects, ..self }
    }

    pub(crate) fn dialects(&self) -> impl Iterator<Item = &'static Dialect> {
        self.dialect.into_iter().chain(self.further_dialects.iter().copied())
    }

    /// Registers its dialect, the ops that it adds to built-in dialects, and the rules that it adds to built-in sets.
    pub fn register(&self, context: &mut Context) {
        for dialect in self.dialects() {
            context.register(dialect);
        }
        for def in self.ops {
            context.register_op(def);
        }
        self.additions.iter().for_each(|set| context.add_data(set));
    }

    /// What has rules besides its dialects: the ops that it adds to others, and its sets.
    pub(crate) fn rules(&self) -> (&'static [&'static OpDef], impl Iterator<Item = &'static PatternSet>) {
        (self.ops, self.sets.iter().copied().chain(self.additions))
    }

    /// Adds its passes and pattern sets.
    pub fn add_to(&self, registry: &mut Registry) {
        registry
            .add_passes(self.passes)
            .add_pattern_sets(self.sets)
            .add_pattern_sets(&self.additions.iter().collect::<Vec<_>>());
    }
}
