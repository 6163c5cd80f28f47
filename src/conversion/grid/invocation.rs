//! What the attributes of a `grid.kernel` say.

use super::ops::{InputAttr, KernelOp, MemoryAttr, Sharing, Source, SourceCase};
use crate::dialect::llvm;
use crate::ensure;
use crate::ir::{Attr, Body, OpClass, Region, Type, Value};
use crate::rewrite::Anchor;

/// The largest subgroup.
const MOST_LANES: u32 = 64;
/// The most invocations in a workgroup.
const MOST_INVOCATIONS: i64 = 1 << 16;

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
    pub fn new(workgroup: &[i64], subgroup: u32) -> Result<Batching, String> {
        let is_valid = subgroup.is_power_of_two() && subgroup <= MOST_LANES;
        ensure!(
            is_valid,
            "has the subgroup size {subgroup}, but on the CPU that is a power of two from 1 to {MOST_LANES}"
        );
        let invocations = workgroup.iter().fold(1i64, |product, &size| product.saturating_mul(size.max(0)));
        ensure!(
            (1..=MOST_INVOCATIONS).contains(&invocations),
            "has {invocations} invocations in a workgroup, but the CPU runs 1 to {MOST_INVOCATIONS}"
        );
        let lanes = PREFERRED_LANES.max(subgroup).min((invocations as u32).next_power_of_two());
        Ok(Batching { workgroup: [0, 1, 2].map(|axis| workgroup[axis] as u32), subgroup, lanes })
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

/// What an invocation has to work with.
pub(super) struct Invocation {
    /// What each argument of the entry block is.
    pub inputs: Vec<Input>,
    pub memories: Vec<Memory>,
    /// Whether a buffer is declared to overlap others.
    pub has_aliases: bool,
}

impl Input {
    pub fn ty(self) -> Type {
        match self {
            Input::Lane | Input::Batch | Input::GroupId(_) | Input::GroupCount(_) => Type::I32,
            Input::BufferCount(_) | Input::Size(_) => Type::I64,
            Input::Buffers(_) | Input::Data(_) | Input::PushConstants | Input::Memory(_) => llvm::pointer(),
            Input::Pushed(_, ty) => ty,
        }
    }

    pub fn attr(self) -> InputAttr {
        let (source, number) = match self {
            Input::Lane => (Source::Lane, 0),
            Input::Batch => (Source::Batch, 0),
            Input::GroupId(axis) => (Source::GroupId, axis),
            Input::GroupCount(axis) => (Source::GroupCount, axis),
            Input::Buffers(slot) => (Source::Buffers, slot),
            Input::BufferCount(slot) => (Source::BufferCount, slot),
            Input::Data(slot) => (Source::Data, slot),
            Input::Size(slot) => (Source::Size, slot),
            Input::PushConstants => (Source::PushConstants, 0),
            Input::Pushed(offset, _) => (Source::Pushed, offset as u32),
            Input::Memory(index) => (Source::Memory, index as u32),
        };
        InputAttr::get(source, number)
    }

    /// What `attr` says of an argument of the type `ty`, if `kernel` has such a thing.
    fn of(attr: InputAttr, ty: Type, kernel: KernelOp, body: &Body) -> Option<Input> {
        let (number, slots) = (attr.number(), kernel.binding_count(body));
        let (input, bound) = match attr.source().case() {
            SourceCase::Lane => (Input::Lane, 1),
            SourceCase::Batch => (Input::Batch, 1),
            SourceCase::GroupId => (Input::GroupId(number), 3),
            SourceCase::GroupCount => (Input::GroupCount(number), 3),
            SourceCase::Buffers => (Input::Buffers(number), slots),
            SourceCase::BufferCount => (Input::BufferCount(number), slots),
            SourceCase::Data => (Input::Data(number), slots),
            SourceCase::Size => (Input::Size(number), slots),
            SourceCase::PushConstants => (Input::PushConstants, 1),
            SourceCase::Pushed => (Input::Pushed(number.into(), ty), kernel.push_constant_size(body)),
            SourceCase::Memory => (Input::Memory(number as usize), kernel.memories(body).len() as u32),
        };
        (number < bound && input.ty() == ty).then_some(input)
    }
}

impl Memory {
    pub fn attr(&self) -> Attr {
        match *self {
            Memory::Shared { bytes, cleared: false } => MemoryAttr::get(Sharing::Shared, bytes).attr(),
            Memory::Shared { bytes, cleared: true } => MemoryAttr::get(Sharing::Cleared, bytes).attr(),
            Memory::Private { bytes } => MemoryAttr::get(Sharing::Private, bytes).attr(),
            Memory::Table(bytes) => bytes,
        }
    }

    fn of(attr: Attr) -> Option<Memory> {
        let is_table = attr.ty().is_some_and(|ty| ty.vector_length().is_some() && ty.element() == Type::I8);
        Some(match MemoryAttr::cast(attr).map(|memory| (memory.sharing(), memory.bytes())) {
            Some((Sharing::Private, bytes)) => Memory::Private { bytes },
            Some((sharing, bytes)) => Memory::Shared { bytes, cleared: sharing == Sharing::Cleared },
            None => Memory::Table(is_table.then_some(attr)?),
        })
    }
}

impl Invocation {
    /// `inner` is the kernel's own body.
    pub fn of(kernel: KernelOp, body: &Body, inner: &Body) -> Result<Invocation, String> {
        let stated = kernel.inputs(body);
        let types = inner.types_of(Region::ROOT.arguments(inner));
        ensure!(stated.len() == types.len(), "has {} inputs for {} arguments", stated.len(), types.len());
        let mut seen = rustc_hash::FxHashSet::default();
        let input = |(attr, ty): (InputAttr, Type)| {
            let input = Input::of(attr, ty, kernel, body).filter(|&input| seen.insert(input));
            input.ok_or_else(|| format!("has no {attr} of the type '{ty}', or takes it twice"))
        };
        let memory = |&attr: &Attr| Memory::of(attr).ok_or_else(|| format!("has {attr}, which is no memory"));
        Ok(Invocation {
            inputs: stated.into_iter().zip(types).map(input).collect::<Result<_, _>>()?,
            memories: kernel.memories(body).iter().map(memory).collect::<Result<_, _>>()?,
            has_aliases: kernel.aliased(body),
        })
    }

    /// The input that a value of the kernel's body is.
    pub fn input(&self, value: Value, body: &Body) -> Option<Input> {
        Region::ROOT.arguments(body).iter().position(|&argument| argument == value).map(|at| self.inputs[at])
    }

    pub fn is_private(&self, input: Input) -> bool {
        matches!(input, Input::Memory(index) if matches!(self.memories[index], Memory::Private { .. }))
    }
}

impl KernelOp {
    /// The kernel that a pass runs on.
    pub(super) fn around(anchor: &Anchor<'_>) -> KernelOp {
        KernelOp::cast(anchor.op, anchor.outer).expect("the pass is anchored on kernels")
    }

    pub(super) fn batching(self, body: &Body) -> Result<Batching, String> {
        Batching::new(self.workgroup_size(body), self.subgroup_size(body))
    }
}
