//! What a rule is, and the index that finds the rules of an op.

use super::Rewriter;
use crate::ir::{Attr, Body, Context, Dialect, Op, OpClass, OpDef, Origin, Type, Value, Values};
use crate::meaning::Meaning;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::sync::{Mutex, PoisonError};

/// A rule does not apply. The reason, if it gives one, is shown when a conversion finds no rule at all.
#[derive(Clone, Debug, Default)]
pub struct NoMatch(pub(super) Option<Box<str>>);

impl NoMatch {
    /// With no reason worth telling.
    pub const SILENT: NoMatch = NoMatch(None);

    /// With a reason, which completes "cannot be converted: ...".
    #[cold]
    pub fn because(reason: impl Into<String>) -> NoMatch {
        NoMatch(Some(reason.into().into()))
    }

    /// This one, unless it is silent.
    pub(crate) fn or(self, other: NoMatch) -> NoMatch {
        NoMatch(self.0.or(other.0))
    }
}

impl From<String> for NoMatch {
    fn from(reason: String) -> NoMatch {
        NoMatch::because(reason)
    }
}

impl From<&str> for NoMatch {
    fn from(reason: &str) -> NoMatch {
        NoMatch::because(reason)
    }
}

/// What a rule or a helper gives. [`ensure!`](crate::ensure) and `?` on a `&str` or `String` error work in it.
pub type Outcome<T = ()> = Result<T, NoMatch>;

/// What a helper may return: `T`, `Option<T>` or `Outcome<T>`.
#[diagnostic::on_unimplemented(message = "a pattern's helper cannot return `{Self}`; wrap it in `Some` or `Ok`")]
pub trait IntoOutcome {
    /// The `T`.
    type Value;
    /// The value, or that the rule does not apply.
    fn outcome(self) -> Outcome<Self::Value>;
}

impl<T> IntoOutcome for Option<T> {
    type Value = T;

    #[inline]
    fn outcome(self) -> Outcome<T> {
        self.ok_or(NoMatch::SILENT)
    }
}

impl<T> IntoOutcome for Outcome<T> {
    type Value = T;

    #[inline]
    fn outcome(self) -> Outcome<T> {
        self
    }
}

macro_rules! infallible {
    ($($plain:ty),*) => {$(
        impl IntoOutcome for $plain {
            type Value = $plain;

            #[inline]
            fn outcome(self) -> Outcome<$plain> {
                Ok(self)
            }
        }
    )*};
}

infallible!(Value, Values, Type, Attr, crate::ir::Name, bool, i32, u32, i64, ());

/// A type, or a value that stands for its type.
#[doc(hidden)]
pub trait Typed: Copy {
    fn get(self, body: &Body) -> Type;
}

impl Typed for Type {
    fn get(self, _: &Body) -> Type {
        self
    }
}

impl Typed for Value {
    fn get(self, body: &Body) -> Type {
        self.ty(body)
    }
}

/// The type of an adaptor's field.
#[doc(hidden)]
pub trait Adapted {
    fn adapted(values: Values) -> Self;
}

impl Adapted for Value {
    fn adapted(values: Values) -> Value {
        values[0]
    }
}

impl Adapted for Option<Value> {
    fn adapted(values: Values) -> Option<Value> {
        values.first().copied()
    }
}

impl Adapted for Values {
    fn adapted(values: Values) -> Values {
        values
    }
}

/// What an op's `folder` gives.
pub enum Folded {
    /// An existing value.
    Value(Value),
    /// A constant, of the result's type.
    Constant(Attr),
    /// One of the above for each result.
    Each(Vec<Folded>),
}

/// How much of a rule is a record.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RuleKind {
    /// It names no Rust: only ops, their meanings, the words of the pattern language and the prelude's tests.
    Pure,
    /// A record that also has helpers or tests in Rust.
    Mixed,
    /// A record that builds no op, and whose result comes from one helper.
    Wrapper,
    /// A Rust function.
    Native,
}

