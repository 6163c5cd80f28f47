//! The threads of the CPU and the checking device: the caller, and others from the rayon pool that it is in.

use std::error::Error;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

/// How long a worker stays awake for the next dispatch, while the host makes its buffers ready.
const AWAKE: Duration = Duration::from_millis(5);

/// How many threads so many workgroups get. It is the caller alone if the system refuses to start others.
pub(super) fn count_for(groups: u64) -> u64 {
    // Rayon would start its global pool by itself, and panic at a refusal. An error without a cause says that it runs.
    static HAS_POOL: LazyLock<bool> =
        LazyLock::new(|| !rayon_core::ThreadPoolBuilder::new().build_global().is_err_and(|e| e.source().is_some()));
    let shares = groups > 1 && (rayon_core::current_thread_index().is_some() || *HAS_POOL);
    groups.min(if shares { rayon_core::current_num_threads() as u64 } else { 1 })
}

/// Runs `work` on all `workers` at once, of which this thread takes one.
pub(super) fn on_each_core<T: Send>(workers: &mut [T], work: impl Fn(&mut T) + Sync) {
    let (count, workers) = (workers.len(), Mutex::new(workers.iter_mut()));
    let take = || workers.lock().expect("nothing panics under the lock").next();
    let work = || take().into_iter().for_each(&work);
    if count > 1 {
        rayon_core::in_place_scope(|scope| crate::ir::together(scope, count - 1, AWAKE, &work))
    } else {
        work()
    }
}
