//! The dialect conversion driver.
//!
//! Ops are visited once, each before those in its regions. A replaced op leaves its block but keeps its results and
//! operands until the end, so that rules can still look at the source; a table says what each value has become.
//! Wherever converted and unconverted code meet on different types, a cast is put between them.

use super::{Anchor, NoMatch, Outcome, Patterns, Rewriter, Rule, RuleKind, cast_source};
use crate::builtin::UnrealizedConversionCastOp as CastOp;
use crate::ir::{Attr, Body, Builder, Op, OpClass, OpDef, Point, Region, Traits, Type, Value, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};
use std::any::Any;
use std::cell::{Cell, RefCell};

/// How many rules may follow one another on what the last one built.
const MOST_STEPS: usize = 64;

/// Whether an op may remain after a conversion.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Legality {
    /// It is left alone.
    Legal,
    /// It is converted if a rule applies, and else left.
    Optional,
    /// It is an error if no rule applies.
    Illegal,
}

/// A conversion's target and its type converter.
pub trait Conversion: Any + Sync {
    /// Whether `op` may remain.
    fn legality(&self, op: Op, body: &Body) -> Legality;

    /// Likewise for an op that a rule has built.
    fn legality_of_built(&self, op: Op, body: &Body) -> Legality {
        self.legality(op, body)
    }

    /// The last resort for an op that no rule applies to. It works as a rule does, on the source's values and types.
    fn expand(&self, _op: Op, _rewriter: &mut Rewriter<'_>) -> Outcome {
        Err(NoMatch::SILENT)
    }

    /// Whether `op` goes to [`Conversion::expand`] once it has not folded, without a try of the rules.
    fn expands_first(&self, _op: Op, _body: &Body) -> bool {
        false
    }

    /// Changes the attributes of an op that was built in place of `source`.
    fn adjust_built(&self, _source: Op, _built: Op, _body: &mut Body) {}

    /// What `ty` becomes; the error says why it cannot be converted. A converted type must become itself.
    fn convert_type(&self, ty: Type) -> Outcome<Type> {
        Ok(ty)
    }

    /// The types of the several values, or of none, that a value of `ty` becomes. They must be converted ones. Rules
    /// then use [`Rewriter::converted_parts`] and [`Rewriter::replace_with_parts`].
    fn split_type(&self, _ty: Type) -> Option<crate::ir::Types> {
        None
    }

    /// Whether the target has a legal op that a rule has built. If not, the rule does not apply.
    fn check_available(&self, _op: Op, _body: &Body) -> Outcome {
        Ok(())
    }

    /// Whether to convert what is in the body of `op`, which is isolated from above.
    fn enters(&self, _op: Op, _body: &Body) -> bool {
        true
    }

    /// Gives the converted `value` its old type again, for code that was not converted. `None` asks for a
    /// `builtin.unrealized_conversion_cast`.
    fn cast_to_source(&self, _value: Value, _ty: Type, _builder: &mut Builder<'_>) -> Option<Value> {
        None
    }
}

/// The state of a conversion in one body.
pub(super) struct Converted<'a> {
    pub conversion: &'a dyn Conversion,
    types: RefCell<FxHashMap<Type, Outcome<Type>>>,
    /// By the type's id, the last that was converted, and what it became.
    recent: [Cell<Option<(Type, Type)>>; 16],
    /// See [`Rewriter::remembered`].
    pub notes: RefCell<FxHashMap<Type, Box<dyn Any + Send>>>,
    became: Vec<Option<Value>>,
    retired: Vec<Op>,
    casts: FxHashMap<(Value, Type), Value>,
    pub cast_ops: Vec<Op>,
    /// The ops that were given the body of another.
    pub moved: Vec<Op>,
}

impl<'a> Converted<'a> {
    pub fn new(conversion: &'a dyn Conversion) -> Self {
        let (types, recent, notes, casts) = Default::default();
        Converted {
            conversion,
            types,
            recent,
            notes,
            became: Vec::new(),
            retired: Vec::new(),
            casts,
            cast_ops: Vec::new(),
            moved: Vec::new(),
        }
    }

    #[inline]
    pub fn ty(&self, ty: Type) -> Outcome<Type> {
        let recent = &self.recent[ty.id() as usize % self.recent.len()];
        match recent.get() {
            Some((known, new)) if known == ty => Ok(new),
            _ => self.look_up(ty).inspect(|&new| recent.set(Some((ty, new)))),
        }
    }

