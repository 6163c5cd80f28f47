//! What the two halves of the transformation pass between them.

use crate::ir::{Attr, Body, Type};

/// How many invocations run together, unless the subgroup is larger or the workgroup smaller. Two AVX2 registers
/// hide more latency than one, and still leave room for a kernel's values.
const PREFERRED_LANES: u32 = 16;

/// How the invocations of a workgroup, in order of their local index, are dealt into batches of SIMD lanes.
#[derive(Clone, Copy)]
pub(super) struct Batching {
    pub workgroup: [u32; 3],
    pub subgroup: u32,
    /// A power of two. A batch holds whole subgroups, or else the whole workgroup.
    pub lanes: u32,
}

impl Batching {
    pub fn new(workgroup: [u32; 3], subgroup: u32) -> Batching {
        let invocations: u32 = workgroup.iter().product();
        Batching { workgroup, subgroup, lanes: PREFERRED_LANES.max(subgroup).min(invocations.next_power_of_two()) }
    }

    pub fn invocations(self) -> u32 {
        self.workgroup.iter().product()
    }

    pub fn batches(self) -> u32 {
        self.invocations().div_ceil(self.lanes)
    }

    /// The length of the runs of lanes that differ only in x, and so are likely to touch neighbouring memory.
    pub fn run(self) -> usize {
        let [x, y, z] = self.workgroup;
        (if y * z == 1 { self.lanes } else { self.lanes.min(1 << x.trailing_zeros()) }) as usize
    }
}

/// Something that an invocation is given.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Input {
    /// The number of the lane in its batch. Every other input is the same in all lanes.
    Lane,
    /// The number of the batch in its workgroup.
    Batch,
    GroupId(u32),
    GroupCount(u32),
    /// The `opwright_buffer`s of a binding, and their number.
    Buffers(u32),
    BufferCount(u32),
    /// The address and the size of a binding's first buffer.
    Data(u32),
    Size(u32),
    PushConstants,
    /// The push constant at this offset.
    Pushed(i64, Type),
    /// The address of one of [`Invocation::memories`].
    Memory(usize),
}

/// Memory that the kernel itself provides.
pub(super) enum Memory {
    /// For a workgroup. It is `cleared` before each, or else holds what the last one left.
    Shared { bytes: i64, cleared: bool },
    /// For a batch, with the lanes' copies of each scalar side by side.
    Private { bytes: i64 },
    /// Constant bytes, as a dense attribute.
    Table(Attr),
}

/// One invocation of a kernel, with every call inlined and every value a scalar.
///
/// The blocks are in structured order: a branch goes forward, bar one back edge from the last block of each loop.
pub(super) struct Invocation {
    pub body: Body,
    /// What each argument of the entry block is.
    pub inputs: Vec<Input>,
    pub memories: Vec<Memory>,
    /// Whether a buffer is declared to overlap others.
    pub has_aliases: bool,
}
