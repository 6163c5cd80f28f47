//! The greedy driver: removes dead ops, folds, and applies rules until nothing changes.
//!
//! Ops are visited from the top down, and again whenever something near them has changed. Equal constants are
//! merged and gathered at the start of the body.

use super::{Anchor, Patterns, Rewriter, merge, simplify};
use crate::ir::{Attr, Body, Op, OpDef, Point, Traits, Type, Verdict};
use rustc_hash::FxHashMap;
use std::str::FromStr;

/// Rules that undo one another are stopped after this many rewrites for each op.
const MOST_REWRITES_PER_OP: usize = 100;

/// How far the control flow is simplified.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum RegionSimplify {
    /// Not at all.
    Disabled,
    /// Unreachable blocks and dead block arguments go.
    #[default]
    Normal,
    /// Blocks that differ only in their operands are also merged.
    Aggressive,
}

impl FromStr for RegionSimplify {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "disabled" => Ok(Self::Disabled),
            "normal" => Ok(Self::Normal),
            "aggressive" => Ok(Self::Aggressive),
            _ => Err("expected disabled, normal or aggressive"),
        }
    }
}

/// The options of [`apply_greedily`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct GreedyOptions {
    /// How far the control flow is simplified.
    pub region_simplify: RegionSimplify,
    /// How often the whole body may be gone over.
    pub max_iterations: usize,
}

impl Default for GreedyOptions {
    fn default() -> Self {
        GreedyOptions { region_simplify: RegionSimplify::Normal, max_iterations: 10 }
    }
}

/// Applies `patterns` to all that is in `anchor`, nested bodies in parallel.
pub fn apply_greedily(anchor: &mut Anchor<'_>, patterns: &Patterns, options: GreedyOptions) -> Verdict {
    let may_merge = !anchor.op.has(Traits::STRUCTURED, anchor.outer);
    if let Some(mut rewriter) = Rewriter::new(anchor, patterns, None) {
        let mut driver = Driver { budget: (rewriter.op_bound() + 100) * MOST_REWRITES_PER_OP, ..Driver::default() };
        let simplifies = options.region_simplify != RegionSimplify::Disabled;
        for _ in 0..options.max_iterations {
            // In unreachable code a value can be its own operand, which no rule expects.
            if simplifies {
                simplify::erase_unreachable_blocks(&mut rewriter);
            }
            let mut again = driver.run(&mut rewriter)?;
            if simplifies {
                again |= simplify::erase_unreachable_blocks(&mut rewriter) | simplify::erase_dead_values(&mut rewriter);
            }
            if options.region_simplify == RegionSimplify::Aggressive {
                again |=
                    (may_merge && merge::merge_blocks(&mut rewriter)) | merge::drop_redundant_arguments(&mut rewriter);
            }
            if !again {
                break;
            }
        }
    }
    anchor.for_each_nested(|inner| apply_greedily(inner, patterns, options))
}

#[derive(Default)]
struct Driver {
    stack: Vec<Op>,
    waiting: Vec<bool>,
    constants: FxHashMap<(&'static OpDef, Attr, Type), Op>,
    last_constant: Option<Op>,
    budget: usize,
}

impl Driver {
    fn push(&mut self, op: Op) {
        if self.waiting.len() <= op.index() {
            self.waiting.resize(op.index() + 64, false);
        }
        if !std::mem::replace(&mut self.waiting[op.index()], true) {
            self.stack.push(op);
        }
    }

    /// Returns whether a rule has moved ops about, so that another round may find more.
    fn run(&mut self, rewriter: &mut Rewriter<'_>) -> Result<bool, crate::ir::Diagnostic> {
        self.waiting.resize(rewriter.op_bound().max(self.waiting.len()), false);
        rewriter.prefetch();
        self.stack = rewriter.walk();
        self.stack.reverse();
        self.stack.iter().for_each(|op| self.waiting[op.index()] = true);
        let hoists =
            !rewriter.scope().context.allows_unregistered() || !self.stack.iter().any(|&op| hides_region(op, rewriter));
        let (patterns, mut restructured) = (rewriter.patterns, false);
        // The last that was seen to belong to no op with fixed ops, while no rule has applied.
        let mut free_block = None;
        while let Some(op) = self.stack.pop() {
            self.waiting[op.index()] = false;
            let Some(block) = op.block(rewriter) else { continue };
            if free_block != Some(block) && block.parent(rewriter).is_some_and(|op| op.has(Traits::FIXED_OPS, rewriter))
            {
                continue;
            }
            free_block = Some(block);
            let (def, first_new, moves) = (op.def(rewriter), rewriter.op_bound(), rewriter.moves);
            let (folds, rules) = patterns.of(def);
            if op.is_dead(rewriter) {
                rewriter.retire(op, &[]);
            } else if def.has(Traits::CONSTANT) && rules.is_empty() {
                if hoists {
                    self.gather_constant(op, rewriter);
                }
            } else {
                rewriter.order_operands(op);
                if rewriter.apply_first(folds, op).is_err() && rewriter.apply_first(rules, op).is_err() {
                    if let Some(damage) = rewriter.damage.take() {
                        return Err(damage);
                    }
                    continue;
                }
                let circle = "is rewritten without end; --trace-patterns shows the rules that undo one another";
                self.budget = self.budget.checked_sub(1).ok_or_else(|| op.error(circle, rewriter))?;
                free_block = None;
                restructured |= rewriter.moves.wrapping_sub(moves) > 1;
                if op.block(rewriter).is_some() {
                    op.results(rewriter).for_each(|result| result.uses(rewriter).for_each(|each| self.push(each.op)));
                    self.push(op);
                    restructured = true;
                }
            }
            while let Some(near) = rewriter.disturbed.pop() {
                self.push(near);
            }
            (first_new..rewriter.op_bound()).rev().for_each(|new| self.push(rewriter.op_at(new)));
        }
        Ok(restructured)
    }

    fn gather_constant(&mut self, op: Op, rewriter: &mut Rewriter<'_>) {
        let Some(result) = op.results(rewriter).next() else { return };
        let (Some(value), Some(entry)) = (result.constant(rewriter), rewriter.entry()) else { return };
        let known = self.constants.entry((op.def(rewriter), value, result.ty(rewriter))).or_insert(op);
        if *known != op && known.block(rewriter).is_some() {
            let first = known.result(0, rewriter);
            return rewriter.retire(op, &[first]);
        }
        *known = op;
        let is_gathered = op.block(rewriter) == Some(entry)
            && op.prev(rewriter).is_none_or(|prev| prev.has(Traits::CONSTANT, rewriter));
        if !is_gathered {
            let last = self.last_constant.filter(|last| last.block(rewriter) == Some(entry));
            let point = last.map_or_else(|| Point::start(entry, rewriter), |last| Point::after(last, rewriter));
            rewriter.place(op, point);
        }
        if !is_gathered || op.prev(rewriter) == self.last_constant {
            self.last_constant = Some(op);
        }
    }
}

/// Whether `op` may be isolated from above, for all that is known of it.
fn hides_region(op: Op, body: &Body) -> bool {
    op.has(Traits::UNREGISTERED, body) && !op.regions(body).is_empty()
}

/// Applies the rules of `set` until nothing changes. A `GreedyRewritePass` names this.
pub fn apply_set(set: &'static super::PatternSet, anchor: &mut Anchor<'_>) -> Verdict {
    apply_greedily(anchor, &Patterns::new(anchor.context(), &[set]), GreedyOptions::default())
}
