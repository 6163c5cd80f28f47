//! The inputs and results of one run, and their check against a kernel's interface.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use super::{Address, Buffer, Error, Kernel};
use crate::target::spirv::interface::Binding;

/// Where a buffer is bound. It prints as `SET:BINDING`, with `.INDEX` after the first element of an array.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    /// The descriptor set.
    pub set: u32,
    /// The binding number in the set.
    pub binding: u32,
    /// The element, in an array of buffers. Otherwise zero.
    pub index: u32,
}

impl Slot {
    /// The slot of a binding that is not an array.
    pub fn new(set: u32, binding: u32) -> Self {
        Self { set, binding, index: 0 }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.set, self.binding)?;
        if self.index > 0 { write!(f, ".{}", self.index) } else { Ok(()) }
    }
}

/// One run of a kernel over a grid of workgroups, on any device.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Dispatch {
    /// The number of workgroups along x, y and z.
    pub groups: [u32; 3],
    /// The buffers, which hold the results afterwards. Those at bindings that the kernel does not use are left alone.
    pub buffers: BTreeMap<Slot, Buffer>,
    /// The bytes of the push constants. Any beyond the kernel's block are ignored.
    pub push_constants: Vec<u8>,
    /// Where the kernel finds the addresses of some of the buffers. The Vulkan device takes none.
    pub addresses: Vec<Address>,
    /// How many times to run, for timing. The buffers are restored before each, so the results are those of one run.
    pub repeat: NonZeroU32,
}

/// What a run found out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The median time from the start of a dispatch to its end, without copying buffers.
    pub median: Duration,
    /// The accesses out of bounds. Only the CPU device reports them here.
    pub stray_accesses: Vec<StrayAccess>,
    /// What the kernel has printed, by workgroup and then by invocation. On Vulkan it is empty.
    pub printed: String,
}

/// Accesses out of bounds in one binding. It prints as a warning.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct StrayAccess {
    /// The binding, or `None` for workgroup, private, function and push-constant memory.
    pub binding: Option<Binding>,
    /// Whether a read was out of bounds, and gave zero.
    pub read: bool,
    /// Whether a write was out of bounds, and was dropped.
    pub write: bool,
}

impl fmt::Display for StrayAccess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("out-of-bounds access to ")?;
        match &self.binding {
            Some(Binding { set, binding, name: Some(name), .. }) => write!(f, "binding {set}:{binding} {name:?}")?,
            Some(Binding { set, binding, .. }) => write!(f, "binding {set}:{binding}")?,
            None => f.write_str("workgroup, private or push-constant memory")?,
        }
        f.write_str(match (self.read, self.write) {
            (true, true) => ": reads gave zero and writes were dropped",
            (true, false) => ": reads gave zero",
            (false, _) => ": writes were dropped",
        })
    }
}

/// A dispatch that fits its kernel, in the form that devices take.
pub(super) struct Bound<'a> {
    pub(super) groups: [u32; 3],
    /// For each binding of the entry point, in order, its buffers: at least one, each aligned to 64 bytes.
    pub(super) bindings: Vec<Vec<&'a mut [u8]>>,
    /// The buffers that only an address leads to.
    pub(super) addressed: Vec<&'a mut [u8]>,
    /// The kernel's block exactly, padded to whole words.
    pub(super) push_constants: Buffer,
    pub(super) repeat: NonZeroU32,
}

impl Dispatch {
    /// A single run of `groups` workgroups, with nothing bound yet.
    pub fn new(groups: [u32; 3]) -> Self {
        let (buffers, push_constants, addresses) = Default::default();
        Self { groups, buffers, push_constants, addresses, repeat: NonZeroU32::MIN }
    }

    /// Checks that this gives `kernel` all it needs. Running checks it too; this finds a fault before any compiling.
    pub fn check(&self, kernel: &Kernel) -> Result<(), Error> {
        let entry = kernel.entry_point();
        let mismatch = |message| Error::mismatch(kernel.interface(), message);
        for binding in &entry.bindings {
            self.check_binding(binding, access_unit(kernel)).map_err(mismatch)?;
        }
        let (given, needed) = (self.push_constants.len() as u64, entry.push_constant_size);
        if given < needed {
            return Err(mismatch(format!("the kernel needs {needed} bytes of push constants, but {given} were given")));
        }
        self.addresses.iter().try_for_each(|address| address.check(self)).map_err(mismatch)
    }

    fn check_binding(&self, binding: &Binding, unit: usize) -> Result<(), String> {
        let slot = |index| Slot { index, ..Slot::new(binding.set, binding.binding) };
        let mut next = 0;
        for (&given, buffer) in self.buffers.range(slot(0)..=slot(u32::MAX)) {
            if let Some(count) = binding.count.filter(|&count| given.index >= count) {
                return Err(format!("there is no binding {given}: {} takes {count} buffer(s)", slot(0)));
            }
            if given.index != next {
                return Err(format!("no buffer was given for binding {}", slot(next)));
            }
            let (size, needed) = (buffer.len(), binding.min_size);
            if (size.next_multiple_of(unit) as u64) < needed {
                return Err(format!(
                    "the buffer for binding {given} has {size} bytes, but at least {needed} are needed"
                ));
            }
            next += 1;
        }
        if next < binding.count.unwrap_or(1) {
            return Err(format!("no buffer was given for binding {}", slot(next)));
        }
        Ok(())
    }

    /// It has been checked against `kernel`.
    pub(super) fn bind(&mut self, kernel: &Kernel) -> Bound<'_> {
        let (entry, unit) = (kernel.entry_point(), access_unit(kernel));
        let mut bindings: Vec<_> = entry.bindings.iter().map(|_| Vec::new()).collect();
        let mut addressed = Vec::new();
        for (slot, buffer) in &mut self.buffers {
            if let Ok(used) = entry.bindings.binary_search_by_key(&(slot.set, slot.binding), |b| (b.set, b.binding)) {
                bindings[used].push(buffer.padded(unit));
            } else if self.addresses.iter().any(|address| address.target == *slot) {
                addressed.push(buffer.padded(unit));
            }
        }
        let size = entry.push_constant_size as usize;
        let mut push_constants = Buffer::zeroed(size.next_multiple_of(4));
        push_constants[..size].copy_from_slice(&self.push_constants[..size]);
        Bound { groups: self.groups, bindings, addressed, push_constants, repeat: self.repeat }
    }
}

/// The multiple of bytes to which buffers are padded.
///
/// A kernel without narrow storage reaches 8- and 16-bit elements through whole words, so the last few elements of a
/// buffer would be out of bounds if it ended inside a word.
pub(super) fn access_unit(kernel: &Kernel) -> usize {
    let narrow = [
        "StorageBuffer8BitAccess",
        "UniformAndStorageBuffer8BitAccess",
        "StorageBuffer16BitAccess",
        "UniformAndStorageBuffer16BitAccess",
    ];
    if narrow.into_iter().any(|name| kernel.has_capability(name)) { 1 } else { 4 }
}

impl Report {
    /// `times` is not empty.
    pub(super) fn new(mut times: Vec<Duration>, stray_accesses: Vec<StrayAccess>) -> Self {
        times.sort_unstable();
        let median = (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2;
        Self { median, stray_accesses, printed: String::new() }
    }
}
