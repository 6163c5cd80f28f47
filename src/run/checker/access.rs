//! Loads, stores and atomics, with their checks.

use std::ops::Range;
use std::sync::PoisonError;

use super::code::{Atomic, Base, Home, Index, Pointer, Register, Space, Transfer, Update};
use super::fold::Fold;
use super::history::{History, Page};
use super::machine::Machine;
use super::memory::{FIRST_VIEW, PAGE, Spot};
use super::order::{Access, Class, Clock, Reach};
use super::scalar::{Scalar, Taint};
use crate::meaning::Primitive;

/// Why a pointer leads nowhere.
#[derive(Clone, Copy)]
pub(super) enum Stray {
    /// The index at this position has this value.
    Index(usize, i64),
    /// The array of buffers has no such element.
    Buffer(i64),
    Address(u64),
    /// Outside the memory of this size.
    Beyond(Spot, i64),
}

/// One invocation's access to one scalar.
#[derive(Clone, Copy)]
struct Touch<'a> {
    pointer: &'a Pointer,
    spot: Spot,
    size: u8,
    /// Its bytes that matter have a bit set here.
    bits: u64,
    lane: u32,
    atomic: Option<&'a Atomic>,
}

impl Touch<'_> {
    fn range(&self) -> Range<usize> {
        self.spot.offset as usize..self.spot.offset as usize + usize::from(self.size)
    }

    /// `page` starts at the granule `first`, and a granule has 2 to the power `shift` bytes.
    #[inline]
    fn record(
        &self,
        (page, first, shift): (&mut Page, usize, u32),
        access: Access,
        class: Class,
        clock: &Clock<'_>,
        conflicts: &mut Vec<Access>,
    ) {
        let Range { start, end } = self.range();
        for granule in start >> shift..=(end - 1) >> shift {
            let bits = self.bits.checked_shr(8 * (granule << shift).saturating_sub(start) as u32).unwrap_or(0);
            let history = page.histories.get_mut(granule - first);
            if let Some(history) = history.filter(|_| bits & u64::MAX >> (64 - (8 << shift)) != 0) {
                history.record(access, class, clock, conflicts);
            }
        }
    }

    fn synchronize(&self, atomic: &Atomic, writes: bool, page: &mut Page, clock: &mut Clock<'_>) {
        let continued = page.releases.get(&self.spot.offset).filter(|_| !matches!(atomic.update, Update::Store));
        let link = continued.copied().unwrap_or(0);
        if atomic.result.is_some() {
            clock.observe(self.lane, link, atomic.ordering);
        }
        match writes.then(|| clock.pass_on(self.lane, link, atomic.ordering)) {
            Some(0) => drop(page.releases.remove(&self.spot.offset)),
            Some(link) => drop(page.releases.insert(self.spot.offset, link)),
            None => {}
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn index(&self, index: &Index, lane: u32) -> i64 {
        index.sort.signed(self.registers.bits(index.register, lane))
    }

    /// Where a pointer leads, and the first of its indices that has left its array.
    #[inline]
    fn follow(&self, pointer: &Pointer, lane: u32) -> Result<(Spot, Option<Stray>), Stray> {
        let mut spot = match pointer.base {
            Base::Address(register) => Spot::at(self.registers.bits(register, lane)),
            Base::Variable(variable) => match self.code.variables[variable].home {
                Home::Binding(binding) => {
                    let add =
                        |sum: i64, index| sum.saturating_add(self.index(index, lane).saturating_mul(index.stride));
                    let element = pointer.choice.iter().fold(0, add);
                    let view = self.launch.bindings[binding].get(element as usize).ok_or(Stray::Buffer(element))?;
                    Spot { target: FIRST_VIEW + view, offset: 0 }
                }
                _ => Spot { target: variable as u32, offset: 0 },
            },
        };
        let mut stray = None;
        spot.offset += pointer.offset;
        for (position, index) in pointer.indices.iter().enumerate() {
            let value = self.index(index, lane);
            if value < index.bounds.0 || value > index.bounds.1 {
                stray = stray.or(Some(Stray::Index(position, value)));
            }
            spot.offset = spot.offset.saturating_add(value.saturating_mul(index.stride));
        }
        Ok((spot, stray))
    }

    /// The size of a target, if it is in this space.
    #[inline]
    fn size(&self, target: u32, space: Space) -> Option<i64> {
        if let Some(view) = target.checked_sub(FIRST_VIEW) {
            return self.launch.views.get(view as usize).filter(|_| space == Space::Outside).map(|it| it.length as i64);
        }
        match (self.code.variables.get(target as usize)?.home, space) {
            (Home::Own { count, .. }, Space::Own) => Some(count.into()),
            (Home::Shared(piece), Space::Shared) => Some(self.code.shared[piece].0),
            (Home::Pushed, Space::Outside) => Some(self.launch.pushed.len() as i64),
            _ => None,
        }
    }

    /// Where `span` bytes at the pointer lie, unless they are out of bounds, which is reported.
    #[inline]
    fn locate(&mut self, pointer: &Pointer, span: i64, lane: u32, writes: bool) -> Option<Spot> {
        let checked = self.follow(pointer, lane).and_then(|(spot, stray)| {
            let size = self.size(spot.target, pointer.space).ok_or_else(|| Stray::Address(spot.address()))?;
            let beyond = (spot.offset < 0 || spot.offset > size - span).then_some(Stray::Beyond(spot, size));
            stray.or(beyond).map_or(Ok(spot), Err)
        });
        checked.map_err(|stray| self.report_stray(pointer, stray, lane, writes)).ok()
    }

    fn require_address(&mut self, pointer: &Pointer, lanes: &[u32]) {
        let base = if let Base::Address(register) = pointer.base { Some(register) } else { None };
        for register in pointer.indices.iter().chain(&pointer.choice).map(|index| index.register).chain(base) {
            self.require(register, lanes, "decides an address");
        }
    }

    /// Gives memory that was never written this op as its origin.
    #[inline]
    pub(super) fn claim(&mut self, mut value: Scalar, spot: Spot) -> Scalar {
        if !value.taint.is_clean() && value.taint.origin == Taint::UNREAD {
            value.taint.origin = self.log.origin(self.site, Some(spot));
        }
        value
    }

    /// Reads a scalar, and replaces it if `update` gives another. No other thread comes between.
    #[inline]
    fn exchange(&mut self, touch: Touch<'_>, update: impl FnOnce(Scalar) -> Option<Scalar>) -> Scalar {
        let (launch, spot, range) = (self.launch, touch.spot, touch.range());
        let reach = touch.atomic.map_or(Reach::Invocation, |atomic| atomic.ordering.reach);
        let Clock { group, now: time, .. } = self.clock;
        let mut access = Access { group, time, site: self.site, lane: touch.lane as u16, reach, writes: false };
        let atomic = touch.atomic.filter(|_| self.code.observes_atomics);
        let (old, new, class);
        if let Some(view) = spot.target.checked_sub(FIRST_VIEW) {
            let storage = &launch.buffers[launch.views[view as usize].buffer];
            let number = (range.start >> storage.shift) / PAGE;
            let Some(page) = storage.pages.get(number) else { return Scalar::of(storage.read(range)) };
            let page = &mut *page.lock().unwrap_or_else(PoisonError::into_inner);
            if page.histories.is_empty() {
                page.histories.resize(PAGE, History::default());
            }
            (old, class) = (Scalar::of(storage.read(range.clone())), Class::Buffer);
            new = update(old).inspect(|new| storage.write(range, new.bits));
            access.writes = new.is_some();
            touch.record((page, number * PAGE, storage.shift), access, class, &self.clock, &mut self.conflicts);
            atomic.inspect(|atomic| touch.synchronize(atomic, access.writes, page, &mut self.clock));
        } else {
            let piece = match self.code.variables[spot.target as usize].home {
                Home::Shared(piece) => piece,
                Home::Own { first, .. } => {
                    let register = first + spot.offset as Register;
                    let old = self.registers.get(register, touch.lane);
                    update(old).inspect(|&new| self.registers.set(register, touch.lane, new));
                    return old;
                }
                _ => {
                    return Scalar::of(
                        launch.pushed[range].iter().rev().fold(0, |bits, &it| bits << 8 | u64::from(it)),
                    );
                }
            };
            (old, class) = (self.shared[piece].read(range.clone()), Class::Shared);
            let seen = if touch.atomic.is_some() { self.claim(old, spot) } else { old };
            let shared = &mut self.shared[piece];
            new = update(seen).inspect(|&new| shared.write(range, new));
            access.writes = new.is_some();
            touch.record((&mut shared.page, 0, shared.shift), access, class, &self.clock, &mut self.conflicts);
            atomic.inspect(|atomic| touch.synchronize(atomic, access.writes, &mut shared.page, &mut self.clock));
        }
        while let Some(earlier) = self.conflicts.pop() {
            if touch.atomic.is_some() || !self.is_repetition(spot, [earlier, access], old.bits, new) {
                self.report_race(touch.pointer, spot, [earlier, access], class);
            }
        }
        old
    }

    /// Invocations that store one value from one place leave the same whichever comes last, and each can read it back.
    /// Memory held `held`, and `access` has `stored` something if it is a write.
    fn is_repetition(&mut self, spot: Spot, [earlier, access]: [Access; 2], held: u64, stored: Option<Scalar>) -> bool {
        let place = |access: Access| self.code.sites[access.site as usize].location;
        let (store, is_near) = ((place(earlier), held), earlier.group == access.group);
        let Some(stored) = stored else { return is_near && self.repeaters.get(&(spot, access.lane)) == Some(&store) };
        let repeats = earlier.writes && (place(access), stored.bits) == store;
        if repeats && is_near {
            self.repeaters.extend([earlier, access].map(|each| ((spot, each.lane), store)));
        }
        repeats
    }

    pub(super) fn load(&mut self, Transfer { pointer, parts, span, field }: &Transfer, lanes: &[u32]) {
        self.require_address(pointer, lanes);
        for &lane in lanes {
            let start = self.locate(pointer, *span, lane, false);
            let bits = field.map_or(u64::MAX, |(shift, mask)| mask << (self.registers.bits(shift, lane) % 32));
            for part in parts {
                let value = start.map_or(Scalar::of(0), |start| {
                    let spot = Spot { offset: start.offset + part.offset, ..start };
                    let value =
                        self.exchange(Touch { pointer, spot, size: part.size, bits, lane, atomic: None }, |_| None);
                    self.claim(value, spot)
                });
                self.registers.set(part.register, lane, value);
            }
        }
    }

    pub(super) fn store(&mut self, Transfer { pointer, parts, span, .. }: &Transfer, lanes: &[u32]) {
        self.require_address(pointer, lanes);
        for &lane in lanes {
            let Some(start) = self.locate(pointer, *span, lane, true) else { continue };
            for part in parts {
                let spot = Spot { offset: start.offset + part.offset, ..start };
                let value = self.registers.get(part.register, lane);
                if pointer.space == Space::Outside && !value.taint.is_clean() {
                    self.report_use(value.taint, lane, |this| format!("is stored in {}", this.element(pointer, spot)));
                }
                let touch = Touch { pointer, spot, size: part.size, bits: u64::MAX, lane, atomic: None };
                self.exchange(touch, |_| Some(value));
            }
        }
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic, lanes: &[u32]) {
        let &Atomic { ref pointer, sort, update, result, .. } = atomic;
        let size = (sort.width() / 8) as u8;
        self.require_address(pointer, lanes);
        if let Update::CompareExchange(expected) = update {
            self.require(expected, lanes, "decides an atomic exchange");
        }
        for &lane in lanes {
            let value = self.registers.get(atomic.value, lane);
            let expected = if let Update::CompareExchange(it) = update { self.registers.bits(it, lane) } else { 0 };
            // This is how a narrow number is stored in a word, whose other bytes stay as they are.
            let bits = match update {
                Update::Fold(Fold::Apply(Primitive::IAnd)) if result.is_none() => !value.bits,
                Update::Fold(Fold::Apply(Primitive::IOr)) if result.is_none() => value.bits,
                _ => u64::MAX,
            };
            let spot = self.locate(pointer, size.into(), lane, !matches!(update, Update::Load));
            let old = spot.map_or(Scalar::of(0), |spot| {
                if pointer.space == Space::Outside && !value.taint.is_clean() {
                    self.report_use(value.taint, lane, |this| format!("is stored in {}", this.element(pointer, spot)));
                }
                let touch = Touch { pointer, spot, size, bits, lane, atomic: Some(atomic) };
                let old = self.exchange(touch, |old| match update {
                    Update::Load => None,
                    Update::Store | Update::Exchange => Some(value),
                    Update::CompareExchange(_) => (old.bits == expected).then_some(value),
                    Update::Fold(fold) => Some(fold.apply(sort, old, value)),
                });
                self.claim(old, spot)
            });
            result.inspect(|&result| self.registers.set(result, lane, old));
        }
    }

    /// Sets `result` to what `value` makes of each place that a pointer leads to, and of the size of its memory.
    pub(super) fn measure(
        &mut self,
        pointer: &Pointer,
        result: Register,
        lanes: &[u32],
        value: impl Fn(Spot, i64) -> u64,
    ) {
        self.require_address(pointer, lanes);
        for &lane in lanes {
            let bits = match self.follow(pointer, lane) {
                Ok((spot, _)) => value(spot, self.size(spot.target, pointer.space).unwrap_or(0)),
                Err(stray) => {
                    self.report_stray(pointer, stray, lane, false);
                    0
                }
            };
            self.registers.set(result, lane, Scalar::of(bits));
        }
    }
}
