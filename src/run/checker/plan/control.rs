//! Calls and branches.

use rustc_hash::FxHashMap;

use super::{Call, Item, Planner, Result, Scalars, nothing};
use crate::conversion::grid::DEEPEST_CALL;
use crate::conversion::spirv_to_llvm::constructs::structured_order;
use crate::dialect::spirv::*;
use crate::ensure;
use crate::ir::{Block, Name, Op, OpClass, Traits, Verdict};
use crate::run::checker::code::{Action, Edge, Register};

/// A label, and the registers of the values that are passed to it.
type Target = (usize, Vec<Scalars>);

/// Where the branches of one call lead.
struct Targets {
    blocks: FxHashMap<Block, Target>,
    after: Target,
}

impl Planner<'_> {
    fn label(&mut self) -> usize {
        self.code.labels.push(usize::MAX);
        self.code.labels.len() - 1
    }

    fn place(&mut self, label: usize) {
        self.code.labels[label] = self.code.steps.len();
        self.held.clear();
    }

    /// Goes on in a new block.
    pub(super) fn split_block(&mut self) {
        let label = self.label();
        self.emit(Action::Jump(Edge { label, copies: Vec::new() }));
        self.place(label);
    }

    /// Writes the steps of a function, and returns its result.
    pub(super) fn inline(&mut self, name: Name, arguments: Vec<Item>) -> Result<Item> {
        let module = self.module;
        let function = module.symbol(name).and_then(|op| FuncOp::cast(op, module));
        let function = function.and_then(|function| Some((function, function.body(module).entry()?)));
        let (function, entry) = function.ok_or_else(|| format!("needs '@{name}', which the module does not define"))?;
        ensure!(!self.stack.contains(&name), "is recursive, which SPIR-V forbids");
        ensure!(self.stack.len() < DEEPEST_CALL, "is more than {DEEPEST_CALL} calls deep");
        self.stack.push(name);

        let body = function.body(module);
        let mut call = Call { body, items: vec![None; body.value_bound()] };
        entry.arguments(body).iter().zip(arguments).for_each(|(value, item)| call.items[value.index()] = Some(item));
        let results = function.function_type(module).signature().expect("a verified function has a function type").1;
        let after = (self.label(), results.iter().map(|&ty| self.registers(ty)).collect::<Result<_>>()?);
        let mut targets = Targets { blocks: FxHashMap::default(), after };
        for block in structured_order(entry, &self.merges[&function.op()], body) {
            if block != entry {
                let Some((label, passed)) = targets.blocks.get(&block) else { continue };
                self.place(*label);
                for (argument, scalars) in block.arguments(body).iter().zip(passed) {
                    call.items[argument.index()] = Some(scalars.clone().into());
                }
            }
            let mut delayed = FxHashMap::default();
            for op in block.ops(body) {
                if let Some(field) = Self::field_of(op, body) {
                    delayed.insert(field.user, (op, field));
                    continue;
                } else if let Some((load, field)) = delayed.remove(&op) {
                    self.load_field(load, field, &mut call).map_err(|error| error.or_at(load, body))?;
                }
                self.step(op, &mut call, &mut targets).map_err(|error| error.or_at(op, body))?;
            }
        }
        let is_placed = targets.blocks.values().all(|target| self.code.labels[target.0] != usize::MAX);
        ensure!(is_placed, "control flow is not structured: a construct is entered in its middle");
        self.place(targets.after.0);
        self.stack.pop();
        Ok(targets.after.1.pop().map_or_else(nothing, Item::Scalars))
    }

    fn step(&mut self, op: Op, call: &mut Call<'_>, targets: &mut Targets) -> Verdict {
        let body = call.body;
        self.begin(op, body)?;
        if op.has(Traits::TERMINATOR, body) {
            return self.terminator(op, call, targets).map(|action| self.emit(action));
        }
        let Some(callee) = FunctionCallOp::cast(op, body) else { return self.op(op, call) };
        let arguments = callee.arguments(body).iter().map(|&value| call.item(value).cloned()).collect::<Result<_>>()?;
        self.inline(callee.callee(body), arguments).map(|result| call.define(op, result))
    }

    fn edge(&mut self, (label, homes): &Target, passed: &[crate::ir::Value], call: &Call<'_>) -> Result<Edge> {
        let to: Vec<Register> = homes.concat();
        let mut from = passed.iter().map(|&value| self.scalars(value, call)).collect::<Result<Vec<_>>>()?.concat();
        // A value that another copy would overwrite is saved first. The registers of a target are consecutive.
        let (mut copies, overwritten) = (Vec::new(), to.first().zip(to.last()).map(|(&first, &last)| first..=last));
        for register in from.iter_mut().filter(|it| overwritten.as_ref().is_some_and(|range| range.contains(&**it))) {
            let saved = self.register();
            copies.push((std::mem::replace(register, saved), saved));
        }
        copies.extend(from.into_iter().zip(to));
        Ok(Edge { label: *label, copies })
    }

    fn terminator(&mut self, op: Op, call: &Call<'_>, targets: &mut Targets) -> Result<Action> {
        let (body, mut edges) = (call.body, Vec::new());
        for (&block, range) in op.successors(body).iter().zip(op.successor_ranges(body).unwrap_or_default()) {
            if let std::collections::hash_map::Entry::Vacant(slot) = targets.blocks.entry(block) {
                let homes =
                    block.arguments(body).iter().map(|it| self.registers(it.ty(body))).collect::<Result<_>>()?;
                slot.insert((self.label(), homes));
            }
            edges.push(self.edge(&targets.blocks[&block], &op.operands(body)[range], call)?);
        }
        Ok(if op.is::<BranchOp>(body) {
            Action::Jump(edges.remove(0))
        } else if let Some(branch) = BranchConditionalOp::cast(op, body) {
            edges.reverse();
            Action::Switch { selector: self.scalar(branch.condition(body), call)?, cases: vec![0], edges }
        } else if let Some(switch) = SwitchOp::cast(op, body) {
            let cases = (1..edges.len()).map(|case| switch.literals(body)?.bits_at(case - 1)).collect::<Option<_>>();
            edges.rotate_left(1);
            let cases = cases.expect("a verified switch has a value for each case");
            Action::Switch { selector: self.scalar(switch.selector(body), call)?, cases, edges }
        } else if op.is::<ReturnOp>(body) || op.is::<ReturnValueOp>(body) {
            Action::Jump(self.edge(&targets.after, op.operands(body), call)?)
        } else {
            ensure!(op.is::<UnreachableOp>(body), "cannot run on the checking device");
            let never = self.number(0);
            self.emit(Action::Assume(never));
            Action::End
        })
    }
}