    #[inline(never)]
    fn look_up(&self, ty: Type) -> Outcome<Type> {
        self.types.borrow_mut().entry(ty).or_insert_with(|| self.conversion.convert_type(ty)).clone()
    }

    #[inline]
    pub fn latest(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = self.became.get(value.index()) {
            value = next;
        }
        value
    }

    pub fn record(&mut self, old: Value, new: Value) {
        if self.became.len() <= old.index() {
            self.became.resize(old.index() * 2 + 64, None);
        }
        let new = self.latest(new);
        self.became[old.index()] = (old != new).then_some(new);
    }

    #[inline]
    pub fn value(&mut self, value: Value, builder: &mut Builder<'_>) -> Outcome<Value> {
        let (ty, latest) = (self.ty(value.ty(builder))?, self.latest(value));
        Ok(if latest.ty(builder) == ty { latest } else { self.cast(latest, ty, false, builder) })
    }

    fn cast(&mut self, value: Value, ty: Type, to_source: bool, builder: &mut Builder<'_>) -> Value {
        if let Some(&known) = self.casts.get(&(value, ty)).filter(|known| known.block(builder).is_some()) {
            return known;
        }
        let (point, location) = (Point::after_value(value, builder).unwrap_or(builder.point), builder.location);
        let builder = &mut Builder::new(builder, point, location);
        builder.location = value.defining_op(builder).map_or(location, |op| op.location(builder));
        let own = to_source.then(|| self.conversion.cast_to_source(value, ty, builder)).flatten();
        let result = own.unwrap_or_else(|| {
            let cast = CastOp::build(&[ty], &[value], builder).op();
            self.cast_ops.push(cast);
            cast.result(0, builder)
        });
        self.casts.insert((value, ty), result);
        result
    }

    pub fn retire(&mut self, op: Op, body: &mut Body) {
        body.detach(op);
        for index in 0..op.regions(body).len() {
            while let Some(block) = op.regions(body)[index].entry(body) {
                body.erase_block(block);
            }
        }
        self.retired.push(op);
    }

    /// Gives the remaining uses of replaced values their replacements, and drops the casts that cancel out.
    fn finish(&mut self, builder: &mut Builder<'_>) {
        self.retired.iter().for_each(|&op| builder.erase(op));
        for old in (0..self.became.len()).map(Value::at) {
            if self.became[old.index()].is_none() || !old.is_used(builder) {
                continue;
            }
            let (ty, mut new) = (old.ty(builder), self.latest(old));
            if new.ty(builder) != ty {
                let only_casts = old.uses(builder).all(|each| each.op.is::<CastOp>(builder));
                new = self.cast(new, ty, !only_casts, builder);
            }
            builder.replace_uses(old, new);
        }
        for &cast in &self.cast_ops {
            if let Some(source) = cast.block(builder).and_then(|_| cast_source(cast, builder)) {
                cast.results(builder).zip(source).for_each(|(result, value)| builder.replace_uses(result, value));
            }
        }
        for &cast in self.cast_ops.iter().chain(self.cast_ops.iter().rev()) {
            if cast.is_dead(builder) {
                builder.erase(cast);
            }
        }
    }
}

/// Converts all that is in `anchor` with `patterns`, nested bodies in parallel.
pub fn convert(anchor: &mut Anchor<'_>, conversion: &dyn Conversion, patterns: &Patterns) -> Verdict {
    convert_body(anchor, conversion, patterns, false)
}

fn convert_body(anchor: &mut Anchor<'_>, conversion: &dyn Conversion, patterns: &Patterns, was_moved: bool) -> Verdict {
    let is_function = was_moved && anchor.op.has(Traits::FUNCTION, anchor.outer);
    let signature =
        is_function.then(|| anchor.op.attr("function_type", anchor.outer).and_then(Attr::as_type)?.signature());
    let Some(mut rewriter) = Rewriter::new(anchor, patterns, Some(conversion)) else { return Ok(()) };
    rewriter.prefetch();
    let ops = rewriter.walk();
    if let Some(signature) = signature {
        convert_blocks(signature.map(|(inputs, _)| inputs), conversion, &mut rewriter)?;
    }
    // Growing twice would copy the body twice, and many rules build more than one op.
    let rewritten = ops.iter().filter(|op| rewriter.has_rules_for(op.def(&rewriter))).count();
    rewriter.reserve_alike(rewritten + rewritten / 2);
    for op in ops {
        legalize(op, 0, conversion, &mut rewriter)?;
    }
    let (builder, Some(converted)) = rewriter.parts() else { return Ok(()) };
    converted.finish(builder);
    let moved: FxHashSet<Op> = converted.moved.iter().copied().collect();
    let mut nested = anchor.body.isolated_ops();
    nested.retain(|&op| conversion.enters(op, anchor.body));
    anchor.for_each(&nested, |inner| convert_body(inner, conversion, patterns, moved.contains(&inner.op)))
}

