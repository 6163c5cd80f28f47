//! Where variables and memory lie: in registers, on the stack, or in the caller's scratch memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::Blocks;
use crate::dialect::llvm::*;
use crate::ir::{Block, Body, Builder, Location, Op, OpClass, Point, Region, Type, Value, lean};

/// The most memory on the stack, where LLVM knows that nothing else points to it. The ABI allows as much again for spills.
const STACK_BYTES: i64 = 128 << 10;
pub(super) const CACHE_LINE: i64 = 64;
/// The bytes after each of the kernel's own memories to which idle lanes may write.
pub(super) const SPARE_BYTES: i64 = 48;

pub(super) struct Frame {
    /// Allocations go before this op of the entry block.
    anchor: Op,
    scratch: Value,
    stack_used: i64,
    scratch_used: i64,
    tray: Option<Value>,
    /// The allocations that hold nothing from one part of the function to another.
    pub locals: FxHashSet<Value>,
    /// The address of each variable is a placeholder until [`Frame::place_variables`].
    variables: Vec<(Value, Type)>,
}

fn whole_lines(bytes: i64) -> i64 {
    bytes.saturating_add(CACHE_LINE - 1) & -CACHE_LINE
}

impl Frame {
    pub fn new(entry: Block, out: &mut Builder<'_>) -> Frame {
        let anchor = ZeroOp::build(Type::I1, out).op();
        Frame {
            anchor,
            scratch: entry.arguments(out)[3],
            stack_used: 0,
            scratch_used: 0,
            tray: None,
            locals: FxHashSet::default(),
            variables: Vec::new(),
        }
    }

    pub fn scratch_size(&self) -> i64 {
        self.scratch_used
    }

    /// The address of a new variable, which only loads and stores of a `ty` may use.
    pub fn variable(&mut self, ty: Type, out: &mut Body) -> Value {
        let address = out.placeholder(pointer());
        self.variables.push((address, ty));
        address
    }

    /// Room for an i64 of each lane, for the time of one access.
    pub fn tray(&mut self, lanes: usize, out: &mut Body) -> Value {
        let ty = Type::vector(lanes, Type::I64);
        let tray = *self.tray.get_or_insert_with(|| Builder::before(self.anchor, out).alloca(ty, CACHE_LINE));
        self.locals.insert(tray);
        tray
    }

    /// Memory for one call of the function. On the stack it is cleared, since LLVM may take a read of what was never
    /// written for different values in a bounds check and in the access that it guards.
    pub fn memory(&mut self, bytes: i64, out: &mut Body) -> Value {
        let (out, bytes) = (&mut Builder::before(self.anchor, out), whole_lines(bytes));
        if self.stack_used.saturating_add(bytes) > STACK_BYTES {
            let address = out.offset_by(self.scratch, self.scratch_used);
            self.scratch_used = self.scratch_used.saturating_add(bytes);
            return address;
        }
        self.stack_used += bytes;
        let address = out.alloca(ArrayType::get(bytes, Type::I8).ty(), CACHE_LINE);
        out.clear(address, bytes);
        address
    }

    /// This batch's part of memory for `batches` batches, as an address at the builder's point.
    pub fn batch_memory(&mut self, bytes: i64, batches: u32, batch: Value, out: &mut Builder<'_>) -> Value {
        let bytes = whole_lines(bytes);
        let all = self.memory(bytes.saturating_mul(batches.into()), out);
        if batches == 1 { all } else { out.element_at(all, batch, bytes) }
    }

    /// Gives each variable its address. One whose value may be read after one of `resumptions`, without being
    /// written first, gets a place for each of `batches`; its address is computed at the builder's point. Those blocks
    /// follow a barrier, or are entered from another part.
    pub fn place_variables(&mut self, resumptions: &[Block], batches: u32, batch: Value, out: &mut Builder<'_>) {
        let kept = if resumptions.is_empty() { FxHashSet::default() } else { self.live_at(resumptions, out) };
        let (mut kept, plain): (Vec<_>, Vec<_>) =
            self.variables.iter().partition(|(address, _)| kept.contains(address));
        for (address, ty) in plain {
            let alloca = Builder::new(out, Point::Before(self.anchor), Location::UNKNOWN)
                .alloca(ty, size_of(ty).min(CACHE_LINE));
            out.replace_uses(address, alloca);
            self.locals.insert(alloca);
        }
        lean::sort_by_key(&mut kept, |&(_, ty)| -size_of(ty));
        let own = self.batch_memory(kept.iter().map(|&(_, ty)| size_of(ty)).sum(), batches, batch, out);
        let mut offset = 0;
        for (address, ty) in kept {
            let place = out.offset_by(own, offset);
            out.replace_uses(address, place);
            offset += size_of(ty);
        }
    }

    fn live_at(&self, resumptions: &[Block], body: &Body) -> FxHashSet<Value> {
        let mut predecessors = vec![Vec::new(); body.block_bound()];
        // By variable and block, whether the first thing that happens to it there is a read.
        let mut first_uses: FxHashMap<Value, FxHashMap<Block, bool>> =
            self.variables.iter().map(|&(address, _)| (address, FxHashMap::default())).collect();
        for block in Region::ROOT.blocks(body) {
            block.successors(body).iter().for_each(|target| predecessors[target.index()].push(block));
            for op in block.ops(body) {
                if let Some(uses) = op.operands(body).last().and_then(|address| first_uses.get_mut(address)) {
                    uses.entry(block).or_insert(op.is::<LoadOp>(body));
                }
            }
        }
        let resumptions: FxHashSet<_> = resumptions.iter().collect();
        let is_live = |mut seen: FxHashMap<Block, bool>| {
            let mut pending: Vec<_> = seen.iter().filter(|(_, is_read)| **is_read).map(|(&block, _)| block).collect();
            while let Some(block) = pending.pop() {
                if resumptions.contains(&block) {
                    return true;
                }
                pending.extend(predecessors[block.index()].iter().filter(|&&from| seen.insert(from, true).is_none()));
            }
            false
        };
        first_uses.into_iter().filter_map(|(address, uses)| is_live(uses).then_some(address)).collect()
    }
}

pub(super) fn size_of(ty: Type) -> i64 {
    size_and_alignment(ty).0 as i64
}
