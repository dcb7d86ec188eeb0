//! Threads for work that comes in short bursts.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use rayon::ThreadPoolBuilder;

/// How long a thread with nothing to do stays awake.
const AWAKE: Duration = Duration::from_millis(5);

/// A child that Python forks has none of its parent's threads, and would wait for them for ever. So
/// this starts its threads when first used in a process, and rayon's global pool is never touched.
pub struct ThreadPool {
    threads: usize,
    /// With the process that it belongs to.
    pool: Option<(u32, rayon::ThreadPool)>,
    /// How often the threads have been given work.
    calls: Arc<AtomicU64>,
}

impl ThreadPool {
    /// At most `useful` threads, and by default one for each core.
    pub fn new(threads: Option<usize>, useful: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            threads: threads.unwrap_or_else(cores).min(useful),
            pool: None,
            calls: Arc::default(),
        }
    }

    /// Does `work` for each of `tasks`, and keeps their order. The calling thread does its share,
    /// since waking a thread takes as long as several turns.
    pub fn map<T: Send, R: Send>(
        &mut self,
        tasks: Vec<T>,
        work: impl Fn(T) -> R + Send + Sync,
    ) -> std::io::Result<Vec<R>> {
        if self.threads <= 1 || tasks.len() <= 1 {
            return Ok(tasks.into_iter().map(work).collect());
        }
        self.abandon_foreign_pool();
        let (_, pool) = match &mut self.pool {
            Some(pool) => pool,
            none => {
                let pool = ThreadPoolBuilder::new().num_threads(self.threads - 1).build();
                let pool =
                    pool.map_err(|cause| std::io::Error::other(format!("no new thread: {cause}")))?;
                none.insert((std::process::id(), pool))
            }
        };
        let mut results: Vec<_> = tasks.iter().map(|_| None).collect();
        let queue = Mutex::new(tasks.into_iter().zip(&mut results));
        // Taking from both ends keeps most games in the cache of the core that had them last.
        let take = |from_front: bool| {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            if from_front { queue.next() } else { queue.next_back() }
        };
        let drain = |from_front| {
            while let Some((task, result)) = take(from_front) {
                *result = Some(work(task));
            }
        };
        let working = AtomicUsize::new(self.threads - 1);
        pool.in_place_scope(|scope| {
            for _ in 1..self.threads {
                scope.spawn(|_| {
                    drain(false);
                    working.fetch_sub(1, Relaxed);
                });
            }
            self.calls.fetch_add(1, Relaxed);
            drain(true);
            // Leaving the scope before the others would put this thread to sleep.
            stay_awake_while(|| working.load(Relaxed) > 0);
        });
        drop(queue);
        Ok(results.into_iter().flatten().collect())
    }

    /// Keeps the threads awake for a moment after [`Self::map`], in case more work comes.
    pub fn stay_awake(&self) {
        let Some((_, pool)) = self.pool.as_ref().filter(|owned| owned.0 == std::process::id())
        else {
            return;
        };
        let (calls, seen) = (self.calls.clone(), self.calls.load(Relaxed));
        pool.spawn_broadcast(move |_| stay_awake_while(|| calls.load(Relaxed) == seen));
    }

    fn abandon_foreign_pool(&mut self) {
        std::mem::forget(self.pool.take_if(|(process, _)| *process != std::process::id()));
    }
}

/// Waits for a moment at most, giving way to any other thread. One that has slept starts late, and
/// on a virtual machine it then runs a third slower.
fn stay_awake_while(waiting: impl Fn() -> bool) {
    let since = Instant::now();
    while waiting() && since.elapsed() < AWAKE {
        std::thread::yield_now();
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.abandon_foreign_pool();
    }
}
