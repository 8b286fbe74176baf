//! The threads that read, link and type source.

use rayon::ThreadPoolBuilder;

/// Much of a load is sequential, so more threads than this add memory and little speed.
const MAX_WORKERS: usize = 8;

/// As much as a main thread has, since linking recurses through nested types.
const STACK_BYTES: usize = 8 << 20;

fn pool() -> ThreadPoolBuilder {
    let count = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_WORKERS);
    ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES)
}

/// Runs `work` on threads that end with it, so that their buffers do not outlive a load.
pub(crate) fn with_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_some() {
        return work();
    }
    let done = pool().build_scoped(|thread| thread.run(), |pool| pool.install(work));
    done.expect("the system can start a few threads")
}

/// For the main thread of a process that ends after its answer: makes it one of the workers, and keeps
/// the others for all that it loads and asks. That spares a thread's heap, and starting threads for
/// each step. It sets up rayon's global pool, and does nothing if there is one.
pub fn keep_workers() {
    pool().use_current_thread().build_global().ok();
}
