//! Threads that survive Python's habit of forking.

use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

/// A forked child has none of its parent's threads, and would wait for them for ever. So this
/// starts its threads when first used in a process, and rayon's global pool is never touched.
pub(crate) struct Crew {
    threads: usize,
    /// With the process that it belongs to.
    pool: Option<(u32, ThreadPool)>,
}

impl Crew {
    /// At most `useful` threads, and by default one for each core.
    pub fn new(threads: Option<usize>, useful: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads: threads.unwrap_or_else(cores).min(useful), pool: None }
    }

    /// Does `work` for each of `tasks`, and keeps their order.
    pub fn map<T: Send, R: Send>(
        &mut self,
        tasks: Vec<T>,
        work: impl Fn(T) -> R + Send + Sync,
    ) -> PyResult<Vec<R>> {
        if self.threads <= 1 {
            return Ok(tasks.into_iter().map(work).collect());
        }
        self.abandon_foreign_pool();
        let (_, pool) = match &mut self.pool {
            Some(pool) => pool,
            none => {
                let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
                let pool = pool.map_err(|it| PyOSError::new_err(format!("no new thread: {it}")))?;
                none.insert((std::process::id(), pool))
            }
        };
        // Games differ in their cost, so any one may go to another thread.
        Ok(pool.install(|| tasks.into_par_iter().with_max_len(1).map(work).collect()))
    }

    fn abandon_foreign_pool(&mut self) {
        std::mem::forget(self.pool.take_if(|(process, _)| *process != std::process::id()));
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.abandon_foreign_pool();
    }
}
