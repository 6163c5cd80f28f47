//! Spreads the workgroups of a dispatch over the cores.
//!
//! The calling thread works too, so a small grid finishes without waiting for a core to wake. Threads claim ranges that
//! shrink as the grid runs out: few calls, neighbouring groups on one core, and an even finish.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::console::Console;
use super::{Program, abi};
use crate::run::dispatch::Bound;
use crate::run::shared::Window;
use crate::run::{Buffer, Error, Kernel, Report, StrayAccess, threads};

/// The most workgroup and private memory that one workgroup may take.
const MAX_SCRATCH: u64 = 256 << 20;

/// With a timeout, the most workgroups that run before a thread looks at the time. Loops look for themselves.
const LONGEST_RANGE: u64 = 256;

/// What one thread owns. `Buffer`s share no cache line, so threads do not slow each other.
struct Worker {
    scratch: Buffer,
    stray: Buffer,
}

/// With `windows`, `bound` has one list of buffers, and each binding is a window of one of those.
pub(super) fn run(
    Program { descriptor, source, .. }: &Program,
    kernel: &Kernel,
    mut bound: Bound,
    windows: Option<&[Window]>,
) -> Result<Report, Error> {
    let bindings = &kernel.entry_point().bindings;
    let total = bound.groups.iter().try_fold(1u64, |total, &count| total.checked_mul(count.into()));
    let total = total.ok_or_else(|| Error::Unsupported("the grid has more than 2^64 workgroups".into()))?;
    if descriptor.scratch_size > MAX_SCRATCH {
        let size = descriptor.scratch_size;
        let message = format!("a workgroup needs {size} bytes of memory, but the CPU device's limit is {MAX_SCRATCH}");
        return Err(Error::Unsupported(message));
    }
    let new_worker = |_| Worker {
        scratch: Buffer::zeroed(descriptor.scratch_size as usize),
        stray: Buffer::zeroed((descriptor.binding_count as usize + 1) * size_of::<u32>()),
    };
    let mut workers: Vec<_> = (0..threads::count_for(total)).map(new_worker).collect();

    let is_repeated = bound.repeat.get() > 1;
    let all = bound.bindings.iter().flatten().chain(&bound.addressed);
    let inputs: Vec<_> = all.filter(|_| is_repeated).map(|bytes| bytes.to_vec()).collect();
    let (mut times, mut printed, mut console) = (Vec::new(), String::new(), Console::new(source.prints()));
    for round in 0..bound.repeat.get() {
        if round > 0 {
            let all = bound.bindings.iter_mut().flatten().chain(&mut bound.addressed);
            all.zip(&inputs).for_each(|(bytes, input)| bytes.copy_from_slice(input));
        }
        let start = Instant::now();
        let longest = if kernel.timeout.is_some() { LONGEST_RANGE } else { u64::MAX };
        let work = || run_once(descriptor, &mut bound, windows, (total, longest), &mut workers, &console);
        within(kernel.timeout, &console, work)?;
        times.push(start.elapsed());
        let (records, wanted) = console.take_records();
        printed = source.printed(records, wanted);
        if console.is_stopping() {
            let location = console.stopped_at().and_then(|mark| source.location(mark));
            return Err(Error::Findings { findings: vec![source.timeout(kernel, location, "it")], printed });
        }
    }

    let stray = (0..=bindings.len()).filter_map(|index| {
        let word = if index < bindings.len() { index } else { descriptor.binding_count as usize };
        let flags = workers.iter().fold(0, |flags, worker| flags | worker.stray.as_slice::<u32>()[word]);
        let (read, write) = (flags & abi::STRAY_READ != 0, flags & abi::STRAY_WRITE != 0);
        (read || write).then(|| StrayAccess { binding: bindings.get(index).cloned(), read, write })
    });
    Ok(Report { printed, ..Report::new(times, stray.collect()) })
}

/// Runs `work`, and tells the console to stop if that takes longer than `limit`.
fn within(limit: Option<Duration>, console: &Console, work: impl FnOnce()) -> Result<(), Error> {
    let Some(limit) = limit else {
        work();
        return Ok(());
    };
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let watch = move || (ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout)).then(|| console.stop());
        let watcher = std::thread::Builder::new().spawn_scoped(scope, watch);
        watcher.map(|_| work()).map_err(|error| Error::Device(format!("no thread starts to watch the time: {error}")))
    })
}

fn run_once(
    kernel: &abi::Kernel,
    bound: &mut Bound,
    windows: Option<&[Window]>,
    (total, longest): (u64, u64),
    workers: &mut [Worker],
    console: &Console,
) {
    let describe = |bytes: &mut &mut [u8]| abi::Buffer { size: bytes.len() as u64, data: bytes.as_mut_ptr() };
    let mut buffers: Vec<Vec<_>> =
        bound.bindings.iter_mut().map(|list| list.iter_mut().map(describe).collect()).collect();
    if let Some(windows) = windows {
        let part =
            |whole: &abi::Buffer, length: usize| abi::Buffer { data: whole.data, size: whole.size.min(length as u64) };
        buffers = windows.iter().map(|window| vec![part(&buffers[0][window.buffer], window.length)]).collect();
    }
    buffers.extend((buffers.len() < kernel.binding_count as usize).then(|| vec![console.describe()]));
    let bindings: Vec<_> =
        buffers.iter().map(|list| abi::Binding { buffers: list.as_ptr(), count: list.len() as u64 }).collect();
    let dispatch = abi::Dispatch {
        bindings: bindings.as_ptr(),
        push_constants: bound.push_constants.as_ptr(),
        group_count: bound.groups,
        flags: 0,
    };

    let shares = if workers.len() > 1 { 4 * workers.len() as u64 } else { 1 };
    let end_of = |first: u64| first + (total - first).div_ceil(shares).min(longest);
    let next = AtomicU64::new(0);
    let claim = || next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |at| (at < total).then(|| end_of(at)));
    let work = |worker: &mut Worker| {
        let (scratch, stray) = (worker.scratch.as_mut_ptr(), worker.stray.as_mut_ptr().cast());
        while let (Ok(first), false) = (claim(), console.is_stopping()) {
            // SAFETY: the descriptor was checked against the interface that `bound` fits. Everything that `dispatch`
            // points to is borrowed until the scope below ends, and the scratch and the flags are this thread's own.
            unsafe { (kernel.run)(&dispatch, first, end_of(first), scratch, stray) };
        }
    };
    threads::on_each_core(workers, work);
}