/// `inputs` are those of the new function, if its type is a builtin one.
fn convert_blocks(inputs: Option<&[Type]>, conversion: &dyn Conversion, rewriter: &mut Rewriter<'_>) -> Verdict {
    for (position, block) in Region::ROOT.blocks(rewriter).enumerate().collect::<Vec<_>>() {
        rewriter.split_arguments(block);
        let convert = |value: &Value| {
            let ty = value.ty(rewriter);
            conversion
                .convert_type(ty)
                .map_err(|_| format!("cannot be converted: a block has an argument of type '{ty}'"))
        };
        let types = match (position, inputs) {
            (0, Some(inputs)) => inputs.to_vec(),
            _ => block.arguments(rewriter).iter().map(convert).collect::<Result<_, _>>()?,
        };
        rewriter.retype_arguments(block, &types);
    }
    Ok(())
}

impl Rewriter<'_> {
    #[inline]
    pub(crate) fn has_rules_for(&self, def: &'static OpDef) -> bool {
        !self.patterns.of(def).1.is_empty()
    }

    /// Whether the conversion would keep `op`, if a rule had built it, or has rules to try on it.
    pub(crate) fn can_convert(&self, op: Op) -> bool {
        let Some(Converted { conversion, .. }) = self.converted else { return false };
        match conversion.legality_of_built(op, self) {
            Legality::Legal => conversion.check_available(op, self).is_ok(),
            _ => self.has_rules_for(op.def(self)),
        }
    }
}

fn legalize(op: Op, steps: usize, conversion: &dyn Conversion, rewriter: &mut Rewriter<'_>) -> Verdict {
    if op.block(rewriter).is_none() {
        return Ok(());
    }
    let legality =
        if steps == 0 { conversion.legality(op, rewriter) } else { conversion.legality_of_built(op, rewriter) };
    if legality == Legality::Legal || op.is::<CastOp>(rewriter) && legality == Legality::Optional {
        return Ok(());
    }
    if steps == MOST_STEPS {
        return Err(op.error("cannot be converted: the rules for it lead in a circle", rewriter));
    }
    let (patterns, def, first_new) = (rewriter.patterns, op.def(rewriter), rewriter.op_bound());
    rewriter.order_operands(op);
    let (folds, rules) = patterns.of(def);
    let rules = if conversion.expands_first(op, rewriter) { &[] } else { rules };
    let outcome = rewriter.apply_first(folds, op).or_else(|_| rewriter.apply_first(rules, op));
    let outcome = outcome.or_else(|refusal| {
        let last_resort =
            Rule::new("the last resort", def, 0, (RuleKind::Native, false), def.origin, |op, rewriter| {
                rewriter.converted.as_ref().ok_or(NoMatch::SILENT)?.conversion.expand(op, rewriter)
            });
        rewriter.apply_first(&[&last_resort], op).map_err(|last| refusal.or(last))
    });
    if let Some(damage) = rewriter.damage.take() {
        return Err(damage);
    }
    match outcome {
        Ok(()) => {
            let built = (first_new..rewriter.op_bound()).map(Op::at);
            for new in built.clone() {
                if new.block(rewriter).is_some() {
                    conversion.adjust_built(op, new, rewriter);
                }
            }
            for new in built.chain([op]) {
                if new.block(rewriter).is_some() && !new.is::<CastOp>(rewriter) {
                    legalize(new, steps + 1, conversion, rewriter)?;
                }
            }
            Ok(())
        }
        Err(refusal) if legality == Legality::Illegal => {
            let reason = refusal.0.as_deref().unwrap_or("no rule applies to it with these types");
            Err(op.error(format!("cannot be converted: {reason}"), rewriter))
        }
        Err(_) => Ok(()),
    }
}
