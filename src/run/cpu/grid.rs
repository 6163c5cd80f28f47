//! Spreads the workgroups of a dispatch over the cores.
//!
//! The calling thread works too, so a small grid finishes without waiting for a core to wake. Threads claim ranges that
//! shrink as the grid runs out: few calls, neighbouring groups on one core, and an even finish.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::abi;
use crate::run::dispatch::Bound;
use crate::run::shared::Window;
use crate::run::{Buffer, Error, Report, StrayAccess};
use crate::target::spirv::interface::Binding;

/// The most workgroup and private memory that one workgroup may take.
const MAX_SCRATCH: u64 = 256 << 20;

/// What one thread owns. `Buffer`s share no cache line, so threads do not slow each other.
struct Worker {
    scratch: Buffer,
    stray: Buffer,
}

/// With `windows`, `bound` has one list of buffers, and each binding is a window of one of those.
pub(super) fn run(
    kernel: &abi::Kernel,
    bindings: &[Binding],
    mut bound: Bound,
    windows: Option<&[Window]>,
) -> Result<Report, Error> {
    let total = bound.groups.iter().try_fold(1u64, |total, &count| total.checked_mul(count.into()));
    let total = total.ok_or_else(|| Error::Unsupported("the grid has more than 2^64 workgroups".into()))?;
    if kernel.scratch_size > MAX_SCRATCH {
        let size = kernel.scratch_size;
        let message = format!("a workgroup needs {size} bytes of memory, but the CPU device's limit is {MAX_SCRATCH}");
        return Err(Error::Unsupported(message));
    }
    let threads = if total > 1 { total.min(rayon::current_num_threads() as u64) } else { total };
    let new_worker = |_| Worker {
        scratch: Buffer::zeroed(kernel.scratch_size as usize),
        stray: Buffer::zeroed((bindings.len() + 1) * size_of::<u32>()),
    };
    let mut workers: Vec<_> = (0..threads).map(new_worker).collect();

    let is_repeated = bound.repeat.get() > 1;
    let inputs: Vec<_> = bound.bindings.iter().flatten().filter(|_| is_repeated).map(|bytes| bytes.to_vec()).collect();
    let mut times = Vec::new();
    for round in 0..bound.repeat.get() {
        if round > 0 {
            bound.bindings.iter_mut().flatten().zip(&inputs).for_each(|(bytes, input)| bytes.copy_from_slice(input));
        }
        let start = Instant::now();
        run_once(kernel, &mut bound, windows, total, &mut workers);
        times.push(start.elapsed());
    }

    let stray = (0..=bindings.len()).filter_map(|index| {
        let flags = workers.iter().fold(0, |flags, worker| flags | worker.stray.as_slice::<u32>()[index]);
        let (read, write) = (flags & abi::STRAY_READ != 0, flags & abi::STRAY_WRITE != 0);
        (read || write).then(|| StrayAccess { binding: bindings.get(index).cloned(), read, write })
    });
    Ok(Report::new(times, stray.collect()))
}

fn run_once(kernel: &abi::Kernel, bound: &mut Bound, windows: Option<&[Window]>, total: u64, workers: &mut [Worker]) {
    let describe = |bytes: &mut &mut [u8]| abi::Buffer { size: bytes.len() as u64, data: bytes.as_mut_ptr() };
    let mut buffers: Vec<Vec<_>> =
        bound.bindings.iter_mut().map(|list| list.iter_mut().map(describe).collect()).collect();
    if let Some(windows) = windows {
        let part =
            |whole: &abi::Buffer, length: usize| abi::Buffer { data: whole.data, size: whole.size.min(length as u64) };
        buffers = windows.iter().map(|window| vec![part(&buffers[0][window.buffer], window.length)]).collect();
    }
    let bindings: Vec<_> =
        buffers.iter().map(|list| abi::Binding { buffers: list.as_ptr(), count: list.len() as u64 }).collect();
    let dispatch = abi::Dispatch {
        bindings: bindings.as_ptr(),
        push_constants: bound.push_constants.as_ptr(),
        group_count: bound.groups,
        flags: 0,
    };

    let shares = if workers.len() > 1 { 4 * workers.len() as u64 } else { 1 };
    let end_of = |first: u64| first + (total - first).div_ceil(shares);
    let next = AtomicU64::new(0);
    let claim = || next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |at| (at < total).then(|| end_of(at)));
    let work = |worker: &mut Worker| {
        let (scratch, stray) = (worker.scratch.as_mut_ptr(), worker.stray.as_mut_ptr().cast());
        while let Ok(first) = claim() {
            // SAFETY: the descriptor was checked against the interface that `bound` fits. Everything that `dispatch`
            // points to is borrowed until the scope below ends, and the scratch and the flags are this thread's own.
            unsafe { (kernel.run)(&dispatch, first, end_of(first), scratch, stray) };
        }
    };
    match workers {
        [] => {}
        [only] => work(only),
        [own, others @ ..] => rayon::in_place_scope(|scope| {
            others.iter_mut().for_each(|worker| scope.spawn(|_| work(worker)));
            work(own);
        }),
    }
}
