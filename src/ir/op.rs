//! Reading ops, whatever their kind. Generated accessors are one-line calls of these.

use super::codec::{Codec, DenseArray};
use super::{Arity, Attr, Block, Body, BranchOperands, Diagnostic, Location, Name, Op, OpClass, OpDef, Region};
use super::{Traits, Types, Value, ValueSpec, Values};
use std::num::NonZeroU32;
use std::ops::Range;

/// Where group `index` lies among `total` values. `sizes` is empty unless several groups are variable.
#[inline]
pub(crate) fn group_range(specs: &[ValueSpec], sizes: &[u32], total: usize, index: usize) -> Range<usize> {
    let (start, length) = if sizes.is_empty() && total == specs.len() {
        (index, 1)
    } else if sizes.is_empty() {
        let spare = (total + 1).saturating_sub(specs.len());
        match specs[..=index].iter().position(|spec| spec.arity != Arity::One) {
            None => (index, 1),
            Some(variable) if variable == index => (index, spare),
            Some(_) => (index + spare - 1, 1),
        }
    } else {
        (sizes[..index].iter().map(|&size| size as usize).sum(), sizes[index] as usize)
    };
    start.min(total)..(start + length).min(total)
}

impl Op {
    /// Its descriptor.
    #[inline]
    pub fn def(self, body: &Body) -> &'static OpDef {
        body.ops[self].def
    }

    /// Its full name.
    #[inline]
    pub fn name(self, body: &Body) -> &'static str {
        self.def(body).name
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub fn has(self, traits: Traits, body: &Body) -> bool {
        self.def(body).has(traits)
    }

    /// Whether it is a `T`.
    #[inline]
    pub fn is<T: OpClass>(self, body: &Body) -> bool {
        self.def(body) == T::def()
    }

    /// Where it came from.
    #[inline]
    pub fn location(self, body: &Body) -> Location {
        body.ops[self].location
    }

    /// An error at this op, which starts with its name.
    pub fn error(self, message: impl Into<String>, body: &Body) -> Diagnostic {
        Diagnostic::from(message.into()).or_at(self, body)
    }

    /// The block that holds it; none once it is erased.
    #[inline]
    pub fn block(self, body: &Body) -> Option<Block> {
        body.ops[self].block
    }

    /// The op whose region holds it, unless that is the root region. [`Scope`](super::Scope) sees further.
    #[inline]
    pub fn parent(self, body: &Body) -> Option<Op> {
        self.block(body)?.parent(body)
    }

    /// The op after it in its block.
    #[inline]
    pub fn next(self, body: &Body) -> Option<Op> {
        body.ops[self].next
    }

    /// The op before it in its block.
    #[inline]
    pub fn prev(self, body: &Body) -> Option<Op> {
        body.ops[self].prev
    }

    /// All its operands.
    #[inline]
    pub fn operands(self, body: &Body) -> &[Value] {
        let data = &body.ops[self];
        &body.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// The operand at this position among all. Panics if there is none.
    #[inline]
    pub fn operand(self, index: usize, body: &Body) -> Value {
        body.check_op(self, "read an operand of");
        self.operands(body)[index]
    }

    /// All its results.
    #[inline]
    pub fn results(self, body: &Body) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        let data = &body.ops[self];
        let stamp = data.mark.stamp();
        (data.first_result as usize..(data.first_result + data.result_count) as usize)
            .map(move |index| Value::stamped(index, stamp))
    }

    /// The result at this position among all. Panics if there is none.
    #[inline]
    pub fn result(self, index: usize, body: &Body) -> Value {
        let data = &body.ops[self];
        assert!(index < data.result_count as usize, "'{}' has no result #{index}", data.def.name);
        Value::stamped(data.first_result as usize + index, data.mark.stamp())
    }

    /// The types of its results.
    pub fn result_types(self, body: &Body) -> Types {
        self.results(body).map(|result| result.ty(body)).collect()
    }

    /// The size of each declared operand, if several are variable; else nothing.
    #[inline]
    pub(crate) fn operand_sizes(self, body: &Body) -> &[u32] {
        let data = &body.ops[self];
        if !data.def.sized_operands {
            return &[];
        }
        &body.slots[data.first_slot as usize + data.def.attrs.len()..][..data.def.operands.len()]
    }

    /// Likewise for results.
    #[inline]
    pub(crate) fn result_sizes(self, body: &Body) -> &[u32] {
        let data = &body.ops[self];
        if !data.def.sized_results {
            return &[];
        }
        let length = data.def.results.len();
        &body.slots[data.first_slot as usize + data.def.attrs.len() + self.operand_sizes(body).len()..][..length]
    }

    /// Where the declared operand `group` lies among all operands.
    #[inline]
    pub fn operand_range(self, group: usize, body: &Body) -> Range<usize> {
        let data = &body.ops[self];
        group_range(data.def.operands, self.operand_sizes(body), data.operand_count as usize, group)
    }

    /// The values of the declared operand `group`.
    #[inline]
    pub fn operand_group(self, group: usize, body: &Body) -> &[Value] {
        body.check_op(self, "read an operand of");
        &self.operands(body)[self.operand_range(group, body)]
    }

    /// The values of the declared result `group`.
    #[inline]
    pub fn result_group(self, group: usize, body: &Body) -> Values {
        let data = &body.ops[self];
        let range = group_range(data.def.results, self.result_sizes(body), data.result_count as usize, group);
        range.map(|index| Value::stamped(data.first_result as usize + index, data.mark.stamp())).collect()
    }

    /// The declared attribute at this position, as stored: absent if it has its default.
    #[inline]
    pub fn attr_at(self, index: usize, body: &Body) -> Option<Attr> {
        NonZeroU32::new(self.raw_attrs(body)[index]).map(Attr)
    }

    /// The declared attribute at this position, or its default.
    #[inline]
    pub fn attr_or_default(self, index: usize, body: &Body) -> Option<Attr> {
        self.def(body).attrs[index].or_default(self.attr_at(index, body))
    }

    #[inline]
    pub(crate) fn raw_attrs(self, body: &Body) -> &[u32] {
        let data = &body.ops[self];
        &body.slots[data.first_slot as usize..][..data.def.attrs.len()]
    }

    /// The attribute with this name, declared or not.
    pub fn attr(self, name: &str, body: &Body) -> Option<Attr> {
        let def = self.def(body);
        match def.attr_index(name) {
            Some(index) => self.attr_or_default(index, body),
            None => body.rare(self)?.dictionary?.entry(name),
        }
    }

    /// The attributes that its record does not declare, by name.
    #[inline]
    pub fn extra_attrs(self, body: &Body) -> &'static [(Name, Attr)] {
        body.rare(self).and_then(|rare| rare.dictionary?.as_dictionary()).unwrap_or(&[])
    }

    /// Every stored attribute with its name: the declared ones, and then the others.
    pub fn attrs(self, body: &Body) -> impl Iterator<Item = (&'static str, Attr)> + '_ {
        let declared = self.def(body).attrs.iter().enumerate();
        let declared = declared.filter_map(move |(index, spec)| Some((spec.name, self.attr_at(index, body)?)));
        declared.chain(self.extra_attrs(body).iter().map(|&(name, attr)| (name.as_str(), attr)))
    }

    /// Its name as a symbol.
    #[inline]
    pub fn symbol_name(self, body: &Body) -> Option<Name> {
        if self.has(Traits::SYMBOL, body) { self.attr("sym_name", body)?.as_name() } else { None }
    }

    /// Its regions in this body. An op that is isolated from above has none here: see [`Op::nested`].
    #[inline]
    pub fn regions(self, body: &Body) -> &[Region] {
        body.rare(self).map_or(&[], |rare| &rare.regions)
    }

    /// The body of an op that is isolated from above.
    #[inline]
    pub fn nested(self, body: &Body) -> Option<&Body> {
        body.rare(self)?.nested.as_deref()
    }

    /// Likewise, to change it.
    pub fn nested_mut(self, body: &mut Body) -> Option<&mut Body> {
        body.rare(self)?;
        let nested = body.rare_mut(self).nested.as_deref_mut()?;
        nested.seal.break_open();
        Some(nested)
    }

    /// The blocks that it may branch to.
    #[inline]
    pub fn successors(self, body: &Body) -> &[Block] {
        body.rare(self).map_or(&[], |rare| &rare.successors)
    }

    /// For each successor, the operands that become its arguments. `None` if the record does not say, or if the
    /// sizes that the op states do not add up.
    pub fn successor_ranges(self, body: &Body) -> Option<smallvec::SmallVec<[Range<usize>; 2]>> {
        let mut ranges = smallvec::SmallVec::new();
        for &(group, sizes) in self.def(body).data::<BranchOperands>()?.0 {
            let whole = group.map_or(0..0, |group| self.operand_range(group.into(), body));
            let Some(sizes) = sizes else {
                ranges.push(whole);
                continue;
            };
            let mut start = whole.start;
            for &size in DenseArray::<32>::decode(self.attr_at(sizes.into(), body)?)? {
                let end = start + usize::try_from(size).ok()?;
                ranges.push(start..end);
                start = end;
            }
            (start == whole.end).then_some(())?;
        }
        let count = self.successors(body).len();
        let rest_is_empty = ranges.iter().skip(count).all(Range::is_empty);
        ranges.resize(count, 0..0);
        rest_is_empty.then_some(ranges)
    }

    /// Whether it has the kind, the attributes and the result types of `other`.
    pub fn is_like(self, other: Op, body: &Body) -> bool {
        let types = |op: Op| op.results(body).map(|result| result.ty(body));
        self.def(body) == other.def(body)
            && self.raw_attrs(body) == other.raw_attrs(body)
            && self.operand_sizes(body) == other.operand_sizes(body)
            && self.extra_attrs(body) == other.extra_attrs(body)
            && types(self).eq(types(other))
    }

    /// Whether it and all that it holds have only effects that `allowed` lists.
    pub fn has_only(self, allowed: Traits, body: &Body) -> bool {
        self.has(allowed, body)
            || self.has(Traits::RECURSIVE_EFFECTS, body)
                && self.nested(body).is_none()
                && self.regions(body).iter().all(|region| region.ops(body).all(|op| op.has_only(allowed, body)))
    }

    /// Whether removing it would change nothing.
    #[inline]
    pub fn is_dead(self, body: &Body) -> bool {
        self.results(body).all(|result| !result.is_used(body)) && self.is_removable(body)
    }

    /// Whether it would be dead if its results were unused.
    #[inline]
    pub fn is_removable(self, body: &Body) -> bool {
        !self.has(Traits::TERMINATOR.and(Traits::SYMBOL), body)
            && self.has_only(Traits::PURE.and(Traits::READS_MEMORY).and(Traits::ALLOCATES), body)
    }
}
