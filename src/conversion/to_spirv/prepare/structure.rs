//! Turns any control-flow graph into `scf` ops, as Vulkan needs.
//!
//! A variable says which block is to run next. The blocks stand in a row, each under an `if` on that variable, in an
//! order in which every branch goes forwards, except within a cycle, which a `while` repeats. So invocations that part
//! at a branch meet again at the first block that both reach, and graphs with several ways into a loop need no special
//! case. Values that cross from one block to another pass through variables.

use crate::conversion::to_spirv::reduce::when;
use crate::dialect::arith::{self, CmpIPredicate};
use crate::dialect::spirv::StorageClass;
use crate::dialect::{cf, func, gpu, memref, scf, ub};
use crate::ensure;
use crate::ir::{
    Block, Body, Builder, Enum, Op, OpClass, OpState, Point, Region, Type, TypeKind, Value, Values, Verdict,
};
use crate::rewrite::Anchor;
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_LOOP_DEPTH: usize = 64;
/// In the variable: no block is to run.
const DONE: i128 = -1;

enum Item {
    Block(Block),
    Cycle(Vec<Item>),
}

/// The blocks that `start` reaches by `next`, each after those that it leads to, unless they lead back.
fn postorder(start: Block, seen: &mut FxHashSet<Block>, next: impl Fn(Block) -> Vec<Block>) -> Vec<Block> {
    let (mut order, mut stack) = (Vec::new(), Vec::from_iter(seen.insert(start).then(|| (start, next(start)))));
    while let Some((block, pending)) = stack.last_mut() {
        match pending.pop() {
            Some(successor) if seen.insert(successor) => stack.push((successor, next(successor))),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order
}

/// Orders `blocks` by their strongly connected components. Branches to `header` are those that repeat the cycle around.
fn arrange(blocks: &[Block], header: Option<Block>, depth: usize, body: &Body) -> Option<Vec<Item>> {
    let inside: FxHashSet<_> = blocks.iter().copied().filter(|&block| Some(block) != header).collect();
    let forward =
        |block: Block| block.successors(body).iter().copied().filter(|to| inside.contains(to)).collect::<Vec<_>>();
    let (mut backward, mut seen) = (FxHashMap::<Block, Vec<Block>>::default(), FxHashSet::default());
    blocks.iter().for_each(|&from| forward(from).into_iter().for_each(|to| backward.entry(to).or_default().push(from)));
    let finished: Vec<_> = blocks.iter().flat_map(|&block| postorder(block, &mut seen, forward)).collect();
    seen.clear();
    let mut items = Vec::new();
    for &first in finished.iter().rev() {
        let mut component = postorder(first, &mut seen, |block| backward.get(&block).cloned().unwrap_or_default());
        component.reverse();
        match component[..] {
            [] => {}
            [only] if !forward(only).contains(&only) => items.push(Item::Block(only)),
            _ if depth == MOST_LOOP_DEPTH => return None,
            _ => items.push(Item::Cycle(arrange(&component, Some(first), depth + 1, body)?)),
        }
    }
    Some(items)
}

fn number(items: &[Item], numbers: &mut FxHashMap<Block, i128>) {
    for item in items {
        match item {
            Item::Block(block) => drop(numbers.insert(*block, numbers.len() as i128)),
            Item::Cycle(inner) => number(inner, numbers),
        }
    }
}

fn load(variable: Value, b: &mut Builder<'_>) -> Value {
    memref::LoadOp::build(variable, &[], b).result(b)
}

fn equals(value: Value, number: i128, b: &mut Builder<'_>) -> Value {
    arith::CmpIOp::build(CmpIPredicate::Eq, value, arith::int(value.ty(b), number, b), b).result(b)
}

struct Layout {
    /// The block that holds it all, at whose start the variables are declared.
    home: Block,
    numbers: FxHashMap<Block, i128>,
    next: Value,
    arguments: FxHashMap<Block, Values>,
    results: Values,
}

impl Layout {
    fn variable(home: Block, element: Type, b: &mut Builder<'_>) -> Value {
        let ty = Type::get(TypeKind::MemRef {
            shape: Some(&[]),
            element,
            layout: None,
            space: Some(StorageClass::Function.attr()),
        });
        let (point, location) = (Point::start(home, b), b.location);
        memref::AllocaOp::build(ty, &[], &[], &mut Builder::new(b, point, location)).memref(b)
    }

    fn jump(&self, number: i128, variables: &[Value], values: &[Value], b: &mut Builder<'_>) {
        for (&variable, &value) in variables.iter().zip(values).chain([(&self.next, &arith::int(Type::I32, number, b))])
        {
            memref::StoreOp::build(value, variable, &[], b);
        }
    }

    /// Replaces a terminator by the stores that say where it goes.
    fn leave(&self, last: Op, b: &mut Builder<'_>) -> Verdict {
        let (operands, successors) = (last.operands(b).to_vec(), last.successors(b).to_vec());
        let ranges = last.successor_ranges(b).unwrap_or_default();
        let follow = |edge: usize, b: &mut Builder<'_>| {
            self.jump(
                self.numbers[&successors[edge]],
                &self.arguments[&successors[edge]],
                &operands[ranges[edge].clone()],
                b,
            );
        };
        b.point = Point::Before(last);
        if last.is::<cf::BranchOp>(b) {
            follow(0, b);
        } else if last.is::<cf::CondBranchOp>(b) {
            when(operands[0], b, |b| follow(0, b));
            when(equals(operands[0], 0, b), b, |b| follow(1, b));
        } else if let Some(switch) = cf::SwitchOp::cast(last, b) {
            let mut is_default = arith::int(Type::I1, 1, b);
            for edge in 1..successors.len() {
                let case = switch
                    .case_values(b)
                    .and_then(|cases| cases.bits_at(edge - 1))
                    .expect("a verified switch has a value for each case");
                let is_case = arith::AndIOp::build(is_default, equals(operands[0], case.into(), b), b).result(b);
                when(is_case, b, |b| follow(edge, b));
                is_default = arith::XOrIOp::build(is_default, is_case, b).result(b);
            }
            when(is_default, b, |b| follow(0, b));
        } else if is_exit(last, b) || last.is::<ub::UnreachableOp>(b) {
            self.jump(DONE, &self.results, &operands, b);
        } else {
            return Err(last.error("cannot end a block of a kernel", b));
        }
        b.erase(last);
        Ok(())
    }

    /// Passes each value of `block` that another block uses through a variable.
    fn share_values(&self, block: Block, b: &mut Builder<'_>) -> Verdict {
        let top = |op: Op, b: &Body| {
            std::iter::successors(op.block(b), |inner| inner.parent(b)?.block(b))
                .find(|each| each.region(b) == block.region(b))
        };
        for op in block.ops(b).collect::<Vec<_>>() {
            for value in op.results(b) {
                let elsewhere: Vec<_> = value.uses(b).filter(|each| top(each.op, b) != Some(block)).collect();
                if elsewhere.is_empty() {
                    continue;
                }
                if op.operands(b).is_empty() && op.regions(b).is_empty() && op.is_removable(b) {
                    let start = Point::start(self.home, b);
                    b.place(op, start);
                    continue;
                }
                if value.ty(b).is_memref() {
                    return Err(op.error("gives a memref to another block, which a kernel cannot do", b));
                }
                let variable = Layout::variable(self.home, value.ty(b), b);
                for each in elsewhere {
                    b.point = Point::Before(each.op);
                    let copy = load(variable, b);
                    b.set_operand(each.op, each.index, copy);
                }
                b.point = Point::after(op, b);
                memref::StoreOp::build(value, variable, &[], b);
            }
        }
        Ok(())
    }

    /// Builds `items` at the point, and gives the number after the last of their blocks.
    fn place(&self, items: &[Item], mut first: i128, b: &mut Builder<'_>) -> i128 {
        for item in items {
            match item {
                Item::Block(block) => {
                    when(equals(load(self.next, b), first, b), b, |b| {
                        let point = b.point;
                        b.move_ops(*block, point);
                    });
                    first += 1;
                }
                Item::Cycle(inner) => {
                    let (cycle, after) = (scf::WhileOp::build(&[], &[], b), b.point);
                    let [test, body] = [cycle.before(b), cycle.after(b)].map(|region| b.append_block(region, &[]));
                    b.point = Point::End(body);
                    let end = self.place(inner, first, b);
                    scf::YieldOp::build(&[], b);
                    b.point = Point::End(test);
                    let offset = arith::SubIOp::build(load(self.next, b), arith::int(Type::I32, first, b), b).result(b);
                    let is_inside =
                        arith::CmpIOp::build(CmpIPredicate::Ult, offset, arith::int(Type::I32, end - first, b), b)
                            .result(b);
                    scf::ConditionOp::build(is_inside, &[], b);
                    (b.point, first) = (after, end);
                }
            }
        }
        first
    }
}

fn is_exit(op: Op, body: &Body) -> bool {
    op.is::<func::ReturnOp>(body) || op.is::<gpu::ReturnOp>(body) || op.is::<scf::YieldOp>(body)
}

/// Makes `region` one block, which ends in `exit` with values of these types.
fn flatten(region: Region, mut exit: OpState, types: &[Type], b: &mut Builder<'_>) -> Verdict {
    let Some(home) = region.entry(b) else { return Ok(()) };
    let mut reached = FxHashSet::default();
    let mut blocks = postorder(home, &mut reached, |block| block.successors(b).to_vec());
    blocks.pop();
    blocks.reverse();
    region
        .blocks(b)
        .filter(|block| !reached.contains(block))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|block| b.erase_block(block));
    let items =
        arrange(&blocks, None, 0, b).ok_or_else(|| format!("has loops that nest more than {MOST_LOOP_DEPTH} deep"))?;
    let (next, results) =
        (Layout::variable(home, Type::I32, b), types.iter().map(|&ty| Layout::variable(home, ty, b)).collect());
    let mut layout = Layout { home, numbers: FxHashMap::default(), next, arguments: FxHashMap::default(), results };
    number(&items, &mut layout.numbers);
    for &block in &blocks {
        let mut variables = Values::new();
        b.point = Point::start(block, b);
        while !block.arguments(b).is_empty() {
            let argument = b.remove_argument(block, 0);
            ensure!(!argument.ty(b).is_memref(), "passes a memref to a block, which a kernel cannot do");
            variables.push(Layout::variable(home, argument.ty(b), b));
            let value = load(variables[variables.len() - 1], b);
            b.replace_uses(argument, value);
        }
        layout.arguments.insert(block, variables);
    }
    blocks.iter().try_for_each(|&block| layout.share_values(block, b))?;
    blocks.iter().chain([&home]).try_for_each(|block| block.last_op(b).map_or(Ok(()), |last| layout.leave(last, b)))?;
    b.point = Point::End(home);
    layout.place(&items, 0, b);
    exit.operands(&layout.results.iter().map(|&variable| load(variable, b)).collect::<Values>());
    b.insert(&mut exit);
    blocks.into_iter().for_each(|block| b.erase_block(block));
    Ok(())
}

