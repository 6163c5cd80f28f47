//! Which accesses happen before which, by the barriers, fences and atomics that have run.
//!
//! Each workgroup counts its own time. A barrier publishes what each invocation did before its last fence, which takes a
//! few numbers for each invocation. What atomics pass on is a graph that is only searched when nothing else orders two
//! accesses, so an atomic takes constant time.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;

use super::code::Code;
use crate::dialect::spirv::{MemorySemantics as Semantics, Scope};
use crate::ir::Enum;

/// How far apart two invocations are, or how far an op reaches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) enum Reach {
    #[default]
    Invocation,
    Subgroup,
    Workgroup,
    Device,
}

/// The memory that semantics can name. It indexes arrays.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Shared,
    Buffer,
}

#[derive(Clone, Copy)]
pub(super) struct Ordering {
    pub reach: Reach,
    pub acquires: bool,
    releases: bool,
    classes: [bool; 2],
}

impl Ordering {
    pub fn new(scope: Scope, semantics: Semantics) -> Ordering {
        let reach = match scope {
            Scope::Invocation => Reach::Invocation,
            Scope::Subgroup => Reach::Subgroup,
            Scope::Workgroup => Reach::Workgroup,
            _ => Reach::Device,
        };
        let has = |flag| semantics.contains(flag);
        let both = has(Semantics::AcquireRelease) || has(Semantics::SequentiallyConsistent);
        let classes = [has(Semantics::WorkgroupMemory), has(Semantics::UniformMemory)];
        Ordering {
            reach,
            acquires: both || has(Semantics::Acquire),
            releases: both || has(Semantics::Release),
            classes,
        }
    }

    fn released(self) -> impl Iterator<Item = Class> {
        [Class::Shared, Class::Buffer].into_iter().filter(move |&class| self.releases && self.classes[class as usize])
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Access {
    pub group: u32,
    /// Zero stands for no access.
    pub time: u32,
    pub site: u32,
    pub lane: u16,
    /// Within which it is atomic.
    pub reach: Reach,
    pub writes: bool,
}

/// A node of the [`Graph`], counted from one. Zero stands for none.
pub(super) type Link = u32;

/// The accesses that a release passes on.
#[derive(Clone, Copy)]
struct Release {
    group: u32,
    lane: u16,
    reach: Reach,
    class: Class,
    /// Those before these times: of the invocation, of its subgroup and of its workgroup.
    before: [u32; 3],
}

/// Each node is the union of a release and two other nodes.
#[derive(Default)]
pub(super) struct Graph(Mutex<Vec<(Option<Release>, [Link; 2])>>);

impl Graph {
    fn nodes(&self) -> MutexGuard<'_, Vec<(Option<Release>, [Link; 2])>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, release: Option<Release>, [first, second]: [Link; 2]) -> Link {
        if release.is_none() && (first == 0 || second == 0 || first == second) {
            return first.max(second);
        }
        let mut nodes = self.nodes();
        nodes.push((release, [first, second]));
        nodes.len() as Link
    }
}

/// The times are those before which the invocation's accesses count. Arrays go by class, then subgroup and workgroup.
#[derive(Clone, Copy, Default)]
struct Lane {
    fenced: [[u32; 2]; 2],
    published: [[u32; 2]; 2],
    /// Its last barrier of either kind.
    met: u32,
    /// What its next atomic write passes on, for an earlier fence.
    pending: [Option<(Release, Link)>; 2],
    /// What it has acquired, and what its next fence will acquire.
    known: Link,
    observed: Link,
}

/// The order within one workgroup.
pub(super) struct Clock<'a> {
    code: &'a Code,
    graph: &'a Graph,
    pub group: u32,
    pub now: u32,
    /// The last barrier of the workgroup.
    met: u32,
    lanes: Vec<Lane>,
}

