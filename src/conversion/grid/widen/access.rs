//! Memory accesses: one scalar access where all lanes agree, vector accesses where they are neighbours, and else
//! one for each lane. Idle lanes may read, but only in bounds, and never write.

use super::blocks::Blocks;
use super::frame::size_of;
use super::lanewise::{Effect, Place};
use super::route::{Addresses, Route};
use super::transpose::{self, Address, Span, by_scalar, concatenate};
use super::{Widener, atomic};
use crate::conversion::grid::divergence::is_read;
use crate::conversion::grid::ops::{AccessOp, Action};
use crate::dialect::llvm::*;
use crate::ir::{Builder, OpClass, Type, Value, Values};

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
                let (place, values) = (self.place(op).0, self.of_last_lane(values));
                return self.once(
                    Effect { is_checked: effect.is_checked && !self.is_safe(op), ..effect },
                    place,
                    &values,
                );
            }
            if let Some(identity) = atomic::identity(effect) {
                let (place, values) = (self.place(op).0, self.vector(values[0]));
                return [self.update_together(effect, identity, place, values, table)].into_iter().collect();
            }
        }
        let values: Values = values.iter().map(|&value| self.vector(value)).chain(table).collect();
        let is_plain = action == Action::Load || action == Action::Store || effect.is_exclusive || effect.is_deferred;
        if !has_one_region || !is_plain {
            return self.lanewise(op, effect, &values);
        }
        self.together(op, effect, &values)
    }

    fn lanewise(&mut self, op: AccessOp, effect: Effect, values: &[Value]) -> Values {
        let ((place, terms), mask) = (self.place(op), self.active());
        self.helpers.call(effect, (place, &terms), values, mask, &mut self.out)
    }

    /// With one test for all lanes.
    fn together(&mut self, op: AccessOp, effect: Effect, values: &[Value]) -> Values {
        let (source, action) = (self.source, effect.action);
        let lanewise = |this: &mut Self| this.lanewise(op, effect, values);
        let Route { mut conditions, mut addresses } = self.route(op, effect);
        let lanes = if let Addresses::Known(lanes) = &addresses { &lanes[..] } else { &[] };
        let spans = (action == Action::Store && !lanes.is_empty())
            .then(|| Span::split(lanes, (effect.element, effect.count), 4, |span| span.owners(effect.count).is_some()));
        let spans = spans.flatten();
        let is_dense = || Span::split(lanes, (effect.element, 1), 4, |span| span.is_dense(4)).is_some();
        if self.lanes > UNROLLED_LANES && spans.is_none() && (action != Action::Load || lanes.is_empty() || !is_dense())
        {
            return lanewise(self);
        }
        let can_mask = match action {
            // Only the bounds check makes it safe for idle lanes to read.
            Action::Load => effect.is_checked,
            _ if spans.is_some() => effect.is_exclusive || size_of(effect.element) >= 4,
            _ => self.mask.is_some_and(|mask| self.divert(op, mask, &mut addresses)),
        };
        if let Some(mask) = self.mask.filter(|_| !can_mask) {
            conditions.push(self.all(mask));
        }
        let condition = self.each_of(&conditions);
        let wanted: Vec<_> = op.loaded(source).iter().map(|value| value.is_used(source)).collect();
        if let Addresses::Known(lanes) = &addresses {
            self.prefetch(op, lanes, effect);
        }
        let lookup = self.as_lookup(op, effect, &addresses);
        let row = if lookup.is_none() { self.as_row(effect, &addresses) } else { None };
        let apart =
            |this: &mut Self| this.with_addresses(addresses, |at, out| unrolled(at, effect, values, &wanted, out));
        let fast = |this: &mut Self| match (spans, lookup, row) {
            (Some(spans), ..) => this.store_spans(&spans, effect, values, this.mask.filter(|_| can_mask)),
            (_, Some(lookup), _) => Values::from_slice(&[lookup.perform(effect, &mut this.out)]),
            (.., Some((holds, lanes))) => this.mostly(holds, |this| this.row(&lanes, effect, values, &wanted), apart),
            _ => apart(this),
        };
        self.mostly(condition, fast, lanewise)
    }

    /// Loads or stores in every lane. They lie one after another.
    fn row(&mut self, lanes: &[Address], effect: Effect, values: &[Value], wanted: &[bool]) -> Values {
        if effect.action == Action::Load {
            return transpose::load(lanes, wanted, effect, &mut self.out);
        }
        let spans = Span::split(lanes, (effect.element, effect.count), lanes.len(), |_| true);
        self.store_spans(&spans.expect("they have one base"), effect, values, None)
    }

    pub(super) fn is_safe(&self, op: AccessOp) -> bool {
        self.safe.contains(&op.op())
    }

    /// Where an access is, but for the indices that differ between lanes; and those, with their strides.
    pub(super) fn place(&mut self, op: AccessOp) -> (Place, Vec<(Value, i64)>) {
        let source = self.source;
        let [base, size, flag] = [op.base(source), op.size(source), op.flag(source)]
            .map(|part| if self.is_uniform(part) { self.held(part) } else { self.vector(part) });
        let (uniform, varying): (Vec<_>, Vec<_>) = op.terms(source).partition(|term| self.is_uniform(term.0));
        let (flag, offset) =
            (self.element_at(self.skeleton.flags, flag, 4), self.sum(op.offset(source), &uniform, Some(0)));
        let terms = varying.into_iter().map(|(index, stride)| (self.vector(index), stride));
        (Place { base, size, flag, offset }, terms.collect())
    }

    /// One access that serves all lanes.
    fn once(&mut self, effect: Effect, place: Place, values: &[Value]) -> Values {
        if effect.parts.is_none() {
            return effect.checked(place, values, &mut self.out);
        }
        effect.if_inside(place, values, &mut self.out, |out| {
            let only = out.integer(Type::vector(1, Type::I1), 1);
            let loaded = self.helpers.call(effect, (place, &[]), values, only, out);
            loaded.into_iter().map(|vector| out.part(vector, 0)).collect()
        })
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

    fn store_spans(&mut self, spans: &[Span], effect: Effect, values: &[Value], mask: Option<Value>) -> Values {
        let padded: Vec<_> = values.iter().copied().cycle().take(values.len().next_power_of_two()).collect();
        let (all, lanes) = (concatenate(&padded, &mut self.out), self.lanes as i64);
        let write = |this: &mut Self, mask: Option<Value>| {
            for (span, first) in spans.iter().zip((0..).step_by(this.lanes / spans.len())) {
                let owners = span.owners(effect.count).expect("the spans were chosen for that");
                let new = this.shuffle(all, all, owners.iter().map(|(lane, index)| index * lanes + first + lane));
                match mask.map(|mask| this.shuffle(mask, mask, owners.iter().map(|(lane, _)| first + lane))) {
                    None => effect.store(new, span.start, &mut this.out),
                    Some(mask) if effect.is_exclusive => {
                        let old = effect.load(new.ty(&this.out), span.start, &mut this.out);
                        let blended = this.blend(mask, new, old);
                        effect.store(blended, span.start, &mut this.out);
                    }
                    Some(mask) => {
                        let address = this.offset_by(span.start.0, span.start.1);
                        MaskedStoreOp::build(new, address, mask, effect.alignment() as u32, &mut this.out);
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
}

fn unrolled(lanes: &[Address], effect: Effect, values: &[Value], wanted: &[bool], out: &mut Builder<'_>) -> Values {
    if effect.action == Action::Load {
        return transpose::load(lanes, wanted, effect, out);
    } else if effect.action == Action::Store {
        transpose::scatter(lanes, values, effect, out);
        return Values::new();
    }
    let perform = |(lane, &(base, offset)): (usize, &Address)| {
        let own: Values =
            values.iter().map(|&value| if value.ty(out).is_vector() { out.part(value, lane) } else { value }).collect();
        effect.at(out.offset_by(base, offset), &own, out)
    };
    let lanes: Vec<_> = lanes.iter().enumerate().map(perform).collect();
    by_scalar(&lanes, effect, out)
}