pub(super) fn run(function: &mut Anchor<'_>) -> Verdict {
    let (body, outer) = (&mut *function.body, function.outer);
    let is_flat = |region: Region, body: &Body| {
        region.entry(body) == region.last_block(body) && region.terminator(body).is_none_or(|last| is_exit(last, body))
    };
    for op in body.ops_of::<scf::ExecuteRegionOp>().collect::<Vec<_>>() {
        let (region, types) = (op.region(body), op.op().result_types(body));
        if !is_flat(region, body) {
            flatten(region, scf::YieldOp::state(), &types, &mut Builder::before(op.op(), body))
                .map_err(|error| error.or_at(op.op(), body))?;
        }
        let (Some(block), Some(last)) = (region.entry(body), region.terminator(body)) else { continue };
        op.op()
            .results(body)
            .zip(last.operands(body).to_vec())
            .for_each(|(result, value)| body.replace_uses(result, value));
        body.erase(last);
        body.move_ops(block, Point::Before(op.op()));
        body.erase(op.op());
    }
    let exit = if function.op.is::<gpu::FuncOp>(outer) { gpu::ReturnOp::state() } else { func::ReturnOp::state() };
    let is_source = function.op.is::<gpu::FuncOp>(outer) || function.op.is::<func::FuncOp>(outer);
    let signature = function.op.attr("function_type", outer).and_then(|ty| ty.as_type()?.signature());
    match signature.zip(body.entry()).filter(|_| is_source && !is_flat(Region::ROOT, body)) {
        Some(((_, results), entry)) => flatten(
            Region::ROOT,
            exit,
            results,
            &mut Builder::new(body, Point::End(entry), function.op.location(outer)),
        ),
        None => Ok(()),
    }
}
