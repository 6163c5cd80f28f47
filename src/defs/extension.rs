//! Puts together all that a model defines, in the order in which each part may refer to those before it.
//!
//! A dialect that has been loaded before is added to. So two files that include the same one share its ops and types.

use super::Result;
use super::data::Datum;
use super::matching::{Choices, Compiler};
use super::op::enumeration;
use super::tables::{Tables, leak, needs_rust, origin, text};
use crate::ir::{Context, Dialect, OpDef, OpenDialect, Origin, ParametricDef};
use crate::pass::{Extension, PassDef};
use crate::rewrite::{NoMatch, PatternSet, Rule, RuleKind, constant};
use opwright_codegen::model::hook::{Expr, label};
use opwright_codegen::model::names::{path_of, set_path};
use opwright_codegen::model::rule::{self, Action, Home, Kind};
use opwright_codegen::model::{self, Fields, Model, pass};
use std::path::Path;

/// Static data of a dialect that has been loaded: the descriptor that its ops point to.
struct Identity(&'static Dialect);

/// Whether two descriptors come of one record, which the two files may have reached by different paths.
fn is_same(one: Origin, other: Origin) -> bool {
    let file = |origin: Origin| Path::new(origin.0).canonicalize().ok();
    one.1 == other.1 && (one.0 == other.0 || file(one).is_some() && file(one) == file(other))
}

/// `old`, with each of `new` in the place of its namesake.
fn merged<T>(old: &[&'static T], new: Vec<&'static T>, name: fn(&T) -> &str) -> &'static [&'static T] {
    let kept: Vec<_> = old.iter().copied().filter(|&each| new.iter().all(|&other| name(other) != name(each))).collect();
    [kept, new].concat().leak()
}

fn with_hooks(blank: Dialect, stated: &model::Dialect<'_>) -> Result<&'static Dialect> {
    let materializer = stated.materializer.as_ref().filter(|hook| hook.path != "opwright::dialect::arith::materialize");
    match materializer
        .or(stated.attribute_verifier.as_ref())
        .or(stated.op_fallback.as_ref())
        .or(stated.composites.as_ref())
    {
        Some(hook) => Err(needs_rust(stated.record, &hook.path)),
        None => Ok(leak(blank.with_hooks(
            stated.materializer.as_ref().map(|_| crate::dialect::arith::materialize as _),
            None,
            None,
        ))),
    }
}

pub(super) fn build(model: &Model<'_>, context: &Context) -> Result<&'static Extension> {
    let (dialects, enums, parametrics, ops) = Default::default();
    let mut tables = Tables { model, context, dialects, enums, parametrics, ops };
    let own: Vec<_> = model.dialects.iter().filter(|dialect| !dialect.record.is_embedded()).collect();
    let earlier =
        |name: &str| context.dialect(name.split('.').next()?).filter(|dialect| dialect.data::<Identity>().is_some());
    for dialect in &own {
        let new = with_hooks(Dialect::new(text(dialect.name), &[], &[], &[], &[], &[]), dialect)?;
        tables.dialects.insert(
            dialect.name,
            earlier(dialect.name).and_then(Dialect::data::<Identity>).map_or(new, |known| known.0),
        );
    }
    for each in model.enums.iter().filter(|each| !each.record.is_embedded()) {
        let new = leak(enumeration(each));
        let known = earlier(&each.name)
            .and_then(|dialect| dialect.enums.iter().find(|def| def.name == new.name && def.cases().eq(new.cases())));
        tables.enums.insert(each.path.clone(), known.copied().unwrap_or(new));
    }
    for each in model.parametrics.iter().filter(|each| !each.record.is_embedded()) {
        let new = leak(tables.new_parametric(each)?);
        let namesakes =
            earlier(&each.name).map_or(&[][..], |dialect| if each.is_type { dialect.types } else { dialect.attrs });
        let known = namesakes.iter().find(|def| def.name == new.name && is_same(def.origin, new.origin));
        tables.parametrics.insert(path_of(each.record)?, known.copied().unwrap_or(new));
    }
    let (mut added, mut folds) = (Vec::new(), Vec::new());
    for op in model.ops.iter().filter(|op| !op.record.is_embedded()) {
        let new = leak(tables.new_op(op)?);
        let def = context
            .op(new.name)
            .filter(|known| is_same(known.origin, new.origin) && known.dialect == new.dialect)
            .unwrap_or(new);
        tables.ops.insert(op.path(), def);
        if op.dialect.is_embedded() {
            added.push(def);
        } else if op.meaning.as_ref().is_some_and(|meaning| meaning.folds) {
            folds.push(Rule::by_meaning(def, def.origin));
        }
    }
    let dialects =
        own.iter().map(|dialect| whole_dialect(dialect, earlier(dialect.name), &tables)).collect::<Result<Vec<_>>>()?;
    let (sets, additions) = rules(&tables, folds)?;
    let passes = model.passes.iter().filter(|pass| !pass.record.is_embedded()).map(|pass| new_pass(pass, &sets, model));
    let passes = passes.collect::<Result<Vec<_>>>()?;
    Ok(leak(
        Extension::new(None, added.leak(), passes.leak(), sets.leak(), additions.leak()).with_dialects(dialects.leak()),
    ))
}

fn whole_dialect(
    stated: &model::Dialect<'_>,
    earlier: Option<&'static Dialect>,
    tables: &Tables<'_, '_>,
) -> Result<&'static Dialect> {
    let (model, identity) = (tables.model, tables.dialect(stated.record)?);
    let (old, is_own) =
        (earlier.unwrap_or(identity), |record| Fields::optional_def(record, "dialect") == Some(stated.record));
    let parametrics = |is_type: bool| {
        let own = model.parametrics.iter().filter(|each| each.is_type == is_type && is_own(each.record));
        own.filter_map(|each| tables.parametric(&path_of(each.record).ok()?)).collect::<Vec<&ParametricDef>>()
    };
    let ops: Vec<&OpDef> = model.ops.iter().filter(|op| is_own(op.record)).map(|op| tables.ops[&op.path()]).collect();
    let enums = model.enums.iter().filter(|each| is_own(each.record)).map(|each| tables.enums[&each.path]).collect();
    let open =
        OpenDialect { types: stated.record.flag("keepsUnknownTypes"), attrs: stated.record.flag("keepsUnknownAttrs") };
    let dialect = Dialect::new(
        identity.name,
        merged(old.ops, ops, |def| def.name),
        merged(old.types, parametrics(true), |def| def.name),
        merged(old.attrs, parametrics(false), |def| def.name),
        merged(old.enums, enums, |def| def.name),
        vec![leak(Identity(identity)) as Datum, leak(open)].leak(),
    );
    with_hooks(dialect, stated)
}

/// The file's own sets, and what it adds to built-in ones. The folds and canonicalizations are all among those.
fn rules(tables: &Tables<'_, '_>, folds: Vec<Rule>) -> Result<(Vec<&'static PatternSet>, Vec<PatternSet>)> {
    let own_sets = tables.model.sets.iter().filter(|set| !set.is_embedded()).map(|set| (set.name(), Vec::new()));
    let (mut own, mut added, choices): (Vec<_>, _, _) = (own_sets.collect(), vec![("fold", folds)], Choices::default());
    for rule in &tables.model.rules {
        let (sets, name) = match rule.home {
            Home::Set(set) => (if set.is_embedded() { &mut added } else { &mut own }, set.name()),
            Home::Folds(_) => (&mut added, "fold"),
            Home::Canonicalizations(_) => (&mut added, "canonicalize"),
        };
        let position = sets.iter().position(|set| set.0 == name).unwrap_or_else(|| {
            sets.push((name, Vec::new()));
            sets.len() - 1
        });
        sets[position].1.push(new_rule(rule, tables, &choices)?);
    }
    let set = |(name, rules): (&str, Vec<Rule>)| PatternSet { name: text(name), rules: rules.leak() };
    Ok((own.into_iter().map(set).map(leak).collect(), added.into_iter().map(set).collect()))
}

fn new_rule<'r>(rule: &rule::Rule<'r>, tables: &Tables<'_, 'r>, choices: &Choices) -> Result<Rule> {
    let (record, root) = (rule.record, tables.op(rule.root)?);
    let kind = match rule.kind() {
        Kind::Pure => RuleKind::Pure,
        Kind::Mixed => RuleKind::Mixed,
        Kind::Wrapper => RuleKind::Wrapper,
        Kind::Native => RuleKind::Native,
    };
    let with = |apply| {
        let new = Rule::new(text(label(record)), root, rule.benefit, (kind, rule.converts), origin(record), apply);
        new.sketched(text(&tables.model.sketch(rule)), rule.is_lenient)
    };
    match &rule.action {
        Action::Native(call) if call.hook.path == "opwright::rewrite::constant::by_meaning" => {
            Ok(with(constant::by_meaning))
        }
        Action::Native(call) => Err(needs_rust(record, &call.hook.path)),
        Action::Pattern(pattern) => {
            let program = Compiler { tables, record, variables: &pattern.variables, choices }.pattern(pattern)?;
            Ok(with(|_, _| Err(NoMatch::SILENT)).running(move |op, rw| program.apply(op, rw)))
        }
    }
}

fn new_pass(pass: &pass::Pass<'_>, own: &[&'static PatternSet], model: &Model<'_>) -> Result<&'static PassDef> {
    let built_in = crate::pipeline::registry();
    let set = match (&*pass.run.hook.path, &pass.run.arguments[..]) {
        ("opwright::rewrite::apply_set", [Expr::Path(path)]) if pass.options.is_empty() => {
            let stated = model.sets.iter().find(|&&set| set_path(set).is_ok_and(|own| own == *path));
            stated.and_then(|stated| own.iter().chain(built_in.pattern_sets()).find(|set| set.name == stated.name()))
        }
        _ => None,
    };
    let set = set.ok_or_else(|| needs_rust(pass.record, &pass.run.hook.path))?;
    let def = PassDef::from_rules(text(pass.name), text(pass.record.text("summary")?), set);
    Ok(leak(PassDef { anchor: text(pass.anchor), origin: origin(pass.record), ..def }))
}
