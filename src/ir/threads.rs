//! The threads of a context: the caller, and a pool of one fewer than there are cores.
//!
//! One job has them at a time. Any that starts meanwhile, such as one inside it, runs on its own thread alone.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// Below this many ops, starting threads costs more than it saves.
pub(super) const PARALLEL_WORK: usize = 2000;
const WORKER_STACK: usize = 64 << 20;
const HEAP_STEP: usize = 16 << 20;
/// About what an op takes, with its values, uses and blocks.
const BYTES_PER_OP: usize = 150;
const PAGE: usize = 4096;
/// How long a worker stays awake for the next job, and the caller for the workers' last shares.
const BETWEEN_JOBS: Duration = Duration::from_millis(1);
const LAST_SHARE: Duration = Duration::from_micros(500);

#[derive(Default)]
pub(super) struct Threads {
    /// Zero for one on each core.
    wanted: usize,
    pool: OnceLock<Option<Pool>>,
}

struct Pool {
    workers: rayon_core::ThreadPool,
    is_taken: AtomicBool,
    has_had_job: Arc<AtomicBool>,
}

impl Clone for Threads {
    /// The copy starts its own.
    fn clone(&self) -> Threads {
        Threads::new(self.wanted)
    }
}

impl Threads {
    pub fn new(wanted: usize) -> Threads {
        Threads { wanted, pool: OnceLock::new() }
    }

    /// How many [`Threads::map`] would use for `work`.
    pub fn count_for(&self, work: usize) -> usize {
        self.pool_for(work).map_or(1, |pool| pool.workers.current_num_threads() + 1)
    }

    fn pool_for(&self, work: usize) -> Option<&Pool> {
        let start = || Pool::start(if self.wanted == 0 { cores() } else { self.wanted }, work);
        let pool = (work >= PARALLEL_WORK).then(|| self.pool.get_or_init(start).as_ref())?;
        pool.filter(|pool| !pool.is_taken.load(Relaxed))
    }

    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: usize, f: impl Fn(T) -> R + Sync) -> Vec<R> {
        // The pool is driven through one closure that is not generic, which keeps it out of every caller's code.
        let cells: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
        self.for_each(cells.len(), work, &|index| {
            let mut cell = cells[index].lock().unwrap_or_else(PoisonError::into_inner);
            cell.1 = cell.0.take().map(&f);
        });
        cells.into_iter().filter_map(|cell| cell.into_inner().unwrap_or_else(PoisonError::into_inner).1).collect()
    }

    fn for_each(&self, count: usize, work: usize, f: &(dyn Fn(usize) + Sync)) {
        match self.pool_for(if count > 1 { work } else { 0 }).filter(|pool| !pool.is_taken.swap(true, Relaxed)) {
            Some(pool) => pool.for_each(count, f),
            None => (0..count).for_each(f),
        }
    }
}

/// Has this thread's heap grow in one step, and gives that memory, for the thread to take again once it is dropped.
///
/// glibc would grow the heap by a few pages at a time, and each time stop the page faults of all other threads. It maps
/// the first block apart, and having seen that freed, takes the second from the heap.
fn widen_heap() -> Vec<u8> {
    let block = || {
        let mut block = Vec::new();
        let _ = block.try_reserve_exact(HEAP_STEP);
        std::hint::black_box(block)
    };
    drop(block());
    block()
}

/// Touches the first `bytes` of each heap, until there is a job. The first touch of a page costs more than its use.
fn touch(heaps: &mut [Vec<u8>; 2], bytes: usize, has_had_job: &AtomicBool) {
    for offset in (0..bytes.min(HEAP_STEP / 2)).step_by(PAGE).take_while(|_| !has_had_job.load(Relaxed)) {
        for byte in heaps.iter_mut().filter_map(|heap| heap.spare_capacity_mut().get_mut(offset)) {
            std::hint::black_box(byte.write(0));
        }
    }
}

/// One for each core, unless rayon's variable says otherwise.
fn cores() -> usize {
    let stated =
        std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok()).filter(|&count| count > 0);
    stated.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