impl<'a> Clock<'a> {
    pub fn new(code: &'a Code, graph: &'a Graph) -> Clock<'a> {
        Clock { code, graph, group: 0, now: 1, met: 0, lanes: vec![Lane::default(); code.invocations() as usize] }
    }

    pub fn start(&mut self, group: u32) {
        if self.now > 1 || self.code.observes_atomics {
            self.lanes.fill(Lane::default());
        }
        (self.group, self.now, self.met) = (group, 1, 0);
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    #[inline]
    pub fn distance(&self, access: &Access, group: u32, lane: u16) -> Reach {
        match u32::from(access.lane ^ lane) {
            _ if access.group != group => Reach::Device,
            0 => Reach::Invocation,
            bits if bits < self.code.subgroup => Reach::Subgroup,
            _ => Reach::Workgroup,
        }
    }

    /// Whether `old` and `new`, which happens now, are both atomic to each other or have a barrier between them. A write
    /// cannot change a read that has ended, so any barrier orders those.
    #[inline]
    pub fn separates(&self, old: &Access, new: &Access, class: Class) -> bool {
        let distance = self.distance(old, new.group, new.lane);
        if distance <= old.reach.min(new.reach) || distance == Reach::Device {
            return distance <= old.reach.min(new.reach);
        }
        let lane = &self.lanes[usize::from(old.lane)];
        let [near, far] = if old.writes { lane.published[class as usize] } else { [lane.met, self.met] };
        old.time < far || distance == Reach::Subgroup && old.time < near
    }

    /// Whether the invocation of `new` has acquired a release of `old`.
    pub fn has_acquired(&self, old: &Access, new: &Access, class: Class) -> bool {
        let start = self.lanes[usize::from(new.lane)].known;
        if start == 0 {
            return false;
        }
        let covers = |release: Release| {
            let before = release.before.get(self.distance(old, release.group, release.lane) as usize);
            (release.class == class || !old.writes)
                && release.reach >= self.distance(old, new.group, new.lane)
                && before.is_some_and(|&time| old.time < time)
        };
        let (nodes, mut seen, mut next) = (self.graph.nodes(), FxHashSet::default(), VecDeque::from([start]));
        while let Some(link) = next.pop_front() {
            let (release, links) = nodes[link as usize - 1];
            if release.is_some_and(covers) {
                return true;
            }
            next.extend(links.into_iter().filter(|&link| link != 0 && seen.insert(link)));
        }
        false
    }

    fn release(&self, lane: u32, reach: Reach, class: Class) -> (Release, Link) {
        let own = &self.lanes[lane as usize];
        (
            Release { group: self.group, lane: lane as u16, reach, class, before: [self.now, own.met, self.met] },
            own.known,
        )
    }

    /// An ordering that reaches no further than `met` leaves nothing for atomics to pass on.
    fn fence_within(&mut self, lanes: &[u32], ordering: Ordering, met: Reach) {
        let now = self.tick();
        for &lane in lanes {
            let own = &mut self.lanes[lane as usize];
            if ordering.acquires {
                own.known = self.graph.add(None, [own.known, std::mem::take(&mut own.observed)]);
            }
            for class in ordering.released() {
                let (release, own) = (self.release(lane, ordering.reach, class), &mut self.lanes[lane as usize]);
                own.fenced[class as usize].iter_mut().take(ordering.reach as usize).for_each(|time| *time = now);
                if ordering.reach > met {
                    own.pending[class as usize] = Some(release);
                }
            }
        }
    }

    pub fn fence(&mut self, lanes: &[u32], ordering: Ordering) {
        self.fence_within(lanes, ordering, Reach::Invocation);
    }

    /// `lanes` are of one subgroup, or else the barrier is `of_workgroup`.
    pub fn barrier(&mut self, lanes: &[u32], of_workgroup: bool, ordering: Ordering) {
        self.fence_within(lanes, ordering, if of_workgroup { Reach::Workgroup } else { Reach::Subgroup });
        let (now, mut known, mut last, mut fenced) = (self.now, 0, 0, [None; 2]);
        for &lane in lanes {
            let own = &mut self.lanes[lane as usize];
            for (class, fenced) in fenced.iter_mut().enumerate() {
                own.published[class][0] = own.fenced[class][0];
                if of_workgroup {
                    own.published[class][1] = own.fenced[class][1];
                }
                let is_fresh = |(release, _): &(Release, _)| release.before[0] > own.met;
                *fenced = fenced.or(own.pending[class].filter(is_fresh));
            }
            own.met = now;
            if std::mem::replace(&mut last, own.known) != own.known {
                known = self.graph.add(None, [known, own.known]);
            }
        }
        if of_workgroup {
            self.met = now;
        }
        // After a fence and a barrier, the atomic of one invocation speaks for all.
        for &lane in lanes.iter().filter(|_| self.code.observes_atomics) {
            self.lanes[lane as usize].known = known;
            for (Release { reach, class, .. }, _) in fenced.into_iter().flatten() {
                self.lanes[lane as usize].pending[class as usize] = Some(self.release(lane, reach, class));
            }
        }
    }

    /// An atomic has read a place to which `link` was released.
    pub fn observe(&mut self, lane: u32, link: Link, ordering: Ordering) {
        let own = &mut self.lanes[lane as usize];
        let into = if ordering.acquires || self.code.atomics_acquire { &mut own.known } else { &mut own.observed };
        *into = self.graph.add(None, [*into, link]);
    }

    /// `link`, and what an atomic write adds to it.
    pub fn pass_on(&mut self, lane: u32, link: Link, ordering: Ordering) -> Link {
        self.tick();
        let own = ordering.released().map(|class| self.release(lane, ordering.reach, class));
        let all = self.lanes[lane as usize].pending.into_iter().flatten().chain(own);
        all.fold(link, |link, (release, known)| self.graph.add(Some(release), [known, link]))
    }
}
