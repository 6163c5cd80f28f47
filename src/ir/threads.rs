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
        let start = || Pool::start(if self.wanted == 0 { cores() } else { self.wanted });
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

/// Has this thread's heap grow in one step. glibc would grow it by a few pages at a time, and each time stop the page
/// faults of all other threads. It maps the first block apart, and having seen that freed, takes the second from the heap.
/// Neither is touched, so they cost no memory.
fn widen_heap() {
    for _ in 0..2 {
        let mut block = Vec::<u8>::new();
        let _ = block.try_reserve_exact(HEAP_STEP);
        std::hint::black_box(block);
    }
}

/// One for each core, unless rayon's variable says otherwise.
fn cores() -> usize {
    let stated =
        std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok()).filter(|&count| count > 0);
    stated.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
}

impl Pool {
    /// `None` if the caller is to work alone.
    fn start(threads: usize) -> Option<Pool> {
        let builder = rayon_core::ThreadPoolBuilder::new().stack_size(WORKER_STACK).start_handler(|_| widen_heap());
        let workers = (threads > 1).then(|| builder.num_threads(threads - 1).build().ok())??;
        widen_heap();
        Some(Pool { workers, is_taken: false.into() })
    }

    /// The caller has taken the pool.
    fn for_each(&self, count: usize, f: &(dyn Fn(usize) + Sync)) {
        struct Taken<'a>(&'a AtomicBool);
        impl Drop for Taken<'_> {
            fn drop(&mut self) {
                self.0.store(false, Relaxed);
            }
        }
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
    #[cfg(target_os = "linux")]
    let core = rustix::thread::sched_getcpu();
    // A caller that is a worker itself might take up the looking, and be late for its own work.
    let awake = if rayon_core::current_thread_index().is_some() { Duration::ZERO } else { awake };
    let unfinished = Arc::new(());
    for _ in 0..helpers {
        let unfinished = Arc::clone(&unfinished);
        scope.spawn(move |_| {
            #[cfg(target_os = "linux")]
            let _ = leave(core);
            work();
            stay_awake(awake);
            drop(unfinished);
        });
    }
    std::thread::yield_now();
    work();
    let end = Instant::now() + LAST_SHARE;
    while Arc::strong_count(&unfinished) > 1 && Instant::now() < end {
        std::thread::yield_now();
    }
}

/// Has a worker of this pool look for one more job, for at most so long.
fn stay_awake(time: Duration) {
    let end = Instant::now() + time;
    rayon_core::spawn(move || {
        while Instant::now() < end && rayon_core::yield_now() == Some(rayon_core::Yield::Idle) {
            std::thread::yield_now();
        }
    });
}

/// Moves this thread off `core`, and then leaves it as free as it was. Linux often wakes a thread on the waker's core,
/// and takes longer to move it than a job lasts. If this is refused, that is all that is lost.
#[cfg(target_os = "linux")]
fn leave(core: usize) -> rustix::io::Result<()> {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
    if sched_getcpu() != core || core >= CpuSet::MAX_CPU {
        return Ok(());
    }
    let allowed = sched_getaffinity(None)?;
    let mut others = allowed;
    others.unset(core);
    sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed))
}
