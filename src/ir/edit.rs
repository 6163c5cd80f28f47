//! Changing a body. Every method keeps the use lists, the links and the symbol table right.

use super::body::{BLOCK_OWNER, BlockData, NO_OWNER, OpData, RegionData, UseData, UseId, ValueData};
use super::lean;
use super::verify::Fits;
use super::{Arity, Attr, Block, Body, Location, Name, Op, OpDef, OpState, Point, Region, Traits, Type, Value, Values};

impl Body {
    /// Makes an op that stands in no block yet. `state` gives up its regions.
    pub fn create(&mut self, state: &mut OpState, location: Location) -> Op {
        let def = state.def;
        let op = self.create_plain(def, &state.operands, &state.attrs, &state.results, location);
        if def.sized_operands {
            self.slots.extend((0..def.operands.len()).map(|group| state.operand_sizes.get(group).map_or(0, |&n| n)));
        }
        if def.sized_results {
            self.slots.extend((0..def.results.len()).map(|group| state.result_sizes.get(group).map_or(0, |&n| n)));
        }
        if !state.extra_attrs.is_empty() {
            self.set_dictionary(op, Attr::dictionary(&state.extra_attrs));
        }
        if !state.successors.is_empty() {
            state.successors.iter().for_each(|&block| self.check_block(block, "branch to"));
            self.rare_mut(op).successors = state.successors.clone();
        }
        if def.has(Traits::ISOLATED) {
            self.set_nested(op, state.nested.take().unwrap_or_default());
        } else if !def.regions.is_empty() || !state.regions.is_empty() {
            let mut regions = std::mem::take(&mut state.regions);
            while def.regions.get(regions.len()).is_some_and(|spec| spec.arity == Arity::One) {
                regions.push(self.new_region());
            }
            regions.iter().for_each(|&region| self.regions[region].op = Some(op));
            self.rare_mut(op).regions = regions;
        }
        op
    }

    /// Makes an op that has only these parts. The declared attributes after `attrs` are absent.
    pub(crate) fn create_plain(
        &mut self,
        def: &'static OpDef,
        operands: &[Value],
        attrs: &[Option<Attr>],
        results: &[Type],
        location: Location,
    ) -> Op {
        let mark = self.stamper.mark();
        let op = Op::stamped(self.ops.len(), mark.stamp());
        self.ops.push(OpData {
            def,
            location,
            block: None,
            prev: None,
            next: None,
            first_operand: self.operands.len() as u32,
            operand_count: operands.len() as u32,
            first_result: self.values.len() as u32,
            result_count: results.len() as u32,
            first_slot: self.slots.len() as u32,
            rare: None,
            fits: Fits::default(),
            mark,
        });
        for &value in operands {
            self.push_use(op, value);
        }
        for &ty in results {
            self.values.push(ValueData { ty, owner: op.index() as u32, first_use: None, mark });
        }
        for (index, spec) in def.attrs.iter().enumerate() {
            self.slots.push(attrs.get(index).and_then(|&attr| spec.canonical(attr)).map_or(0, |attr| attr.0.get()));
        }
        op
    }

    #[inline(always)]
    fn push_use(&mut self, op: Op, value: Value) {
        self.check_value(value);
        let id = UseId::at(self.uses.len());
        let next = self.values[value].first_use.replace(id);
        if let Some(next) = next {
            self.uses[next.index()].prev = Some(id);
        }
        self.operands.push(value);
        self.uses.push(UseData { op, prev: None, next });
    }

    #[inline]
    fn link_use(&mut self, id: UseId, value: Value) {
        self.check_value(value);
        let next = self.values[value].first_use.replace(id);
        self.operands[id.index()] = value;
        let data = &mut self.uses[id.index()];
        (data.prev, data.next) = (None, next);
        if let Some(next) = next {
            self.uses[next.index()].prev = Some(id);
        }
    }

