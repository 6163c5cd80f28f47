//! Calls and branches.

use rustc_hash::FxHashMap;

use super::{Call, Flattener, Item, Result, nothing};
use crate::conversion::grid::DEEPEST_CALL;
use crate::conversion::spirv_to_llvm::constructs::structured_order;
use crate::dialect::llvm::{Emit, ICmpPredicate};
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Block, Name, Op, OpClass, Traits, Verdict};

/// The most ops that inlining may visit, and the most that it may write.
const MOST_OPS: usize = 1 << 22;

/// The blocks that one call has branched to so far.
#[derive(Default)]
struct Targets {
    /// By block of the source: its copy, and the first variable of each argument.
    blocks: FxHashMap<Block, (Block, Vec<u32>)>,
    /// The block after the call, and the first variable of the result.
    after: Option<(Block, u32)>,
}

impl Flattener<'_> {
    /// Writes the function's body from the builder's point on. Returns its result, unless it never returns.
    pub(super) fn inline(&mut self, name: Name, arguments: Vec<Item>) -> Result<Option<Item>> {
        let module = self.program.module;
        let function = module.symbol(name).and_then(|op| FuncOp::cast(op, module));
        let function = function.filter(|function| function.body(module).entry().is_some());
        let function = function.ok_or_else(|| format!("needs '@{name}', which the module does not define"))?;
        ensure!(!self.stack.contains(&function.op()), "is recursive, which SPIR-V forbids");
        ensure!(self.stack.len() < DEEPEST_CALL, "is more than {DEEPEST_CALL} calls deep");
        self.stack.push(function.op());
        let result = self.function(function, arguments);
        self.stack.pop();
        result
    }

    fn function(&mut self, function: FuncOp, arguments: Vec<Item>) -> Result<Option<Item>> {
        let (body, merges) = (function.body(self.program.module), &self.program.merges[&function.op()]);
        let (entry, mut targets) = (body.entry().ok_or("has no body")?, Targets::default());
        let mut call = Call { body, items: vec![None; body.value_bound()] };
        entry
            .arguments(body)
            .iter()
            .zip(arguments)
            .for_each(|(argument, item)| call.items[argument.index()] = Some(item));

        let order = structured_order(entry, merges, body);
        for &block in &order {
            if block != entry {
                let Some((copy, variables)) = targets.blocks.get(&block) else { continue };
                self.start(*copy);
                for (argument, &first) in block.arguments(body).iter().zip(variables) {
                    call.items[argument.index()] = Some(self.get_all(first, argument.ty(body))?);
                }
            }
            for op in block.ops(body) {
                self.out.location = op.location(body);
                let returns = op.is::<ReturnOp>(body) || op.is::<ReturnValueOp>(body);
                if returns && targets.after.is_none() && order.last() == Some(&block) {
                    self.check_placed(&targets)?;
                    return op
                        .operands(body)
                        .first()
                        .map_or(Ok(nothing()), |&value| call.item(value).cloned())
                        .map(Some);
                }
                if !self.step(op, &mut call, &mut targets).map_err(|error| error.or_at(op, body))? {
                    break;
                }
            }
        }
        self.check_placed(&targets)?;
        let Some((after, first)) = targets.after else { return Ok(None) };
        self.start(after);
        let results =
            function.function_type(self.program.module).signature().expect("a verified function has a function type").1;
        results.first().map_or(Ok(nothing()), |&ty| self.get_all(first, ty)).map(Some)
    }

    fn check_placed(&self, targets: &Targets) -> Verdict {
        let is_placed = targets.blocks.values().all(|(copy, _)| copy.region(&self.out).is_some());
        ensure!(is_placed, "control flow is not structured: a construct is entered in its middle");
        Ok(())
    }

    /// Returns whether the block goes on after `op`.
    fn step(&mut self, op: Op, call: &mut Call<'_>, targets: &mut Targets) -> Result<bool> {
        let body = call.body;
        self.work += 1;
        ensure!(
            self.work.max(self.out.op_bound()) < MOST_OPS,
            "makes the kernel longer than {MOST_OPS} ops, with its calls inlined"
        );
        if op.has(Traits::TERMINATOR, body) {
            return self.terminator(op, call, targets).map(|()| false);
        }
        let Some(callee) = FunctionCallOp::cast(op, body) else { return self.op(op, call).map(|()| true) };
        let arguments = callee.arguments(body).iter().map(|&value| call.item(value).cloned()).collect::<Result<_>>()?;
        Ok(self.inline(callee.callee(body), arguments)?.map(|result| call.define(op, result)).is_some())
    }

    /// Sets the variables of an edge, and returns its target. Only that block reads them, so it does no harm if the
    /// edge is then not taken.
    fn edge(
        &mut self,
        branch: Op,
        edge: usize,
        passed: &[crate::ir::Value],
        call: &Call<'_>,
        targets: &mut Targets,
    ) -> Result<Block> {
        let (body, target) = (call.body, branch.successors(call.body)[edge]);
        if let std::collections::hash_map::Entry::Vacant(slot) = targets.blocks.entry(target) {
            let variables = target.arguments(body).iter().map(|argument| {
                let count = self.scalar_types(argument.ty(body))?.len();
                Ok(self.new_variables(count))
            });
            let variables = variables.collect::<Result<_>>()?;
            slot.insert((self.out.new_block(&[]), variables));
        }
        let (copy, variables) = &targets.blocks[&target];
        passed.iter().zip(variables).try_for_each(|(&value, &first)| self.set_all(first, call.item(value)?))?;
        Ok(*copy)
    }

    fn terminator(&mut self, op: Op, call: &Call<'_>, targets: &mut Targets) -> Verdict {
        let body = call.body;
        let is_placed = |block| targets.blocks.get(block).is_some_and(|(copy, _)| copy.region(&self.out).is_some());
        if op.successors(body).iter().any(is_placed) {
            self.stop_if_asked(op, body)?;
        }
        let ranges = op.successor_ranges(body).unwrap_or_default();
        let mut edge =
            |this: &mut Self, edge: usize| this.edge(op, edge, &op.operands(body)[ranges[edge].clone()], call, targets);
        let last = if op.is::<BranchOp>(body) {
            edge(self, 0)?
        } else if let Some(branch) = BranchConditionalOp::cast(op, body) {
            let condition = self.scalar(branch.condition(body), call)?;
            match condition.constant(&self.out).and_then(|known| known.as_bool()) {
                Some(known) => edge(self, usize::from(!known))?,
                None if branch.true_target(body) == branch.false_target(body) => {
                    let yes = edge(self, 0)?;
                    self.unless(condition, yes);
                    edge(self, 1)?
                }
                None => {
                    let (yes, no) = (edge(self, 0)?, edge(self, 1)?);
                    self.branch(condition, yes, no);
                    return Ok(());
                }
            }
        } else if let Some(switch) = SwitchOp::cast(op, body) {
            let selector = self.scalar(switch.selector(body), call)?;
            for case in 1..ranges.len() {
                let literal = switch
                    .literals(body)
                    .and_then(|literals| literals.bits_at(case - 1))
                    .expect("a verified switch has a value for each case");
                let (is_case, target) =
                    (self.icmp_with(ICmpPredicate::Eq, selector, literal as i64), edge(self, case)?);
                self.unless(is_case, target);
            }
            edge(self, 0)?
        } else if op.is::<ReturnOp>(body) || op.is::<ReturnValueOp>(body) {
            let result = op
                .operands(body)
                .first()
                .map_or(Ok(nothing()), |&value| self.scalars(value, call).map(Item::Scalars))?;
            let count = self.scalars_of(&result)?.len();
            let (after, first) =
                *targets.after.get_or_insert_with(|| (self.out.new_block(&[]), self.new_variables(count)));
            self.set_all(first, &result)?;
            after
        } else if op.is::<UnreachableOp>(body) {
            self.exit
        } else {
            return Err(super::unsupported(op, body));
        };
        self.jump(last, &[]);
        Ok(())
    }

    /// Branches to `target` on a condition, and goes on where it does not hold.
    fn unless(&mut self, condition: crate::ir::Value, target: Block) {
        let rest = self.out.new_block(&[]);
        self.branch(condition, target, rest);
        self.start(rest);
    }
}