/// One rule: that of a record, or of [`Rule::from_fn`].
pub struct Rule {
    /// The def's name, or for an anonymous one its class.
    pub name: &'static str,
    /// The op that it matches.
    pub root: &'static OpDef,
    /// Rules of one root are tried by falling benefit.
    pub benefit: i32,
    /// Whether `kind` is not [`RuleKind::Native`].
    pub declarative: bool,
    /// How much of it is a record.
    pub kind: RuleKind,
    /// Where the record stands.
    pub origin: Origin,
    pub(super) converts: bool,
    /// Whether it cannot match an op that has operands, none of which is a constant.
    pub(super) needs_constant: bool,
    pub(super) apply: fn(Op, &mut Rewriter<'_>) -> Outcome,
    /// What runs in place of `apply`.
    pub(super) closure: Option<&'static Closure>,
    /// The ops of its source, for the check of rules. Empty if only the root is known, and `k` for the fold by its
    /// meaning.
    sketch: &'static str,
    is_lenient: bool,
}

/// A rule as a plain type, for [`Rule::from_pattern`].
pub trait Pattern: Sync + 'static {
    /// The op that it matches.
    type Root: OpClass;

    /// Replaces `op` or changes it in place, or else says that it does not apply.
    fn rewrite(&self, op: Self::Root, rewriter: &mut Rewriter<'_>) -> Outcome;
}

type Closure = dyn Fn(Op, &mut Rewriter<'_>) -> Outcome + Sync + RefUnwindSafe;

impl Rule {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        root: &'static OpDef,
        benefit: i32,
        (kind, converts): (RuleKind, bool),
        origin: Origin,
        apply: fn(Op, &mut Rewriter<'_>) -> Outcome,
    ) -> Rule {
        let declarative = !matches!(kind, RuleKind::Native);
        Rule {
            name,
            root,
            benefit,
            declarative,
            kind,
            origin,
            converts,
            needs_constant: false,
            apply,
            closure: None,
            sketch: "",
            is_lenient: false,
        }
    }

    #[doc(hidden)]
    pub const fn sketched(self, sketch: &'static str, is_lenient: bool) -> Rule {
        Rule { sketch, is_lenient, ..self }
    }

    #[doc(hidden)]
    pub const fn on_constants(self) -> Rule {
        Rule { needs_constant: true, ..self }
    }

    pub(crate) fn sketch(&self) -> &'static str {
        self.sketch
    }

    pub(crate) fn is_lenient(&self) -> bool {
        self.is_lenient
    }

    /// The same rule, but that `after` runs whenever it has applied.
    #[cfg(test)]
    pub(crate) fn followed_by(
        &'static self,
        after: impl Fn(Op, usize, &mut Rewriter<'_>) -> Outcome + Sync + RefUnwindSafe + 'static,
    ) -> Rule {
        let apply = self.apply;
        let closure = move |op, rewriter: &mut Rewriter<'_>| {
            let first_new = rewriter.op_bound();
            apply(op, rewriter).and_then(|()| after(op, first_new, rewriter))
        };
        Rule { closure: Some(Box::leak(Box::new(closure))), ..*self }
    }

    /// The rule that runs `rewrite` on each `T`, as a `NativePattern` does. Like a type, it lasts as long as the process,
    /// so make it once.
    #[track_caller]
    pub fn from_fn<T: OpClass>(
        name: &'static str,
        rewrite: impl Fn(T, &mut Rewriter<'_>) -> Outcome + Sync + 'static,
    ) -> Rule {
        let rule =
            Rule::new(name, T::def(), 1, (RuleKind::Native, true), Origin::caller(), |_, _| Err(NoMatch::SILENT));
        rule.running(move |op, rewriter| rewrite(T::wrap(op), rewriter))
    }

    /// The same rule, with this in place of its function.
    pub(crate) fn running(self, rewrite: impl Fn(Op, &mut Rewriter<'_>) -> Outcome + Sync + 'static) -> Rule {
        let rewrite = AssertUnwindSafe(rewrite);
        Rule {
            closure: Some(Box::leak(Box::new(move |op, rewriter: &mut Rewriter<'_>| (*rewrite)(op, rewriter)))),
            ..self
        }
    }

    /// Likewise from a plain type, whose name it takes.
    #[track_caller]
    pub fn from_pattern<P: Pattern>(pattern: P) -> Rule {
        Rule::from_fn(std::any::type_name::<P>(), move |op, rewriter| pattern.rewrite(op, rewriter))
    }

    /// With another benefit than 1.
    pub fn with_benefit(self, benefit: i32) -> Rule {
        Rule { benefit, ..self }
    }

    /// Under a type converter it sees the source's values and types, as an `Expand` does.
    pub fn within_source(self) -> Rule {
        Rule { converts: false, ..self }
    }

    /// The fold of an op's constant operands by its meaning. It comes before any rule of an ordinary benefit.
    #[doc(hidden)]
    pub const fn by_meaning(root: &'static OpDef, origin: Origin) -> Rule {
        Rule::new("its meaning", root, 13, (RuleKind::Pure, false), origin, super::constant::by_meaning)
            .sketched("k", false)
            .on_constants()
    }
}

/// The rules of one `PatternSet` record.
pub struct PatternSet {
    /// The def's name.
    pub name: &'static str,
    /// The rules, in the order of their records.
    pub rules: &'static [Rule],
}

impl PatternSet {
    /// A set that lasts as long as the process, so make it once.
    pub fn new(name: &'static str, rules: impl IntoIterator<Item = Rule>) -> &'static PatternSet {
        Box::leak(Box::new(PatternSet { name, rules: Vec::from_iter(rules).leak() }))
    }

    /// Adds its rules to the built-in set of its name, such as `ArithToSpirv`, wherever `context` is used. The names
    /// `canonicalize` and `fold` stand for the rules of all dialects.
    pub fn join(&'static self, context: &mut Context) {
        context.add_data(self);
    }
}

/// The rules that a dialect brings with it.
pub struct DialectRules {
    /// Those that give an existing value or a constant.
    pub folds: &'static [Rule],
    /// The other canonicalizations.
    pub canonicalizations: &'static [Rule],
}

impl DialectRules {
    /// Those of `dialect`, if it has any.
    pub fn of(dialect: &Dialect) -> Option<&'static DialectRules> {
        dialect.data()
    }
}

/// The rules of one op, the highest benefit first.
#[derive(Default)]
struct OwnRules {
    folds: SmallVec<[&'static Rule; 2]>,
    rules: SmallVec<[&'static Rule; 2]>,
}

/// Rules, indexed by the op that they match, together with the folds of every registered dialect.
pub struct Patterns(FxHashMap<&'static OpDef, OwnRules>);

fn dialect_rules(context: &Context) -> impl Iterator<Item = &'static DialectRules> {
    context.dialects().iter().filter_map(|dialect| DialectRules::of(dialect))
}

/// The rules that other crates have added to the built-in set with this name.
fn added<'a>(context: &'a Context, name: &'a str) -> impl Iterator<Item = &'static Rule> + 'a {
    context.data::<PatternSet>().filter(move |set| set.name == name).flat_map(|set| set.rules)
}

impl Patterns {
    /// The rules of `sets`. At equal benefit, those of an earlier set are tried first.
    pub fn new(context: &Context, sets: &[&'static PatternSet]) -> Patterns {
        Patterns::with(context, sets.iter().flat_map(|set| added(context, set.name).chain(set.rules)))
    }

    /// The canonicalizations of every registered dialect.
    pub fn canonicalizations(context: &Context) -> Patterns {
        Patterns::with(
            context,
            added(context, "canonicalize").chain(dialect_rules(context).flat_map(|rules| rules.canonicalizations)),
        )
    }

    fn with(context: &Context, rules: impl Iterator<Item = &'static Rule>) -> Patterns {
        let folds = added(context, "fold").chain(dialect_rules(context).flat_map(|rules| rules.folds));
        let folds = folds_of_added_ops(context).into_iter().chain(folds).map(|rule| (rule, true));
        let mut patterns = Patterns(FxHashMap::with_capacity_and_hasher(400, Default::default()));
        for (rule, is_fold) in folds.chain(rules.map(|rule| (rule, false))) {
            let own = patterns.0.entry(rule.root).or_default();
            let own = if is_fold { &mut own.folds } else { &mut own.rules };
            own.insert(own.partition_point(|earlier| earlier.benefit >= rule.benefit), rule);
        }
        patterns
    }

    /// The folds of an op, and its other rules.
    #[inline]
    pub(super) fn of(&self, def: &'static OpDef) -> (&[&'static Rule], &[&'static Rule]) {
        self.0.get(def).map_or((&[], &[]), |own| (&own.folds, &own.rules))
    }
}

/// An op that was registered alone has no dialect to bring the fold by its meaning.
pub(crate) fn folds_of_added_ops(context: &Context) -> Vec<&'static Rule> {
    static MADE: Mutex<Option<FxHashMap<&OpDef, &Rule>>> = Mutex::new(None);
    let folded = context.added_ops().into_iter().filter(|def| Meaning::of(def).is_some_and(|meaning| meaning.folds));
    let rule = |def: &'static OpDef| {
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        *made
            .get_or_insert_default()
            .entry(def)
            .or_insert_with(|| Box::leak(Box::new(Rule::by_meaning(def, def.origin))))
    };
    folded.map(rule).collect()
}