    #[inline]
    fn unlink_use(&mut self, id: UseId) {
        let UseData { prev, next, .. } = self.uses[id.index()];
        match prev {
            Some(prev) => self.uses[prev.index()].next = next,
            None => self.values[self.operands[id.index()]].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next.index()].prev = prev;
        }
    }

    /// Removes every operand of `op`.
    #[inline]
    pub(crate) fn drop_operands(&mut self, op: Op) {
        let data = &mut self.ops[op];
        data.fits.forget();
        let (first, count) = (data.first_operand as usize, std::mem::take(&mut data.operand_count) as usize);
        (first..first + count).for_each(|index| self.unlink_use(UseId::at(index)));
    }

    /// Sets the operand at this position among all.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        self.check_op(op, "set an operand of");
        let data = &mut self.ops[op];
        data.fits.forget();
        assert!(index < data.operand_count as usize, "'{}' has no operand #{index}", data.def.name);
        let id = UseId::at(data.first_operand as usize + index);
        self.unlink_use(id);
        self.link_use(id, value);
    }

    /// Replaces the values of the declared operand `group`, in any number.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        self.check_op(op, "set the operands of");
        let mut all = op.operands(self).to_vec();
        all.splice(op.operand_range(group, self), values.iter().copied());
        self.drop_operands(op);
        let data = &mut self.ops[op];
        (data.first_operand, data.operand_count) = (self.operands.len() as u32, all.len() as u32);
        if data.def.sized_operands {
            self.slots[data.first_slot as usize + data.def.attrs.len() + group] = values.len() as u32;
        }
        all.into_iter().for_each(|value| self.push_use(op, value));
    }

    /// Replaces the values that `op` passes to its successor at this position, in any number. Returns whether its
    /// record lets it pass any.
    pub fn set_successor_operands(&mut self, op: Op, successor: usize, values: &[Value]) -> bool {
        use super::codec::{Codec, DenseArray};
        let (Some(groups), Some(ranges)) = (op.def(self).data::<super::BranchOperands>(), op.successor_ranges(self))
        else {
            return false;
        };
        let declared = successor.min(groups.0.len() - 1);
        let (Some(group), sizes) = groups.0[declared] else { return values.is_empty() };
        let (whole, own) = (op.operand_range(group.into(), self), ranges[successor].clone());
        let all = [&op.operands(self)[whole.start..own.start], values, &op.operands(self)[own.end..whole.end]].concat();
        self.set_operand_group(op, group.into(), &all);
        if let Some(sizes) = sizes {
            let mut lengths: Vec<i64> = ranges[declared..].iter().map(|range| range.len() as i64).collect();
            lengths[successor - declared] = values.len() as i64;
            self.set_attr_at(op, sizes.into(), Some(DenseArray::<32>::encode(&lengths)));
        }
        true
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.check_own([old, new]);
        if old == new {
            return;
        }
        if old.ty(self) != new.ty(self) {
            self.doubt_users(old);
        }
        let mut next = self.values[old].first_use.take();
        while let Some(id) = next {
            next = self.uses[id.index()].next;
            self.link_use(id, new);
        }
    }

    /// Has the verifier look again at the declaration of each op that uses `value`.
    fn doubt_users(&mut self, value: Value) {
        let mut next = self.values[value].first_use;
        while let Some(id) = next {
            next = self.uses[id.index()].next;
            self.ops[self.uses[id.index()].op].fits.forget();
        }
    }

    /// Changes a value's type in place.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        if value.ty(self) == ty {
            return;
        }
        self.doubt_users(value);
        if let Some(op) = value.defining_op(self) {
            self.ops[op].fits.forget();
        }
        self.values[value].ty = ty;
    }

    /// Changes where `op` is said to come from.
    pub fn set_location(&mut self, op: Op, location: Location) {
        self.ops[op].location = location;
    }

    /// Sets or removes the declared attribute at this position.
    pub fn set_attr_at(&mut self, op: Op, index: usize, attr: Option<Attr>) {
        lean::apart(|| {
            self.check_op(op, "set an attribute of");
            self.forget_symbol(op);
            let data = &mut self.ops[op];
            data.fits.forget();
            self.slots[data.first_slot as usize + index] =
                data.def.attrs[index].canonical(attr).map_or(0, |a| a.0.get());
            self.record_symbol(op);
        })
    }

    #[doc(hidden)]
    pub fn with_attr<T: super::OpClass>(&mut self, op: T, index: usize, attr: Option<Attr>) -> T {
        self.set_attr_at(op.op(), index, attr);
        op
    }

    /// Sets or removes the attribute with this name, declared or not.
    pub fn set_attr(&mut self, op: Op, name: &str, attr: impl Into<Option<Attr>>) {
        if let Some(index) = op.def(self).attr_index(name) {
            return self.set_attr_at(op, index, attr.into());
        }
        self.check_op(op, "set an attribute of");
        let mut entries = op.extra_attrs(self).to_vec();
        entries.retain(|entry| entry.0.as_str() != name);
        entries.extend(attr.into().map(|attr| (Name::new(name), attr)));
        // A symbol's name need not be a declared attribute.
        self.forget_symbol(op);
        self.ops[op].fits.forget();
        self.rare_mut(op).dictionary = (!entries.is_empty()).then(|| Attr::dictionary(&entries));
        self.record_symbol(op);
    }

    /// Sets all the undeclared attributes of `op`, which stands in no block.
    pub(crate) fn set_dictionary(&mut self, op: Op, dictionary: Attr) {
        self.ops[op].fits.forget();
        self.rare_mut(op).dictionary = Some(dictionary);
    }

    /// Sets the successor at this position.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        self.check_block(block, "branch to");
        self.rare_mut(op).successors[index] = block;
    }

    /// Takes the body out of an op that is isolated from above. Put one back with [`Body::set_nested`].
    pub fn take_nested(&mut self, op: Op) -> Option<Box<Body>> {
        op.nested_mut(self)?;
        self.moves = self.moves.wrapping_add(1);
        self.rare_mut(op).nested.take()
    }

    /// Sets the body of an op that is isolated from above.
    pub fn set_nested(&mut self, op: Op, nested: Box<Body>) {
        self.has_nested = true;
        self.ops[op].fits.forget();
        self.rare_mut(op).nested = Some(nested);
    }

    #[inline]
    fn top_symbol_name(&self, op: Op) -> Option<Name> {
        #[cold]
        fn of_symbol(op: Op, body: &Body) -> Option<Name> {
            op.symbol_name(body).filter(|_| op.block(body).and_then(|block| block.region(body)) == Some(Region::ROOT))
        }
        if op.has(Traits::SYMBOL, self) { of_symbol(op, self) } else { None }
    }

    #[inline]
    fn record_symbol(&mut self, op: Op) {
        if let Some(name) = self.top_symbol_name(op) {
            self.symbols.insert(name, op);
        }
    }

    #[inline]
    fn forget_symbol(&mut self, op: Op) {
        if let Some(name) = self.top_symbol_name(op).filter(|&name| self.symbol(name) == Some(op)) {
            self.symbols.remove(&name);
        }
    }

    /// Puts `op` at `point`, taking it from wherever it stood.
    pub fn place(&mut self, op: Op, point: Point) {
        if point == Point::Before(op) {
            return;
        }
        self.check_op(op, "place");
        self.detach(op);
        self.attach(op, point);
    }

    /// Puts `op`, which stands in no block, at `point`.
    pub(crate) fn attach(&mut self, op: Op, point: Point) {
        match point {
            Point::Before(next) => self.check_op(next, "put an op before"),
            Point::End(block) => self.check_block(block, "put an op in"),
        }
        let (block, prev, next) = match point {
            Point::End(block) => (block, block.last_op(self), None),
            Point::Before(next) => {
                (next.block(self).expect("the point's op is in a block"), next.prev(self), Some(next))
            }
        };
        let data = &mut self.ops[op];
        (data.block, data.prev, data.next) = (Some(block), prev, next);
        let holder = &mut self.blocks[block];
        match prev {
            Some(prev) => self.ops[prev].next = Some(op),
            None => holder.first = Some(op),
        }
        match next {
            Some(next) => self.ops[next].prev = Some(op),
            None => holder.last = Some(op),
        }
        self.record_symbol(op);
    }

    /// Takes `op` out of its block, and leaves it otherwise whole.
    pub fn detach(&mut self, op: Op) {
        let Some(block) = op.block(self) else { return };
        self.forget_symbol(op);
        self.moves = self.moves.wrapping_add(1);
        let data = &mut self.ops[op];
        let (_, prev, next) = (data.block.take(), data.prev.take(), data.next.take());
        match prev {
            Some(prev) => self.ops[prev].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.ops[next].prev = prev,
            None => self.blocks[block].last = prev,
        }
    }

    /// Removes `op` and all that it holds. Uses of its results that remain are for the verifier to report.
    pub fn erase(&mut self, op: Op) {
        self.detach(op);
        self.drop_operands(op);
        self.ops[op].mark.erase();
        if self.rare(op).is_some() {
            self.rare_mut(op).nested = None;
            for region in std::mem::take(&mut self.rare_mut(op).regions) {
                while let Some(block) = region.entry(self) {
                    self.erase_block(block);
                }
            }
        }
    }

    /// A value that nothing defines, to stand in until [`Body::replace_uses`] puts the real one in its place.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        let mark = self.stamper.mark();
        self.values.push(ValueData { ty, owner: NO_OWNER, first_use: None, mark });
        Value::stamped(self.values.len() - 1, mark.stamp())
    }

    /// A region that no op holds yet.
    pub fn new_region(&mut self) -> Region {
        let mark = self.stamper.mark();
        self.regions.push(RegionData { mark, ..RegionData::default() });
        Region::stamped(self.regions.len() - 1, mark.stamp().into())
    }

    /// A block that no region holds yet.
    pub fn new_block(&mut self, arguments: &[Type]) -> Block {
        let mark = self.stamper.mark();
        self.blocks.push(BlockData { mark, ..BlockData::default() });
        let block = Block::stamped(self.blocks.len() - 1, mark.stamp());
        for &ty in arguments {
            self.add_argument(block, ty);
        }
        block
    }

    /// A new block at the end of `region`.
    pub fn append_block(&mut self, region: Region, arguments: &[Type]) -> Block {
        let block = self.new_block(arguments);
        self.place_block(block, region, None);
        block
    }

    /// Puts `block` in `region`, before the given block or at the end, taking it from wherever it stood.
    pub fn place_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        self.check_block(block, "place");
        self.detach_block(block);
        let prev = before.map_or(region.last_block(self), |next| next.prev(self));
        let data = &mut self.blocks[block];
        (data.region, data.prev, data.next) = (Some(region), prev, before);
        match prev {
            Some(prev) => self.blocks[prev].next = Some(block),
            None => self.regions[region].first = Some(block),
        }
        match before {
            Some(next) => self.blocks[next].prev = Some(block),
            None => self.regions[region].last = Some(block),
        }
    }

    /// Takes `block` out of its region, and leaves it otherwise whole.
    pub fn detach_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let (Some(region), prev, next) = (data.region.take(), data.prev.take(), data.next.take()) else { return };
        self.moves = self.moves.wrapping_add(1);
        match prev {
            Some(prev) => self.blocks[prev].next = next,
            None => self.regions[region].first = next,
        }
        match next {
            Some(next) => self.blocks[next].prev = prev,
            None => self.regions[region].last = prev,
        }
    }

    /// Removes `block` and all that it holds.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = block.last_op(self) {
            self.erase(op);
        }
        self.detach_block(block);
        self.blocks[block].mark.erase();
    }

    /// Moves every block of `from` into `to`, before the given block or at the end.
    pub fn move_blocks(&mut self, from: Region, to: Region, before: Option<Block>) {
        while let Some(block) = from.entry(self) {
            self.place_block(block, to, before);
        }
    }

    /// Moves every op of `from` to `point`, which is in another block.
    pub fn move_ops(&mut self, from: Block, point: Point) {
        while let Some(op) = from.first_op(self) {
            self.place(op, point);
        }
    }

    /// Moves the ops of `block` to `point`, with `arguments` in place of its own, and removes it. Its terminator, if it
    /// has one, is removed too, and its operands are returned.
    pub fn inline_block(&mut self, block: Block, arguments: &[Value], point: Point) -> Values {
        let own = Values::from_slice(block.arguments(self));
        assert_eq!(own.len(), arguments.len(), "a block is inlined with one value for each of its arguments");
        own.into_iter().zip(arguments).for_each(|(old, &new)| self.replace_uses(old, new));
        let end = block.last_op(self).filter(|last| last.has(Traits::TERMINATOR, self));
        let results = end.map_or(Values::new(), |end| end.operands(self).into());
        end.into_iter().for_each(|end| self.erase(end));
        self.move_ops(block, point);
        self.erase_block(block);
        results
    }

    /// Moves `op` and the ops after it into a new block that follows theirs, and returns that.
    pub fn split_block(&mut self, op: Op) -> Block {
        let old = op.block(self).expect("the op is in a block");
        let new = self.new_block(&[]);
        if let Some(region) = old.region(self) {
            self.place_block(new, region, old.next(self));
        }
        let mut next = Some(op);
        while let Some(op) = next {
            next = op.next(self);
            self.place(op, Point::End(new));
        }
        new
    }

    /// Adds an argument at the end of `block`'s.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        self.insert_argument(block, block.arguments(self).len(), ty)
    }

    /// Adds an argument at this position.
    pub fn insert_argument(&mut self, block: Block, index: usize, ty: Type) -> Value {
        self.check_block(block, "add an argument to");
        let value = self.placeholder(ty);
        self.values[value].owner = block.index() as u32 | BLOCK_OWNER;
        self.blocks[block].arguments.insert(index, value);
        value
    }

    /// Removes the argument at this position. It becomes a placeholder, whose uses the caller replaces.
    pub fn remove_argument(&mut self, block: Block, index: usize) -> Value {
        let value = self.blocks[block].arguments.remove(index);
        self.values[value].owner = NO_OWNER;
        value
    }
}
