//! Rewrite rules, and the two drivers that apply them: the greedy one and dialect conversion.
//!
//! A rule matches first and then builds. If it gives up, or builds an op that the target lacks, what it has built is
//! removed; nothing else is ever rolled back. Both drivers work on nested bodies in parallel.

mod anchor;
mod cast;
pub mod constant;
mod convert;
mod greedy;
mod merge;
mod rewriter;
mod rule;
mod simplify;
mod steps;
mod structure;

pub use anchor::Anchor;
pub(crate) use anchor::Firing;
pub(crate) use cast::{cast_source, fold_cast};
pub use convert::{Conversion, Legality, convert};
pub use greedy::{GreedyOptions, RegionSimplify, apply_greedily, apply_set};
pub use rewriter::Rewriter;
pub(crate) use rule::folds_of_added_ops;
pub use rule::{
    Adapted, DialectRules, Folded, IntoOutcome, NoMatch, Outcome, Pattern, PatternSet, Patterns, Rule, RuleKind, Typed,
};
pub use structure::has_converted_types;
