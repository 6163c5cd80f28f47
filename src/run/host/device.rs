//! Runs the launches of a host program on one device. The CPU works on the host's own memory. Vulkan keeps a copy of
//! each allocation that a kernel has seen, which goes back only when the host reads it.

use super::failed;
use crate::interpret::memory::{Bytes, Id, Memory};
use crate::ir::Diagnostic;
use crate::run::shared::SharedDispatch;
#[cfg(feature = "vulkan")]
use crate::run::vulkan::{Resident, Session};
use crate::run::{Device, Error, Kernel, Report};
#[cfg(feature = "cpu")]
use crate::run::{checker, cpu};

/// One buffer of a launch.
pub(super) enum Place {
    /// An allocation of the program.
    Kept(Id),
    /// Bytes for this launch alone, which hold the result afterwards.
    Passing(Bytes),
}

impl Place {
    pub(super) fn holding(content: &[u8]) -> Result<Place, Diagnostic> {
        let mut bytes = Bytes::zeroed(content.len()).ok_or("cannot copy an argument: out of memory")?;
        bytes[..content.len()].copy_from_slice(content);
        Ok(Place::Passing(bytes))
    }
}

/// The kernels are numbered in the order in which they were added.
pub(super) enum Runner {
    #[cfg(feature = "cpu")]
    Cpu(Vec<cpu::Program>),
    #[cfg(feature = "cpu")]
    Check(Vec<checker::Program>),
    #[cfg(feature = "vulkan")]
    Vulkan(Session, rustc_hash::FxHashMap<Id, Resident>),
    #[cfg(not(all(feature = "cpu", feature = "vulkan")))]
    Missing(Device),
}

impl Runner {
    pub(super) fn new(device: Device) -> Runner {
        match device {
            #[cfg(feature = "cpu")]
            Device::Cpu => Runner::Cpu(Vec::new()),
            #[cfg(feature = "cpu")]
            Device::Check => Runner::Check(Vec::new()),
            #[cfg(feature = "vulkan")]
            Device::Vulkan => Runner::Vulkan(Session::default(), Default::default()),
            #[cfg(not(all(feature = "cpu", feature = "vulkan")))]
            _ => Runner::Missing(device),
        }
    }

    pub(super) fn add(&mut self, kernel: &Kernel) -> Result<(), Error> {
        #[cfg(feature = "cpu")]
        let is_checked = matches!(self, Runner::Check(_));
        #[cfg(not(feature = "cpu"))]
        let is_checked = false;
        if !is_checked {
            kernel.check_trusted()?;
        }
        match self {
            #[cfg(feature = "cpu")]
            Runner::Cpu(programs) => cpu::Program::compile(kernel).map(|program| programs.push(program)),
            #[cfg(feature = "cpu")]
            Runner::Check(programs) => checker::Program::new(kernel).map(|program| programs.push(program)),
            #[cfg(feature = "vulkan")]
            Runner::Vulkan(session, _) => session.add(kernel.clone()),
            #[cfg(not(all(feature = "cpu", feature = "vulkan")))]
            Runner::Missing(device) => kernel.load(*device).map(drop),
        }
    }

    /// The inner error is the kernel's.
    pub(super) fn run(
        &mut self,
        number: usize,
        kernel: &Kernel,
        dispatch: &SharedDispatch,
        places: &mut [Place],
        memory: &mut Memory,
    ) -> Result<Result<Report, Error>, Diagnostic> {
        match self {
            #[cfg(feature = "cpu")]
            Runner::Cpu(programs) => {
                lend(places, memory, |buffers| programs[number].run_shared(kernel, dispatch, buffers))
            }
            #[cfg(feature = "cpu")]
            Runner::Check(programs) => {
                lend(places, memory, |buffers| programs[number].run_shared(kernel, dispatch, buffers))
            }
            #[cfg(feature = "vulkan")]
            Runner::Vulkan(session, kept) => {
                let start = std::time::Instant::now();
                on_vulkan((session, kept), number, dispatch, places, memory)?;
                Ok(Ok(Report::new(vec![start.elapsed()], Vec::new())))
            }
            #[cfg(not(all(feature = "cpu", feature = "vulkan")))]
            Runner::Missing(_) => unreachable!("no kernel could be added"),
        }
    }

    pub(super) fn fetch(&mut self, id: Id, bytes: &mut [u8]) -> Result<(), Error> {
        #[cfg(feature = "vulkan")]
        if let Runner::Vulkan(_, kept) = self {
            return kept[&id].read(bytes);
        }
        Ok(())
    }

    pub(super) fn forget(&mut self, id: Option<Id>) {
        #[cfg(feature = "vulkan")]
        if let Runner::Vulkan(_, kept) = self {
            match id {
                Some(id) => drop(kept.remove(&id)),
                None => kept.clear(),
            }
        }
    }
}

/// Runs `work` on the bytes of each place.
#[cfg(feature = "cpu")]
fn lend<T>(places: &mut [Place], memory: &mut Memory, work: impl FnOnce(Vec<&mut [u8]>) -> T) -> Result<T, Diagnostic> {
    let mut lent = Vec::new();
    swap_all(places, &mut lent, memory)?;
    let result = work(lent.iter_mut().map(|bytes| &mut bytes[..]).collect());
    swap_all(places, &mut lent, memory).map(|()| result)
}

/// Exchanges the bytes of each place with those at its position in `lent`.
#[cfg(feature = "cpu")]
fn swap_all(places: &mut [Place], lent: &mut Vec<Bytes>, memory: &mut Memory) -> Result<(), Diagnostic> {
    lent.resize_with(places.len(), Bytes::default);
    for (place, lent) in places.iter_mut().zip(lent) {
        match place {
            Place::Kept(id) => std::mem::swap(&mut memory.get(*id)?.bytes, lent),
            Place::Passing(bytes) => std::mem::swap(bytes, lent),
        }
    }
    Ok(())
}

#[cfg(feature = "vulkan")]
fn on_vulkan(
    (session, kept): (&mut Session, &mut rustc_hash::FxHashMap<Id, Resident>),
    number: usize,
    dispatch: &SharedDispatch,
    places: &mut [Place],
    memory: &mut Memory,
) -> Result<(), Diagnostic> {
    use crate::interpret::memory::{Owner, Residence};
    let mut passing = Vec::new();
    for place in places.iter() {
        let id = match place {
            Place::Kept(id) => *id,
            Place::Passing(bytes) => {
                passing.push(session.upload(bytes).map_err(failed)?);
                continue;
            }
        };
        let allocation = memory.get(id)?;
        let is_there = allocation.residence != Residence::Host && session.holds(&kept[&id]);
        if !is_there && allocation.residence == Residence::Device {
            kept[&id].read(&mut allocation.bytes).map_err(failed)?;
        }
        if !is_there {
            kept.remove(&id);
            kept.insert(id, session.upload(&allocation.bytes).map_err(failed)?);
        }
        allocation.residence = if allocation.owner == Owner::Constant { Residence::Both } else { Residence::Device };
    }
    let mut next = passing.iter();
    let resident =
        |place: &Place| if let Place::Kept(id) = place { &kept[id] } else { next.next().expect("it was uploaded") };
    let buffers: Vec<_> = places.iter().map(resident).collect();
    session.run(number, dispatch, &buffers).map_err(failed)?;
    for (place, buffer) in places.iter_mut().zip(buffers) {
        if let Place::Passing(bytes) = place {
            buffer.read(bytes).map_err(failed)?;
        }
    }
    Ok(())
}
