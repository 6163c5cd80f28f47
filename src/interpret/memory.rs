//! The allocations of a running program, and where the newest copy of each is.

use super::{Cell, Launcher};
use crate::ir::{Diagnostic, Location};
use crate::meaning::Sort;
use std::collections::BTreeMap;

/// What an allocation is charged beyond its bytes, so that many empty ones meet the limit too.
const OVERHEAD: usize = 256;

/// The bytes that a scalar of this width takes.
pub(crate) fn size_of_scalar(width: u32) -> usize {
    width.div_ceil(8).next_power_of_two() as usize
}

/// The scalar whose bytes these are, zero-extended.
#[inline]
pub(crate) fn read_scalar(bytes: &[u8]) -> u64 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => bytemuck::pod_read_unaligned(bytes),
    }
}

#[inline]
pub(crate) fn write_scalar(bits: u64, bytes: &mut [u8]) {
    match bytes.len() {
        1 => bytes[0] = bits as u8,
        2 => bytes.copy_from_slice(&(bits as u16).to_ne_bytes()),
        4 => bytes.copy_from_slice(&(bits as u32).to_ne_bytes()),
        _ => bytes.copy_from_slice(&bits.to_ne_bytes()),
    }
}

/// Who frees an allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// `memref.dealloc`, or `gpu.dealloc`.
    Heap,
    /// Its function, on returning.
    Stack,
    Global,
    Constant,
}

/// Which copies are up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Residence {
    Host,
    Both,
    Device,
}

/// Names an allocation: its slot, and how many had that slot before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Id(pub u64);

/// Bytes that are aligned as a kernel needs them.
#[derive(Default)]
pub(crate) struct Bytes(Box<[u128]>);

impl Bytes {
    /// At least `size` zeros, and never none. `None` if the system has no room.
    pub fn zeroed(size: usize) -> Option<Bytes> {
        bytemuck::try_zeroed_slice_box(size.div_ceil(size_of::<u128>()).max(1)).ok().map(Bytes)
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl std::ops::DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

pub(crate) struct Allocation {
    pub bytes: Bytes,
    pub size: usize,
    pub owner: Owner,
    pub residence: Residence,
    pub location: Location,
    /// The origin of the poison in each scalar that has some, by its first byte.
    pub poison: BTreeMap<usize, u32>,
    id: Id,
    freed_at: Option<Location>,
}

impl Allocation {
    /// `at` is within bounds.
    #[inline]
    pub fn load(&self, at: usize, sort: Sort) -> Cell {
        let bits = read_scalar(&self.bytes[at..][..size_of_scalar(sort.width())]) & sort.mask();
        Cell { bits, poison: if self.poison.is_empty() { 0 } else { self.poison.get(&at).copied().unwrap_or(0) } }
    }

    #[inline]
    pub fn store(&mut self, at: usize, sort: Sort, cell: Cell) {
        write_scalar(cell.bits, &mut self.bytes[at..][..size_of_scalar(sort.width())]);
        if cell.poison != 0 {
            self.poison.insert(at, cell.poison);
        } else if !self.poison.is_empty() {
            self.poison.remove(&at);
        }
    }
}

pub(crate) struct Memory {
    slots: Vec<Allocation>,
    /// The slots that were freed, the oldest first, so that a late use still finds where that was.
    free: std::collections::VecDeque<usize>,
    used: usize,
    limit: usize,
}

/// How many freed allocations are remembered.
const REMEMBERED: usize = 1024;

impl Memory {
    pub fn new(limit: usize) -> Memory {
        Memory { slots: Vec::new(), free: Default::default(), used: 0, limit }
    }

    /// Gives `size`, which is `None` if it overflows, if that much more is within the limit.
    pub fn check_room(&self, size: Option<usize>) -> Result<usize, Diagnostic> {
        let fits = |&size: &usize| size.saturating_add(OVERHEAD).saturating_add(self.used) <= self.limit;
        let beyond = || format!("would pass the limit of {} bytes that may be allocated at once", self.limit).into();
        size.filter(fits).ok_or_else(beyond)
    }

    pub fn allocate(&mut self, size: Option<usize>, owner: Owner, location: Location) -> Result<Id, Diagnostic> {
        let size = self.check_room(size)?;
        let bytes = Bytes::zeroed(size).ok_or_else(|| format!("cannot allocate {size} bytes: out of memory"))?;
        self.used += size + OVERHEAD;
        let reused = if self.free.len() > REMEMBERED { self.free.pop_front() } else { None };
        let id =
            Id(reused.map_or(1 << 32 | self.slots.len() as u64, |slot| self.slots[slot].id.0.wrapping_add(1 << 32)));
        let (residence, poison) = (Residence::Host, BTreeMap::new());
        let allocation = Allocation { bytes, size, owner, residence, location, poison, id, freed_at: None };
        match reused {
            Some(slot) => self.slots[slot] = allocation,
            None => self.slots.push(allocation),
        }
        Ok(id)
    }

    /// A live allocation, wherever its newest copy is.
    #[inline]
    pub fn get(&mut self, id: Id) -> Result<&mut Allocation, Diagnostic> {
        let freed = "uses memory that has been freed";
        match self.slots.get_mut(id.0 as u32 as usize).filter(|allocation| allocation.id == id) {
            Some(&mut Allocation { freed_at: Some(at), .. }) => {
                Err(Diagnostic::from(freed).with_note(at, "it is freed here"))
            }
            allocation => allocation.ok_or_else(|| freed.into()),
        }
    }

    /// A live allocation whose bytes here are up to date. To write them outdates the device's.
    #[inline]
    pub fn on_host(
        &mut self,
        id: Id,
        writes: bool,
        launcher: Option<&mut (dyn Launcher + '_)>,
    ) -> Result<&mut Allocation, Diagnostic> {
        let allocation = self.get(id)?;
        if writes && allocation.owner == Owner::Constant {
            return Err(Diagnostic::from("writes to a constant").with_note(allocation.location, "it is defined here"));
        }
        if let (Residence::Device, Some(launcher)) = (allocation.residence, launcher) {
            launcher.fetch(id, &mut allocation.bytes)?;
            allocation.residence = Residence::Both;
        }
        if writes {
            allocation.residence = Residence::Host;
        }
        Ok(allocation)
    }

    pub fn free(&mut self, id: Id, at: Location, launcher: Option<&mut (dyn Launcher + '_)>) -> Result<(), Diagnostic> {
        let allocation = self.get(id)?;
        (allocation.bytes, allocation.poison, allocation.freed_at) = (Bytes::default(), BTreeMap::new(), Some(at));
        self.used -= allocation.size + OVERHEAD;
        self.free.push_back(id.0 as u32 as usize);
        launcher.into_iter().for_each(|launcher| launcher.forget(Some(id)));
        Ok(())
    }
}
