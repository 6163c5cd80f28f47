//! Puts findings into words, with the names that the source has.

use super::access::Stray;
use super::builtin::position;
use super::code::{Base, Code, Home, Pointer, Space};
use super::machine::Machine;
use super::memory::{FIRST_VIEW, Spot};
use super::order::{Access, Class, Reach};
use super::plan::{member_of, scalar_count};
use super::scalar::Taint;
use crate::dialect::spirv::StructType;
use crate::run::FindingKind as Kind;

/// Such as `invocation 3 of workgroup (1, 2)`.
pub(super) fn invocation(code: &Code, groups: [u32; 3], group: u32, lane: u32) -> String {
    let spelled = |index, sizes: [u32; 3]| match (position(index, sizes), sizes) {
        ([x, ..], [_, 1, 1]) => x.to_string(),
        ([x, y, _], [.., 1]) => format!("({x}, {y})"),
        ([x, y, z], _) => format!("({x}, {y}, {z})"),
    };
    format!("invocation {} of workgroup {}", spelled(lane, code.workgroup), spelled(group, groups))
}

impl Machine<'_> {
    fn who(&self, lane: u32) -> String {
        invocation(self.code, self.launch.groups, self.clock.group, lane)
    }

    /// The part of a variable that lies at `offset`, at most `depth` levels in, as the source would spell it.
    fn path(&self, variable: usize, mut offset: i64, depth: usize) -> String {
        let variable = &self.code.variables[variable];
        let (mut text, mut laid) = (variable.name.clone(), variable.laid);
        let space = if matches!(variable.home, Home::Own { .. }) { Space::Own } else { Space::Outside };
        while let (Home::Binding(_), Some((_, buffer))) = (variable.home, laid.element()) {
            (text, laid) = (text + "[]", buffer);
        }
        for _ in 0..depth {
            if let Some((stride, part)) = laid.element() {
                let stride = if space == Space::Own { scalar_count(part) } else { stride }.max(1);
                // The columns of a row-major matrix are interleaved.
                let within = part.element().map(|inner| inner.0).filter(|&inner| space != Space::Own && inner > stride);
                let index = within.map_or(offset, |row| offset % row).div_euclid(stride);
                (text, offset, laid) = (format!("{text}[{index}]"), offset - index * stride, part);
                continue;
            }
            let members = (0..laid.count()).filter_map(|index| Some((index, member_of(laid, index, space)?)));
            let holder = members.filter(|(_, (start, _))| *start <= offset).max_by_key(|(_, (start, _))| *start);
            let Some((index, (start, part))) = holder else { break };
            let name = StructType::cast(laid.ty).and_then(|record| self.launch.source.member(record.name()?, index));
            if let Some(name) = name.map(str::to_owned).or((laid.count() > 1).then(|| index.to_string())) {
                text = if text.is_empty() { name } else { format!("{text}.{name}") };
            }
            (offset, laid) = (offset - start, part);
        }
        match variable.home {
            _ if !text.is_empty() && !text.starts_with(|c: char| c == '[' || c.is_ascii_digit()) => format!("`{text}`"),
            _ if text.is_empty() => self.memory_name(variable.home),
            home => format!("`{text}` of {}", self.memory_name(home)),
        }
    }

    fn memory_name(&self, home: Home) -> String {
        match home {
            Home::Own { .. } => "a variable".into(),
            Home::Shared(_) => "workgroup memory".into(),
            Home::Pushed => "the push constants".into(),
            Home::Binding(binding) => self.launch.views[self.launch.bindings[binding][0] as usize].name.clone(),
        }
    }

    fn part(&self, pointer: &Pointer, spot: Spot, depth: usize) -> String {
        match (pointer.base, spot.target.checked_sub(FIRST_VIEW)) {
            (Base::Variable(variable), _) => self.path(variable, spot.offset, depth),
            (_, None) => self.path(spot.target as usize, spot.offset, usize::MAX),
            (_, Some(view)) => format!("byte {} of {}", spot.offset, self.launch.views[view as usize].name),
        }
    }

    pub(super) fn element(&self, pointer: &Pointer, spot: Spot) -> String {
        self.part(pointer, spot, pointer.depth)
    }

    #[cold]
    pub(super) fn report_stray(&mut self, pointer: &Pointer, stray: Stray, lane: u32, writes: bool) {
        let key = (Kind::OutOfBounds, self.site, self.site);
        if self.log.repeats(key) {
            return;
        }
        let what = match stray {
            Stray::Index(position, value) => {
                let (index, outer) = (pointer.indices[position], &pointer.indices[..position]);
                let add = |sum: i64, outer| sum.saturating_add(self.index(outer, lane).saturating_mul(outer.stride));
                let array = match pointer.base {
                    Base::Variable(it) => self.path(it, outer.iter().fold(index.array.0, add), index.array.1),
                    Base::Address(_) => "an array".into(),
                };
                let length = index.bounds.1.checked_add(1).map(|length| format!(", which has {length}"));
                format!("element {value} of {array}{}", length.unwrap_or_default())
            }
            Stray::Buffer(element) => format!("buffer {element} of an array of buffers, which was not given"),
            Stray::Address(address) => format!("the address {address:#x}, which is in no buffer"),
            Stray::Beyond(spot, size) => match spot.target.checked_sub(FIRST_VIEW) {
                Some(view) => {
                    let name = &self.launch.views[view as usize].name;
                    format!("{}, but {name} has {size} bytes", self.element(pointer, spot))
                }
                None => format!("{}, which is outside its variable", self.element(pointer, spot)),
            },
        };
        let message = format!("{} {} {what}", self.who(lane), if writes { "writes" } else { "reads" });
        self.log.add(key, self.clock.group, message, None);
    }

    /// No barrier separates the two accesses, but atomics may still order them.
    #[cold]
    pub(super) fn report_race(&mut self, pointer: &Pointer, spot: Spot, [old, new]: [Access; 2], class: Class) {
        let key = (Kind::DataRace, new.site, old.site);
        if self.log.repeats(key) || self.clock.has_acquired(&old, &new, class) {
            return;
        }
        let deed = |access: Access| {
            let how = if access.reach == Reach::Invocation { "" } else { "atomically " };
            let who = invocation(self.code, self.launch.groups, access.group, access.lane.into());
            format!("{who} {how}{}", if access.writes { "writes" } else { "reads" })
        };
        let cause = match (self.clock.distance(&old, new.group, new.lane), class) {
            _ if old.reach.min(new.reach) > Reach::Invocation => "the scopes of the atomics do not cover both",
            (Reach::Device, _) => "no barrier orders different workgroups",
            (_, Class::Shared) => "no barrier for workgroup memory lies between them",
            (_, Class::Buffer) => "no barrier for buffer memory lies between them",
        };
        let message = format!("{} {}", deed(new), self.element(pointer, spot));
        self.log.add(key, new.group, message, Some(format!("{} it here, and {cause}", deed(old))));
    }

    /// `effect` says what the undefined value does.
    #[cold]
    pub(super) fn report_use(&mut self, taint: Taint, lane: u32, effect: impl FnOnce(&Self) -> String) {
        let (made, spot) = self.log.origins[taint.origin as usize];
        let site = &self.code.sites[made as usize];
        let kind = if spot.is_some() || site.is_undef { Kind::Uninitialized } else { Kind::Undefined };
        let key = (kind, self.site, made);
        if self.log.repeats(key) {
            return;
        }
        let note = match spot {
            Some(spot) => {
                let name = self.path(spot.target as usize, spot.offset, usize::MAX);
                format!("it comes from {name}, which is read here before anything is written to it")
            }
            None if site.is_undef => "it comes from a value that was never set".into(),
            None => format!("it comes from '{}' here, {}", site.name, cause(site.name)),
        };
        let message = format!("in {}, a value that is not defined {}", self.who(lane), effect(self));
        self.log.add(key, self.clock.group, message, Some(note));
    }

    #[cold]
    pub(super) fn report_divergence(&mut self, lanes: &[u32]) {
        let key = (Kind::DivergentBarrier, self.site, self.site);
        if !self.log.repeats(key) {
            let absent =
                (0..).zip(lanes).find(|(lane, present)| lane != *present).map_or(lanes.len() as u32, |it| it.0);
            let (count, all, who) = (lanes.len(), self.code.invocations(), self.who(absent));
            let message = format!("{count} of {all} invocations reach it together, and {who} is not among them");
            self.log.add(key, self.clock.group, message, None);
        }
    }

    #[cold]
    pub(super) fn report_behaviour(&mut self, lane: u32) {
        let key = (Kind::Undefined, self.site, self.site);
        if !self.log.repeats(key) {
            let name = self.code.sites[self.site as usize].name;
            self.log.add(key, self.clock.group, format!("{} breaks the promise of '{name}'", self.who(lane)), None);
        }
    }
}

/// A hint at why an op has no result. The reference has the whole rule.
fn cause(op: &str) -> &'static str {
    let hints = [
        (&["Div", "Mod", "Rem"][..], "which divides by zero or overflows"),
        (&["Shift"], "which shifts by the width or more, or wraps where it must not"),
        (&["GroupNonUniformShuffle", "Broadcast", "Rotate", "Quad", "ReadInvocation"], "which reads an inactive lane"),
        (&["ConvertFTo"], "whose float does not fit the integer"),
        (&["Dynamic"], "whose index is outside its vector"),
    ];
    let hint = hints.iter().find(|(parts, _)| parts.iter().any(|part| op.contains(part)));
    hint.map_or("which has no result for its operands", |hint| hint.1)
}
