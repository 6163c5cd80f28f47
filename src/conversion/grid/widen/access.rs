//! Memory accesses: one scalar access where all lanes agree, vector accesses where they are neighbours, and else
//! one for each lane. Idle lanes may read, but only in bounds, and never write.

use super::blocks::Blocks;
use super::frame::size_of;
use super::lanewise::{Effect, Place};
use super::route::{Addresses, Route};
use super::transpose::{Span, by_scalar, concatenate, gather};
use super::{Widener, atomic};
use crate::conversion::grid::divergence::is_read;
use crate::conversion::grid::ops::{AccessOp, Action};
use crate::dialect::llvm::*;
use crate::ir::{OpClass, Type, Value, Values};

/// The most lanes that are written out one by one.
const UNROLLED_LANES: usize = 32;

impl Widener<'_> {
    pub(super) fn access(&mut self, op: AccessOp) -> Values {
        let source = self.source;
        let (action, values) = (op.action(source), op.values(source));
        let table = self
            .skeleton
            .pending
            .as_ref()
            .filter(|pending| pending.ops.contains(&op.op()))
            .map(|pending| pending.table);
        let effect = Effect { is_deferred: table.is_some(), ..Effect::of(op, source) };
        let has_one_region =
            [op.base(source), op.size(source), op.flag(source)].iter().all(|&part| self.is_uniform(part));
        if has_one_region && op.indices(source).iter().all(|&index| self.is_uniform(index)) {
            if is_read(action) || action == Action::Store {
                let (place, values) = (self.place(op, Some(0)), self.of_last_lane(values));
                return effect.checked(place, &values, &mut self.out);
            }
            if let Some(identity) = atomic::identity(effect) {
                let (place, values) = (self.place(op, Some(0)), self.vector(values[0]));
                return [self.update_together(effect, identity, place, values, table)].into_iter().collect();
            }
        }
        let values: Values = values.iter().map(|&value| self.vector(value)).chain(table).collect();
        let lanewise = |this: &mut Self| {
            let (place, mask) = (this.place(op, None), this.active());
            this.helpers.call(effect, place, &values, mask, &mut this.out)
        };
        let is_plain = action == Action::Load || action == Action::Store || effect.is_exclusive || effect.is_deferred;
        if !has_one_region || !is_plain {
            return lanewise(self);
        }

        let Route { mut conditions, addresses } = self.route(op, effect);
        let spans = match (&addresses, action) {
            (Addresses::Runs { starts, pattern }, Action::Load) => {
                Span::split(pattern, effect, |span| span.is_dense(effect)).map(|spans| (starts, spans))
            }
            (Addresses::Runs { starts, pattern }, Action::Store) => {
                Span::split(pattern, effect, |span| span.owners(effect).is_some()).map(|spans| (starts, spans))
            }
            _ => None,
        };
        if spans.is_none() && self.lanes > UNROLLED_LANES {
            return lanewise(self);
        }
        let can_mask = match action {
            // Only the bounds check makes it safe for idle lanes to read.
            Action::Load => effect.is_checked,
            _ => spans.is_some() && (effect.is_exclusive || size_of(effect.element) >= 4),
        };
        if let Some(mask) = self.mask.filter(|_| !can_mask) {
            conditions.push(self.all(mask));
        }
        let condition = self.each_of(&conditions);
        let fast = |this: &mut Self| match spans {
            Some((starts, spans)) if action == Action::Load => this.load_spans(starts, &spans, effect),
            Some((starts, spans)) => this.store_spans(starts, &spans, effect, &values, this.mask.filter(|_| can_mask)),
            None => this.unrolled(&addresses, effect, &values),
        };
        self.mostly(condition, fast, lanewise)
    }

    /// Where one lane's access is, or else those of all.
    fn place(&mut self, op: AccessOp, lane: Option<usize>) -> Place {
        let source = self.source;
        let [base, size, flag] = [op.base(source), op.size(source), op.flag(source)]
            .map(|part| if self.is_uniform(part) { self.held(part) } else { self.vector(part) });
        Place { base, size, flag: self.element_at(self.skeleton.flags, flag, 4), offset: self.offsets(op, lane) }
    }

    /// Of lanes that write one address, the last has its way.
    fn of_last_lane(&mut self, values: &[Value]) -> Values {
        let own = |value: &Value| {
            let Some(mask) = self.mask.filter(|_| !self.is_uniform(*value)) else {
                return self.lane(*value, self.lanes - 1);
            };
            let bits = self.bits(mask);
            let bits = self.resize::<ZExtOp>(bits, Type::I64);
            let idle = self.leading_zeros(bits);
            let operands = [self.vector(*value), self.with::<XOrOp>(idle, 63)];
            self.out.emit::<ExtractElementOp>(value.ty(self.source), &operands)
        };
        values.iter().map(own).collect()
    }

    fn load_spans(&mut self, starts: &[Value], spans: &[Span], effect: Effect) -> Values {
        let pieces = starts.iter().flat_map(|&start| spans.iter().map(move |span| (start, span)));
        let pieces: Vec<_> = pieces.map(|(start, span)| span.load(start, effect, &mut self.out)).collect();
        (0..effect.count)
            .map(|index| concatenate(&pieces.iter().map(|piece| piece[index]).collect::<Vec<_>>(), &mut self.out))
            .collect()
    }

    fn store_spans(
        &mut self,
        starts: &[Value],
        spans: &[Span],
        effect: Effect,
        values: &[Value],
        mask: Option<Value>,
    ) -> Values {
        let padded: Vec<_> = values.iter().copied().cycle().take(values.len().next_power_of_two()).collect();
        let (all, lanes) = (concatenate(&padded, &mut self.out), self.lanes as i64);
        let write = |this: &mut Self, mask: Option<Value>| {
            let pieces = starts.iter().flat_map(|&start| spans.iter().map(move |span| (start, span)));
            for ((start, span), first) in pieces.zip((0..).step_by(this.lanes / starts.len() / spans.len())) {
                let (owners, address) = (span.owners(effect).unwrap_or_default(), this.offset_by(start, span.offset));
                let new = this.shuffle(all, all, owners.iter().map(|(lane, index)| index * lanes + first + lane));
                match mask.map(|mask| this.shuffle(mask, mask, owners.iter().map(|(lane, _)| first + lane))) {
                    None => this.store(new, address),
                    Some(mask) if effect.is_exclusive => {
                        let old = this.load(new.ty(&this.out), address);
                        let blended = this.select(mask, new, old);
                        this.store(blended, address);
                    }
                    Some(mask) => {
                        _ = MaskedStoreOp::build(new, address, mask, size_of(effect.element) as u32, &mut this.out).op()
                    }
                }
            }
            Values::new()
        };
        // Some CPUs are slow at masked stores, and most masks are full.
        match mask.filter(|_| !effect.is_exclusive).map(|mask| self.all(mask)) {
            Some(is_full) => self.mostly(is_full, |this| write(this, None), |this| write(this, mask)),
            None => write(self, mask),
        }
    }

    fn unrolled(&mut self, addresses: &Addresses, effect: Effect, values: &[Value]) -> Values {
        let addresses = self.each_address(addresses);
        let out = &mut self.out;
        if effect.action == Action::Load {
            return gather(&addresses, effect, out);
        }
        let perform = |(lane, &address): (usize, &Value)| {
            let own: Values = values
                .iter()
                .map(|&value| if value.ty(out).is_vector() { out.part(value, lane) } else { value })
                .collect();
            effect.at(address, &own, out)
        };
        let lanes: Vec<_> = addresses.iter().enumerate().map(perform).collect();
        by_scalar(&lanes, effect, out)
    }
}