impl Pool {
    /// `None` if the caller is to work alone. Until the first job, the workers prepare the memory for `work`.
    fn start(threads: usize, work: usize) -> Option<Pool> {
        let workers = std::num::NonZero::new(threads - 1)?;
        let (has_had_job, callers_heap) = (Arc::new(AtomicBool::new(false)), Mutex::new(widen_heap()));
        let (stop, core) = (Arc::clone(&has_had_job), current_core());
        let prepare = move |_| {
            leave(core);
            let callers_heap = std::mem::take(&mut *callers_heap.lock().unwrap_or_else(PoisonError::into_inner));
            touch(&mut [widen_heap(), callers_heap], work.saturating_mul(BYTES_PER_OP) / threads, &stop);
            // The pool may be gone by now, so nothing can be spawned on it.
            yield_while(BETWEEN_JOBS, || !stop.load(Relaxed));
        };
        let builder = rayon_core::ThreadPoolBuilder::new().stack_size(WORKER_STACK).start_handler(prepare);
        Some(Pool { workers: builder.num_threads(workers.get()).build().ok()?, is_taken: false.into(), has_had_job })
    }

    /// The caller has taken the pool.
    fn for_each(&self, count: usize, f: &(dyn Fn(usize) + Sync)) {
        struct Taken<'a>(&'a AtomicBool);
        impl Drop for Taken<'_> {
            fn drop(&mut self) {
                self.0.store(false, Relaxed);
            }
        }
        self.has_had_job.store(true, Relaxed);
        let (_taken, next, step) = (Taken(&self.is_taken), AtomicUsize::new(0), count.div_ceil(256));
        let work = || {
            let starts = std::iter::repeat_with(|| next.fetch_add(step, Relaxed));
            starts.take_while(|&start| start < count).for_each(|start| (start..count.min(start + step)).for_each(f));
        };
        let helpers = self.workers.current_num_threads().min(count - 1);
        self.workers.in_place_scope(|scope| together(scope, helpers, BETWEEN_JOBS, &work));
    }
}

/// Runs `work` on this thread, and at once on so many of the scope's. Those stay `awake` for the next job, since waking
/// a thread can take as long as a small job does.
pub(crate) fn together<'a>(
    scope: &rayon_core::Scope<'a>,
    helpers: usize,
    awake: Duration,
    work: &'a (dyn Fn() + Sync),
) {
    let core = current_core();
    // A caller that is a worker itself might take up the looking, and be late for its own work.
    let awake = if rayon_core::current_thread_index().is_some() { Duration::ZERO } else { awake };
    let unfinished = Arc::new(());
    for _ in 0..helpers {
        let unfinished = Arc::clone(&unfinished);
        scope.spawn(move |_| {
            leave(core);
            work();
            stay_awake(awake);
            drop(unfinished);
        });
    }
    std::thread::yield_now();
    work();
    yield_while(LAST_SHARE, || Arc::strong_count(&unfinished) > 1);
}

/// Waits without sleeping, for at most so long.
fn yield_while(time: Duration, holds: impl Fn() -> bool) {
    let end = Instant::now() + time;
    while Instant::now() < end && holds() {
        std::thread::yield_now();
    }
}

/// Has a worker of this pool look for one more job, for at most so long.
fn stay_awake(time: Duration) {
    rayon_core::spawn(move || yield_while(time, || rayon_core::yield_now() == Some(rayon_core::Yield::Idle)));
}

#[cfg(target_os = "linux")]
use rustix::thread::sched_getcpu as current_core;

/// Moves this thread off `core`, and then leaves it as free as it was. Linux often wakes a thread on the waker's core,
/// and takes longer to move it than a job lasts. If this is refused, that is all that is lost.
#[cfg(target_os = "linux")]
fn leave(core: usize) {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
    if current_core() == core
        && core < CpuSet::MAX_CPU
        && let Ok(allowed) = sched_getaffinity(None)
    {
        let mut others = allowed;
        others.unset(core);
        let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
    }
}

#[cfg(not(target_os = "linux"))]
fn current_core() -> usize {
    0
}

#[cfg(not(target_os = "linux"))]
fn leave(_core: usize) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_can_be_dropped_before_its_workers_have_started() {
        for _ in 0..100 {
            assert_eq!(Threads::new(3).count_for(PARALLEL_WORK), 3);
        }
    }
}
